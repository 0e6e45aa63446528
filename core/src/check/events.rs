//! Pairing the observable instructions of one node of the product graph.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use super::aliasing;
use super::budget::{Budget, Exhausted};
use super::program::{Effect, Operation, Program, Signature};
use crate::mir::{Inst, MemOperand};

pub type Event<'a> = &'a Operation;

#[derive(Clone, Copy)]
pub enum Mismatch {
    /// The two sides do not branch alike. These are their last events.
    Control([Option<Inst>; 2]),
    /// Events of either side that the other lacks. At least one is present.
    Unpaired([Option<Inst>; 2]),
    /// Two events of *after*, of which the first used to follow the second.
    Reordered { first: Inst, second: Inst, is_forbidden: bool },
}

impl Mismatch {
    pub fn of_control(before: &[Event], after: &[Event]) -> Self {
        Self::Control([before, after].map(|events| events.last().map(|event| event.inst)))
    }
}

#[derive(Default)]
pub struct Pairing {
    /// For each event of *after*, the number of its counterpart among those of *before*.
    pub counterparts: Vec<usize>,
    /// Some stores were paired by their order alone, which the pass may have changed.
    pub is_guess: bool,
}

pub fn pair(
    programs: &[Program; 2],
    events: [&[Event]; 2],
    budget: &mut Budget,
) -> Result<Result<Pairing, Mismatch>, Exhausted> {
    let pairing = match by_signature(programs, events) {
        Ok(pairing) => pairing,
        Err(mismatch) => return Ok(Err(mismatch)),
    };
    let counterparts = &pairing.counterparts;
    if counterparts.is_sorted() {
        return Ok(Ok(pairing));
    }
    let [before, after] = events;
    // `collect` would bring another copy of the sort into the page's download.
    let mut waiting = BTreeSet::new();
    waiting.extend(0..before.len());
    for (&event, &number) in after.iter().zip(counterparts) {
        waiting.remove(&number);
        for &overtaken in waiting.range(..number) {
            budget.spend(1)?;
            let pair = [before[overtaken], before[number]];
            let is_ordered = pair.iter().all(|event| event.effect != Effect::Store);
            if is_ordered || !aliasing::are_independent(programs[0].function, pair) {
                let second = counterparts.iter().position(|&other| other == overtaken);
                return Ok(Err(Mismatch::Reordered {
                    first: event.inst,
                    second: second.map_or(event.inst, |second| after[second].inst),
                    is_forbidden: is_ordered && !pair.iter().any(|event| event.is_opaque),
                }));
            }
        }
    }
    Ok(Ok(pairing))
}

fn by_signature(programs: &[Program; 2], events: [&[Event]; 2]) -> Result<Pairing, Mismatch> {
    let [before, after] = events;
    let mut is_guess = false;
    let mut counterparts: Vec<Option<usize>> = vec![None; after.len()];
    let mut is_paired = vec![false; before.len()];
    // Stores may have changed places, and their memory operands tell which is which.
    for uses_memory in [true, false] {
        let memory = |side: usize, event: Event| match event.effect {
            Effect::Store if uses_memory => &programs[side].function[event.inst].memory[..],
            _ => &[],
        };
        let mut queues: FxHashMap<(Signature, &[MemOperand]), VecDeque<usize>> =
            FxHashMap::default();
        for (number, &event) in before.iter().enumerate().filter(|it| !is_paired[it.0]) {
            queues.entry((event.signature(), memory(0, event))).or_default().push_back(number);
        }
        is_guess |= !uses_memory && queues.values().any(|queue| queue.len() > 1);
        for (&event, counterpart) in after.iter().zip(&mut counterparts).filter(|it| it.1.is_none())
        {
            let mut keys = event.forms.iter().map(|form| (form.signature, memory(1, event)));
            *counterpart = keys.find_map(|key| queues.get_mut(&key)?.pop_front());
            counterpart.iter().for_each(|&number| is_paired[number] = true);
        }
    }
    let lost = is_paired.iter().position(|is_paired| !is_paired).map(|number| before[number]);
    let added = counterparts.iter().position(Option::is_none).map(|number| after[number]);
    if lost.is_none() && added.is_none() {
        return Ok(Pairing {
            counterparts: counterparts.into_iter().flatten().collect(),
            is_guess,
        });
    }
    let branches = |events: &[Event]| -> Vec<Signature> {
        events.iter().filter(|it| it.effect == Effect::Branch).map(|it| it.signature()).collect()
    };
    Err(if branches(before) == branches(after) {
        Mismatch::Unpaired([lost, added].map(|event| event.map(|event| event.inst)))
    } else {
        Mismatch::of_control(before, after)
    })
}
