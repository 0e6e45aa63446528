//! Live ranges and live intervals.
//!
//! In LLVM: `LiveRange`, `LiveInterval` and `VNInfo`.

use super::slots::{Slot, Slots};
use crate::targets::LaneMask;

/// Numbers the values of one [`LiveRange`]: one for each def, and one for each block where
/// different values meet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueNumber(pub u32);

impl ValueNumber {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// `[16r,64r:0)`: the value is live from `start` up to, but not at, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Segment {
    pub start: Slot,
    pub end: Slot,
    pub value: ValueNumber,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveRange {
    /// In order, without overlaps. Neighbours that touch have different values.
    pub segments: Vec<Segment>,
    /// Where each value is defined. For a PHI value, that is the start of a block.
    pub defs: Vec<Slot>,
}

impl LiveRange {
    pub fn is_empty(&self) -> bool {
        self.segments.is_empty()
    }

    pub fn values(&self) -> impl Iterator<Item = ValueNumber> + use<> {
        (0..self.defs.len() as u32).map(ValueNumber)
    }

    pub fn def(&self, value: ValueNumber) -> Slot {
        self.defs[value.index()]
    }

    /// The segments that end after `slot`.
    pub fn segments_from(&self, slot: Slot) -> &[Segment] {
        &self.segments[self.segments.partition_point(|segment| segment.end <= slot)..]
    }

    pub fn segment_at(&self, slot: Slot) -> Option<&Segment> {
        self.segments_from(slot).first().filter(|segment| segment.start <= slot)
    }

    pub fn value_at(&self, slot: Slot) -> Option<ValueNumber> {
        self.segment_at(slot).map(|segment| segment.value)
    }

    pub fn is_live_at(&self, slot: Slot) -> bool {
        self.segment_at(slot).is_some()
    }

    /// The value that is live up to `slot`. At a block's end, that is the one that leaves it.
    pub fn value_before(&self, slot: Slot) -> Option<ValueNumber> {
        self.value_at(slot.just_before())
    }

    /// The value that the instruction at `slot` defines, even if it is dead.
    pub fn value_defined_at(&self, slot: Slot) -> Option<ValueNumber> {
        self.value_at(slot.register()).filter(|&value| self.def(value).base() == slot.base())
    }

    /// Whether nothing reads the value.
    pub fn is_dead(&self, value: ValueNumber) -> bool {
        let def = self.def(value);
        self.segment_at(def).is_some_and(|segment| segment.end == def.dead())
    }

    /// Where the range starts, if it lies within one block and is not live into or out of it.
    pub fn start_if_local(&self, slots: &Slots) -> Option<Slot> {
        let (start, end) = (self.segments.first()?.start, self.segments.last()?.end);
        (!start.is_base() && end < slots.end(slots.block_at(start))).then_some(start)
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.segments.iter().any(|own| {
            other.segments_from(own.start).first().is_some_and(|next| next.start < own.end)
        })
    }

    /// Adds a segment after all others.
    pub fn push(&mut self, segment: Segment) {
        match self.segments.last_mut() {
            Some(last) if last.end >= segment.start && last.value == segment.value => {
                last.end = last.end.max(segment.end)
            }
            _ => self.segments.push(segment),
        }
    }
}

/// The liveness of some lanes of a register, which all behave alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubRange {
    pub lanes: LaneMask,
    pub range: LiveRange,
}

/// The liveness of a virtual register.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveInterval {
    /// Live wherever any lane is.
    pub main: LiveRange,
    /// Empty unless lanes are tracked and some operand has an index. Lanes that are never
    /// defined are in none.
    pub subranges: Vec<SubRange>,
}

impl LiveInterval {
    /// The subranges, or the main range with `all_lanes` if there are none.
    pub fn lane_ranges(
        &self,
        all_lanes: LaneMask,
    ) -> impl Iterator<Item = (LaneMask, &LiveRange)> + Clone {
        let whole = self.subranges.is_empty().then_some((all_lanes, &self.main));
        self.subranges.iter().map(|subrange| (subrange.lanes, &subrange.range)).chain(whole)
    }

    /// Without subranges, whether the register is live.
    pub fn has_live_lane_at(&self, slot: Slot, lanes: LaneMask) -> bool {
        self.lane_ranges(lanes).any(|(own, range)| own.overlaps(lanes) && range.is_live_at(slot))
    }

    pub fn live_lanes_at(&self, slot: Slot, all_lanes: LaneMask) -> LaneMask {
        let live = self.lane_ranges(all_lanes).filter(|(_, range)| range.is_live_at(slot));
        live.fold(LaneMask::NONE, |sum, (lanes, _)| sum | lanes)
    }
}

/// The spans in order, with those that touch or overlap made one.
pub fn merged_spans<T: Ord + Copy>(spans: impl IntoIterator<Item = (T, T)>) -> Vec<(T, T)> {
    let mut spans = Vec::from_iter(spans);
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1;
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
    spans
}
