//! Exchanging two inputs of an instruction without changing its results.
//!
//! The tables list most pairs. Where an immediate or the subtarget decides, the target is asked.

use crate::mir::{Function, Instruction, Operand, RegOperand};
use crate::targets::{Opcode, Target};

pub(super) fn listed_pairs(target: &'static Target, opcode: Opcode) -> Vec<(usize, usize)> {
    target.info(opcode).commutations().map(|listed| listed.positions).collect()
}

/// The position that LLVM exchanges with `position` when it may choose: the last that can be.
pub fn partner(function: &Function, instruction: &Instruction, position: usize) -> Option<usize> {
    let reg = |position| instruction.reg(position).map(|operand| operand.reg);
    let isa = function.isa();
    isa.find_commuted_op_indices(function.target(), instruction.opcode)
        .into_iter()
        .filter(|&(a, b)| a == position || b == position)
        .map(|(a, b)| a + b - position)
        .filter(|&other| isa.commute_instruction(function, instruction, position, other).is_some())
        .max_by_key(|&other| (reg(other) != reg(position), other))
}

pub(super) fn commuted(
    function: &Function,
    instruction: &Instruction,
    positions: (usize, usize),
) -> Option<Instruction> {
    let (target, isa) = (function.target(), function.isa());
    if !isa.find_commuted_op_indices(target, instruction.opcode).contains(&positions)
        || positions.1 >= instruction.operands.len()
    {
        return None;
    }
    let mut result = instruction.clone();
    exchange(&mut result, positions);
    let mut listed = target.info(instruction.opcode).commutations();
    let listed = listed.find(|listed| listed.positions == positions);
    let listed = listed.filter(|_| isa.commutes_as_listed(target, instruction));
    match listed.and_then(|listed| Some((listed.opcode?, listed.companions))) {
        Some((opcode, companions)) => {
            result.opcode = opcode;
            companions.into_iter().for_each(|companions| exchange(&mut result, companions));
        }
        None => isa.commute_instruction_impl(function, &mut result, positions)?,
    }
    Some(result)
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

pub(super) fn change_immediate(
    instruction: &mut Instruction,
    position: usize,
    change: impl FnOnce(i64) -> Option<i64>,
) -> Option<()> {
    instruction.operands[position] = Operand::Imm(change(instruction.imm(position)?)?);
    Some(())
}
