//! `dead-mi-elimination`: deletes instructions whose results nothing reads.
//!
//! In LLVM: `DeadMachineInstructionElim`.

use super::{Context, Form, Note, Pass};
use crate::analysis::physical::LiveUnits;
use crate::analysis::{cfg, effects};
use crate::mir::{Function, Inst, Reg, RegOperand};
use crate::targets::Opcode;

pub const PASS: Pass = Pass {
    name: "dead-mi-elimination",
    aliases: &[],
    summary: "Deletes instructions that have no side effects and whose results are never read.",
    needs: Form::Any,
    variants: &[],
    run,
};

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    // Readers come before what they read, so one sweep deletes a whole chain, except around a loop.
    let order = cfg::post_order(function);
    let mut has_deleted = true;
    while std::mem::take(&mut has_deleted) {
        // Never cleared between blocks, as in llc: that keeps a def whose reader's block lists no live-in.
        let mut live = LiveUnits::new(function.target());
        for &block in &order {
            live.add_live_outs(function, block);
            for head in function.bundles_backward(block).collect::<Vec<_>>() {
                if !is_dead(function, head, &live) {
                    live.step_backward(function, head);
                    continue;
                }
                context.remark(head, || {
                    format!(
                        "deleted this `{}`: nothing reads its results",
                        function[head].name(function.target())
                    )
                });
                function
                    .bundle(head)
                    .collect::<Vec<_>>()
                    .into_iter()
                    .for_each(|inst| function.remove(inst));
                has_deleted = true;
            }
        }
    }
    Ok(())
}

fn is_dead(function: &Function, head: Inst, live: &LiveUnits) -> bool {
    let is_unread = |def: &RegOperand| match def.reg {
        Reg::None => true,
        Reg::Phys(reg) => !live.overlaps(reg) && !function.is_reserved(reg),
        Reg::Virt(reg) => {
            def.is_dead() || function.users(reg).all(|user| function.bundle_head(user) == head)
        }
    };
    function.bundle(head).flat_map(|inst| function[inst].defs()).all(is_unread)
        && match function[head].opcode {
            Opcode::LIFETIME_START | Opcode::LIFETIME_END => true,
            Opcode::INLINEASM | Opcode::INLINEASM_BR | Opcode::LOCAL_ESCAPE | Opcode::FAKE_USE => {
                false
            }
            _ => function[head].is_phi() || effects::only_computes(function, head),
        }
}
