//! Quiz mode: the engine conceals what is live, the learner ticks cells, and the engine marks them.

use lanescope_protocol::CellAddress;
use lanescope_protocol::explore::{Chart, Score};
use lanescope_state::TableAction;
use leptos::prelude::*;

use crate::store::Store;

/// The first after the selected cell, or else the first of all.
pub fn next_mistake(
    selected: Option<CellAddress>,
    chart: &Chart,
    score: &Score,
) -> Option<CellAddress> {
    let from = selected.and_then(|cell| Some((cell.row, chart.column_of(&cell)?)));
    let mistakes = || score.missed.iter().chain(&score.extra).copied();
    let next = mistakes().filter(|&cell| Some(cell) > from).min().or_else(|| mistakes().min());
    next.and_then(|(row, column)| chart.cell(column, row))
}

/// The instructions, or the score, at the top of the inspector.
pub fn quiz_box(chart: Memo<Chart>, score: Memo<Option<Score>>) -> AnyView {
    let store = expect_context::<Store>();
    let is_marked = move || store.quiz.read().is_marked;
    let mistakes = move || score.read().as_ref().map(|it| it.missed.len() + it.extra.len());
    let status = move || match &*score.read() {
        Some(score) => summary(score, chart.read().row_count),
        None => "Tick each lane that is live just after a row, or at a label live into the block."
            .into(),
    };
    let selected = move || {
        let (cell, chart) = (store.focus.read().cell.clone()?, chart.read());
        let (register, column) = chart.columns().nth(chart.column_of(&cell)?)?;
        let row = chart.row(cell.row)?;
        let tick = if store.quiz.read().ticks.contains(&cell) { "ticked" } else { "not ticked" };
        Some(format!("{} after {}: {tick}.", register.name_of(column), row.slot))
    };
    let explain = move |_| {
        let next = score
            .get()
            .and_then(|score| next_mistake(store.focus.get().cell, &chart.read(), &score));
        store.in_table(TableAction::SelectCell(next));
    };
    let kind = move || mistakes().map(|count| if count == 0 { "proved" } else { "error" });
    view! {
        <div class="quiz" role="group" aria-label="Quiz" data-kind=kind>
            <p role="status">{status}</p>
            <div>
                <button class="primary" on:click=move |_| store.in_table(TableAction::ToggleMarking)>
                    {move || if is_marked() { "Try again" } else { "Check" }}
                </button>
                <button hidden=move || mistakes().unwrap_or_default() == 0 on:click=explain>
                    "Explain next mistake"
                </button>
                <button hidden=is_marked on:click=move |_| store.in_table(TableAction::ClearTicks)>"Clear"</button>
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
