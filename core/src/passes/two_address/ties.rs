//! Making a tied use and its def the same register.
//!
//! In LLVM: `processTiedPairs`.

use smallvec::SmallVec;

use super::flow::Flow;
use crate::mir::{Function, Inst, Instruction, Position, Reg, RegFlags, RegOperand};
use crate::passes::Context;
use crate::targets::SubIndex;
use crate::text::print::{operand_text, register_name};

/// A def, and the use at `position` that is tied to it.
#[derive(Clone, Copy)]
pub struct Tie {
    pub result: RegOperand,
    pub input: RegOperand,
    pub position: usize,
}

pub fn all(instruction: &Instruction) -> impl Iterator<Item = Tie> {
    instruction.regs_with_positions().filter_map(|(position, &input)| {
        Some(Tie { result: *instruction.reg(input.tied_to?.into())?, input, position })
    })
}

/// `$noreg` is no input at all.
pub fn unsatisfied(instruction: &Instruction) -> SmallVec<[Tie; 2]> {
    all(instruction).filter(|tie| ![tie.result.reg, Reg::None].contains(&tie.input.reg)).collect()
}

/// An undefined input needs no copy.
pub fn satisfy_undefined(function: &mut Function, inst: Inst) {
    for tie in unsatisfied(&function[inst]) {
        if tie.input.is_undef() && tie.result.sub.is_whole() {
            read_result(function, inst, tie);
        }
    }
}

pub fn satisfy_by_copies(
    function: &mut Function,
    context: &mut Context,
    flow: &mut Flow,
    inst: Inst,
) {
    let ties = unsatisfied(&function[inst]);
    for (number, first) in ties.iter().enumerate() {
        let has_same_input = |tie: &&Tie| tie.input.reg == first.input.reg;
        if !ties[..number].iter().any(|tie| has_same_input(&tie)) {
            let group: SmallVec<[Tie; 2]> = ties.iter().filter(has_same_input).copied().collect();
            copy_input(function, context, flow, inst, &group);
        }
    }
}

/// `ties` all read one register.
fn copy_input(
    function: &mut Function,
    context: &mut Context,
    flow: &mut Flow,
    inst: Inst,
    ties: &[Tie],
) {
    let Some(&Tie { input, result, .. }) = ties.last() else { return };
    let was_killed = function[inst].operands_of(input.reg).any(RegOperand::is_killed);
    for &tie in ties {
        context.remark(inst, || {
            let input = operand_text(function, &tie.input);
            let result = register_name(function, tie.result.reg);
            format!("this overwrites its input `{input}`, so that is first copied to `{result}`")
        });
        let source =
            RegOperand::read(input.reg).part(tie.input.sub).with(tie.input.flags & RegFlags::UNDEF);
        let copy = Instruction::copy(RegOperand::def(tie.result.reg).part(tie.result.sub), source);
        function.insert(Position::Before(inst), copy.made_for(&function[inst]));
        read_result(function, inst, tie);
    }
    // Other reads of the input can take the copy too, unless that is overwritten before they happen.
    if !ties.iter().any(|tie| tie.result.is_early_clobber()) {
        for member in function.bundle(inst).collect::<SmallVec<[Inst; 1]>>() {
            function.edit(member, |instruction| {
                let reads = instruction.operands_of_mut(input.reg);
                for read in reads.filter(|read| read.is_use() && read.sub == input.sub) {
                    (read.reg, read.sub) = (result.reg, result.sub);
                    read.flags.remove(RegFlags::KILLED);
                }
            });
        }
    }
    if was_killed && function[inst].operands_of(input.reg).next().is_none() {
        flow.set_source(result.reg, input.reg);
    }
}

fn read_result(function: &mut Function, inst: Inst, Tie { result, input, position }: Tie) {
    if let (Reg::Virt(result), Reg::Virt(source), SubIndex::WHOLE) =
        (result.reg, input.reg, input.sub)
    {
        function.narrow_to_class_of(result, source);
    }
    let flags = input.flags - RegFlags::KILLED;
    let read = RegOperand { reg: result.reg, sub: result.sub, flags, ..input };
    function.edit(inst, |instruction| instruction.operands[position] = read.into());
}
