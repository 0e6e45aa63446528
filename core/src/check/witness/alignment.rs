//! Runs whose accesses are less aligned than their memory operands say.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::promises::meetings;
use super::recording::Recording;
use crate::exec::lower::Lowered;
use crate::exec::run::{Access, End, Run};
use crate::mir::Function;

/// An access is at most this far from the pointer that it is made through, for this purpose.
const NEAR_BYTES: u128 = 256;

/// Where memory operands are wrong about alignment, a pass may have picked an instruction that
/// faults, or counted on the low bits of the pointer, or on two fields not overlapping in part.
pub fn rests_on_misalignment(lowered: &Lowered, recordings: &[Recording; 2]) -> bool {
    let function = lowered.programs[0].function;
    let (addresses, insts): (BTreeSet<_>, FxHashSet<_>) = misaligned(function, &recordings[0].run)
        .map(|it| (u128::from(it.address), it.inst))
        .unzip();
    let is_askew = |[a, b]: [&Access; 2]| {
        let unit = alignment(function, a).min(alignment(function, b));
        (insts.contains(&a.inst) || insts.contains(&b.inst))
            && a.address.abs_diff(b.address) % unit != 0
    };
    let overlap = || meetings(&recordings[0].run, false).into_iter().any(is_askew);
    let is_pointer = |value: u128| {
        let next = addresses.range(value.saturating_sub(NEAR_BYTES)..).next();
        next.is_some_and(|it| it.abs_diff(value) <= NEAR_BYTES)
    };
    let masks =
        |side: usize| recordings[side].inputs_of_logic(&lowered.programs[side]).any(is_pointer);
    !addresses.is_empty()
        && (matches!(recordings[1].run.end, End::Fault(_)) || masks(0) || masks(1) || overlap())
}

/// `value` rounded down, if it may be the pointer of a misaligned access.
pub fn realigned(function: &Function, run: &Run, value: u128) -> Option<u128> {
    let near =
        misaligned(function, run).filter(|it| value.abs_diff(it.address.into()) <= NEAR_BYTES);
    Some(value - value % u128::from(near.map(|it| alignment(function, it)).max()?))
}

/// The first access of each instruction that has none as aligned as it states.
fn misaligned<'r>(function: &Function, run: &'r Run) -> impl Iterator<Item = &'r Access> {
    let by_inst = run.accesses.chunk_by(|a, b| a.inst == b.inst);
    let is_off = |it: &Access| !it.address.is_multiple_of(alignment(function, it));
    by_inst.filter(move |all| all.iter().all(is_off)).map(|all| &all[0])
}

fn alignment(function: &Function, access: &Access) -> u64 {
    function[access.inst].memory.iter().map(|it| it.alignment()).min().unwrap_or(1).max(1)
}
