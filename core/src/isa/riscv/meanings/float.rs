//! Scalar floating point: F, D and Zfh. The exception flags are not modelled.

use super::{set_csr, x, xlen};
use crate::isa::ieee::{negated_if, with_sign};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, Value, constant, mask};

/// The rounding mode that stands for the one in `$frm`.
pub const DYNAMIC: i64 = 7;

/// In the order of their rounding modes.
const ROUNDINGS: [Float; 5] =
    [Float::RoundTiesEven, Float::Truncate, Float::Floor, Float::Ceil, Float::RoundTiesAway];

/// The letter in arithmetic, the letter in moves, loads and stores, and the width.
const FORMATS: [(&str, &str, u32); 3] = [("H", "H", 16), ("S", "W", 32), ("D", "D", 64)];

pub const ROUNDED: [(&str, Float); 4] =
    [("ADD", Float::Add), ("SUB", Float::Sub), ("MUL", Float::Mul), ("DIV", Float::Div)];

pub type Binary = fn(&Context, Value, Value) -> Value;

pub const UNROUNDED: [(&str, Binary); 5] = [
    ("SGNJ", |_, a, b| with_sign(a, b.sign())),
    ("SGNJN", |_, a, b| with_sign(a, !b.sign())),
    ("SGNJX", |_, a, b| with_sign(a, a.sign() ^ b.sign())),
    ("MIN", |m, a, b| unrounded(m, Float::MinimumNumber, &[a, b], a.bits())),
    ("MAX", |m, a, b| unrounded(m, Float::MaximumNumber, &[a, b], a.bits())),
];

/// An operation that the rounding mode does not change.
pub fn unrounded(m: &Context, operation: Float, inputs: &[Value], bits: u32) -> Value {
    m.float(operation, inputs, constant(0, 3), bits)
}

pub fn is_less(m: &Context, a: Value, b: Value) -> Value {
    unrounded(m, Float::Less, &[a, b], 1)
}

pub fn is_equal(m: &Context, a: Value, b: Value) -> Value {
    unrounded(m, Float::Equal, &[a, b], 1)
}

pub fn is_at_most(m: &Context, a: Value, b: Value) -> Value {
    is_less(m, a, b) | is_equal(m, a, b)
}

pub fn rounding_mode(m: &Context, position: usize) -> Value {
    match m.imm(position) & 7 {
        DYNAMIC => m.field("frm", 0, 3),
        mode => constant(mode, 3),
    }
}

fn whole_number(m: &Context, value: Value, mode: Value) -> Value {
    let round = |rounding| unrounded(m, rounding, &[value], value.bits());
    match mode.as_constant().map(|mode| ROUNDINGS.get(mode as usize)) {
        Some(Some(&rounding)) => round(rounding),
        Some(None) => m.unsupported(),
        None => Value::join(ROUNDINGS.map(round)).element(value.bits(), mode),
    }
}

/// It saturates, and a NaN gives the greatest integer.
pub fn to_integer(m: &Context, value: Value, mode: Value, bits: u32, is_signed: bool) -> Value {
    let whole = if mode.as_constant() == Some(1) { value } else { whole_number(m, value, mode) };
    let operation = if is_signed { Float::ToSigned } else { Float::ToUnsigned };
    let greatest = constant(mask(bits - u32::from(is_signed)) as i128, bits);
    let is_nan = unrounded(m, Float::Unordered, &[value, value], 1);
    is_nan.select(greatest, unrounded(m, operation, &[whole], bits))
}

pub fn from_integer(m: &Context, value: Value, mode: Value, bits: u32, is_signed: bool) -> Value {
    let operation = if is_signed { Float::FromSigned } else { Float::FromUnsigned };
    m.float(operation, &[value], if value.bits() < bits { constant(0, 3) } else { mode }, bits)
}

/// A narrow result is NaN-boxed.
pub fn set_boxed(m: &Context, value: Value) {
    m.set(0, constant(-1, 64).insert(0, value));
}

pub fn define(table: &mut Meanings) {
    for (format, size, bits) in FORMATS {
        define_arithmetic(table, format, bits);
        define_conversions(table, format, bits);
        table.add(format!("FL{size}"), move |m| set_boxed(m, m.load(x(m, 1) + x(m, 2), bits)));
        table.add(format!("FS{size}"), move |m| m.store(x(m, 1) + x(m, 2), m.value(0, bits)));
        table.add(format!("FMV_{size}_X"), move |m| set_boxed(m, m.value(1, bits)));
        table.add(format!("FMV_X_{size}{{,_FPR64}}"), move |m| {
            m.set(0, m.value(1, bits).sext(xlen(m)));
        });
    }
    table.add("BuildPairF64Pseudo FMVP_D_X", |m| m.set(0, m.value(1, 32).concat(m.value(2, 32))));
    table.add("FMVH_X_D", |m| m.set(0, m.field(1, 32, 32)));
    table.add("SplitF64Pseudo", |m| {
        m.set(0, m.field(2, 0, 32));
        m.set(1, m.field(2, 32, 32));
    });
    table.add("WriteFRM{,Imm}", |m| set_csr(m, "frm", m.value(0, 3)));
    table.add("ReadFRM", |m| m.set(0, m.read_mode("frm", 0, 3).zext(xlen(m))));
    table.add("SwapFRMImm", |m| {
        m.set(0, m.read_mode("frm", 0, 3).zext(xlen(m)));
        set_csr(m, "frm", m.value(1, 3));
    });
}

