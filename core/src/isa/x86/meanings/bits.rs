//! Shifts, rotations, bit tests, counts and the BMI instructions.

use super::flags::{CARRY, Flags, flag};
use super::operands;
use super::scalar::{Scalar, add};
use crate::isa::meanings::Meanings;
use crate::meaning::{Value, constant, undefined};

type Binary = fn(Value, Value) -> Value;

/// The result, the last bit shifted out, and the overflow of a shift by one.
type Shift = fn(Value, Value) -> [Value; 3];

const SHIFTS: [(&str, Shift); 3] = [
    ("SHL", |a, count| {
        let carry = within(a, count, (a.zext(a.bits() + 1) << count).sign());
        [a << count, carry, (a << count).sign() ^ carry]
    }),
    ("SHR", |a, count| {
        [a >> count, within(a, count, (constant(0, 1).concat(a) >> count).bit(0)), a.sign()]
    }),
    ("SAR", |a, count| {
        [a.ashr(count), constant(0, 1).concat(a).ashr(count).bit(0), constant(0, 1)]
    }),
];

const ROTATIONS: [(&str, Shift); 2] = [
    ("ROL", |a, count| {
        let result = a.rotate_left(count);
        [result, result.bit(0), result.sign() ^ result.bit(0)]
    }),
    ("ROR", |a, count| {
        let result = a.rotate_right(count);
        [result, result.sign(), result.sign() ^ result.high(2).bit(0)]
    }),
];

/// A count of five bits can pass the width of a byte or a word, and then `value` is undefined.
fn within(a: Value, count: Value, value: Value) -> Value {
    match a.bits() {
        32.. => value,
        bits => count.ult(i64::from(bits)).select(value, undefined(value.bits())),
    }
}

fn count_bits(s: &Scalar) -> u32 {
    s.bits.max(32).ilog2()
}

/// Defines a shift with `values` inputs before its count, which is 1, `$cl` or an immediate.
fn add_shift(
    table: &mut Meanings,
    stem: &str,
    values: usize,
    shift: impl Fn(&Scalar, Value) -> ([Value; 3], Flags) + Copy + Send + Sync + 'static,
) {
    let finish = move |s: &Scalar, count: Value| {
        let ([result, carry, overflow], flags) = shift(s, count);
        s.result(result);
        let overflow = count.eq(1).select(overflow, undefined(1));
        s.m.when(count.ne(0), || s.flags(flags.with(carry, overflow)));
    };
    add(table, stem, "r1 m1", move |s| finish(s, constant(1, count_bits(s))));
    add(table, stem, "rCL mCL rrCL mrCL", move |s| finish(s, s.m.field("cl", 0, count_bits(s))));
    add(table, stem, "ri mi rri8 mri8", move |s| finish(s, s.narrow_input(values, count_bits(s))));
}

pub fn define(table: &mut Meanings) {
    for (stem, shift) in SHIFTS {
        add_shift(table, stem, 1, move |s, count| {
            let shifted = shift(s.input(0), count);
            (shifted, Flags::of_logic(shifted[0]))
        });
    }
    for (stem, rotate) in ROTATIONS {
        add_shift(table, stem, 1, move |s, count| (rotate(s.input(0), count), Flags::default()));
    }
    for (stem, shift) in SHIFTS.into_iter().chain(ROTATIONS) {
        add(table, &format!("{stem}X"), "rr rm ri mi", move |s| {
            s.result(shift(s.input(0), s.narrow_input(1, count_bits(s)))[0]);
        });
    }
    for (stem, is_left) in [("SHLD", true), ("SHRD", false)] {
        add_shift(table, stem, 2, move |s, count| {
            double_shift(s.input(0), s.input(1), count, is_left)
        });
        add_shift(table, &format!("{stem}ROT"), 1, move |s, count| {
            double_shift(s.input(0), s.input(0), count, is_left)
        });
    }
    add(table, "RCL", "r1 m1", |s| {
        let a = s.input(0);
        let result = flag(s.m, CARRY).concat(a).low(s.bits);
        s.finish(result, Flags::default().with(a.sign(), a.sign() ^ result.sign()));
    });
    add(table, "RCR", "r1 m1", |s| {
        let a = s.input(0);
        let result = a.concat(flag(s.m, CARRY)).high(s.bits);
        s.finish(result, Flags::default().with(a.bit(0), a.sign() ^ result.sign()));
    });
    define_tests(table);
    define_counts(table);
    define_bmi(table);
}

fn double_shift(a: Value, b: Value, count: Value, is_left: bool) -> ([Value; 3], Flags) {
    let (result, carry) = match is_left {
        true => ((b.concat(a) << count).high(a.bits()), (a.zext(a.bits() + 1) << count).sign()),
        false => ((a.concat(b) >> count).low(a.bits()), (constant(0, 1).concat(a) >> count).bit(0)),
    };
    let result = within(a, count, result);
    ([result, within(a, count, carry), result.sign() ^ a.sign()], Flags::of_logic(result))
}

