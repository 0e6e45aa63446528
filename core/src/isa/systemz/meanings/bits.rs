//! Shifts, the rotate-then-select instructions, tests under a mask, and counts.

use super::arithmetic::fields;
use super::condition_code::{self as cc, of_bits, of_sign};
use super::operands::{based, count};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};

type Binary = fn(Value, Value) -> Value;

/// The stem, the result, and whether its sign sets the condition code.
const SHIFTS: [(&str, Binary, bool); 4] = [
    ("SLL", |a, b| a << b, false),
    ("SRL", |a, b| a >> b, false),
    ("SRA", |a, b| a.ashr(b), true),
    ("RLL", |a, b| a.rotate_left(b), false),
];

pub fn define(table: &mut Meanings) {
    for (stem, shift, sets_code) in SHIFTS {
        for (suffix, bits) in [("{,K}", 32), ("G", 64)] {
            table.add(format!("{stem}{suffix}"), move |m| {
                let result = shift(m.value(1, bits), count(m, 2, 6));
                m.set(0, result);
                if sets_code {
                    cc::set(m, of_sign(result));
                }
            });
        }
    }
    define_selections(table);
    define_tests(table);
    table.add("FLOGR", |m| {
        let a = m.value(1, 64);
        m.set(0, (a & !(constant(i64::MIN, 64) >> a.leading_zeros())).concat(a.leading_zeros()));
        cc::set(m, constant(0, 1).concat(a.ne(0)));
    });
    table.add("CLZG", |m| m.set(0, m.value(1, 64).leading_zeros()));
    table.add("CTZG", |m| m.set(0, m.value(1, 64).trailing_zeros()));
    table.add("POPCNT{,Opt}", |m| {
        let lane = if m.count() > 2 && m.imm(2) & 8 != 0 { 64 } else { 8 };
        m.set(0, m.value(1, 64).map_lanes(lane, Value::count_ones));
        cc::set(m, of_bits(m.value(1, 64)));
    });
}

/// `new` from bit `start` to bit `end`, which count from the left and wrap around, and else `old`.
pub fn select_range(old: Value, new: Value, start: i64, end: i64) -> Value {
    let bits = old.bits();
    let [top, bottom] = [start, end].map(|it| bits - 1 - (it as u32 & (bits - 1)));
    match bottom.checked_sub(top) {
        None | Some(0) => old.insert(bottom, new.slice(bottom, top - bottom + 1)),
        Some(1) => new,
        Some(gap) => new.insert(top + 1, old.slice(top + 1, gap - 1)),
    }
}

/// In the operand for the last bit, it clears the other bits. In that for the first, it only tests.
const OPTION: i64 = 128;

fn rotated(m: &Context, source: Value) -> Value {
    source.rotate_left(m.imm(5))
}

fn inserted(m: &Context, old: Value, new: Value) -> Value {
    let old = if m.imm(4) & OPTION == 0 { old } else { constant(0, old.bits()) };
    select_range(old, new, m.imm(3), m.imm(4))
}

fn define_selections(table: &mut Meanings) {
    table.add("RISBGN", |m| m.set(0, inserted(m, m.value(1, 64), rotated(m, m.value(2, 64)))));
    for (name, bits) in [("RISBG", 64), ("RISBG32", 32)] {
        table.add(name, move |m| {
            let [old, source] = [1, 2].map(|position| m.value(position, bits).any_ext(64));
            let result = inserted(m, old, rotated(m, source));
            // RISBG32 is encoded as RISBG, so it can reach the high half.
            let (start, end) = (m.imm(3) & 63, m.imm(4) & 63);
            let keeps_high_half = m.imm(4) & OPTION == 0 && (32..=end).contains(&start);
            m.set(0, if keeps_high_half { result.low(bits) } else { result });
            cc::set(m, of_sign(result));
        });
    }
    type Source = fn(&Context) -> Value;
    let sources: [(&str, Source); 3] = [
        ("G", |m| m.value(2, 64)),
        ("L", |m| m.value(2, 32).any_ext(64)),
        ("H", |m| undefined(32).concat(m.value(2, 32))),
    ];
    for (from, source) in sources {
        for (to, offset) in [("L", 0), ("H", 32)] {
            let pseudo = if (to, from) == ("L", "L") { "RISBMux" } else { "" };
            table.add(format!("RISB{to}{from} {pseudo}"), move |m| {
                m.set(0, inserted(m, m.value(1, 32), rotated(m, source(m)).slice(offset, 32)));
            });
        }
    }
    let combinations: [(&str, Binary); 3] =
        [("RNSBG", |a, b| a & b), ("ROSBG", |a, b| a | b), ("RXSBG", |a, b| a ^ b)];
    for (name, combine) in combinations {
        table.add(name, move |m| {
            let old = m.value(1, 64);
            let new = combine(old, rotated(m, m.value(2, 64)));
            let within = |rest| select_range(rest, new, m.imm(3), m.imm(4));
            m.set(0, if m.imm(3) & OPTION == 0 { within(old) } else { old });
            cc::set(m, of_bits(within(constant(0, 64))));
        });
    }
}

/// 0 if the selected bits are all zeros, 3 if they are all ones, and otherwise 1.
pub fn test_under_mask(value: Value, mask: Value) -> Value {
    let any = (value & mask).ne(0);
    any.concat(any & (value & mask).eq(mask))
}

fn define_tests(table: &mut Meanings) {
    table.add("TM{,Y}", |m| cc::set(m, test_under_mask(m.load(based(m, 0), 8), m.value(2, 8))));
    for (names, _, offset, _) in fields("TM") {
        // In a register, a mixture gives 2 if its leftmost bit is set.
        table.add(names, move |m| {
            let (value, mask) = (m.field(0, offset, 16), m.value(1, 16));
            let Some(position) = (m.imm(1) as u16).checked_ilog2() else {
                return cc::set(m, constant(0, 2));
            };
            let (leftmost, selected) = (value.bit(position), value & mask);
            cc::set(m, leftmost.select(selected.eq(mask), selected.ne(0)).concat(leftmost));
        });
    }
}
