//! The register file of each side, cut into cells of one size that each hold a slice of a term.

use lanescope_protocol::check::Side;
use smallvec::SmallVec;

use crate::check::terms::{Kind, Term, Terms};
use crate::exec::program::{Effect, Program};
use crate::meaning::{Operator, Span};

const WORD_BITS: u32 = 32;

/// A cell of one side, or the memory that both share.
pub type Variable = usize;
pub const MEMORY: Variable = 0;

/// The bits of a term from an offset on. Copying a register builds no term.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slice(pub Term, pub u32);

#[derive(Clone, Copy)]
pub struct Layout {
    /// A word, unless something smaller is written.
    pub bits: u32,
    pub variables: usize,
}

impl Layout {
    pub fn new(programs: &[Program], file_bits: u32) -> Self {
        let effects = programs.iter().flat_map(Program::steps).flat_map(|step| &step.effects);
        let cuts = effects.filter_map(|effect| match effect {
            Effect::Write { to: span, .. } | Effect::Forget { span, .. } => {
                Some(span.start | span.bits)
            }
            _ => None,
        });
        let bits = 1
            << cuts
                .filter(|cut| cut.is_multiple_of(8))
                .fold(WORD_BITS, |all, cut| all | cut)
                .trailing_zeros();
        Self { bits, variables: 1 + 2 * file_bits.div_ceil(bits) as usize }
    }

    /// Memory belongs to both, and counts as *after*'s.
    pub fn side_of(variable: Variable) -> Side {
        if variable % 2 == 1 { Side::Before } else { Side::After }
    }

    /// The cells that have some of the span's bits.
    pub fn variables_of(
        self,
        side: Side,
        span: Span,
    ) -> impl Iterator<Item = Variable> + Clone + use<> {
        (span.start / self.bits..span.end().div_ceil(self.bits))
            .map(move |cell| 1 + 2 * cell as usize + side as usize)
    }

    /// The first bit of a variable's cell.
    pub fn start_of(self, variable: Variable) -> u32 {
        (variable as u32 - 1) / 2 * self.bits
    }

    /// The span with the rest of its first and last cells.
    pub fn widened(self, span: Span) -> Span {
        let start = span.start - span.start % self.bits;
        Span { start, bits: span.end().next_multiple_of(self.bits) - start }
    }
}

pub struct Cells {
    pub layout: Layout,
    state: Vec<Slice>,
    undo: Vec<(Variable, Slice)>,
    undefined: Slice,
}

impl Cells {
    pub fn new(layout: Layout, terms: &mut Terms) -> Self {
        let undefined = Slice(terms.undefined(layout.bits), 0);
        Self { layout, state: vec![undefined; layout.variables], undo: Vec::new(), undefined }
    }

    /// How many variables there are.
    pub fn count(&self) -> usize {
        self.state.len()
    }

    pub fn get(&self, variable: Variable) -> Slice {
        self.state[variable]
    }

    pub fn set(&mut self, variable: Variable, slice: Slice) {
        let earlier = std::mem::replace(&mut self.state[variable], slice);
        if earlier != slice {
            self.undo.push((variable, earlier));
        }
    }

    /// A point that [`Self::go_back`] returns to.
    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    /// The variables that have been set since the mark, with their values now.
    pub fn changes_since(&self, mark: usize) -> Vec<(Variable, Slice)> {
        self.undo[mark..].iter().map(|&(variable, _)| (variable, self.state[variable])).collect()
    }

    /// One more cell on each side, past those of the layout.
    pub fn add(&mut self) -> Span {
        let start = (self.state.len() / 2) as u32 * self.layout.bits;
        self.state.extend([self.undefined; 2]);
        Span { start, bits: self.layout.bits }
    }

    pub fn go_back(&mut self, mark: usize) {
        for (variable, earlier) in self.undo.drain(mark..).rev() {
            self.state[variable] = earlier;
        }
    }

    pub fn term(&self, terms: &mut Terms, variable: Variable, Slice(term, offset): Slice) -> Term {
        if variable == MEMORY { term } else { terms.extract(term, offset, self.layout.bits) }
    }

    /// At most 128 bits.
    pub fn read(&self, terms: &mut Terms, side: Side, span: Span) -> Term {
        let size = self.layout.bits;
        let mut stretches: SmallVec<[(Slice, u32); 4]> = SmallVec::new();
        let mut start = span.start;
        for Slice(term, offset) in self.layout.variables_of(side, span).map(|it| self.state[it]) {
            let bits = (size - start % size).min(span.end() - start);
            let slice = Slice(term, offset + start % size);
            match stretches.last_mut() {
                Some((last, length)) if Slice(last.0, last.1 + *length) == slice => *length += bits,
                _ => stretches.push((slice, bits)),
            }
            start += bits;
        }
        let pieces: SmallVec<[Term; 4]> = stretches
            .into_iter()
            .map(|(Slice(term, offset), bits)| terms.extract(term, offset, bits))
            .collect();
        terms.concat(&pieces)
    }

    pub fn write(&mut self, terms: &mut Terms, side: Side, span: Span, term: Term) {
        let (size, whole) = (self.layout.bits, self.layout.widened(span));
        for (variable, start) in
            self.layout.variables_of(side, span).zip((whole.start..).step_by(size as usize))
        {
            let cell = Span { start, bits: size };
            let slice = if span.contains(cell) {
                self.slice(terms, term, start - span.start)
            } else {
                let (from, to) = (span.start.max(start), span.end().min(cell.end()));
                let mut kept = |from: u32, to: u32| {
                    (from < to)
                        .then(|| self.read(terms, side, Span { start: from, bits: to - from }))
                };
                let (below, above) = (kept(start, from), kept(to, cell.end()));
                let new = terms.extract(term, from - span.start, to - from);
                let merged =
                    terms.concat(&Vec::from_iter([below, Some(new), above].into_iter().flatten()));
                self.slice(terms, merged, 0)
            };
            self.set(variable, slice);
        }
    }

    pub fn forget(&mut self, terms: &mut Terms, side: Side, span: Span) {
        if self.layout.widened(span) == span {
            return self
                .layout
                .variables_of(side, span)
                .for_each(|variable| self.set(variable, self.undefined));
        }
        for part in crate::exec::narrow(span) {
            let undefined = terms.undefined(part.bits);
            self.write(terms, side, part, undefined);
        }
    }

    /// In one form, however the term was put together.
    fn slice(&self, terms: &mut Terms, term: Term, offset: u32) -> Slice {
        let size = self.layout.bits;
        match terms[term].kind {
            Kind::Apply(Operator::Extract(start)) => Slice(terms[term].inputs[0], start + offset),
            Kind::Apply(Operator::Concat) => {
                let mut start = 0;
                for &piece in &terms[term].inputs {
                    if start <= offset && offset + size <= start + terms.bits(piece) {
                        return self.slice(terms, piece, offset - start);
                    }
                    start += terms.bits(piece);
                }
                Slice(terms.extract(term, offset, size), 0)
            }
            Kind::Undefined => self.undefined,
            Kind::Constant(_)
            | Kind::Implied
            | Kind::ZeroOrUndefined
            | Kind::Apply(Operator::SignExtend) => Slice(terms.extract(term, offset, size), 0),
            _ => Slice(term, offset),
        }
    }
}
