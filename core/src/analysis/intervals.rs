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
    intervals: SecondaryMap<VReg, OnceCell<Computed>>,
    workspace: RefCell<Workspace>,
}

#[derive(Clone)]
pub(super) struct Computed {
    pub interval: LiveInterval,
    /// The lanes that may be read where they have no value. All 64, if the whole register may be.
    pub read_undefined: LaneMask,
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
        &self.computed(function, reg).interval
    }

    pub(super) fn computed(&self, function: &Function, reg: VReg) -> &Computed {
        self.intervals[reg].get_or_init(|| self.compute(function, reg, |_| None))
    }

    /// Forgets the interval, and makes room for it if the register is new.
    pub(super) fn take(&mut self, reg: VReg) -> Option<Computed> {
        self.intervals[reg].take()
    }

    pub(super) fn set(&mut self, reg: VReg, computed: Computed) {
        self.intervals[reg] = computed.into();
    }

    pub(super) fn live_range(&self, function: &Function, events: Events) -> LiveRange {
        self.workspace.borrow_mut().live_range(function, &self.slots, events).0
    }

    /// `known` may supply the subrange of some lanes, or the main range, to save computing it.
    pub(super) fn compute(
        &self,
        function: &Function,
        reg: VReg,
        known: impl Fn(Option<LaneMask>) -> Option<LiveRange>,
    ) -> Computed {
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
        let has_subranges = layout.is_some()
            || (names_parts && self.lanes == Lanes::AsLlvm && function.tracks_lanes_of(reg));
        let all_lanes = layout.map_or(function.lanes_of(reg), |layout| layout.all());
        let undefs = |lanes: LaneMask| {
            let forgets = |def: &&Access| def.operand.is_undef() && !def.lanes.covers(lanes);
            defs.clone().filter(forgets).map(|def| def.slot).collect()
        };
        let mut read_undefined = LaneMask::NONE;
        let mut walk = |lanes: LaneMask, events: Events| {
            // Lanes that are never written have no subrange.
            let (range, is_always_defined) = if events.defs.is_empty() && lanes != LaneMask::ALL {
                (LiveRange::default(), events.reads.is_empty())
            } else {
                self.workspace.borrow_mut().live_range(function, &self.slots, events)
            };
            if !is_always_defined {
                read_undefined |= lanes;
            }
            range
        };

        let mut subranges = Vec::new();
        for lanes in if has_subranges { lane_groups(&accesses) } else { Vec::new() } {
            let range = known(Some(lanes)).unwrap_or_else(|| {
                let written = defs.clone().filter(|def| def.lanes.overlaps(lanes));
                let uses =
                    reads.clone().filter(|it| it.operand.is_use() && it.lanes.overlaps(lanes));
                let events = Events {
                    defs: written.map(|def| def.slot).collect(),
                    undefs: undefs(lanes),
                    reads: uses.map(|read| (read.block, read.slot)).collect(),
                };
                walk(lanes, events)
            });
            if !range.is_empty() {
                subranges.push(SubRange { lanes, range });
            }
        }
        let main = known(None).unwrap_or_else(|| {
            let reads = reads.clone().map(|read| (read.block, read.slot)).collect();
            let events = if has_subranges {
                let values = subranges.iter().flat_map(|subrange| &subrange.range.defs);
                let defs = values.filter(|def| !def.is_base()).copied().collect();
                Events { defs, undefs: undefs(all_lanes), reads }
            } else {
                Events {
                    defs: defs.clone().map(|def| def.slot).collect(),
                    undefs: Vec::new(),
                    reads,
                }
            };
            walk(LaneMask::ALL, events)
        });
        Computed { interval: LiveInterval { main, subranges }, read_undefined }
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
