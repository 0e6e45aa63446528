//! Telling a difference from a rewrite that has no model.
//!
//! A pass that only moves values about leaves each operation in place. So where an operation is
//! new or has gone, the pass may have known something that the checker does not.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use super::align::Product;
use super::program::{Operation, Program, Signature};
use super::terms::{Call, Kind, Term, Terms};
use crate::isa::{threads, values};
use crate::mir::{Function, Instruction, RegOperand};
use crate::targets::Opcode;

#[derive(Clone, Copy, Default)]
struct Counts {
    before: u32,
    /// Those of *before* that something observable depends on.
    needed: u32,
    after: u32,
}

#[derive(Default)]
pub struct Census {
    counts: SecondaryMap<Signature, Counts>,
    /// How many more operations come from each opcode after the pass.
    gains: FxHashMap<Opcode, i32>,
    /// Some bits of their results may be those of an input.
    movers: FxHashSet<Opcode>,
    has_rewritten: bool,
    /// `$exec` is read as a value in new places, as "true in every thread" or to merge two masks.
    has_new_masks: bool,
    /// Registers that stood for ones yet to be chosen are gone.
    has_lost_placeholders: bool,
    /// New PHIs leave values undefined on paths that no single thread may take.
    has_thread_phis: bool,
}

impl Census {
    pub fn take(
        programs: &[Program; 2],
        product: &Product,
        terms: &Terms,
        events: &[[Call; 2]],
    ) -> Self {
        let mut counts: SecondaryMap<Signature, Counts> = SecondaryMap::new();
        let mut gains: FxHashMap<Opcode, i32> = FxHashMap::default();
        for operation in programs[0].operations() {
            counts[operation.signature()].before += 1;
            *gains.entry(operation.opcode).or_default() -= 1;
        }
        for operation in programs[1].operations() {
            counts[operation.signature()].after += 1;
            *gains.entry(operation.opcode).or_default() += 1;
        }
        let mut needed: FxHashSet<*const Operation> = FxHashSet::default();
        let mut pending: Vec<Term> = Vec::new();
        let mut need = |call: Call, pending: &mut Vec<Term>| {
            let operation = terms.calls[call].operation;
            counts[operation.signature()].needed += u32::from(needed.insert(operation));
            pending.extend(terms.arguments(call));
        };
        events.iter().for_each(|event| need(event[0], &mut pending));
        let (mut seen, mut seen_calls) = (EntitySet::new(), EntitySet::new());
        while let Some(term) = pending.pop() {
            match terms.kind(term) {
                _ if !seen.insert(term) => {}
                Kind::Result(call, _) if seen_calls.insert(call) => need(call, &mut pending),
                Kind::Masked { value, .. } => pending.push(value),
                Kind::Phi { node, first } => {
                    let edges = 0..product.nodes[node].predecessors.len();
                    pending.extend(edges.map(|edge| terms.phi_operand(first, edge)));
                }
                _ => {}
            }
        }
        // What lies past a mismatch was never run, and may need anything.
        if product.nodes.values().any(|node| node.mismatch.is_some()) {
            counts.values_mut().for_each(|counts| counts.needed = counts.before);
        }
        let [before, after] = [0, 1].map(|side| programs[side].function);
        let (target, mask) = (before.target(), before.isa().exec_register(before.target()));
        let is_mask = |read: &RegOperand| {
            let mut both = mask.zip(read.reg.phys()).into_iter();
            !read.is_implicit() && both.any(|(mask, reg)| target.reg_contains(mask, reg))
        };
        let is_placeholder = |read: &RegOperand| {
            read.reg.phys().is_some_and(|reg| before.isa().is_placeholder_register(target, reg))
        };
        let may_move = |&opcode: &Opcode| values::may_move_bits(target.opcode_name(opcode));
        let has_thread_phis = threads::runs_both_arms(after)
            && partly_undefined_phis(after) > partly_undefined_phis(before)
            && phis(after).count() > phis(before).count();
        Self {
            has_thread_phis,
            has_new_masks: reads(after, &is_mask) > reads(before, &is_mask),
            has_lost_placeholders: reads(after, &is_placeholder) < reads(before, &is_placeholder),
            movers: gains.keys().copied().filter(may_move).collect(),
            gains,
            has_rewritten: counts.values().any(|it| it.needed > it.after),
            counts,
        }
    }

    /// Whether *after* lacks some operation like this one of *before*.
    pub fn is_rewritten(&self, operation: &Operation) -> bool {
        let counts = self.counts[operation.signature()];
        counts.needed > counts.after
    }

    /// Whether this operation of *after* may stand for one that has gone, or for a constant.
    pub fn is_new(&self, operation: &Operation, is_replacement: bool) -> bool {
        let counts = self.counts[operation.signature()];
        counts.before == 0
            || (counts.after > counts.before && (self.has_rewritten || is_replacement))
    }

    pub fn has_additions(&self) -> bool {
        self.counts.values().any(|counts| counts.after > counts.before)
    }

