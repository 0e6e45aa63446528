//! Integer arithmetic, lane by lane and across lanes.

use super::super::vector;
use super::moves::{logical_immediate, shifted};
use super::{
    Source, VECTOR, VECTOR_BITS, WITH_IMMEDIATE, WITH_VECTOR, add_binary, add_multiply_add,
    add_sized, add_unary, indexed, lane_bits, set_reduced, z,
};
use crate::isa::arm_shared::divide;
use crate::isa::arm_shared::lanes::*;
use crate::isa::families::alternatives;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

const AND: Lane = |a, b, _| a & b;
const OR: Lane = |a, b, _| a | b;
const EXCLUSIVE_OR: Lane = |a, b, _| a ^ b;
const BITWISE: [(&str, Lane); 4] =
    [("AND", AND), ("ORR", OR), ("EOR", EXCLUSIVE_OR), ("BIC", |a, b, _| a & !b)];

const OF_VECTORS: [(&str, Lane); 18] = [
    ("ADD", ADD),
    ("SUB", SUBTRACT),
    ("MUL", MULTIPLY),
    ("{S,U}MULH", Value::mul_high),
    ("{S,U}DIV", divide),
    ("{S,U}MIN", MINIMUM),
    ("{S,U}MAX", MAXIMUM),
    ("{S,U}ABD", DISTANCE),
    ("{S,U}HADD", HALVING_ADD),
    ("{S,U}RHADD", ROUNDING_HALVING_ADD),
    ("{S,U}HSUB", HALVING_SUBTRACT),
    ("{S,U}QADD", SATURATING_ADD),
    ("{S,U}QSUB", SATURATING_SUBTRACT),
    ("SQDMULH", DOUBLING_MULTIPLY_HIGH),
    ("SQRDMULH", ROUNDING_DOUBLING_MULTIPLY_HIGH),
    ("LSL", SHIFT_LEFT),
    ("LSR", SHIFT_RIGHT),
    ("ASR", SHIFT_RIGHT),
];

const SHIFTED_BYTE: Source = |m, position, bits| {
    shifted(m, constant(m.imm_within(position, 0..=255), bits), position + 1).splat(VECTOR_BITS)
};
const SIGNED_BYTE: Source = |m, position, bits| repeated(m.imm_within(position, -128..=127), bits);
const UNSIGNED_BYTE: Source = |m, position, bits| repeated(m.imm_within(position, 0..=255), bits);
const LEFT_AMOUNT: Source =
    |m, position, bits| repeated(m.imm_within(position, 0..=i64::from(bits) - 1), bits);
const RIGHT_AMOUNT: Source =
    |m, position, bits| repeated(m.imm_within(position, 1..=bits.into()), bits);

const OF_IMMEDIATES: [(&str, Lane, Source); 15] = [
    ("ADD", ADD, SHIFTED_BYTE),
    ("SUB", SUBTRACT, SHIFTED_BYTE),
    ("UQADD", SATURATING_ADD, SHIFTED_BYTE),
    ("UQSUB", SATURATING_SUBTRACT, SHIFTED_BYTE),
    ("MUL", MULTIPLY, SIGNED_BYTE),
    ("SMIN", MINIMUM, SIGNED_BYTE),
    ("SMAX", MAXIMUM, SIGNED_BYTE),
    ("UMIN", MINIMUM, UNSIGNED_BYTE),
    ("UMAX", MAXIMUM, UNSIGNED_BYTE),
    ("LSL", SHIFT_LEFT, LEFT_AMOUNT),
    ("{S,U}QSHL", SATURATING_SHIFT_LEFT, LEFT_AMOUNT),
    ("SQSHLU", SATURATING_SHIFT_LEFT_UNSIGNED, LEFT_AMOUNT),
    ("{A,L}SR", SHIFT_RIGHT, RIGHT_AMOUNT),
    ("{S,U}RSHR", ROUNDING_SHIFT_RIGHT, RIGHT_AMOUNT),
    ("ASRD", |a, amount, _| a.sign().select(-(-a >> amount), a >> amount), RIGHT_AMOUNT),
];

/// The result is added to the destination.
const ACCUMULATING: [(&str, Lane, Source); 3] = [
    ("{S,U}ABA_ZZZ", DISTANCE, VECTOR),
    ("{S,U}SRA_ZZI", SHIFT_RIGHT, RIGHT_AMOUNT),
    ("{S,U}RSRA_ZZI", ROUNDING_SHIFT_RIGHT, RIGHT_AMOUNT),
];

/// Besides those that Advanced SIMD has.
const UNARY: [(&str, Unary); 11] = [
    ("NOT", |a| !a),
    ("CNOT", |a| a.eq(0).zext(a.bits())),
    ("SXTB", |a| a.low(8).sext(a.bits())),
    ("SXTH", |a| a.low(16).sext(a.bits())),
    ("SXTW", |a| a.low(32).sext(a.bits())),
    ("UXTB", |a| a.low(8).zext(a.bits())),
    ("UXTH", |a| a.low(16).zext(a.bits())),
    ("UXTW", |a| a.low(32).zext(a.bits())),
    ("REVB", |a| a.reverse(8)),
    ("REVH", |a| a.reverse(16)),
    ("REVW", |a| a.reverse(32)),
];

