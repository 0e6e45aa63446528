//! The CFG in compact arrays, for walks that go through the same blocks thousands of times.

use std::cell::OnceCell;

use cranelift_entity::SecondaryMap;

use super::dominators::DominatorTree;
use super::slots::{Slot, Slots};
use crate::mir::{Block, Function};

/// A block, by how many stand before it.
pub type Place = usize;

/// The search for a bypass gives up after so many steps, which keeps it linear.
const BYPASS_STEPS: usize = 64;

pub struct Layout {
    blocks: Vec<Block>,
    places: SecondaryMap<Block, Place>,
    /// For each block and for the function's end: its slot, and where its predecessors begin.
    starts: Vec<(Slot, usize)>,
    predecessors: Vec<Place>,
    bypasses: Vec<Option<Place>>,
    dominators: OnceCell<DominatorTree>,
}

impl Layout {
    pub fn new(function: &Function, slots: &Slots) -> Self {
        let blocks: Vec<Block> = function.blocks().collect();
        let mut places = SecondaryMap::with_capacity(function.block_limit());
        blocks.iter().enumerate().for_each(|(place, &block)| places[block] = place);
        let (mut starts, mut predecessors) = (Vec::with_capacity(blocks.len() + 1), Vec::new());
        for &block in &blocks {
            starts.push((Slot::default(), predecessors.len()));
            predecessors.extend(function[block].predecessors().iter().map(|&from| places[from]));
        }
        starts.push((Slot::default(), predecessors.len()));
        let (bypasses, dominators) = (Vec::with_capacity(blocks.len()), OnceCell::new());
        let mut layout = Self { blocks, places, starts, predecessors, bypasses, dominators };
        layout.renumber(slots);
        layout.find_bypasses(function);
        layout
    }

    pub fn renumber(&mut self, slots: &Slots) {
        for (place, &block) in self.blocks.iter().enumerate() {
            self.starts[place + 1].0 = slots.end(block);
        }
    }

    fn find_bypasses(&mut self, function: &Function) {
        let mut is_reached: Vec<bool> = Vec::with_capacity(self.len());
        for join in 0..self.len() {
            let mut earlier = self.predecessors(join).iter().filter(|&&from| from < join);
            is_reached.push(join == 0 || earlier.any(|&from| is_reached[from]));
            let fork = self.fork_before(function, join, &is_reached);
            self.bypasses.push(fork.filter(|&fork| fork + 1 < join));
        }
    }

    /// Goes back from `join` until no edge into the blocks behind it starts further back.
    fn fork_before(&self, function: &Function, join: Place, is_reached: &[bool]) -> Option<Place> {
        let (mut place, mut fork, mut first_target) = (join, join, join);
        for _ in 0..BYPASS_STEPS {
            let sources = self.predecessors(place);
            if !is_reached[place] || sources.iter().any(|&from| from >= join) {
                return None;
            }
            fork = fork.min(*sources.iter().min()?);
            place = self.bypasses.get(place).copied().flatten().unwrap_or(place - 1);
            if place <= fork {
                return (place < first_target).then_some(place);
            }
            let last_target = self.successors(function, place).max()?;
            if last_target <= place || last_target > join {
                return None;
            }
            first_target = self.successors(function, place).fold(first_target, Place::min);
        }
        None
    }

    /// The start of an `if` or the like that ends at `join`: all ways into the blocks between the two
    /// and into `join` go through it, and all ways out of those between lead to `join`.
    pub fn bypass(&self, join: Place) -> Option<&Place> {
        self.bypasses[join].as_ref()
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn place_of(&self, block: Block) -> Place {
        self.places[block]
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
