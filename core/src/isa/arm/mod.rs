//! ARM and Thumb: `ARMBaseInstrInfo` and `ARMBaseRegisterInfo`.

mod blocks;
mod meanings;
pub mod opcodes;

use rustc_hash::FxHashSet;

use super::coalescing::{Proposal, WidenedWeights};
use super::guessing::GuessedTarget;
use super::hooks::PredicationBlocks;
use super::meanings::Meanings;
use super::spelling::NameKind;
use super::{Isa, branches, build, commute, moves, reserved};
use crate::isa::arm_shared::ALWAYS;
use crate::meaning::Convention;
use crate::mir::{Block, Function, Instruction, Operand, Reg, RegOperand};
use crate::targets::{Opcode, OpcodeTrait, PhysReg, RegClass, Subtarget, Target};

/// By their codes. Opposites are neighbours.
const CONDITIONS: [&str; 15] =
    ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al"];

pub struct Arm;

impl Isa for Arm {
    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn predication_blocks(&self, function: &Function) -> Vec<PredicationBlocks> {
        blocks::survey(function)
    }

    fn access_strength(&self, _: &'static Target, instruction: &Instruction) -> u64 {
        super::families::memberships(&[&opcodes::ACQUIRES, &opcodes::RELEASES], instruction.opcode)
    }

    fn convention(&self, function: &Function) -> Convention {
        meanings::convention(function)
    }

    fn is_unconditional_branch(&self, _: &'static Target, instruction: &Instruction) -> bool {
        opcodes::JUMPS.contains(instruction.opcode)
            && instruction.imm(1).is_none_or(|predicate| predicate == ALWAYS)
            && branches::destination(instruction).is_some()
    }

    fn unconditional_branch(&self, subtarget: &Subtarget, to: Block) -> Option<Instruction> {
        if !subtarget.has_feature("thumb-mode") {
            return build::named(subtarget, "B", [Operand::Block(to)]);
        }
        let name = if subtarget.has_feature("thumb2") { "t2B" } else { "tB" };
        let operands =
            [Operand::Block(to), Operand::Imm(ALWAYS), RegOperand::read(Reg::None).into()];
        build::named(subtarget, name, operands)
    }

    fn reverse_branch_condition(
        &self,
        _: &'static Target,
        branch: &Instruction,
    ) -> Option<Instruction> {
        opcodes::BRANCHES_ON_CODE.contains(branch.opcode).then_some(())?;
        branches::with_paired_code(branch, 1, ALWAYS)
    }

    fn find_commuted_op_indices(
        &self,
        target: &'static Target,
        opcode: Opcode,
    ) -> Vec<(usize, usize)> {
        match opcodes::CONDITIONAL_MOVES.contains(opcode) {
            true => vec![(1, 2)],
            false => commute::listed_pairs(target, opcode),
        }
    }

    /// The lanes that a predicate switches off keep the tied input, so that one must stay.
    fn commutes_as_listed(&self, target: &'static Target, instruction: &Instruction) -> bool {
        let is_tied = |position| instruction.reg(position).is_some_and(|it| it.tied_to.is_some());
        let mut pairs = commute::listed_pairs(target, instruction.opcode).into_iter();
        let mut others = instruction.explicit_operands().iter().skip(3).filter_map(|it| it.reg());
        !pairs.any(|(a, b)| b < 3 && (is_tied(a) || is_tied(b)))
            || others.all(|it| it.reg == crate::mir::Reg::None)
    }

    fn commute_instruction_impl(
        &self,
        _: &Function,
        instruction: &mut Instruction,
        _: (usize, usize),
    ) -> Option<()> {
        opcodes::CONDITIONAL_MOVES.contains(instruction.opcode).then_some(())?;
        commute::change_immediate(instruction, 3, |code| (code < ALWAYS).then_some(code ^ 1))
    }

    fn is_move_reg(&self, target: &'static Target, instruction: &Instruction) -> Option<usize> {
        let described = target.info(instruction.opcode).operands().zip(&instruction.operands);
        let mut extras =
            described.filter(|(info, _)| info.is_predicate() || info.is_optional_def());
        let is_plain = extras.all(|(_, operand)| match operand {
            Operand::Reg(operand) => operand.reg == Reg::None,
            other => other.imm() == Some(ALWAYS),
        });
        let is_move = match opcodes::VECTOR_ORS.contains(instruction.opcode) {
            true => moves::repeats_source(instruction),
            false => instruction.is(target, OpcodeTrait::MoveRegister),
        };
        (is_move && is_plain).then_some(1)
    }

