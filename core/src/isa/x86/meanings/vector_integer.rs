//! Integer arithmetic, logic, shifts and comparisons on each element of a vector.

use super::flags::Flags;
use super::vector::{ELEMENTS, Vector, add, add_effect, pick};
use crate::isa::meanings::Meanings;
use crate::meaning::{Value, constant};

type Unary = fn(Value) -> Value;
type Binary = fn(Value, Value) -> Value;
type Cut = fn(Value, u32) -> Value;

/// Each stem is followed by the letter of its element.
const UNARY: [(&str, Unary); 3] =
    [("PABS", Value::abs), ("POPCNT", Value::count_ones), ("PLZCNT", Value::leading_zeros)];

const BINARY: [(&str, Binary); 17] = [
    ("PADD", |a, b| a + b),
    ("PADDS", |a, b| saturating(a, b, true, |a, b| a + b)),
    ("PADDUS", |a, b| saturating(a, b, false, |a, b| a + b)),
    ("PMULL", |a, b| a * b),
    ("PMULH", |a, b| a.mul_high(b, true)),
    ("PMULHU", |a, b| a.mul_high(b, false)),
    ("PMULHRS", |a, b| (a.mul_wide(b, true) + 0x4000).slice(15, 16)),
    ("PAVG", |a, b| (a.zext(a.bits() + 1) + b.zext(a.bits() + 1) + 1).high(a.bits())),
    ("PMINS", |a, b| a.min(b, true)),
    ("PMINU", |a, b| a.min(b, false)),
    ("PMAXS", |a, b| a.max(b, true)),
    ("PMAXU", |a, b| a.max(b, false)),
    ("PSIGN", |a, b| b.sign().select(-a, b.eq(0).select(constant(0, a.bits()), a))),
    ("PSLLV", |a, b| a << b),
    ("PSRLV", |a, b| a >> b),
    ("PSRAV", |a, b| a.ashr(b)),
    ("PROLV", |a, b| a.rotate_left(b)),
];

/// These give zero for a register and itself.
const DIFFERENCES: [(&str, Binary); 3] = [
    ("PSUB", |a, b| a - b),
    ("PSUBS", |a, b| saturating(a, b, true, |a, b| a - b)),
    ("PSUBUS", |a, b| saturating(a, b, false, |a, b| a - b)),
];

/// One count serves every element.
const SHIFTS: [(&str, Binary); 5] = [
    ("PSLL", |a, b| a << b),
    ("PSRL", |a, b| a >> b),
    ("PSRA", |a, b| a.ashr(b)),
    ("PROL", |a, b| a.rotate_left(b)),
    ("PROR", |a, b| a.rotate_right(b)),
];

/// Those whose names do not end in their element's letter.
const OTHERS: [(&str, u32, Binary); 7] = [
    ("PMULDQ", 64, |a, b| a.low(32).mul_wide(b.low(32), true)),
    ("PMULUDQ", 64, |a, b| a.low(32).mul_wide(b.low(32), false)),
    ("PMADDWD", 32, |a, b| dot_product(a, b, 16, true, 32)),
    ("PMADDUBSW", 16, |a, b| dot_product(a, b, 8, false, 18).saturate(16, true)),
    ("PSADBW", 64, |a, b| {
        let distance = |(a, b): (Value, Value)| (a.max(b, false) - a.min(b, false)).zext(16);
        a.lanes(8).zip(b.lanes(8)).map(distance).fold(constant(0, 16), |sum, it| sum + it).zext(64)
    }),
    ("PRORVD", 32, |a, b| a.rotate_right(b)),
    ("PRORVQ", 64, |a, b| a.rotate_right(b)),
];

const HORIZONTAL: [(&str, Binary); 4] = [
    ("PHADD", |a, b| a + b),
    ("PHSUB", |a, b| a - b),
    ("PHADDS", |a, b| saturating(a, b, true, |a, b| a + b)),
    ("PHSUBS", |a, b| saturating(a, b, true, |a, b| a - b)),
];

fn saturating(a: Value, b: Value, is_signed: bool, exact: Binary) -> Value {
    let wide = |value: Value| value.extend(a.bits() + 2, is_signed);
    exact(wide(a), wide(b)).saturate(a.bits(), is_signed)
}

