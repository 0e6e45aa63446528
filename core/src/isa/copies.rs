//! Where a value may be copied at the edge of a block.

use crate::mir::{Block, Function, Position, VReg};
use crate::targets::{Opcode, OpcodeTrait};

/// LLVM's `SkipPHIsAndLabels`: the first place at or after `position` that is past the prologue too.
pub fn past_block_start(function: &Function, mut position: Position) -> Position {
    while let Position::Before(inst) = position
        && (function[inst].is_phi()
            || function[inst].marks_position()
            || function.isa().is_basic_block_prologue(function, inst))
    {
        position = function.after(inst);
    }
    position
}

/// LLVM's `findPHICopyInsertPoint`: the last place in `from` at which `reg` can be set or
/// copied for the edge to `to`.
pub fn edge_position(function: &Function, from: Block, to: Block, reg: VReg) -> Position {
    let is_unwind_edge = function[to].is_landing_pad();
    if !is_unwind_edge && !function[to].is_asm_goto_target() {
        return function.before_terminators(from);
    }
    // Such an edge leaves from the middle of the block.
    let place = function.bundles_backward(from).find_map(|inst| {
        let leaves = function[inst].opcode == Opcode::INLINEASM_BR
            || (is_unwind_edge && function.bundle_is(inst, OpcodeTrait::Call));
        if function.defs_of(reg).contains(&inst) {
            Some(function.after(inst))
        } else {
            leaves.then_some(Position::Before(inst))
        }
    });
    past_block_start(function, place.unwrap_or_else(|| function.after_phis(from)))
}
