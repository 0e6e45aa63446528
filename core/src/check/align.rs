//! The product graph: both functions, walked side by side from their entries.
//!
//! A node holds a stretch of each function that has no fork. A block that one side duplicated is
//! in several nodes, and an edge that one side split leaves no trace.

use std::collections::VecDeque;

use cranelift_entity::{EntityRef, PrimaryMap};
use lanescope_protocol::check::Side;
use petgraph::graph::DiGraph;
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::{Budget, Exhausted};
use crate::exec::program::{Code, Effect, Program, Step};
use crate::meaning::{Kind, Operator, Span};
use crate::mir::{Function, Inst};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);
cranelift_entity::entity_impl!(Node);

impl Node {
    pub const ENTRY: Self = Self(0);
}

#[derive(Default)]
pub struct NodeData {
    /// For each side, the positions of its steps and of the blocks that it enters.
    pub traces: [Vec<usize>; 2],
    /// For each side, the position of the fork, the exit or the join that it has come to.
    pub ends: [usize; 2],
    /// The first arm of *before*'s branch goes with the second of *after*'s.
    pub is_crossed: bool,
    /// In the order of *before*'s arms, each with the edge's position among its predecessors.
    pub successors: Vec<(Node, usize)>,
    pub predecessors: Vec<Node>,
    /// The two sides do not fork alike, so the walk stops here.
    pub is_mismatch: bool,
}

impl NodeData {
    pub fn steps<'a>(&self, programs: &'a [Program], side: Side) -> impl Iterator<Item = &'a Step> {
        self.traces[side as usize].iter().filter_map(move |&at| programs[side as usize].step(at))
    }
}

/// What a walk is told, beyond what the code shows.
#[derive(Default)]
pub struct Hints {
    /// For each side, branches that make no difference, and are taken as not taken.
    pub skipped: [FxHashSet<Inst>; 2],
    /// Pairs of branches whose arms go together the other way than their conditions' shapes suggest.
    pub crossed: FxHashSet<[usize; 2]>,
}

pub struct Product {
    pub nodes: PrimaryMap<Node, NodeData>,
}

impl Product {
    pub fn align(
        programs: &[Program],
        hints: &Hints,
        budget: &mut Budget,
    ) -> Result<Self, Exhausted> {
        let has_same_blocks = outline(programs[0].function).eq(outline(programs[1].function));
        let mut nodes = PrimaryMap::new();
        let mut known: FxHashMap<[usize; 2], Node> = FxHashMap::default();
        let mut pending = VecDeque::from([(nodes.push(NodeData::default()), [0, 0])]);
        while let Some((node, starts)) = pending.pop_front() {
            let mut walks =
                [0, 1].map(|side| Walk::new(&programs[side], &hints.skipped[side], starts[side]));
            meet(&mut walks, has_same_blocks, budget)?;
            let [before, after] = &walks;
            let ends = [before.position, after.position];
            let is_mismatch = before.exits().len() != after.exits().len()
                || std::mem::discriminant(before.end()) != std::mem::discriminant(after.end());
            let is_crossed =
                before.is_negated() ^ after.is_negated() ^ hints.crossed.contains(&ends);
            let mut theirs = after.exits().to_vec();
            if is_crossed {
                theirs.reverse();
            }
            for (&ours, theirs) in before.exits().iter().zip(theirs).filter(|_| !is_mismatch) {
                let next = *known.entry([ours, theirs]).or_insert_with(|| {
                    pending.push_back((nodes.next_key(), [ours, theirs]));
                    nodes.push(NodeData::default())
                });
                let edge = nodes[next].predecessors.len();
                nodes[node].successors.push((next, edge));
                nodes[next].predecessors.push(node);
            }
            let data = &mut nodes[node];
            (data.traces, data.ends) = (walks.map(|walk| walk.trace), ends);
            (data.is_crossed, data.is_mismatch) = (is_crossed, is_mismatch);
        }
        Ok(Self { nodes })
    }

