//! AMDGPU's threads: each has its own vector registers, and `$exec` switches it on or off.

use crate::mir::{Function, Inst, Instruction, VReg};
use crate::targets::{Arch, PhysReg, RegClass, Target};

/// The register whose bits say which threads run.
pub fn mask_register(target: &Target) -> Option<PhysReg> {
    (target.arch == Arch::Amdgpu).then(|| target.reg_named("exec"))?
}

/// Whether each thread has its own value in `reg`.
pub fn is_per_thread(target: &Target, reg: PhysReg) -> bool {
    let name = target.reg_name(reg);
    target.arch == Arch::Amdgpu && (name.starts_with("vgpr") || name.starts_with("agpr"))
}

/// Whether a copy or a spill also moves the values of the threads that are off.
pub fn moves_every_thread(target: &Target, instruction: &Instruction) -> bool {
    instruction.name(target).contains("WWM")
}

pub fn is_per_thread_class(target: &Target, class: RegClass) -> bool {
    target.members(class).next().is_some_and(|reg| is_per_thread(target, reg))
}

/// Whether the register's values matter even in the threads that are off.
pub fn is_whole_wave(function: &Function, reg: VReg) -> bool {
    function[reg].flags.iter().any(|flag| flag == "WWM_REG")
}

/// Whether the instruction switches threads on or off.
pub fn switches_threads(function: &Function, inst: Inst) -> bool {
    let target = function.target();
    let mut written = function[inst].defs().filter_map(|def| def.reg.phys());
    target.arch == Arch::Amdgpu && written.any(|reg| target.reg_name(reg).starts_with("exec"))
}

/// Whether control passes through code that no one thread runs all of: both arms of an `if`, or
/// each round of a loop that serves a few threads at a time.
pub fn runs_both_arms(function: &Function) -> bool {
    let name = |inst: Inst| function[inst].name(function.target());
    function.all_insts().any(|inst| matches!(name(inst), "SI_ELSE" | "SI_WATERFALL_LOOP"))
}
