//! SVE and SVE2. A run's vectors have 256 bits.
//!
//! A name such as `SUBR_ZPmZ_S` is a mnemonic, its operands and the size of a lane. Among the
//! operands, `Pm` is a predicate that merges, and `Pz` one that zeroes.

mod float;
mod integer;
mod memory;
mod moves;
mod predicates;

use super::{SCALE, set_vector};
use crate::isa::arm_shared::lane_offset;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};

const VECTOR_BITS: u32 = 128 * SCALE;
const PREDICATE_BITS: u32 = VECTOR_BITS / 8;

/// What ends a name: a size, and for a pseudo what becomes of the inactive lanes.
const SIZED: &str = "{B,H,S,D}{,_UNDEF,_ZERO}";

pub fn define(table: &mut Meanings) {
    predicates::define(table);
    memory::define(table);
    moves::define(table);
    integer::define(table);
    float::define(table);
}

fn z(m: &Context, position: usize) -> Value {
    m.value(position, VECTOR_BITS)
}

fn p(m: &Context, position: usize) -> Value {
    m.value(position, PREDICATE_BITS)
}

/// `$vg` holds the number of doublewords in a vector.
fn granules(m: &Context, factor: i64) -> Value {
    // A spill slot is known by its constant offset.
    if factor == 0 { constant(0, 64) } else { m.get("vg").zext(64) * factor }
}

fn bits_of(letter: &str) -> Option<u32> {
    Some(match letter {
        "B" => 8,
        "H" => 16,
        "S" | "W" => 32,
        "D" => 64,
        "Q" => 128,
        _ => return None,
    })
}

/// The width of a lane, by the last size in the name.
fn lane_bits(name: &str) -> Option<u32> {
    name.rsplit('_').find_map(bits_of)
}

/// Gives `meaning` the width of a lane.
fn add_sized(
    table: &mut Meanings,
    patterns: impl AsRef<str>,
    meaning: impl Fn(&Context, u32) + Copy + Send + Sync + 'static,
) {
    table.add_each(patterns, |name| {
        let bits = lane_bits(name)?;
        Some(move |m: &Context| meaning(m, bits))
    });
}

/// One bit a lane. A predicate has a bit for each byte, and a lane's lowest counts.
fn active(m: &Context, position: usize, bits: u32) -> impl DoubleEndedIterator<Item = Value> {
    p(m, position).lanes(bits / 8).map(|group| group.bit(0))
}

/// The predicate with these bits, one a lane.
fn predicate(lanes: impl Iterator<Item = Value>, bits: u32) -> Value {
    Value::join(lanes.map(|lane| lane.zext(bits / 8)))
}

/// The lanes of `on` where the predicate at `position` is active, and otherwise those of `off`.
fn blend(m: &Context, position: usize, bits: u32, on: Value, off: Value) -> Value {
    let lanes = active(m, position, bits).zip(on.lanes(bits).zip(off.lanes(bits)));
    Value::join(lanes.map(|(is_active, (on, off))| is_active.select(on, off)))
}

/// In each 128 bits, the lane that the immediate after the register picks, repeated.
fn indexed(m: &Context, position: usize, bits: u32) -> Value {
    let offset = lane_offset(m, position + 1, bits, 128);
    z(m, position).map_lanes(128, |segment| segment.slice(offset, bits).splat(128))
}

/// What a predicated instruction leaves in its inactive lanes.
#[derive(Clone, Copy)]
enum Inactive {
    Kept,
    Zero,
    Undefined,
}

impl Inactive {
    fn of(name: &str) -> Self {
        match name.rsplit('_').next() {
            Some("UNDEF") => Self::Undefined,
            Some("ZERO") => Self::Zero,
            _ => Self::Kept,
        }
    }

    /// `old` is the position of the operand whose lanes are kept.
    fn lanes(self, m: &Context, old: usize) -> Value {
        match self {
            Self::Kept => z(m, old),
            Self::Zero => constant(0, VECTOR_BITS),
            Self::Undefined => undefined(VECTOR_BITS),
        }
    }
}

