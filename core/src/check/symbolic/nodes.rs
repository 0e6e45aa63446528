//! Runs the nodes of the product down its dominator tree, until the guesses at its joins hold.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;
use lanescope_protocol::check::Side;

use super::cells::{MEMORY, Slice, Variable};
use super::events::Happening;
use super::joins::Join;
use super::survey::Survey;
use super::{Machine, Record, SIDES, Subject, phis, steps};
use crate::check::align::{Node, NodeData, Product};
use crate::check::budget::{Budget, Exhausted};
use crate::check::decide::Decider;
use crate::check::dominance::Dominance;
use crate::check::placement::{Offsets, Phase, Placement};
use crate::check::terms::{Anchor, Kind, Term, Terms};
use crate::exec::lower::{Lowered, fitting_tables};
use crate::exec::program::Code;
use crate::meaning::Operator;
use crate::mir::{Function, Inst};

/// After this many runs, no two variables of a loop share a PHI.
const MAX_ROUNDS: usize = 24;

struct Runner<'a, 'b> {
    machine: Machine<'a, 'b>,
    product: &'b Product,
    joins: SecondaryMap<Node, Join>,
    /// *After*'s memory at the start of a node, where it is not yet shown to be *before*'s.
    lagging: SecondaryMap<Node, Option<Term>>,
    /// A mask of threads that is empty on the only way to a node.
    empty_masks: SecondaryMap<Node, Option<Term>>,
    /// Which nodes write each cell of the frame, or the stack pointer as a callee does. Only a run shows that.
    frame_writers: BTreeMap<Variable, Vec<Node>>,
    exposed: SecondaryMap<Node, bool>,
}

pub fn execute<'a>(
    (lowered, product): (&'a Lowered<'a>, &Product),
    placement: Option<Placement>,
    dominance: &mut Dominance,
    terms: &mut Terms<'a>,
    decider: &mut Decider,
    budget: &mut Budget,
) -> Result<Record, Exhausted> {
    let places_objects = placement.is_some();
    let machine = Machine::new(lowered, terms, decider, placement);
    Ok(Record { places_objects, ..settle(machine, product, dominance, budget)?.record })
}

/// Where *after* seems to have the objects of *before*, and its stack pointer.
pub fn survey<'a>(
    (lowered, product): (&'a Lowered<'a>, &Product),
    phase: Phase,
    dominance: &mut Dominance,
    terms: &mut Terms<'a>,
    budget: &mut Budget,
) -> Result<Offsets, Exhausted> {
    let (placement, decider) =
        (Placement::new(lowered, phase, &Offsets::default()), &mut Decider::new(false, 1));
    let machine = Machine::new(lowered, terms, decider, Some(placement));
    let machine = Machine { survey: Some(Survey::default()), ..machine };
    Ok(settle(machine, product, dominance, budget)?.survey.unwrap_or_default().offsets())
}

fn settle<'a, 'b>(
    machine: Machine<'a, 'b>,
    product: &'b Product,
    dominance: &mut Dominance,
    budget: &mut Budget,
) -> Result<Machine<'a, 'b>, Exhausted> {
    let lowered = machine.lowered;
    let follows_threads = lowered.is_masked && !machine.terms.uses_hardware();
    let keeps_old = |step: &_, guard| follows_threads || !steps::is_only_thread_guard(step, guard);
    let mut placed = phis::place(
        &lowered.programs,
        product,
        machine.cells.layout,
        dominance,
        &keeps_old,
        budget,
    )?;
    let (joins, lagging, empty_masks, frame_writers) = Default::default();
    let exposed = machine.exposed_nodes(product);
    let mut runner =
        Runner { machine, product, joins, lagging, empty_masks, frame_writers, exposed };
    product
        .nodes
        .keys()
        .for_each(|node| runner.joins[node] = Join::new(std::mem::take(&mut placed[node])));
    for round in 0.. {
        let cells = runner.machine.cells.count();
        runner.run(dominance, budget)?;
        if runner.place_frame_phis(dominance, budget)? {
            runner.joins.values_mut().for_each(Join::guess_afresh);
            continue;
        }
        // A call has not clobbered the cells that were first met after it.
        let has_new_cells = cells != runner.machine.cells.count();
        let revised = product
            .nodes
            .keys()
            .filter(|&node| !runner.joins[node].revise(runner.machine.terms, node));
        if revised.count() == 0 && !has_new_cells {
            break;
        } else if round >= MAX_ROUNDS {
            runner.joins.values_mut().for_each(Join::set_all_apart);
        }
    }
    runner.machine.require_objects_above_stack();
    let Runner { machine, joins, .. } = runner;
    product
        .nodes
        .keys()
        .for_each(|node| joins[node].finish(node, &machine.cells, machine.terms, |_| true));
    Ok(machine)
}

