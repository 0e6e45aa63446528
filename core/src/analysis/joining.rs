//! The editor's joins: making two virtual registers one, with flags and liveness to match.
//!
//! In LLVM: `RegisterCoalescer::updateRegDefsUses`.

use super::editor::Editor;
use super::intervals::Computed;
use super::live_range::LiveInterval;
use super::merging::{Former, Merger};
use super::slots::Slot;
use crate::mir::{Inst, RegFlags, RegOperand, VReg};
use crate::targets::{LaneMask, RegClass, SubIndex};

/// A register, and where it lies in a joined one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member {
    pub reg: VReg,
    pub place: SubIndex,
}

/// The caller has made sure that neither member overwrites lanes which the other still needs.
pub struct Join<'a> {
    /// Gives its name to the result.
    pub kept: Member,
    pub absorbed: Member,
    pub class: RegClass,
    /// Instructions that give one member a value which the other already has.
    pub redundant: &'a [Inst],
    /// `IMPLICIT_DEF`s that a later def in their block takes over from.
    pub superseded: &'a [Inst],
}

impl Editor<'_> {
    pub fn join(&mut self, join: &Join) {
        let Join { kept, absorbed, .. } = *join;
        let mut flags = self.def_flags_beside(kept, Some(absorbed.reg));
        flags.extend(self.def_flags_beside(absorbed, Some(kept.reg)));
        let mut erased: Vec<Slot> =
            join.redundant.iter().map(|&inst| self.slots().of(inst)).collect();
        erased.sort_unstable();
        let formers = [kept, absorbed].map(|Member { reg, place }| {
            let computed = self.liveness.take(reg)?;
            Some(Former::new(self.function.target(), computed, self.function.lanes_of(reg), place))
        });

        self.set_flags(&flags);
        join.redundant.iter().for_each(|&inst| self.remove(inst));
        self.move_operands(kept, kept.reg);
        self.move_operands(absorbed, kept.reg);
        self.function[kept.reg].class = Some(join.class);
        join.superseded.iter().for_each(|&inst| self.remove_undefined_def(inst, kept.reg));
        if let ([Some(first), Some(second)], []) = (formers, join.superseded) {
            let names_parts = [kept, absorbed].iter().any(|it| it.place.is_part())
                || first.has_subranges()
                || second.has_subranges();
            self.merge_intervals(kept.reg, &[first, second], &erased, names_parts);
        }
    }

    fn merge_intervals(
        &mut self,
        reg: VReg,
        formers: &[Former; 2],
        erased: &[Slot],
        names_parts: bool,
    ) {
        let merger = Merger { function: self.function, slots: self.slots(), formers, erased };
        let merged = if self.function.tracks_lanes_of(reg) && names_parts {
            Some(self.liveness.compute(self.function, reg, |lanes| merger.range(lanes)))
        } else {
            merger.range(None).map(|main| Computed {
                interval: LiveInterval { main, subranges: Vec::new() },
                read_undefined: LaneMask::NONE,
            })
        };
        merged.into_iter().for_each(|merged| self.liveness.set(reg, merged));
    }

    /// Makes a register the sub-register `member.place` of itself, in a wider class.
    pub fn widen(&mut self, member: Member, class: RegClass) {
        let flags = self.def_flags_beside(member, None);
        self.set_flags(&flags);
        self.move_operands(member, member.reg);
        self.edit_vreg(member.reg, |data| data.class = Some(class));
    }

    /// The defs of `member` whose `undef` and `dead` change once it shares a register with `other`.
    fn def_flags_beside(&self, member: Member, other: Option<VReg>) -> Vec<NewFlags> {
        let other = other.map(|reg| &self.interval(reg).main);
        let is_other_live = |slot: Slot| other.is_some_and(|range| range.is_live_at(slot));
        let mut changes = Vec::new();
        for &inst in self.function.defs_of(member.reg) {
            let (instruction, slot) = (&self.function[inst], self.slots().of(inst));
            let is_overlay = is_other_live(slot) && is_other_live(slot.dead());
            for (position, def) in instruction.regs_with_positions() {
                if def.reg != member.reg.into() || def.is_use() {
                    continue;
                }
                let mut flags = def.flags;
                if is_overlay {
                    flags -= RegFlags::UNDEF | RegFlags::DEAD;
                } else if member.place.is_part() {
                    let reads = instruction.operands_of(member.reg).any(RegOperand::reads);
                    flags.set(RegFlags::UNDEF, !reads && !is_other_live(slot));
                }
                if flags != def.flags {
                    changes.push(NewFlags { inst, position, flags });
                }
            }
        }
        changes
    }

    fn set_flags(&mut self, changes: &[NewFlags]) {
        for &NewFlags { inst, position, flags } in changes {
            self.edit(inst, |instruction| {
                instruction.reg_mut(position).into_iter().for_each(|def| def.flags = flags);
            });
        }
    }

    fn move_operands(&mut self, member: Member, into: VReg) {
        if member.reg == into && member.place.is_whole() {
            return;
        }
        let target = self.function.target();
        self.function.move_operands(member.reg, into, |sub| target.compose(member.place, sub));
    }

    /// Removes a def that gives `reg` no particular value, and whose value stays in its block.
    /// What read that value is marked `undef`, unless the def kept other lanes of an earlier one.
    pub fn remove_undefined_def(&mut self, def: Inst, reg: VReg) {
        let keeps_lanes = self.function[def].operands_of(reg).any(RegOperand::reads);
        let mut next = self.function.next(def).filter(|_| !keeps_lanes);
        self.remove(def);
        while let Some(inst) = next {
            let operands = || self.function[inst].operands_of(reg);
            next = self.function.next(inst).filter(|_| operands().all(RegOperand::is_use));
            if !self.function[inst].is_debug() && operands().any(RegOperand::reads) {
                self.edit(inst, |instruction| {
                    let reads = instruction.operands_of_mut(reg).filter(|it| it.reads());
                    reads.for_each(|operand| operand.flags |= RegFlags::UNDEF);
                });
            }
        }
    }

    /// Marks `undef` those partial defs of `reg` in `defs` that have no other live lanes to keep.
    pub fn flag_lone_defs(&mut self, reg: VReg, defs: &[Inst]) {
        let (function, interval) = (&*self.function, self.interval(reg));
        let mut changes = Vec::new();
        for &inst in defs.iter().filter(|&&inst| function.contains(inst)) {
            for (position, def) in function[inst].regs_with_positions() {
                let keeps_lanes = || {
                    let kept = !function.target().index_lanes(def.sub);
                    let mut parts = interval.subranges.iter().filter(|it| it.lanes.overlaps(kept));
                    parts.any(|part| part.range.is_live_at(self.slots().of(inst)))
                };
                let is_partial = def.reg == reg.into() && def.is_def() && def.reads();
                if is_partial && !keeps_lanes() {
                    changes.push(NewFlags { inst, position, flags: def.flags | RegFlags::UNDEF });
                }
            }
        }
        self.set_flags(&changes);
    }

    /// Marks `undef` the uses of `reg` that name only lanes without a value. Returns whether there were any.
    pub fn flag_undefined_uses(&mut self, reg: VReg) -> bool {
        let Computed { interval, read_undefined } = self.liveness.computed(self.function, reg);
        let function = &*self.function;
        if interval.subranges.is_empty() || read_undefined.is_empty() {
            return false;
        }
        let mut changes = Vec::new();
        for inst in function.users(reg) {
            let slot = self.slots().of(inst);
            for (position, operand) in function[inst].regs_with_positions() {
                let has_value =
                    || interval.has_live_lane_at(slot, function.target().index_lanes(operand.sub));
                if operand.reg == reg.into() && operand.is_use() && operand.reads() && !has_value()
                {
                    let flags = operand.flags | RegFlags::UNDEF;
                    changes.push(NewFlags { inst, position, flags });
                }
            }
        }
        self.set_flags(&changes);
        !changes.is_empty()
    }
}

struct NewFlags {
    inst: Inst,
    position: usize,
    flags: RegFlags,
}
