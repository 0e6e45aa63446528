//! The dominator tree of a graph whose nodes are numbered from 0.
//!
//! This is the Semi-NCA algorithm. The iterative one, which `petgraph` has, is quadratic where a
//! long chain of tests leads to one block.
//!
//! In LLVM: `DominatorTreeBase` and `SemiNCAInfo`.

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, NodeIndex};

#[derive(Clone, Copy, Default)]
struct Entry {
    parent: Option<u32>,
    /// The node's position in a walk of the tree.
    position: u32,
    /// How many nodes it dominates: none if it is unreachable.
    size: u32,
}

#[derive(Default)]
pub struct DominatorTree {
    entries: Vec<Entry>,
    order: Vec<usize>,
}

impl DominatorTree {
    pub fn new(count: usize, root: usize, edges: &mut dyn Iterator<Item = (usize, usize)>) -> Self {
        let mut graph = Graph::with_capacity(count, 2 * count);
        (0..count).for_each(|_| _ = graph.add_node(()));
        edges.for_each(|(from, to)| {
            _ = graph.add_edge(NodeIndex::new(from), NodeIndex::new(to), ())
        });
        let search = Search::new(&graph, root);
        let (dominators, order) = (search.immediate_dominators(&graph), search.order);

        let mut entries = vec![Entry::default(); count];
        order.iter().for_each(|&node| entries[node].size = 1);
        let links = (1..order.len()).map(|number| (order[number], order[dominators[number]]));
        for (node, parent) in links.clone().rev() {
            // For now, the position is relative to the parent's.
            (entries[node].parent, entries[node].position) =
                (Some(parent as u32), entries[parent].size);
            entries[parent].size += entries[node].size;
        }
        links.for_each(|(node, parent)| entries[node].position += entries[parent].position);
        Self { entries, order }
    }

    /// The reachable nodes, each after its dominators.
    pub fn top_down(&self) -> &[usize] {
        &self.order
    }

    /// The immediate dominator.
    pub fn parent(&self, node: usize) -> Option<usize> {
        self.entries[node].parent.map(|parent| parent as usize)
    }

    pub fn is_reachable(&self, node: usize) -> bool {
        self.entries[node].size > 0
    }

    /// A node dominates itself, and every node dominates an unreachable one.
    pub fn dominates(&self, upper: usize, lower: usize) -> bool {
        let Entry { position, size, .. } = self.entries[upper];
        !self.is_reachable(lower)
            || (position..position + size).contains(&self.entries[lower].position)
    }
}

type Graph = DiGraph<(), ()>;

/// A depth-first search, which numbers the nodes as it meets them.
struct Search {
    numbers: Vec<Option<usize>>,
    /// For each number, its node.
    order: Vec<usize>,
    /// For each number, the one that the search came from.
    parents: Vec<usize>,
}

impl Search {
    fn new(graph: &Graph, root: usize) -> Self {
        let numbers = vec![None; graph.node_count()];
        let mut search = Self { numbers, order: Vec::new(), parents: Vec::new() };
        let mut pending = vec![(root, 0)];
        while let Some((node, parent)) = pending.pop() {
            if search.numbers[node].is_none() {
                let number = search.order.len();
                search.numbers[node] = Some(number);
                search.order.push(node);
                search.parents.push(parent);
                pending
                    .extend(graph.neighbors(NodeIndex::new(node)).map(|to| (to.index(), number)));
            }
        }
        search
    }

    /// A node's is its nearest ancestor in the tree so far that is not below its semidominator.
    fn immediate_dominators(&self, graph: &Graph) -> Vec<usize> {
        let mut dominators = self.parents.clone();
        for (number, semidominator) in self.semidominators(graph).into_iter().enumerate() {
            while dominators[number] > semidominator {
                dominators[number] = dominators[dominators[number]];
            }
        }
        dominators
    }

    /// For each number, the least from which a path leads to it through greater ones alone.
    fn semidominators(&self, graph: &Graph) -> Vec<usize> {
        let mut semidominators = self.parents.clone();
        // A shortcut up the search's tree, and the least semidominator on the way.
        let (mut ancestors, mut least) = (self.parents.clone(), self.parents.clone());
        let mut path = Vec::new();
        for number in (1..self.order.len()).rev() {
            let predecessors =
                graph.neighbors_directed(NodeIndex::new(self.order[number]), Incoming);
            for from in predecessors.filter_map(|from| self.numbers[from.index()]) {
                let mut top = from;
                while ancestors[top] > number {
                    path.push(top);
                    top = ancestors[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[ancestors[below]]);
                    ancestors[below] = ancestors[top];
                }
                let candidate = if from > number { least[from] } else { from };
                semidominators[number] = semidominators[number].min(candidate);
            }
            least[number] = semidominators[number];
        }
        semidominators
    }
}

#[cfg(test)]
mod tests {
    use super::DominatorTree;

    fn reaches(edges: &[(usize, usize)], goal: usize, avoided: Option<usize>) -> bool {
        let mut reached = vec![0];
        let mut position = 0;
        while let Some(&from) = reached.get(position) {
            for edge in edges.iter().filter(|edge| edge.0 == from && Some(from) != avoided) {
                reached.extend((!reached.contains(&edge.1)).then_some(edge.1));
            }
            position += 1;
        }
        reached.contains(&goal)
    }

    #[test]
    fn a_node_dominates_those_that_no_path_reaches_without_it() {
        const COUNT: usize = 9;
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let edges: Vec<_> =
                (0..15).map(|_| (random.usize(..COUNT), random.usize(..COUNT))).collect();
            let tree = DominatorTree::new(COUNT, 0, &mut edges.iter().copied());
            for (upper, lower) in (0..COUNT * COUNT).map(|pair| (pair / COUNT, pair % COUNT)) {
                let expected = upper == lower || !reaches(&edges, lower, Some(upper));
                assert_eq!(tree.dominates(upper, lower), expected, "{upper} {lower} {edges:?}");
                assert_eq!(tree.is_reachable(lower), reaches(&edges, lower, None));
            }
        }
    }
}
