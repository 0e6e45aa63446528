//! Additions and small shifts, which `LEA` can also compute.

use super::opcodes::{Arithmetic, SUMS};
use crate::isa::build;
use crate::mir::{Function, InstFlags, Instruction, Operand, Reg, RegFlags, RegOperand};
use crate::targets::Subtarget;

/// `base + index * scale + displacement`, in the low `bits` bits of each.
#[derive(Clone, Debug)]
pub struct Sum {
    pub bits: u32,
    pub base: Option<RegOperand>,
    pub index: Option<RegOperand>,
    pub scale: i64,
    pub displacement: Operand,
}

/// What operand 0 of an `ADD`, `SUB`, `INC`, `DEC`, `SHL` or `LEA` gets. The flags are not described.
pub fn sum(subtarget: &Subtarget, instruction: &Instruction) -> Option<Sum> {
    let arithmetic =
        SUMS.get(instruction.opcode).filter(|_| !instruction.flags.contains(InstFlags::OPAQUE))?;
    let result = subtarget.target.info(instruction.opcode).operand(0)?;
    let bits = subtarget.class_bits(subtarget.operand_class(result)?);
    let first = *instruction.reg(1)?;
    let plus = |displacement| Sum { bits, base: Some(first), index: None, scale: 1, displacement };
    let plain = plus(Operand::Imm(0));
    Some(match *arithmetic {
        Arithmetic::Step(step) => plus(Operand::Imm(step)),
        Arithmetic::AddImmediate => plus(instruction.operands.get(2)?.clone()),
        Arithmetic::Add => Sum { index: Some(*instruction.reg(2)?), ..plain },
        Arithmetic::SubtractImmediate => {
            plus(Operand::Imm(i32::try_from(instruction.imm(2)?).ok()?.checked_neg()?.into()))
        }
        Arithmetic::Shift => {
            let count = instruction.imm(2)? & if bits == 64 { 63 } else { 31 };
            (1..=3).contains(&count).then_some(())?;
            Sum { base: None, index: Some(first), scale: 1 << count, ..plain }
        }
        Arithmetic::Address => {
            let present = |operand: &RegOperand| (operand.reg != Reg::None).then_some(*operand);
            let (index, scale) = (present(instruction.reg(3)?), instruction.imm(2)?);
            Sum {
                base: present(&first),
                index,
                scale,
                ..plus(instruction.operands.get(4)?.clone())
            }
        }
    })
}

/// The `LEA` for `sum`, with the copies that bring its inputs and its result to the right width.
pub fn as_address(
    function: &mut Function,
    instruction: &Instruction,
    sum: Sum,
) -> Option<Vec<Instruction>> {
    let is_plain = |operand: &RegOperand| !operand.is_undef() && operand.reg.virt().is_some();
    let is_64_bit = function.subtarget.has_feature("64bit-mode");
    if !instruction.defs().skip(1).all(RegOperand::is_dead)
        || !sum.base.iter().chain(&sum.index).all(is_plain)
        || (sum.bits < 32 && !is_64_bit)
    {
        return None;
    }
    let mut code = Code { function, original: instruction, instructions: Vec::new() };
    let result = *instruction.reg(0)?;
    match sum.bits {
        8 | 16 => code.through_wider_registers(result, sum)?,
        32 if is_64_bit => code.in_one_step(Lea::Truncating, result, sum)?,
        32 => code.in_one_step(Lea::Narrow, result, sum)?,
        _ => code.in_one_step(Lea::Wide, result, sum)?,
    }
    Some(code.instructions)
}

#[derive(Clone, Copy, PartialEq)]
enum Lea {
    Narrow,
    Wide,
    /// From 64-bit inputs to a 32-bit result.
    Truncating,
}

struct Code<'a> {
    function: &'a mut Function,
    original: &'a Instruction,
    instructions: Vec<Instruction>,
}

