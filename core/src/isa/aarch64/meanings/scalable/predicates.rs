//! Making, combining, testing and counting predicates, and counting lanes.

use super::super::{INTEGER_SIZES, set_nzcv, x};
use super::{PREDICATE_BITS, VECTOR_BITS, active, add_sized, granules, p, predicate, z};
use crate::isa::arm_shared::flags::Flags;

use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};

/// The pattern that counts every lane.
const ALL: i64 = 31;

type Logic = fn(Value, Value) -> Value;

const LOGIC: [(&str, Logic); 7] = [
    ("AND", |a, b| a & b),
    ("BIC", |a, b| a & !b),
    ("EOR", |a, b| a ^ b),
    ("NAND", |a, b| !(a & b)),
    ("NOR", |a, b| !(a | b)),
    ("ORN", |a, b| a | !b),
    ("ORR", |a, b| a | b),
];

/// An order between two integers.
#[derive(Clone, Copy)]
struct Order {
    is_signed: bool,
    is_greater: bool,
    or_equal: bool,
}

const ORDERS: [(&str, Order); 8] = {
    const fn order(is_signed: bool, is_greater: bool, or_equal: bool) -> Order {
        Order { is_signed, is_greater, or_equal }
    }
    [
        ("LT", order(true, false, false)),
        ("LE", order(true, false, true)),
        ("GT", order(true, true, false)),
        ("GE", order(true, true, true)),
        ("LO", order(false, false, false)),
        ("LS", order(false, false, true)),
        ("HI", order(false, true, false)),
        ("HS", order(false, true, true)),
    ]
};

impl Order {
    fn holds(self, a: Value, b: Value) -> Value {
        let (low, high) = if self.is_greater { (b, a) } else { (a, b) };
        if self.or_equal { !high.lt(low, self.is_signed) } else { low.lt(high, self.is_signed) }
    }
}

pub fn define(table: &mut Meanings) {
    lane_counts(table);
    constants(table);
    logic(table);
    for (name, order) in ORDERS {
        for (letter, width) in INTEGER_SIZES {
            add_sized(
                table,
                format!("WHILE{name}_P{letter}{letter}_{{B,H,S,D}}"),
                move |m, bits| {
                    set_and_test(m, all(bits), while_in_order(m, order, width, bits));
                },
            );
        }
        let range = if order.is_signed { (-16, 15) } else { (0, 127) };
        compare(table, name, range, move |a, b| order.holds(a, b));
    }
    compare(table, "EQ", (-16, 15), Value::eq);
    compare(table, "NE", (-16, 15), Value::ne);
}

fn all(bits: u32) -> Value {
    constant(1, bits / 8).splat(PREDICATE_BITS)
}

/// N says that the first of the `governed` bits is set, Z that none is, and C that the last is not.
fn test(governed: Value, tested: Value) -> Flags {
    let (set, clear) = (governed & tested, governed & !tested);
    Flags { n: (set & -governed).ne(0), z: set.eq(0), c: !clear.ult(set), v: constant(0, 1) }
}

fn set_and_test(m: &Context, governed: Value, result: Value) {
    m.set(0, result);
    set_nzcv(m, test(governed, result));
}

/// How many lanes the pattern at `position` stands for.
fn count(m: &Context, position: usize, bits: u32) -> Value {
    let lanes = granules(m, i64::from(64 / bits));
    let exactly = |count: i64| match count * i64::from(bits) {
        ..=128 => constant(count, 64),
        _ => lanes.ult(count).select(constant(0, 64), constant(count, 64)),
    };
    match m.imm_within(position, 0..=ALL) {
        0 => constant(i64::MIN, 64) >> lanes.leading_zeros(),
        count @ 1..=8 => exactly(count),
        power @ 9..=13 => exactly(1 << (power - 5)),
        29 => lanes & -4,
        30 => lanes - lanes.rem(3, false),
        ALL => lanes,
        _ => constant(0, 64),
    }
}

fn lane_counts(table: &mut Meanings) {
    table.add("ADDVL_XXI", |m| m.set(0, x(m, 1) + granules(m, 8 * m.imm_within(2, -32..=31))));
    table.add("ADDPL_XXI", |m| m.set(0, x(m, 1) + granules(m, m.imm_within(2, -32..=31))));
    table.add("RDVLI_XI", |m| m.set(0, granules(m, 8 * m.imm_within(1, -32..=31))));
    for (size, bits) in [('B', 8), ('H', 16), ('W', 32), ('D', 64)] {
        let multiple = move |m: &Context, at| count(m, at, bits) * m.imm_within(at + 1, 1..=16);
        table.add(format!("CNT{size}_XPiI"), move |m| m.set(0, multiple(m, 1)));
        let steps: [(_, Logic); 2] = [("INC", |a, b| a + b), ("DEC", |a, b| a - b)];
        for (name, step) in steps {
            table.add(format!("{name}{size}_XPiI"), move |m| {
                m.set(0, step(x(m, 1), multiple(m, 2)));
            });
            table.add(format!("{name}{size}_ZPiI"), move |m| {
                let amount = multiple(m, 2).low(bits);
                m.set(0, z(m, 1).map_lanes(bits, |a| step(a, amount)));
            });
        }
    }
    let population = |set: Value, bits| (set & all(bits)).count_ones().zext(64);
    add_sized(table, "CNTP_XPP_{B,H,S,D}", move |m, bits| {
        m.set(0, population(p(m, 1) & p(m, 2), bits));
    });
    add_sized(table, "INCP_XP_{B,H,S,D}", move |m, bits| {
        m.set(0, x(m, 2) + population(p(m, 1), bits));
    });
    add_sized(table, "DECP_XP_{B,H,S,D}", move |m, bits| {
        m.set(0, x(m, 2) - population(p(m, 1), bits));
    });
}

