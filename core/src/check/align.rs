//! The product graph: both functions, walked side by side from their entries.
//!
//! A node holds a stretch of each function that has no fork. A block that one side duplicated is
//! in several nodes, and an edge that one side split leaves no trace.

use std::collections::VecDeque;

use cranelift_entity::{EntityRef, PrimaryMap};
use lanescope_protocol::check::Side;
use petgraph::graph::DiGraph;
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxHashMap;

use super::budget::{Budget, Exhausted};
use super::events::{self, Event, Mismatch, Pairing};
use super::program::{Code, Program, Step};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);
cranelift_entity::entity_impl!(Node, "node");

impl Node {
    pub const ENTRY: Self = Self(0);
}

#[derive(Default)]
pub struct NodeData {
    /// For each side, the positions of its steps and of the blocks that it enters.
    pub traces: [Vec<usize>; 2],
    pub pairing: Pairing,
    /// Each with the edge's position among its predecessors.
    pub successors: Vec<(Node, usize)>,
    pub predecessors: Vec<Node>,
    /// The walk stops at such a node.
    pub mismatch: Option<Mismatch>,
}

impl NodeData {
    /// Each with its position in the side's trace.
    pub fn steps<'a>(
        &self,
        programs: &'a [Program; 2],
        side: Side,
    ) -> impl Iterator<Item = (usize, &'a Step)> {
        let trace = self.traces[side as usize].iter().enumerate();
        trace.filter_map(move |(index, &at)| Some((index, programs[side as usize].step(at)?)))
    }
}

pub struct Product {
    pub nodes: PrimaryMap<Node, NodeData>,
}

impl Product {
    pub fn align(programs: &[Program; 2], budget: &mut Budget) -> Result<Self, Exhausted> {
        let mut nodes = PrimaryMap::new();
        let mut known: FxHashMap<[usize; 2], Node> = FxHashMap::default();
        let mut pending = VecDeque::from([(nodes.push(NodeData::default()), [0, 0])]);
        while let Some((node, starts)) = pending.pop_front() {
            let mut walks = [0, 1].map(|side| Walk::new(&programs[side], starts[side]));
            meet(&mut walks, budget)?;
            let [before, after] = &walks;
            let paired = match (before.exits(), after.exits()) {
                (ours, theirs)
                    if ours.len() != theirs.len() || before.is_at_join() != after.is_at_join() =>
                {
                    Err(Mismatch::of_control(&before.events, &after.events))
                }
                _ => events::pair(programs, [&before.events, &after.events], budget)?,
            };
            for (&ours, &theirs) in
                before.exits().iter().zip(after.exits()).filter(|_| paired.is_ok())
            {
                let next = *known.entry([ours, theirs]).or_insert_with(|| {
                    pending.push_back((nodes.next_key(), [ours, theirs]));
                    nodes.push(NodeData::default())
                });
                let edge = nodes[next].predecessors.len();
                nodes[node].successors.push((next, edge));
                nodes[next].predecessors.push(node);
            }
            nodes[node].traces = walks.map(|walk| walk.trace);
            match paired {
                Ok(pairing) => nodes[node].pairing = pairing,
                Err(mismatch) => nodes[node].mismatch = Some(mismatch),
            }
        }
        Ok(Self { nodes })
    }

    /// Each node after its successors, except along back edges.
    pub fn post_order(&self) -> Vec<Node> {
        let mut graph = DiGraph::<(), ()>::new();
        graph.add_node(());
        graph.extend_with_edges(self.nodes.iter().flat_map(|(node, data)| {
            data.successors.iter().map(move |(successor, _)| (node.0, successor.0))
        }));
        let order = DfsPostOrder::new(&graph, Node::ENTRY.0.into()).iter(&graph);
        order.map(|node| Node::new(node.index())).collect()
    }

    /// A shortest way, with both of its ends.
    pub fn route(&self, from: Node, to: Node) -> Vec<Node> {
        let mut next = FxHashMap::from_iter([(to, to)]);
        let mut pending = VecDeque::from([to]);
        while let Some(node) = pending.pop_front().filter(|_| !next.contains_key(&from)) {
            for &earlier in &self.nodes[node].predecessors {
                next.entry(earlier).or_insert_with(|| {
                    pending.push_back(earlier);
                    node
                });
            }
        }
        std::iter::successors(Some(from), |at| next.get(at).copied().filter(|_| *at != to))
            .collect()
    }
}

/// Walks on until both sides are at a fork or an exit, or at a join with the same events behind them.
fn meet(walks: &mut [Walk; 2], budget: &mut Budget) -> Result<(), Exhausted> {
    for walk in walks.iter_mut() {
        walk.advance(budget)?;
    }
    loop {
        let [ours, theirs] = [0, 1].map(|side| walks[side].events.len());
        let behind = match (walks[0].is_at_join(), walks[1].is_at_join()) {
            (true, true) if ours != theirs && !walks.iter().any(Walk::is_endless) => {
                usize::from(theirs < ours)
            }
            (true, false) if !walks[0].is_endless() => 0,
            (false, true) if !walks[1].is_endless() => 1,
            _ => return Ok(()),
        };
        walks[behind].advance(budget)?;
    }
}

struct Walk<'a> {
    program: &'a Program<'a>,
    position: usize,
    trace: Vec<usize>,
    events: Vec<Event<'a>>,
}

impl<'a> Walk<'a> {
    fn new(program: &'a Program<'a>, position: usize) -> Self {
        Self { program, position, trace: Vec::new(), events: Vec::new() }
    }

    fn is_at_join(&self) -> bool {
        matches!(self.program.code[self.position], Code::Enter { is_join: true, .. })
    }

    /// Whether it goes round a loop that has no fork.
    fn is_endless(&self) -> bool {
        self.trace.len() > 2 * self.program.code.len()
    }

    fn exits(&self) -> &[usize] {
        match &self.program.code[self.position] {
            Code::Fork(arms) => arms,
            Code::Exit => &[],
            _ => std::slice::from_ref(&self.position),
        }
    }

    /// Goes to the next join, fork or exit.
    fn advance(&mut self, budget: &mut Budget) -> Result<(), Exhausted> {
        loop {
            let position = self.position;
            self.position = match &self.program.code[position] {
                Code::Fork(_) | Code::Exit => return Ok(()),
                Code::Goto(to) => *to,
                Code::Enter { .. } => {
                    self.trace.push(position);
                    position + 1
                }
                Code::Step(step) => {
                    budget.spend(step.writes.len() / 4)?;
                    self.trace.push(position);
                    self.events.extend(step.operations.iter().filter(|it| it.effect.is_event()));
                    position + 1
                }
            };
            budget.spend(1)?;
            if self.is_at_join() {
                return Ok(());
            }
        }
    }
}
