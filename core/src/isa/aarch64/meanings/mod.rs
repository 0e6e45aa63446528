//! What AArch64's instructions compute.

mod conditions;
mod control;
mod float;
mod generic;
mod integer;
mod memory;
mod scalable;
mod structures;
mod vector;
mod vector_moves;

use crate::isa::arm_shared::flags::{self, Flags};

use crate::isa::families;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Convention, Place, ReturnAddress, Value, constant};
use crate::mir::Function;
use crate::targets::{OpcodeTrait, PhysReg};

/// How many times 128 bits an SVE vector has in a run.
const SCALE: u32 = 2;

/// The letter of an integer register, and its width.
const INTEGER_SIZES: [(char, u32); 2] = [('W', 32), ('X', 64)];

pub fn define(table: &mut Meanings) {
    conditions::define(&mut table.conditions);
    integer::define(table);
    control::define(table);
    memory::define(table);
    structures::define(table);
    float::define(table);
    vector_moves::define(table);
    vector::define(table);
    scalable::define(table);
    generic::define(table);
}

/// Whether an argument or the result is a scalable vector or a predicate.
fn passes_vectors(function: &Function) -> bool {
    let live_ins =
        function.entry().into_iter().flat_map(|it| &function[it].live_ins).map(|it| it.reg);
    let returns = function.all_insts().filter(|&it| function.is(it, OpcodeTrait::Return));
    let results = returns.flat_map(|it| function[it].uses()).filter_map(|it| it.reg.phys());
    let is_argument = |reg| {
        matches!(
            function.target().reg_name(reg).as_bytes(),
            [b'z', b'0'..=b'7'] | [b'p', b'0'..=b'3']
        )
    };
    function.ir.has_keyword("vscale")
        || function.ir.attribute("aarch64.svcount").is_some()
        || live_ins.chain(results).any(is_argument)
}

fn scalable_callee_saved(function: &Function) -> Vec<PhysReg> {
    let names = (8..24).map(|it| format!("z{it}")).chain((4..16).map(|it| format!("p{it}")));
    names.filter_map(|name| function.target().reg_named(&name)).collect()
}

pub fn convention(function: &Function) -> Convention {
    let reg = |name| function.target().reg_named(name);
    let machine = function.subtarget.triple.text.split('-').next().unwrap_or_default();
    Convention {
        is_big_endian: machine.ends_with("_be"),
        stack_pointer: reg("sp"),
        return_address: reg("lr").map_or(ReturnAddress::None, ReturnAddress::Register),
        float_mode: Vec::from_iter(reg("fpcr").map(|reg| (reg, 0))),
        initial: Vec::from_iter(reg("vg").map(|reg| (reg, u64::from(2 * SCALE)))),
        call_frame_destroy: families::members(function.target(), "ADJCALLSTACKUP").collect(),
        also_saved: if passes_vectors(function) {
            scalable_callee_saved(function)
        } else {
            Vec::new()
        },
        vector_length: reg("vg"),
        zero_registers: ["wzr", "xzr"].into_iter().filter_map(reg).collect(),
        scale: |target, reg| match target.reg_name(reg).as_bytes() {
            [b'z' | b'p', b'0'..=b'9', ..] | [b'p', b'n', b'0'..=b'9', ..] => SCALE,
            _ => 1,
        },
        red_zone: Some(if function.subtarget.triple.is_darwin() { 128 } else { 0 }),
        globals: Vec::from_iter(reg("x18").filter(|&it| function.is_reserved(it))),
        ..Convention::new(64)
    }
}

fn x(m: &Context, position: usize) -> Value {
    m.value(position, 64)
}

/// A write of a W register clears the rest of its X.
fn set_integer(m: &Context, position: usize, value: Value) {
    m.set(position, value.zext(64));
}

/// A write of a B, H, S, D or Q register clears the rest of its Z.
fn set_vector(m: &Context, place: impl Place, value: Value) {
    m.set(place, value.zext(128 * SCALE));
}

fn nzcv(m: &Context) -> Flags {
    Flags::read(m, "nzcv")
}

fn set_nzcv(m: &Context, flags: Flags) {
    m.set("nzcv", constant(0, flags::OFFSET).concat(flags.packed()));
}

fn condition(m: &Context, position: usize) -> Value {
    nzcv(m).hold(m.imm_within(position, 0..=15))
}

/// For CCMP and its kin, whose last operands are the flags to set otherwise, and the condition.
fn set_nzcv_conditionally(m: &Context, compared: Flags) {
    let otherwise = Flags::unpack(constant(m.imm_within(2, 0..=15), 4));
    set_nzcv(m, compared.or_else(condition(m, 3), otherwise));
}

/// What the linker puts in place of a symbol. The page is the address less its low bits, so that
/// the two halves plainly add up.
fn relocated(m: &Context, position: usize) -> Value {
    let flags = m.target_flags(position).split(',').map(str::trim);
    let flags = Vec::from_iter(flags.filter(|&flag| flag != "aarch64-nc"));
    let (part, address) = match flags[..] {
        [part] if !part.is_empty() => (part, m.address(position)),
        [part, "aarch64-got"] => (part, m.got_entry(position)),
        _ => return x(m, position),
    };
    match part {
        "aarch64-page" => address - address.low(12).zext(64),
        "aarch64-pageoff" => address.low(12).zext(64),
        "aarch64-g0" => address.low(16).zext(64),
        "aarch64-g1" => address.slice(16, 16).zext(64),
        "aarch64-g2" => address.slice(32, 16).zext(64),
        "aarch64-g3" => address.high(16).zext(64),
        _ => x(m, position),
    }
}

/// The arrangement in a name such as `ADDv4i32` or `LD2Twov8h`.
#[derive(Clone, Copy)]
struct Shape {
    /// Of the whole vector.
    total: u32,
    /// Of a lane.
    bits: u32,
}

impl Shape {
    fn of(name: &str) -> Option<Self> {
        fn number(text: &str) -> Option<(u32, &str)> {
            let end = text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len());
            Some((text[..end].parse().ok()?, &text[end..]))
        }
        let (lanes, rest) = number(name.split_once('v')?.1)?;
        let bits = match rest.split_at_checked(1)? {
            ("i" | "f", rest) => number(rest)?.0,
            ("b", _) => 8,
            ("h", _) => 16,
            ("s", _) => 32,
            ("d", _) => 64,
            _ => return None,
        };
        Some(Self { total: lanes * bits, bits })
    }
}
