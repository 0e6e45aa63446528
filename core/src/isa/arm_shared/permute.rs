//! Moving lanes about, within registers and to and from memory.

use crate::meaning::{Context, Value};

/// Of two vectors and the width of a lane. It gives both results, the first in its low half.
pub type Permutation = fn(Value, Value, u32) -> Value;

pub const ZIP: Permutation = |a, b, bits| interleave(&[a, b], bits);
pub const UNZIP: Permutation = |a, b, bits| Value::join(deinterleave(a.concat(b), 2, bits));
pub const TRANSPOSE: Permutation = |a, b, bits| {
    let half = |at| a.zip_lanes(b, 2 * bits, |a, b| a.slice(at, bits).concat(b.slice(at, bits)));
    half(0).concat(half(bits))
};

pub fn interleave(vectors: &[Value], bits: u32) -> Value {
    let offsets = (0..vectors.first().map_or(0, |it| it.bits())).step_by(bits as usize);
    Value::join(offsets.flat_map(|at| vectors.iter().map(move |it| it.slice(at, bits))))
}

pub fn deinterleave(all: Value, count: u32, bits: u32) -> impl Iterator<Item = Value> {
    let count = count as usize;
    (0..count).map(move |first| Value::join(all.lanes(bits).skip(first).step_by(count)))
}

/// Reverses the lanes within each group of `group` bits.
pub fn reverse_within(vector: Value, group: u32, bits: u32) -> Value {
    vector.map_lanes(group, |it| it.reverse(bits))
}

/// An index beyond the table gives the byte of `otherwise`.
pub fn look_up(table: Value, indexes: Value, otherwise: Value) -> Value {
    let size = i64::from(table.bits() / 8);
    indexes.zip_lanes(otherwise, 8, |at, old| at.ult(size).select(table.element(8, at), old))
}

/// `total` bits, with the element at the lowest address in lane 0 in either byte order.
pub fn load_elements(m: &Context, address: Value, total: u32, bits: u32) -> Value {
    in_memory_order(m, m.load(address, total), bits)
}

pub fn store_elements(m: &Context, address: Value, vector: Value, bits: u32) {
    m.store(address, in_memory_order(m, vector, bits));
}

fn in_memory_order(m: &Context, vector: Value, bits: u32) -> Value {
    if m.convention.is_big_endian { vector.reverse(bits) } else { vector }
}
