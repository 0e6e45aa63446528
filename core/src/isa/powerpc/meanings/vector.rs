//! Integer arithmetic of AltiVec and VSX, element by element. `VSCR` is not modelled.

use super::condition::set_bits;
use super::float::{scalar, set_scalar};
use super::integer::{Binary, LOGIC, divide, logic};
use super::width;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// The register as one number, in which element 0 is the most significant.
///
/// The tables put `sub_64`, the scalar register, at offset 0, and it is doubleword 0. So in the
/// register file the two doublewords have changed places.
pub fn vector(m: &Context, position: usize) -> Value {
    m.value(position, 128).reverse(64)
}

pub fn set_vector(m: &Context, value: Value) {
    m.set(0, value.reverse(64));
}

pub const SIZES: [(&str, u32); 5] = [("B", 8), ("H", 16), ("W", 32), ("D", 64), ("Q", 128)];

/// In the names, `?` stands for the size.
const BINARY: &[(&str, Binary)] = &[
    ("VADDU?M", |a, b| a + b),
    ("VSUBU?M", |a, b| a - b),
    ("VMULU?M VMULL?", |a, b| a * b),
    ("VADDCU?", |a, b| (a + b).ult(a).zext(a.bits())),
    ("VSUBCU?", |a, b| (!a.ult(b)).zext(a.bits())),
    ("VABSDU?", |a, b| a.max(b, false) - a.min(b, false)),
    ("VSL? !VSLQ", |a, b| a << amount(b)),
    ("VSR? !VSRQ", |a, b| a >> amount(b)),
    ("VSRA? !VSRAQ", |a, b| a.ashr(amount(b))),
    ("VRL? !VRLQ", |a, b| a.rotate_left(b)),
];

type Signed = fn(Value, Value, bool) -> Value;

/// Here `#` stands for `S` or `U`.
const SIGNED: &[(&str, Signed)] = &[
    ("VMIN#?", |a, b, s| a.min(b, s)),
    ("VMAX#?", |a, b, s| a.max(b, s)),
    ("VMULH#?", |a, b, s| a.mul_high(b, s)),
    ("VDIV#?", |a, b, s| divide(a, b, s, Value::div)),
    ("VMOD#?", |a, b, s| divide(a, b, s, Value::rem)),
    ("VADD#?S", |a, b, s| (wide(a, s) + wide(b, s)).saturate(a.bits(), s)),
    ("VSUB#?S", |a, b, s| (wide(a, s) - wide(b, s)).saturate(a.bits(), s)),
    ("VAVG#?", |a, b, s| (wide(a, s) + wide(b, s) + 1).slice(1, a.bits())),
];

const COMPARES: [(&str, Binary); 4] = [
    ("VCMPEQU?", |a, b| a.eq(b)),
    ("VCMPNE?", |a, b| a.ne(b)),
    ("VCMPGTS?", |a, b| b.slt(a)),
    ("VCMPGTU?", |a, b| b.ult(a)),
];

type Unary = fn(Value) -> Value;

const UNARY: [(&str, Unary); 9] = [
    ("VCLZ?", Value::leading_zeros),
    ("VCTZ?", Value::trailing_zeros),
    ("VPOPCNT?", Value::count_ones),
    ("VNEG?", |a| -a),
    ("XXBR?", |a| a.reverse(8)),
    ("VEXTSB2?{,s}", |a| a.low(8).sext(a.bits())),
    ("VEXTSH2?{,s}", |a| a.low(16).sext(a.bits())),
    ("VEXTSW2?{,s}", |a| a.low(32).sext(a.bits())),
    ("VEXPAND?M", |a| a.sign().sext(a.bits())),
];

fn amount(value: Value) -> Value {
    value.low(value.bits().ilog2())
}

fn wide(value: Value, is_signed: bool) -> Value {
    value.extend(2 * value.bits(), is_signed)
}

fn set_pairwise(m: &Context, bits: u32, each: &dyn Fn(Value, Value) -> Value) {
    set_vector(m, vector(m, 1).zip_lanes(vector(m, 2), bits, each));
}

/// A record form also says in `$cr6` whether the test holds for all elements, and for none.
pub fn set_compared(m: &Context, bits: u32, records: bool, test: &dyn Fn(Value, Value) -> Value) {
    let results = vector(m, 1).zip_lanes(vector(m, 2), bits, test);
    set_vector(m, results.map_lanes(1, |result| result.sext(bits)));
    if records {
        set_bits(m, "cr6", [results.eq(-1), constant(0, 1), results.eq(0), constant(0, 1)]);
    }
}

