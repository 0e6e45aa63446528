//! Terms as gates, for the SAT solver.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, lbool};
use rustc_hash::FxHashMap;

use crate::check::terms::{Kind, Term, Terms};
use crate::meaning::Operator;

/// A multiplication by a constant with more set bits than this is an unknown function.
const MAX_ADDENDS: u32 = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    OutOfConflicts,
}

/// Stops the solver by a count of conflicts, which is the same on every machine.
#[derive(Default)]
struct Limit {
    conflicts: u64,
    allowed: u64,
}

impl Callbacks for Limit {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        self.conflicts += u64::from(matches!(kind, ClauseKind::Learnt));
    }

    fn stop(&self) -> bool {
        self.conflicts >= self.allowed
    }
}

/// Lowest bit first.
type Word = Vec<Lit>;

pub struct Circuit<'a> {
    terms: &'a Terms<'a>,
    inner: &'a [Term],
    solver: Solver<Limit>,
    one: Lit,
    words: FxHashMap<Term, Word>,
    /// Equal gates are one, so that what both terms compute alike costs the solver nothing.
    gates: FxHashMap<Gate, Lit>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    And(Lit, Lit),
    Xor(Lit, Lit),
    Select(Lit, Lit, Lit),
    Majority(Lit, Lit, Lit),
}

pub fn can_build(terms: &Terms, term: Term) -> bool {
    use Operator::{Float, Mul, SDiv, SRem, UDiv, URem};
    match terms[term].kind {
        Kind::Apply(Mul) => terms
            .as_constant(terms[term].inputs[1])
            .is_some_and(|it| it.count_ones() <= MAX_ADDENDS),
        Kind::Apply(operator) => !matches!(operator, UDiv | SDiv | URem | SRem | Float(_)),
        _ => false,
    }
}

