//! The dominator tree of the product graph, and where PHIs go.

use cranelift_entity::{EntityRef, SecondaryMap};
use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;

use super::align::{Node, Product};
use super::budget::{Budget, Exhausted};

pub struct Dominance {
    /// Each after those of its siblings that lead to it, except along back edges.
    pub children: SecondaryMap<Node, Vec<Node>>,
    frontiers: SecondaryMap<Node, Vec<Node>>,
    /// The latest search that reached each node.
    marks: SecondaryMap<Node, u32>,
    searches: u32,
}

impl Dominance {
    pub fn compute(product: &Product, budget: &mut Budget) -> Result<Self, Exhausted> {
        let index = |node: Node| NodeIndex::new(node.index());
        let mut graph = DiGraph::<(), ()>::new();
        graph.add_node(());
        let edges = product
            .nodes
            .iter()
            .flat_map(|(from, data)| data.successors.iter().map(move |&to| (from, to)));
        graph.extend_with_edges(edges.map(|(from, to)| (index(from), index(to))));
        let tree = dominators::simple_fast(&graph, index(Node::ENTRY));
        let parent = |node| tree.immediate_dominator(index(node)).map(|it| Node::new(it.index()));

        let mut children: SecondaryMap<Node, Vec<Node>> = SecondaryMap::new();
        let mut frontiers: SecondaryMap<Node, Vec<Node>> = SecondaryMap::new();
        let mut post_order = DfsPostOrder::new(&graph, index(Node::ENTRY));
        while let Some(node) = post_order.next(&graph).map(|it| Node::new(it.index())) {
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
        children.values_mut().for_each(|children| children.reverse());
        Ok(Self { children, frontiers, marks: SecondaryMap::new(), searches: 0 })
    }

    /// The nodes where the values written in `writers` meet others.
    pub fn meeting_points(&mut self, writers: &[Node]) -> Vec<Node> {
        self.searches += 1;
        let (mut found, mut pending) = (Vec::new(), writers.to_vec());
        while let Some(node) = pending.pop() {
            for &join in &self.frontiers[node] {
                if std::mem::replace(&mut self.marks[join], self.searches) != self.searches {
                    found.push(join);
                    pending.push(join);
                }
            }
        }
        found
    }
}
