//! Scalar floating point.

use super::predication::cpsr;
use super::{Predicated, r, require_run};
use crate::isa::arm_shared::flags::{self, Flags};
use crate::isa::arm_shared::float::{
    self, Binary, ROUNDINGS, Unary, Unit, add, magnitude, multiply, negate, subtract,
};

use crate::meaning::{Context, Float, Value, constant};

const SIZES: [(char, u32); 3] = [('H', 16), ('S', 32), ('D', 64)];

/// FPSCR's AHP, DN, FZ, RMode and FZ16.
const MODE_BITS: i64 = 0x07c8_0000;

const BINARY: [(&str, Binary); 7] = [
    ("VADD", add),
    ("VSUB", subtract),
    ("VMUL", multiply),
    ("VDIV", float::divide),
    ("VNMUL", |unit, a, b| negate(multiply(unit, a, b))),
    ("VFP_VMAXNM", |unit, a, b| unit.commutative("fmaxnum", a, b)),
    ("VFP_VMINNM", |unit, a, b| unit.commutative("fminnum", a, b)),
];

const UNARY: [(&str, Unary); 5] = [
    ("VMOV", |_, a| a),
    ("VABS", |_, a| magnitude(a)),
    ("VNEG", |_, a| negate(a)),
    ("VSQRT", |unit, a| unit.exact(Float::Sqrt, &[a])),
    ("VRINT{R,X}", float::round_in_mode),
];

/// Of the old value and two factors.
pub type Accumulation = fn(Unit, Value, Value, Value) -> Value;

pub const ACCUMULATIONS: [(&str, Accumulation); 8] = [
    ("VMLA", |unit, old, a, b| add(unit, old, multiply(unit, a, b))),
    ("VMLS", |unit, old, a, b| subtract(unit, old, multiply(unit, a, b))),
    ("VNMLA", |unit, old, a, b| subtract(unit, negate(multiply(unit, a, b)), old)),
    ("VNMLS", |unit, old, a, b| subtract(unit, multiply(unit, a, b), old)),
    ("VFMA", |unit, old, a, b| unit.exact(Float::MulAdd, &[a, b, old])),
    ("VFMS", |unit, old, a, b| unit.exact(Float::MulAdd, &[negate(a), b, old])),
    ("VFNMA", |unit, old, a, b| unit.exact(Float::MulAdd, &[negate(a), b, negate(old)])),
    ("VFNMS", |unit, old, a, b| unit.exact(Float::MulAdd, &[a, b, negate(old)])),
];

fn unit<'a>(m: &'a Context<'a>) -> Unit<'a> {
    Unit { m, mode: m.field("fpscr_rm", 0, 32) }
}

/// A result of half precision clears the rest of its S register.
fn set(m: &Context, value: Value) {
    m.set(0, value.zext(value.bits().max(32)));
}

fn set_status_flags(m: &Context, flags: Flags) {
    m.set_field("fpscr_nzcv", flags::OFFSET, flags.packed());
}

pub fn define(table: &mut Predicated) {
    // Despite its name, VMOVH is VMOVX.
    table.add("VMOVH", |m| set(m, m.field(1, 16, 16)));
    for (size, bits) in SIZES {
        arithmetic(table, size, bits);
        conversions(table, size, bits);
    }
    table.add("FMSTAT", |m| {
        m.set_field("cpsr", flags::OFFSET, Flags::read(m, "fpscr_nzcv").packed())
    });
    table.add("VMSR", |m| {
        m.side_effect("VMSR", &[r(m, 0)]);
        m.set("fpscr_rm", r(m, 0) & MODE_BITS);
        set_status_flags(m, Flags::read(m, 0));
    });
    table.add("VMOV{RS,SR}", |m| m.set(0, r(m, 1)));
    table.add("VMOV{RH,HR}", |m| set(m, m.value(1, 16)));
    table.add("VMOVDRR", |m| m.set(0, r(m, 1).concat(r(m, 2))));
    table.add("VMOVRRD", |m| (0..2).for_each(|half| m.set(half, m.field(2, 32 * half as u32, 32))));
    for (name, singles) in [("VMOVRRS", 2), ("VMOVSRR", 0)] {
        table.add(name, move |m| {
            require_run(m, singles..singles + 2, 1);
            (0..2).for_each(|half| m.set(half, r(m, 2 + half)));
        });
    }
    table.add("VINSH", |m| m.set(0, m.value(1, 16).concat(m.value(2, 16))));
    table.add("VCVTDS", |m| set(m, unit(m).convert(Float::Convert, m.value(1, 32), 64)));
    table.add("VCVTSD", |m| set(m, unit(m).convert(Float::Convert, m.value(1, 64), 32)));
}

fn arithmetic(table: &mut Predicated, size: char, bits: u32) {
    for (name, operation) in BINARY {
        table.add(format!("{name}{size}"), move |m| {
            set(m, operation(unit(m), m.value(1, bits), m.value(2, bits)))
        });
    }
    for (name, operation) in UNARY {
        table.add(format!("{name}{size}"), move |m| set(m, operation(unit(m), m.value(1, bits))));
    }
    for (name, operation) in ACCUMULATIONS {
        table.add(format!("{name}{size}"), move |m| {
            set(m, operation(unit(m), m.value(1, bits), m.value(2, bits), m.value(3, bits)));
        });
    }
    table.add(format!("VCMP{{,E}}{size}"), move |m| {
        set_status_flags(m, unit(m).compare(m.value(0, bits), m.value(1, bits)));
    });
    table.add(format!("VCMP{{,E}}Z{size}"), move |m| {
        set_status_flags(m, unit(m).compare(m.value(0, bits), constant(0, bits)));
    });
    table.add(format!("VMOV{size}cc"), move |m| m.set(0, m.value(2, bits)));
    table.add(format!("FCONST{size}"), move |m| {
        set(m, float::expand_immediate(m.imm_within(1, 0..=255), bits))
    });
    for (name, code) in [("EQ", 0), ("VS", 6), ("GE", 10), ("GT", 12)] {
        table.add(format!("VSEL{name}{size}"), move |m| {
            set(m, cpsr(m).hold(code).select(m.value(1, bits), m.value(2, bits)));
        });
    }
}

fn conversions(table: &mut Predicated, size: char, bits: u32) {
    for (letter, rounding) in ROUNDINGS {
        table.add(format!("VRINT{letter}{size}"), move |m| {
            set(m, unit(m).exact(rounding, &[m.value(1, bits)]))
        });
        for (sign, is_signed) in [('S', true), ('U', false)] {
            table.add(format!("{{VCVT{letter}{sign},VTO{sign}I{letter}}}{size}"), move |m| {
                set(m, unit(m).float_to_integer(rounding, m.value(1, bits), 32, is_signed));
            });
        }
    }
    for (sign, is_signed) in [('S', true), ('U', false)] {
        table.add(format!("V{sign}ITO{size}"), move |m| {
            set(m, unit(m).integer_to_float(r(m, 1), bits, is_signed))
        });
    }
    for (half, offset) in [('B', 0), ('T', 16)] {
        table.add(format!("VCVT{half}H{size}"), move |m| {
            set(m, unit(m).convert(Float::Convert, m.field(1, offset, 16), bits));
        });
        table.add(format!("VCVT{half}{size}H"), move |m| {
            set(m, r(m, 1).insert(offset, unit(m).convert(Float::Convert, m.value(2, bits), 16)));
        });
    }
}
