//! Multiplies, divides, extensions, bit fields, saturation and packed halves and bytes.

use super::shifter::{ASR, LSL, by_immediate};
use super::{Form, Predicated, r};
use crate::isa::arm_shared::lanes::{self, Lane};
use crate::isa::arm_shared::{divide, permute};
use crate::meaning::{Context, Value, constant};

const UNARY: [(&str, lanes::Unary); 9] = [
    ("{,t2}CLZ", Value::leading_zeros),
    ("{,t2}RBIT", |a| a.reverse(1)),
    ("{,t,t2}REV", |a| a.reverse(8)),
    ("{,t,t2}REV16", |a| permute::reverse_within(a, 16, 8)),
    ("{,t,t2}REVSH", |a| a.low(16).reverse(8).sext(32)),
    ("tSXTB", |a| a.low(8).sext(32)),
    ("tSXTH", |a| a.low(16).sext(32)),
    ("tUXTB", |a| a.low(8).zext(32)),
    ("tUXTH", |a| a.low(16).zext(32)),
];

/// With nothing after the name they work on words. Those that set the GE flags are left out.
const PACKED: [(&str, Lane, bool); 10] = [
    ("QADD", lanes::SATURATING_ADD, true),
    ("QSUB", lanes::SATURATING_SUBTRACT, true),
    ("UQADD", lanes::SATURATING_ADD, false),
    ("UQSUB", lanes::SATURATING_SUBTRACT, false),
    ("SHADD", lanes::HALVING_ADD, true),
    ("SHSUB", lanes::HALVING_SUBTRACT, true),
    ("UHADD", lanes::HALVING_ADD, false),
    ("UHSUB", lanes::HALVING_SUBTRACT, false),
    ("SDIV", divide, true),
    ("UDIV", divide, false),
];

const HALVES: [(char, u32); 2] = [('B', 0), ('T', 16)];
const SIGNS: [(char, bool); 2] = [('S', true), ('U', false)];

pub fn define(table: &mut Predicated) {
    for (patterns, result) in UNARY {
        table.add(patterns, move |m| m.set(0, result(r(m, 1))));
    }
    for (name, operation, is_signed) in PACKED {
        for (size, bits) in [("", 32), ("16", 16), ("8", 8)] {
            table.add(format!("{{,t2}}{name}{size}"), move |m| {
                m.set(0, r(m, 1).zip_lanes(r(m, 2), bits, |a, b| operation(a, b, is_signed)));
            });
        }
    }
    multiplies(table);
    halfword_multiplies(table);
    for (sign, is_signed) in SIGNS {
        extensions(table, sign, is_signed);
    }
    table.add("{,t2}BFC", |m| m.set(0, insert(m, constant(0, 32), 2)));
    table.add("{,t2}BFI", |m| m.set(0, insert(m, r(m, 2), 3)));
    table.add("{,t2}PKHBT", |m| {
        m.set(0, m.value(1, 16).concat(by_immediate(m, r(m, 2), LSL, m.imm(3)).0.high(16)));
    });
    table.add("{,t2}PKHTB", |m| {
        m.set(
            0,
            r(m, 1).insert(0, by_immediate(m, r(m, 2), ASR, m.imm_within(3, 1..=32)).0.low(16)),
        );
    });
}

/// The immediate has zeros where the field goes.
fn insert(m: &Context, source: Value, position: usize) -> Value {
    let mask = !(m.imm(position) as u32);
    match mask.count_ones() + mask.leading_zeros() + mask.trailing_zeros() {
        32 => r(m, 1).insert(mask.trailing_zeros(), source.low(mask.count_ones())),
        _ => m.unsupported(),
    }
}

fn extensions(table: &mut Predicated, sign: char, is_signed: bool) {
    for (size, bits, lane) in [("B", 8, 32), ("H", 16, 32), ("B16", 8, 16)] {
        let extended = move |m: &Context, position| {
            let rotated = r(m, position).rotate_right(8 * m.imm_within(position + 1, 0..=3));
            rotated.map_lanes(lane, |it| it.low(bits).extend(lane, is_signed))
        };
        table.add(format!("{{,t2}}{sign}XT{size}"), move |m| m.set(0, extended(m, 1)));
        table.add(format!("{{,t2}}{sign}XTA{size}"), move |m| {
            m.set(0, r(m, 1).zip_lanes(extended(m, 2), lane, |a, b| a + b));
        });
    }
    table.add(format!("{{,t2}}{sign}BFX"), move |m| {
        let [lowest, rest] = [2, 3].map(|at| m.imm_within(at, 0..=31) as u32);
        m.set(0, r(m, 1).slice(lowest, rest + 1).extend(32, is_signed));
    });
    let saturate = move |m: &Context, value: Value| {
        let bits = m.imm_within(1, 0..=i64::from(value.bits()) - 1) as u32 + u32::from(is_signed);
        match bits {
            0 => constant(0, value.bits()),
            _ => value.saturate(bits, is_signed).extend(value.bits(), is_signed),
        }
    };
    table.add(format!("{{,t2}}{sign}SAT"), move |m| {
        let shift = m.imm_within(3, 0..=63);
        let kind = if shift < 32 { LSL } else { ASR };
        m.set(0, saturate(m, by_immediate(m, r(m, 2), kind, shift & 31).0));
    });
    table.add(format!("{{,t2}}{sign}SAT16"), move |m| {
        m.set(0, r(m, 2).map_lanes(16, |it| saturate(m, it)))
    });
}

