//! Logic on single bits, and on masks of threads. A function of a few of them is one term however it
//! was written, so `le` is plainly the negation of `gt`, and a mask that was taken apart is plainly
//! itself again.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::diagrams::{Atoms, Decision, Diagram, Diagrams};
use super::{Kind, Term, Terms};
use crate::meaning::{Operator, mask};

const MAX_ATOMS: usize = 24;

#[derive(Default)]
pub struct Logic {
    diagrams: RefCell<Diagrams>,
    of_term: FxHashMap<Term, Diagram>,
    /// With its width.
    of_diagram: FxHashMap<(Diagram, u32), Term>,
}

impl Terms<'_> {
    /// Whether the term is a function of other bits or masks.
    pub fn is_logic(&self, term: Term) -> bool {
        self.logic.of_term.contains_key(&term)
    }

    /// What the term is a function of.
    pub fn atoms(&self, term: Term) -> Atoms {
        match self.logic.of_term.get(&term) {
            Some(&diagram) => self.logic.diagrams.borrow().atoms(diagram).into(),
            None => Atoms::from_iter(self.as_constant(term).is_none().then_some(term)),
        }
    }

    fn diagram(&self, term: Term) -> Diagram {
        let atom = |term| self.logic.diagrams.borrow_mut().atom(term);
        let ones = mask(self.bits(term));
        match (self.as_constant(term), self.split_constant(Operator::Xor, term)) {
            (Some(0), _) => Diagram::CLEAR,
            (Some(value), _) if value == ones => Diagram::SET,
            _ if let Some(&known) = self.logic.of_term.get(&term) => known,
            // It may have been negated before it was known to be a mask.
            (_, (plain, value)) if value == ones && !self.is_logic(plain) => {
                let plain = atom(plain);
                let negation = self.logic.diagrams.borrow_mut().not(plain);
                negation.unwrap_or_else(|| atom(term))
            }
            _ => atom(term),
        }
    }

    /// The value that `bit` has wherever `fact` is set, if logic shows one.
    pub fn implied_value(&self, bit: Term, fact: Term) -> Option<bool> {
        if let Some(value) = self.as_constant(bit) {
            return Some(value == 1);
        } else if self[bit].tests & self[fact].tests == 0 || self[fact].has_undefined {
            return None;
        }
        let [bit, fact] = [bit, fact].map(|it| self.diagram(it));
        let may_be = |value| self.logic.diagrams.borrow().may_be(bit, value, fact);
        let (may_be_set, may_be_clear) = (may_be(Diagram::SET), may_be(Diagram::CLEAR));
        (may_be_set != may_be_clear).then_some(may_be_set)
    }

    /// A bit or a mask that is the same wherever `care` is set, without the atoms that `care` settles.
    pub fn restricted(&mut self, term: Term, care: Term) -> Term {
        if self[care].has_undefined {
            return term;
        }
        let [diagram, care] = [term, care].map(|it| self.diagram(it));
        let simpler = self.logic.diagrams.get_mut().restrict(diagram, care);
        simpler.filter(|&it| it != diagram).map_or(term, |it| self.written_out(it, self.bits(term)))
    }

    /// The term where one of its atoms is set, and where that is clear.
    pub(super) fn halves(&mut self, term: Term, atom: Term) -> Option<[Term; 2]> {
        let [diagram, set] = [term, atom].map(|it| self.diagram(it));
        let diagrams = self.logic.diagrams.get_mut();
        let clear = diagrams.not(set)?;
        let halves = [diagrams.restrict(diagram, set)?, diagrams.restrict(diagram, clear)?];
        Some(halves.map(|half| self.written_out(half, self.bits(term))))
    }

    /// A bitwise operator of single bits or of masks, or a select of single bits.
    pub(super) fn logic(&mut self, operator: Operator, inputs: &[Term]) -> Option<Term> {
        let bits = self.bits(inputs[0]);
        let is_plain =
            |&it: &Term| self.as_constant(it).is_none_or(|value| value == 0 || value == mask(bits));
        let is_logic = match bits {
            1 => inputs.iter().all(|&it| self.bits(it) == 1),
            _ => inputs.iter().any(|&it| self.is_mask(it)) && inputs.iter().all(is_plain),
        };
        if !is_logic || !(operator.is_bitwise() || operator == Operator::Select) {
            return None;
        }
        let operands: SmallVec<[Diagram; 3]> = inputs.iter().map(|&it| self.diagram(it)).collect();
        let count = self.distinct_atoms(&operands).filter(|&count| count <= MAX_ATOMS)?;
        let diagrams = self.logic.diagrams.get_mut();
        let choice = match (operator, &operands[..]) {
            (Operator::And, &[a, b]) => [a, b, Diagram::CLEAR],
            (Operator::Or, &[a, b]) => [a, Diagram::SET, b],
            (Operator::Xor, &[a, b]) => [a, diagrams.not(b)?, b],
            _ => operands[..].try_into().ok()?,
        };
        let diagram = diagrams.select(choice)?;
        // A term must not name a bit that it does not depend on: that bit may have no value where it is used.
        if diagrams.atoms(diagram).len() < count {
            return Some(self.written_out(diagram, bits));
        }
        let term = self
            .known_term(diagram, bits)
            .unwrap_or_else(|| self.raw(Kind::Apply(operator), bits, inputs));
        Some(self.remember(term, diagram))
    }

    /// Absent if two of them share one that may be undefined, since each may see other bits there.
    fn distinct_atoms(&self, operands: &[Diagram]) -> Option<usize> {
        let diagrams = self.logic.diagrams.borrow();
        let mut atoms: SmallVec<[Term; 32]> =
            operands.iter().flat_map(|&it| diagrams.atoms(it)).copied().collect();
        atoms.sort_unstable();
        let shares_undefined = atoms.array_windows().any(|&[a, b]| a == b && self[a].has_undefined);
        atoms.dedup();
        (!shares_undefined).then_some(atoms.len())
    }

    fn known_term(&mut self, diagram: Diagram, bits: u32) -> Option<Term> {
        let plain =
            |terms: &Self, diagram: Diagram| match terms.logic.diagrams.borrow().top(diagram) {
                Some(Decision { atom, if_set: Diagram::SET, if_clear: Diagram::CLEAR }) => {
                    Some(atom)
                }
                _ => terms.logic.of_diagram.get(&(diagram, bits)).copied(),
            };
        if [Diagram::CLEAR, Diagram::SET].contains(&diagram) {
            return Some(self.constant(if diagram == Diagram::SET { u128::MAX } else { 0 }, bits));
        } else if let Some(term) = plain(self, diagram) {
            return Some(term);
        }
        let opposite = self.logic.diagrams.get_mut().not(diagram)?;
        let inputs = [plain(self, opposite)?, self.constant(u128::MAX, bits)];
        Some(self.raw(Kind::Apply(Operator::Xor), bits, &inputs))
    }

    fn written_out(&mut self, diagram: Diagram, bits: u32) -> Term {
        let known = self.known_term(diagram, bits);
        let top = self.logic.diagrams.get_mut().top(diagram);
        let term = match (known, top) {
            (None, Some(Decision { atom, if_set, if_clear })) => {
                let [set, clear] = [if_set, if_clear].map(|half| self.written_out(half, bits));
                let negation = Decision { atom, if_set: Diagram::CLEAR, if_clear: Diagram::SET };
                let negation = self.logic.diagrams.get_mut().decide(negation);
                let opposite = self.written_out(negation, bits);
                let mut raw =
                    |operator, inputs: [Term; 2]| self.raw(Kind::Apply(operator), bits, &inputs);
                match (if_set, if_clear) {
                    (Diagram::SET, _) => raw(Operator::Or, [clear, atom]),
                    (_, Diagram::CLEAR) => raw(Operator::And, [set, atom]),
                    (Diagram::CLEAR, _) => raw(Operator::And, [clear, opposite]),
                    (_, Diagram::SET) => raw(Operator::Or, [set, opposite]),
                    _ => {
                        let halves = [(if_set, Diagram::CLEAR), (Diagram::CLEAR, if_clear)].map(
                            |(if_set, if_clear)| {
                                let half = self.logic.diagrams.get_mut().decide(Decision {
                                    atom,
                                    if_set,
                                    if_clear,
                                });
                                self.written_out(half, bits)
                            },
                        );
                        self.raw(Kind::Apply(Operator::Or), bits, &halves)
                    }
                }
            }
            _ => known.expect("a constant diagram has a term"),
        };
        self.remember(term, diagram)
    }

    fn remember(&mut self, term: Term, diagram: Diagram) -> Term {
        let bits = self.bits(term);
        if self.logic.diagrams.get_mut().top(diagram).is_some_and(|top| top.atom != term) {
            self.logic.of_diagram.entry((diagram, bits)).or_insert(term);
            self.logic.of_term.insert(term, diagram);
        }
        if bits > 1 {
            self.note_mask(term);
        }
        term
    }
}