    /// Whether a missing model could make these two different terms one value.
    pub fn could_explain(&self, terms: &Terms, pair: [Term; 2]) -> bool {
        let [ours, theirs] = pair.map(|term| terms.producer(term));
        let operation = |call: Call| terms.calls[call].operation;
        let is_rewritten = ours.is_some_and(|call| self.is_rewritten(operation(call)));
        let is_later_phi =
            |term| matches!(terms.kind(term), Kind::Later(_)) && terms.producer(term).is_none();
        let is_constant = matches!(terms.kind(pair[0]), Kind::Constant { .. });
        // Counts by signature miss this where a model gives several opcodes one signature.
        let is_lost = ours.is_some_and(|call| self.gains[&operation(call).opcode] < 0);
        match terms.kind(pair[1]) {
            Kind::Misfit => false,
            // An operation of undefined inputs may be folded away, and so may a fragment's input.
            Kind::Undefined => {
                self.has_thread_phis
                    || is_later_phi(pair[0])
                    || ours.is_some_and(|call| {
                        is_rewritten
                            && (operation(call).is_input
                                || terms.arguments(call).contains(&Term::UNDEFINED))
                    })
            }
            Kind::Constant { is_new: true, .. } => true,
            _ if self.has_lost_placeholders && matches!(terms.kind(pair[0]), Kind::Incoming(_)) => {
                true
            }
            _ => {
                is_rewritten
                    || (is_constant && self.has_new_masks)
                    || theirs.is_some_and(|call| {
                        self.is_new(operation(call), is_constant || is_lost || self.has_new_masks)
                    })
                    || [ours, theirs].into_iter().flatten().any(|call| operation(call).is_opaque)
                    || pair.into_iter().any(is_later_phi)
                    || self.may_pass_on(terms, ours, pair[1])
                    || self.may_pass_on(terms, theirs, pair[0])
                    || ours.zip(theirs).is_some_and(|calls| are_permuted(terms, calls.into()))
            }
        }
    }

    /// Whether `value` may be an input of the call, and the call may leave some of its bits as they are.
    fn may_pass_on(&self, terms: &Terms, call: Option<Call>, value: Term) -> bool {
        call.is_some_and(|call| {
            let operation = terms.calls[call].operation;
            // An earlier rewrite changes the shapes of all that is computed from it.
            let signature =
                |term| terms.producer(term).map(|it| terms.calls[it].operation.signature());
            let is_value = |&term: &Term| {
                terms.terms[term].shape == terms.terms[value].shape
                    || (self.has_rewritten
                        && signature(term).is_some_and(|it| Some(it) == signature(value)))
            };
            self.movers.contains(&operation.opcode)
                && operation.forms[0]
                    .inputs
                    .iter()
                    .any(|it| terms.input(call, it).iter().any(is_value))
        })
    }

    /// Whether the inputs of one operation may have been changed in ways that make up for each other,
    /// as when a selection loses the negation of its condition and exchanges its arms.
    pub fn may_be_rearranged(&self, terms: &Terms, calls: [Call; 2]) -> bool {
        let firsts = |call: Call| {
            let inputs = terms.calls[call].operation.forms[0].inputs.iter();
            inputs.filter_map(move |input| terms.input(call, input).first().copied())
        };
        let passes_on =
            |outer: Term, inner: Term| self.may_pass_on(terms, terms.producer(outer), inner);
        firsts(calls[0])
            .zip(firsts(calls[1]))
            .any(|(ours, theirs)| passes_on(ours, theirs) || passes_on(theirs, ours))
            || are_reassociated(terms, calls)
    }
}

fn reads(function: &Function, counts: &dyn Fn(&RegOperand) -> bool) -> usize {
    function.all_insts().flat_map(|inst| function[inst].uses()).filter(|read| counts(read)).count()
}

fn phis(function: &Function) -> impl Iterator<Item = &Instruction> {
    function.blocks().flat_map(|block| function.phis(block)).map(|phi| &function[phi])
}

fn partly_undefined_phis(function: &Function) -> usize {
    phis(function).filter(|phi| phi.uses().any(RegOperand::is_undef)).count()
}

/// Whether two forms of a commutable operation take the same inputs.
fn are_permuted(terms: &Terms, calls: [Call; 2]) -> bool {
    let shapes = |call: Call| {
        let mut shapes: Vec<u32> = terms.input_shapes(call).collect();
        shapes.sort();
        shapes
    };
    let [ours, theirs] = calls.map(|call| terms.calls[call].operation);
    ours.may_commute_otherwise
        && theirs.may_commute_otherwise
        && shapes(calls[0]) == shapes(calls[1])
}

/// Whether two trees of one operation group the same leaves in different ways.
fn are_reassociated(terms: &Terms, calls: [Call; 2]) -> bool {
    const MAX_OPERATIONS: usize = 32;
    let operation = terms.calls[calls[0]].operation;
    let leaves = |root: Call, limit: usize| {
        let (mut leaves, mut pending, mut opened) = (Vec::new(), vec![root], 1);
        while let Some(call) = pending.pop() {
            for input in terms.calls[call].operation.forms[0].inputs.iter().take(2) {
                let inner = terms.input(call, input).first().and_then(|&term| terms.producer(term));
                match inner
                    .filter(|&it| terms.calls[it].operation.signature() == operation.signature())
                {
                    Some(inner) if opened < limit => {
                        pending.push(inner);
                        opened += 1;
                    }
                    _ => leaves.push(terms.input_shape(call, input)),
                }
            }
        }
        leaves.sort();
        (leaves, opened)
    };
    if leaves(calls[0], 1) == leaves(calls[1], 1) {
        return false;
    }
    let [ours, theirs] = calls.map(|call| leaves(call, MAX_OPERATIONS));
    let is_too_large = ours.1 == MAX_OPERATIONS && theirs.1 == MAX_OPERATIONS;
    ours == theirs || (is_too_large && operation.forms.len() > 1)
}
