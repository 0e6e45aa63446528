//! Binary floating point, in the floating-point registers and in vectors. The sticky flags of
//! `$fpc` are not modelled.

use super::condition_code as cc;
use super::operands::Size;
use super::operands::Source::{Direct, Indexed};
use super::vector_integer::set_comparison;
use crate::isa::ieee::{negated, with_sign};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, Value, constant};

/// The letter in the names of the older instructions, the letter in those on vectors, the width.
const FORMATS: [(&str, &str, u32); 3] = [("E", "S", 32), ("D", "D", 64), ("X", "X", 128)];

type Unary = fn(Value) -> Value;

const SIGNS: [(&str, Unary); 3] = [
    ("LC", negated),
    ("LP", |it| with_sign(it, constant(0, 1))),
    ("LN", |it| with_sign(it, constant(1, 1))),
];

const BINARY: [(&str, Float); 4] =
    [("A", Float::Add), ("S", Float::Sub), ("M", Float::Mul), ("D", Float::Div)];

fn mode(m: &Context) -> Value {
    m.field("fpc", 0, 3)
}

fn float(m: &Context, operation: Float, inputs: &[Value]) -> Value {
    m.float(operation, inputs, mode(m), inputs[0].bits())
}

/// An operation that does not round.
fn exact(m: &Context, operation: Float, inputs: &[Value], bits: u32) -> Value {
    m.float(operation, inputs, constant(0, 3), bits)
}

/// As for integers, and 3 if either is a NaN.
fn comparison(m: &Context, a: Value, b: Value) -> Value {
    let less = |a, b| exact(m, Float::Less, &[a, b], 1);
    less(a, b).concat(less(b, a)) | exact(m, Float::Unordered, &[a, b], 1).sext(2)
}

fn set_code(m: &Context, value: Value) {
    cc::set(m, comparison(m, value, constant(0, value.bits())));
}

/// To a whole number, by the method that the operand at `position` names.
fn round(m: &Context, value: Value, position: usize) -> Value {
    let direction = match m.imm(position) {
        0 => return float(m, Float::RoundTiesEven, &[value]),
        1 => Float::RoundTiesAway,
        4 => Float::RoundTiesEven,
        5 => Float::Truncate,
        6 => Float::Ceil,
        7 => Float::Floor,
        _ => return m.unsupported().zext(value.bits()),
    };
    exact(m, direction, &[value], value.bits())
}

/// A NaN gives the least integer.
fn to_integer(m: &Context, value: Value, method: usize, Size(bits, is_signed): Size) -> Value {
    let whole = if m.imm(method) == 5 { value } else { round(m, value, method) };
    if !is_signed {
        return exact(m, Float::ToUnsigned, &[whole], bits);
    }
    let is_nan = exact(m, Float::Unordered, &[value, value], 1);
    is_nan.select(constant(1i128 << (bits - 1), bits), exact(m, Float::ToSigned, &[whole], bits))
}

/// A conversion that rounds as `$fpc` says. One with another method has no meaning.
fn convert(m: &Context, operation: Float, value: Value, bits: u32, method: Option<usize>) -> Value {
    m.require(method.is_none_or(|position| m.imm(position) == 0));
    match value.bits() < bits {
        true => exact(m, operation, &[value], bits),
        false => m.float(operation, &[value], mode(m), bits),
    }
}

fn fused(m: &Context, [a, b, c]: [Value; 3], subtracts: bool) -> Value {
    float(m, Float::MulAdd, &[a, b, if subtracts { negated(c) } else { c }])
}

pub fn define(table: &mut Meanings) {
    for (letter, vector_letter, bits) in FORMATS {
        define_scalar(table, letter, bits);
        define_conversions(table, letter, bits);
        define_vector(table, &format!("WF?{vector_letter}B"), bits, bits);
        define_vector(table, &format!("VF?{vector_letter}B"), bits, 128);
        table.add(format!("WF{{C,K}}{vector_letter}B"), move |m| {
            cc::set(m, comparison(m, m.value(0, bits), m.value(1, bits)));
        });
    }
    for (suffix, letter, bits) in [("_16", "h", 16), ("_32", "s", 32), ("", "d", 64)] {
        for (stem, change) in SIGNS {
            table.add(format!("{stem}DFR{suffix}"), move |m| m.set(0, change(m.value(1, bits))));
        }
        for (other, sign) in [("h", 15), ("s", 31), ("d", 63)] {
            table.add(format!("CPSDR{letter}{other}"), move |m| {
                m.set(0, with_sign(m.value(1, bits), m.field(2, sign, 1)));
            });
        }
    }
    for (names, from, to) in [("WLDEB WFLLS", 32, 64), ("WFLLD", 64, 128)] {
        table.add(names, move |m| m.set(0, convert(m, Float::Convert, m.value(1, from), to, None)));
    }
    for (names, from, to) in [("WLEDB WFLRD", 64, 32), ("WFLRX", 128, 64)] {
        table.add(names, move |m| {
            m.set(0, convert(m, Float::Convert, m.value(1, from), to, Some(3)))
        });
    }
    table.add("LEDBR", |m| m.set(0, convert(m, Float::Convert, m.value(1, 64), 32, None)));
    table.add("LEDBRA", |m| m.set(0, convert(m, Float::Convert, m.value(2, 64), 32, Some(1))));
    for (stem, from, to) in [("LDEB", 32, 64), ("LXEB", 32, 128), ("LXDB", 64, 128)] {
        for (suffix, source) in [("R", Direct(Size(from, false))), ("", Indexed(Size(from, false)))]
        {
            table.add(format!("{stem}{suffix}"), move |m| {
                m.set(0, convert(m, Float::Convert, source.read(m, 1, from), to, None));
            });
        }
    }
}

