//! The live intervals of virtual registers.

use std::cell::{OnceCell, RefCell};

use cranelift_entity::SecondaryMap;

use super::live_range::{LiveInterval, LiveRange, SubRange};
use super::reaching::{Events, Workspace};
use super::slots::{Slot, Slots};
use crate::mir::{Block, Function, Inst, Operand, RegOperand, VReg};
use crate::target::{LaneLayout, LaneMask};

/// Which registers get subranges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lanes {
    /// Those that LLVM would give them.
    AsLlvm,
    /// All, even on a target where LLVM does not track lanes, with the masks of a [`LaneLayout`].
    Always,
    /// None: a register is live as a whole.
    Never,
}

/// Slots and intervals for one state of a function, which every method must be given.
/// An interval is computed when it is first asked for. To change the function, use an editor.
pub struct Liveness {
    pub slots: Slots,
    lanes: Lanes,
    intervals: SecondaryMap<VReg, OnceCell<LiveInterval>>,
    workspace: RefCell<Workspace>,
}

/// One operand, as liveness sees it.
struct Access {
    operand: RegOperand,
    lanes: LaneMask,
    block: Block,
    slot: Slot,
}

impl Liveness {
    pub fn new(function: &Function, lanes: Lanes) -> Self {
        let mut intervals = SecondaryMap::new();
        intervals.resize(function.vregs().len());
        Self { slots: Slots::compute(function), lanes, intervals, workspace: RefCell::default() }
    }

    pub fn interval(&self, function: &Function, reg: VReg) -> &LiveInterval {
        self.intervals[reg].get_or_init(|| self.compute(function, reg))
    }

    /// Forgets the interval, and makes room for it if the register is new.
    pub(super) fn take(&mut self, reg: VReg) -> Option<LiveInterval> {
        self.intervals[reg].take()
    }

    pub(super) fn set(&mut self, reg: VReg, interval: LiveInterval) {
        self.intervals[reg] = interval.into();
    }

    pub(super) fn live_range(&self, function: &Function, events: Events) -> LiveRange {
        self.workspace.borrow_mut().live_range(function, &self.slots, events)
    }

    fn compute(&self, function: &Function, reg: VReg) -> LiveInterval {
        let mut accesses = self.accesses(function, reg);
        let names_parts = accesses.iter().any(|access| access.operand.sub.is_part());
        let layout = function[reg]
            .class
            .filter(|_| names_parts && self.lanes == Lanes::Always)
            .map(|class| LaneLayout::new(&function.subtarget, class));
        if let Some(layout) = &layout {
            accesses.iter_mut().for_each(|access| access.lanes = layout.lanes(access.operand.sub));
        }
        let defs = accesses.iter().filter(|access| access.operand.is_def());
        let reads = accesses.iter().filter(|access| access.operand.reads());
        let mut main = Events {
            defs: defs.clone().map(|def| def.slot).collect(),
            undefs: Vec::new(),
            reads: reads.clone().map(|read| (read.block, read.slot)).collect(),
        };
        if layout.is_none()
            && !(names_parts && self.lanes == Lanes::AsLlvm && function.tracks_lanes_of(reg))
        {
            return LiveInterval { main: self.live_range(function, main), subranges: Vec::new() };
        }

        let all_lanes = layout.map_or(function.lanes_of(reg), |layout| layout.all());
        let undefs = |lanes: LaneMask| {
            let forgets = |def: &&Access| def.operand.is_undef() && !def.lanes.covers(lanes);
            defs.clone().filter(forgets).map(|def| def.slot).collect()
        };
        let subrange = |lanes: LaneMask| {
            let uses =
                reads.clone().filter(|read| read.operand.is_use() && read.lanes.overlaps(lanes));
            let events = Events {
                defs: defs
                    .clone()
                    .filter(|def| def.lanes.overlaps(lanes))
                    .map(|def| def.slot)
                    .collect(),
                undefs: undefs(lanes),
                reads: uses.map(|read| (read.block, read.slot)).collect(),
            };
            (!events.defs.is_empty())
                .then(|| SubRange { lanes, range: self.live_range(function, events) })
        };
        let subranges: Vec<SubRange> =
            lane_groups(&accesses).into_iter().filter_map(subrange).collect();
        let written =
            subranges.iter().flat_map(|subrange| &subrange.range.defs).filter(|def| !def.is_base());
        main.defs = written.copied().collect();
        main.undefs = undefs(all_lanes);
        LiveInterval { main: self.live_range(function, main), subranges }
    }

    /// The operands that define or read `reg`: defs from last to first, then uses, as LLVM lists them.
    fn accesses(&self, function: &Function, reg: VReg) -> Vec<Access> {
        let all_lanes = function.lanes_of(reg);
        let mut accesses = Vec::new();
        let mut add = |inst: Inst, wants_defs: bool| {
            let instruction = &function[inst];
            let is_wanted = |operand: &RegOperand| {
                if wants_defs { operand.is_def() } else { operand.is_use() && operand.reads() }
            };
            for (position, &operand) in instruction
                .regs_with_positions()
                .filter(|(_, operand)| operand.reg == reg.into() && is_wanted(operand))
            {
                let from = instruction
                    .operands
                    .get(position + 1)
                    .and_then(Operand::block)
                    .filter(|_| instruction.is_phi() && operand.is_use());
                let (block, slot) = match from {
                    Some(from) => (from, self.slots.end(from)),
                    None => (
                        function.block_of(inst),
                        self.slots.of(inst).for_operand(instruction.acts_early(&operand)),
                    ),
                };
                let lanes = if operand.sub.is_whole() {
                    all_lanes
                } else {
                    function.target().index_lanes(operand.sub)
                };
                accesses.push(Access { operand, lanes, block, slot });
            }
        };
        let has_slot = |inst: &Inst| self.slots.has_slot(*inst);
        function
            .defs_of(reg)
            .iter()
            .rev()
            .copied()
            .filter(has_slot)
            .for_each(|inst| add(inst, true));
        function.users(reg).filter(has_slot).for_each(|inst| add(inst, false));
        accesses
    }
}

/// The coarsest groups of lanes that no operand cuts through, in the order in which LLVM prints them.
fn lane_groups(accesses: &[Access]) -> Vec<LaneMask> {
    let mut groups: Vec<LaneMask> = Vec::new();
    for access in accesses {
        let mut uncovered = access.lanes;
        for position in (0..groups.len()).rev() {
            let common = groups[position] & access.lanes;
            if !common.is_empty() && common != groups[position] {
                groups[position] &= !common;
                groups.push(common);
            }
            uncovered &= !common;
        }
        if !uncovered.is_empty() {
            groups.push(uncovered);
        }
    }
    groups.reverse();
    groups
}
