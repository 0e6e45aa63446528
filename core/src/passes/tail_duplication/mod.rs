//! `early-tailduplication`: copies a small block that ends in a branch into the blocks that jump
//! to it, which saves each of them a jump.
//!
//! [`choice`] picks the blocks, [`copying`] gives predecessors their copies, and [`repair`] brings
//! back SSA form, now that the block's values have a def in each copy.
//!
//! In LLVM: `TailDuplicator`, as `EarlyTailDuplicate` runs it.

mod choice;
mod copying;
mod repair;
mod ssa_update;

use self::choice::Plan;
use self::copying::Duplication;
use super::{Context, Form, Note, Pass, Variant};
use crate::mir::{Block, Function};
use crate::text::print::block_name;

pub const PASS: Pass = Pass {
    name: "early-tailduplication",
    aliases: &[],
    summary: "Copies a small block into the blocks that jump to it, and repairs SSA form.",
    needs: Form::Ssa,
    variants: &[DROPS_SUBREGS, KEEPS_SUBREGS],
    run,
};

const DROPS_SUBREGS: Variant = Variant {
    name: "taildup-drops-subregs",
    summary: "The defect of 2015: duplicates although a PHI reads a sub-register, and new PHI operands lose their index.",
};

const KEEPS_SUBREGS: Variant = Variant {
    name: "taildup-keeps-subregs",
    summary: "The fix that LLVM never made: duplicates although a PHI reads a sub-register, and keeps the index.",
};

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    if function.ir.has_keyword("optnone") {
        return Ok(());
    }
    // Jumps that go round in a circle could be duplicated for ever.
    for _ in 0..function.block_limit() {
        let mut refusals = Vec::new();
        let mut is_changed = false;
        for tail in function.blocks().skip(1).collect::<Vec<_>>() {
            match choice::plan(function, context, tail) {
                Ok(plan) => is_changed |= duplicate(function, context, tail, plan),
                Err(refusal) => refusals.push((tail, refusal)),
            }
        }
        if !is_changed {
            refusals
                .into_iter()
                .for_each(|(tail, refusal)| refusal.explain(function, context, tail));
            break;
        }
    }
    Ok(())
}

fn duplicate(function: &mut Function, context: &mut Context, tail: Block, plan: Plan) -> bool {
    let last = function.insts_backward(tail).next();
    let mut duplication = Duplication::new(function, tail);
    match plan {
        Plan::Bypass => duplication.bypass(function),
        Plan::Copy => duplication.copy(function),
    }
    if duplication.receivers.is_empty() {
        return false;
    }
    if let Some(last) = last {
        context.remark(last, || {
            let name = |&block: &Block| format!("`{}`", block_name(function, block));
            let receivers = duplication.receivers.iter().map(name).collect::<Vec<_>>().join(", ");
            match plan {
                Plan::Bypass => format!(
                    "{} only jumps on, so its destination is now reached directly from {receivers}",
                    name(&tail)
                ),
                Plan::Copy => format!("copied {} to the end of {receivers}", name(&tail)),
            }
        });
    }
    repair::repair(function, &duplication, context.has_variant(&DROPS_SUBREGS));
    true
}
