//! Floating point, in scalars and lane by lane.

use super::vector::Second;
use super::{
    INTEGER_SIZES, Shape, condition, set_integer, set_nzcv, set_nzcv_conditionally, set_vector,
};
use crate::isa::arm_shared::float::{
    self, Binary, ROUNDINGS, Unary, Unit, magnitude, negate, negate_if,
};
use crate::isa::arm_shared::lanes;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, Value, constant};

const SIZES: [(char, u32); 3] = [('H', 16), ('S', 32), ('D', 64)];

/// Every arrangement of floats. LLVM spells some of them with `i`.
const SHAPES: &str = "v{1,2,4,8}{f,i}{16,32,64}";

pub const BINARY: [(&str, Binary); 20] = [
    ("FADD", float::add),
    ("FSUB", float::subtract),
    ("FMUL", float::multiply),
    ("FDIV", float::divide),
    ("FNMUL", |unit, a, b| negate(float::multiply(unit, a, b))),
    ("FABD", |unit, a, b| magnitude(float::subtract(unit, a, b))),
    ("FMAX", |unit, a, b| unit.commutative("fmaximum", a, b)),
    ("FMIN", |unit, a, b| unit.commutative("fminimum", a, b)),
    ("FMAXNM", |unit, a, b| unit.commutative("fmaxnum", a, b)),
    ("FMINNM", |unit, a, b| unit.commutative("fminnum", a, b)),
    ("FMULX", |unit, a, b| unit.commutative("fmulx", a, b)),
    ("FRECPS", |unit, a, b| unit.commutative("frecps", a, b)),
    ("FRSQRTS", |unit, a, b| unit.commutative("frsqrts", a, b)),
    ("FCMEQ", float::equal),
    ("FCMGT", float::greater),
    ("FCMGE", float::greater_or_equal),
    ("FCMLT", |unit, a, b| float::greater(unit, b, a)),
    ("FCMLE", |unit, a, b| float::greater_or_equal(unit, b, a)),
    ("FACGT", |unit, a, b| float::greater(unit, magnitude(a), magnitude(b))),
    ("FACGE", |unit, a, b| float::greater_or_equal(unit, magnitude(a), magnitude(b))),
];

pub const UNARY: [(&str, Unary); 8] = [
    ("FABS", |_, a| magnitude(a)),
    ("FNEG", |_, a| negate(a)),
    ("FSQRT", |unit, a| unit.exact(Float::Sqrt, &[a])),
    ("FRECPE", |unit, a| unit.named("frecpe", a)),
    ("FRSQRTE", |unit, a| unit.named("frsqrte", a)),
    ("FRINT{I,X}", float::round_in_mode),
    ("SCVTF", |unit, a| unit.integer_to_float(a, a.bits(), true)),
    ("UCVTF", |unit, a| unit.integer_to_float(a, a.bits(), false)),
];

/// Whether the product is negated, and whether the addend is.
const FUSED: [(&str, bool, bool); 4] = [
    ("FMADD", false, false),
    ("FMSUB", true, false),
    ("FNMADD", true, true),
    ("FNMSUB", false, true),
];

pub fn unit<'a>(m: &'a Context<'a>) -> Unit<'a> {
    Unit { m, mode: m.field("fpcr", 0, 32) }
}

