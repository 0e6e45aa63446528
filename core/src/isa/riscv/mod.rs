//! RISC-V.

use super::Isa;

pub struct RiscV;

impl Isa for RiscV {}
