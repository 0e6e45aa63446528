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
        toggle(&mut focus.registers, register);
        if focus.registers.len() > 2 {
            focus.registers.drain(1..focus.registers.len() - 1);
        }
    });
}

pub fn toggle_pin(workspace: Workspace, register: &str) {
    workspace.lanes.update(|options| toggle(&mut options.pinned, register));
}

pub fn clear(workspace: Workspace) {
    workspace.focus.update(|focus| {
        focus.cell = None;
        focus.registers.clear();
    });
}

fn toggle(names: &mut Vec<String>, name: &str) {
    match names.iter().position(|listed| listed == name) {
        Some(position) => drop(names.remove(position)),
        None => names.push(name.into()),
    }
}

/// The position of the cell's column among all of the chart's.
pub fn column_of(chart: &Chart, cell: &CellAddress) -> Option<usize> {
    let register = chart.registers.iter().position(|register| register.name == cell.register)?;
    let earlier: usize = chart.registers[..register].iter().map(|other| other.columns.len()).sum();
    let columns = &chart.registers[register].columns;
    Some(earlier + columns.iter().rposition(|column| column.parts.start <= cell.part)?)
}

pub fn address(chart: &Chart, column: usize, row: usize) -> Option<CellAddress> {
    let mut columns = chart
        .registers
        .iter()
        .flat_map(|register| register.columns.iter().map(move |column| (register, column)));
    let (register, column) = columns.nth(column)?;
    Some(CellAddress { register: register.name.clone(), part: column.parts.start, row })
}

/// Where a key moves the selection, if it is one that does.
pub fn moved(chart: &Chart, from: Option<&CellAddress>, key: &str) -> Option<CellAddress> {
    let column = from.and_then(|cell| column_of(chart, cell));
    let last_row = chart.row_count.checked_sub(1)?;
    let row = from.map_or(chart.first_row, |cell| cell.row.min(last_row));
    let row = match key {
        "ArrowLeft" => return address(chart, column.unwrap_or(0).saturating_sub(1), row),
        "ArrowRight" => return address(chart, column.map_or(0, |column| column + 1), row),
        "ArrowUp" => row.saturating_sub(1),
        "ArrowDown" => row + 1,
        "PageUp" => row.saturating_sub(PAGE_ROWS),
        "PageDown" => row + PAGE_ROWS,
        "Home" => 0,
        "End" => last_row,
        _ => return None,
    };
    let cell = from.cloned().or_else(|| address(chart, 0, row))?;
    Some(CellAddress { row: row.min(last_row), ..cell })
}
