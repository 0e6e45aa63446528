//! A `+`/`-` diff, as reviews and `-print-changed=diff` show it.
//!
//! Each side becomes a text of its own, in which every line keeps its number in the diff.

mod hunks;
mod pieces;

use lanescope_protocol::{Diagnostic, Span};
use rustc_hash::FxHashSet;

use self::hunks::{Hunk, Row, hunks};
use self::pieces::Piece;
use super::listing::{FRAGMENT_NAME, NAMED_BREAK};
use super::mapped::Mapped;
use super::shape::key_of;
use crate::text::line::Line;

const OLD: usize = 0;
const NEW: usize = 1;

pub struct Diff<'a> {
    text: &'a str,
    hunks: Vec<Hunk<'a>>,
}

impl<'a> Diff<'a> {
    /// `lines` are those of `text`.
    pub fn of(text: &'a str, lines: &[Line<'a>]) -> Option<Self> {
        Some(Self { text, hunks: hunks(lines)? })
    }

    /// The old side and the new, unless the diff only adds or removes functions. Where a test's
    /// CHECK lines changed, they are the subject, and its input is not.
    pub fn sides(&self) -> Option<[Mapped<'static>; 2]> {
        let subjects = |hunk| match Piece::of_checks(hunk) {
            checks if checks.is_empty() => Vec::from_iter(Piece::of_code(hunk)),
            checks => checks,
        };
        let pieces = self.hunks.iter().flat_map(subjects);
        let pieces: Vec<Piece> = pieces.filter(|piece| piece.has_code(OLD)).collect();
        let is_comparable = pieces.iter().any(|piece| piece.has_code(NEW));
        is_comparable.then(|| [OLD, NEW].map(|side| self.written(&pieces, side)))
    }

    /// For a reader that takes one text, with a note that says which.
    pub fn side_to_read(&self) -> (Mapped<'static>, Diagnostic) {
        if let Some([old, _]) = self.sides() {
            let note = Diagnostic::note("the input is a diff; this is its old side");
            return (old, note.with_help("a check compares the two sides"));
        }
        let mut pieces: Vec<Piece> = self.hunks.iter().filter_map(Piece::of_code).collect();
        if pieces.is_empty() {
            pieces = self.hunks.iter().flat_map(Piece::of_checks).collect();
        }
        let adds = pieces.iter().any(|piece| piece.has_code(NEW));
        let (side, verb) = if adds { (NEW, "adds") } else { (OLD, "removes") };
        let note = Diagnostic::note(format!("the input is a diff; this is the MIR that it {verb}"));
        (self.written(&pieces, side), note)
    }

    fn written(&self, pieces: &[Piece], side: usize) -> Mapped<'static> {
        let line_ends: Vec<usize> = self.text.match_indices('\n').map(|end| end.0).collect();
        let number = |line: &Line| line_ends.partition_point(|&end| end < line.offset as usize);
        let (mut written, mut count) = (Mapped::default(), 0);
        let mut write = |number: usize, text: &str, origin: Span| {
            let blank_lines = number.saturating_sub(count);
            written.push(&"\n".repeat(blank_lines), Span { end: origin.start, ..origin });
            written.push(text, origin);
            written.push("\n", Span { start: origin.end, ..origin });
            count += blank_lines + 1;
        };
        let is_whole = self.shows_whole_functions(pieces, side);
        for (piece, name) in pieces.iter().zip(names(pieces)) {
            let lines = &piece.sides[side];
            if let Some(first) = lines.first().filter(|_| name != FRAGMENT_NAME) {
                let place = Span { start: first.offset, end: first.offset };
                write(number(first).saturating_sub(1), &format!("{NAMED_BREAK}{name}"), place);
            }
            // Without its `body:`, a function is read as a fragment.
            for line in lines.iter().filter(|&&line| is_whole || key_of(line) != Some("body")) {
                write(number(line), line.text, line.span());
            }
        }
        written
    }

    /// Whether each piece has a body, and none ends in the middle of one.
    fn shows_whole_functions(&self, pieces: &[Piece], side: usize) -> bool {
        let is_cut = self.hunks.iter().any(|hunk| hunk.is_cut);
        pieces.iter().all(|piece| {
            let lines = &piece.sides[side];
            let is_end = |line: &Line| line.text.starts_with("...") || line.text.starts_with("---");
            let last_body = lines.iter().rposition(|line| line.text.starts_with("body:"));
            last_body.is_some_and(|body| !is_cut || lines[body..].iter().any(is_end))
        })
    }
}

/// Distinct, and the same on both sides, since a check pairs functions by name.
fn names(pieces: &[Piece]) -> Vec<String> {
    let mut taken = FxHashSet::default();
    let name = |(position, piece): (usize, &Piece)| match piece.name {
        Some(name) if !name.is_empty() && taken.insert(name.to_owned()) => name.into(),
        None if position == 0 => FRAGMENT_NAME.into(),
        name => format!("{}.{}", name.unwrap_or(FRAGMENT_NAME), position + 1),
    };
    pieces.iter().enumerate().map(name).collect()
}

/// For lines that are known to be a diff with no headers, and with its marks in the first column.
pub fn new_side<'a>(lines: &[Line<'a>]) -> Vec<Line<'a>> {
    let rows = lines.iter().map(|&line| Row::of(line));
    rows.filter(|row| row.is_on[NEW]).map(|row| row.line).collect()
}
