//! Scalar floating point. LLVM's instructions do not name `$fcsr`, so the mode is the default one.

use super::set_extended;
use crate::isa::ieee::{is_related, negated_if, unrounded, with_sign};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, Value, constant};

const BINARY: [(&str, Float); 4] =
    [("ADD", Float::Add), ("SUB", Float::Sub), ("MUL", Float::Mul), ("DIV", Float::Div)];

/// The name, and whether the addend and the result are negated.
const FUSED: [(&str, bool, bool); 4] =
    [("MADD", false, false), ("MSUB", true, false), ("NMADD", false, true), ("NMSUB", true, true)];

const ROUNDINGS: [(&str, Float); 4] = [
    ("{,RNE}", Float::RoundTiesEven),
    ("RZ", Float::Truncate),
    ("RM", Float::Floor),
    ("RP", Float::Ceil),
];

/// Whether each holds if the inputs are unordered, equal, less and greater.
const CONDITIONS: [(&str, [u8; 4]); 11] = [
    ("AF", [0, 0, 0, 0]),
    ("UN", [1, 0, 0, 0]),
    ("EQ", [0, 1, 0, 0]),
    ("UEQ", [1, 1, 0, 0]),
    ("LT", [0, 0, 1, 0]),
    ("ULT", [1, 0, 1, 0]),
    ("LE", [0, 1, 1, 0]),
    ("ULE", [1, 1, 1, 0]),
    ("NE", [0, 0, 1, 1]),
    ("OR", [0, 1, 1, 1]),
    ("UNE", [1, 0, 1, 1]),
];

pub fn define(table: &mut Meanings) {
    for (format, bits) in [("S", 32), ("D", 64)] {
        define_arithmetic(table, format, bits);
        define_conversions(table, format, bits);
    }
    table.add("FCVT_S_D", |m| m.set(0, unrounded(m, Float::Convert, &[m.value(1, 64)], 32)));
    table.add("FCVT_D_S", |m| m.set(0, unrounded(m, Float::Convert, &[m.value(1, 32)], 64)));
    table.add("MOVGR2FR_W{,_64}", |m| m.set(0, m.value(1, 32)));
    table.add("MOVGR2FR_D MOVFR2GR_D", |m| m.set(0, m.value(1, 64)));
    table
        .add("MOVGR2FRH_W BuildPairF64Pseudo", |m| m.set(0, m.value(1, 32).concat(m.value(2, 32))));
    table.add("MOVFR2GR_S{,_64}", |m| set_extended(m, m.value(1, 32)));
    table.add("MOVFRH2GR_S", |m| set_extended(m, m.field(1, 32, 32)));
    table.add("SplitPairF64Pseudo", |m| {
        m.set(0, m.field(2, 0, 32));
        m.set(1, m.field(2, 32, 32));
    });
    table.add("MOVGR2CF MOVCF2GR MOVFR2CF_xS MOVCF2FR_xS PseudoCopyCFR", |m| {
        set_bit(m, m.value(1, 1))
    });
    table.add("SET_CFR_FALSE", |m| set_bit(m, constant(0, 1)));
    table.add("SET_CFR_TRUE", |m| set_bit(m, constant(1, 1)));
}

/// LLVM takes a condition register to be as wide as an integer register.
fn set_bit(m: &Context, bit: Value) {
    m.set(0, bit.zext(m.bits(0)));
}

fn define_arithmetic(table: &mut Meanings, format: &str, bits: u32) {
    let f = move |m: &Context, position| m.value(position, bits);
    for (name, operation) in BINARY {
        table.add(format!("F{name}_{format}"), move |m| {
            m.set(0, unrounded(m, operation, &[f(m, 1), f(m, 2)], bits))
        });
    }
    for (name, negates_addend, negates_result) in FUSED {
        table.add(format!("F{name}_{format}"), move |m| {
            let inputs = [f(m, 1), f(m, 2), negated_if(f(m, 3), negates_addend)];
            m.set(0, negated_if(unrounded(m, Float::MulAdd, &inputs, bits), negates_result));
        });
    }
    for (name, holds) in CONDITIONS {
        let [unordered, equal, less, greater] = holds.map(|it| it == 1);
        table.add(format!("FCMP_{{C,S}}{name}_{format}"), move |m| {
            let is_greater = is_related(m, f(m, 2), f(m, 1), [false, false, greater]);
            set_bit(m, is_related(m, f(m, 1), f(m, 2), [unordered, equal, less]) | is_greater);
        });
    }
    table.add(format!("FSQRT_{format}"), move |m| {
        m.set(0, unrounded(m, Float::Sqrt, &[f(m, 1)], bits))
    });
    table.add(format!("FMOV_{format}"), move |m| m.set(0, f(m, 1)));
    table.add(format!("FNEG_{format}"), move |m| m.set(0, negated_if(f(m, 1), true)));
    table.add(format!("FABS_{format}"), move |m| m.set(0, with_sign(f(m, 1), constant(0, 1))));
    table.add(format!("FCOPYSIGN_{format}"), move |m| m.set(0, with_sign(f(m, 1), f(m, 2).sign())));
    table.add(format!("FSEL_x{format}"), move |m| m.set(0, m.value(3, 1).select(f(m, 2), f(m, 1))));
}

fn define_conversions(table: &mut Meanings, format: &str, bits: u32) {
    for (integer, width) in [("W", 32), ("L", 64)] {
        table.add(format!("FFINT_{format}_{integer}"), move |m| {
            m.set(0, unrounded(m, Float::FromSigned, &[m.value(1, width)], bits));
        });
        for (suffix, rounding) in ROUNDINGS {
            table.add(format!("FTINT{suffix}_{integer}_{format}"), move |m| {
                let whole = unrounded(m, rounding, &[m.value(1, bits)], bits);
                m.set(0, unrounded(m, Float::ToSigned, &[whole], width));
            });
        }
    }
    table.add(format!("FRINT_{format}"), move |m| {
        m.set(0, unrounded(m, Float::RoundTiesEven, &[m.value(1, bits)], bits))
    });
}
