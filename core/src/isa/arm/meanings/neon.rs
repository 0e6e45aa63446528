//! NEON's arithmetic. The registers say how wide a vector is, and the name how wide a lane.

use super::vfp::ACCUMULATIONS;
use super::{Predicated, lane_bits};
use crate::isa::arm_shared::float::{self, Unit, magnitude};
use crate::isa::arm_shared::lane_offset;
use crate::isa::arm_shared::lanes::*;
use crate::meaning::{Context, Float, Value, constant};

/// The opcodes, what they do to two lanes, and how that joins the destination's old lane.
/// A D source of a Q result is widened first.
const BINARY: [(&str, Lane, Option<Lane>); 38] = [
    ("VADD{,Ls,Lu,Ws,Wu}v*", ADD, None),
    ("VSUB{,Ls,Lu,Ws,Wu}v*", SUBTRACT, None),
    ("VMUL{,sl,L{,sl}{s,u}}v*", MULTIPLY, None),
    ("VMLA{,sl,L{,sl}{s,u}}v*", MULTIPLY, Some(ADD)),
    ("VMLS{,sl,L{,sl}{s,u}}v*", MULTIPLY, Some(SUBTRACT)),
    ("VMULp{d,q} VMULLp8", POLYNOMIAL_MULTIPLY, None),
    ("VMIN{s,u}v*", MINIMUM, None),
    ("VMAX{s,u}v*", MAXIMUM, None),
    ("VABD{,L}{s,u}v*", DISTANCE, None),
    ("VABA{,L}{s,u}v*", DISTANCE, Some(ADD)),
    ("VHADD{s,u}v*", HALVING_ADD, None),
    ("VRHADD{s,u}v*", ROUNDING_HALVING_ADD, None),
    ("VHSUB{s,u}v*", HALVING_SUBTRACT, None),
    ("VQADD{s,u}v*", SATURATING_ADD, None),
    ("VQSUB{s,u}v*", SATURATING_SUBTRACT, None),
    ("VQDMULH{,sl}v*", DOUBLING_MULTIPLY_HIGH, None),
    ("VQRDMULH{,sl}v*", ROUNDING_DOUBLING_MULTIPLY_HIGH, None),
    ("VQDMULL{,sl}v*", DOUBLING_MULTIPLY, None),
    ("VQDMLAL{,sl}v*", DOUBLING_MULTIPLY, Some(SATURATING_ADD)),
    ("VQDMLSL{,sl}v*", DOUBLING_MULTIPLY, Some(SATURATING_SUBTRACT)),
    ("VCEQ{,z}v*i*", EQUAL, None),
    ("VCGT{s,u,z}v*i*", GREATER, None),
    ("VCGE{s,u,z}v*i*", GREATER_OR_EQUAL, None),
    ("VCLTzv*i*", LESS, None),
    ("VCLEzv*i*", LESS_OR_EQUAL, None),
    ("VTSTv*", TEST, None),
    ("VMOVL{s,u}v*", |a, _, _| a, None),
    ("VSHLiv* VSHLL{sv,uv,i}*", SHIFT_LEFT, None),
    ("VSHR{s,u}v*", SHIFT_RIGHT, None),
    ("VSRA{s,u}v*", SHIFT_RIGHT, Some(ADD)),
    ("VRSHR{s,u}v*", ROUNDING_SHIFT_RIGHT, None),
    ("VRSRA{s,u}v*", ROUNDING_SHIFT_RIGHT, Some(ADD)),
    ("VQSHL{s,u}iv*", SATURATING_SHIFT_LEFT, None),
    ("VQSHLsuv*", SATURATING_SHIFT_LEFT_UNSIGNED, None),
    ("VSHL{s,u}v*", SHIFT, None),
    ("VRSHL{s,u}v*", ROUNDING_SHIFT, None),
    ("VQSHL{s,u}v*", SATURATING_SHIFT, None),
    ("VQRSHL{s,u}v*", SATURATING_ROUNDING_SHIFT, None),
];

const NARROW: [(&str, Lane, Narrow); 13] = [
    ("VMOVNv*", |a, _, _| a, TRUNCATE),
    ("VQMOVN{s,u}v*", |a, _, _| a, SATURATE),
    ("VQMOVNsuv*", |a, _, _| a, SATURATE_UNSIGNED),
    ("VSHRNv*", SHIFT_RIGHT, TRUNCATE),
    ("VRSHRNv*", ROUNDING_SHIFT_RIGHT, TRUNCATE),
    ("VQSHRN{s,u}v*", SHIFT_RIGHT, SATURATE),
    ("VQRSHRN{s,u}v*", ROUNDING_SHIFT_RIGHT, SATURATE),
    ("VQSHRUNv*", SHIFT_RIGHT, SATURATE_UNSIGNED),
    ("VQRSHRUNv*", ROUNDING_SHIFT_RIGHT, SATURATE_UNSIGNED),
    ("VADDHNv*", ADD, HIGH_HALF),
    ("VSUBHNv*", SUBTRACT, HIGH_HALF),
    ("VRADDHNv*", ADD, ROUNDED_HIGH_HALF),
    ("VRSUBHNv*", SUBTRACT, ROUNDED_HIGH_HALF),
];

