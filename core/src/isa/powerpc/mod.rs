//! PowerPC: `PPCInstrInfo` and `PPCRegisterInfo`.

mod meanings;
pub mod opcodes;

use super::commute::change_immediate;
use super::families::Family;
use super::guessing::{GuessedTarget, has_any};
use super::meanings::Meanings;
use super::{Isa, branches, build, moves, reserved};
use crate::meaning::Convention;
use crate::mir::{Block, Function, Instruction, Operand, Reserved};
use crate::targets::{PhysReg, RegClass, Subtarget, Target};

pub struct PowerPc;

impl Isa for PowerPc {
    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn convention(&self, function: &Function) -> Convention {
        meanings::convention(function)
    }

    fn jumps(&self) -> Option<&'static Family> {
        Some(&opcodes::JUMPS)
    }

    fn unconditional_branch(&self, subtarget: &Subtarget, to: Block) -> Option<Instruction> {
        build::named(subtarget, "B", [Operand::Block(to)])
    }

    fn reverse_branch_condition(
        &self,
        _: &'static Target,
        branch: &Instruction,
    ) -> Option<Instruction> {
        if opcodes::BRANCHES_ON_CODE.contains(branch.opcode) {
            // Bit 3 says which value of the bit is tested. Bit 0 is the hint, if bit 1 says there is one.
            let code = branch.imm(0)?;
            return Some(branches::with_code(branch, 0, code ^ 8 ^ (code >> 1 & 1)));
        }
        Some(Instruction {
            opcode: opcodes::OPPOSITE_BRANCHES.either_way(branch.opcode)?,
            ..branch.clone()
        })
    }

    /// Without a rotation, inserting under a mask is inserting the other input under its complement.
    fn commute_instruction_impl(
        &self,
        _: &Function,
        instruction: &mut Instruction,
        _: (usize, usize),
    ) -> Option<()> {
        opcodes::MASKED_INSERTS.contains(instruction.opcode).then_some(())?;
        let (begin, end) = (instruction.imm(4)?, instruction.imm(5)?);
        let after_end = end.wrapping_add(1) & 31;
        (instruction.imm(3)? == 0 && after_end != begin).then_some(())?;
        change_immediate(instruction, 4, |_| Some(after_end))?;
        change_immediate(instruction, 5, |_| Some(begin.wrapping_sub(1) & 31))
    }

    fn is_move_reg(&self, _: &'static Target, instruction: &Instruction) -> Option<usize> {
        let is_or = opcodes::ORS.contains(instruction.opcode) && moves::repeats_source(instruction);
        (is_or || opcodes::MOVES.contains(instruction.opcode)).then_some(1)
    }

    fn is_copy_instr(&self, target: &'static Target, instruction: &Instruction) -> Option<usize> {
        moves::source_of_copy(target, instruction)
    }

    /// A file says neither that the function uses the TOC, nor that it is position-independent. Code for
    /// 32 bits then keeps the GOT's address in `$r30`, and so has `$r29` as its base pointer.
    fn reserved_regs(&self, function: &Function) -> Reserved {
        let (target, mut reserved) = (function.target(), reserved::for_frame(function));
        let fixed =
            |name| target.reg_named(name).filter(|&it| reserved::is_named_as_fixed(function, it));
        if function.subtarget.triple.is_64_bit() {
            reserved.with_aliases.extend(fixed("x2"));
        } else {
            let has_got =
                function.all_insts().any(|it| opcodes::GOT_SETUPS.contains(function[it].opcode));
            if self.has_base_pointer(function) {
                let base = if has_got { target.reg_named("r29") } else { fixed("r29") };
                reserved.with_aliases.extend(base);
            }
            reserved.with_aliases.extend(target.reg_named("r30").filter(|_| has_got));
        }
        reserved
    }

    fn has_base_pointer(&self, function: &Function) -> bool {
        reserved::realigns_stack(function)
    }

    fn stack_align(&self, _: &Subtarget) -> Option<u64> {
        Some(16)
    }

    fn base_register(&self, subtarget: &Subtarget) -> Option<PhysReg> {
        subtarget.target.reg_named("r30")
    }

    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        target.class_named("gprc")
    }

    fn refine_guess(&self, guess: &mut GuessedTarget, names: &[String]) {
        if has_any(names, &["BLR"]) {
            guess.triple = "powerpc";
        }
    }
}
