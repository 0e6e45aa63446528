//! AArch64.

use super::Isa;

pub struct AArch64;

impl Isa for AArch64 {}
