//! Writes that clear the rest of a wider register, although the MIR does not say so.

use crate::mir::Instruction;
use crate::targets::{Arch, PhysReg, Target};

/// The widest register that a write of `low` can clear: `$rax` for `$eax`, `$z0` for `$s0`.
pub fn cleared_register(target: &Target, low: PhysReg) -> Option<PhysReg> {
    let name = target.reg_name(low);
    let is_number = |text: &&str| text.parse::<u8>().is_ok();
    let wide = match target.arch {
        Arch::X86 => match name.split_at_checked(3)? {
            ("xmm" | "ymm", number) => format!("zmm{number}"),
            (_, "") if name.starts_with('e') => name.replacen('e', "r", 1),
            _ => name.strip_suffix('d').filter(|wide| wide.starts_with('r'))?.into(),
        },
        Arch::AArch64 => match name.split_at_checked(1).filter(|(_, rest)| is_number(rest))? {
            ("w", "29") => "fp".into(),
            ("w", "30") => "lr".into(),
            ("w", number) => format!("x{number}"),
            ("b" | "h" | "s" | "d" | "q", number) => format!("z{number}"),
            _ => return None,
        },
        _ => return None,
    };
    target.reg_named(&wide)
}

/// Whether the instruction, where it writes a register like `low`, clears the rest of
/// [`cleared_register`].
pub fn clears_above(target: &'static Target, instruction: &Instruction, low: PhysReg) -> bool {
    let name = instruction.name(target);
    if target.is_shared_opcode(instruction.opcode) {
        return false;
    }
    match target.arch {
        // SSE leaves the top of a vector alone, and AVX, whose names start with a V, does not.
        Arch::X86 if target.reg_name(low).contains("mm") => {
            name.starts_with('V') || name.starts_with("AVX")
        }
        _ => true,
    }
}
