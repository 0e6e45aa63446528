//! Natural loops, and how often each block runs.
//!
//! In LLVM: `MachineLoopInfo`, and a rough `MachineBlockFrequencyInfo`.

use cranelift_entity::SecondaryMap;

use super::cfg::{Dominators, post_order};
use crate::mir::{Block, Function};

/// How many times a loop without an exit counts as running.
const ENDLESS_TRIPS: f64 = 4096.0;

/// A loop goes by its header: the block that dominates it, and that its back edges lead to.
pub struct Loops {
    /// The reachable blocks, each before its successors except along back edges.
    order: Vec<Block>,
    innermost: SecondaryMap<Block, Option<Block>>,
    /// For a header, the loop around its own.
    outer: SecondaryMap<Block, Option<Block>>,
    depths: SecondaryMap<Block, u32>,
}

impl Loops {
    pub fn compute(function: &Function) -> Self {
        let dominators = Dominators::compute(function);
        let mut loops = Self {
            order: Vec::new(),
            innermost: SecondaryMap::new(),
            outer: SecondaryMap::new(),
            depths: SecondaryMap::new(),
        };
        let mut order = post_order(function);
        for &header in &order {
            loops.collect(function, &dominators, header);
        }
        order.reverse();
        for &block in &order {
            loops.depths[block] = match loops.innermost[block] {
                Some(header) if header != block => loops.depths[header],
                Some(_) => 1 + loops.outer[block].map_or(0, |outer| loops.depths[outer]),
                None => 0,
            };
        }
        Self { order, ..loops }
    }

    /// Walks backwards from the header's back edges. Inner loops are complete by now.
    fn collect(&mut self, function: &Function, dominators: &Dominators, header: Block) {
        let predecessors = |block: Block| {
            function[block].predecessors().iter().copied().filter(|&it| dominators.is_reachable(it))
        };
        let mut pending: Vec<Block> =
            predecessors(header).filter(|&latch| dominators.dominates(header, latch)).collect();
        if !pending.is_empty() {
            self.innermost[header] = Some(header);
        }
        while let Some(block) = pending.pop() {
            match self.headers(block).last() {
                Some(outermost) if outermost == header => {}
                Some(outermost) => {
                    self.outer[outermost] = Some(header);
                    pending.extend(predecessors(outermost));
                }
                None => {
                    self.innermost[block] = Some(header);
                    pending.extend(predecessors(block));
                }
            }
        }
    }

    /// How many loops the block is in.
    pub fn depth(&self, block: Block) -> u32 {
        self.depths[block]
    }

    /// The loops that the block is in, innermost first.
    pub fn headers(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(self.innermost[block], |&header| self.outer[header])
    }

    /// How often each block runs for one call of the function, by the edges' probabilities.
    /// A cycle with several entries counts as running once.
    pub fn frequencies(&self, function: &Function) -> SecondaryMap<Block, f64> {
        let mut bodies: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
        for &block in &self.order {
            self.headers(block).for_each(|header| bodies[header].push(block));
        }
        let mut flow = Flow {
            function,
            trips: SecondaryMap::with_default(1.0),
            arriving: SecondaryMap::new(),
            frequencies: SecondaryMap::new(),
        };
        for &header in self.order.iter().rev().filter(|&&block| !bodies[block].is_empty()) {
            flow.spread(&bodies[header]);
            flow.trips[header] = 1.0 / (1.0 - flow.arriving[header]).max(1.0 / ENDLESS_TRIPS);
        }
        flow.spread(&self.order);
        flow.frequencies
    }
}

struct Flow<'a> {
    function: &'a Function,
    /// For a header, how often it runs each time that its loop is entered.
    trips: SecondaryMap<Block, f64>,
    arriving: SecondaryMap<Block, f64>,
    frequencies: SecondaryMap<Block, f64>,
}

impl Flow<'_> {
    /// Enters the first block once. What comes back to it is left in `arriving`.
    fn spread(&mut self, blocks: &[Block]) {
        for (position, &block) in blocks.iter().enumerate() {
            self.arriving[block] = if position == 0 { 1.0 } else { 0.0 };
        }
        for &block in blocks {
            let frequency = std::mem::take(&mut self.arriving[block]) * self.trips[block];
            self.frequencies[block] = frequency;
            let edges = self.function[block].edges();
            let total: f64 = edges.iter().map(|edge| f64::from(edge.probability.0)).sum();
            for edge in edges {
                self.arriving[edge.block] +=
                    frequency * f64::from(edge.probability.0) / total.max(1.0);
            }
        }
    }
}
