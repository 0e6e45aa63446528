//! The floating-point unit. The exception flags are not modelled.

use super::set_extended;
use crate::isa::ieee::{is_related, negated_if, unrounded, with_sign};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, Value, constant, mask};

const BINARY: [(&str, Float); 4] =
    [("ADD", Float::Add), ("SUB", Float::Sub), ("MUL", Float::Mul), ("DIV", Float::Div)];

/// They round twice. The name, what follows the product, and whether the result is negated.
const MULTIPLY_ADDS: [(&str, Float, bool); 4] = [
    ("MADD", Float::Add, false),
    ("MSUB", Float::Sub, false),
    ("NMADD", Float::Add, true),
    ("NMSUB", Float::Sub, true),
];

const ROUNDINGS: [(&str, Float); 4] = [
    ("ROUND", Float::RoundTiesEven),
    ("TRUNC", Float::Truncate),
    ("FLOOR", Float::Floor),
    ("CEIL", Float::Ceil),
];

pub fn define(table: &mut Meanings) {
    // `D32` is a pair of registers, and `D64` one.
    for (format, bits) in [("S", 32), ("D{32,64}", 64)] {
        define_arithmetic(table, format, bits);
        define_conversions(table, format, bits);
    }
    table.add("CVT_S_D{32,64}", |m| m.set(0, rounded(m, Float::Convert, &[m.value(1, 64)], 32)));
    table.add("CVT_D{32,64}_S", |m| m.set(0, rounded(m, Float::Convert, &[m.value(1, 32)], 64)));
    table.add("MTC1{,_D64}", |m| m.set(0, m.value(1, 32)));
    table.add("MFC1{,_D64}", |m| set_extended(m, 0, m.value(1, 32)));
    table.add("MFHC1_D{32,64}", |m| set_extended(m, 0, m.field(1, 32, 32)));
    table.add("DMTC1 DMFC1", |m| m.set(0, m.value(1, 64)));
    table.add("MTHC1_D{32,64} BuildPairF64{,_64}", |m| {
        m.set(0, m.value(1, 32).concat(m.value(2, 32)))
    });
    table.add("ExtractElementF64{,_64}", |m| {
        set_extended(m, 0, m.field(1, if m.imm(2) == 0 { 0 } else { 32 }, 32))
    });
}

/// By the rounding mode and the flushing of denormals that `$fcr31` asks for.
fn rounded(m: &Context, operation: Float, inputs: &[Value], bits: u32) -> Value {
    m.float(operation, inputs, m.field("fcr31", 0, 2).concat(m.field("fcr31", 24, 1)), bits)
}

fn define_arithmetic(table: &mut Meanings, format: &str, bits: u32) {
    let f = move |m: &Context, position| m.value(position, bits);
    for (name, operation) in BINARY {
        table.add(format!("F{name}_{format}"), move |m| {
            m.set(0, rounded(m, operation, &[f(m, 1), f(m, 2)], bits))
        });
    }
    for (name, operation, is_negated) in MULTIPLY_ADDS {
        table.add(format!("{name}_{format}"), move |m| {
            let product = rounded(m, Float::Mul, &[f(m, 2), f(m, 3)], bits);
            m.set(0, negated_if(rounded(m, operation, &[product, f(m, 1)], bits), is_negated));
        });
    }
    table.add(format!("FSQRT_{format}"), move |m| {
        m.set(0, rounded(m, Float::Sqrt, &[f(m, 1)], bits))
    });
    table.add(format!("FMOV_{format}"), move |m| m.set(0, f(m, 1)));
    table.add(format!("FNEG_{format}"), move |m| m.set(0, negated_if(f(m, 1), true)));
    table.add(format!("FABS_{format}"), move |m| m.set(0, with_sign(f(m, 1), constant(0, 1))));
    table.add(format!("FCMP_{format}{{,32}}"), move |m| {
        let counts = [1, 2, 4].map(|bit| m.imm(2) & bit != 0);
        m.set("fcc0", is_related(m, f(m, 0), f(m, 1), counts).zext(m.bits("fcc0")));
    });
}

fn define_conversions(table: &mut Meanings, format: &str, bits: u32) {
    for (integer, width) in [("W", 32), ("L", 64)] {
        table.add(format!("{{,Pseudo}}CVT_{format}_{integer}"), move |m| {
            m.set(0, rounded(m, Float::FromSigned, &[m.value(1, width)], bits));
        });
        for (name, rounding) in ROUNDINGS {
            table.add(format!("{name}_{integer}_{format}"), move |m| {
                m.set(0, to_integer(m, unrounded(m, rounding, &[m.value(1, bits)], bits), width));
            });
        }
    }
}

/// Before IEEE 754-2008, a NaN and a number out of range both give the greatest integer.
fn to_integer(m: &Context, whole: Value, bits: u32) -> Value {
    let saturated = unrounded(m, Float::ToSigned, &[whole], bits);
    if m.function.subtarget.has_feature("nan2008") {
        return saturated;
    }
    let greatest = constant(mask(bits - 1) as i128, bits);
    let least = unrounded(m, Float::FromSigned, &[!greatest], whole.bits());
    is_related(m, whole, least, [true, false, true]).select(greatest, saturated)
}
