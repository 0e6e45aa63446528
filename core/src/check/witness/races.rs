//! Runs whose outcome depends on the order in which threads reach memory.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::exec::lower::Lowered;
use crate::exec::run::{Access, Run};

/// A plain access may move down past an acquiring load, and up past a releasing store. Only a
/// program with a race can tell.
pub fn enters_critical_section(lowered: &Lowered, runs: &[Run; 2]) -> bool {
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

/// Whether threads store to the byte by different instructions or from different addresses. Any of them may win.
pub fn is_raced_for(run: &Run, address: u64) -> bool {
    let has_byte = |it: &&Access| it.is_store && address.wrapping_sub(it.address) < it.bytes.into();
    let mut by_thread = FxHashMap::<usize, BTreeSet<_>>::default();
    for access in run.accesses.iter().filter(has_byte) {
        by_thread.entry(access.thread).or_default().insert((access.inst, access.address));
    }
    BTreeSet::from_iter(by_thread.into_values()).len() > 1
}

/// Whether it loads from where two threads' stores, by one instruction, overlap in part.
pub fn loads_torn_store(run: &Run) -> bool {
    let mut torn = BTreeSet::new();
    run.accesses.chunk_by(|a, b| a.inst == b.inst).any(|accesses| {
        let (mut stores, loads): (Vec<_>, Vec<&Access>) =
            accesses.iter().partition(|it| it.is_store);
        stores.sort_by_key(|it| it.address);
        for [low, high] in stores.array_windows().filter(|[low, high]| low.thread != high.thread) {
            torn.extend((high.address..low.end()).filter(|_| low.address != high.address));
        }
        loads.iter().any(|it| torn.range(it.address..it.end()).next().is_some())
    })
}