    fn is_unspillable_terminator(&self, opcode: Opcode) -> bool {
        opcodes::LOOP_COUNTERS.contains(opcode)
    }

    fn should_coalesce(
        &self,
        function: &Function,
        join: &Proposal,
        widened: &mut WidenedWeights,
    ) -> Result<(), &'static str> {
        let target = function.target();
        let (source, destination) = (join.source.1, join.destination.1);
        let weight = target.class_weight(join.class);
        let is_wide = |class| function.subtarget.class_bits(class) >= 256;
        if join.destination_place.is_whole()
            || ![join.class, source, destination].into_iter().any(is_wide)
            || target.class_weight(source).max(target.class_weight(destination)) > weight
        {
            return Ok(());
        }
        let units: FxHashSet<_> =
            target.members(join.class).flat_map(|reg| target.units(reg)).collect();
        let capacity: u32 = units.into_iter().map(|unit| target.unit_weight(unit)).sum();
        let block = function.block_of(join.copy);
        let hundreds = (function.insts(block).count() as u32 / 100).max(1);
        let widened = widened.entry(block).or_default();
        if *widened >= capacity * hundreds {
            return Err("this block already has as many wide registers as the target can hold");
        }
        *widened += weight;
        Ok(())
    }

    fn stack_align(&self, subtarget: &Subtarget) -> Option<u64> {
        Some(stack_alignment(subtarget).into())
    }

    /// Thumb-2 has only short negative offsets, and Thumb-1 has none.
    fn has_base_pointer(&self, function: &Function) -> bool {
        let has = |feature| function.subtarget.has_feature(feature);
        let reach = if has("thumb2") { 128 } else { 0 };
        reserved::has_realigned_varying_frame(function)
            || (has("thumb-mode") && reserved::has_distant_locals(function, reach))
    }

    fn base_register(&self, subtarget: &Subtarget) -> Option<PhysReg> {
        subtarget.target.reg_named("r6")
    }

    fn create_mir_operand_comment(
        &self,
        target: &'static Target,
        instruction: &Instruction,
        position: usize,
    ) -> Option<String> {
        let info = target.info(instruction.opcode);
        let predicate = info.operands().position(|operand| operand.is_predicate())?;
        (info.is(OpcodeTrait::Predicable) && position == predicate).then_some(())?;
        let condition = CONDITIONS.get(usize::try_from(instruction.imm(position)?).ok()?)?;
        Some(format!("CC::{condition}"))
    }

    fn old_names(&self) -> &'static [(NameKind, &'static str, &'static str)] {
        &[
            (NameKind::Mask, "csr_aapcs_splitpush", "csr_atpcs_splitpush"),
            (NameKind::Mask, "csr_aapcs_splitpush_swifterror", "csr_atpcs_splitpush_swifterror"),
            (NameKind::Mask, "csr_aapcs_splitpush_swifttail", "csr_atpcs_splitpush_swifttail"),
        ]
    }

    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        target.class_named("gpr")
    }

    fn refine_guess(&self, guess: &mut GuessedTarget, _: &[String]) {
        let is_thumb = |name: &String| name.starts_with('t') && name.contains(char::is_uppercase);
        guess.triple = if guess.evidence.iter().any(is_thumb) { "thumbv7" } else { "armv7" };
    }
}

/// The AAPCS asks for 8 bytes, its variant for watchOS for 16, and the older APCS for 4.
fn stack_alignment(Subtarget { triple, abi, .. }: &Subtarget) -> u32 {
    let has_eabi = triple.names_any(&["eabi", "gnueabi", "musleabi"]);
    let is_microcontroller = triple.machine().split_once('v').is_some_and(|it| it.1.contains('m'));
    let is_old = triple.names_any(&["netbsd"]) || (triple.is_darwin() && !is_microcontroller);
    match abi.as_deref() {
        Some("aapcs16") => 16,
        Some(name) if name.starts_with("apcs") => 4,
        None if triple.is_darwin() && triple.machine().ends_with("v7k") => 16,
        None if is_old && !has_eabi => 4,
        _ => 8,
    }
}
