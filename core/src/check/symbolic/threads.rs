//! Following one thread of a wave through the masks that switch it on and off.

use lanescope_protocol::check::Side;
use smallvec::SmallVec;

use super::Machine;
use crate::check::budget::Budget;
use crate::check::shift::{Edge, Shifter};
use crate::check::terms::{Anchor, Kind, Term};
use crate::exec::program::{Effect, Step};
use crate::meaning::{self, Operator, Value};

/// Whether the bit is clear in a thread that is off.
pub fn needs_thread_on(step: &Step, bit: Value) -> bool {
    let node = &step.nodes[bit.index()];
    match node.kind {
        meaning::Kind::IsOn => true,
        meaning::Kind::Apply(Operator::And) => {
            node.inputs.iter().any(|&it| needs_thread_on(step, it))
        }
        _ => false,
    }
}

/// For each node, whether its value matters in a thread that is off.
pub fn matters_when_off(step: &Step) -> SmallVec<[bool; 32]> {
    let mut matters: SmallVec<[bool; 32]> = smallvec::smallvec![false; step.nodes.len()];
    for effect in &step.effects {
        let (values, guard) = match *effect {
            Effect::Write { value, guard, .. } => ([Some(value), None], guard),
            Effect::Store { address, value, guard } => ([Some(address), Some(value)], guard),
            Effect::Forget { guard, .. } => ([None; 2], guard),
            Effect::Trap { guard } => ([None; 2], Some(guard)),
        };
        let is_guarded = guard.is_some_and(|it| needs_thread_on(step, it));
        let values = values.into_iter().filter(|_| !is_guarded);
        values.chain([guard]).flatten().for_each(|it| matters[it.index()] = true);
    }
    let opaque = step.event.iter().filter(|it| it.is_opaque).flat_map(|it| &it.inputs);
    opaque.flat_map(|it| &it.values).for_each(|it| matters[it.index()] = true);
    for (index, node) in step.nodes.iter().enumerate().rev() {
        let is_across = matches!(node.kind, meaning::Kind::Ballot | meaning::Kind::FromThread);
        if is_across || (matters[index] && !needs_thread_on(step, Value::at(index, node.bits))) {
            node.inputs.iter().for_each(|it| matters[it.index()] = true);
        }
    }
    matters
}

impl Machine<'_, '_> {
    /// The mask of the threads that are on.
    pub(super) fn threads_on(&mut self, side: Side) -> Option<Term> {
        let wave = self.lowered.storage.convention.wave?;
        let threads = self.register(side, wave.mask, wave.size);
        self.terms.note_mask(threads);
        Some(threads)
    }

    /// The mask of a bit that is clear in the threads that are off.
    pub(super) fn ballot_of_those_on(&mut self, side: Side, bit: Term, bits: u32) -> Option<Term> {
        let threads = self.threads_on(side).filter(|&it| self.terms.bits(it) == bits)?;
        let is_on = self.terms.thread_bit(threads);
        let bit = self.terms.restricted(bit, is_on);
        let all = self.terms.make(Kind::Ballot, bits, &[bit]);
        Some(self.terms.binary(Operator::And, threads, all))
    }

    /// The way through the hammocks that are being run, without the tests for an empty mask that
    /// `guard` settles.
    pub(super) fn path_where(&mut self, guard: Term) -> Option<Term> {
        let mut path = self.path?;
        for test in self.terms.atoms(path) {
            let is_on = self.terms.idle_mask(test).map(|threads| self.terms.thread_bit(threads));
            if is_on.is_some_and(|it| self.terms.implied_value(it, guard) == Some(true)) {
                let is_busy = self.terms.not(test);
                path = self.terms.restricted(path, is_busy);
            }
        }
        Some(path)
    }

    /// A mask, or one thread's value, that is the same on every way into a join, and that no loop there changes, is what it
    /// was before. So the threads that are in a loop or have left it are those that entered.
    pub(super) fn settled(&mut self, term: Term) -> Term {
        self.settled_below(term, Anchor::NONE, &mut Budget::for_a_glance())
    }

    /// Only joins that come after `top` are looked through.
    fn settled_below(&mut self, mut term: Term, top: Anchor, budget: &mut Budget) -> Term {
        while self.terms[term].anchor.depth >= top.depth
            && self.terms[term].anchor != top
            && let Some(earlier) = self.before_join(term, budget)
        {
            term = earlier;
        }
        term
    }

    fn before_join(&mut self, term: Term, budget: &mut Budget) -> Option<Term> {
        let terms = &*self.terms;
        let phis = Some(terms[term].anchor).filter(|it| !it.is_event && it.depth > 0)?;
        let latest = terms.atoms(term).into_iter().filter(|&it| terms[it].anchor == phis);
        let whole = |it: Term| {
            if terms[it].kind == Kind::FromThread && terms[terms[it].inputs[1]].anchor < phis {
                terms[it].inputs[0]
            } else {
                it
            }
        };
        let edges = latest
            .flat_map(|it| terms.pieces(it))
            .map(|it| terms.phi_operands.get(&whole(it)).map(Vec::len));
        let edges = edges.reduce(|one, other| one.and(other))??;
        let (mut shifter, mut earlier) = (Shifter::default(), None);
        for number in 0..edges {
            let value = shifter
                .shift(self.terms, term, Edge { phis, number, is_backward: true }, budget)
                .ok()?;
            let value = self.settled_below(value, phis, budget);
            let is_earlier = self.terms[value].anchor.depth < phis.depth;
            if value != term && (!is_earlier || *earlier.get_or_insert(value) != value) {
                return None;
            }
        }
        earlier
    }
}
