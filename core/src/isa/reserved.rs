//! The registers that a function's frame reserves, beyond those that its subtarget always does.

use crate::mir::{Function, InstFlags, Reserved};

pub(super) fn for_frame(function: &Function) -> Reserved {
    let listed = function.subtarget.reserved(has_frame_pointer(function));
    let has_base_pointer = function.has_variable_sized_objects() && realigns_stack(function);
    let base = function.isa().base_register(&function.subtarget).filter(|_| has_base_pointer);
    Reserved { listed, with_aliases: base.into_iter().collect() }
}

pub fn has_frame_pointer(function: &Function) -> bool {
    let frame_says =
        |key| function.section("frameInfo").and_then(|frame| frame.text(key)) == Some("true");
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
        written.any(|reg| with.contains(reg) && !without.contains(reg))
    }
}

fn realigns_stack(function: &Function) -> bool {
    let frame = function.section("frameInfo").and_then(|frame| frame.text("maxAlignment"));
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
