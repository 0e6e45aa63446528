//! X86: `X86InstrInfo` and `X86RegisterInfo`.

mod address;
mod commute;
mod flags;
mod meanings;
pub mod opcodes;
mod sums;
mod unfold;

use self::opcodes::Immediate;
use super::branches::{self, Condition, Exit};
use super::families::Family;
use super::guessing::{GuessedTarget, has_any};
use super::meanings::Meanings;
use super::spelling::NameKind;
use super::three_address::Conversion;
use super::{Isa, build, remat};
use crate::meaning::Convention;
use crate::mir::{Block, Function, Inst, Instruction, Operand, Reg, RegOperand};
use crate::targets::{Opcode, PhysReg, RegClass, Subtarget, Target};

pub struct X86;

impl Isa for X86 {
    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn access_strength(&self, _: &'static Target, instruction: &Instruction) -> u64 {
        opcodes::LOCKED.contains(instruction.opcode).into()
    }

    fn convention(&self, function: &Function) -> Convention {
        meanings::convention(function)
    }

    fn analyze_branch(&self, function: &Function, block: Block) -> Option<Exit> {
        branches::analyze(function, block, float_comparison)
    }

    fn jumps(&self) -> Option<&'static Family> {
        Some(&opcodes::JUMPS)
    }

    fn unconditional_branch(&self, subtarget: &Subtarget, to: Block) -> Option<Instruction> {
        build::named(subtarget, "JMP_1", [Operand::Block(to)])
    }

    fn reverse_branch_condition(
        &self,
        _: &'static Target,
        branch: &Instruction,
    ) -> Option<Instruction> {
        opposite(branch)
    }

    fn is_analyzable_branch(&self, target: &'static Target, branch: &Instruction) -> bool {
        !branch.uses().any(RegOperand::is_undef) && branches::inverted(target, branch).is_some()
    }

    fn find_commuted_op_indices(
        &self,
        target: &'static Target,
        opcode: Opcode,
    ) -> Vec<(usize, usize)> {
        let listed = super::commute::listed_pairs(target, opcode);
        // `INSERTPS` commutes for so few immediates that the extractor does not see it.
        let is_insertion =
            || matches!(opcodes::COMMUTED_IMMEDIATES.get(opcode), Some(Immediate::Insertion));
        if listed.is_empty() && is_insertion() { vec![(1, 2)] } else { listed }
    }

    /// LLVM 22 lists the `_NF` double shifts as if they needed no other opcode and amount.
    fn commutes_as_listed(&self, _: &'static Target, instruction: &Instruction) -> bool {
        opcodes::OPPOSITE_SHIFTS.either_way(instruction.opcode).is_none()
    }

    fn commute_instruction_impl(
        &self,
        function: &Function,
        instruction: &mut Instruction,
        positions: (usize, usize),
    ) -> Option<()> {
        commute::compensate(function, instruction, positions)
    }

    fn has_commute_preference(&self, function: &Function, inst: Inst) -> Option<bool> {
        commute::preference(function, inst)
    }

    fn zero_extended_register(&self, target: &Target, low: PhysReg) -> Option<PhysReg> {
        let name = target.reg_name(low);
        let wide = match name.split_at_checked(3)? {
            ("xmm" | "ymm", number) => format!("zmm{number}"),
            (_, "") if name.starts_with('e') => name.replacen('e', "r", 1),
            _ => name.strip_suffix('d').filter(|wide| wide.starts_with('r'))?.into(),
        };
        target.reg_named(&wide)
    }

    /// SSE leaves the top of a vector alone, and AVX does not.
    fn clears_super_register(&self, target: &'static Target, opcode: Opcode, low: PhysReg) -> bool {
        let is_avx =
            || !flags::is_legacy(target.info(opcode)) || opcodes::AVX_PSEUDOS.contains(opcode);
        !target.is_shared_opcode(opcode) && (!target.reg_name(low).contains("mm") || is_avx())
    }

    fn convert_to_three_address(
        &self,
        function: &mut Function,
        instruction: &Instruction,
    ) -> Option<Conversion> {
        if let Some(sum) = sums::sum(&function.subtarget, instruction) {
            let instructions = sums::as_address(function, instruction, sum)?;
            return Some(Conversion { instructions, folded: None });
        }
        let blend = opcodes::BLEND_OF_MASKED_MOVE.get(instruction.opcode)?;
        let [result, kept, mask, source @ ..] = instruction.explicit_operands() else {
            return None;
        };
        // llc leaves the memory operands behind.
        let operands = [result, mask, kept].into_iter().chain(source).cloned();
        Some(build::described(&function.subtarget, blend, operands).into())
    }

    fn class_after_memory_unfold(
        &self,
        subtarget: &Subtarget,
        instruction: &Instruction,
    ) -> Option<RegClass> {
        unfold::loaded_class(subtarget, instruction)
    }

    fn unfold_memory_operand(
        &self,
        subtarget: &Subtarget,
        instruction: &Instruction,
        loaded: Reg,
    ) -> Option<[Instruction; 2]> {
        unfold::split_load(subtarget, instruction, loaded)
    }

    fn has_disjoint_inputs(&self, opcode: Opcode) -> bool {
        opcodes::DISJOINT_ADDS.contains(opcode)
    }

    fn is_rematerializable_impl(&self, function: &Function, inst: Inst) -> bool {
        opcodes::COMPUTED_CONSTANTS.get(function[inst].opcode).is_some()
    }

    /// Where the flags are live, a constant takes the longer form that leaves them alone.
    fn rematerialize(
        &self,
        function: &Function,
        inst: Inst,
        is_free: &dyn Fn(PhysReg) -> bool,
    ) -> Instruction {
        let instruction = &function[inst];
        let sparing_flags = || {
            let value = opcodes::COMPUTED_CONSTANTS.get(instruction.opcode).copied()?;
            let clobbers = |def: &RegOperand| matches!(def.reg, Reg::Phys(reg) if !is_free(reg));
            instruction.defs().skip(1).any(clobbers).then_some(())?;
            let operands = [instruction.operands.first()?.clone(), Operand::Imm(value)];
            Some(build::named(&function.subtarget, "MOV32ri", operands)?.made_for(instruction))
        };
        sparing_flags().unwrap_or_else(|| remat::duplicate(instruction))
    }

    fn unaligned_spill_opcode(&self, opcode: Opcode) -> Option<Opcode> {
        opcodes::UNALIGNED_MOVES.get(opcode)
    }

    fn stack_align(&self, subtarget: &Subtarget) -> Option<u64> {
        Some(stack_alignment(subtarget).into())
    }

    fn base_register(&self, subtarget: &Subtarget) -> Option<PhysReg> {
        subtarget.target.reg_named(if subtarget.triple.is_64_bit() { "rbx" } else { "esi" })
    }

    fn old_names(&self) -> &'static [(NameKind, &'static str, &'static str)] {
        &[
            (NameKind::Opcode, "RETQ", "RET64"),
            (NameKind::Opcode, "RETL", "RET32"),
            (NameKind::Opcode, "RETIQ", "RETI64"),
            (NameKind::Opcode, "RETIL", "RETI32"),
            (NameKind::Opcode, "IRETQ", "IRET64"),
        ]
    }

    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        target.class_named("gr32")
    }

    fn refine_guess(&self, guess: &mut GuessedTarget, names: &[String]) {
        if has_any(names, &["$esp", "RET32", "RETL"]) && !has_any(names, &["$rsp", "gr64"]) {
            guess.triple = "i386";
        }
    }
}

