//! LD1 to LD4 and ST1 to ST4, and the tuples of registers that they take.

use super::{Shape, set_vector, x};
use crate::isa::arm_shared::lane_offset;
use crate::isa::arm_shared::permute::{deinterleave, interleave, load_elements, store_elements};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value};
use crate::mir::RegOperand;

pub const COUNTS: [(&str, u32); 4] = [("One", 1), ("Two", 2), ("Three", 3), ("Four", 4)];

/// The registers of the tuple at `position`, each of `width` bits.
fn members(m: &Context, position: usize, count: u32, width: u32) -> Vec<Option<RegOperand>> {
    let indexes = match width {
        _ if count == 1 => return vec![m.instruction.reg(position).copied()],
        64 => ["dsub0", "dsub1", "dsub2", "dsub3"],
        _ => ["qsub0", "qsub1", "qsub2", "qsub3"],
    };
    indexes.iter().take(count as usize).map(|index| m.part(position, index)).collect()
}

pub fn tuple(m: &Context, position: usize, count: u32, width: u32) -> Vec<Value> {
    members(m, position, count, width).into_iter().map(|it| m.field(it, 0, width)).collect()
}

fn set_tuple(m: &Context, position: usize, vectors: impl Iterator<Item = Value>) {
    let vectors = Vec::from_iter(vectors);
    let width = vectors.first().map_or(0, |it| it.bits());
    for (member, vector) in
        members(m, position, vectors.len() as u32, width).into_iter().zip(vectors)
    {
        set_vector(m, member, vector);
    }
}

/// A post-indexed form adds a register to its base, or with `$xzr` the size of the access.
fn address(m: &Context, position: usize, is_post: bool, bits: u32) -> Value {
    let base = x(m, position);
    match m.reg_name(position + 1) {
        _ if !is_post => {}
        "xzr" => m.set(0, base + i64::from(bits / 8)),
        _ => m.set(0, base + x(m, position + 1)),
    }
    base
}

pub fn define(table: &mut Meanings) {
    for (suffix, is_post) in [("", false), ("_POST", true)] {
        for (word, count) in COUNTS {
            let arrangements = format!("v{{8b,16b,4h,8h,2s,4s,1d,2d}}{suffix}");
            for ways in [1, count] {
                whole_registers(
                    table,
                    &format!("{ways}{word}{arrangements}"),
                    ways,
                    count,
                    is_post,
                );
            }
            let first = usize::from(is_post);
            table.add_each(format!("LD{count}R{arrangements}"), |name| {
                let Shape { total, bits } = Shape::of(name)?;
                Some(move |m: &Context| {
                    let address = address(m, first + 1, is_post, count * bits);
                    let elements = load_elements(m, address, count * bits, bits);
                    set_tuple(m, first, elements.lanes(bits).map(|it| it.splat(total)));
                })
            });
            for bits in [8, 16, 32, 64] {
                single_lanes(table, &format!("{count}i{bits}{suffix}"), bits, count, is_post);
            }
        }
    }
}

/// `ways` is the number of elements in a structure.
fn whole_registers(table: &mut Meanings, names: &str, ways: u32, count: u32, is_post: bool) {
    let first = usize::from(is_post);
    table.add_each(format!("LD{names}"), |name| {
        let Shape { total, bits } = Shape::of(name)?;
        Some(move |m: &Context| {
            let address = address(m, first + 1, is_post, count * total);
            let elements = load_elements(m, address, count * total, bits);
            set_tuple(m, first, Value::join(deinterleave(elements, ways, bits)).lanes(total));
        })
    });
    table.add_each(format!("ST{names}"), |name| {
        let Shape { total, bits } = Shape::of(name)?;
        Some(move |m: &Context| {
            let vectors = tuple(m, first, count, total);
            let elements = interleave(&vectors, if ways == 1 { total } else { bits });
            store_elements(m, address(m, first + 1, is_post, count * total), elements, bits);
        })
    });
}

fn single_lanes(table: &mut Meanings, name: &str, bits: u32, count: u32, is_post: bool) {
    let first = usize::from(is_post);
    table.add(format!("LD{name}"), move |m| {
        let at = lane_offset(m, first + 2, bits, 128);
        let address = address(m, first + 3, is_post, count * bits);
        let elements = load_elements(m, address, count * bits, bits).lanes(bits);
        let old = tuple(m, first + 1, count, 128);
        set_tuple(m, first, elements.zip(old).map(|(element, old)| old.insert(at, element)));
    });
    table.add(format!("ST{name}"), move |m| {
        let at = lane_offset(m, first + 1, bits, 128);
        let elements = tuple(m, first, count, 128).into_iter().map(|it| it.slice(at, bits));
        let address = address(m, first + 2, is_post, count * bits);
        store_elements(m, address, Value::join(elements), bits);
    });
}
