//! The first event of *after* that *before* does not allow, on one run.

use crate::exec::memory::Change;
use crate::exec::program::{EventKind, Role};
use crate::exec::run::{End, Observation, Run, Seen};
use crate::meaning::{Bits, MAX_BITS};

/// The number of the event, and the thread in which it differs.
pub fn first_difference(before: &Run, after: &Run) -> Option<(usize, usize)> {
    for (event, ours) in before.observations.iter().enumerate() {
        let Some(theirs) = after.observations.get(event) else {
            return matches!(after.end, End::Fault(_)).then_some((event, 0));
        };
        if (ours.kind, &ours.name) != (theirs.kind, &theirs.name) {
            // Passes add and drop waits and fences, after which the events no longer pair up.
            let is_call_or_return = |it: &Observation| {
                matches!(it.kind, EventKind::Call | EventKind::TailCall | EventKind::Return)
            };
            return (is_call_or_return(ours) && is_call_or_return(theirs)).then_some((event, 0));
        }
        let in_memory = || stores_differ([&ours.changes, &theirs.changes]).then_some(0);
        if let Some(thread) = differing_thread(ours, theirs).or_else(in_memory) {
            return Some((event, thread));
        }
    }
    None
}

/// Whether *before* defines a bit that *after* does not have.
fn is_lost(before: Bits, after: Bits) -> bool {
    !before.unknown & (after.unknown | before.value ^ after.value) != 0
}

fn differing_thread(ours: &Observation, theirs: &Observation) -> Option<usize> {
    let mut operands = theirs.inputs.iter().filter(|it| it.role == Role::Operand);
    ours.inputs.iter().find_map(|seen| {
        let other = match seen.role {
            Role::Operand => operands.next()?,
            role => theirs.inputs.iter().find(|it| it.role == role)?,
        };
        let is_kept = matches!(seen.role, Role::Preserved(_) | Role::ReturnAddress);
        // Lowering the frame moves the stack pointer at calls.
        if is_kept && (ours.kind == EventKind::Call || seen.is_damaged || !other.is_damaged) {
            return None;
        }
        (0..seen.threads.len().max(other.threads.len())).find(|&it| differs(seen, other, it))
    })
}

fn differs(ours: &Seen, theirs: &Seen, thread: usize) -> bool {
    let [before, after] = [ours, theirs].map(|it| &it.threads[thread.min(it.threads.len() - 1)]);
    let bits = before.bits().min(after.bits());
    // A value that all threads share is not missed in one that is off.
    let is_shared = ours.threads.len() < theirs.threads.len();
    (0..bits).step_by(MAX_BITS as usize).any(|at| {
        let width = MAX_BITS.min(bits - at);
        let found = after.slice(at, width);
        is_lost(before.slice(at, width), found) && !(is_shared && found == Bits::undefined(width))
    })
}

/// A line that one side did not store to has there what it had earlier on the other.
fn stores_differ(changes: [&[Change]; 2]) -> bool {
    let now = |side: usize, change: &Change| {
        let own = changes[side].binary_search_by_key(&change.address, |it| it.address);
        own.map_or(change.earlier, |at| changes[side][at].now)
    };
    changes.into_iter().flatten().any(|change| is_lost(now(0, change), now(1, change)))
}