/// With how the result joins the destination's old lane.
const LONG: [(&str, Lane, Option<Lane>); 7] = [
    ("ADD{L,W}", ADD, None),
    ("SUB{L,W}", SUBTRACT, None),
    ("MULL", MULTIPLY, None),
    ("ABDL", DISTANCE, None),
    ("MLAL", MULTIPLY, Some(ADD)),
    ("MLSL", MULTIPLY, Some(SUBTRACT)),
    ("ABAL", DISTANCE, Some(ADD)),
];

type Ternary = fn(Value, Value, Value) -> Value;

const TERNARY: [(&str, Ternary); 6] = [
    ("EOR3", |a, b, c| a ^ b ^ c),
    ("BCAX", |a, b, c| a ^ (b & !c)),
    ("BSL", |a, b, mask| select_bits(mask, a, b)),
    ("BSL1N", |a, b, mask| select_bits(mask, !a, b)),
    ("BSL2N", |a, b, mask| select_bits(mask, a, !b)),
    ("NBSL", |a, b, mask| !select_bits(mask, a, b)),
];

/// With the lane that changes nothing, for each width.
type Reduction = (&'static str, Lane, fn(u32) -> i128);

const REDUCTIONS: [Reduction; 7] = [
    ("ANDV", AND, |_| -1),
    ("ORV", OR, |_| 0),
    ("EORV", EXCLUSIVE_OR, |_| 0),
    ("UMAXV", MAXIMUM, |_| 0),
    ("UMINV", MINIMUM, |_| -1),
    ("SMAXV", MAXIMUM, |bits| 1 << (bits - 1)),
    ("SMINV", MINIMUM, |bits| (1 << (bits - 1)) - 1),
];

fn repeated(number: i64, bits: u32) -> Value {
    constant(number, bits).splat(VECTOR_BITS)
}

fn is_signed(name: &str) -> bool {
    !name.starts_with(['U', 'L'])
}

pub fn define(table: &mut Meanings) {
    let of_vectors =
        OF_VECTORS.iter().chain(&BITWISE).map(|it| (it.0, it.1, (WITH_VECTOR, VECTOR)));
    let of_immediates = OF_IMMEDIATES.iter().map(|it| (it.0, it.1, (WITH_IMMEDIATE, it.2)));
    let of_lanes = ("MUL", MULTIPLY, ("ZZZI", indexed as Source));
    for (mnemonics, operation, form) in of_vectors.chain(of_immediates).chain([of_lanes]) {
        for mnemonic in alternatives(mnemonics) {
            let is_signed = is_signed(&mnemonic);
            add_binary(table, &mnemonic, form, move |_, a, b| operation(a, b, is_signed));
        }
    }
    for (stem, operation, source) in ACCUMULATING {
        table.add_each(format!("{stem}_{{B,H,S,D}}"), |name| {
            let (bits, is_signed) = (lane_bits(name)?, is_signed(name));
            Some(move |m: &Context| {
                let each = |a, b| operation(a, b, is_signed);
                let result = z(m, 2).zip_lanes(source(m, 3, bits), bits, each);
                m.set(0, z(m, 1).zip_lanes(result, bits, |sum, it| sum + it));
            })
        });
    }
    for (mnemonic, operation) in vector::UNARY.into_iter().chain(UNARY) {
        add_unary(table, mnemonic.trim_end_matches("v*"), move |_, a| operation(a));
    }
    add_multiply_add(table, ["MLA", "MAD"], |_, [addend, a, b]| addend + a * b);
    add_multiply_add(table, ["MLS", "MSB"], |_, [addend, a, b]| addend - a * b);
    bitwise(table);
    addresses(table);
    widening(table);
    narrowing(table);
    across_lanes(table);
}

fn bitwise(table: &mut Meanings) {
    for (name, operation) in BITWISE {
        table.add(format!("{name}_ZZZ"), move |m| m.set(0, operation(z(m, 1), z(m, 2), false)));
        table.add(format!("{name}_ZI"), move |m| {
            m.set(0, operation(z(m, 1), logical_immediate(m, 2), false));
        });
    }
    for (name, operation) in TERNARY {
        table.add(format!("{name}_ZZZZ"), move |m| m.set(0, operation(z(m, 1), z(m, 2), z(m, 3))));
    }
    add_sized(table, "XAR_ZZZI_{B,H,S,D}", |m, bits| {
        let amount = m.imm_within(3, 1..=bits.into());
        m.set(0, (z(m, 1) ^ z(m, 2)).map_lanes(bits, |a| a.rotate_right(amount)));
    });
    for (name, least, direction) in [("SLI", 0, 1), ("SRI", 1, -1)] {
        add_sized(table, format!("{name}_ZZI_{{B,H,S,D}}"), move |m, bits| {
            let amount = direction * m.imm_within(3, least..=least + i64::from(bits) - 1);
            m.set(0, z(m, 1).zip_lanes(z(m, 2), bits, |old, a| shift_and_insert(old, a, amount)));
        });
    }
}

fn addresses(table: &mut Meanings) {
    table.add_each("ADR_{LSL,SXTW,UXTW}_ZZZ_{S,D}_{0,1,2,3}", |name| {
        let (bits, shift) = (lane_bits(name)?, name.rsplit('_').next()?.parse::<i64>().ok()?);
        let (width, is_signed) =
            (if name.contains("XTW") { 32 } else { bits }, name.contains("SX"));
        let each =
            move |base, index: Value| base + (index.low(width).extend(bits, is_signed) << shift);
        Some(move |m: &Context| m.set(0, z(m, 1).zip_lanes(z(m, 2), bits, each)))
    });
}

/// `B` takes the bottom half of each wide lane, and `T` the top.
fn widening(table: &mut Meanings) {
    for (letter, half) in [('B', 0), ('T', 1)] {
        let widened = move |vector: Value, bits: u32, is_signed| {
            vector.map_lanes(bits, |it| it.slice(half * bits / 2, bits / 2).extend(bits, is_signed))
        };
        for (stem, operation, accumulate) in LONG {
            table.add_each(format!("{{S,U}}{stem}{letter}_ZZZ_{{H,S,D}}"), |name| {
                let (bits, is_signed) = (lane_bits(name)?, is_signed(name));
                let (first, is_wide) = (1 + usize::from(accumulate.is_some()), name.contains('W'));
                Some(move |m: &Context| {
                    let a = if is_wide { z(m, 1) } else { widened(z(m, first), bits, is_signed) };
                    let b = widened(z(m, first + 1), bits, is_signed);
                    let result = a.zip_lanes(b, bits, |a, b| operation(a, b, is_signed));
                    let joined =
                        |with: Lane| z(m, 1).zip_lanes(result, bits, |a, b| with(a, b, is_signed));
                    m.set(0, accumulate.map_or(result, joined));
                })
            });
        }
        for (sign, is_signed) in [('S', true), ('U', false)] {
            add_sized(table, format!("{sign}SHLL{letter}_ZZI_{{H,S,D}}"), move |m, bits| {
                let amount = m.imm_within(2, 0..=i64::from(bits / 2) - 1);
                m.set(0, widened(z(m, 1), bits, is_signed).map_lanes(bits, |a| a << amount));
            });
        }
    }
    table.add_each("{S,U}DOT_ZZZ{,I}_{S,BtoS}", |name| {
        let (is_signed, source) =
            (is_signed(name), if name.contains("ZZZI") { indexed } else { VECTOR });
        Some(move |m: &Context| {
            m.set(0, dot_product(z(m, 1), (z(m, 2), is_signed), (source(m, 3, 32), is_signed)));
        })
    });
}

/// `B` writes the bottom half of each wide lane and clears the top. `T` writes the top, and keeps
/// the bottom.
fn narrowing(table: &mut Meanings) {
    for (mnemonic, operation, narrow) in vector::NARROW {
        for (letter, is_top) in [('B', false), ('T', true)] {
            let mnemonic = mnemonic.trim_end_matches("v*");
            table.add_each(format!("{mnemonic}{letter}_ZZ{{,I,Z}}_{{B,H,S}}"), |name| {
                let (bits, is_signed) = (lane_bits(name)?, is_signed(name));
                let source: Source = match name.split('_').nth(1)? {
                    "ZZZ" => VECTOR,
                    "ZZI" => |m, at, bits| repeated(m.imm_within(at, 1..=(bits / 2).into()), bits),
                    _ => |_, _, bits| repeated(0, bits),
                };
                Some(move |m: &Context| {
                    let (first, wide) = (1 + usize::from(is_top), 2 * bits);
                    let each = |a, b| narrow(operation(a, b, is_signed), is_signed).zext(wide);
                    let result = z(m, first).zip_lanes(source(m, first + 1, wide), wide, each);
                    let above = |old: Value, new: Value| old.low(bits).concat(new.low(bits));
                    m.set(0, if is_top { z(m, 1).zip_lanes(result, wide, above) } else { result });
                })
            });
        }
    }
}

fn across_lanes(table: &mut Meanings) {
    for (name, operation, identity) in REDUCTIONS {
        add_sized(table, format!("{name}_VPZ_{{B,H,S,D}}"), move |m, bits| {
            let each = |a, b| operation(a, b, is_signed(name));
            set_reduced(m, constant(identity(bits), bits), |lanes| reduce(lanes, bits, each));
        });
    }
    for (sign, is_signed) in [('S', true), ('U', false)] {
        add_sized(table, format!("{sign}ADDV_VPZ_{{B,H,S,D}}"), move |m, bits| {
            set_reduced(m, constant(0, bits), |lanes| {
                reduce(lanes.map_lanes(bits, |it| it.extend(64, is_signed)), 64, |a, b| a + b)
            });
        });
    }
}
