//! Advanced SIMD's integer arithmetic.

use super::{Shape, set_vector};
use crate::isa::arm_shared::lane_offset;
use crate::isa::arm_shared::lanes::*;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// The opcodes, what they do to two lanes, and how that joins the destination's old lane.
type Row = (&'static str, Lane, Option<Lane>);

/// All lanes are equally wide. `d` ends the scalar form of a shift.
const SAME: [Row; 34] = [
    ("ADDv*", ADD, None),
    ("SUBv*", SUBTRACT, None),
    ("MULv*", MULTIPLY, None),
    ("MLAv*", MULTIPLY, Some(ADD)),
    ("MLSv*", MULTIPLY, Some(SUBTRACT)),
    ("PMULv*", POLYNOMIAL_MULTIPLY, None),
    ("{S,U}MINv*", MINIMUM, None),
    ("{S,U}MAXv*", MAXIMUM, None),
    ("{S,U}ABDv*", DISTANCE, None),
    ("{S,U}ABAv*", DISTANCE, Some(ADD)),
    ("{S,U}HADDv*", HALVING_ADD, None),
    ("{S,U}RHADDv*", ROUNDING_HALVING_ADD, None),
    ("{S,U}HSUBv*", HALVING_SUBTRACT, None),
    ("{S,U}QADDv*", SATURATING_ADD, None),
    ("{S,U}QSUBv*", SATURATING_SUBTRACT, None),
    ("SQDMULHv*", DOUBLING_MULTIPLY_HIGH, None),
    ("SQRDMULHv*", ROUNDING_DOUBLING_MULTIPLY_HIGH, None),
    ("CMEQv*", EQUAL, None),
    ("CM{GT,HI}v*", GREATER, None),
    ("CM{GE,HS}v*", GREATER_OR_EQUAL, None),
    ("CMLTv*", LESS, None),
    ("CMLEv*", LESS_OR_EQUAL, None),
    ("CMTSTv*", TEST, None),
    ("SHL{d,v*}", SHIFT_LEFT, None),
    ("{S,U}SHR{d,v*}", SHIFT_RIGHT, None),
    ("{S,U}SRA{d,v*}", SHIFT_RIGHT, Some(ADD)),
    ("{S,U}RSHR{d,v*}", ROUNDING_SHIFT_RIGHT, None),
    ("{S,U}RSRA{d,v*}", ROUNDING_SHIFT_RIGHT, Some(ADD)),
    ("{S,U}QSHL{d,v*_shift}", SATURATING_SHIFT_LEFT, None),
    ("SQSHLU{d,v*}", SATURATING_SHIFT_LEFT_UNSIGNED, None),
    ("{S,U}SHLv*", SHIFT, None),
    ("{S,U}RSHLv*", ROUNDING_SHIFT, None),
    ("{S,U}QSHLv*", SATURATING_SHIFT, None),
    ("{S,U}QRSHLv*", SATURATING_ROUNDING_SHIFT, None),
];

/// The sources are widened first. A name with 128 bits of them takes the upper half.
const LONG: [Row; 12] = [
    ("{S,U}ADD{L,W}v*", ADD, None),
    ("{S,U}SUB{L,W}v*", SUBTRACT, None),
    ("{S,U}MULLv*", MULTIPLY, None),
    ("{S,U}MLALv*", MULTIPLY, Some(ADD)),
    ("{S,U}MLSLv*", MULTIPLY, Some(SUBTRACT)),
    ("{S,U}ABDLv*", DISTANCE, None),
    ("{S,U}ABALv*", DISTANCE, Some(ADD)),
    ("{S,U}SHLLv*", SHIFT_LEFT, None),
    ("PMULLv{8,16}i8", POLYNOMIAL_MULTIPLY, None),
    ("SQDMULLv{2,4,8}i*", DOUBLING_MULTIPLY, None),
    ("SQDMLALv{2,4,8}i*", DOUBLING_MULTIPLY, Some(SATURATING_ADD)),
    ("SQDMLSLv{2,4,8}i*", DOUBLING_MULTIPLY, Some(SATURATING_SUBTRACT)),
];

pub const NARROW: [(&str, Lane, Narrow); 13] = [
    ("XTNv*", |a, _, _| a, TRUNCATE),
    ("{S,U}QXTNv*", |a, _, _| a, SATURATE),
    ("SQXTUNv*", |a, _, _| a, SATURATE_UNSIGNED),
    ("SHRNv*", SHIFT_RIGHT, TRUNCATE),
    ("RSHRNv*", ROUNDING_SHIFT_RIGHT, TRUNCATE),
    ("{S,U}QSHRNv*", SHIFT_RIGHT, SATURATE),
    ("{S,U}QRSHRNv*", ROUNDING_SHIFT_RIGHT, SATURATE),
    ("SQSHRUNv*", SHIFT_RIGHT, SATURATE_UNSIGNED),
    ("SQRSHRUNv*", ROUNDING_SHIFT_RIGHT, SATURATE_UNSIGNED),
    ("ADDHNv*", ADD, HIGH_HALF),
    ("SUBHNv*", SUBTRACT, HIGH_HALF),
    ("RADDHNv*", ADD, ROUNDED_HIGH_HALF),
    ("RSUBHNv*", SUBTRACT, ROUNDED_HIGH_HALF),
];

pub const UNARY: [(&str, Unary); 8] = [
    ("NEGv*", NEGATE),
    ("ABSv*", Value::abs),
    ("SQNEGv*", SATURATING_NEGATE),
    ("SQABSv*", SATURATING_ABSOLUTE),
    ("CLZv*", Value::leading_zeros),
    ("CLSv*", LEADING_SIGN_BITS),
    ("CNTv*", Value::count_ones),
    ("RBITv*", |a| a.reverse(1)),
];

/// With `P` they combine neighbours, and with `V` all lanes.
const ACROSS: [(&str, Lane); 3] = [("ADD", ADD), ("{S,U}MIN", MINIMUM), ("{S,U}MAX", MAXIMUM)];

/// What the second source is.
#[derive(Clone, Copy, PartialEq)]
pub enum Second {
    Vector,
    Element,
    Zero,
    LeftShift,
    RightShift,
}

impl Second {
    pub fn of(name: &str) -> Self {
        let is_shift = name.ends_with("_shift") || !name.contains('v');
        match name {
            _ if name.ends_with("_indexed") => Self::Element,
            _ if name.ends_with("rz") || name.contains("XT") => Self::Zero,
            _ if is_shift && (name.contains("SHL") || name.starts_with("SLI")) => Self::LeftShift,
            _ if is_shift => Self::RightShift,
            _ => Self::Vector,
        }
    }

    /// A vector register is read from bit `offset` on.
    pub fn read(self, m: &Context, position: usize, shape: Shape, offset: u32) -> Value {
        let Shape { total, bits } = shape;
        let lane = match self {
            Self::Vector => return m.field(position, offset, total),
            Self::Element => m.field(position, lane_offset(m, position + 1, bits, 128), bits),
            Self::Zero => constant(0, bits),
            Self::LeftShift | Self::RightShift => constant(self.amount(m, position, bits), bits),
        };
        lane.splat(total)
    }

    fn amount(self, m: &Context, position: usize, bits: u32) -> i64 {
        let least = i64::from(self == Self::RightShift);
        m.imm_within(position, least..=least + i64::from(bits) - 1)
    }
}

fn is_signed(name: &str) -> bool {
    !name.starts_with('U') && !name.starts_with("CMH")
}

/// A name with no arrangement is of one doubleword.
fn shape(name: &str) -> Shape {
    Shape::of(name).unwrap_or(Shape { total: 64, bits: 64 })
}

pub fn define(table: &mut Meanings) {
    for row in SAME {
        table.add_each(row.0, |name| Some(same(name, row)));
    }
    for row in LONG {
        table.add_each(row.0, |name| Some(long(name, row)));
    }
    for (patterns, operation, narrow) in NARROW {
        table.add_each(patterns, |name| Some(narrowed(name, operation, narrow)));
    }
    for (patterns, operation) in UNARY {
        table.add_each(patterns, |name| {
            let Shape { total, bits } = shape(name);
            Some(move |m: &Context| set_vector(m, 0, m.value(1, total).map_lanes(bits, operation)))
        });
    }
    table.add_each("SHLLv*", |name| {
        let Shape { total, bits } = shape(name);
        Some(move |m: &Context| {
            let source = m.field(1, total - 64, 64);
            set_vector(m, 0, source.map_lanes(bits, |a| constant(0, bits).concat(a)));
        })
    });
    table.add_each("S{L,R}I{d,v*}", |name| {
        let (Shape { total, bits }, second) = (shape(name), Second::of(name));
        Some(move |m: &Context| {
            let amount =
                second.amount(m, 3, bits) * if second == Second::LeftShift { 1 } else { -1 };
            let insert = |old, source| shift_and_insert(old, source, amount);
            set_vector(m, 0, m.value(1, total).zip_lanes(m.value(2, total), bits, insert));
        })
    });
    across_lanes(table);
}

fn across_lanes(table: &mut Meanings) {
    for (stem, operation) in ACROSS {
        table.add_each(format!("{stem}{{P,V}}v*"), |name| {
            let (Shape { total, bits }, is_signed) = (shape(name), is_signed(name));
            let reduces = name.ends_with(['p', 'v']);
            Some(move |m: &Context| {
                let (a, each) = (m.value(1, total), |a, b| operation(a, b, is_signed));
                match reduces {
                    true => set_vector(m, 0, reduce(a, bits, each)),
                    false => set_vector(m, 0, pairwise(a.concat(m.value(2, total)), bits, each)),
                }
            })
        });
    }
    table.add_each("{S,U}ADDLVv*", |name| {
        let (Shape { total, bits }, is_signed) = (shape(name), is_signed(name));
        Some(move |m: &Context| {
            let wide = widen(m.value(1, total), bits, is_signed);
            set_vector(m, 0, reduce(wide, 2 * bits, |a, b| a + b));
        })
    });
    table.add_each("{S,U}AD{D,A}LPv*", |name| {
        let (Shape { total, bits }, is_signed) = (shape(name), is_signed(name));
        let accumulate = name.contains("ADA").then_some(ADD);
        Some(move |m: &Context| {
            let sums = add_pairs_long(m.value(first_source(accumulate), total), bits, is_signed);
            finish(m, sums, 2 * bits, accumulate);
        })
    });
    table.add_each("{S,U,US,SU}DOT{,lane}v{8,16}i8", |name| {
        let (total, is_indexed) = (shape(name).total, name.contains("lane"));
        let signs = (name.starts_with('S'), name.contains("SDOT"));
        let second = if is_indexed { Second::Element } else { Second::Vector };
        Some(move |m: &Context| {
            let (a, b) = (m.value(2, total), second.read(m, 3, Shape { total, bits: 32 }, 0));
            set_vector(m, 0, dot_product(m.value(1, total), (a, signs.0), (b, signs.1)));
        })
    });
}

fn first_source(accumulate: Option<Lane>) -> usize {
    1 + usize::from(accumulate.is_some())
}

fn finish(m: &Context, result: Value, bits: u32, accumulate: Option<Lane>) {
    let joined =
        |with: Lane| m.value(1, result.bits()).zip_lanes(result, bits, |a, b| with(a, b, true));
    set_vector(m, 0, accumulate.map_or(result, joined));
}

fn same(name: &str, (_, operation, accumulate): Row) -> impl Fn(&Context) + use<> {
    let (shape, second, is_signed) = (shape(name), Second::of(name), is_signed(name));
    let first = first_source(accumulate);
    move |m| {
        let (a, b) = (m.value(first, shape.total), second.read(m, first + 1, shape, 0));
        let result = a.zip_lanes(b, shape.bits, |a, b| operation(a, b, is_signed));
        finish(m, result, shape.bits, accumulate);
    }
}

fn long(name: &str, (_, operation, accumulate): Row) -> impl Fn(&Context) + use<> {
    let (Shape { total, bits }, second, is_signed) =
        (shape(name), Second::of(name), is_signed(name));
    let (first, is_first_wide) = (first_source(accumulate), name.contains("Wv"));
    move |m| {
        let a = match is_first_wide {
            true => m.value(first, 128),
            false => widen(m.field(first, total - 64, 64), bits, is_signed),
        };
        let b = second.read(m, first + 1, Shape { total: 64, bits }, total - 64);
        let result =
            a.zip_lanes(widen(b, bits, is_signed), 2 * bits, |a, b| operation(a, b, is_signed));
        finish(m, result, 2 * bits, accumulate);
    }
}

/// A result of 128 bits keeps the lower half of the destination. `half` gets the first source.
pub fn narrowing(m: &Context, total: u32, half: impl FnOnce(usize) -> Value) {
    set_vector(m, 0, if total == 128 { m.value(1, 64).concat(half(2)) } else { half(1) });
}

fn narrowed(name: &str, operation: Lane, narrow: Narrow) -> impl Fn(&Context) + use<> {
    // `ADDHNv8i16_v8i8` names its result last.
    let Shape { total, bits } = shape(name.find("_v").map_or(name, |at| &name[at..]));
    let (second, is_signed, source) = (Second::of(name), is_signed(name), 2 * total.min(64));
    move |m| {
        narrowing(m, total, |first| {
            let b = match second {
                Second::Vector => m.value(first + 1, source),
                _ => widen(
                    second.read(m, first + 1, Shape { total: source / 2, bits }, 0),
                    bits,
                    false,
                ),
            };
            let each = |a, b| narrow(operation(a, b, is_signed), is_signed);
            m.value(first, source).zip_lanes(b, 2 * bits, each)
        });
    }
}
