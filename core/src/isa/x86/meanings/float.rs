//! SSE and AVX floating point. The sticky exception flags of `$mxcsr` are not modelled.

use super::flags::Flags;
use super::operands::address;
use super::scalar::widened;
use super::vector::{Vector, add, add_effect, pick};
use super::vector_integer::horizontal;
use crate::isa::ieee::negated;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, Value, constant};

const PRECISIONS: [(&str, u32); 3] = [("H", 16), ("S", 32), ("D", 64)];

/// One element's result, from that element of each source.
type Element = fn(&Vector, &[Value]) -> Value;

/// The stem, the number of sources, and the result.
const ARITHMETIC: [(&str, usize, Element); 13] = [
    ("ADD", 2, |v, it| float(v.m, Float::Add, it)),
    ("SUB", 2, |v, it| float(v.m, Float::Sub, it)),
    ("MUL", 2, |v, it| float(v.m, Float::Mul, it)),
    ("DIV", 2, |v, it| float(v.m, Float::Div, it)),
    ("SQRT", 1, |v, it| float(v.m, Float::Sqrt, it)),
    ("MIN", 2, |v, it| test(v.m, Float::Less, it[0], it[1]).select(it[0], it[1])),
    ("MAX", 2, |v, it| test(v.m, Float::Less, it[1], it[0]).select(it[0], it[1])),
    // LLVM picks these where NaNs and the sign of zero do not matter.
    ("MINC", 2, |v, it| v.m.commutative("min", &[it[0], it[1], mode(v.m)], v.lane)),
    ("MAXC", 2, |v, it| v.m.commutative("max", &[it[0], it[1], mode(v.m)], v.lane)),
    ("RCP", 1, |v, it| v.m.operator("rcp", it, v.lane)),
    ("RSQRT", 1, |v, it| v.m.operator("rsqrt", it, v.lane)),
    ("ROUND", 1, |v, it| round(v.m, it[0], v.immediate() & 15)),
    ("RNDSCALE", 1, |v, it| round(v.m, it[0], v.immediate())),
];

/// Denormals-are-zero, the rounding control and flush-to-zero.
pub fn mode(m: &Context) -> Value {
    m.field("mxcsr", 6, 1).concat(m.field("mxcsr", 13, 3))
}

fn float(m: &Context, operation: Float, inputs: &[Value]) -> Value {
    m.float(operation, inputs, mode(m), inputs[0].bits())
}

fn test(m: &Context, operation: Float, a: Value, b: Value) -> Value {
    m.float(operation, &[a, b], mode(m), 1)
}

/// Bit 2 of `control` asks for the current rounding, and bit 3 only silences an exception.
fn round(m: &Context, value: Value, control: u32) -> Value {
    const DIRECTIONS: [Float; 4] =
        [Float::RoundTiesEven, Float::Floor, Float::Ceil, Float::Truncate];
    match control & !8 {
        direction @ 0..4 => {
            m.float(DIRECTIONS[direction as usize], &[value], mode(m) & 1, value.bits())
        }
        4..8 => float(m, Float::RoundTiesEven, &[value]),
        _ => m.operator("rndscale", &[value, constant(control, 8), mode(m)], value.bits()),
    }
}

/// The position of the last source that is no immediate.
fn last(v: &Vector) -> usize {
    let last = v.count().saturating_sub(1);
    last.saturating_sub(v.is_immediate(last).into())
}

/// Writes a scalar register, or the lowest element of a vector whose others come from `rest`.
fn scalar_result(v: &Vector, value: Value, rest: impl Fn() -> Value) {
    match v.form.is_on_vectors {
        true => v.write(rest().insert(0, v.masked(value))),
        false => v.m.set(0, value),
    }
}

fn each(v: &Vector, sources: &[Value], result: impl Fn(u32, &[Value]) -> Value) -> Value {
    Value::join((0..v.bits / v.lane).map(|at| {
        result(at, &Vec::from_iter(sources.iter().map(|&source| pick(source, v.lane, at))))
    }))
}

