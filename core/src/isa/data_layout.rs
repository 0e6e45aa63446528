//! How each target lays out data and frames, where the input does not say.

use crate::targets::{Arch, Triple};

/// The parts of the triple's `target datalayout` that place a constant's bytes.
pub fn usual_data_layout(triple: &Triple) -> String {
    let machine = triple.text.split('-').next().unwrap_or_default();
    let is_big_endian = match triple.arch {
        Arch::SystemZ => true,
        Arch::PowerPc => !machine.ends_with("le"),
        _ => machine.contains("eb") || machine.ends_with("be"),
    };
    let has_narrow_pointers =
        !triple.is_64_bit() || triple.text.ends_with("x32") || machine.ends_with("_32");
    let pointers = if has_narrow_pointers { "p:32:32" } else { "p:64:64" };
    let alignments = match triple.arch {
        Arch::Amdgpu => "i64:64-p2:32:32-p3:32:32-p5:32:32-p6:32:32-p7:160:256-p8:128:128",
        Arch::X86 if !triple.is_64_bit() => "i128:128-f64:32-f80:32",
        Arch::Arm | Arch::SystemZ => "i64:64-f128:64-v128:64",
        _ if triple.is_64_bit() => "i64:64-i128:128",
        _ => "i64:64",
    };
    format!("{}-{pointers}-{alignments}", if is_big_endian { 'E' } else { 'e' })
}

/// LLVM's `getOffsetOfLocalArea`. A dump counts stack objects' offsets from there, and a file from 0.
pub fn offset_of_local_area(triple: &Triple) -> i64 {
    match triple.arch {
        Arch::X86 if triple.is_64_bit() => -8,
        Arch::X86 => -4,
        _ => 0,
    }
}
