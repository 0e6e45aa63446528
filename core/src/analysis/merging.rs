//! The live range of two joined registers, from the ranges that they had apart.
//!
//! Where a join only deletes copies, that is the union of the two, and it costs a step for each
//! segment instead of one for each block. In any other case there is no answer here, and the range
//! is computed from the operands.
//!
//! In LLVM: `LiveRange::join`.

use smallvec::{SmallVec, smallvec};

use super::components::phi_inputs;
use super::intervals::Computed;
use super::live_range::{LiveInterval, LiveRange, Segment, ValueNumber};
use super::slots::{Slot, Slots};
use crate::mir::Function;
use crate::targets::{LaneMask, SubIndex, Target};

/// Most ranges have few values.
type PerValue<T> = SmallVec<[T; 16]>;

/// One of the two registers as it was before the join, with the lanes that it has in the joined one.
pub struct Former {
    interval: LiveInterval,
    /// Its lanes, if it has no subranges.
    whole: Option<LaneMask>,
    read_undefined: LaneMask,
    is_wholly_read_undefined: bool,
}

impl Former {
    pub fn new(target: &Target, computed: Computed, lanes: LaneMask, place: SubIndex) -> Self {
        let Computed { mut interval, read_undefined } = computed;
        let outward = |own| target.lanes_outward(place, own & lanes);
        interval.subranges.iter_mut().for_each(|it| it.lanes = outward(it.lanes));
        Self {
            whole: interval.subranges.is_empty().then(|| outward(lanes)),
            interval,
            read_undefined: outward(read_undefined),
            is_wholly_read_undefined: read_undefined == LaneMask::ALL,
        }
    }

    pub fn has_subranges(&self) -> bool {
        self.whole.is_none()
    }

    /// Lanes that were read without a value may get one from the other register, so they have none.
    fn range(&self, lanes: Option<LaneMask>) -> Option<&LiveRange> {
        static NOTHING: LiveRange = LiveRange { segments: Vec::new(), defs: Vec::new() };
        let Some(lanes) = lanes else {
            return (!self.is_wholly_read_undefined).then_some(&self.interval.main);
        };
        if self.read_undefined.overlaps(lanes) {
            return None;
        }
        let mut ranges = self.interval.lane_ranges(self.whole.unwrap_or_default());
        match ranges.find(|(own, _)| own.overlaps(lanes)) {
            Some((own, range)) => own.covers(lanes).then_some(range),
            None => Some(&NOTHING),
        }
    }
}

pub struct Merger<'a> {
    pub function: &'a Function,
    pub slots: &'a Slots,
    pub formers: &'a [Former; 2],
    /// The base slots of the deleted copies, in order.
    pub erased: &'a [Slot],
}

impl Merger<'_> {
    /// The subrange of some lanes of the joined register, or its main range.
    pub fn range(&self, lanes: Option<LaneMask>) -> Option<LiveRange> {
        let values =
            Values { ranges: [self.formers[0].range(lanes)?, self.formers[1].range(lanes)?] };
        if let Some(empty) = values.ranges.iter().position(|range| range.is_empty()) {
            let other = values.ranges[1 - empty];
            return (!other.defs.iter().any(|&def| self.is_erased_def(def))).then(|| other.clone());
        }
        let mut copied: PerValue<_> = smallvec![None; values.count()];
        let is_copied = self.find_copied_values(&values, &mut copied)?;
        (!is_copied || self.are_all_read(&values, &copied)).then(|| values.union(&copied))?
    }

    fn is_erased_def(&self, def: Slot) -> bool {
        !def.is_base() && self.is_erased(def)
    }

    fn is_erased(&self, slot: Slot) -> bool {
        self.erased.binary_search(&slot.base()).is_ok()
    }

    /// For each value that a deleted copy defined, notes the other register's value that takes its
    /// place. Returns whether there is one.
    fn find_copied_values(&self, values: &Values, copied: &mut [Option<u32>]) -> Option<bool> {
        let mut is_copied = false;
        for (side, range) in values.ranges.into_iter().enumerate() {
            for &slot in self.erased {
                if let Some(value) = range.value_defined_at(slot) {
                    let source = values.ranges[1 - side].value_at(slot)?;
                    copied[values.number(side, value)] =
                        Some(values.number(1 - side, source) as u32);
                    is_copied = true;
                }
            }
        }
        Some(is_copied)
    }

    /// Whether each deleted copy's value plainly leads to a reader. If not, its source may now end sooner.
    fn are_all_read(&self, values: &Values, copied: &[Option<u32>]) -> bool {
        let mut is_read: PerValue<bool> = smallvec![false; values.count()];
        let is_read = &mut is_read[..];
        for (side, range) in values.ranges.into_iter().enumerate() {
            for &Segment { end, value, .. } in &range.segments {
                is_read[values.number(side, value)] |=
                    !end.is_base() && end != end.dead() && !self.is_erased(end);
            }
        }
        let is_done =
            |is_read: &[bool]| copied.iter().zip(is_read).all(|it| it.0.is_none() || *it.1);
        if is_done(is_read) {
            return true;
        }
        let mut pending: Vec<usize> = (0..is_read.len()).filter(|&it| is_read[it]).collect();
        while let Some(number) = pending.pop() {
            let (side, value) = values.side_and_value(number);
            let inputs = phi_inputs(self.function, self.slots, values.ranges[side], value);
            let inputs = inputs.map(|input| values.number(side, input));
            let sources = inputs.chain(copied[number].map(|source| source as usize));
            pending.extend(sources.filter(|&it| !std::mem::replace(&mut is_read[it], true)));
        }
        is_done(is_read)
    }
}

