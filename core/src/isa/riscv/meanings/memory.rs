//! Loads, stores, atomics, and Zcmp's pushes and pops.
//!
//! `SC` has no meaning: whether it succeeds is no function of anything that the MIR shows.

use super::{x, xlen};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Transfer, Value, constant, undefined};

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

/// In the order of their addresses.
const PUSHED: [&str; 13] =
    ["x1", "x8", "x9", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27"];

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
    table.add("CM_PUSH", |m| {
        let (names, size) = pushed(m);
        for (name, address) in slots(m, names, m.get("x2")) {
            m.store(address, m.get(name));
        }
        m.set("x2", m.get("x2") - size);
    });
    table.add("CM_POP", pop);
    for (name, clears_result) in [("CM_POPRET", false), ("CM_POPRETZ", true)] {
        table.add(name, move |m| {
            pop(m);
            if clears_result {
                m.set("x10", constant(0, xlen(m)));
            }
            m.transfer(Transfer::Return(None));
        });
    }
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

/// The registers of a list, and by how much the stack pointer moves.
fn pushed(m: &Context) -> (&'static [&'static str], i64) {
    let count = match m.imm(0) {
        list @ 4..=14 => list - 3,
        15 => 13,
        _ => {
            m.unsupported();
            0
        }
    };
    let bytes = (count * i64::from(xlen(m) / 8) + 15) & !15;
    (&PUSHED[..count as usize], bytes + (m.imm(1) & 48))
}

fn slots<'a>(m: &Context, names: &[&'a str], top: Value) -> Vec<(&'a str, Value)> {
    let bytes = i64::from(xlen(m) / 8);
    names.iter().rev().zip(1..).map(|(name, depth)| (*name, top - depth * bytes)).collect()
}

fn pop(m: &Context) {
    let (names, size) = pushed(m);
    let top = m.get("x2") + size;
    for (name, address) in slots(m, names, top) {
        m.set(name, m.load(address, xlen(m)));
    }
    m.set("x2", top);
}
