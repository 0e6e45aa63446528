//! The bits of AMDGPU's `TSFlags` that say what kind an opcode is: LLVM's `SIInstrFlags`.

use crate::targets::OpcodeInfo;

pub const SALU: u64 = 1;
pub const VALU: u64 = 1 << 1;
pub const MUBUF: u64 = 1 << 17;
pub const MTBUF: u64 = 1 << 18;
pub const SMRD: u64 = 1 << 19;
/// `MIMG`, `VIMAGE` and `VSAMPLE`.
pub const IMAGE: u64 = 7 << 20;
pub const FLAT: u64 = 1 << 24;
pub const DS: u64 = 1 << 25;
pub const FLAT_GLOBAL: u64 = 1 << 51;
pub const FLAT_SCRATCH: u64 = 1 << 56;

pub fn has_any(info: OpcodeInfo, flags: u64) -> bool {
    info.target_flags() & flags != 0
}

/// Whether it moves data straight between shared memory and another.
pub fn is_lds_dma(info: OpcodeInfo) -> bool {
    has_any(info, VALU) && has_any(info, MUBUF | FLAT)
}
