//! What SystemZ's instructions compute.
//!
//! The manual numbers bits and elements from the left. Here bit 0 is the lowest, as everywhere in
//! a meaning, so the even register of a pair and element 0 of a vector are the high bits.

mod arithmetic;
mod bits;
mod condition_code;
mod control;
mod float;
mod moves;
mod operands;
mod storage;
mod vector_integer;
mod vector_moves;

use crate::isa::meanings::Meanings;
use crate::meaning::{Convention, ReturnAddress};
use crate::mir::{Function, Inst};
use crate::targets::OpcodeTrait;

/// The bytes that every caller leaves at its stack pointer, for the callee's registers.
const SAVE_AREA: u8 = 160;

pub fn define(table: &mut Meanings) {
    arithmetic::define(table);
    bits::define(table);
    moves::define(table);
    control::define(table);
    storage::define(table);
    float::define(table);
    vector_moves::define(table);
    vector_integer::define(table);
}

/// With an `alloca`, only arguments are stored at the stack pointer past the save area.
fn call_area(function: &Function) -> Option<u32> {
    let pointer =
        function.target().reg_named("r15d").filter(|_| function.has_variable_sized_objects())?;
    let stores = function.all_insts().filter(|&it| function.is(it, OpcodeTrait::MayStore));
    let end = |inst: Inst| {
        let store = &function[inst];
        let base = (0..2).find(|&at| store.reg(at).is_some_and(|it| it.reg == pointer.into()))?;
        let bytes = store.memory.first().and_then(|it| it.bytes).unwrap_or(1);
        u64::try_from(store.imm(base + 1)?).ok()?.checked_add(bytes)?.checked_next_multiple_of(8)
    };
    stores.filter_map(end).max()?.checked_sub(SAVE_AREA.into())?.try_into().ok()
}

pub fn convention(function: &Function) -> Convention {
    let reg = |name| function.target().reg_named(name);
    Convention {
        is_big_endian: true,
        exception_registers: ["r6d", "r7d"]
            .into_iter()
            .filter_map(|name| function.target().reg_named(name))
            .collect(),
        stack_pointer: reg("r15d"),
        return_address: reg("r14d").map_or(ReturnAddress::None, ReturnAddress::Register),
        frame_bias: SAVE_AREA.into(),
        stack_alignment: 8,
        callee_area: SAVE_AREA as u32,
        call_area: call_area(function).unwrap_or(0),
        float_mode: Vec::from_iter(reg("fpc").map(|reg| (reg, 0))),
        ..Convention::new(64)
    }
}
