//! The flags N, Z, C and V. They are bits 31 to 28 of their register, as MRS and MSR see them.

use crate::meaning::{Context, Place, Value, constant};

pub const OFFSET: u32 = 28;

#[derive(Clone, Copy)]
pub struct Flags {
    pub n: Value,
    pub z: Value,
    pub c: Value,
    pub v: Value,
}

impl Flags {
    pub fn read(m: &Context, place: impl Place) -> Self {
        Self::unpack(m.field(place, OFFSET, 4))
    }

    pub fn unpack(bits: Value) -> Self {
        Self { n: bits.bit(3), z: bits.bit(2), c: bits.bit(1), v: bits.bit(0) }
    }

    pub fn packed(self) -> Value {
        Value::join([self.v, self.c, self.z, self.n])
    }

    /// N and Z describe `result`, and the others are clear.
    pub fn of(result: Value) -> Self {
        Self { n: result.sign(), z: result.eq(0), c: constant(0, 1), v: constant(0, 1) }
    }

    pub fn or_else(self, condition: Value, other: Self) -> Self {
        let pairs = self.packed().lanes(1).zip(other.packed().lanes(1));
        Self::unpack(Value::join(pairs.map(|(a, b)| condition.select(a, b))))
    }

    /// Whether the condition with this code holds: EQ, NE, HS, LO, MI, PL, VS, VC, HI, LS, GE, LT,
    /// GT, LE, and twice AL.
    pub fn hold(self, code: i64) -> Value {
        let Self { n, z, c, v } = self;
        let (test, is_inverted) = match code >> 1 {
            0 => (z, false),
            1 => (c, false),
            2 => (n, false),
            3 => (v, false),
            4 => (c & !z, false),
            5 => (n ^ v, true),
            6 => (z | (n ^ v), true),
            _ => return constant(1, 1),
        };
        if is_inverted == (code & 1 == 1) { test } else { !test }
    }
}

pub fn add(a: Value, b: Value, carry: Option<Value>) -> (Value, Flags) {
    let [sum, c, v] = a.add_with_carry(b, carry.unwrap_or(constant(0, 1)));
    (sum, Flags { c, v, ..Flags::of(sum) })
}

/// C is clear after a borrow.
pub fn subtract(a: Value, b: Value, carry: Option<Value>) -> (Value, Flags) {
    let [difference, borrow, v] = a.sub_with_borrow(b, carry.map_or(constant(0, 1), |it| !it));
    let z = if carry.is_some() { difference.eq(0) } else { a.eq(b) };
    (difference, Flags { n: difference.sign(), z, c: !borrow, v })
}
