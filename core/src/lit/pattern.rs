//! One pattern: text, `{{regular expressions}}`, `[[VARIABLES]]` and `[[#numbers]]`.

use std::cmp::Reverse;
use std::ops::Range;

use regex_lite::escape;
use rustc_hash::FxHashMap;

use super::options::Options;
use super::search::{Budget, Search, repeated_parts};

/// Also with its variables filled in.
pub const MAX_PATTERN_BYTES: usize = 1 << 16;

/// A number is held in decimal.
pub type Variables = FxHashMap<String, String>;

pub struct Pattern(Vec<Piece>);

enum Piece {
    Text(String),
    Regex(String),
    /// A variable's name, what it matches, and the radix if it is a number.
    Definition(String, String, Option<u32>),
    Use(String),
    Sum(Sum),
}

/// `%x,OFFSET+4`
struct Sum {
    format: char,
    /// Each with whether it is subtracted.
    terms: Vec<(bool, String)>,
}

impl Pattern {
    pub fn literal(text: &str) -> Self {
        Self(vec![Piece::Text(text.into())])
    }

    pub fn parse(mut text: &str, line_number: usize) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while !text.is_empty() {
            if let Some(rest) = text.strip_prefix("{{") {
                let end = rest.find("}}").ok_or("this `{{` has no `}}`")?;
                let end = end + rest[end + 2..].bytes().take_while(|&byte| byte == b'}').count();
                pieces.push(Piece::Regex(translated(&rest[..end])));
                text = &rest[end + 2..];
            } else if let Some(rest) = text.strip_prefix("[[").filter(|rest| !rest.starts_with('['))
            {
                let end = end_of_variable(rest).ok_or("this `[[` has no `]]`")?;
                pieces.push(variable(&rest[..end].replace("@LINE", &format!("#{line_number}")))?);
                text = &rest[end + 2..];
            } else {
                let is_special = |&at: &usize| matches!(text.get(at..at + 2), Some("{{" | "[["));
                let end = (1..text.len()).find(is_special).unwrap_or(text.len());
                pieces.push(Piece::Text(text[..end].into()));
                text = &text[end..];
            }
        }
        let pattern = Self(pieces);
        pattern.require_usable()?;
        Ok(pattern)
    }

    /// What is amiss whatever the variables hold is a fault of the test, and no failure to match.
    fn require_usable(&self) -> Result<(), String> {
        let source = String::from_iter(self.0.iter().map(|piece| match piece {
            Piece::Text(text) => escape(text),
            Piece::Regex(regex) | Piece::Definition(_, regex, _) => format!("(?:{regex})"),
            Piece::Use(_) | Piece::Sum(_) => String::new(),
        }));
        Search::new(&source, None, false, &mut Budget::for_bytes(source.len())).map(drop)
    }

    pub fn has_variables(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Definition(..) | Piece::Use(_)))
    }

    /// The first match in `text`, which also defines the pattern's variables.
    pub fn find(
        &self,
        text: &str,
        variables: &mut Variables,
        whole_lines: bool,
        options: &Options,
        budget: &mut Budget,
    ) -> Result<Option<Range<usize>>, String> {
        if let ([Piece::Text(wanted)], false) = (&self.0[..], whole_lines || options.ignore_case) {
            return budget.find(text, wanted);
        }
        let query = Query { variables, whole_lines, options };
        let found = self.first_match(text, 0, &query, &mut Vec::new(), budget)?;
        Ok(found.map(|Match { range, defined }| {
            variables.extend(defined);
            range
        }))
    }

    /// The engine has no back-references. A variable that its own line uses again is matched twice,
    /// and if the two differ, each value that it could have is tried in turn, in `assumed`.
    fn first_match<'p, 't>(
        &'p self,
        text: &'t str,
        mut from: usize,
        query: &Query,
        assumed: &mut Vec<(&'p str, &'t str)>,
        budget: &mut Budget,
    ) -> Result<Option<Match>, String> {
        let Query { variables, whole_lines, options } = *query;
        let (source, groups) = self.expanded(variables, assumed)?;
        let source = match (whole_lines, options.strict_whitespace) {
            (true, true) => format!("^{source}$"),
            (true, false) => format!("^ *{source} *$"),
            (false, _) => source,
        };
        let search =
            Search::new(&source, self.clue(&source, options), options.ignore_case, budget)?;
        while let Some(captures) = search.next(text, from, budget)? {
            let Some(whole) = captures.get(0) else { break };
            let captured = |group: usize| captures.get(group + 1).map_or("", |part| part.as_str());
            let disagreement = groups.iter().enumerate().find_map(|(group, role)| match *role {
                Group::Repeats(earlier, name, regex) if captured(group) != captured(earlier) => {
                    Some((name, regex))
                }
                _ => None,
            });
            let Some((name, regex)) = disagreement else {
                let defined = groups.iter().enumerate().filter_map(|(group, role)| {
                    let Group::Defines(name, radix) = *role else { return None };
                    let number =
                        radix.and_then(|radix| i128::from_str_radix(captured(group), radix).ok());
                    Some((name.into(), number.map_or(captured(group).into(), |n| n.to_string())))
                });
                return Ok(Some(Match { range: whole.range(), defined: defined.collect() }));
            };
            let end = text[whole.end()..].find('\n').map_or(text.len(), |it| whole.end() + it);
            let fits =
                Search::new(&format!(r"\A(?:{regex})\z"), None, options.ignore_case, budget)?;
            let mut matches = Vec::new();
            for value in repeated_parts(&text[whole.start()..end], budget)? {
                if fits.next(value, 0, budget)?.is_some() {
                    assumed.push((name, value));
                    matches.extend(self.first_match(
                        &text[..end],
                        whole.start(),
                        query,
                        assumed,
                        budget,
                    )?);
                    assumed.pop();
                }
            }
            // POSIX takes the leftmost match, and of those the longest.
            let best = matches.into_iter().min_by_key(|it| (it.range.start, Reverse(it.range.end)));
            let line_end = text[whole.start()..].find('\n');
            match line_end.filter(|_| best.is_none()) {
                Some(line_end) => from = whole.start() + line_end + 1,
                None => return Ok(best),
            }
        }
        Ok(None)
    }

    /// The longest text that every match has, unless a match may take in a line end.
    fn clue(&self, source: &str, options: &Options) -> Option<&str> {
        let may_span = source.contains(|it: char| it <= '\n')
            || ["[:space:]", "[:cntrl:]", "[:ascii:]"].iter().any(|class| source.contains(class));
        let texts = self.0.iter().filter_map(|piece| match piece {
            Piece::Text(text) if !options.ignore_case => Some(text.as_str()),
            _ => None,
        });
        (!may_span).then(|| texts.max_by_key(|text| text.len()).unwrap_or_default())
    }

    fn expanded(
        &self,
        variables: &Variables,
        assumed: &[(&str, &str)],
    ) -> Result<(String, Vec<Group<'_>>), String> {
        let mut source = String::new();
        let mut groups = Vec::new();
        let mut defined: FxHashMap<&str, (usize, &str)> = FxHashMap::default();
        let group = |name: &str, regex: &str| match assumed.iter().find(|it| it.0 == name) {
            Some((_, value)) => format!("({})", escape(value)),
            None => format!("({regex})"),
        };
        for piece in &self.0 {
            source += &match piece {
                Piece::Text(text) => escape(text),
                Piece::Regex(regex) => format!("(?:{regex})"),
                Piece::Definition(name, regex, radix) => {
                    defined.insert(name, (groups.len(), regex));
                    groups.push(Group::Defines(name, *radix));
                    group(name, regex)
                }
                Piece::Use(name) => match defined.get(name.as_str()) {
                    Some(&(earlier, regex)) => {
                        if assumed.iter().all(|it| it.0 != name) {
                            groups.push(Group::Repeats(earlier, name, regex));
                        } else {
                            groups.push(Group::Assumed);
                        }
                        group(name, regex)
                    }
                    None => escape(value_of(name, variables)?),
                },
                Piece::Sum(sum) => sum.text(variables)?,
            };
            if source.len() > MAX_PATTERN_BYTES {
                return Err(format!("with its variables, this has over {MAX_PATTERN_BYTES} bytes"));
            }
        }
        Ok((source, groups))
    }
}

