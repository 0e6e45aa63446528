//! What is tried on one copy, and in which order: LLVM's `RegisterCoalescer::joinCopy`.

use super::pair::{CopyOperands, Pair, VirtualPair};
use super::state::{Coalescer, Outcome};
use crate::mir::Inst;

impl Coalescer<'_, '_> {
    pub(super) fn join_copy(&mut self, inst: Inst) -> Outcome {
        let Some(copy) = CopyOperands::of(self.function(), inst) else { return Outcome::Settled };
        match Pair::of(self.function(), &copy) {
            Ok(Pair::Virtual(pair)) => self.try_virtual_copy(&copy, pair),
            Ok(Pair::Physical { virt, phys }) => self.try_physical_copy(&copy, virt, phys),
            Err(obstacle) => self.keep(&copy, obstacle, None, Outcome::Settled),
        }
    }

    fn try_virtual_copy(&mut self, copy: &CopyOperands, pair: VirtualPair) -> Outcome {
        if let Some(obstacle) = self.target_objection(copy, &pair) {
            return self.keep(copy, obstacle, None, Outcome::Settled);
        }
        if let Some(outcome) = self.remove_if_pointless(copy, &pair) {
            return outcome;
        }
        let Err(obstacle) = self.join(copy, &pair) else { return Outcome::Removed };
        let Err(declined) = self.rematerialize(copy, &Pair::Virtual(pair)) else {
            return Outcome::Removed;
        };
        if pair.is_full && self.rewrite_around(copy.inst, &pair) {
            return Outcome::Removed;
        }
        self.keep(copy, obstacle, Some(declined), Outcome::Postponed)
    }
}
