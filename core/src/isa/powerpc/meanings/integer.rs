//! Integer arithmetic and logic, and addresses. The forms that record overflow have no meaning.

use super::{
    add_with_record, base, carry, gpr, high_half, low_half, pc_relative, prefixed, set_carry,
    signed, width,
};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};

type Unary = fn(Value) -> Value;
pub type Binary = fn(Value, Value) -> Value;

/// Also on condition bits and on vectors.
pub const LOGIC: [(&str, Binary); 8] = [
    ("AND", |a, b| a & b),
    ("ANDC", |a, b| a & !b),
    ("NAND", |a, b| !(a & b)),
    ("OR", |a, b| a | b),
    ("ORC", |a, b| a | !b),
    ("NOR", |a, b| !(a | b)),
    ("XOR", |a, b| a ^ b),
    ("EQV", |a, b| !(a ^ b)),
];

/// Of operands 1 and 2. With one register twice it is a move, a complement or a constant, even if
/// the register is undefined.
pub fn logic(m: &Context, operation: Binary, read: &dyn Fn(usize) -> Value) -> Value {
    let a = read(1);
    let is_undef = |position| m.instruction.reg(position).is_some_and(|it| it.is_undef());
    if !m.is_same_reg(1, 2) || is_undef(1) != is_undef(2) {
        return operation(a, read(2));
    }
    match [0, 1].map(|bit| operation(constant(bit, 1), constant(bit, 1)).as_constant() == Some(1)) {
        [false, true] => a,
        [true, false] => !a,
        [always, _] => constant(-i8::from(always), a.bits()),
    }
}

/// What a narrower result leaves of the register is undefined.
const BINARY: &[(&str, Binary)] = &[
    ("ADD{4,8}", |a, b| a + b),
    ("SUBF{,8}", |a, b| b - a),
    ("MULLW", |a, b| a.low(32).sext(a.bits()) * b.low(32).sext(a.bits())),
    ("MULLD", |a, b| a * b),
    ("MULHW", |a, b| a.low(32).mul_high(b.low(32), true)),
    ("MULHWU", |a, b| a.low(32).mul_high(b.low(32), false)),
    ("MULHD", |a, b| a.mul_high(b, true)),
    ("MULHDU", |a, b| a.mul_high(b, false)),
    ("DIVW", |a, b| divide(a.low(32), b.low(32), true, Value::div)),
    ("DIVWU", |a, b| divide(a.low(32), b.low(32), false, Value::div)),
    ("DIVD", |a, b| divide(a, b, true, Value::div)),
    ("DIVDU", |a, b| divide(a, b, false, Value::div)),
    ("MODSW", |a, b| divide(a.low(32), b.low(32), true, Value::rem)),
    ("MODUW", |a, b| divide(a.low(32), b.low(32), false, Value::rem)),
    ("MODSD", |a, b| divide(a, b, true, Value::rem)),
    ("MODUD", |a, b| divide(a, b, false, Value::rem)),
    ("CMPB{,8}", |a, b| a.zip_lanes(b, 8, |a, b| a.eq(b).sext(8))),
];

const UNARY: &[(&str, Unary)] = &[
    ("NEG{,8}", |a| -a),
    ("EXTSB{,8,8_32_64}", |a| a.low(8).sext(a.bits())),
    ("EXTSH{,8,8_32_64}", |a| a.low(16).sext(a.bits())),
    ("EXTSW{,_32,_32_64}", |a| a.low(32).sext(a.bits())),
    ("CNTLZW{,8}", |a| a.low(32).leading_zeros().zext(a.bits())),
    ("CNTTZW{,8}", |a| a.low(32).trailing_zeros().zext(a.bits())),
    ("CNTLZD", Value::leading_zeros),
    ("CNTTZD", Value::trailing_zeros),
    ("POPCNTB{,8}", |a| a.map_lanes(8, Value::count_ones)),
    ("POPCNTW", |a| a.map_lanes(32, Value::count_ones)),
    ("POPCNTD", Value::count_ones),
    ("BRH{,8}", |a| a.map_lanes(16, |it| it.reverse(8))),
    ("BRW{,8}", |a| a.map_lanes(32, |it| it.reverse(8))),
    ("BRD", |a| a.reverse(8)),
];

type Addend = fn(&Context) -> Value;

/// The sum, the difference that subtracts operand 1, the other input, and whether the carry goes in.
const CARRYING: [(&str, &str, Addend, bool); 5] = [
    ("ADDC", "SUBFC", |m| gpr(m, 2), false),
    ("ADDIC", "SUBFIC", |m| signed(m, 2), false),
    ("ADDE", "SUBFE", |m| gpr(m, 2), true),
    ("ADDZE", "SUBFZE", |m| constant(0, width(m)), true),
    ("ADDME", "SUBFME", |m| constant(-1, width(m)), true),
];

