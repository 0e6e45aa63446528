//! From the points that write and read some lanes to their live range.
//!
//! Each read walks backwards until every path has met a def, or a point where the lanes become
//! undefined. A block is walked through at most once for a range, so the cost is the size of the
//! range and not of the function. An `if` that does not name the lanes is passed in one step.
//! Where paths bring different values, a block gets a PHI value.
//! Reads are taken one at a time because LLVM does so, and that decides where PHI values appear
//! when some paths leave the lanes undefined.
//!
//! In LLVM: `LiveRangeCalc::extend`.

use super::dominators::DominatorTree;
use super::layout::{Layout, Place};
use super::live_range::{LiveRange, Segment, ValueNumber};
use super::places::Places;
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

impl Events {
    pub fn clear(&mut self) {
        self.defs.clear();
        self.undefs.clear();
        self.reads.clear();
    }
}

/// What arrives at some point.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Arrival {
    /// No walk has asked.
    #[default]
    Unknown,
    /// Nothing yet, or nothing on any path.
    Nothing,
    Undefined,
    Value(ValueNumber),
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    leaving: Arrival,
    /// The value that is live on entry, and how far.
    entering: Option<(ValueNumber, Slot)>,
    /// Whether a def or an undef is in the block. Most blocks only pass a value on.
    has_event: bool,
    /// In the region of the current read, with no path from a def found yet.
    awaits_def: bool,
    /// The walk came here straight from that block, past those between.
    bypass_to: Option<Place>,
}

/// Memory that is reused from range to range. It is valid for one CFG.
pub struct Workspace {
    layout: Layout,
    states: Vec<BlockState>,
    /// The blocks whose state is not the default.
    touched: Places,
    /// The blocks that the current read needs a value on entry to.
    region: Vec<Place>,
    /// Those that start at a def. The others are in `states`.
    segments: Vec<Segment>,
    /// The block that each value is defined in, once a walk has left its first block.
    homes: Vec<Place>,
    /// The blocks with a def, an undef or a read, from then on too.
    eventful: Places,
    finished: LiveRange,
}

impl Workspace {
    pub fn new(function: &Function, slots: &Slots) -> Self {
        let layout = Layout::new(function, slots);
        Self {
            states: vec![BlockState::default(); layout.len()],
            touched: Places::new(layout.len()),
            eventful: Places::new(layout.len()),
            layout,
            region: Vec::new(),
            segments: Vec::new(),
            homes: Vec::new(),
            finished: LiveRange::default(),
        }
    }

    pub fn renumber(&mut self, slots: &Slots) {
        self.layout.renumber(slots);
    }

    /// Also tells whether every read finds a value, on every path.
    pub fn live_range(
        &mut self,
        function: &Function,
        slots: &Slots,
        events: &mut Events,
    ) -> (LiveRange, bool) {
        events.undefs.sort_unstable();
        let defs = dead_defs(&events.defs, &mut self.segments);
        let mut walk = Walk {
            function,
            slots,
            layout: &self.layout,
            states: &mut self.states,
            touched: &mut self.touched,
            region: &mut self.region,
            segments: &mut self.segments,
            homes: &mut self.homes,
            eventful: &mut self.eventful,
            undefs: &events.undefs,
            reads: &events.reads,
            defs,
            stop: None,
            is_always_defined: true,
        };
        for &(block, slot) in &events.reads {
            let block = walk.layout.place_of(block);
            if walk.extend_within(block, slot) == Arrival::Nothing {
                walk.extend_from_entry(block, slot);
            }
        }
        let Walk { defs, is_always_defined, .. } = walk;
        (LiveRange { segments: self.take_segments(), defs }, is_always_defined)
    }

    /// Puts the segments in order, and leaves every state as it was before the walk.
    fn take_segments(&mut self) -> Vec<Segment> {
        if self.touched.is_empty() {
            return self.segments.clone();
        }
        let (range, mut from_defs) = (&mut self.finished, &self.segments[..]);
        range.segments.clear();
        let mut add = |start: Slot, end: Slot, value: ValueNumber| {
            while let [segment, later @ ..] = from_defs
                && segment.start < start
            {
                range.push(*segment);
                from_defs = later;
            }
            range.push(Segment { start, end, value });
        };
        self.touched.drain(|block| {
            let state = std::mem::take(&mut self.states[block]);
            if let Some((value, end)) = state.entering {
                add(self.layout.start(block), end, value);
            }
            if let (Some(join), Arrival::Value(value)) = (state.bypass_to, state.leaving) {
                add(self.layout.end(block), self.layout.start(join), value);
            }
        });
        from_defs.iter().for_each(|&segment| range.push(segment));
        self.eventful.drain(drop);
        range.segments.clone()
    }
}

