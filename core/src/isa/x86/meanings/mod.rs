//! What X86's instructions compute.

mod arithmetic;
mod bits;
mod control;
mod flags;
mod float;
mod masks;
mod moves;
mod operands;
mod operators;
mod scalar;
mod shuffles;
mod vector;
mod vector_integer;
mod vector_moves;

use crate::isa::conditions::Quirk;
use crate::isa::families;
use crate::isa::meanings::Meanings;
use crate::meaning::{Convention, ReturnAddress};
use crate::mir::{Access, Function};

pub fn define(table: &mut Meanings) {
    table.conditions.add_mode(
        "XBEGIN* XEND",
        "XBEGIN* XEND",
        "A transaction has other bounds than before the pass.",
    );
    table.conditions.add_mode(
        "MMX_EMMS FEMMS",
        "MMX_* *_F*",
        "The MMX or x87 instructions before or after an `EMMS` have changed.",
    );
    table.conditions.add_quirk(Quirk::Sparing, "V*m{,r,i,b,bi}k* V{,P}MASKMOV*");
    table.conditions.add_quirk(Quirk::Configuring, "PLDTILECFGV");
    arithmetic::define(table);
    bits::define(table);
    moves::define(table);
    control::define(table);
    vector_moves::define(table);
    vector_integer::define(table);
    shuffles::define(table);
    masks::define(table);
    float::define(table);
    operators::define(table);
    // Such a store is weakly ordered, which the program has to have asked for.
    table.refuse("{,V}MOVNT*mr", |m| {
        m.instruction.memory.iter().any(|it| !it.access.contains(Access::NON_TEMPORAL))
    });
}

pub fn convention(function: &Function) -> Convention {
    let reg = |name| function.target().reg_named(name);
    let values = |rows: &[(&'static str, u64)]| {
        Vec::from_iter(rows.iter().filter_map(|&(name, value)| Some((reg(name)?, value))))
    };
    let (bits, stack_pointer) =
        if function.subtarget.triple.is_64_bit() { (64, "rsp") } else { (32, "esp") };
    let is_windows = function.subtarget.triple.is_windows() || function.ir.has_keyword("win64cc");
    Convention {
        stack_pointer: reg(stack_pointer),
        return_address: ReturnAddress::Stack,
        stack_alignment: super::stack_alignment(&function.subtarget),
        entry_alignment: function.ir.attribute("stackrealign").map(|_| bits / 8),
        call_frame_destroy: families::members(function.target(), "ADJCALLSTACKUP{32,64}").collect(),
        frame_bias: i64::from(bits / 8),
        float_mode: values(&[("mxcsr", 0x1f80), ("fpcw", 0x37f)]),
        initial: values(&[("df", 0)]),
        red_zone: Some(if bits == 64 && !is_windows { 128 } else { 0 }),
        ..Convention::new(bits)
    }
}
