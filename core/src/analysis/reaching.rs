//! From the points that write and read some lanes to their live range.
//!
//! Each read walks backwards until every path has met a def, or a point where the lanes become
//! undefined. A block is walked through at most once for a range, so the cost is the size of the
//! range and not of the function. Where paths bring different values, a block gets a PHI value.
//! Reads are taken one at a time because LLVM does so, and that decides where PHI values appear
//! when some paths leave the lanes undefined.

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;

use super::cfg::Dominators;
use super::live_range::{LiveRange, Segment, ValueNumber};
use super::slots::{Slot, Slots};
use crate::mir::{Block, Function};

/// What happens to some lanes.
#[derive(Default)]
pub struct Events {
    /// In the order in which their values are to be numbered.
    pub defs: Vec<Slot>,
    /// Where an `undef` def of other lanes leaves these undefined.
    pub undefs: Vec<Slot>,
    /// Each with the block that it is in, or at the end of.
    pub reads: Vec<(Block, Slot)>,
}

/// What arrives at some point.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Arrival {
    /// Nothing yet, or nothing on any path.
    #[default]
    Nothing,
    Undefined,
    Value(ValueNumber),
}

#[derive(Clone, Default)]
struct BlockState {
    /// Absent until a walk has reached the block's end.
    leaving: Option<Arrival>,
    /// The value that is live on entry, and how far.
    entering: Option<(ValueNumber, Slot)>,
    /// In the region of the current read, with no path from a def found yet.
    awaits_def: bool,
}

/// Memory that is reused from range to range. It is valid for one CFG.
#[derive(Default)]
pub struct Workspace {
    states: SecondaryMap<Block, BlockState>,
    touched: Vec<Block>,
    dominators: OnceCell<Dominators>,
}

impl Workspace {
    /// Also tells whether every read finds a value, on every path.
    pub fn live_range(
        &mut self,
        function: &Function,
        slots: &Slots,
        mut events: Events,
    ) -> (LiveRange, bool) {
        events.undefs.sort_unstable();
        let (defs, segments) = dead_defs(&events.defs);
        let Self { states, touched, dominators } = self;
        let mut walk = Walk {
            function,
            slots,
            dominators,
            states,
            touched,
            undefs: &events.undefs,
            segments,
            defs,
            is_always_defined: true,
        };
        for &(block, slot) in &events.reads {
            if walk.extend_within(block, slot) == Arrival::Nothing {
                walk.extend_from_entry(block, slot);
            }
        }
        let is_always_defined = walk.is_always_defined;
        (walk.finish(), is_always_defined)
    }
}

/// One value for each instruction that has a def, and its shortest segment, sorted by slot.
fn dead_defs(slots: &[Slot]) -> (Vec<Slot>, Vec<Segment>) {
    let numbered = slots.iter().zip(0..).map(|(&start, number)| Segment {
        start,
        end: start.dead(),
        value: ValueNumber(number),
    });
    let mut segments: Vec<Segment> = numbered.collect();
    segments.sort_unstable_by_key(|segment| (segment.start, segment.value));
    segments.dedup_by_key(|segment| segment.end);
    if segments.len() == slots.len() {
        return (slots.to_vec(), segments);
    }
    let mut kept: Vec<ValueNumber> = segments.iter().map(|segment| segment.value).collect();
    kept.sort_unstable();
    for segment in &mut segments {
        segment.value = ValueNumber(kept.partition_point(|&value| value < segment.value) as u32);
    }
    (kept.iter().map(|value| slots[value.index()]).collect(), segments)
}

struct Walk<'a> {
    function: &'a Function,
    slots: &'a Slots,
    dominators: &'a OnceCell<Dominators>,
    states: &'a mut SecondaryMap<Block, BlockState>,
    touched: &'a mut Vec<Block>,
    undefs: &'a [Slot],
    /// Those that start at a def. The others are in `states`.
    segments: Vec<Segment>,
    defs: Vec<Slot>,
    is_always_defined: bool,
}

/// The blocks that one read needs a value on entry to.
struct Region {
    blocks: Vec<Block>,
    /// The read, unless a loop leads back to the end of its block.
    stop: Option<(Block, Slot)>,
}