pub fn define(table: &mut Meanings) {
    for (size, bits) in SIZES {
        scalars(table, size, bits);
        conversions(table, size, bits);
    }
    for (sign, is_signed) in [('S', true), ('U', false)] {
        fixed_point(table, sign, is_signed);
    }
    for (name, operation) in UNARY {
        each_lane(table, name, operation);
    }
    for (letter, rounding) in ROUNDINGS {
        each_lane(table, &format!("FRINT{letter}"), move |unit, a| unit.exact(rounding, &[a]));
        for (sign, is_signed) in [('S', true), ('U', false)] {
            each_lane(table, &format!("FCVT{letter}{sign}"), move |unit, a| {
                unit.float_to_integer(rounding, a, a.bits(), is_signed)
            });
        }
    }
    for (name, operation) in BINARY {
        vectors(table, name, operation);
    }
    for (name, is_negated) in [("FMLA", false), ("FMLS", true)] {
        table.add_each(format!("{name}{SHAPES}{{,_indexed}}"), |name| {
            let (shape @ Shape { total, bits }, second) = (Shape::of(name)?, Second::of(name));
            Some(move |m: &Context| {
                let factors =
                    m.value(2, total).lanes(bits).zip(second.read(m, 3, shape, 0).lanes(bits));
                let sums = factors.zip(m.value(1, total).lanes(bits)).map(|((a, b), addend)| {
                    unit(m).exact(Float::MulAdd, &[negate_if(is_negated, a), b, addend])
                });
                set_vector(m, 0, Value::join(sums));
            })
        });
    }
    table.add("F128CSEL", |m| select(m, 128));
    table.add_each("FMOVv*_ns", |name| {
        let Shape { total, bits } = Shape::of(name)?;
        Some(move |m: &Context| set_vector(m, 0, encoded(m, bits).splat(total)))
    });
    table.add_each(format!("FCVTL{SHAPES}"), |name| {
        let Shape { total, bits } = Shape::of(name)?;
        Some(move |m: &Context| {
            let widen = |a| unit(m).convert(Float::Convert, a, 2 * bits);
            set_vector(m, 0, m.field(1, total - 64, 64).map_lanes(bits, widen));
        })
    });
    table.add_each("FCVTNv{2i32,4i32,4i16,8i16}", |name| {
        let Shape { total, bits } = Shape::of(name)?;
        Some(move |m: &Context| {
            super::vector::narrowing(m, total, |first| {
                m.value(first, 128)
                    .map_lanes(2 * bits, |a| unit(m).convert(Float::Convert, a, bits))
            });
        })
    });
}

fn encoded(m: &Context, bits: u32) -> Value {
    float::expand_immediate(m.imm_within(1, 0..=255), bits)
}

fn select(m: &Context, bits: u32) {
    set_vector(m, 0, condition(m, 3).select(m.value(1, bits), m.value(2, bits)));
}

fn scalars(table: &mut Meanings, size: char, bits: u32) {
    for (name, operation) in BINARY {
        table.add(format!("{name}{{{size}rr,{bits}}}"), move |m| {
            set_vector(m, 0, operation(unit(m), m.value(1, bits), m.value(2, bits)));
        });
    }
    for (name, negates_product, negates_addend) in FUSED {
        table.add(format!("{name}{size}rrr"), move |m| {
            let a = negate_if(negates_product, m.value(1, bits));
            let addend = negate_if(negates_addend, m.value(3, bits));
            set_vector(m, 0, unit(m).exact(Float::MulAdd, &[a, m.value(2, bits), addend]));
        });
    }
    let compare = move |m: &Context| unit(m).compare(m.value(0, bits), m.value(1, bits));
    table.add(format!("FCMP{{,E}}{size}rr"), move |m| set_nzcv(m, compare(m)));
    table.add(format!("FCCMP{{,E}}{size}rr"), move |m| set_nzcv_conditionally(m, compare(m)));
    table.add(format!("FCMP{{,E}}{size}ri"), move |m| {
        set_nzcv(m, unit(m).compare(m.value(0, bits), constant(0, bits)));
    });
    table.add(format!("FCSEL{size}rrr"), move |m| select(m, bits));
    table.add(format!("FMOV{size}0"), move |m| set_vector(m, 0, constant(0, bits)));
    table.add(format!("FMOV{size}i"), move |m| set_vector(m, 0, encoded(m, bits)));
    table.add(format!("FMOV{{{size},W{size},X{size}}}r"), move |m| {
        set_vector(m, 0, m.value(1, bits))
    });
    table.add(format!("FMOV{size}{{W,X}}r"), move |m| set_integer(m, 0, m.value(1, bits)));
}

