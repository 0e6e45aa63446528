//! Runs both programs over the product graph on terms, and lists what remains to be shown.

mod cells;
mod events;
mod joins;
mod phis;
mod steps;

use cranelift_entity::SecondaryMap;
use lanescope_protocol::check::Side;

use super::align::{Node, Product};
use super::budget::{Budget, Exhausted};
use super::decide::Decider;
use super::dominance::Dominance;
use super::terms::{Anchor, Kind, Term, Terms};
use crate::exec::lower::Lowered;
use crate::exec::narrow;
use crate::exec::program::Code;
use crate::meaning::Span;
use crate::mir::{Inst, RegOperand};
use cells::{Cells, Layout, MEMORY, Slice};
use events::Happening;
use joins::Join;

/// After this many runs, no two variables of a loop share a PHI.
const MAX_ROUNDS: usize = 24;

/// That a term of *after* refines one of *before*, where the node ends.
#[derive(Clone, Copy)]
pub struct Obligation {
    pub node: Node,
    pub subject: Subject,
    /// For each side, the instruction that it is about.
    pub insts: [Option<Inst>; 2],
    /// Absent if it cannot hold.
    pub pair: Option<[Term; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    /// An operand of an event, as *after* has it, from this bit on.
    Operand {
        operand: Option<RegOperand>,
        offset: u32,
        is_probe: bool,
    },
    /// State that a call or a return hands on.
    State(Option<RegOperand>),
    Branch,
    Memory,
    /// The sides do not fork alike.
    Control,
    /// An event that only one side has.
    Unpaired,
    /// An operand that the other side lacks, or has with another width.
    OtherOperands,
    /// A load or a check of *after* that can fault where *before* does not.
    Fault,
    /// A stack object of *after* that is too small or too loosely aligned.
    Frame,
}

/// A load, a store, or a check that can trap.
#[derive(Clone, Copy)]
pub struct Touch {
    pub inst: Option<Inst>,
    /// Absent for a check.
    pub address: Option<Term>,
    pub bits: u32,
    pub guard: Term,
    pub is_store: bool,
}

/// What a run of both programs leaves.
#[derive(Default)]
pub struct Record {
    pub obligations: Vec<Obligation>,
    pub touches: SecondaryMap<Node, [Vec<Touch>; 2]>,
    /// For a node that ends in a branch, the condition under which each side takes *before*'s first arm.
    pub conditions: SecondaryMap<Node, Option<[Term; 2]>>,
    /// The values that *before* shows to the world.
    pub observed: Vec<Term>,
}

pub enum Outcome {
    Done(Record),
    /// These pairs of branches decide opposite ways, so the walk paired the wrong arms.
    Crossed(Vec<[usize; 2]>),
}

pub struct Machine<'a, 'b> {
    lowered: &'a Lowered<'a>,
    product: &'b Product,
    terms: &'b mut Terms<'a>,
    decider: &'b mut Decider,
    cells: Cells,
    joins: SecondaryMap<Node, Join>,
    record: Record,
    /// For each node of the step that is being run.
    values: Vec<Term>,
}

/// `settled` are the pairs of branches not to call crossed. Without it, none is.
pub fn execute<'a>(
    lowered: &'a Lowered<'a>,
    product: &Product,
    dominance: &mut Dominance,
    terms: &mut Terms<'a>,
    decider: &mut Decider,
    settled: Option<&rustc_hash::FxHashSet<[usize; 2]>>,
    budget: &mut Budget,
) -> Result<Outcome, Exhausted> {
    let layout = Layout::new(&lowered.programs, lowered.storage.file.end());
    let follows_threads = lowered.is_masked && !terms.uses_hardware;
    let keeps_old = |step: &_, guard| follows_threads || !steps::is_only_thread_guard(step, guard);
    let mut placed =
        phis::place(&lowered.programs, product, layout, dominance, &keeps_old, budget)?;
    let mut joins: SecondaryMap<Node, Join> = SecondaryMap::new();
    product
        .nodes
        .keys()
        .for_each(|node| joins[node] = Join::new(std::mem::take(&mut placed[node])));
    let cells = Cells::new(layout, terms);
    let mut machine = Machine {
        lowered,
        product,
        terms,
        decider,
        cells,
        joins,
        record: Record::default(),
        values: Vec::new(),
    };
    machine.start();
    for round in 0.. {
        machine.run(dominance, budget)?;
        let crossed = settled
            .filter(|_| round == 0)
            .map_or(Vec::new(), |it| machine.crossed_branches(dominance, it));
        if !crossed.is_empty() {
            return Ok(Outcome::Crossed(crossed));
        }
        let revised =
            product.nodes.keys().filter(|&node| !machine.joins[node].revise(machine.terms, node));
        if revised.count() == 0 {
            break;
        } else if round == MAX_ROUNDS {
            machine.joins.values_mut().for_each(Join::set_all_apart);
        }
    }
    product
        .nodes
        .keys()
        .for_each(|node| machine.joins[node].finish(node, &machine.cells, machine.terms));
    Ok(Outcome::Done(machine.record))
}

