//! Data processing in the W and X registers.

use super::{
    INTEGER_SIZES, condition, nzcv, relocated, set_integer, set_nzcv, set_nzcv_conditionally, x,
};
use crate::isa::arm_shared::flags::{self, Flags};
use crate::isa::arm_shared::{divide, lanes, offset, permute};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

type Binary = fn(Value, Value) -> Value;
type Arithmetic = fn(Value, Value, Option<Value>) -> (Value, Flags);
/// Reads the second source, at this width.
type Source = fn(&Context, u32) -> Value;

/// The plain name, that with a carry, and that of the conditional compare.
const ARITHMETIC: [(&str, &str, &str, Arithmetic); 2] =
    [("ADD", "ADC", "CCMN", flags::add), ("SUB", "SBC", "CCMP", flags::subtract)];

const ARITHMETIC_SOURCES: [(&str, Source); 5] = [
    ("rr", register),
    ("rs", shifted_for_sum),
    ("rx", extended),
    ("rx64", extended_doubleword),
    ("ri", shifted_immediate),
];

const LOGICAL: [(&str, Binary); 6] = [
    ("AND", |a, b| a & b),
    ("BIC", |a, b| a & !b),
    ("ORR", |a, b| a | b),
    ("ORN", |a, b| a | !b),
    ("EOR", |a, b| a ^ b),
    ("EON", |a, b| a ^ !b),
];

const LOGICAL_SOURCES: [(&str, Source); 3] = [
    ("rr", register),
    ("rs", shifted),
    ("ri", |m, bits| bitmask(m.imm(2), bits).unwrap_or_else(|| m.unsupported())),
];

const BINARY: [(&str, Binary); 6] = [
    ("LSLV", |a, b| a << b.low(a.bits().ilog2())),
    ("LSRV", |a, b| a >> b.low(a.bits().ilog2())),
    ("ASRV", |a, b| a.ashr(b.low(a.bits().ilog2()))),
    ("RORV", |a, b| a.rotate_right(b)),
    ("SDIV", |a, b| divide(a, b, true)),
    ("UDIV", |a, b| divide(a, b, false)),
];

const UNARY: [(&str, lanes::Unary); 9] = [
    ("ABS", Value::abs),
    ("CLS", lanes::LEADING_SIGN_BITS),
    ("CLZ", Value::leading_zeros),
    ("CNT", Value::count_ones),
    ("CTZ", Value::trailing_zeros),
    ("RBIT", |a| a.reverse(1)),
    ("REV", |a| a.reverse(8)),
    ("REV16", |a| permute::reverse_within(a, 16, 8)),
    ("REV32", |a| permute::reverse_within(a, 32, 8)),
];

/// What becomes of the second source when the condition fails.
const SELECTS: [(&str, lanes::Unary); 4] =
    [("CSEL", |b| b), ("CSINC", |b| b + 1), ("CSINV", |b| !b), ("CSNEG", |b| -b)];

