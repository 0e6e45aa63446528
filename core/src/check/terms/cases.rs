//! A term where something is known. Where `c` is set, `c ? x : y` is `x`, and a store under `!c` is none.

use super::{Inputs, Kind, Term, Terms, Trust};
use crate::meaning::Operator;

/// How far down a term is looked into. A store costs one level, and any other operator more.
const MAX_DEPTH: u32 = 96;
const OPERATOR_DEPTH: u32 = 6;
/// How many terms one question looks into, with all that simplifying them asks in turn.
const MAX_VISITS: u32 = 400;
/// For all of one attempt. After that, knowledge simplifies nothing.
const MAX_CASES: usize = 500_000;

/// What is known: that a bit is set, or that a term has another's value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Knowledge {
    Set(Term),
    Equal(Term, Term),
}

/// Which terms a piece of knowledge can change.
#[derive(Clone, Copy)]
struct Reach {
    oldest: Term,
    /// They have one of these [`super::TermData::tests`].
    tests: Option<u64>,
}

pub fn test_mark(bit: Term) -> u64 {
    1 << (bit.as_u32().wrapping_mul(0x9e37_79b9) >> 26)
}

impl Terms<'_> {
    /// The bit that is set when a branch on `condition` takes this arm.
    pub fn taking(&mut self, condition: Term, arm: usize) -> Term {
        if arm == 0 { condition } else { self.not(condition) }
    }

    /// The term where the bit `fact` is set.
    pub fn assuming(&mut self, term: Term, fact: Term) -> Term {
        // With threads every write is a select, and every read has already been seen from its thread.
        if self.threads.all.is_some() {
            self.chosen(term, fact)
        } else {
            self.assuming_throughout(term, fact)
        }
    }

    /// The same, as far as the selects at the top of the term go.
    pub(super) fn chosen(&mut self, term: Term, fact: Term) -> Term {
        if self.bits(term) == 1 {
            return self.restricted(term, fact);
        }
        let (mut pieces, mut pending) = (Inputs::new(), Inputs::from_iter([term]));
        let mut has_chosen = false;
        while let Some(piece) = pending.pop() {
            let (whole, offset) = self.source(piece);
            match self[whole].inputs[..] {
                [condition, if_set, if_clear]
                    if self.is(whole, Operator::Select)
                        && let Some(is_set) = self.implied_value(condition, fact) =>
                {
                    has_chosen = true;
                    pending.push(self.extract(
                        if is_set { if_set } else { if_clear },
                        offset,
                        self.bits(piece),
                    ));
                }
                ref inner if self.is(piece, Operator::Concat) => {
                    pending.extend(inner.iter().rev().copied())
                }
                _ => pieces.push(piece),
            }
        }
        if has_chosen { self.concat(&pieces) } else { term }
    }

    fn assuming_throughout(&mut self, term: Term, fact: Term) -> Term {
        let atoms = self.atoms(fact);
        match atoms.first() {
            Some(&oldest) if !self[fact].has_undefined => {
                let tests = atoms.iter().fold(0, |all, &atom| all | test_mark(atom));
                self.knowing(term, Knowledge::Set(fact), Reach { oldest, tests: Some(tests) })
            }
            _ => term,
        }
    }

    /// The same, and also with what an equality among the fact's atoms says.
    pub fn concluding(&mut self, mut term: Term, fact: Term) -> Term {
        term = self.assuming_throughout(term, fact);
        for atom in self.atoms(fact) {
            if let [a, b] = self[atom].inputs[..]
                && self.is(atom, Operator::Eq)
                && self.implied_value(atom, fact) == Some(true)
            {
                if let Some(threads) = self.idle_mask(atom) {
                    let (is_off, others) = (self.is_off(threads), self.not(threads));
                    term = self.assuming_throughout(term, is_off);
                    if self.is_mask(term) && self.bits(term) == self.bits(others) {
                        term = self.restricted(term, others);
                    }
                }
                let (from, to) = if self.as_constant(b).is_some() { (a, b) } else { (b, a) };
                term = self.equating(term, from, to);
            }
        }
        term
    }

    /// The term where `from` has the value of `to`.
    fn equating(&mut self, term: Term, from: Term, to: Term) -> Term {
        let oldest = self.source(from).0;
        self.knowing(term, Knowledge::Equal(from, to), Reach { oldest, tests: None })
    }

    /// The offset at which `part` is a slice of `whole`.
    fn offset_in(&mut self, part: Term, whole: Term) -> Option<u32> {
        let bits = self.bits(part);
        let spare = self.bits(whole).checked_sub(bits).filter(|_| bits > 0)?;
        let ((source, start), (other, first)) = (self.source(part), self.source(whole));
        if source == other {
            return start.checked_sub(first).filter(|&offset| offset <= spare);
        }
        // A slice of a load is a narrower load.
        let are_loads = [part, whole].iter().all(|&it| self[it].kind == Kind::Load);
        [0, spare]
            .into_iter()
            .find(|&offset| are_loads && self.extract(whole, offset, bits) == part)
    }

    fn knowing(&mut self, term: Term, knowledge: Knowledge, reach: Reach) -> Term {
        let kind = self[term].kind;
        if self.depth == 0 {
            self.visits = 0;
        }
        let is_untouched =
            term < reach.oldest || reach.tests.is_some_and(|it| it & self[term].tests == 0);
        let is_spent = self.visits > MAX_VISITS || self.cases.len() > MAX_CASES;
        if is_untouched || self.depth > MAX_DEPTH || is_spent {
            return term;
        } else if let Some(&known) = self.cases.get(&(term, knowledge)) {
            return known;
        }
        match knowledge {
            Knowledge::Equal(from, to) if let Some(offset) = self.offset_in(term, from) => {
                return self.extract(to, offset, self.bits(term));
            }
            Knowledge::Set(fact)
                if self.bits(term) == 1
                    && let Some(value) = self.implied_value(term, fact) =>
            {
                return self.constant(value.into(), 1);
            }
            // What one thread knows does not hold in the others.
            _ if matches!(kind, Kind::Ballot | Kind::FromThread) => return term,
            _ => {}
        }
        let (outer, sites) = (self.depth, self.sites);
        self.visits += 1;
        self.depth += if kind == Kind::Store { 1 } else { OPERATOR_DEPTH };
        let mut inputs: Inputs = self[term].inputs.clone();
        // A load also sees what other threads have stored.
        let kept = usize::from(kind == Kind::Load && self.threads.all.is_some());
        // A pointer that equals the end of one object may point into the next.
        let keeps_address = matches!(kind, Kind::Load | Kind::Store)
            && matches!(knowledge, Knowledge::Equal(_, to) if self.as_constant(to).is_none());
        for (position, input) in inputs.iter_mut().enumerate().skip(kept) {
            if !(keeps_address && position == 1) {
                *input = self.knowing(*input, knowledge, reach);
            }
        }
        let trust = if self[term].shifts == 0 { Trust::Offsets } else { Trust::Objects };
        let shifts = std::mem::replace(&mut self.shifts, self.data[term].shifts);
        let simpler =
            if inputs == self[term].inputs { term } else { self.rebuild(term, &inputs, trust) };
        (self.depth, self.sites, self.shifts) = (outer, sites, shifts);
        self.cases.insert((term, knowledge), simpler);
        simpler
    }

    /// A bit on which it depends what the term is: the condition of a select, or the guard of a
    /// store that is newer than `other`.
    pub fn deciding_bit(&self, mut term: Term, other: Term) -> Option<Term> {
        let is_open = |bit: &Term| self.as_constant(*bit).is_none() && !self[*bit].has_undefined;
        while self[term].kind == Kind::Store && term != other {
            if is_open(&self[term].inputs[3]) {
                return Some(self[term].inputs[3]);
            }
            term = self[term].inputs[0];
        }
        let mut near = std::iter::once(term).chain(self[term].inputs.iter().copied());
        near.find_map(|it| {
            let whole = self.source(it).0;
            self.is(whole, Operator::Select).then(|| self[whole].inputs[0]).filter(is_open)
        })
    }
}
