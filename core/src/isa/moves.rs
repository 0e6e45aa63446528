//! Target instructions that copy one register into another, such as `MOV32rr` and `ADDI $x, 0`.

use crate::mir::{Function, InstFlags, Instruction, Operand, Reg, RegOperand};
use crate::targets::{Arch, Opcode, OpcodeTrait, PhysReg, Target};

/// The position of the operand whose bits a `COPY` or a move puts in its operand 0.
///
/// That says nothing of the bits around operand 0: a move may zero them.
pub fn source_position(target: &'static Target, instruction: &Instruction) -> Option<usize> {
    if instruction.flags.contains(InstFlags::OPAQUE) || !instruction.reg(0)?.is_def() {
        return None;
    }
    let position = match target.arch {
        _ if instruction.opcode == Opcode::COPY => 1,
        _ if target.is_shared_opcode(instruction.opcode) => return None,
        Arch::Amdgpu => amdgpu(target, instruction)?,
        Arch::AArch64 => aarch64(target, instruction)?,
        Arch::Arm => arm(target, instruction)?,
        Arch::RiscV => risc_v(target, instruction)?,
        Arch::PowerPc => power_pc(target, instruction)?,
        Arch::Hexagon => {
            matches!(instruction.name(target), "A2_tfr" | "A2_tfrp" | "V6_vassign" | "V6_vassignp")
                .then_some(1)?
        }
        Arch::X86 | Arch::SystemZ => {
            instruction.is(target, OpcodeTrait::MoveRegister).then_some(1)?
        }
    };
    instruction.reg(position).filter(|source| source.is_use() && source.reg != Reg::None)?;
    Some(position)
}

/// The same, for the moves that LLVM's own passes may treat as copies.
pub fn copy_source_position(target: &'static Target, instruction: &Instruction) -> Option<usize> {
    let is_known_to_llvm = match target.arch {
        Arch::Amdgpu => instruction.name(target) == "WWM_COPY",
        Arch::Hexagon | Arch::PowerPc => false,
        _ => true,
    };
    source_position(target, instruction)
        .filter(|_| is_known_to_llvm || instruction.opcode == Opcode::COPY)
}

/// Whether the instruction states that it writes more than its operand 0.
pub fn has_implicit_def(instruction: &Instruction) -> bool {
    instruction.defs().any(RegOperand::is_implicit)
}

/// Whether `from` can be copied straight to `to`, at no more cost than its copy to `via` had.
pub fn is_no_dearer(function: &Function, from: PhysReg, to: PhysReg, via: PhysReg) -> bool {
    let target = function.target();
    // Before gfx90a, a copy between accumulators goes through a vector register.
    let is_indirect = |to: PhysReg| {
        [from, to].iter().all(|&reg| target.reg_name(reg).starts_with("agpr"))
            && !function.subtarget.has_feature("gfx90a-insts")
    };
    target
        .classes()
        .any(|class| target.class_contains(class, from) && target.class_contains(class, to))
        && (!is_indirect(to) || is_indirect(via))
}

/// Its source may be a register, a number or an address.
pub(super) fn is_amdgpu_move(name: &str) -> bool {
    matches!(
        name,
        "S_MOV_B32"
            | "S_MOV_B64"
            | "S_MOV_B32_term"
            | "S_MOV_B64_term"
            | "S_MOV_B64_IMM_PSEUDO"
            | "V_MOV_B32_e32"
            | "V_MOV_B32_e64"
            | "V_MOV_B64_e32"
            | "V_MOV_B64_e64"
            | "V_MOV_B64_PSEUDO"
            | "AV_MOV_B32_IMM_PSEUDO"
            | "AV_MOV_B64_IMM_PSEUDO"
            | "V_ACCVGPR_READ_B32_e64"
            | "V_ACCVGPR_WRITE_B32_e64"
            | "V_ACCVGPR_MOV_B32"
            | "WWM_COPY"
    )
}

fn amdgpu(target: &'static Target, instruction: &Instruction) -> Option<usize> {
    // With `$m0`, a move's register numbers are only bases.
    let is_indexed = || {
        instruction.uses().any(|operand| {
            operand.is_implicit()
                && operand.reg.phys().is_some_and(|reg| target.reg_name(reg) == "m0")
        })
    };
    (is_amdgpu_move(instruction.name(target)) && !is_indexed()).then_some(1)
}

fn aarch64(target: &'static Target, instruction: &Instruction) -> Option<usize> {
    match instruction.name(target) {
        "ORRWrs" | "ORRXrs" if instruction.imm(3) != Some(0) => None,
        "ORRWrs" | "ORRXrs" | "ORRWrr" | "ORRXrr" => is_zero(target, instruction, 1).then_some(2),
        _ => None,
    }
}

fn arm(target: &'static Target, instruction: &Instruction) -> Option<usize> {
    const ALWAYS: i64 = 14;
    let described = target.info(instruction.opcode).operands().zip(&instruction.operands);
    let mut extras = described.filter(|(info, _)| info.is_predicate() || info.is_optional_def());
    let is_plain = extras.all(|(_, operand)| match operand {
        Operand::Reg(operand) => operand.reg == Reg::None,
        other => other.imm() == Some(ALWAYS),
    });
    let is_move = match instruction.name(target) {
        "VORRq" | "VORRd" => repeats_source(instruction),
        _ => instruction.is(target, OpcodeTrait::MoveRegister),
    };
    (is_move && is_plain).then_some(1)
}

fn risc_v(target: &'static Target, instruction: &Instruction) -> Option<usize> {
    let is_zero = |position| is_zero(target, instruction, position);
    match instruction.name(target) {
        "ADDI" => (instruction.imm(2) == Some(0)).then_some(1),
        "ADD" | "OR" | "XOR" if is_zero(1) => Some(2),
        "ADD" | "OR" | "XOR" | "SUB" => is_zero(2).then_some(1),
        "FSGNJ_H" | "FSGNJ_S" | "FSGNJ_D" => repeats_source(instruction).then_some(1),
        _ => instruction.is(target, OpcodeTrait::MoveRegister).then_some(1),
    }
}

fn power_pc(target: &'static Target, instruction: &Instruction) -> Option<usize> {
    match instruction.name(target) {
        "OR" | "OR8" | "VOR" | "XXLOR" | "XXLORf" | "CROR" => {
            repeats_source(instruction).then_some(1)
        }
        "FMR" => Some(1),
        _ => None,
    }
}

fn is_zero(target: &Target, instruction: &Instruction, position: usize) -> bool {
    let reg = instruction.reg(position).and_then(|operand| operand.reg.phys());
    reg.is_some_and(|reg| matches!(target.reg_name(reg), "wzr" | "xzr"))
        || (target.arch == Arch::RiscV && reg.is_some_and(|reg| target.reg_name(reg) == "x0"))
}

/// Whether operands 1 and 2 are the same bits.
fn repeats_source(instruction: &Instruction) -> bool {
    let source = |position| instruction.reg(position).map(|at| (at.reg, at.sub, at.is_undef()));
    source(1) == source(2)
}