pub fn define(table: &mut Meanings) {
    for (size, bits) in INTEGER_SIZES {
        arithmetic(table, size, bits);
        logic(table, size, bits);
        bit_fields(table, size, bits);
        moves(table, size, bits);
    }
    for (name, combine) in [("ADD", lanes::ADD), ("SUB", lanes::SUBTRACT)] {
        for (size, bits) in INTEGER_SIZES {
            table.add(format!("M{name}{size}rrr"), move |m| {
                let product = m.value(1, bits) * m.value(2, bits);
                set_integer(m, 0, combine(m.value(3, bits), product, false));
            });
        }
        for (sign, is_signed) in [('S', true), ('U', false)] {
            table.add(format!("{sign}M{name}Lrrr"), move |m| {
                let product = m.value(1, 32).mul_wide(m.value(2, 32), is_signed);
                m.set(0, combine(x(m, 3), product, false));
            });
        }
    }
    table.add("SMULHrr", |m| m.set(0, x(m, 1).mul_high(x(m, 2), true)));
    table.add("UMULHrr", |m| m.set(0, x(m, 1).mul_high(x(m, 2), false)));
    for (name, polynomial) in [("CRC32", 0xedb8_8320_i64), ("CRC32C", 0x82f6_3b78)] {
        for (size, bits) in [('B', 8), ('H', 16), ('W', 32), ('X', 64)] {
            table.add(format!("{name}{size}rr"), move |m| {
                let step = |sum: Value, bit| sum >> 1 ^ (sum.bit(0) ^ bit).sext(32) & polynomial;
                set_integer(m, 0, m.value(2, bits).lanes(1).fold(m.value(1, 32), step));
            });
        }
    }
    table.add("MOVi32imm", |m| set_integer(m, 0, m.value(1, 32)));
    table.add("MOVi64imm MOVMCSym", |m| m.set(0, x(m, 1)));
    table.add("MOVaddr{,BA,CP,EXT,JT}", |m| m.set(0, relocated(m, 1) + relocated(m, 2)));
    for (name, gives_page) in [("ADR", false), ("ADRP", true)] {
        table.add(name, move |m| {
            // The opcode picks the relocation, whatever the flag says.
            m.require(
                m.instruction.imm(1).is_none()
                    && m.target_flags(1).contains("aarch64-page") == gives_page,
            );
            m.set(0, relocated(m, 1));
        });
    }
    table.add("LOADgot", |m| match m.target_flags(1) {
        "aarch64-got" => m.set(0, m.load(m.got_entry(1), 64)),
        _ => _ = m.unsupported(),
    });
}

fn arithmetic(table: &mut Meanings, size: char, bits: u32) {
    for (name, with_carry, compare, operation) in ARITHMETIC {
        for (s, sets_flags) in [("", false), ("S", true)] {
            for (form, source) in ARITHMETIC_SOURCES {
                table.add(format!("{name}{s}{size}{form}"), move |m| {
                    finish(m, operation(m.value(1, bits), source(m, bits), None), sets_flags);
                });
            }
            table.add(format!("{with_carry}{s}{size}r"), move |m| {
                let carry = Some(nzcv(m).c);
                finish(m, operation(m.value(1, bits), m.value(2, bits), carry), sets_flags);
            });
        }
        table.add(format!("{compare}{size}{{r,i}}"), move |m| {
            let b = if m.is_reg(1) {
                m.value(1, bits)
            } else {
                constant(m.imm_within(1, 0..=31), bits)
            };
            set_nzcv_conditionally(m, operation(m.value(0, bits), b, None).1);
        });
    }
    for (name, result) in BINARY {
        table.add(format!("{name}{size}r"), move |m| {
            set_integer(m, 0, result(m.value(1, bits), m.value(2, bits)));
        });
    }
    for (name, result) in [("MIN", lanes::MINIMUM), ("MAX", lanes::MAXIMUM)] {
        for (sign, is_signed) in [('S', true), ('U', false)] {
            table.add(format!("{sign}{name}{size}r{{r,i}}"), move |m| {
                let b = m.value(2, if m.is_reg(2) { bits } else { 8 }).extend(bits, is_signed);
                set_integer(m, 0, result(m.value(1, bits), b, is_signed));
            });
        }
    }
}

fn logic(table: &mut Meanings, size: char, bits: u32) {
    for (name, operation) in LOGICAL {
        for (s, sets_flags) in [("", false), ("S", true)] {
            for (form, source) in LOGICAL_SOURCES {
                table.add(format!("{name}{s}{size}{form}"), move |m| {
                    let result = operation(m.value(1, bits), source(m, bits));
                    finish(m, (result, Flags::of(result)), sets_flags);
                });
            }
        }
    }
    for (name, result) in UNARY {
        table.add(format!("{name}{size}r"), move |m| set_integer(m, 0, result(m.value(1, bits))));
    }
    for (name, otherwise) in SELECTS {
        table.add(format!("{name}{size}r"), move |m| {
            set_integer(
                m,
                0,
                condition(m, 3).select(m.value(1, bits), otherwise(m.value(2, bits))),
            );
        });
    }
}

