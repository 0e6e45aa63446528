//! AMDGPU's stack pointer, which each function names for itself.

use crate::mir::{Function, Inst, Reg, Yaml};
use crate::targets::{Arch, PhysReg, RegSet};

const SECTION: &str = "machineFunctionInfo";
const KEY: &str = "stackPtrOffsetReg";
/// The scalar register that the calling convention uses.
const USUAL_NUMBER: usize = 32;

/// Spills name the placeholder `$sp_reg` if the function has no stack pointer, and LLVM's verifier
/// rejects that. Gives it a register that nothing uses or is assigned, and returns a spill and that.
pub fn replace_placeholder(function: &mut Function) -> Option<(Inst, PhysReg)> {
    let target = function.target();
    let is_needed = target.arch == Arch::Amdgpu && !function.stack.is_empty();
    let placeholder = target.reg_named("sp_reg").filter(|_| is_needed)?;
    let is_spill = |&inst: &Inst| {
        function[inst].operands_of(placeholder).any(|operand| !operand.is_implicit())
    };
    let spills: Vec<Inst> = function.all_insts().filter(is_spill).collect();
    let (&first, pointer) = (spills.first()?, unused_register(function)?);
    for spill in spills {
        function.edit(spill, |instruction| {
            instruction.operands_of_mut(placeholder).for_each(|it| it.reg = pointer.into());
        });
    }
    let entry = (KEY.into(), Yaml::scalar(format!("${}", target.reg_name(pointer))));
    let others = function.section(SECTION).map(|info| info.without(&[KEY])).unwrap_or_default();
    function.set_section(SECTION, Yaml::Map([others.entries(), &[entry]].concat()));
    function.reserved = super::reserved::reserved_registers(function).into();
    Some((first, pointer))
}

fn unused_register(function: &Function) -> Option<PhysReg> {
    let target = function.target();
    let operands = function.all_insts().flat_map(|inst| function[inst].regs());
    let named = operands.filter_map(|operand| match operand.reg {
        Reg::Virt(reg) => function[reg].assigned,
        other => other.phys(),
    });
    let live_ins = function.blocks().flat_map(|block| &function[block].live_ins);
    let taken: RegSet = named.chain(live_ins.map(|live_in| live_in.reg)).collect();
    let numbered = |number| target.reg_named(&format!("sgpr{number}"));
    let mut candidates =
        (USUAL_NUMBER..).map_while(numbered).chain((0..USUAL_NUMBER).rev().filter_map(numbered));
    candidates.find(|&reg| {
        !function.is_reserved(reg) && !taken.iter().any(|other| target.regs_overlap(reg, other))
    })
}
