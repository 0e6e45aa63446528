//! SystemZ: `SystemZInstrInfo` and `SystemZRegisterInfo`.

mod meanings;
pub mod opcodes;

use rustc_hash::FxHashSet;

use super::coalescing::{Proposal, WidenedWeights};
use super::families::Family;
use super::meanings::Meanings;
use super::spelling::NameKind;
use super::three_address::Conversion;
use super::{Isa, branches, build, commute};
use crate::meaning::Convention;
use crate::mir::{Block, Function, Instruction, Operand, Reg, RegFlags, RegOperand, VReg};
use crate::targets::{RegClass, Subtarget, Target};

pub struct SystemZ;

impl Isa for SystemZ {
    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn convention(&self, function: &Function) -> Convention {
        meanings::convention(function)
    }

    /// A reader lists the codes that can occur, and a pass reverses it within those.
    fn sets_some_flags_only(&self, target: &'static Target, instruction: &Instruction) -> bool {
        let code = target.reg_named("cc");
        instruction.defs().any(|def| !def.is_dead() && def.reg.phys() == code)
    }

    fn jumps(&self) -> Option<&'static Family> {
        Some(&opcodes::JUMPS)
    }

    fn unconditional_branch(&self, subtarget: &Subtarget, to: Block) -> Option<Instruction> {
        build::named(subtarget, "J", [Operand::Block(to)])
    }

    /// A condition is two masks: the codes that are possible, and those that are wanted.
    fn reverse_branch_condition(
        &self,
        _: &'static Target,
        branch: &Instruction,
    ) -> Option<Instruction> {
        opcodes::BRANCHES_ON_MASK.contains(branch.opcode).then_some(())?;
        Some(branches::with_code(branch, 1, branch.imm(0)? ^ branch.imm(1)?))
    }

    fn commute_instruction_impl(
        &self,
        _: &Function,
        instruction: &mut Instruction,
        _: (usize, usize),
    ) -> Option<()> {
        opcodes::CONDITIONAL_MOVES.contains(instruction.opcode).then_some(())?;
        let possible = instruction.imm(3)?;
        commute::change_immediate(instruction, 4, |mask| Some(mask ^ possible))
    }

    fn convert_to_three_address(
        &self,
        function: &mut Function,
        instruction: &Instruction,
    ) -> Option<Conversion> {
        and_as_bit_selection(&function.subtarget, instruction).map(Conversion::from)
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
            (NameKind::Index, "subreg_hl32", "subreg_l32"),
            (NameKind::Index, "subreg_hh32", "subreg_h32"),
        ]
    }

    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        target.class_named("gr64bit")
    }
}

/// `RISBG` can keep one run of bits and zero the rest. The run may wrap around.
fn and_as_bit_selection(subtarget: &Subtarget, instruction: &Instruction) -> Option<Instruction> {
    const ZERO_THE_REST: u32 = 128;
    let &(bits, lowest, length) = opcodes::AND_IMMEDIATES.get(instruction.opcode)?;
    let ones = |count: u32| u64::MAX >> (64 - count);
    let mask = ones(bits) & !((!instruction.imm(2)? as u64 & ones(length)) << lowest);
    // Bits are numbered from the top.
    let run = |mask: u64| {
        let (first, last) =
            (mask.leading_zeros() - (64 - bits), (bits - 1).checked_sub(mask.trailing_zeros())?);
        (mask.count_ones() == last - first + 1).then_some((first, last))
    };
    let wrapped = || run(mask ^ ones(bits)).map(|(first, last)| (last + 1, first - 1));
    let (first, last) = run(mask).or_else(|| (mask != 0).then(wrapped)?)?;
    let name = match bits {
        32 => "RISBMux",
        _ if subtarget.has_feature("miscellaneous-extensions") => "RISBGN",
        _ => "RISBG",
    };
    instruction.defs().skip(1).all(RegOperand::is_dead).then_some(())?;
    let registers = [*instruction.reg(0)?, RegOperand::read(Reg::None), *instruction.reg(1)?];
    let range = [first, last + ZERO_THE_REST, 0].map(|value| Operand::Imm(value.into()));
    let operands = registers.map(Operand::Reg).into_iter().chain(range);
    let mut selection = build::named(subtarget, name, operands)?;
    let flags = selection.regs_mut().filter(|operand| operand.is_implicit());
    flags.for_each(|operand| operand.flags |= RegFlags::DEAD);
    Some(selection)
}

fn objection(function: &Function, join: &Proposal) -> Option<&'static str> {
    /// How many register pairs must be left to choose from.
    const FREE_PAIRS: usize = 3;
    let target = function.target();
    if !target.is_sub_class(join.class, target.class_named("gr128bit")?)
        || function[join.copy].reg(1).is_some_and(RegOperand::is_undef)
    {
        return None;
    }
    let is_half = |side: &(VReg, RegClass)| function.subtarget.class_bits(side.1) <= 64;
    let (half, _) = [join.source, join.destination].into_iter().find(is_half)?;
    let (span, block) = ((join.span)(half), function.block_of(join.copy));
    let is_local = span.iter().all(|&inst| function.block_of(inst) == block)
        && function[*span.first()?].operands_of(half).all(|operand| !operand.reads())
        && function[*span.last()?].operands_of(half).next().is_some();
    let named: FxHashSet<_> = span
        .iter()
        .flat_map(|&inst| function[inst].regs())
        .filter_map(|it| it.reg.phys())
        .collect();
    let is_free = |&pair: &_| !named.iter().any(|&reg| target.reg_contains(pair, reg));
    (!is_local || target.members(join.class).filter(is_free).count() < FREE_PAIRS)
        .then_some("register pairs are scarce, and this one would be held for too long")
}
