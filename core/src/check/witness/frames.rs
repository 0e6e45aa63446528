//! Frames that work in ways which a run does not know, so that no witness may rest on them.

use rustc_hash::FxHashSet;

use crate::check::placement::lowers_frame;
use crate::exec::lower::{Lowered, saves_as_c_does};
use crate::exec::run::Run;
use crate::isa::spelling;
use crate::mir::{Function, Inst, InstFlags, RegOperand};
use crate::targets::OpcodeTrait::Call;
use crate::targets::PhysReg;

/// Whether the runs may differ only because they do not know how the target's frames work, or
/// those of funclets or another convention, or a shadow stack, or `eh_return` or `setjmp`, or what a lowered call pops.
pub fn rests_on_assumed_frame(lowered: &Lowered, runs: &[Run; 2], has_other_frame: bool) -> bool {
    let damage = |side: usize| {
        let seen = runs[side].observations.iter().flat_map(|it| &it.inputs);
        seen.filter(|it| it.is_damaged).map(|it| (it.role, &it.threads))
    };
    let (convention, before) = (&lowered.storage.convention, lowered.programs[0].function);
    let mut calls = before.all_insts().filter(|&it| before.is(it, Call));
    let pops = |call| convention.popped_by_callee(before, call) > 0;
    let has_further_state = || {
        lowered.storage.written.iter().any(|it| convention.globals.contains(it))
            || updates_callers_register(lowered)
            || reads_frame_pointer(lowered)
    };
    let is_assumed = convention.is_assumed
        || spelling::shares_frame_with_unwinder(before)
        || unwinds_past_pop(lowered)
        || before.blocks().any(|it| before[it].is_funclet_entry())
        || (lowers_frame(lowered)
            && (has_further_state() || !saves_as_c_does(before) || calls.any(pops)));
    is_assumed && (has_other_frame || !damage(0).eq(damage(1)))
}

/// Whether *after* pops a call's arguments only if it returns. If it does not, the unwinder pops them.
fn unwinds_past_pop(lowered: &Lowered) -> bool {
    let (after, pointer) = (lowered.programs[1].function, lowered.storage.convention.stack_pointer);
    let moves_stack = |inst: Inst| after[inst].defs().any(|it| it.reg.phys() == pointer);
    let invokes =
        after.blocks().filter(|&it| after[it].successors().any(|to| after[to].is_landing_pad()));
    let mut tails =
        invokes.flat_map(|it| after.insts_backward(it).take_while(|&it| !after.is(it, Call)));
    after.is_frame_lowered() && tails.any(moves_stack)
}

/// Whether the prologue changes in place what the caller left in another register than the stack
/// pointer, as when it pushes to a shadow stack or marks the frame pointer.
fn updates_callers_register(lowered: &Lowered) -> bool {
    let (after, pointer) = (lowered.programs[1].function, lowered.storage.convention.stack_pointer);
    after.all_insts().filter(|&it| after[it].flags.contains(InstFlags::FRAME_SETUP)).any(|inst| {
        let Some(reg) = after[inst]
            .reg(0)
            .filter(|it| it.is_def() && !it.is_implicit())
            .and_then(|it| it.reg.phys())
        else {
            return false;
        };
        let overlaps = |other: PhysReg| after.target().regs_overlap(other, reg);
        let mut earlier = std::iter::successors(after.previous(inst), |&it| after.previous(it));
        !pointer.is_some_and(overlaps)
            && after[inst].uses().any(|it| it.reads() && it.reg == reg.into())
            && !earlier.any(|it| after[it].defs().filter_map(|def| def.reg.phys()).any(overlaps))
    })
}

/// Whether *before* reads a register that only the prologue sets, as `__builtin_frame_address` does.
fn reads_frame_pointer(lowered: &Lowered) -> bool {
    let [before, after] = [0, 1].map(|side| lowered.programs[side].function);
    let units = |reg: PhysReg| before.target().units(reg);
    let operands = |function: &Function, is_wanted: fn(&RegOperand) -> bool| {
        let all = function.all_insts().flat_map(|it| function[it].regs());
        let wanted = all.filter(|it| is_wanted(it) && !it.is_implicit());
        FxHashSet::from_iter(wanted.filter_map(|it| it.reg.phys()).flat_map(units))
    };
    let live_ins = before.blocks().flat_map(|it| &before[it].live_ins).map(|it| it.reg);
    let defined =
        before.all_insts().flat_map(|it| before[it].defs()).filter_map(|it| it.reg.phys());
    let given = live_ins.chain(defined).chain(lowered.storage.convention.stack_pointer);
    let given = FxHashSet::from_iter(given.flat_map(units));
    let set = operands(after, RegOperand::is_def);
    operands(before, RegOperand::reads).difference(&given).any(|unit| set.contains(unit))
}
