//! How much a proof says: one over undefined lanes says nothing.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

use super::align::Product;
use super::cells::{Cells, WORD_BITS};
use super::program::InputKind;
use super::terms::{Call, Kind, Term, Terms};

/// The words that the events of *before* read from their register operands, and that some path defines.
pub fn defined_lanes(
    terms: &Terms,
    defined: &EntitySet<Term>,
    events: &[[Call; 2]],
    cells: &Cells,
) -> u32 {
    let mut lanes = FxHashSet::default();
    for &[event, _] in events {
        let operation = terms.calls[event].operation;
        let is_counted = |kind| matches!(kind, InputKind::Value | InputKind::Passed(_));
        for input in operation.inputs().filter(|it| is_counted(it.kind) && it.operand.is_some()) {
            let words = terms.input(event, input).chunks(cells.needed_for(WORD_BITS)).enumerate();
            let words = words.filter(|(_, word)| word.iter().any(|&term| defined.contains(term)));
            // A wide store is an event for each word, and they differ only in the offset.
            let place = (operation.inst, input.cells.start, input.offset);
            lanes.extend(words.map(|(word, _)| (place, word)));
        }
    }
    lanes.len() as u32
}

/// The terms that some path defines.
pub fn defined_terms(product: &Product, terms: &Terms) -> EntitySet<Term> {
    let mut defined = EntitySet::new();
    // An operand that comes round a loop is a later term than its PHI.
    let mut waiting: SecondaryMap<Term, Vec<Term>> = SecondaryMap::new();
    for (term, data) in terms.terms.iter() {
        let mut wait_for = |part: Term| {
            defined.contains(part) || {
                if part != Term::UNDEFINED {
                    waiting[part].push(term);
                }
                false
            }
        };
        let is_defined = match data.kind {
            Kind::Undefined | Kind::Implied(_) => false,
            Kind::Claimed(inner) | Kind::Masked { value: inner, .. } => wait_for(inner),
            Kind::Phi { node, first } => (0..product.nodes[node].predecessors.len())
                .any(|edge| wait_for(terms.phi_operand(first, edge))),
            _ => true,
        };
        let mut pending: smallvec::SmallVec<[Term; 4]> =
            is_defined.then_some(term).into_iter().collect();
        while let Some(next) = pending.pop() {
            if defined.insert(next) {
                pending.extend(waiting.get(next).into_iter().flatten().copied());
            }
        }
    }
    defined
}
