//! What PowerPC's instructions compute.
//!
//! In 64-bit mode every integer instruction works on whole registers, `ADD4` as much as `ADD8`.

mod condition;
mod control;
mod float;
mod integer;
mod memory;
mod permute;
mod rotate;
mod vector;

use crate::isa::conditions::Quirk;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Convention, ReturnAddress, Value, constant};
use crate::mir::{Function, Inst};
use crate::targets::OpcodeTrait;

pub fn define(table: &mut Meanings) {
    table.conditions.add_quirk(Quirk::Atomic, "ATOMIC_* L{B,H,W,D,Q}ARX*");
    table.conditions.add_mode(
        "M{F,T}VSCR",
        "V{ADD,SUB}{S,U}{B,H,W}S V{PK,SUM,MSUM,MH}*S VCT{S,U}XS V*FP{,_rec} VRFI*",
        "The function accesses `VSCR`, which has no model, and what depends on that has changed.",
    );
    integer::define(table);
    rotate::define(table);
    condition::define(table);
    control::define(table);
    memory::define(table);
    float::define(table);
    vector::define(table);
    permute::define(table);
}

pub fn convention(function: &Function) -> Convention {
    let reg = |name| function.target().reg_named(name);
    let triple = &function.subtarget.triple;
    let is_64_bit = triple.is_64_bit();
    let is_big_endian = !triple.text.split('-').next().is_some_and(|it| it.ends_with("le"));
    let is_elf_v2 = match function.subtarget.abi.as_deref() {
        Some(name) => name == "elfv2",
        None => triple.names_any(&["musl", "openbsd", "freebsd"]),
    };
    let (stack_pointer, link) = if is_64_bit { ("x1", "lr8") } else { ("r1", "lr") };
    Convention {
        is_big_endian,
        stack_pointer: reg(stack_pointer),
        return_address: reg(link).map_or(ReturnAddress::None, ReturnAddress::Register),
        float_mode: Vec::from_iter(reg("rm").map(|reg| (reg, 0))),
        zero_registers: ["zero", "zero8"].into_iter().filter_map(reg).collect(),
        // A function that addresses by the PC tells the linker if it overwrites the TOC pointer.
        // An indirect call reloads it, from a place that the MIR does not name, and so does `longjmp`.
        unpreserved: Vec::from_iter(reg("x2").filter(|&toc| {
            let writes = |inst: Inst| function[inst].defs().any(|def| def.reg == toc.into());
            function.subtarget.has_feature("pcrelative-memops")
                || (function.all_insts().any(|it| function.is(it, OpcodeTrait::Call))
                    && function.all_insts().any(writes))
        })),
        restored_by_linker: reg("x2"),
        stack_alignment: 16,
        // The linkage area, where a callee saves the link and condition registers.
        callee_area: match (is_64_bit, is_big_endian) {
            (false, _) => 8,
            (true, true) if !is_elf_v2 => 48,
            (true, _) => 32,
        },
        // The rest holds the caller's back chain and its TOC pointer.
        save_area: Some(match is_64_bit {
            true => 8..24,
            false if triple.text.contains("aix") => 4..12,
            false => 4..8,
        }),
        red_zone: Some(match is_64_bit {
            true => 288,
            false if triple.text.contains("aix") => 220,
            false => 0,
        }),
        globals: Vec::from_iter(reg("x13").filter(|_| is_64_bit)),
        extends_arguments: true,
        copies_whole_register: true,
        swaps_vector_halves: true,
        ..Convention::new(if is_64_bit { 64 } else { 32 })
    }
}

/// Of a general-purpose register.
fn width(m: &Context) -> u32 {
    m.convention.pointer_bits
}

fn gpr(m: &Context, position: usize) -> Value {
    m.value(position, width(m))
}

/// `(RA|0)`: register 0 stands for the number 0.
fn base(m: &Context, position: usize) -> Value {
    if matches!(m.reg_name(position), "r0" | "x0") {
        constant(0, width(m))
    } else {
        gpr(m, position)
    }
}

/// `address@l`
fn low_half(address: Value) -> Value {
    address.low(16).sext(address.bits())
}

/// `address@ha << 16`, written so that adding the low half plainly gives the address.
fn high_half(address: Value) -> Value {
    address - low_half(address)
}

/// A signed 16-bit immediate, or the low half of an address.
fn signed(m: &Context, position: usize) -> Value {
    match m.target_flags(position) {
        "ppc-lo" | "ppc-toc-lo" => low_half(m.address(position)),
        _ if m.names_stack_object() => m.value(position, width(m)),
        _ => m.value(position, 16).sext(width(m)),
    }
}

/// The 34-bit immediate of a prefixed instruction.
fn prefixed(m: &Context, position: usize) -> Value {
    m.value(position, 34).sext(width(m))
}

/// The address that a symbol's offset from the PC leads to.
fn pc_relative(m: &Context, position: usize) -> Value {
    match m.target_flags(position) {
        "ppc-pcrel" => m.address(position),
        "ppc-got-pcrel" => m.got_entry(position),
        _ => m.unsupported(),
    }
}

/// Gives an instruction and its record form, which also compares the result with 0.
fn add_with_record(
    table: &mut Meanings,
    names: &str,
    result: impl Fn(&Context) -> Value + Copy + Send + Sync + 'static,
) {
    table.add(names, move |m| m.set(0, result(m)));
    let records = Vec::from_iter(names.split(' ').map(|name| format!("{name}_rec")));
    table.add(records.join(" "), move |m| {
        let result = result(m);
        m.set(0, result);
        condition::record(m, result);
    });
}

/// Where the carry is in `XER`, which is what a copy of `$carry` moves.
const CARRY_BIT: u32 = 29;

fn carry(m: &Context) -> Value {
    m.field("carry", CARRY_BIT, 1)
}

fn set_carry(m: &Context, carry: Value) {
    m.set("carry", constant(0, 32).insert(CARRY_BIT, carry));
}