    pub fn is_complete(&self) -> bool {
        self.nodes.values().all(|node| !node.is_mismatch)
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
}

/// Each block's number, with those of its successors.
fn outline(function: &Function) -> impl Iterator<Item = (u32, Vec<u32>)> {
    let number = move |block: crate::mir::Block| function[block].written_number;
    function
        .blocks()
        .map(move |block| (number(block), function[block].successors().map(number).collect()))
}

/// Walks on until both sides are at a fork or an exit, or at a join with as much behind them.
fn meet(
    walks: &mut [Walk; 2],
    has_same_blocks: bool,
    budget: &mut Budget,
) -> Result<(), Exhausted> {
    for walk in walks.iter_mut() {
        walk.advance(budget)?;
    }
    loop {
        let [ours, theirs] = [0, 1].map(|side| walks[side].progress);
        let behind = match (walks[0].is_at_join(), walks[1].is_at_join()) {
            (true, true)
                if ours != theirs && !has_same_blocks && !walks.iter().any(Walk::is_endless) =>
            {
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
    skipped: &'a FxHashSet<Inst>,
    position: usize,
    trace: Vec<usize>,
    /// The events and the stored bits so far.
    progress: (u32, u32),
}

impl<'a> Walk<'a> {
    fn new(program: &'a Program<'a>, skipped: &'a FxHashSet<Inst>, position: usize) -> Self {
        Self { program, skipped, position, trace: Vec::new(), progress: (0, 0) }
    }

    fn end(&self) -> &Code {
        &self.program.code[self.position]
    }

    fn is_at_join(&self) -> bool {
        matches!(self.end(), Code::Enter { is_join: true, .. })
    }

    /// Whether it goes round a loop that has no fork.
    fn is_endless(&self) -> bool {
        self.trace.len() > 2 * self.program.code.len()
    }

    fn exits(&self) -> &[usize] {
        self.end().arms().unwrap_or(std::slice::from_ref(&self.position))
    }

    /// Whether it is at a branch on `!x`. An inverted branch mostly has the same `x`.
    fn is_negated(&self) -> bool {
        let Code::Branch { condition, .. } = *self.end() else { return false };
        let mut earlier = (0..self.position).rev().filter_map(|at| self.program.step(at));
        earlier.find_map(|step| negation(step, condition)).unwrap_or(false)
    }

    /// Goes to the next join, fork or exit.
    fn advance(&mut self, budget: &mut Budget) -> Result<(), Exhausted> {
        loop {
            let position = self.position;
            self.position = match &self.program.code[position] {
                Code::Branch { inst: Some(inst), arms, .. } if self.skipped.contains(inst) => {
                    arms[1]
                }
                Code::Branch { .. } | Code::Switch { .. } | Code::Exit => return Ok(()),
                Code::Goto(to) => *to,
                Code::Enter { .. } => {
                    self.trace.push(position);
                    position + 1
                }
                Code::Step(step) => {
                    self.trace.push(position);
                    self.progress.0 += u32::from(step.event.is_some());
                    for effect in &step.effects {
                        self.progress.1 +=
                            if let Effect::Store { value, .. } = effect { value.bits() } else { 0 };
                    }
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

/// If the step writes the condition: whether that has an odd number of negations on top.
fn negation(step: &Step, condition: Span) -> Option<bool> {
    let mut value = step.effects.iter().find_map(|effect| match effect {
        Effect::Write { to, value, .. } if to.start == condition.start => Some(*value),
        _ => None,
    })?;
    let mut is_negated = false;
    loop {
        let node = &step.nodes[value.index()];
        match (&node.kind, &node.inputs[..]) {
            (Kind::Apply(Operator::Concat), &[low, ..]) => value = low,
            (Kind::Apply(Operator::Xor), &[inner, last])
                if let Kind::Constant(bit) = step.nodes[last.index()].kind =>
            {
                (value, is_negated) = (inner, is_negated ^ (bit == 1));
            }
            _ => return Some(is_negated),
        }
    }
}