fn define_scalar(table: &mut Meanings, letter: &str, bits: u32) {
    let size = Size(bits, false);
    for (suffix, source) in [("BR", Direct(size)), ("B{,_MemFoldPseudo}", Indexed(size))] {
        for (stem, operation) in BINARY {
            let stem = if (stem, bits) == ("M", 32) { "ME" } else { stem };
            table.add(format!("{stem}{letter}{suffix}"), move |m| {
                let result = float(m, operation, &[m.value(1, bits), source.read(m, 2, bits)]);
                m.set(0, result);
                if matches!(operation, Float::Add | Float::Sub) {
                    set_code(m, result);
                }
            });
        }
        for (stem, subtracts) in [("MA", false), ("MS", true)] {
            table.add(format!("{stem}{letter}{suffix}"), move |m| {
                let inputs = [m.value(2, bits), source.read(m, 3, bits), m.value(1, bits)];
                m.set(0, fused(m, inputs, subtracts));
            });
        }
        table.add(format!("SQ{letter}{suffix}"), move |m| {
            m.set(0, float(m, Float::Sqrt, &[source.read(m, 1, bits)]));
        });
        table.add(format!("{{C,K}}{letter}{suffix}"), move |m| {
            cc::set(m, comparison(m, m.value(0, bits), source.read(m, 1, bits)));
        });
    }
    for (stem, change) in SIGNS.into_iter().chain([("LT", (|it| it) as Unary)]) {
        table.add(format!("{stem}{letter}BR"), move |m| {
            m.set(0, change(m.value(1, bits)));
            set_code(m, change(m.value(1, bits)));
        });
    }
    table.add(format!("LT{letter}BRCompare_Pseudo"), move |m| set_code(m, m.value(0, bits)));
    table.add(format!("LZ{letter}R"), move |m| m.set(0, constant(0, bits)));
    table.add(format!("FI{letter}BR{{,A}}"), move |m| m.set(0, round(m, m.value(2, bits), 1)));
}

fn define_conversions(table: &mut Meanings, letter: &str, bits: u32) {
    for (integer, width) in [("F", 32), ("G", 64)] {
        table.add(format!("C{letter}{integer}BR"), move |m| {
            m.set(0, convert(m, Float::FromSigned, m.value(1, width), bits, None));
        });
        for (logical, operation) in [("", Float::FromSigned), ("L", Float::FromUnsigned)] {
            let size = Size(width, logical.is_empty());
            table.add(format!("C{letter}{logical}{integer}BR{{,A}}"), move |m| {
                m.set(0, convert(m, operation, m.value(2, width), bits, Some(1)));
            });
            table.add(format!("C{logical}{integer}{letter}BR{{,A}}"), move |m| {
                m.set(0, to_integer(m, m.value(2, bits), 1, size));
            });
            for (prefix, whole) in [("W", bits), ("V", 128)] {
                table.add(format!("{prefix}C{letter}{logical}{integer}B"), move |m| {
                    let each = |it| convert(m, operation, it, bits, Some(3));
                    m.set(0, vector(m, whole).map_lanes(bits, each));
                });
                table.add(format!("{prefix}C{logical}{integer}{letter}B"), move |m| {
                    m.set(0, vector(m, whole).map_lanes(bits, |it| to_integer(m, it, 3, size)));
                });
            }
        }
    }
}

/// The source of an instruction whose next operand can limit it to one element.
fn vector(m: &Context, bits: u32) -> Value {
    m.require(m.imm(2) & 8 == 0);
    m.value(1, bits)
}

/// The `?` in `pattern` stands for an operation's letters.
fn define_vector(table: &mut Meanings, pattern: &str, lane: u32, bits: u32) {
    let names = |stem: &str| pattern.replace('?', stem);
    let pairs = move |m: &Context, each: &dyn Fn(Value, Value) -> Value| {
        m.value(1, bits).zip_lanes(m.value(2, bits), lane, each)
    };
    for (stem, operation) in BINARY {
        table.add(names(stem), move |m| m.set(0, pairs(m, &|a, b| float(m, operation, &[a, b]))));
    }
    for (stem, change) in SIGNS {
        table.add(names(stem), move |m| m.set(0, m.value(1, bits).map_lanes(lane, change)));
    }
    for stem in ["MAX", "MIN"] {
        table.add(names(stem), move |m| {
            m.set(0, pairs(m, &|a, b| m.operator(stem, &[a, b, m.value(3, 4)], lane)));
        });
    }
    table.add(names("SQ"), move |m| {
        m.set(0, m.value(1, bits).map_lanes(lane, |it| float(m, Float::Sqrt, &[it])));
    });
    table.add(names("I"), move |m| m.set(0, vector(m, bits).map_lanes(lane, |it| round(m, it, 3))));
    for (stem, subtracts, negates) in
        [("MA", false, false), ("MS", true, false), ("NMA", false, true), ("NMS", true, true)]
    {
        table.add(names(stem), move |m| {
            let results = (0..bits / lane).map(|at| {
                let result = fused(m, [1, 2, 3].map(|it| m.field(it, at * lane, lane)), subtracts);
                if negates { negated(result) } else { result }
            });
            m.set(0, Value::join(results));
        });
    }
    for (stem, if_equal, if_greater) in [("E", 1, 0), ("H", 0, 1), ("HE", 1, 1)] {
        for (suffix, sets_code) in [("", false), ("S", true)] {
            table.add(names(&format!("{{C,K}}{stem}")) + suffix, move |m| {
                let holds = pairs(m, &|a, b| {
                    exact(m, Float::Equal, &[a, b], 1) & if_equal
                        | exact(m, Float::Less, &[b, a], 1) & if_greater
                });
                set_comparison(m, holds, lane, sets_code);
            });
        }
    }
}
