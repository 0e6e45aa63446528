//! LoongArch's opcode families.

use crate::isa::families::{Family, families};

families! {
    LoongArch;
    /// With the zero register or the immediate 0, each is as cheap as a move.
    IMMEDIATE_OPERATIONS: Family = "ADDI_D ORI XORI";
    /// Atomic operations that are also a barrier.
    BARRIERS: Family = "AM*__DB_*";
}
