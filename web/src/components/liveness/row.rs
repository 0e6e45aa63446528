//! One row of the liveness table.

use std::ops::Range;

use lanescope_protocol::CellAddress;
use lanescope_protocol::explore::{Account, Boundary, Chart, ChartPressure, Score, abbreviate};
use lanescope_protocol::page::Pane;
use lanescope_protocol::review::Kind;
use leptos::ev::MouseEvent;
use leptos::prelude::*;
use web_sys::Element;

use super::layout::Columns;
use super::quiz::Quiz;
use super::table::HEADER_ROWS;
use super::{cell, select};
use crate::components::input::Reveal;
use crate::components::messages::MAX_SHOWN;
use crate::components::verdict::badge;
use crate::results::Results;
use crate::workspace::Workspace;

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
    pub compared: Vec<String>,
    /// The rows that the account is about.
    traced: &'a [Range<usize>],
    /// In reading order.
    ticks: Vec<(usize, usize)>,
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
}

pub fn row(
    chart: &Chart,
    index: usize,
    columns: &Columns,
    pressure: &[ChartPressure],
    emphasis: &Emphasis,
) -> AnyView {
    let reveal = expect_context::<Reveal>();
    let is_blank = expect_context::<Quiz>().conceals();
    let row = &chart.rows[index - chart.first_row];
    let is_traced = emphasis.traced.iter().any(|rows| rows.contains(&index));
    let cells = columns.lanes.iter().map(|lane| {
        let found = row.cells.binary_search_by_key(&lane.column, |cell| cell.column);
        let found = found.ok().map(|position| row.cells[position]).filter(|_| !is_blank);
        let is_subject = match &emphasis.compared[..] {
            [one, other] => one == lane.register || other == lane.register,
            _ => emphasis.cell.is_some_and(|(_, column)| column == lane.column),
        };
        let grade = emphasis.grade((index, lane.column));
        let mut classes = found.map(cell::classes).unwrap_or_default();
        let states = [
            (lane.is_first, " first"),
            (is_traced && is_subject, " traced"),
            (emphasis.cell == Some((index, lane.column)), " selected"),
        ];
        classes.extend(states.iter().filter(|state| state.0).map(|state| state.1));
        classes.extend(grade.map(|(class, _)| class));
        let title = match grade.map(|(_, words)| words).or(is_blank.then_some("not ticked")) {
            Some(words) => Some(format!("{}: {words}", lane.full_name)),
            None => found.map(|found| cell::title(&lane.full_name, found)),
        };
        view! {
            <td
                class=classes
                title=title
                data-value=found.and_then(|cell| cell.new_value())
                data-register=lane.register.to_owned()
                data-column=lane.column
            >
                {grade.map(|_| view! { <i></i> })}
            </td>
        }
    });
    let sets = pressure.iter().zip(&row.pressure).map(|(set, &used)| {
        // One scale for both modes, so that switching shows what tracking lanes saves.
        let share = 100 * used / set.peak_by_register.max(set.set.peak).max(1);
        view! { <td class="pressure" style=format!("--share: {share}%")>{used}</td> }
    });
    let origin = row.origin;
    let boundary = row.boundary.as_ref().map(boundary_text).unwrap_or_default();
    let finding = emphasis.findings.iter().find(|finding| Some(finding.0) == row.line && !is_blank);
    let note = finding.map(|(.., label)| format!("\n{label}")).unwrap_or_default();
    view! {
        <tr
            class:block=row.is_block_label
            class:traced=is_traced
            data-kind=finding.map(|finding| finding.1.name())
            aria-rowindex=HEADER_ROWS + index + 1
            on:click=on_click(columns, index)
        >
            <td class="slot">{row.slot.clone()}</td>
            <th
                scope="row"
                class="instruction"
                title=format!("{}{boundary}{note}", row.text)
                on:click=move |_| reveal.show(origin)
            >
                {finding.map(|finding| badge(finding.1.name()))}
                {with_registers(&row.text)}
                <span class="hint">{abbreviate(&boundary)}</span>
            </th>
            {sets.collect_view()}
            <td></td>
            {cells.collect_view()}
            <td class="first"></td>
        </tr>
    }
    .into_any()
}

/// Selects the cell that is clicked, and in a quiz ticks it.
fn on_click(columns: &Columns, row: usize) -> impl Fn(MouseEvent) + use<> {
    let (workspace, quiz) = (expect_context::<Workspace>(), expect_context::<Quiz>());
    let cells: Vec<_> = columns
        .lanes
        .iter()
        .map(|it| (it.column, CellAddress { register: it.register.into(), part: it.part, row }))
        .collect();
    move |event| {
        let column = event_target::<Element>(&event).get_attribute("data-column");
        let column = column.and_then(|column| column.parse().ok());
        let Some((_, cell)) = cells.iter().find(|entry| Some(entry.0) == column) else { return };
        let earlier = workspace.focus.read_untracked().cell.clone();
        match earlier.filter(|_| event.shift_key()) {
            _ if !untrack(|| quiz.conceals()) => {}
            Some(earlier) => quiz.fill(&earlier, cell),
            None => quiz.toggle(cell),
        }
        select::select_cell(workspace, Some(cell.clone()));
    }
}

fn boundary_text(boundary: &Boundary) -> String {
    let lists = [("in", &boundary.live_in), ("out", &boundary.live_out)];
    let filled = lists.iter().filter(|(_, names)| !names.is_empty());
    filled.map(|(side, names)| format!("  live-{side}: {}", names.join(" "))).collect()
}

/// MIR with its long names shortened, and each register ready to be marked when it is hovered.
pub fn with_registers(text: &str) -> AnyView {
    let mut pieces = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let start = rest.find(['%', '$']).unwrap_or(rest.len());
        let name = rest.get(start + 1..).unwrap_or_default();
        let name_length = name.find(|c: char| !c.is_alphanumeric() && c != '_');
        let end = name_length.map_or(rest.len(), |length| start + 1 + length);
        let is_register = end > start + 1
            && !["%bb", "%subreg", "%stack", "%ir", "%const", "%fixed", "%jump"]
                .contains(&&rest[start..end]);
        let (plain, register) = rest[..end].split_at(if is_register { start } else { end });
        let marked = is_register.then(|| {
            view! { <span data-register=register.to_owned()>{abbreviate(register)}</span> }
        });
        pieces.push((abbreviate(plain), marked));
        rest = &rest[end..];
    }
    pieces.into_any()
}
