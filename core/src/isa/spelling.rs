//! Where a target has a say in how MIR is read and printed.

use crate::mir::{Instruction, Pointer, Reg};
use crate::targets::{Arch, PhysReg, Subtarget, Target};

/// The register that stands for `reg` among an opcode's implicit operands: in a wave of 32
/// threads, the condition code is only `$vcc_lo`.
pub fn implicit_register(subtarget: &Subtarget, reg: PhysReg) -> PhysReg {
    let target = subtarget.target;
    let is_half = target.arch == Arch::Amdgpu
        && target.reg_name(reg) == "vcc"
        && subtarget.has_feature("wavefrontsize32");
    is_half.then(|| target.reg_named("vcc_lo")).flatten().unwrap_or(reg)
}

pub fn adjust_implicit_operands(subtarget: &Subtarget, instruction: &mut Instruction) {
    if instruction.is_inline_asm() {
        return;
    }
    for operand in instruction.regs_mut().filter(|operand| operand.is_implicit()) {
        if let Reg::Phys(reg) = &mut operand.reg {
            *reg = implicit_register(subtarget, *reg);
        }
    }
}

/// The address space of memory that is not an IR value.
pub fn address_space(target: &Target, pointer: &Pointer) -> u32 {
    const AMDGPU_CONSTANT: u32 = 4;
    const AMDGPU_PRIVATE: u32 = 5;
    match pointer {
        _ if target.arch != Arch::Amdgpu => 0,
        Pointer::Stack(_) => AMDGPU_PRIVATE,
        Pointer::Pseudo(name) if &**name == "stack" => AMDGPU_PRIVATE,
        Pointer::Pseudo(name) if !name.starts_with("custom") => AMDGPU_CONSTANT,
        _ => 0,
    }
}

/// The condition that an ARM predicate operand names, which llc prints in a comment.
pub fn condition_name(
    target: &'static Target,
    instruction: &Instruction,
    position: usize,
) -> Option<&'static str> {
    const CONDITIONS: [&str; 15] =
        ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "al"];
    if target.arch != Arch::Arm {
        return None;
    }
    let predicate =
        target.info(instruction.opcode).operands().position(|operand| operand.is_predicate())?;
    let is_predicable = instruction.is(target, crate::targets::OpcodeTrait::Predicable);
    let condition = instruction.imm(position).filter(|_| is_predicable && position == predicate)?;
    CONDITIONS.get(usize::try_from(condition).ok()?).copied()
}

pub fn pointer_bits(subtarget: &Subtarget, address_space: u64) -> u64 {
    match (subtarget.target.arch, address_space) {
        (Arch::Amdgpu, 2 | 3 | 5 | 6) => 32,
        (Arch::Amdgpu, 7) => 160,
        (Arch::Amdgpu, 8) => 128,
        (Arch::Amdgpu, 9) => 192,
        _ if subtarget.triple.is_64_bit() => 64,
        _ => 32,
    }
}

/// Whether a word of an IR function's definition is a calling convention.
pub fn is_convention(word: &str) -> bool {
    word.ends_with("cc") || word.ends_with("_pcs") || word.starts_with("amdgpu_")
}
