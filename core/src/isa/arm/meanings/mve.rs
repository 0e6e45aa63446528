//! The common instructions of the M-profile Vector Extension.
//!
//! A predicate has a bit for each byte. Where it is clear, a result keeps its tied source's byte.

use super::neon::{is_signed, standard_unit};
use super::neon_moves::{BITWISE, Shaped, modified_immediate};
use super::vfp::ACCUMULATIONS;
use super::{Predicated, lane_bits, r};
use crate::isa::arm_shared::flags;
use crate::isa::arm_shared::float::{self, magnitude};
use crate::isa::arm_shared::lanes::*;
use crate::isa::arm_shared::permute::reverse_within;
use crate::meaning::{Context, Float, Value, constant};

/// The second source is a vector or a core register.
const BINARY: [(&str, Lane); 18] = [
    ("VADD{,_qr_}i", ADD),
    ("VSUB{,_qr_}i", SUBTRACT),
    ("VMUL{,_qr_}i", MULTIPLY),
    ("VMULH{s,u}", |a, b, is_signed| a.mul_high(b, is_signed)),
    ("VMIN{s,u}", MINIMUM),
    ("VMAX{s,u}", MAXIMUM),
    ("VABD{s,u}", DISTANCE),
    ("VHADD{,_qr_}{s,u}", HALVING_ADD),
    ("VRHADD{s,u}", ROUNDING_HALVING_ADD),
    ("VHSUB{,_qr_}{s,u}", HALVING_SUBTRACT),
    ("VQADD{,_qr_}{s,u}", SATURATING_ADD),
    ("VQSUB{,_qr_}{s,u}", SATURATING_SUBTRACT),
    ("VQDMULH{i,_qr_s}", DOUBLING_MULTIPLY_HIGH),
    ("VQRDMULH{i,_qr_s}", ROUNDING_DOUBLING_MULTIPLY_HIGH),
    ("VSHL_{by_vec,qr}{s,u}", SHIFT),
    ("VRSHL_{by_vec,qr}{s,u}", ROUNDING_SHIFT),
    ("VQSHL_{by_vec,qr}{s,u}", SATURATING_SHIFT),
    ("VQRSHL_{by_vec,qr}{s,u}", SATURATING_ROUNDING_SHIFT),
];

/// By an immediate, of at least the last column.
const SHIFTS: [(&str, Lane, i64); 5] = [
    ("VSHL_immi", SHIFT_LEFT, 0),
    ("VQSHLimm{s,u}", SATURATING_SHIFT_LEFT, 0),
    ("VQSHLU_imms", SATURATING_SHIFT_LEFT_UNSIGNED, 0),
    ("VSHR_imm{s,u}", SHIFT_RIGHT, 1),
    ("VRSHR_imm{s,u}", ROUNDING_SHIFT_RIGHT, 1),
];

const FLOAT_BINARY: [(&str, float::Binary); 8] = [
    ("VADD{,_qr_}", float::add),
    ("VSUB{,_qr_}", float::subtract),
    ("VMUL{,_qr_}", float::multiply),
    ("VABD", |unit, a, b| magnitude(float::subtract(unit, a, b))),
    ("VMAXNM", |unit, a, b| unit.commutative("fmaxnum", a, b)),
    ("VMINNM", |unit, a, b| unit.commutative("fminnum", a, b)),
    ("VMAXNMA", |unit, a, b| unit.commutative("fmaxnum", magnitude(a), magnitude(b))),
    ("VMINNMA", |unit, a, b| unit.commutative("fminnum", magnitude(a), magnitude(b))),
];

