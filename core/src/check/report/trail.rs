//! From a failed goal to a path through the function, and back along it to the writes of a cell.

use lanescope_protocol::check::Side;

use crate::check::align::Node;
use crate::check::program::{Program, Source, Write};
use crate::check::rules::{Link, Read, Rules};
use crate::check::terms::Call;

pub struct Trail {
    /// From the entry to the observer.
    nodes: Vec<Node>,
    /// The innermost operand that differs, and how many nodes from the end it was compared.
    read: Option<(Read, usize)>,
}

impl Trail {
    pub fn new(rules: &Rules, observer: Call, links: &[Link]) -> Self {
        let mut backward = vec![rules.terms.calls[observer].node];
        let extend_to = |backward: &mut Vec<Node>, node| {
            let route = rules.product.route(node, backward[backward.len() - 1]);
            backward.extend(route.into_iter().rev().skip(1));
        };
        let mut read = None;
        for &link in links {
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
        let later = (compared + 1..self.nodes.len()).find(is_there).filter(|_| data.is_shifted);
        let index = later.or_else(|| (0..=compared).rfind(is_there));
        &self.nodes[..=index.unwrap_or(self.nodes.len() - 1)]
    }

    /// The writes that brought the value to the read, latest first.
    pub fn writes(&self, rules: &Rules, program: &Program, side: Side) -> Vec<Write> {
        let Some(read) = self.read() else { return Vec::new() };
        let call = read.calls[side as usize];
        let data = &rules.terms.calls[call];
        let mut source = data
            .operation
            .sources
            .get(read.sources[side as usize])
            .copied()
            .unwrap_or(Source::Undefined);
        let nodes = self.up_to(rules, call);
        let mut writes = Vec::new();
        for (index, &node) in nodes.iter().enumerate().rev() {
            let trace = &rules.product.nodes[node].traces[side as usize];
            let end = if index + 1 == nodes.len() { data.step } else { usize::MAX };
            for step in trace.iter().take(end).rev().filter_map(|&at| program.step(at)) {
                let Some(cell) = source.cell() else { return writes };
                if let Some(write) = step.writes.iter().rfind(|write| write.cell == cell) {
                    writes.push(*write);
                    source = write.source;
                }
            }
        }
        writes
    }
}