const UNARY: [(&str, Unary); 7] = [
    ("VNEGs{8,16,32}{d,q}", NEGATE),
    ("VABSv*", Value::abs),
    ("VQNEGv*", SATURATING_NEGATE),
    ("VQABSv*", SATURATING_ABSOLUTE),
    ("VCLZv*", Value::leading_zeros),
    ("VCLSv*", LEADING_SIGN_BITS),
    ("VCNT{d,q}", Value::count_ones),
];

const PAIRWISE: [(&str, Lane); 3] =
    [("VPADDi*", ADD), ("VPMIN{s,u}*", MINIMUM), ("VPMAX{s,u}*", MAXIMUM)];

const FLOAT_BINARY: [(&str, float::Binary); 17] = [
    ("ADD", float::add),
    ("SUB", float::subtract),
    ("MUL", float::multiply),
    ("ABD", |unit, a, b| magnitude(float::subtract(unit, a, b))),
    ("MAX", |unit, a, b| unit.commutative("fmaximum", a, b)),
    ("MIN", |unit, a, b| unit.commutative("fminimum", a, b)),
    ("MAXNM", |unit, a, b| unit.commutative("fmaxnum", a, b)),
    ("MINNM", |unit, a, b| unit.commutative("fminnum", a, b)),
    ("RECPS", |unit, a, b| unit.commutative("vrecps", a, b)),
    ("RSQRTS", |unit, a, b| unit.commutative("vrsqrts", a, b)),
    ("CEQ", float::equal),
    ("CGT", float::greater),
    ("CGE", float::greater_or_equal),
    ("CLT", |unit, a, b| float::greater(unit, b, a)),
    ("CLE", |unit, a, b| float::greater_or_equal(unit, b, a)),
    ("ACGT", |unit, a, b| float::greater(unit, magnitude(a), magnitude(b))),
    ("ACGE", |unit, a, b| float::greater_or_equal(unit, magnitude(a), magnitude(b))),
];

const FLOAT_UNARY: [(&str, float::Unary); 8] = [
    ("VABSf{d,q}", |_, a| magnitude(a)),
    ("VNEGf{d,32q}", |_, a| float::negate(a)),
    ("VRECPEf{d,q}", |unit, a| unit.named("frecpe", a)),
    ("VRSQRTEf{d,q}", |unit, a| unit.named("frsqrte", a)),
    ("VCVTf2s{d,q}", |unit, a| unit.float_to_integer(Float::Truncate, a, 32, true)),
    ("VCVTf2u{d,q}", |unit, a| unit.float_to_integer(Float::Truncate, a, 32, false)),
    ("VCVTs2f{d,q}", |unit, a| unit.integer_to_float(a, 32, true)),
    ("VCVTu2f{d,q}", |unit, a| unit.integer_to_float(a, 32, false)),
];

/// Vectors of single precision ignore FPSCR: they flush denormals and give the default NaN.
pub fn standard_unit<'a>(m: &'a Context<'a>) -> Unit<'a> {
    Unit { m, mode: constant(0x0300_0000, 32) }
}

pub fn is_signed(name: &str) -> bool {
    !name.contains('u') || name.contains("su")
}

/// What the second source is.
#[derive(Clone, Copy)]
enum Second {
    Vector,
    Element,
    Zero,
    /// An immediate of at least this.
    Amount(i64),
    /// An immediate that can only be the width of a lane.
    Width,
}

impl Second {
    fn of(name: &str) -> Self {
        let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        match () {
            () if has(&["sl"]) => Self::Element,
            () if has(&["z", "MOV"]) => Self::Zero,
            () if has(&["SHLLi"]) => Self::Width,
            () if has(&["SHLL", "SHR", "SRA"]) => Self::Amount(1),
            () if has(&["SHLi", "SHLsi", "SHLui", "SHLsu"]) => Self::Amount(0),
            () => Self::Vector,
        }
    }

    fn read(self, m: &Context, position: usize, total: u32, bits: u32) -> Value {
        let lane = match self {
            Self::Vector => return m.get(position),
            Self::Element => m.field(position, lane_offset(m, position + 1, bits, 64), bits),
            Self::Zero => constant(0, bits),
            Self::Width => constant(m.imm_within(position, i64::from(bits)..=bits.into()), bits),
            Self::Amount(least) => {
                constant(m.imm_within(position, least..=least + i64::from(bits) - 1), bits)
            }
        };
        lane.splat(total)
    }
}

