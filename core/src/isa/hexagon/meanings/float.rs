//! Scalar floating point. Of `$usr`, only the rounding mode is modelled.

use super::predicates::set_predicate;
use super::{operand, word};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, Value, constant};

const FORMATS: [(&str, u32); 2] = [("sf", 32), ("df", 64)];
const INTEGERS: [(&str, u32, bool); 4] =
    [("w", 32, true), ("uw", 32, false), ("d", 64, true), ("ud", 64, false)];

/// Where the rounding mode lies in `$usr`.
const ROUNDING_OFFSET: u32 = 22;

fn rounded(m: &Context, operation: Float, inputs: &[Value], bits: u32) -> Value {
    m.float(operation, inputs, rounding_mode(m), bits)
}

/// The default, unless the function itself moves a value into `$usr`.
fn rounding_mode(m: &Context) -> Value {
    let (function, usr) = (m.function, m.target().reg_named("usr"));
    let is_usr = |reg| usr.is_some_and(|usr| m.target().reg_contains(reg, usr));
    let mut defs = function.all_insts().filter_map(|inst| function[inst].reg(0));
    match defs.any(|it| it.is_def() && !it.is_implicit() && it.reg.phys().is_some_and(is_usr)) {
        true => m.field("usr", ROUNDING_OFFSET, 2),
        false => constant(0, 2),
    }
}

fn test(m: &Context, operation: Float, a: Value, b: Value) -> Value {
    m.float(operation, &[a, b], constant(0, 2), 1)
}

type Compare = fn(&Context, Value, Value) -> Value;

const COMPARES: [(&str, Compare); 4] = [
    ("eq", |m, a, b| test(m, Float::Equal, a, b)),
    ("gt", |m, a, b| test(m, Float::Less, b, a)),
    ("ge", |m, a, b| test(m, Float::Less, b, a) | test(m, Float::Equal, a, b)),
    ("uo", |m, a, b| test(m, Float::Unordered, a, b)),
];

pub fn define(table: &mut Meanings) {
    for (format, bits) in FORMATS {
        let inputs = move |m: &Context| [1, 2].map(|position| operand(m, position, bits));
        for (name, operation) in [("add", Float::Add), ("sub", Float::Sub), ("mpy", Float::Mul)] {
            table.add(format!("F2_{format}{name}"), move |m| {
                m.set(0, rounded(m, operation, &inputs(m), bits));
            });
        }
        for (name, operation) in [("min", Float::MinimumNumber), ("max", Float::MaximumNumber)] {
            table.add(format!("F2_{format}{name}"), move |m| {
                m.set(0, m.float(operation, &inputs(m), constant(0, 2), bits));
            });
        }
        for (name, compare) in COMPARES {
            table.add(format!("F2_{format}cmp{name}"), move |m| {
                let [a, b] = inputs(m);
                set_predicate(m, 0, compare(m, a, b));
            });
        }
        for (other, from) in FORMATS {
            table.add(format!("F2_conv_{other}2{format}"), move |m| {
                m.set(0, rounded(m, Float::Convert, &[operand(m, 1, from)], bits));
            });
        }
        for (integer, width, is_signed) in INTEGERS {
            let [from, to] = match is_signed {
                true => [Float::FromSigned, Float::ToSigned],
                false => [Float::FromUnsigned, Float::ToUnsigned],
            };
            table.add(format!("F2_conv_{integer}2{format}"), move |m| {
                m.set(0, rounded(m, from, &[operand(m, 1, width)], bits));
            });
            // A NaN gives all ones.
            table.add(format!("F2_conv_{format}2{integer}_chop"), move |m| {
                let value = operand(m, 1, bits);
                let whole = m.float(to, &[value], constant(0, 2), width);
                m.set(
                    0,
                    test(m, Float::Unordered, value, value).select(constant(-1, width), whole),
                );
            });
        }
    }
    for (name, sign) in [("F2_sffma", 0), ("F2_sffms", 1 << 31)] {
        table.add(name, move |m| {
            let inputs = [word(m, 2) ^ sign, word(m, 3), word(m, 1)];
            m.set(0, rounded(m, Float::MulAdd, &inputs, 32));
        });
    }
}
