//! Copies that do nothing, and the defs that die when a copy goes.
//!
//! In LLVM: `eliminateUndefCopy` and `LiveRangeEdit::eliminateDeadDefs`.

use super::pair::{CopyOperands, VirtualPair};
use super::state::{Coalescer, Outcome};
use crate::analysis::effects::only_computes;
use crate::mir::{Inst, Instruction, RegFlags, RegOperand, VReg};
use crate::targets::Opcode;
use crate::text::print::operand_text;

impl Coalescer<'_, '_> {
    pub(super) fn remove_if_pointless(
        &mut self,
        copy: &CopyOperands,
        pair: &VirtualPair,
    ) -> Option<Outcome> {
        if self.function()[copy.inst].defs().all(RegOperand::is_dead) {
            self.eliminate_dead_defs(vec![copy.inst]);
            return Some(Outcome::Removed);
        }
        let (function, slot) = (self.function(), self.editor.slots().of(copy.inst));
        let source = self.editor.interval(pair.source.reg);
        if !source.has_live_lane_at(slot, function.target().index_lanes(copy.from.sub)) {
            self.eliminate_undef_copy(copy, pair.destination.reg);
            return Some(Outcome::Settled);
        }
        (pair.source.reg == pair.destination.reg).then(|| {
            self.remark(copy.inst, |_| "deleted this copy: both sides are one register".into());
            self.editor.remove(copy.inst);
            self.editor.flag_undefined_uses(pair.source.reg);
            Outcome::Removed
        })
    }

    fn eliminate_undef_copy(&mut self, copy: &CopyOperands, destination: VReg) {
        let (slots, inst) = (self.editor.slots(), copy.inst);
        let (slot, range) = (slots.of(inst), &self.editor.interval(destination).main);
        let end = range.segment_at(slot.register()).map_or(slot, |segment| segment.end);
        let has_earlier_value = range.is_live_at(slot);
        let next_is_phi = range.value_at(end).map(|next| range.def(next).is_base());
        let is_overwritten_nearby =
            next_is_phi == Some(false) && end < slots.end(self.function().block_of(inst));
        let source = operand_text(self.function(), &copy.from);

        if has_earlier_value && next_is_phi != Some(true) {
            self.flag_uses_of_undefined_lanes(inst, destination);
            self.editor.remove(inst);
        } else if is_overwritten_nearby {
            self.editor.remove_undefined_def(inst, destination);
        } else {
            self.remark(inst, |_| {
                format!("`{source}` has no value here: made this an `IMPLICIT_DEF`")
            });
            self.editor.edit(inst, |instruction| {
                instruction.opcode = Opcode::IMPLICIT_DEF;
                instruction.operands.retain(|it| it.reg().is_some_and(RegOperand::is_def));
            });
            return;
        }
        self.remark(inst, |_| format!("deleted this copy: `{source}` has no value here"));
        self.editor.flag_undefined_uses(destination);
        self.editor.flag_defs(destination);
    }

    /// Marks the uses that read nothing but what `copy` wrote.
    fn flag_uses_of_undefined_lanes(&mut self, copy: Inst, reg: VReg) {
        let (function, slots) = (self.function(), self.editor.slots());
        let (def, subranges) = (slots.of(copy).register(), &self.editor.interval(reg).subranges);
        let mut undefined = Vec::new();
        for user in function.users(reg).filter(|_| !subranges.is_empty()) {
            for (position, operand) in function[user].regs_with_positions() {
                let lanes = function.target().index_lanes(operand.sub);
                let mut defs = (subranges.iter().filter(|part| part.lanes.overlaps(lanes)))
                    .filter_map(|part| Some(part.range.def(part.range.value_at(slots.of(user))?)));
                if operand.reg == reg.into() && operand.is_use() && defs.all(|it| it == def) {
                    undefined.push((user, position));
                }
            }
        }
        for (user, position) in undefined {
            self.editor.edit(user, |instruction| {
                instruction
                    .reg_mut(position)
                    .into_iter()
                    .for_each(|it| it.flags |= RegFlags::UNDEF);
            });
        }
    }

    /// Brings the flags of a register that lost a reader up to date. Returns its dead defs.
    pub(super) fn reflag(&mut self, reg: VReg) -> Vec<Inst> {
        self.editor.tighten(reg);
        if !self.editor.flag_defs(reg) {
            return Vec::new();
        }
        let function = self.function();
        let is_dead = |inst: &Inst| function[*inst].defs().all(RegOperand::is_dead);
        let dead = function.defs_of(reg).iter().copied().filter(is_dead).collect();
        self.editor.split_components(reg);
        dead
    }

    /// Deletes instructions whose defs are all dead, and then those that only they needed.
    pub(super) fn eliminate_dead_defs(&mut self, mut dead: Vec<Inst>) {
        let mut unread: Vec<VReg> = Vec::new();
        loop {
            while let Some(inst) = dead.pop() {
                if self.is_deletable(inst) {
                    let reads = self.function()[inst].regs().filter(|operand| operand.reads());
                    unread.extend(reads.filter_map(|operand| operand.reg.virt()));
                    self.delete(inst);
                }
            }
            let Some(reg) = unread.pop() else { return };
            dead = self.reflag(reg);
        }
    }

    fn is_deletable(&self, inst: Inst) -> bool {
        let function = self.function();
        function.contains(inst)
            && function.is_unbundled(inst)
            && !function[inst].is_inline_asm()
            && only_computes(function, inst)
    }

    /// An instruction that reads an allocatable register stays as a `KILL`, to end that live range.
    fn delete(&mut self, inst: Inst) {
        let function = self.function();
        let reads = function[inst].uses().filter(|operand| operand.reads());
        let ends_range = reads.filter_map(|it| it.reg.phys()).any(|reg| !function.is_reserved(reg));
        let physical = function[inst].regs().filter(|operand| operand.reg.phys().is_some());
        let operands = physical.map(|&operand| RegOperand { tied_to: None, ..operand }.into());
        let kill = Instruction::new(Opcode::KILL, operands).made_for(&function[inst]);
        self.remark(inst, |editor| {
            let name = editor.function()[inst].name(editor.function().target());
            format!("deleted this `{name}`: nothing reads its result")
        });
        if ends_range {
            self.editor.edit(inst, |instruction| *instruction = kill);
        } else {
            self.editor.remove(inst);
        }
    }
}
