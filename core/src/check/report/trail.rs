//! From a failed goal to a path through the function, and back along it to the writes of a cell.

use std::hash::BuildHasher;

use lanescope_protocol::check::Side;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::check::align::Node;
use crate::check::cells::Cell;
use crate::check::program::{Cause, Program, Source, Step, Write};
use crate::check::rules::{Goal, Link, Read, Rules};
use crate::check::terms::Call;
use crate::mir::Inst;

pub struct Trail {
    /// From the entry to the observer.
    nodes: Vec<Node>,
    /// The innermost operand that differs, and how many nodes from the end it was compared.
    read: Option<(Read, usize)>,
}

impl Trail {
    pub fn new(rules: &Rules, observer: Call, steps: &[(Goal, Option<Link>)]) -> Self {
        let mut backward = vec![rules.terms.calls[observer].node];
        let extend_to = |backward: &mut Vec<Node>, node| {
            let route = rules.product.route(node, backward[backward.len() - 1]);
            backward.extend(route.into_iter().rev().skip(1));
        };
        let mut read = None;
        for link in steps.iter().filter_map(|step| step.1) {
            match link {
                Link::Input(input) => read = Some((input, backward.len() - 1)),
                Link::Edge { from, to } => {
                    extend_to(&mut backward, to);
                    backward.push(from);
                }
            }
        }
        extend_to(&mut backward, Node::ENTRY);
        backward.reverse();
        Self { nodes: backward, read }
    }

    pub fn read(&self) -> Option<Read> {
        self.read.map(|read| read.0)
    }

    /// The nodes up to and with that of a call which takes part in the read.
    pub fn up_to(&self, rules: &Rules, call: Call) -> &[Node] {
        let data = &rules.terms.calls[call];
        let compared = self.nodes.len() - 1 - self.read.map_or(0, |read| read.1);
        let is_there = |&index: &usize| self.nodes[index] == data.node;
        // A call that was shifted across an edge happens after that edge.
        let later = (compared + 1..self.nodes.len()).find(is_there).filter(|_| data.shifts > 0);
        let index = later.or_else(|| (0..=compared).rfind(is_there));
        &self.nodes[..=index.unwrap_or(self.nodes.len() - 1)]
    }

    /// One side's steps on the way to the read, and what it reads.
    fn steps<'a>(
        &self,
        rules: &Rules,
        program: &'a Program,
        side: Side,
    ) -> (Vec<&'a Step>, Source) {
        let Some(read) = self.read() else { return (Vec::new(), Source::Undefined) };
        let call = read.calls[side as usize];
        let (data, nodes) = (&rules.terms.calls[call], self.up_to(rules, call));
        let traces = nodes.iter().enumerate().flat_map(|(index, &node)| {
            let end = if index + 1 == nodes.len() { data.step } else { usize::MAX };
            rules.product.nodes[node].traces[side as usize].iter().take(end)
        });
        let source = data.operation.sources.get(read.sources[side as usize]).copied();
        (traces.filter_map(|&at| program.step(at)).collect(), source.unwrap_or(Source::Undefined))
    }

    /// The writes that brought the value to the read, latest first.
    pub fn writes(&self, rules: &Rules, program: &Program, side: Side) -> Vec<Write> {
        let (steps, mut source) = self.steps(rules, program, side);
        let mut writes = Vec::new();
        for step in steps.into_iter().rev() {
            let Some(cell) = source.cell() else { break };
            if let Some(write) = step.writes.iter().rfind(|write| write.cell == cell) {
                writes.push(*write);
                source = write.source;
            }
        }
        writes
    }

    /// The instruction of *after* that put the value found in a cell which held the value expected.
    pub fn overwriter(&self, rules: &Rules, programs: &[Program; 2]) -> Option<Inst> {
        let (steps, source) = self.steps(rules, &programs[0], Side::Before);
        let expected = replay(&steps, source, None).fingerprint;
        let (steps, source) = self.steps(rules, &programs[1], Side::After);
        replay(&steps, source, Some(expected)).overwriter
    }
}

/// A value on one path.
#[derive(Clone, Copy)]
struct Held {
    fingerprint: u64,
    overwriter: Option<Inst>,
}

/// What `source` is after `steps`, as the hardware would run them.
fn replay(steps: &[&Step], source: Source, expected: Option<u64>) -> Held {
    let evaluate = |cells: &FxHashMap<Cell, Held>, results: &[u64], source: Source| {
        let fingerprint = match source {
            _ if let Some(&held) = source.cell().and_then(|cell| cells.get(&cell)) => return held,
            Source::Constant { bits, .. } => bits.into(),
            Source::Result { operation, output } => {
                FxBuildHasher.hash_one((results.get(operation as usize), output))
            }
            _ => FxBuildHasher.hash_one(source.cell()),
        };
        Held { fingerprint, overwriter: None }
    };
    let mut cells = FxHashMap::default();
    for step in steps {
        let mut results = Vec::new();
        for operation in &step.operations {
            let read = operation.forms[0]
                .inputs
                .iter()
                .flat_map(|it| &operation.sources[it.cells.clone()]);
            let inputs = read.fold(0, |sum: u64, &it| {
                sum.wrapping_add(evaluate(&cells, &results, it).fingerprint)
            });
            results.push(FxBuildHasher.hash_one((operation.signature(), inputs)));
        }
        let written = step.writes.iter().filter_map(|write| {
            let Cause::Def(inst) = write.cause else { return None };
            let [old, new] =
                [Source::Cell(write.cell), write.source].map(|it| evaluate(&cells, &results, it));
            let overwrites = Some(old.fingerprint) == expected && Some(new.fingerprint) != expected;
            Some((
                write.cell,
                Held { overwriter: new.overwriter.or(overwrites.then_some(inst)), ..new },
            ))
        });
        let written: Vec<(Cell, Held)> = written.collect();
        cells.extend(written);
    }
    evaluate(&cells, &[], source)
}
