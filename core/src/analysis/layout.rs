//! The CFG in compact arrays, for walks that go through the same blocks thousands of times.

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;

use super::dominators::DominatorTree;
use super::slots::{Slot, Slots};
use crate::mir::{Block, Function};

/// A block, by how many stand before it.
pub type Place = usize;

pub struct Layout {
    blocks: Vec<Block>,
    places: SecondaryMap<Block, Place>,
    /// For each block and for the function's end: its slot, and where its predecessors begin.
    starts: Vec<(Slot, usize)>,
    predecessors: Vec<Place>,
    dominators: OnceCell<DominatorTree>,
}

impl Layout {
    pub fn new(function: &Function, slots: &Slots) -> Self {
        let blocks: Vec<Block> = function.blocks().collect();
        let mut places = SecondaryMap::with_capacity(function.block_limit());
        blocks.iter().enumerate().for_each(|(place, &block)| places[block] = place);
        let (mut starts, mut predecessors) = (Vec::with_capacity(blocks.len() + 1), Vec::new());
        for &block in &blocks {
            starts.push((slots.start(block), predecessors.len()));
            predecessors.extend(function[block].predecessors().iter().map(|&from| places[from]));
        }
        starts.extend(blocks.last().map(|&last| (slots.end(last), predecessors.len())));
        Self { blocks, places, starts, predecessors, dominators: OnceCell::new() }
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn place_of(&self, block: Block) -> Place {
        self.places[block]
    }

    pub fn place_at(&self, slot: Slot) -> Place {
        self.starts.partition_point(|start| start.0 <= slot) - 1
    }

    pub fn start(&self, place: Place) -> Slot {
        self.starts[place].0
    }

    pub fn end(&self, place: Place) -> Slot {
        self.starts[place + 1].0
    }

    pub fn predecessors(&self, place: Place) -> &[Place] {
        &self.predecessors[self.starts[place].1..self.starts[place + 1].1]
    }

    pub fn successors(&self, function: &Function, place: Place) -> impl Iterator<Item = Place> {
        function[self.blocks[place]].successors().map(|block| self.places[block])
    }

    pub fn dominators(&self, function: &Function) -> &DominatorTree {
        self.dominators.get_or_init(|| {
            let edges_from = |from| self.successors(function, from).map(move |to| (from, to));
            DominatorTree::new(self.len(), 0, &mut (0..self.len()).flat_map(edges_from))
        })
    }
}
