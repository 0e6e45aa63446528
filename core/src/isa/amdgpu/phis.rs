//! Where the copies for a PHI go, given that they must run under the right mask.

use super::opcodes;
use crate::mir::{Function, Inst, Instruction, Position, RegFlags, RegOperand, VReg};

/// A prologue that reads the result gets it first. llc also holds the copy for a block's last PHI
/// back until its first reader, which is followed here as far as it is safe.
pub fn destination_copy_position(
    function: &Function,
    phi: Inst,
    start: Position,
    (result, carrier): (VReg, VReg),
) -> Position {
    let may_wait = function.after(phi) == start;
    for inst in function.bundles(function.block_of(phi)).filter(|&inst| !function[inst].is_phi()) {
        if !may_wait && Position::Before(inst) == start {
            break;
        }
        if function[inst].uses().any(|operand| operand.reg == result.into()) {
            return Position::Before(inst);
        }
        if may_wait
            && (function.isa().modifies_exec(function, inst)
                || function[inst].operands_of(carrier).any(RegOperand::is_def))
        {
            break;
        }
    }
    start
}

/// A value that comes from a branch on a mask is copied after that branch, and so by a terminator.
pub fn terminator_copy(
    function: &Function,
    position: Position,
    to: RegOperand,
    source: RegOperand,
) -> Option<(Position, Instruction)> {
    let Position::Before(branch) = position else { return None };
    if !opcodes::MASK_BRANCHES.contains(function[branch].opcode)
        || !function[branch].defs().any(|def| def.reg == source.reg)
    {
        return None;
    }
    let target = function.target();
    let is_wave32 = function.subtarget.has_feature("wavefrontsize32");
    let opcode =
        target.opcode_named(if is_wave32 { "S_MOV_B32_term" } else { "S_MOV_B64_term" })?;
    let exec = RegOperand::read(target.reg_named("exec")?).with(RegFlags::IMPLICIT);
    Some((
        function.after(branch),
        Instruction::new(opcode, [to.into(), source.into(), exec.into()]),
    ))
}
