//! What the instructions of A32, Thumb-2 and Thumb-1 compute.

mod conditions;
mod control;
mod data;
mod media;
mod memory;
mod mve;
mod mve_memory;
mod neon;
mod neon_moves;
mod predication;
mod shifter;
mod structures;
mod vfp;

use std::ops::Range;

use crate::isa::families;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Convention, Kind, Node, Operator, ReturnAddress, Symbol, Value};
use crate::mir::{Function, Instruction, Operand};
use predication::{Form, Predicated};

pub fn define(table: &mut Meanings) {
    conditions::define(&mut table.conditions);
    let table = &mut Predicated(table);
    data::define(table);
    media::define(table);
    memory::define(table);
    control::define(table);
    vfp::define(table);
    neon_moves::define(table);
    neon::define(table);
    structures::define(table);
    mve::define(table);
    mve_memory::define(table);
}

pub fn convention(function: &Function) -> Convention {
    let reg = |name| function.target().reg_named(name);
    let machine = function.subtarget.triple.text.split('-').next().unwrap_or_default();
    Convention {
        is_big_endian: machine.contains("eb"),
        stack_pointer: reg("sp"),
        return_address: reg("lr").map_or(ReturnAddress::None, ReturnAddress::Register),
        stack_alignment: super::stack_alignment(&function.subtarget),
        call_frame_destroy: families::members(function.target(), "{,t}ADJCALLSTACKUP").collect(),
        float_mode: Vec::from_iter(reg("fpscr_rm").map(|reg| (reg, 0))),
        // `$itstate` holds no value: each instruction of an IT block has its own predicate.
        zero_registers: ["zr", "itstate"].into_iter().filter_map(reg).collect(),
        ..Convention::new(32)
    }
}

/// A register, a number or an address.
fn r(m: &Context, position: usize) -> Value {
    match island_entry(m, position) {
        Some(entry) => entry,
        None => m.value(position, 32),
    }
}

/// Once constant islands are placed, `%const.7` means the `CONSTPOOL_ENTRY` with the label 7.
fn island_entry(m: &Context, position: usize) -> Option<Value> {
    fn pool_index(instruction: &Instruction, position: usize) -> Option<u32> {
        let Operand::Symbol(symbol) = instruction.operands.get(position)? else { return None };
        symbol.text.strip_prefix("%const.")?.parse().ok()
    }
    let label = pool_index(m.instruction, position)?;
    let opcode = m.target().opcode_named("CONSTPOOL_ENTRY")?;
    let mut all = m.function.all_insts().map(|inst| &m.function[inst]);
    let entry = all.find(|it| it.opcode == opcode && it.imm(0) == Some(label.into()))?;
    Some(m.symbol(Symbol::ConstantPool(pool_index(entry, 1)?)))
}

/// Faults unless `address`, which is the operand `base` and more, is a multiple of `bytes`.
fn require_alignment(m: &Context, base: usize, address: Value, bytes: u32) {
    let is_base_aligned =
        m.is_aligned_object(base, bytes.into()) || (m.reg_name(base) == "sp" && bytes <= 4);
    // Naming the address of a spill slot would make it ordinary memory.
    let offset = offset_in(address).filter(|_| is_base_aligned);
    if bytes > 1 && offset.is_none_or(|offset| offset % u128::from(bytes) != 0) {
        m.trap_if(address.low(bytes.ilog2()).ne(0));
    }
}

/// Of an address that is a register or an object, and constants.
fn offset_in(address: Value) -> Option<u128> {
    let Node { kind, inputs, .. } = address.data();
    match (kind, &inputs[..]) {
        (Kind::Read(_) | Kind::Address(_), _) => Some(0),
        (Kind::Apply(Operator::Add), [base, step]) => {
            Some(offset_in(*base)?.wrapping_add(step.as_constant()?))
        }
        (Kind::Apply(Operator::Sub), [base, step]) => {
            Some(offset_in(*base)?.wrapping_sub(step.as_constant()?))
        }
        _ => None,
    }
}

/// A physical register's number in its bank.
fn register_number(m: &Context, position: usize) -> Option<usize> {
    match m.reg_name(position) {
        "sp" => Some(13),
        "lr" => Some(14),
        "pc" => Some(15),
        name => name.get(1..)?.parse().ok(),
    }
}

/// The encoding has only the first of these registers, and each of the others comes `step` later.
fn require_run(m: &Context, positions: Range<usize>, step: usize) {
    let numbers = positions.map(|position| register_number(m, position));
    if numbers
        .clone()
        .zip(numbers.skip(1))
        .any(|(a, b)| a.zip(b).is_some_and(|(a, b)| a + step != b))
    {
        m.unsupported();
    }
}

/// The last number in a name: 16 in `VADDv4i16` and in `VDUP16q`.
fn lane_bits(name: &str) -> Option<u32> {
    let mut numbers = name.split(|it: char| !it.is_ascii_digit());
    numbers.rfind(|number| !number.is_empty())?.parse().ok()
}