/// The elements of `b` are signed.
fn dot_product(a: Value, b: Value, lane: u32, is_signed: bool, bits: u32) -> Value {
    let pairs = a.lanes(lane).zip(b.lanes(lane));
    pairs.fold(constant(0, bits), |sum, (a, b)| sum + a.extend(bits, is_signed) * b.sext(bits))
}

/// Combines neighbours: within each 128 bits, those of the first source and then of the second.
pub fn horizontal(v: &Vector, combine: impl Fn(Value, Value) -> Value) -> Value {
    v.source(0).zip_lanes(v.source(1), 128, |a, b| {
        a.concat(b).map_lanes(2 * v.lane, |pair| combine(pair.low(v.lane), pair.high(v.lane)))
    })
}

fn each(v: &Vector, operation: Binary) -> Value {
    v.source(0).zip_lanes(v.source(1), v.lane, operation)
}

pub fn define(table: &mut Meanings) {
    for (size, lane) in ELEMENTS {
        for (stem, operation) in UNARY {
            add(table, format!("{stem}{size}"), lane, move |v| {
                v.source(0).map_lanes(lane, operation)
            });
        }
        for (stem, operation) in BINARY {
            add(table, format!("{stem}{size}"), lane, move |v| each(v, operation));
        }
        for (stem, operation) in DIFFERENCES {
            add(table, format!("{stem}{size}"), lane, move |v| {
                let (a, b) = v.cancelling_sources();
                a.zip_lanes(b, lane, operation)
            });
        }
        for (stem, operation) in HORIZONTAL {
            add(table, format!("{stem}{size}"), lane, move |v| horizontal(v, operation));
        }
        for (stem, shift) in SHIFTS {
            add(table, format!("{stem}{size}"), lane, move |v| {
                let count = match v.is_immediate(1) {
                    true => constant(v.immediate(), 8),
                    false => v.narrow(1, 128).low(64),
                };
                v.source(0).map_lanes(lane, |element| shift(element, count))
            });
        }
        define_comparisons(table, size, lane);
        define_double_shifts(table, size, lane);
    }
    for (stem, lane, operation) in OTHERS {
        add(table, stem, lane, move |v| each(v, operation));
    }
    for (stem, lane, is_signed) in [("PDPBUSD", 8, false), ("PDPWSSD", 16, true)] {
        add(table, stem, 32, move |v| {
            let products = |a, b| dot_product(a, b, lane, is_signed, 32);
            let sums = v.source(0).zip_lanes(v.source(1), 32, products);
            v.old(v.bits).zip_lanes(sums, 32, |a, b| a + b)
        });
    }
    add(table, "PHMINPOSUW", 16, |v| {
        // With the position below the value, the first of several least elements wins.
        let keys = v.source(0).lanes(16).zip(0..).map(|(it, at)| constant(at, 16).concat(it));
        keys.fold(constant(-1, 32), Value::umin).reverse(16)
    });
    add(table, "GF2P8AFFINEQB", 8, |v| {
        v.source(0).zip_lanes(v.elements(1, v.bits, 64), 64, |bytes, matrix| {
            bytes.map_lanes(8, |byte| {
                let product =
                    matrix.reverse(8).map_lanes(8, |row| (row & byte).count_ones().bit(0));
                product ^ i64::from(v.immediate())
            })
        })
    });
    define_logic(table);
    define_widths(table);
}

fn define_double_shifts(table: &mut Meanings, size: &str, lane: u32) {
    for (stem, is_left) in [("PSHLD", true), ("PSHRD", false)] {
        let shift = move |a: Value, b: Value, count: Value| match is_left {
            true => (b.concat(a) << count.low(lane.ilog2())).high(lane),
            false => (a.concat(b) >> count.low(lane.ilog2())).low(lane),
        };
        add(table, format!("{stem}{size}"), lane, move |v| {
            let count = constant(v.immediate(), 8);
            v.source(0).zip_lanes(v.source(1), lane, |a, b| shift(a, b, count))
        });
        add(table, format!("{stem}V{size}"), lane, move |v| {
            let inputs = [v.old(v.bits), v.source(0), v.source(1)];
            Value::join((0..v.bits / lane).map(|at| {
                let [a, b, count] = inputs.map(|it| pick(it, lane, at));
                shift(a, b, count)
            }))
        });
    }
}

