//! Where the allocator put each virtual register's lanes, over the rows of a function.

use std::collections::BTreeMap;
use std::ops::Range;

use lanescope_protocol::assignment::{AssignmentTable, Place, Row, Stay};
use lanescope_protocol::{Span, TextRange};

use crate::analysis::intervals::{Lanes, Liveness};
use crate::analysis::live_range::{LiveRange, merged_spans};
use crate::analysis::physical::spill_slot_ranges;
use crate::analysis::slots::Slot;
use crate::mir::{Function, Position, VReg};
use crate::targets::{LaneMask, PhysReg, RegUnit, SubIndex};
use crate::text::print::{self, Naming, register_name};

/// A function's register assignment, ready to be cut into tables.
pub struct AssignmentView {
    rows: Vec<Line>,
    places: Vec<Place>,
}

struct Line {
    is_block_label: bool,
    text: String,
    origin: Option<Span>,
    slot: Slot,
}

impl AssignmentView {
    /// Absent if no register of the function is assigned.
    pub(crate) fn new(function: &Function) -> Option<Self> {
        function.vregs().find_map(|reg| function[reg].assigned)?;
        let liveness = Liveness::new(function, Lanes::AsLlvm);
        let mut view = Self { rows: lines(function, &liveness), places: Vec::new() };
        view.places = view.registers(function, &liveness);
        for (slot, range) in spill_slot_ranges(function, &liveness) {
            let Some(reg) = function.stack[slot].holds else { continue };
            let name = format!("%stack.{}", function.stack[slot].written_number);
            let stays = view.stays(function, reg, SubIndex::WHOLE, [&range]);
            view.places.push(Place { name, is_stack_slot: true, stays });
        }
        Some(view)
    }

    /// One for each block label and each instruction.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// Some rows, with the places that are occupied in them. `place` turns an instruction's span
    /// in the input into lines and columns.
    pub fn table(&self, rows: Range<usize>, place: impl Fn(Span) -> TextRange) -> AssignmentTable {
        let end = rows.end.min(self.rows.len());
        let first_row = rows.start.min(end);
        let row = |line: &Line| Row {
            is_block_label: line.is_block_label,
            text: line.text.clone(),
            origin: line.origin.map(&place),
        };
        let cut = |whole: &Place| {
            let shown = whole
                .stays
                .iter()
                .filter(|stay| stay.first_row < end && first_row <= stay.last_row);
            let stays: Vec<Stay> = shown.cloned().collect();
            let Place { name, is_stack_slot, .. } = whole;
            (!stays.is_empty()).then(|| Place {
                name: name.clone(),
                is_stack_slot: *is_stack_slot,
                stays,
            })
        };
        AssignmentTable {
            row_count: self.rows.len(),
            first_row,
            rows: self.rows[first_row..end].iter().map(row).collect(),
            places: self.places.iter().filter_map(cut).collect(),
        }
    }

    /// Registers that start at the same unit, as `$al` and `$rax` do, share the widest one's column.
    fn registers(&self, function: &Function, liveness: &Liveness) -> Vec<Place> {
        let target = function.target();
        let mut columns: BTreeMap<RegUnit, (PhysReg, Vec<Stay>)> = BTreeMap::new();
        for reg in function.vregs() {
            let Some(phys) = function[reg].assigned else { continue };
            for (index, word) in words(function, phys) {
                let Some(unit) = target.units(word).next() else { continue };
                let ranges = liveness.interval(function, reg).lane_ranges(LaneMask::ALL);
                let ranges = ranges.filter(|(lanes, _)| lanes.overlaps(target.index_lanes(index)));
                let (widest, stays) = columns.entry(unit).or_insert((word, Vec::new()));
                stays.extend(self.stays(function, reg, index, ranges.map(|(_, range)| range)));
                if target.reg_contains(word, *widest) {
                    *widest = word;
                }
            }
        }
        let place = |(reg, mut stays): (PhysReg, Vec<Stay>)| {
            stays.sort_by_key(|stay| (stay.first_row, stay.last_row));
            Place { name: register_name(function, reg), is_stack_slot: false, stays }
        };
        columns.into_values().map(place).collect()
    }

    fn stays<'a>(
        &self,
        function: &Function,
        reg: VReg,
        index: SubIndex,
        ranges: impl IntoIterator<Item = &'a LiveRange>,
    ) -> Vec<Stay> {
        let segments = ranges.into_iter().flat_map(|range| &range.segments);
        let spans = merged_spans(segments.map(|segment| (segment.start, segment.end)));
        let stay = |(start, end): (Slot, Slot)| Stay {
            register: register_name(function, reg),
            original: register_name(function, function[reg].split_from.unwrap_or(reg)),
            lanes: if index.is_part() {
                function.target().sub_index_name(index).into()
            } else {
                String::new()
            },
            first_row: self.rows.partition_point(|line| line.slot < start.base()),
            last_row: self.rows.partition_point(|line| line.slot < end).saturating_sub(1),
        };
        spans.into_iter().map(stay).collect()
    }
}

fn lines(function: &Function, liveness: &Liveness) -> Vec<Line> {
    let slots = &liveness.slots;
    let mut lines = Vec::new();
    for block in function.blocks() {
        let text = print::block_label(function, block, Naming::Written) + ":";
        lines.push(Line {
            is_block_label: true,
            text,
            origin: function[block].origin,
            slot: slots.start(block),
        });
        lines.extend(function.insts(block).map(|inst| Line {
            is_block_label: false,
            text: print::instruction_text(function, inst, Naming::Written),
            origin: function[inst].origin,
            slot: match slots.has_slot(inst) {
                true => slots.of(inst),
                false => slots.before(function, Position::Before(inst)).dead(),
            },
        }));
    }
    lines
}

/// The smallest sub-registers of at least 32 bits that make up `reg`, or else `reg` itself.
fn words(function: &Function, reg: PhysReg) -> Vec<(SubIndex, PhysReg)> {
    const WORD_BITS: u32 = 32;
    let target = function.target();
    let is_word = |&(index, part): &(SubIndex, PhysReg)| {
        function.subtarget.index_bits(index).1.is_none_or(|bits| bits >= WORD_BITS)
            && target.is_in_allocatable_class(part)
            && !target.is_artificial_reg(part)
    };
    let mut parts: Vec<(SubIndex, PhysReg)> = target.sub_regs(reg).filter(is_word).collect();
    parts.sort_by_key(|&(_, part)| target.units(part).len());
    let mut words: Vec<(SubIndex, PhysReg)> = Vec::new();
    for (index, part) in parts {
        if words.iter().all(|word| !target.regs_overlap(word.1, part)) {
            words.push((index, part));
        }
    }
    if words.len() > 1 { words } else { vec![(SubIndex::WHOLE, reg)] }
}
