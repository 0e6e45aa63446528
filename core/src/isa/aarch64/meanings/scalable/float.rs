//! Floating point, with the operations on one lane that Advanced SIMD has.

use super::super::float::{BINARY, UNARY, unit};
use super::super::set_vector;
use super::predicates::compared;
use super::{
    Inactive, Source, VECTOR, VECTOR_BITS, WITH_IMMEDIATE, WITH_VECTOR, active, add_binary,
    add_multiply_add, add_sized, add_unary, bits_of, indexed, set_reduced, set_unary, z,
};
use crate::isa::arm_shared::float::{self, Binary, ROUNDINGS, Unit, expand_immediate, negate_if};
use crate::isa::arm_shared::lanes;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, Value, constant};

/// As 8-bit immediates.
const HALF: Option<i64> = Some(0x60);
const ONE: Option<i64> = Some(0x70);
const TWO: Option<i64> = Some(0x00);
const ZERO: Option<i64> = None;

/// With whether the product is negated, and whether the addend is.
const FUSED: [([&str; 2], bool, bool); 4] = [
    (["FMLA", "FMAD"], false, false),
    (["FMLS", "FMSB"], true, false),
    (["FNMLA", "FNMAD"], true, true),
    (["FNMLS", "FNMSB"], false, true),
];

/// Besides those that Advanced SIMD has.
const COMPARISONS: [(&str, Binary); 2] = [
    ("FCMNE", |unit, a, b| !float::equal(unit, a, b)),
    ("FCMUO", |unit, a, b| unit.compare(a, b).v),
];

/// An immediate is one bit, which picks one of two constants.
fn either(m: &Context, position: usize, bits: u32, constants: [Option<i64>; 2]) -> Value {
    let encoded = constants[m.imm_within(position, 0..=1) as usize];
    encoded.map_or(constant(0, bits), |it| expand_immediate(it, bits)).splat(VECTOR_BITS)
}

pub fn define(table: &mut Meanings) {
    for (name, operation) in BINARY.into_iter().chain(COMPARISONS) {
        let each = move |m: &Context, a, b| operation(unit(m), a, b);
        let constants: Source = match name {
            "FADD" | "FSUB" => |m, at, bits| either(m, at, bits, [HALF, ONE]),
            "FMUL" => |m, at, bits| either(m, at, bits, [HALF, TWO]),
            _ => |m, at, bits| either(m, at, bits, [ZERO, ONE]),
        };
        for form in [(WITH_VECTOR, VECTOR), (WITH_IMMEDIATE, constants), ("ZZZI", indexed)] {
            add_binary(table, name, form, each);
        }
        let zero: Source = |_, _, _| constant(0, VECTOR_BITS);
        for (letter, source) in [('Z', VECTOR), ('0', zero)] {
            add_sized(table, format!("{name}_PPzZ{letter}_{{H,S,D}}"), move |m, bits| {
                m.set(0, compared(m, source(m, 3, bits), bits, |a, b| each(m, a, b).sign()));
            });
        }
    }
    for (name, operation) in UNARY {
        add_unary(table, name, move |m, a| operation(unit(m), a));
        add_sized(table, format!("{name}_ZZ_{{H,S,D}}"), move |m, bits| {
            m.set(0, z(m, 1).map_lanes(bits, |a| operation(unit(m), a)));
        });
    }
    for (letter, rounding) in ROUNDINGS {
        add_unary(table, &format!("FRINT{letter}"), move |m, a| unit(m).exact(rounding, &[a]));
    }
    for (mnemonics, negates_product, negates_addend) in FUSED {
        add_multiply_add(table, mnemonics, move |m, [addend, a, b]| {
            let (a, addend) = (negate_if(negates_product, a), negate_if(negates_addend, addend));
            unit(m).exact(Float::MulAdd, &[a, b, addend])
        });
    }
    sums(table);
    convert(table, "FCVT", false, |unit, a, bits| unit.convert(Float::Convert, a, bits));
    for (sign, is_signed) in [('S', true), ('U', false)] {
        convert(table, &format!("{sign}CVTF"), false, move |unit, a, bits| {
            unit.integer_to_float(a, bits, is_signed)
        });
        convert(table, &format!("FCVTZ{sign}"), is_signed, move |unit, a, bits| {
            unit.float_to_integer(Float::Truncate, a, bits, is_signed)
        });
    }
}

fn sums(table: &mut Meanings) {
    add_sized(table, "FADDV_VPZ_{H,S,D}", |m, bits| {
        let add = |a, b| float::add(unit(m), a, b);
        set_reduced(m, constant(0, bits), |all| lanes::reduce(all, bits, add));
    });
    add_sized(table, "FADDA_VPZ_{H,S,D}", |m, bits| {
        let add = |sum, (is_active, lane): (Value, _)| {
            is_active.select(float::add(unit(m), sum, lane), sum)
        };
        set_vector(m, 0, active(m, 1, bits).zip(z(m, 3).lanes(bits)).fold(m.value(2, bits), add));
    });
}

/// In `StoD`, both sizes lie at the bottom of lanes as wide as the wider.
fn convert(
    table: &mut Meanings,
    mnemonic: &str,
    extends_sign: bool,
    operation: impl Fn(Unit, Value, u32) -> Value + Copy + Send + Sync + 'static,
) {
    table.add_each(format!("{mnemonic}_ZPmZ_{{H,S,D}}to{{H,S,D}}{{,_UNDEF}}"), |name| {
        let (from, to) = name.split('_').nth(2)?.split_once("to")?;
        let (from, to, inactive) = (bits_of(from)?, bits_of(to)?, Inactive::of(name));
        let bits = from.max(to);
        Some(move |m: &Context| {
            let each = |a: Value| operation(unit(m), a.low(from), to).extend(bits, extends_sign);
            set_unary(m, bits, inactive, each);
        })
    });
}
