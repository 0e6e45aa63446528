//! What a virtual register asks of the physical one that it gets.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::analysis::editor::Editor;
use crate::analysis::live_range::{LiveRange, merged_spans};
use crate::analysis::slots::Slot;
use crate::mir::{RegOperand, VReg};
use crate::targets::{LaneMask, PhysReg, RegUnit, SubIndex, Target};

/// From `start` up to, but not at, `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: Slot,
    pub end: Slot,
}

/// A stretch after a copy, over which a sub-register equals a physical register.
/// There the two may be one and the same.
#[derive(Clone, Copy)]
pub struct Twin {
    pub span: Span,
    pub sub: SubIndex,
    pub phys: PhysReg,
}

#[derive(Clone, Default)]
pub struct Footprint {
    /// Groups of lanes, each with the spans over which it is occupied, in order and apart.
    pub groups: SmallVec<[(LaneMask, Vec<Span>); 1]>,
    pub twins: Vec<Twin>,
    /// The register masks that it is live across, by their number in the matrix.
    pub masks: SmallVec<[usize; 2]>,
}

impl Footprint {
    pub fn new(editor: &Editor, reg: VReg) -> Self {
        let (function, interval) = (editor.function(), editor.interval(reg));
        let groups =
            interval.lane_ranges(LaneMask::ALL).map(|(lanes, range)| (lanes, spans(range)));
        let mut footprint = Self { groups: groups.collect(), ..Self::default() };
        for inst in function.references(reg).filter(|&inst| editor.slots().has_slot(inst)) {
            let (instruction, slot) = (&function[inst], editor.slots().of(inst));
            if let Some((to, from)) = instruction.as_copy() {
                let (own, other) = if to.reg == reg.into() { (to, from) } else { (from, to) };
                if let Some(phys) = other.reg.phys()
                    && instruction.operands.len() == 2
                    && !from.is_undef()
                    && let Some(segment) = interval.main.segment_at(slot.register())
                {
                    let span = Span { start: slot.register(), end: segment.end };
                    footprint.twins.push(Twin { span, sub: own.sub, phys });
                }
                continue;
            }
            // An early clobber must not overlap an input, even one that is undefined.
            let is_foreign = |def: &RegOperand| def.is_early_clobber() && def.reg != reg.into();
            if instruction.defs().any(is_foreign) {
                for input in instruction.operands_of(reg).filter(|operand| operand.is_use()) {
                    let lanes = function.target().index_lanes(input.sub);
                    let span = Span { start: slot.early(), end: slot.register() };
                    footprint.groups.push((lanes, vec![span]));
                }
            }
        }
        footprint
    }

    /// Where any of `lanes` is occupied.
    pub fn spans(&self, lanes: LaneMask) -> Cow<'_, [Span]> {
        let mut groups = self.groups.iter().filter(|group| group.0.overlaps(lanes));
        let Some((_, first)) = groups.next() else { return Cow::Borrowed(&[]) };
        let Some((_, second)) = groups.next() else { return Cow::Borrowed(first) };
        let all = first.iter().chain(second).chain(groups.flat_map(|group| &group.1));
        Cow::Owned(merged(all.map(|span| (span.start, span.end))))
    }

    /// The units of `phys`, each with its lanes and whether it is asked the same as the unit below.
    pub fn on_units(
        &self,
        target: &Target,
        phys: PhysReg,
    ) -> impl Iterator<Item = (RegUnit, LaneMask, bool)> {
        let (mut next, mut alike) = (None, LaneMask::NONE);
        target.units_with_lanes(phys).map(move |(unit, lanes)| {
            let repeats = next.replace(unit.0 + 1) == Some(unit.0) && alike.covers(lanes);
            if !repeats {
                let side = |group: LaneMask| if group.overlaps(lanes) { group } else { !group };
                alike = self.groups.iter().fold(LaneMask::ALL, |alike, it| alike & side(it.0));
            }
            (unit, lanes, repeats)
        })
    }

    /// The part that lies within `bounds`, which are in order.
    pub fn within(&self, bounds: &[Span]) -> Self {
        let cut = |spans: &[Span]| bounds.iter().flat_map(|bound| clip(spans, *bound)).collect();
        let groups = self.groups.iter().map(|(lanes, spans)| (*lanes, cut(spans)));
        Self { groups: groups.collect(), ..Self::default() }
    }
}

/// The parts of `spans` that lie within `bound`.
pub fn clip(spans: &[Span], bound: Span) -> impl DoubleEndedIterator<Item = Span> + Clone {
    let first = spans.partition_point(|span| span.end <= bound.start);
    let count = spans[first..].partition_point(|span| span.start < bound.end);
    spans[first..first + count].iter().map(move |span| span.common(bound))
}

impl Span {
    /// Meaningful if the two overlap.
    pub fn common(self, other: Self) -> Self {
        Self { start: self.start.max(other.start), end: self.end.min(other.end) }
    }

    pub fn hull(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

fn spans(range: &LiveRange) -> Vec<Span> {
    merged(range.segments.iter().map(|segment| (segment.start, segment.end)))
}

fn merged(spans: impl Iterator<Item = (Slot, Slot)>) -> Vec<Span> {
    merged_spans(spans).into_iter().map(|(start, end)| Span { start, end }).collect()
}