impl Walk<'_> {
    /// Extends to `slot` the value that the block already has before it.
    fn extend_within(&mut self, block: Block, slot: Slot) -> Arrival {
        let start = self.slots.start(block);
        let earlier = self.segments.partition_point(|segment| segment.start < slot);
        let latest =
            match self.segments[..earlier].last_mut().filter(|segment| segment.start >= start) {
                Some(segment) => Some((segment.value, &mut segment.end)),
                None => self.states[block].entering.as_mut().map(|(value, end)| (*value, end)),
            };
        let since = latest.as_ref().map_or(start, |(_, end)| **end);
        let first_undef = self.undefs.get(self.undefs.partition_point(|&undef| undef < since));
        match latest {
            _ if first_undef.is_some_and(|&undef| undef < slot.just_before()) => {
                self.is_always_defined = false;
                Arrival::Undefined
            }
            Some((value, end)) => {
                *end = slot.max(*end);
                Arrival::Value(value)
            }
            None => Arrival::Nothing,
        }
    }

    fn extend_from_entry(&mut self, block: Block, slot: Slot) {
        let function = self.function;
        let mut region = Region { blocks: vec![block], stop: Some((block, slot)) };
        self.touched.push(block);
        let (mut first_value, mut has_several, mut meets_undefined) = (None, false, false);
        let mut position = 0;
        while let Some(&current) = region.blocks.get(position) {
            position += 1;
            meets_undefined |= function[current].predecessors().is_empty();
            for &predecessor in function[current].predecessors() {
                let arrival = self.states[predecessor]
                    .leaving
                    .unwrap_or_else(|| self.visit(predecessor, &mut region));
                match arrival {
                    Arrival::Value(value) => {
                        has_several |= *first_value.get_or_insert(value) != value
                    }
                    Arrival::Undefined => meets_undefined = true,
                    Arrival::Nothing => {}
                }
            }
        }
        self.is_always_defined &= !meets_undefined;
        if region.blocks.len() > 4 {
            region.blocks.sort_unstable();
        }
        let may_be_undefined = !self.undefs.is_empty();
        match first_value {
            None if may_be_undefined => {}
            Some(value) if !(has_several || (may_be_undefined && meets_undefined)) => {
                region.blocks.iter().for_each(|&block| self.enter(block, value, &region));
            }
            _ => {
                if may_be_undefined {
                    self.keep_defined(&mut region);
                }
                self.merge_values(&region, first_value.is_none());
            }
        }
    }

    /// Finds what leaves `block`, or adds it to the region if that depends on what enters it.
    fn visit(&mut self, block: Block, region: &mut Region) -> Arrival {
        let arrival = self.extend_within(block, self.slots.end(block));
        self.states[block].leaving = Some(arrival);
        self.touched.push(block);
        if arrival == Arrival::Nothing {
            if block == region.blocks[0] { region.stop = None } else { region.blocks.push(block) }
        }
        arrival
    }

    fn enter(&mut self, block: Block, value: ValueNumber, region: &Region) {
        let stop = region.stop.filter(|stop| stop.0 == block);
        let state = &mut self.states[block];
        state.entering = Some((value, stop.map_or(self.slots.end(block), |stop| stop.1)));
        if stop.is_none() {
            state.leaving = Some(Arrival::Value(value));
        }
    }

    /// Drops the blocks that no def reaches: there the lanes are undefined, not live.
    fn keep_defined(&mut self, region: &mut Region) {
        let function = self.function;
        let gives_value =
            |block: &Block| matches!(self.states[*block].leaving, Some(Arrival::Value(_)));
        let is_fed = |block: &&Block| function[**block].predecessors().iter().any(gives_value);
        let mut pending: Vec<Block> = region.blocks.iter().filter(is_fed).copied().collect();
        region.blocks.iter().for_each(|&block| self.states[block].awaits_def = true);
        while let Some(block) = pending.pop() {
            let passes_on = region.stop.is_none_or(|stop| stop.0 != block);
            if std::mem::take(&mut self.states[block].awaits_def) && passes_on {
                pending.extend(function[block].successors());
            }
        }
        region.blocks.retain(|&block| !std::mem::take(&mut self.states[block].awaits_def));
    }

    /// Each block takes the value that leaves its dominator, unless another can get in between.
    /// With `has_no_def`, which is invalid MIR, the lanes are shown as live from where the paths begin.
    fn merge_values(&mut self, region: &Region, has_no_def: bool) {
        let dominators = self.dominators.get_or_init(|| Dominators::compute(self.function));
        let mut open: Vec<Block> = region
            .blocks
            .iter()
            .copied()
            .filter(|&block| has_no_def || dominators.is_reachable(block))
            .collect();
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            open.retain(|&block| {
                let before = self.states[block].leaving;
                let inherited = self.inherited(block, dominators);
                match inherited {
                    Some(Arrival::Value(value)) => self.enter(block, value, region),
                    Some(_) => {}
                    None => {
                        self.defs.push(self.slots.start(block));
                        self.enter(block, ValueNumber(self.defs.len() as u32 - 1), region);
                    }
                }
                has_changed |= self.states[block].leaving != before;
                inherited.is_some()
            });
        }
    }

    /// What the block gets from its dominator, or nothing if it needs a value of its own.
    fn inherited(&self, block: Block, dominators: &Dominators) -> Option<Arrival> {
        let parent = dominators.parent(block)?;
        let inherited = self.states[parent].leaving?;
        let brings_another =
            |&predecessor: &Block| match self.states[predecessor].leaving.unwrap_or_default() {
                arrival if arrival == inherited => false,
                Arrival::Nothing => false,
                Arrival::Undefined => true,
                // A value from above the dominator is only one that has yet to be replaced.
                Arrival::Value(value) => {
                    dominators.dominates(parent, self.slots.block_at(self.defs[value.index()]))
                }
            };
        (!self.function[block].predecessors().iter().any(brings_another)).then_some(inherited)
    }

    fn finish(mut self) -> LiveRange {
        if self.touched.is_empty() {
            return LiveRange { segments: self.segments, defs: self.defs };
        }
        for block in self.touched.drain(..) {
            if let Some((value, end)) = std::mem::take(&mut self.states[block]).entering {
                self.segments.push(Segment { start: self.slots.start(block), end, value });
            }
        }
        self.segments.sort_unstable_by_key(|segment| segment.start);
        let mut range = LiveRange { segments: Vec::new(), defs: self.defs };
        self.segments.into_iter().for_each(|segment| range.push(segment));
        range
    }
}
