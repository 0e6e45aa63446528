//! The lanes of a class as people see them.

use std::cmp::Reverse;

use super::{LaneMask, RegClass, SubIndex, Subtarget};

/// LLVM's lanes, plus one for each stretch of bits that has none: `sub_32bit` has every lane of
/// x86's `gr64`, so the top half gets a lane of its own here.
pub struct LaneLayout<'a> {
    subtarget: &'a Subtarget,
    class: RegClass,
    narrowings: &'a Narrowings,
}

/// The indexes that have all of a class's lanes but not all its bits, narrowest first, each with
/// its size and the lane for the bits just above it.
pub(super) type Narrowings = Vec<(u32, SubIndex, LaneMask)>;

impl<'a> LaneLayout<'a> {
    pub fn new(subtarget: &'a Subtarget, class: RegClass) -> Self {
        let find = || Self::narrowings(subtarget, class);
        Self { subtarget, class, narrowings: subtarget.narrowings[class.index()].get_or_init(find) }
    }

    fn narrowings(subtarget: &Subtarget, class: RegClass) -> Narrowings {
        let (target, lanes) = (subtarget.target, subtarget.target.class_lanes(class));
        let has_all_lanes = |&index: &SubIndex| {
            target.index_lanes(index).covers(lanes)
                && target.sub_class_with_index(class, index).is_some()
        };
        let sized = target
            .sub_indexes()
            .filter(has_all_lanes)
            .filter_map(|index| Some((subtarget.index_bits(index).1?, index)));
        let mut sizes: Vec<(u32, SubIndex)> =
            sized.filter(|(bits, _)| *bits < subtarget.class_bits(class)).collect();
        sizes.sort();
        sizes.dedup_by_key(|size| size.0);
        let spare_lanes = LaneMask(u64::MAX.unbounded_shl(64 - lanes.0.leading_zeros())).lanes();
        sizes
            .into_iter()
            .zip(spare_lanes)
            .map(|((bits, index), above)| (bits, index, above))
            .collect()
    }

    pub fn all(&self) -> LaneMask {
        self.lanes(SubIndex::WHOLE)
    }

    pub fn lanes(&self, index: SubIndex) -> LaneMask {
        let target = self.subtarget.target;
        let bits = self.subtarget.index_bits(index).1.unwrap_or(if index.is_whole() {
            u32::MAX
        } else {
            0
        });
        let within = self.narrowings.iter().filter(|narrowing| narrowing.0 < bits);
        within
            .fold(target.index_lanes(index) & target.class_lanes(self.class), |lanes, narrowing| {
                lanes | narrowing.2
            })
    }

    /// Whether an operand may use the index. AArch64's `dsub_hi` only gives some bits a lane.
    fn is_real(&self, index: SubIndex) -> bool {
        let target = self.subtarget.target;
        let part = target.members(self.class).find_map(|reg| target.sub_reg(reg, index));
        part.is_some_and(|part| !target.is_artificial_reg(part))
    }

    /// Named parts that make up the register, or smaller pieces where a mask in `cuts` divides one.
    ///
    /// A part is as large as it can be without being a tuple of words. AMDGPU's `sub0_sub1` is such a
    /// tuple. AArch64's `qsub1` is not, as no operand can name the bits above its `dsub1`.
    pub fn parts(&self, cuts: &[LaneMask]) -> Vec<(LaneMask, String)> {
        const WORD_BITS: u32 = 32;
        let target = self.subtarget.target;
        let own_lanes = target.class_lanes(self.class);
        let is_uncut =
            |lanes: LaneMask| cuts.iter().all(|cut| cut.covers(lanes) || !cut.overlaps(lanes));
        let is_inside = |&index: &SubIndex| {
            own_lanes.covers(target.index_lanes(index))
                && target.sub_class_with_index(self.class, index).is_some()
        };
        let mut indexes: Vec<SubIndex> = target.sub_indexes().filter(is_inside).collect();
        let is_word = |index: SubIndex| {
            self.subtarget.index_bits(index).1.is_none_or(|bits| bits >= WORD_BITS)
        };
        let has_words = own_lanes.count() > 1 && indexes.iter().any(|&index| is_word(index));
        if !has_words && is_uncut(self.all()) {
            return vec![(self.all(), String::new())];
        }
        let words = indexes.iter().filter(|&&index| is_word(index) && self.is_real(index));
        let words: Vec<LaneMask> = words.map(|&index| self.lanes(index)).collect();
        let is_tuple = |lanes: LaneMask| {
            let inside = words.iter().filter(|&&word| word != lanes && lanes.covers(word));
            inside.fold(LaneMask::NONE, |all, &word| all | word) == lanes
        };
        indexes.retain(|&index| !is_tuple(self.lanes(index)));
        indexes.sort_by_cached_key(|&index| {
            (
                !is_word(index),
                Reverse(self.lanes(index).count()),
                target.sub_index_name(index).len(),
            )
        });
        let mut parts = Vec::new();
        let mut left = own_lanes;
        for index in indexes {
            let lanes = self.lanes(index);
            if left.covers(lanes) && is_uncut(lanes) {
                left &= !lanes;
                parts.push((lanes, target.sub_index_name(index).into()));
            }
        }
        // Such a lane has an index that no operand may use, as x86's `sub_16bit_hi` does.
        let name = |lane: LaneMask| {
            let index = target.sub_indexes().find(|&index| target.index_lanes(index) == lane);
            index.map_or_else(
                || format!("L{:X}", lane.0),
                |index| target.sub_index_name(index).into(),
            )
        };
        parts.extend(left.lanes().map(|lane| (lane, name(lane))));
        parts.extend(
            self.narrowings.iter().map(|&(_, index, above)| {
                (above, format!("above {}", target.sub_index_name(index)))
            }),
        );
        parts.sort_by_cached_key(|(lanes, _)| lanes.0.trailing_zeros());
        parts
    }
}