fn constants(table: &mut Meanings) {
    fn first_lanes(m: &Context, bits: u32) -> Value {
        if m.imm(1) == ALL {
            return all(bits);
        }
        let count = count(m, 1, bits);
        predicate((0..VECTOR_BITS / bits).map(|lane| count.gt(i64::from(lane), false)), bits)
    }
    table.add("PFALSE", |m| m.set(0, constant(0, PREDICATE_BITS)));
    add_sized(table, "PTRUE_{B,H,S,D}", |m, bits| m.set(0, first_lanes(m, bits)));
    add_sized(table, "PTRUES_{B,H,S,D}", |m, bits| {
        let result = first_lanes(m, bits);
        set_and_test(m, result, result);
    });
}

fn logic(table: &mut Meanings) {
    for (name, operation) in LOGIC {
        add_zeroing(table, name, "PPzPP", move |m| operation(p(m, 2), p(m, 3)));
    }
    // `first - 1` has the bits below the first break, and all if there is none.
    let first = |m: &Context| p(m, 1) & p(m, 2) & -(p(m, 1) & p(m, 2));
    add_zeroing(table, "BRKA", "PPzP", move |m| (first(m) - 1) | first(m));
    add_zeroing(table, "BRKB", "PPzP", move |m| first(m) - 1);
    table.add("SEL_PPPP", |m| m.set(0, p(m, 1) & p(m, 2) | !p(m, 1) & p(m, 3)));

    let tested = |m: &Context| test(p(m, 0), p(m, 1));
    table.add("PTEST_PP", move |m| set_nzcv(m, tested(m)));
    // These pseudos promise one flag, so that a pass may drop them where only the others would differ.
    let unknown = || Flags::unpack(undefined(4));
    table.add("PTEST_PP_ANY", move |m| set_nzcv(m, Flags { z: tested(m).z, ..unknown() }));
    table.add("PTEST_PP_FIRST", move |m| set_nzcv(m, Flags { n: tested(m).n, ..unknown() }));
}

/// With `S` after the mnemonic, it sets the flags too.
fn add_zeroing(
    table: &mut Meanings,
    mnemonic: &str,
    operands: &str,
    result: impl Fn(&Context) -> Value + Copy + Send + Sync + 'static,
) {
    table.add(format!("{mnemonic}_{operands}"), move |m| m.set(0, p(m, 1) & result(m)));
    table.add(format!("{mnemonic}S_{operands}"), move |m| {
        set_and_test(m, p(m, 1), p(m, 1) & result(m));
    });
}

/// The lanes for as long as the first source, which moves by one a lane, keeps its order to the
/// second. One that moves down starts at the last lane.
fn while_in_order(m: &Context, order: Order, width: u32, bits: u32) -> Value {
    let (a, b) = (m.value(1, width), m.value(2, width));
    let (holds, distance) = (order.holds(a, b), if order.is_greater { a - b } else { b - a });
    // Every number is in order with the last that there is, even one that has wrapped around.
    let is_endless = order.holds(if order.is_greater { b - 1 } else { b + 1 }, b);
    let is_active = |step: u32| match order.or_equal {
        true => holds & (is_endless | !distance.ult(i64::from(step))),
        false => holds & distance.gt(i64::from(step), false),
    };
    let steps = 0..VECTOR_BITS / bits;
    match order.is_greater {
        true => predicate(steps.rev().map(is_active), bits),
        false => predicate(steps.map(is_active), bits),
    }
}

/// The active lanes of operand 2 that pass the test with those of `second`.
pub fn compared(
    m: &Context,
    second: Value,
    bits: u32,
    holds: impl Fn(Value, Value) -> Value,
) -> Value {
    let lanes = active(m, 1, bits).zip(z(m, 2).lanes(bits).zip(second.lanes(bits)));
    predicate(lanes.map(|(is_active, (a, b))| is_active & holds(a, b)), bits)
}

fn compare(
    table: &mut Meanings,
    condition: &str,
    (least, greatest): (i64, i64),
    holds: impl Fn(Value, Value) -> Value + Copy + Send + Sync + 'static,
) {
    let finish = move |m: &Context, second, bits| {
        set_and_test(m, p(m, 1) & all(bits), compared(m, second, bits, holds));
    };
    add_sized(table, format!("CMP{condition}_PPzZZ_{{B,H,S,D}}"), move |m, bits| {
        finish(m, z(m, 3), bits);
    });
    add_sized(table, format!("CMP{condition}_PPzZI_{{B,H,S,D}}"), move |m, bits| {
        finish(m, constant(m.imm_within(3, least..=greatest), bits).splat(VECTOR_BITS), bits);
    });
}
