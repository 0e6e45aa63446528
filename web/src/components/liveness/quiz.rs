//! Quiz mode: the engine conceals what is live, the learner ticks cells, and the engine marks them.

use lanescope_protocol::explore::{Chart, Score};
use lanescope_protocol::{CellAddress, Tab};
use leptos::prelude::*;

use super::select;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Quiz {
    pub workspace: Workspace,
    /// The cells that the learner takes to be live after their row.
    pub ticks: RwSignal<Vec<CellAddress>>,
    pub is_checked: RwSignal<bool>,
}

impl Quiz {
    pub fn connect(workspace: Workspace) -> Self {
        let quiz = Self { workspace, ticks: RwSignal::default(), is_checked: RwSignal::default() };
        let cells = Memo::new(move |_| {
            let options = workspace.lanes.read();
            (options.quiz, options.whole, options.unfolded)
        });
        let selection = Memo::new(move |_| workspace.selection());
        // Ticks mean nothing in another table.
        Effect::new(move || {
            selection.track();
            // Outside a quiz, typing must not draw the table again.
            if cells.get().0 {
                workspace.input.track();
                workspace.settings.track();
            }
            quiz.ticks.write().clear();
            quiz.is_checked.set(false);
        });
        quiz
    }

    pub fn is_on(self) -> bool {
        self.workspace.lanes.read().quiz
    }

    /// Whether the learner is still filling in the table.
    pub fn conceals(self) -> bool {
        self.is_on() && !self.is_checked.get()
    }

    /// Whether a tab would give the answer away. The engine blanks the others.
    pub fn closes(self, tab: Tab) -> bool {
        self.conceals()
            && [Tab::Findings, Tab::Remarks, Tab::Assignment, Tab::Intervals].contains(&tab)
    }

    pub fn toggle(self, cell: &CellAddress) {
        select::toggle(&mut self.ticks.write(), cell.clone());
    }

    /// Ticks a column from the row of one cell to that of another.
    pub fn fill(self, from: &CellAddress, to: &CellAddress) {
        let rows = from.row.min(to.row)..=from.row.max(to.row);
        let cell = |row| CellAddress { row, ..to.clone() };
        let mut ticks = self.ticks.write();
        ticks.retain(|tick| !(rows.contains(&tick.row) && *tick == cell(tick.row)));
        ticks.extend(rows.map(cell));
    }

    pub fn toggle_check(self) {
        select::clear(self.workspace);
        self.is_checked.update(|is_checked| *is_checked ^= true);
    }
}

pub fn toggle_quiz(workspace: Workspace) {
    select::clear(workspace);
    workspace.lanes.update(|options| options.quiz ^= true);
    workspace.tab.set(Tab::Liveness);
}

/// Selects the first mistake after the selected cell, or else the first of all.
pub fn select_next_mistake(workspace: Workspace, chart: &Chart, score: &Score) {
    let selected = workspace.focus.read_untracked().cell.clone();
    let from = selected.and_then(|cell| Some((cell.row, chart.column_of(&cell)?)));
    let mistakes = || score.missed.iter().chain(&score.extra).copied();
    let next = mistakes().filter(|&cell| Some(cell) > from).min().or_else(|| mistakes().min());
    select::select_cell(workspace, next.and_then(|(row, column)| chart.cell(column, row)));
}

/// The instructions, or the score, at the top of the inspector.
pub fn quiz_box(chart: Memo<Chart>, score: Memo<Option<Score>>) -> AnyView {
    let quiz = expect_context::<Quiz>();
    let workspace = quiz.workspace;
    let mistakes = move || score.read().as_ref().map(|it| it.missed.len() + it.extra.len());
    let status = move || match &*score.read() {
        Some(score) => summary(score, chart.read().row_count),
        None => "Tick each lane that is live just after a row, or at a label live into the block."
            .into(),
    };
    let selected = move || {
        let (cell, chart) = (workspace.focus.read().cell.clone()?, chart.read());
        let (register, column) = chart.columns().nth(chart.column_of(&cell)?)?;
        let row = chart.row(cell.row)?;
        let tick = if quiz.ticks.read().contains(&cell) { "ticked" } else { "not ticked" };
        Some(format!("{} after {}: {tick}.", register.name_of(column), row.slot))
    };
    let next_mistake = move |_| {
        if let Some(score) = &*score.read_untracked() {
            select_next_mistake(workspace, &chart.read_untracked(), score);
        }
    };
    let kind = move || mistakes().map(|count| if count == 0 { "proved" } else { "error" });
    view! {
        <div class="quiz" role="group" aria-label="Quiz" data-kind=kind>
            <p role="status">{status}</p>
            <div>
                <button class="primary" on:click=move |_| quiz.toggle_check()>
                    {move || if quiz.is_checked.get() { "Try again" } else { "Check" }}
                </button>
                <button hidden=move || mistakes().unwrap_or_default() == 0 on:click=next_mistake>
                    "Explain next mistake"
                </button>
                <button hidden=quiz.is_checked on:click=move |_| quiz.ticks.write().clear()>"Clear"</button>
            </div>
            <p class="hint" aria-live="polite">{selected}</p>
        </div>
    }
    .into_any()
}

fn summary(Score { rows, found, missed, extra }: &Score, row_count: usize) -> String {
    let (missed, extra) = (missed.len(), extra.len());
    let outcome = match missed + extra {
        0 => format!("✓ All right: you found {found} of {found} live cells."),
        _ => format!(
            "You found {found} of {} live cells. Missed (!): {missed}. Ticked but not live (✗): {extra}.",
            found + missed,
        ),
    };
    match rows.len() < row_count {
        true => format!(
            "{outcome} That is for rows {} to {}; scroll for more.",
            rows.start + 1,
            rows.end
        ),
        false => outcome,
    }
}
