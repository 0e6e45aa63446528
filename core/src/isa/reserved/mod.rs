//! The registers that a function reserves, beyond those that its subtarget always does.

mod occupancy;

use crate::mir::{Function, Reserved, Yaml};
use crate::targets::{Arch, PhysReg, Target};

pub fn reserved_registers(function: &Function) -> Reserved {
    let listed = function.subtarget.reserved(has_frame_pointer(function));
    if function.target().arch == Arch::Amdgpu {
        let listed = occupancy::with_limits(function, listed);
        return Reserved { listed, with_aliases: amdgpu_named_registers(function) };
    }
    Reserved { listed, with_aliases: base_pointer(function).into_iter().collect() }
}

/// Whether instruction selection names `reg` in place of a register that is chosen later.
pub fn is_placeholder(target: &Target, reg: PhysReg) -> bool {
    matches!(target.reg_name(reg), "private_rsrc_reg" | "sp_reg" | "fp_reg")
}

/// The alignment that the stack pointer has without being adjusted, on targets that need a frame
/// pointer to give it more.
pub fn stack_alignment(function: &Function) -> Option<u64> {
    match function.target().arch {
        Arch::X86 if function.subtarget.triple.is_64_bit() => Some(16),
        Arch::X86 => Some(4),
        Arch::Arm => Some(8),
        Arch::AArch64 | Arch::RiscV | Arch::PowerPc => Some(16),
        Arch::Amdgpu | Arch::Hexagon | Arch::SystemZ => None,
    }
}

fn realigns_stack(function: &Function) -> bool {
    let frame = function.section("frameInfo").and_then(|frame| frame.text("maxAlignment"));
    let objects = function.stack.values().filter(|object| !object.is_fixed);
    let stated = objects.filter_map(|object| object.fields.text("alignment")).chain(frame);
    let greatest = stated.filter_map(|text| text.parse().ok()).max().unwrap_or(1);
    let is_forced = function.ir.attribute("stackrealign").is_some();
    function.ir.attribute("no-realign-stack").is_none()
        && stack_alignment(function).is_some_and(|natural| is_forced || natural < greatest)
}

fn has_variable_sized_object(function: &Function) -> bool {
    function.stack.values().any(|object| object.fields.text("type") == Some("variable-sized"))
}

/// A realigned frame whose size varies needs a third pointer.
fn base_pointer(function: &Function) -> Option<PhysReg> {
    if !has_variable_sized_object(function) || !realigns_stack(function) {
        return None;
    }
    function.target().reg_named(match function.target().arch {
        Arch::X86 if function.subtarget.triple.is_64_bit() => "rbx",
        Arch::X86 => "esi",
        Arch::Arm => "r6",
        Arch::AArch64 => "x19",
        Arch::RiscV => "x9",
        _ => "r30",
    })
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
        || has_variable_sized_object(function)
        || realigns_stack(function)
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