fn conversions(table: &mut Meanings, size: char, bits: u32) {
    for (from, width) in SIZES {
        table.add(format!("FCVT{size}{from}r"), move |m| {
            set_vector(m, 0, unit(m).convert(Float::Convert, m.value(1, width), bits));
        });
    }
    for (integer, width) in INTEGER_SIZES {
        for (sign, is_signed) in [('S', true), ('U', false)] {
            table.add(format!("{sign}CVTFU{integer}{size}ri"), move |m| {
                set_vector(m, 0, unit(m).integer_to_float(m.value(1, width), bits, is_signed));
            });
            for (letter, rounding) in ROUNDINGS {
                table.add(format!("FCVT{letter}{sign}U{integer}{size}r"), move |m| {
                    let result =
                        unit(m).float_to_integer(rounding, m.value(1, bits), width, is_signed);
                    set_integer(m, 0, result);
                });
            }
        }
    }
}

/// Scaling by a power of two is exact in single and double precision, though not in half.
fn fixed_point(table: &mut Meanings, sign: char, is_signed: bool) {
    fn scaled(m: &Context, a: Value, width: u32, direction: i64) -> Value {
        let exponent = direction * m.imm_within(2, 1..=width.into());
        let factor = if a.bits() == 32 { (127 + exponent) << 23 } else { (1023 + exponent) << 52 };
        float::multiply(unit(m), a, constant(factor, a.bits()))
    }
    let to_float = move |m: &Context, a: Value, bits| {
        scaled(m, unit(m).integer_to_float(a, bits, is_signed), a.bits(), -1)
    };
    let to_fixed = move |m: &Context, a, width| {
        unit(m).float_to_integer(Float::Truncate, scaled(m, a, width, 1), width, is_signed)
    };
    for (size, bits) in [('S', 32), ('D', 64)] {
        for (integer, width) in INTEGER_SIZES {
            table.add(format!("{sign}CVTFS{integer}{size}ri"), move |m| {
                set_vector(m, 0, to_float(m, m.value(1, width), bits));
            });
            table.add(format!("FCVTZ{sign}S{integer}{size}ri"), move |m| {
                set_integer(m, 0, to_fixed(m, m.value(1, bits), width));
            });
        }
    }
    for (form, total, bits) in [
        ("s", 32, 32),
        ("d", 64, 64),
        ("v2i32_shift", 64, 32),
        ("v4i32_shift", 128, 32),
        ("v2i64_shift", 128, 64),
    ] {
        table.add(format!("{sign}CVTF{form}"), move |m| {
            set_vector(m, 0, m.value(1, total).map_lanes(bits, |a| to_float(m, a, bits)));
        });
        table.add(format!("FCVTZ{sign}{form}"), move |m| {
            set_vector(m, 0, m.value(1, total).map_lanes(bits, |a| to_fixed(m, a, bits)));
        });
    }
}

fn each_lane(
    table: &mut Meanings,
    name: &str,
    operation: impl Fn(Unit, Value) -> Value + Copy + Send + Sync + 'static,
) {
    table.add_each(format!("{name}{{Hr,Sr,Dr,{SHAPES}}}"), |name| {
        let size = SIZES.iter().find(|size| name.trim_end_matches('r').ends_with(size.0));
        let scalar = size.map(|&(_, bits)| Shape { total: bits, bits });
        let Shape { total, bits } = scalar.or_else(|| Shape::of(name))?;
        Some(move |m: &Context| {
            set_vector(m, 0, m.value(1, total).map_lanes(bits, |a| operation(unit(m), a)));
        })
    });
}

fn vectors(table: &mut Meanings, name: &str, operation: Binary) {
    table.add_each(format!("{name}v*"), |name| {
        let (shape @ Shape { total, bits }, second) = (Shape::of(name)?, Second::of(name));
        Some(move |m: &Context| {
            let (a, b) = (m.value(1, total), second.read(m, 2, shape, 0));
            set_vector(m, 0, a.zip_lanes(b, bits, |a, b| operation(unit(m), a, b)));
        })
    });
    table.add_each(format!("{name}{{P,V}}v*"), |name| {
        let (Shape { total, bits }, reduces) = (Shape::of(name)?, name.ends_with(['p', 'v']));
        Some(move |m: &Context| {
            let (a, each) = (m.value(1, total), |a, b| operation(unit(m), a, b));
            match reduces {
                true => set_vector(m, 0, lanes::reduce(a, bits, each)),
                false => set_vector(m, 0, lanes::pairwise(a.concat(m.value(2, total)), bits, each)),
            }
        })
    });
}
