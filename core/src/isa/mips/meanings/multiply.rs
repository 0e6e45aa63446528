//! Multiplication and division, which leave their results in `$hi` and `$lo`.
//!
//! A pseudo has the two as one accumulator, with `$lo` in its low half.

use super::set_extended;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, undefined};

pub fn define(table: &mut Meanings) {
    for (prefix, suffix, bits) in [("", "", 32), ("D", "64", 64)] {
        let halves = if bits == 32 { ["lo0", "hi0"] } else { ["lo0_64", "hi0_64"] };
        for (sign, letter, is_signed) in [("", "S", true), ("u", "U", false)] {
            define_pair(table, &format!("{prefix}MULT{sign}"), halves, move |m, first| {
                m.value(first, bits).mul_wide(m.value(first + 1, bits), is_signed)
            });
            define_pair(table, &format!("{prefix}{letter}DIV"), halves, move |m, first| {
                let (a, b) = (m.value(first, bits), m.value(first + 1, bits));
                // The machine goes on, but llc takes the divisor to be no zero, and adds a trap for one.
                m.trap_if(b.eq(0));
                a.div(b, is_signed).concat(a.rem(b, is_signed))
            });
        }
        for (name, half, offset) in [("LO", halves[0], 0), ("HI", halves[1], bits)] {
            table.add(format!("MF{name}{suffix}"), move |m| {
                set_extended(m, 0, m.field(half, 0, bits))
            });
            table
                .add(format!("MT{name}{suffix}"), move |m| set_extended(m, half, m.value(0, bits)));
            table.add(format!("PseudoMF{name}{suffix}"), move |m| {
                set_extended(m, 0, m.field(1, offset, bits))
            });
        }
        table.add(format!("PseudoMTLOHI{suffix}"), move |m| {
            m.set(0, m.value(1, bits).concat(m.value(2, bits)))
        });
    }
    for (name, subtracts) in [("MADD", false), ("MSUB", true)] {
        for (sign, is_signed) in [("", true), ("U", false)] {
            define_pair(table, &format!("{name}{sign}"), ["lo0", "hi0"], move |m, first| {
                let sum =
                    if first == 0 { m.get("lo0").concat(m.get("hi0")) } else { m.value(3, 64) };
                let product = m.value(first, 32).mul_wide(m.value(first + 1, 32), is_signed);
                if subtracts { sum - product } else { sum + product }
            });
        }
    }
    table.add("MUL", |m| {
        set_extended(m, 0, m.value(1, 32) * m.value(2, 32));
        m.set("lo0", undefined(64));
        m.set("hi0", undefined(64));
    });
}

/// An instruction and its pseudo. `result` gets the position of the first input.
fn define_pair(
    table: &mut Meanings,
    name: &str,
    [low, high]: [&'static str; 2],
    result: impl Fn(&Context, usize) -> Value + Copy + Send + Sync + 'static,
) {
    table.add(format!("Pseudo{name}"), move |m| m.set(0, result(m, 1)));
    table.add(name, move |m| {
        let both = result(m, 0);
        set_extended(m, low, both.low(both.bits() / 2));
        set_extended(m, high, both.high(both.bits() / 2));
    });
}
