//! One function's liveness as rows, and the registers that some of them concern.

use std::collections::BTreeSet;

use lanescope_protocol::LineIndex;
use lanescope_protocol::explore::Quote;

use super::columns::{Column, Group, PhysicalRegister, UnitRanges, virtual_group};
use crate::analysis::intervals::{Lanes, Liveness};
use crate::analysis::live_range::LiveRange;
use crate::analysis::physical;
use crate::analysis::pressure::{Pressure, pressure};
use crate::analysis::slots::Slot;
use crate::mir::{Block, Function, Inst, Position, RegOperand, VReg};
use crate::text::print::{self, Naming};

/// A function's liveness, ready to be cut into tables. It shows lanes on every target, and
/// unlike llc it renames nothing.
pub struct LaneView {
    pub(super) function: Function,
    pub(super) liveness: Liveness,
    pub(super) units: UnitRanges,
    pub(super) physical: Vec<PhysicalRegister>,
    pub(super) pressure: Vec<Pressure>,
    pub(super) lines: Vec<Line>,
}

#[derive(Clone, Copy)]
pub(super) enum Line {
    Label(Block),
    Instruction(Inst),
}

impl LaneView {
    pub(crate) fn new(function: Function, lanes: Lanes) -> Self {
        let liveness = Liveness::new(&function, lanes);
        let units = physical::unit_ranges(&function, &liveness);
        let lines_of = |block| {
            [Line::Label(block)].into_iter().chain(function.insts(block).map(Line::Instruction))
        };
        Self {
            lines: function.blocks().flat_map(lines_of).collect(),
            physical: PhysicalRegister::all(&function),
            pressure: pressure(&function, &liveness, &units),
            function,
            liveness,
            units,
        }
    }

    pub(super) fn groups(&self, lines: &[Line]) -> Vec<Group<'_>> {
        let Some((&first, &last)) = lines.first().zip(lines.last()) else { return Vec::new() };
        let function = &self.function;
        let (from, to) = (self.points(first).0, self.points(last).1);
        let is_live = |range: &LiveRange| {
            range.segments_from(from).first().is_some_and(|segment| segment.start <= to)
        };
        let operands = || lines.iter().flat_map(|&line| self.operands(line));
        let is_live_here = |&reg: &VReg| is_live(&self.liveness.interval(function, reg).main);
        let named = operands().filter_map(|operand| operand.reg.virt());
        let regs = BTreeSet::from_iter(named.chain(function.vregs().filter(is_live_here)));
        let is_shown = |column: &Column| {
            column.range.is_some_and(is_live)
                || operands().any(|operand| column.place.is_named_by(function, operand))
        };
        let physical = self.physical.iter().map(|register| register.group(function, &self.units));
        let virtuals = regs.into_iter().map(|reg| virtual_group(function, &self.liveness, reg));
        virtuals.chain(physical.filter(|group| group.columns.iter().any(is_shown))).collect()
    }

    /// The points just before and just after a row.
    pub(super) fn points(&self, line: Line) -> (Slot, Slot) {
        let slots = &self.liveness.slots;
        let at = |slot| (slot, slot);
        match line {
            Line::Label(block) => at(slots.start(block)),
            Line::Instruction(inst) if !slots.has_slot(inst) => {
                at(slots.before(&self.function, Position::Before(inst)).dead())
            }
            Line::Instruction(inst) if self.function[inst].is_bundled_with_previous() => {
                at(slots.of(inst).dead())
            }
            Line::Instruction(inst) => (slots.of(inst), slots.of(inst).dead()),
        }
    }

    pub(super) fn operands(&self, line: Line) -> impl Iterator<Item = &RegOperand> {
        let inst =
            if let Line::Instruction(inst) = line { Some(&self.function[inst]) } else { None };
        inst.into_iter()
            .filter(|instruction| !instruction.is_debug())
            .flat_map(|instruction| instruction.regs())
    }

    pub(super) fn quote(&self, line: Line, source: &LineIndex) -> Quote {
        let function = &self.function;
        let (before, after) = self.points(line);
        let (text, origin, has_slot) = match line {
            Line::Label(block) => (
                print::block_label(function, block, Naming::Written) + ":",
                function[block].origin,
                true,
            ),
            Line::Instruction(inst) => (
                print::instruction_text(function, inst, Naming::Written),
                function[inst].origin,
                before != after,
            ),
        };
        Quote {
            slot: if has_slot { before.to_string() } else { String::new() },
            text,
            origin: origin.map(|span| source.range(span)),
        }
    }
}
