//! Instructions and registers that give a known number.

use crate::mir::{Instruction, Reg};
use crate::targets::{Arch, PhysReg, Target};

pub fn is_zero_register(target: &Target, reg: PhysReg) -> bool {
    let names: &[&str] = match target.arch {
        Arch::AArch64 => &["wzr", "xzr"],
        Arch::RiscV => &["x0", "x0_w", "x0_h"],
        _ => &[],
    };
    names.contains(&target.reg_name(reg))
}

/// The number that the instruction puts in its operand 0, sign-extended to that register's width.
pub fn materialized(target: &'static Target, instruction: &Instruction) -> Option<i64> {
    let name = instruction.name(target);
    let (first, second) = (instruction.imm(1), instruction.imm(2));
    match (target.arch, name) {
        (Arch::X86, _) => x86(name, instruction),
        (Arch::AArch64, "MOVi32imm" | "MOVi64imm") => first,
        (Arch::AArch64, "MOVZWi" | "MOVZXi") => first?.checked_shl(second?.try_into().ok()?),
        (Arch::AArch64, "FMOVH0" | "FMOVS0" | "FMOVD0") => Some(0),
        (Arch::AArch64, "MOVID" | "MOVIv2d_ns") => first.filter(|&pattern| pattern == 0),
        (Arch::RiscV, "ADDI") => {
            second.filter(|_| is_zero_register_at(target, instruction, 1) == Some(true))
        }
        (Arch::Hexagon, "A2_tfrsi" | "A2_tfrpi" | "CONST32" | "CONST64") => first,
        (Arch::Hexagon, "A2_combineii") => Some(first? << 32 | second? & 0xffff_ffff),
        (Arch::PowerPc, "LI" | "LI8") => first.map(|value| i64::from(value as i16)),
        (Arch::SystemZ, "LHI" | "LHIMux" | "LGHI" | "LGFI" | "IILF" | "IIFMux" | "IIHF") => first,
        _ => None,
    }
}

fn is_zero_register_at(
    target: &Target,
    instruction: &Instruction,
    position: usize,
) -> Option<bool> {
    Some(is_zero_register(target, instruction.reg(position)?.reg.phys()?))
}

/// The constants that X86 builds with arithmetic, which is shorter than a move.
pub(super) fn x86_flag_clobbering_constant(name: &str) -> Option<i64> {
    match name {
        "MOV32r0" => Some(0),
        "MOV32r1" => Some(1),
        "MOV32r_1" => Some(-1),
        _ => None,
    }
}

fn x86(name: &str, instruction: &Instruction) -> Option<i64> {
    let source = |position| instruction.reg(position).map(|source| (source.reg, source.sub));
    match name {
        "MOV8ri" | "MOV16ri" | "MOV32ri" | "MOV64ri" | "MOV64ri32" => instruction.imm(1),
        "MOV32ri64" => instruction.imm(1).map(|value| value & 0xffff_ffff),
        "V_SET0" | "AVX_SET0" | "AVX512_128_SET0" | "AVX512_256_SET0" | "AVX512_512_SET0"
        | "FsFLD0SS" | "FsFLD0SD" | "AVX512_FsFLD0SS" | "AVX512_FsFLD0SD" => Some(0),
        "V_SETALLONES" => Some(-1),
        // A register against itself gives zero, even if it is undefined. Two undefined virtual
        // registers may get one register, so this is no property of virtual ones.
        "XOR32rr" | "XORPSrr" | "VXORPSrr" | "VPXORDZ128rr" => {
            let is_physical = matches!(source(1)?.0, Reg::Phys(_));
            let is_undefined = instruction.reg(1)?.is_undef() && instruction.reg(2)?.is_undef();
            (is_physical && is_undefined && source(1) == source(2)).then_some(0)
        }
        _ => x86_flag_clobbering_constant(name),
    }
}
