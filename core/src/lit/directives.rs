//! Finding the CHECK lines of a test.

use lanescope_protocol::{Diagnostic, Span};

use super::options::Options;
use super::pattern::{MAX_PATTERN_BYTES, Pattern};
use crate::text::is_slip;
use crate::text::line::Line;
use crate::text::paste::plain::plain;
use crate::text::paste::wrappers::lines;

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
    let plain = plain(test);
    let test = &*plain.text;
    for line in lines(test) {
        line_number += test[counted..line.offset as usize].matches('\n').count();
        counted = line.offset as usize;
        let Some(Found { prefix, kind, is_literal, whole, text }) = find(line, options) else {
            continue;
        };
        unused.retain(|other| *other != prefix);
        let span = plain.original(whole.span());
        let error = |message: String| Diagnostic::error(message).at(span);
        let kind = kind.map_err(error)?;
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
        directives.push(Directive { kind, pattern, span });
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
    /// The error is for a suffix that FileCheck refuses.
    kind: Result<Kind, String>,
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
            let suffix = word.strip_prefix(prefix.as_str())?;
            let kind = kind_of(suffix).map(Ok).or_else(|| refusal(prefix, suffix).map(Err))?;
            Some((prefix.as_str(), kind))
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

/// FileCheck stops at `CHECK_NEXT:` and at `CHECK-NOT-DAG:`.
fn refusal(prefix: &str, suffix: &str) -> Option<String> {
    let mended = suffix.replacen('_', "-", 1);
    if suffix.starts_with('_') && kind_of(&mended).is_some() {
        return Some(format!("`{prefix}{suffix}:` is misspelled; write `{prefix}{mended}:`"));
    }
    let other = suffix.strip_prefix("-NOT").or(suffix.strip_suffix("-NOT"))?;
    ["-DAG", "-NEXT", "-SAME", "-EMPTY"]
        .contains(&other)
        .then(|| format!("`{prefix}{suffix}:` is not a directive: `-NOT` takes no second suffix"))
}

/// Warnings for lines that nearly are directives. FileCheck takes them for comments, so they check
/// nothing and never fail.
pub fn near_misses(test: &str, options: &Options) -> Vec<Diagnostic> {
    const SUFFIXES: [&str; 7] = ["", "-NEXT", "-SAME", "-EMPTY", "-NOT", "-DAG", "-LABEL"];
    let plain = plain(test);
    let known = options.prefixes.iter().flat_map(|it| SUFFIXES.map(|end| format!("{it}{end}:")));
    let known: Vec<String> = known.collect();
    let near_miss = |line: Line| {
        let comment = line.trimmed().text.strip_prefix(['#', ';'])?.trim_start();
        let word = comment.split(' ').next()?;
        let head = comment.find(':').map_or(word, |colon| &comment[..=colon]);
        // `GFX8:` is one keystroke from `GFX9:`, and belongs to another RUN line.
        let stem = head.split([':', '-', '_', ' ']).next()?;
        let is_ours = options.prefixes.iter().any(|it| it.eq_ignore_ascii_case(stem));
        let is_meant = |known: &&String| {
            let is_near =
                is_slip(&head.to_ascii_uppercase(), known) || head.eq_ignore_ascii_case(known);
            (is_near && (is_ours || (known.starts_with("CHECK") && !stem.starts_with("CHECK"))))
                || (word.contains('-') && known.strip_suffix(':') == Some(word))
        };
        let meant = known.iter().find(is_meant).filter(|_| find(line, options).is_none())?;
        let is_prose = stem.contains(char::is_lowercase) && !head.contains('-');
        let message = "FileCheck passes over this line, so it checks nothing";
        let warning = Diagnostic::warning(message).at(plain.original(line.trimmed().span()));
        (!is_prose).then(|| warning.with_help(format!("did you mean `{meant}`?")))
    };
    lines(&plain.text).into_iter().filter_map(near_miss).collect()
}
