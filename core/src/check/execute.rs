//! Runs both programs over the product graph on terms, which puts them in SSA form.

use cranelift_entity::SecondaryMap;
use lanescope_protocol::check::Side;
use smallvec::SmallVec;

use super::align::{Node, Product};
use super::budget::{Budget, Exhausted};
use super::cells::Cells;
use super::dominance::Dominance;
use super::phis::{self, MEMORY, Variable, variable};
use super::program::{Effect, Program, Source, Step};
use super::terms::{Anchor, Call, Kind, Site, Term, Terms};

/// Returns the terms, and the paired events with each before those that it dominates.
pub fn execute<'a>(
    programs: &'a [Program<'a>; 2],
    product: &Product,
    cells: &Cells,
    budget: &mut Budget,
) -> Result<(Terms<'a>, Vec<[Call; 2]>), Exhausted> {
    let mut dominance = Dominance::compute(product, budget)?;
    let variables = phis::variable_count(cells);
    let mut machine = Machine {
        programs,
        product,
        terms: Terms::new(),
        events: Vec::new(),
        state: vec![Term::UNDEFINED; variables],
        undo: Vec::new(),
        joins: SecondaryMap::new(),
    };
    phis::place(programs, product, variables, &mut dominance, &mut |node, variable| {
        machine.joins[node].variables.push(variable);
        budget.spend(product.nodes[node].predecessors.len() / 2)
    })?;
    machine.state[MEMORY] = machine.terms.term(Kind::InitialMemory);
    for &cell in cells.named() {
        let incoming = machine.terms.term(Kind::Incoming(cell));
        machine.state[variable(Side::Before, cell)] = incoming;
        machine.state[variable(Side::After, cell)] = incoming;
    }

    // Each entry has the length of the undo log at the end of the node's dominator.
    let mut pending = vec![(Node::ENTRY, 0, 0)];
    while let Some((node, depth, kept)) = pending.pop() {
        for (variable, earlier) in machine.undo.drain(kept..).rev() {
            machine.state[variable] = earlier;
        }
        machine.run(node, depth);
        let children = dominance.children[node].iter().rev();
        pending.extend(children.map(|&child| (child, depth + 1, machine.undo.len())));
    }
    Ok((machine.terms, machine.events))
}

/// The variables that may differ between the edges into a node.
#[derive(Clone, Default)]
struct Join {
    variables: Vec<Variable>,
    /// By edge, their values. Empty for an edge that has not been run.
    incoming: Vec<Vec<Term>>,
    /// Once the node has been entered with an edge still to run: a PHI for each variable.
    phis: Vec<Term>,
}

struct Machine<'a, 'b> {
    programs: &'a [Program<'a>; 2],
    product: &'b Product,
    terms: Terms<'a>,
    events: Vec<[Call; 2]>,
    state: Vec<Term>,
    undo: Vec<(Variable, Term)>,
    joins: SecondaryMap<Node, Join>,
}

