//! Floating-point steps that several targets' meanings share.

use crate::meaning::{Context, Float, Value, constant};

/// An operation that the rounding mode does not change.
pub fn unrounded(m: &Context, operation: Float, inputs: &[Value], bits: u32) -> Value {
    m.float(operation, inputs, constant(0, 1), bits)
}

pub fn with_sign(value: Value, sign: Value) -> Value {
    value.insert(value.bits() - 1, sign)
}

pub fn negated(value: Value) -> Value {
    with_sign(value, !value.sign())
}

pub fn negated_if(value: Value, is_negated: bool) -> Value {
    if is_negated { negated(value) } else { value }
}

/// Whether the relation of `a` to `b` is one of those that count: unordered, equal, less.
pub fn is_related(m: &Context, a: Value, b: Value, counts: [bool; 3]) -> Value {
    let relations = [Float::Unordered, Float::Equal, Float::Less].into_iter().zip(counts);
    let counted = relations.filter(|relation| relation.1);
    counted.fold(constant(0, 1), |any, (test, _)| any | unrounded(m, test, &[a, b], 1))
}
