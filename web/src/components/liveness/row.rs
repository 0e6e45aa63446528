//! The rows of the liveness table as plain data. `scripts/lanes/rows.ts` draws them.

use std::ops::Range;

use lanescope_protocol::CellAddress;
use lanescope_protocol::explore::{Account, Boundary, Chart, Score, abbreviate};
use lanescope_protocol::page::Pane;
use lanescope_protocol::review::Kind;
use leptos::prelude::*;
use serde::Serialize;

use super::cell;
use super::layout::{Columns, HEADER_ROWS, Lane, ROW_HEIGHT};
use crate::components::widgets::messages::MAX_SHOWN;
use crate::components::widgets::mir_text::{Piece, pieces};
use crate::store::Store;

#[derive(PartialEq, Serialize)]
pub struct Body {
    /// The height of the rows above these.
    top: usize,
    /// The name and the register of each, and whether it is the register's first.
    lanes: Vec<(String, String, bool)>,
    rows: Vec<Row>,
}

#[derive(PartialEq, Serialize)]
struct Row {
    /// Counted from 1, with the header's.
    number: usize,
    classes: String,
    slot: String,
    heading: Heading,
    /// What is in use of each set, and the same as a percentage.
    pressure: Vec<(u32, u32)>,
    /// Those that are not empty.
    cells: Vec<Cell>,
}

#[derive(PartialEq, Serialize)]
struct Heading {
    title: String,
    finding: Option<&'static str>,
    pieces: Vec<Piece>,
    /// A label's live-ins and live-outs.
    boundary: String,
}

#[derive(PartialEq, Serialize)]
struct Cell {
    position: usize,
    classes: String,
    title: Option<String>,
    value: Option<u32>,
    is_graded: bool,
}

/// A line of the stage's text that a finding is about, with its label.
pub type MarkedLine = (u32, Kind, String);

/// The gravest first.
pub fn marked_lines(store: Store) -> Vec<MarkedLine> {
    let pane = if store.stage.read().stage == 0 { Pane::Input } else { Pane::Output };
    let mut lines = Vec::new();
    for finding in store.review.read().findings.iter().take(MAX_SHOWN) {
        let marks = finding.marks.iter().filter(|mark| mark.place.pane == pane);
        lines.extend(marks.map(|it| (it.place.range.start.line, finding.kind, it.label.clone())));
    }
    lines
}

/// What stands out. Cells are rows and columns.
pub struct Emphasis<'a> {
    cell: Option<(usize, usize)>,
    compared: Vec<String>,
    /// The rows that the account is about.
    traced: &'a [Range<usize>],
    /// In reading order.
    ticks: Vec<(usize, usize)>,
    is_blank: bool,
    score: Option<&'a Score>,
    findings: &'a [MarkedLine],
}

impl<'a> Emphasis<'a> {
    pub fn new(
        chart: &Chart,
        account: Option<&'a Account>,
        score: Option<&'a Score>,
        findings: &'a [MarkedLine],
    ) -> Self {
        let store = expect_context::<Store>();
        let place = |cell: &CellAddress| Some((cell.row, chart.column_of(cell)?));
        let focus = store.focus.read();
        let mut ticks: Vec<_> = store.quiz.read().ticks.iter().filter_map(place).collect();
        ticks.sort_unstable();
        Self {
            cell: focus.cell.as_ref().and_then(place),
            compared: focus.registers.clone(),
            traced: account.map_or(&[], |account| &account.rows),
            ticks,
            is_blank: store.conceals_liveness.get(),
            score,
            findings,
        }
    }

    /// The class of a cell in a quiz, and the same in words.
    fn grade(&self, cell: (usize, usize)) -> Option<(&'static str, &'static str)> {
        let is_in = |cells: &[(usize, usize)]| cells.binary_search(&cell).is_ok();
        match self.score {
            Some(score) if is_in(&score.missed) => Some((" missed", "missed")),
            Some(score) if is_in(&score.extra) => Some((" extra", "ticked, but not live")),
            _ => is_in(&self.ticks).then_some((" ticked", "ticked")),
        }
    }

    pub fn body(&self, chart: &Chart, rows: Range<usize>, columns: &Columns) -> Body {
        let fetched = rows.filter(|&index| chart.row(index).is_some());
        let lane = |lane: &Lane| (lane.full_name.clone(), lane.register.clone(), lane.is_first);
        Body {
            top: fetched.clone().next().unwrap_or_default() * ROW_HEIGHT,
            lanes: columns.lanes.iter().map(lane).collect(),
            rows: fetched.map(|index| self.row(chart, index, columns)).collect(),
        }
    }

    fn row(&self, chart: &Chart, index: usize, columns: &Columns) -> Row {
        let row = &chart.rows[index - chart.first_row];
        let is_traced = self.traced.iter().any(|rows| rows.contains(&index));
        let cell = |(position, lane): (usize, &Lane)| {
            let found = row.cells.binary_search_by_key(&lane.column, |cell| cell.column);
            let found = found.ok().map(|position| row.cells[position]).filter(|_| !self.is_blank);
            let is_subject = match &self.compared[..] {
                pair @ [_, _] => pair.contains(&lane.register),
                _ => self.cell.is_some_and(|(_, column)| column == lane.column),
            };
            let grade = self.grade((index, lane.column));
            let mut classes = found.map(cell::classes).unwrap_or_default();
            let states = [
                (is_traced && is_subject, " traced"),
                (self.cell == Some((index, lane.column)), " selected"),
            ];
            classes.extend(states.iter().filter(|state| state.0).map(|state| state.1));
            classes.extend(grade.map(|(class, _)| class));
            let title = match grade.map(|it| it.1).or(self.is_blank.then_some("not ticked")) {
                Some(words) => Some(format!("{}: {words}", lane.full_name)),
                None => found.map(|found| cell::title(&lane.full_name, found)),
            };
            let value = found.and_then(|cell| cell.new_value());
            let is_empty = classes.is_empty() && title.is_none();
            (!is_empty).then_some(Cell {
                position,
                classes,
                title,
                value,
                is_graded: grade.is_some(),
            })
        };
        // One scale for both modes, so that switching shows what tracking lanes saves.
        let sets = chart.pressure.iter().zip(&row.pressure).take(columns.pressure.len());
        let pressure = sets.map(|(set, &used)| {
            (used, 100 * used / set.peak_by_register.max(set.peak_by_lane).max(1))
        });
        let finding = self.findings.iter().find(|it| Some(it.0) == row.line && !self.is_blank);
        let boundary = row.boundary.as_ref().map(boundary_text).unwrap_or_default();
        let note = finding.map(|(.., label)| format!("\n{label}")).unwrap_or_default();
        let states = [(row.is_block_label, " block"), (is_traced, " traced")];
        Row {
            number: HEADER_ROWS + index + 1,
            classes: states.iter().filter(|state| state.0).map(|state| state.1).collect(),
            slot: row.slot.clone(),
            heading: Heading {
                title: format!("{}{boundary}{note}", row.text),
                finding: finding.map(|(_, kind, _)| kind.name()),
                pieces: pieces(&row.text),
                boundary: abbreviate(&boundary),
            },
            pressure: pressure.collect(),
            cells: columns.lanes.iter().enumerate().filter_map(cell).collect(),
        }
    }
}

fn boundary_text(boundary: &Boundary) -> String {
    let lists = [("in", &boundary.live_in), ("out", &boundary.live_out)];
    let filled = lists.iter().filter(|(_, names)| !names.is_empty());
    filled.map(|(side, names)| format!("  live-{side}: {}", names.join(" "))).collect()
}
