//! Functions that come without YAML: llc's dumps, and fragments.

use lanescope_protocol::{Diagnostic, Span};

use super::annotations::{Annotated, without_annotation};
use super::frame_history::{FrameFacts, FrameHistory};
use super::shape::{
    as_check, is_code, is_llvm_ir, is_machine_code, is_sentence, key_of, without_slot,
};
use crate::text::line::Line;

/// What a fragment is called if it does not say.
pub const FRAGMENT_NAME: &str = "fragment";

/// Ends a fragment, and is followed by the name of the next. To YAML it is an end and a comment.
pub const NAMED_BREAK: &str = "... # ";

#[derive(Default)]
pub struct Listing<'a> {
    pub name: String,
    pub place: Span,
    /// What a dump says after the function's name: `IsSSA, TracksLiveness`.
    pub properties: Option<&'a str>,
    /// The frame objects, jump tables, constants and live-ins of a dump.
    pub preamble: Vec<Line<'a>>,
    /// Without slot indexes.
    pub body: Vec<Line<'a>>,
    /// The slot index of a line of the body, by the line's offset.
    pub slots: Vec<(u32, u32)>,
    /// The lines under `INTERVALS`, if they come before the dump.
    pub intervals: Vec<Line<'a>>,
    /// Whether both ends of the function are there.
    pub is_whole: bool,
    /// Its body has a `...` in place of some lines.
    pub has_gaps: bool,
    pub frame: FrameFacts,
}

/// The function's name and properties, if this is the first line of a dump.
pub fn dump_header(line: Line<'_>) -> Option<(&str, &str)> {
    let text = line.text.trim_start_matches(['#', ' ', '\t']);
    let rest = text.strip_prefix("Machine code for function ")?;
    let rest =
        rest.split(": Properties").next().filter(|name| name.len() < rest.len()).map_or_else(
            || rest.rsplit_once(": ").unwrap_or((rest.trim_end_matches(':'), "")),
            |name| (name, &rest[name.len()..]),
        );
    Some(rest)
}

pub fn ends_dump(line: Line) -> bool {
    line.trimmed().text.trim_start_matches(['#', ' ']).starts_with("End machine code for")
}

pub fn starts_intervals(line: Line) -> bool {
    line.trimmed().text.starts_with('*') && line.text.contains("* INTERVALS *")
}

impl<'a> Listing<'a> {
    fn add_to_body(&mut self, line: Line<'a>, diagnostics: &mut Vec<Diagnostic>) {
        let (slot, line) = without_slot(line);
        let Annotated { code: line, is_gap } = without_annotation(line, diagnostics);
        self.has_gaps |= is_gap;
        if slot.is_none() && is_sentence(line) && !line.text.starts_with("Irreducible loop") {
            return diagnostics.push(passed_over(line));
        }
        self.slots.extend(slot.map(|slot| (line.offset, slot)));
        if !line.is_blank() {
            self.body.push(line);
        }
    }
}

fn passed_over(line: Line) -> Diagnostic {
    Diagnostic::warning("this does not look like MIR, and is passed over").at(line.span())
}

pub fn before_dumps<'a, 'b>(lines: &'b [Line<'a>]) -> &'b [Line<'a>] {
    lines.split(|&line| dump_header(line).is_some()).next().unwrap_or_default()
}

/// Every dump among the lines, in order. Whatever llc printed between them is passed over.
pub fn dumps<'a>(lines: &[Line<'a>], diagnostics: &mut Vec<Diagnostic>) -> Vec<Listing<'a>> {
    let mut listings: Vec<Listing> = Vec::new();
    let mut intervals: Option<Vec<Line>> = None;
    let mut is_open = false;
    let (mut history, mut current) = (FrameHistory::default(), "");
    for &line in lines {
        history.see(line);
        if let Some((name, properties)) = dump_header(line) {
            current = name;
            listings.push(Listing {
                name: name.into(),
                place: line.span(),
                properties: Some(properties),
                intervals: intervals.take().unwrap_or_default(),
                ..Listing::default()
            });
            is_open = true;
        } else if starts_intervals(line) {
            (intervals, is_open) = (Some(Vec::new()), false);
        } else if let Some(listing) = listings.last_mut().filter(|_| is_open) {
            let code = without_slot(line).1.text;
            if ends_dump(line) || code.trim_start_matches(['#', ' ']).starts_with("***") {
                (listing.is_whole, is_open) = (ends_dump(line), false);
                listing.frame = history.end_dump(current);
            } else if listing.body.is_empty() && !is_label(code) && !is_machine_code(line) {
                listing.preamble.push(line.trimmed());
            } else {
                listing.has_gaps |= listing.body.is_empty() && !is_label(code);
                listing.add_to_body(line, diagnostics);
            }
        } else if let Some(intervals) = &mut intervals {
            intervals.push(line.trimmed());
        }
    }
    listings
}

