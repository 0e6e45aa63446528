//! Loads and stores. Atomics have no meanings.

use super::{immediate, set_extended};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value};

fn address(m: &Context) -> Value {
    let bits = m.convention.pointer_bits;
    m.value(1, bits) + if m.is_reg(2) { m.value(2, bits) } else { immediate(m, 2, bits) }
}

pub fn define(table: &mut Meanings) {
    for (size, bits) in [("B", 8), ("H", 16), ("W", 32), ("D", 64)] {
        table.add(format!("L{size}{{,64}}"), move |m| set_extended(m, 0, m.load(address(m), bits)));
        table.add(format!("L{size}u{{,64}}"), move |m| m.set(0, m.load(address(m), bits).zext(64)));
        table.add(format!("S{size}{{,64}}"), move |m| m.store(address(m), m.value(0, bits)));
    }
    for (size, bits) in [("W", 32), ("D", 64)] {
        table.add(format!("L{size}{{,X}}C1{{,64}}"), move |m| m.set(0, m.load(address(m), bits)));
        table
            .add(format!("S{size}{{,X}}C1{{,64}}"), move |m| m.store(address(m), m.value(0, bits)));
        for (side, is_left) in [("L", true), ("R", false)] {
            table.add(format!("L{size}{side}{{,64}}"), move |m| {
                let merge = |value: Value, (offset, address, is_moved): (u32, Value, Value)| {
                    let loaded = m.when(is_moved, || m.load(address, 8));
                    value.insert(offset, is_moved.select(loaded, value.slice(offset, 8)))
                };
                set_extended(m, 0, unaligned_bytes(m, bits, is_left).fold(m.value(3, bits), merge));
            });
            table.add(format!("S{size}{side}{{,64}}"), move |m| {
                for (offset, address, is_moved) in unaligned_bytes(m, bits, is_left) {
                    m.when(is_moved, || m.store(address, m.field(0, offset, 8)));
                }
            });
        }
    }
    table.add("SYNC", |m| m.side_effect("sync", &[m.value(0, 5)]));
}

/// `LWL` and its kin move the bytes from the address to the end of its aligned word, starting at
/// one end of the register. Gives each byte's offset in the register, its address, and whether it is moved.
fn unaligned_bytes(
    m: &Context,
    bits: u32,
    is_left: bool,
) -> impl Iterator<Item = (u32, Value, Value)> {
    let (start, goes_up) = (address(m), is_left == m.convention.is_big_endian);
    let place = start.low((bits / 8).ilog2());
    let room = if goes_up { !place } else { place };
    (0..bits / 8).map(move |step| {
        let distance = i64::from(step);
        let offset = if is_left { bits - 8 - 8 * step } else { 8 * step };
        (offset, if goes_up { start + distance } else { start - distance }, !room.ult(distance))
    })
}
