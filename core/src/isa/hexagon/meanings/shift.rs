//! Shifts, with what they accumulate into, and bit fields.

use super::{Binary, double, operand, saturated, word};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

const LEFT: Binary = |a, b| a << b;
const RIGHT: Binary = |a, b| a >> b;
const ARITHMETIC: Binary = |a, b| a.ashr(b);

/// The shift, and the one that a negative amount gives.
pub const SHIFTS: [(&str, Binary, Binary); 5] = [
    ("asl", LEFT, ARITHMETIC),
    ("asr", ARITHMETIC, LEFT),
    ("lsl", LEFT, RIGHT),
    ("lsr", RIGHT, LEFT),
    ("rol", |a, b| a.rotate_left(b), |a, b| a.rotate_right(b)),
];

/// The suffix, the prefix of the form with an immediate in place of the accumulator, and the result.
const ACCUMULATIONS: [(&str, &str, Binary); 5] = [
    ("acc", "addi", |a, b| a + b),
    ("nac", "subi", |a, b| a - b),
    ("and", "andi", |a, b| a & b),
    ("or", "ori", |a, b| a | b),
    ("{xacc,xor}", "xori", |a, b| a ^ b),
];

/// An amount in a register is its low 7 bits, with a sign.
fn shifted(m: &Context, value: Value, amount: usize, forward: Binary, backward: Binary) -> Value {
    if !m.is_reg(amount) {
        return forward(value, constant(m.imm_within(amount, 0..value.bits().into()), 7));
    }
    either_way(value, operand(m, amount, 7), forward, backward)
}

pub fn either_way(value: Value, amount: Value, forward: Binary, backward: Binary) -> Value {
    amount.sign().select(backward(value, -amount), forward(value, amount))
}

/// A word in which only the bit that the operand names is set.
pub fn single_bit(m: &Context, position: usize) -> Value {
    shifted(m, constant(1, 32), position, LEFT, RIGHT)
}

pub fn define(table: &mut Meanings) {
    for (name, forward, backward) in SHIFTS {
        for (size, bits) in [("r", 32), ("p", 64)] {
            let stem = format!("S{{2,6}}_{name}_{{i,r}}_{size}");
            let shift = move |m: &Context, first: usize| {
                shifted(m, operand(m, first, bits), first + 1, forward, backward)
            };
            table.add(&stem, move |m| m.set(0, shift(m, 1)));
            for (suffix, prefix, accumulate) in ACCUMULATIONS {
                table.add(format!("{stem}_{suffix} S4_{prefix}_{name}_{size}i"), move |m| {
                    m.set(0, accumulate(operand(m, 1, bits), shift(m, 2)));
                });
            }
        }
        for (size, bits) in [("vh", 16), ("vw", 32)] {
            table.add(format!("S2_{name}_{{i,r}}_{size}"), move |m| {
                m.set(0, double(m, 1).map_lanes(bits, |it| shifted(m, it, 2, forward, backward)));
            });
        }
    }
    table.add("S4_lsli", |m| {
        m.set(0, shifted(m, constant(m.imm_within(1, -32..32), 32), 2, LEFT, RIGHT));
    });
    table.add("S2_addasl_rrri", |m| m.set(0, word(m, 1) + (word(m, 2) << m.imm_within(3, 0..8))));
    table.add("S2_asl_i_r_sat", |m| {
        m.set(0, saturated(m, word(m, 1).sext(64) << m.imm_within(2, 0..32), 32, true));
    });
    for (size, bits) in [("r", 32), ("p", 64)] {
        table.add(format!("S2_asr_i_{size}_rnd"), move |m| {
            let value = operand(m, 1, bits).ashr(m.imm_within(2, 0..bits.into()));
            m.set(0, (value.sext(bits + 1) + 1).high(bits));
        });
    }
    table.add("S2_setbit_{i,r}", |m| m.set(0, word(m, 1) | single_bit(m, 2)));
    table.add("S2_clrbit_{i,r}", |m| m.set(0, word(m, 1) & !single_bit(m, 2)));
    table.add("S2_togglebit_{i,r}", |m| m.set(0, word(m, 1) ^ single_bit(m, 2)));
    define_fields(table);
}

fn ones(width: Value, bits: u32) -> Value {
    !(constant(-1, bits) << width)
}

fn define_fields(table: &mut Meanings) {
    table.add("S2_mask", |m| {
        m.set(0, ones(constant(m.imm_within(1, 0..32), 8), 32) << m.imm_within(2, 0..32));
    });
    table.add("A4_bitsplit{,i}", |m| {
        let (value, width) = (word(m, 1), operand(m, 2, 5));
        m.set(0, (value & ones(width, 32)).concat(value >> width));
    });
    for (size, bits) in [("", 32_u32), ("p", 64)] {
        let number = move |m: &Context, position| m.imm_within(position, 0..bits.into()) as u32;
        for (name, is_signed) in [("S2_extractu", false), ("S4_extract", true)] {
            table.add(format!("{name}{size}"), move |m| {
                let value = operand(m, 1, bits) >> i64::from(number(m, 3));
                m.set(
                    0,
                    match number(m, 2) {
                        0 => constant(0, bits),
                        width => value.low(width).extend(bits, is_signed),
                    },
                );
            });
            // A pair holds the width above the offset.
            table.add(format!("{name}{size}_rp"), move |m| {
                let (width, offset) = (double(m, 2).slice(32, 6), operand(m, 2, 7));
                let value = either_way(operand(m, 1, bits).zext(64), offset, RIGHT, LEFT);
                let rest = constant(64, 7) - width.zext(7);
                let field =
                    if is_signed { (value << rest).ashr(rest) } else { value & ones(width, 64) };
                m.set(0, field.low(bits));
            });
        }
        table.add(format!("S2_insert{size}"), move |m| {
            let (into, offset) = (operand(m, 1, bits), number(m, 4));
            m.set(
                0,
                match number(m, 3).min(bits - offset) {
                    0 => into,
                    width => into.insert(offset, operand(m, 2, width)),
                },
            );
        });
        table.add(format!("S2_insert{size}_rp"), move |m| {
            let (mask, offset) = (ones(double(m, 3).slice(32, 6), bits), operand(m, 3, 7));
            let kept = operand(m, 1, bits) & !(mask << offset);
            let result = kept | ((operand(m, 2, bits) & mask) << offset);
            m.set(0, offset.sign().select(constant(0, bits), result));
        });
    }
}
