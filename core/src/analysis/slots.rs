//! Slot indexes: numbers for the points of a function, in layout order.
//!
//! In LLVM: `SlotIndexes`.

use std::collections::BTreeMap;
use std::fmt;

use cranelift_entity::SecondaryMap;

use crate::mir::{Block, Function, Inst, Position};

/// A point in a function, such as `48r`.
///
/// Each block start and each bundle has a number, 16 more than the one before, and four slots:
/// `B` before it, `e` where early clobbers are written, `r` where other operands are read and
/// written, and `d` where dead defs end. Below the printed number are spare bits for insertions.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot(u64);

const SPARE_BITS: u32 = 34;
const STEP: u64 = 16 << SPARE_BITS;

impl Slot {
    #[cfg(test)]
    pub fn at_step(step: usize) -> Self {
        Self(step as u64 * STEP)
    }

    pub fn base(self) -> Self {
        Self(self.0 & !3)
    }

    pub fn early(self) -> Self {
        Self(self.0 & !3 | 1)
    }

    pub fn register(self) -> Self {
        Self(self.0 & !3 | 2)
    }

    pub fn dead(self) -> Self {
        Self(self.0 | 3)
    }

    /// Where an operand acts.
    pub fn for_operand(self, is_early: bool) -> Self {
        if is_early { self.early() } else { self.register() }
    }

    /// A point after everything that is before this one.
    pub fn just_before(self) -> Self {
        Self(self.0.saturating_sub(1))
    }

    /// Only a PHI value is defined at such a slot.
    pub fn is_base(self) -> bool {
        self == self.base()
    }

    fn step(self) -> usize {
        (self.0 / STEP) as usize
    }

    fn is_at_step(self) -> bool {
        self.base().0.is_multiple_of(STEP)
    }

    /// The printed number, without the letter.
    pub fn number(self) -> u64 {
        self.0 >> SPARE_BITS
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.number(), ['B', 'e', 'r', 'd'][self.0 as usize & 3])
    }
}

impl fmt::Debug for Slot {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

#[derive(Clone, Default)]
pub struct Slots {
    of_insts: SecondaryMap<Inst, Slot>,
    /// For each step that [`Self::compute`] took: its block, and the bundle that is there now.
    steps: Vec<(Block, Option<Inst>)>,
    /// The bundles that were put between two steps.
    inserted: BTreeMap<Slot, Inst>,
    /// A block ends where the next one starts.
    of_blocks: SecondaryMap<Block, (Slot, Slot)>,
    starts: Vec<(Slot, Block)>,
}

impl Slots {
    pub fn compute(function: &Function) -> Self {
        let mut slots = Self::default();
        slots.of_insts.resize(function.inst_limit());
        slots.of_blocks.resize(function.block_limit());
        slots.steps.reserve(function.inst_limit() + function.block_limit() + 1);
        let mut last = Slot(0);
        for block in function.blocks() {
            let start = last;
            slots.steps.push((block, None));
            for head in function.bundles(block) {
                if let Some(first) =
                    function.bundle(head).find(|&inst| !function[inst].has_no_slot())
                {
                    last.0 += STEP;
                    slots.steps.push((block, Some(first)));
                    function.bundle(head).for_each(|inst| slots.of_insts[inst] = last);
                }
            }
            last.0 += STEP;
            slots.of_blocks[block] = (start, last);
            slots.starts.push((start, block));
        }
        slots.steps.extend(slots.starts.last().map(|&(_, block)| (block, None)));
        slots
    }

    /// What `slot`, of a bundle or of a block's start or end, is in a `newer` numbering.
    pub(super) fn renumbered(&self, slot: Slot, newer: &Self) -> Slot {
        let block = self.block_at(slot);
        match self.inst_at(slot) {
            Some(inst) => Slot(newer.of(inst).0 | slot.0 & 3),
            None if slot.base() == self.start(block) => Slot(newer.start(block).0 | slot.0 & 3),
            None => newer.end(block),
        }
    }

    /// The base slot of the instruction's bundle. A debug instruction has none: see [`Self::before`].
    pub fn of(&self, inst: Inst) -> Slot {
        self.of_insts[inst]
    }

