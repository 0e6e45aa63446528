//! Integer and fixed-point arithmetic, and reductions. `$vxsat` is not modelled.

use super::super::integer::{amount, mixed_high_product};
use super::{Pseudo, add};
use crate::isa::meanings::Meanings;
use crate::meaning::{Value, constant};

type Unary = fn(Value) -> Value;
type Binary = fn(Value, Value) -> Value;

/// The instruction, its reduction, and the result.
const BINARY: &[(&str, Option<&str>, Binary)] = &[
    ("ADD", Some("SUM"), |a, b| a + b),
    ("SUB", None, |a, b| a - b),
    ("RSUB", None, |a, b| b - a),
    ("AND", Some("AND"), |a, b| a & b),
    ("ANDN", None, |a, b| a & !b),
    ("OR", Some("OR"), |a, b| a | b),
    ("XOR", Some("XOR"), |a, b| a ^ b),
    ("MIN", Some("MIN"), |a, b| a.min(b, true)),
    ("MINU", Some("MINU"), |a, b| a.min(b, false)),
    ("MAX", Some("MAX"), |a, b| a.max(b, true)),
    ("MAXU", Some("MAXU"), |a, b| a.max(b, false)),
    ("MUL", None, |a, b| a * b),
    ("MULH", None, |a, b| a.mul_high(b, true)),
    ("MULHU", None, |a, b| a.mul_high(b, false)),
    ("MULHSU", None, mixed_high_product),
    ("DIV", None, |a, b| a.div(b, true)),
    ("DIVU", None, |a, b| a.div(b, false)),
    ("REM", None, |a, b| a.rem(b, true)),
    ("REMU", None, |a, b| a.rem(b, false)),
    ("SADD", None, |a, b| (wide(a, true) + wide(b, true)).saturate(a.bits(), true)),
    ("SADDU", None, |a, b| (wide(a, false) + wide(b, false)).saturate(a.bits(), false)),
    ("SSUB", None, |a, b| (wide(a, true) - wide(b, true)).saturate(a.bits(), true)),
    ("SSUBU", None, |a, b| (wide(a, false) - wide(b, false)).saturate(a.bits(), false)),
];

/// The instruction, the width of its immediate, and the result. The first source may be wide.
const SHIFTS: [(&str, u32, Binary); 8] = [
    ("SLL", 5, |a, b| a << amount(b)),
    ("SRL", 5, |a, b| a >> amount(b)),
    ("SRA", 5, |a, b| a.ashr(amount(b))),
    ("ROL", 6, |a, b| a.rotate_left(b)),
    ("ROR", 6, |a, b| a.rotate_right(b)),
    ("NSRL", 5, |a, b| (a >> amount(b.zext(a.bits()))).low(b.bits())),
    ("NSRA", 5, |a, b| a.ashr(amount(b.zext(a.bits()))).low(b.bits())),
    ("WSLL", 5, |a, b| wide(a, false) << amount(wide(b, false))),
];

/// The instruction, whether each source is signed, and the result.
const WIDENING: [(&str, [bool; 2], Binary); 7] = [
    ("WADD", [true, true], |a, b| a + b),
    ("WADDU", [false, false], |a, b| a + b),
    ("WSUB", [true, true], |a, b| a - b),
    ("WSUBU", [false, false], |a, b| a - b),
    ("WMUL", [true, true], |a, b| a * b),
    ("WMULU", [false, false], |a, b| a * b),
    ("WMULSU", [true, false], |a, b| a * b),
];

const UNARY: [(&str, Unary); 6] = [
    ("CLZ", Value::leading_zeros),
    ("CTZ", Value::trailing_zeros),
    ("CPOP", Value::count_ones),
    ("REV8", |a| a.reverse(8)),
    ("BREV", |a| a.reverse(1)),
    ("BREV8", |a| a.map_lanes(8, |byte| byte.reverse(1))),
];

/// Of the old destination and the two sources.
type Ternary = fn(Value, Value, Value) -> Value;

const MULTIPLY_ADD: [(&str, u32, Ternary); 8] = [
    ("MACC", 1, |old, a, b| old + a * b),
    ("NMSAC", 1, |old, a, b| old - a * b),
    ("MADD", 1, |old, a, b| b + a * old),
    ("NMSUB", 1, |old, a, b| b - a * old),
    ("WMACC", 2, |old, a, b| old + a.mul_wide(b, true)),
    ("WMACCU", 2, |old, a, b| old + a.mul_wide(b, false)),
    ("WMACCSU", 2, |old, a, b| old + wide(a, true) * wide(b, false)),
    ("WMACCUS", 2, |old, a, b| old + wide(a, false) * wide(b, true)),
];

fn wide(value: Value, is_signed: bool) -> Value {
    value.extend(2 * value.bits(), is_signed)
}

