//! PowerPC.

use super::Isa;

pub struct PowerPc;

impl Isa for PowerPc {}