fn bit_fields(table: &mut Meanings, size: char, bits: u32) {
    let position = move |m: &Context, at| m.imm_within(at, 0..=i64::from(bits) - 1) as u32;
    // The field that is moved, and where it goes.
    let field = move |m: &Context, source: usize| {
        let (rotation, top) = (position(m, source + 1), position(m, source + 2));
        match top.checked_sub(rotation) {
            Some(rest) => (m.field(source, rotation, rest + 1), 0),
            None => (m.field(source, 0, top + 1), bits - rotation),
        }
    };
    for (sign, is_signed) in [('S', true), ('U', false)] {
        table.add(format!("{sign}BFM{size}ri"), move |m| {
            let (field, at) = field(m, 1);
            set_integer(m, 0, field.extend(bits, is_signed) << i64::from(at));
        });
    }
    table.add(format!("BFM{size}ri"), move |m| {
        let (field, at) = field(m, 2);
        set_integer(m, 0, m.value(1, bits).insert(at, field));
    });
    table.add(format!("EXTR{size}rri"), move |m| {
        set_integer(m, 0, m.value(2, bits).concat(m.value(1, bits)).slice(position(m, 3), bits));
    });
}

fn moves(table: &mut Meanings, size: char, bits: u32) {
    let halfword = move |m: &Context, position: usize| {
        let at = m.imm_within(position + 1, 0..=i64::from(bits) - 16) as u32;
        m.require(at.is_multiple_of(16));
        (at, relocated(m, position).low(16))
    };
    let placed = move |m: &Context, old: Value, position| {
        let (at, halfword) = halfword(m, position);
        old.insert(at, halfword)
    };
    table.add(format!("MOVZ{size}i"), move |m| set_integer(m, 0, placed(m, constant(0, bits), 1)));
    table.add(format!("MOVN{size}i"), move |m| set_integer(m, 0, !placed(m, constant(0, bits), 1)));
    table.add(format!("MOVK{size}i"), move |m| set_integer(m, 0, placed(m, m.value(1, bits), 2)));
}

fn finish(m: &Context, (result, flags): (Value, Flags), sets_flags: bool) {
    set_integer(m, 0, result);
    if sets_flags {
        set_nzcv(m, flags);
    }
}

fn register(m: &Context, bits: u32) -> Value {
    m.value(2, bits)
}

fn shifted(m: &Context, bits: u32) -> Value {
    let (value, encoded) = (m.value(2, bits), m.imm(3));
    match (encoded >> 6, encoded & 63) {
        (_, amount) if amount >= bits.into() => m.unsupported(),
        (0, amount) => value << amount,
        (1, amount) => value >> amount,
        (2, amount) => value.ashr(amount),
        (3, amount) => value.rotate_right(amount),
        _ => m.unsupported(),
    }
}

/// Only the logical opcodes can rotate.
fn shifted_for_sum(m: &Context, bits: u32) -> Value {
    m.require(m.imm(3) >> 6 != 3);
    shifted(m, bits)
}

fn extended_doubleword(m: &Context, bits: u32) -> Value {
    m.require(m.imm(3) >> 3 & 3 == 3);
    extended(m, bits)
}

fn extended(m: &Context, bits: u32) -> Value {
    let encoded = m.imm_within(3, 0..=63);
    let (width, is_signed) = (bits.min(8 << (encoded >> 3 & 3)), encoded & 32 != 0);
    match encoded & 7 {
        amount @ ..=4 => m.value(2, width).extend(bits, is_signed) << amount,
        _ => m.unsupported(),
    }
}

fn shifted_immediate(m: &Context, bits: u32) -> Value {
    let value = match m.instruction.imm(2) {
        Some(_) => constant(offset(m, 1, 2, 0..=4095), bits),
        None => relocated(m, 2).low(bits),
    };
    match m.imm(3) {
        0 => value,
        // Lowering the frame ignores the shift.
        12 if !m.is_stack_object(1) => value << 12,
        _ => m.unsupported(),
    }
}

/// The rotated and repeated run of ones that `N:immr:imms` encodes.
pub fn bitmask(encoded: i64, bits: u32) -> Option<Value> {
    let width = 1 << (encoded >> 6 & 64 | !encoded & 63).checked_ilog2()?;
    let (rotation, ones) = (encoded >> 6 & (width - 1), (encoded & (width - 1)) + 1);
    let is_valid = encoded >> 13 == 0 && ones < width && width <= bits.into();
    is_valid.then(|| constant((1i128 << ones) - 1, width as u32).rotate_right(rotation).splat(bits))
}
