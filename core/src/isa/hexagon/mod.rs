//! Hexagon: `HexagonInstrInfo` and `HexagonRegisterInfo`.

mod meanings;
pub mod opcodes;

use super::coalescing::{Proposal, WidenedWeights};
use super::families::Family;
use super::meanings::Meanings;
use super::spelling::NameKind;
use super::{Isa, branches, build, moves, reserved};
use crate::meaning::Convention;
use crate::mir::{Block, Function, Instruction, Operand, RegFlags, Reserved};
use crate::targets::{Opcode, OpcodeTrait, RegClass, Subtarget, Target};

pub struct Hexagon;

impl Isa for Hexagon {
    /// Each function chooses its own base pointer.
    fn reserved_regs(&self, function: &Function) -> Reserved {
        let stated =
            function.section("machineFunctionInfo").and_then(|it| it.text("stackAlignBaseReg"));
        let stated = stated.and_then(|name| function.target().reg_named(name.strip_prefix('$')?));
        Reserved { with_aliases: Vec::from_iter(stated), ..reserved::for_frame(function) }
    }

    /// A packet's header has this flag for `:mem_noshuf`.
    fn loads_before_stores(&self, head: &Instruction) -> bool {
        const KEEPS_ORDER: i64 = 4;
        head.imm(0).filter(|_| head.opcode == Opcode::BUNDLE).unwrap_or(0) & KEEPS_ORDER == 0
    }

    /// Its predicates are plain operands.
    fn may_keep_old_value(
        &self,
        function: &Function,
        instruction: &Instruction,
        def: &crate::mir::RegOperand,
    ) -> bool {
        let mut read = instruction.uses().filter_map(|it| it.reg.phys());
        def.is_implicit() || read.any(|it| function.target().reg_name(it).starts_with(['p', 'q']))
    }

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
        build::named(subtarget, "J2_jump", [Operand::Block(to)])
    }

    fn conditional_branch(
        &self,
        subtarget: &Subtarget,
        test: &Instruction,
        to: Block,
    ) -> Instruction {
        let mut branch = branches::with_same_test(subtarget, test, to);
        branch.regs_mut().for_each(|reg| reg.flags.remove(RegFlags::KILLED));
        branch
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

    fn is_analyzable_branch(&self, target: &'static Target, branch: &Instruction) -> bool {
        opcodes::LOOP_ENDS.contains(branch.opcode) || branches::inverted(target, branch).is_some()
    }

    fn is_move_reg(&self, _: &'static Target, instruction: &Instruction) -> Option<usize> {
        opcodes::MOVES.contains(instruction.opcode).then_some(1)
    }

    fn is_copy_instr(&self, target: &'static Target, instruction: &Instruction) -> Option<usize> {
        moves::source_of_copy(target, instruction)
    }

    fn should_coalesce(
        &self,
        function: &Function,
        join: &Proposal,
        _: &mut WidenedWeights,
    ) -> Result<(), &'static str> {
        objection(function, join).map_or(Ok(()), Err)
    }

    fn old_names(&self) -> &'static [(NameKind, &'static str, &'static str)] {
        &[
            (NameKind::Index, "subreg_loreg", "isub_lo"),
            (NameKind::Index, "subreg_hireg", "isub_hi"),
            (NameKind::Class, "vectorregs", "hvxvr"),
            (NameKind::Class, "vectorregs128b", "hvxvr"),
            (NameKind::Class, "vecdblregs", "hvxwr"),
            (NameKind::Class, "vecdblregs128b", "hvxwr"),
            (NameKind::Class, "vecpredregs", "hvxqr"),
            (NameKind::Class, "vecpredregs128b", "hvxqr"),
            (NameKind::Opcode, "JMPret", "PS_jmpret"),
            (NameKind::Opcode, "JMPrett", "PS_jmprett"),
            (NameKind::Opcode, "JMPretf", "PS_jmpretf"),
            (NameKind::Opcode, "TFR_FI", "PS_fi"),
            (NameKind::Opcode, "TFR_PdTrue", "PS_true"),
            (NameKind::Opcode, "TFR_PdFalse", "PS_false"),
            (NameKind::Opcode, "CONST32_Int_Real", "CONST32"),
            (NameKind::Opcode, "CONST64_Int_Real", "CONST64"),
        ]
    }

    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        target.class_named("intregs")
    }
}

fn objection(function: &Function, join: &Proposal) -> Option<&'static str> {
    let target = function.target();
    if target.class_name(join.class) != "hvxwr" {
        return None;
    }
    let crosses_call =
        |reg| (join.span)(reg).into_iter().any(|inst| function.bundle_is(inst, OpcodeTrait::Call));
    let any_crosses = |are_single: bool| {
        [join.source, join.destination].into_iter().any(|(reg, class)| {
            (target.class_name(class) == "hvxvr") == are_single && crosses_call(reg)
        })
    };
    (any_crosses(true) && !any_crosses(false))
        .then_some("a pair of vectors would be spilled around a call, in place of one")
}
