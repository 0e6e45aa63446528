//! What RISC-V's instructions compute.

mod conditions;
mod control;
mod float;
mod frame;
mod integer;
mod memory;
mod vector;

pub use self::vector::VECTOR_STATE;
use super::abi;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Convention, ReturnAddress, Value, constant};
use crate::mir::Function;

pub fn define(table: &mut Meanings) {
    conditions::define(&mut table.conditions);
    integer::define(table);
    memory::define(table);
    frame::define(table);
    control::define(table);
    float::define(table);
    vector::define(table);
}

pub fn convention(function: &Function) -> Convention {
    let reg = |name| function.target().reg_named(name);
    let triple = &function.subtarget.triple;
    Convention {
        is_big_endian: triple.text.split('-').next().is_some_and(|it| it.ends_with("be")),
        stack_pointer: reg("x2"),
        return_address: reg("x1").map_or(ReturnAddress::None, ReturnAddress::Register),
        float_mode: Vec::from_iter(reg("frm").map(|reg| (reg, 0))),
        zero_registers: Vec::from_iter(reg("x0")),
        also_saved: abi::also_saved(&function.subtarget),
        unpreserved: abi::unpreserved(&function.subtarget),
        stack_alignment: abi::stack_alignment(&function.subtarget),
        globals: ["x3", "x4"].into_iter().filter_map(reg).collect(),
        extends_arguments: true,
        tests_whole_condition: true,
        scale: vector::scale(&function.subtarget),
        ..Convention::new(if triple.is_64_bit() { 64 } else { 32 })
    }
}

fn xlen(m: &Context) -> u32 {
    m.convention.pointer_bits
}

/// A register, a 12-bit immediate or the low part of an address, as wide as an integer register.
fn x(m: &Context, position: usize) -> Value {
    match (m.instruction.imm(position), m.target_flags(position)) {
        (Some(number), _) => constant(number, 12).sext(xlen(m)),
        (_, "riscv-lo" | "riscv-pcrel-lo") => low_part(m.address(position)),
        _ => m.value(position, xlen(m)),
    }
}

/// `%lo(address)`
fn low_part(address: Value) -> Value {
    address.low(12).sext(address.bits())
}

/// Writes a control and status register, of which only the lowest bits exist.
fn set_csr(m: &Context, name: &str, value: Value) {
    m.set(name, value.zext(m.bits(name)));
}
