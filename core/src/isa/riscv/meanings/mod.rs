//! What RISC-V's instructions compute.

mod control;
mod integer;

use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Convention, ReturnAddress, Value};
use crate::mir::Function;

pub fn define(table: &mut Meanings) {
    integer::define(table);
    control::define(table);
}

pub fn convention(function: &Function) -> Convention {
    let reg = |name| function.target().reg_named(name);
    Convention {
        stack_pointer: reg("x2"),
        return_address: reg("x1").map_or(ReturnAddress::None, ReturnAddress::Register),
        float_mode: Vec::from_iter(reg("frm").map(|reg| (reg, 0))),
        zero_registers: Vec::from_iter(reg("x0")),
        extends_arguments: true,
        ..Convention::new(if function.subtarget.triple.is_64_bit() { 64 } else { 32 })
    }
}

fn xlen(m: &Context) -> u32 {
    m.convention.pointer_bits
}

/// A register, an immediate or a symbol, as wide as an integer register.
fn x(m: &Context, position: usize) -> Value {
    m.value(position, xlen(m))
}
