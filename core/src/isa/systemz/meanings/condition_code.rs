//! The condition code, a number from 0 to 3, and the masks that test it.

use crate::meaning::{Context, Value, constant};

pub fn get(m: &Context) -> Value {
    m.field("cc", 0, 2)
}

pub fn set(m: &Context, code: Value) {
    m.set("cc", code.zext(32));
}

/// 0 if equal, 1 if `a` is less, 2 if it is greater.
pub fn of_comparison(a: Value, b: Value, is_signed: bool) -> Value {
    a.lt(b, is_signed).concat(a.gt(b, is_signed))
}

pub fn of_sign(value: Value) -> Value {
    of_comparison(value, constant(0, value.bits()), true)
}

/// The same, but 3 on overflow.
pub fn of_signed(result: Value, overflow: Value) -> Value {
    of_sign(result) | overflow.sext(2)
}

/// Bit 0 is set unless the result is zero, and bit 1 by a carry or by the lack of a borrow.
pub fn of_logical(result: Value, carry: Value) -> Value {
    result.ne(0).concat(carry)
}

pub fn of_bits(result: Value) -> Value {
    result.ne(0).zext(2)
}

/// Whether the mask at `position` accepts `code`: 8 stands for code 0, and 1 for code 3.
pub fn accepts(m: &Context, position: usize, code: Value) -> Value {
    let (low, high) = (code.bit(0), code.bit(1));
    let inversion = m.imm(position) >> 3 & 1;
    let holds = match (m.imm(position) ^ -inversion) & 7 {
        0 => constant(0, 1),
        1 => low & high,
        2 => !low & high,
        3 => high,
        4 => low & !high,
        5 => low,
        6 => low ^ high,
        _ => low | high,
    };
    holds ^ inversion
}

/// The operand at `position` lists the codes that can occur, which the machine never sees. The
/// mask follows it.
pub fn holds(m: &Context, position: usize) -> Value {
    accepts(m, position + 1, get(m))
}
