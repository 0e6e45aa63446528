//! The live range of two joined registers, from the ranges that they had apart.
//!
//! Where a join only deletes copies, that is the union of the two, and it costs a step for each
//! segment instead of one for each block. In any other case there is no answer here, and the range
//! is computed from the operands.
//!
//! In LLVM: `LiveRange::join`.

use petgraph::unionfind::UnionFind;
use smallvec::{SmallVec, smallvec};

use super::components::{Groups, phi_inputs};
use super::intervals::Computed;
use super::live_range::{LiveRange, Segment, ValueNumber};
use super::slots::{Slot, Slots};
use crate::mir::Function;
use crate::targets::{LaneMask, SubIndex};

/// Most ranges have few values.
type PerValue<T> = SmallVec<[T; 8]>;

/// One of the two registers, as it was before the join.
pub struct Former {
    pub computed: Computed,
    pub lanes: LaneMask,
    pub place: SubIndex,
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
        let nothing = LiveRange::default();
        let [first, second] =
            self.formers.each_ref().map(|it| self.former_range(it, lanes, &nothing));
        let values = Values { ranges: [first?, second?] };
        let copied = self.copied_values(&values)?;
        if let Some(empty) = values.ranges.iter().position(|range| range.is_empty()) {
            return Some(values.ranges[1 - empty].clone());
        }
        let is_copied = copied.iter().any(Option::is_some);
        (!is_copied || self.are_all_read(&values, &copied)).then(|| values.union(&copied))?
    }

    /// Lanes that were read without a value may get one from the other register, so they have none.
    fn former_range<'r>(
        &self,
        former: &'r Former,
        lanes: Option<LaneMask>,
        nothing: &'r LiveRange,
    ) -> Option<&'r LiveRange> {
        let Computed { interval, read_undefined } = &former.computed;
        let Some(lanes) = lanes else {
            return (*read_undefined != LaneMask::ALL).then_some(&interval.main);
        };
        let outward = |own| self.function.target().lanes_outward(former.place, own & former.lanes);
        if outward(*read_undefined).overlaps(lanes) {
            return None;
        }
        match interval.lane_ranges(former.lanes).find(|(own, _)| outward(*own).overlaps(lanes)) {
            Some((own, range)) => outward(own).covers(lanes).then_some(range),
            None => Some(nothing),
        }
    }

    fn is_erased(&self, slot: Slot) -> bool {
        self.erased.binary_search(&slot.base()).is_ok()
    }

    /// For each value that a deleted copy defined, the other register's value that takes its place.
    fn copied_values(&self, values: &Values) -> Option<PerValue<Option<usize>>> {
        let mut copied: PerValue<_> = smallvec![None; values.count()];
        for (side, range) in values.ranges.into_iter().enumerate() {
            for &slot in self.erased {
                if let Some(value) = range.value_defined_at(slot) {
                    let source = values.ranges[1 - side].value_at(slot)?;
                    copied[values.number(side, value)] = Some(values.number(1 - side, source));
                }
            }
        }
        Some(copied)
    }

    /// Whether each deleted copy's value plainly leads to a reader. If not, its source may now end sooner.
    fn are_all_read(&self, values: &Values, copied: &[Option<usize>]) -> bool {
        let ends_at_reader = |(_, segment): &(usize, &Segment)| {
            let end = segment.end;
            !end.is_base() && end != end.dead() && !self.is_erased(end)
        };
        let mut pending: PerValue<usize> =
            values.segments().filter(ends_at_reader).map(|it| it.0).collect();
        let mut is_read: PerValue<bool> = smallvec![false; values.count()];
        while let Some(number) = pending.pop() {
            if std::mem::replace(&mut is_read[number], true) {
                continue;
            }
            pending.extend(copied[number]);
            let (side, value) = values.side_and_value(number);
            let inputs = phi_inputs(self.function, self.slots, values.ranges[side], value);
            pending.extend(inputs.map(|input| values.number(side, input)));
        }
        copied.iter().zip(is_read).all(|(source, is_read)| source.is_none() || is_read)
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

    fn def(&self, number: usize) -> Slot {
        let (side, value) = self.side_and_value(number);
        self.ranges[side].def(value)
    }

    fn segments(&self) -> impl Iterator<Item = (usize, &Segment)> {
        (0..2).flat_map(move |side| {
            self.ranges[side].segments.iter().map(move |it| (self.number(side, it.value), it))
        })
    }

    /// Absent if two different values would be live at once.
    fn union(&self, copied: &[Option<usize>]) -> Option<LiveRange> {
        let mut sets = UnionFind::new(self.count());
        for (number, source) in copied.iter().enumerate() {
            let (side, def) = (self.side_and_value(number).0, self.def(number));
            let other = self.ranges[1 - side];
            let twin = || other.value_at(def).filter(|&twin| other.def(twin) == def);
            if let Some(same) = source.or_else(|| twin().map(|twin| self.number(1 - side, twin))) {
                sets.union(number, same);
            }
        }
        let groups = Groups::new(sets);
        let mut defs: PerValue<_> = smallvec![None; groups.count];
        for number in (0..self.count()).filter(|&number| copied[number].is_none()) {
            defs[groups.numbers[number]] = Some(self.def(number));
        }

        let renumbered = |(number, segment): (usize, &Segment)| Segment {
            value: ValueNumber(groups.numbers[number] as u32),
            ..*segment
        };
        let mut segments: PerValue<Segment> = self.segments().map(renumbered).collect();
        segments.sort_by_key(|segment| segment.start);
        let defs = defs.into_iter().collect::<Option<_>>()?;
        let mut union = LiveRange { segments: Vec::with_capacity(segments.len()), defs };
        for segment in segments {
            let last = union.segments.last();
            if last.is_some_and(|last| last.end > segment.start && last.value != segment.value) {
                return None;
            }
            union.push(segment);
        }
        Some(union)
    }
}
