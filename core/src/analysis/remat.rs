//! Whether an instruction would give the same result at another place.
//!
//! In LLVM: `isReMaterializable` and `allUsesAvailableAt`.

use super::effects::is_invariant_load;
use super::intervals::Liveness;
use super::physical::LiveUnits;
use super::slots::Slot;
use crate::isa::remat::{self, ConstantRegisters, Repetition};
use crate::mir::{Function, Inst, Instruction, Position, Reg, RegOperand};
use crate::targets::{OpcodeTrait, PhysReg};

/// How many instructions ahead a physical register's next use or def is looked for.
const LOOK_AHEAD: usize = 10;

/// Whether the instruction can be rematerialised wherever it has no [`changed_inputs`]. That holds only
/// for the lanes that it writes: a partial def may also keep others.
pub fn is_rematerializable(function: &Function, constants: &ConstantRegisters, inst: Inst) -> bool {
    use OpcodeTrait::{MayLoad, MayRaiseFpException, MayStore, NotDuplicable, SideEffects};
    let is_pure = || {
        let result = function[inst].reg(0).map(|def| def.reg);
        let is_allowed = |operand: &RegOperand| match operand.reg {
            Reg::None => true,
            Reg::Phys(reg) => operand.is_use() && constants.contains(function, reg),
            Reg::Virt(_) => operand.is_def() && Some(operand.reg) == result,
        };
        let effects = [NotDuplicable, MayStore, MayRaiseFpException, SideEffects];
        !effects.into_iter().any(|fact| function.is(inst, fact))
            && (!function.is(inst, MayLoad) || is_invariant_load(function, inst))
            && function[inst].regs().all(is_allowed)
    };
    match remat::repetition(function, inst) {
        Repetition::Never => false,
        Repetition::WithSameInputs => true,
        Repetition::IfPure => is_pure(),
    }
}

/// Whether the instruction can be rematerialised at any place: its inputs never change, and it has one result.
pub fn is_trivially_rematerializable(
    function: &Function,
    constants: &ConstantRegisters,
    inst: Inst,
) -> bool {
    let is_harmless = |(position, operand): (usize, &RegOperand)| match operand.reg {
        Reg::None => true,
        Reg::Virt(_) => position == 0 && !operand.reads(),
        Reg::Phys(_) if operand.is_def() => operand.is_dead(),
        Reg::Phys(_) => is_steady(function, constants, inst, operand),
    };
    is_rematerializable(function, constants, inst)
        && function.is_unbundled(inst)
        && function[inst].regs_with_positions().all(is_harmless)
}

/// Whether a physical input is as good at one place as at any other.
fn is_steady(
    function: &Function,
    constants: &ConstantRegisters,
    inst: Inst,
    input: &RegOperand,
) -> bool {
    input.reg.phys().is_some_and(|reg| constants.contains(function, reg))
        || function.isa().is_ignorable_use(function, inst, input)
}

/// The inputs of `inst` that may have another value, or none, just before the instruction at `at`.
pub fn changed_inputs<'a>(
    function: &'a Function,
    liveness: &'a Liveness,
    constants: &'a ConstantRegisters,
    inst: Inst,
    at: Slot,
) -> impl Iterator<Item = &'a RegOperand> {
    let original = liveness.slots.of(inst);
    let has_changed = move |operand: &&RegOperand| match operand.reg {
        Reg::None => false,
        Reg::Phys(_) => !is_steady(function, constants, inst, operand),
        Reg::Virt(reg) => {
            let interval = liveness.interval(function, reg);
            let lanes = function.target().index_lanes(operand.sub);
            let mut read = interval.subranges.iter().filter(|part| part.lanes.overlaps(lanes));
            let value = interval.main.value_at(original);
            value.is_some()
                && (value != interval.main.value_at(at.base())
                    || read.any(|part| !part.range.is_live_at(at.base())))
        }
    };
    function[inst].uses().filter(|operand| operand.reads()).filter(has_changed)
}

/// An instruction that gives the result of `inst` at `position`, with the same def operand.
pub fn rematerialized(function: &Function, inst: Inst, position: Position) -> Instruction {
    function.isa().rematerialize(function, inst, &|reg| is_free_at(function, position, reg))
}

/// Whether the instructions around `position` show that nothing reads the value that `reg` has there.
fn is_free_at(function: &Function, position: Position, reg: PhysReg) -> bool {
    let (target, block) = (function.target(), function.block_at(position));
    let overlaps = |operand: &&RegOperand| {
        operand.reg.phys().is_some_and(|other| target.regs_overlap(reg, other))
    };
    let is_clobbered =
        |inst: Inst| function[inst].reg_masks().any(|mask| !mask.preserves(target, reg));
    let (previous, next) = match position {
        Position::Before(inst) => (function.previous(inst), Some(inst)),
        Position::End(block) => (function.insts_backward(block).next(), None),
    };
    let walk = |first, step: fn(&Function, Inst) -> Option<Inst>| {
        std::iter::successors(first, move |&inst| step(function, inst))
            .filter(|&inst| !function[inst].has_no_slot())
    };

    let mut later = walk(next, Function::next);
    for inst in later.by_ref().take(LOOK_AHEAD) {
        if function[inst].uses().filter(overlaps).any(RegOperand::reads) {
            return false;
        }
        if is_clobbered(inst) || function[inst].defs().any(|def| def.reg == reg.into()) {
            return true;
        }
    }
    if later.next().is_none() {
        let mut live = LiveUnits::new(target);
        live.add_live_outs(function, block);
        return !live.overlaps(reg);
    }

    let mut earlier = walk(previous, Function::previous);
    for inst in earlier.by_ref().take(LOOK_AHEAD) {
        if let Some(def) = function[inst].defs().find(overlaps) {
            return def.is_dead();
        }
        if is_clobbered(inst) {
            return true;
        }
        if let Some(read) = function[inst].uses().find(overlaps) {
            return read.is_killed();
        }
    }
    earlier.next().is_none()
        && !function[block].live_ins.iter().any(|live_in| target.regs_overlap(reg, live_in.reg))
}
