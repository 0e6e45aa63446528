//! The charts of live ranges: the table's, and those beside the editors' lines.

use std::ops::Range;

use lanescope_protocol::explore::{
    Boundary, Chart, ChartCell, ChartColumn, ChartPressure, ChartRegister, ChartRow, Mark, Quote,
};
use lanescope_protocol::{LaneOptions, LineIndex, Span};

use super::columns::{Column, Group, Place};
use super::lane_view::Line;
use super::sheet::{Sheet, live_registers, run_name};
use crate::analysis::pressure::Pressure;
use crate::analysis::slots::Slot;
use crate::mir::{Block, RegOperand};

/// The table has room to show this many lanes of a register apart, even if they behave alike.
const TABLE_LANES: usize = 4;

/// Where more registers than this are live, an editor gets only those that its lines name.
const EDITOR_REGISTERS: usize = 16;

/// The text that an editor shows.
#[derive(Clone, Copy)]
pub enum Text<'a> {
    /// The one that the function was read from.
    Source,
    /// A stage as printed, with the position of the function.
    Printed(&'a str, usize),
}

impl Text<'_> {
    /// The line of each row.
    fn lines<'a>(self, sheet: &'a Sheet, source: &LineIndex) -> &'a [Option<u32>] {
        match self {
            Self::Source => sheet.source_lines.get_or_init(|| source_lines(sheet, source)),
            Self::Printed(text, function) => {
                sheet.printed_lines.get_or_init(|| printed_lines(sheet, text, function))
            }
        }
    }
}

/// Cells alone, of as many of the rows as exist.
pub fn plain_table(
    sheet: &Sheet,
    rows: Range<usize>,
    options: &LaneOptions,
    source: &LineIndex,
) -> Chart {
    let rows = sheet.existing(rows);
    chart(sheet, rows.clone(), &sheet.groups(rows, options), options, TABLE_LANES, source)
}

/// The same with LLVM's notation, each row's line, and what is live around each block.
pub fn table(
    sheet: &Sheet,
    text: Text,
    rows: Range<usize>,
    options: &LaneOptions,
    source: &LineIndex,
) -> Chart {
    let rows = sheet.existing(rows);
    let (end, row_lines) = (rows.end, text.lines(sheet, source));
    let groups = sheet.groups(rows.clone(), options);
    let mut chart = chart(sheet, rows.clone(), &groups, options, TABLE_LANES, source);
    for (register, group) in chart.registers.iter_mut().zip(&groups) {
        register.notation = sheet.notation(group);
    }
    for (row, position) in chart.rows.iter_mut().zip(rows) {
        row.line = row_lines[position];
        if let Line::Label(block) = sheet.view.lines[position] {
            let runs_on = sheet.block_rows[block].end > end;
            let beyond = runs_on.then(|| sheet.groups_at_end(block, options));
            row.boundary =
                Some(boundary(sheet, block, &groups, beyond.as_ref().unwrap_or(&groups)));
        }
    }
    chart
}

pub fn pressure(by_lane: &Sheet, by_register: &Sheet, whole: bool) -> Vec<ChartPressure> {
    let peak = |sheet: &Sheet, name: &str| {
        sheet.view.pressure.iter().find(|set| set.name == name).map_or(0, Pressure::peak)
    };
    let entry = |set: &Pressure| ChartPressure {
        name: set.name.into(),
        peak_by_lane: peak(by_lane, set.name),
        peak_by_register: peak(by_register, set.name),
    };
    if whole { by_register } else { by_lane }.view.pressure.iter().map(entry).collect()
}

/// The rows on some lines of an editor, and one more at each end for the bars that pass through.
pub fn beside(
    sheet: &Sheet,
    text: Text,
    lines: &Range<u32>,
    options: &LaneOptions,
    source: &LineIndex,
) -> Chart {
    let row_lines = text.lines(sheet, source);
    let is_in_view = |line: &Option<u32>| line.is_some_and(|line| lines.contains(&line));
    let ends = row_lines.iter().position(is_in_view).zip(row_lines.iter().rposition(is_in_view));
    let rows =
        ends.map_or(0..0, |(first, last)| first.saturating_sub(1)..row_lines.len().min(last + 2));
    let mut groups = sheet.groups(rows.clone(), options);
    if groups.len() > EDITOR_REGISTERS {
        let is_named = |column: &Column| {
            rows.clone().any(|row| sheet.operands(row, column.place).next().is_some())
        };
        groups.retain(|group| {
            options.pinned.contains(&group.name) || group.columns.iter().any(is_named)
        });
    }
    let mut chart = chart(sheet, rows.clone(), &groups, options, 1, source);
    chart.rows.iter_mut().zip(&row_lines[rows]).for_each(|(row, &line)| row.line = line);
    chart
}

fn source_lines(sheet: &Sheet, source: &LineIndex) -> Vec<Option<u32>> {
    let origin = |&line: &Line| match line {
        Line::Label(block) => sheet.function()[block].origin,
        Line::Instruction(inst) => sheet.function()[inst].origin,
    };
    let line = |span: Span| source.range(span).start.line;
    sheet.view.lines.iter().map(|row| origin(row).map(line)).collect()
}

/// The printer gives each label and each instruction a line, in the order of the rows.
fn printed_lines(sheet: &Sheet, text: &str, function: usize) -> Vec<Option<u32>> {
    let mut lines = text.lines().zip(0..);
    lines.by_ref().filter(|(line, _)| line.starts_with("body:")).nth(function);
    let is_row = |line: &str| {
        !["", "}"].contains(&line)
            && !line.starts_with("successors:")
            && !line.starts_with("liveins:")
    };
    let mut rows = lines.filter(|(line, _)| is_row(line.trim()));
    sheet.view.lines.iter().map(|_| Some(rows.next()?.1)).collect()
}

