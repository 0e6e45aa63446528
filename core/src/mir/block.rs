//! Basic blocks, their order, and the edges between them.

use std::ops::{Index, IndexMut};

use lanescope_protocol::Span;

use super::{Function, Inst};
use crate::targets::{LaneMask, PhysReg};

/// A basic block. Its index is the `N` that `bb.N` is printed with.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block(u32);
cranelift_entity::entity_impl!(Block, "bb.");

/// A share of [`Probability::CERTAIN`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Probability(pub u32);

impl Probability {
    pub const CERTAIN: Self = Self(1 << 31);

    /// `part` in `whole`, rounded to the nearest.
    pub fn ratio(part: u64, whole: u64) -> Self {
        Self(((part * u64::from(Self::CERTAIN.0) + whole / 2) / whole.max(1)) as u32)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Successor {
    pub block: Block,
    pub probability: Probability,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LiveIn {
    pub reg: PhysReg,
    pub lanes: LaneMask,
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// The name of the IR block, as in `bb.0.entry`.
    pub name: String,
    /// The number that the input used. Like llc, the reader numbers blocks in their order.
    pub written_number: u32,
    /// What stands in brackets after the label: `landing-pad`, `align 16`, ...
    pub attributes: Vec<String>,
    pub live_ins: Vec<LiveIn>,
    /// The label in the input.
    pub origin: Option<Span>,
    successors: Vec<Successor>,
    predecessors: Vec<Block>,
    previous: Option<Block>,
    next: Option<Block>,
    pub(super) first: Option<Inst>,
    pub(super) last: Option<Inst>,
}

impl BlockData {
    pub fn edges(&self) -> &[Successor] {
        &self.successors
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        self.successors.iter().map(|successor| successor.block)
    }

    pub fn predecessors(&self) -> &[Block] {
        &self.predecessors
    }

    /// The block of the IR that it is, if the program takes its address.
    pub fn taken_label(&self) -> Option<&str> {
        self.attributes.iter().find_map(|it| it.strip_prefix("ir-block-address-taken"))
    }

    pub fn is_landing_pad(&self) -> bool {
        self.has_attribute("landing-pad")
    }

    pub fn is_funclet_entry(&self) -> bool {
        self.has_attribute("ehfunclet-entry")
    }

    pub fn is_asm_goto_target(&self) -> bool {
        self.has_attribute("inlineasm-br-indirect-target")
    }

    /// Whether code may jump here by a way that no branch shows.
    pub fn is_address_taken(&self) -> bool {
        self.attributes.iter().any(|attribute| attribute.contains("address-taken"))
    }

    fn has_attribute(&self, name: &str) -> bool {
        self.attributes.iter().any(|attribute| attribute == name)
    }
}

impl Function {
    /// Adds an empty block at the end.
    pub fn add_block(&mut self) -> Block {
        let block =
            self.blocks.push(BlockData { previous: self.last_block, ..BlockData::default() });
        match self.last_block.replace(block) {
            Some(previous) => self.blocks[previous].next = Some(block),
            None => self.first_block = Some(block),
        }
        block
    }

    /// Makes room for as many more, so that the list is not copied as it grows.
    pub fn reserve_blocks(&mut self, count: usize) {
        self.blocks.reserve(count);
    }

    /// Adds an empty block at the start.
    pub fn add_entry_block(&mut self) -> Block {
        let block = self.blocks.push(BlockData { next: self.first_block, ..BlockData::default() });
        match self.first_block.replace(block) {
            Some(next) => self.blocks[next].previous = Some(block),
            None => self.last_block = Some(block),
        }
        block
    }

    /// The blocks in their order.
    pub fn blocks(&self) -> impl Iterator<Item = Block> + Clone {
        std::iter::successors(self.first_block, |&block| self.next_block(block))
    }

    /// One more than the greatest index that a block has had.
    pub fn block_limit(&self) -> usize {
        self.blocks.len()
    }

    pub fn entry(&self) -> Option<Block> {
        self.first_block
    }

    pub fn next_block(&self, block: Block) -> Option<Block> {
        self[block].next
    }

    pub fn previous_block(&self, block: Block) -> Option<Block> {
        self[block].previous
    }

    /// Replaces the block's edges. Predecessor lists keep their order, and gain entries at the end.
    pub fn set_successors(&mut self, block: Block, successors: Vec<Successor>) {
        let mut lost = std::mem::take(&mut self.blocks[block].successors);
        for successor in &successors {
            match lost.iter().position(|old| old.block == successor.block) {
                Some(kept) => drop(lost.swap_remove(kept)),
                None => self.blocks[successor.block].predecessors.push(block),
            }
        }
        for successor in lost {
            let predecessors = &mut self.blocks[successor.block].predecessors;
            if let Some(position) = predecessors.iter().position(|&listed| listed == block) {
                predecessors.remove(position);
            }
        }
        self.blocks[block].successors = successors;
    }

    /// Scales the probabilities of the block's edges so that they add up to one.
    pub fn normalize_probabilities(&mut self, block: Block) {
        let successors = &mut self.blocks[block].successors;
        let sum: u64 = successors.iter().map(|successor| u64::from(successor.probability.0)).sum();
        let even = Probability::ratio(1, successors.len() as u64);
        for Successor { probability, .. } in successors {
            *probability =
                if sum == 0 { even } else { Probability::ratio(probability.0.into(), sum) };
        }
    }

    /// Removes a block that nothing leads to, with its instructions and its edges.
    pub fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self[block].last {
            self.remove(inst);
        }
        self.set_successors(block, Vec::new());
        let (previous, next) = (self.blocks[block].previous.take(), self.blocks[block].next.take());
        *previous.map_or(&mut self.first_block, |previous| &mut self.blocks[previous].next) = next;
        *next.map_or(&mut self.last_block, |next| &mut self.blocks[next].previous) = previous;
    }
}

impl Index<Block> for Function {
    type Output = BlockData;
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}
