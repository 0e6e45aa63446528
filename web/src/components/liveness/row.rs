//! A row of the liveness table as plain data, so that one that has not changed is not drawn again.

use std::ops::Range;

use lanescope_protocol::CellAddress;
use lanescope_protocol::explore::{Account, Boundary, Chart, Score};
use lanescope_protocol::page::Pane;
use lanescope_protocol::review::Kind;
use leptos::prelude::*;

use super::cell;
use super::layout::{Columns, Lane};
use super::quiz::Quiz;
use crate::components::messages::MAX_SHOWN;
use crate::results::Results;
use crate::workspace::Workspace;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Row {
    pub index: usize,
    pub is_block_label: bool,
    pub is_traced: bool,
    pub slot: String,
    pub text: String,
    /// A label's live-ins and live-outs.
    pub boundary: String,
    /// The kind of finding, and its label.
    pub finding: Option<(&'static str, String)>,
    /// What is in use of each set, and the same as a percentage.
    pub pressure: Vec<(u32, u32)>,
    pub cells: Vec<Cell>,
}

/// An empty one has only classes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cell {
    pub classes: String,
    pub title: Option<String>,
    pub register: Option<String>,
    pub value: Option<u32>,
    pub is_graded: bool,
}

/// A line of the stage's text that a finding is about, with its label.
pub type MarkedLine = (u32, Kind, String);

/// The gravest first.
pub fn marked_lines(results: Results) -> Vec<MarkedLine> {
    let pane = if results.stage.read().stage == 0 { Pane::Input } else { Pane::Output };
    let mut lines = Vec::new();
    for finding in results.review.read().findings.iter().take(MAX_SHOWN) {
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
        let (workspace, quiz) = (expect_context::<Workspace>(), expect_context::<Quiz>());
        let place = |cell: &CellAddress| Some((cell.row, chart.column_of(cell)?));
        let focus = workspace.focus.read();
        let mut ticks: Vec<_> = quiz.ticks.read().iter().filter_map(place).collect();
        ticks.sort_unstable();
        Self {
            cell: focus.cell.as_ref().and_then(place),
            compared: focus.registers.clone(),
            traced: account.map_or(&[], |account| &account.rows),
            ticks,
            is_blank: quiz.conceals(),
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

    pub fn row(&self, chart: &Chart, index: usize, columns: &Columns) -> Row {
        let row = &chart.rows[index - chart.first_row];
        let is_traced = self.traced.iter().any(|rows| rows.contains(&index));
        let cell = |lane: &Lane| {
            let found = row.cells.binary_search_by_key(&lane.column, |cell| cell.column);
            let found = found.ok().map(|position| row.cells[position]).filter(|_| !self.is_blank);
            let is_subject = match &self.compared[..] {
                pair @ [_, _] => pair.contains(&lane.register),
                _ => self.cell.is_some_and(|(_, column)| column == lane.column),
            };
            let grade = self.grade((index, lane.column));
            let mut classes = found.map(cell::classes).unwrap_or_default() + " lane";
            let states = [
                (lane.is_first, " first"),
                (is_traced && is_subject, " traced"),
                (self.cell == Some((index, lane.column)), " selected"),
            ];
            classes.extend(states.iter().filter(|state| state.0).map(|state| state.1));
            classes.extend(grade.map(|(class, _)| class));
            let title = match grade.map(|it| it.1).or(self.is_blank.then_some("not ticked")) {
                Some(words) => Some(format!("{}: {words}", lane.full_name)),
                None => found.map(|found| cell::title(&lane.full_name, found)),
            };
            Cell {
                classes,
                register: title.as_ref().map(|_| lane.register.clone()),
                title,
                value: found.and_then(|cell| cell.new_value()),
                is_graded: grade.is_some(),
            }
        };
        // One scale for both modes, so that switching shows what tracking lanes saves.
        let sets = chart.pressure.iter().zip(&row.pressure).take(columns.pressure.len());
        let pressure = sets
            .map(|(set, &used)| (used, 100 * used / set.peak_by_register.max(set.set.peak).max(1)));
        let finding = self.findings.iter().find(|it| Some(it.0) == row.line && !self.is_blank);
        Row {
            index,
            is_block_label: row.is_block_label,
            is_traced,
            slot: row.slot.clone(),
            text: row.text.clone(),
            boundary: row.boundary.as_ref().map(boundary_text).unwrap_or_default(),
            finding: finding.map(|(_, kind, label)| (kind.name(), label.clone())),
            pressure: pressure.collect(),
            cells: columns.lanes.iter().map(cell).collect(),
        }
    }
}

fn boundary_text(boundary: &Boundary) -> String {
    let lists = [("in", &boundary.live_in), ("out", &boundary.live_out)];
    let filled = lists.iter().filter(|(_, names)| !names.is_empty());
    filled.map(|(side, names)| format!("  live-{side}: {}", names.join(" "))).collect()
}
