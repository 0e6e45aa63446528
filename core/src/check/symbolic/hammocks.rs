//! Running a trace. Both arms of a hammock are run, and what they wrote is merged by selects.

use lanescope_protocol::check::Side;

use super::Machine;
use super::cells::{Slice, Variable};
use super::events::Happening;
use crate::check::align::Move;
use crate::check::terms::Term;
use crate::exec::narrow;
use crate::exec::program::Code;
use crate::meaning::{Operator, Span};

/// A hammock that is being run.
struct Fork {
    condition: Term,
    /// The guard of the way to it.
    outer: Option<Term>,
    mark: usize,
    /// How many spans had been written before it.
    written: usize,
    first_arm: Vec<(Variable, Slice)>,
}

impl Machine<'_, '_> {
    /// Returns the state of memory that it leaves.
    pub(super) fn trace(
        &mut self,
        moves: &[Move],
        side: Side,
        memory: Term,
        happening: &mut Happening,
    ) -> Term {
        let program = &self.lowered.programs[side as usize];
        let mut forks: Vec<Fork> = Vec::new();
        self.memory = memory;
        for &next in moves {
            match next {
                Move::At(position) => {
                    program
                        .step(position)
                        .into_iter()
                        .for_each(|step| self.step(step, side, happening));
                    if position == 0 {
                        self.enter_frame(side);
                    }
                }
                Move::Then(position)
                    if let Code::Branch { condition, .. } = program.code[position] =>
                {
                    let condition = self.cells.read(self.terms, side, condition);
                    let (mark, written) = (self.cells.mark(), self.written.len());
                    forks.push(Fork {
                        condition,
                        outer: self.path,
                        mark,
                        written,
                        first_arm: Vec::new(),
                    });
                    self.path = Some(self.on_path(condition));
                }
                Move::Else if let Some(fork) = forks.last_mut() => {
                    fork.first_arm = self.cells.changes_since(fork.mark);
                    self.cells.go_back(fork.mark);
                    self.path = fork.outer;
                    let opposite = self.terms.not(fork.condition);
                    self.path = Some(self.on_path(opposite));
                }
                _ => forks.pop().into_iter().for_each(|fork| self.merge(fork, side)),
            }
        }
        self.written.clear();
        self.memory
    }

    /// The guard, on the way through the hammocks that are being run.
    pub(super) fn on_path(&mut self, guard: Term) -> Term {
        self.path_where(guard).map_or(guard, |path| self.terms.binary(Operator::And, path, guard))
    }

    /// A register is merged as it was written, since that is how a select would write it.
    fn merge(&mut self, fork: Fork, side: Side) {
        let written = &self.written[fork.written..];
        let mut cuts: Vec<u32> = written.iter().flat_map(|span| [span.start, span.end()]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let pieces = cuts.array_windows().map(|&[start, end]| Span { start, bits: end - start });
        let pieces: Vec<Span> = pieces
            .filter(|&piece| written.iter().any(|it| it.contains(piece)))
            .flat_map(narrow)
            .collect();
        let read = |machine: &mut Self| -> Vec<Term> {
            pieces.iter().map(|&piece| machine.cells.read(machine.terms, side, piece)).collect()
        };
        let if_clear = read(self);
        self.cells.go_back(fork.mark);
        fork.first_arm.into_iter().for_each(|(variable, slice)| self.cells.set(variable, slice));
        for ((&piece, if_set), if_clear) in pieces.iter().zip(read(self)).zip(if_clear) {
            let value = self.without_skip(fork.condition, piece, [if_set, if_clear]);
            let value =
                value.unwrap_or_else(|| self.terms.select(fork.condition, if_set, if_clear));
            self.cells.write(self.terms, side, piece, value);
        }
        self.path = fork.outer;
    }

    /// If the branch only skips code that no thread runs, and running it gives the same: that value.
    fn without_skip(&mut self, condition: Term, place: Span, arms: [Term; 2]) -> Option<Term> {
        let (test, is_negated) = self.terms.split_constant(Operator::Xor, condition);
        let (idle, busy) = (arms[is_negated as usize], arms[1 - is_negated as usize]);
        let threads = self.terms.idle_mask(test)?;
        let is_unseen =
            self.terms.uses_hardware() && self.lowered.storage.is_per_thread(place.start);
        (is_unseen || self.terms.covers_idle(threads, idle, busy)).then_some(busy)
    }
}
