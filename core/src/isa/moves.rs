//! Target instructions that copy one register into another, such as `MOV32rr` and `ADDI $x, 0`.

use crate::isa;
use crate::mir::{Function, InstFlags, Instruction, Reg, RegOperand};
use crate::targets::{Opcode, OpcodeTrait, PhysReg, Target};

/// The position of the operand whose bits a `COPY` or a move puts in its operand 0.
///
/// That says nothing of the bits around operand 0: a move may zero them.
pub fn source_position(target: &'static Target, instruction: &Instruction) -> Option<usize> {
    if instruction.flags.contains(InstFlags::OPAQUE) || !instruction.reg(0)?.is_def() {
        return None;
    }
    let position = match instruction.opcode {
        Opcode::COPY => 1,
        opcode if target.is_shared_opcode(opcode) => return None,
        _ => isa::of(target).is_move_reg(target, instruction)?,
    };
    instruction.reg(position).filter(|source| source.is_use() && source.reg != Reg::None)?;
    Some(position)
}

/// For a target whose moves LLVM does not treat as copies.
pub(super) fn source_of_copy(target: &'static Target, instruction: &Instruction) -> Option<usize> {
    source_position(target, instruction).filter(|_| instruction.opcode == Opcode::COPY)
}

/// A move that the tables flag. With a third operand, it may be predicated or do more.
pub(super) fn flagged_source(target: &'static Target, instruction: &Instruction) -> Option<usize> {
    let info = target.info(instruction.opcode);
    (info.is(OpcodeTrait::MoveRegister) && info.operands().len() == 2).then_some(1)
}

/// Whether the instruction states that it writes more than its operand 0.
pub fn has_implicit_def(instruction: &Instruction) -> bool {
    instruction.defs().any(RegOperand::is_implicit)
}

/// Whether `from` can be copied straight to `to`, at no more cost than its copy to `via` had.
pub fn is_no_dearer(function: &Function, from: PhysReg, to: PhysReg, via: PhysReg) -> bool {
    let target = function.target();
    let is_indirect = |to| function.isa().is_indirect_copy(&function.subtarget, from, to);
    target
        .classes()
        .any(|class| target.class_contains(class, from) && target.class_contains(class, to))
        && (!is_indirect(to) || is_indirect(via))
}

/// Whether operands 1 and 2 are the same bits.
pub(super) fn repeats_source(instruction: &Instruction) -> bool {
    let source = |position| instruction.reg(position).map(|at| (at.reg, at.sub, at.is_undef()));
    source(1) == source(2)
}

pub(super) fn reads_zero_register(
    target: &Target,
    instruction: &Instruction,
    position: usize,
) -> bool {
    let reg = instruction.reg(position).and_then(|operand| operand.reg.phys());
    reg.is_some_and(|reg| isa::of(target).is_zero_register(target, reg))
}
