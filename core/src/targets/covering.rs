//! Naming a set of lanes with as few sub-register indexes as a greedy choice finds.

use std::cmp::Reverse;

use super::{LaneMask, RegClass, SubIndex, Subtarget};

/// Whether two covering indexes may share a lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    Forbidden,
    /// As up to LLVM 15. Copies by such indexes may have no safe order.
    Allowed,
}

impl Subtarget {
    /// Indexes of `class` that together name exactly `lanes`, in the order in which they were chosen.
    pub fn covering_indexes(
        &self,
        class: RegClass,
        lanes: LaneMask,
        overlap: Overlap,
    ) -> Option<Vec<SubIndex>> {
        let target = self.target;
        let is_usable = |&index: &SubIndex| {
            lanes.covers(target.index_lanes(index))
                && target.class_has_index(class, index)
                && target.part_classes(class, index).any(|part| target.is_allocatable_class(part))
        };
        let usable: Vec<SubIndex> = target.sub_indexes().filter(is_usable).collect();
        let mut chosen = Vec::new();
        let mut left = lanes;
        while !left.is_empty() {
            let rank = |&index: &SubIndex| {
                let named = target.index_lanes(index);
                let (new, again) = ((named & left).count(), (named & !left).count());
                // Of two indexes with the same lanes, only the wider has all their bits.
                let merit = (new as i32 - again as i32, self.index_bits(index).1);
                (new > 0 && (again == 0 || overlap == Overlap::Allowed))
                    .then_some((merit, Reverse(index)))
            };
            let (_, Reverse(best)) = usable.iter().filter_map(rank).max()?;
            left &= !target.index_lanes(best);
            chosen.push(best);
        }
        Some(chosen)
    }
}

#[cfg(test)]
mod tests;
