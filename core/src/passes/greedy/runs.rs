//! Planning a spill: which neighbouring instructions share one reload.
//!
//! A *run* is some of a register's instructions, in one block, for which the value stays in a new
//! register. If that one finds no room either, it is spilled in turn, into shorter runs.
//!
//! In LLVM: `RAGreedy::tryLocalSplit`, which splits where this shares a reload.

use smallvec::SmallVec;

use super::Allocator;
use super::footprint::{Footprint, Span};
use crate::analysis::slots::Slot;
use crate::isa::threads;
use crate::mir::{Inst, Operand, RegOperand, VReg};
use crate::targets::{LaneMask, RegClass};

/// A bundle that names the register.
#[derive(Clone, Copy)]
pub struct Access {
    pub head: Inst,
    pub slot: Slot,
    pub writes: bool,
    /// An earlier spill stored the value of this def. The slot is read later, even if the register is not.
    was_stored: bool,
    /// An earlier spill reloaded the value since the access before.
    follows_reload: bool,
}

pub struct Run {
    pub accesses: SmallVec<[Access; 2]>,
    /// Whether the value must be brought in before the first.
    pub loads: bool,
    /// The def after which the value must be stored.
    pub stores_after: Option<Inst>,
}

impl Allocator<'_, '_> {
    /// Whether the instruction is a spill or a reload of `reg` or another piece of its original.
    pub(super) fn accesses_slot_of(&self, reg: VReg, inst: Inst) -> bool {
        let slot = self.states[self.original(reg)].slot;
        slot.is_some_and(|slot| self.function()[inst].operands.contains(&Operand::Stack(slot)))
    }

    /// Divides the instructions of `reg`, but for the `obsolete` ones, into runs.
    pub(super) fn runs(&mut self, reg: VReg, class: RegClass, obsolete: &[Inst]) -> Vec<Run> {
        let accesses = self.accesses(reg, obsolete);
        let function = self.function();
        let is_per_thread = threads::is_per_thread_class(function.target(), class);
        let must_cut = |pair: &[Access]| {
            let [earlier, later] = [pair[0], pair[1]];
            let from_earlier = Span { start: earlier.slot, end: later.slot };
            function.block_of(earlier.head) != function.block_of(later.head)
                || later.follows_reload
                || !self.is_live_at(reg, later.slot)
                || (is_per_thread && self.matrix.switches_threads_in(from_earlier))
        };
        let mut cuts: Vec<bool> = accesses.windows(2).map(must_cut).collect();
        if !cuts.contains(&true) {
            cuts = self.worst_gaps(class, &accesses);
        }
        let mut groups: Vec<SmallVec<[Access; 2]>> = Vec::new();
        let mut is_stored = false;
        for (access, is_cut) in accesses.into_iter().zip([true].into_iter().chain(cuts)) {
            // A run stores only its last def.
            if is_cut || (is_stored && access.writes) {
                groups.push(SmallVec::new());
                is_stored = false;
            }
            is_stored |= access.was_stored;
            groups.last_mut().into_iter().for_each(|group| group.push(access));
        }
        groups.into_iter().map(|accesses| self.run(reg, accesses)).collect()
    }

    fn accesses(&self, reg: VReg, obsolete: &[Inst]) -> Vec<Access> {
        let (function, slots) = (self.function(), self.editor.slots());
        let named = function.references(reg).filter(|&inst| !function[inst].has_no_slot());
        let mut heads: Vec<(Slot, Inst)> =
            named.map(|inst| (slots.of(inst), function.bundle_head(inst))).collect();
        heads.sort();
        heads.dedup();
        let mut accesses: Vec<Access> = Vec::new();
        let mut follows_reload = false;
        for (slot, head) in heads {
            let writes = function
                .bundle(head)
                .any(|inst| function[inst].operands_of(reg).any(RegOperand::is_def));
            if obsolete.binary_search(&head).is_err() {
                accesses.push(Access { head, slot, writes, was_stored: false, follows_reload });
                follows_reload = false;
            } else if writes {
                follows_reload = true;
            } else if let Some(def) = accesses.iter_mut().rfind(|access| access.writes) {
                def.was_stored = true;
            }
        }
        accesses
    }

    /// The gaps across which no register is free, or else the longer ones.
    fn worst_gaps(&mut self, class: RegClass, accesses: &[Access]) -> Vec<bool> {
        let order = self.orders.of(self.editor.function(), class);
        let gaps =
            accesses.windows(2).map(|pair| Span { start: pair[0].slot.dead(), end: pair[1].slot });
        let length = |gap: Span| gap.end.number().saturating_sub(gap.start.number());
        let is_blocked = |gap: Span| {
            let groups = [(LaneMask::ALL, vec![gap])].into();
            let footprint = self.matrix.with_masks(Footprint { groups, ..Footprint::default() });
            !order.iter().any(|&phys| self.matrix.is_free(&footprint, phys))
        };
        let blocked: Vec<bool> = gaps.clone().map(is_blocked).collect();
        let is_eligible = |blocks: bool| blocks || !blocked.contains(&true);
        let eligible = [is_eligible(false), is_eligible(true)];
        let lengths = gaps
            .zip(&blocked)
            .map(|(gap, &blocks)| eligible[usize::from(blocks)].then(|| length(gap)));
        let (sum, count) =
            lengths.clone().flatten().fold((0, 0), |(sum, count), it| (sum + it, count + 1));
        lengths.map(|length| length.is_some_and(|length| length * count >= sum)).collect()
    }

    fn run(&self, reg: VReg, accesses: SmallVec<[Access; 2]>) -> Run {
        let (first, last) = (accesses[0], accesses[accesses.len() - 1]);
        let is_live = |slot| self.editor.interval(reg).has_live_lane_at(slot, LaneMask::ALL);
        let last_def = accesses.iter().rfind(|access| access.writes);
        let stored = last_def.filter(|def| def.was_stored || is_live(last.slot.dead()));
        Run { loads: is_live(first.slot), stores_after: stored.map(|def| def.head), accesses }
    }
}
