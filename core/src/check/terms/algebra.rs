//! Arithmetic on terms. It folds what is plain at a glance, and keeps the rest as it was written.

use smallvec::SmallVec;

use super::{Inputs, Kind, Term, Terms};
use crate::meaning::{Operator, mask};

/// A mask with more stretches of ones and zeros than this stays an `and`.
const MAX_STRETCHES: u32 = 4;

impl Terms<'_> {
    pub fn apply(&mut self, operator: Operator, bits: u32, inputs: &[Term]) -> Term {
        match operator {
            Operator::Extract(offset) => return self.extract(inputs[0], offset, bits),
            Operator::Concat => return self.concat(inputs),
            Operator::SignExtend => return self.sign_extend(inputs[0], bits),
            _ => {}
        }
        let known = inputs.iter().map(|&it| Some((self.as_constant(it)?, self.bits(it))));
        if known.clone().all(|it| it.is_some())
            && let Some(value) =
                operator.evaluate(&SmallVec::<[_; 4]>::from_iter(known.flatten()), bits)
        {
            return self.constant(value, bits);
        }
        let mut inputs = Inputs::from_slice(inputs);
        let rank = |term: Term| (self.as_constant(term).is_some(), term);
        if operator.commutes() && rank(inputs[0]) > rank(inputs[1]) {
            inputs.swap(0, 1);
        }
        if let Some(bit) = self.logic(operator, &inputs) {
            return bit;
        } else if let Some(chosen) = self.chosen_constant(operator, bits, &inputs) {
            return chosen;
        }
        let simpler = match inputs[..] {
            [condition, a, b] if operator == Operator::Select => {
                self.simpler_select(condition, a, b)
            }
            [a, b] => self.simpler(operator, a, b),
            _ => None,
        };
        simpler.unwrap_or_else(|| self.raw(Kind::Apply(operator), bits, &inputs))
    }

    /// `(c ? 1 : 2) + 4` is `c ? 5 : 6`.
    fn chosen_constant(&mut self, operator: Operator, bits: u32, inputs: &[Term]) -> Option<Term> {
        let &[choice, constant] = inputs else { return None };
        let [condition, a, b] = self[choice].inputs[..] else { return None };
        if !self.is(choice, Operator::Select)
            || [a, b, constant].iter().any(|&it| self.as_constant(it).is_none())
        {
            return None;
        }
        let [a, b] = [a, b].map(|arm| self.apply(operator, bits, &[arm, constant]));
        Some(self.select(condition, a, b))
    }

    pub fn binary(&mut self, operator: Operator, a: Term, b: Term) -> Term {
        let is_test = matches!(operator, Operator::Eq | Operator::ULt | Operator::SLt);
        self.apply(operator, if is_test { 1 } else { self.bits(a) }, &[a, b])
    }

    pub fn with_constant(&mut self, operator: Operator, term: Term, value: u128) -> Term {
        let constant = self.constant(value, self.bits(term));
        self.binary(operator, term, constant)
    }

    pub fn not(&mut self, term: Term) -> Term {
        self.with_constant(Operator::Xor, term, u128::MAX)
    }

    /// Of `x operator constant`: both. Of any other term: itself and zero.
    pub fn split_constant(&self, operator: Operator, term: Term) -> (Term, u128) {
        match self[term].inputs[..] {
            [rest, last] if self.is(term, operator) => {
                self.as_constant(last).map_or((term, 0), |it| (rest, it))
            }
            _ => (term, 0),
        }
    }

    /// A constant comes last.
    fn simpler(&mut self, operator: Operator, a: Term, b: Term) -> Option<Term> {
        use Operator::{AShr, Add, And, Eq, LShr, Mul, Or, SLt, Shl, Sub, ULt, Xor};
        let (bits, constant) = (self.bits(a), self.as_constant(b));
        let is_same = a == b && !self[a].has_undefined;
        Some(match (operator, constant) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr, Some(0)) | (Mul, Some(1)) => a,
            (And | Mul, Some(0)) => b,
            (And, Some(value)) if value == mask(bits) => a,
            (Or, Some(value)) if value == mask(bits) => b,
            (ULt, Some(0)) => self.constant(0, 1),
            (SLt, Some(0)) => self.extract(a, bits - 1, 1),
            (ULt, Some(1)) => self.with_constant(Eq, a, 0),
            // `c < x` is `!(x < c + 1)`.
            (ULt | SLt, None) if let Some(value) = self.as_constant(a) => {
                if value == mask(bits - u32::from(operator == SLt)) {
                    return Some(self.constant(0, 1));
                }
                let is_below = self.with_constant(operator, b, value.wrapping_add(1));
                self.not(is_below)
            }
            (Sub, Some(value)) => self.with_constant(Add, a, value.wrapping_neg()),
            (Mul, Some(value)) if value.is_power_of_two() => {
                self.shifted(Shl, a, value.ilog2().into())
            }
            (Shl | LShr | AShr, Some(amount)) => self.shifted(operator, a, amount),
            (And | Or, None) if a == b => a,
            // Two undefined values may be one, and cancel. A constant tells two addresses apart.
            (Add | Sub | Xor, None)
                if [(a, b), (b, a)].iter().any(|&(it, other)| {
                    self[it].kind == Kind::Undefined && !self[other].has_undefined
                }) =>
            {
                self.undefined(bits)
            }
            (Sub | Xor, None) if is_same => self.constant(0, bits),
            (Eq | ULt | SLt, None) if is_same => self.constant((operator == Eq).into(), 1),
            (Add, None) if is_same => self.shifted(Shl, a, 1),
            (Eq, _) => return self.simpler_equality(a, b),
            (And | Or, Some(value))
                if ((value ^ value >> 1) & mask(bits - 1)).count_ones() < MAX_STRETCHES =>
            {
                self.masked(operator, a, value)
            }
            (And | Or, None) => return self.piecewise(operator, a, b),
            (Add | Sub | Xor, _) => return self.with_constant_outside(operator, a, b),
            _ => return None,
        })
    }

    /// `(x + 4) + y` is `(x + y) + 4`, so that addresses show their offsets.
    fn with_constant_outside(&mut self, operator: Operator, a: Term, b: Term) -> Option<Term> {
        let outer = if operator == Operator::Xor { operator } else { Operator::Add };
        let ((x, first), (y, second)) =
            (self.split_constant(outer, a), self.split_constant(outer, b));
        let combine = |second: u128| match operator {
            Operator::Xor => first ^ second,
            Operator::Add => first.wrapping_add(second),
            _ => first.wrapping_sub(second),
        };
        if let Some(value) = self.as_constant(b) {
            return (first != 0).then(|| self.with_constant(outer, x, combine(value)));
        } else if first | second != 0 {
            let inner = self.binary(operator, x, y);
            return Some(self.with_constant(outer, inner, combine(second)));
        } else if operator != Operator::Xor {
            return None;
        }
        // `(x ^ y) ^ y` is `x`.
        for (pair, other) in [(a, b), (b, a)] {
            if self.is(pair, operator)
                && !self[other].has_undefined
                && let Some(position) = self[pair].inputs.iter().position(|&it| it == other)
            {
                return Some(self[pair].inputs[1 - position]);
            }
        }
        self.piecewise(operator, a, b)
    }

    /// Bitwise logic where, in each piece, one input is a constant.
    fn piecewise(&mut self, operator: Operator, a: Term, b: Term) -> Option<Term> {
        let has_constant = |it| {
            self.is(it, Operator::Concat)
                && self[it].inputs.iter().any(|&it| self.as_constant(it).is_some())
        };
        if !has_constant(a) || !has_constant(b) {
            return None;
        }
        let pairs = self.aligned_pieces([a, b]);
        let pieces: Inputs = pairs.into_iter().map(|[a, b]| self.binary(operator, a, b)).collect();
        Some(self.concat(&pieces))
    }

    fn masked(&mut self, operator: Operator, term: Term, value: u128) -> Term {
        let (mut pieces, mut offset) = (Inputs::new(), 0);
        while offset < self.bits(term) {
            let rest = value >> offset;
            let bits =
                rest.trailing_zeros().max(rest.trailing_ones()).min(self.bits(term) - offset);
            let is_kept = (rest & 1 == 1) == (operator == Operator::And);
            pieces.push(if is_kept {
                self.extract(term, offset, bits)
            } else {
                self.constant(rest, bits)
            });
            offset += bits;
        }
        self.concat(&pieces)
    }

    fn shifted(&mut self, operator: Operator, term: Term, amount: u128) -> Term {
        let bits = self.bits(term);
        let amount = amount.min((bits - u32::from(operator == Operator::AShr)).into()) as u32;
        if amount == 0 {
            return term;
        } else if amount == bits {
            return self.constant(0, bits);
        }
        let kept =
            self.extract(term, if operator == Operator::Shl { 0 } else { amount }, bits - amount);
        let zeros = self.constant(0, amount);
        match operator {
            Operator::Shl => self.concat(&[zeros, kept]),
            Operator::LShr => self.concat(&[kept, zeros]),
            _ => self.sign_extend(kept, bits),
        }
    }

    fn simpler_equality(&mut self, a: Term, b: Term) -> Option<Term> {
        if self.bits(a) == 1 {
            let differs = self.binary(Operator::Xor, a, b);
            return Some(self.not(differs));
        }
        let value = self.as_constant(b).filter(|_| !self.is_mask(a))?;
        let inputs = self[a].inputs.clone();
        match (self[a].kind, self.split_constant(Operator::Add, a)) {
            (_, (rest, added @ 1..)) => {
                Some(self.with_constant(Operator::Eq, rest, value.wrapping_sub(added)))
            }
            (Kind::Apply(Operator::Sub | Operator::Xor), _) if value == 0 => {
                Some(self.binary(Operator::Eq, inputs[0], inputs[1]))
            }
            (Kind::Apply(Operator::Concat), _)
                if inputs.iter().any(|&it| self.as_constant(it).is_some()) =>
            {
                let pairs = self.aligned_pieces([a, b]);
                let tests: Inputs =
                    pairs.into_iter().map(|[a, b]| self.binary(Operator::Eq, a, b)).collect();
                tests.into_iter().reduce(|all, test| self.binary(Operator::And, all, test))
            }
            _ => None,
        }
    }

    fn simpler_select(&mut self, condition: Term, a: Term, b: Term) -> Option<Term> {
        let (plain, is_negated) = self.split_constant(Operator::Xor, condition);
        match self.as_constant(condition) {
            Some(0) => Some(b),
            Some(_) => Some(a),
            None if a == b => Some(a),
            None if is_negated == 1 => Some(self.select(plain, b, a)),
            None => {
                let opposite = self.not(condition);
                let (x, y) = (self.assuming(a, condition), self.assuming(b, opposite));
                Some(if x == y {
                    x
                } else {
                    self.raw(Kind::Apply(Operator::Select), self.bits(x), &[condition, x, y])
                })
            }
        }
    }

    pub fn select(&mut self, condition: Term, if_set: Term, if_clear: Term) -> Term {
        self.apply(Operator::Select, self.bits(if_set), &[condition, if_set, if_clear])
    }
}