const SHAPED: [(&str, Shaped); 21] = [
    ("VMOVimmf", |m, _| float::expand_immediate(m.imm_within(1, 0..=255), 32).splat(128)),
    ("VMOVimmi", |m, bits| modified_immediate(m, 1, bits)),
    ("VMVNimmi", |m, bits| !modified_immediate(m, 1, bits)),
    ("VORRimmi", |m, bits| m.get(1) | modified_immediate(m, 2, bits)),
    ("VBICimmi", |m, bits| m.get(1) & !modified_immediate(m, 2, bits)),
    ("VDUP", |m, bits| source(m, 1, bits)),
    ("VABSs", |m, bits| m.get(1).map_lanes(bits, Value::abs)),
    ("VNEGs", |m, bits| m.get(1).map_lanes(bits, NEGATE)),
    ("VCLZs", |m, bits| m.get(1).map_lanes(bits, Value::leading_zeros)),
    ("VCLSs", |m, bits| m.get(1).map_lanes(bits, LEADING_SIGN_BITS)),
    ("VABSf", |m, bits| m.get(1).map_lanes(bits, magnitude)),
    ("VNEGf", |m, bits| m.get(1).map_lanes(bits, float::negate)),
    ("VREV16_", |m, bits| reverse_within(m.get(1), 16, bits)),
    ("VREV32_", |m, bits| reverse_within(m.get(1), 32, bits)),
    ("VREV64_", |m, bits| reverse_within(m.get(1), 64, bits)),
    ("VQABSs", |m, bits| m.get(1).map_lanes(bits, SATURATING_ABSOLUTE)),
    ("VQNEGs", |m, bits| m.get(1).map_lanes(bits, SATURATING_NEGATE)),
    ("VSLIimm", |m, bits| insert(m, bits, m.imm_within(3, 0..=i64::from(bits) - 1))),
    ("VSRIimm", |m, bits| insert(m, bits, -m.imm_within(3, 1..=bits.into()))),
    ("VMLA_qr_i", |m, bits| multiply_add(m.get(2), source(m, 3, bits), m.get(1), bits)),
    ("VMLAS_qr_i", |m, bits| multiply_add(m.get(1), m.get(2), source(m, 3, bits), bits)),
];

/// `@` stands for the size, and `#` for the half of each wide lane that is written.
const NARROW: [(&str, Lane, Narrow); 9] = [
    ("VMOVNi@#", |a, _, _| a, TRUNCATE),
    ("VQMOVN{s,u}@#", |a, _, _| a, SATURATE),
    ("VQMOVUNs@#", |a, _, _| a, SATURATE_UNSIGNED),
    ("VSHRNi@#", SHIFT_RIGHT, TRUNCATE),
    ("VRSHRNi@#", ROUNDING_SHIFT_RIGHT, TRUNCATE),
    ("VQSHRN#{s,u}@", SHIFT_RIGHT, SATURATE),
    ("VQRSHRN#{s,u}@", ROUNDING_SHIFT_RIGHT, SATURATE),
    ("VQSHRUNs@#", SHIFT_RIGHT, SATURATE_UNSIGNED),
    ("VQRSHRUNs@#", ROUNDING_SHIFT_RIGHT, SATURATE_UNSIGNED),
];

pub const SIZES: &str = "{8,16,32,64}";

fn multiply_add(a: Value, b: Value, addend: Value, bits: u32) -> Value {
    addend.zip_lanes(a.zip_lanes(b, bits, |a, b| a * b), bits, |a, b| a + b)
}

fn insert(m: &Context, bits: u32, amount: i64) -> Value {
    m.get(1).zip_lanes(m.get(2), bits, |old, a| shift_and_insert(old, a, amount))
}

/// A vector, or a scalar in every lane.
fn source(m: &Context, position: usize, bits: u32) -> Value {
    if m.bits(position) == 128 { m.get(position) } else { m.value(position, bits).splat(128) }
}

/// Where the kind of predication is. The mask, `$lr` and perhaps the inactive lanes follow it.
fn predicate_position(m: &Context) -> usize {
    let operands = m.target().info(m.instruction.opcode).operands();
    let has_inactive = operands.clone().last().is_some_and(|it| it.tied_to().is_some());
    operands.len().saturating_sub(3 + usize::from(has_inactive))
}

/// An `else` slot inverts VPR as it goes, which is not modelled.
pub fn predicate(m: &Context) -> Value {
    let position = predicate_position(m);
    if m.imm_within(position, 0..=1) == 0 { constant(-1, 16) } else { m.value(position + 1, 16) }
}

