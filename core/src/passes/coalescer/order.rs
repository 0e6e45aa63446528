//! The order in which copies are tried. An early join can rule out a later one, so those that
//! run most often go first.
//!
//! In LLVM: `joinAllIntervals` and `copyCoalesceInMBB`.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::pair::CopyOperands;
use super::state::{Coalescer, Outcome, is_in_one_block};
use crate::analysis::editor::Editor;
use crate::mir::{Block, Function, Inst, VReg};

pub fn try_all_copies(coalescer: &mut Coalescer) {
    let (function, loops) = (coalescer.function(), coalescer.editor.loops());
    let mut blocks = Vec::from_iter(function.blocks().map(|block| (block, loops.depth(block))));
    blocks.sort_by_cached_key(|&(block, depth)| {
        Reverse((depth, function[block].predecessors().len() + function[block].edges().len()))
    });
    let defers_local_copies = function.subtarget.joins_global_copies_first();

    let mut postponed = Vec::new();
    for level in blocks.chunk_by(|a, b| a.1 == b.1) {
        let mut deferred = Vec::new();
        for &(block, _) in level {
            let editor = &coalescer.editor;
            let (local, mut global): (Vec<Inst>, Vec<Inst>) = copies_of(editor, block)
                .partition(|&copy| defers_local_copies && is_local(editor, copy));
            deferred.extend(local);
            try_each(coalescer, &mut global);
            postponed.extend(global);
        }
        try_each(coalescer, &mut deferred);
        postponed.extend(deferred);
    }
    while try_each(coalescer, &mut postponed) {}
}

/// Leaves in the list what may be worth another try. Returns whether a copy went away.
fn try_each(coalescer: &mut Coalescer, copies: &mut Vec<Inst>) -> bool {
    let mut has_removed = false;
    copies.retain(|&copy| {
        let outcome = coalescer.function().contains(copy).then(|| coalescer.join_copy(copy));
        has_removed |= outcome == Some(Outcome::Removed);
        outcome == Some(Outcome::Postponed)
    });
    has_removed
}

fn copies_of(editor: &Editor, block: Block) -> impl Iterator<Item = Inst> + use<> {
    let function = editor.function();
    let mut copies: Vec<CopyOperands> =
        function.bundles(block).filter_map(|inst| CopyOperands::of(function, inst)).collect();
    if copies.len() > 1 {
        let rivals = rivals(function, &copies);
        copies.sort_by_cached_key(|copy| should_wait(editor, copy, &rivals));
    }
    copies.into_iter().map(|copy| copy.inst)
}

/// Whether one of the copy's registers lives within a single block.
fn is_local(editor: &Editor, inst: Inst) -> bool {
    let Some((to, from)) = editor.function()[inst].as_copy() else { return false };
    let regs = to.reg.virt().zip(from.reg.virt()).filter(|_| !from.is_undef());
    regs.is_some_and(|(to, from)| is_in_one_block(editor, to) || is_in_one_block(editor, from))
}

/// LLVM's terminal rule. A destination that has no other copy gains only this one, so it lets a
/// rival for the same source go first, if that rival may gain more.
fn should_wait(editor: &Editor, copy: &CopyOperands, rivals: &Rivals) -> bool {
    let Some((destination, source)) = copy.virtual_registers() else { return false };
    let overlaps =
        |&rival: &VReg| editor.interval(rival).main.overlaps(&editor.interval(destination).main);
    !has_other_copy(editor.function(), destination, copy.inst)
        && rivals.get(&source).is_some_and(|rivals| rivals.iter().any(overlaps))
}

/// For each register, those that a block copies it to or from, and that have further copies.
type Rivals = FxHashMap<VReg, Vec<VReg>>;

fn rivals(function: &Function, copies: &[CopyOperands]) -> Rivals {
    let mut rivals = Rivals::default();
    for copy in copies {
        let Some((to, from)) = copy.virtual_registers() else { continue };
        for (reg, rival) in [(to, from), (from, to)] {
            if has_other_copy(function, rival, copy.inst) {
                rivals.entry(reg).or_default().push(rival);
            }
        }
    }
    rivals
}

fn has_other_copy(function: &Function, reg: VReg, copy: Inst) -> bool {
    let mut references = function.defs_of(reg).iter().copied().chain(function.users(reg));
    references.any(|inst| inst != copy && CopyOperands::of(function, inst).is_some())
}
