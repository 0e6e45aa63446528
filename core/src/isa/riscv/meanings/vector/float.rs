//! Floating point, by the scalar operations on each element.

use super::super::float::{
    Binary, ROUNDED, UNROUNDED, from_integer, is_at_most, is_equal, is_less, multiply_add,
    rounding_mode, to_integer, unrounded,
};
use super::integer::reduce;
use super::{Pseudo, add};
use crate::isa::ieee::negated_if;
use crate::isa::meanings::Meanings;
use crate::meaning::{Float, Value, constant};

const SECOND: &str = "{V,FPR{16,32,64}}";

const COMPARES: [(&str, Binary); 6] = [
    ("EQ", is_equal),
    ("NE", |m, a, b| !is_equal(m, a, b)),
    ("LT", is_less),
    ("LE", is_at_most),
    ("GT", |m, a, b| is_less(m, b, a)),
    ("GE", |m, a, b| is_at_most(m, b, a)),
];

/// The form that adds to the old destination, the one that multiplies it, and whether they negate
/// the product and the addend.
const FUSED: [(&str, &str, bool, bool); 4] = [
    ("MACC", "MADD", false, false),
    ("MSAC", "MSUB", false, true),
    ("NMSAC", "NMSUB", true, false),
    ("NMACC", "NMADD", true, true),
];

/// A static mode is in the operand until a write of `$frm` is inserted for it.
fn mode(v: &Pseudo) -> Value {
    if v.lists("frm") { v.m.field("frm", 0, 3) } else { rounding_mode(v.m, v.end) }
}

fn widened(v: &Pseudo, value: Value, bits: u32) -> Value {
    if value.bits() == bits { value } else { unrounded(v.m, Float::Convert, &[value], bits) }
}

fn rounded(v: &Pseudo, operation: Float, inputs: [Value; 2], bits: u32) -> Value {
    v.m.float(operation, &inputs.map(|input| widened(v, input, bits)), mode(v), bits)
}

pub fn define(table: &mut Meanings) {
    for (name, operation) in ROUNDED {
        for (prefix, factor) in [("F", 1), ("FW", 2)] {
            add(table, &format!("{prefix}{name}_{{V,W}}{SECOND}"), move |v| {
                v.write(&mut |i| rounded(v, operation, [v.a(i), v.b(i)], factor * v.sew));
            });
        }
        add(table, &format!("FR{name}_V{SECOND}"), move |v| {
            v.write(&mut |i| rounded(v, operation, [v.b(i), v.a(i)], v.sew));
        });
    }
    for (prefix, rows) in [("F", &UNROUNDED[..]), ("MF", &COMPARES)] {
        for &(name, result) in rows {
            add(table, &format!("{prefix}{name}_V{SECOND}"), move |v| {
                v.write(&mut |i| result(v.m, v.a(i), v.b(i)));
            });
            add(table, &format!("{prefix}RED{name}_VS"), move |v| {
                reduce(v, v.sew, &|a, b| result(v.m, a, b));
            });
        }
    }
    for (accumulating, multiplying, negates_product, negates_addend) in FUSED {
        for (prefix, name, factor) in
            [("F", accumulating, 1), ("FW", accumulating, 2), ("F", multiplying, 1)]
        {
            let multiplies_old = name == multiplying;
            add(table, &format!("{prefix}{name}_V{SECOND}"), move |v| {
                let bits = factor * v.sew;
                v.write(&mut |i| {
                    let [a, b] =
                        [v.source(2, i), v.element(3, i, v.sew)].map(|it| widened(v, it, bits));
                    let old = v.element(1, i, bits);
                    let (b, addend) = if multiplies_old { (old, b) } else { (b, old) };
                    let addend = negated_if(addend, negates_addend);
                    multiply_add(v.m, [a, b], negates_product, addend, mode(v))
                });
            });
        }
    }
    for (name, factor) in [("FREDOSUM_VS", 1), ("FWREDOSUM_VS", 2)] {
        add(table, name, move |v| {
            reduce(v, factor * v.sew, &|sum, it| rounded(v, Float::Add, [sum, it], sum.bits()));
        });
    }
    add(table, "FREDUSUM_VS", |v| {
        let step = |sum, it| v.m.operator("unordered sum", &[sum, it, mode(v)], v.sew);
        reduce(v, v.sew, &step);
    });
    add(table, "FSQRT_V", |v| v.write(&mut |i| v.m.float(Float::Sqrt, &[v.a(i)], mode(v), v.sew)));
    add(table, "FWCVT_F_F_V", |v| v.write(&mut |i| widened(v, v.a(i), 2 * v.sew)));
    add(table, "FNCVT_F_F_W", |v| {
        let source = |i| v.element(v.first, i, 2 * v.sew);
        v.write(&mut |i| v.m.float(Float::Convert, &[source(i)], mode(v), v.sew));
    });
    for (name, letter, from, to) in
        [("FCVT", "V", 1, 1), ("FWCVT", "V", 1, 2), ("FNCVT", "W", 2, 1)]
    {
        let source = move |v: &Pseudo, i| v.element(v.first, i, from * v.sew);
        for (integer, is_signed) in [("X", true), ("XU", false)] {
            add(table, &format!("{name}_F_{integer}_{letter}"), move |v| {
                let mode = if from < to { constant(0, 3) } else { mode(v) };
                v.write(&mut |i| from_integer(v.m, source(v, i), mode, to * v.sew, is_signed));
            });
            for (infix, truncates) in [("", false), ("_RTZ", true)] {
                add(table, &format!("{name}{infix}_{integer}_F_{letter}"), move |v| {
                    let mode = if truncates { constant(1, 3) } else { mode(v) };
                    v.write(&mut |i| to_integer(v.m, source(v, i), mode, to * v.sew, is_signed));
                });
            }
        }
    }
}
