//! The live intervals of virtual registers.
//!
//! In LLVM: `LiveIntervals` and `LiveIntervalCalc`.

use std::cell::{OnceCell, RefCell};

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::live_range::{LiveInterval, LiveRange, SubRange};
use super::loops::Loops;
use super::reaching::{Events, Workspace};
use super::slots::{Slot, Slots};
use crate::mir::{Block, Function, RegOperand, VReg, with_room};
use crate::targets::{LaneLayout, LaneMask};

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
    workspace: RefCell<(Workspace, Events)>,
    loops: OnceCell<Loops>,
    /// How often each interval has been forgotten or replaced.
    revisions: SecondaryMap<VReg, u32>,
}

#[derive(Clone, Default)]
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
        let mut intervals = SecondaryMap::with_capacity(with_room(function.vregs().len()));
        intervals.resize(function.vregs().len());
        let slots = Slots::compute(function);
        let workspace = RefCell::new((Workspace::new(function, &slots), Events::default()));
        let mut revisions = SecondaryMap::new();
        revisions.resize(function.vregs().len());
        Self { slots, lanes, intervals, workspace, loops: OnceCell::new(), revisions }
    }

    /// With the slots that [`Self::new`] would give, so that edits leave no trace in distances.
    pub fn renumbered(mut self, function: &Function) -> Self {
        let slots = Slots::compute(function);
        for Computed { interval, .. } in self.intervals.values_mut().filter_map(OnceCell::get_mut) {
            let subranges = interval.subranges.iter_mut().map(|it| &mut it.range);
            for LiveRange { segments, defs } in subranges.chain([&mut interval.main]) {
                let ends = segments.iter_mut().flat_map(|it| [&mut it.start, &mut it.end]);
                ends.chain(defs).for_each(|it| *it = self.slots.renumbered(*it, &slots));
            }
        }
        self.workspace.get_mut().0.renumber(&slots);
        Self { slots, ..self }
    }

    pub fn loops(&self, function: &Function) -> &Loops {
        self.loops.get_or_init(|| Loops::compute(function))
    }

    pub fn interval(&self, function: &Function, reg: VReg) -> &LiveInterval {
        &self.computed(function, reg).interval
    }

    pub(super) fn computed(&self, function: &Function, reg: VReg) -> &Computed {
        self.intervals[reg].get_or_init(|| self.compute(function, reg, |_| None))
    }

    /// Forgets the interval, and makes room for it if the register is new.
    pub(super) fn take(&mut self, reg: VReg) -> Option<Computed> {
        self.revisions[reg] += 1;
        self.intervals[reg].take()
    }

    pub(super) fn set(&mut self, reg: VReg, computed: Computed) {
        self.revisions[reg] += 1;
        self.intervals[reg] = computed.into();
    }

    /// It changes whenever an edit touches the register, for as long as the slots stay.
    pub fn revision(&self, reg: VReg) -> u32 {
        self.revisions[reg]
    }

    pub(super) fn live_range(&self, function: &Function, mut events: Events) -> LiveRange {
        self.workspace.borrow_mut().0.live_range(function, &self.slots, &mut events).0
    }

    /// `known` may supply the subrange of some lanes, or the main range, to save computing it.
    pub(super) fn compute(
        &self,
        function: &Function,
        reg: VReg,
        known: impl Fn(Option<LaneMask>) -> Option<LiveRange>,
    ) -> Computed {
        let mut accesses = self.accesses(function, reg);
        if accesses.is_empty() {
            return Computed::default();
        }
        let names_parts = accesses.iter().any(|access| access.operand.sub.is_part());
        let layout = function[reg]
            .class
            .filter(|_| names_parts && self.lanes == Lanes::Always)
            .map(|class| LaneLayout::new(&function.subtarget, class));
        if let Some(layout) = &layout {
            accesses.iter_mut().for_each(|access| access.lanes = layout.lanes(access.operand.sub));
        }
        let defs = &accesses[..accesses.partition_point(|access| access.operand.is_def())];
        let has_subranges = layout.is_some()
            || (names_parts && self.lanes == Lanes::AsLlvm && function.tracks_lanes_of(reg));
        let all_lanes = layout.map_or(function.lanes_of(reg), |layout| layout.all());
        let undefs = |lanes: LaneMask| {
            let forgets = move |def: &&Access| def.operand.is_undef() && !def.lanes.covers(lanes);
            defs.iter().filter(forgets).map(|def| def.slot)
        };
        let (workspace, events) = &mut *self.workspace.borrow_mut();
        let mut read_undefined = LaneMask::NONE;
        let mut walk = |lanes: LaneMask, events: &mut Events| {
            // Lanes that are never written have no subrange.
            let (range, is_always_defined) = if events.defs.is_empty() && lanes != LaneMask::ALL {
                (LiveRange::default(), events.reads.is_empty())
            } else {
                workspace.live_range(function, &self.slots, events)
            };
            if !is_always_defined {
                read_undefined |= lanes;
            }
            events.clear();
            range
        };

        let groups = if has_subranges { lane_groups(&accesses) } else { SmallVec::new() };
        let mut subranges = Vec::with_capacity(groups.len());
        for lanes in groups {
            let range = known(Some(lanes)).unwrap_or_else(|| {
                for access in accesses.iter().filter(|access| access.lanes.overlaps(lanes)) {
                    if access.operand.is_def() {
                        events.defs.push(access.slot);
                    } else {
                        events.reads.push((access.block, access.slot));
                    }
                }
                events.undefs.extend(undefs(lanes));
                walk(lanes, events)
            });
            if !range.is_empty() {
                subranges.push(SubRange { lanes, range });
            }
        }
        let main = known(None).unwrap_or_else(|| {
            let reads = accesses.iter().filter(|access| access.operand.reads());
            events.reads.extend(reads.map(|read| (read.block, read.slot)));
            if has_subranges {
                let values = subranges.iter().flat_map(|subrange| &subrange.range.defs);
                events.defs.extend(values.filter(|def| !def.is_base()));
                events.undefs.extend(undefs(all_lanes));
            } else {
                events.defs.extend(defs.iter().map(|def| def.slot));
            }
            walk(LaneMask::ALL, events)
        });
        Computed { interval: LiveInterval { main, subranges }, read_undefined }
    }

    /// The operands that define or read `reg`: defs from last to first, then uses, as LLVM lists them.
    fn accesses(&self, function: &Function, reg: VReg) -> Vec<Access> {
        let (defs, users) = (function.defs_of(reg), function.users_and_debug_users(reg));
        let all_lanes = function.lanes_of(reg);
        let mut accesses = Vec::with_capacity(defs.len() + users.len());
        for (number, &inst) in defs.iter().rev().chain(users).enumerate() {
            let instruction = &function[inst];
            if !self.slots.has_slot(inst) || instruction.is_debug() {
                continue;
            }
            for (position, &operand) in function.operands_naming(inst, reg) {
                if operand.is_def() != (number < defs.len())
                    || !(operand.is_def() || operand.reads())
                {
                    continue;
                }
                let from = instruction.phi_predecessor(position).filter(|_| operand.is_use());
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
        }
        accesses
    }
}

/// The coarsest groups of lanes that no operand cuts through, in the order in which LLVM prints them.
fn lane_groups(accesses: &[Access]) -> SmallVec<[LaneMask; 16]> {
    let mut groups = SmallVec::<[LaneMask; 16]>::new();
    let mut covered = LaneMask::NONE;
    for access in accesses {
        if access.lanes == covered {
            continue;
        }
        covered |= access.lanes;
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
