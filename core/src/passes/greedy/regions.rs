//! Planning a split: where a value must leave a register, so that it can have it everywhere else.
//!
//! The value is *away* wherever something else needs the register. Both ends of an edge must agree
//! on where it is, so being away spreads along edges, and each block copies it at most once each way.
//!
//! In LLVM: `SplitAnalysis` and `SpillPlacement`, which use another method.

use rustc_hash::FxHashMap;

use super::footprint::Span;
use crate::analysis::editor::Editor;
use crate::analysis::live_range::LiveRange;
use crate::analysis::slots::Slot;
use crate::isa::copies::past_block_start;
use crate::mir::{Block, Position};
use crate::targets::OpcodeTrait;

/// The blocks in which one register is live, in their order.
pub struct LiveBlocks<'a> {
    editor: &'a Editor<'a>,
    range: &'a LiveRange,
    pub blocks: Vec<Block>,
    numbers: FxHashMap<Block, usize>,
}

/// The part of one block that the value is away for.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub block: Block,
    /// Absent if it is away on entry.
    pub leaves: Option<Position>,
    /// Absent if it is still away at the end.
    pub returns: Option<Position>,
    pub span: Span,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Entry,
    Exit,
}

impl<'a> LiveBlocks<'a> {
    /// Absent if there are more than `limit`.
    pub fn new(editor: &'a Editor<'a>, range: &'a LiveRange, limit: usize) -> Option<Self> {
        let (function, slots) = (editor.function(), editor.slots());
        let mut blocks = Vec::new();
        for segment in &range.segments {
            let first = Some(slots.block_at(segment.start));
            let following = std::iter::successors(first, |&block| function.next_block(block));
            for block in following.take_while(|&block| slots.start(block) < segment.end) {
                if blocks.last() != Some(&block) {
                    blocks.push(block);
                }
                if blocks.len() > limit {
                    return None;
                }
            }
        }
        let numbers = blocks.iter().copied().zip(0..).collect();
        Some(Self { editor, range, blocks, numbers })
    }

    pub fn span(&self, block: Block) -> Span {
        Span { start: self.editor.slots().start(block), end: self.editor.slots().end(block) }
    }

    /// Stretches that take in each block's conflict. Absent if a copy would have no place.
    pub fn stretches(&self, conflicts: &[Option<Span>]) -> Option<Vec<Stretch>> {
        let function = self.editor.function();
        let around =
            |(&block, conflict): (_, &Option<Span>)| conflict.map(|it| self.around(block, it));
        let bounds: Vec<_> = self.blocks.iter().zip(conflicts).map(around).collect();
        let is_away = self.spread(&bounds);
        let mut stretches = Vec::new();
        for ((&block, bound), [on_entry, on_exit]) in self.blocks.iter().zip(bounds).zip(is_away) {
            let (first, last) = (self.first_place(block), function.before_terminators(block));
            let (leaves, returns) = match bound {
                Some((leaves, returns)) => (leaves, returns),
                None if on_entry || on_exit => (Some(last), Some(first)),
                None => continue,
            };
            let (leaves, returns) = (leaves.filter(|_| !on_entry), returns.filter(|_| !on_exit));
            // An edge to a landing pad leaves from the middle of its block.
            let leaves_early =
                |to: Block| function[to].is_landing_pad() || function[to].is_asm_goto_target();
            if leaves.or(returns).is_some() && function[block].successors().any(leaves_early) {
                return None;
            }
            let whole = self.span(block);
            let span = Span {
                start: leaves.map_or(whole.start, |position| self.point(position)),
                end: returns.map_or(whole.end, |position| self.point(position)),
            };
            stretches.push(Stretch { block, leaves, returns, span });
        }
        Some(stretches)
    }

    /// A slot at which those values are live that are live at `position`.
    pub fn point(&self, position: Position) -> Slot {
        self.editor.slots().before(self.editor.function(), position).dead()
    }

    /// The last place for a copy before the conflict and the first after it, where the block has them.
    fn around(&self, block: Block, conflict: Span) -> (Option<Position>, Option<Position>) {
        let (function, slots) = (self.editor.function(), self.editor.slots());
        let head_at = |slot| slots.inst_at(slot).map(|inst| function.bundle_head(inst));
        let (first, last) = (self.first_place(block), function.before_terminators(block));
        let before = head_at(conflict.start).filter(|_| self.point(first) < conflict.start);
        let leaves = before.map(|inst| {
            if function.bundle_is(inst, OpcodeTrait::Terminator) {
                last
            } else {
                Position::Before(inst)
            }
        });
        let after = head_at(conflict.end).filter(|_| conflict.end <= self.point(last));
        let returns =
            after.map(
                |inst| {
                    if conflict.end <= self.point(first) { first } else { function.after(inst) }
                },
            );
        (leaves, returns)
    }

    /// For each block, whether the value is away on entry and on exit.
    fn spread(&self, bounds: &[Option<(Option<Position>, Option<Position>)>]) -> Vec<[bool; 2]> {
        let function = self.editor.function();
        let mut pending = Vec::new();
        for (&block, bound) in self.blocks.iter().zip(bounds) {
            let Some((leaves, returns)) = bound else { continue };
            pending.extend(leaves.is_none().then_some((block, Side::Entry)));
            pending.extend(returns.is_none().then_some((block, Side::Exit)));
        }
        let mut is_away = vec![[false; 2]; self.blocks.len()];
        while let Some((block, side)) = pending.pop() {
            let Some(&number) = self.numbers.get(&block) else { continue };
            if std::mem::replace(&mut is_away[number][side as usize], true) {
                continue;
            }
            let is_live_in = |&block: &Block| self.range.is_live_at(self.span(block).start);
            if side == Side::Exit {
                let live = function[block].successors().filter(is_live_in);
                pending.extend(live.map(|to| (to, Side::Entry)));
            } else if is_live_in(&block) {
                pending
                    .extend(function[block].predecessors().iter().map(|&from| (from, Side::Exit)));
            }
        }
        is_away
    }

    fn first_place(&self, block: Block) -> Position {
        let function = self.editor.function();
        past_block_start(function, function.after_phis(block))
    }
}
