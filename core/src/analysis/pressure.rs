//! Register pressure: how many registers of each kind are in use at each point.
//!
//! In LLVM: `RegPressureTracker`.

use std::collections::BTreeMap;

use super::intervals::Liveness;
use super::live_range::LiveRange;
use super::slots::Slot;
use crate::mir::Function;
use crate::targets::{LaneMask, RegUnit};

/// The pressure on one of the target's pressure sets, such as `GR64` or `VGPR_32`.
pub struct Pressure {
    pub name: &'static str,
    /// Each slot at which the pressure changes, with what it becomes.
    steps: Vec<(Slot, u32)>,
}

impl Pressure {
    pub fn at(&self, slot: Slot) -> u32 {
        self.steps[..self.steps.partition_point(|step| step.0 <= slot)]
            .last()
            .map_or(0, |step| step.1)
    }

    pub fn peak(&self) -> u32 {
        self.steps.iter().map(|step| step.1).max().unwrap_or(0)
    }
}

/// Weights are kept in this many parts, so that a single lane of a tuple has a whole number of them.
const PARTS: i64 = 64 * 9 * 5 * 7 * 11;

/// Each register counts towards the widest set that its class is in. A tuple counts only for its live lanes.
pub fn pressure(
    function: &Function,
    liveness: &Liveness,
    units: &BTreeMap<RegUnit, LiveRange>,
) -> Vec<Pressure> {
    let (target, subtarget) = (function.target(), &function.subtarget);
    let widest = |sets: &mut dyn Iterator<Item = usize>| {
        sets.max_by_key(|&set| subtarget.pressure_limit(set))
    };
    let mut changes: BTreeMap<usize, Vec<(Slot, i64)>> = BTreeMap::new();
    let mut count = |set: Option<usize>, range: &LiveRange, parts: i64| {
        if let Some(set) = set.filter(|_| !range.is_empty()) {
            let ends = range
                .segments
                .iter()
                .flat_map(|segment| [(segment.start, parts), (segment.end, -parts)]);
            changes.entry(set).or_default().extend(ends);
        }
    };
    for reg in function.vregs() {
        let Some(class) = function[reg].class else { continue };
        let (set, weight) = (
            widest(&mut target.class_pressure_sets(class)),
            i64::from(target.class_weight(class)) * PARTS,
        );
        let (interval, all_lanes) = (liveness.interval(function, reg), function.lanes_of(reg));
        let share = |lanes: LaneMask| {
            weight * i64::from((lanes & all_lanes).count()) / i64::from(all_lanes.count().max(1))
        };
        if function.tracks_lanes_of(reg) && target.is_covered_by_parts(class) {
            interval
                .lane_ranges(all_lanes)
                .for_each(|(lanes, range)| count(set, range, share(lanes)));
        } else {
            count(set, &interval.main, weight);
        }
    }
    for (&unit, range) in
        units.iter().filter(|(unit, _)| !function.is_reserved(target.unit_root(**unit)))
    {
        count(
            widest(&mut target.unit_pressure_sets(unit)),
            range,
            i64::from(target.unit_weight(unit)) * PARTS,
        );
    }
    let names: Vec<&str> = target.pressure_set_names().collect();
    let summed = |(set, mut changes): (usize, Vec<(Slot, i64)>)| {
        changes.sort();
        let mut sum = 0;
        let steps = changes.chunk_by(|a, b| a.0 == b.0).map(|together| {
            sum += together.iter().map(|change| change.1).sum::<i64>();
            (together[0].0, ((sum + PARTS - 1) / PARTS) as u32)
        });
        Pressure { name: names[set], steps: steps.collect() }
    };
    changes.into_iter().map(summed).collect()
}