    pub fn has_slot(&self, inst: Inst) -> bool {
        self.of_insts[inst] != Slot(0)
    }

    /// The base slot of the last numbered point before `position`, in its block.
    pub fn before(&self, function: &Function, position: Position) -> Slot {
        let block = function.block_at(position);
        let previous = match position {
            Position::Before(inst) => function.previous(inst),
            Position::End(block) => function.insts_backward(block).next(),
        };
        let numbered = std::iter::successors(previous, |&inst| function.previous(inst))
            .find(|&inst| self.has_slot(inst));
        numbered.map_or(self.start(block), |inst| self.of(inst))
    }

    pub fn start(&self, block: Block) -> Slot {
        self.of_blocks[block].0
    }

    pub fn end(&self, block: Block) -> Slot {
        self.of_blocks[block].1
    }

    /// The first instruction of the bundle at `slot`.
    pub fn inst_at(&self, slot: Slot) -> Option<Inst> {
        match slot.is_at_step() {
            true => self.steps.get(slot.step())?.1,
            false => self.inserted.get(&slot.base()).copied(),
        }
    }

    /// The first instruction of each bundle whose base slot is from `start` up to, but not at, `end`.
    pub fn insts_in(&self, start: Slot, end: Slot) -> impl Iterator<Item = Inst> + use<'_> {
        let steps =
            self.steps.iter().take(end.step() + 1).skip(start.step()).zip(start.step() as u64..);
        let heads = steps.flat_map(|(&(_, inst), step)| {
            let (slot, next) = (Slot(step * STEP), Slot((step + 1) * STEP));
            let between = self.inserted.range(slot..next).map(|(&slot, &inst)| (slot, inst));
            inst.map(|inst| (slot, inst)).into_iter().chain(between)
        });
        heads.filter(move |head| (start..end).contains(&head.0)).map(|head| head.1)
    }

    pub fn block_at(&self, slot: Slot) -> Block {
        self.steps[slot.step().min(self.steps.len() - 1)].0
    }

    /// The blocks that start in `start..end`.
    pub fn blocks_in(&self, start: Slot, end: Slot) -> impl Iterator<Item = Block> + use<'_> {
        let from = &self.starts[self.starts.partition_point(|entry| entry.0 < start)..];
        from.iter().take_while(move |entry| entry.0 < end).map(|entry| entry.1)
    }

    /// Numbers an instruction that was just inserted. Fails if no number is left between its neighbours.
    pub(super) fn insert(&mut self, function: &Function, inst: Inst) -> bool {
        let previous = self.before(function, Position::Before(inst));
        if function[inst].is_bundled_with_previous() {
            self.of_insts[inst] = previous;
        } else if !function[inst].has_no_slot() {
            let mut later = std::iter::successors(function.next(inst), |&it| function.next(it));
            let next = later.find(|&it| self.has_slot(it));
            let next = next.map_or(self.end(function.block_of(inst)), |it| self.of(it));
            // Insertions pile up beside an instruction of the input, so most room is left there.
            let step = (next.0 - previous.0) / 32;
            let middle = match (previous.is_at_step(), next.is_at_step()) {
                (false, true) => Slot(previous.0 + step),
                (true, false) => Slot(next.0 - step - 1),
                _ => Slot(previous.0.midpoint(next.0)),
            }
            .base();
            if middle == previous {
                return false;
            }
            self.of_insts[inst] = middle;
            self.set_head(middle, Some(inst));
        }
        true
    }

    /// Forgets an instruction that is about to be removed.
    pub(super) fn remove(&mut self, function: &Function, inst: Inst) {
        let slot = std::mem::take(&mut self.of_insts[inst]);
        if self.inst_at(slot) == Some(inst) {
            self.set_head(slot, function.bundle(inst).nth(1));
        }
    }

    fn set_head(&mut self, slot: Slot, head: Option<Inst>) {
        match head {
            _ if slot.is_at_step() => self.steps[slot.step()].1 = head,
            Some(inst) => _ = self.inserted.insert(slot, inst),
            None => _ = self.inserted.remove(&slot),
        }
    }
}
