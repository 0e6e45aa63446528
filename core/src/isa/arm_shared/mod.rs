//! What the meanings of ARM and AArch64 have in common: flags, floating point and Advanced SIMD.

pub mod flags;
pub mod float;
pub mod lanes;
pub mod permute;

use std::ops::RangeInclusive;

use crate::meaning::{Context, Value, constant, undefined};

/// The condition `al`. Those below it come in pairs of opposites.
pub const ALWAYS: i64 = 14;

/// An offset from the operand `base`, within `range`. Frame lowering fits any offset to a stack object.
pub fn offset(m: &Context, base: usize, position: usize, range: RangeInclusive<i64>) -> i64 {
    let any = i32::MIN.into()..=i32::MAX.into();
    m.imm_within(position, if m.is_stack_object(base) { any } else { range })
}

/// The lane of `bits` bits that an immediate picks from a register of `width` bits.
pub fn lane_offset(m: &Context, position: usize, bits: u32, width: u32) -> u32 {
    m.imm_within(position, 0..=i64::from(width / bits) - 1) as u32 * bits
}

/// The address of the block at `index` in the operand's jump table, however entries are encoded.
pub fn jump_table_entry(m: &Context, position: usize, index: Value) -> Value {
    let outside = undefined(m.convention.pointer_bits);
    let entries = (0..).zip(m.jump_table(position));
    entries.fold(outside, |rest, (at, block): (i64, _)| index.eq(at).select(block, rest))
}

/// Division by zero gives zero.
pub fn divide(a: Value, b: Value, is_signed: bool) -> Value {
    b.eq(0).select(constant(0, a.bits()), a.div(b, is_signed))
}