fn define_arithmetic(table: &mut Meanings, format: &str, bits: u32) {
    let f = move |m: &Context, position| m.value(position, bits);
    for (name, operation) in ROUNDED {
        table.add(format!("F{name}_{format}"), move |m| {
            set_boxed(m, m.float(operation, &[f(m, 1), f(m, 2)], rounding_mode(m, 3), bits));
        });
    }
    for (name, result) in UNROUNDED {
        table.add(format!("F{name}_{format}"), move |m| set_boxed(m, result(m, f(m, 1), f(m, 2))));
    }
    let fused = [
        ("MADD", false, false),
        ("MSUB", false, true),
        ("NMSUB", true, false),
        ("NMADD", true, true),
    ];
    for (name, negates_product, negates_addend) in fused {
        table.add(format!("F{name}_{format}"), move |m| {
            let factors = [f(m, 1), f(m, 2)];
            let addend = negated_if(f(m, 3), negates_addend);
            set_boxed(m, multiply_add(m, factors, negates_product, addend, rounding_mode(m, 4)));
        });
    }
    table.add(format!("FSQRT_{format}"), move |m| {
        set_boxed(m, m.float(Float::Sqrt, &[f(m, 1)], rounding_mode(m, 2), bits));
    });
    let tests: [(&str, Binary); 3] = [("EQ", is_equal), ("LT", is_less), ("LE", is_at_most)];
    for (name, test) in tests {
        table.add(format!("F{name}_{format}"), move |m| {
            m.set(0, test(m, f(m, 1), f(m, 2)).zext(xlen(m)));
        });
    }
    table.add(format!("FCLASS_{format}"), move |m| {
        m.set(0, m.operator("fclass", &[f(m, 1)], 10).zext(xlen(m)));
    });
}

/// A negated product negates the lesser factor, so that the order of the factors does not matter.
pub fn multiply_add(
    m: &Context,
    [a, b]: [Value; 2],
    negates_product: bool,
    addend: Value,
    mode: Value,
) -> Value {
    let [a, b] = match negates_product {
        true => {
            let (least, greatest) = (a.min(b, false), a.max(b, false));
            [negated_if(least, true), greatest]
        }
        false => [a, b],
    };
    m.float(Float::MulAdd, &[a, b, addend], mode, addend.bits())
}

fn define_conversions(table: &mut Meanings, format: &str, bits: u32) {
    for (other, _, from) in FORMATS {
        table.add(format!("FCVT_{format}_{other}"), move |m| {
            let mode = if from < bits { constant(0, 3) } else { rounding_mode(m, 2) };
            set_boxed(m, m.float(Float::Convert, &[m.value(1, from)], mode, bits));
        });
    }
    for (integer, width, is_signed) in
        [("W", 32, true), ("WU", 32, false), ("L", 64, true), ("LU", 64, false)]
    {
        table.add(format!("FCVT_{integer}_{format}"), move |m| {
            let result = to_integer(m, m.value(1, bits), rounding_mode(m, 2), width, is_signed);
            m.set(0, result.sext(xlen(m)));
        });
        table.add(format!("FCVT_{format}_{integer}"), move |m| {
            set_boxed(m, from_integer(m, m.value(1, width), rounding_mode(m, 2), bits, is_signed));
        });
    }
    table.add(format!("FROUND{{,NX}}_{format}"), move |m| {
        set_boxed(m, whole_number(m, m.value(1, bits), rounding_mode(m, 2)));
    });
    // A value below the second operand goes through an integer. The others are whole already.
    table.add(format!("PseudoFROUND_{format}"), move |m| {
        let (value, mode) = (m.value(1, bits), rounding_mode(m, 3));
        let integer = to_integer(m, value, mode, bits.max(32), true);
        let whole = with_sign(from_integer(m, integer, mode, bits, true), value.sign());
        let is_small = is_less(m, with_sign(value, constant(0, 1)), m.value(2, bits));
        set_boxed(m, is_small.select(whole, value));
    });
}
