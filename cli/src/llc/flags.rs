//! llc's flags as words, and which of them it may get from a RUN line or a web page.
//!
//! llc has over 2,000 flags, and a patched one has more, so its own `--help-hidden` is the list.
//! A switch, a number or one of a fixed set of values can neither name a file nor load code.

use std::collections::HashMap;

/// Flags that take any text, and that use it only as the name of something inside llc.
const NAMES: [&str; 18] = [
    "mtriple",
    "march",
    "mcpu",
    "mtune",
    "mattr",
    "target-abi",
    "run-pass",
    "passes",
    "start-before",
    "start-after",
    "stop-before",
    "stop-after",
    "debug-only",
    "filter-print-funcs",
    "print-before",
    "print-after",
    "pass-remarks",
    "pass-remarks-missed",
];

/// How `--help-hidden` shows a value that is a number or one of a list.
const CLOSED_VALUES: [&str; 8] = ["uint", "int", "ulong", "long", "number", "N", "char", "value"];

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    ClosedValue,
    Text,
}

pub struct FlagTable(HashMap<String, Takes>);

impl FlagTable {
    pub fn from_help(help: &str) -> Self {
        let mut table = HashMap::new();
        for line in help.lines().filter_map(|line| line.strip_prefix("  -")) {
            let usage = line.split(" - ").next().unwrap_or_default().trim_start_matches('-');
            let (name, value) = usage.split_once('<').unwrap_or((usage, ""));
            let takes = match value.split('>').next().unwrap_or_default() {
                "" => Takes::Nothing,
                value if CLOSED_VALUES.contains(&value) => Takes::ClosedValue,
                _ => Takes::Text,
            };
            // A flag whose value is optional is listed twice, first without it.
            table.entry(name.trim_end_matches([' ', '=', '[']).into()).or_insert(takes);
        }
        Self(table)
    }

    /// The flags among a command's words, each as one word: `-name` or `-name=value`.
    pub fn join(&self, words: &[String]) -> Vec<String> {
        let (mut flags, mut words) = (Vec::new(), words.iter());
        while let Some(word) = words.next() {
            let flag = word.trim_start_matches('-');
            if flag.is_empty() || flag.len() == word.len() {
                continue;
            }
            let takes_value = self.0.get(flag).is_some_and(|&takes| takes != Takes::Nothing);
            flags.push(match takes_value.then(|| words.next()).flatten() {
                Some(value) => format!("-{flag}={value}"),
                None => format!("-{flag}"),
            });
        }
        flags
    }

    /// Takes one word, `-name` or `-name=value`. The error says why llc must not get it.
    pub fn admit(&self, flag: &str) -> Result<(), String> {
        let (name, value) = (name_of(flag), value_of(flag).unwrap_or_default());
        let reason = match self.0.get(name) {
            _ if !flag.starts_with('-') || name.is_empty() => "is not a flag",
            _ if matches!(name, "O0" | "O1" | "O2" | "O3") && value.is_empty() => return Ok(()),
            None => "is not a flag of this llc",
            // llc would take the next word for the value.
            Some(&takes) if takes != Takes::Nothing && !flag.contains('=') => "needs a value",
            Some(Takes::Text) if !NAMES.contains(&name) => "could name a file or load code",
            Some(Takes::Nothing) if !is_boolean(value) && !name.starts_with("enable-") => {
                "takes `true` or `false`"
            }
            _ if draws(name) || (name != "mattr" && draws(value)) => {
                "could write a file or start a viewer"
            }
            _ => return Ok(()),
        };
        Err(format!("`{flag}` {reason}"))
    }
}

pub fn name_of(flag: &str) -> &str {
    flag.trim_start_matches('-').split('=').next().unwrap_or_default()
}

pub fn value_of(flag: &str) -> Option<&str> {
    flag.split_once('=').map(|(_, value)| value)
}

pub fn names_passes(flag: &str) -> bool {
    matches!(name_of(flag), "run-pass" | "passes")
}

