//! Whether two terms are equal whatever their leaves are.
//!
//! [`samples`] rules out most pairs at no cost. Of the rest, [`linear`] settles regrouped sums, and
//! a SAT solver what [`circuit`] makes of the part in which the terms differ. No answer rests on a sample.

mod circuit;
mod linear;
mod samples;

use std::ops::Range;

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::terms::{Anchor, Inputs, Kind, Term, Terms};
use crate::meaning::Operator;
use circuit::{Answer, Circuit};
use samples::{Sample, Samples};

/// How many levels below what both terms share are looked into, attempt by attempt.
const DEPTHS: [u32; 3] = [0, 2, 6];
const MAX_OPERATORS: usize = 160;
const CONFLICTS_PER_QUERY: u64 = 2_000;
const WORK_PER_FUNCTION: u64 = 12_000;
/// Building this many gates counts as one conflict.
const GATES_PER_CONFLICT: u64 = 20;
/// A new term is compared with only so many earlier ones that have its sample.
const MAX_RIVALS: usize = 2;

pub struct Decider {
    /// Without it, nothing is decided.
    pub is_thorough: bool,
    effort: u64,
    /// In conflicts of the solver.
    work_left: u64,
    samples: Samples,
    representatives: FxHashMap<Term, Term>,
    by_sample: FxHashMap<(Sample, u32, Anchor), Vec<Term>>,
}