pub fn define(table: &mut Meanings) {
    for &(name, reduction, result) in BINARY {
        add(table, &format!("{name}_V{{V,X,I}}"), move |v| {
            v.write(&mut |i| result(v.a(i), v.b(i)))
        });
        if let Some(name) = reduction {
            add(table, &format!("RED{name}_VS"), move |v| reduce(v, v.sew, &result));
        }
    }
    for (name, bits, result) in SHIFTS {
        add(table, &format!("{name}_{{V,W}}{{V,X,I}}"), move |v| {
            v.write(&mut |i| result(v.a(i), v.unsigned_b(i, bits)));
        });
    }
    for (name, [a, b], result) in WIDENING {
        add(table, &format!("{name}_{{V,W}}{{V,X}}"), move |v| {
            v.write(&mut |i| result(v.a(i).extend(2 * v.sew, a), wide(v.b(i), b)));
        });
    }
    for (name, result) in UNARY {
        add(table, &format!("{name}_V"), move |v| v.write(&mut |i| result(v.a(i))));
    }
    for (name, factor, result) in MULTIPLY_ADD {
        add(table, &format!("{name}_V{{V,X}}"), move |v| {
            let old = |i| v.element(1, i, factor * v.sew);
            v.write(&mut |i| result(old(i), v.source(2, i), v.element(3, i, v.sew)));
        });
    }
    for (letter, suffix, is_signed) in [("S", "", true), ("Z", "U", false)] {
        for factor in [2, 4, 8] {
            add(table, &format!("{letter}EXT_VF{factor}"), move |v| {
                v.write(&mut |i| v.element(v.first, i, v.sew / factor).extend(v.sew, is_signed));
            });
        }
        add(table, &format!("WREDSUM{suffix}_VS"), move |v| {
            reduce(v, 2 * v.sew, &|sum, element| sum + wide(element, is_signed));
        });
        define_fixed_point(table, suffix, is_signed);
    }
    add(table, "ADC_V{V,X,I}M", |v| v.write(&mut |i| v.a(i) + v.b(i) + v.v0(i).zext(v.sew)));
    add(table, "SBC_V{V,X}M", |v| v.write(&mut |i| v.a(i) - v.b(i) - v.v0(i).zext(v.sew)));
    add(table, "SMUL_V{V,X}", |v| {
        let amount = constant(v.sew - 1, 8);
        let product = |i| v.a(i).mul_wide(v.b(i), true);
        v.write(&mut |i| rounded_shift(v, product(i), amount, true).saturate(v.sew, true));
    });
}

/// Folds the active elements into element 0 of the second source, which has `bits` bits.
pub fn reduce(v: &Pseudo, bits: u32, step: &dyn Fn(Value, Value) -> Value) {
    let next = |total, i| v.is_active(i).select(step(total, v.a(i)), total);
    v.write_first(v.indexes().fold(v.element(v.first + 1, 0, bits), next));
}

fn define_fixed_point(table: &mut Meanings, suffix: &str, is_signed: bool) {
    let averages: [(&str, Binary); 2] = [("AADD", |a, b| a + b), ("ASUB", |a, b| a - b)];
    for (name, result) in averages {
        add(table, &format!("{name}{suffix}_V{{V,X}}"), move |v| {
            let exact = |i| result(wide(v.a(i), is_signed), wide(v.b(i), is_signed));
            v.write(&mut |i| rounded_shift(v, exact(i), constant(1, 8), true).low(v.sew));
        });
    }
    let shifted = move |v: &Pseudo, i| {
        let value = v.a(i);
        rounded_shift(v, value, v.unsigned_b(i, 5).low(value.bits().ilog2()), is_signed)
    };
    let name = if is_signed { "SSRA_V{V,X,I}" } else { "SSRL_V{V,X,I}" };
    add(table, name, move |v| v.write(&mut |i| shifted(v, i)));
    add(table, &format!("NCLIP{suffix}_W{{V,X,I}}"), move |v| {
        let exact = |i| shifted(v, i).extend(2 * v.sew + 1, is_signed);
        v.write(&mut |i| exact(i).saturate(v.sew, is_signed));
    });
}

/// A shift to the right that rounds as `$vxrm` says.
fn rounded_shift(v: &Pseudo, value: Value, amount: Value, is_signed: bool) -> Value {
    let mode = if v.lists("vxrm") { v.m.field("vxrm", 0, 2) } else { v.m.value(v.end, 2) };
    let bits = value.bits();
    let kept = if is_signed { value.ashr(amount) } else { value >> amount };
    let lost = value << (constant(bits, 8) - amount.zext(8));
    let (half, sticky, odd) = (lost.sign(), lost.low(bits - 1).ne(0), kept.bit(0));
    let increments = [half, half & (sticky | odd), constant(0, 1), !odd & (half | sticky)];
    kept + Value::join(increments).element(1, mode).zext(bits)
}