impl Runner<'_, '_> {
    fn run(&mut self, dominance: &Dominance, budget: &mut Budget) -> Result<(), Exhausted> {
        self.machine.record = Record::default();
        self.machine.survey.iter_mut().for_each(|it| *it = Survey::default());
        self.machine.terms.forget_guesses();
        for (node, data) in self.product.nodes.iter() {
            self.joins[node].restart(data.predecessors.len());
        }
        // Each entry has the mark of the state at the end of the node's dominator.
        let start = self.machine.cells.mark();
        let mut pending = vec![(Node::ENTRY, 0, start)];
        while let Some((node, depth, mark)) = pending.pop() {
            self.machine.cells.go_back(mark);
            let data = &self.product.nodes[node];
            let joined = self.joins[node].size() * data.predecessors.len();
            budget.spend(data.traces[0].len() + data.traces[1].len() + joined / 8)?;
            self.node(node, depth);
            let children = dominance.children[node].iter().rev();
            pending.extend(children.map(|&child| (child, depth + 1, self.machine.cells.mark())));
        }
        self.machine.cells.go_back(start);
        Ok(())
    }

    /// Says whether the last run lacked one.
    fn place_frame_phis(
        &mut self,
        dominance: &mut Dominance,
        budget: &mut Budget,
    ) -> Result<bool, Exhausted> {
        let mut has_lacked = false;
        for (&variable, writers) in &self.frame_writers {
            for join in dominance.meeting_points(writers, None) {
                budget.spend(1)?;
                has_lacked |= self.joins[join].add(variable);
            }
        }
        self.frame_writers.clear();
        Ok(has_lacked)
    }

    fn node(&mut self, node: Node, depth: u32) {
        let (machine, data) = (&mut self.machine, &self.product.nodes[node]);
        let (programs, layout, frame) =
            (&machine.lowered.programs, machine.cells.layout, &machine.frame);
        let is_likely_invariant = |terms: &Terms, variable: Variable, Slice(term, _)| {
            frame.is_address(terms, term)
                || (terms[term].kind == Kind::Undefined
                    && variable >= layout.variables
                    && frame.is_outgoing(layout.start_of(variable)))
        };
        let anchor = Anchor { depth, is_event: false, node };
        self.joins[node].enter(anchor, &mut machine.cells, machine.terms, is_likely_invariant);
        machine.note_mask_phis(node, &self.joins[node]);
        let (mark, shared) = (machine.cells.mark(), machine.cells.get(MEMORY).0);
        let mut happening = Happening::new(Anchor { is_event: true, ..anchor }, data, programs);
        let memories =
            [(Side::Before, shared), (Side::After, self.lagging[node].take().unwrap_or(shared))]
                .map(|(side, memory)| {
                    machine.trace(&data.traces[side as usize], side, memory, &mut happening)
                });
        machine.report_unpaired(&happening);
        machine.require_same_room(node);
        machine.require_same_anchors(node);
        machine.require_covered_accesses(node, self.exposed[node]);
        SIDES.into_iter().for_each(|side| machine.survey_registers(side, node, None));
        if machine.cells.count() > layout.variables {
            let changed = machine.cells.changes_since(mark).into_iter().map(|it| it.0);
            machine.unlisted_writes.extend(changed.filter(|&it| it >= layout.variables));
        }
        for variable in machine.unlisted_writes.drain(..) {
            self.frame_writers.entry(variable).or_default().push(node);
        }
        let insts =
            SIDES.map(|side| match programs[side as usize].code[data.ends[side as usize]] {
                Code::Branch { inst, .. } => inst,
                Code::Switch { inst, .. } => Some(inst),
                _ => data.steps(programs, side).rev().find_map(|step| step.inst),
            });
        if self.product.stall == Some(node) {
            machine.require(node, Subject::Control, insts, None);
        }
        if data.is_mismatch {
            return machine.require(node, Subject::Control, insts, None);
        } else if data.successors.is_empty() {
            return;
        }
        // A store may have moved across the branch. Otherwise both sides go on with *before*'s memory.
        let is_only_way = |next: Node| self.product.nodes[next].predecessors.len() == 1;
        if !data.stores_alike
            && data.successors.iter().all(|it| it.arms != [None; 2] && is_only_way(it.node))
        {
            data.successors.iter().for_each(|next| self.lagging[next.node] = Some(memories[1]));
        } else {
            machine.require(node, Subject::Memory, [None; 2], Some(memories));
        }
        machine.cells.set(MEMORY, Slice(memories[0], 0));
        machine.fork(node, data, insts);
        let empty_mask = self.empty_masks[node].take();
        for (way, next) in data.successors.iter().enumerate() {
            let mut facts = machine.record.facts[node].get(way).into_iter().flatten();
            self.empty_masks[next.node] = facts
                .find_map(|&it| machine.terms.idle_mask(it))
                .filter(|_| is_only_way(next.node));
            self.joins[next.node].arrive(next.edge, &machine.cells, empty_mask);
            machine.note_mask_phis(next.node, &self.joins[next.node]);
        }
    }
}

