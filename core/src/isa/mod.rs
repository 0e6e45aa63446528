//! Hand-written knowledge of each target: what depends on operands or on the function, and so is
//! not in the tables. One module a topic; passes ask here, and never name a target themselves.

#![allow(dead_code)]

mod aarch64;
mod amdgpu;
mod arm;
mod hexagon;
mod powerpc;
mod riscv;
mod systemz;
mod x86;

pub mod families;
mod generic;
pub mod meanings;

pub mod address_spaces;
pub mod branches;
pub mod build;
pub mod coalescing;
pub mod commute;
pub mod constants;
pub mod copies;
pub mod guessing;
pub mod memory;
pub mod moves;
pub mod old_names;
pub mod remat;
pub mod reserved;
pub mod spelling;
pub mod spills;
pub mod stack_pointer;
pub mod threads;
pub mod three_address;
pub mod values;
pub mod vector_comments;
mod x86_address;
pub mod zeroing;

use crate::meaning::Convention;
use crate::mir::Function;
use crate::targets::{Arch, Target};
use meanings::Meanings;

/// A target's hooks, named after those of LLVM's `TargetInstrInfo` and `TargetRegisterInfo`.
/// Every default works from the tables alone.
pub trait Isa: Sync {
    /// Says what the target's own opcodes compute. A row for `COPY` takes the place of the plain
    /// move of bits, unless it does nothing.
    fn define_meanings(&self, _table: &mut Meanings) {}

    fn convention(&self, function: &Function) -> Convention {
        Convention::new(if function.subtarget.triple.is_64_bit() { 64 } else { 32 })
    }
}

pub fn of(target: &Target) -> &'static dyn Isa {
    match target.arch {
        Arch::AArch64 => &aarch64::AArch64,
        Arch::Amdgpu => &amdgpu::Amdgpu,
        Arch::Arm => &arm::Arm,
        Arch::Hexagon => &hexagon::Hexagon,
        Arch::PowerPc => &powerpc::PowerPc,
        Arch::RiscV => &riscv::RiscV,
        Arch::SystemZ => &systemz::SystemZ,
        Arch::X86 => &x86::X86,
    }
}
