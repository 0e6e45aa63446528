//! The sub-register indexes that cover some lanes of a class.

use crate::targets::{LaneMask, Overlap, RegClass, SubIndex, Subtarget};

/// A register whose sub-registers are named gets a sub-class in which they can be allocated: `gr64` itself
/// has `$rip`, whose low half is in no class. So the largest sub-class with a cover stands in.
pub fn cover(
    subtarget: &Subtarget,
    class: RegClass,
    lanes: LaneMask,
    overlap: Overlap,
) -> Option<Vec<SubIndex>> {
    let mut classes = [class].into_iter().chain(subtarget.target.sub_classes(class));
    classes.find_map(|class| subtarget.covering_indexes(class, lanes, overlap))
}
