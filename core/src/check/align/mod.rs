//! The product graph: both functions, walked side by side from their entries.
//!
//! A node holds a stretch of each function up to a fork. A block that one side duplicated is
//! in several nodes, and an edge that one side split leaves no trace. Any pairing is safe to try:
//! the proof has to show that every run follows it.

pub mod hammocks;
pub mod walk;

use cranelift_entity::{EntityRef, PrimaryMap};
use lanescope_protocol::check::Side;
use petgraph::graph::DiGraph;
use petgraph::visit::{DfsPostOrder, Walker as _};
use rustc_hash::FxHashMap;

use super::budget::{Budget, Exhausted};
use crate::analysis::cfg;
use crate::exec::program::{Code, Program, Step};
use walk::Walker;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);
cranelift_entity::entity_impl!(Node);

impl Node {
    pub const ENTRY: Self = Self(0);
}

/// One item of a side's stretch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Move {
    /// The step, or the start of the block, at this position.
    At(usize),
    /// The first arm of the branch at this position, which starts a [hammock](hammocks).
    Then(usize),
    Else,
    Merge,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Successor {
    pub node: Node,
    /// The edge's position among that node's predecessors.
    pub edge: usize,
    /// The arm that each side takes. A side with none waits where it is.
    pub arms: [Option<usize>; 2],
}

#[derive(Default, PartialEq, Eq)]
pub struct NodeData {
    pub traces: [Vec<Move>; 2],
    /// For each side, the position of the fork, the exit or the join that it has come to.
    pub ends: [usize; 2],
    pub successors: Vec<Successor>,
    pub predecessors: Vec<Node>,
    /// Both traces store as many bits.
    pub stores_alike: bool,
    /// The two sides do not fork alike, so the walk stops here.
    pub is_mismatch: bool,
}

impl Move {
    pub fn position(self) -> Option<usize> {
        if let Self::At(position) = self { Some(position) } else { None }
    }
}

impl Successor {
    /// [`Product::build`] fills in the rest.
    fn taking(arms: [Option<usize>; 2]) -> Self {
        Self { node: Node::ENTRY, edge: 0, arms }
    }
}

impl NodeData {
    pub fn steps<'a>(
        &self,
        programs: &'a [Program],
        side: Side,
    ) -> impl DoubleEndedIterator<Item = &'a Step> {
        let trace = self.traces[side as usize].iter();
        trace.filter_map(move |it| programs[side as usize].step(it.position()?))
    }

    /// Whether each arm of one side goes with an arm of the other.
    pub fn forks_together(&self) -> bool {
        self.successors.len() > 1 && self.successors.iter().all(|it| !it.arms.contains(&None))
    }
}

/// A node that is yet to be walked.
pub struct Arrival {
    pub node: Node,
    pub starts: [usize; 2],
    /// The node that first led here, and the arms that it took.
    pub from: Option<(Node, [Option<usize>; 2])>,
}

#[derive(PartialEq, Eq)]
pub struct Product {
    pub nodes: PrimaryMap<Node, NodeData>,
    /// A node on a cycle in which one side only waits. Nothing shows that the other ever leaves it.
    pub stall: Option<Node>,
    /// Each node after its successors, except along back edges.
    pub post_order: Vec<Node>,
    /// Each node's position there.
    ranks: Vec<usize>,
}

impl Product {
    /// Whether a side passes the head of a loop elsewhere than at a join of the product.
    pub fn spans_rounds(&self, programs: &[Program]) -> bool {
        programs.iter().enumerate().any(|(side, program)| {
            let headers = cfg::loop_headers(program.function);
            self.nodes.values().any(|node| {
                let mut blocks = node.traces[side]
                    .iter()
                    .filter_map(|it| match *it {
                        Move::At(at) if let Code::Enter { block, .. } = program.code[at] => {
                            Some(block)
                        }
                        _ => None,
                    })
                    .skip(usize::from(node.predecessors.len() > 1));
                blocks.any(|block| headers.contains(&block))
            })
        })
    }

