//! Advanced SIMD's integer operations on one lane. The last argument says whether it is signed.
//!
//! Saturation also sets the sticky QC flag. LLVM does not keep that, so neither do these.

use crate::meaning::{Value, constant};

pub type Lane = fn(Value, Value, bool) -> Value;

pub const ADD: Lane = |a, b, _| a + b;
pub const SUBTRACT: Lane = |a, b, _| a - b;
pub const MULTIPLY: Lane = |a, b, _| a * b;
pub const MINIMUM: Lane = |a, b, is_signed| a.min(b, is_signed);
pub const MAXIMUM: Lane = |a, b, is_signed| a.max(b, is_signed);
pub const DISTANCE: Lane = |a, b, is_signed| a.lt(b, is_signed).select(b - a, a - b);
pub const EQUAL: Lane = |a, b, _| a.eq(b).sext(a.bits());
pub const GREATER: Lane = |a, b, is_signed| a.gt(b, is_signed).sext(a.bits());
pub const GREATER_OR_EQUAL: Lane = |a, b, is_signed| (!a.lt(b, is_signed)).sext(a.bits());
pub const LESS: Lane = |a, b, is_signed| GREATER(b, a, is_signed);
pub const LESS_OR_EQUAL: Lane = |a, b, is_signed| GREATER_OR_EQUAL(b, a, is_signed);
pub const TEST: Lane = |a, b, _| (a & b).ne(0).sext(a.bits());

pub const HALVING_ADD: Lane = |a, b, s| (roomy(a, s) + roomy(b, s)).slice(1, a.bits());
pub const ROUNDING_HALVING_ADD: Lane = |a, b, s| (roomy(a, s) + roomy(b, s) + 1).slice(1, a.bits());
pub const HALVING_SUBTRACT: Lane = |a, b, s| (roomy(a, s) - roomy(b, s)).slice(1, a.bits());
pub const SATURATING_ADD: Lane = |a, b, s| (roomy(a, s) + roomy(b, s)).saturate(a.bits(), s);
pub const SATURATING_SUBTRACT: Lane = |a, b, s| (roomy(a, s) - roomy(b, s)).saturate(a.bits(), s);
/// Of lanes that are already widened.
pub const DOUBLING_MULTIPLY: Lane = |a, b, _| SATURATING_ADD(a * b, a * b, true);
pub const DOUBLING_MULTIPLY_HIGH: Lane = |a, b, _| doubled_high(a, b, 0);
pub const ROUNDING_DOUBLING_MULTIPLY_HIGH: Lane = |a, b, _| doubled_high(a, b, 1);
/// Of the low bytes.
pub const POLYNOMIAL_MULTIPLY: Lane = |a, b, _| {
    let terms =
        (0..8).map(|bit| (a.low(8).zext(a.bits()) << i64::from(bit)) & b.bit(bit).sext(a.bits()));
    terms.fold(constant(0, a.bits()), |sum, term| sum ^ term)
};

pub const SHIFT_LEFT: Lane = |a, amount, _| a << amount;
pub const SHIFT_RIGHT: Lane = |a, amount, s| if s { a.ashr(amount) } else { a >> amount };
/// The amount is at least 1.
pub const ROUNDING_SHIFT_RIGHT: Lane =
    |a, amount, s| (roomy(a, s).ashr(amount - 1) + 1).slice(1, a.bits());
pub const SATURATING_SHIFT_LEFT: Lane = |a, amount, is_signed| {
    let bound = match is_signed {
        true => (!a.sign()).sext(a.bits() - 1).concat(a.sign()),
        false => constant(-1, a.bits()),
    };
    SHIFT_RIGHT(a << amount, amount, is_signed).eq(a).select(a << amount, bound)
};
/// Of a signed lane, to an unsigned one.
pub const SATURATING_SHIFT_LEFT_UNSIGNED: Lane =
    |a, amount, _| a.sign().select(constant(0, a.bits()), SATURATING_SHIFT_LEFT(a, amount, false));

/// This and the next three shift by the low byte of `b`, to the right if that is negative.
pub const SHIFT: Lane = |a, b, s| either_way(a, b, s, SHIFT_LEFT, SHIFT_RIGHT);
pub const ROUNDING_SHIFT: Lane = |a, b, s| either_way(a, b, s, SHIFT_LEFT, ROUNDING_SHIFT_RIGHT);
pub const SATURATING_SHIFT: Lane =
    |a, b, s| either_way(a, b, s, SATURATING_SHIFT_LEFT, SHIFT_RIGHT);
