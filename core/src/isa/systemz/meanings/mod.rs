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

use crate::isa::conditions::Quirk;
use crate::isa::meanings::Meanings;
use crate::meaning::{Convention, ReturnAddress};
use crate::mir::{Function, Reg};
use crate::targets::OpcodeTrait;

/// The bytes that every caller leaves at its stack pointer, for the callee's registers.
const SAVE_AREA: u8 = 160;

pub fn define(table: &mut Meanings) {
    table.conditions.add_quirk(Quirk::Atomic, "C{,D}S{,Y,G} LA{A,AL,N,O,X}{,G} ATOMIC_*");
    // Relative to the PC, or atomic.
    table.conditions.add_alignment(
        "{L,LH,LLH,LG,LGF,LGH,LLGF,LLGH,ST,STH,STG}RL C{,L}{,H,G,GF,GH}RL {L,ST}PQ C{,D}S{,Y,G} LA{A,AL,N,O,X}{,G}",
        16,
        |_| true,
    );
    table.conditions.add_not_atomic("{L,ST}{128,X,M,MG,MH,MY} {MV,N,O,X}C");
    arithmetic::define(table);
    bits::define(table);
    moves::define(table);
    control::define(table);
    storage::define(table);
    float::define(table);
    vector_moves::define(table);
    vector_integer::define(table);
}

/// With an `alloca`, only arguments are stored past the save area at the stack pointer, or at a copy of it.
fn call_area(function: &Function) -> Option<u32> {
    let (pointer, mut end) = (Reg::from(function.target().reg_named("r15d")?), 0);
    let mut copies = vec![pointer];
    for inst in function.all_insts() {
        let instruction = &function[inst];
        let base = (0..2).find(|&at| {
            instruction.reg(at).is_some_and(|it| copies.contains(&it.reg))
                && instruction.imm(at + 1).is_some()
        });
        if let Some(base) = base.filter(|_| function.is(inst, OpcodeTrait::MayStore)) {
            let bytes = instruction.memory.first().and_then(|it| it.bytes).unwrap_or(1);
            end = end
                .max(u64::try_from(instruction.imm(base + 1)?).unwrap_or(0).saturating_add(bytes));
        }
        copies.retain(|&it| it == pointer || instruction.defs().all(|def| def.reg != it));
        copies.extend(instruction.as_copy().filter(|it| it.1.reg == pointer).map(|it| it.0.reg));
    }
    end.checked_next_multiple_of(8)?.checked_sub(SAVE_AREA.into())?.try_into().ok()
}

pub fn convention(function: &Function) -> Convention {
    let reg = |name| function.target().reg_named(name);
    if function.subtarget.triple.text.contains("-zos") {
        let (stack_pointer, link) = (reg("r4d"), reg("r7d"));
        let return_address = link.map_or(ReturnAddress::None, ReturnAddress::Register);
        return Convention {
            stack_pointer,
            return_address,
            ..Convention::assumed(&function.subtarget)
        };
    }
    Convention {
        is_big_endian: true,
        exception_registers: ["r6d", "r7d"]
            .into_iter()
            .filter_map(|name| function.target().reg_named(name))
            .collect(),
        stack_pointer: reg("r15d"),
        globals: ["a0", "a1"].into_iter().filter_map(reg).collect(),
        return_address: reg("r14d").map_or(ReturnAddress::None, ReturnAddress::Register),
        frame_bias: SAVE_AREA.into(),
        stack_alignment: 8,
        callee_area: SAVE_AREA as u32,
        call_area: function
            .has_variable_sized_objects()
            .then(|| function.max_call_frame_size().or_else(|| call_area(function)).unwrap_or(0)),
        float_mode: Vec::from_iter(reg("fpc").map(|reg| (reg, 0))),
        ..Convention::new(64)
    }
}
