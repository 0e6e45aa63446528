//! Copies to and from physical registers. Only a reserved one can take a virtual register's place:
//! the others are the allocator's to hand out.
//!
//! In LLVM: `canJoinPhys` and `joinReservedPhysReg`.

use super::obstacle::{Declined, Obstacle};
use super::pair::{CopyOperands, Pair};
use super::state::{Coalescer, Outcome, is_in_one_block};
use crate::mir::{Inst, RegFlags, RegOperand, VReg};
use crate::targets::{PhysReg, SubIndex};
use crate::text::print::register_name;

impl Coalescer<'_, '_> {
    pub(super) fn try_physical_copy(
        &mut self,
        copy: &CopyOperands,
        virt: VReg,
        phys: PhysReg,
    ) -> Outcome {
        let is_candidate =
            self.function().is_reserved(phys) && self.editor.interval(virt).main.defs.len() == 1;
        let obstacle = if is_candidate {
            match self.check_reserved(copy, virt, phys) {
                Ok(()) => return self.join_reserved(copy.inst, virt, phys),
                Err(obstacle) => obstacle,
            }
        } else {
            Obstacle::Physical(copy.to.reg.phys().or(copy.from.reg.phys()).unwrap_or(phys))
        };
        match self.rematerialize(copy, &Pair::Physical { virt, phys }) {
            Ok(()) => Outcome::Removed,
            Err(declined) => {
                let may_change = is_candidate || matches!(declined, Declined::DefIsCopy);
                let outcome = if may_change { Outcome::Postponed } else { Outcome::Settled };
                self.keep(copy, obstacle, Some(declined), outcome)
            }
        }
    }

    fn check_reserved(
        &self,
        copy: &CopyOperands,
        virt: VReg,
        phys: PhysReg,
    ) -> Result<(), Obstacle> {
        let (function, slots) = (self.function(), self.editor.slots());
        let target = function.target();
        let is_written = copy.to.reg.phys().is_some();
        let has_parts = |inst: Inst| {
            function[inst].operands_of(virt).all(|it| target.sub_reg(phys, it.sub).is_some())
        };
        let is_only_reader = || {
            function.users(virt).all(|user| user == copy.inst)
                && copy.from.sub.is_whole()
                && is_in_one_block(&self.editor, virt)
        };
        if (is_written && !is_only_reader()) || !function.references(virt).all(has_parts) {
            return Err(Obstacle::Physical(phys));
        }
        if self.constants.contains(function, phys) {
            return Ok(());
        }
        if !target.units(phys).all(|unit| function.is_reserved(target.unit_root(unit))) {
            return Err(Obstacle::Physical(phys));
        }

        let overlaps = |operand: &&RegOperand| {
            operand.reg.phys().is_some_and(|reg| target.regs_overlap(reg, phys))
        };
        for segment in &self.editor.interval(virt).main.segments {
            let heads = slots.insts_in(segment.start.base(), segment.end);
            for inst in heads.flat_map(|head| function.bundle(head)).filter(|&it| it != copy.inst) {
                let (instruction, slot) = (&function[inst], slots.of(inst));
                let is_inside = |slot| (segment.start..segment.end).contains(&slot);
                let mut defs = instruction.defs().filter(overlaps);
                let changes = defs.any(|def| is_inside(slot.for_operand(def.is_early_clobber())))
                    || (is_inside(slot.register())
                        && instruction.reg_masks().any(|mask| !mask.preserves(target, phys)));
                // The def of `virt` would overwrite `phys` earlier than the copy does.
                let needs_old_value =
                    is_written && is_inside(slot) && instruction.uses().any(|it| overlaps(&it));
                if changes || needs_old_value {
                    return Err(Obstacle::ReservedInUse { virt, phys, slot: slot.register() });
                }
            }
        }
        Ok(())
    }

    fn join_reserved(&mut self, copy: Inst, virt: VReg, phys: PhysReg) -> Outcome {
        self.remark(copy, |editor| {
            let function = editor.function();
            let (virt, phys) = (register_name(function, virt), register_name(function, phys));
            format!("joined `{virt}` into the reserved register `{phys}`")
        });
        self.editor.remove(copy);
        for inst in self.function().references(virt).collect::<Vec<_>>() {
            self.substitute_physical(inst, virt, phys);
        }
        Outcome::Removed
    }

    pub(super) fn substitute_physical(&mut self, inst: Inst, virt: VReg, phys: PhysReg) {
        let target = self.function().target();
        self.editor.edit(inst, |instruction| {
            for operand in instruction.operands_of_mut(virt) {
                operand.reg = target.sub_reg(phys, operand.sub).unwrap_or(phys).into();
                operand.sub = SubIndex::WHOLE;
                if operand.is_def() {
                    operand.flags -= RegFlags::UNDEF;
                }
            }
        });
    }
}