pub fn is_bound(flag: &str) -> bool {
    matches!(name_of(flag), "start-before" | "start-after" | "stop-before" | "stop-after")
}

/// Flags that only say what llc prints, and where. A longer register mask is worth having.
pub fn shapes_output(flag: &str) -> bool {
    let name = name_of(flag);
    matches!(name, "o" | "x" | "filetype" | "debug" | "debug-only" | "debug-pass" | "stats")
        || (name.starts_with("print-") && name != "print-regmask-num-regs")
        || name.starts_with("pass-remarks")
}

/// `flags`, less those that `winners` replace, and then `winners`. Features add up, unless
/// `winners` name a target.
pub fn overridden(mut flags: Vec<String>, winners: &[String]) -> Vec<String> {
    fn subject(flag: &str) -> &str {
        match name_of(flag) {
            _ if names_passes(flag) || is_bound(flag) => "run-pass",
            "O0" | "O1" | "O2" | "O3" => "O",
            name => name,
        }
    }
    let names_target = winners.iter().any(|flag| matches!(name_of(flag), "mtriple" | "march"));
    flags.retain(|flag| match subject(flag) {
        "mtriple" | "march" | "mcpu" | "mattr" if names_target => false,
        own => own == "mattr" || winners.iter().all(|winner| subject(winner) != own),
    });
    flags.extend_from_slice(winners);
    flags
}

/// Words as a shell or a RUN line takes them.
pub fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    // `shlex` alone would quote every word that has a `=`.
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_=+,./%".contains(&byte);
    let quote = |word: &'a str| match word.bytes().all(is_plain) {
        true => word.into(),
        false => shlex::try_quote(&word.replace(char::is_control, "")).unwrap_or_default().into(),
    };
    words.into_iter().map(quote).collect::<Vec<String>>().join(" ")
}

/// `mir` below a RUN line that gives it to llc with these flags.
pub fn with_run_line(flags: &[String], mir: &str) -> String {
    format!("# RUN: llc {} -o - %s\n{mir}", quoted(flags.iter().map(String::as_str)))
}

fn is_boolean(value: &str) -> bool {
    matches!(&*value.to_ascii_lowercase(), "" | "0" | "1" | "true" | "false")
}

/// LLVM's flags and passes that make graphs and traces choose the file themselves.
fn draws(name: &str) -> bool {
    let mut words = name.split(|letter: char| !letter.is_ascii_alphanumeric());
    name.contains("time-trace")
        || words.any(|word| word.starts_with("view") || matches!(word, "dot" | "graph" | "graphs"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const HELP: &str = "Options:
  -O <char>            - Level
  -o <filename>        - Output
  --load=<pluginfilename> - Plugin
  --mtriple=<string>   - Triple
  --run-pass=<pass-name> - Passes
  --regalloc=<value>   - Allocator
    =fast              -   Fast
  --global-isel        - Selector, for <all> targets
  --print-changed      - Changes
  --print-changed=<value> - Changes
  --view-isel-dags     - Window
  --tail-dup-size=<uint> - Size
";

    #[test]
    fn only_flags_that_name_no_file_are_admitted() {
        let table = FlagTable::from_help(HELP);
        for flag in
            "-O2 -O=1 --mtriple=arm -regalloc=fast -global-isel=0 -tail-dup-size=3".split(' ')
        {
            assert_eq!(table.admit(flag), Ok(()));
        }
        let refused = "-o=x -ox -o -load=a.so --load=a.so @file file - -- -mtriple -view-isel-dags \
            -run-pass=greedy,dot-machine-cfg -print-changed=diff -unheard-of";
        for flag in refused.split(' ') {
            assert!(table.admit(flag).is_err(), "{flag}");
        }
    }

    #[test]
    fn a_value_may_be_the_next_word() {
        let words = "--regalloc fast -global-isel %s -o - -O2 < x".split(' ').map(String::from);
        let flags = FlagTable::from_help(HELP).join(&Vec::from_iter(words));
        assert_eq!(flags, ["-regalloc=fast", "-global-isel", "-o=-", "-O2"]);
    }
}
