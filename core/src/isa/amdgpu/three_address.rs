//! Multiply-adds: accumulating (`MAC`), general (`MAD`), and with a literal (`MADAK`, `MADMK`).

use super::opcodes::{
    ACCUMULATORS, MOVES, WITH_FREE_ADDEND, WITH_LITERAL_ADDEND, WITH_LITERAL_FACTOR,
};
use crate::isa::build;
use crate::isa::three_address::Conversion;
use crate::mir::{Function, Instruction, Operand, VReg};
use crate::targets::{Relation, Subtarget};

pub fn convert(function: &Function, instruction: &Instruction) -> Option<Conversion> {
    let subtarget = &*function.subtarget;
    if let Some(untied) = subtarget.target.info(instruction.opcode).related(Relation::ThreeAddress)
    {
        return Some(
            build::described(subtarget, untied, instruction.explicit_operands().to_vec()).into(),
        );
    }
    if let Some(accumulator) = ACCUMULATORS.get(instruction.opcode) {
        let literal = match instruction.operands.get(1)? {
            Operand::Reg(_) => None,
            other => Some(other.imm()?)
                .filter(|&value| !is_inline_constant(subtarget, value, accumulator.bits)),
        };
        if let Some(conversion) =
            with_literal(function, instruction, accumulator.literal_needs, literal)
        {
            return Some(conversion);
        }
        // The general form has room for a literal only since GFX10.
        if literal.is_some() && !subtarget.has_feature("vop3-literal") {
            return None;
        }
    }
    general_form(subtarget, instruction).map(Conversion::from)
}

fn general_form(subtarget: &Subtarget, instruction: &Instruction) -> Option<Instruction> {
    let opcode = WITH_FREE_ADDEND.get(instruction.opcode)?;
    let none = || Operand::Imm(0);
    let mut operands = match instruction.explicit_operands() {
        [result, a, b, c] => {
            vec![result.clone(), none(), a.clone(), none(), b.clone(), none(), c.clone()]
        }
        with_modifiers => with_modifiers.to_vec(),
    };
    operands.resize(subtarget.target.info(opcode).operands().len(), none());
    let general = build::described(subtarget, opcode, operands);
    Some(Instruction { flags: instruction.flags, ..general })
}

/// The form in which the addend or a factor is a literal, if one of them is a known constant.
fn with_literal(
    function: &Function,
    instruction: &Instruction,
    needs: &[&str],
    literal: Option<i64>,
) -> Option<Conversion> {
    let subtarget = &*function.subtarget;
    let has = |feature: &str| subtarget.has_feature(feature);
    let exists = needs.is_empty() || needs.iter().any(|feature| has(feature));
    let [result, a, b, addend] = instruction.explicit_operands() else { return None };
    // Before GFX10 an instruction reads either a scalar register or a literal.
    if !exists || (!has("gfx10-insts") && is_scalar_register(function, a)) {
        return None;
    }
    let known = |operand| constant(function, operand).filter(|_| literal.is_none());
    let (form, folded, sources) = if let Some((reg, value)) = known(addend) {
        (&WITH_LITERAL_ADDEND, Some(reg), [a.clone(), b.clone(), Operand::Imm(value)])
    } else if let Some((reg, value)) = known(b) {
        (&WITH_LITERAL_FACTOR, Some(reg), [a.clone(), Operand::Imm(value), addend.clone()])
    } else {
        let (reg, value) = known(a).unzip();
        (&WITH_LITERAL_FACTOR, reg, [b.clone(), Operand::Imm(literal.or(value)?), addend.clone()])
    };
    let operands = [result.clone()].into_iter().chain(sources);
    let new = build::described(subtarget, form.get(instruction.opcode)?, operands);
    Some(Conversion { instructions: vec![Instruction { flags: instruction.flags, ..new }], folded })
}

/// The register and the value of an operand that a move sets to a constant, or to a part of one.
fn constant(function: &Function, operand: &Operand) -> Option<(VReg, i64)> {
    let target = function.target();
    let operand = operand.reg()?;
    let reg = operand.reg.virt()?;
    let def = &function[function.only_def(reg)?];
    let is_move = MOVES.contains(def.opcode);
    let is_plain = def.explicit_operands().len() == 2 && def.reg(0)?.sub.is_whole();
    let value = def.imm(1).filter(|_| is_move && is_plain)?;
    let value = match target.sub_index_name(operand.sub) {
        _ if operand.sub.is_whole() => value,
        "sub0" => (value as i32).into(),
        "sub1" => value >> 32,
        "lo16" => (value as i16).into(),
        "hi16" => ((value >> 16) as i16).into(),
        _ => return None,
    };
    Some((reg, value))
}

fn is_scalar_register(function: &Function, operand: &Operand) -> bool {
    let target = function.target();
    operand.reg().is_some_and(|operand| {
        let class = operand.reg.virt().and_then(|reg| function[reg].class);
        let class = class.or_else(|| target.minimal_class(operand.reg.phys()?));
        class.is_some_and(|class| !target.class_name(class).starts_with(['v', 'a']))
    })
}

/// Whether an operand of `bits` bits can hold `value` without a literal after the instruction.
pub fn is_inline_constant(subtarget: &Subtarget, value: i64, bits: u32) -> bool {
    // 0.5, 1, 2 and 4 differ only in the exponent, and may be negated. The odd one is 1/2π.
    let (half, step, inverse_turn): (u64, u64, u64) = match bits {
        16 => (0x3800, 1 << 10, 0x3118),
        32 => (0x3f00_0000, 1 << 23, 0x3e22_f983),
        _ => (0x3fe0 << 48, 1 << 52, 0x3fc4_5f30_6dc9_c882),
    };
    let unused = 64 - bits;
    let pattern = (value as u64) << unused >> unused;
    let magnitude = pattern & !(1 << (bits - 1));
    (-16..=64).contains(&(value << unused >> unused))
        || (0..4).any(|doublings| magnitude == half + doublings * step)
        || (pattern == inverse_turn && subtarget.has_feature("inv-2pi-inline-imm"))
}