pub fn define(table: &mut Meanings) {
    for (size, lane) in PRECISIONS {
        for (stem, count, result) in ARITHMETIC {
            add(table, format!("{stem}P{size}"), lane, move |v| {
                each(v, &Vec::from_iter((0..count).map(|it| v.source(it))), |_, it| result(v, it))
            });
            add_effect(table, format!("{stem}S{size}"), lane, move |v| {
                let first = (last(v) + 1).saturating_sub(count);
                let sources = Vec::from_iter((first..first + count).map(|it| v.narrow(it, lane)));
                let value = result(v, &sources);
                // The half-precision estimates work on vectors, though their names do not say so.
                if lane == 16 && matches!(stem, "RCP" | "RSQRT") {
                    v.m.unsupported();
                }
                scalar_result(v, value, || v.narrow(0, 128));
            });
        }
        for (stem, operation) in [("HADD", Float::Add), ("HSUB", Float::Sub)] {
            add(table, format!("{stem}P{size}"), lane, move |v| {
                horizontal(v, |a, b| float(v.m, operation, &[a, b]))
            });
        }
        add(table, format!("ADDSUBP{size}"), lane, |v| {
            let operation = |at| if at % 2 == 0 { Float::Sub } else { Float::Add };
            each(v, &[v.source(0), v.source(1)], |at, it| float(v.m, operation(at), it))
        });
        define_comparisons(table, size, lane);
        define_fused(table, size, lane);
        define_conversions(table, size, lane);
    }
    table.add("{,V}LDMXCSR", |m| m.set("mxcsr", m.load(address(m, 0), 32)));
}

/// Bit 4 of the immediate only says whether a quiet NaN raises an exception.
fn compare(v: &Vector, a: Value, b: Value) -> Value {
    let code = v.immediate() & if v.form.is_vex { 15 } else { 7 };
    let test = |operation, a, b| test(v.m, operation, a, b);
    let holds = match code & !4 {
        0 => test(Float::Equal, a, b),
        1 => test(Float::Less, a, b),
        2 => test(Float::Less, a, b) | test(Float::Equal, a, b),
        3 => test(Float::Unordered, a, b),
        8 => test(Float::Equal, a, b) | test(Float::Unordered, a, b),
        9 => !(test(Float::Less, b, a) | test(Float::Equal, b, a)),
        10 => !test(Float::Less, b, a),
        _ => constant(0, 1),
    };
    holds ^ i64::from(code >> 2 & 1)
}

fn define_comparisons(table: &mut Meanings, size: &str, lane: u32) {
    add_effect(table, format!("CMPP{size}"), lane, |v| {
        v.compare(v.source(0), v.source(1), |a, b| compare(v, a, b));
    });
    add_effect(table, format!("CMPS{size}"), lane, move |v| {
        let holds = compare(v, v.narrow(0, lane), v.narrow(1, lane));
        match v.form.is_evex {
            true => v.mask_result(holds),
            false => scalar_result(v, holds.sext(lane), || v.narrow(0, 128)),
        }
    });
    add_effect(table, format!("{{,U}}COMIS{size}"), lane, move |v| {
        let (a, b) = (v.narrow(0, lane), v.narrow(1, lane));
        let unordered = test(v.m, Float::Unordered, a, b);
        let [zero, carry] =
            [Float::Equal, Float::Less].map(|it| Some(unordered | test(v.m, it, a, b)));
        Flags { zero, carry, parity: Some(unordered), ..Flags::clear() }.set(v.m);
    });
}