/// The save and restore points before a dump's first block name blocks too, with no colon.
fn is_label(code: &str) -> bool {
    code.starts_with("bb.")
        || code.starts_with("BB#")
        || code.starts_with("%bb.") && code.contains(':')
}

/// Loose lines of code. A `name:` or a document marker starts another function.
pub fn fragments<'a>(lines: &[Line<'a>], diagnostics: &mut Vec<Diagnostic>) -> Vec<Listing<'a>> {
    let lines = patterns_of_checks(lines, diagnostics).unwrap_or_else(|| lines.to_vec());
    let is_break = |line: &Line| {
        let line = line.trimmed();
        matches!(line.text, "..." | "---")
            || line.text.starts_with(NAMED_BREAK)
            || key_of(line) == Some("name")
    };
    let mut listings: Vec<Listing> = Vec::new();
    let mut names = rustc_hash::FxHashSet::default();
    let pieces = lines.chunk_by(|_, next| !is_break(next));
    let is_empty = |line: &Line| {
        line.is_blank() || line.trimmed().text.starts_with([';', '#']) || is_break(line)
    };
    // What unnamed fragments are called after, and how many fragments have come since.
    let (mut stem, mut count) = (FRAGMENT_NAME, 0);
    for piece in pieces {
        if let Some(name) = piece[0].trimmed().text.strip_prefix(NAMED_BREAK) {
            (stem, count) = (name, 0);
        }
        count += usize::from(!piece.iter().all(is_empty));
        if piece.iter().any(|&line| is_llvm_ir(line)) {
            continue;
        }
        let Some(first) = piece.iter().position(|&line| is_code(line)) else { continue };
        let end = piece.iter().rposition(|&line| is_code(line)).map_or(first, |last| last + 1);
        let stated = piece[0].trimmed().text.strip_prefix("name:").map(str::trim);
        let numbered = (count.max(1)..).map(|count| match count {
            1 => stem.to_owned(),
            _ => format!("{stem}.{count}"),
        });
        let mut candidates =
            stated.filter(|it| !it.is_empty()).map(String::from).into_iter().chain(numbered);
        let name = candidates.find(|name| names.insert(name.clone())).unwrap_or_default();
        let mut listing = Listing { name, place: piece[first].span(), ..Listing::default() };
        let code = piece[first..end].iter().filter(|line| !line.trimmed().text.starts_with('#'));
        code.for_each(|&line| listing.add_to_body(line, diagnostics));
        listings.push(listing);
        let is_prose = |line: &&Line| !is_empty(line) && key_of(line.trimmed()).is_none();
        for outside in [&piece[..first], &piece[end..]] {
            diagnostics.extend(outside.iter().find(is_prose).copied().map(passed_over));
        }
    }
    listings
}

/// If there are CHECK lines and no code, the patterns of their first prefix are the code.
fn patterns_of_checks<'a>(
    lines: &[Line<'a>],
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Vec<Line<'a>>> {
    if lines.iter().any(|&line| is_code(line)) {
        return None;
    }
    let (prefix, _) = lines.iter().find_map(|&line| as_check(line))?;
    diagnostics.push(Diagnostic::note(format!("the `{prefix}` lines are read as MIR")));
    let pattern = |&line: &Line<'a>| match as_check(line) {
        Some((own, pattern)) => (own == prefix).then_some(pattern),
        None => (line.text == "...").then_some(line),
    };
    Some(lines.iter().filter_map(pattern).collect())
}
