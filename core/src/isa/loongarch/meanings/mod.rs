//! What LoongArch's scalar instructions compute. LSX, LASX and LBT have no meanings.

mod control;
mod float;
mod integer;
mod memory;

use crate::isa::conditions::Quirk;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value};

pub fn define(table: &mut Meanings) {
    integer::define(table);
    memory::define(table);
    control::define(table);
    float::define(table);
    table.require("ADDI_{W,D} SLT{,U}I {,F}{LD,ST}_*", |m| m.require_within(2, -2048..2048));
    table.require("{AND,OR,XOR}I", |m| m.require_within(2, 0..4096));
    table.require("ADDU16I_D {LD,ST}PTR_*", |m| m.require_within(2, -1 << 15..1 << 15));
    table.require("ALSL_*", |m| m.require_within(3, 1..5));
    table.require("PseudoBRIND PseudoJIRL_*", |m| {
        m.require_within(1, -1 << 17..1 << 17);
        m.require_multiple(1, 4);
    });
    table.conditions.add_quirk(Quirk::Atomic, "LL{,ACQ}_{W,D} AM*");
    table.conditions.add_mode(
        "MOVGR2FCSR WRFCSR",
        "F*",
        "The floating-point instructions before or after a write of `$fcsr` have changed.",
    );
}

fn grlen(m: &Context) -> u32 {
    m.convention.pointer_bits
}

/// A register, an immediate or the low part of an address, as wide as an integer register.
fn r(m: &Context, position: usize) -> Value {
    match relocation(m, position) {
        "loongarch-pcrel-lo" => low_part(m.address(position)),
        "loongarch-got-pc-lo" => low_part(m.got_entry(position)),
        _ => m.value(position, grlen(m)),
    }
}

/// The target flag, without the one that lets the linker relax it.
fn relocation<'a>(m: &Context<'a>, position: usize) -> &'a str {
    m.target_flags(position).split(',').next().unwrap_or_default()
}

/// `%pc_lo12(address)`
fn low_part(address: Value) -> Value {
    address.low(12).sext(address.bits())
}

/// Writes the result, with a word sign-extended.
fn set_extended(m: &Context, value: Value) {
    m.set(0, value.sext(grlen(m)));
}
