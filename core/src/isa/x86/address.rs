//! The operands with which an X86 instruction names memory.

use crate::targets::{Opcode, OperandInfo, Target};

/// Base, scale, index, displacement and segment.
pub const OPERANDS: usize = 5;

pub fn is_part(operand: OperandInfo) -> bool {
    const MEMORY_KIND: u8 = 3;
    operand.kind() == MEMORY_KIND
}

/// The position of the base.
pub fn position(target: &'static Target, opcode: Opcode) -> Option<usize> {
    target.info(opcode).operands().position(is_part)
}
