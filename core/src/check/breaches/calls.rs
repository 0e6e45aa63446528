//! What a call says of its callee, and the pseudos that make room for its arguments.

use crate::exec::lower::Lowered;
use crate::meaning::Convention;
use crate::mir::{Access, Function, Inst, Instruction, MemOperand};
use crate::targets::{OpcodeTrait, PhysReg};

/// For two calls that are one event: the end of a sentence about *after*'s.
pub fn of_pair(lowered: &Lowered, insts: [Inst; 2]) -> Option<&'static str> {
    let sides = [0, 1].map(|side| (lowered.programs[side].function, insts[side]));
    if sides.iter().all(|(function, _)| !function.is_frame_lowered()) {
        let [old, new] = sides
            .map(|(function, call)| lowered.storage.convention.popped_by_callee(function, call));
        if old != new {
            return Some("takes its callee to pop another number of bytes than before the pass.");
        }
        let [old, new] = sides.map(|(function, call)| Convention::call_frame_bytes(function, call));
        if new < old {
            return Some("has less room for its arguments than before the pass.");
        }
    }
    let (target, [old, new]) = (sides[0].0.target(), sides.map(|(function, call)| &function[call]));
    let link = |call: &Instruction| {
        call.explicit_operands().first()?.reg().filter(|it| it.is_def())?.reg.phys()
    };
    if link(old).zip(link(new)).is_some_and(|(old, new)| old != new) {
        return Some("leaves its return address in another register than before the pass.");
    }
    let keeps = |call: &Instruction, reg| {
        let listed = call.defs().filter_map(|it| it.reg.phys());
        let mut written = listed.chain(target.info(call.opcode).implicit_defs());
        call.reg_masks().all(|mask| mask.preserves(target, reg))
            && (sides[1].0.is_reserved(reg) || !written.any(|it| target.regs_overlap(it, reg)))
    };
    let is_new = |&reg: &PhysReg| !keeps(old, reg) && keeps(new, reg);
    let is_alike = old.reg_masks().eq(new.reg_masks())
        && old.defs().map(|it| it.reg).eq(new.defs().map(|it| it.reg));
    (!is_alike && lowered.storage.named.iter().any(is_new))
        .then_some("takes its callee to keep a register that it did not before the pass.")
}

/// The store of an argument that comes before the pseudo which makes room for it.
pub fn early_argument(function: &Function) -> Option<Inst> {
    let is_argument = |it: &MemOperand| it.access.contains(Access::STORE) && it.is_pseudo("stack");
    function.blocks().find_map(|block| {
        let mut is_outside = false;
        function.insts_backward(block).find(|&inst| {
            is_outside = function.target().is_frame_opcode(function[inst].opcode)
                || (is_outside && !function.is(inst, OpcodeTrait::Call));
            is_outside && function[inst].memory.iter().any(is_argument)
        })
    })
}
