//! Constants, selects and permutations.

use super::super::integer::bitmask;
use super::super::{set_integer, set_vector};
use super::{PREDICATE_BITS, Source, VECTOR_BITS, active, add_sized, blend, p, z};

use crate::isa::arm_shared::float::expand_immediate;

use crate::isa::arm_shared::lanes::widen;
use crate::isa::arm_shared::permute::{Permutation, TRANSPOSE, UNZIP, ZIP};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

const PERMUTATIONS: [(&str, Permutation); 3] = [("ZIP", ZIP), ("UZP", UNZIP), ("TRN", TRANSPOSE)];

const SCALAR: Source = |m, position, bits| m.value(position, bits).splat(VECTOR_BITS);
/// LLVM gives the byte with its sign or without.
const SIGNED_BYTE: Source = |m, position, bits| {
    let byte = constant(m.imm_within(position, -128..=255), 8);
    shifted(m, byte.sext(bits), position + 1).splat(VECTOR_BITS)
};
const FLOAT: Source =
    |m, position, bits| expand_immediate(m.imm_within(position, 0..=255), bits).splat(VECTOR_BITS);

/// Shifted left by the operand, which is 0 or 8.
pub fn shifted(m: &Context, value: Value, position: usize) -> Value {
    match m.imm(position) {
        0 => value,
        8 if value.bits() > 8 => value << 8,
        _ => m.unsupported().zext(value.bits()),
    }
}

pub fn logical_immediate(m: &Context, position: usize) -> Value {
    bitmask(m.imm(position), 64).unwrap_or_else(|| m.unsupported()).splat(VECTOR_BITS)
}

pub fn define(table: &mut Meanings) {
    copies(table);
    sequences(table);
    permutations(table);
    last_lanes(table);
}

fn copies(table: &mut Meanings) {
    table.add("MOVPRFX_ZZ", |m| m.set(0, z(m, 1)));
    table.add("DUPM_ZI", |m| m.set(0, logical_immediate(m, 1)));
    for (stem, source) in [("DUP_ZR", SCALAR), ("DUP_ZI", SIGNED_BYTE), ("FDUP_ZI", FLOAT)] {
        add_sized(table, format!("{stem}_{{B,H,S,D}}"), move |m, bits| {
            m.set(0, source(m, 1, bits));
        });
    }
    let merging = [
        ("CPY_ZPm{R,V}", SCALAR),
        ("CPY_ZPmI", SIGNED_BYTE),
        ("FCPY_ZPmI", FLOAT),
        ("MOVPRFX_ZPmZ", super::VECTOR),
    ];
    for (stem, source) in merging {
        add_sized(table, format!("{stem}_{{B,H,S,D}}"), move |m, bits| {
            m.set(0, blend(m, 2, bits, source(m, 3, bits), z(m, 1)));
        });
    }
    for (stem, source) in [("CPY_ZPzI", SIGNED_BYTE), ("MOVPRFX_ZPzZ", super::VECTOR)] {
        add_sized(table, format!("{stem}_{{B,H,S,D}}"), move |m, bits| {
            m.set(0, blend(m, 1, bits, source(m, 2, bits), constant(0, VECTOR_BITS)));
        });
    }
    add_sized(table, "SEL_ZPZZ_{B,H,S,D}", |m, bits| m.set(0, blend(m, 1, bits, z(m, 2), z(m, 3))));
    add_sized(table, "DUP_ZZI_{B,H,S,D,Q}", |m, bits| {
        let lane = m.imm_within(2, 0..=i64::from(512 / bits) - 1);
        let lane = z(m, 1).lanes(bits).nth(lane as usize).unwrap_or(constant(0, bits));
        m.set(0, lane.splat(VECTOR_BITS));
    });
}

fn sequences(table: &mut Meanings) {
    add_sized(table, "INDEX_{I,R}{I,R}_{B,H,S,D}", |m, bits| {
        let [start, step] = [1, 2].map(|position| match m.is_reg(position) {
            true => m.value(position, bits),
            false => constant(m.imm_within(position, -16..=15), bits),
        });
        m.set(0, Value::join((0..VECTOR_BITS / bits).map(|lane| start + step * i64::from(lane))));
    });
}