/// Whether each lane is on.
pub fn active(m: &Context, bits: u32) -> impl Iterator<Item = Value> {
    predicate(m).lanes(bits / 8).map(|it| it.bit(0))
}

fn blend(mask: Value, if_set: Value, if_clear: Value) -> Value {
    let bytes = mask.lanes(1).zip(if_set.lanes(8).zip(if_clear.lanes(8)));
    Value::join(bytes.map(|(is_on, (a, b))| is_on.select(a, b)))
}

fn set(m: &Context, result: Value) {
    match (predicate(m), m.instruction.use_tied_to(0)) {
        (mask, _) if mask.as_constant().is_some() => m.set(0, result),
        (mask, old) => m.set(0, blend(mask, result, m.get(old.unwrap_or(0)))),
    }
}

/// `result` gets the width of a lane, and whether lanes are signed.
fn add_shaped(
    table: &mut Predicated,
    patterns: String,
    result: impl Fn(&Context, u32, bool) -> Value + Copy + Send + Sync + 'static,
) {
    table.add_each(patterns, |name, _| {
        let (bits, is_signed) = (lane_bits(name).unwrap_or(8), is_signed(name));
        Some(move |m: &Context| set(m, result(m, bits, is_signed)))
    });
}

pub fn define(table: &mut Predicated) {
    for (name, result) in BITWISE {
        table.add(format!("MVE_{name}"), move |m| set(m, result(m)));
    }
    for (name, result) in SHAPED {
        add_shaped(table, format!("MVE_{name}{SIZES}"), move |m, bits, _| result(m, bits));
    }
    for (name, operation) in BINARY {
        add_shaped(table, format!("MVE_{name}{SIZES}"), move |m, bits, is_signed| {
            m.get(1).zip_lanes(source(m, 2, bits), bits, |a, b| operation(a, b, is_signed))
        });
    }
    for (name, shift, least) in SHIFTS {
        add_shaped(table, format!("MVE_{name}{SIZES}"), move |m, bits, is_signed| {
            let amount = constant(m.imm_within(2, least..=least + i64::from(bits) - 1), 8);
            m.get(1).map_lanes(bits, |a| shift(a, amount, is_signed))
        });
    }
    for (name, operation) in FLOAT_BINARY {
        add_shaped(table, format!("MVE_{name}f32"), move |m, bits, _| {
            m.get(1).zip_lanes(source(m, 2, bits), bits, |a, b| operation(standard_unit(m), a, b))
        });
    }
    for (name, operation) in ACCUMULATIONS {
        add_shaped(table, format!("MVE_{name}{{,_qr_}}f32"), move |m, _, _| {
            let lanes = m.get(1).lanes(32).zip(m.get(2).lanes(32).zip(source(m, 3, 32).lanes(32)));
            Value::join(lanes.map(|(old, (a, b))| operation(standard_unit(m), old, a, b)))
        });
    }
    for (half, nth) in [('b', 0), ('t', 1)] {
        add_shaped(table, format!("MVE_VMOVL{{s,u}}{SIZES}{half}h"), move |m, bits, is_signed| {
            m.get(1).map_lanes(2 * bits, |a| a.slice(nth * bits, bits).extend(2 * bits, is_signed))
        });
        add_shaped(
            table,
            format!("MVE_VSHLL_imm{{s,u}}{SIZES}{half}h"),
            move |m, bits, is_signed| {
                let amount = m.imm_within(2, 1..=bits.into());
                m.get(1).map_lanes(2 * bits, |a| {
                    a.slice(nth * bits, bits).extend(2 * bits, is_signed) << amount
                })
            },
        );
        let name = format!("MVE_VMULL{}{{s,u}}{SIZES}", half.to_ascii_uppercase());
        add_shaped(table, name, move |m, bits, is_signed| {
            let half = |a: Value| a.slice(nth * bits, bits);
            m.get(1).zip_lanes(m.get(2), 2 * bits, |a, b| half(a).mul_wide(half(b), is_signed))
        });
    }
    for (sign, is_signed) in [('s', true), ('u', false)] {
        add_shaped(table, format!("MVE_VCVTf32{sign}32n"), move |m, _, _| {
            m.get(1).map_lanes(32, |a| standard_unit(m).integer_to_float(a, 32, is_signed))
        });
        add_shaped(table, format!("MVE_VCVT{sign}32f32z"), move |m, _, _| {
            m.get(1).map_lanes(32, |a| {
                standard_unit(m).float_to_integer(Float::Truncate, a, 32, is_signed)
            })
        });
    }
    table.add("MQPRCopy", |m| m.set(0, m.get(1)));
    predicates(table);
    reductions(table);
    narrowing(table);
    across_lanes(table);
    long_shifts(table);
}

