//! What GlobalISel's generic opcodes compute, by their types.

use crate::isa::meanings::Meanings;

pub fn define(_table: &mut Meanings) {}
