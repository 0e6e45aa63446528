//! SystemZ.

use super::Isa;

pub struct SystemZ;

impl Isa for SystemZ {}