pub fn chart(
    sheet: &Sheet,
    rows: Range<usize>,
    groups: &[Group],
    options: &LaneOptions,
    lanes_kept_apart: usize,
    source: &LineIndex,
) -> Chart {
    let mut columns = Vec::new();
    let mut registers = Vec::new();
    for group in groups {
        let folds = !options.unfolded && group.columns.len() > lanes_kept_apart;
        let mut headings = Vec::new();
        let mut start = 0;
        for run in group.columns.chunk_by(|a, b| folds && behave_alike(a, b)) {
            let parts = start..start + run.len();
            start = parts.end;
            columns.push(folded(run));
            headings.push(ChartColumn { name: run_name(&group.lanes[parts.clone()]), parts });
        }
        registers.push(ChartRegister {
            name: group.name.clone(),
            class: group.class.clone(),
            columns: headings,
            notation: Vec::new(),
        });
    }
    let columns: Vec<&Column> = columns.iter().collect();
    Chart {
        row_count: sheet.view.lines.len(),
        first_row: rows.start,
        registers,
        rows: rows.map(|row| chart_row(sheet, row, &columns, source)).collect(),
        pressure: Vec::new(),
    }
}

/// Lanes of one subrange, or of none, are never told apart by an operand.
fn behave_alike(one: &Column, other: &Column) -> bool {
    matches!(one.place, Place::Lanes(..))
        && one.range.map(std::ptr::from_ref) == other.range.map(std::ptr::from_ref)
}

fn folded<'a>(run: &[Column<'a>]) -> Column<'a> {
    let place = run.iter().fold(run[0].place, |sum, column| match (sum, column.place) {
        (Place::Lanes(reg, lanes), Place::Lanes(_, more)) => Place::Lanes(reg, lanes | more),
        _ => sum,
    });
    Column { range: run[0].range, place }
}

fn chart_row(sheet: &Sheet, row: usize, columns: &[&Column], source: &LineIndex) -> ChartRow {
    let line = sheet.view.lines[row];
    let (before, after) = sheet.view.points(line);
    let cell = |(position, column): (usize, &&Column)| {
        let value_at = |slot| {
            Some(sheet.value_number(column.place, column.range?, column.range?.value_at(slot)?))
        };
        let named = || sheet.operands(row, column.place);
        let cell = Cell {
            before: value_at(before),
            after: value_at(after),
            read: named().any(|operand| operand.is_use() && !operand.is_undef()),
            written: named().any(RegOperand::is_def),
        };
        let mark = mark(sheet, row, column, cell)?;
        Some(ChartCell { column: position, before: cell.before, after: cell.after, mark })
    };
    let Quote { slot, text, origin } = sheet.quote(row, source);
    ChartRow {
        cells: columns.iter().enumerate().filter_map(cell).collect(),
        is_block_label: matches!(line, Line::Label(_)),
        slot,
        text,
        origin,
        line: None,
        pressure: sheet.view.pressure.iter().map(|set| set.at(after)).collect(),
        boundary: None,
    }
}

/// One lane at one row, with the numbers of the values that are live into the row and out of it.
#[derive(Clone, Copy, Default, PartialEq)]
struct Cell {
    before: Option<u32>,
    after: Option<u32>,
    read: bool,
    written: bool,
}

fn mark(sheet: &Sheet, row: usize, column: &Column, cell: Cell) -> Option<Mark> {
    if cell == Cell::default() {
        let is_named = sheet.operands(row, column.place).next().is_some();
        return if sheet.leaves_undefined(row, column.place) {
            Some(Mark::LeftUndefined)
        } else {
            is_named.then_some(Mark::ReadUndefined)
        };
    }
    let Some(instruction) = sheet.instruction_at(row) else {
        let block = sheet.block_at(row);
        let start = sheet.slots().start(block);
        let merges = column.range.is_some_and(|range| range.defs.contains(&start))
            && !sheet.function()[block].predecessors().is_empty();
        return Some(if merges { Mark::Merge } else { Mark::Live });
    };
    // Tracked whole, a register is read by a def that keeps its other lanes.
    let read =
        cell.read || (sheet.is_whole && sheet.operands(row, column.place).any(RegOperand::reads));
    Some(match (Cell { read, ..cell }) {
        Cell { written: true, after: None, .. } => Mark::DeadDef,
        Cell { written: true, read: true, before: Some(_), .. } => Mark::ReadAndDef,
        Cell { written: true, .. } => Mark::Def,
        Cell { read: true, .. } if instruction.is_phi() => Mark::ReadOnEdge,
        Cell { read: true, .. } if instruction.is_bundled_with_previous() => Mark::Read,
        Cell { read: true, before: None, .. } => Mark::ReadUndefined,
        Cell { read: true, after: None, .. } => Mark::LastRead,
        Cell { read: true, .. } => Mark::Read,
        Cell { .. } => Mark::Live,
    })
}

/// `entering` and `leaving` include the registers that are live into the block and out of it.
fn boundary(sheet: &Sheet, block: Block, entering: &[Group], leaving: &[Group]) -> Boundary {
    let live_at = |groups: &[Group], slot: Slot| {
        let is_live = |column: &Column| column.range.is_some_and(|range| range.is_live_at(slot));
        live_registers(groups, is_live).into_iter().map(|register| register.text).collect()
    };
    Boundary {
        live_in: live_at(entering, sheet.slots().start(block)),
        live_out: live_at(leaving, sheet.slots().end(block).just_before()),
    }
}
