//! The liveness table for use outside the page: as plain text, Markdown or SVG.

pub mod markdown;
mod svg;
mod text;

use std::ops::Range;

use lanescope_protocol::LaneOptions;
use lanescope_protocol::explore::{Answer, Chart, ChartRow, Mark, Query, Question};
use lanescope_protocol::page::Selection;

use super::Stage;
use super::explore::Explorer;

/// A chart has columns only for the registers in its rows, so a long function is cut into several.
pub const ROWS_A_CHART: usize = 48;

/// Instructions longer than this are cut short, to keep the lanes beside them in view.
const TEXT_WIDTH: usize = 72;

/// What [`Stage::draw_liveness`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LivenessFormat {
    /// For a terminal, with one character a lane.
    Text,
    /// Tables for a review comment.
    Markdown,
    /// One picture, which refers to nothing outside itself.
    Svg,
}

/// Some of one function's liveness.
pub struct Drawing<'a> {
    function: &'a str,
    charts: Vec<Chart>,
}

impl Stage {
    /// Every function's liveness, with a row for each instruction and a column for each lane.
    pub fn draw_liveness(&self, format: LivenessFormat) -> String {
        let options = LaneOptions { unfolded: format != LivenessFormat::Svg, ..Default::default() };
        let drawings: Vec<Drawing> = (0..self.file.functions.len())
            .map(|function| Drawing::new(self, function, 0..usize::MAX, &options))
            .collect();
        draw(&drawings, format)
    }
}

pub fn draw(drawings: &[Drawing], format: LivenessFormat) -> String {
    match format {
        LivenessFormat::Text => text::plain(drawings),
        LivenessFormat::Markdown => text::markdown(drawings),
        LivenessFormat::Svg => svg::picture(drawings),
    }
}

impl<'a> Drawing<'a> {
    pub fn new(
        stage: &'a Stage,
        function: usize,
        rows: Range<usize>,
        options: &LaneOptions,
    ) -> Self {
        let mut explorer = Explorer::default();
        let chart = |first: usize| {
            let query = Query::Table(first..rows.end.min(first + ROWS_A_CHART));
            let question =
                Question { selection: Selection::default(), options: options.clone(), query };
            match explorer.answer(&question, stage, (0, function), "") {
                Some(Answer::Chart(chart)) if !chart.rows.is_empty() => Some(chart),
                _ => None,
            }
        };
        Self {
            function: stage.function_names().nth(function).unwrap_or_default(),
            charts: rows.clone().step_by(ROWS_A_CHART).map_while(chart).collect(),
        }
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
        let sets = self.charts.first()?.pressure.iter().map(|pressure| &pressure.set);
        let peaks: Vec<String> = sets.map(|set| format!("{} {}", set.name, set.peak)).collect();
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
