//! Lane masks and sub-register indexes.

use std::fmt;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

use super::Target;
use super::blob::{Blob, Column, Lists, Loaded, SharedLists};

/// A set of lanes. A lane is the smallest part of a register that a sub-register index can name.
///
/// On AMDGPU each 16-bit half is a lane, so `sub1` of a `vreg_128` has the mask `0xC`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LaneMask(pub u64);

impl LaneMask {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn covers(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// Each lane alone, lowest first.
    pub fn lanes(self) -> impl Iterator<Item = LaneMask> + Clone {
        let without_lowest = |rest: &u64| Some(rest & rest.wrapping_sub(1));
        std::iter::successors(Some(self.0), without_lowest)
            .take_while(|rest| *rest != 0)
            .map(|rest| LaneMask(rest & rest.wrapping_neg()))
    }
}

impl BitAnd for LaneMask {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for LaneMask {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for LaneMask {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}

impl BitAndAssign for LaneMask {
    fn bitand_assign(&mut self, other: Self) {
        self.0 &= other.0;
    }
}

impl BitOrAssign for LaneMask {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

/// Sixteen hexadecimal digits, as LLVM prints a mask.
impl fmt::Display for LaneMask {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:016X}", self.0)
    }
}

impl fmt::Debug for LaneMask {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "L{:X}", self.0)
    }
}

/// Names a part of a register, as `sub1` does in `%3.sub1`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SubIndex(pub(super) u16);

impl SubIndex {
    /// No index: the whole register.
    pub const WHOLE: Self = Self(0);

    pub fn is_whole(self) -> bool {
        self == Self::WHOLE
    }

    pub fn is_part(self) -> bool {
        self != Self::WHOLE
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

pub(super) struct IndexTables {
    names: Lists,
    lanes: Vec<LaneMask>,
    lane_counts: Vec<u32>,
    outward: Lists,
    inward: Lists,
    composed: SharedLists,
}

impl IndexTables {
    pub fn load(blob: &Blob) -> Loaded<Self> {
        let lanes: Vec<_> = blob.column("index.lanes").iter().map(LaneMask).collect();
        Ok(Self {
            names: blob.lists("index.name")?,
            lane_counts: lanes.iter().map(|lanes| lanes.count()).collect(),
            lanes,
            outward: blob.lists("index.lanes_outward")?,
            inward: blob.lists("index.lanes_inward")?,
            composed: blob.shared("index.composed")?,
        })
    }
}

impl Target {
    /// Every index but [`SubIndex::WHOLE`].
    pub fn sub_indexes(&self) -> impl Iterator<Item = SubIndex> + Clone + use<> {
        (1..self.indexes.names.len() as u16).map(SubIndex)
    }

    pub fn sub_index_named(&self, name: &str) -> Option<SubIndex> {
        self.sub_index_numbered(self.indexes.names.position(name)? as i64)
    }

    pub fn sub_index_numbered(&self, number: i64) -> Option<SubIndex> {
        (1..self.indexes.names.len() as i64).contains(&number).then_some(SubIndex(number as u16))
    }

    pub fn sub_index_name(&self, index: SubIndex) -> &'static str {
        self.indexes.names.text(index.index())
    }

    /// The lanes that `index` names: all 64 for the whole register.
    #[inline]
    pub fn index_lanes(&self, index: SubIndex) -> LaneMask {
        self.indexes.lanes[index.index()]
    }

    /// The indexes whose number of lanes `fits`.
    pub(super) fn indexes_by_lane_count(
        &self,
        fits: impl Fn(u32) -> bool,
    ) -> impl Iterator<Item = SubIndex> {
        let counts = self.indexes.lane_counts[1..].iter().enumerate();
        counts.filter(move |it| fits(*it.1)).map(|(before, _)| SubIndex(before as u16 + 1))
    }

    /// The index of `reg.outer.inner`, or the whole register if there is none.
    pub fn compose(&self, outer: SubIndex, inner: SubIndex) -> SubIndex {
        if outer.is_whole() {
            return inner;
        }
        SubIndex(self.indexes.composed.get(outer.index()).get(inner.index()) as u16)
    }

    /// From lanes of `reg.index` to the same lanes as `reg` numbers them.
    pub fn lanes_outward(&self, index: SubIndex, lanes: LaneMask) -> LaneMask {
        if index.is_whole() {
            lanes
        } else {
            rotate(self.indexes.outward.get(index.index()), lanes)
        }
    }

    /// From lanes of `reg` to those of them that lie in `reg.index`, as that part numbers them.
    pub fn lanes_inward(&self, index: SubIndex, lanes: LaneMask) -> LaneMask {
        rotate(self.indexes.inward.get(index.index()), lanes)
    }
}

fn rotate(rotations: Column, lanes: LaneMask) -> LaneMask {
    let moved = rotations.records().map(|[from, by]| (lanes.0 & from).rotate_left(by as u32));
    LaneMask(moved.fold(0, BitOr::bitor))
}