impl<'a> Circuit<'a> {
    pub fn new(terms: &'a Terms<'a>, inner: &'a [Term]) -> Self {
        let mut solver = Solver::new(Default::default(), Limit::default());
        let one = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![one]);
        Self { terms, inner, solver, one, words: FxHashMap::default(), gates: FxHashMap::default() }
    }

    pub fn conflicts(&self) -> u64 {
        self.solver.num_conflicts()
    }

    pub fn gates(&self) -> u64 {
        self.gates.len() as u64
    }

    /// If the pair is one term twice, this asks only whether the facts can hold.
    pub fn can_differ(&mut self, pair: [Term; 2], facts: &[Term], conflicts: u64) -> Answer {
        for &term in self.inner {
            let word = self.build(term);
            self.words.insert(term, word);
        }
        let [ours, theirs] = pair.map(|term| self.word(term));
        let mut required: Vec<Lit> = facts.iter().map(|&fact| self.word(fact)[0]).collect();
        required.extend((pair[0] != pair[1]).then(|| !self.equal(&ours, &theirs)));
        self.solver.cb_mut().allowed = conflicts;
        match self.solver.solve_limited(&required) {
            answer if answer == lbool::TRUE => Answer::Yes,
            answer if answer == lbool::FALSE => Answer::No,
            _ => Answer::OutOfConflicts,
        }
    }

    /// After [`Self::can_differ`], which builds the facts.
    pub fn can_hold(&mut self, facts: &[Term]) -> bool {
        let required: Vec<Lit> = facts.iter().map(|&fact| self.word(fact)[0]).collect();
        self.solver.solve_limited(&required) == lbool::TRUE
    }

    /// After [`Answer::Yes`]: the start, width and value of each register at entry that the terms read.
    pub fn incoming_values(&self) -> Vec<(u32, u32, u128)> {
        let value = |word: &Word| {
            word.iter().rfold(0, |all, &bit| {
                all << 1 | u128::from(self.solver.value_lit(bit) == lbool::TRUE)
            })
        };
        let incoming = self.words.iter().filter_map(|(&term, word)| match self.terms[term].kind {
            Kind::Incoming(start) => Some((start, word.len() as u32, value(word))),
            _ => None,
        });
        let mut values: Vec<_> = incoming.collect();
        values.sort_unstable();
        values
    }

    fn word(&mut self, term: Term) -> Word {
        let bits = self.terms.bits(term);
        if let Some(value) = self.terms.as_constant(term) {
            return self.constant(value, bits as usize);
        } else if let Some(word) = self.words.get(&term) {
            return word.clone();
        }
        let word: Word = (0..bits).map(|_| self.fresh()).collect();
        // Each read of an undefined value may give other bits.
        if self.terms[term].kind != Kind::Undefined {
            self.words.insert(term, word.clone());
        }
        word
    }

    fn build(&mut self, term: Term) -> Word {
        let data = &self.terms[term];
        let Kind::Apply(operator) = data.kind else { return self.word(term) };
        let inputs: Vec<Word> = data.inputs.iter().map(|&input| self.word(input)).collect();
        let (bits, a, b) = (data.bits as usize, &inputs[0], &inputs[inputs.len().min(2) - 1]);
        let negated = |word: &Word| -> Word { word.iter().map(|&bit| !bit).collect() };
        let zero = self.constant(0, bits);
        match operator {
            Operator::Extract(offset) => a[offset as usize..][..bits].into(),
            Operator::Concat => inputs.concat(),
            Operator::SignExtend => (0..bits).map(|at| a[at.min(a.len() - 1)]).collect(),
            Operator::And => a.iter().zip(b).map(|(&x, &y)| self.and(x, y)).collect(),
            Operator::Or => a.iter().zip(b).map(|(&x, &y)| self.or(x, y)).collect(),
            Operator::Xor => a.iter().zip(b).map(|(&x, &y)| self.xor(x, y)).collect(),
            Operator::Add => self.sum(a, b, !self.one).0,
            Operator::Sub => self.sum(a, &negated(b), self.one).0,
            Operator::Mul => (0..bits)
                .filter(|&at| b[at] == self.one)
                .collect::<Vec<_>>()
                .into_iter()
                .fold(zero.clone(), |sum, at| {
                    self.sum(&sum, &[&zero[..at], &a[..bits - at]].concat(), !self.one).0
                }),
            Operator::Eq => vec![self.equal(a, b)],
            Operator::ULt | Operator::SLt => {
                let (mut a, mut b) = (a.clone(), negated(b));
                if operator == Operator::SLt {
                    a.last_mut().into_iter().chain(b.last_mut()).for_each(|sign| *sign = !*sign);
                }
                vec![!self.sum(&a, &b, self.one).1]
            }
            Operator::Select => self.choose(a[0], b, &inputs[2]),
            Operator::Shl | Operator::LShr | Operator::AShr => self.shift(operator, a, b),
            Operator::CountOnes => {
                a.iter().fold(zero.clone(), |count, &bit| self.sum(&count, &zero, bit).0)
            }
            _ => (0..bits).rev().fold(self.constant(bits as u128, bits), |rest, count| {
                let bit =
                    if operator == Operator::LeadingZeros { a[bits - 1 - count] } else { a[count] };
                self.choose(bit, &self.constant(count as u128, bits), &rest)
            }),
        }
    }

    fn shift(&mut self, operator: Operator, value: &Word, amount: &Word) -> Word {
        let fill = if operator == Operator::AShr { value[value.len() - 1] } else { !self.one };
        amount.iter().zip(0..).fold(value.clone(), |word, (&bit, stage)| {
            let distance = 1usize << stage.min(16);
            let from = |at: usize| {
                if operator == Operator::Shl { at.wrapping_sub(distance) } else { at + distance }
            };
            let shifted =
                (0..word.len()).map(|at| word.get(from(at)).copied().unwrap_or(fill)).collect();
            self.choose(bit, &shifted, &word)
        })
    }

    /// With its carry out.
    fn sum(&mut self, a: &Word, b: &Word, mut carry: Lit) -> (Word, Lit) {
        let mut sum = Word::new();
        for (&x, &y) in a.iter().zip(b) {
            let half = self.xor(x, y);
            sum.push(self.xor(half, carry));
            carry = self.majority([x, y, carry]);
        }
        (sum, carry)
    }

    fn equal(&mut self, a: &Word, b: &Word) -> Lit {
        a.iter().zip(b).fold(self.one, |all, (&x, &y)| {
            let differs = self.xor(x, y);
            self.and(all, !differs)
        })
    }

    fn choose(&mut self, condition: Lit, if_set: &Word, if_clear: &Word) -> Word {
        if_set.iter().zip(if_clear).map(|(&x, &y)| self.select(condition, x, y)).collect()
    }

    fn select(&mut self, condition: Lit, x: Lit, y: Lit) -> Lit {
        if x == y {
            return x;
        } else if [condition, x, y].iter().all(|it| it.var() != self.one.var()) {
            return self.gate(Gate::Select(condition, x, y));
        }
        let (first, second) = (self.and(condition, x), self.and(!condition, y));
        self.or(first, second)
    }

    fn majority(&mut self, mut inputs: [Lit; 3]) -> Lit {
        inputs.sort_unstable();
        match inputs {
            [a, b, c] if a == self.one => self.or(b, c),
            [a, b, c] if a == !self.one => self.and(b, c),
            [a, b, c] if a == b || b == !c => a,
            [a, b, c] if b == c || a == !b => c,
            [a, b, c] => self.gate(Gate::Majority(a, b, c)),
        }
    }

    fn constant(&self, value: u128, bits: usize) -> Word {
        (0..bits).map(|at| if value >> at & 1 == 1 { self.one } else { !self.one }).collect()
    }

    fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    fn or(&mut self, a: Lit, b: Lit) -> Lit {
        !self.and(!a, !b)
    }

    fn and(&mut self, a: Lit, b: Lit) -> Lit {
        match (a.min(b), a.max(b)) {
            (a, b) if a == b || a == self.one => b,
            (a, b) if a == !b || a == !self.one => !self.one,
            (a, b) => self.gate(Gate::And(a, b)),
        }
    }

    fn xor(&mut self, a: Lit, b: Lit) -> Lit {
        let is_negated = a.sign() != b.sign();
        let [a, b] = [a.min(b), a.max(b)].map(|it| Lit::new(it.var(), true));
        let plain = match () {
            () if a == b => !self.one,
            () if a == self.one => !b,
            () => self.gate(Gate::Xor(a, b)),
        };
        if is_negated { !plain } else { plain }
    }

    fn gate(&mut self, gate: Gate) -> Lit {
        if let Some(&out) = self.gates.get(&gate) {
            return out;
        }
        let out = self.fresh();
        let mut clause = Vec::with_capacity(3);
        let mut add = |clauses: &[&[Lit]]| {
            for literals in clauses {
                literals[..].clone_into(&mut clause);
                self.solver.add_clause_reuse(&mut clause);
            }
        };
        match gate {
            Gate::And(a, b) => add(&[&[!out, a], &[!out, b], &[out, !a, !b]]),
            Gate::Xor(a, b) => add(&[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]]),
            Gate::Select(c, x, y) => {
                add(&[&[!out, !c, x], &[!out, c, y], &[out, !c, !x], &[out, c, !y]])
            }
            Gate::Majority(a, b, c) => {
                for (x, y) in [(a, b), (a, c), (b, c)] {
                    add(&[&[!out, x, y], &[out, !x, !y]]);
                }
            }
        }
        self.gates.insert(gate, out);
        out
    }
}