fn opposite(branch: &Instruction) -> Option<Instruction> {
    opcodes::BRANCHES_ON_CODE.contains(branch.opcode).then_some(())?;
    branches::with_paired_code(branch, 1, 16)
}

/// "Not equal or unordered" and "equal and ordered", always with the equality first.
fn float_comparison(
    first: &Instruction,
    second: &Instruction,
    rest: Option<Block>,
) -> Option<Condition> {
    const EQUAL: i64 = 4;
    const NOT_EQUAL: i64 = 5;
    const PARITY: i64 = 10;
    const NO_PARITY: i64 = 11;
    let is_shared = branches::destination(first) == branches::destination(second);
    let escapes = branches::destination(first) == rest;
    Some(match (first.imm(1)?, second.imm(1)?) {
        (NOT_EQUAL, PARITY) if is_shared => Condition::Either(first.clone(), second.clone()),
        (PARITY, NOT_EQUAL) if is_shared => Condition::Either(second.clone(), first.clone()),
        (NOT_EQUAL, NO_PARITY) if escapes => Condition::Both(opposite(first)?, second.clone()),
        (PARITY, EQUAL) if escapes => Condition::Both(second.clone(), opposite(first)?),
        _ => return None,
    })
}

/// For `-march=x86`, llc takes the system that it runs on. That, like a guessed one, is most likely Linux.
fn stack_alignment(Subtarget { triple, is_guessed, .. }: &Subtarget) -> u32 {
    let keeps_more = triple.is_darwin() || triple.names_any(&["linux", "kfreebsd", "hurd"]);
    let is_open = *is_guessed || triple.text == "x86";
    if triple.is_64_bit() || keeps_more || is_open { 16 } else { 4 }
}
