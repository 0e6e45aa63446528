//! A register class as a strip of lanes, with its indexes and the ways to cover some lanes.

use lanescope_protocol::explore::{ClassIndex, ClassPart, ClassView};

use crate::mir::Function;
use crate::targets::{LaneLayout, LaneMask, Overlap, RegClass, SubIndex, Target};
use crate::views::cover::cover;

/// A class with no more lanes than this shows each of them, and not just its words.
const FEW_LANES: u32 = 4;

pub fn view(function: &Function, name: Option<&str>, selected: u64) -> Option<ClassView> {
    let (target, subtarget) = (function.target(), &*function.subtarget);
    let classes = offered_classes(function);
    let class = name.and_then(|name| target.class_named(name)).or(classes.first().copied())?;
    let (layout, own_lanes) = (LaneLayout::new(subtarget, class), target.class_lanes(class));
    let cuts: Vec<LaneMask> =
        own_lanes.lanes().filter(|_| own_lanes.count() <= FEW_LANES).collect();
    let parts = layout.parts(&cuts);
    let numbered = || parts.iter().map(|part| part.0).zip(0..u64::BITS);
    let parts_of = |index: SubIndex| {
        let lanes = layout.lanes(index);
        numbered().filter(|(part, _)| part.overlaps(lanes)).map(|(_, bit)| 1 << bit).sum::<u64>()
    };
    let is_partial = |index: SubIndex| {
        let lanes = layout.lanes(index);
        numbered().any(|(part, _)| part.overlaps(lanes) && !lanes.covers(part))
    };
    let mut indexes: Vec<SubIndex> = indexes_of(target, class).collect();
    indexes.sort_by_cached_key(|&index| {
        (is_partial(index), layout.lanes(index).count(), layout.lanes(index))
    });

    let lanes = numbered()
        .filter(|(_, bit)| selected >> bit & 1 == 1)
        .fold(LaneMask::NONE, |sum, (part, _)| sum | part);
    // No index names the bits that LLVM gives no lane, unless a wider one happens to hold them.
    let covering = |overlap| {
        let chosen = cover(subtarget, class, lanes & own_lanes, overlap)?;
        let named = chosen.iter().fold(LaneMask::NONE, |sum, &index| sum | layout.lanes(index));
        let position = |index: &SubIndex| indexes.iter().position(|listed| listed == index);
        chosen.iter().map(position).collect::<Option<Vec<_>>>().filter(|_| named == lanes)
    };

    let example = subtarget.allocation_order(class).next().or(target.members(class).next());
    let part = |(lanes, name): &(LaneMask, String)| ClassPart {
        name: name.clone(),
        mask: own_lanes.overlaps(*lanes).then(|| format!("{:X}", (*lanes & own_lanes).0)),
        units: example
            .into_iter()
            .flat_map(|reg| target.units_with_lanes(reg))
            .filter(|(_, unit_lanes)| unit_lanes.overlaps(*lanes & own_lanes))
            .map(|(unit, _)| target.reg_name(target.unit_root(unit)).into())
            .collect(),
    };
    let index = |&index: &SubIndex| ClassIndex {
        name: target.sub_index_name(index).into(),
        mask: format!("L{}", target.index_lanes(index)),
        bits: subtarget.index_bits(index).1,
        parts: parts_of(index),
        is_partial: is_partial(index),
    };
    Some(ClassView {
        name: target.class_name(class).into(),
        bits: subtarget.class_bits(class),
        mask: format!("L{own_lanes}"),
        member_count: target.member_count(class),
        example: example.map(|reg| format!("${}", target.reg_name(reg))),
        classes: classes.iter().map(|&class| target.class_name(class).into()).collect(),
        parts: parts.iter().map(part).collect(),
        indexes: indexes.iter().map(index).collect(),
        selected_mask: format!("L{}", lanes & own_lanes),
        cover: covering(Overlap::Forbidden),
        old_cover: covering(Overlap::Allowed),
    })
}

/// The indexes that some members of the class have.
pub fn indexes_of(target: &Target, class: RegClass) -> impl Iterator<Item = SubIndex> {
    target.sub_indexes().filter(move |&index| target.sub_class_with_index(class, index).is_some())
}

/// The function's classes, those with most lanes first, and then the target's others by size.
/// Classes that TableGen made up by intersecting others are left out.
fn offered_classes(function: &Function) -> Vec<RegClass> {
    let target = function.target();
    let mut used: Vec<RegClass> = function.vregs().filter_map(|reg| function[reg].class).collect();
    used.sort_by_cached_key(|&class| (std::cmp::Reverse(target.class_lanes(class).count()), class));
    used.dedup();
    let mut others: Vec<RegClass> = target
        .classes()
        .filter(|class| target.is_allocatable_class(*class) && !used.contains(class))
        .filter(|&class| {
            !["_with_", "_and_"].iter().any(|word| target.class_name(class).contains(word))
        })
        .collect();
    others.sort_by_cached_key(|&class| {
        (function.subtarget.class_bits(class), target.class_name(class))
    });
    [used, others].concat()
}
