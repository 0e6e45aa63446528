//! The generic opcodes that only AArch64's GlobalISel has. Types give their widths.

use super::float::unit;
use super::vector_moves::PERMUTATIONS;
use super::{Shape, relocated, x};
use crate::isa::arm_shared::lanes::{self, Lane};
use crate::isa::arm_shared::{float, permute};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, undefined};

/// By an immediate. The last column says whether lanes are signed.
const SHIFTS: [(&str, Lane, bool); 5] = [
    ("G_VLSHR", lanes::SHIFT_RIGHT, false),
    ("G_VASHR", lanes::SHIFT_RIGHT, true),
    ("G_URSHR_I", lanes::ROUNDING_SHIFT_RIGHT, false),
    ("G_SRSHR_I", lanes::ROUNDING_SHIFT_RIGHT, true),
    ("G_SQSHLU_I", lanes::SATURATING_SHIFT_LEFT_UNSIGNED, true),
];

const COMPARES: [(&str, float::Binary); 3] =
    [("G_FCMEQ", float::equal), ("G_FCMGE", float::greater_or_equal), ("G_FCMGT", float::greater)];

/// From a type such as `<4 x s32>`.
fn shape(m: &Context, position: usize) -> Shape {
    let lanes = || {
        let vreg = m.instruction.reg(position)?.reg.virt()?;
        let text = m.function[vreg].generic_type.as_deref()?;
        text.strip_prefix('<').map_or(Some(1), |text| text.split_once(' ')?.0.parse().ok())
    };
    let total = m.bits(position);
    match lanes().and_then(|lanes| total.checked_div(lanes)) {
        Some(bits @ 8..=64) => Shape { total, bits },
        _ => {
            m.unsupported();
            Shape { total: 64, bits: 8 }
        }
    }
}

pub fn define(table: &mut Meanings) {
    table.add("G_ADD_LOW", |m| m.set(0, x(m, 1) + relocated(m, 2)));
    table.add("G_DUP", |m| m.set(0, m.value(1, shape(m, 0).bits).splat(m.bits(0))));
    for bits in [8, 16, 32, 64] {
        table.add(format!("G_DUPLANE{bits}"), move |m| {
            m.set(0, m.get(1).element(bits, m.get(2)).splat(m.bits(0)));
        });
        table.add(format!("G_REV{bits}"), move |m| {
            // On a scalar, G_REV16 swaps bytes.
            let lane = if bits == 16 { 8 } else { shape(m, 0).bits };
            m.set(0, permute::reverse_within(m.get(1), bits, lane));
        });
    }
    table.add("G_EXT", |m| {
        let (both, total) = (m.get(1).concat(m.get(2)), m.bits(0));
        let choose =
            |rest, at: u32| m.value(3, 8).eq(i64::from(at)).select(both.slice(8 * at, total), rest);
        m.set(0, (0..total / 8).fold(undefined(total), choose));
    });
    table.add("G_BSP", |m| m.set(0, lanes::select_bits(m.get(1), m.get(2), m.get(3))));
    for (name, permutation) in PERMUTATIONS {
        for half in 0..2 {
            table.add(format!("G_{name}{}", half + 1), move |m| {
                let Shape { total, bits } = shape(m, 0);
                m.set(0, permutation(m.get(1), m.get(2), bits).slice(half * total, total));
            });
        }
    }
    for (name, shift, is_signed) in SHIFTS {
        table.add(name, move |m| {
            m.set(0, m.get(1).map_lanes(shape(m, 0).bits, |a| shift(a, m.value(2, 8), is_signed)));
        });
    }
    for (name, compare) in COMPARES {
        table.add(name, move |m| {
            m.set(0, m.get(1).zip_lanes(m.get(2), shape(m, 1).bits, |a, b| compare(unit(m), a, b)));
        });
    }
    for (sign, is_signed) in [('S', true), ('U', false)] {
        table.add(format!("G_{sign}MULL"), move |m| {
            let product = |a: Value, b| a.mul_wide(b, is_signed);
            m.set(0, m.get(1).zip_lanes(m.get(2), shape(m, 1).bits, product));
        });
        table.add(format!("G_{sign}ADDLP"), move |m| {
            m.set(0, lanes::add_pairs_long(m.get(1), shape(m, 1).bits, is_signed));
        });
        table.add(format!("G_{sign}ADDLV"), move |m| {
            let bits = shape(m, 1).bits;
            let sum =
                lanes::reduce(lanes::widen(m.get(1), bits, is_signed), 2 * bits, |a, b| a + b);
            m.set(0, sum.zext(m.bits(0)));
        });
        table.add(format!("G_{sign}DOT"), move |m| {
            m.set(0, lanes::dot_product(m.get(1), (m.get(2), is_signed), (m.get(3), is_signed)));
        });
        table.add(format!("G_{sign}ITOF"), move |m| {
            let convert = |a: Value| unit(m).integer_to_float(a, a.bits(), is_signed);
            m.set(0, m.get(1).map_lanes(shape(m, 1).bits, convert));
        });
    }
}
