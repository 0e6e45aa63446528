//! The first thing that the world outside sees of *after* and that *before* does not allow.

use super::doubts::Doubts;
use crate::exec::lower::Lowered;
use crate::exec::memory::{Change, LINE_BYTES};
use crate::exec::program::{EventKind, Role};
use crate::exec::run::{End, Observation, Run, Seen};
use crate::meaning::{Bits, Span};

const MAX_REORDERED: usize = 16;

pub struct Difference {
    /// The number of the observation, which is the same on both sides.
    pub observation: usize,
    pub thread: usize,
    pub what: What,
}

pub enum What {
    /// For each side, the input's position in the event, and the bit's in the input.
    Input {
        inputs: [usize; 2],
        bits: [u32; 2],
    },
    Memory {
        address: u64,
        bit: u32,
    },
    /// This input of *before* is in another register, or has another width.
    Operand {
        input: usize,
    },
    /// Something else happens here.
    Event,
    Fault,
}

impl Difference {
    pub fn is_at_probe(&self, before: &Run) -> bool {
        matches!(self.what, What::Input { .. })
            && before.observations[self.observation].kind == EventKind::Probe
    }
}

/// The bits that *before* defines, and *after* does not have.
pub fn lost(before: Bits, after: Bits) -> u128 {
    !before.unknown & (after.unknown | before.value ^ after.value)
}

/// With `is_partial`, the runs need not have ended.
pub fn first(
    lowered: &Lowered,
    [before, after]: [&Run; 2],
    doubts: &Doubts,
    is_partial: bool,
) -> Option<Difference> {
    if !is_partial && !matches!(after.end, End::Finished | End::Fault(_)) {
        return None;
    }
    for (observation, ours) in before.observations.iter().enumerate() {
        let found = |(what, thread)| Some(Difference { observation, thread, what });
        let Some(theirs) = after.observations.get(observation) else {
            // Running off a block's end is no better than a fault.
            let is_worse = matches!(after.end, End::Fault(_)) && ours.kind != EventKind::End;
            return found((What::Fault, 0)).filter(|_| is_worse);
        };
        if (ours.kind, &ours.name, ours.sees_memory)
            != (theirs.kind, &theirs.name, theirs.sees_memory)
        {
            return found((What::Event, 0)).filter(|_| doubts.allows_other_event([ours, theirs]));
        } else if let Some(difference) =
            inputs(lowered, [ours, theirs]).or_else(|| memory([&ours.changes, &theirs.changes]))
        {
            // The order of side effects that have no meaning is only feared to matter.
            let is_alike =
                |it: &Observation| it.name == ours.name && inputs(lowered, [ours, it]).is_none();
            let stores_later = |address: u64| {
                let later = [before, after].map(|it| it.observations[observation + 1..].iter());
                let mut changes = later
                    .into_iter()
                    .flat_map(|it| it.take(MAX_REORDERED))
                    .flat_map(|it| &it.changes);
                changes.any(|it| address.wrapping_sub(it.address) < LINE_BYTES)
            };
            let is_only_later = ours.kind == EventKind::SideEffect
                && match difference.0 {
                    What::Input { .. } => {
                        after.observations[observation..].iter().take(MAX_REORDERED).any(is_alike)
                    }
                    What::Memory { address, .. } => stores_later(address),
                    _ => false,
                };
            return found(difference).filter(|_| !is_only_later);
        }
    }
    None
}

