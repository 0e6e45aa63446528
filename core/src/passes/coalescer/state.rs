//! What the coalescer keeps while it works through one function: LLVM's `RegisterCoalescer`.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::explain;
use super::obstacle::{Declined, KnownConflict, Obstacle};
use super::pair::CopyOperands;
use crate::analysis::cfg::post_order;
use crate::analysis::editor::Editor;
use crate::isa::coalescing::WidenedWeights;
use crate::isa::remat::ConstantRegisters;
use crate::mir::{Block, Function, Inst, VReg};
use crate::passes::Context;
use crate::targets::RegClass;

pub struct Coalescer<'a, 'settings> {
    pub editor: Editor<'a>,
    pub context: &'a mut Context<'settings>,
    pub constants: ConstantRegisters,
    /// A block ranks after those that dominate it.
    pub block_ranks: SecondaryMap<Block, u32>,
    pub widened: WidenedWeights,
    /// For each class that a join has asked about, whether all of its registers are reserved.
    pub is_reserved: FxHashMap<RegClass, bool>,
    /// How many joins were tried on a register with very many values.
    pub large_attempts: SecondaryMap<VReg, u32>,
    /// The class that each join gave its register. It may be narrower than the operands left need.
    pub reclassed: Vec<(VReg, RegClass)>,
    pub conflicts: FxHashMap<Inst, KnownConflict>,
    /// Why each copy stayed when it was last tried.
    pub reasons: BTreeMap<Inst, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// The copy is gone, and that may help others.
    Removed,
    /// Nothing more can be done about it.
    Settled,
    /// Other joins may yet make room for it.
    Postponed,
}

impl<'a, 'settings> Coalescer<'a, 'settings> {
    pub fn new(function: &'a mut Function, context: &'a mut Context<'settings>) -> Self {
        let mut block_ranks = SecondaryMap::with_default(u32::MAX);
        for (block, rank) in post_order(function).into_iter().rev().zip(0..) {
            block_ranks[block] = rank;
        }
        Self {
            constants: ConstantRegisters::of(function),
            editor: Editor::new(function),
            context,
            block_ranks,
            widened: WidenedWeights::default(),
            is_reserved: FxHashMap::default(),
            large_attempts: SecondaryMap::new(),
            reclassed: Vec::new(),
            conflicts: FxHashMap::default(),
            reasons: BTreeMap::new(),
        }
    }

    pub fn function(&self) -> &Function {
        self.editor.function()
    }

    pub fn remark(&mut self, inst: Inst, message: impl FnOnce(&Editor) -> String) {
        self.context.remark(inst, || message(&self.editor));
    }

    pub fn keep(
        &mut self,
        copy: &CopyOperands,
        obstacle: Obstacle,
        declined: Option<Declined>,
        outcome: Outcome,
    ) -> Outcome {
        if self.context.remarks.is_some() {
            self.reasons.insert(copy.inst, explain::kept(&self.editor, copy, obstacle, declined));
        }
        outcome
    }
}

pub fn is_in_one_block(editor: &Editor, reg: VReg) -> bool {
    editor.interval(reg).main.start_if_local(editor.slots()).is_some()
}
