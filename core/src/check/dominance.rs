//! The dominator tree of the product graph, and its frontiers.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::align::{Node, Product};
use super::budget::{Budget, Exhausted};
use crate::analysis::dominators::DominatorTree;

pub struct Dominance {
    tree: DominatorTree,
    /// Each after those of its siblings that lead to it, except along back edges.
    pub children: SecondaryMap<Node, Vec<Node>>,
    frontiers: SecondaryMap<Node, Vec<Node>>,
    /// The latest search that reached each node.
    marks: SecondaryMap<Node, u32>,
    searches: u32,
}

impl Dominance {
    pub fn compute(product: &Product, budget: &mut Budget) -> Result<Self, Exhausted> {
        let mut edges = product.nodes.iter().flat_map(|(from, data)| {
            data.successors.iter().map(move |to| (from.index(), to.node.index()))
        });
        let tree = DominatorTree::new(product.nodes.len(), Node::ENTRY.index(), &mut edges);
        let parent = |node: Node| tree.parent(node.index()).map(Node::new);

        let mut children: SecondaryMap<Node, Vec<Node>> = SecondaryMap::new();
        let mut frontiers: SecondaryMap<Node, Vec<Node>> = SecondaryMap::new();
        for &node in product.post_order.iter().rev() {
            let Some(dominator) = parent(node) else { continue };
            children[dominator].push(node);
            for &predecessor in &product.nodes[node].predecessors {
                let mut below = predecessor;
                while below != dominator && frontiers[below].last() != Some(&node) {
                    budget.spend(1)?;
                    frontiers[below].push(node);
                    below = parent(below).unwrap_or(dominator);
                }
            }
        }
        Ok(Self { tree, children, frontiers, marks: SecondaryMap::new(), searches: 0 })
    }

    pub fn parent(&self, node: Node) -> Option<Node> {
        self.tree.parent(node.index()).map(Node::new)
    }

    /// Whether `upper` dominates `lower`, and is another node.
    pub fn is_above(&self, upper: Node, lower: Node) -> bool {
        upper != lower && self.tree.dominates(upper.index(), lower.index())
    }

    /// The nodes where the values written in `writers` meet others: all, or those below `top`.
    pub fn meeting_points(&mut self, writers: &[Node], top: Option<Node>) -> Vec<Node> {
        self.searches += 1;
        let (mut found, mut pending) = (Vec::new(), writers.to_vec());
        while let Some(node) = pending.pop() {
            for &join in &self.frontiers[node] {
                if std::mem::replace(&mut self.marks[join], self.searches) != self.searches
                    && top.is_none_or(|top| self.is_above(top, join))
                {
                    found.push(join);
                    pending.push(join);
                }
            }
        }
        found
    }
}
