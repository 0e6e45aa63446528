//! Finding the CHECK lines of a test.

use lanescope_protocol::{Diagnostic, Span};

use super::options::Options;
use super::pattern::{MAX_PATTERN_BYTES, Pattern};
use crate::text::paste::source::{self, Line};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `CHECK:` is a count of one. Zero stands for any count that is not valid.
    Count(u32),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

pub struct Directive {
    pub kind: Kind,
    pub pattern: Pattern,
    pub span: Span,
}

pub fn directives(test: &str, options: &Options) -> Result<Vec<Directive>, Diagnostic> {
    let mut directives: Vec<Directive> = Vec::new();
    let mut unused: Vec<&str> = options.prefixes.iter().map(String::as_str).collect();
    let (mut counted, mut line_number, mut has_matched) = (0, 1, false);
    for line in source::lines(test) {
        line_number += test[counted..line.offset as usize].matches('\n').count();
        counted = line.offset as usize;
        let Some(Found { prefix, kind, is_literal, whole, text }) = find(line, options) else {
            continue;
        };
        unused.retain(|other| *other != prefix);
        let error = |message: String| Diagnostic::error(message).at(whole.span());
        let keeps_spaces = options.strict_whitespace && options.match_full_lines;
        let text = options.canonical(if keeps_spaces { text } else { text.trim() });
        if text.is_empty() != (kind == Kind::Empty) {
            let problem = if text.is_empty() { "has no pattern" } else { "takes no pattern" };
            return Err(error(format!("this directive {problem}")));
        }
        if matches!(kind, Kind::Next | Kind::Same | Kind::Empty) && !has_matched {
            return Err(error(format!("a `{prefix}:` line must come before this one")));
        }
        if kind == Kind::Count(0) {
            return Err(error(format!("a count must be from 1 to {}", u32::MAX)));
        }
        has_matched |= !matches!(kind, Kind::Not | Kind::Dag);
        if text.len() > MAX_PATTERN_BYTES {
            return Err(error(format!("a pattern may have at most {MAX_PATTERN_BYTES} bytes")));
        }
        let pattern = match is_literal {
            true => Pattern::literal(&text),
            false => Pattern::parse(&text, line_number).map_err(error)?,
        };
        if kind == Kind::Label && pattern.has_variables() {
            return Err(error("a label cannot define or use a variable".into()));
        }
        directives.push(Directive { kind, pattern, span: whole.span() });
    }
    let has_nothing = directives.is_empty() && options.implicit_nots.is_empty();
    let is_optional = options.allows_unused_prefixes
        || (options.prefixes == ["CHECK"] && !options.implicit_nots.is_empty());
    match unused.first() {
        Some(prefix) if has_nothing || !is_optional => {
            Err(Diagnostic::error(format!("no line has the prefix `{prefix}`")))
        }
        _ => Ok(directives),
    }
}

struct Found<'a> {
    prefix: &'a str,
    kind: Kind,
    is_literal: bool,
    /// From the prefix to the end of the line.
    whole: Line<'a>,
    text: &'a str,
}

/// The line's first directive, unless a comment comes before it.
fn find<'a>(line: Line<'a>, options: &'a Options) -> Option<Found<'a>> {
    let is_word_part =
        |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
    for word in line.text.split(|character| !is_word_part(character)) {
        let whole = line.skip((line.part(word).offset - line.offset) as usize);
        let rest = &whole.text[word.len()..];
        if rest.starts_with(':') && options.comment_prefixes.iter().any(|prefix| prefix == word) {
            return None;
        }
        let unmodified = rest.strip_prefix("{LITERAL}");
        let Some(text) = unmodified.unwrap_or(rest).strip_prefix(':') else { continue };
        let kinds = options.prefixes.iter().filter_map(|prefix| {
            Some((prefix.as_str(), kind_of(word.strip_prefix(prefix.as_str())?)?))
        });
        if let Some((prefix, kind)) = kinds.max_by_key(|(prefix, _)| prefix.len()) {
            return Some(Found { prefix, kind, is_literal: unmodified.is_some(), whole, text });
        }
    }
    None
}

fn kind_of(suffix: &str) -> Option<Kind> {
    Some(match suffix {
        "" => Kind::Count(1),
        "-NEXT" => Kind::Next,
        "-SAME" => Kind::Same,
        "-EMPTY" => Kind::Empty,
        "-NOT" => Kind::Not,
        "-DAG" => Kind::Dag,
        "-LABEL" => Kind::Label,
        _ => Kind::Count(suffix.strip_prefix("-COUNT-")?.parse().unwrap_or(0)),
    })
}
