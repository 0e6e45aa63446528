//! Floating-point operations on one element, for the scalar and the vector instructions alike.

use super::flags::Flags;
use crate::meaning::{Context, Float, Value, constant};

/// A floating-point unit in some mode.
#[derive(Clone, Copy)]
pub struct Unit<'a> {
    pub m: &'a Context<'a>,
    pub mode: Value,
}

pub type Unary = fn(Unit, Value) -> Value;
pub type Binary = fn(Unit, Value, Value) -> Value;

/// By the letter that ends FRINT and VRINT.
pub const ROUNDINGS: [(char, Float); 5] = [
    ('A', Float::RoundTiesAway),
    ('M', Float::Floor),
    ('N', Float::RoundTiesEven),
    ('P', Float::Ceil),
    ('Z', Float::Truncate),
];

impl Unit<'_> {
    pub fn exact(self, operation: Float, inputs: &[Value]) -> Value {
        self.m.float(operation, inputs, self.mode, inputs[0].bits())
    }

    pub fn convert(self, operation: Float, input: Value, bits: u32) -> Value {
        self.m.float(operation, &[input], self.mode, bits)
    }

    pub fn named(self, name: &str, input: Value) -> Value {
        self.m.operator(name, &[input, self.mode], input.bits())
    }

    pub fn commutative(self, name: &str, a: Value, b: Value) -> Value {
        self.m.commutative(name, &[a, b, self.mode], a.bits())
    }

    pub fn float_to_integer(self, rounding: Float, a: Value, bits: u32, is_signed: bool) -> Value {
        let whole = if rounding == Float::Truncate { a } else { self.exact(rounding, &[a]) };
        self.convert(if is_signed { Float::ToSigned } else { Float::ToUnsigned }, whole, bits)
    }

    pub fn integer_to_float(self, a: Value, bits: u32, is_signed: bool) -> Value {
        self.convert(if is_signed { Float::FromSigned } else { Float::FromUnsigned }, a, bits)
    }

    fn test(self, operation: Float, a: Value, b: Value) -> Value {
        self.m.float(operation, &[a, b], self.mode, 1)
    }

    pub fn compare(self, a: Value, b: Value) -> Flags {
        let [n, z, v] = [Float::Less, Float::Equal, Float::Unordered].map(|it| self.test(it, a, b));
        Flags { n, z, c: !n, v }
    }
}

pub fn add(unit: Unit, a: Value, b: Value) -> Value {
    unit.exact(Float::Add, &[a, b])
}

pub fn subtract(unit: Unit, a: Value, b: Value) -> Value {
    unit.exact(Float::Sub, &[a, b])
}

pub fn multiply(unit: Unit, a: Value, b: Value) -> Value {
    unit.exact(Float::Mul, &[a, b])
}

pub fn divide(unit: Unit, a: Value, b: Value) -> Value {
    unit.exact(Float::Div, &[a, b])
}

pub fn round_in_mode(unit: Unit, a: Value) -> Value {
    unit.mode.eq(0).select(unit.exact(Float::RoundTiesEven, &[a]), unit.named("frint", a))
}

pub fn equal(unit: Unit, a: Value, b: Value) -> Value {
    unit.test(Float::Equal, a, b).sext(a.bits())
}

pub fn greater(unit: Unit, a: Value, b: Value) -> Value {
    unit.test(Float::Less, b, a).sext(a.bits())
}

pub fn greater_or_equal(unit: Unit, a: Value, b: Value) -> Value {
    (unit.test(Float::Less, b, a) | unit.test(Float::Equal, a, b)).sext(a.bits())
}

pub fn negate(a: Value) -> Value {
    a.low(a.bits() - 1).concat(!a.sign())
}

pub fn negate_if(is_negated: bool, a: Value) -> Value {
    if is_negated { negate(a) } else { a }
}

pub fn magnitude(a: Value) -> Value {
    a.low(a.bits() - 1).zext(a.bits())
}

/// The float that an 8-bit immediate encodes: a sign, three bits of exponent and four of fraction.
pub fn expand_immediate(encoded: i64, bits: u32) -> Value {
    let exponent_bits = match bits {
        16 => 5,
        32 => 8,
        _ => 11,
    };
    let encoded = constant(encoded, 8);
    Value::join([
        constant(0, bits - exponent_bits - 5),
        encoded.low(6),
        encoded.bit(6).sext(exponent_bits - 3),
        !encoded.bit(6),
        encoded.sign(),
    ])
}