fn predicates(table: &mut Predicated) {
    // Each instruction of the block has its own predicate.
    table.add("MVE_VPST", |_| {});
    table.add("VM{RS,SR}_P0", |m| m.set(0, m.value(1, 16).zext(32)));
    table.add("MVE_VPNOT", |m| m.set(0, (!m.value(1, 16) & predicate(m)).zext(32)));
    table.add("MVE_VPSEL", |m| {
        m.imm_within(3, 0..=0);
        m.set(0, blend(m.value(4, 16), m.get(1), m.get(2)));
    });
    table.add_each("MVE_VCTP*", |name, _| {
        let bytes = lane_bits(name)? / 8;
        Some(move |m: &Context| {
            let lanes = (0..16 / bytes).map(|lane| r(m, 1).gt(i64::from(lane), false).sext(bytes));
            m.set(0, (Value::join(lanes) & predicate(m)).zext(32));
        })
    });
    table.add_each("MVE_VCMP{i*,s*,u*,f32*} MVE_VPTv{4,8,16}{i,s,u}* MVE_VPTv4f32*", |name, _| {
        let (bits, is_float, opens_block) =
            (lane_bits(name)?, name.contains('f'), name.contains("VPT"));
        // The encoding has room only for the conditions of its type.
        let conditions: &[i64] = match name
            .trim_end_matches(|it: char| it == 'r' || it.is_ascii_digit())
            .chars()
            .last()?
        {
            'i' => &[0, 1],
            'u' => &[2, 8],
            's' => &[10, 11, 12, 13],
            _ => &[0, 1, 10, 11, 12, 13],
        };
        Some(move |m: &Context| {
            m.require(conditions.contains(&m.imm(3)));
            let mask = m.get(1).zip_lanes(source(m, 2, bits), bits, |a, b| {
                let flags = if is_float {
                    standard_unit(m).compare(a, b)
                } else {
                    flags::subtract(a, b, None).1
                };
                flags.hold(m.imm_within(3, 0..=13)).sext(bits / 8)
            });
            match opens_block {
                true => m.set("vpr", mask.zext(32)),
                false => m.set(0, (mask & predicate(m)).zext(32)),
            }
        })
    });
}

fn narrowing(table: &mut Predicated) {
    for (pattern, operation, narrow) in NARROW {
        let shifts = pattern.contains("SHR");
        for (half, nth) in [("bh", 0), ("th", 1)] {
            let patterns = format!("MVE_{}", pattern.replace('@', SIZES).replace('#', half));
            add_shaped(table, patterns, move |m, bits, is_signed| {
                let amount =
                    constant(if shifts { m.imm_within(3, 1..=(bits / 2).into()) } else { 0 }, 8);
                m.get(1).zip_lanes(m.get(2), bits, |old, a| {
                    old.insert(nth * bits / 2, narrow(operation(a, amount, is_signed), is_signed))
                })
            });
        }
    }
}