/// One value for each instruction that has a def. `segments` gets their shortest ones, in order.
fn dead_defs(slots: &[Slot], segments: &mut Vec<Segment>) -> Vec<Slot> {
    segments.clear();
    segments.extend(slots.iter().zip(0..).map(|(&start, number)| Segment {
        start,
        end: start.dead(),
        value: ValueNumber(number),
    }));
    if let [only] = *slots {
        return vec![only];
    }
    segments.sort_unstable_by_key(|segment| (segment.start, segment.value));
    segments.dedup_by_key(|segment| segment.end);
    if segments.len() == slots.len() {
        return slots.to_vec();
    }
    let mut kept: Vec<usize> = segments.iter().map(|segment| segment.value.index()).collect();
    kept.sort_unstable();
    for segment in segments {
        segment.value = ValueNumber(kept.partition_point(|&it| it < segment.value.index()) as u32);
    }
    kept.iter().map(|&value| slots[value]).collect()
}

/// The work on one range. Most fields are the [`Workspace`]'s.
struct Walk<'a> {
    function: &'a Function,
    slots: &'a Slots,
    layout: &'a Layout,
    states: &'a mut [BlockState],
    touched: &'a mut Places,
    region: &'a mut Vec<Place>,
    segments: &'a mut [Segment],
    homes: &'a mut Vec<Place>,
    eventful: &'a mut Places,
    undefs: &'a [Slot],
    reads: &'a [(Block, Slot)],
    defs: Vec<Slot>,
    /// The current read, unless a loop leads back to the end of its block.
    stop: Option<(Place, Slot)>,
    is_always_defined: bool,
}

impl<'a> Walk<'a> {
    /// Extends to `slot` the value that the block already has before it.
    fn extend_within(&mut self, block: Place, slot: Slot) -> Arrival {
        let start = self.layout.start(block);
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

    fn extend_from_entry(&mut self, block: Place, slot: Slot) {
        if self.touched.is_empty() {
            self.mark_events();
        }
        self.stop = Some((block, slot));
        self.region.clear();
        self.region.push(block);
        let (mut first_value, mut has_several, mut meets_undefined) = (None, false, false);
        let (mut position, mut bypassed) = (0, 0);
        while let Some(&current) = self.region.get(position) {
            position += 1;
            let predecessors = match self.bypass(current) {
                Some(fork) => {
                    self.states[*fork].bypass_to = Some(current);
                    bypassed += current - fork - 1;
                    std::slice::from_ref(fork)
                }
                None => self.layout.predecessors(current),
            };
            meets_undefined |= predecessors.is_empty();
            for &predecessor in predecessors {
                match self.leaving(predecessor) {
                    Arrival::Value(value) => {
                        has_several |= *first_value.get_or_insert(value) != value
                    }
                    Arrival::Undefined => meets_undefined = true,
                    _ => {}
                }
            }
        }
        self.region.iter().for_each(|&block| self.touched.insert(block));
        self.is_always_defined &= !meets_undefined;
        let may_be_undefined = !self.undefs.is_empty();
        match first_value {
            None if may_be_undefined => {}
            Some(value) if !(has_several || (may_be_undefined && meets_undefined)) => {
                (0..self.region.len()).for_each(|at| self.enter(self.region[at], value));
            }
            _ => {
                // This decides the numbers of the PHI values, and so follows LLVM.
                if self.region.len() + bypassed > 4 {
                    self.region.sort_unstable();
                }
                if may_be_undefined {
                    self.keep_defined();
                }
                self.merge_values(first_value.is_none());
            }
        }
    }

    fn mark_events(&mut self) {
        let place_at = |&slot: &Slot| self.layout.place_of(self.slots.block_at(slot));
        self.homes.clear();
        self.homes.extend(self.defs.iter().map(place_at));
        for block in self.homes.iter().copied().chain(self.undefs.iter().map(place_at)) {
            self.states[block].has_event = true;
            self.touched.insert(block);
            self.eventful.insert(block);
        }
        self.reads.iter().for_each(|read| self.eventful.insert(self.layout.place_of(read.0)));
    }

    /// The layout's bypass, if nothing happens to the lanes on the way.
    fn bypass(&self, join: Place) -> Option<&'a Place> {
        self.layout.bypass(join).filter(|&&fork| !self.eventful.has_any_in(fork + 1..join))
    }

