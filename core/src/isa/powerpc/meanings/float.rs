//! Floating point, scalar and in vectors. The status bits and the record forms are not modelled.
//!
//! A scalar register holds a double even where its class is `f4rc`, so an instruction on singles
//! narrows its inputs and widens its result.

use super::condition::set_bits;
use super::vector::{set_compared, set_vector, vector};
use crate::isa::ieee::{negated_if, with_sign};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, Value, constant};
use crate::mir::Reg;

pub fn scalar(m: &Context, position: usize) -> Value {
    m.value(position, 64)
}

/// The other doubleword of the VSX register does not survive.
pub fn set_scalar(m: &Context, value: Value) {
    m.set(0, value.any_ext(128));
}

/// What `lfs` does. It is exact, and keeps a NaN's payload.
pub fn to_double(single: Value) -> Value {
    let (fraction, exponent) = (single.low(23), single.slice(23, 8));
    let is_special = exponent.eq(0) | exponent.eq(-1);
    let filler = is_special.select(exponent.sign(), !exponent.sign()).sext(3);
    let normal = Value::join([single.low(30), filler, exponent.sign()]);
    let shift = fraction.leading_zeros().low(11) + 1;
    let denormal = (fraction << shift).concat(constant(897, 11) - shift);
    let magnitude = (exponent.eq(0) & fraction.ne(0)).select(denormal, normal);
    Value::join([constant(0, 29), magnitude, single.sign()])
}

/// What `stfs` does. It drops bits, and never rounds.
pub fn to_single(double: Value) -> Value {
    let exponent = double.slice(52, 11);
    let normal = double.slice(29, 30).concat(double.bit(62));
    let denormal = double.slice(29, 23).concat(constant(1, 8)) >> (constant(897, 11) - exponent);
    exponent.ult(897).select(denormal, normal).concat(double.sign())
}

fn rounded(m: &Context, operation: Float, inputs: &[Value], bits: u32) -> Value {
    m.float(operation, inputs, m.field("rm", 0, 2), bits)
}

fn unrounded(m: &Context, operation: Float, inputs: &[Value], bits: u32) -> Value {
    m.float(operation, inputs, constant(0, 2), bits)
}

fn is_less(m: &Context, a: Value, b: Value) -> Value {
    unrounded(m, Float::Less, &[a, b], 1)
}

fn is_equal(m: &Context, a: Value, b: Value) -> Value {
    unrounded(m, Float::Equal, &[a, b], 1)
}

fn is_unordered(m: &Context, a: Value, b: Value) -> Value {
    unrounded(m, Float::Unordered, &[a, b], 1)
}

/// Toward zero. A NaN gives the least integer.
fn to_integer(m: &Context, value: Value, bits: u32, is_signed: bool) -> Value {
    if !is_signed {
        return unrounded(m, Float::ToUnsigned, &[value], bits);
    }
    let least = constant(-1_i128 << (bits - 1), bits);
    is_unordered(m, value, value).select(least, unrounded(m, Float::ToSigned, &[value], bits))
}

/// How an instruction's operands hold its floats.
#[derive(Clone, Copy)]
enum Shape {
    Double,
    Single,
    Lanes(u32),
}

impl Shape {
    /// Sets operand 0 to `each` of the operands after it.
    fn apply(self, m: &Context, each: &dyn Fn(&[Value]) -> Value) {
        let inputs = |read: &dyn Fn(usize) -> Value| Vec::from_iter((1..m.count()).map(read));
        let with = |read: &dyn Fn(usize) -> Value| match inputs(read) {
            inputs
                if inputs.len() + 1 == m.target().info(m.instruction.opcode).operands().len() =>
            {
                each(&inputs)
            }
            _ => m.unsupported(),
        };
        match self {
            Self::Double => set_scalar(m, with(&|at| scalar(m, at))),
            Self::Single => set_scalar(m, to_double(with(&|at| to_single(scalar(m, at))))),
            Self::Lanes(bits) => {
                let lane = |lane| with(&|at| vector(m, at).slice(lane * bits, bits));
                set_vector(m, Value::join((0..128 / bits).map(lane)));
            }
        }
    }
}

/// What comes before and after the operation in the names of VSX.
const VSX: [(&str, &str, Shape); 4] = [
    ("XS", "DP", Shape::Double),
    ("XS", "SP", Shape::Single),
    ("XV", "DP", Shape::Lanes(64)),
    ("XV", "SP", Shape::Lanes(32)),
];
const CLASSIC: [(&str, &str, Shape); 2] = [("F", "", Shape::Double), ("F", "S", Shape::Single)];

