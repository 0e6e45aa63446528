//! Hammocks: a branch whose arms meet again, with nothing observable on the way. One may be run as
//! a whole, and then equals the selects or the predicated instructions that replace it.

use rustc_hash::FxHashSet;

use super::Move;
use crate::analysis::dominators::DominatorTree;
use crate::exec::program::{Code, Program};

/// With each path through a shared block counted. A loop has no end, and so exceeds them.
const MAX_POSITIONS: usize = 1000;
const MAX_NESTING: usize = 8;

pub struct Hammock {
    pub moves: Vec<Move>,
    /// Where the walk goes on.
    pub end: usize,
}

pub struct Hammocks<'a> {
    program: &'a Program<'a>,
    post_dominators: DominatorTree,
    /// How many edges lead to each position.
    entries: Vec<usize>,
}

impl<'a> Hammocks<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let exit = program.code.len();
        let edges: Vec<(usize, usize)> = (0..exit)
            .flat_map(|from| {
                let next = program.successors(from);
                let to_exit = next.is_empty().then_some(exit);
                next.into_iter().chain(to_exit).map(move |to| (to, from))
            })
            .collect();
        let mut entries = vec![0; exit + 1];
        edges.iter().for_each(|edge| entries[edge.0] += 1);
        let post_dominators = DominatorTree::new(exit + 1, exit, &mut edges.into_iter());
        Self { program, post_dominators, entries }
    }

    /// The one that starts with the branch at `position`.
    pub fn at(&self, position: usize) -> Option<Hammock> {
        let Code::Branch { .. } = self.program.code[position] else { return None };
        let (mut moves, mut passed) = (Vec::new(), Vec::new());
        let end = self.post_dominators.parent(position)?;
        self.unfold(position, end, 0, &mut moves, &mut passed)?;
        // A join that only these arms lead to is none for the product.
        let passed = FxHashSet::from_iter(passed);
        let own = passed.iter().flat_map(|&it| self.program.successors(it)).filter(|&it| it == end);
        let is_closed = own.count() == self.entries[end]
            && matches!(self.program.code[end], Code::Enter { .. });
        moves.extend(is_closed.then_some(Move::At(end)));
        Some(Hammock { moves, end: end + usize::from(is_closed) })
    }

    fn unfold(
        &self,
        mut at: usize,
        end: usize,
        nesting: usize,
        moves: &mut Vec<Move>,
        passed: &mut Vec<usize>,
    ) -> Option<()> {
        while at != end {
            passed.push(at);
            at = match self.program.code.get(at).filter(|_| passed.len() <= MAX_POSITIONS)? {
                Code::Goto(to) => *to,
                Code::Step(step) if step.event.is_some() => return None,
                Code::Step(_) | Code::Enter { .. } => {
                    moves.push(Move::At(at));
                    at + 1
                }
                Code::Branch { arms, .. } if nesting < MAX_NESTING => {
                    let meeting = self.post_dominators.parent(at)?;
                    for (arm, start) in arms.iter().zip([Move::Then(at), Move::Else]) {
                        moves.push(start);
                        self.unfold(*arm, meeting, nesting + 1, moves, passed)?;
                    }
                    moves.push(Move::Merge);
                    meeting
                }
                _ => return None,
            };
        }
        Some(())
    }
}
