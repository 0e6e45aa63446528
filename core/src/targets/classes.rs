//! Register classes and the relations between them.

use super::blob::{Bits, Blob, Column, Lists, Loaded, SharedLists};
use super::{LaneMask, PhysReg, SubIndex, Target};

/// A set of registers that a virtual register may be given, such as `gr32` or `vreg_128`.
///
/// Classes are numbered so that each comes before its sub-classes: the first that fits is the largest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegClass(pub(super) u16);

impl RegClass {
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Tables write "no class" as 0 and a class as its number plus one.
    pub(super) fn from_optional(code: u64) -> Option<Self> {
        code.checked_sub(1).map(|number| Self(number as u16))
    }
}

pub(super) struct ClassTables {
    names: Lists,
    display_names: Lists,
    lanes: Vec<LaneMask>,
    flags: Column,
    priorities: Column,
    weights: Column,
    pressure_sets: SharedLists,
    counts: Column,
    first_members: Column,
    members: SharedLists,
    sub_classes: SharedLists,
    with_index: SharedLists,
    index_holders: SharedLists,
    sets: Lists,
}

impl ClassTables {
    pub fn load(blob: &Blob) -> Loaded<Self> {
        Ok(Self {
            names: blob.lists("class.name")?,
            display_names: blob.lists("class.display_name")?,
            lanes: blob.column("class.lanes").iter().map(LaneMask).collect(),
            flags: blob.column("class.flags"),
            priorities: blob.column("class.priority"),
            weights: blob.column("class.weight"),
            pressure_sets: blob.shared("class.pressure_sets")?,
            counts: blob.column("class.count"),
            first_members: blob.column("class.first_member"),
            members: blob.shared("class.members")?,
            sub_classes: blob.shared("class.sub_classes")?,
            with_index: blob.shared("class.with_index")?,
            index_holders: blob.shared("class.index_holders")?,
            sets: blob.lists("class_set")?,
        })
    }
}

impl Target {
    pub fn classes(&self) -> impl Iterator<Item = RegClass> + use<> {
        (0..self.classes.names.len() as u16).map(RegClass)
    }

    pub fn class_named(&self, name: &str) -> Option<RegClass> {
        self.classes.names.position(name).map(|number| RegClass(number as u16))
    }

    pub fn class_numbered(&self, number: usize) -> Option<RegClass> {
        (number < self.classes.names.len()).then_some(RegClass(number as u16))
    }