fn define_fused(table: &mut Meanings, size: &str, lane: u32) {
    // Whether the product is negated, and whether even and odd elements subtract.
    const KINDS: [(&str, bool, [bool; 2]); 6] = [
        ("FMADD", false, [false, false]),
        ("FMSUB", false, [true, true]),
        ("FNMADD", true, [false, false]),
        ("FNMSUB", true, [true, true]),
        ("FMADDSUB", false, [true, false]),
        ("FMSUBADD", false, [false, true]),
    ];
    for (stem, is_negated, subtracts) in KINDS {
        for (digits, order) in [("132", [0, 2, 1]), ("213", [1, 0, 2]), ("231", [1, 2, 0])] {
            let fused = move |m: &Context, at: u32, sources: &[Value]| {
                let [a, b, c] = order.map(|it: usize| sources[it]);
                let c = if subtracts[at as usize % 2] { negated(c) } else { c };
                match is_negated {
                    // Negating one factor would hide that the two commute.
                    true => m.commutative("fnmadd", &[a, b, c, mode(m)], lane),
                    false => float(m, Float::MulAdd, &[a, b, c]),
                }
            };
            add(table, format!("{stem}{digits}P{size}"), lane, move |v| {
                each(v, &[v.old(v.bits), v.source(0), v.source(1)], |at, it| fused(v.m, at, it))
            });
            add_effect(table, format!("{stem}{digits}S{size}"), lane, move |v| {
                let sources = [v.old(lane), v.narrow(0, lane), v.narrow(1, lane)];
                scalar_result(v, fused(v.m, 0, &sources), || v.old(128));
            });
        }
    }
}

/// What is out of range, or a NaN, gives the least integer.
fn to_signed(m: &Context, value: Value, bits: u32, truncates: bool) -> Value {
    let value = if truncates { value } else { float(m, Float::RoundTiesEven, &[value]) };
    let limit = (1u64 << (bits - 1)) as f64;
    let limit = match value.bits() {
        64 => constant(limit.to_bits(), 64),
        32 => constant((limit as f32).to_bits(), 32),
        _ => return m.operator("half to signed", &[value], bits),
    };
    let converted = m.float(Float::ToSigned, &[value], mode(m), bits);
    test(m, Float::Less, value, limit).select(converted, constant(1i128 << (bits - 1), bits))
}

fn from_integer(m: &Context, operation: Float, value: Value, bits: u32) -> Value {
    // A conversion that is always exact does not read `$mxcsr`.
    let mode = if value.bits() < bits { constant(0, 4) } else { mode(m) };
    m.float(operation, &[value], mode, bits)
}

/// The wider of the two elements fills the vector length.
fn convert_each(v: &Vector, from: u32, convert: impl FnMut(Value) -> Value) -> Value {
    v.elements(0, v.bits / from.max(v.lane) * from, from).map_lanes(from, convert)
}

fn define_conversions(table: &mut Meanings, size: &str, lane: u32) {
    for (other, bits) in PRECISIONS {
        let convert = move |m: &Context, value| m.float(Float::Convert, &[value], mode(m), bits);
        add_effect(table, format!("CVTS{size}2S{other}"), bits, move |v| {
            scalar_result(v, convert(v.m, v.narrow(last(v), lane)), || v.narrow(0, 128));
        });
        // The packed conversion to half precision takes its rounding from an immediate.
        if bits != 16 {
            add(table, format!("CVTP{size}2P{other}"), bits, move |v| {
                convert_each(v, lane, |it| convert(v.m, it))
            });
        }
    }
    for (scalar, packed, bits) in [("", "DQ", 32), ("64", "QQ", 64)] {
        for (sign, operation) in [("", Float::FromSigned), ("U", Float::FromUnsigned)] {
            add_effect(table, format!("CVT{sign}SI{scalar}2S{size}"), lane, move |v| {
                let value = from_integer(v.m, operation, v.narrow(last(v), bits), lane);
                scalar_result(v, value, || v.narrow(0, 128));
            });
            add(table, format!("CVT{sign}{packed}2P{size}"), lane, move |v| {
                convert_each(v, bits, |it| from_integer(v.m, operation, it, lane))
            });
        }
        for (kind, truncates) in [("", false), ("T", true)] {
            add_effect(table, format!("CVT{kind}S{size}2SI{scalar}"), lane, move |v| {
                v.m.set(0, widened(to_signed(v.m, v.narrow(0, lane), bits, truncates)));
            });
            add(table, format!("CVT{kind}P{size}2{packed}"), bits, move |v| {
                convert_each(v, lane, |it| to_signed(v.m, it, bits, truncates))
            });
        }
    }
}
