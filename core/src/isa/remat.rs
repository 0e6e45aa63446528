//! Which instructions can be run again somewhere else, in place of a copy or a reload.

use fixedbitset::FixedBitSet;

use super::constants::x86_flag_clobbering_constant;
use crate::mir::{
    Access, Function, Inst, InstFlags, Instruction, Operand, Reg, RegFlags, RegOperand,
};
use crate::targets::{Arch, Opcode, OpcodeTrait, PhysReg, RegUnit};

/// The bits of AMDGPU's instruction flags for scalar and vector arithmetic.
const AMDGPU_SCALAR: u64 = 1;
const AMDGPU_VECTOR: u64 = 1 << 1;

/// What a target says of repeating an instruction.
pub enum Repetition {
    Never,
    /// If its inputs still have their values, whichever registers they are in.
    WithSameInputs,
    /// If it has one def and no effects, and reads only constants.
    IfPure,
}

pub fn repetition(function: &Function, inst: Inst) -> Repetition {
    let (target, instruction) = (function.target(), &function[inst]);
    if instruction.opcode == Opcode::IMPLICIT_DEF && instruction.operands.len() == 1 {
        return Repetition::WithSameInputs;
    }
    if !function.is(inst, OpcodeTrait::Rematerializable)
        || !instruction.reg(0).is_some_and(RegOperand::is_def)
    {
        return Repetition::Never;
    }
    let is_vouched_for = match target.arch {
        Arch::Amdgpu => is_plain_amdgpu_operation(function, inst),
        Arch::X86 => x86_flag_clobbering_constant(instruction.name(target)).is_some(),
        _ => false,
    };
    if is_vouched_for { Repetition::WithSameInputs } else { Repetition::IfPure }
}

fn is_plain_amdgpu_operation(function: &Function, inst: Inst) -> bool {
    let (target, instruction) = (function.target(), &function[inst]);
    let info = target.info(instruction.opcode);
    let memory = &instruction.memory;
    let is_constant_scalar_load = instruction.name(target).starts_with("S_")
        && !memory.is_empty()
        && memory.iter().all(|it| it.access.contains(Access::LOAD | Access::INVARIANT));
    let mut implicit = instruction.regs().filter(|operand| operand.is_implicit());
    (info.target_flags() & (AMDGPU_SCALAR | AMDGPU_VECTOR) != 0 || is_constant_scalar_load)
        && implicit.all(|operand| operand.is_use() && operand.reg.phys().is_some())
        && !function.is(inst, OpcodeTrait::MayRaiseFpException)
}

/// Whether repeating the instruction costs no more than a copy.
pub fn is_cheap(function: &Function, inst: Inst) -> bool {
    let (target, instruction) = (function.target(), &function[inst]);
    match (target.arch, instruction.name(target)) {
        (Arch::AArch64, "MOVi32imm") => true,
        (Arch::AArch64, "MOVi64imm") => instruction.imm(1).is_some_and(takes_two_aarch64_moves),
        (Arch::RiscV, "ADDI" | "ORI" | "XORI") => {
            let source = instruction.reg(1).and_then(|source| source.reg.phys());
            source.is_some_and(|reg| target.is_constant_reg(reg)) || instruction.imm(2) == Some(0)
        }
        _ => function.is(inst, OpcodeTrait::CheapAsAMove),
    }
}

/// Whether two instructions build the constant: a first that sets all of it, and one that patches 16 bits.
fn takes_two_aarch64_moves(value: i64) -> bool {
    let value = value as u64;
    let shifts = [0, 16, 32, 48];
    let count = |chunk: u64| shifts.iter().filter(|&&at| value >> at & 0xffff == chunk).count();
    let is_one_patch_away = |at: u32| {
        let rest = value & !(0xffff << at);
        [0, u64::MAX, value.rotate_left(32)]
            .into_iter()
            .any(|filling| is_aarch64_bit_pattern(rest | filling & 0xffff << at))
    };
    count(0) >= 2 || count(0xffff) >= 2 || shifts.into_iter().any(is_one_patch_away)
}

/// Whether the value repeats one rotated run of ones, as a logical immediate does.
fn is_aarch64_bit_pattern(value: u64) -> bool {
    let runs = (value ^ value.rotate_left(1)).count_ones() / 2;
    runs.is_power_of_two() && value == value.rotate_left(64 / runs)
}

/// Whether the operand does not affect the result: `$exec` only picks the threads that get it.
pub fn is_ignorable_use(function: &Function, inst: Inst, operand: &RegOperand) -> bool {
    let (target, instruction) = (function.target(), &function[inst]);
    // A comparison and a read of one thread's value do depend on which threads run.
    let crosses_threads = || {
        let name = instruction.name(target);
        name.starts_with("V_CMP") || name == "V_READFIRSTLANE_B32"
    };
    target.arch == Arch::Amdgpu
        && operand.is_implicit()
        && operand.reg.phys().is_some_and(|reg| target.reg_name(reg) == "exec")
        && target.info(instruction.opcode).target_flags() & AMDGPU_VECTOR != 0
        && !crosses_threads()
}

/// The physical registers that have one value throughout a function.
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

/// An instruction with the result of `inst`, for a place where `is_free` tells which physical
/// registers may be overwritten. x86 has other forms of its constants that leave the flags alone.
pub fn repeated(function: &Function, inst: Inst, is_free: impl Fn(PhysReg) -> bool) -> Instruction {
    let (target, instruction) = (function.target(), &function[inst]);
    let sparing_flags = || {
        let value = x86_flag_clobbering_constant(instruction.name(target))?;
        let clobbers = |def: &RegOperand| matches!(def.reg, Reg::Phys(reg) if !is_free(reg));
        let operands = [instruction.operands.first()?.clone(), Operand::Imm(value)];
        let plain = Instruction::new(target.opcode_named("MOV32ri")?, operands);
        instruction.defs().skip(1).any(clobbers).then(|| plain.made_for(instruction))
    };
    sparing_flags().unwrap_or_else(|| {
        let mut clone = instruction.clone();
        clone.flags.remove(InstFlags::BUNDLED);
        clone.regs_mut().for_each(|operand| operand.flags.remove(RegFlags::KILLED));
        if clone.trailing("debug-instr-number").is_some() {
            clone.annotations_mut().trailing.retain(|entry| entry.0 != "debug-instr-number");
        }
        clone
    })
}
