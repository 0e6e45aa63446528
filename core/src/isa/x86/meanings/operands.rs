//! Where an instruction's inputs are, and what addresses and immediates stand for.
//!
//! An address is five operands: base, scale, index, displacement and segment. Counting it as one
//! input lets `ADD32rr`, `ADD32rm` and `ADD32mr` share a meaning.

use smallvec::SmallVec;

use crate::meaning::{Context, Symbol, Value, constant};

/// What `MOVPC32r` gives. The GOT counts as address 0, and this as some other.
pub const PIC_BASE: i64 = 0x7c00;

pub const ADDRESS_OPERANDS: usize = 5;
/// LLVM's `OPERAND_MEMORY`.
const MEMORY_KIND: u8 = 3;

#[derive(Clone, Copy)]
pub struct Input {
    pub position: usize,
    pub is_memory: bool,
    pub is_tied: bool,
}

pub type Inputs = SmallVec<[Input; 6]>;

pub fn has_result(m: &Context) -> bool {
    m.target().info(m.instruction.opcode).def_count() > 0
}

pub fn inputs(m: &Context) -> Inputs {
    let info = m.target().info(m.instruction.opcode);
    let (mut inputs, mut position) = (Inputs::new(), info.def_count());
    while let Some(operand) = info.operand(position) {
        let is_memory = operand.kind() == MEMORY_KIND;
        inputs.push(Input { position, is_memory, is_tied: operand.tied_to().is_some() });
        position += if is_memory { ADDRESS_OPERANDS } else { 1 };
    }
    inputs
}

/// An input that the opcode lacks leaves the instruction with no meaning.
pub fn nth(m: &Context, inputs: &[Input], number: usize) -> Input {
    inputs.get(number).copied().unwrap_or_else(|| {
        m.unsupported();
        Input { position: 0, is_memory: false, is_tied: false }
    })
}

/// Whether both name one register, so that `a - a` is zero even where `a` is `undef`.
pub fn are_same(m: &Context, a: Input, b: Input) -> bool {
    !a.is_memory && !b.is_memory && m.is_same_reg(a.position, b.position)
}

/// A register, a symbol, or a number that is encoded in `encoded` bits and sign-extended.
/// The program counter and the global offset table count as lying at address 0.
pub fn value(m: &Context, position: usize, encoded: u32, bits: u32) -> Value {
    match m.target_flags(position) {
        "" if m.instruction.imm(position).is_some() => m.value(position, encoded).sext(bits),
        "x86-plt" | "x86-gotoff" => m.address(position).zext(bits),
        "x86-pic-base-offset" => m.address(position).zext(bits) - PIC_BASE,
        "x86-gotpcrel" | "x86-gotpcrel-norelax" | "x86-got" => m.got_entry(position).zext(bits),
        "x86-got-absolute-address" => constant(-PIC_BASE, bits),
        _ => m.value(position, bits),
    }
}

/// The low bits of an address within its segment, as `LEA` gives them.
pub fn offset(m: &Context, position: usize, bits: u32) -> Value {
    let is_relative = matches!(m.reg_name(position), "rip" | "eip");
    let scale = m.imm(position + 1);
    let flags = m.target_flags(position + 3);
    let fits_base = match is_relative {
        true => m.instruction.imm(position + 3).is_none() && !m.is_reg(position + 2),
        false if matches!(flags, "x86-got" | "x86-gotoff") => {
            m.is_reg(position) || m.is_reg(position + 2)
        }
        false => !flags.starts_with("x86-gotpcrel") && flags != "x86-gottpoff",
    };
    if !matches!(scale, 1 | 2 | 4 | 8) || !fits_base {
        return m.unsupported().zext(bits);
    }
    let is_narrow = |position| m.is_reg(position) && m.bits(position) == 32;
    let computed = if is_narrow(position) || is_narrow(position + 2) { bits.min(32) } else { bits };
    let base = if is_relative { constant(0, computed) } else { m.value(position, computed) };
    let index = m.value(position + 2, computed) << i64::from(scale.ilog2());
    (base + index + value(m, position + 3, 32, computed)).zext(bits)
}

pub fn address(m: &Context, position: usize) -> Value {
    in_segment(m, position, offset(m, position, m.convention.pointer_bits))
}

pub fn in_segment(m: &Context, position: usize, offset: Value) -> Value {
    match m.reg_name(position + 4) {
        name @ ("fs" | "gs") => m.symbol(Symbol::Other(format!("{name}_base").into())) + offset,
        _ => offset,
    }
}

/// The address of an access that faults unless it is aligned to its size of `bits` bits.
pub fn aligned_address(m: &Context, position: usize, bits: u32) -> Value {
    let (address, bytes) = (address(m, position), u64::from(bits / 8));
    let is_known = m.is_aligned_object(position, bytes)
        && !m.is_reg(position + 2)
        && m.instruction.imm(position + 3).is_some_and(|it| it % bytes as i64 == 0);
    if !is_known {
        m.trap_if(address.low(bytes.ilog2()).ne(0));
    }
    address
}
