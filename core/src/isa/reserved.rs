//! The registers that a function's frame reserves, beyond those that its subtarget always does.

use crate::mir::{Function, InstFlags, RegFlags, Reserved};
use crate::targets::PhysReg;

pub(super) fn for_frame(function: &Function) -> Reserved {
    let listed = function.subtarget.reserved(has_frame_pointer(function));
    let isa = function.isa();
    let base = isa.base_register(&function.subtarget).filter(|_| isa.has_base_pointer(function));
    Reserved { listed, with_aliases: base.into_iter().collect() }
}

pub fn has_frame_pointer(function: &Function) -> bool {
    let frame_says = |key| function.frame_info(key) == Some("true");
    let is_asked_for = match function.ir.attribute("frame-pointer") {
        Some("all" | "reserved") => true,
        Some("non-leaf") => frame_says("hasCalls"),
        _ => false,
    };
    is_asked_for
        || ["isFrameAddressTaken", "hasStackMap", "hasPatchPoint", "hasOpaqueSPAdjustment"]
            .into_iter()
            .any(frame_says)
        || function.has_variable_sized_objects()
        || realigns_stack(function)
        || sets_up_frame_pointer(function)
}

/// A dump has no attributes, but its prologue tells.
fn sets_up_frame_pointer(function: &Function) -> bool {
    let code = function.all_insts().map(|inst| &function[inst]);
    let prologue = code.filter(|it| it.flags.contains(InstFlags::FRAME_SETUP));
    let mut written = prologue.flat_map(|it| it.defs()).filter_map(|def| def.reg.phys()).peekable();
    written.peek().is_some() && {
        let [without, with] = [false, true].map(|has| function.subtarget.reserved(has));
        written.any(|reg| {
            with.contains(reg) && !without.contains(reg) && is_named_as_fixed(function, reg)
        })
    }
}

/// Whether the code names `reg`, and never as one that the allocator chose.
pub(super) fn is_named_as_fixed(function: &Function, reg: PhysReg) -> bool {
    let operands = function.all_insts().flat_map(|it| function[it].regs());
    let mut own = operands
        .filter(|it| it.reg.phys().is_some_and(|it| function.target().regs_overlap(it, reg)))
        .peekable();
    own.peek().is_some() && own.all(|it| !it.flags.contains(RegFlags::RENAMABLE))
}

/// Whether neither the stack pointer nor the frame pointer is a known distance from the objects.
pub(super) fn has_realigned_varying_frame(function: &Function) -> bool {
    function.has_variable_sized_objects() && realigns_stack(function)
}

/// Whether the frame's size varies, and its objects reach at least so far from the frame pointer.
pub(super) fn has_distant_locals(function: &Function, bytes: u64) -> bool {
    let size = function.frame_info("localFrameSize").and_then(|it| it.parse().ok());
    function.has_variable_sized_objects() && size.unwrap_or(0) >= bytes
}

pub(super) fn realigns_stack(function: &Function) -> bool {
    let frame = function.frame_info("maxAlignment");
    let objects = function.stack.values().filter(|object| !object.is_fixed);
    let stated = objects.filter_map(|object| object.fields.text("alignment")).chain(frame);
    let greatest = stated.filter_map(|text| text.parse().ok()).max().unwrap_or(1);
    let is_forced = function.ir.attribute("stackrealign").is_some();
    function.ir.attribute("no-realign-stack").is_none()
        && function
            .isa()
            .stack_align(&function.subtarget)
            .is_some_and(|natural| is_forced || natural < greatest)
}