impl Code<'_> {
    fn in_one_step(&mut self, opcode: Lea, result: RegOperand, mut sum: Sum) -> Option<()> {
        let is_doubled = sum.is_doubled();
        let counts = matches!(SUMS.get(self.original.opcode), Some(Arithmetic::Step(_)));
        if let Some(index) = sum.index {
            sum.index = Some(self.address_register(opcode, index, false)?);
        }
        if is_doubled {
            sum.base = sum.index;
        } else if let Some(base) = sum.base {
            sum.base = Some(self.address_register(opcode, base, !counts)?);
        }
        self.address(opcode, result, sum)
    }

    fn address_register(
        &mut self,
        opcode: Lea,
        input: RegOperand,
        may_be_stack_pointer: bool,
    ) -> Option<RegOperand> {
        let target = self.function.target();
        let class = match (opcode, may_be_stack_pointer) {
            (Lea::Narrow, true) => "gr32",
            (Lea::Narrow, false) => "gr32_nosp",
            (_, true) => "gr64",
            (_, false) => "gr64_nosp",
        };
        let input = self.last_read(input);
        if opcode == Lea::Truncating {
            let wide = build::register(self.function, class)?;
            let low = RegOperand::def(wide).part(target.sub_index_named("sub_32bit")?);
            self.instructions.push(Instruction::copy(low.with(RegFlags::UNDEF), input));
            return Some(RegOperand::read(wide).with(RegFlags::KILLED));
        }
        let data = &mut self.function[input.reg.virt()?];
        data.class = Some(target.common_sub_class(data.class?, target.class_named(class)?)?);
        Some(input)
    }

    fn through_wider_registers(&mut self, result: RegOperand, mut sum: Sum) -> Option<()> {
        let low = self.function.target().sub_index_named(&format!("sub_{}bit", sum.bits))?;
        let mut widen = |input: RegOperand| {
            let wide = build::register(self.function, "gr64_nosp")?;
            self.instructions.push(Instruction::implicit_def(RegOperand::def(wide)));
            let copy = Instruction::copy(RegOperand::def(wide).part(low), self.last_read(input));
            self.instructions.push(copy);
            Some(RegOperand::read(wide).with(RegFlags::KILLED))
        };
        let is_doubled = sum.is_doubled();
        sum.base = sum.base.and_then(&mut widen);
        sum.index = match is_doubled {
            true => sum.base.map(|base| RegOperand::read(base.reg)),
            false => sum.index.and_then(widen),
        };
        let wide_result = build::register(self.function, "gr32")?;
        self.address(Lea::Truncating, RegOperand::def(wide_result), sum)?;
        let part = RegOperand::read(wide_result).part(low).with(RegFlags::KILLED);
        self.instructions.push(Instruction::copy(result, part));
        Some(())
    }

    fn address(&mut self, opcode: Lea, result: RegOperand, sum: Sum) -> Option<()> {
        let register = |reg: Option<RegOperand>| reg.unwrap_or(RegOperand::read(Reg::None)).into();
        let operands = [
            result.into(),
            register(sum.base),
            Operand::Imm(sum.scale),
            register(sum.index),
            sum.displacement,
            register(None),
        ];
        let name = match opcode {
            Lea::Narrow => "LEA32r",
            Lea::Wide => "LEA64r",
            Lea::Truncating => "LEA64_32r",
        };
        self.instructions.push(build::named(&self.function.subtarget, name, operands)?);
        Some(())
    }

    /// The input without its tie, and killed if the original kills its register and reads one part of it.
    fn last_read(&self, input: RegOperand) -> RegOperand {
        let reads = || self.original.uses().filter(|operand| operand.reg == input.reg);
        let is_last =
            reads().any(RegOperand::is_killed) && reads().all(|read| read.sub == input.sub);
        let mut read = RegOperand::read(input.reg).part(input.sub);
        read.flags.set(RegFlags::KILLED, is_last);
        read
    }
}

impl Sum {
    fn is_doubled(&self) -> bool {
        self.base.zip(self.index).is_some_and(|(a, b)| (a.reg, a.sub) == (b.reg, b.sub))
    }
}
