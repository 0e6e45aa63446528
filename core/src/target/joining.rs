//! Whether parts of two virtual registers can be one and the same physical register.

use super::{Arch, RegClass, SubIndex, Subtarget, Target};

/// A class whose registers hold both sides, and where in them each side lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JoinedClass {
    pub class: RegClass,
    pub places: [SubIndex; 2],
}

impl Subtarget {
    /// The smallest class in which the part `a.1` of a register of class `a.0` is the part `b.1` of one of `b.0`.
    pub fn joined_class(
        &self,
        a: (RegClass, SubIndex),
        b: (RegClass, SubIndex),
    ) -> Option<JoinedClass> {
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

    /// The largest sub-class whose members all have `index`. Outside 64-bit mode, only the x86
    /// registers that have a high byte have a low one.
    pub fn class_with_part(&self, class: RegClass, index: SubIndex) -> Option<RegClass> {
        let target = self.target;
        let is_scarce = target.arch == Arch::X86
            && target.sub_index_name(index) == "sub_8bit"
            && !self.has_feature("64bit-mode");
        let index = if is_scarce { target.sub_index_named("sub_8bit_hi")? } else { index };
        target.sub_class_with_index(class, index)
    }

    fn holding_class(&self, whole: (RegClass, SubIndex), part: RegClass) -> Option<RegClass> {
        self.target.matching_super_class(self.class_with_part(whole.0, whole.1)?, part, whole.1)
    }

    fn join_parts(
        &self,
        wider: (RegClass, SubIndex),
        other: (RegClass, SubIndex),
    ) -> Option<JoinedClass> {
        let target = self.target;
        let least_bits = self.class_bits(wider.0);
        let second_places: Vec<SubIndex> = self.places_for(other.0).collect();
        let mut best: Option<JoinedClass> = None;
        for first in self.places_for(wider.0) {
            let shared = target.compose(first, wider.1);
            let lines_up = |&second: &SubIndex| target.compose(second, other.1) == shared;
            for second in
                second_places.iter().copied().take_while(|_| shared.is_part()).filter(lines_up)
            {
                // Lanes outside the best class so far cannot be in a smaller one.
                let needed = target.lanes_outward(first, target.class_lanes(wider.0))
                    | target.lanes_outward(second, target.class_lanes(other.0));
                if best.is_some_and(|best| !target.class_lanes(best.class).covers(needed)) {
                    continue;
                }
                let Some(class) = target.common_holder((first, wider.0), (second, other.0)) else {
                    continue;
                };
                let bits = self.class_bits(class);
                if bits >= least_bits && best.is_none_or(|best| bits < self.class_bits(best.class))
                {
                    best = Some(JoinedClass { class, places: [first, second] });
                }
                if bits == least_bits {
                    return best;
                }
            }
        }
        best
    }

    /// The indexes at which a register of `class` could lie in another.
    fn places_for(&self, class: RegClass) -> impl Iterator<Item = SubIndex> {
        let target = self.target;
        let (lanes, is_covered) =
            (target.class_lanes(class).count(), target.is_covered_by_parts(class));
        let fits = move |&index: &SubIndex| {
            let room = target.index_lanes(index).count();
            room == lanes || (room > lanes && !is_covered)
        };
        [SubIndex::WHOLE].into_iter().chain(target.sub_indexes().filter(fits))
    }
}

impl Target {
    /// The largest class whose members have each of the two parts in the class that is given for it.
    fn common_holder(
        &self,
        first: (SubIndex, RegClass),
        second: (SubIndex, RegClass),
    ) -> Option<RegClass> {
        let holds_second = |&class: &RegClass| self.parts_lie_in(class, second.0, second.1);
        if first.0.is_whole() {
            return self.sub_classes(first.1).find(holds_second);
        }
        self.classes()
            .filter(|&class| self.class_lanes(class).covers(self.index_lanes(first.0)))
            .filter(|&class| self.parts_lie_in(class, first.0, first.1))
            .find(holds_second)
    }
}
