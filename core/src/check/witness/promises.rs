//! Whether a run does what the MIR says of it, mostly in memory operands. A pass may rely on that.

use std::collections::BTreeSet;

use lanescope_protocol::check::Side;
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Places;
use super::recording::Recording;
use crate::check::aliasing::Aliasing;
use crate::exec::lower::Lowered;
use crate::exec::program::Program;
use crate::exec::run::{Access, End, Run};
use crate::isa::conditions::Quirk;
use crate::isa::meanings::Meanings;
use crate::meaning::mask;
use crate::mir::{Function, Inst, InstFlags, MemOperand};
use crate::targets::OpcodeTrait;

/// An access is at most this far from the pointer that it is made through, for this purpose.
const NEAR_BYTES: u128 = 256;

/// Where memory operands are wrong about alignment, a pass may have picked an instruction that
/// faults, or counted on the low bits of the pointer.
pub fn rests_on_misalignment(lowered: &Lowered, recordings: &[Recording; 2]) -> bool {
    let function = lowered.programs[0].function;
    let by_inst = recordings[0].run.accesses.chunk_by(|a, b| a.inst == b.inst);
    let misaligned = by_inst.filter(|accesses| {
        let alignment = function[accesses[0].inst].memory.iter().map(|it| it.alignment()).min();
        alignment.is_some_and(|bytes| accesses.iter().all(|it| it.address % bytes.max(1) != 0))
    });
    let addresses = BTreeSet::from_iter(misaligned.map(|it| u128::from(it[0].address)));
    let is_pointer = |value: u128| {
        let next = addresses.range(value.saturating_sub(NEAR_BYTES)..).next();
        next.is_some_and(|it| it.abs_diff(value) <= NEAR_BYTES)
    };
    let masks =
        |side: usize| recordings[side].inputs_of_logic(&lowered.programs[side]).any(is_pointer);
    !addresses.is_empty()
        && (matches!(recordings[1].run.end, End::Fault(_)) || masks(0) || masks(1))
}

/// Whether the run goes on past a trap or a call that does not return.
pub fn passes_unreachable(program: &Program, recording: &Recording) -> bool {
    let conditions = &Meanings::of(program.function.target()).conditions;
    let mut ran = recording.moments.iter().filter_map(|it| program.step(it.position)?.inst);
    ran.any(|inst| conditions.has(program.function[inst].opcode, Quirk::Unreachable))
}

pub fn are_kept(lowered: &Lowered, aliasing: &Aliasing, places: &Places, runs: &[Run; 2]) -> bool {
    let may_be_apart =
        |insts: &[Inst; 2]| aliasing.may_be_apart(insts.map(|it| (Side::Before, it)));
    let reads_invariant = |it: &Access| {
        !it.is_in_frame && !it.is_store && aliasing.is_invariant((Side::Before, it.inst))
    };
    if (runs[0].has_renewed_memory && runs[0].accesses.iter().any(reads_invariant))
        || enters_critical_section(lowered, runs)
        || runs[0].has_left_alloca
        || runs.iter().zip(&lowered.programs).any(|(run, it)| overwrites_saves(it.function, run))
        || runs.iter().any(|run| wraps_round(lowered, run))
        || overlaps(&runs[0], false).iter().any(|it| may_be_apart(it) && places.differ_for(*it))
    {
        return false;
    }
    // In the frame, one place has many names. An index or a size that is out of bounds shows only
    // when the pass has turned such a pair round.
    let operands = |side: usize, insts: [Inst; 2]| -> [&[MemOperand]; 2] {
        insts.map(|it| &lowered.programs[side].function[it].memory[..])
    };
    let theirs: FxHashSet<_> =
        overlaps(&runs[1], true).into_iter().map(|it| operands(1, it)).collect();
    !overlaps(&runs[0], true).iter().any(|insts| {
        let [first, second] = operands(0, *insts);
        first != second && theirs.contains(&[second, first]) && may_be_apart(insts)
    })
}

/// A plain access may move down past an acquiring load, and up past a releasing store. Only a
/// program with a race can tell.
fn enters_critical_section(lowered: &Lowered, runs: &[Run; 2]) -> bool {
    // For each atomic access: whether it loads and stores, and how many plain bytes were loaded and stored before.
    let atomics = |side: usize| {
        let (function, mut bytes) = (lowered.programs[side].function, [0u64; 2]);
        runs[side].accesses.chunk_by(|a, b| a.inst == b.inst).filter_map(move |accesses| {
            if function[accesses[0].inst].memory.iter().all(|it| it.atomic.is_empty()) {
                for access in accesses.iter().filter(|it| !it.is_in_frame) {
                    bytes[usize::from(access.is_store)] += u64::from(access.bytes);
                }
                return None;
            }
            Some(([false, true].map(|kind| accesses.iter().any(|it| it.is_store == kind)), bytes))
        })
    };
    atomics(0).zip(atomics(1)).any(|((kinds, before), (_, after))| {
        before.iter().zip(&after).any(|(before, after)| match kinds {
            [true, false] => after < before,
            [false, true] => after > before,
            _ => false,
        })
    })
}

/// An `alloca` of no size, or a negative one, leaves the stack pointer at what the prologue has saved.
fn overwrites_saves(function: &Function, run: &Run) -> bool {
    let is_prologue = |inst: Inst| function[inst].flags.contains(InstFlags::FRAME_SETUP);
    function.has_variable_sized_objects()
        && overlaps(run, true).into_iter().any(|[first, second]| {
            is_prologue(first) && !is_prologue(second) && function.is(second, OpcodeTrait::MayStore)
        })
}

/// No object lies across the end of the address space.
fn wraps_round(lowered: &Lowered, run: &Run) -> bool {
    let last = mask(lowered.storage.convention.pointer_bits);
    run.accesses.iter().any(|it| u128::from(it.address) + u128::from(it.bytes) > last + 1)
}

/// Whether threads store to the byte by different instructions or from different addresses. Any of them may win.
pub fn is_raced_for(run: &Run, address: u64) -> bool {
    let has_byte = |it: &&Access| it.is_store && address.wrapping_sub(it.address) < it.bytes.into();
    let mut by_thread = FxHashMap::<usize, BTreeSet<_>>::default();
    for access in run.accesses.iter().filter(has_byte) {
        by_thread.entry(access.thread).or_default().insert((access.inst, access.address));
    }
    BTreeSet::from_iter(by_thread.into_values()).len() > 1
}

/// The pairs of instructions that meet at a byte which one of them stores, in their first order.
fn overlaps(run: &Run, is_in_frame: bool) -> Vec<[Inst; 2]> {
    let mut by_word: FxHashMap<u64, Vec<&Access>> = FxHashMap::default();
    let (mut pairs, mut seen) = (Vec::new(), FxHashSet::default());
    let end = |access: &Access| access.address.saturating_add(access.bytes.into());
    for access in run.accesses.iter().filter(|it| it.is_in_frame == is_in_frame) {
        for word in access.address / 16..=(end(access) - 1) / 16 {
            let earlier = by_word.entry(word).or_default();
            for other in earlier.iter().filter(|it| access.is_store || it.is_store) {
                let key = [other.inst.min(access.inst), other.inst.max(access.inst)];
                if other.address < end(access) && access.address < end(other) && seen.insert(key) {
                    pairs.push([other.inst, access.inst]);
                }
            }
            if earlier.iter().all(|it| (it.inst, it.address) != (access.inst, access.address)) {
                earlier.push(access);
            }
        }
    }
    pairs
}
