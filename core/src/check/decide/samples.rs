//! The values of terms under a few fixed choices of their leaves. They guide, and prove nothing.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::check::terms::{Kind, Term, Terms};
use crate::exec::seeds::digest;
use crate::meaning::{Bits, mask};

const COUNT: usize = 5;
const TRIALS: u32 = 12;

pub type Sample = [Bits; COUNT];

#[derive(Default)]
pub struct Samples {
    known: SecondaryMap<Term, u32>,
    samples: Vec<Sample>,
}

impl Samples {
    pub fn of(&mut self, terms: &Terms, root: Term) -> Sample {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let is_memory = terms.bits(term) == 0;
            let missing =
                terms[term].inputs.iter().filter(|&&it| !is_memory && self.known[it] == 0);
            let waiting = pending.len();
            pending.extend(missing.filter(|_| self.known[term] == 0));
            if pending.len() == waiting {
                pending.pop();
                if self.known[term] == 0 {
                    self.samples
                        .push(std::array::from_fn(|choice| self.evaluate(terms, term, choice)));
                    self.known[term] = self.samples.len() as u32;
                }
            }
        }
        self.samples[self.known[root] as usize - 1]
    }

    fn evaluate(&self, terms: &Terms, term: Term, choice: usize) -> Bits {
        let data = &terms[term];
        let input =
            |&it: &Term| (self.samples[self.known[it] as usize - 1][choice], terms.bits(it));
        let inputs: SmallVec<[_; 4]> =
            data.inputs.iter().filter(|_| data.bits > 0).map(input).collect();
        let exact = match data.kind {
            _ if data.bits == 0 => Some(Bits::known(term.as_u32().into())),
            Kind::Constant(_) => terms.as_constant(term).map(Bits::known),
            Kind::Undefined => Some(Bits::undefined(data.bits)),
            Kind::Apply(operator) => Bits::apply(operator, &inputs, data.bits),
            Kind::Implied => Some(inputs[0].0),
            _ => None,
        };
        exact.unwrap_or_else(|| {
            let random = |half: u8| u128::from(digest((term, choice, half)));
            // Small values make comparisons come out both ways.
            let value = match choice {
                0 => 0,
                1 if matches!(data.kind, Kind::Phi(..)) => random(0) & random(1) & 1,
                1 => random(0) & 3,
                _ => random(0) | random(1) << 64,
            };
            Bits::known(value & mask(data.bits))
        })
    }
}

/// Whether some values of the terms just below `inner` set the facts and tell the pair apart. That
/// is the solver's most common answer, and far cheaper to come by.
pub fn can_differ(terms: &Terms, inner: &[Term], pair: [Term; 2], facts: &[Term]) -> bool {
    let mut values: Vec<u128> = Vec::with_capacity(inner.len());
    (0..TRIALS).any(|trial| {
        let value = |values: &[u128], term: Term| match inner.binary_search(&term) {
            Ok(position) => values[position],
            Err(_) => terms.as_constant(term).unwrap_or_else(|| {
                let random = |half: u8| u128::from(digest((term, trial, half)));
                let wide = random(0) | random(1) << 64;
                [wide, wide, wide & 3, !(wide & 3)][random(2) as usize % 4] & mask(terms.bits(term))
            }),
        };
        values.clear();
        for &term in inner {
            let inputs = terms[term].inputs.iter().map(|&it| (value(&values, it), terms.bits(it)));
            let Kind::Apply(operator) = terms[term].kind else { return false };
            let result =
                operator.evaluate(&SmallVec::<[_; 4]>::from_iter(inputs), terms.bits(term));
            values.push(result.unwrap_or(0));
        }
        value(&values, pair[0]) != value(&values, pair[1])
            && facts.iter().all(|&fact| value(&values, fact) == 1)
    })
}
