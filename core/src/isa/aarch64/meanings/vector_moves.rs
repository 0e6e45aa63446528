//! Advanced SIMD's immediates, bitwise logic, element moves and permutations.

use super::structures::{COUNTS, tuple};
use super::{Shape, set_integer, set_vector};
use crate::isa::arm_shared::lane_offset;
use crate::isa::arm_shared::lanes::select_bits;
use crate::isa::arm_shared::permute::{self, Permutation};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// Of a function that reads an operand.
type Bitwise = fn(&dyn Fn(usize) -> Value) -> Value;

const BITWISE: [(&str, Bitwise); 9] = [
    ("AND", |v| v(1) & v(2)),
    ("BIC", |v| v(1) & !v(2)),
    ("ORR", |v| v(1) | v(2)),
    ("ORN", |v| v(1) | !v(2)),
    ("EOR", |v| v(1) ^ v(2)),
    ("NOT", |v| !v(1)),
    ("BS{L,P}", |v| select_bits(v(1), v(2), v(3))),
    ("BIT", |v| select_bits(v(3), v(2), v(1))),
    ("BIF", |v| select_bits(v(3), v(1), v(2))),
];

pub const PERMUTATIONS: [(&str, Permutation); 3] =
    [("ZIP", permute::ZIP), ("UZP", permute::UNZIP), ("TRN", permute::TRANSPOSE)];

pub fn define(table: &mut Meanings) {
    for (shape, total) in [("v8i8", 64), ("v16i8", 128)] {
        bytes(table, shape, total);
    }
    table.add("EOR3", |m| set_vector(m, 0, m.value(1, 128) ^ m.value(2, 128) ^ m.value(3, 128)));
    table.add("BCAX", |m| set_vector(m, 0, m.value(1, 128) ^ m.value(2, 128) & !m.value(3, 128)));
    table.add("XAR", |m| {
        let (both, amount) = (m.value(1, 128) ^ m.value(2, 128), m.imm_within(3, 0..=63));
        set_vector(m, 0, both.map_lanes(64, |it| it.rotate_right(amount)));
    });
    table.add("RAX1", |m| {
        set_vector(m, 0, m.value(1, 128) ^ m.value(2, 128).map_lanes(64, |it| it.rotate_left(1)));
    });
    immediates(table);
    elements(table);
    for (name, permutation) in PERMUTATIONS {
        for half in 0..2 {
            add_shaped(table, &format!("{name}{}v*", half + 1), move |m, Shape { total, bits }| {
                permutation(m.value(1, total), m.value(2, total), bits).slice(half * total, total)
            });
        }
    }
    for group in [16, 32, 64] {
        add_shaped(table, &format!("REV{group}v*"), move |m, Shape { total, bits }| {
            permute::reverse_within(m.value(1, total), group, bits)
        });
    }
}

fn add_shaped(
    table: &mut Meanings,
    patterns: &str,
    result: impl Fn(&Context, Shape) -> Value + Copy + Send + Sync + 'static,
) {
    table.add_each(patterns, |name| {
        let shape = Shape::of(name)?;
        Some(move |m: &Context| set_vector(m, 0, result(m, shape)))
    });
}

fn bytes(table: &mut Meanings, shape: &str, total: u32) {
    // This is how a copy is spelled.
    table.add(format!("ORR{shape}"), move |m| {
        let a = m.value(1, total);
        let is_copy = m.is_same_reg(1, 2) && m.instruction.reg(2).is_some_and(|it| !it.is_undef());
        set_vector(m, 0, if is_copy { a } else { a | m.value(2, total) });
    });
    for (name, result) in BITWISE {
        table.add(format!("{name}{shape}"), move |m| {
            set_vector(m, 0, result(&|at| m.value(at, total)))
        });
    }
    table.add(format!("EXT{shape}"), move |m| {
        let both = m.value(1, total).concat(m.value(2, total));
        set_vector(m, 0, both.slice(lane_offset(m, 3, 8, total), total));
    });
    for (word, count) in COUNTS {
        for (name, first) in [("TBL", 1), ("TBX", 2)] {
            table.add(format!("{name}{shape}{word}"), move |m| {
                let otherwise = if first == 2 { m.value(1, total) } else { constant(0, total) };
                let bytes = Value::join(tuple(m, first, count, 128));
                set_vector(m, 0, permute::look_up(bytes, m.value(first + 1, total), otherwise));
            });
        }
    }
}

fn immediates(table: &mut Meanings) {
    fn byte(m: &Context, position: usize) -> Value {
        constant(m.imm_within(position, 0..=255), 8)
    }
    fn shifted(m: &Context, position: usize, Shape { total, bits }: Shape) -> Value {
        m.require(m.instruction.name(m.target()).ends_with("_msl") == (m.imm(position + 1) > 256));
        let lane = match m.imm(position + 1) {
            amount @ (0 | 8 | 16 | 24) if amount < bits.into() => {
                byte(m, position).zext(bits) << amount
            }
            // MSL shifts ones in.
            amount @ (264 | 272) => constant(-1, amount as u32 - 256).concat(byte(m, position)),
            _ => m.unsupported(),
        };
        lane.zext(bits).splat(total)
    }
    let byte_mask = |m: &Context| byte(m, 1).map_lanes(1, |bit| bit.sext(8));
    table.add("MOVID", move |m| set_vector(m, 0, byte_mask(m)));
    table.add("MOVIv2d_ns", move |m| set_vector(m, 0, byte_mask(m).splat(128)));
    add_shaped(table, "MOVIv{8,16}b_ns", |m, shape| byte(m, 1).splat(shape.total));
    add_shaped(table, "MOVIv*", |m, shape| shifted(m, 1, shape));
    add_shaped(table, "MVNIv*", |m, shape| !shifted(m, 1, shape));
    add_shaped(table, "ORRv*", |m, shape| m.value(1, shape.total) | shifted(m, 2, shape));
    add_shaped(table, "BICv*", |m, shape| m.value(1, shape.total) & !shifted(m, 2, shape));
}

fn elements(table: &mut Meanings) {
    fn element(m: &Context, position: usize, bits: u32) -> Value {
        m.field(position, lane_offset(m, position + 1, bits, 128), bits)
    }
    add_shaped(table, "DUPv*gpr", |m, Shape { total, bits }| m.value(1, bits).splat(total));
    add_shaped(table, "DUPv*lane", |m, Shape { total, bits }| element(m, 1, bits).splat(total));
    for bits in [8, 16, 32, 64] {
        let insert = move |m: &Context, value| {
            set_vector(m, 0, m.value(1, 128).insert(lane_offset(m, 2, bits, 128), value));
        };
        table.add(format!("INSvi{bits}gpr"), move |m| insert(m, m.value(3, bits)));
        table.add(format!("INSvi{bits}lane"), move |m| insert(m, element(m, 3, bits)));
        table.add(format!("DUPi{bits}"), move |m| set_vector(m, 0, element(m, 1, bits)));
        table.add(format!("UMOVvi{bits}{{,_idx0}}"), move |m| {
            set_integer(m, 0, element(m, 1, bits))
        });
        for width in [32, 64] {
            table.add(format!("SMOVvi{bits}to{width}{{,_idx0}}"), move |m| {
                set_integer(m, 0, element(m, 1, bits).sext(width));
            });
        }
    }
    table.add("FMOVDXHighr", |m| m.set(0, m.field(1, 64, 64)));
}