enum Group<'a> {
    Defines(&'a str, Option<u32>),
    /// The earlier group, and its variable's name and expression.
    Repeats(usize, &'a str, &'a str),
    Assumed,
}

#[derive(Clone, Copy)]
struct Query<'a> {
    variables: &'a Variables,
    whole_lines: bool,
    options: &'a Options,
}

struct Match {
    range: Range<usize>,
    defined: Vec<(String, String)>,
}

impl Sum {
    fn text(&self, variables: &Variables) -> Result<String, String> {
        let mut total = 0i128;
        for (is_subtracted, term) in &self.terms {
            let is_name = !term.starts_with(|first: char| first.is_ascii_digit());
            let text = if is_name { value_of(term, variables)? } else { term };
            let value =
                text.strip_prefix("0x").map_or(text.parse(), |hex| i128::from_str_radix(hex, 16));
            let value = value.map_err(|_| format!("`{term}` is not a number"))?;
            total =
                if *is_subtracted { total.wrapping_sub(value) } else { total.wrapping_add(value) };
        }
        Ok(match self.format {
            'x' => format!("{total:x}"),
            'X' => format!("{total:X}"),
            _ => total.to_string(),
        })
    }
}

fn value_of<'a>(name: &str, variables: &'a Variables) -> Result<&'a str, String> {
    variables.get(name).map(String::as_str).ok_or_else(|| format!("`{name}` is not defined"))
}

