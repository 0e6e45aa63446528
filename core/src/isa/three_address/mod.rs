//! Other ways to compute what an instruction with a tied operand computes.
//!
//! [`general_form`], [`sum`] and [`split_load`] only describe. [`convert`] picks code that the
//! subtarget can encode.

mod amdgpu;
mod x86_loads;
mod x86_sums;

pub use amdgpu::{is_inline_constant, untied_matrix_name};
pub use x86_loads::{loaded_class, split_load};
pub use x86_sums::sum;

use super::build;
use crate::mir::{Function, InstFlags, Instruction, Operand, Reg, RegFlags, RegOperand, VReg};
use crate::targets::{Arch, OpcodeTrait, Subtarget};

/// What replaces a two-address instruction.
pub struct Conversion {
    /// The last one defines the result.
    pub instructions: Vec<Instruction>,
    /// A register whose constant became a literal.
    pub folded: Option<VReg>,
}

/// It may add registers to the function and narrow their classes, but changes no instruction.
pub fn convert(function: &mut Function, instruction: &Instruction) -> Option<Conversion> {
    let target = function.target();
    if !instruction.is(target, OpcodeTrait::ConvertibleToThreeAddress) {
        return None;
    }
    let instructions = match sum(target, instruction) {
        Some(sum) => x86_sums::as_address(function, instruction, sum)?,
        None if target.arch == Arch::Amdgpu => return amdgpu::convert(function, instruction),
        None => {
            // llc leaves the memory operands behind.
            let general = general_form(&function.subtarget, instruction)?;
            vec![Instruction { memory: Vec::new(), ..general }]
        }
    };
    Some(Conversion { instructions, folded: None })
}

/// The instruction without ties or literal fields that has the same result in operand 0.
/// It may be one that cannot be encoded.
pub fn general_form(subtarget: &Subtarget, instruction: &Instruction) -> Option<Instruction> {
    if instruction.flags.contains(InstFlags::OPAQUE) {
        return None;
    }
    let general = match subtarget.target.arch {
        Arch::Amdgpu => amdgpu::general_form(subtarget, instruction),
        Arch::X86 => masked_move_as_blend(subtarget, instruction),
        Arch::SystemZ => and_as_bit_selection(subtarget, instruction),
        Arch::RiscV => widening_without_tie(subtarget, instruction),
        _ => None,
    };
    general.map(|general| Instruction { memory: instruction.memory.clone(), ..general })
}

fn masked_move_as_blend(subtarget: &Subtarget, instruction: &Instruction) -> Option<Instruction> {
    let (family, form) = instruction.name(subtarget.target).strip_suffix('k')?.split_once('Z')?;
    let blend = match family {
        "VMOVDQU8" => "VPBLENDMB",
        "VMOVDQU16" => "VPBLENDMW",
        "VMOVDQU32" | "VMOVDQA32" | "VPBROADCASTD" => "VPBLENDMD",
        "VMOVDQU64" | "VMOVDQA64" | "VPBROADCASTQ" => "VPBLENDMQ",
        "VMOVUPS" | "VMOVAPS" | "VBROADCASTSS" => "VBLENDMPS",
        "VMOVUPD" | "VMOVAPD" | "VBROADCASTSD" => "VBLENDMPD",
        _ => return None,
    };
    let broadcast = if family.contains("BROADCAST") { "b" } else { "" };
    let [result, kept, mask, source @ ..] = instruction.explicit_operands() else { return None };
    let operands = [result, mask, kept].into_iter().chain(source).cloned();
    build::named(subtarget, &format!("{blend}Z{form}{broadcast}k"), operands)
}

/// SystemZ can keep one run of bits and zero the rest. The run may wrap around.
fn and_as_bit_selection(subtarget: &Subtarget, instruction: &Instruction) -> Option<Instruction> {
    const ZERO_THE_REST: u32 = 128;
    let (bits, lowest, length): (u32, u32, u32) = match instruction.name(subtarget.target) {
        "NILMux" => (32, 0, 16),
        "NIHMux" => (32, 16, 16),
        "NIFMux" => (32, 0, 32),
        "NILL64" => (64, 0, 16),
        "NILH64" => (64, 16, 16),
        "NIHL64" => (64, 32, 16),
        "NIHH64" => (64, 48, 16),
        "NILF64" => (64, 0, 32),
        "NIHF64" => (64, 32, 32),
        _ => return None,
    };
    let ones = |count: u32| u64::MAX >> (64 - count);
    let mask = ones(bits) & !((!instruction.imm(2)? as u64 & ones(length)) << lowest);
    // Bits are numbered from the top.
    let run = |mask: u64| {
        let (first, last) =
            (mask.leading_zeros() - (64 - bits), (bits - 1).checked_sub(mask.trailing_zeros())?);
        (mask.count_ones() == last - first + 1).then_some((first, last))
    };
    let wrapped = || run(mask ^ ones(bits)).map(|(first, last)| (last + 1, first - 1));
    let (first, last) = run(mask).or_else(|| (mask != 0).then(wrapped)?)?;
    let name = match bits {
        32 => "RISBMux",
        _ if subtarget.has_feature("miscellaneous-extensions") => "RISBGN",
        _ => "RISBG",
    };
    instruction.defs().skip(1).all(RegOperand::is_dead).then_some(())?;
    let registers = [*instruction.reg(0)?, RegOperand::read(Reg::None), *instruction.reg(1)?];
    let range = [first, last + ZERO_THE_REST, 0].map(|value| Operand::Imm(value.into()));
    let operands = registers.map(Operand::Reg).into_iter().chain(range);
    let mut selection = build::named(subtarget, name, operands)?;
    let flags = selection.regs_mut().filter(|operand| operand.is_implicit());
    flags.for_each(|operand| operand.flags |= RegFlags::DEAD);
    Some(selection)
}

/// RISC-V ties the wide input only to supply the tail, which may not matter.
fn widening_without_tie(subtarget: &Subtarget, instruction: &Instruction) -> Option<Instruction> {
    let name = instruction.name(subtarget.target).strip_suffix("_TIED")?;
    let explicit = instruction.explicit_operands();
    let is_tail_agnostic = explicit.last()?.imm()? & 1 == 1;
    (is_tail_agnostic && !name.ends_with("_MASK")).then_some(())?;
    let tail = RegOperand::read(instruction.reg(0)?.reg).with(RegFlags::UNDEF);
    let operands = [explicit[0].clone(), tail.into()].into_iter().chain(explicit[1..].to_vec());
    let mut untied = build::named(subtarget, name, operands)?;
    untied.operands.extend_from_slice(&instruction.operands[explicit.len()..]);
    Some(untied)
}
