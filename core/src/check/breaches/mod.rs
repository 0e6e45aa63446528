//! Rules that a pass can break although every value that the meanings give stays the same.

mod calls;
mod control;
mod memory;
mod poison;
mod relocations;
mod scratch;

use std::collections::BTreeMap;

use crate::exec::lower::{Lowered, saves_as_c_does};
use crate::exec::program::{EventKind, Program};
use crate::isa::meanings::Meanings;
use crate::mir::{Function, Inst};
use crate::targets::{PhysReg, RegSet};
use control::{goto_without_address, jump_through_other_table, unfit_for_delay_slot};
use memory::{has_looser_constant, has_realigned_argument, has_shrunk_object, is_misaligned};
use poison::{has_other_freezes, makes_logic_of_select};

/// An instruction of *after* with the end of a sentence about it, or else a whole sentence.
pub type Breach = (Option<Inst>, &'static str);

pub fn find(lowered: &Lowered) -> Vec<Breach> {
    let functions = [0, 1].map(|side| lowered.programs[side].function);
    let tables = functions.map(|it| &it.jump_tables);
    let has_other_tables = tables.iter().all(|it| !it.kind.is_empty() && !it.tables.is_empty())
        && tables[0].kind != tables[1].kind;
    let whole = [
        (
            has_shrunk_object(functions),
            "A stack object is smaller or less aligned than before the pass.",
        ),
        (
            matches!(functions.map(Function::max_call_frame_size), [Some(old), Some(new)] if new < old)
                && lowered.storage.convention.call_area.is_some(),
            "The calls have less room for their arguments than before the pass.",
        ),
        (
            functions[1].is_frame_lowered() && !saves_as_c_does(functions[0]),
            "It is not known which registers this calling convention hands back.",
        ),
        (
            lowered.is_for_other_cpu,
            "The code was made for another kind of processor. Name that with `-mcpu` and `-mattr`.",
        ),
        (
            has_realigned_argument(functions),
            "A fixed stack object claims more alignment than before the pass.",
        ),
        (
            lowered.storage.convention.float_mode
                != functions[1].isa().convention(functions[1]).float_mode,
            "The function starts in another floating-point mode than before the pass.",
        ),
        (
            control::has_asynchronous_pad(functions[1]),
            "No call leads to one of the landing pads, and a fault that unwinds has no model.",
        ),
        (has_looser_constant(functions), "A constant is less aligned than before the pass."),
        (
            functions.into_iter().any(control::has_annulled_slot),
            "A branch may skip its delay slot, and that has no model.",
        ),
        (
            functions.into_iter().any(relocations::has_deactivation),
            "The linker may drop an instruction with a `deactivation-symbol`, and that has no model.",
        ),
        (has_other_tables, "The jump tables have another kind of entry than before the pass."),
        (
            has_other_freezes(functions),
            "A `G_FREEZE` that may matter was added, dropped or bypassed, and freezing has no model.",
        ),
        (
            makes_logic_of_select(functions),
            "A `G_SELECT` became logic, which spreads poison from the arm that was not chosen.",
        ),
    ];
    let mut breaches = Vec::from_iter(whole.into_iter().filter(|it| it.0).map(|it| (None, it.1)));
    let mode = Meanings::of(functions[0].target()).conditions.changed_mode(functions);
    breaches.extend(mode.map(|words| (None, words)));
    let [old, new] = [0, 1].map(|side| unmet_conditions(&lowered.programs[side]));
    let grown =
        new.iter().filter(|(words, insts)| insts.len() > old.get(*words).map_or(0, Vec::len));
    breaches.extend(grown.map(|(&words, insts)| (insts.last().copied(), words)));
    let mut add = |[old, new]: [Option<Inst>; 2], words| {
        breaches.extend(new.filter(|_| old.is_none()).map(|inst| (Some(inst), words)));
    };
    let [old, new] = functions.map(|it| it.isa().predication_blocks(it));
    let has_blocks = old.iter().chain(&new).any(|it| it.exist);
    for (old, new) in old.iter().zip(&new).filter(|_| has_blocks) {
        add([old.misfit, new.misfit], "has another predicate than its block gives it.");
        // The pass that makes the first block of a kind must make them all.
        let excuse = old.stray.filter(|_| old.exist || !new.exist);
        add([excuse, new.stray], "has a predicate, and is in no block that gives it one.");
    }
    add(
        functions.map(jump_through_other_table),
        "jumps through a table that leads to other blocks than its own.",
    );
    add(
        functions.map(unfit_for_delay_slot),
        "is not alone in its delay slot, or names a register that the branch writes.",
    );
    add(functions.map(goto_without_address), "has a successor whose address is not taken.");
    if !functions[1].is_frame_lowered() {
        add(
            functions.map(calls::early_argument),
            "stores an argument before there is room for it.",
        );
    }
    add([None, control::unwinding_asm(functions[1])], "may unwind, and that has no model.");
    add(
        [None, relocations::of_other_kind(functions)],
        "has another kind of relocation than before the pass.",
    );
    add([None, unlisted_use(functions)], "does not list a register that sets its mode.");
    breaches.extend(scratch::breach(lowered));
    breaches
}

/// For two instructions that are one event: the end of a sentence about *after*'s.
pub fn of_pair(lowered: &Lowered, insts: [Inst; 2], kind: EventKind) -> Option<&'static str> {
    let function = lowered.programs[0].function;
    let (target, [old, new]) =
        (function.target(), [0, 1].map(|side| &lowered.programs[side].function[insts[side]]));
    if function.isa().access_strength(target, old) & !function.isa().access_strength(target, new)
        != 0
    {
        return Some("is less atomic, or orders less, than before the pass.");
    }
    if old.trailing("cfi-type") != new.trailing("cfi-type") {
        return Some("has another `cfi-type` than before the pass.");
    }
    (kind == EventKind::Call).then(|| calls::of_pair(lowered, insts))?
}

