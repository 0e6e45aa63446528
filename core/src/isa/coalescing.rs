//! Joins that are possible, but that a target would rather not have.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::mir::{Block, Function, Inst, RegOperand, VReg};
use crate::targets::{Arch, Opcode, OpcodeTrait, RegClass, SubIndex};

/// A copy whose two virtual registers are about to become one.
pub struct Proposal<'a> {
    pub copy: Inst,
    pub source: (VReg, RegClass),
    pub destination: (VReg, RegClass),
    /// Where the destination would lie in the joined register.
    pub destination_place: SubIndex,
    pub class: RegClass,
    /// The instructions at which a register is live, its defs and last uses included.
    pub span: &'a dyn Fn(VReg) -> Vec<Inst>,
}

/// A target's judgement of the joins in one function.
#[derive(Default)]
pub struct Policy {
    /// ARM: the weight of the wide registers that joins have made in each block.
    widened: FxHashMap<Block, u32>,
}

impl Policy {
    /// Why the copy should stay, if it should.
    pub fn objection(&mut self, function: &Function, join: &Proposal) -> Option<&'static str> {
        match function.target().arch {
            Arch::AArch64 => aarch64(function, join),
            Arch::Arm => self.arm(function, join),
            Arch::Hexagon => hexagon(function, join),
            Arch::SystemZ => systemz(function, join),
            _ => None,
        }
    }

    fn arm(&mut self, function: &Function, join: &Proposal) -> Option<&'static str> {
        let target = function.target();
        let (source, destination) = (join.source.1, join.destination.1);
        let weight = target.class_weight(join.class);
        let is_wide = |class| function.subtarget.class_bits(class) >= 256;
        if join.destination_place.is_whole()
            || ![join.class, source, destination].into_iter().any(is_wide)
            || target.class_weight(source).max(target.class_weight(destination)) > weight
        {
            return None;
        }
        let units: FxHashSet<_> =
            target.members(join.class).flat_map(|reg| target.units(reg)).collect();
        let capacity: u32 = units.into_iter().map(|unit| target.unit_weight(unit)).sum();
        let block = function.block_of(join.copy);
        let hundreds = (function.insts(block).count() as u32 / 100).max(1);
        let widened = self.widened.entry(block).or_default();
        if *widened >= capacity * hundreds {
            return Some("this block already has as many wide registers as the target can hold");
        }
        *widened += weight;
        None
    }
}

fn aarch64(function: &Function, join: &Proposal) -> Option<&'static str> {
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
    let is_barrier = |inst: Inst| function[inst].name(target).starts_with("COALESCER_BARRIER");
    let is_scalable =
        |class| target.class_named("zpr").is_some_and(|zpr| target.is_sub_class(class, zpr));
    let crosses_barrier = (to.sub.is_part() || from.sub.is_part())
        && (is_scalable(join.source.1) || is_scalable(join.destination.1))
        && (function.defs_of(join.source.0).iter().copied())
            .chain(function.users(join.destination.0))
            .any(is_barrier);
    crosses_barrier.then_some("a scalable register must not live across a change of streaming mode")
}

fn hexagon(function: &Function, join: &Proposal) -> Option<&'static str> {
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

fn systemz(function: &Function, join: &Proposal) -> Option<&'static str> {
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
