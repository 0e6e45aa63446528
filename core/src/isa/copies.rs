//! Where, and with which instruction, a value may be copied at the edge of a block.

use super::threads::switches_threads;
use crate::mir::{Block, Function, Inst, Instruction, Position, RegFlags, RegOperand, VReg};
use crate::targets::{Arch, Opcode, OpcodeTrait};

/// Whether the instruction, at the start of a block, must run before any copy does. On AMDGPU
/// that is the code which switches threads back on.
pub fn is_block_prologue(function: &Function, inst: Inst) -> bool {
    let target = function.target();
    if target.arch != Arch::Amdgpu {
        return false;
    }
    let instruction = &function[inst];
    let name = instruction.name(target);
    name.starts_with("SI_SPILL_S")
        || name.starts_with("SI_SPILL_WWM")
        || (switches_threads(function, inst)
            && instruction.opcode != Opcode::COPY
            && !function.is(inst, OpcodeTrait::Terminator))
}

/// Where the copy from `carrier` that replaces `phi` goes, given that `start` is past the prologue.
///
/// On AMDGPU a prologue that reads the result gets it first. There llc also holds the copy for a
/// block's last PHI back until its first reader, which is followed here as far as it is safe.
pub fn phi_result_position(
    function: &Function,
    phi: Inst,
    start: Position,
    (result, carrier): (VReg, VReg),
) -> Position {
    if function.target().arch != Arch::Amdgpu {
        return start;
    }
    let may_wait = function.after(phi) == start;
    for inst in function.bundles(function.block_of(phi)).filter(|&inst| !function[inst].is_phi()) {
        if !may_wait && Position::Before(inst) == start {
            break;
        }
        if function[inst].uses().any(|operand| operand.reg == result.into()) {
            return Position::Before(inst);
        }
        if may_wait
            && (switches_threads(function, inst)
                || function[inst].operands_of(carrier).any(RegOperand::is_def))
        {
            break;
        }
    }
    start
}

/// The first place for ordinary code at or after `position`: past PHIs, labels and the prologue.
pub fn past_block_start(function: &Function, mut position: Position) -> Position {
    while let Position::Before(inst) = position
        && (function[inst].is_phi()
            || function[inst].marks_position()
            || is_block_prologue(function, inst))
    {
        position = function.after(inst);
    }
    position
}

/// The last place in `from` at which `reg` can be set or copied for the edge to `to`.
pub fn edge_position(function: &Function, from: Block, to: Block, reg: VReg) -> Position {
    let is_unwind_edge = function[to].is_landing_pad();
    if !is_unwind_edge && !function[to].is_asm_goto_target() {
        return function.before_terminators(from);
    }
    // Such an edge leaves from the middle of the block.
    let place = function.bundles_backward(from).find_map(|inst| {
        let leaves = function[inst].opcode == Opcode::INLINEASM_BR
            || (is_unwind_edge && function.bundle_is(inst, OpcodeTrait::Call));
        if function.defs_of(reg).contains(&inst) {
            Some(function.after(inst))
        } else {
            leaves.then_some(Position::Before(inst))
        }
    });
    past_block_start(function, place.unwrap_or_else(|| function.after_phis(from)))
}

/// The copy that hands `source` to a PHI, and its place. Where the value comes from an AMDGPU
/// branch on a mask, it follows that branch and so is a terminator itself.
pub fn edge_copy(
    function: &Function,
    position: Position,
    to: RegOperand,
    source: RegOperand,
) -> (Position, Instruction) {
    let target = function.target();
    let terminator_copy = || {
        let Position::Before(branch) = position else { return None };
        let is_mask_branch =
            matches!(function[branch].name(target), "SI_IF" | "SI_ELSE" | "SI_IF_BREAK");
        if target.arch != Arch::Amdgpu
            || !is_mask_branch
            || !function[branch].defs().any(|def| def.reg == source.reg)
        {
            return None;
        }
        let opcode = if function.subtarget.has_feature("wavefrontsize32") {
            "S_MOV_B32_term"
        } else {
            "S_MOV_B64_term"
        };
        let exec = RegOperand::read(target.reg_named("exec")?).with(RegFlags::IMPLICIT);
        Some((
            function.after(branch),
            Instruction::new(target.opcode_named(opcode)?, [to.into(), source.into(), exec.into()]),
        ))
    };
    terminator_copy().unwrap_or_else(|| (position, Instruction::copy(to, source)))
}

/// Whether the instruction ends its block and defines a value that cannot be copied after it,
/// as the counters of ARM's hardware loops do.
pub fn is_uncopyable_terminator(function: &Function, inst: Inst) -> bool {
    let target = function.target();
    target.arch == Arch::Arm
        && function.is(inst, OpcodeTrait::Terminator)
        && matches!(
            function[inst].name(target),
            "t2LoopEndDec" | "t2DoLoopStartTP" | "t2WhileLoopStartLR" | "t2WhileLoopStartTP"
        )
}
