//! Compares the intervals that llc printed with those that the instructions give.

use lanescope_protocol::intervals::IntervalRow;
use rustc_hash::FxHashMap;

use crate::analysis::intervals::{Lanes, Liveness};
use crate::analysis::live_range::LiveRange;
use crate::analysis::live_range::merged_spans;
use crate::analysis::slots::Slot;
use crate::mir::{Function, VReg};
use crate::targets::LaneMask;
use crate::text::print::register_name;
use crate::text::read::intervals::{
    SLOT_LETTERS, Segments, WrittenInterval, WrittenIntervals, WrittenSlot,
};

pub fn compare(function: &Function, written: &WrittenIntervals) -> Vec<IntervalRow> {
    let liveness = Liveness::new(function, Lanes::AsLlvm);
    let comparer =
        Comparer { function, numbers: dump_numbers(function, &liveness, written), liveness };
    let mut regs: Vec<VReg> = function.vregs().filter(|&reg| function.is_referenced(reg)).collect();
    regs.sort_by_key(|&reg| function[reg].written_number);
    let by_name: FxHashMap<&str, &WrittenInterval> =
        written.registers.iter().map(|interval| (interval.register.as_str(), interval)).collect();
    // People paste only the intervals that they are talking about.
    let rows = regs.into_iter().filter_map(|reg| {
        Some(comparer.rows(reg, by_name.get(&register_name(function, reg)[1..])?))
    });
    rows.flatten().collect()
}

/// The dump's number for each of ours.
fn dump_numbers(
    function: &Function,
    liveness: &Liveness,
    written: &WrittenIntervals,
) -> FxHashMap<u64, u32> {
    let by_offset: FxHashMap<u32, u32> = written.slots.iter().copied().collect();
    let slots = &liveness.slots;
    let blocks = function.blocks().map(|block| (slots.start(block), function[block].origin));
    let insts = function.all_insts().map(|inst| (slots.of(inst), function[inst].origin));
    let numbered = blocks
        .chain(insts)
        .filter_map(|(slot, origin)| Some((slot.number(), *by_offset.get(&origin?.start)?)));
    let mut numbers: FxHashMap<u64, u32> = numbered.collect();
    // A dump does not show where its last block ends, except in the intervals that reach there.
    let last = numbers.values().copied().max().unwrap_or(0);
    let ranges = written.registers.iter().flat_map(|interval| &interval.ranges);
    let end = ranges
        .flat_map(|range| &range.1)
        .map(|(_, end)| *end)
        .filter(|end| end.0 > last && end.1 == 0)
        .max();
    if let Some(block) = function.blocks().last() {
        numbers.insert(slots.end(block).number(), end.map_or(last.saturating_add(16), |end| end.0));
    }
    numbers
}

struct Comparer<'a> {
    function: &'a Function,
    liveness: Liveness,
    numbers: FxHashMap<u64, u32>,
}

impl Comparer<'_> {
    fn rows(&self, reg: VReg, written: &WrittenInterval) -> Vec<IntervalRow> {
        let ours = self.liveness.interval(self.function, reg);
        let ranges = &written.ranges;
        let row = |lanes: Option<LaneMask>, pasted: Segments, recomputed: Segments| IntervalRow {
            register: register_name(self.function, reg),
            lanes: lanes.map(|lanes| lanes.to_string()),
            span: Some(written.span),
            pasted: text(&pasted),
            recomputed: text(&recomputed),
            difference: difference(&pasted, &recomputed),
        };
        let pasted = |lanes: Option<LaneMask>| {
            let holds = |own: &Option<LaneMask>| {
                own.zip(lanes).map_or(*own == lanes, |(a, b)| a.overlaps(b))
            };
            merged_spans(
                ranges
                    .iter()
                    .filter(|range| holds(&range.0))
                    .flat_map(|range| range.1.iter().copied()),
            )
        };
        let mut rows = vec![row(None, pasted(None), self.segments(&ours.main))];
        let all = self.function.lanes_of(reg);
        // Another version may number lanes differently.
        let masks: Vec<LaneMask> = ranges.iter().filter_map(|range| range.0).collect();
        if masks.is_empty()
            || !masks.iter().all(|&mask| all.covers(mask))
            || !self.function.tracks_lanes_of(reg)
        {
            return rows;
        }
        let mut groups: Vec<(LaneMask, [Segments; 2])> = Vec::new();
        for lane in all.lanes() {
            let subrange = ours.subranges.iter().find(|subrange| subrange.lanes.overlaps(lane));
            let range =
                subrange.map(|it| &it.range).or(ours.subranges.is_empty().then_some(&ours.main));
            let sides = [pasted(Some(lane)), range.map(|it| self.segments(it)).unwrap_or_default()];
            match groups.iter_mut().find(|group| group.1 == sides) {
                Some(group) => group.0 = LaneMask(group.0.0 | lane.0),
                None if sides.iter().all(Vec::is_empty) => {}
                None => groups.push((lane, sides)),
            }
        }
        rows.extend(
            groups.into_iter().map(|(lanes, [pasted, ours])| row(Some(lanes), pasted, ours)),
        );
        rows
    }

    fn segments(&self, range: &LiveRange) -> Segments {
        let written = |slot: Slot| {
            let letter = [slot.base(), slot.early(), slot.register()]
                .iter()
                .take_while(|it| **it != slot)
                .count();
            (self.numbers.get(&slot.number()).copied().unwrap_or(0), letter as u8)
        };
        merged_spans(
            range.segments.iter().map(|segment| (written(segment.start), written(segment.end))),
        )
    }
}

fn text(segments: &[(WrittenSlot, WrittenSlot)]) -> String {
    let slot =
        |(number, letter): WrittenSlot| format!("{number}{}", SLOT_LETTERS[usize::from(letter)]);
    let texts = segments.iter().map(|&(start, end)| format!("[{},{})", slot(start), slot(end)));
    if segments.is_empty() { "EMPTY".into() } else { texts.collect() }
}

fn difference(pasted: &Segments, recomputed: &Segments) -> Option<String> {
    let parts = [
        (without(recomputed, pasted), "lacks", "where the value is needed"),
        (without(pasted, recomputed), "has", "where nothing needs the value"),
    ];
    let parts = parts.iter().filter(|part| !part.0.is_empty());
    let parts: Vec<String> =
        parts.map(|(segments, verb, why)| format!("{verb} `{}`, {why}", text(segments))).collect();
    (!parts.is_empty()).then(|| format!("the pasted range {}", parts.join(", and ")))
}

fn without(segments: &Segments, removed: &Segments) -> Segments {
    let mut rest = Vec::new();
    for &(mut start, end) in segments {
        let first = removed.partition_point(|hole| hole.1 <= start);
        for hole in removed[first..].iter().take_while(|hole| hole.0 < end) {
            rest.extend((start < hole.0).then_some((start, hole.0)));
            start = hole.1;
        }
        rest.extend((start < end).then_some((start, end)));
    }
    rest
}
