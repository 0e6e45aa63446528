//! Sizes, alignments and overlaps.

use crate::check::symbols::number;
use crate::exec::program::{Program, Step};
use crate::mir::{Function, Inst, MemOperand, Pointer};

/// Whether a stack object that both sides have is smaller, or less aligned, in *after*.
pub fn has_shrunk_object(functions: [&Function; 2]) -> bool {
    let objects = |side: usize| {
        functions[side].stack.values().filter(|it| !it.is_fixed && !it.is_spill_slot())
    };
    let is_less =
        |new: Option<u64>, old: Option<u64>| new.zip(old).is_some_and(|(new, old)| new < old);
    objects(0).any(|old| {
        let new = objects(1).find(|new| number(functions, new) == number(functions, old));
        new.filter(|new| !new.is_dead).is_some_and(|new| {
            is_less(new.size(), old.size()) || is_less(new.alignment(), old.alignment())
        })
    })
}

pub fn has_looser_constant(functions: [&Function; 2]) -> bool {
    let [old, new] = functions.map(|function| {
        let pool = function.data.constant_pool.iter().flat_map(|pool| pool.values());
        let mut alignments = rustc_hash::FxHashMap::<&str, u64>::default();
        for (text, bytes) in pool.filter_map(|it| Some((&*it.text, it.alignment?))) {
            alignments.entry(text).and_modify(|least| *least = bytes.min(*least)).or_insert(bytes);
        }
        alignments
    });
    new.iter().any(|(text, bytes)| old.get(text).is_some_and(|old| bytes < old))
}

pub fn misaligned(program: &Program) -> Vec<Inst> {
    let function = program.function;
    let is_misaligned = |step: &Step, inst: Inst| {
        // Of merged accesses, the first is the best aligned.
        let of_program =
            function[inst].memory.iter().filter(|it| !matches!(it.pointer, Pointer::Pseudo(_)));
        let stated = of_program.map(MemOperand::alignment).max()?;
        let limit = function.isa().strict_alignment(&function.subtarget, &function[inst]);
        Some(stated < u64::from(limit.min(step.accessed_bytes())))
    };
    let steps = program.steps();
    steps
        .filter_map(|step| step.inst.filter(|&inst| is_misaligned(step, inst) == Some(true)))
        .collect()
}

/// To the meanings both read all before they write.
pub fn has_lost_memmove(functions: [&Function; 2]) -> bool {
    let counts = |prefix| {
        functions.map(|function| {
            let is_named = |&it: &Inst| function[it].name(function.target()).starts_with(prefix);
            let accesses = function.all_insts().filter(|&it| !function[it].memory.is_empty());
            accesses.filter(is_named).count()
        })
    };
    matches!(counts("G_MEMMOVE"), [old, new] if new < old)
        && matches!(counts("G_MEMCPY"), [old, new] if new > old)
}