impl Decider {
    pub fn new(is_thorough: bool, effort: u32) -> Self {
        let (samples, representatives, by_sample) = Default::default();
        let effort = u64::from(effort);
        Self {
            is_thorough,
            effort,
            work_left: WORK_PER_FUNCTION * effort,
            samples,
            representatives,
            by_sample,
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.work_left == 0
    }

    /// A guess whether one bit is the negation of the other, or the same. Absent if they look unrelated.
    pub fn look_opposite(&mut self, terms: &Terms, pair: [Term; 2]) -> Option<bool> {
        let [ours, theirs] = pair.map(|term| self.samples.of(terms, term));
        let differ: Vec<bool> =
            ours.iter().zip(&theirs).filter_map(|(a, b)| Some(a.get()? != b.get()?)).collect();
        // Samples that an equality passes by chance are few.
        let most = 2 * differ.iter().filter(|it| **it).count() > differ.len();
        (differ.iter().filter(|&&it| it != most).count() <= 1 && differ.len() > 2).then_some(most)
    }

    /// The first term that was asked about and equals this one. What is computed from equal values
    /// is then one term, however they were come by.
    pub fn representative(&mut self, terms: &mut Terms, term: Term) -> Term {
        if !self.is_thorough {
            return term;
        } else if let Some(&known) = self.representatives.get(&term) {
            return known;
        }
        let mut own = term;
        if terms.is(term, Operator::Concat) {
            let pieces: Inputs =
                terms.pieces(term).into_iter().map(|it| self.representative(terms, it)).collect();
            own = terms.concat(&pieces);
        }
        let sample = self.samples.of(terms, own);
        let varies = sample.iter().any(|it| *it != sample[0]);
        if varies && terms.bits(own) >= 8 && !terms[own].has_undefined {
            let key = (sample, terms.bits(own), terms[own].anchor);
            let rivals = self.by_sample.get(&key).cloned().unwrap_or_default();
            match rivals
                .into_iter()
                .take(MAX_RIVALS)
                .find(|&it| it == own || self.proves(terms, [it, own], &[]))
            {
                Some(rival) => own = rival,
                None => self.by_sample.entry(key).or_default().push(own),
            }
        }
        self.representatives.insert(term, own);
        own
    }

    /// Whether the terms are equal wherever all of `facts` are set.
    pub fn proves(&mut self, terms: &mut Terms, pair: [Term; 2], facts: &[Term]) -> bool {
        let [ours, theirs] = pair.map(|term| self.samples.of(terms, term));
        let known: Vec<Sample> = facts.iter().map(|&fact| self.samples.of(terms, fact)).collect();
        let refutes = |at: usize| {
            known.iter().all(|fact| fact[at].get() == Some(1))
                && (ours[at].value ^ theirs[at].value) & !ours[at].unknown & !theirs[at].unknown
                    != 0
        };
        if (0..ours.len()).any(refutes)
            || pair.iter().any(|&it| terms[it].kind == Kind::Undefined)
            || repeats_undefined(terms, pair[1])
        {
            return false;
        } else if linear::are_equal(terms, pair) {
            return true;
        }
        let mut earlier = None;
        for depth in DEPTHS {
            if self.work_left == 0 {
                break;
            }
            let (inner, has_related_facts) = differing_part(terms, pair, facts, depth);
            // Without facts that bear on it, the goal has been tried already.
            if !(facts.is_empty() || has_related_facts)
                || earlier.replace(inner.len()) == Some(inner.len())
            {
                continue;
            }
            if samples::can_differ(terms, &inner, pair, facts) {
                self.work_left -= 1;
                continue;
            }
            let mut circuit = Circuit::new(terms, &inner);
            let answer = circuit.can_differ(
                pair,
                facts,
                self.work_left.min(CONFLICTS_PER_QUERY * self.effort),
            );
            self.work_left = self
                .work_left
                .saturating_sub(1 + circuit.conflicts() + circuit.gates() / GATES_PER_CONFLICT);
            if answer != Answer::Yes {
                // Reductions are full of paths that no input takes, and a lane lost there is still a fault.
                let is_reachable =
                    |circuit: &mut Circuit| facts.is_empty() || circuit.can_hold(facts);
                return answer == Answer::No && is_reachable(&mut circuit);
            }
        }
        false
    }

    /// Values at entry, by the bit at which each starts, under which the terms may differ and `facts` are set.
    pub fn counterexample(
        &self,
        terms: &Terms,
        pair: Option<[Term; 2]>,
        facts: &[Term],
    ) -> Vec<(u32, u32, u128)> {
        let Some(pair) = pair.or(facts.first().map(|&fact| [fact; 2])) else { return Vec::new() };
        let (inner, _) = differing_part(terms, pair, facts, u32::MAX);
        let mut circuit = Circuit::new(terms, &inner);
        match circuit.can_differ(pair, facts, CONFLICTS_PER_QUERY * self.effort) {
            Answer::Yes => circuit.incoming_values(),
            _ => Vec::new(),
        }
    }
}

/// In rising order, the terms whose operators the solver is told of: those above what is shared, and `depth` levels
/// more. Any other term is a free variable, which can only make a proof harder.
/// Also whether the facts speak of anything in the pair.
fn differing_part(terms: &Terms, pair: [Term; 2], facts: &[Term], depth: u32) -> (Vec<Term>, bool) {
    // For each term, a bit for each root that reaches it, and how far below a shared term it is.
    let mut reached: FxHashMap<Term, (u8, u32)> = FxHashMap::default();
    let roots = [(pair[0], 1), (pair[1], 2)].into_iter().chain(facts.iter().map(|&fact| (fact, 4)));
    roots.for_each(|(term, root)| reached.entry(term).or_insert((0, 0)).0 |= root);
    // A term's number is greater than those of its inputs.
    let mut pending: BinaryHeap<Term> = reached.keys().copied().collect();
    let (mut inner, mut operators) = (Vec::new(), 0);
    while let Some(term) = pending.pop().filter(|_| operators < MAX_OPERATORS) {
        let (roots, below) = reached[&term];
        let is_wiring = matches!(
            terms[term].kind,
            Kind::Apply(Operator::Extract(_) | Operator::Concat | Operator::SignExtend)
        );
        let below = below + u32::from(roots.count_ones() > 1 && !is_wiring);
        // What only the facts reach is of use only near them.
        let below = below + u32::from(roots == 4 && terms.bits(term) > 1 && !is_wiring);
        if below > depth || !circuit::can_build(terms, term) {
            continue;
        }
        inner.push(term);
        operators += usize::from(!is_wiring);
        for &input in &terms[term].inputs {
            let entry = reached.entry(input).or_insert_with(|| {
                pending.push(input);
                (0, below)
            });
            *entry = (entry.0 | roots, entry.1.min(below));
        }
    }
    inner.reverse();
    let is_related =
        |(&term, &(roots, _)): (&Term, &(u8, u32))| roots > 4 && terms.as_constant(term).is_none();
    (inner, reached.iter().any(is_related))
}

/// Equal terms are one, but what is computed twice from undefined bits may come out two ways.
fn repeats_undefined(terms: &Terms, root: Term) -> bool {
    let mut pending = vec![root];
    let mut taken: FxHashMap<Term, Vec<Range<u32>>> = FxHashMap::default();
    while let Some(part) = pending.pop() {
        let (term, start) = terms.source(part);
        if !terms[term].has_undefined || terms[term].kind == Kind::Undefined {
            continue;
        }
        let (bits, earlier) = (start..start + terms.bits(part), taken.entry(term).or_default());
        if earlier.iter().any(|it| it.start < bits.end && bits.start < it.end) {
            return true;
        }
        pending.extend(terms[term].inputs.iter().filter(|_| earlier.is_empty()));
        earlier.push(bits);
    }
    false
}
