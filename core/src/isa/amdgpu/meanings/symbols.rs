//! Addresses that the linker fills in, half by half. `S_GETPC_B64` counts as being at address -4.

use super::wave::WaveContext;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Kind, Symbol, Value, constant};
use crate::mir::{Instruction, Operand, RegOperand};

pub fn define(table: &mut Meanings) {
    table.add("S_GETPC_B64{,_pseudo}", |m| m.set(0, constant(0, 64)));
    table.add("SI_PC_ADD_REL_OFFSET", |m| {
        m.require(!m.target_flags(1).contains("abs32"));
        let high = if m.instruction.imm(2).is_some() { m.value(2, 32) } else { half(m, 2, 0) };
        m.set(0, half(m, 1, 0).concat(high));
        m.clobber("scc");
    });
}

/// A 32-bit source that is neither a register nor a number.
pub fn word(m: &Context, position: usize) -> Value {
    let is_relative = m.target_flags(position).contains("rel32");
    half(m, position, if is_relative { distance_from_pc(m) } else { 0 })
}

fn half(m: &Context, position: usize, place: i64) -> Value {
    let (kind, half) = m.target_flags(position).rsplit_once('-').unwrap_or_default();
    let address = match kind {
        "amdgpu-abs32" | "amdgpu-rel32" => m.address(position) - place,
        "amdgpu-gotprel32" => got_entry(m, position) - place,
        _ => return m.value(position, 32),
    };
    if half == "hi" { address.high(32) } else { address.low(32) }
}

/// The operand's offset is added to the entry's address.
fn got_entry(m: &Context, position: usize) -> Value {
    let address = m.address(position);
    let (symbol, offset) = match address.data().inputs[..] {
        [symbol, offset] => (symbol, offset),
        _ => (address, constant(0, 64)),
    };
    match symbol.data().kind {
        Kind::Address(symbol) => m.symbol(Symbol::GotEntry(symbol.into())) + offset,
        _ => m.unsupported(),
    }
}

/// How far this instruction's literal is from the address that the last `S_GETPC_B64` gave.
fn distance_from_pc(m: &Context) -> i64 {
    let is_read = |def: &RegOperand| {
        let mut pairs = m.instruction.uses().filter_map(|it| it.reg.phys().zip(def.reg.phys()));
        pairs.any(|(read, written)| m.target().regs_overlap(read, written))
    };
    let mut distance = 4;
    for instruction in m.earlier() {
        match instruction.name(m.target()) {
            "S_GETPC_B64" if instruction.defs().any(is_read) => return distance,
            "S_ADD_U32" if has_relocation(instruction) => distance += 8,
            "S_SEXT_I32_I16" | "S_WAITCNT_DEPCTR" | "S_DELAY_ALU" | "S_NOP" => distance += 4,
            _ => break,
        }
    }
    m.unsupported();
    0
}

fn has_relocation(instruction: &Instruction) -> bool {
    instruction.operands.iter().any(|operand| matches!(operand, Operand::Flagged(_)))
}
