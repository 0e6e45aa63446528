//! Which instructions with no meaning a pass has left alone.
//!
//! A witness may take those for arbitrary functions. It may not take any other so: the `OR` that a
//! pass made of a `COPY` is no arbitrary function, although both sides have an `OR` elsewhere.

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::names;
use crate::check::placement::lowers_frame;
use crate::exec::lower::{Lowered, saves_as_c_does};
use crate::exec::program::Program;
use crate::exec::run::Run;
use crate::exec::seeds::digest;
use crate::isa::{branches, spelling};
use crate::mir::{Function, Inst, InstFlags, RegFlags};
use crate::targets::OpcodeTrait::{Call, MayLoad, MayStore, SideEffects};
use crate::targets::PhysReg;

/// For each side, those that the pass may have added, removed, rewritten or moved past an access.
pub fn touched(programs: [&Program; 2]) -> [FxHashSet<Inst>; 2] {
    let listed = programs.map(listed);
    let mut balances: FxHashMap<u64, i64> = FxHashMap::default();
    for (entries, sign) in listed.iter().zip([1, -1]) {
        entries.iter().for_each(|entry| *balances.entry(entry.key).or_default() += sign);
    }
    let [before, after] =
        listed.each_ref().map(|it| it.iter().filter(|it| it.acts).map(|it| it.key));
    let is_reordered = !before.eq(after);
    listed.each_ref().map(|entries| {
        let is_touched = |it: &&Entry| match it.has_meaning {
            true => balances[&it.key] < 0,
            false => balances[&it.key] != 0 || (it.acts && is_reordered),
        };
        entries.iter().filter(is_touched).map(|it| it.inst).collect()
    })
}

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
    let has_shadow_stack = lowered.storage.written.iter().any(|it| convention.globals.contains(it))
        || pushes_elsewhere(lowered);
    let is_assumed = convention.is_assumed
        || spelling::shares_frame_with_unwinder(before)
        || unwinds_past_pop(lowered)
        || before.blocks().any(|it| before[it].is_funclet_entry())
        || (lowers_frame(lowered)
            && (has_shadow_stack || !saves_as_c_does(before) || calls.any(pops)));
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

/// Whether the prologue pushes through another register than the stack pointer.
fn pushes_elsewhere(lowered: &Lowered) -> bool {
    let (after, pointer) = (lowered.programs[1].function, lowered.storage.convention.stack_pointer);
    after.all_insts().any(|inst| {
        let written_back = after[inst].reg(0).filter(|_| after[inst].use_tied_to(0).is_some());
        after[inst].flags.contains(InstFlags::FRAME_SETUP)
            && after.is(inst, MayStore)
            && written_back.is_some_and(|it| it.reg.phys() != pointer)
    })
}

struct Entry {
    inst: Inst,
    /// The same for two instructions that differ only in their registers.
    key: u64,
    /// Whether its place among the others like it matters.
    acts: bool,
    /// It has one, but may not run exactly, as some floating-point work. Only more of it is suspect.
    has_meaning: bool,
}

fn listed(program: &Program) -> Vec<Entry> {
    let (function, target) = (program.function, program.function.target());
    let unmodelled: FxHashSet<Inst> = program.unmodelled.iter().copied().collect();
    let entries = program.steps().filter_map(|step| {
        let (inst, name) = (step.inst?, names(step).next()?);
        let has_meaning = !unmodelled.contains(&inst);
        // Two branches whose opposites are not known may each have become the other.
        let is_rigid = branches::inverted(target, &function[inst]).is_none();
        let destination = branches::destination(&function[inst]).filter(|_| is_rigid);
        let destination = destination.map(|block| function[block].written_number);
        let acts = [MayLoad, MayStore, SideEffects].into_iter().any(|it| function.is(inst, it));
        Some(Entry {
            inst,
            key: digest((name, destination, (!has_meaning).then(|| state_reads(function, inst)))),
            acts: acts && !has_meaning,
            has_meaning,
        })
    });
    entries.collect()
}

/// How many fixed registers it reads beside its explicit operands. A pass may add one only to keep that alive.
fn state_reads(function: &Function, inst: Inst) -> usize {
    let physical = |is_implicit: bool| {
        let operands = function[inst].regs().filter(move |it| it.is_implicit() == is_implicit);
        operands
            .filter(move |it| {
                !is_implicit || (it.is_use() && !it.flags.contains(RegFlags::RENAMABLE))
            })
            .filter_map(|it| it.reg.phys())
    };
    let is_apart =
        |&reg: &PhysReg| !physical(false).any(|it| function.target().regs_overlap(it, reg));
    physical(true).filter(is_apart).count()
}
