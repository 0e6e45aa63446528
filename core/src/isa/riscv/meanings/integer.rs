//! Integer arithmetic, loads and stores.

use super::{x, xlen};
use crate::isa::meanings::Meanings;
use crate::meaning::Value;

type Binary = fn(Value, Value) -> Value;

/// The forms on whole registers, the forms on words, and the result.
const BINARY: [(&str, &str, Binary); 11] = [
    ("ADD{,I}", "ADD{,I}W", |a, b| a + b),
    ("SUB", "SUBW", |a, b| a - b),
    ("MUL", "MULW", |a, b| a * b),
    ("AND{,I}", "", |a, b| a & b),
    ("OR{,I}", "", |a, b| a | b),
    ("XOR{,I}", "", |a, b| a ^ b),
    ("SLL{,I}", "SLL{,I}W", |a, b| a << amount(b)),
    ("SRL{,I}", "SRL{,I}W", |a, b| a >> amount(b)),
    ("SRA{,I}", "SRA{,I}W", |a, b| a.ashr(amount(b))),
    ("SLT{,I}", "", |a, b| a.slt(b).zext(a.bits())),
    ("SLT{,I}U", "", |a, b| a.ult(b).zext(a.bits())),
];

fn amount(value: Value) -> Value {
    value.low(value.bits().ilog2())
}

pub fn define(table: &mut Meanings) {
    for (whole, word, result) in BINARY {
        table.add(whole, move |m| m.set(0, result(x(m, 1), x(m, 2))));
        table.add(word, move |m| m.set(0, result(m.value(1, 32), m.value(2, 32)).sext(xlen(m))));
    }
    table.add("LUI", |m| m.set(0, (m.value(1, 32) << 12).sext(xlen(m))));
    for (size, bits) in [("B", 8), ("H", 16), ("W", 32), ("D", 64)] {
        for (suffix, is_signed) in [("", true), ("U", false)] {
            table.add(format!("L{size}{suffix}"), move |m| {
                m.set(0, m.load(x(m, 1) + x(m, 2), bits).extend(xlen(m), is_signed));
            });
        }
        table.add(format!("S{size}"), move |m| m.store(x(m, 1) + x(m, 2), m.value(0, bits)));
    }
}
