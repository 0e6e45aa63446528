//! IT and VPT blocks. MIR gives each member its own predicate, but only the block's mask is encoded.

use super::{ALWAYS, opcodes};
use crate::isa::hooks::PredicationBlocks;
use crate::mir::{Function, Inst, Operand};
use crate::targets::{Opcode, OpcodeTrait};

/// In a vector predicate. 0 is none, and 2 is `else`.
const THEN: i64 = 1;

pub fn survey(function: &Function) -> Vec<PredicationBlocks> {
    let mut kinds = <[PredicationBlocks; 2]>::default();
    for block in function.blocks() {
        // What the open blocks still have to give, the last first.
        let (mut scalar, mut vector) = (Vec::new(), Vec::new());
        for inst in function.insts(block) {
            let instruction = &function[inst];
            if instruction.opcode == Opcode::BUNDLE
                || instruction.has_no_slot()
                || instruction.marks_position()
            {
                continue;
            }
            let given = [scalar.pop(), vector.pop()];
            for ((given, own), blocks) in
                given.into_iter().zip(predicates(function, inst)).zip(&mut kinds)
            {
                match given {
                    None => blocks.stray = blocks.stray.or(own.map(|_| inst)),
                    _ => blocks.misfit = blocks.misfit.or((given != own).then_some(inst)),
                }
            }
            let number = |position| instruction.imm(position).unwrap_or(0);
            if opcodes::IT.contains(instruction.opcode) {
                scalar = slots(number(1)).map(|is_else| number(0) ^ is_else).collect();
                kinds[0].exist = true;
            } else if opcodes::VPT.contains(instruction.opcode) {
                vector = slots(number(0)).map(|is_else| THEN + is_else).collect();
                kinds[1].exist = true;
            }
            let leaves = [OpcodeTrait::Branch, OpcodeTrait::Call, OpcodeTrait::Return];
            let is_last =
                function.next(inst).is_none() || leaves.into_iter().any(|it| function.is(inst, it));
            if is_last && !(scalar.is_empty() && vector.is_empty()) {
                kinds[usize::from(scalar.is_empty())].misfit.get_or_insert(inst);
            }
        }
    }
    kinds.into()
}

/// 1 for each `else` and 0 for each `then`, the last first. The mask's lowest set bit ends it.
fn slots(mask: i64) -> impl Iterator<Item = i64> {
    (mask.trailing_zeros() + 1..4).map(move |bit| mask >> bit & 1).chain([0])
}

/// The scalar one and the vector one.
fn predicates(function: &Function, inst: Inst) -> [Option<i64>; 2] {
    let instruction = &function[inst];
    let mut operands = function.target().info(instruction.opcode).operands();
    let scalar = operands.position(|it| it.is_predicate()).and_then(|at| instruction.imm(at));
    // A branch encodes its own condition.
    let needs_block = !opcodes::BRANCHES_ON_CODE.contains(instruction.opcode);
    let is_vpr = |reg| function.target().reg_name(reg) == "vpr";
    let vector = instruction.explicit_operands().windows(2).rev().find_map(|pair| match pair {
        [Operand::Imm(code), Operand::Reg(mask)] if mask.reg.phys().is_some_and(is_vpr) => {
            Some(*code)
        }
        _ => None,
    });
    [scalar.filter(|&code| code != ALWAYS && needs_block), vector.filter(|&code| code != 0)]
}
