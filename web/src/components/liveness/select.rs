//! Changes to what is selected and pinned.

use lanescope_protocol::CellAddress;
use lanescope_protocol::explore::Chart;
use leptos::prelude::*;

use crate::workspace::Workspace;

const PAGE_ROWS: usize = 10;

pub fn select_cell(workspace: Workspace, cell: Option<CellAddress>) {
    workspace.focus.update(|focus| {
        focus.cell = cell;
        if focus.registers.len() > 1 {
            focus.registers.clear();
        }
    });
}

/// A third register takes the place of the second.
pub fn toggle_compared(workspace: Workspace, register: &str) {
    workspace.focus.update(|focus| {
        toggle(&mut focus.registers, register.into());
        if focus.registers.len() > 2 {
            focus.registers.drain(1..focus.registers.len() - 1);
        }
    });
}

pub fn toggle_pin(workspace: Workspace, register: &str) {
    workspace.lanes.update(|options| toggle(&mut options.pinned, register.into()));
}

pub fn clear(workspace: Workspace) {
    workspace.focus.update(|focus| {
        focus.cell = None;
        focus.registers.clear();
    });
}

pub fn toggle<T: PartialEq>(items: &mut Vec<T>, item: T) {
    match items.iter().position(|listed| *listed == item) {
        Some(position) => drop(items.remove(position)),
        None => items.push(item),
    }
}

/// Where a key moves the selection, if it is one that does.
pub fn moved(chart: &Chart, from: Option<&CellAddress>, key: &str) -> Option<CellAddress> {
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
