//! Groups of values that flow into one another, and so must stay in one register.
//!
//! In LLVM: `ConnectedVNInfoEqClasses`.

use std::collections::BTreeSet;

use petgraph::unionfind::UnionFind;

use super::live_range::{LiveInterval, LiveRange, Segment, SubRange, ValueNumber};
use super::slots::Slots;
use crate::mir::{Function, Inst};

/// The pairs of values that are connected: a PHI value with its inputs, and a def with the value
/// that is live up to it, which it may be modifying.
pub fn connections(
    function: &Function,
    slots: &Slots,
    range: &LiveRange,
) -> Vec<(ValueNumber, ValueNumber)> {
    let mut pairs = Vec::new();
    for value in range.values() {
        let def = range.def(value);
        if def.is_base() {
            pairs.extend(phi_inputs(function, slots, range, value).map(|input| (value, input)));
        } else {
            pairs.extend(range.value_before(def).map(|earlier| (value, earlier)));
        }
    }
    pairs
}

/// The instructions whose result `value` may be, looking through PHI values.
pub fn reaching_defs(
    function: &Function,
    slots: &Slots,
    range: &LiveRange,
    value: ValueNumber,
) -> BTreeSet<Inst> {
    let (mut pending, mut seen) = (vec![value], BTreeSet::new());
    while let Some(value) = pending.pop() {
        if seen.insert(value) {
            pending.extend(phi_inputs(function, slots, range, value));
        }
    }
    seen.into_iter().filter_map(|value| slots.inst_at(range.def(value))).collect()
}

/// The values that meet in a PHI value. Any other value has none.
pub fn phi_inputs(
    function: &Function,
    slots: &Slots,
    range: &LiveRange,
    value: ValueNumber,
) -> impl Iterator<Item = ValueNumber> {
    let def = range.def(value);
    let predecessors =
        if def.is_base() { function[slots.block_at(def)].predecessors() } else { &[] };
    predecessors.iter().filter_map(|&block| range.value_before(slots.end(block)))
}

/// A group number for each element, counting in the order in which the groups first appear.
pub struct Groups {
    pub numbers: Vec<usize>,
    pub count: usize,
}

impl Groups {
    pub fn new(sets: UnionFind<usize>) -> Self {
        let mut numbers = sets.into_labeling();
        let mut number_of_root = vec![None; numbers.len()];
        let mut count = 0;
        for label in &mut numbers {
            *label = *number_of_root[*label].get_or_insert_with(|| {
                count += 1;
                count - 1
            });
        }
        Self { numbers, count }
    }

    pub fn of_values(function: &Function, slots: &Slots, range: &LiveRange) -> Self {
        let mut sets = UnionFind::new(range.defs.len());
        for (a, b) in connections(function, slots, range) {
            sets.union(a.index(), b.index());
        }
        Self::new(sets)
    }
}

/// Deals the range's values out to `count` ranges.
pub fn split_range(
    range: &LiveRange,
    count: usize,
    group_of: impl Fn(ValueNumber) -> usize,
) -> Vec<LiveRange> {
    let mut parts = vec![LiveRange::default(); count];
    let deal = |value| {
        let defs = &mut parts[group_of(value)].defs;
        defs.push(range.def(value));
        ValueNumber(defs.len() as u32 - 1)
    };
    let new_numbers: Vec<ValueNumber> = range.values().map(deal).collect();
    for segment in &range.segments {
        parts[group_of(segment.value)]
            .push(Segment { value: new_numbers[segment.value.index()], ..*segment });
    }
    parts
}

/// One interval for each group of the main range's values.
pub fn split_interval(interval: &LiveInterval, groups: &Groups) -> Vec<LiveInterval> {
    let mains = split_range(&interval.main, groups.count, |value| groups.numbers[value.index()]);
    let mut parts: Vec<LiveInterval> =
        mains.into_iter().map(|main| LiveInterval { main, subranges: Vec::new() }).collect();
    for SubRange { lanes, range } in &interval.subranges {
        let group_of = |value| {
            interval.main.value_at(range.def(value)).map_or(0, |main| groups.numbers[main.index()])
        };
        for (part, range) in parts.iter_mut().zip(split_range(range, groups.count, group_of)) {
            if !range.is_empty() {
                part.subranges.push(SubRange { lanes: *lanes, range });
            }
        }
    }
    parts
}