pub const SATURATING_ROUNDING_SHIFT: Lane =
    |a, b, s| either_way(a, b, s, SATURATING_SHIFT_LEFT, ROUNDING_SHIFT_RIGHT);

pub type Unary = fn(Value) -> Value;

pub const NEGATE: Unary = |a| -a;
pub const SATURATING_NEGATE: Unary = |a| (-roomy(a, true)).saturate(a.bits(), true);
pub const SATURATING_ABSOLUTE: Unary = |a| roomy(a, true).abs().saturate(a.bits(), true);
pub const LEADING_SIGN_BITS: Unary = |a| (a ^ a.sign().sext(a.bits())).leading_zeros() - 1;

/// From a lane to one half as wide.
pub type Narrow = fn(Value, bool) -> Value;

pub const TRUNCATE: Narrow = |a, _| a.low(a.bits() / 2);
pub const HIGH_HALF: Narrow = |a, _| a.high(a.bits() / 2);
pub const ROUNDED_HIGH_HALF: Narrow = |a, _| (a + (1 << (a.bits() / 2 - 1))).high(a.bits() / 2);
pub const SATURATE: Narrow = |a, s| roomy(a, s).saturate(a.bits() / 2, s);
pub const SATURATE_UNSIGNED: Narrow = |a, _| a.saturate(a.bits() / 2, false);

/// With room for a carry and a sign.
fn roomy(a: Value, is_signed: bool) -> Value {
    a.extend(a.bits() + 2, is_signed)
}

fn doubled_high(a: Value, b: Value, rounding: i64) -> Value {
    let product = a.mul_wide(b, true) + (rounding << (a.bits() - 2));
    product.high(a.bits() + 1).saturate(a.bits(), true)
}

fn either_way(a: Value, b: Value, is_signed: bool, left: Lane, right: Lane) -> Value {
    let amount = b.low(8);
    amount.sign().select(right(a, -amount, is_signed), left(a, amount, is_signed))
}

/// `source` shifted left, or right if `amount` is negative, over the bits of `old`.
pub fn shift_and_insert(old: Value, source: Value, amount: i64) -> Value {
    let kept = old.bits().saturating_sub(amount.unsigned_abs() as u32);
    match amount {
        _ if kept == 0 => old,
        0.. => old.insert(old.bits() - kept, source.low(kept)),
        _ => old.insert(0, source.high(kept)),
    }
}

/// Bit by bit, `mask ? if_set : if_clear`.
pub fn select_bits(mask: Value, if_set: Value, if_clear: Value) -> Value {
    mask & if_set | !mask & if_clear
}

/// Each lane of `bits` bits made twice as wide.
pub fn widen(vector: Value, bits: u32, is_signed: bool) -> Value {
    vector.map_lanes(bits, |lane| lane.extend(2 * bits, is_signed))
}

/// One result for each two neighbouring lanes.
pub fn pairwise(vector: Value, bits: u32, each: impl Fn(Value, Value) -> Value) -> Value {
    vector.map_lanes(2 * bits, |pair| each(pair.low(bits), pair.high(bits)))
}

pub fn add_pairs_long(vector: Value, bits: u32, is_signed: bool) -> Value {
    pairwise(widen(vector, bits, is_signed), 2 * bits, |a, b| a + b)
}

/// Combines all lanes as a balanced tree, which is the order that matters to floats.
pub fn reduce(mut vector: Value, bits: u32, each: impl Fn(Value, Value) -> Value) -> Value {
    for _ in 0..(vector.bits() / bits).max(1).ilog2() {
        vector = pairwise(vector, bits, &each);
    }
    vector
}

/// Adds to each word of `sums` the products of four bytes. Each side is signed or not.
pub fn dot_product(sums: Value, a: (Value, bool), b: (Value, bool)) -> Value {
    let words = sums.lanes(32).zip(a.0.lanes(32).zip(b.0.lanes(32)));
    Value::join(words.map(|(sum, (left, right))| {
        let bytes = left.lanes(8).zip(right.lanes(8));
        bytes.fold(sum, |sum, (x, y)| sum + x.extend(32, a.1) * y.extend(32, b.1))
    }))
}
