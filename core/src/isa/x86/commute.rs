//! Commuting instructions whose last immediate says what is done with each input.

use super::opcodes::{self, Arithmetic, Immediate};
use super::{address, flags, sums};
use crate::isa::commute::change_immediate;
use crate::mir::{Function, Inst, Instruction, Operand};
use crate::targets::Opcode;

/// The immediates that take all elements but the lowest from the second input.
const ABOVE_LOW_DOUBLE: i64 = 0b10;
const ABOVE_LOW_SINGLE: i64 = 0b1110;

/// Rewrites the opcode and the immediate now that the operands at `positions` are exchanged.
pub fn compensate(
    function: &Function,
    instruction: &mut Instruction,
    positions: (usize, usize),
) -> Option<()> {
    let info = function.target().info(instruction.opcode);
    if address::is_part(info.operand(positions.1)?) {
        return None;
    }
    if let Some((blend, code)) = move_as_blend(function, instruction.opcode) {
        instruction.opcode = blend;
        instruction.operands.insert(3, Operand::Imm(code));
        return Some(());
    }
    let last = instruction.explicit_operands().len() - 1;
    let code = instruction.imm(last)?;
    if let Some(opcode) = blend_as_move(function, instruction.opcode, code) {
        instruction.opcode = opcode;
        instruction.operands.remove(last);
        return Some(());
    }
    let is_ordering = matches!(code & 3, 1 | 2);
    let new_code = match *opcodes::COMMUTED_IMMEDIATES.get(instruction.opcode)? {
        Immediate::Condition => code ^ 1,
        Immediate::Shift { bits } => {
            let flags_are_dead = instruction.defs().skip(1).all(|def| def.is_dead());
            instruction.opcode = opcodes::OPPOSITE_SHIFTS.either_way(instruction.opcode)?;
            (flags_are_dead && (1..bits).contains(&code)).then(|| bits - code)?
        }
        Immediate::Blend { elements } => i64::from(!code as i8 & elements),
        Immediate::Halves => (code & 1) << 4 | (code >> 4 & 1),
        Immediate::Lanes => i64::from(code as i8 ^ 0x22),
        Immediate::XopPredicate if code & 4 == 0 => code & 7 ^ 2,
        Immediate::IntegerPredicate if is_ordering => code & 7 ^ 7,
        Immediate::XopPredicate | Immediate::IntegerPredicate => code & 7,
        // Only the EVEX encodings have a predicate for each order of the inputs.
        Immediate::FloatPredicate if is_ordering => flags::is_evex(info).then_some(code ^ 15)?,
        Immediate::FloatPredicate => code,
        Immediate::Insertion => other_insertion(code)?,
        Immediate::TruthTable => exchanged_truth_table(code, positions, flags::is_masked(info)),
    };
    change_immediate(instruction, last, |_| Some(new_code))
}

fn move_as_blend(function: &Function, opcode: Opcode) -> Option<(Opcode, i64)> {
    if !function.subtarget.has_feature("sse4.1") {
        return Some((opcodes::SHUFFLE_OF_MOVSD.get(opcode)?, ABOVE_LOW_DOUBLE));
    }
    let double = opcodes::BLEND_OF_MOVSD.get(opcode).map(|blend| (blend, ABOVE_LOW_DOUBLE));
    double.or_else(|| Some((opcodes::BLEND_OF_MOVSS.get(opcode)?, ABOVE_LOW_SINGLE)))
}

/// The way back. For a blend it is shorter but slower, so it is taken only for size.
fn blend_as_move(function: &Function, opcode: Opcode, code: i64) -> Option<Opcode> {
    let for_size = |opcode: Option<Opcode>| opcode.filter(|_| function.ir.is_optimized_for_size());
    match code {
        ABOVE_LOW_DOUBLE => opcodes::SHUFFLE_OF_MOVSD
            .inverse(opcode)
            .or(for_size(opcodes::BLEND_OF_MOVSD.inverse(opcode))),
        ABOVE_LOW_SINGLE => for_size(opcodes::BLEND_OF_MOVSS.inverse(opcode)),
        _ => None,
    }
}

/// With two elements zeroed and one inserted in its own place, the fourth can be inserted instead.
fn other_insertion(code: i64) -> Option<i64> {
    let (zeroed, to, from) = (code & 15, code >> 4 & 3, code >> 6 & 3);
    let kept = (zeroed | 1 << to) ^ 15;
    let index = i64::from(kept.trailing_zeros());
    (to == from && zeroed.count_ones() == 2 && kept.count_ones() == 1)
        .then_some(index << 6 | index << 4 | zeroed)
}

/// A row's number has one bit for each input, the first input highest.
fn exchanged_truth_table(table: i64, (a, b): (usize, usize), has_mask: bool) -> i64 {
    let bit_of = |position: usize| 3 + usize::from(has_mask && position > 1) - position;
    let (a, b) = (bit_of(a), bit_of(b));
    let source = |row: i64| if row >> a & 1 == row >> b & 1 { row } else { row ^ 1 << a ^ 1 << b };
    (0..8).map(|row| (table >> source(row) & 1) << row).sum()
}

/// The result of an `LEA` that only adds is best left as the second input of an `ADD`.
pub fn preference(function: &Function, inst: Inst) -> Option<bool> {
    let comes_from_plain_address = |position| {
        let def = function.only_def(function[inst].reg(position)?.reg.virt()?)?;
        let sum = sums::sum(&function.subtarget, &function[def])?;
        let is_plain = sum.scale == 1 && sum.displacement == Operand::Imm(0);
        let is_near = function.block_of(def) == function.block_of(inst);
        let is_address = opcodes::SUMS.get(function[def].opcode) == Some(&Arithmetic::Address);
        (is_plain && is_near && is_address).then_some(())
    };
    opcodes::WIDE_ADDS.contains(function[inst].opcode).then_some(())?;
    comes_from_plain_address(1).map(|()| true).or(comes_from_plain_address(2).map(|()| false))
}
