//! Some rows of the liveness table, with what each row and column stands for in the function.

use lanescope_protocol::explore::Chart;
use lanescope_protocol::{LaneOptions, LineIndex};

use super::chart::chart;
use super::columns::{Column, Group, Place};
use super::sheet::Sheet;
use crate::mir::{Block, Inst, RegOperand, VReg};
use crate::targets::{LaneMask, PhysReg, RegUnit};

const ROWS: usize = 48;
/// The rows move by this many at a time, and keep half as many above the one that they are around.
const ROW_STEP: usize = 16;
const MAX_COLUMNS: usize = 64;

pub struct Excerpt {
    pub chart: Chart,
    pub hidden_registers: usize,
    /// A label has no instruction.
    pub rows: Vec<(Block, Option<Inst>)>,
    pub columns: Vec<Part>,
    /// For each row, the columns that it reads, whether they are live or not.
    pub reads: Vec<Vec<usize>>,
}

/// What one column stands for.
pub enum Part {
    Lanes(VReg, LaneMask),
    Units(PhysReg, Vec<RegUnit>),
}

/// From `first_row` on, or else around `inst`. No lanes are folded, since each has its own value.
pub fn excerpt(
    sheet: &Sheet,
    first_row: Option<usize>,
    inst: Option<Inst>,
    options: &LaneOptions,
    source: &LineIndex,
) -> Excerpt {
    let (count, centre) = (sheet.view.lines.len(), inst.map_or(0, |it| sheet.inst_rows[it]));
    let start = first_row.unwrap_or(centre.saturating_sub(ROW_STEP / 2) / ROW_STEP * ROW_STEP);
    let start = start.min(count.saturating_sub(ROWS));
    let rows = sheet.existing(start..start + ROWS);

    let mut groups: Vec<_> = sheet.groups(rows.clone(), options).into_iter().enumerate().collect();
    let group_count = groups.len();
    // Where there is no room for all, those that are named nearest to the instruction stay.
    groups.sort_by_cached_key(|(_, group)| {
        let is_named = |&row: &usize| {
            group.columns.iter().any(|it| sheet.operands(row, it.place).next().is_some())
        };
        let distance = rows.clone().filter(is_named).map(|row| row.abs_diff(centre)).min();
        (!options.pinned.contains(&group.name), distance.unwrap_or(usize::MAX))
    });
    let mut taken = 0;
    groups.retain(|(_, group)| {
        let has_room = taken < MAX_COLUMNS;
        taken += group.columns.len();
        has_room
    });
    groups.sort_by_key(|(position, _)| *position);
    let groups: Vec<Group> = groups.into_iter().map(|(_, group)| group).collect();

    let part = |column: &Column| match column.place {
        Place::Lanes(reg, lanes) => Some(Part::Lanes(reg, lanes)),
        Place::Unit(unit) => sheet.view.physical.iter().find_map(|register| {
            let (_, units) = register.columns.iter().find(|(_, units)| units[0] == unit)?;
            Some(Part::Units(register.reg, units.clone()))
        }),
    };
    let columns = || groups.iter().flat_map(|group| &group.columns);
    let reads = |row: usize| {
        let is_read = |it: &Column| sheet.operands(row, it.place).any(RegOperand::is_use);
        columns().enumerate().filter(|(_, it)| is_read(it)).map(|(at, _)| at).collect()
    };
    Excerpt {
        reads: rows.clone().map(reads).collect(),
        chart: chart(sheet, rows.clone(), &groups, options, usize::MAX, source),
        hidden_registers: group_count - groups.len(),
        rows: rows.map(|row| (sheet.block_at(row), sheet.inst_at(row))).collect(),
        columns: columns().filter_map(part).collect(),
    }
}
