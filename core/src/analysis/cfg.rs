//! Block orders and dominators.

use cranelift_entity::{EntityRef, SecondaryMap};
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};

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

pub struct Dominators {
    parents: SecondaryMap<Block, Option<Block>>,
    /// A block's position in a walk of the tree, and how many blocks it dominates: none if it is unreachable.
    subtrees: SecondaryMap<Block, (u32, u32)>,
}

impl Dominators {
    pub fn compute(function: &Function) -> Self {
        let mut tree = Self { parents: SecondaryMap::new(), subtrees: SecondaryMap::new() };
        let Some(entry) = function.entry() else { return tree };
        let node = |block: Block| NodeIndex::new(block.index());
        let mut graph =
            DiGraph::<(), ()>::with_capacity(function.block_limit(), 2 * function.block_limit());
        for _ in 0..function.block_limit() {
            graph.add_node(());
        }
        graph.extend_with_edges(
            function
                .blocks()
                .flat_map(|from| function[from].successors().map(move |to| (node(from), node(to)))),
        );
        let found = dominators::simple_fast(&graph, node(entry));

        let order = post_order(function);
        for &block in &order {
            tree.parents[block] =
                found.immediate_dominator(node(block)).map(|parent| Block::new(parent.index()));
            tree.subtrees[block].1 += 1;
            if let Some(parent) = tree.parents[block] {
                tree.subtrees[parent].1 += tree.subtrees[block].1;
            }
        }
        let mut numbered: SecondaryMap<Block, u32> = SecondaryMap::new();
        for &block in order.iter().rev() {
            if let Some(parent) = tree.parents[block] {
                tree.subtrees[block].0 = tree.subtrees[parent].0 + 1 + numbered[parent];
                numbered[parent] += tree.subtrees[block].1;
            }
        }
        tree
    }

    /// The immediate dominator.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parents[block]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.subtrees[block].1 > 0
    }

    /// A block dominates itself, and every block dominates an unreachable one.
    pub fn dominates(&self, upper: Block, lower: Block) -> bool {
        let (first, count) = self.subtrees[upper];
        !self.is_reachable(lower) || (first..first + count).contains(&self.subtrees[lower].0)
    }
}
