//! `register-coalescer`: removes copies, by giving both sides one register where it can.
//!
//! [`order`] decides which copy is tried when. For each, [`pair`] finds the class of a joined
//! register, and [`conflicts`] compares the two sides' values lane by lane. A copy that cannot be
//! joined may still give way to a repeated def ([`remat`]) or to one of the [`rewrites`].

mod classes;
mod conflicts;
mod dead;
mod explain;
mod join;
mod order;
mod pair;
mod remat;
mod reserved;
mod rewrites;
#[cfg(test)]
mod tests;
mod zero_extension;

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use super::{Context, Form, Note, Pass};
use crate::analysis::cfg::post_order;
use crate::analysis::editor::Editor;
use crate::isa::coalescing::Policy;
use crate::isa::remat::ConstantRegisters;
use crate::mir::{Block, Function, Inst, VReg};
use crate::order::distinct;
use crate::targets::RegClass;
use explain::Obstacle;
use pair::{CopyOperands, Pair, VirtualPair};

pub const PASS: Pass = Pass {
    name: "register-coalescer",
    aliases: &["simple-register-coalescing"],
    summary: "Removes copies by giving both sides one register, wherever their lanes do not conflict.",
    needs: Form::NoPhis,
    variants: &[
        remat::IGNORES_LANES,
        remat::PAST_IMPLICIT_USES,
        remat::SAME_INDEX,
        remat::BY_LANE,
        zero_extension::IMPLICIT_DEF,
    ],
    run,
};

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    let mut coalescer = Coalescer::new(function, context);
    order::try_all_copies(&mut coalescer);
    let Coalescer { mut editor, reclassed, reasons, .. } = coalescer;
    let joined = distinct(reclassed.iter().map(|&(reg, _)| reg));
    classes::relax(&mut editor, reclassed);
    // A deleted copy may have been all that connected two values.
    for reg in joined {
        editor.split_components(reg);
    }
    context.left = Some(editor.into_liveness());
    for (copy, reason) in reasons.into_iter().filter(|(copy, _)| function.contains(*copy)) {
        context.remark(copy, || reason);
    }
    Ok(())
}

struct Coalescer<'a, 'settings> {
    editor: Editor<'a>,
    context: &'a mut Context<'settings>,
    constants: ConstantRegisters,
    /// A block ranks after those that dominate it.
    block_ranks: SecondaryMap<Block, u32>,
    policy: Policy,
    /// How many joins were tried on a register with very many values.
    large_attempts: SecondaryMap<VReg, u32>,
    /// The class that each join gave its register. It may be narrower than the operands left need.
    reclassed: Vec<(VReg, RegClass)>,
    /// Why each copy stayed when it was last tried.
    reasons: BTreeMap<Inst, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    /// The copy is gone, and that may help others.
    Removed,
    /// Nothing more can be done about it.
    Settled,
    /// Other joins may yet make room for it.
    Postponed,
}

impl<'a, 'settings> Coalescer<'a, 'settings> {
    fn new(function: &'a mut Function, context: &'a mut Context<'settings>) -> Self {
        let mut block_ranks = SecondaryMap::with_default(u32::MAX);
        for (block, rank) in post_order(function).into_iter().rev().zip(0..) {
            block_ranks[block] = rank;
        }
        Self {
            constants: ConstantRegisters::of(function),
            editor: Editor::new(function),
            context,
            block_ranks,
            policy: Policy::default(),
            large_attempts: SecondaryMap::new(),
            reclassed: Vec::new(),
            reasons: BTreeMap::new(),
        }
    }

    fn function(&self) -> &Function {
        self.editor.function()
    }

    fn try_copy(&mut self, inst: Inst) -> Outcome {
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

    fn remark(&mut self, inst: Inst, message: impl FnOnce(&Editor) -> String) {
        self.context.remark(inst, || message(&self.editor));
    }

    fn keep(
        &mut self,
        copy: &CopyOperands,
        obstacle: Obstacle,
        declined: Option<remat::Declined>,
        outcome: Outcome,
    ) -> Outcome {
        if self.context.remarks.is_some() {
            self.reasons.insert(copy.inst, explain::kept(&self.editor, copy, obstacle, declined));
        }
        outcome
    }
}
