//! Exchanging two inputs of an instruction without changing its results.
//!
//! The tables list most pairs. Written here are those where an immediate or the subtarget decides.

mod x86;

use super::three_address;
use crate::mir::{Function, Inst, Instruction, Operand, RegOperand};
use crate::targets::{Arch, OpcodeTrait, Target};

/// The pairs of positions that [`commuted`] may accept, the lower first.
pub fn pairs(target: &'static Target, instruction: &Instruction) -> Vec<(usize, usize)> {
    if !instruction.is(target, OpcodeTrait::Commutable) {
        return Vec::new();
    }
    let name = instruction.name(target);
    if matches!(name, "MOVCCr" | "t2MOVCCr") || name.contains("INSERTPS") {
        return vec![(1, 2)];
    }
    target.info(instruction.opcode).commutations().map(|listed| listed.positions).collect()
}

/// The position that LLVM exchanges with `position` when it may choose: the last that can be.
pub fn partner(function: &Function, instruction: &Instruction, position: usize) -> Option<usize> {
    let reg = |position| instruction.reg(position).map(|operand| operand.reg);
    pairs(function.target(), instruction)
        .into_iter()
        .filter(|&(a, b)| a == position || b == position)
        .map(|(a, b)| a + b - position)
        .filter(|&other| commuted(function, instruction, position, other).is_some())
        .max_by_key(|&other| (reg(other) != reg(position), other))
}

/// The same computation with two operands exchanged. Ties stay with the positions, and defs stay as
/// they are. On AMDGPU the result may have a constant where only a register can be encoded.
pub fn commuted(
    function: &Function,
    instruction: &Instruction,
    first: usize,
    second: usize,
) -> Option<Instruction> {
    let target = function.target();
    let positions = (first.min(second), first.max(second));
    if !pairs(target, instruction).contains(&positions) || positions.1 >= instruction.operands.len()
    {
        return None;
    }
    let mut result = instruction.clone();
    exchange(&mut result, positions);
    let mut listed = target.info(instruction.opcode).commutations();
    let listed = listed.find(|listed| listed.positions == positions);
    match listed.and_then(|listed| Some((listed.opcode?, listed.companions))) {
        Some((opcode, companions)) => {
            result.opcode = opcode;
            companions.into_iter().for_each(|companions| exchange(&mut result, companions));
        }
        None if target.arch == Arch::X86 => x86::compensate(function, &mut result, positions)?,
        None => compensate(target, &mut result, positions)?,
    }
    Some(result)
}

/// Whether the target would rather have the first two inputs exchanged, if it has a preference.
pub fn preference(function: &Function, inst: Inst) -> Option<bool> {
    let target = function.target();
    // The result of an X86 `LEA` that only adds is best left as the second input of an `ADD`.
    let comes_from_plain_address = |position| {
        let def = function.only_def(function[inst].reg(position)?.reg.virt()?)?;
        let sum = three_address::sum(target, &function[def])?;
        let is_plain = sum.scale == 1 && sum.displacement == Operand::Imm(0);
        let is_near = function.block_of(def) == function.block_of(inst);
        (is_plain && is_near && function[def].name(target).starts_with("LEA")).then_some(())
    };
    matches!(function[inst].name(target), "ADD32rr" | "ADD64rr").then_some(())?;
    comes_from_plain_address(1).map(|()| true).or(comes_from_plain_address(2).map(|()| false))
}

fn exchange(instruction: &mut Instruction, (a, b): (usize, usize)) {
    let tie = |position| instruction.reg(position).and_then(|reg: &RegOperand| reg.tied_to);
    let ties = [(a, tie(a)), (b, tie(b))];
    instruction.operands.swap(a, b);
    for (position, tie) in ties {
        if let Some(operand) = instruction.reg_mut(position) {
            operand.tied_to = tie;
        }
    }
}

/// Rewrites what else must change now that the operands at `positions` are exchanged.
fn compensate(
    target: &'static Target,
    instruction: &mut Instruction,
    positions: (usize, usize),
) -> Option<()> {
    let name = target.opcode_name(instruction.opcode);
    match target.arch {
        Arch::Arm => change_immediate(instruction, 3, |code| (code < 14).then_some(code ^ 1)),
        Arch::SystemZ => {
            let possible = instruction.imm(3)?;
            change_immediate(instruction, 4, |mask| Some(mask ^ possible))
        }
        // Without a rotation, inserting under a mask is inserting the other input under its complement.
        Arch::PowerPc => {
            let (begin, end) = (instruction.imm(4)?, instruction.imm(5)?);
            let after_end = end.wrapping_add(1) & 31;
            (instruction.imm(3)? == 0 && after_end != begin).then_some(())?;
            change_immediate(instruction, 4, |_| Some(after_end))?;
            change_immediate(instruction, 5, |_| Some(begin.wrapping_sub(1) & 31))
        }
        Arch::RiscV if name.starts_with("PseudoCCMOV") => {
            change_immediate(instruction, 3, |code| (code < 6).then_some(code ^ 1))
        }
        Arch::RiscV => compensate_vector_multiply_add(target, instruction, positions),
        _ => None,
    }
}

/// RISC-V has one opcode that overwrites the addend and one that overwrites a factor.
fn compensate_vector_multiply_add(
    target: &'static Target,
    instruction: &mut Instruction,
    positions: (usize, usize),
) -> Option<()> {
    const TWINS: [(&str, &str); 2] = [("MACC_", "MADD_"), ("MSAC_", "MSUB_")];
    let name = target.opcode_name(instruction.opcode);
    let mut twins = TWINS.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
    let (from, to) = twins.find(|(from, _)| name.contains(from))?;
    let is_tail_agnostic = instruction.explicit_operands().last()?.imm()? & 1 == 1;
    if positions == (1, 3) {
        instruction.opcode = target.opcode_named(&name.replacen(from, to, 1))?;
    }
    (is_tail_agnostic && !name.ends_with("_MASK")).then_some(())
}

fn change_immediate(
    instruction: &mut Instruction,
    position: usize,
    change: impl FnOnce(i64) -> Option<i64>,
) -> Option<()> {
    instruction.operands[position] = Operand::Imm(change(instruction.imm(position)?)?);
    Some(())
}
