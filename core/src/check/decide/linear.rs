//! Sums and products in one normal form, a polynomial, which a SAT solver is bad at finding.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::check::terms::{Kind, Term, Terms};
use crate::meaning::{Operator, mask};

const MAX_MONOMIALS: usize = 48;
const MAX_DEGREE: usize = 4;
const MAX_EXPANSIONS: usize = 96;

/// For each product of terms, in rising order, its coefficient.
type Polynomial = BTreeMap<SmallVec<[Term; 2]>, u128>;

/// The latest term is expanded first, so what both share cancels before it is looked into.
pub fn are_equal(terms: &mut Terms, pair: [Term; 2]) -> bool {
    if pair.iter().any(|&term| terms[term].has_undefined) {
        return false;
    }
    let bits = terms.bits(pair[0]);
    let mut difference =
        Polynomial::from([([pair[0]][..].into(), 1), ([pair[1]][..].into(), mask(bits))]);
    let mut atoms: Vec<Term> = Vec::new();
    for _ in 0..MAX_EXPANSIONS {
        let open = difference.keys().flatten().filter(|it| !atoms.contains(it));
        let Some(&latest) = open.max_by_key(|&&it| (terms.source(it).0, it)) else { break };
        match expansion(terms, latest, bits)
            .and_then(|sum| substituted(&difference, latest, &sum, bits))
        {
            Some(expanded) => difference = expanded,
            None => atoms.push(latest),
        }
    }
    difference.is_empty()
}

/// One level of a term, as an unsigned number modulo 2 to the `bits`. The term may be narrower.
fn expansion(terms: &mut Terms, term: Term, bits: u32) -> Option<Polynomial> {
    let single = |term: Term, factor: u128| (SmallVec::from_slice(&[term]), factor);
    let is_full = terms.bits(term) == bits;
    let (kind, inputs) = (terms[term].kind, terms[term].inputs.clone());
    let monomials = match kind {
        Kind::Constant(_) => vec![(SmallVec::new(), terms.as_constant(term)?)],
        Kind::Apply(Operator::Add) if is_full => vec![single(inputs[0], 1), single(inputs[1], 1)],
        Kind::Apply(Operator::Sub) if is_full => {
            vec![single(inputs[0], 1), single(inputs[1], u128::MAX)]
        }
        Kind::Apply(Operator::Mul) if is_full => {
            vec![(SmallVec::from_slice(&[inputs[0].min(inputs[1]), inputs[0].max(inputs[1])]), 1)]
        }
        Kind::Apply(Operator::Xor)
            if terms.as_constant(inputs[1]) == Some(mask(terms.bits(term))) =>
        {
            vec![single(inputs[0], u128::MAX), (SmallVec::new(), mask(terms.bits(term)))]
        }
        Kind::Apply(Operator::Extract(0)) if is_full => vec![single(terms.narrowed(term)?, 1)],
        Kind::Apply(Operator::Concat)
            if is_full && let Some(whole) = shifted_left(terms, &inputs, bits) =>
        {
            vec![single(whole, 1 << terms.bits(inputs[0]))]
        }
        Kind::Apply(Operator::Concat) => {
            let offsets = inputs
                .iter()
                .scan(0, |offset, &it| Some(std::mem::replace(offset, *offset + terms.bits(it))));
            inputs.iter().zip(offsets).map(|(&piece, offset)| single(piece, 1 << offset)).collect()
        }
        _ => return None,
    };
    let mut sum = Polynomial::new();
    monomials.into_iter().for_each(|(product, factor)| add(&mut sum, product, factor, bits));
    Some(sum)
}

/// Of zeros below the low bits of a term of `bits` bits: that term.
fn shifted_left(terms: &mut Terms, pieces: &[Term], bits: u32) -> Option<Term> {
    let &[zeros, high] = pieces else { return None };
    let (whole, offset) = terms.source(high);
    let is_shift = terms.as_constant(zeros) == Some(0) && offset == 0 && terms.bits(whole) >= bits;
    is_shift.then(|| terms.extract(whole, 0, bits))
}

fn substituted(
    polynomial: &Polynomial,
    term: Term,
    sum: &Polynomial,
    bits: u32,
) -> Option<Polynomial> {
    let mut result = Polynomial::new();
    for (product, &factor) in polynomial {
        let Some(position) = product.iter().position(|&it| it == term) else {
            add(&mut result, product.clone(), factor, bits);
            continue;
        };
        for (inner, &inner_factor) in sum {
            let mut merged = product.clone();
            merged.remove(position);
            merged.extend_from_slice(inner);
            merged.sort_unstable();
            add(&mut result, merged, factor.wrapping_mul(inner_factor), bits);
        }
    }
    Some(result).filter(|it| {
        it.len() <= MAX_MONOMIALS && it.keys().all(|product| product.len() <= MAX_DEGREE)
    })
}

fn add(polynomial: &mut Polynomial, product: SmallVec<[Term; 2]>, factor: u128, bits: u32) {
    let factor = polynomial.remove(&product).unwrap_or(0).wrapping_add(factor) & mask(bits);
    if factor != 0 {
        polynomial.insert(product, factor);
    }
}