    /// The name as MIR spells it: `vreg_128`.
    pub fn class_name(&self, class: RegClass) -> &'static str {
        self.classes.names.text(class.index())
    }

    /// The name as LLVM's sources and inline asm comments spell it: `VReg_128`.
    pub fn class_display_name(&self, class: RegClass) -> &'static str {
        self.classes.display_names.text(class.index())
    }

    #[inline]
    pub fn class_lanes(&self, class: RegClass) -> LaneMask {
        self.classes.lanes[class.index()]
    }

    pub(super) fn classes_with_lanes(&self, lanes: LaneMask) -> impl Iterator<Item = RegClass> {
        let all = self.classes.lanes.iter().enumerate();
        all.filter(move |it| it.1.covers(lanes)).map(|(number, _)| RegClass(number as u16))
    }

    pub fn is_allocatable_class(&self, class: RegClass) -> bool {
        self.classes.flags.get(class.index()) & 1 != 0
    }

    /// Whether members have parts that do not overlap. Only then does LLVM track their lanes.
    pub fn has_disjoint_parts(&self, class: RegClass) -> bool {
        self.classes.flags.get(class.index()) & 2 != 0
    }

    /// Whether the sub-registers of a member leave none of its bits over.
    pub fn is_covered_by_parts(&self, class: RegClass) -> bool {
        self.classes.flags.get(class.index()) & 4 != 0
    }

    pub fn allocation_priority(&self, class: RegClass) -> u32 {
        self.classes.priorities.get(class.index()) as u32
    }

    /// How much one register of the class adds to each of its pressure sets.
    pub fn class_weight(&self, class: RegClass) -> u32 {
        self.classes.weights.get(class.index()) as u32
    }

    pub fn class_pressure_sets(&self, class: RegClass) -> impl Iterator<Item = usize> + use<> {
        self.classes.pressure_sets.get(class.index()).iter().map(|set| set as usize)
    }

    pub fn member_count(&self, class: RegClass) -> usize {
        self.classes.counts.index(class.index())
    }

    /// The members by number, which is not the order of allocation.
    pub fn members(&self, class: RegClass) -> impl Iterator<Item = PhysReg> + Clone + use<> {
        let first = self.classes.first_members.index(class.index());
        let members = self.classes.members.get(class.index()).bits();
        members.iter().map(move |distance| PhysReg((first + distance) as u16))
    }

    pub fn class_contains(&self, class: RegClass, reg: PhysReg) -> bool {
        let distance = reg.index().checked_sub(self.classes.first_members.index(class.index()));
        distance.is_some_and(|bit| self.classes.members.get(class.index()).bits().contains(bit))
    }

    /// Whether `inner` is `outer` or one of its sub-classes.
    pub fn is_sub_class(&self, inner: RegClass, outer: RegClass) -> bool {
        self.sub_class_bits(outer).contains(inner.index())
    }

    /// The class and its sub-classes, largest first.
    pub fn sub_classes(&self, class: RegClass) -> impl Iterator<Item = RegClass> + use<> {
        self.sub_class_bits(class).iter().map(|number| RegClass(number as u16))
    }

    pub fn common_sub_class(&self, a: RegClass, b: RegClass) -> Option<RegClass> {
        if a == b {
            return Some(a);
        }
        let mut common = self.sub_class_bits(a).common(self.sub_class_bits(b));
        common.next().map(|number| RegClass(number as u16))
    }

    /// The largest sub-class whose members all have `index`.
    pub fn sub_class_with_index(&self, class: RegClass, index: SubIndex) -> Option<RegClass> {
        match self.classes.with_index.get(class.index()).get(index.index()) {
            0 => None,
            1 => Some(class),
            code => Some(RegClass(code as u16 - 2)),
        }
    }

    pub fn class_has_index(&self, class: RegClass, index: SubIndex) -> bool {
        self.sub_class_with_index(class, index) == Some(class)
    }

    /// Whether, for every member of `whole`, the part `index` is a member of `part`.
    pub fn parts_lie_in(&self, whole: RegClass, index: SubIndex, part: RegClass) -> bool {
        self.holder_bits(whole, index).contains(part.index())
    }

    /// The classes that hold the part `index` of every member of `whole`, largest first.
    pub fn part_classes(
        &self,
        whole: RegClass,
        index: SubIndex,
    ) -> impl Iterator<Item = RegClass> + use<> {
        self.holder_bits(whole, index).iter().map(|number| RegClass(number as u16))
    }

    /// The largest sub-class of `whole` whose parts `index` all lie in `part`.
    pub fn matching_super_class(
        &self,
        whole: RegClass,
        part: RegClass,
        index: SubIndex,
    ) -> Option<RegClass> {
        self.sub_classes(whole).find(|&class| self.parts_lie_in(class, index, part))
    }

    /// The member of `class` whose part `index` is `part`.
    pub fn matching_super_reg(
        &self,
        part: PhysReg,
        index: SubIndex,
        class: RegClass,
    ) -> Option<PhysReg> {
        self.members(class).find(|&whole| self.sub_reg(whole, index) == Some(part))
    }

    /// The most constrained class that has `reg`. It scans all classes.
    pub fn minimal_class(&self, reg: PhysReg) -> Option<RegClass> {
        let holders = self.classes().filter(|&class| self.class_contains(class, reg));
        holders.reduce(|best, class| if self.is_sub_class(class, best) { class } else { best })
    }

    fn sub_class_bits(&self, class: RegClass) -> Bits {
        self.classes.sub_classes.get(class.index()).bits()
    }

    fn holder_bits(&self, whole: RegClass, index: SubIndex) -> Bits {
        let set = self.classes.index_holders.get(whole.index()).index(index.index());
        self.classes.sets.get(set).bits()
    }
}
