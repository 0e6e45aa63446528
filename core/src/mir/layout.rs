//! Where instructions stand: walking, inserting, moving, editing and removing them.

use std::iter::successors;
use std::ops::Index;

use super::vreg::mentions;
use super::{Block, Function, Inst, InstFlags, Instruction, with_room};
use crate::targets::OpcodeTrait;

#[derive(Clone)]
pub(super) struct Node {
    pub instruction: Instruction,
    block: Block,
    is_removed: bool,
    previous: Option<Inst>,
    next: Option<Inst>,
}

/// A place between instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    Before(Inst),
    End(Block),
}

impl Function {
    /// The block's instructions, those inside bundles too.
    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        successors(self[block].first, |&inst| self.next(inst))
    }

    pub fn insts_backward(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        successors(self[block].last, |&inst| self.previous(inst))
    }

    pub fn all_insts(&self) -> impl Iterator<Item = Inst> + Clone {
        self.blocks().flat_map(|block| self.insts(block))
    }

    /// The first instruction of each bundle. An instruction alone is a bundle of one.
    pub fn bundles(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.insts(block).filter(|&inst| !self[inst].is_bundled_with_previous())
    }

    pub fn bundles_backward(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.insts_backward(block).filter(|&inst| !self[inst].is_bundled_with_previous())
    }

    /// `head` and the instructions that are bundled after it.
    pub fn bundle(&self, head: Inst) -> impl Iterator<Item = Inst> + Clone {
        successors(Some(head), |&inst| {
            self.next(inst).filter(|&next| self[next].is_bundled_with_previous())
        })
    }

    pub fn bundle_head(&self, inst: Inst) -> Inst {
        let earlier =
            |&inst: &Inst| self.previous(inst).filter(|_| self[inst].is_bundled_with_previous());
        successors(Some(inst), earlier).last().unwrap_or(inst)
    }

    pub fn is_unbundled(&self, inst: Inst) -> bool {
        !self[inst].is_bundled_with_previous()
            && self.next(inst).is_none_or(|next| !self[next].is_bundled_with_previous())
    }

    /// Whether any instruction of the bundle has the trait.
    pub fn bundle_is(&self, head: Inst, fact: OpcodeTrait) -> bool {
        self.bundle(head).any(|inst| self.is(inst, fact))
    }

    pub fn is(&self, inst: Inst, fact: OpcodeTrait) -> bool {
        self[inst].is(self.target(), fact)
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> + Clone {
        self.insts(block).take_while(|&inst| self[inst].is_phi())
    }

    pub fn next(&self, inst: Inst) -> Option<Inst> {
        self.nodes[inst].next
    }

    pub fn previous(&self, inst: Inst) -> Option<Inst> {
        self.nodes[inst].previous
    }

    pub fn block_of(&self, inst: Inst) -> Block {
        self.nodes[inst].block
    }

    /// Whether the instruction is in this function now. A removed one can still be looked at.
    pub fn contains(&self, inst: Inst) -> bool {
        self.nodes.get(inst).is_some_and(|node| !node.is_removed)
    }

    /// After the whole bundle that `inst` is in.
    pub fn after(&self, inst: Inst) -> Position {
        let next = self.bundle(inst).last().and_then(|last| self.next(last));
        next.map_or(Position::End(self.block_of(inst)), Position::Before)
    }

    /// The first place in the block for ordinary code: after PHIs and labels.
    pub fn after_phis(&self, block: Block) -> Position {
        let first =
            self.bundles(block).find(|&inst| !self[inst].is_phi() && !self[inst].marks_position());
        first.map_or(Position::End(block), Position::Before)
    }

    /// The last place in the block for ordinary code.
    pub fn before_terminators(&self, block: Block) -> Position {
        let ends_block = |&inst: &Inst| self.bundle_is(inst, OpcodeTrait::Terminator);
        let tail = self
            .bundles_backward(block)
            .take_while(|inst| ends_block(inst) || self[*inst].is_debug());
        tail.filter(ends_block).last().map_or(Position::End(block), Position::Before)
    }

    /// One more than the greatest index that an instruction has had.
    pub fn inst_limit(&self) -> usize {
        self.nodes.len()
    }

    /// Makes room for as many more, so that the list is not copied as it grows.
    pub fn reserve_insts(&mut self, count: usize) {
        self.nodes.reserve(with_room(count));
    }

    pub fn insert(&mut self, position: Position, instruction: Instruction) -> Inst {
        let named = mentions(&instruction);
        let block = self.block_at(position);
        let inst = self.nodes.push(Node {
            instruction,
            block,
            is_removed: false,
            previous: None,
            next: None,
        });
        self.link(inst, position);
        self.index_operands(inst);
        self.update_references(inst, &[], &named);
        inst
    }

    /// Removes one instruction. The rest of its bundle stays bundled.
    pub fn remove(&mut self, inst: Inst) {
        self.unlink(inst);
        self.nodes[inst].is_removed = true;
        self.update_references(inst, &mentions(&self[inst]), &[]);
    }

    /// Moves one instruction, taking it out of its bundle.
    pub fn move_to(&mut self, inst: Inst, position: Position) {
        if position != Position::Before(inst) {
            self.unlink(inst);
            self.nodes[inst].instruction.flags.remove(InstFlags::BUNDLED);
            self.link(inst, position);
        }
    }

    /// Changes an instruction in any way. The registers' lists follow.
    pub fn edit<T>(&mut self, inst: Inst, change: impl FnOnce(&mut Instruction) -> T) -> T {
        let old = mentions(&self[inst]);
        let result = change(&mut self.nodes[inst].instruction);
        self.index_operands(inst);
        self.update_references(inst, &old, &mentions(&self[inst]));
        result
    }

    pub fn block_at(&self, position: Position) -> Block {
        match position {
            Position::Before(inst) => self.block_of(inst),
            Position::End(block) => block,
        }
    }

    fn link(&mut self, inst: Inst, position: Position) {
        let block = self.block_at(position);
        let (previous, next) = match position {
            Position::Before(next) => (self.previous(next), Some(next)),
            Position::End(block) => (self[block].last, None),
        };
        let node = &mut self.nodes[inst];
        (node.block, node.previous, node.next) = (block, previous, next);
        self.connect(block, previous, Some(inst));
        self.connect(block, Some(inst), next);
    }

    fn unlink(&mut self, inst: Inst) {
        let Node { block, previous, next, .. } = self.nodes[inst];
        if let Some(next) = next.filter(|_| !self[inst].is_bundled_with_previous()) {
            self.nodes[next].instruction.flags.remove(InstFlags::BUNDLED);
        }
        self.connect(block, previous, next);
    }

    fn connect(&mut self, block: Block, earlier: Option<Inst>, later: Option<Inst>) {
        *earlier.map_or(&mut self.blocks[block].first, |earlier| &mut self.nodes[earlier].next) =
            later;
        *later.map_or(&mut self.blocks[block].last, |later| &mut self.nodes[later].previous) =
            earlier;
    }
}

impl Index<Inst> for Function {
    type Output = Instruction;
    fn index(&self, inst: Inst) -> &Instruction {
        &self.nodes[inst].instruction
    }
}
