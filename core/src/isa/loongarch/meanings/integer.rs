//! Integer arithmetic, bit fields and addresses.

use super::{grlen, low_part, r, relocation, set_extended};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};

type Unary = fn(Value) -> Value;
type Binary = fn(Value, Value) -> Value;

/// Each has a form `_W` on words and a form `_D` on doublewords.
const SIZED: &[(&str, Binary)] = &[
    ("ADD{,I}", |a, b| a + b),
    ("SUB", |a, b| a - b),
    ("MUL", |a, b| a * b),
    ("SLL{,I}", |a, b| a << amount(b)),
    ("SRL{,I}", |a, b| a >> amount(b)),
    ("SRA{,I}", |a, b| a.ashr(amount(b))),
    ("ROTR{,I}", |a, b| a.rotate_right(b)),
];

const SIZED_UNARY: &[(&str, Unary)] = &[
    ("CLZ", Value::leading_zeros),
    ("CLO", |a| (!a).leading_zeros()),
    ("CTZ", Value::trailing_zeros),
    ("CTO", |a| (!a).trailing_zeros()),
    ("BITREV", |a| a.reverse(1)),
];

const WHOLE: &[(&str, Binary)] = &[
    ("AND{,I}", |a, b| a & b),
    ("OR{,I}", |a, b| a | b),
    ("XOR{,I}", |a, b| a ^ b),
    ("NOR", |a, b| !(a | b)),
    ("ANDN", |a, b| a & !b),
    ("ORN", |a, b| a | !b),
    ("SLT{,I}", |a, b| a.slt(b).zext(a.bits())),
    ("SLTU{,I}", |a, b| a.ult(b).zext(a.bits())),
    ("MASKEQZ", |a, b| b.eq(0).select(constant(0, a.bits()), a)),
    ("MASKNEZ", |a, b| b.eq(0).select(a, constant(0, a.bits()))),
    ("ADDU16I_D", |a, b| a + (b << 16)),
    ("PseudoAddTPRel_{W,D}", |a, b| a + b),
];

/// How many bits are read, the size of the groups, and the size of what is reversed within each.
const REVERSALS: [(&str, u32, u32, u32); 8] = [
    ("REVB_2H", 32, 16, 8),
    ("REVB_4H", 64, 16, 8),
    ("REVB_2W", 64, 32, 8),
    ("REVB_D", 64, 64, 8),
    ("REVH_2W", 64, 32, 16),
    ("REVH_D", 64, 64, 16),
    ("BITREV_4B", 32, 8, 1),
    ("BITREV_8B", 64, 8, 1),
];

fn amount(value: Value) -> Value {
    value.low(value.bits().ilog2())
}

pub fn define(table: &mut Meanings) {
    for (size, bits) in [("W", 32), ("D", 64)] {
        define_sized(table, size, bits);
    }
    for &(names, result) in WHOLE {
        table.add(names, move |m| m.set(0, result(r(m, 1), r(m, 2))));
    }
    for (name, bits, group, piece) in REVERSALS {
        table.add(name, move |m| {
            set_extended(m, m.value(1, bits).map_lanes(group, |it| it.reverse(piece)))
        });
    }
    table.add("EXT_W_B", |m| set_extended(m, m.value(1, 8)));
    table.add("EXT_W_H", |m| set_extended(m, m.value(1, 16)));
    table.add("ALSL_WU", |m| m.set(0, shifted_sum(m, 32).zext(64)));
    table.add("MULW_D_W", |m| m.set(0, m.value(1, 32).mul_wide(m.value(2, 32), true)));
    table.add("MULW_D_WU", |m| m.set(0, m.value(1, 32).mul_wide(m.value(2, 32), false)));
    table.add("LU12I_W", |m| set_extended(m, constant(0, 12).concat(m.value(1, 20))));
    table.add("LU32I_D", |m| m.set(0, m.value(1, 32).concat(m.value(2, 20).sext(32))));
    table.add("LU52I_D", |m| m.set(0, m.value(1, 52).concat(m.value(2, 12))));
    table.add("PseudoLA_PCREL", |m| m.set(0, m.address(1)));
    table.add("PseudoLA_GOT", |m| m.set(0, m.load(m.got_entry(1), grlen(m))));
    // The page is written as what the low part leaves, so that their sum is plainly the address.
    table.add("PCALAU12I", |m| {
        let address = match relocation(m, 1) {
            "loongarch-pcrel-hi" => m.address(1),
            "loongarch-got-pc-hi" => m.got_entry(1),
            _ => m.unsupported(),
        };
        m.set(0, address - low_part(address));
    });
    // The linker puts the rest of the address into the jump that follows, whose offset is 0 here.
    table.add("PCADDU18I", |m| match relocation(m, 1) {
        "loongarch-call36" => m.set(0, m.address(1)),
        _ => _ = m.unsupported(),
    });
}

