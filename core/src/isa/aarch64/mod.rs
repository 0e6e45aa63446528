//! AArch64: `AArch64InstrInfo` and `AArch64RegisterInfo`.

mod constants;
mod meanings;
pub mod opcodes;

use super::coalescing::{Proposal, WidenedWeights};
use super::families::Family;
use super::meanings::Meanings;
use super::{Isa, branches, build, moves, reserved};
use crate::isa::arm_shared::ALWAYS;
use crate::meaning::Convention;
use crate::mir::{Block, Function, Inst, Instruction, Operand};
use crate::targets::{Opcode, OpcodeTrait, PhysReg, RegClass, Subtarget, Target};

pub struct AArch64;

impl Isa for AArch64 {
    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn access_strength(&self, target: &'static Target, instruction: &Instruction) -> u64 {
        let families = [&opcodes::ACQUIRES, &opcodes::RELEASES, &opcodes::WAIT_FOR_RELEASES];
        // A load into the zero register acquires nothing.
        let is_zero = |reg| matches!(target.reg_name(reg), "wzr" | "xzr");
        let is_discarded =
            instruction.reg(0).is_some_and(|it| it.is_def() && it.reg.phys().is_some_and(is_zero));
        super::families::memberships(&families, instruction.opcode) & !u64::from(is_discarded)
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
            return branches::with_paired_code(branch, 0, ALWAYS);
        }
        Some(Instruction {
            opcode: opcodes::OPPOSITE_BRANCHES.either_way(branch.opcode)?,
            ..branch.clone()
        })
    }

    fn is_move_reg(&self, target: &'static Target, instruction: &Instruction) -> Option<usize> {
        let is_move = opcodes::ORS.contains(instruction.opcode)
            && instruction.imm(3).is_none_or(|shift| shift == 0)
            && moves::reads_zero_register(target, instruction, 1);
        is_move.then_some(2)
    }

    fn is_zero_register(&self, target: &Target, reg: PhysReg) -> bool {
        matches!(target.reg_name(reg), "wzr" | "xzr")
    }

    fn zero_extended_register(&self, target: &Target, low: PhysReg) -> Option<PhysReg> {
        let (bank, number) = target.reg_name(low).split_at_checked(1)?;
        match (bank, number.parse::<u8>().ok()?) {
            ("w", 29) => target.reg_named("fp"),
            ("w", 30) => target.reg_named("lr"),
            ("w", number) => target.reg_named(&format!("x{number}")),
            ("b" | "h" | "s" | "d" | "q", number) => target.reg_named(&format!("z{number}")),
            _ => None,
        }
    }

    fn should_coalesce(
        &self,
        function: &Function,
        join: &Proposal,
        _: &mut WidenedWeights,
    ) -> Result<(), &'static str> {
        objection(function, join).map_or(Ok(()), Err)
    }

    fn is_as_cheap_as_a_move(&self, function: &Function, inst: Inst) -> bool {
        constants::is_cheap(&function[inst]).unwrap_or(function.is(inst, OpcodeTrait::CheapAsAMove))
    }

    fn stack_align(&self, _: &Subtarget) -> Option<u64> {
        Some(16)
    }

    /// A negative offset has only nine bits, and scalable objects may come to lie between.
    fn has_base_pointer(&self, function: &Function) -> bool {
        let reach = if function.subtarget.has_feature("sve") { 0 } else { 256 };
        reserved::has_realigned_varying_frame(function)
            || reserved::has_distant_locals(function, reach)
    }

    fn base_register(&self, subtarget: &Subtarget) -> Option<PhysReg> {
        subtarget.target.reg_named("x19")
    }

    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        target.class_named("gpr64")
    }
}

fn objection(function: &Function, join: &Proposal) -> Option<&'static str> {
    let (target, copy) = (function.target(), &function[join.copy]);
    if copy.opcode == Opcode::SUBREG_TO_REG && function.subtarget.tracks_lanes {
        return Some("with lanes tracked, the zeroed upper bits would count as undefined");
    }
    let (to, from) = copy.as_copy()?;
    if matches!(target.class_name(join.destination.1), "gpr64" | "gpr64common")
        && to.sub.is_part()
        && from.sub.is_part()
    {
        return Some("a 32-bit copy between 64-bit registers also clears the upper half");
    }
    let is_barrier = |inst: Inst| opcodes::COALESCER_BARRIERS.contains(function[inst].opcode);
    let is_scalable =
        |class| target.class_named("zpr").is_some_and(|zpr| target.is_sub_class(class, zpr));
    let crosses_barrier = (to.sub.is_part() || from.sub.is_part())
        && (is_scalable(join.source.1) || is_scalable(join.destination.1))
        && (function.defs_of(join.source.0).iter().copied())
            .chain(function.users(join.destination.0))
            .any(is_barrier);
    crosses_barrier.then_some("a scalable register must not live across a change of streaming mode")
}