fn define_comparisons(table: &mut Meanings, size: &str, lane: u32) {
    /// `code` is the immediate of `VPCMP`.
    fn compare(v: &Vector, code: u32, is_signed: bool) {
        let (a, b) = v.cancelling_sources();
        v.compare(a, b, |a, b| {
            let holds = match code & 3 {
                0 => a.eq(b),
                1 => a.lt(b, is_signed),
                2 => !a.gt(b, is_signed),
                _ => constant(0, 1),
            };
            holds ^ i64::from(code >> 2 & 1)
        });
    }
    add_effect(table, format!("PCMPEQ{size}"), lane, |v| compare(v, 0, true));
    add_effect(table, format!("PCMPGT{size}"), lane, |v| {
        let (a, b) = v.cancelling_sources();
        v.compare(a, b, |a, b| a.gt(b, true));
    });
    add_effect(table, format!("PCMP{size}"), lane, |v| compare(v, v.immediate(), true));
    add_effect(table, format!("PCMPU{size}"), lane, |v| compare(v, v.immediate(), false));
    for (stem, inversion) in [("PTESTM", 1), ("PTESTNM", 0)] {
        add_effect(table, format!("{stem}{size}"), lane, move |v| {
            v.compare(v.source(0), v.source(1), |a, b| (a & b).eq(0) ^ inversion);
        });
    }
}

fn define_logic(table: &mut Meanings) {
    for (integer, float, lane) in [("{,D}", "PS", 32), ("Q", "PD", 64)] {
        let stems = |stem| format!("P{stem}{integer} {stem}{float}");
        add(table, stems("AND"), lane, |v| v.source(0) & v.source(1));
        add(table, stems("OR"), lane, |v| v.source(0) | v.source(1));
        add(table, stems("XOR"), lane, |v| {
            let (a, b) = v.cancelling_sources();
            a ^ b
        });
        add(table, stems("ANDN"), lane, |v| {
            let (a, b) = v.cancelling_sources();
            !a & b
        });
        add(table, format!("PTERNLOG{integer}"), lane, |v| {
            Value::by_truth_table(v.immediate(), &[v.old(v.bits), v.source(0), v.source(1)], v.bits)
        });
    }
    for (stem, lane) in [("PTEST", 0), ("TESTPS", 32), ("TESTPD", 64)] {
        add_effect(table, stem, lane, move |v| {
            let tested = |it: Value| if lane == 0 { it } else { it.map_lanes(lane, Value::sign) };
            test(tested(v.source(0)), tested(v.source(1))).set(v.m);
        });
    }
}

pub fn test(a: Value, b: Value) -> Flags {
    Flags { zero: Some((a & b).eq(0)), carry: Some((!a & b).eq(0)), ..Flags::clear() }
}

fn define_widths(table: &mut Meanings) {
    for (position, (small, narrow)) in ELEMENTS.into_iter().enumerate() {
        for &(large, wide) in &ELEMENTS[position + 1..] {
            for (kind, is_signed) in [("Z", false), ("S", true)] {
                add(table, format!("PMOV{kind}X{small}{large}"), wide, move |v| {
                    let source = v.narrow(0, v.bits / wide * narrow);
                    source.map_lanes(narrow, |element| element.extend(wide, is_signed))
                });
            }
            let cuts: [(&str, Cut); 3] = [
                ("", Value::low),
                ("S", |it, bits| it.saturate(bits, true)),
                ("US", |it, bits| it.umin((1 << bits) - 1).low(bits)),
            ];
            for (kind, cut) in cuts {
                add(table, format!("PMOV{kind}{large}{small}"), narrow, move |v| {
                    v.source(v.is_store().into()).map_lanes(wide, |element| cut(element, narrow))
                });
            }
            for (kind, is_signed) in [("US", false), ("SS", true)] {
                add(table, format!("PACK{kind}{large}{small}"), narrow, move |v| {
                    v.source(0).zip_lanes(v.elements(1, v.bits, wide), 128, |a, b| {
                        a.concat(b).map_lanes(wide, |element| element.saturate(narrow, is_signed))
                    })
                });
            }
        }
    }
}
