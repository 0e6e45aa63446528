//! Compares, and logic on predicate registers. A predicate has 8 bits, and a scalar compare sets
//! them all alike.

use super::integer::LOGIC;
use super::shift::single_bit;
use super::{Binary, double, operand, word};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};
use crate::mir::{RegFlags, RegOperand};

pub const EQUAL: Binary = |a, b| a.eq(b);
pub const GREATER: Binary = |a, b| b.slt(a);
pub const ABOVE: Binary = |a, b| b.ult(a);

pub const RELATIONS: [(&str, Binary); 3] = [("eq", EQUAL), ("gt", GREATER), ("gtu", ABOVE)];

/// The test, the test for the opposite, and its result on words.
const TESTS: [(&str, &str, Binary); 7] = [
    ("C2_cmpeq{,i}", "C4_cmpneq{,i}", EQUAL),
    ("C2_cmpgt{,i}", "C4_cmplte{,i}", GREATER),
    ("C2_cmpgtu{,i}", "C4_cmplteu{,i}", ABOVE),
    ("C2_cmplt", "C2_cmpgei", |a, b| a.slt(b)),
    ("C2_cmpltu", "C2_cmpgeui", |a, b| a.ult(b)),
    ("C2_bitsclr{,i}", "C4_nbitsclr{,i}", |a, b| (a & b).eq(0)),
    ("C2_bitsset", "C4_nbitsset", |a, b| (a & b).eq(b)),
];

/// Writes a predicate from one bit or from eight. A packet ANDs all that it writes to one.
pub fn set_predicate(m: &Context, position: usize, value: Value) {
    let mut value = value.sext(8);
    if m.is_written_in_bundle(position) {
        let earlier = m.instruction.reg(position).map(|it| RegOperand::read(it.reg));
        value = value & m.field(earlier.map(|it| it.with(RegFlags::INTERNAL)), 0, 8);
    }
    m.set(position, value.zext(m.bits(position)));
}

fn predicate(m: &Context, position: usize) -> Value {
    operand(m, position, 8)
}

pub fn define(table: &mut Meanings) {
    for (names, opposites, test) in TESTS {
        table.add(names, move |m| set_predicate(m, 0, test(word(m, 1), word(m, 2))));
        table.add(opposites, move |m| set_predicate(m, 0, !test(word(m, 1), word(m, 2))));
    }
    table.require("C2_bitsclri C4_nbitsclri", |m| m.require_within(2, 0..64));
    table.add("S2_tstbit_{i,r}", |m| set_predicate(m, 0, (word(m, 1) & single_bit(m, 2)).ne(0)));
    table.add("S4_ntstbit_{i,r}", |m| set_predicate(m, 0, (word(m, 1) & single_bit(m, 2)).eq(0)));
    for (name, test) in RELATIONS {
        define_relation(table, name, test);
    }
    for (name, outer) in LOGIC {
        table.add(format!("C2_{name}"), move |m| {
            let (a, b) = (predicate(m, 1), predicate(m, 2));
            // `PS_true` and `PS_false` become logic on one undefined register.
            let is_constant = m.is_same_reg(1, 2) && !matches!(name, "and" | "or");
            let zero = constant(0, 8);
            set_predicate(m, 0, if is_constant { outer(zero, zero) } else { outer(a, b) });
        });
        for (inner_name, inner) in LOGIC {
            table.add(format!("C4_{name}_{inner_name}"), move |m| {
                set_predicate(
                    m,
                    0,
                    outer(predicate(m, 1), inner(predicate(m, 2), predicate(m, 3))),
                );
            });
        }
    }
    table.add("PS_true", |m| set_predicate(m, 0, constant(1, 1)));
    table.add("PS_false", |m| set_predicate(m, 0, constant(0, 1)));
    table.add("C2_not", |m| set_predicate(m, 0, !predicate(m, 1)));
    table.add("C2_any8", |m| set_predicate(m, 0, predicate(m, 1).ne(0)));
    table.add("C2_all8", |m| set_predicate(m, 0, predicate(m, 1).eq(-1)));
    table.add("C2_tfrrp C2_pxfer_map", |m| set_predicate(m, 0, predicate(m, 1)));
    table.add("C2_tfrpr", |m| m.set(0, predicate(m, 1).zext(32)));
    table.add("C2_mask", |m| m.set(0, predicate(m, 1).map_lanes(1, |bit| bit.sext(8))));
    table.add("C2_vmux", |m| {
        let bytes = double(m, 2).lanes(8).zip(double(m, 3).lanes(8)).zip(predicate(m, 1).lanes(1));
        m.set(0, Value::join(bytes.map(|((a, b), bit)| bit.select(a, b))));
    });
    for (name, inversion) in [("A4_addp_c", 0), ("A4_subp_c", -1)] {
        table.add(name, move |m| {
            let [sum, carry, _] =
                double(m, 2).add_with_carry(double(m, 3) ^ inversion, operand(m, 4, 1));
            m.set(0, sum);
            set_predicate(m, 1, carry);
        });
    }
}

/// On pairs, on the low byte or half of words, and on each element of pairs.
fn define_relation(table: &mut Meanings, name: &'static str, test: Binary) {
    table.add(format!("C2_cmp{name}p"), move |m| {
        set_predicate(m, 0, test(double(m, 1), double(m, 2)))
    });
    let is_signed = name != "gtu";
    for (size, bits) in [("b", 8), ("h", 16), ("w", 32)] {
        table.add(format!("A4_cmp{size}{name}"), move |m| {
            set_predicate(m, 0, test(operand(m, 1, bits), operand(m, 2, bits)));
        });
        // Only the immediates that cannot be extended are as narrow as the element.
        let width = if bits == 8 && is_signed { 8 } else { 32 };
        table.add(format!("A4_cmp{size}{name}i"), move |m| {
            let value = operand(m, 1, bits).extend(width, is_signed);
            set_predicate(m, 0, test(value, operand(m, 2, width)));
        });
        let set_each = move |m: &Context, other: Value| {
            let each = |a, b| test(a, b).sext(bits / 8);
            set_predicate(m, 0, double(m, 1).zip_lanes(other, bits, each));
        };
        table.add(format!("A{{2,4}}_vcmp{size}{name}"), move |m| set_each(m, double(m, 2)));
        table.add(format!("A4_vcmp{size}{name}i"), move |m| {
            set_each(
                m,
                operand(m, 2, if is_signed { 8 } else { 7 }).extend(bits, is_signed).splat(64),
            );
        });
    }
}
