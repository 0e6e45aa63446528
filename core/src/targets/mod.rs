//! What LLVM knows about a target, read from the tables in `core/data/`.
//!
//! A [`Target`] holds what every CPU shares. A [`Subtarget`] adds what a triple, a CPU and
//! features decide. `tools/extract` writes the tables.

mod arch;
mod blob;
mod classes;
mod covering;
mod data_layout;
mod inheritance;
mod joining;
mod lane_layout;
mod lanes;
mod opcodes;
mod own;
mod registers;
pub mod stems;
mod subtarget;
mod table_file;
mod triple;
mod validation;

use std::sync::OnceLock;

use lanescope_protocol::tables::Header;

pub use arch::Arch;
pub use classes::RegClass;
pub use covering::Overlap;
pub use data_layout::DataLayout;
pub use joining::JoinedClass;
pub use lane_layout::LaneLayout;
pub use lanes::{LaneMask, SubIndex};
pub use opcodes::{Opcode, OpcodeInfo, OpcodeTrait, OperandInfo, Relation};
pub use own::OwnTables;
pub use registers::{NamedMask, PhysReg, RegSet, RegUnit};
pub use subtarget::{SpillOperand, SpillTemplate, Subtarget};
pub use triple::Triple;

use blob::{Blob, Loaded};

/// The tables of one target. They are loaded once and never freed, so the IR can refer to them.
pub struct Target {
    pub arch: Arch,
    /// Of the user's own tables.
    own: Option<&'static Header>,
    registers: registers::RegisterTables,
    indexes: lanes::IndexTables,
    classes: classes::ClassTables,
    opcodes: opcodes::OpcodeTables,
    subtargets: subtarget::SubtargetTables,
}

static LOADED: [OnceLock<Target>; Arch::ALL.len()] = [const { OnceLock::new() }; Arch::ALL.len()];

impl Target {
    /// LLVM 22's tables, if they are built in or the host has installed them.
    pub fn get(arch: Arch) -> Option<&'static Target> {
        let slot = LOADED.get(arch as usize)?;
        slot.get().or_else(|| {
            let target = Self::load(arch, &Blob::open(arch.embedded_tables()?).ok()?).ok()?;
            Some(slot.get_or_init(|| target))
        })
    }

    /// Takes a file of `core/data/`.
    pub fn install(arch: Arch, file: &[u8]) -> Loaded<&'static Target> {
        let target = Self::load(arch, &Blob::unpack(Header::parse(file)?.1)?)?;
        Ok(LOADED[arch as usize].get_or_init(|| target))
    }

    fn load(arch: Arch, blob: &Blob) -> Loaded<Self> {
        Ok(Target {
            arch,
            own: None,
            registers: registers::RegisterTables::load(blob)?,
            indexes: lanes::IndexTables::load(blob)?,
            classes: classes::ClassTables::load(blob)?,
            opcodes: opcodes::OpcodeTables::load(blob)?,
            subtargets: subtarget::SubtargetTables::load(blob)?,
        })
    }

    /// The LLVM that the tables come from, for messages.
    pub fn llvm(&self) -> String {
        format!("LLVM {}", self.own.map_or("22", |own| &own.llvm_version))
    }
}

/// Two LLVMs' tables for one architecture are two targets.
impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[cfg(test)]
mod tests;
