//! Terms that only move bits, in one normal form: a concatenation of the longest possible slices.
//!
//! A sign extension is its input and then copies of one bit, so shifts, masks and extensions that
//! place the same bits give the same term.

use super::{Inputs, Kind, Term, TermData, Terms};
use crate::meaning::Operator;

/// How deep a slice is pushed into arithmetic.
const MAX_DEPTH: u32 = 4;

impl Terms<'_> {
    /// What the term is a concatenation of, or itself.
    pub fn pieces(&self, term: Term) -> Inputs {
        if self.is(term, Operator::Concat) {
            self[term].inputs.clone()
        } else {
            smallvec::smallvec![term]
        }
    }

    /// The term that this one is a slice of, or itself, and the offset there.
    pub fn source(&self, term: Term) -> (Term, u32) {
        match self[term].kind {
            Kind::Apply(Operator::Extract(offset)) => (self[term].inputs[0], offset),
            _ => (term, 0),
        }
    }

    pub fn extract(&mut self, term: Term, offset: u32, bits: u32) -> Term {
        self.extract_within(term, offset, bits, 0)
    }

    fn extract_within(&mut self, term: Term, offset: u32, bits: u32, depth: u32) -> Term {
        if bits == self.bits(term) {
            return term;
        }
        let (kind, inputs) = (self[term].kind, self[term].inputs.clone());
        let is_simple = |&input: &Term| self.is(input, Operator::Concat);
        let has_constant = inputs.iter().any(|&input| self.as_constant(input).is_some());
        match kind {
            Kind::Constant(_) => self.constant(self.as_constant(term).unwrap_or(0) >> offset, bits),
            Kind::Undefined => self.undefined(bits),
            Kind::Apply(Operator::Extract(start)) => {
                self.extract_within(inputs[0], start + offset, bits, depth)
            }
            Kind::Apply(Operator::SignExtend) => self.fill(inputs[0], bits),
            Kind::Apply(Operator::Concat) => {
                let (mut parts, mut end) = (Inputs::new(), 0);
                for piece in inputs {
                    let start = end;
                    end += self.bits(piece);
                    let (from, to) = (offset.max(start), (offset + bits).min(end));
                    parts.extend(
                        (from < to)
                            .then(|| self.extract_within(piece, from - start, to - from, depth)),
                    );
                }
                self.concat(&parts)
            }
            Kind::Implied | Kind::ZeroOrUndefined => {
                let inner = self.extract_within(inputs[0], offset, bits, depth);
                self.make(kind, bits, &[inner])
            }
            Kind::Load if (offset | bits).is_multiple_of(8) => {
                self.part_of_load(term, offset, bits)
            }
            Kind::Apply(operator)
                if depth < MAX_DEPTH
                    && !self.is_mask(term)
                    && (inputs.iter().any(is_simple)
                        || (operator == Operator::Select && (has_constant || bits == 1))
                        || (operator.is_bitwise() && has_constant))
                    && let Some(narrow) = self.narrow_within(term, offset, bits, depth + 1) =>
            {
                narrow
            }
            _ => self.raw(Kind::Apply(Operator::Extract(offset)), bits, &[term]),
        }
    }

    /// A slice of arithmetic as arithmetic on slices, where the other bits do not matter to it.
    pub fn narrowed(&mut self, slice: Term) -> Option<Term> {
        let ((whole, offset), bits) = (self.source(slice), self.bits(slice));
        if whole == slice {
            return None;
        } else if self[whole].kind == Kind::Load {
            let first = offset - offset % 8;
            let bytes = self.extract(whole, first, (offset + bits).next_multiple_of(8) - first);
            return Some(self.extract(bytes, offset - first, bits)).filter(|&it| it != slice);
        } else if let Some(narrow) = self.narrow_within(whole, offset, bits, 0) {
            return Some(narrow);
        }
        let low = self.narrow_within(whole, 0, offset + bits, 0).filter(|&low| low != whole)?;
        Some(self.extract(low, offset, bits))
    }

    fn narrow_within(&mut self, term: Term, offset: u32, bits: u32, depth: u32) -> Option<Term> {
        let TermData { kind: Kind::Apply(operator), ref inputs, .. } = self[term] else {
            return None;
        };
        let kept = match operator {
            Operator::Select => 1,
            _ if operator.is_bitwise() || (offset == 0 && operator.only_carries_upward()) => 0,
            _ => return None,
        };
        let mut inputs = inputs.clone();
        inputs[kept..]
            .iter_mut()
            .for_each(|it| *it = self.extract_within(*it, offset, bits, depth));
        Some(self.apply(operator, bits, &inputs))
    }

    /// Lowest first.
    pub fn concat(&mut self, parts: &[Term]) -> Term {
        if let [only] = parts {
            return *only;
        }
        let mut pieces = Inputs::new();
        for piece in parts
            .iter()
            .flat_map(|&part| self.pieces(part))
            .collect::<smallvec::SmallVec<[Term; 16]>>()
        {
            self.push_piece(&mut pieces, piece);
        }
        match pieces[..] {
            [only] => only,
            _ => self.raw(
                Kind::Apply(Operator::Concat),
                pieces.iter().map(|&it| self.bits(it)).sum(),
                &pieces,
            ),
        }
    }

    fn push_piece(&mut self, pieces: &mut Inputs, high: Term) {
        let Some(&low) = pieces.last() else { return pieces.push(high) };
        if let Some(joined) = self.joined(low, high) {
            pieces.pop();
            pieces.extend(self.pieces(joined));
        } else if self.is(high, Operator::SignExtend)
            && let bit = self[high].inputs[0]
            && !self.is(low, Operator::SignExtend)
            && self[bit].kind != Kind::Undefined
            && let Some(joined) =
                self.joined(low, bit).filter(|&it| !self.is(it, Operator::SignExtend))
        {
            pieces.pop();
            pieces.extend(self.pieces(joined));
            pieces.push(self.fill(bit, self.bits(high) - 1));
        } else {
            pieces.push(high);
        }
    }

    /// Two neighbours as one piece.
    fn joined(&mut self, low: Term, high: Term) -> Option<Term> {
        let (low_bits, bits) = (self.bits(low), self.bits(low) + self.bits(high));
        let filler =
            |it: Term| if self.is(it, Operator::SignExtend) { self[it].inputs[0] } else { it };
        let ((whole, start), (other, next)) = (self.source(low), self.source(high));
        match (self[low].kind, self[high].kind) {
            (Kind::Constant(_), Kind::Constant(_)) => Some(
                self.constant(self.as_constant(low)? | self.as_constant(high)? << low_bits, bits),
            ),
            (Kind::Undefined, Kind::Undefined) => Some(self.undefined(bits)),
            (Kind::Implied, Kind::Implied) => {
                let inner = self.joined(self[low].inputs[0], self[high].inputs[0])?;
                Some(self.implied(inner))
            }
            _ if whole == other && start + low_bits == next => {
                Some(self.extract(whole, start, bits))
            }
            _ if filler(low) == filler(high) && self.bits(filler(low)) == 1 => {
                Some(self.fill(filler(low), bits))
            }
            _ => None,
        }
    }

    /// `bits` copies of one bit. Those of an undefined bit are still all alike.
    fn fill(&mut self, bit: Term, bits: u32) -> Term {
        match self[bit].kind {
            _ if bits == 1 => bit,
            Kind::Constant([value, _]) => self.constant(u128::from(value).wrapping_neg(), bits),
            _ => self.raw(Kind::Apply(Operator::SignExtend), bits, &[bit]),
        }
    }

    pub fn sign_extend(&mut self, term: Term, bits: u32) -> Term {
        let sign = self.extract(term, self.bits(term) - 1, 1);
        let high = self.fill(sign, bits - self.bits(term));
        self.concat(&[term, high])
    }

    /// Cut, or extended with undefined bits.
    pub fn resize(&mut self, term: Term, bits: u32) -> Term {
        if bits <= self.bits(term) {
            return self.extract(term, 0, bits);
        }
        let high = self.undefined(bits - self.bits(term));
        self.concat(&[term, high])
    }

    fn map_pieces(&mut self, term: Term, each: impl Fn(&mut Self, Term) -> Term) -> Term {
        let pieces: Inputs = self.pieces(term).into_iter().map(|piece| each(self, piece)).collect();
        self.concat(&pieces)
    }

    pub(super) fn implied(&mut self, term: Term) -> Term {
        self.map_pieces(term, |terms, piece| match terms[piece].kind {
            _ if terms.uses_hardware() => piece,
            Kind::Undefined | Kind::Implied => piece,
            _ => terms.raw(Kind::Implied, terms.bits(piece), &[piece]),
        })
    }

    /// Only a constant is known to be zero, and only a PHI may turn out to be one.
    pub(super) fn zero_or_undefined(&mut self, term: Term) -> Term {
        self.map_pieces(term, |terms, piece| match terms[terms.source(piece).0].kind {
            Kind::Constant([0, 0]) | Kind::ZeroOrUndefined => piece,
            Kind::Implied => terms.zero_or_undefined(terms[piece].inputs[0]),
            Kind::Phi(..) => terms.raw(Kind::ZeroOrUndefined, terms.bits(piece), &[piece]),
            _ => terms.undefined(terms.bits(piece)),
        })
    }

    /// Both terms cut wherever either is a concatenation.
    pub fn aligned_pieces(&mut self, pair: [Term; 2]) -> Vec<[Term; 2]> {
        let mut ends: Vec<u32> = Vec::new();
        for term in pair {
            let widths = self.pieces(term).into_iter().map(|piece| self.bits(piece));
            ends.extend(widths.scan(0, |end, bits| Some(*end + bits).inspect(|next| *end = *next)));
        }
        ends.sort_unstable();
        ends.dedup();
        let starts = [0].into_iter().chain(ends.clone());
        starts
            .zip(ends)
            .map(|(start, end)| pair.map(|term| self.extract(term, start, end - start)))
            .collect()
    }
}
