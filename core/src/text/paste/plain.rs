//! Text as a terminal or an editor shows it.
//!
//! llc escapes all the characters that are dealt with here. So an escape starts a colour, a no-break
//! space was a space, and in text with no line feed a carriage return ends a line.

use std::borrow::Cow;

use anstream::adapter::strip_str;

use super::mapped::Mapped;
use crate::text::line::Line;

const NO_BREAK_SPACE: char = '\u{a0}';

/// `input` without a byte order mark or colour codes, with no-break spaces as spaces, and with line
/// feeds if it has only carriage returns. Every reader does this by itself: it is for showing text.
pub fn plain_text(input: &str) -> Cow<'_, str> {
    plain(input).text
}

pub fn plain(input: &str) -> Mapped<'_> {
    let text = input.trim_start_matches('\u{feff}');
    let has_colours = text.contains('\x1b');
    let has_bare_returns = !text.contains('\n') && text.contains('\r');
    if text.len() == input.len()
        && !(has_colours || has_bare_returns || text.contains(NO_BREAK_SPACE))
    {
        return Mapped::unchanged(input);
    }
    let is_odd = |it: char| it == NO_BREAK_SPACE || (has_bare_returns && it == '\r');
    // No escape outlasts a line, or the bell that ends Buildkite's timestamps.
    let uncoloured = || text.split_inclusive('\x07').flat_map(around_line_ends).flat_map(strip_str);
    let runs: Vec<&str> = if has_colours { uncoloured().collect() } else { vec![text] };
    let (whole, mut plain) = (Line { text: input, offset: 0 }, Mapped::default());
    for piece in runs.into_iter().flat_map(|run| run.split_inclusive(is_odd)) {
        let (kept, odd) = piece.split_at(piece.strip_suffix(is_odd).unwrap_or(piece).len());
        plain.push(kept, whole.part(kept).span());
        if !odd.is_empty() {
            plain.push(if odd == "\r" { "\n" } else { " " }, whole.part(odd).span());
        }
    }
    plain
}

/// Pieces that each start at a line end, apart from the first.
fn around_line_ends(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length =
            text.bytes().skip(1).position(|byte| byte == b'\n').map_or(text.len(), |at| at + 1);
        let piece;
        (piece, text) = text.split_at(length);
        Some(piece).filter(|piece| !piece.is_empty())
    })
}
