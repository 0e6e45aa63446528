//! Whether a run does what the MIR says of it, mostly in memory operands. A pass may rely on that.

use lanescope_protocol::check::Side;
use rustc_hash::{FxHashMap, FxHashSet};

use super::places::Places;
use super::races::{enters_critical_section, loads_torn_store};
use super::recording::Recording;
use crate::check::aliasing::Aliasing;
use crate::exec::lower::Lowered;
use crate::exec::program::Program;
use crate::exec::run::{Access, Run};
use crate::isa::conditions::Quirk;
use crate::isa::meanings::Meanings;
use crate::meaning::mask;
use crate::mir::{Function, Inst, InstFlags, MemOperand};
use crate::targets::OpcodeTrait;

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
        || runs.iter().any(loads_torn_store)
        || runs.iter().zip(&lowered.programs).any(|(run, it)| overwrites_saves(it.function, run))
        || runs.iter().any(|run| wraps_round(lowered, run))
        || meetings(&runs[0], false).iter().any(|pair| {
            let insts = pair.map(|it| it.inst);
            let is_race = pair[0].thread != pair[1].thread && pair[0].is_store != pair[1].is_store;
            (is_race || may_be_apart(&insts)) && places.differ_for(insts)
        })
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

fn overlaps(run: &Run, is_in_frame: bool) -> Vec<[Inst; 2]> {
    meetings(run, is_in_frame).into_iter().map(|pair| pair.map(|it| it.inst)).collect()
}

/// For each two instructions that meet at a byte which one of them stores, the first time that they do.
pub fn meetings(run: &Run, is_in_frame: bool) -> Vec<[&Access; 2]> {
    let mut by_word: FxHashMap<u64, Vec<&Access>> = FxHashMap::default();
    let (mut pairs, mut seen) = (Vec::new(), FxHashSet::default());
    for access in run.accesses.iter().filter(|it| it.is_in_frame == is_in_frame) {
        for word in access.address / 16..=(access.end() - 1) / 16 {
            let earlier = by_word.entry(word).or_default();
            for other in earlier.iter().filter(|it| access.is_store || it.is_store) {
                let key = [other.inst.min(access.inst), other.inst.max(access.inst)];
                if other.address < access.end() && access.address < other.end() && seen.insert(key)
                {
                    pairs.push([*other, access]);
                }
            }
            if earlier.iter().all(|it| (it.inst, it.address) != (access.inst, access.address)) {
                earlier.push(access);
            }
        }
    }
    pairs
}
