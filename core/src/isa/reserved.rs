//! The registers that a function reserves, beyond those that its subtarget always does.

use crate::mir::{Function, Reserved, Yaml};
use crate::target::{Arch, PhysReg};

pub fn reserved_registers(function: &Function) -> Reserved {
    let with_aliases = match function.target().arch {
        Arch::Amdgpu => amdgpu_named_registers(function),
        _ => Vec::new(),
    };
    Reserved { listed: function.subtarget.reserved(has_frame_pointer(function)), with_aliases }
}

fn has_frame_pointer(function: &Function) -> bool {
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
        || function
            .stack
            .values()
            .any(|object| object.fields.text("type") == Some("variable-sized"))
}

/// An AMDGPU function names its own stack and scratch registers.
fn amdgpu_named_registers(function: &Function) -> Vec<PhysReg> {
    const KEYS: [&str; 7] = [
        "scratchRSrcReg",
        "frameOffsetReg",
        "stackPtrOffsetReg",
        "vgprForAGPRCopy",
        "sgprForEXECCopy",
        "longBranchReservedReg",
        "wwmReservedRegs",
    ];
    let info = function.section("machineFunctionInfo");
    let values = KEYS.iter().filter_map(|key| info?.get(key));
    let names =
        values.flat_map(|value| value.items().iter().chain([value])).filter_map(Yaml::as_text);
    let registers = names.filter_map(|name| function.target().reg_named(name.strip_prefix('$')?));
    registers.collect()
}
