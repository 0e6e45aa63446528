//! Loads, stores and atomics.
//!
//! `SC` has no meaning: whether it succeeds is no function of anything that the MIR shows.

use super::{x, xlen};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, undefined};

type Binary = fn(Value, Value) -> Value;

/// The instruction, the pseudo for a loop of `LR` and `SC`, and what goes to memory.
const ATOMIC: [(&str, &str, Binary); 11] = [
    ("SWAP", "Swap", |_, b| b),
    ("ADD", "LoadAdd", |a, b| a + b),
    ("", "LoadSub", |a, b| a - b),
    ("AND", "LoadAnd", |a, b| a & b),
    ("", "LoadNand", |a, b| !(a & b)),
    ("OR", "LoadOr", |a, b| a | b),
    ("XOR", "LoadXor", |a, b| a ^ b),
    ("MIN", "LoadMin", |a, b| a.min(b, true)),
    ("MAX", "LoadMax", |a, b| a.max(b, true)),
    ("MINU", "LoadUMin", |a, b| a.min(b, false)),
    ("MAXU", "LoadUMax", |a, b| a.max(b, false)),
];

const ORDERINGS: &str = "{,_AQ,_RL,_AQRL}";

pub fn define(table: &mut Meanings) {
    for (size, bits) in [("B", 8), ("H", 16), ("W", 32), ("D", 64)] {
        for (suffix, is_signed) in [("", true), ("U", false)] {
            table.add(format!("L{size}{suffix}"), move |m| {
                m.set(0, m.load(x(m, 1) + x(m, 2), bits).extend(xlen(m), is_signed));
            });
        }
        table.add(format!("S{size}"), move |m| m.store(x(m, 1) + x(m, 2), m.value(0, bits)));
        define_atomics(table, size, bits);
    }
    table.add("FENCE", |m| m.side_effect("fence", &[m.value(0, 4), m.value(1, 4)]));
    table.add("FENCE_TSO", |m| m.side_effect("fence.tso", &[]));
}

fn define_atomics(table: &mut Meanings, size: &str, bits: u32) {
    let exchange = move |m: &Context, address: usize, new: &dyn Fn(Value) -> Value| {
        let old = m.load(x(m, address), bits);
        m.store(x(m, address), new(old));
        m.set(0, old.sext(xlen(m)));
    };
    for (name, pseudo, result) in ATOMIC {
        table.add(format!("AMO{name}_{size}{ORDERINGS}"), move |m| {
            exchange(m, 2, &|old| result(old, m.value(1, bits)));
        });
        table.add(format!("PseudoAtomic{pseudo}{bits}"), move |m| {
            // The loop compares whole registers.
            exchange(m, 2, &|old| result(old.sext(xlen(m)), x(m, 3)).low(bits));
            m.set(1, undefined(xlen(m)));
        });
    }
    table.add(format!("PseudoCmpXchg{bits}"), move |m| {
        let old = m.load(x(m, 2), bits).sext(xlen(m));
        m.when(old.eq(x(m, 3)), || m.store(x(m, 2), m.value(4, bits)));
        m.set(0, old);
        m.set(1, undefined(xlen(m)));
    });
}