impl Machine<'_, '_> {
    fn start(&mut self) {
        let storage = &self.lowered.storage;
        let memory = self.terms.raw(Kind::InitialMemory, 0, &[]);
        self.cells.set(MEMORY, Slice(memory, 0));
        let spans = storage
            .file
            .roots()
            .iter()
            .map(|root| root.1)
            .chain(storage.inputs.iter().map(|input| input.1));
        for part in spans.flat_map(narrow) {
            let incoming = self.terms.raw(Kind::Incoming(part.start), part.bits, &[]);
            self.write_both(part, incoming);
        }
        let zero = self.terms.constant(0, storage.environment.bits);
        self.write_both(storage.environment, zero);
        if let Some(wave) = storage.convention.wave {
            let spans = storage.file.known_spans(wave.mask);
            let halves: Vec<Term> =
                spans.iter().map(|&span| self.cells.read(self.terms, Side::Before, span)).collect();
            let mask = self.terms.concat(&halves);
            self.terms.all_threads = Some(self.terms.resize(mask, wave.size));
        }
    }

    fn write_both(&mut self, span: Span, term: Term) {
        [Side::Before, Side::After]
            .into_iter()
            .for_each(|side| self.cells.write(self.terms, side, span, term));
    }

    fn run(&mut self, dominance: &Dominance, budget: &mut Budget) -> Result<(), Exhausted> {
        self.record = Record::default();
        for (node, data) in self.product.nodes.iter() {
            self.joins[node].restart(data.predecessors.len());
        }
        // Each entry has the mark of the state at the end of the node's dominator.
        let start = self.cells.mark();
        let mut pending = vec![(Node::ENTRY, 0, start)];
        while let Some((node, depth, mark)) = pending.pop() {
            self.cells.go_back(mark);
            let data = &self.product.nodes[node];
            let joined = self.joins[node].size() * data.predecessors.len();
            budget.spend(data.traces[0].len() + data.traces[1].len() + joined / 8)?;
            self.node(node, depth);
            let children = dominance.children[node].iter().rev();
            pending.extend(children.map(|&child| (child, depth + 1, self.cells.mark())));
        }
        self.cells.go_back(start);
        Ok(())
    }

    fn node(&mut self, node: Node, depth: u32) {
        let (data, programs) = (&self.product.nodes[node], &self.lowered.programs);
        self.joins[node].enter(
            Anchor { depth, is_event: false, node },
            &mut self.cells,
            self.terms,
        );
        let mut happening = Happening::new(Anchor { depth, is_event: true, node }, data, programs);
        let at_entry = self.cells.get(MEMORY);
        let memories = [Side::Before, Side::After].map(|side| {
            self.cells.set(MEMORY, at_entry);
            data.steps(programs, side).for_each(|step| self.step(step, side, &mut happening));
            self.cells.get(MEMORY).0
        });
        self.report_unpaired(&happening);
        let insts = [0, 1].map(|side| match programs[side].code[data.ends[side]] {
            Code::Branch { inst, .. } => inst,
            Code::Switch { inst, .. } => Some(inst),
            _ => data.traces[side].iter().rev().find_map(|&at| programs[side].step(at)?.inst),
        });
        if data.is_mismatch {
            return self.require(node, Subject::Control, insts, None);
        } else if data.successors.is_empty() {
            return;
        }
        // From here on both sides have the memory of *before*.
        self.require(node, Subject::Memory, [None; 2], Some(memories));
        self.cells.set(MEMORY, Slice(memories[0], 0));
        let decided = [Side::Before, Side::After].map(|side| {
            match programs[side as usize].code[data.ends[side as usize]] {
                Code::Branch { condition: span, .. } | Code::Switch { address: span, .. } => {
                    Some(self.cells.read(self.terms, side, span))
                }
                _ => None,
            }
        });
        if let [Some(ours), Some(theirs)] = decided {
            let theirs = if data.is_crossed { self.terms.not(theirs) } else { theirs };
            let pair = [ours, self.terms.resize(theirs, self.terms.bits(ours))];
            self.record.conditions[node] = Some(pair).filter(|_| self.terms.bits(ours) == 1);
            self.record.observed.extend(insts[0].map(|_| ours));
            self.require(node, Subject::Branch, insts, Some(pair));
        }
        data.successors.iter().for_each(|&(next, edge)| self.joins[next].arrive(edge, &self.cells));
    }

    fn require(
        &mut self,
        node: Node,
        subject: Subject,
        insts: [Option<Inst>; 2],
        pair: Option<[Term; 2]>,
    ) {
        if pair.is_none_or(|[ours, theirs]| ours != theirs) {
            self.record.obligations.push(Obligation { node, subject, insts, pair });
        }
    }

    /// Those that no other such pair dominates: below one, the pairing means nothing.
    fn crossed_branches(
        &mut self,
        dominance: &Dominance,
        settled: &rustc_hash::FxHashSet<[usize; 2]>,
    ) -> Vec<[usize; 2]> {
        let mut crossed: Vec<Node> = Vec::new();
        for node in self.product.nodes.keys() {
            if let Some([ours, theirs]) = self.record.conditions[node].filter(|it| it[0] != it[1])
                && !settled.contains(&self.product.nodes[node].ends)
                && !crossed.iter().any(|&above| dominance.is_above(above, node))
                && self.decider.look_opposite(self.terms, [ours, theirs])
            {
                crossed.push(node);
            }
        }
        crossed.into_iter().map(|node| self.product.nodes[node].ends).collect()
    }
}
