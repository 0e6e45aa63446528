//! What a tool puts before every line: CI's `2026-01-01T10:00:00.07Z`, lit's `# |`, `grep -n`'s `12:`.
//!
//! There is no list of tools. The prefix is learnt from a line whose own start is known.

use super::shape::as_check;
use crate::text::line::Line;

pub fn without_prefix(mut lines: Vec<Line>) -> Vec<Line> {
    if let Some(sample) = sample(&lines) {
        for line in &mut lines {
            *line = line.skip(matched_length(sample, line.text).unwrap_or(0));
        }
    }
    lines
}

/// One line's prefix, unless some line that would show it has none.
fn sample<'a>(lines: &[Line<'a>]) -> Option<&'a str> {
    let mut first = None;
    for before in lines.iter().filter_map(|&line| before_landmark(line)) {
        // A diff's mark belongs to the line.
        let prefix = before.strip_suffix(['+', '-']).unwrap_or(before).trim();
        if matches!(prefix, "" | "+" | "-") {
            return None;
        }
        first.get_or_insert(prefix);
    }
    first.or_else(|| evident_prefix(lines.iter().find(|line| !line.is_blank())?.text))
}

/// What stands before the first line of a dump, or before the key of a body.
fn before_landmark(line: Line<'_>) -> Option<&str> {
    let before = match line.text.strip_suffix('|') {
        Some(rest) => rest.trim_end().strip_suffix("body:")?,
        None if !line.text.contains('#') => return None,
        None => line.text.split_once("# Machine code for function ")?.0,
    };
    (!before.contains("@@") && as_check(line).is_none()).then_some(before)
}

/// A few lines have no landmark, but lit's mark or a time of day cannot be the start of MIR.
fn evident_prefix(text: &str) -> Option<&str> {
    let is_time = |bytes: &[u8; 8]| {
        let is_fit = |(at, byte): (usize, &u8)| match at % 3 {
            2 => *byte == b':',
            _ => byte.is_ascii_digit(),
        };
        bytes.iter().enumerate().all(is_fit)
    };
    let word = text.split_whitespace().next()?;
    match text.starts_with("# |") {
        true => Some("# |"),
        false => word.as_bytes().array_windows().any(is_time).then_some(word),
    }
}

/// How much of `text` is like `sample`, with the space after it. Numbers and padding may differ.
fn matched_length(sample: &str, text: &str) -> Option<usize> {
    let is_digit = |character: char| character.is_ascii_digit();
    let (mut wanted, mut rest) = (sample, text);
    while let Some(next) = wanted.trim_start().chars().next() {
        (wanted, rest) = (wanted.trim_start(), rest.trim_start());
        (wanted, rest) = if is_digit(next) {
            let after = rest.strip_prefix(is_digit)?;
            (wanted.trim_start_matches(is_digit), after.trim_start_matches(is_digit))
        } else {
            (&wanted[next.len_utf8()..], rest.strip_prefix(next)?)
        };
    }
    Some(text.len() - rest.strip_prefix([' ', '\t']).unwrap_or(rest).len())
}