pub fn define(table: &mut Predicated) {
    for (patterns, operation, accumulate) in BINARY {
        table.add_each(patterns, |name, _| Some(binary(name, operation, accumulate)));
    }
    for (patterns, operation, narrow) in NARROW {
        table.add_each(patterns, |name, _| {
            let (bits, second, is_signed) = (lane_bits(name)?, Second::of(name), is_signed(name));
            Some(move |m: &Context| {
                let b = widened(second.read(m, 2, 64, bits), 128, bits, false);
                let each = |a, b| narrow(operation(a, b, is_signed), is_signed);
                m.set(0, m.get(1).zip_lanes(b, 2 * bits, each));
            })
        });
    }
    for (patterns, operation) in UNARY {
        table.add_each(patterns, |name, _| {
            let bits = lane_bits(name).unwrap_or(8);
            Some(move |m: &Context| m.set(0, m.get(1).map_lanes(bits, operation)))
        });
    }
    for (patterns, direction, least) in [("VSLIv*", 1, 0), ("VSRIv*", -1, 1)] {
        table.add_each(patterns, |name, _| {
            let bits = lane_bits(name)?;
            Some(move |m: &Context| {
                let amount = direction * m.imm_within(3, least..=least + i64::from(bits) - 1);
                m.set(
                    0,
                    m.get(1).zip_lanes(m.get(2), bits, |old, a| shift_and_insert(old, a, amount)),
                );
            })
        });
    }
    neighbours(table);
    floats(table);
}

fn widened(vector: Value, total: u32, bits: u32, is_signed: bool) -> Value {
    if vector.bits() < total { widen(vector, bits, is_signed) } else { vector }
}

fn binary(name: &str, operation: Lane, accumulate: Option<Lane>) -> impl Fn(&Context) + use<> {
    let (second, is_signed) = (Second::of(name), is_signed(name));
    let has = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
    let is_long = has(&["DDL", "DDW", "UBL", "UBW", "LL", "AL", "LSL", "BDL", "OVL"]);
    // Most long forms are named after their result, and some after their sources.
    let names_result = is_long && !has(&["sl", "LLi", "LLp"]);
    let narrow = lane_bits(name).unwrap_or(8) >> u32::from(names_result);
    let (bits, first) = (narrow << u32::from(is_long), 1 + usize::from(accumulate.is_some()));
    move |m| {
        let (a, total) = (m.get(first), m.bits(0));
        let b = second.read(m, first + 1, a.bits(), narrow);
        let [a, b] = [a, b].map(|it| widened(it, total, narrow, is_signed));
        let result = a.zip_lanes(b, bits, |a, b| operation(a, b, is_signed));
        let joined = |with: Lane| m.get(1).zip_lanes(result, bits, |a, b| with(a, b, true));
        m.set(0, accumulate.map_or(result, joined));
    }
}

fn neighbours(table: &mut Predicated) {
    for (patterns, operation) in PAIRWISE {
        table.add_each(patterns, |name, _| {
            let (bits, is_signed) = (lane_bits(name)?, is_signed(name));
            Some(move |m: &Context| {
                m.set(
                    0,
                    pairwise(m.get(1).concat(m.get(2)), bits, |a, b| operation(a, b, is_signed)),
                );
            })
        });
    }
    table.add_each("VPAD{D,A}L{s,u}v*", |name, _| {
        let (bits, is_signed, accumulates) =
            (lane_bits(name)?, is_signed(name), name.contains("ADA"));
        Some(move |m: &Context| {
            let sums = add_pairs_long(m.get(1 + usize::from(accumulates)), bits, is_signed);
            m.set(
                0,
                if accumulates { m.get(1).zip_lanes(sums, 2 * bits, |a, b| a + b) } else { sums },
            );
        })
    });
    table.add_each("V{S,U,US,SU}DOT{D,Q}{,I}", |name, _| {
        let signs = (name.starts_with("VS"), name.contains("SDOT"));
        let second = if name.ends_with('I') { Second::Element } else { Second::Vector };
        Some(move |m: &Context| {
            let b = second.read(m, 3, m.bits(0), 32);
            m.set(0, dot_product(m.get(1), (m.get(2), signs.0), (b, signs.1)));
        })
    });
}

fn floats(table: &mut Predicated) {
    for (name, operation) in FLOAT_BINARY {
        let patterns = format!("V{name}{{{{,sl}}f{{d,q}},zv{{2,4}}f32}} NEON_V{name}N{{D,Q}}f");
        table.add_each(patterns, |name, _| {
            let second = Second::of(name);
            Some(move |m: &Context| {
                let b = second.read(m, 2, m.bits(0), 32);
                m.set(0, m.get(1).zip_lanes(b, 32, |a, b| operation(standard_unit(m), a, b)));
            })
        });
        table.add(format!("VP{name}f"), move |m| {
            m.set(
                0,
                pairwise(m.get(1).concat(m.get(2)), 32, |a, b| operation(standard_unit(m), a, b)),
            );
        });
    }
    for (patterns, operation) in FLOAT_UNARY {
        table.add(patterns, move |m| {
            m.set(0, m.get(1).map_lanes(32, |a| operation(standard_unit(m), a)))
        });
    }
    for (name, operation) in ACCUMULATIONS {
        table.add_each(format!("{name}{{,sl}}f{{d,q}}"), |name, _| {
            let second = Second::of(name);
            Some(move |m: &Context| {
                let factors = m.get(2).lanes(32).zip(second.read(m, 3, m.bits(0), 32).lanes(32));
                let lanes = m.get(1).lanes(32).zip(factors);
                m.set(
                    0,
                    Value::join(lanes.map(|(old, (a, b))| operation(standard_unit(m), old, a, b))),
                );
            })
        });
    }
}