impl<'a> Machine<'a, '_> {
    fn set(&mut self, variable: Variable, term: Term) {
        let earlier = std::mem::replace(&mut self.state[variable], term);
        if earlier != term {
            self.undo.push((variable, earlier));
        }
    }

    fn run(&mut self, node: Node, depth: u32) {
        let data = &self.product.nodes[node];
        if data.mismatch.is_some() {
            return;
        }
        self.enter(Anchor { depth, is_event: false, node });
        let mut events = Events {
            anchor: Anchor { depth, is_event: true, node },
            before: Vec::new(),
            counterparts: &data.pairing.counterparts,
            done: 0,
            furthest: 0,
        };
        let memory = self.state[MEMORY];
        for side in [Side::Before, Side::After] {
            self.set(MEMORY, memory);
            for (index, step) in data.steps(self.programs, side) {
                self.step(step, side, index, &mut events);
            }
        }
        for &(next, edge) in &data.successors {
            self.leave(next, edge);
        }
    }

    fn enter(&mut self, anchor: Anchor) {
        let mut join = std::mem::take(&mut self.joins[anchor.node]);
        let edges = self.product.nodes[anchor.node].predecessors.len();
        let incoming = std::mem::take(&mut join.incoming);
        let is_complete = incoming.iter().all(|values| !values.is_empty());
        for (index, &variable) in join.variables.iter().enumerate() {
            if is_complete && incoming.iter().all(|values| values[index] == incoming[0][index]) {
                self.set(variable, incoming[0][index]);
                continue;
            }
            let phi = self.terms.add_phi(anchor, edges);
            for (edge, values) in incoming.iter().enumerate().filter(|it| !it.1.is_empty()) {
                self.terms.set_phi_operand(phi, edge, values[index]);
            }
            join.phis.extend((!is_complete).then_some(phi));
            self.set(variable, phi);
        }
        self.joins[anchor.node] = join;
    }

    fn leave(&mut self, to: Node, edge: usize) {
        let join = &mut self.joins[to];
        let values = join.variables.iter().map(|&variable| self.state[variable]);
        if join.phis.is_empty() {
            join.incoming.resize(self.product.nodes[to].predecessors.len(), Vec::new());
            join.incoming[edge] = values.collect();
        } else {
            for (&phi, value) in join.phis.iter().zip(values) {
                self.terms.set_phi_operand(phi, edge, value);
            }
        }
    }

    fn step(&mut self, step: &'a Step, side: Side, index: usize, events: &mut Events) {
        let threads = self.programs[side as usize].threads;
        let threads = threads.map(|cells| cells.map(|cell| self.state[variable(side, cell)]));
        let mut calls: SmallVec<[Call; 4]> = SmallVec::new();
        for operation in &step.operations {
            let mut arguments: SmallVec<[Term; 32]> = SmallVec::new();
            for &source in &operation.sources {
                let term = self.evaluate(source, side, &calls, threads);
                // The threads that a copy left out do not run this instruction either.
                arguments.push(match self.terms.kind(term) {
                    Kind::Masked { value, threads: on, .. }
                        if side == Side::After
                            && Some(on) == threads
                            && !operation.is_convergent =>
                    {
                        value
                    }
                    _ => term,
                });
            }
            arguments.extend((operation.effect == Effect::Load).then_some(self.state[MEMORY]));
            let site = Site { operation, side, node: events.anchor.node, step: index };
            let anchor = operation.effect.is_event().then_some(events.anchor);
            let call = self.terms.add_call(site, &arguments, anchor);
            if anchor.is_some() {
                self.happen(call, events);
            }
            calls.push(call);
        }
        let values: SmallVec<[Term; 32]> = step
            .writes
            .iter()
            .map(|write| self.evaluate(write.source, side, &calls, threads))
            .collect();
        for (write, value) in step.writes.iter().zip(values) {
            self.set(variable(side, write.cell), value);
        }
    }

    /// Pairs an event, and records what it may do to memory.
    fn happen(&mut self, call: Call, events: &mut Events) {
        let is_before = self.terms.calls[call].side == Side::Before;
        let number = if is_before { events.before.len() } else { events.counterparts[events.done] };
        let event = if is_before { call } else { events.before[number].0 };
        self.terms.calls[call].event = Some(event);
        let mut memory = self.state[MEMORY];
        if self.terms.calls[event].operation.effect != Effect::Branch
            || self.programs[0].function[self.terms.calls[event].operation.inst].is_inline_asm()
        {
            memory = self.terms.term(Kind::Stored { event, earlier: memory });
        }
        if is_before {
            events.before.push((call, memory));
        } else {
            self.events.push([event, call]);
            events.done += 1;
            events.furthest = events.furthest.max(number);
            // The same events have happened, in an order that makes no difference.
            if events.furthest + 1 == events.done {
                memory = events.before[events.furthest].1;
            }
        }
        self.set(MEMORY, memory);
    }

    fn evaluate(
        &mut self,
        source: Source,
        side: Side,
        calls: &[Call],
        threads: Option<[Term; 2]>,
    ) -> Term {
        let held = |cell| self.state[variable(side, cell)];
        match source {
            Source::Undefined => Term::UNDEFINED,
            Source::Misfit(_) => self.terms.term(Kind::Misfit),
            Source::Constant { bits, is_new } => self.terms.term(Kind::Constant { bits, is_new }),
            Source::Cell(cell) => held(cell),
            Source::Masked(cell, mover) => {
                threads.map_or(held(cell), |on| self.terms.masked(held(cell), on, mover))
            }
            Source::Claimed(cell) => self.terms.claimed(held(cell)),
            Source::Implied(cell) => self.terms.implied(held(cell)),
            Source::ImpliedZero => {
                let zero = self.terms.term(Kind::Constant { bits: 0, is_new: false });
                self.terms.implied(zero)
            }
            Source::Result { operation, output } => {
                self.terms.term(Kind::Result(calls[operation as usize], output))
            }
        }
    }
}

/// The events of the node that is being run.
struct Events<'a> {
    anchor: Anchor,
    /// Each with the memory after it.
    before: Vec<(Call, Term)>,
    counterparts: &'a [usize],
    /// How many *after* has had, and the greatest of their counterparts.
    done: usize,
    furthest: usize,
}
