//! FileCheck's flags.

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub prefixes: Vec<String>,
    pub comment_prefixes: Vec<String>,
    pub implicit_nots: Vec<String>,
    pub definitions: Vec<(String, String)>,
    pub strict_whitespace: bool,
    pub match_full_lines: bool,
    pub ignore_case: bool,
    pub scopes_variables: bool,
    pub allows_unused_prefixes: bool,
    pub allows_dag_overlap: bool,
}

impl Options {
    /// The error says what is not supported.
    pub fn parse(words: &[String]) -> Result<Self, String> {
        let mut options = Self::default();
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "%s" {
                continue;
            }
            let flag = word.trim_start_matches('-');
            let (name, attached) =
                flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
            let mut value = || attached.or_else(|| words.next()).unwrap_or_default();
            let is_on = !matches!(attached, Some("0" | "false"));
            let listed = |value: &str| value.split(',').map(String::from).collect::<Vec<_>>();
            match name {
                "check-prefix" | "check-prefixes" => options.prefixes.extend(listed(value())),
                "comment-prefixes" => options.comment_prefixes.extend(listed(value())),
                "implicit-check-not" => options.implicit_nots.push(value().into()),
                "strict-whitespace" => options.strict_whitespace = is_on,
                "match-full-lines" => options.match_full_lines = is_on,
                "ignore-case" => options.ignore_case = is_on,
                "enable-var-scope" => options.scopes_variables = is_on,
                "allow-unused-prefixes" => options.allows_unused_prefixes = is_on,
                "allow-deprecated-dag-overlap" => options.allows_dag_overlap = is_on,
                "dump-input" | "dump-input-context" | "dump-input-filter" => _ = value(),
                "allow-empty" | "v" | "vv" | "color" => {}
                _ if name.starts_with('D') && word.starts_with('-') => {
                    let variable = name[1..].trim_start_matches('#');
                    options.definitions.push((variable.into(), value().into()));
                }
                _ => return Err(format!("FileCheck's `{word}` is not supported")),
            }
        }
        if options.prefixes.is_empty() {
            options.prefixes.push("CHECK".into());
        }
        if options.comment_prefixes.is_empty() {
            options.comment_prefixes = vec!["COM".into(), "RUN".into()];
        }
        Ok(options)
    }

    /// Unless whitespace is strict, each run of spaces and tabs counts as one space.
    pub fn canonical(&self, text: &str) -> String {
        let mut canonical = String::with_capacity(text.len());
        for character in text.chars() {
            if self.strict_whitespace || !matches!(character, ' ' | '\t') {
                canonical.push(character);
            } else if !canonical.ends_with(' ') {
                canonical.push(' ');
            }
        }
        canonical
    }
}