impl Machine<'_, '_> {
    /// As soon as they are known, [`Self::settled`] may use the operands of what can hold masks.
    fn note_mask_phis(&mut self, node: Node, join: &Join) {
        let (storage, layout) = (&self.lowered.storage, self.cells.layout);
        if self.lowered.is_masked && join.is_complete() {
            let is_shared = |it: Variable| {
                it != MEMORY
                    && it < layout.variables
                    && (self.reads_across_threads || !storage.is_per_thread(layout.start_of(it)))
            };
            join.finish(node, &self.cells, self.terms, is_shared);
        }
    }

    /// Requires that every run leaves the node by one of its edges.
    fn fork(&mut self, node: Node, data: &NodeData, insts: [Option<Inst>; 2]) {
        let ends = [0, 1].map(|side| &self.lowered.programs[side].code[data.ends[side]]);
        let decided = SIDES.map(|side| match *ends[side as usize] {
            Code::Branch { condition: span, .. } | Code::Switch { address: span, .. } => {
                Some(self.cells.read(self.terms, side, span))
            }
            _ => None,
        });
        self.record.observed.extend(insts[0].and(decided[0]));
        if let ([Code::Switch { .. }, Code::Switch { .. }], [Some(ours), Some(theirs)]) =
            (ends, decided)
            && !data.successors[0].arms.contains(&None)
        {
            let [old, new] = [0, 1].map(|side| {
                insts[side].map(|jump| keys_of_arms(self.lowered.programs[side].function, jump))
            });
            let pair = [ours, self.terms.resize(theirs, self.terms.bits(ours))];
            return self.require(node, Subject::Branch, insts, (old == new).then_some(pair));
        }
        let facts = data.successors.iter().map(|next| {
            let taken = decided
                .into_iter()
                .zip(next.arms)
                .filter_map(|(condition, arm)| condition.zip(arm));
            taken.map(|(condition, arm)| self.terms.taking(condition, arm)).collect()
        });
        self.record.facts[node] = facts.collect();
        let (facts, terms) = (&self.record.facts[node], &mut *self.terms);
        let pair = if data.forks_together() {
            [facts[0][0], facts[0][1]]
        } else {
            let [zero, one] = [0, 1].map(|value| terms.constant(value, 1));
            let is_covered = facts.iter().fold(zero, |any, bits| {
                let all = bits.iter().fold(one, |all, &bit| terms.binary(Operator::And, all, bit));
                terms.binary(Operator::Or, any, all)
            });
            [one, is_covered]
        };
        self.require(node, Subject::Branch, insts, Some(pair));
    }
}

/// What pairs the arms of two jumps: the numbers and lengths of tables, and the labels of the IR.
fn keys_of_arms(function: &Function, jump: Inst) -> (Vec<(u32, usize)>, BTreeSet<&str>) {
    let block = function.block_of(jump);
    let tables =
        Vec::from_iter(fitting_tables(function, block).iter().map(|it| (it.0, it.1.len())));
    let labels = function[block].successors().filter_map(|it| function[it].taken_label());
    (tables, labels.collect())
}