fn inputs(lowered: &Lowered, [ours, theirs]: [&Observation; 2]) -> Option<(What, usize)> {
    let mut operands = theirs.inputs.iter().enumerate().filter(|it| it.1.role == Role::Operand);
    let spans = |seen: &Seen| match seen.role {
        Role::Passed(reg) => lowered.storage.file.known_spans(reg),
        _ => Default::default(),
    };
    let stack_pointer = lowered.storage.convention.stack_pointer.map(Role::Preserved);
    for (input, seen) in ours.inputs.iter().enumerate() {
        let other = match seen.role {
            Role::Operand => operands.next(),
            Role::Passed(_) => {
                let is_new = |it: &Seen| {
                    matches!(it.role, Role::Passed(_))
                        && !ours.inputs.iter().any(|own| overlap(&spans(own), &spans(it)).is_some())
                };
                let offered = theirs
                    .inputs
                    .iter()
                    .enumerate()
                    .filter_map(|(at, it)| Some((at, overlap(&spans(seen), &spans(it))?)));
                let mut offered = offered.peekable();
                if offered.peek().is_none()
                    && theirs.inputs.iter().any(is_new)
                    && has_defined_bits(seen)
                {
                    return Some((What::Operand { input }, 0));
                }
                let difference = offered.find_map(|(at, (offsets, bits))| {
                    values([(input, seen), (at, &theirs.inputs[at])], offsets, bits)
                });
                if difference.is_some() {
                    return difference;
                }
                continue;
            }
            // Lowering the frame moves the stack pointer, and what *before* damages it does not promise.
            role if Some(role) == stack_pointer && ours.kind == EventKind::Call => continue,
            // A prologue may keep a shadow stack in one.
            Role::Preserved(reg) if lowered.storage.convention.globals.contains(&reg) => continue,
            _ if seen.is_damaged && !is_mode(lowered, seen) => continue,
            role => theirs
                .inputs
                .iter()
                .enumerate()
                .find(|it| it.1.role == role)
                .filter(|it| it.1.is_damaged || seen.is_damaged),
        };
        let Some((at, other)) = other else { continue };
        let widths = [(0, seen), (1, other)]
            .map(|(side, it)| lowered.allocated_bits(side, it.operand.as_ref()?));
        if let Some(difference) =
            values([(input, seen), (at, other)], [0, 0], seen.threads[0].bits())
        {
            return Some(difference);
        } else if !widths.contains(&None)
            && widths[0] != widths[1]
            && has_defined_bits(seen)
            && other.operand.is_some_and(|it| it.reg.virt().is_some())
        {
            return Some((What::Operand { input }, 0));
        }
    }
    None
}

/// Whether a function may change it on purpose.
fn is_mode(lowered: &Lowered, seen: &Seen) -> bool {
    let convention = &lowered.storage.convention;
    let mut modes =
        convention.float_mode.iter().map(|it| it.0).chain(convention.wave.map(|it| it.mask));
    modes.any(|reg| seen.role == Role::Preserved(reg))
}

fn has_defined_bits(seen: &Seen) -> bool {
    seen.threads[0].0.iter().any(|&(value, bits)| value != Bits::undefined(bits))
}

/// Where the first bits that both have come in each, and how many there are.
fn overlap(ours: &[Span], theirs: &[Span]) -> Option<([u32; 2], u32)> {
    let placed = |spans: &[Span]| -> Vec<(u32, Span)> {
        spans
            .iter()
            .scan(0, |offset, &span| Some((std::mem::replace(offset, *offset + span.bits), span)))
            .collect()
    };
    if ours == theirs {
        return Some(([0, 0], crate::exec::storage::width(ours))).filter(|it| it.1 > 0);
    }
    placed(ours).into_iter().find_map(|(first, a)| {
        let (second, b) = placed(theirs).into_iter().find(|it| it.1.overlaps(a))?;
        let start = a.start.max(b.start);
        Some(([first + start - a.start, second + start - b.start], a.end().min(b.end()) - start))
    })
}

fn values(pair: [(usize, &Seen); 2], offsets: [u32; 2], bits: u32) -> Option<(What, usize)> {
    let threads = pair[0].1.threads.len().max(pair[1].1.threads.len());
    (0..threads).find_map(|thread| {
        let slice = |side: usize, at: u32| {
            let values = &pair[side].1.threads;
            values[thread.min(values.len() - 1)].slice(offsets[side] + at, 128.min(bits - at))
        };
        // A value that all threads share is not missed in one that is off.
        let is_off = pair[0].1.threads.len() == 1
            && threads > 1
            && slice(1, 0) == Bits::undefined(128.min(bits));
        let (at, lost) = (0..bits)
            .step_by(128)
            .map(|at| (at, lost(slice(0, at), slice(1, at)) & crate::meaning::mask(bits - at)))
            .find(|it| it.1 != 0 && !is_off)?;
        let bits = offsets.map(|offset| offset + at + lost.trailing_zeros());
        Some((What::Input { inputs: pair.map(|it| it.0), bits }, thread))
    })
}

/// A line that one side did not store to has there what it had earlier on the other.
fn memory(changes: [&[Change]; 2]) -> Option<(What, usize)> {
    let now = |side: usize, change: &Change| {
        let own = changes[side].binary_search_by_key(&change.address, |it| it.address);
        own.map_or(change.earlier, |at| changes[side][at].now)
    };
    let differing =
        changes.into_iter().flatten().map(|it| (it.address, lost(now(0, it), now(1, it))));
    let (line, lost) = differing.filter(|it| it.1 != 0).min()?;
    let bit = lost.trailing_zeros();
    Some((What::Memory { address: line + u64::from(bit / 8), bit: bit % 8 }, 0))
}