    /// Pairs each branch with the other side's next, and their arms by the shapes of their conditions.
    pub fn by_shape(programs: &[Program], budget: &mut Budget) -> Result<Self, Exhausted> {
        let walker = Walker::new(programs);
        Self::build(programs, |arrival| {
            let walks = walker.meet(arrival.starts, budget)?;
            let ways = walk::together(&walks, walks[0].is_negated() ^ walks[1].is_negated());
            Ok(walk::node(walks, ways))
        })
    }

    /// Asks `visit` for each node once, depth first.
    pub fn build(
        programs: &[Program],
        mut visit: impl FnMut(&Arrival) -> Result<NodeData, Exhausted>,
    ) -> Result<Self, Exhausted> {
        let mut nodes: PrimaryMap<Node, NodeData> = PrimaryMap::new();
        let mut known: FxHashMap<[usize; 2], Node> = FxHashMap::default();
        let mut pending =
            vec![Arrival { node: nodes.push(NodeData::default()), starts: [0, 0], from: None }];
        while let Some(arrival) = pending.pop() {
            let mut data = visit(&arrival)?;
            for successor in &mut data.successors {
                let starts = [0, 1].map(|side| {
                    let fork = programs[side].code[data.ends[side]].arms();
                    successor.arms[side].zip(fork).map_or(data.ends[side], |(arm, arms)| arms[arm])
                });
                successor.node = *known.entry(starts).or_insert_with(|| {
                    let from = Some((arrival.node, successor.arms));
                    pending.push(Arrival { node: nodes.next_key(), starts, from });
                    nodes.push(NodeData::default())
                });
                successor.edge = nodes[successor.node].predecessors.len();
                nodes[successor.node].predecessors.push(arrival.node);
            }
            data.predecessors = std::mem::take(&mut nodes[arrival.node].predecessors);
            nodes[arrival.node] = data;
        }
        let stall = (0..2).find_map(|side| waiting_cycle(&nodes, side));
        let (post_order, mut ranks) = (post_order(&nodes), vec![0; nodes.len()]);
        post_order.iter().enumerate().for_each(|(rank, node)| ranks[node.index()] = rank);
        Ok(Self { nodes, stall, post_order, ranks })
    }

    /// Every cycle has such an edge.
    pub fn leads_back(&self, from: Node, to: Node) -> bool {
        self.ranks[from.index()] <= self.ranks[to.index()]
    }

    pub fn is_complete(&self) -> bool {
        self.stall.is_none() && self.nodes.values().all(|node| !node.is_mismatch)
    }

    /// Whether each fork of one side goes with a fork of the other.
    pub fn is_in_lockstep(&self) -> bool {
        self.is_complete()
            && self.nodes.values().all(|node| {
                node.successors.iter().all(|it| it.arms[0].is_some() == it.arms[1].is_some())
                    && node.traces.iter().flatten().all(|it| it.position().is_some())
            })
    }
}

fn post_order(nodes: &PrimaryMap<Node, NodeData>) -> Vec<Node> {
    let mut graph = DiGraph::<(), ()>::new();
    graph.add_node(());
    graph.extend_with_edges(nodes.iter().flat_map(|(node, data)| {
        data.successors.iter().map(move |successor| (node.0, successor.node.0))
    }));
    let order = DfsPostOrder::new(&graph, Node::ENTRY.0.into()).iter(&graph);
    order.map(|node| Node::new(node.index())).collect()
}

fn waiting_cycle(nodes: &PrimaryMap<Node, NodeData>, side: usize) -> Option<Node> {
    let edges = nodes.iter().filter(|it| it.1.traces[side].is_empty()).flat_map(|(node, data)| {
        let waiting = data.successors.iter().filter(move |it| it.arms[side].is_none());
        waiting.map(move |successor| (node.0, successor.node.0))
    });
    let cycle = petgraph::algo::toposort(&DiGraph::<(), ()>::from_edges(edges), None).err()?;
    Some(Node::new(cycle.node_id().index()))
}