fn across_lanes(table: &mut Predicated) {
    // The indexes are 2 and 0, or 3 and 1. The first core register goes with the lower one.
    fn lower_lane(m: &Context, position: usize) -> u32 {
        let lower = m.imm_within(position, 2..=3) - 2;
        32 * m.imm_within(position + 1, lower..=lower) as u32
    }
    table.add("MVE_VMOV_q_rr", |m| {
        m.set(0, m.get(1).insert(lower_lane(m, 4), r(m, 2)).insert(lower_lane(m, 4) + 64, r(m, 3)));
    });
    table.add("MVE_VMOV_rr_q", |m| {
        m.set(0, m.field(2, lower_lane(m, 3), 32));
        m.set(1, m.field(2, lower_lane(m, 3) + 64, 32));
    });
    for (patterns, direction) in [("MVE_VIDUPu*", 1), ("MVE_VDDUPu*", -1)] {
        table.add_each(patterns, |name, _| {
            let bits = lane_bits(name)?;
            Some(move |m: &Context| {
                m.require(m.imm(3).count_ones() == 1);
                let after =
                    |lanes: u32| r(m, 2) + direction * m.imm_within(3, 1..=8) * i64::from(lanes);
                set(m, Value::join((0..128 / bits).map(|lane| after(lane).low(bits))));
                m.set(1, after(128 / bits));
            })
        });
    }
    for (patterns, operation) in [("MVE_VMINV{s,u}*", MINIMUM), ("MVE_VMAXV{s,u}*", MAXIMUM)] {
        table.add_each(patterns, |name, _| {
            let (bits, is_signed) = (lane_bits(name)?, is_signed(name));
            Some(move |m: &Context| {
                let step = |best, (lane, is_on): (_, Value)| {
                    is_on.select(operation(best, lane, is_signed), best)
                };
                let best = m.get(2).lanes(bits).zip(active(m, bits)).fold(m.value(1, bits), step);
                m.set(0, best.extend(32, is_signed));
            })
        });
    }
}

fn reductions(table: &mut Predicated) {
    let patterns =
        format!("MVE_VADD{{,L}}V{{s,u}}{SIZES}{{,no_}}acc MVE_VMLA{{,L}}DAV{{,a}}{{s,u}}{SIZES}");
    table.add_each(patterns, |name, form| {
        let (bits, is_signed, words) = (lane_bits(name)?, is_signed(name), form.first);
        let accumulates =
            name.contains("DAVa") || name.ends_with("acc") && !name.ends_with("no_acc");
        let (first, multiplies) =
            (if accumulates { 2 * words } else { words }, name.contains("DAV"));
        Some(move |m: &Context| {
            let width = 32 * words as u32;
            let lane = |position, nth| m.field(position, nth * bits, bits).extend(width, is_signed);
            let term = |nth| {
                if multiplies { lane(first, nth) * lane(first + 1, nth) } else { lane(first, nth) }
            };
            let zero = constant(0, width);
            let start =
                if accumulates { Value::join((words..first).map(|at| r(m, at))) } else { zero };
            let lanes = (0..).zip(active(m, bits));
            let sum = lanes.fold(start, |sum, (nth, is_on)| sum + is_on.select(term(nth), zero));
            sum.lanes(32).enumerate().for_each(|(position, word)| m.set(position, word));
        })
    });
}

/// Of a doubleword in two core registers.
fn long_shifts(table: &mut Predicated) {
    const LONG_SHIFTS: [(&str, Lane, bool); 5] = [
        ("MVE_LSLLi", SHIFT_LEFT, false),
        ("MVE_LSRL", SHIFT_RIGHT, false),
        ("MVE_ASRLi", SHIFT_RIGHT, true),
        ("MVE_LSLLr", SHIFT, false),
        ("MVE_ASRLr", |a, b, _| b.sign().select(a << -b, a.ashr(b)), true),
    ];
    for (name, shift, is_signed) in LONG_SHIFTS {
        table.add(name, move |m| {
            let amount =
                if m.is_reg(4) { m.value(4, 8) } else { constant(m.imm_within(4, 1..=32), 8) };
            let result = shift(r(m, 2).concat(r(m, 3)), amount, is_signed);
            result.lanes(32).enumerate().for_each(|(position, word)| m.set(position, word));
        });
    }
}
