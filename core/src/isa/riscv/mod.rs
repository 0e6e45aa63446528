//! RISC-V: `RISCVInstrInfo` and `RISCVRegisterInfo`.

mod abi;
mod comments;
mod meanings;
pub mod opcodes;

use self::opcodes::Move;
use super::families::Family;
use super::meanings::Meanings;
use super::three_address::Conversion;
use super::{Isa, build, commute, moves, reserved};
use crate::meaning::Convention;
use crate::mir::{Block, Function, Inst, Instruction, Operand, RegFlags, RegOperand};
use crate::targets::{OpcodeTrait, PhysReg, RegClass, Subtarget, Target};

pub struct RiscV;

impl Isa for RiscV {
    fn late_implicit_uses(
        &self,
        target: &'static Target,
        instruction: &Instruction,
    ) -> Vec<PhysReg> {
        let flags = target.info(instruction.opcode).target_flags();
        let read = meanings::VECTOR_STATE.iter().filter(|it| flags & it.0 != 0);
        read.filter_map(|it| target.reg_named(it.1)).collect()
    }

    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn access_strength(&self, _: &'static Target, instruction: &Instruction) -> u64 {
        if !opcodes::ATOMIC_LOOPS.contains(instruction.opcode) {
            let families = [&opcodes::ACQUIRES, &opcodes::RELEASES];
            return super::families::memberships(&families, instruction.opcode);
        }
        // The last operand is an `AtomicOrdering`.
        match instruction.explicit_operands().last().and_then(|it| it.imm()) {
            Some(4) => 0b01,
            Some(5) => 0b10,
            Some(6) => 0b11,
            Some(7) => 0b111,
            _ => 0,
        }
    }

    fn convention(&self, function: &Function) -> Convention {
        meanings::convention(function)
    }

    fn jumps(&self) -> Option<&'static Family> {
        Some(&opcodes::JUMPS)
    }

    fn unconditional_branch(&self, subtarget: &Subtarget, to: Block) -> Option<Instruction> {
        build::named(subtarget, "PseudoBR", [Operand::Block(to)])
    }

    fn reverse_branch_condition(
        &self,
        _: &'static Target,
        branch: &Instruction,
    ) -> Option<Instruction> {
        Some(Instruction {
            opcode: opcodes::OPPOSITE_BRANCHES.either_way(branch.opcode)?,
            ..branch.clone()
        })
    }

    fn commute_instruction_impl(
        &self,
        _: &Function,
        instruction: &mut Instruction,
        positions: (usize, usize),
    ) -> Option<()> {
        if opcodes::CONDITIONAL_MOVES.contains(instruction.opcode) {
            return commute::change_immediate(instruction, 3, |code| {
                (code < 6).then_some(code ^ 1)
            });
        }
        let twin = opcodes::MULTIPLY_ADDS.either_way(instruction.opcode)?;
        if positions == (1, 3) {
            instruction.opcode = twin;
        }
        is_tail_agnostic(instruction).then_some(())
    }

    fn is_move_reg(&self, target: &'static Target, instruction: &Instruction) -> Option<usize> {
        let is_zero = |position| moves::reads_zero_register(target, instruction, position);
        match opcodes::MOVES.get(instruction.opcode) {
            Some(Move::PlusZero) => (instruction.imm(2) == Some(0)).then_some(1),
            Some(Move::EitherIsZero) if is_zero(1) => Some(2),
            Some(Move::EitherIsZero | Move::SecondIsZero) => is_zero(2).then_some(1),
            Some(Move::OwnSign) => moves::repeats_source(instruction).then_some(1),
            None => moves::flagged_source(target, instruction),
        }
    }

    fn is_zero_register(&self, target: &Target, reg: PhysReg) -> bool {
        matches!(target.reg_name(reg), "x0" | "x0_w" | "x0_h")
    }

    /// A widening operation ties its wide input only to supply the tail, which may not matter.
    fn convert_to_three_address(
        &self,
        function: &mut Function,
        instruction: &Instruction,
    ) -> Option<Conversion> {
        let opcode =
            opcodes::UNTIED.get(instruction.opcode).filter(|_| is_tail_agnostic(instruction))?;
        let explicit = instruction.explicit_operands();
        let tail = RegOperand::read(instruction.reg(0)?.reg).with(RegFlags::UNDEF);
        let operands = [explicit[0].clone(), tail.into()].into_iter().chain(explicit[1..].to_vec());
        let mut untied = build::described(&function.subtarget, opcode, operands);
        untied.operands.extend_from_slice(&instruction.operands[explicit.len()..]);
        Some(untied.into())
    }

    fn is_as_cheap_as_a_move(&self, function: &Function, inst: Inst) -> bool {
        let instruction = &function[inst];
        if !opcodes::IMMEDIATE_OPERATIONS.contains(instruction.opcode) {
            return function.is(inst, OpcodeTrait::CheapAsAMove);
        }
        let source = instruction.reg(1).and_then(|source| source.reg.phys());
        source.is_some_and(|reg| function.target().is_constant_reg(reg))
            || instruction.imm(2) == Some(0)
    }

    fn stack_align(&self, subtarget: &Subtarget) -> Option<u64> {
        Some(abi::stack_alignment(subtarget).into())
    }

    /// With vectors, the stack pointer moves for each call's arguments.
    fn has_base_pointer(&self, function: &Function) -> bool {
        let moves_for_calls =
            function.subtarget.has_feature("zve32x") && function.max_call_frame_size() != Some(0);
        (moves_for_calls || function.has_variable_sized_objects())
            && reserved::realigns_stack(function)
    }

    fn base_register(&self, subtarget: &Subtarget) -> Option<PhysReg> {
        subtarget.target.reg_named("x9")
    }

    fn create_mir_operand_comment(
        &self,
        target: &'static Target,
        instruction: &Instruction,
        position: usize,
    ) -> Option<String> {
        comments::comment(target, instruction, position)
    }

    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        target.class_named("gpr")
    }
}

/// Of a vector pseudo whose last operand is its policy.
fn is_tail_agnostic(instruction: &Instruction) -> bool {
    let policy = instruction.explicit_operands().last().and_then(Operand::imm);
    policy.is_some_and(|policy| policy & 1 == 1)
}
