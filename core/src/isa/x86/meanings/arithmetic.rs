//! Sums, logic, comparisons, products and quotients on general registers.

use super::flags::{self, CARRY, Flags, OVERFLOW, flag, set_flag};
use super::operands;
use super::scalar::{Scalar, accumulators, add, widened};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

const BINARY: &str = "rr rm mr ri mi ri8 mi8 ri32 mi32";
const UNARY: &str = "r m";

pub fn define(table: &mut Meanings) {
    add(table, "{,LOCK_}ADD", BINARY, |s| {
        let (result, flags) = sum(s.input(0), s.input(1), constant(0, 1));
        s.finish(result, flags);
    });
    add(table, "ADC", BINARY, |s| {
        let (result, flags) = sum(s.input(0), s.input(1), flag(s.m, CARRY));
        s.finish(result, flags);
    });
    add(table, "{,LOCK_}SUB", BINARY, |s| {
        let (a, b) = s.cancelling_inputs();
        s.finish(a - b, Flags::of_comparison(a, b));
    });
    add(table, "SBB", BINARY, |s| {
        let (a, b) = s.cancelling_inputs();
        let difference = a.sub_with_borrow(b, flag(s.m, CARRY));
        s.finish(difference[0], Flags::of_sum(a, b, difference));
    });
    add(table, "{,LOCK_}AND", BINARY, |s| logic(s, s.input(0) & s.input(1)));
    add(table, "{,LOCK_}OR", BINARY, |s| logic(s, s.input(0) | s.input(1)));
    add(table, "{,LOCK_}XOR", BINARY, |s| {
        let (a, b) = s.cancelling_inputs();
        logic(s, a ^ b);
    });
    add(table, "{,LOCK_}INC", UNARY, |s| {
        let (result, flags) = sum(s.input(0), constant(1, s.bits), constant(0, 1));
        s.finish(result, Flags { carry: None, ..flags });
    });
    add(table, "{,LOCK_}DEC", UNARY, |s| {
        let (a, one) = (s.input(0), constant(1, s.bits));
        s.finish(a - one, Flags { carry: None, ..Flags::of_comparison(a, one) });
    });
    add(table, "NEG", UNARY, |s| {
        let a = s.input(0);
        s.finish(-a, Flags::of_comparison(constant(0, s.bits), a));
    });
    add(table, "NOT", UNARY, |s| s.result(!s.input(0)));
    for (stem, position) in [("ADCX", CARRY), ("ADOX", OVERFLOW)] {
        add(table, stem, BINARY, move |s| {
            let [result, carry, _] = s.input(0).add_with_carry(s.input(1), flag(s.m, position));
            s.result(result);
            set_flag(s.m, position, carry);
        });
    }
    for bits in [8, 16, 32, 64] {
        // The inputs have no bit in common, so this may become either an `OR` or an `LEA`.
        table.add(format!("ADD{bits}r{{r,i,i32}}_DB"), move |m| {
            let result = m.value(1, bits) + operands::value(m, 2, bits.min(32), bits);
            m.set(0, widened(result));
            Flags::of_logic(result).set(m);
        });
    }
    add(table, "SETB_C", "r", |s| {
        let zero = constant(0, s.bits);
        let difference = zero.sub_with_borrow(zero, flag(s.m, CARRY));
        s.finish(difference[0], Flags::of_sum(zero, zero, difference));
    });
    define_comparisons(table);
    define_products(table);
    define_exchanges(table);
}

fn sum(a: Value, b: Value, carry: Value) -> (Value, Flags) {
    let sum = a.add_with_carry(b, carry);
    (sum[0], Flags::of_sum(a, b, sum))
}

fn logic(s: &Scalar, result: Value) {
    s.finish(result, Flags::of_logic(result));
}

fn define_comparisons(table: &mut Meanings) {
    type Comparison = fn(&Scalar) -> Flags;
    let comparisons: [(&str, Comparison); 2] = [
        ("CMP", |s| Flags::of_comparison(s.input(0), s.input(1))),
        ("TEST", |s| match operands::are_same(s.m, s.operand(0), s.operand(1)) {
            true => Flags::of_logic(s.input(0)),
            false => Flags::of_logic(s.input(0) & s.input(1)),
        }),
    ];
    for (stem, compare) in comparisons {
        add(table, stem, BINARY, move |s| s.flags(compare(s)));
        add(table, &format!("C{stem}"), BINARY, move |s| {
            // The codes that elsewhere test parity mean true and false.
            let holds = match s.m.imm(s.operand(3).position) {
                code @ (10 | 11) => constant(code + 1, 1),
                _ => s.condition(),
            };
            let defaults = s.narrow_input(2, 4);
            for (position, value) in compare(s).positions() {
                let default = match position {
                    flags::AUXILIARY => constant(0, 1),
                    flags::ZERO => defaults.bit(1),
                    flags::SIGN => defaults.bit(2),
                    OVERFLOW => defaults.bit(3),
                    _ => defaults.bit(0),
                };
                set_flag(s.m, position, holds.select(value, default));
            }
        });
    }
}

