//! What the tables do not say of a target, because it depends on operands or on the function.
//!
//! `function.isa().analyze_branch(function, block)` asks the function's target, as
//! `TII->analyzeBranch(MBB, ...)` does in LLVM. [`Isa`] lists the hooks, and each target's folder
//! overrides some. The other modules hold what all targets share, and name none of them.

mod aarch64;
mod amdgpu;
mod arm;
mod arm_shared;
mod avr;
mod generic;
mod hexagon;
mod loongarch;
mod mips;
mod powerpc;
mod riscv;
mod sparc;
mod systemz;
mod webassembly;
mod x86;

pub mod aliasing;
pub mod branches;
pub mod build;
pub mod coalescing;
pub mod commute;
pub mod conditions;
pub mod copies;
pub mod families;
pub mod guessing;
mod hooks;
mod ieee;
pub mod meanings;
pub mod merging;
pub mod moves;
pub mod remat;
pub mod reserved;
pub mod spelling;
pub mod spills;
pub mod threads;
pub mod three_address;

#[cfg(test)]
mod tests;

pub use hooks::Isa;

use crate::mir::Function;
use crate::targets::{Arch, Target};

pub fn of(target: &Target) -> &'static dyn Isa {
    of_arch(target.arch)
}

fn of_arch(arch: Arch) -> &'static dyn Isa {
    match arch {
        Arch::AArch64 => &aarch64::AArch64,
        Arch::Amdgpu => &amdgpu::Amdgpu,
        Arch::Arm => &arm::Arm,
        Arch::Avr => &avr::Avr,
        Arch::Hexagon => &hexagon::Hexagon,
        Arch::LoongArch => &loongarch::LoongArch,
        Arch::Mips => &mips::Mips,
        Arch::PowerPc => &powerpc::PowerPc,
        Arch::RiscV => &riscv::RiscV,
        Arch::Sparc => &sparc::Sparc,
        Arch::SystemZ => &systemz::SystemZ,
        Arch::WebAssembly => &webassembly::WebAssembly,
        Arch::X86 => &x86::X86,
        _ => &TablesOnly,
    }
}

/// A target with no folder.
struct TablesOnly;

impl Isa for TablesOnly {}

impl Function {
    pub fn isa(&self) -> &'static dyn Isa {
        of(self.target())
    }
}