/// The instructions that the hardware may not run as their meanings say, by the reason.
fn unmet_conditions(program: &Program) -> BTreeMap<&'static str, Vec<Inst>> {
    let (function, mut found) = (program.function, BTreeMap::<_, Vec<_>>::new());
    let mut add = |words, inst| found.entry(words).or_default().push(inst);
    for step in program.steps() {
        if let Some(inst) = step.inst.filter(|&inst| is_misaligned(function, inst, step)) {
            add("needs more alignment than its memory operand states.", inst);
        }
    }
    for inst in control::falling_astray(function) {
        add("may go on into a block that is no successor of its own.", inst);
    }
    for (inst, words) in Meanings::of(function.target()).conditions.unmet(function) {
        add(words, inst);
    }
    found
}

/// An instruction of *after* that does not list a register which it reads, although others do by
/// now. Its meaning would take the register to be right.
fn unlisted_use(functions: [&Function; 2]) -> Option<Inst> {
    let [old, new] = functions.map(|function| {
        let uses = |inst: Inst| {
            let regs = function.isa().late_implicit_uses(function.target(), &function[inst]);
            regs.into_iter()
                .map(move |reg| (inst, reg, function[inst].uses().any(|it| it.reg == reg.into())))
        };
        Vec::from_iter(function.all_insts().flat_map(uses))
    });
    let regs = |uses: &[(Inst, PhysReg, bool)], are_listed| -> RegSet {
        uses.iter().filter(|it| it.2 == are_listed).map(|it| it.1).collect()
    };
    let (was_listed, was_unlisted, is_listed) =
        (regs(&old, true), regs(&old, false), regs(&new, true));
    let is_due = |reg| {
        if was_listed.contains(reg) { !was_unlisted.contains(reg) } else { is_listed.contains(reg) }
    };
    new.iter().find(|it| !it.2 && is_due(it.1)).map(|it| it.0)
}
