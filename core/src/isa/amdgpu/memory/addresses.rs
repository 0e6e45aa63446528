//! Addresses that are a register plus a constant: recognising them, and computing them.

use std::ops::RangeInclusive;

use crate::isa::amdgpu::flags::{self, FLAT, FLAT_GLOBAL, FLAT_SCRATCH};
use crate::isa::amdgpu::opcodes::{ADD_HIGH, ADD_LOW, SCALAR_MOVE};
use crate::isa::amdgpu::three_address::is_inline_constant;
use crate::isa::build;
use crate::isa::families::Family;
use crate::isa::merging::Displaced;
use crate::mir::{Function, Inst, InstFlags, Instruction, Operand, RegFlags, RegOperand, VReg};
use crate::targets::{Opcode, Subtarget};

/// For a global or a flat access.
pub fn displaced(function: &Function, inst: Inst) -> Option<Displaced> {
    let instruction = &function[inst];
    let info = function.target().info(instruction.opcode);
    if !flags::has_any(info, FLAT)
        || flags::has_any(info, FLAT_SCRATCH)
        || flags::is_lds_dma(info)
        || instruction.flags.contains(InstFlags::OPAQUE)
    {
        return None;
    }
    let address_position = info.def_count();
    let offset_position = info.named_operand("offset")?;
    (instruction.imm(offset_position)? == 0).then_some(())?;
    let (base, constant) = sum_with_constant(function, instruction.reg(address_position)?)?;
    let reach = reach(&function.subtarget, flags::has_any(info, FLAT_GLOBAL))?;
    Some(Displaced { base, constant, address_position, offset_position, reach })
}

fn reach(subtarget: &Subtarget, is_global: bool) -> Option<RangeInclusive<i64>> {
    let has = |feature| subtarget.has_feature(feature);
    let limit = match () {
        () if !has("flat-inst-offsets") || (!is_global && has("flat-segment-offset-bug")) => {
            return None;
        }
        () if has("gfx12-insts") => return Some(-(1 << 23)..=(1 << 23) - 1),
        () if has("gfx10-insts") && !has("gfx11-insts") => 1 << 11,
        () => 1 << 12,
    };
    Some(if is_global { -limit } else { 0 }..=limit - 1)
}

fn sum_with_constant(function: &Function, address: &RegOperand) -> Option<([RegOperand; 2], i64)> {
    let target = function.target();
    let def_of = |operand: &RegOperand| {
        let def = &function[function.only_def(operand.reg.virt()?)?];
        (operand.sub.is_whole() && def.reg(0)?.reg == operand.reg).then_some(def)
    };
    let def_in = |operand: &RegOperand, family: &Family| {
        def_of(operand).filter(|def| family.contains(def.opcode))
    };
    let sequence = def_of(address)
        .filter(|def| def.opcode == Opcode::REG_SEQUENCE && def.operands.len() == 5)?;
    (sequence.sub_index(2) == target.sub_index_named("sub0")).then_some(())?;
    let low = def_in(sequence.reg(1)?, &ADD_LOW)?;
    let high = def_in(sequence.reg(3)?, &ADD_HIGH)?;
    (high.reg(4)?.reg == low.reg(1)?.reg && low.imm(4)? == 0 && high.imm(5)? == 0).then_some(())?;
    let split = |sum: &Instruction, constant: &dyn Fn(&Operand) -> Option<i64>| {
        [(2, 3), (3, 2)].into_iter().find_map(|(a, b)| {
            let base = sum.reg(b).filter(|base| base.reg.virt().is_some() && !base.is_undef())?;
            Some((RegOperand::read(base.reg).part(base.sub), constant(&sum.operands[a])?))
        })
    };
    let moved =
        |operand: &Operand| operand.imm().or_else(|| def_in(operand.reg()?, &SCALAR_MOVE)?.imm(1));
    let (low, high) = (split(low, &moved)?, split(high, &Operand::imm)?);
    Some(([low.0, high.0], high.1 << 32 | low.1 & 0xffff_ffff))
}

