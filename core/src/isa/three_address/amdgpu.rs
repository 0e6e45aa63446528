//! AMDGPU's multiply-adds: accumulating (`MAC`), general (`MAD`), and with a literal (`MADAK`, `MADMK`).

use super::Conversion;
use crate::isa::{build, moves};
use crate::mir::{Function, Instruction, Operand, VReg};
use crate::targets::Subtarget;

pub(super) fn general_form(
    subtarget: &Subtarget,
    instruction: &Instruction,
) -> Option<Instruction> {
    let name = instruction.name(subtarget.target);
    let explicit = instruction.explicit_operands();
    if let Some(name) = untied_matrix_name(name) {
        return build::named(subtarget, &name, explicit.to_vec());
    }
    let (operation, format) = multiply_add_name(name)?;
    let name = match (operation, format.strip_prefix("F16")) {
        ("FMA", Some(halves)) => format!("V_FMA_F16_gfx9{halves}_e64"),
        _ => format!("V_{operation}_{format}_e64"),
    };
    let opcode = subtarget.target.opcode_named(&name)?;
    let none = || Operand::Imm(0);
    let mut operands = match explicit {
        [result, a, b, c] => {
            vec![result.clone(), none(), a.clone(), none(), b.clone(), none(), c.clone()]
        }
        with_modifiers => with_modifiers.to_vec(),
    };
    operands.resize(subtarget.target.info(opcode).operands().len(), none());
    let general = build::described(subtarget, opcode, operands);
    Some(Instruction { flags: instruction.flags, ..general })
}

/// The form of an accumulating matrix operation that has a separate result.
pub fn untied_matrix_name(name: &str) -> Option<String> {
    (name.contains("_mac_") || name.contains("_twoaddr"))
        .then(|| name.replace("_mac_", "_").replace("_twoaddr", "_threeaddr"))
}

/// `MAD` or `FMA`, and the format, such as `F32` or `LEGACY_F32`.
fn multiply_add_name(name: &str) -> Option<(&'static str, &str)> {
    let (family, rest) = name.strip_prefix("V_")?.split_once('_')?;
    let encoded = || rest.strip_suffix("_e32").or(rest.strip_suffix("_e64"));
    Some(match family {
        "MAC" => ("MAD", encoded()?),
        "FMAC" => ("FMA", encoded()?),
        "MADAK" | "MADMK" => ("MAD", rest),
        "FMAAK" | "FMAMK" => ("FMA", rest),
        _ => return None,
    })
}

pub(super) fn convert(function: &Function, instruction: &Instruction) -> Option<Conversion> {
    let subtarget = &*function.subtarget;
    let name = instruction.name(function.target());
    if let Some((operation, format)) = multiply_add_name(name).filter(|_| name.ends_with("_e32")) {
        let bits = format.split('F').nth(1)?.get(..2)?.parse().ok()?;
        let literal = match instruction.operands.get(1)? {
            Operand::Reg(_) => None,
            other => {
                Some(other.imm()?).filter(|&value| !is_inline_constant(subtarget, value, bits))
            }
        };
        if let Some(conversion) = with_literal(function, instruction, operation, format, literal) {
            return Some(conversion);
        }
        // The general form has room for a literal only since GFX10.
        if literal.is_some() && !subtarget.has_feature("vop3-literal") {
            return None;
        }
    }
    let general = super::general_form(subtarget, instruction)?;
    Some(Conversion { instructions: vec![general], folded: None })
}

/// The form in which the addend or a factor is a literal, if one of them is a known constant.
fn with_literal(
    function: &Function,
    instruction: &Instruction,
    operation: &str,
    format: &str,
    literal: Option<i64>,
) -> Option<Conversion> {
    let subtarget = &*function.subtarget;
    let has = |feature| subtarget.has_feature(feature);
    let exists = match (operation, format) {
        ("MAD", _) => true,
        (_, "F64") => has("gfx1250-insts"),
        (_, "F32") => has("gfx10-insts") || has("gfx940-insts"),
        _ => has("gfx10-insts"),
    };
    let [result, a, b, addend] = instruction.explicit_operands() else { return None };
    // Before GFX10 an instruction reads either a scalar register or a literal.
    if !exists || (!has("gfx10-insts") && is_scalar_register(function, a)) {
        return None;
    }
    let known = |operand| constant(function, operand).filter(|_| literal.is_none());
    let (form, folded, sources) = if let Some((reg, value)) = known(addend) {
        ("AK", Some(reg), [a.clone(), b.clone(), Operand::Imm(value)])
    } else if let Some((reg, value)) = known(b) {
        ("MK", Some(reg), [a.clone(), Operand::Imm(value), addend.clone()])
    } else {
        let (reg, value) = known(a).unzip();
        ("MK", reg, [b.clone(), Operand::Imm(literal.or(value)?), addend.clone()])
    };
    let operands = [result.clone()].into_iter().chain(sources);
    let new = build::named(subtarget, &format!("V_{operation}{form}_{format}"), operands)?;
    Some(Conversion { instructions: vec![Instruction { flags: instruction.flags, ..new }], folded })
}

/// The register and the value of an operand that a move sets to a constant, or to a part of one.
fn constant(function: &Function, operand: &Operand) -> Option<(VReg, i64)> {
    let target = function.target();
    let operand = operand.reg()?;
    let reg = operand.reg.virt()?;
    let def = &function[function.only_def(reg)?];
    let is_move = moves::is_amdgpu_move(def.name(target));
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
