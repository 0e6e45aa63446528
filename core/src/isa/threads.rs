//! AMDGPU's threads: each has its own vector registers, and `$exec` switches it on or off.

use crate::mir::Instruction;
use crate::target::{Arch, PhysReg, Target};

/// The register whose bits say which threads run.
pub fn mask_register(target: &Target) -> Option<PhysReg> {
    target.reg_named("exec").filter(|_| target.arch == Arch::Amdgpu)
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