/// The code for `base + constant` in 64 bits, and the register that it defines.
pub fn add_to_flat(
    function: &mut Function,
    base: [RegOperand; 2],
    constant: i64,
) -> Option<(Vec<Instruction>, VReg)> {
    let mut code = Vec::new();
    let mut word = |value: i32| match is_inline_constant(&function.subtarget, value.into(), 32) {
        true => Some(Operand::Imm(value.into())),
        false => scalar_constant(function, value.into(), &mut code),
    };
    let words = [word(constant as i32)?, word((constant >> 32) as i32)?];
    let masks = mask_class(&function.subtarget, "sreg_32_xm0_xexec", "sreg_64_xexec");
    let wide = vector_class(&function.subtarget, "vreg", 64);
    let [carry, unused, low, high, sum] =
        [masks, masks, "vgpr_32", "vgpr_32", &wide].map(|class| build::register(function, class));
    let (carry, low, high, sum) = (carry?, low?, high?, sum?);
    let def = |reg| Operand::Reg(RegOperand::def(reg));
    let [low_word, high_word] = words;
    let no_clamp = Operand::Imm(0);
    let operands = [def(low), def(carry), base[0].into(), low_word, no_clamp.clone()];
    code.push(build::named(&function.subtarget, "V_ADD_CO_U32_e64", operands)?);
    let unused = RegOperand::def(unused?).with(RegFlags::DEAD).into();
    let carry = RegOperand::read(carry).with(RegFlags::KILLED).into();
    let operands = [def(high), unused, base[1].into(), high_word, carry, no_clamp];
    code.push(build::named(&function.subtarget, "V_ADDC_U32_e64", operands)?);
    let part = |name| function.target().sub_index_named(name).map(Operand::SubIndex);
    let operands = [
        def(sum),
        RegOperand::read(low).into(),
        part("sub0")?,
        RegOperand::read(high).into(),
        part("sub1")?,
    ];
    code.push(Instruction::new(Opcode::REG_SEQUENCE, operands));
    Some((code, sum))
}

/// The same in the 32 bits of an address in shared memory.
pub(super) fn add_to_shared(
    function: &mut Function,
    base: RegOperand,
    constant: i64,
) -> Option<(Vec<Instruction>, VReg)> {
    let mut code = Vec::new();
    let inputs = [scalar_constant(function, constant, &mut code)?, base.into(), Operand::Imm(0)];
    let sum = build::register(function, "vgpr_32")?;
    let mut operands = vec![RegOperand::def(sum).into()];
    let mut name = "V_ADD_U32_e64";
    if !function.subtarget.has_feature("add-no-carry-insts") {
        let carry =
            build::register(function, mask_class(&function.subtarget, "sreg_32", "sreg_64"))?;
        operands.push(RegOperand::def(carry).with(RegFlags::DEAD).into());
        name = "V_ADD_CO_U32_e64";
    }
    code.push(build::named(&function.subtarget, name, operands.into_iter().chain(inputs))?);
    Some((code, sum))
}

fn scalar_constant(
    function: &mut Function,
    value: i64,
    code: &mut Vec<Instruction>,
) -> Option<Operand> {
    let reg = build::register(function, "sreg_32")?;
    code.push(build::named(
        &function.subtarget,
        "S_MOV_B32",
        [RegOperand::def(reg).into(), Operand::Imm(value)],
    )?);
    Some(RegOperand::read(reg).into())
}

fn mask_class(subtarget: &Subtarget, narrow: &'static str, wide: &'static str) -> &'static str {
    if subtarget.has_feature("wavefrontsize32") { narrow } else { wide }
}

/// The name of the class for tuples of `bits` bits in the bank `vreg` or `areg`.
pub(super) fn vector_class(subtarget: &Subtarget, bank: &str, bits: u32) -> String {
    let alignment = if subtarget.has_feature("vgpr-align2") { "_align2" } else { "" };
    format!("{bank}_{bits}{alignment}")
}
