//! Kills that are true of the control flow, and not of a thread.
//!
//! A waterfall loop kills a register, switches some threads off, and defines it again. The threads
//! that were off read the old value in the next round. LLVM counts on that.

use rustc_hash::FxHashSet;

use crate::analysis::physical::LiveUnits;
use crate::mir::{Function, Inst};
use crate::targets::PhysReg;

/// Those that no read follows without a def between, and that a write of `mask` follows in their block.
pub fn before_a_switch(function: &Function, mask: PhysReg) -> FxHashSet<(Inst, PhysReg)> {
    let (target, mut kills) = (function.target(), FxHashSet::default());
    let switches = |inst: Inst| {
        function[inst].defs().filter_map(|it| it.reg.phys()).any(|it| target.regs_overlap(it, mask))
    };
    let mut live = LiveUnits::new(target);
    for block in function.blocks().filter(|&block| function.insts(block).any(switches)) {
        live.clear();
        live.add_live_outs(function, block);
        let mut has_switch = false;
        for head in function.bundles_backward(block) {
            has_switch |= function.bundle(head).any(switches);
            for inst in function.bundle(head).filter(|_| has_switch) {
                let killed = function[inst].uses().filter(|it| it.is_killed());
                let dead = killed.filter_map(|it| it.reg.phys()).filter(|&it| !live.overlaps(it));
                kills.extend(dead.map(|reg| (inst, reg)));
            }
            live.step_backward(function, head);
        }
    }
    kills
}
