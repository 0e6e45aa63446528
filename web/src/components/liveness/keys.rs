//! What keys do in the table.

use lanescope_protocol::CellAddress;
use lanescope_protocol::explore::{Chart, Score};
use lanescope_state::TableAction;
use leptos::prelude::*;

use super::quiz::next_mistake;
use crate::store::Store;

const PAGE_ROWS: usize = 10;

/// Returns whether the key means something in the table.
pub fn press(
    store: Store,
    chart: &Chart,
    score: Option<&Score>,
    key: &str,
    is_shifted: bool,
) -> bool {
    let (cell, is_blank) = (store.focus.get().cell, store.conceals_liveness.get());
    let action = match (key, cell, score) {
        ("Escape", ..) => TableAction::ClearSelection,
        (" ", Some(cell), _) if is_blank => TableAction::ToggleTick(cell),
        ("m" | "M", cell, Some(score)) => TableAction::SelectCell(next_mistake(cell, chart, score)),
        ("p" | "P", Some(cell), _) => TableAction::TogglePin(cell.register),
        ("c" | "C", Some(cell), _) => TableAction::ToggleCompared(cell.register),
        ("Enter", ..) if store.lanes.get().quiz => TableAction::ToggleMarking,
        ("Enter", Some(cell), _) => {
            store.reveal(chart.row(cell.row).and_then(|row| row.origin));
            return true;
        }
        (_, cell, _) => {
            let Some(next) = moved(chart, cell.as_ref(), key) else { return false };
            if let Some(cell) = cell.filter(|_| is_shifted && is_blank) {
                store.in_table(TableAction::TickRun(cell.row, next.clone()));
            }
            TableAction::SelectCell(Some(next))
        }
    };
    store.in_table(action);
    true
}

/// Where a key moves the selection, if it is one that does.
fn moved(chart: &Chart, from: Option<&CellAddress>, key: &str) -> Option<CellAddress> {
    let column = from.and_then(|cell| chart.column_of(cell));
    let last_row = chart.row_count.checked_sub(1)?;
    let row = from.map_or(chart.first_row, |cell| cell.row.min(last_row));
    let row = match key {
        "ArrowLeft" => return chart.cell(column.unwrap_or(0).saturating_sub(1), row),
        "ArrowRight" => return chart.cell(column.map_or(0, |column| column + 1), row),
        "ArrowUp" => row.saturating_sub(1),
        "ArrowDown" => row + 1,
        "PageUp" => row.saturating_sub(PAGE_ROWS),
        "PageDown" => row + PAGE_ROWS,
        "Home" => 0,
        "End" => last_row,
        _ => return None,
    };
    let cell = from.cloned().or_else(|| chart.cell(0, row))?;
    Some(CellAddress { row: row.min(last_row), ..cell })
}
