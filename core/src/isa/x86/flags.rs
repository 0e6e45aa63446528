//! The fields of X86's `TSFlags` that the tables keep. LLVM's `X86II` defines them.

use crate::targets::OpcodeInfo;

const ENCODING: u64 = 3 << 29;
const EVEX_K: u64 = 1 << 41;
const EVEX_B: u64 = 1 << 44;

/// Whether the encoding is none of VEX, XOP and EVEX.
pub fn is_legacy(info: OpcodeInfo) -> bool {
    info.target_flags() & ENCODING == 0
}

pub fn is_evex(info: OpcodeInfo) -> bool {
    info.target_flags() & ENCODING == ENCODING
}

pub fn is_masked(info: OpcodeInfo) -> bool {
    info.target_flags() & EVEX_K != 0
}

/// Of a form with a memory operand. In APX's integer forms, the bit means a new destination.
pub fn is_broadcast(info: OpcodeInfo) -> bool {
    info.target_flags() & EVEX_B != 0
}
