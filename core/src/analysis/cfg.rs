//! Block orders and dominators.
//!
//! In LLVM: `ReversePostOrderTraversal` and `MachineDominatorTree`.

use cranelift_entity::{EntityRef, SecondaryMap};

use rustc_hash::FxHashSet;

use super::dominators::DominatorTree;
use crate::mir::{Block, Function};

/// The reachable blocks, each after its successors except along back edges. Successors are
/// taken in their listed order, as LLVM takes them.
pub fn post_order(function: &Function) -> Vec<Block> {
    let mut order = Vec::new();
    let mut is_visited: SecondaryMap<Block, bool> = SecondaryMap::new();
    let mut path = Vec::new();
    let mut next = function.entry();
    loop {
        if let Some(block) = next {
            is_visited[block] = true;
            path.push((block, function[block].successors()));
        }
        let Some((block, successors)) = path.last_mut() else { return order };
        next = successors.find(|&successor| !is_visited[successor]);
        if next.is_none() {
            order.push(*block);
            path.pop();
        }
    }
}

pub struct Dominators(DominatorTree);

impl Dominators {
    pub fn compute(function: &Function) -> Self {
        let edges_from =
            |from: Block| function[from].successors().map(move |to| (from.index(), to.index()));
        let mut edges = function.blocks().flat_map(edges_from);
        let tree =
            |entry: Block| DominatorTree::new(function.block_limit(), entry.index(), &mut edges);
        Self(function.entry().map(tree).unwrap_or_default())
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.0.is_reachable(block.index())
    }

    /// A block dominates itself, and every block dominates an unreachable one.
    pub fn dominates(&self, upper: Block, lower: Block) -> bool {
        self.0.dominates(upper.index(), lower.index())
    }
}

/// The blocks that an edge leads back to.
pub fn loop_headers(function: &Function) -> FxHashSet<Block> {
    let (mut finished, mut headers) = (FxHashSet::default(), FxHashSet::default());
    for block in post_order(function) {
        headers.extend(function[block].successors().filter(|to| !finished.contains(to)));
        finished.insert(block);
    }
    headers
}
