//! Moving a term backward across an edge: each PHI of the edge's node becomes its operand.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::budget::{Budget, Exhausted};
use super::terms::{Anchor, Call, Kind, Site, Term, Terms};

/// One edge into the node of some PHIs.
#[derive(Clone, Copy)]
pub struct Edge {
    pub phis: Anchor,
    pub number: usize,
}

#[derive(Default)]
pub struct Shifter {
    shifted: FxHashMap<(Term, u32, usize), Term>,
    /// So that going round a loop arrives at the same calls again.
    calls: FxHashMap<(Call, Vec<Term>), Call>,
    originals: FxHashMap<Call, Call>,
}

impl Shifter {
    pub fn shift(
        &mut self,
        terms: &mut Terms,
        root: Term,
        edge: Edge,
        budget: &mut Budget,
    ) -> Result<Term, Exhausted> {
        if let Some(known) = self.known(terms, root, edge) {
            return Ok(known);
        }
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            if self.known(terms, term, edge).is_some() {
                pending.pop();
                continue;
            }
            let parts = parts(terms, term);
            budget.spend(1 + parts.len())?;
            let waiting = pending.len();
            pending.extend(parts.iter().filter(|&&part| self.known(terms, part, edge).is_none()));
            if pending.len() == waiting {
                let parts =
                    parts.iter().filter_map(|&part| self.known(terms, part, edge)).collect();
                let rebuilt = self.rebuild(terms, term, parts);
                self.shifted.insert((term, edge.phis.node.as_u32(), edge.number), rebuilt);
            }
        }
        Ok(self.known(terms, root, edge).unwrap_or(root))
    }

    /// Whether shifting has given the call other operands than the program's own call has.
    pub fn has_changed_values(&self, terms: &Terms, call: Call) -> bool {
        self.originals.get(&call).is_some_and(|&original| {
            let mut inputs = terms.calls[call].operation.inputs().filter(|it| !it.is_threads());
            inputs.any(|input| terms.input(call, input) != terms.input(original, input))
        })
    }

    fn known(&self, terms: &Terms, term: Term, edge: Edge) -> Option<Term> {
        match terms.kind(term) {
            _ if terms.anchor(term) < edge.phis => Some(term),
            Kind::Phi { node, first } if node == edge.phis.node => {
                Some(terms.phi_operand(first, edge.number))
            }
            _ => self.shifted.get(&(term, edge.phis.node.as_u32(), edge.number)).copied(),
        }
    }

    fn rebuild(&mut self, terms: &mut Terms, term: Term, parts: Vec<Term>) -> Term {
        match (terms.kind(term), &parts[..]) {
            (_, []) => terms.term(Kind::Later(term)),
            (Kind::Claimed(_), &[inner]) => terms.claimed(inner),
            (Kind::Implied(_), &[inner]) => terms.implied(inner),
            (Kind::Masked { mover, .. }, &[value, first, last]) => {
                terms.masked(value, [first, last], mover)
            }
            (Kind::Result(call, output), _) if parts != terms.arguments(call) => {
                let original = self.originals.get(&call).copied().unwrap_or(call);
                let shifted =
                    *self.calls.entry((original, parts)).or_insert_with_key(|(_, arguments)| {
                        let data = terms.calls[call];
                        let site = Site {
                            operation: data.operation,
                            side: data.side,
                            node: data.node,
                            step: data.step,
                        };
                        let shifted = terms.add_call(site, arguments, None);
                        terms.calls[shifted].shifts = data.shifts + 1;
                        shifted
                    });
                self.originals.insert(shifted, original);
                terms.term(Kind::Result(shifted, output))
            }
            _ => term,
        }
    }
}

/// What the term is built from. A PHI, an event's result and memory have no parts.
fn parts(terms: &Terms, term: Term) -> SmallVec<[Term; 8]> {
    match terms.kind(term) {
        Kind::Claimed(inner) | Kind::Implied(inner) => [inner][..].into(),
        Kind::Masked { value, threads, .. } => [value, threads[0], threads[1]][..].into(),
        Kind::Result(call, _) if terms.calls[call].event.is_none() => terms.arguments(call).into(),
        _ => SmallVec::new(),
    }
}
