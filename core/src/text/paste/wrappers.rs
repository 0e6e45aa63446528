//! The lines of a text, without the margins and the lines that pasting added.

use memchr::memchr_iter;

use super::prefix::without_prefix;
use crate::text::line::Line;

/// The lines of [plain](super::plain) text, less line ends, quote marks, code fences, line numbers
/// and a tool's prefix.
pub fn lines(text: &str) -> Vec<Line<'_>> {
    let whole = Line { text, offset: 0 };
    let mut lines = Vec::with_capacity(memchr_iter(b'\n', text.as_bytes()).count() + 1);
    let unended = (!text.is_empty() && !text.ends_with('\n')).then_some(text.len());
    let (mut start, mut may_be_wrapped) = (0, false);
    for end in memchr_iter(b'\n', text.as_bytes()).chain(unended) {
        let line = whole.part(text[start..end].trim_end());
        let first = line.text.trim_ascii_start().bytes().next();
        may_be_wrapped |= matches!(first, Some(b'>' | b'`' | b'~' | b'0'..=b'9'));
        lines.push(line);
        start = end + 1;
    }
    if may_be_wrapped {
        lines = without_numbers(inside_fences(unquoted(lines)));
    }
    without_prefix(lines)
}

/// Selecting a log or a file on a web page may take each line's number along, on a line of its own.
fn without_numbers(mut lines: Vec<Line>) -> Vec<Line> {
    let number = |line: &Line| line.text.trim_ascii_start().parse::<u32>().ok();
    let numbers: Vec<u32> = lines.iter().filter_map(number).collect();
    if numbers.array_windows().any(|&[one, next]| one.checked_add(1) == Some(next)) {
        lines.retain(|line| number(line).is_none());
    }
    lines
}

/// Around a quotation, sentences are the reply to it.
fn unquoted(mut lines: Vec<Line>) -> Vec<Line> {
    let is_quoted = |line: &Line| line.text.trim_ascii_start().starts_with('>');
    if lines.iter().any(is_quoted) {
        let is_sentence = |line: &Line| {
            let mut letters = line.text.chars();
            letters.next().is_some_and(char::is_uppercase)
                && !line.text.contains(['%', '$', '_', '#'])
                && line.text.contains(char::is_lowercase)
        };
        lines.retain(|line| !is_sentence(line));
        for line in &mut lines {
            while is_quoted(line) {
                let rest = line.skip(line.text.find('>').map_or(0, |mark| mark + 1));
                *line = rest.skip(usize::from(rest.text.starts_with(' ')));
            }
        }
    }
    lines
}

/// If there are code fences, whatever is outside them is prose.
fn inside_fences(mut lines: Vec<Line>) -> Vec<Line> {
    let is_fence =
        |line: &Line| ["```", "~~~"].iter().any(|mark| line.trimmed().text.starts_with(mark));
    if lines.iter().any(is_fence) {
        let mut is_inside = false;
        lines.retain(|line| {
            is_inside ^= is_fence(line);
            is_inside && !is_fence(line)
        });
    }
    lines
}

/// Takes off the indentation that all share. A selection often starts at the first line's first
/// character, so that line may have less.
pub fn dedent(lines: Vec<Line>) -> Vec<Line> {
    let first = lines.iter().position(|line| !line.is_blank()).unwrap_or(0);
    if lines.iter().skip(first + 1).any(|line| line.text.starts_with("body:")) {
        return lines;
    }
    let rest = lines.iter().skip(first + 1).filter(|line| !line.is_blank());
    let is_top_level =
        |line: &&Line| ["name:", "body:"].iter().any(|key| line.trimmed().text.starts_with(key));
    let width = |line: &Line| line.indent();
    let margin = match rest.clone().filter(is_top_level).map(width).min() {
        Some(margin) => margin,
        None => lines.get(first).into_iter().chain(rest).map(width).min().unwrap_or(0),
    };
    lines.into_iter().map(|line| line.skip(margin.min(line.indent()))).collect()
}