/// Undefined where the quotient does not exist or does not fit.
pub fn divide(a: Value, b: Value, is_signed: bool, part: fn(Value, Value, bool) -> Value) -> Value {
    let least = constant(1, a.bits()) << i64::from(a.bits() - 1);
    let is_invalid = if is_signed { b.eq(0) | (a.eq(least) & b.eq(-1)) } else { b.eq(0) };
    is_invalid.select(undefined(a.bits()), part(a, b, is_signed))
}

pub fn define(table: &mut Meanings) {
    for (name, operation) in LOGIC {
        add_with_record(table, &format!("{name}{{,8}}"), move |m| {
            logic(m, operation, &|position| gpr(m, position))
        });
        for (suffix, shift) in [("I", 0), ("IS", 16)] {
            add_with_record(table, &format!("{name}{suffix}{{,8}}"), move |m| {
                operation(gpr(m, 1), m.value(2, 16).zext(width(m)) << shift)
            });
        }
    }
    for &(names, result) in BINARY {
        add_with_record(table, names, move |m| result(gpr(m, 1), gpr(m, 2)).any_ext(width(m)));
    }
    for &(names, result) in UNARY {
        add_with_record(table, names, move |m| result(gpr(m, 1)));
    }
    for (sum, difference, other, takes_carry) in CARRYING {
        add_with_record(table, &format!("{sum}{{,8}}"), move |m| {
            let carry = if takes_carry { carry(m) } else { constant(0, 1) };
            let [sum, carry, _] = gpr(m, 1).add_with_carry(other(m), carry);
            set_carry(m, carry);
            sum
        });
        add_with_record(table, &format!("{difference}{{,8}}"), move |m| {
            let borrow = if takes_carry { !carry(m) } else { constant(0, 1) };
            let [difference, borrow, _] = other(m).sub_with_borrow(gpr(m, 1), borrow);
            set_carry(m, !borrow);
            difference
        });
    }
    table.add("MULLI{,8}", |m| m.set(0, gpr(m, 1) * signed(m, 2)));
    table.add("MADDLD{,8}", |m| m.set(0, gpr(m, 1) * gpr(m, 2) + gpr(m, 3)));
    for (name, is_signed) in [("MADDHD", true), ("MADDHDU", false)] {
        table.add(name, move |m| {
            let sum = gpr(m, 1).mul_wide(gpr(m, 2), is_signed) + gpr(m, 3).extend(128, is_signed);
            m.set(0, sum.high(64));
        });
    }
    define_constants(table);
}

fn shifted(m: &Context, position: usize) -> Value {
    match m.target_flags(position) {
        "ppc-ha" => high_half(m.address(position)),
        _ => m.value(position, 16).sext(width(m)) << 16,
    }
}

fn define_constants(table: &mut Meanings) {
    table.add("LI{,8}", |m| m.set(0, signed(m, 1)));
    table.add("LIS{,8}", |m| m.set(0, shifted(m, 1)));
    table.add("PLI{,8}", |m| m.set(0, prefixed(m, 1)));
    table.add("ADDI{,8} LA{,8}", |m| m.set(0, base(m, 1) + signed(m, 2)));
    table.add("ADDIS{,8}", |m| m.set(0, base(m, 1) + shifted(m, 2)));
    table.add("PADDI{,8}", |m| m.set(0, base(m, 1) + prefixed(m, 2)));
    table.add("PADDI{,8}pc", |m| m.set(0, base(m, 1) + pc_relative(m, 2)));
    // Whether `@toc@ha` is of a symbol or of its entry shows only at the instruction that uses it.
    // So it is taken to be of the symbol, and a load of the entry makes up the difference.
    table.add("ADDIStocHA{,8}", |m| m.set(0, toc_base(m, 1) + high_half(toc_symbol(m, 2))));
    table.add("ADDItocL{,8}", |m| m.set(0, base(m, 1) + low_half(toc_symbol(m, 2))));
    table.add("LDtocL LWZtocL", |m| {
        let entry = base(m, 2) - high_half(toc_symbol(m, 1)) + m.got_entry(1);
        m.set(0, m.load(entry, width(m)));
    });
    table.add("LDtoc{,BA,CPT,JTI} LWZtoc", |m| {
        m.require(holds_toc(m, 2) && m.target_flags(1).is_empty());
        m.set(0, m.load(m.got_entry(1), width(m)));
    });
}

fn holds_toc(m: &Context, position: usize) -> bool {
    matches!(m.reg_name(position), "x2" | "r2")
}

/// Offsets in the TOC are counted from address 0, and so the TOC pointer counts as 0.
fn toc_base(m: &Context, position: usize) -> Value {
    if holds_toc(m, position) { constant(0, width(m)) } else { m.unsupported() }
}

/// Target flags would make it a thread-local symbol's offset.
fn toc_symbol(m: &Context, position: usize) -> Value {
    if m.target_flags(position).is_empty() { m.address(position) } else { m.unsupported() }
}