/// The low half, the high half, and the flags, which say whether the high half matters.
fn product(a: Value, b: Value, is_signed: bool) -> (Value, Value, Flags) {
    let (low, high) = (a * b, a.mul_high(b, is_signed));
    let overflow = if is_signed { high.ne(low.sign().sext(low.bits())) } else { high.ne(0) };
    (low, high, Flags::undefined().with(overflow, overflow))
}

fn define_products(table: &mut Meanings) {
    const FORMS: &str = "rr rm rri rmi rri8 rmi8 rri32 rmi32";
    add(table, "IMUL", FORMS, |s| {
        let (low, _, flags) = product(s.input(0), s.input(1), true);
        s.finish(low, flags);
    });
    add(table, "IMULZU", FORMS, |s| {
        let (low, _, flags) = product(s.input(0), s.input(1), true);
        s.finish(low.zext(64), flags);
    });
    add(table, "MULX", "rr rm", |s| {
        let (low, high, _) = product(s.m.get(accumulators(s.bits).1), s.input(0), false);
        if !s.m.is_same_reg(0, 1) {
            s.m.set(1, widened(low));
        }
        s.result(high);
    });
    add(table, "MULX", "Hrr Hrm", |s| {
        s.result(product(s.m.get(accumulators(s.bits).1), s.input(0), false).1);
    });
    for (prefix, is_signed) in [("", false), ("I", true)] {
        add(table, &format!("{prefix}MUL"), UNARY, move |s| {
            let (low, high, flags) =
                product(s.m.get(accumulators(s.bits).0), s.input(0), is_signed);
            set_accumulators(s.m, low, high);
            s.flags(flags);
        });
        add(table, &format!("{prefix}DIV"), UNARY, move |s| divide(s, is_signed));
    }
}

fn divide(s: &Scalar, is_signed: bool) {
    let (m, bits, (low, high)) = (s.m, s.bits, accumulators(s.bits));
    let (dividend, divisor) = (m.get(low).concat(m.get(high)), s.input(0));
    let wide = divisor.extend(2 * bits, is_signed);
    let quotient = dividend.div(wide, is_signed);
    m.trap_if(match is_signed {
        true => divisor.eq(0) | quotient.ne(quotient.low(bits).sext(2 * bits)),
        false => !dividend.high(bits).ult(divisor),
    });
    set_accumulators(m, quotient.low(bits), dividend.rem(wide, is_signed).low(bits));
    s.flags(Flags::undefined());
}

fn set_accumulators(m: &Context, low: Value, high: Value) {
    let names = accumulators(low.bits());
    m.set(names.0, widened(low));
    m.set(names.1, widened(high));
}

fn define_exchanges(table: &mut Meanings) {
    add(table, "XCHG", "rr", |s| {
        s.result(s.input(1));
        s.m.set(1, widened(s.input(0)));
    });
    add(table, "XCHG", "rm", |s| {
        s.result(s.input(1));
        s.m.store(s.address(1), s.input(0));
    });
    add(table, "{,L}XADD", " rm", |s| {
        let old = s.input(1);
        let (new, flags) = sum(old, s.input(0), constant(0, 1));
        s.finish(old, flags);
        s.m.store(s.address(1), new);
    });
    add(table, "{,L}CMPXCHG", " rm", |s| {
        let (old, accumulator) = (s.input(0), accumulators(s.bits).0);
        let expected = s.m.get(accumulator);
        s.finish(expected.eq(old).select(s.input(1), old), Flags::of_comparison(expected, old));
        // On success nothing is written, so the top of `$rax` is not cleared.
        s.m.when(expected.ne(old), || s.m.set(accumulator, widened(old)));
    });
    for (name, [a, d, b, c]) in [
        ("{,L}CMPXCHG8B", ["eax", "edx", "ebx", "ecx"]),
        ("{,L}CMPXCHG16B", ["rax", "rdx", "rbx", "rcx"]),
    ] {
        table.add(name, move |m| {
            let (expected, half) = (m.get(a).concat(m.get(d)), m.bits(a));
            let address = match half {
                64 => operands::aligned_address(m, 0, 128),
                _ => operands::address(m, 0),
            };
            let old = m.load(address, 2 * half);
            m.store(address, expected.eq(old).select(m.get(b).concat(m.get(c)), old));
            m.when(expected.ne(old), || set_accumulators(m, old.low(half), old.high(half)));
            set_flag(m, flags::ZERO, expected.eq(old));
        });
    }
}
