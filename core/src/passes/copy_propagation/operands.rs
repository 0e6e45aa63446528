//! Which operands may be given another register.

use crate::mir::{Function, Inst, RegFlags, RegOperand};
use crate::targets::{OpcodeTrait, PhysReg};

/// The operand's register, if neither the calling convention nor the instruction depends on which it is.
pub fn renamable(function: &Function, inst: Inst, position: usize) -> Option<PhysReg> {
    let instruction = &function[inst];
    let operand = instruction.reg(position)?;
    let is_tied = operand.tied_to.is_some() || instruction.use_tied_to(position).is_some();
    let reg = operand.reg.phys()?;
    let is_free = is_flagged(function, inst, operand)
        && !(is_tied || operand.is_implicit() || operand.is_undef())
        && function.is_unbundled(inst);
    // An implicit use of the same bits would be left behind.
    let is_implied = |other: &RegOperand| {
        other.is_implicit()
            && other.reg.phys().is_some_and(|other| function.target().regs_overlap(other, reg))
    };
    (is_free && !instruction.uses().any(is_implied)).then_some(reg)
}

/// Whether the operand is `renamable`, on an opcode that lets the flag count.
pub fn is_flagged(function: &Function, inst: Inst, operand: &RegOperand) -> bool {
    use OpcodeTrait::{ExtraDefConstraints, ExtraSourceConstraints};
    let pinned = if operand.is_def() { ExtraDefConstraints } else { ExtraSourceConstraints };
    operand.flags.contains(RegFlags::RENAMABLE) && !function.is(inst, pinned)
}

pub fn accepts(function: &Function, inst: Inst, position: usize, reg: PhysReg) -> bool {
    function
        .required_class(inst, position)
        .is_some_and(|class| function.target().class_contains(class, reg))
}