/// A result of 64 bits goes to two registers.
fn finish(m: &Context, form: Form, result: Value) {
    for (position, word) in result.lanes(32).enumerate() {
        m.set(position, word);
    }
    form.set_flags(m, result.eq(0).concat(result.sign()));
}

/// `result` gets the two factors.
fn add_product(
    table: &mut Predicated,
    patterns: impl AsRef<str>,
    result: impl Fn(&Context, Value, Value) -> Value + Copy + Send + Sync + 'static,
) {
    table.add_each(patterns, |_, form| {
        Some(move |m: &Context| finish(m, form, result(m, r(m, form.first), r(m, form.first + 1))))
    });
}

fn long_addend(m: &Context) -> Value {
    r(m, 4).concat(r(m, 5))
}

fn multiplies(table: &mut Predicated) {
    add_product(table, "{,t,t2}MUL MULv5", |_, a, b| a * b);
    add_product(table, "{,t2}MLA MLAv5", |m, a, b| r(m, 3) + a * b);
    add_product(table, "{,t2}MLS", |m, a, b| r(m, 3) - a * b);
    add_product(table, "{,t2}UMAAL", |m, a, b| {
        a.mul_wide(b, false) + r(m, 4).zext(64) + r(m, 5).zext(64)
    });
    for (sign, is_signed) in SIGNS {
        add_product(table, format!("{{,t2}}{sign}MULL{{,v5}}"), move |_, a, b| {
            a.mul_wide(b, is_signed)
        });
        add_product(table, format!("{{,t2}}{sign}MLAL{{,v5}}"), move |m, a, b| {
            long_addend(m) + a.mul_wide(b, is_signed)
        });
    }
    for (suffix, rounding) in [("", 0), ("R", 1 << 31)] {
        add_product(table, format!("{{,t2}}SMMUL{suffix}"), move |_, a, b| {
            (a.mul_wide(b, true) + rounding).high(32)
        });
        add_product(table, format!("{{,t2}}SMMLA{suffix}"), move |m, a, b| {
            r(m, 3) + (a.mul_wide(b, true) + rounding).high(32)
        });
        add_product(table, format!("{{,t2}}SMMLS{suffix}"), move |m, a, b| {
            r(m, 3) + (-a.mul_wide(b, true) + rounding).high(32)
        });
    }
    let distances = |a: Value, b| {
        let bytes = a.zip_lanes(b, 8, |a, b| lanes::DISTANCE(a, b, false).zext(32));
        lanes::reduce(bytes, 32, |a, b| a + b)
    };
    add_product(table, "{,t2}USAD8", move |_, a, b| distances(a, b));
    add_product(table, "{,t2}USADA8", move |m, a, b| r(m, 3) + distances(a, b));
}

fn halfword_multiplies(table: &mut Predicated) {
    fn half(word: Value, offset: u32) -> Value {
        word.slice(offset, 16).sext(32)
    }
    for (y, second) in HALVES {
        for (x, first) in HALVES {
            let product = move |a, b| half(a, first) * half(b, second);
            add_product(table, format!("{{,t2}}SMUL{x}{y}"), move |_, a, b| product(a, b));
            add_product(table, format!("{{,t2}}SMLA{x}{y}"), move |m, a, b| {
                r(m, 3) + product(a, b)
            });
            add_product(table, format!("{{,t2}}SMLAL{x}{y}"), move |m, a, b| {
                long_addend(m) + product(a, b).sext(64)
            });
        }
        let product = move |a: Value, b| a.mul_wide(half(b, second), true).slice(16, 32);
        add_product(table, format!("{{,t2}}SMULW{y}"), move |_, a, b| product(a, b));
        add_product(table, format!("{{,t2}}SMLAW{y}"), move |m, a, b| r(m, 3) + product(a, b));
    }
    for (sign, combine) in [('A', lanes::ADD), ('S', lanes::SUBTRACT)] {
        for (x, crossed) in [("", 0), ("X", 16)] {
            let dual = move |a, b, bits| {
                let [low, high] =
                    [0, 16].map(|at| (half(a, at) * half(b, at ^ crossed)).sext(bits));
                combine(low, high, true)
            };
            add_product(table, format!("{{,t2}}SMU{sign}D{x}"), move |_, a, b| dual(a, b, 32));
            add_product(table, format!("{{,t2}}SML{sign}D{x}"), move |m, a, b| {
                r(m, 3) + dual(a, b, 32)
            });
            add_product(table, format!("{{,t2}}SML{sign}LD{x}"), move |m, a, b| {
                long_addend(m) + dual(a, b, 64)
            });
        }
    }
}
