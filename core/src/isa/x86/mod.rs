//! X86.

use super::Isa;

pub struct X86;

impl Isa for X86 {}