fn define_tests(table: &mut Meanings) {
    let changes: [(&str, Option<Binary>); 4] = [
        ("BT", None),
        ("BTS", Some(|a, bit| a | bit)),
        ("BTR", Some(|a, bit| a & !bit)),
        ("BTC", Some(|a, bit| a ^ bit)),
    ];
    for (stem, change) in changes {
        add(table, &format!("{{,LOCK_}}{stem}"), "rr ri8 mi8 m", move |s| {
            let (a, position) = (s.input(0), s.narrow_input(1, s.bits.ilog2()));
            if let Some(change) = change {
                s.result(change(a, constant(1, s.bits) << position));
            }
            s.flags(Flags {
                carry: Some((a >> position).bit(0)),
                zero: None,
                ..Flags::undefined()
            });
        });
    }
}

fn define_counts(table: &mut Meanings) {
    type Count = fn(Value) -> Value;
    add(table, "POPCNT", "rr rm", |s| {
        let a = s.input(0);
        s.finish(a.count_ones(), Flags { zero: Some(a.eq(0)), ..Flags::clear() });
    });
    let counts: [(&str, Count); 2] =
        [("LZCNT", Value::leading_zeros), ("TZCNT", Value::trailing_zeros)];
    for (stem, count) in counts {
        add(table, stem, "rr rm", move |s| {
            let a = s.input(0);
            let (carry, zero) = (Some(a.eq(0)), Some(count(a).eq(0)));
            s.finish(count(a), Flags { carry, zero, ..Flags::undefined() });
        });
    }
    let scans: [(&str, Count); 2] =
        [("BSF", Value::trailing_zeros), ("BSR", |a| a.leading_zeros() ^ i64::from(a.bits() - 1))];
    for (stem, scan) in scans {
        add(table, stem, "rr rm", move |s| {
            let a = s.input(1);
            let flags = Flags { zero: Some(a.eq(0)), ..Flags::undefined() };
            let result = a.eq(0).select(s.input(0), scan(a));
            if s.bits != 32 {
                return s.finish(result, flags);
            }
            // For a zero, some processors write nothing, and so do not clear the top half.
            let may_stay = a.eq(0) & s.m.field(s.operand(0).position, 32, 32).ne(0);
            s.finish(result.concat(may_stay.select(undefined(32), constant(0, 32))), flags);
        });
    }
}

fn define_bmi(table: &mut Meanings) {
    fn finish(s: &Scalar, result: Value, carry: Value) {
        let (parity, carry) = (Some(undefined(1)), Some(carry));
        s.finish(result, Flags { parity, carry, ..Flags::of_logic(result) });
    }
    fn below(a: Value, count: Value) -> Value {
        a & !(constant(-1, a.bits()) << count)
    }
    type Lowest = fn(Value) -> (Value, Value);
    let lowest: [(&str, Lowest); 3] = [
        ("BLSI", |a| (a & -a, a.ne(0))),
        ("BLSR", |a| (a & (a - 1), a.eq(0))),
        ("BLSMSK", |a| (a ^ (a - 1), a.eq(0))),
    ];
    for (stem, compute) in lowest {
        add(table, stem, "rr rm", move |s| {
            let (result, carry) = compute(s.input(0));
            finish(s, result, carry);
        });
    }
    add(table, "ANDN", "rr rm", |s| {
        let (a, b) = s.cancelling_inputs();
        finish(s, !a & b, constant(0, 1));
    });
    add(table, "BZHI", "rr rm", |s| {
        let count = s.narrow_input(1, 8);
        finish(s, below(s.input(0), count), !count.ult(i64::from(s.bits)));
    });
    add(table, "BEXTR{,I}", "rr rm ri mi", |s| {
        let control = operands::value(s.m, s.operand(1).position, 16, 16);
        let result = below(s.input(0) >> control.low(8), control.high(8));
        let flags = Flags { zero: Some(result.eq(0)), ..Flags::undefined() };
        s.finish(result, flags.with(constant(0, 1), constant(0, 1)));
    });
    add(table, "PEXT", "rr rm", |s| {
        let pairs = s.input(0).lanes(1).zip(s.input(1).lanes(1)).rev();
        s.result(pairs.fold(constant(0, s.bits), |packed, (bit, is_taken)| {
            is_taken.select(bit.concat(packed).low(s.bits), packed)
        }));
    });
    add(table, "PDEP", "rr rm", |s| {
        let mut left = s.input(0);
        s.result(s.input(1).map_lanes(1, |is_taken| {
            let bit = is_taken & left.bit(0);
            left = is_taken.select(left >> 1, left);
            bit
        }));
    });
}