fn permutations(table: &mut Meanings) {
    for (name, permute) in PERMUTATIONS {
        for (number, half) in [(1, 0), (2, 1)] {
            add_sized(table, format!("{name}{number}_ZZZ_{{B,H,S,D}}"), move |m, bits| {
                m.set(0, permute(z(m, 1), z(m, 2), bits).slice(half * VECTOR_BITS, VECTOR_BITS));
            });
            add_sized(table, format!("{name}{number}_PPP_{{B,H,S,D}}"), move |m, bits| {
                let both = permute(p(m, 1), p(m, 2), bits / 8);
                m.set(0, both.slice(half * PREDICATE_BITS, PREDICATE_BITS));
            });
        }
    }
    for (name, half) in [("LO", 0), ("HI", 1)] {
        let half = move |whole: Value| whole.slice(half * whole.bits() / 2, whole.bits() / 2);
        table.add(format!("PUNPK{name}_PP"), move |m| m.set(0, widen(half(p(m, 1)), 1, false)));
        for (sign, is_signed) in [('S', true), ('U', false)] {
            add_sized(table, format!("{sign}UNPK{name}_ZZ_{{H,S,D}}"), move |m, bits| {
                m.set(0, widen(half(z(m, 1)), bits / 2, is_signed));
            });
        }
    }
    add_sized(table, "REV_ZZ_{B,H,S,D}", |m, bits| m.set(0, z(m, 1).reverse(bits)));
    add_sized(table, "REV_PP_{B,H,S,D}", |m, bits| m.set(0, p(m, 1).reverse(bits / 8)));
    add_sized(table, "TBL_ZZZ_{B,H,S,D}", |m, bits| {
        let table = z(m, 1);
        m.set(0, z(m, 2).map_lanes(bits, |index| table.element(bits, index)));
    });
    add_sized(table, "INSR_Z{R,V}_{B,H,S,D}", |m, bits| {
        m.set(0, m.value(2, bits).concat(z(m, 1)).low(VECTOR_BITS));
    });
    let extract = |m: &Context, both: Value, position| {
        let offset = 8 * m.imm_within(position, 0..=255) as u32;
        m.set(0, both.slice(if offset < VECTOR_BITS { offset } else { 0 }, VECTOR_BITS));
    };
    table.add("EXT_ZZI", move |m| extract(m, z(m, 1).concat(z(m, 2)), 3));
    table.add("EXT_ZZI_B", move |m| extract(m, m.value(1, 2 * VECTOR_BITS), 2));
}

/// `B` takes the last active lane, and `A` the one after it. With none active, `CLAST` keeps its
/// old value, and `LAST` acts as if the last one were.
fn last_lanes(table: &mut Meanings) {
    type Setter = fn(&Context, usize, Value);
    let destinations: [(_, Setter); 2] =
        [('R', set_integer), ('V', |m, position, value| set_vector(m, position, value))];
    for (letter, distance) in [('A', 1), ('B', 0)] {
        let last = move |m: &Context, position, bits, otherwise: Option<Value>| {
            let mut lanes = Vec::from_iter(z(m, position).lanes(bits));
            lanes.rotate_left(distance);
            let otherwise = otherwise.unwrap_or(lanes[lanes.len() - 1]);
            let lanes = active(m, 1, bits).zip(lanes);
            lanes.fold(otherwise, |earlier, (is_active, lane)| is_active.select(lane, earlier))
        };
        for (kind, set) in destinations {
            add_sized(table, format!("LAST{letter}_{kind}PZ_{{B,H,S,D}}"), move |m, bits| {
                set(m, 0, last(m, 2, bits, None));
            });
            add_sized(table, format!("CLAST{letter}_{kind}PZ_{{B,H,S,D}}"), move |m, bits| {
                set(m, 0, last(m, 3, bits, Some(m.value(2, bits))));
            });
        }
    }
}
