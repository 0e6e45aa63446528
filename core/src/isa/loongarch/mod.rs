//! LoongArch: `LoongArchInstrInfo` and `LoongArchRegisterInfo`.

mod meanings;
mod opcodes;

use super::meanings::Meanings;
use super::{Isa, moves};
use crate::meaning::Convention;
use crate::mir::{Function, Inst, Instruction};
use crate::targets::{OpcodeTrait, PhysReg, RegClass, Subtarget, Target};

pub struct LoongArch;

impl Isa for LoongArch {
    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn access_strength(&self, _: &'static Target, instruction: &Instruction) -> u64 {
        opcodes::BARRIERS.contains(instruction.opcode).into()
    }

    fn convention(&self, function: &Function) -> Convention {
        Convention {
            zero_registers: Vec::from_iter(function.target().reg_named("r0")),
            globals: Vec::from_iter(function.target().reg_named("r2")),
            extends_arguments: true,
            ..Convention::from_tables(&function.subtarget)
        }
    }

    fn is_zero_register(&self, target: &Target, reg: PhysReg) -> bool {
        target.reg_name(reg) == "r0"
    }

    fn is_as_cheap_as_a_move(&self, function: &Function, inst: Inst) -> bool {
        let instruction = &function[inst];
        if !opcodes::IMMEDIATE_OPERATIONS.contains(instruction.opcode) {
            return function.is(inst, OpcodeTrait::CheapAsAMove);
        }
        moves::reads_zero_register(function.target(), instruction, 1)
            || instruction.imm(2) == Some(0)
    }

    fn is_copy_instr(&self, target: &'static Target, instruction: &Instruction) -> Option<usize> {
        moves::source_of_copy(target, instruction)
    }

    fn stack_align(&self, _: &Subtarget) -> Option<u64> {
        Some(16)
    }

    fn base_register(&self, subtarget: &Subtarget) -> Option<PhysReg> {
        subtarget.target.reg_named("r31")
    }

    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        target.class_named("gpr")
    }
}
