//! A term as it was on one edge into a node, before that node's PHIs took their values.

use rustc_hash::FxHashMap;

use super::budget::{Budget, Exhausted};
use super::terms::{Anchor, Inputs, Kind, Term, Terms, Trust};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge {
    pub phis: Anchor,
    pub number: usize,
    /// It may come from the round before.
    pub is_backward: bool,
}

#[derive(Default)]
pub struct Shifter {
    done: FxHashMap<(Term, Edge), Term>,
}

impl Shifter {
    pub fn shift(
        &mut self,
        terms: &mut Terms,
        root: Term,
        edge: Edge,
        budget: &mut Budget,
    ) -> Result<Term, Exhausted> {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let shifted = |term: Term| match terms[term].anchor < edge.phis {
                true => Some(term),
                false => self.done.get(&(term, edge)).copied(),
            };
            if let Some(done) = shifted(term) {
                pending.pop();
                if pending.is_empty() {
                    return Ok(done);
                }
                continue;
            }
            let Some(inputs) =
                terms[term].inputs.iter().map(|&it| shifted(it)).collect::<Option<Inputs>>()
            else {
                pending.extend(terms[term].inputs.iter().filter(|&&it| shifted(it).is_none()));
                continue;
            };
            budget.spend(2)?;
            terms.shifts = terms[term].shifts.saturating_add(1);
            let done = match terms[term].kind {
                Kind::Phi(node, _) if node == edge.phis.node => {
                    terms.phi_operands[&term][edge.number]
                }
                _ if inputs.is_empty() => terms.raw(Kind::Later(term), terms.bits(term), &[]),
                _ => {
                    let is_same_place = !edge.is_backward
                        && terms[term].shifts == 0
                        && inputs.get(1) == terms[term].inputs.get(1);
                    terms.rebuild(
                        term,
                        &inputs,
                        if is_same_place { Trust::Offsets } else { Trust::Objects },
                    )
                }
            };
            terms.shifts = 0;
            self.done.insert((term, edge), done);
        }
        Ok(root)
    }
}
