//! Which instructions can be rematerialised: run again somewhere else, in place of a copy or a reload.

use fixedbitset::FixedBitSet;

use crate::mir::{Function, Inst, InstFlags, Instruction, RegFlags, RegOperand};
use crate::targets::{Opcode, OpcodeTrait, PhysReg, RegUnit};

/// What a target says of repeating an instruction.
pub enum Repetition {
    Never,
    /// If its inputs still have their values, whichever registers they are in.
    WithSameInputs,
    /// If it has one def and no effects, and reads only constants.
    IfPure,
}

pub fn repetition(function: &Function, inst: Inst) -> Repetition {
    let instruction = &function[inst];
    if instruction.opcode == Opcode::IMPLICIT_DEF && instruction.operands.len() == 1 {
        return Repetition::WithSameInputs;
    }
    if !function.is(inst, OpcodeTrait::Rematerializable)
        || !instruction.reg(0).is_some_and(RegOperand::is_def)
    {
        return Repetition::Never;
    }
    let is_vouched_for = function.isa().is_rematerializable_impl(function, inst);
    if is_vouched_for { Repetition::WithSameInputs } else { Repetition::IfPure }
}

/// The physical registers that have one value throughout a function: `isConstantPhysReg`.
pub struct ConstantRegisters {
    written: FixedBitSet,
    assumed: Vec<PhysReg>,
}

impl ConstantRegisters {
    pub fn of(function: &Function) -> Self {
        let target = function.target();
        let defs = function.all_insts().flat_map(|inst| function[inst].defs());
        let units = defs.filter_map(|def| def.reg.phys()).flat_map(|reg| target.units(reg));
        Self { written: units.map(RegUnit::index).collect(), assumed: Vec::new() }
    }

    /// With `regs` counted as constant, whether or not they are.
    pub fn assuming(&self, regs: impl Iterator<Item = PhysReg>) -> Self {
        Self { written: self.written.clone(), assumed: regs.collect() }
    }

    pub fn contains(&self, function: &Function, reg: PhysReg) -> bool {
        let target = function.target();
        target.is_constant_reg(reg)
            || self.assumed.contains(&reg)
            || (!target.units(reg).any(|unit| self.written.contains(unit.index()))
                && (function.is_reserved(reg) || !target.is_in_allocatable_class(reg)))
    }
}

/// The instruction without what holds only at its own place.
pub(super) fn duplicate(instruction: &Instruction) -> Instruction {
    let mut clone = instruction.clone();
    clone.flags.remove(InstFlags::BUNDLED);
    clone.regs_mut().for_each(|operand| operand.flags.remove(RegFlags::KILLED));
    if clone.trailing("debug-instr-number").is_some() {
        clone.annotations_mut().trailing.retain(|entry| entry.0 != "debug-instr-number");
    }
    clone
}
