//! The registers that a function with a lowered frame hands back as it found them.

use crate::exec::storage::Storage;
use crate::isa::spelling;
use crate::meaning::{Convention, ReturnAddress};
use crate::mir::{Function, Inst, RegMask};
use crate::targets::{OpcodeTrait, PhysReg, RegSet};

/// Those that any of the functions may lose. One that is lost only to a mask gets its place here.
pub fn handed_back(functions: &[&Function], storage: &mut Storage) -> Vec<PhysReg> {
    if !functions.iter().any(|it| it.is_frame_lowered()) {
        return Vec::new();
    }
    let convention = storage.convention.clone();
    let mut saved = callee_saved_registers(functions[0], &convention);
    let mut lost = RegSet::from_iter(functions.iter().flat_map(|it| lost_to_calls(it, &saved)))
        .iter()
        .collect::<Vec<_>>();
    lost.retain(|&reg| Some(reg) != convention.restored_by_linker);
    saved.retain(|&reg| storage.is_written(reg) || lost.contains(&reg));
    lost.retain(|it| !storage.named.contains(it));
    storage.named.extend(lost);
    saved.extend(convention.stack_pointer);
    if let ReturnAddress::Register(reg) = convention.return_address {
        saved.retain(|&other| other != reg);
        saved.push(reg);
    }
    saved
}

/// The tables list callee-saved registers for the C calling convention only.
pub fn saves_as_c_does(function: &Function) -> bool {
    let ir = &function.ir;
    // A dump names no convention, but a function saves no more than one that it jumps to, and a handler saves all.
    let saves_less =
        |mask| is_foreign(function, mask, &Vec::from_iter(function.subtarget.callee_saved()));
    let ends = function.blocks().filter_map(|block| function.insts_backward(block).next());
    let mut exits = ends.filter(|&it| function.is_dumped && function.is(it, OpcodeTrait::Return));
    let shows_other = |exit: Inst| {
        function[exit].reg_masks().any(saves_less)
            || spelling::is_interrupt_return(function[exit].name(function.target()))
    };
    !exits.any(shows_other)
        && ir.keywords.iter().all(|word| !spelling::changes_saved_registers(word))
        && ["interrupt", "no_caller_saved_registers", "no_callee_saved_registers"]
            .iter()
            .all(|it| ir.attribute(it).is_none())
}

/// Whether the mask loses most of `saved`. Even C's lacks a few that depend on the features.
fn is_foreign(function: &Function, mask: &RegMask, saved: &[PhysReg]) -> bool {
    2 * saved.iter().filter(|&&it| !mask.preserves(function.target(), it)).count() > saved.len()
}

fn callee_saved_registers(function: &Function, convention: &Convention) -> Vec<PhysReg> {
    if matches!(convention.return_address, ReturnAddress::None) || !saves_as_c_does(function) {
        return Vec::new();
    }
    let listed = function.callee_saved.clone();
    let mut saved = listed.unwrap_or_else(|| function.subtarget.callee_saved().collect());
    saved.extend(convention.preserved.iter().chain(&convention.also_saved));
    // A `swifterror` parameter is handed back in one.
    let results = result_registers(function);
    let is_result =
        |&reg: &PhysReg| results.iter().any(|&it| function.target().regs_overlap(it, reg));
    saved.retain(|reg| !convention.unpreserved.contains(reg) && !is_result(reg));
    saved
}

/// What the returns read, until the frame's lowering adds the registers that it restores.
fn result_registers(function: &Function) -> Vec<PhysReg> {
    let returns = function
        .all_insts()
        .filter(|&it| function.is(it, OpcodeTrait::Return) && !function.is(it, OpcodeTrait::Call));
    let read = returns.flat_map(|it| function[it].uses()).filter_map(|it| it.reg.phys());
    if function.is_frame_lowered() { Vec::new() } else { read.collect() }
}

/// Those of `saved` that a callee of another convention does not keep.
fn lost_to_calls(function: &Function, saved: &[PhysReg]) -> Vec<PhysReg> {
    let calls = function.all_insts().filter(|&it| !function.is(it, OpcodeTrait::Return));
    let mut masks = Vec::from_iter(calls.flat_map(|it| function[it].reg_masks()));
    masks.dedup();
    let (target, pointer) = (function.target(), function.subtarget.stack_pointer());
    let is_general = |&reg: &PhysReg| {
        let has_both = |class| {
            [Some(reg), pointer].iter().flatten().all(|&it| target.class_contains(class, it))
        };
        Some(reg) != function.subtarget.return_address() && target.classes().any(has_both)
    };
    let lost = |mask: &RegMask| {
        let mut lost =
            Vec::from_iter(saved.iter().copied().filter(|&it| !mask.preserves(target, it)));
        let is_foreign = is_foreign(function, mask, saved);
        lost.retain(|reg| !function.is_reserved(*reg) && (is_foreign || is_general(reg)));
        lost
    };
    let mut lost = Vec::from_iter(masks.into_iter().flat_map(lost));
    lost.sort_unstable();
    lost.dedup();
    lost
}
