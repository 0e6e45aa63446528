//! The liveness table for use outside the page: as plain text, Markdown or SVG.

mod json;
pub mod markdown;
mod selection;
mod svg;
mod text;

use std::ops::Range;

use lanescope_protocol::explore::{Chart, ChartRow, Mark};
use lanescope_protocol::{Focus, LaneOptions};

use super::explore::Tables;
use crate::mir::Function;

/// A chart has columns only for the registers in its rows, so a long function is cut into several.
pub const ROWS_A_CHART: usize = 48;

/// Instructions longer than this are cut short, to keep the lanes beside them in view.
const TEXT_WIDTH: usize = 72;

/// What [`crate::Stage::draw_liveness`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LivenessFormat {
    /// For a terminal, with one character a lane.
    Text,
    /// Tables for a review comment.
    Markdown,
    /// One picture, which refers to nothing outside itself.
    Svg,
    /// One object a line for each function, with the fields that `docs/command-line.md` lists.
    Json,
}

/// Some of one function's liveness.
pub struct Drawing<'a> {
    /// Its name.
    pub function: &'a str,
    tables: Tables,
    rows: Range<usize>,
    focus: Focus,
    /// What the selection shows: a headline, and then its reasons.
    answer: Vec<String>,
    /// How many columns there is room for, and the row whose registers get them first.
    room: Option<(usize, usize)>,
}

/// Takes the text piece by piece, since the whole can be far larger than the function.
pub type Sink<'a> = &'a mut dyn FnMut(&str);

pub fn write(drawings: &[Drawing], format: LivenessFormat, out: Sink) {
    match format {
        LivenessFormat::Text => text::plain(drawings, out),
        LivenessFormat::Markdown => text::markdown(drawings, out),
        LivenessFormat::Svg => svg::picture(drawings, out),
        LivenessFormat::Json => json::lines(drawings, out),
    }
}

pub fn draw(drawings: &[Drawing], format: LivenessFormat) -> String {
    let mut text = String::new();
    write(drawings, format, &mut |piece| text += piece);
    text
}

impl<'a> Drawing<'a> {
    pub(crate) fn new(function: &'a Function, rows: Range<usize>, options: &LaneOptions) -> Self {
        let tables = Tables::new(function, options);
        let (rows, (focus, answer)) = (tables.existing(rows), Default::default());
        Self { function: &function.name, tables, rows, focus, answer, room: None }
    }

    fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let run = |first: usize| first..self.rows.end.min(first + ROWS_A_CHART);
        self.rows.clone().step_by(ROWS_A_CHART).map(run)
    }

    fn charts(&self) -> impl Iterator<Item = Chart> {
        self.runs().map(|rows| self.tables.chart(rows))
    }

    /// For each chart.
    pub(crate) fn cell_counts(&self) -> impl Iterator<Item = usize> {
        self.runs().map(|rows| self.tables.cell_count(rows))
    }

    /// Says which rows these are, if they are not all.
    fn extent(&self) -> String {
        let (Range { start, end }, all) = (&self.rows, self.tables.existing(0..usize::MAX).len());
        match self.rows.is_empty() || self.rows.len() == all {
            true => String::new(),
            false => format!(" (rows {} to {end} of {all})", start + 1),
        }
    }

    fn peak_pressure(&self) -> Option<String> {
        let peaks =
            Vec::from_iter(self.tables.peaks().map(|(name, peak)| format!("{name} {peak}")));
        (!peaks.is_empty()).then(|| format!("Peak pressure: {}", peaks.join(", ")))
    }
}

/// The marks that have been drawn, as a bit for each.
#[derive(Clone, Copy, Default)]
struct Legend(u16);

impl Legend {
    fn note(&mut self, chart: &Chart) {
        let cells = chart.rows.iter().flat_map(|row| &row.cells);
        self.0 = cells.fold(self.0, |marks, cell| marks | 1 << cell.mark as u16);
    }

    fn marks(self) -> impl Iterator<Item = Mark> {
        Mark::ALL.into_iter().filter(move |&mark| self.0 >> mark as u16 & 1 == 1)
    }
}

fn shortened_text(row: &ChartRow) -> String {
    match row.text.char_indices().nth(TEXT_WIDTH) {
        Some(_) => row.text.chars().take(TEXT_WIDTH - 3).chain("...".chars()).collect(),
        None => row.text.clone(),
    }
}