const ROUNDED: [(&str, Float); 5] = [
    ("ADD", Float::Add),
    ("SUB", Float::Sub),
    ("MUL", Float::Mul),
    ("DIV", Float::Div),
    ("SQRT", Float::Sqrt),
];

/// Whether the addend and the result are negated.
const FUSED: [(&str, bool, bool); 4] =
    [("MADD", false, false), ("MSUB", true, false), ("NMADD", false, true), ("NMSUB", true, true)];

type Exact = fn(&Context, &[Value]) -> Value;

/// The classic name, the name in VSX with `?` for the precision, and the result. On scalars these
/// work on the double, whatever the class.
const UNROUNDED: [(&str, &str, Exact); 10] = [
    ("ABS", "ABS?P", |_, it| with_sign(it[0], constant(0, 1))),
    ("NABS", "NABS?P{,s}", |_, it| with_sign(it[0], constant(1, 1))),
    ("NEG", "NEG?P", |_, it| negated_if(it[0], true)),
    ("CPSGN", "CPSGN?P", |_, it| with_sign(it[1], it[0].sign())),
    ("RIN", "R?PI", |m, it| unrounded(m, Float::RoundTiesAway, it, it[0].bits())),
    ("RIZ", "R?PIZ", |m, it| unrounded(m, Float::Truncate, it, it[0].bits())),
    ("RIP", "R?PIP", |m, it| unrounded(m, Float::Ceil, it, it[0].bits())),
    ("RIM", "R?PIM", |m, it| unrounded(m, Float::Floor, it, it[0].bits())),
    ("MAX", "MAX?P", |m, it| m.commutative("maximum", it, it[0].bits())),
    ("MIN", "MIN?P", |m, it| m.commutative("minimum", it, it[0].bits())),
];

/// A generic `s32` is a single, which a floating-point register holds as a double. Other copies just move bits.
fn copy_of_generic_single(m: &Context) {
    let reg = |position| m.instruction.reg(position).map(|it| it.reg);
    let data = |position| Some(&m.function[reg(position)?.virt()?]);
    let is_single = |at| data(at).is_some_and(|it| it.generic_type.as_deref() == Some("s32"));
    let is_float = |at| {
        let holds = |class| match reg(at).and_then(Reg::phys) {
            Some(phys) => m.target().class_contains(class, phys),
            None => data(at).is_some_and(|it| it.class == Some(class)),
        };
        ["f4rc", "f8rc", "vssrc", "vsfrc"]
            .iter()
            .filter_map(|it| m.target().class_named(it))
            .any(holds)
    };
    match (is_single(0), is_single(1)) {
        (true, false) if is_float(1) => m.set(0, to_single(scalar(m, 1))),
        (false, true) if is_float(0) => set_scalar(m, to_double(m.value(1, 32))),
        _ => {}
    }
}

pub fn define(table: &mut Meanings) {
    table.add("COPY", copy_of_generic_single);
    for (prefix, suffix, shape) in VSX.into_iter().chain(CLASSIC) {
        for (name, operation) in ROUNDED {
            table.add(format!("{prefix}{name}{suffix}"), move |m| {
                shape.apply(m, &|it| rounded(m, operation, it, it[0].bits()));
            });
        }
        for (name, negates_addend, negates_result) in FUSED {
            // Where the factors and the addend are.
            for (form, [a, b, c]) in [("", [0, 1, 2]), ("A", [1, 2, 0]), ("M", [1, 0, 2])] {
                table.add(format!("{prefix}{name}{form}{suffix}"), move |m| {
                    shape.apply(m, &|it| {
                        let inputs = [it[a], it[b], negated_if(it[c], negates_addend)];
                        negated_if(rounded(m, Float::MulAdd, &inputs, it[0].bits()), negates_result)
                    });
                });
            }
        }
    }
    for (classic, name, result) in UNROUNDED {
        let [double, single] = ["D", "S"].map(|precision| name.replace('?', precision));
        for (names, shape) in [
            (format!("F{classic}{{D,S}} XS{double}"), Shape::Double),
            (format!("XV{double}"), Shape::Lanes(64)),
            (format!("XV{single}"), Shape::Lanes(32)),
        ] {
            table.add(names, move |m| shape.apply(m, &|it| result(m, it)));
        }
    }
    table.add("FMR", |m| set_scalar(m, scalar(m, 1)));
    define_compares(table);
    define_conversions(table);
}

