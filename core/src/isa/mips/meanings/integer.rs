//! Integer arithmetic, bit fields and conditional moves.
//!
//! `ADD`, `SUB` and their kin, which trap on overflow, have no meanings. llc does not select them.

use super::{immediate, set_extended, without_low_part};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

type Unary = fn(Value) -> Value;
type Binary = fn(Value, Value) -> Value;

/// The forms on words, the forms on doublewords, and the result.
const BINARY: &[(&str, &str, Binary)] = &[
    ("ADDu", "DADDu", |a, b| a + b),
    ("SUBu", "DSUBu", |a, b| a - b),
    ("SLL{,V}", "DSLL{,V}", |a, b| a << b.low(a.bits().ilog2())),
    ("SRL{,V}", "DSRL{,V}", |a, b| a >> b.low(a.bits().ilog2())),
    ("SRA{,V}", "DSRA{,V}", |a, b| a.ashr(b.low(a.bits().ilog2()))),
    ("ROTR{,V}", "DROTR{,V}", |a, b| a.rotate_right(b.low(a.bits().ilog2()).zext(a.bits()))),
];

const UNARY: &[(&str, &str, Unary)] = &[
    ("CLZ", "DCLZ", Value::leading_zeros),
    ("CLO", "DCLO", |a| (!a).leading_zeros()),
    ("WSBH", "DSBH", |a| a.map_lanes(16, |half| half.reverse(8))),
    ("", "DSHD", |a| a.reverse(16)),
    ("SEB{,64}", "", |a| a.low(8)),
    ("SEH{,64}", "", |a| a.low(16)),
    ("SLL64_{32,64}", "", |a| a),
];

/// These act on whole registers, whatever their classes.
const LOGICAL: [(&str, Binary); 4] =
    [("AND", |a, b| a & b), ("OR", |a, b| a | b), ("XOR", |a, b| a ^ b), ("NOR", |a, b| !(a | b))];

pub fn define(table: &mut Meanings) {
    for &(word, doubleword, result) in UNARY {
        table.add(word, move |m| set_extended(m, 0, result(m.value(1, 32))));
        table.add(doubleword, move |m| m.set(0, result(m.value(1, 64))));
    }
    for &(word, doubleword, result) in BINARY {
        table.add(word, move |m| set_extended(m, 0, result(m.value(1, 32), m.value(2, 32))));
        table.add(doubleword, move |m| m.set(0, result(m.value(1, 64), m.value(2, 64))));
    }
    table.require("D{SLL,SRL,SRA,ROTR}", |m| m.require_within(2, 0..64));
    for (name, result) in LOGICAL {
        table.add(format!("{name}{{,64}}"), move |m| {
            m.set(0, result(m.value(1, 64), m.value(2, 64)))
        });
        table.add(format!("{name}i{{,64}}"), move |m| {
            m.set(0, result(m.value(1, 64), m.value(2, 16).zext(64)))
        });
    }
    for (sign, is_signed) in [("", true), ("u", false)] {
        for (suffix, bits) in [("", 32), ("64", 64)] {
            let set = move |m: &Context, b| m.set(0, m.value(1, bits).lt(b, is_signed).zext(64));
            table.add(format!("SLT{sign}{suffix}"), move |m| set(m, m.value(2, bits)));
            table.add(format!("SLTi{sign}{suffix}"), move |m| set(m, immediate(m, 2, bits)));
        }
    }
    table.add("ADDiu LEA_ADDiu", |m| set_extended(m, 0, m.value(1, 32) + immediate(m, 2, 32)));
    table.add("DADDiu LEA_ADDiu64", |m| m.set(0, m.value(1, 64) + immediate(m, 2, 64)));
    table.add("DSLL64_32", |m| m.set(0, constant(0, 32).concat(m.value(1, 32))));
    table.add("LUi{,64}", |m| set_extended(m, 0, upper(m)));
    table.add("EXT", |m| set_extended(m, 0, extracted(m, 32)));
    table.add("DEXT{,M,U,64_32}", |m| m.set(0, extracted(m, 64)));
    table.add("INS", |m| set_extended(m, 0, inserted(m, 32)));
    table.add("DINS{,M,U}", |m| m.set(0, inserted(m, 64)));
    for (test, is_zero) in [("Z", true), ("N", false)] {
        table.add(format!("MOV{test}_I{{,64}}_{{I,I64,S,D32,D64}}"), move |m| {
            move_if(m, if is_zero { m.get(2).eq(0) } else { m.get(2).ne(0) });
        });
    }
    table.add("MOVT_{I,I64,S,D32,D64}", |m| move_if(m, m.value(2, 1)));
    table.add("MOVF_{I,I64,S,D32,D64}", |m| move_if(m, !m.value(2, 1)));
    table.add("NOP SSNOP", |_| {});
}

fn move_if(m: &Context, condition: Value) {
    m.set(0, condition.select(m.get(1), m.get(3)));
}

/// What `LUi` gives. `%hi` is written as what `%lo` leaves, so that their sum is plainly the address.
fn upper(m: &Context) -> Value {
    match m.target_flags(1) {
        "mips-abs-hi" => without_low_part(m.address(1)).low(32),
        _ => constant(0, 16).concat(immediate(m, 1, 16)),
    }
}

fn extracted(m: &Context, bits: u32) -> Value {
    let (offset, length) = field(m, bits);
    m.field(1, offset, length).zext(bits)
}

fn inserted(m: &Context, bits: u32) -> Value {
    let (offset, length) = field(m, bits);
    m.value(4, bits).insert(offset, m.value(1, length))
}

/// The offset and the length, which are operands 2 and 3.
fn field(m: &Context, bits: u32) -> (u32, u32) {
    match (m.imm(2), m.imm(3)) {
        (offset @ 0..64, length @ 1..=64) if offset + length <= bits.into() => {
            (offset as u32, length as u32)
        }
        _ => (0, m.unsupported().bits()),
    }
}
