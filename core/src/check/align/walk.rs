//! One side's way from a position to its next join, fork or exit.

use rustc_hash::FxHashMap;

use super::hammocks::Hammock;
use super::{Move, NodeData, Successor};
use crate::check::budget::{Budget, Exhausted};
use crate::exec::program::{Code, Effect, Program, Step};
use crate::meaning::{Kind, Operator, Span};
use crate::mir::{Block, Function};

/// The hammocks that are run as a whole, by the positions of their branches.
pub type Merged = FxHashMap<usize, Hammock>;

pub struct Walker<'a> {
    programs: &'a [Program<'a>],
    has_same_blocks: bool,
    pub merged: [Merged; 2],
}

#[derive(Clone)]
pub struct Walk<'a> {
    program: &'a Program<'a>,
    pub position: usize,
    pub trace: Vec<Move>,
    pub events: u32,
    stored_bits: u32,
}

impl<'a> Walker<'a> {
    pub fn new(programs: &'a [Program<'a>]) -> Self {
        let has_same_blocks = outline(programs[0].function).eq(outline(programs[1].function));
        Self { programs, has_same_blocks, merged: Default::default() }
    }

    /// Walks on until both sides are at a fork or an exit, or at a join with as much behind them.
    pub fn meet(
        &self,
        starts: [usize; 2],
        budget: &mut Budget,
    ) -> Result<[Walk<'a>; 2], Exhausted> {
        let mut walks = [0, 1].map(|side| Walk {
            program: &self.programs[side],
            position: starts[side],
            trace: Vec::new(),
            events: 0,
            stored_bits: 0,
        });
        for (walk, merged) in walks.iter_mut().zip(&self.merged) {
            walk.advance(merged, budget)?;
        }
        loop {
            let [ours, theirs] = walks.each_ref().map(|walk| (walk.events, walk.stored_bits));
            let behind = match (walks[0].is_at_join(), walks[1].is_at_join()) {
                (true, true)
                    if ours != theirs
                        && !self.has_same_blocks
                        && !walks.iter().any(Walk::is_endless) =>
                {
                    usize::from(theirs < ours)
                }
                (true, false) if !walks[0].is_endless() => 0,
                (false, true) if !walks[1].is_endless() => 1,
                _ => return Ok(walks),
            };
            walks[behind].advance(&self.merged[behind], budget)?;
        }
    }
}

/// Each block's number, with those of its successors.
fn outline(function: &Function) -> impl Iterator<Item = (u32, Vec<u32>)> {
    let number = move |block: Block| function[block].written_number;
    function
        .blocks()
        .map(move |block| (number(block), function[block].successors().map(number).collect()))
}

/// The node of two walks, with these arms taken together on each edge out of it.
pub fn node(walks: [Walk; 2], ways: Option<Vec<[Option<usize>; 2]>>) -> NodeData {
    NodeData {
        ends: walks.each_ref().map(|walk| walk.position),
        stores_alike: walks[0].stored_bits == walks[1].stored_bits,
        is_mismatch: ways.is_none(),
        successors: ways.into_iter().flatten().map(Successor::taking).collect(),
        traces: walks.map(|walk| walk.trace),
        predecessors: Vec::new(),
    }
}

/// The ways out if both sides fork at once. Absent if they cannot.
pub fn together([before, after]: &[Walk; 2], is_crossed: bool) -> Option<Vec<[Option<usize>; 2]>> {
    let Some(count) = before.end().arms().map(<[usize]>::len) else {
        return after.is_at_join().then(|| vec![[None; 2]]);
    };
    let way = |arm: usize| [Some(arm), Some(if is_crossed { 1 - arm } else { arm })];
    before.ends_like(after).then(|| (0..count).map(way).collect())
}

impl Walk<'_> {
    pub fn end(&self) -> &Code {
        &self.program.code[self.position]
    }

    pub fn ends_like(&self, other: &Self) -> bool {
        let shape = |code: &Code| (std::mem::discriminant(code), code.arms().map(<[usize]>::len));
        shape(self.end()) == shape(other.end())
    }

    pub fn is_at_join(&self) -> bool {
        matches!(self.end(), Code::Enter { is_join: true, .. })
    }

    /// Whether it goes round a loop that has no fork.
    pub fn is_endless(&self) -> bool {
        self.trace.len() > 2 * self.program.code.len()
    }

    /// Whether it is at a branch on `!x`. An inverted branch mostly has the same `x`.
    pub fn is_negated(&self) -> bool {
        let Code::Branch { condition, .. } = *self.end() else { return false };
        let mut earlier = (0..self.position).rev().filter_map(|at| self.program.step(at));
        earlier.find_map(|step| negation(step, condition)).unwrap_or(false)
    }

    /// Goes to the next join, fork or exit.
    pub fn advance(&mut self, merged: &Merged, budget: &mut Budget) -> Result<(), Exhausted> {
        loop {
            let (position, length) = (self.position, self.trace.len());
            match &self.program.code[position] {
                Code::Branch { .. } if let Some(hammock) = merged.get(&position) => {
                    self.cross(hammock)
                }
                Code::Branch { .. } | Code::Switch { .. } | Code::Exit => return Ok(()),
                Code::Goto(to) => self.position = *to,
                Code::Enter { .. } | Code::Step(_) => {
                    self.take(Move::At(position));
                    self.position += 1;
                }
            }
            budget.spend((self.trace.len() - length).max(1))?;
            if self.is_at_join() {
                return Ok(());
            }
        }
    }

    pub fn cross(&mut self, hammock: &Hammock) {
        hammock.moves.iter().for_each(|&it| self.take(it));
        self.position = hammock.end;
    }

    fn take(&mut self, taken: Move) {
        self.trace.push(taken);
        let Some(step) = taken.position().and_then(|at| self.program.step(at)) else { return };
        self.events += u32::from(step.event.is_some());
        for effect in &step.effects {
            self.stored_bits +=
                if let Effect::Store { value, .. } = effect { value.bits() } else { 0 };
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
