//! The liveness table for use outside the page: as plain text, Markdown or SVG.

mod json;
pub mod markdown;
mod selection;
mod svg;
mod text;

use std::ops::Range;

use lanescope_protocol::explore::{Chart, ChartRow, Mark};
use lanescope_protocol::{Focus, LaneOptions};

use super::explore;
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
    /// Their rows have no origins.
    pub charts: Vec<Chart>,
    /// The most that it needs at once of each kind of register.
    pub peaks: Vec<(&'static str, u32)>,
    focus: Focus,
    /// What the selection shows: a headline, and then its reasons.
    answer: Vec<String>,
    /// How many registers have no columns, for want of room.
    left_out: usize,
}

pub fn draw(drawings: &[Drawing], format: LivenessFormat) -> String {
    match format {
        LivenessFormat::Text => text::plain(drawings),
        LivenessFormat::Markdown => text::markdown(drawings),
        LivenessFormat::Svg => svg::picture(drawings),
        LivenessFormat::Json => json::lines(drawings),
    }
}

impl<'a> Drawing<'a> {
    pub(crate) fn new(function: &'a Function, rows: Range<usize>, options: &LaneOptions) -> Self {
        let run = |first: usize| first..rows.end.min(first + ROWS_A_CHART);
        let runs = rows.clone().step_by(ROWS_A_CHART).map(run);
        let (charts, peaks) = explore::tables(function, runs, options);
        let (focus, answer) = Default::default();
        Self { function: &function.name, charts, peaks, focus, answer, left_out: 0 }
    }

    /// Says which rows these are, if they are not all.
    fn extent(&self) -> String {
        let ends = self.charts.first().zip(self.charts.last());
        let Some((first, last)) = ends else { return String::new() };
        let (start, end) = (first.first_row, last.first_row + last.rows.len());
        match end - start == first.row_count {
            true => String::new(),
            false => format!(" (rows {} to {end} of {})", start + 1, first.row_count),
        }
    }

    fn peak_pressure(&self) -> Option<String> {
        let peaks: Vec<String> =
            self.peaks.iter().map(|(name, peak)| format!("{name} {peak}")).collect();
        (!peaks.is_empty()).then(|| format!("Peak pressure: {}", peaks.join(", ")))
    }
}

/// The marks that the drawings have, in a legend's order.
fn marks_in_use(drawings: &[Drawing]) -> impl Iterator<Item = Mark> {
    let rows = || drawings.iter().flat_map(|it| &it.charts).flat_map(|chart| &chart.rows);
    let is_used = move |mark: &Mark| rows().flat_map(|row| &row.cells).any(|it| it.mark == *mark);
    Mark::ALL.into_iter().filter(is_used)
}

fn shortened_text(row: &ChartRow) -> String {
    match row.text.char_indices().nth(TEXT_WIDTH) {
        Some(_) => row.text.chars().take(TEXT_WIDTH - 3).chain("...".chars()).collect(),
        None => row.text.clone(),
    }
}
