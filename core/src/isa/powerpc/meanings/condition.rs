//! The condition register: compares, logic on its bits, selects, and moves of its fields.
//!
//! A field is its four bits `lt`, `gt`, `eq` and `un`. The summary overflow, which an integer
//! compare copies to the last, is taken to be clear.

use super::integer::{LOGIC, logic};
use super::{base, gpr, width};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Place, Value, constant, undefined};

const FIELDS: [&str; 8] = ["cr0", "cr1", "cr2", "cr3", "cr4", "cr5", "cr6", "cr7"];

pub fn bit(m: &Context, place: impl Place) -> Value {
    m.field(place, 0, 1)
}

pub fn set_bits(m: &Context, field: impl Place, values: [Value; 4]) {
    m.set(field, Value::join(values));
}

fn bits(m: &Context, field: impl Place) -> [Value; 4] {
    [0, 1, 2, 3].map(|at| m.field(field, at, 1))
}

/// As the field lies in a word, with `lt` highest.
pub fn nibble(m: &Context, field: impl Place) -> Value {
    Value::join(bits(m, field).into_iter().rev())
}

pub fn set_nibble(m: &Context, field: impl Place, value: Value) {
    set_bits(m, field, [3, 2, 1, 0].map(|at| value.bit(at)));
}

fn compare(m: &Context, field: impl Place, a: Value, b: Value, is_signed: bool) {
    set_bits(m, field, [a.lt(b, is_signed), a.gt(b, is_signed), a.eq(b), constant(0, 1)]);
}

pub fn record(m: &Context, result: Value) {
    compare(m, "cr0", result, constant(0, result.bits()), true);
}

/// A predicate is the bit's number times 32, plus the `BO` field: 12 to branch if the bit is set
/// and 4 if it is clear, with a hint in its two lowest bits.
pub fn holds(m: &Context, predicate: usize, field: usize) -> Value {
    let predicate = m.imm(predicate);
    match (bits(m, field).get((predicate >> 5) as usize), predicate & 0b11100) {
        (Some(&bit), 12) => bit,
        (Some(&bit), 4) => !bit,
        _ => m.unsupported(),
    }
}

/// Where a physical field lies in the word.
fn offset(m: &Context, field: usize) -> u32 {
    let number = FIELDS.iter().position(|name| *name == m.reg_name(field));
    number.map_or_else(|| m.unsupported().bits(), |number| 28 - 4 * number as u32)
}

pub fn define(table: &mut Meanings) {
    for (size, bits) in [("W", 32), ("D", 64)] {
        for (logical, is_signed) in [("", true), ("L", false)] {
            table.add(format!("CMP{logical}{size}"), move |m| {
                compare(m, 0, m.value(1, bits), m.value(2, bits), is_signed);
            });
            table.add(format!("CMP{logical}{size}I"), move |m| {
                compare(m, 0, m.value(1, bits), m.value(2, 16).extend(bits, is_signed), is_signed);
            });
        }
    }
    for (name, operation) in LOGIC {
        table.add(format!("CR{name}"), move |m| m.set(0, logic(m, operation, &|at| bit(m, at))));
    }
    table.add("CRNOT", |m| m.set(0, !bit(m, 1)));
    for (name, value) in [("SET", 1), ("UNSET", 0)] {
        table.add(format!("CR{name}"), move |m| m.set(0, constant(value, 1)));
        table.add(format!("CR6{name}"), move |m| m.set("cr1eq", constant(value, 1)));
    }
    for (name, value) in [("GT", 1), ("EQ", 0)] {
        table.add(format!("ANDI_rec_1_{name}_BIT{{,8}}"), move |m| {
            let result = gpr(m, 1) & 1;
            record(m, result);
            m.set(0, result.bit(0).eq(value));
        });
    }
    define_selects(table);
    define_moves(table);
}

fn define_selects(table: &mut Meanings) {
    table.add("ISEL{,8}", |m| m.set(0, bit(m, 3).select(base(m, 1), gpr(m, 2))));
    for (types, bits) in
        [("I4,I8", None), ("F4,F8,VSFRC,VSSRC", Some(64)), ("F16,VRRC,VSRC", Some(128))]
    {
        let select = move |m: &Context, condition: Value| {
            let bits = bits.unwrap_or(width(m));
            m.set(0, condition.select(m.value(2, bits), m.value(3, bits)));
        };
        table.add(format!("SELECT_{{{types}}}"), move |m| select(m, bit(m, 1)));
        table.add(format!("SELECT_CC_{{{types}}}"), move |m| select(m, holds(m, 4, 1)));
    }
    table.add("SETB{,8}", |m| {
        let [is_less, is_greater, ..] = bits(m, 1);
        m.set(0, is_less.select(constant(-1, width(m)), is_greater.zext(width(m))));
    });
    for (name, is_negative) in [("SETBC", false), ("SETNBC", true)] {
        for (suffix, reversal) in [("", 0), ("R", 1)] {
            table.add(format!("{name}{suffix}{{,8}}"), move |m| {
                m.set(0, (bit(m, 1) ^ reversal).extend(width(m), is_negative));
            });
        }
    }
}

fn define_moves(table: &mut Meanings) {
    table.add("MCRF", |m| set_bits(m, 0, bits(m, 1)));
    table.add("MFOCRF{,8}", |m| m.set(0, undefined(width(m)).insert(offset(m, 1), nibble(m, 1))));
    table.add("MTOCRF{,8}", |m| set_nibble(m, 0, m.field(1, offset(m, 0), 4)));
    table.add("MFCR{,8}", |m| {
        let fields = FIELDS.into_iter().rev().map(|name| nibble(m, name));
        m.set(0, Value::join(fields).zext(width(m)));
    });
    table.add("MTCRF{,8}", |m| {
        for (name, at) in
            FIELDS.into_iter().rev().zip(0..).filter(|(_, at)| m.imm(0) >> at & 1 != 0)
        {
            set_nibble(m, name, m.field(1, 4 * at, 4));
        }
    });
}