    /// What leaves `block`. If that depends on what enters it, it joins the region.
    #[inline]
    fn leaving(&mut self, block: Place) -> Arrival {
        let state = &self.states[block];
        if state.leaving != Arrival::Unknown {
            return state.leaving;
        }
        let arrival = if state.has_event || state.entering.is_some() {
            self.extend_within(block, self.layout.end(block))
        } else {
            Arrival::Nothing
        };
        self.states[block].leaving = arrival;
        if arrival == Arrival::Nothing {
            if self.stop_in(block).is_some() { self.stop = None } else { self.region.push(block) }
        }
        arrival
    }

    fn stop_in(&self, block: Place) -> Option<Slot> {
        self.stop.filter(|stop| stop.0 == block).map(|stop| stop.1)
    }

    #[inline]
    fn enter(&mut self, block: Place, value: ValueNumber) {
        let stop = self.stop_in(block);
        let state = &mut self.states[block];
        state.entering = Some((value, stop.unwrap_or(self.layout.end(block))));
        if stop.is_none() {
            state.leaving = Arrival::Value(value);
        }
    }

    /// Drops the blocks that no def reaches: there the lanes are undefined, not live.
    fn keep_defined(&mut self) {
        let layout = self.layout;
        let gives_value = |&block: &Place| matches!(self.states[block].leaving, Arrival::Value(_));
        let is_fed = |&block: &Place| {
            layout.predecessors(block).iter().chain(self.bypass(block)).any(gives_value)
        };
        let mut pending: Vec<Place> = self.region.iter().copied().filter(is_fed).collect();
        self.region.iter().for_each(|&block| self.states[block].awaits_def = true);
        while let Some(block) = pending.pop() {
            if std::mem::take(&mut self.states[block].awaits_def) && self.stop_in(block).is_none() {
                pending.extend(layout.successors(self.function, block));
                pending.extend(self.states[block].bypass_to);
            }
        }
        self.region.retain(|&block| !std::mem::take(&mut self.states[block].awaits_def));
    }

    /// Each block takes the value that leaves its dominator, unless another can get in between.
    /// With `has_no_def`, which is invalid MIR, the lanes are shown as live from where the paths begin.
    fn merge_values(&mut self, has_no_def: bool) {
        let dominators = self.layout.dominators(self.function);
        let mut open = std::mem::take(self.region);
        open.retain(|&block| has_no_def || dominators.is_reachable(block));
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            open.retain(|&block| {
                let before = self.states[block].leaving;
                let inherited = self.inherited(block, dominators);
                match inherited {
                    Some(Arrival::Value(value)) => self.enter(block, value),
                    Some(_) => {}
                    None => {
                        self.defs.push(self.layout.start(block));
                        self.homes.push(block);
                        self.enter(block, ValueNumber(self.defs.len() as u32 - 1));
                    }
                }
                has_changed |= self.states[block].leaving != before;
                inherited.is_some()
            });
        }
        *self.region = open;
    }

    /// What the block gets from its dominator, or nothing if it needs a value of its own.
    #[inline]
    fn inherited(&self, block: Place, dominators: &DominatorTree) -> Option<Arrival> {
        let parent = dominators.parent(block)?;
        let inherited = Some(self.states[parent].leaving).filter(|&it| it != Arrival::Unknown)?;
        let brings_another = |&predecessor: &Place| match self.states[predecessor].leaving {
            arrival if arrival == inherited => false,
            Arrival::Unknown | Arrival::Nothing => false,
            Arrival::Undefined => true,
            // A value from above the dominator is only one that has yet to be replaced.
            Arrival::Value(value) => dominators.dominates(parent, self.homes[value.index()]),
        };
        (!self.layout.predecessors(block).iter().any(brings_another)).then_some(inherited)
    }
}