fn define_compares(table: &mut Meanings) {
    table.add("FCMP{U,O}{S,D} XSCMP{U,O}DP", |m| {
        let (a, b) = (scalar(m, 1), scalar(m, 2));
        set_bits(
            m,
            0,
            [is_less(m, a, b), is_less(m, b, a), is_equal(m, a, b), is_unordered(m, a, b)],
        );
    });
    table.add("FSEL{S,D}", |m| {
        let (value, zero) = (scalar(m, 1), constant(0, 64));
        let is_positive = is_less(m, zero, value) | is_equal(m, value, zero);
        set_scalar(m, is_positive.select(scalar(m, 2), scalar(m, 3)));
    });
    table.add("XSMAXCDP", |m| {
        Shape::Double.apply(m, &|it| is_less(m, it[1], it[0]).select(it[0], it[1]));
    });
    table.add("XSMINCDP", |m| {
        Shape::Double.apply(m, &|it| is_less(m, it[0], it[1]).select(it[0], it[1]));
    });
    type Test = fn(&Context, Value, Value) -> Value;
    let tests: [(&str, Test); 3] = [
        ("EQ", is_equal),
        ("GT", |m, a, b| is_less(m, b, a)),
        ("GE", |m, a, b| is_less(m, b, a) | is_equal(m, a, b)),
    ];
    for (name, test) in tests {
        for (precision, bits) in [("DP", 64), ("SP", 32)] {
            for (suffix, records) in [("", false), ("_rec", true)] {
                table.add(format!("XVCMP{name}{precision}{suffix}"), move |m| {
                    set_compared(m, bits, records, &|a, b| test(m, a, b));
                });
            }
        }
    }
}

fn define_conversions(table: &mut Meanings) {
    table.add("FRSP XSRSP", |m| {
        set_scalar(m, to_double(rounded(m, Float::Convert, &[scalar(m, 1)], 32)));
    });
    table.add("XVCVSPDP", |m| {
        Shape::Lanes(64).apply(m, &|it| unrounded(m, Float::Convert, &[it[0].high(32)], 64));
    });
    table.add("XVCVDPSP", |m| {
        Shape::Lanes(64).apply(m, &|it| rounded(m, Float::Convert, it, 32).splat(64));
    });
    table.add("XSCVDPSPN", |m| set_scalar(m, to_single(scalar(m, 1)).splat(64)));
    table.add("XSCVSPDPN", |m| set_scalar(m, to_double(m.field(1, 32, 32))));
    for (classic, letter, is_signed) in [("", "S", true), ("U", "U", false)] {
        let from = if is_signed { Float::FromSigned } else { Float::FromUnsigned };
        let integer = move |m: &Context, bits| to_integer(m, scalar(m, 1), bits, is_signed);
        table.add(format!("FCFID{classic} XSCV{letter}XDDP"), move |m| {
            set_scalar(m, rounded(m, from, &[scalar(m, 1)], 64));
        });
        table.add(format!("FCFID{classic}S XSCV{letter}XDSP"), move |m| {
            set_scalar(m, to_double(rounded(m, from, &[scalar(m, 1)], 32)));
        });
        table.add(format!("FCTID{classic}Z XSCVDP{letter}XDS{{,s}}"), move |m| {
            set_scalar(m, integer(m, 64));
        });
        table.add(format!("FCTIW{classic}Z"), move |m| set_scalar(m, integer(m, 32)));
        table.add(format!("XSCVDP{letter}XWS{{,s}}"), move |m| {
            set_scalar(m, integer(m, 32).splat(64));
        });
        // A word lies in the more significant half of its doubleword.
        table.add(format!("XVCV{letter}XWDP"), move |m| {
            Shape::Lanes(64).apply(m, &|it| unrounded(m, from, &[it[0].high(32)], 64));
        });
        table.add(format!("XVCV{letter}XDSP"), move |m| {
            Shape::Lanes(64).apply(m, &|it| rounded(m, from, it, 32).splat(64));
        });
        table.add(format!("XVCVDP{letter}XWS"), move |m| {
            Shape::Lanes(64).apply(m, &|it| to_integer(m, it[0], 32, is_signed).splat(64));
        });
        for (size, precision, bits) in [("D", "DP", 64), ("W", "SP", 32)] {
            table.add(format!("XVCV{letter}X{size}{precision}"), move |m| {
                Shape::Lanes(bits).apply(m, &|it| rounded(m, from, it, bits));
            });
            table.add(format!("XVCV{precision}{letter}X{size}S"), move |m| {
                Shape::Lanes(bits).apply(m, &|it| to_integer(m, it[0], bits, is_signed));
            });
        }
    }
}