/// Reads the last source, at a position and with lanes of some width, as a vector.
type Source = fn(&Context, usize, u32) -> Value;

const VECTOR: Source = |m, position, _| z(m, position);

/// The operands of an instruction of two sources, whose second is a vector or an immediate.
const WITH_VECTOR: &str = "{ZZZ,ZPmZ,ZPZZ}";
const WITH_IMMEDIATE: &str = "{ZI,ZZI,ZPmI,ZPZI}";

/// An operation on two lanes, predicated or not. `R` after the mnemonic exchanges the sources.
fn add_binary(
    table: &mut Meanings,
    mnemonic: &str,
    (operands, source): (&str, Source),
    operation: impl Fn(&Context, Value, Value) -> Value + Copy + Send + Sync + 'static,
) {
    for (suffix, is_reversed) in [("", false), ("R", true)] {
        table.add_each(format!("{mnemonic}{suffix}_{operands}_{SIZED}"), |name| {
            let (bits, inactive) = (lane_bits(name)?, Inactive::of(name));
            let is_predicated = name.contains("_ZP");
            Some(move |m: &Context| {
                let first = 1 + usize::from(is_predicated);
                let (a, b) = (z(m, first), source(m, first + 1, bits));
                let (a, b) = if is_reversed { (b, a) } else { (a, b) };
                let result = a.zip_lanes(b, bits, |a, b| operation(m, a, b));
                match is_predicated {
                    true => m.set(0, blend(m, 1, bits, result, inactive.lanes(m, first))),
                    false => m.set(0, result),
                }
            })
        });
    }
}

/// The operands are the old lanes, the predicate and the source.
fn set_unary(m: &Context, bits: u32, inactive: Inactive, operation: impl FnMut(Value) -> Value) {
    m.set(0, blend(m, 2, bits, z(m, 3).map_lanes(bits, operation), inactive.lanes(m, 1)));
}

fn add_unary(
    table: &mut Meanings,
    mnemonic: &str,
    operation: impl Fn(&Context, Value) -> Value + Copy + Send + Sync + 'static,
) {
    table.add_each(format!("{mnemonic}_ZPmZ_{SIZED}"), |name| {
        let (bits, inactive) = (lane_bits(name)?, Inactive::of(name));
        Some(move |m: &Context| set_unary(m, bits, inactive, |a| operation(m, a)))
    });
}

/// An operation on an addend and two factors. The first mnemonic writes over the addend, and the
/// second over a factor.
fn add_multiply_add(
    table: &mut Meanings,
    [over_addend, over_factor]: [&str; 2],
    operation: impl Fn(&Context, [Value; 3]) -> Value + Copy + Send + Sync + 'static,
) {
    let all_lanes = move |m: &Context, [addend, a, b]: [Value; 3], bits| {
        let lanes = addend.lanes(bits).zip(a.lanes(bits).zip(b.lanes(bits)));
        Value::join(lanes.map(|(addend, (a, b))| operation(m, [addend, a, b])))
    };
    for (mnemonic, positions) in [(over_addend, [2, 3, 4]), (over_factor, [4, 2, 3])] {
        table.add_each(format!("{mnemonic}_{{ZPmZZ,ZPZZZ}}_{SIZED}"), |name| {
            let (bits, inactive) = (lane_bits(name)?, Inactive::of(name));
            Some(move |m: &Context| {
                let result = all_lanes(m, positions.map(|at| z(m, at)), bits);
                m.set(0, blend(m, 1, bits, result, inactive.lanes(m, 2)));
            })
        });
    }
    add_sized(table, format!("{over_addend}_ZZZI_{{H,S,D}}"), move |m, bits| {
        m.set(0, all_lanes(m, [z(m, 1), z(m, 2), indexed(m, 3, bits)], bits));
    });
}

/// Combines the active lanes, with `identity` in place of the others.
fn set_reduced(m: &Context, identity: Value, combine: impl FnOnce(Value) -> Value) {
    let lanes = blend(m, 1, identity.bits(), z(m, 2), identity.splat(VECTOR_BITS));
    set_vector(m, 0, combine(lanes));
}
