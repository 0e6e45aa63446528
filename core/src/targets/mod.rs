//! What LLVM knows about a target, read from the tables in `core/data/`.
//!
//! A [`Target`] holds what every CPU shares. A [`Subtarget`] adds what a triple, a CPU and
//! features decide. `tools/extract` writes the tables.

mod blob;
mod classes;
mod covering;
mod joining;
mod lane_layout;
mod lanes;
mod opcodes;
mod registers;
mod subtarget;
mod table_file;
mod triple;

use std::sync::OnceLock;

pub use blob::DamagedTables;
pub use classes::RegClass;
pub use covering::Overlap;
pub use joining::JoinedClass;
pub use lane_layout::LaneLayout;
pub use lanes::{LaneMask, SubIndex};
pub use opcodes::{Opcode, OpcodeInfo, OpcodeTrait, OperandInfo, Relation};
pub use registers::{NamedMask, PhysReg, RegSet, RegUnit};
pub use subtarget::{SpillOperand, SpillTemplate, Subtarget};
#[cfg(feature = "session")]
pub use triple::OFFERED_TRIPLES;
pub use triple::{Arch, EXAMPLE_TRIPLE, MACHINE_NAMES, Triple};

use blob::Blob;

/// The tables of one target. They are loaded once and never freed, so the IR can refer to them.
pub struct Target {
    pub arch: Arch,
    registers: registers::RegisterTables,
    indexes: lanes::IndexTables,
    classes: classes::ClassTables,
    opcodes: opcodes::OpcodeTables,
    subtargets: subtarget::SubtargetTables,
}

static LOADED: [OnceLock<Target>; Arch::ALL.len()] = [const { OnceLock::new() }; Arch::ALL.len()];

impl Target {
    /// The target's tables, if they are built in or the host has installed them.
    pub fn get(arch: Arch) -> Option<&'static Target> {
        let slot = &LOADED[arch as usize];
        slot.get().or_else(|| Self::load(arch, &Blob::open(embedded(arch)?).ok()?).ok())
    }

    /// Takes a file of `core/data/`.
    pub fn install(arch: Arch, file: &[u8]) -> Result<&'static Target, DamagedTables> {
        Self::load(arch, &Blob::unpack(file)?)
    }

    fn load(arch: Arch, blob: &Blob) -> Result<&'static Target, DamagedTables> {
        let target = Target {
            arch,
            registers: registers::RegisterTables::load(blob)?,
            indexes: lanes::IndexTables::load(blob)?,
            classes: classes::ClassTables::load(blob)?,
            opcodes: opcodes::OpcodeTables::load(blob)?,
            subtargets: subtarget::SubtargetTables::load(blob)?,
        };
        Ok(LOADED[arch as usize].get_or_init(|| target))
    }
}

#[cfg(feature = "embedded-tables")]
fn embedded(arch: Arch) -> Option<&'static [u8]> {
    Some(match arch {
        Arch::Amdgpu => include_bytes!(concat!(env!("OUT_DIR"), "/amdgpu.bin")),
        Arch::X86 => include_bytes!(concat!(env!("OUT_DIR"), "/x86.bin")),
        Arch::Hexagon => include_bytes!(concat!(env!("OUT_DIR"), "/hexagon.bin")),
        Arch::AArch64 => include_bytes!(concat!(env!("OUT_DIR"), "/aarch64.bin")),
        Arch::RiscV => include_bytes!(concat!(env!("OUT_DIR"), "/riscv.bin")),
        Arch::Arm => include_bytes!(concat!(env!("OUT_DIR"), "/arm.bin")),
        Arch::PowerPc => include_bytes!(concat!(env!("OUT_DIR"), "/powerpc.bin")),
        Arch::SystemZ => include_bytes!(concat!(env!("OUT_DIR"), "/systemz.bin")),
    })
}

#[cfg(not(feature = "embedded-tables"))]
fn embedded(_: Arch) -> Option<&'static [u8]> {
    None
}

#[cfg(test)]
mod tests;