fn define_sized(table: &mut Meanings, size: &str, bits: u32) {
    let input = move |m: &Context, position| r(m, position).low(bits);
    for &(names, result) in SIZED {
        table.add(format!("{names}_{size}"), move |m| {
            set_extended(m, result(input(m, 1), input(m, 2)))
        });
    }
    for &(name, result) in SIZED_UNARY {
        table.add(format!("{name}_{size}"), move |m| set_extended(m, result(input(m, 1))));
    }
    for (sign, is_signed) in [("", true), ("U", false)] {
        table.add(format!("MULH_{size}{sign}"), move |m| {
            set_extended(m, input(m, 1).mul_high(input(m, 2), is_signed));
        });
        table
            .add(format!("DIV_{size}{sign}"), move |m| divide(m, bits, |a, b| a.div(b, is_signed)));
        table
            .add(format!("MOD_{size}{sign}"), move |m| divide(m, bits, |a, b| a.rem(b, is_signed)));
    }
    table.add(format!("ALSL_{size}"), move |m| set_extended(m, shifted_sum(m, bits)));
    table.add(format!("BYTEPICK_{size}"), move |m| {
        let taken = 8 * (m.imm(3) as u32 % (bits / 8));
        set_extended(m, input(m, 1).concat(input(m, 2)).slice(bits - taken, bits));
    });
    table.add(format!("BSTRPICK_{size}"), move |m| {
        let (offset, length) = field(m, 2, bits);
        set_extended(m, input(m, 1).slice(offset, length).zext(bits));
    });
    table.add(format!("BSTRINS_{size}"), move |m| {
        let (offset, length) = field(m, 3, bits);
        set_extended(m, input(m, 1).insert(offset, m.value(2, length)));
    });
}

fn shifted_sum(m: &Context, bits: u32) -> Value {
    (m.value(1, bits) << m.value(3, 3).zext(bits)) + m.value(2, bits)
}

/// The offset and length, from operands for the highest bit and the lowest.
fn field(m: &Context, first: usize, bits: u32) -> (u32, u32) {
    match (m.imm(first), m.imm(first + 1)) {
        (high, low) if 0 <= low && low <= high && high < bits.into() => {
            (low as u32, (high - low + 1) as u32)
        }
        _ => (0, m.unsupported().bits()),
    }
}

/// The result is not defined for a divisor of zero, nor on most CPUs for words that are not sign-extended.
fn divide(m: &Context, bits: u32, result: impl Fn(Value, Value) -> Value) {
    let (a, b) = (r(m, 1), r(m, 2));
    let mut is_defined = b.low(bits).ne(0);
    if bits < grlen(m) && !m.function.subtarget.has_feature("div32") {
        let is_extended = |it: Value| it.eq(it.low(bits).sext(it.bits()));
        is_defined = is_defined & is_extended(a) & is_extended(b);
    }
    set_extended(m, is_defined.select(result(a.low(bits), b.low(bits)), undefined(bits)));
}
