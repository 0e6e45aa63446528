//! Sizes and alignments.

use rustc_hash::FxHashMap;

use crate::check::symbols::number;
use crate::exec::program::Step;
use crate::isa::meanings::Meanings;
use crate::mir::{Function, Inst, Pointer};

/// Whether a stack object that both sides have is smaller, or less aligned, in *after*.
pub fn has_shrunk_object(functions: [&Function; 2]) -> bool {
    let objects = |side: usize| functions[side].stack.values().filter(|it| !it.is_fixed);
    let is_less =
        |new: Option<u64>, old: Option<u64>| new.zip(old).is_some_and(|(new, old)| new < old);
    objects(0).filter(|it| !it.is_spill_slot()).any(|old| {
        let new = objects(1).find(|new| number(functions, new) == number(functions, old));
        new.filter(|new| !new.is_dead).is_some_and(|new| {
            is_less(new.size(), old.size()) || is_less(new.alignment(), old.alignment())
        })
    })
}

/// The caller placed it, so a pass cannot give it more.
pub fn has_realigned_argument(functions: [&Function; 2]) -> bool {
    let [old, new] = functions.map(|function| {
        let mut most = FxHashMap::<_, Option<u64>>::default();
        for object in function.stack.values().filter(|it| it.is_fixed && !it.is_spill_slot()) {
            let entry = most.entry(object.offset()).or_default();
            *entry = object.alignment().max(*entry);
        }
        most
    });
    new.iter().any(|(offset, new)| old.get(offset).is_some_and(|old| old.is_some() && new > old))
}

pub fn has_looser_constant(functions: [&Function; 2]) -> bool {
    let [old, new] = functions.map(|function| {
        let pool = function.data.constant_pool.iter().flat_map(|pool| pool.values());
        let mut alignments = FxHashMap::<&str, u64>::default();
        for (text, bytes) in pool.filter_map(|it| Some((&*it.text, it.alignment?))) {
            alignments.entry(text).and_modify(|least| *least = bytes.min(*least)).or_insert(bytes);
        }
        alignments
    });
    new.iter().any(|(text, bytes)| old.get(text).is_some_and(|old| bytes < old))
}

pub fn is_misaligned(function: &Function, inst: Inst, step: &Step) -> bool {
    let memory = &function[inst].memory;
    // The frame's layout aligns what has no pointer of the program.
    let Some(first) = memory.iter().find(|it| !matches!(it.pointer, Pointer::Pseudo(_))) else {
        return false;
    };
    // Of merged accesses, the lowest counts.
    let lowest = memory
        .iter()
        .filter(|it| it.pointer == first.pointer)
        .min_by_key(|it| it.offset)
        .unwrap_or(first);
    let limit = Meanings::of(function.target()).conditions.alignment(function, inst);
    lowest.alignment() < u64::from(limit.min(step.accessed_bytes()))
}
