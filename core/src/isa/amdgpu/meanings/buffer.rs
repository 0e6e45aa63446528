//! Where an access through a buffer descriptor goes.

use super::memory::{Location, immediate, private};
use super::wave::{WaveContext, bit};
use crate::isa::Isa;
use crate::isa::amdgpu::Amdgpu;
use crate::meaning::{Context, Value, constant};
use crate::mir::Operand;

/// What `vaddr` holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Addressing {
    Nothing,
    Offset,
    Index,
    IndexAndOffset,
    Address,
}

pub const ADDRESSINGS: [(&str, Addressing); 5] = [
    ("OFFSET", Addressing::Nothing),
    ("OFFEN", Addressing::Offset),
    ("IDXEN", Addressing::Index),
    ("BOTHEN", Addressing::IndexAndOffset),
    ("ADDR64", Addressing::Address),
];

pub fn locate(m: &Context, addressing: Addressing, step: i64) -> Location {
    let limit = if m.generation() >= 12 { 1 << 23 } else { 1 << 12 };
    let offset = constant(immediate(m, "offset", 0..limit) + step, 32);
    let vaddr = |bits| m.value(m.at("vaddr"), bits);
    let (index, offset) = match addressing {
        Addressing::Nothing | Addressing::Address => (None, offset),
        Addressing::Offset => (None, vaddr(32) + offset),
        Addressing::Index => (Some(vaddr(32)), offset),
        Addressing::IndexAndOffset => (Some(vaddr(32)), vaddr(64).high(32) + offset),
    };
    let (descriptor, shared) = (m.at("srsrc"), m.value(m.at("soffset"), 32));
    // The function need not have set the scratch descriptor. The checker guards it by a rule.
    if Amdgpu.scratch_descriptor(m.target(), m.instruction).is_some() {
        m.require(matches!(addressing, Addressing::Nothing | Addressing::Offset));
        // It is added after the swizzle, so only whole rows of words keep a thread in its own memory.
        let row = 4 * i64::from(m.wave_size());
        m.require(
            m.instruction
                .operands
                .get(m.at("soffset"))
                .and_then(Operand::imm)
                .is_none_or(|it| it % row == 0),
        );
        return private(match m.position_of("vaddr").is_some_and(|at| m.is_stack_object(at)) {
            true => offset,
            false => (shared >> i64::from(m.wave_size().ilog2())) + offset,
        });
    }
    // A swizzled buffer's words are not neighbours.
    m.require(m.option("swz") == 0);
    let address = (addressing == Addressing::Address).then(|| vaddr(64));
    through(m, m.value(descriptor, 128), index, address, [shared, offset])
}

/// Exact for the descriptors that LLVM makes for global memory: all of it is in range, and none of
/// it swizzled. For any other, the range check and the layout are operators.
pub fn through(
    m: &Context,
    descriptor: Value,
    index: Option<Value>,
    address: Option<Value>,
    [shared, offset]: [Value; 2],
) -> Location {
    let (base, layout) = (descriptor.low(48).zext(64), descriptor.high(80));
    let (records, flags) = (descriptor.slice(64, 32), descriptor.high(32));
    // Swizzling, adding the thread's number, the type and the format.
    let is_linear = descriptor.slice(62, 2).eq(0)
        & (flags & 0xc080_0000).eq(0)
        & flags.slice(12, 7).ne(0)
        & bit(index.is_none());
    // `OOB_SELECT` may ask for a check against the stride instead.
    let checks_size = if m.generation() >= 10 { flags.bit(29) } else { bit(true) };
    let is_plain =
        if address.is_some() { is_linear } else { is_linear & records.eq(-1) & checks_size };
    let inputs = Vec::from_iter([Some(layout), index].into_iter().flatten());
    let start = is_plain.select(constant(0, 64), m.operator("buffer_start", &inputs, 64));
    let inputs = [&inputs[..], &[shared, offset]].concat();
    Location {
        address: base
            + address.unwrap_or(constant(0, 64))
            + start
            + shared.zext(64)
            + offset.zext(64),
        is_in_range: is_plain.select(bit(true), m.operator("buffer_in_range", &inputs, 1)),
    }
}