/// The `]]` that is outside every bracket of the variable's own expression.
fn end_of_variable(text: &str) -> Option<usize> {
    let mut depth = 0usize;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            ']' if depth == 0 => return text[at..].starts_with("]]").then_some(at),
            ']' => depth -= 1,
            '[' => depth += 1,
            '\\' => _ = characters.next(),
            _ => {}
        }
    }
    None
}

/// What stands between `[[` and `]]`.
fn variable(text: &str) -> Result<Piece, String> {
    let Some(numeric) = text.strip_prefix('#') else {
        return Ok(match text.split_once(':') {
            Some((name, regex)) => Piece::Definition(name.into(), translated(regex), None),
            None => Piece::Use(text.into()),
        });
    };
    let numeric = numeric.replace([' ', '#'], "");
    let (format, rest) = numeric.split_once(',').unwrap_or(("%u", &numeric));
    let (format, digits, radix) = match format {
        "%u" => ('u', "[0-9]+", 10),
        "%d" => ('d', "-?[0-9]+", 10),
        "%x" => ('x', "[0-9a-f]+", 16),
        "%X" => ('X', "[0-9A-F]+", 16),
        _ => return Err(format!("`[[#{numeric}]]` is not supported")),
    };
    Ok(match rest.strip_suffix(':') {
        Some(name) => Piece::Definition(name.into(), digits.into(), Some(radix)),
        None if rest.is_empty() => Piece::Regex(digits.into()),
        None if rest.contains([':', '(']) => {
            return Err(format!("`[[#{numeric}]]` is not supported"));
        }
        None => {
            let signed = rest.replace('-', "+-");
            let terms = signed.split('+').filter(|term| !term.is_empty());
            let terms =
                terms.map(|term| (term.starts_with('-'), term.trim_start_matches('-').into()));
            Piece::Sum(Sum { format, terms: terms.collect() })
        }
    })
}

/// From POSIX's extended syntax, in which a backslash only ever quotes and brackets hold no escapes.
fn translated(posix: &str) -> String {
    let mut out = String::new();
    let mut rest = posix;
    let next =
        |rest: &mut &str| rest.chars().next().inspect(|first| *rest = &rest[first.len_utf8()..]);
    while let Some(character) = next(&mut rest) {
        match character {
            '\\' => out += &escape(&next(&mut rest).unwrap_or('\\').to_string()),
            '(' => out += "(?:",
            '{' if !rest.starts_with(|first: char| first.is_ascii_digit()) => out += "\\{",
            '[' => {
                let is_negated = rest.starts_with('^');
                rest = &rest[usize::from(is_negated)..];
                out += if is_negated { "[^\\n" } else { "[" };
                let mut is_first = true;
                while let Some(member) = next(&mut rest) {
                    let is_edge = std::mem::take(&mut is_first) || rest.starts_with(']');
                    let starts_name = member == '[' && rest.starts_with(':');
                    match (member, starts_name.then(|| rest.find(":]")).flatten()) {
                        (_, Some(end)) => {
                            out.extend(["[", &rest[..end + 2]]);
                            rest = &rest[end + 2..];
                        }
                        (']', _)
                            if !out.ends_with('[') && !out.ends_with("[^\\n")
                                || out.ends_with("\\[") =>
                        {
                            out.push(']');
                            break;
                        }
                        ('-', _) if !is_edge => out.push('-'),
                        _ => out += &escape(&member.to_string()),
                    }
                }
            }
            _ => out.push(character),
        }
    }
    out
}
