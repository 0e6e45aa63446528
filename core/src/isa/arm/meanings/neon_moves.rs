//! NEON's immediates, bitwise logic, element moves and permutations.

use super::structures::doublewords;
use super::{Predicated, lane_bits};
use crate::isa::arm_shared::lanes::select_bits;
use crate::isa::arm_shared::permute::{self, Permutation};
use crate::isa::arm_shared::{float, lane_offset};
use crate::meaning::{Context, Value, constant};

type Whole = fn(&Context) -> Value;

/// MVE has them too, but for the selects.
pub const BITWISE: [(&str, Whole); 9] = [
    ("VAND", |m| m.get(1) & m.get(2)),
    ("VBIC", |m| m.get(1) & !m.get(2)),
    ("VORR", |m| m.get(1) | m.get(2)),
    ("VORN", |m| m.get(1) | !m.get(2)),
    ("VEOR", |m| m.get(1) ^ m.get(2)),
    ("VMVN", |m| !m.get(1)),
    ("VBS{L,P}", |m| select_bits(m.get(1), m.get(2), m.get(3))),
    ("VBIT", |m| select_bits(m.get(3), m.get(2), m.get(1))),
    ("VBIF", |m| select_bits(m.get(3), m.get(1), m.get(2))),
];

/// Of the width of a lane.
pub type Shaped = fn(&Context, u32) -> Value;

const SHAPED: [(&str, Shaped); 14] = [
    ("VMOVv{2,4}f32", |m, _| {
        float::expand_immediate(m.imm_within(1, 0..=255), 32).splat(m.bits(0))
    }),
    ("VMOVv*", |m, bits| modified_immediate(m, 1, bits)),
    ("VMVNv*", |m, bits| !modified_immediate(m, 1, bits)),
    ("VORRiv*", |m, bits| m.get(2) | modified_immediate(m, 1, bits)),
    ("VBICiv*", |m, bits| m.get(2) & !modified_immediate(m, 1, bits)),
    ("VDUP{8,16,32}{d,q}", |m, bits| m.value(1, bits).splat(m.bits(0))),
    ("VDUPLN{8,16,32}{d,q}", |m, bits| element(m, bits).splat(m.bits(0))),
    ("VGETLN{i,u}* MVE_VMOV_from_lane_{32,u*}", |m, bits| element(m, bits).zext(32)),
    ("VGETLNs* MVE_VMOV_from_lane_s*", |m, bits| element(m, bits).sext(32)),
    ("VSETLNi* MVE_VMOV_to_lane_*", |m, bits| {
        m.get(1).insert(lane_offset(m, 3, bits, m.bits(1).max(64)), m.value(2, bits))
    }),
    ("VEXT{d,q}{8,16,32,64}", |m, bits| {
        m.get(1).concat(m.get(2)).slice(lane_offset(m, 3, bits, m.bits(1).max(64)), m.bits(0))
    }),
    ("VREV16{d,q}*", |m, bits| permute::reverse_within(m.get(1), 16, bits)),
    ("VREV32{d,q}*", |m, bits| permute::reverse_within(m.get(1), 32, bits)),
    ("VREV64{d,q}*", |m, bits| permute::reverse_within(m.get(1), 64, bits)),
];

const PERMUTATIONS: [(&str, Permutation); 4] = [
    ("VZIP{d,q}*", permute::ZIP),
    ("VUZP{d,q}*", permute::UNZIP),
    ("VTRN{d,q}*", permute::TRANSPOSE),
    ("VSWP{d,q}", |a, b, _| b.concat(a)),
];

fn element(m: &Context, bits: u32) -> Value {
    m.field(1, lane_offset(m, 2, bits, m.bits(1).max(64)), bits)
}

/// The vector that `op:cmode:imm8` encodes.
pub fn modified_immediate(m: &Context, position: usize, bits: u32) -> Value {
    let encoded = m.imm(position);
    let (mode, byte) = (encoded >> 8, constant(encoded, 8));
    let lane = match (bits, mode) {
        (8, 0xe) => byte,
        (16, 8..=0xb) => byte.zext(16) << (4 * (mode & 2)),
        (32, 0..=7) => byte.zext(32) << (4 * (mode & 6)),
        (32, 0xc | 0xd) => constant(-1, 8 << (mode & 1)).concat(byte).zext(32),
        (64, 0x1e) => byte.map_lanes(1, |bit| bit.sext(8)),
        // A zero vector of any type is spelled so.
        _ if encoded == 0 => byte,
        _ => m.unsupported(),
    };
    lane.splat(m.bits(0))
}

pub fn define(table: &mut Predicated) {
    for (name, result) in BITWISE {
        table.add(format!("{name}{{d,q}}"), move |m| m.set(0, result(m)));
    }
    for (patterns, result) in SHAPED {
        table.add_each(patterns, |name, _| {
            let bits = lane_bits(name)?;
            Some(move |m: &Context| m.set(0, result(m, bits)))
        });
    }
    table.add("VMOV{D,Q}0", |m| m.set(0, constant(0, m.bits(0))));
    for (patterns, permutation) in PERMUTATIONS {
        table.add_each(patterns, |name, _| {
            let bits = lane_bits(name).unwrap_or(64);
            Some(move |m: &Context| {
                // With one register as both, the result is UNKNOWN.
                m.require(!m.is_same_reg(0, 1));
                let both = permutation(m.get(2), m.get(3), bits);
                m.set(0, both.low(m.bits(0)));
                m.set(1, both.high(m.bits(1)));
            })
        });
    }
    for count in 1..=4 {
        for (name, first) in [("VTBL", 1), ("VTBX", 2)] {
            table.add(format!("{name}{count}{{,Pseudo}}"), move |m| {
                let otherwise = if first == 2 { m.get(1) } else { constant(0, 64) };
                let bytes = Value::join(doublewords(m, first, 0..count));
                m.set(0, permute::look_up(bytes, m.get(first + 1), otherwise));
            });
        }
    }
}
