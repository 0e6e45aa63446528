//! Logic on single bits. A function of a few bits is one term however it was written, so `le` is
//! plainly the negation of `gt`, and a mask of threads that was taken apart is plainly itself again.

use smallvec::SmallVec;

use super::{Kind, Term, Terms};
use crate::meaning::Operator;

/// A table has one bit for each of 2 to this many rows.
const MAX_ATOMS: usize = 6;

/// In rising order.
type Atoms = SmallVec<[Term; MAX_ATOMS]>;

/// A truth table over bits that are not themselves logic.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Truth {
    atoms: Atoms,
    rows: u64,
}

fn all_rows(atoms: usize) -> u64 {
    u64::MAX >> (64 - (1 << atoms))
}

impl Truth {
    /// The table over `atoms`. Own atoms that those lack are taken to be clear.
    fn over(&self, atoms: &[Term]) -> u64 {
        if self.atoms[..] == *atoms {
            return self.rows;
        }
        let places: SmallVec<[_; MAX_ATOMS]> =
            self.atoms.iter().map(|own| atoms.iter().position(|it| it == own)).collect();
        (0..1 << atoms.len()).fold(0, |rows, row: usize| {
            let own = places.iter().rfold(0, |own, at| own << 1 | at.map_or(0, |at| row >> at & 1));
            rows | (self.rows >> own & 1) << row
        })
    }

    fn without_idle_atoms(&self) -> Self {
        let rows = 0..1usize << self.atoms.len();
        let matters = |at: &usize| {
            rows.clone().any(|row| (self.rows >> row ^ self.rows >> (row ^ 1 << at)) & 1 == 1)
        };
        let atoms: Atoms = (0..self.atoms.len()).filter(matters).map(|at| self.atoms[at]).collect();
        Self { rows: self.over(&atoms), atoms }
    }

    fn negated(&self) -> Self {
        Self { atoms: self.atoms.clone(), rows: !self.rows & all_rows(self.atoms.len()) }
    }
}

impl Terms<'_> {
    fn truth(&self, bit: Term) -> Truth {
        match self.as_constant(bit) {
            Some(value) => Truth { atoms: Atoms::new(), rows: value as u64 },
            None => (self.truths.get(&bit).cloned())
                .unwrap_or_else(|| Truth { atoms: smallvec::smallvec![bit], rows: 0b10 }),
        }
    }

    /// What the bit is a function of.
    pub fn atoms(&self, bit: Term) -> Atoms {
        self.truth(bit).atoms
    }

    /// Their tables over all of their atoms. Absent if there are too many, or one may be undefined.
    fn tables(&self, bits: &[Term]) -> Option<(Atoms, SmallVec<[u64; 3]>)> {
        let truths: SmallVec<[Truth; 3]> = bits.iter().map(|&bit| self.truth(bit)).collect();
        let mut atoms: SmallVec<[Term; 16]> =
            truths.iter().flat_map(|it| it.atoms.iter().copied()).collect();
        atoms.sort_unstable();
        atoms.dedup();
        let is_plain = atoms.len() <= MAX_ATOMS && bits.iter().all(|&it| !self[it].has_undefined);
        is_plain.then(|| (atoms[..].into(), truths.iter().map(|it| it.over(&atoms)).collect()))
    }

    /// The value that `bit` has wherever `fact` is set, if the tables show one.
    pub fn implied_value(&self, bit: Term, fact: Term) -> Option<bool> {
        let (_, tables) = self.tables(&[bit, fact]).filter(|it| it.1[1] != 0)?;
        let (is_set, is_clear) = (tables[1] & !tables[0] == 0, tables[1] & tables[0] == 0);
        (is_set || is_clear).then_some(is_set)
    }

    /// A bitwise operator or a select, of single bits.
    pub(super) fn logic(&mut self, operator: Operator, inputs: &[Term]) -> Option<Term> {
        let (atoms, tables) = self.tables(inputs)?;
        let rows = match (operator, &tables[..]) {
            (Operator::And, [a, b]) => a & b,
            (Operator::Or, [a, b]) => a | b,
            (Operator::Xor, [a, b]) => a ^ b,
            (Operator::Select, [condition, a, b]) => condition & a | !condition & b,
            _ => return None,
        };
        let written = Truth { atoms, rows };
        let truth = written.without_idle_atoms();
        // A term must not name a bit that it does not depend on: that bit may have no value where it is used.
        let form = (truth.atoms.len() == written.atoms.len()).then_some((operator, inputs));
        Some(self.with_truth(truth, form))
    }

    fn with_truth(&mut self, truth: Truth, form: Option<(Operator, &[Term])>) -> Term {
        let known = |terms: &Self, truth: &Truth| match truth.atoms[..] {
            [atom] if truth.rows == 0b10 => Some(atom),
            _ => terms.by_truth.get(truth).copied(),
        };
        let Some((&last, others)) = truth.atoms.split_last() else {
            return self.constant(truth.rows.into(), 1);
        };
        let term = if let Some(term) = known(self, &truth) {
            return term;
        } else if let Some(opposite) = known(self, &truth.negated()) {
            let one = self.constant(1, 1);
            self.raw(Kind::Apply(Operator::Xor), 1, &[opposite, one])
        } else if let Some((operator, inputs)) = form {
            self.raw(Kind::Apply(operator), 1, inputs)
        } else {
            let [if_set, if_clear] = [truth.rows >> (1 << others.len()), truth.rows].map(|rows| {
                let half = Truth { atoms: others.into(), rows: rows & all_rows(others.len()) };
                self.with_truth(half.without_idle_atoms(), None)
            });
            self.raw(Kind::Apply(Operator::Select), 1, &[last, if_set, if_clear])
        };
        self.by_truth.insert(truth.clone(), term);
        self.truths.insert(term, truth);
        term
    }
}
