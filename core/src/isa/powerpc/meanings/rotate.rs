//! Rotates with masks, and shifts. As in the manual, bit 0 is the most significant of 64.

use super::{add_with_record, gpr, set_carry, width};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// `value` in the bits from `begin` to `end`, which may wrap around, and `outside` elsewhere.
fn masked(value: Value, outside: Value, begin: u32, end: u32) -> Value {
    if begin <= end {
        outside.insert(63 - end, value.slice(63 - end, end - begin + 1))
    } else if begin == end + 1 {
        value
    } else {
        masked(outside, value, end + 1, begin - 1)
    }
}

fn field(m: &Context, position: usize, bits: u32) -> u32 {
    m.imm(position) as u32 & ((1 << bits) - 1)
}

/// Of a source, an amount and a mask's ends, from the operand `first` on. The rotated word fills
/// both halves.
fn rotate_word(m: &Context, first: usize, outside: Value) -> Value {
    let rotated = m.value(first, 32).rotate_left(m.value(first + 1, 5)).splat(64);
    let [begin, end] = [2, 3].map(|at| field(m, first + at, 5) + 32);
    masked(rotated, outside, begin, end).low(width(m))
}

fn rotate(m: &Context, first: usize, outside: Value, begin: u32, end: u32) -> Value {
    masked(m.value(first, 64).rotate_left(m.value(first + 1, 6)), outside, begin, end)
}

/// The carry is set if a negative value loses a set bit.
fn shift_algebraic(m: &Context, bits: u32, amount: Value) -> Value {
    let value = m.value(1, bits);
    set_carry(m, value.sign() & (value & !(constant(-1, bits) << amount)).ne(0));
    value.ashr(amount).sext(width(m))
}

pub fn define(table: &mut Meanings) {
    let zero = || constant(0, 64);
    add_with_record(table, "RLW{IN,N}M{,8}", move |m| rotate_word(m, 1, zero()));
    add_with_record(table, "RLWIMI{,8}", |m| rotate_word(m, 2, gpr(m, 1).any_ext(64)));
    add_with_record(table, "RLD{I,}CL{,_32,_32_64}", move |m| {
        rotate(m, 1, zero(), field(m, 3, 6), 63)
    });
    add_with_record(table, "RLD{I,}CR{,_32}", move |m| rotate(m, 1, zero(), 0, field(m, 3, 6)));
    add_with_record(table, "RLDIC", move |m| {
        rotate(m, 1, zero(), field(m, 3, 6), 63 - field(m, 2, 6))
    });
    add_with_record(table, "RLDIMI", |m| {
        rotate(m, 2, m.value(1, 64), field(m, 4, 6), 63 - field(m, 3, 6))
    });
    add_with_record(table, "EXTSWSLI{,_32_64}", |m| m.value(1, 32).sext(64) << m.value(2, 6));
    for (size, bits) in [("W", 32_u32), ("D", 64)] {
        // A register's amount has one bit more than an immediate's, and can shift everything out.
        let amount = move |m: &Context| m.value(2, bits.ilog2() + 1);
        add_with_record(table, &format!("SL{size}{{,8}}"), move |m| {
            (m.value(1, bits) << amount(m)).zext(width(m))
        });
        add_with_record(table, &format!("SR{size}{{,8}}"), move |m| {
            (m.value(1, bits) >> amount(m)).zext(width(m))
        });
        add_with_record(table, &format!("SRA{size}{{,8}}"), move |m| {
            shift_algebraic(m, bits, amount(m))
        });
        add_with_record(table, &format!("SRA{size}I{{,8,_32}}"), move |m| {
            shift_algebraic(m, bits, m.value(2, bits.ilog2()))
        });
    }
}
