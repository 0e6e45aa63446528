//! Whether parts of two virtual registers can be one and the same physical register.

use std::sync::{Arc, PoisonError};

use rustc_hash::FxHashMap;

use super::{LaneMask, RegClass, SubIndex, Subtarget, Target};

/// Some part of a register of some class.
type Part = (RegClass, SubIndex);

/// The searches are slow, and few questions come up many times.
#[derive(Default)]
pub(super) struct KnownJoins {
    joins: FxHashMap<[Part; 2], Option<JoinedClass>>,
    places: FxHashMap<RegClass, Arc<[SubIndex]>>,
}

/// A class whose registers hold both sides, and where in them each side lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JoinedClass {
    pub class: RegClass,
    pub places: [SubIndex; 2],
}

impl Subtarget {
    /// The smallest class in which the part `a.1` of a register of class `a.0` is the part `b.1` of one of `b.0`.
    pub fn joined_class(&self, a: Part, b: Part) -> Option<JoinedClass> {
        let target = self.target;
        let (class, places) = match (a.1.is_whole(), b.1.is_whole()) {
            (true, true) => (target.common_sub_class(a.0, b.0)?, [SubIndex::WHOLE; 2]),
            (false, true) => (self.holding_class(a, b.0)?, [SubIndex::WHOLE, a.1]),
            (true, false) => (self.holding_class(b, a.0)?, [b.1, SubIndex::WHOLE]),
            (false, false) if self.class_bits(a.0) < self.class_bits(b.0) => {
                let JoinedClass { class, places: [second, first] } = self.join_parts(b, a)?;
                (class, [first, second])
            }
            (false, false) => return self.join_parts(a, b),
        };
        Some(JoinedClass { class, places })
    }

    /// LLVM's `getSubClassWithSubReg`: the largest sub-class whose members all have `index`.
    pub fn class_with_part(&self, class: RegClass, index: SubIndex) -> Option<RegClass> {
        self.target.sub_class_with_index(class, self.required_index(index))
    }

    fn holding_class(&self, whole: Part, part: RegClass) -> Option<RegClass> {
        self.target.matching_super_class(self.class_with_part(whole.0, whole.1)?, part, whole.1)
    }

    fn join_parts(&self, wider: Part, other: Part) -> Option<JoinedClass> {
        let known = &mut *self.known_joins.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&joined) = known.joins.get(&[wider, other]) {
            return joined;
        }
        let joined =
            self.nested(known, wider, other).or_else(|| self.search_holders(known, wider, other));
        known.joins.insert([wider, other], joined);
        joined
    }

    /// Mostly the other register fits inside the wider one, and then no smaller class can exist.
    fn nested(&self, known: &mut KnownJoins, wider: Part, other: Part) -> Option<JoinedClass> {
        let target = self.target;
        let lines_up = |&place: &SubIndex| target.compose(place, other.1) == wider.1;
        known.places_for(target, other.0).iter().copied().filter(lines_up).find_map(|place| {
            let class = target.matching_super_class(wider.0, other.0, place)?;
            (self.class_bits(class) == self.class_bits(wider.0))
                .then_some(JoinedClass { class, places: [SubIndex::WHOLE, place] })
        })
    }

    /// Of equally small classes, the one with the first indexes wins.
    fn search_holders(
        &self,
        known: &mut KnownJoins,
        wider: Part,
        other: Part,
    ) -> Option<JoinedClass> {
        let target = self.target;
        let needed = |[first, second]: [SubIndex; 2]| {
            target.lanes_outward(first, target.class_lanes(wider.0))
                | target.lanes_outward(second, target.class_lanes(other.0))
        };
        let mut choices: Vec<_> =
            known.alignments(target, wider, other).into_iter().map(|it| (needed(it), it)).collect();
        choices.sort();
        let mut best: Option<(u32, JoinedClass)> = None;
        for (needed, places) in choices {
            // Lanes outside the best class so far cannot be in a smaller one.
            if best.is_some_and(|(_, best)| !target.class_lanes(best.class).covers(needed)) {
                continue;
            }
            let parts = [(wider.0, places[0]), (other.0, places[1])];
            let Some(class) = common_holder(target, needed, parts) else { continue };
            let bits = self.class_bits(class);
            if bits >= self.class_bits(wider.0)
                && best.is_none_or(|best| (bits, places) < (best.0, best.1.places))
            {
                best = Some((bits, JoinedClass { class, places }));
            }
        }
        best.map(|best| best.1)
    }
}

impl KnownJoins {
    /// The places for two registers, in a third, that make the two parts one.
    fn alignments(&mut self, target: &Target, a: Part, b: Part) -> Vec<[SubIndex; 2]> {
        let [firsts, seconds] = [a, b].map(|(class, index)| {
            let places = self.places_for(target, class);
            let placed = places.iter().map(|&place| (target.compose(place, index), place));
            let mut placed: Vec<_> = placed.filter(|(part, _)| part.is_part()).collect();
            placed.sort_unstable();
            placed
        });
        let mut pairs = Vec::new();
        for (part, first) in firsts {
            let later = &seconds[seconds.partition_point(|it| it.0 < part)..];
            pairs.extend(later.iter().take_while(|it| it.0 == part).map(|it| [first, it.1]));
        }
        pairs
    }

    /// The indexes at which a register of `class` could lie in another.
    fn places_for(&mut self, target: &Target, class: RegClass) -> Arc<[SubIndex]> {
        let search = || {
            let (lanes, is_covered) =
                (target.class_lanes(class).count(), target.is_covered_by_parts(class));
            let fits = move |room: u32| room == lanes || (room > lanes && !is_covered);
            [SubIndex::WHOLE].into_iter().chain(target.indexes_by_lane_count(fits)).collect()
        };
        self.places.entry(class).or_insert_with(search).clone()
    }
}

/// The largest class that has the `needed` lanes, and each of the parts in the class that is given for it.
fn common_holder(target: &Target, needed: LaneMask, parts: [Part; 2]) -> Option<RegClass> {
    let holds_both = |&whole: &RegClass| {
        parts.iter().all(|&(class, index)| match index.is_whole() {
            true => target.is_sub_class(whole, class),
            false => target.parts_lie_in(whole, index, class),
        })
    };
    let is_wide_enough = |&whole: &RegClass| target.class_lanes(whole).covers(needed);
    match parts.iter().find(|part| part.1.is_whole()) {
        Some(&(class, _)) => target.sub_classes(class).filter(is_wide_enough).find(holds_both),
        None => target.classes_with_lanes(needed).find(holds_both),
    }
}
