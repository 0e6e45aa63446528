//! Loads, stores and atomics.
//!
//! `SC` has no meaning: whether it succeeds is no function of anything that the MIR shows.

use super::{grlen, r, set_extended};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value};

type Binary = fn(Value, Value) -> Value;

/// The name, its suffix after the size, and what goes to memory.
const ATOMIC: [(&str, &str, Binary); 9] = [
    ("SWAP", "", |_, b| b),
    ("ADD", "", |a, b| a + b),
    ("AND", "", |a, b| a & b),
    ("OR", "", |a, b| a | b),
    ("XOR", "", |a, b| a ^ b),
    ("MIN", "", |a, b| a.min(b, true)),
    ("MAX", "", |a, b| a.max(b, true)),
    ("MIN", "U", |a, b| a.min(b, false)),
    ("MAX", "U", |a, b| a.max(b, false)),
];

fn address(m: &Context) -> Value {
    r(m, 1) + r(m, 2)
}

pub fn define(table: &mut Meanings) {
    for (size, bits) in [("B", 8), ("H", 16), ("W", 32), ("D", 64)] {
        table.add(format!("LD{{,X,PTR}}_{size}"), move |m| {
            set_extended(m, m.load(address(m), bits))
        });
        table.add(format!("LD{{,X}}_{size}U"), move |m| {
            m.set(0, m.load(address(m), bits).zext(grlen(m)))
        });
        table.add(format!("ST{{,X,PTR}}_{size}"), move |m| m.store(address(m), m.value(0, bits)));
    }
    table.require("{LD,ST}PTR_{W,D}", |m| m.require_multiple(2, 4));
    for (format, size, bits) in [("S", "W", 32), ("D", "D", 64)] {
        table.add(format!("FLD{{,X}}_{format}"), move |m| m.set(0, m.load(address(m), bits)));
        table.add(format!("FST{{,X}}_{format}"), move |m| m.store(address(m), m.value(0, bits)));
        for (name, sign, result) in ATOMIC {
            table.add(format!("AM{name}{{,__DB}}_{size}{sign}"), move |m| {
                let old = m.load(r(m, 2), bits);
                m.store(r(m, 2), result(old, m.value(1, bits)));
                set_extended(m, old);
            });
        }
    }
    table.add("DBAR", |m| m.side_effect("dbar", &[m.value(0, 15)]));
}