/// The values of two ranges, numbered through.
struct Values<'a> {
    ranges: [&'a LiveRange; 2],
}

impl Values<'_> {
    fn count(&self) -> usize {
        self.ranges[0].defs.len() + self.ranges[1].defs.len()
    }

    fn number(&self, side: usize, value: ValueNumber) -> usize {
        side * self.ranges[0].defs.len() + value.index()
    }

    fn side_and_value(&self, number: usize) -> (usize, ValueNumber) {
        let side = usize::from(number >= self.ranges[0].defs.len());
        (side, ValueNumber((number - side * self.ranges[0].defs.len()) as u32))
    }

    /// The value that stands for this one in the union, and its def. Both ranges may have a def.
    fn original(&self, number: usize) -> (usize, Slot) {
        let (side, value) = self.side_and_value(number);
        let (first, def) = (self.ranges[0], self.ranges[side].def(value));
        let twin = || first.value_at(def).filter(|&twin| first.def(twin) == def);
        ((side == 1).then(twin).flatten().map_or(number, ValueNumber::index), def)
    }

    /// Absent if two different values would be live at once, or if copies go round in a ring.
    fn union(&self, copied: &[Option<u32>]) -> Option<LiveRange> {
        let [mut first, mut second] = self.ranges.map(|range| &range.segments[..]);
        let mut union = LiveRange {
            segments: Vec::with_capacity(first.len() + second.len()),
            defs: Vec::with_capacity(self.count()),
        };
        let mut renumbered: PerValue<Option<ValueNumber>> = smallvec![None; self.count()];
        let renumbered = &mut renumbered[..];
        for number in 0..self.count() {
            let chain = std::iter::successors(Some(number), |&it| Some(copied[it]? as usize));
            let is_end = |&it: &usize| renumbered[it].is_some() || copied[it].is_none();
            let end = chain.clone().take(copied.len()).find(is_end)?;
            let value = renumbered[end].unwrap_or_else(|| {
                let (original, def) = self.original(end);
                *renumbered[original].get_or_insert_with(|| {
                    union.defs.push(def);
                    ValueNumber(union.defs.len() as u32 - 1)
                })
            });
            chain
                .take_while(|&it| it != end)
                .chain([end])
                .for_each(|it| renumbered[it] = Some(value));
        }
        loop {
            let is_second = second
                .first()
                .is_some_and(|next| first.first().is_none_or(|it| next.start < it.start));
            let next = if is_second { second.split_off_first() } else { first.split_off_first() };
            let Some(&segment) = next else { return Some(union) };
            let value = renumbered[self.number(is_second.into(), segment.value)]?;
            if union.segments.last().is_some_and(|it| it.end > segment.start && it.value != value) {
                return None;
            }
            union.push(Segment { value, ..segment });
        }
    }
}
