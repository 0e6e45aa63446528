//! What the instructions of MIPS32 and MIPS64, release 2, compute. Release 6, microMIPS, MIPS16,
//! DSP and MSA have no meanings.

mod conditions;
mod control;
mod float;
mod integer;
mod memory;
mod multiply;

use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Place, Value};

pub fn define(table: &mut Meanings) {
    conditions::define(&mut table.conditions);
    integer::define(table);
    multiply::define(table);
    memory::define(table);
    control::define(table);
    float::define(table);
}

/// Writes an integer register. On MIPS64 a word fills the register around it with its sign.
fn set_extended(m: &Context, place: impl Place, value: Value) {
    m.set(place, value.sext(64));
}

/// A signed immediate of 16 bits, or such a part of an address.
fn immediate(m: &Context, position: usize, bits: u32) -> Value {
    const PARTS: [&str; 4] = ["mips-abs-lo", "mips-abs-hi", "mips-higher", "mips-highest"];
    let Some(part) = PARTS.iter().position(|it| *it == m.target_flags(position)) else {
        return m.value(position, if m.names_stack_object() { bits } else { 16 }).sext(bits);
    };
    // Each part makes up for the signs of those below it.
    let rest = (0..part).fold(m.address(position), |rest, _| without_low_part(rest) >> 16);
    rest.low(16).sext(bits)
}

fn without_low_part(address: Value) -> Value {
    address - address.low(16).sext(address.bits())
}