pub fn define(table: &mut Meanings) {
    for (name, operation) in LOGIC {
        table.add(format!("{{V,XXL}}{name}"), move |m| {
            set_vector(m, logic(m, operation, &|at| vector(m, at)));
        });
        table.add(format!("XXL{name}f"), move |m| {
            set_scalar(m, logic(m, operation, &|at| scalar(m, at)));
        });
    }
    table.add("VSEL XXSEL", |m| {
        set_vector(m, (vector(m, 1) & !vector(m, 3)) | (vector(m, 2) & vector(m, 3)));
    });
    // The immediate is a truth table, whose most significant bit is for three zeros.
    table.add("XXEVAL", |m| {
        let inputs = [1, 2, 3].map(|at| vector(m, at));
        let rows = (0..8_u8).filter(|row| m.imm(4) >> (7 - row) & 1 != 0).map(|row| {
            let [a, b, c] = [0, 1, 2].map(|at| inputs[at] ^ (i64::from(row >> (2 - at) & 1) - 1));
            a & b & c
        });
        set_vector(m, rows.fold(constant(0, 128), |all, row| all | row));
    });
    for (size, bits) in SIZES {
        table.add(format!("MTVSR{size}M{{,I}}"), move |m| {
            set_vector(m, m.value(1, 128 / bits).map_lanes(1, |bit| bit.sext(bits)));
        });
        table.add(format!("VEXTRACT{size}M"), move |m| {
            m.set(0, vector(m, 1).map_lanes(bits, Value::sign).zext(width(m)));
        });
        for &(names, result) in BINARY {
            table.add(names.replace('?', size), move |m| set_pairwise(m, bits, &result));
        }
        for (names, result) in UNARY {
            table.add(names.replace('?', size), move |m| {
                set_vector(m, vector(m, 1).map_lanes(bits, result));
            });
        }
        for (name, test) in COMPARES {
            for (suffix, records) in [("", false), ("_rec", true)] {
                table.add(name.replace('?', size) + suffix, move |m| {
                    set_compared(m, bits, records, &test);
                });
            }
        }
        for (letter, is_signed) in [("S", true), ("U", false)] {
            for &(name, result) in SIGNED {
                table.add(name.replace('?', size).replace('#', letter), move |m| {
                    set_pairwise(m, bits, &|a, b| result(a, b, is_signed));
                });
            }
            for (parity, offset) in [("E", bits), ("O", 0)] {
                table.add(format!("VMUL{parity}{letter}{size}"), move |m| {
                    let half = |pair: Value| pair.slice(offset, bits);
                    set_pairwise(m, 2 * bits, &|a, b| half(a).mul_wide(half(b), is_signed));
                });
            }
        }
    }
    define_sums(table);
}

/// Multiplies and sums across the elements within a word.
fn define_sums(table: &mut Meanings) {
    table.add("VMLADDUHM", |m| {
        let products = vector(m, 1).zip_lanes(vector(m, 2), 16, |a, b| a * b);
        set_vector(m, products.zip_lanes(vector(m, 3), 16, |a, b| a + b));
    });
    for (name, bits, [a_is_signed, b_is_signed]) in [
        ("VMSUMUBM", 8, [false, false]),
        ("VMSUMMBM", 8, [true, false]),
        ("VMSUMUHM", 16, [false, false]),
        ("VMSUMSHM", 16, [true, true]),
    ] {
        table.add(name, move |m| {
            let product =
                |a: Value, b: Value| a.extend(32, a_is_signed) * b.extend(32, b_is_signed);
            let sums = vector(m, 1).zip_lanes(vector(m, 2), 32, |a, b| {
                a.lanes(bits)
                    .zip(b.lanes(bits))
                    .fold(constant(0, 32), |sum, (a, b)| sum + product(a, b))
            });
            set_vector(m, sums.zip_lanes(vector(m, 3), 32, |a, b| a + b));
        });
    }
    for (name, bits, is_signed) in
        [("VSUM4UBS", 8, false), ("VSUM4SBS", 8, true), ("VSUM4SHS", 16, true)]
    {
        table.add(name, move |m| {
            set_pairwise(m, 32, &|a, b| {
                let add = |sum, element: Value| sum + element.extend(64, is_signed);
                a.lanes(bits).fold(wide(b, is_signed), add).saturate(32, is_signed)
            });
        });
    }
}
