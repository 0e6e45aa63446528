//! Loads, stores and atomics. The memory operand gives their width.

use super::types::{Type, boolean, poison_if, set, whole};
use crate::isa::ieee::unrounded;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, LOCAL_BASE, PRIVATE_BASE, Value, constant};
use crate::mir::Operand;

/// A longer `G_MEMCPY` or `G_MEMSET`, like one whose length varies, has no meaning.
const MAX_BLOCK_BYTES: u128 = 1024;

type Extend = fn(Value, u32) -> Value;
type Update = fn(&Context, Value, Value) -> Value;

const LOADS: [(&str, Extend); 3] =
    [("LOAD", Value::any_ext), ("SEXTLOAD", Value::sext), ("ZEXTLOAD", Value::zext)];

const ATOMICS: [(&str, Update); 15] = [
    ("XCHG", |_, _, data| data),
    ("ADD", |_, old, data| old + data),
    ("SUB", |_, old, data| old - data),
    ("AND", |_, old, data| old & data),
    ("NAND", |_, old, data| !(old & data)),
    ("OR", |_, old, data| old | data),
    ("XOR", |_, old, data| old ^ data),
    ("MIN", |_, old, data| old.min(data, true)),
    ("MAX", |_, old, data| old.max(data, true)),
    ("UMIN", |_, old, data| old.min(data, false)),
    ("UMAX", |_, old, data| old.max(data, false)),
    ("UINC_WRAP", |_, old, data| old.ult(data).select(old + 1, constant(0, old.bits()))),
    ("UDEC_WRAP", |_, old, data| (old.eq(0) | data.ult(old)).select(data, old - 1)),
    ("FADD", |m, old, data| float(m, Float::Add, old, data)),
    ("FSUB", |m, old, data| float(m, Float::Sub, old, data)),
];

pub fn define(table: &mut Meanings) {
    for (name, extend) in LOADS {
        table.add(format!("G_{name}"), move |m| set_loaded(m, load(m, address(m, 1), 0), extend));
        table.add(format!("G_INDEXED_{name}"), move |m| {
            set_loaded(m, load(m, indexed(m, 1), 0), extend);
        });
    }
    table.add("G_STORE", |m| store(m, address(m, 1), 0, whole(m, 0)));
    table.add("G_INDEXED_STORE", |m| store(m, indexed(m, 0), 1, whole(m, 1)));
    for (name, update) in ATOMICS {
        table.add(format!("G_ATOMICRMW_{name}"), move |m| {
            let old = load(m, address(m, 1), 0);
            store(m, address(m, 1), 0, update(m, old, m.value(2, old.bits())));
            set_loaded(m, old, Value::any_ext);
        });
    }
    for (name, pointer) in [("G_ATOMIC_CMPXCHG", 1), ("G_ATOMIC_CMPXCHG_WITH_SUCCESS", 2)] {
        table.add(name, move |m| {
            let old = load(m, address(m, pointer), 0);
            let is_equal = old.eq(m.value(pointer + 1, old.bits()));
            m.when(is_equal, || store(m, address(m, pointer), 0, whole(m, pointer + 2)));
            set_loaded(m, old, Value::any_ext);
            if pointer == 2 {
                set(m, 1, boolean(m, 1, is_equal));
            }
        });
    }
    table.add("G_FENCE", |m| m.side_effect("G_FENCE", &[m.value(0, 8), m.value(1, 8)]));
    table.add("G_PREFETCH", |_| {});
    table.add("G_MEMMOVE", |m| fill(m, 2, |bits| m.load(address(m, 1), bits)));
    table.add("G_MEMCPY{,_INLINE}", |m| {
        fill(m, 2, |bits| {
            // Its buffers are one and the same, or apart.
            let (distance, reach) = (address(m, 0) - address(m, 1), i64::from(bits / 8) - 1);
            m.trap_if(
                distance.ne(0) & (distance + reach).ult(constant(2 * reach + 1, distance.bits())),
            );
            m.load(address(m, 1), bits)
        })
    });
    table.add("G_MEMSET", |m| fill(m, 2, |bits| m.value(1, 8).splat(bits)));
    table.add("G_BZERO", |m| fill(m, 1, |bits| constant(0, bits)));
}

fn float(m: &Context, operation: Float, old: Value, data: Value) -> Value {
    let each = |a: Value, b| unrounded(m, operation, &[a, b], a.bits());
    old.zip_lanes(data, Type::of(m, 0).element_bits, each)
}

/// The first element of a vector is at the lowest address in either byte order.
pub fn in_memory_order(m: &Context, value: Value, of: Type) -> Value {
    if m.convention.is_big_endian && of.count > 1 { value.reverse(of.element_bits) } else { value }
}

fn address(m: &Context, position: usize) -> Value {
    let pointer = whole(m, position);
    match (m.convention.wave, Type::of(m, position).address_space) {
        (_, 0) | (Some(_), 1 | 4) => pointer,
        (Some(_), 3) => pointer.concat(constant(LOCAL_BASE >> 32, 32)),
        (Some(_), 5) => pointer.concat(constant(PRIVATE_BASE >> 32, 32)),
        _ => m.unsupported(),
    }
}

/// Writes the moved pointer to `result`, and gives the address of the access.
fn indexed(m: &Context, result: usize) -> Value {
    let base = address(m, 2);
    let moved = base + whole(m, 3).sext(base.bits());
    set(m, result, moved);
    if m.imm(4) != 0 { moved } else { base }
}

/// How many bits of the register at `position` are in memory. A vector is there whole.
fn memory_bits(m: &Context, position: usize) -> u32 {
    let of = Type::of(m, position);
    let text = m.instruction.memory.first().and_then(|it| it.value_type.as_deref());
    let bits = text.and_then(|text| Type::parse(m, text)).map(Type::bits);
    let fits = |&bits: &u32| bits == of.bits() || bits < of.bits() && of.count == 1;
    bits.filter(fits).unwrap_or_else(|| m.unsupported().bits())
}

fn load(m: &Context, address: Value, position: usize) -> Value {
    let bits = memory_bits(m, position);
    let value = m.when(m.is_on(), || m.load(address, bits.next_multiple_of(8)));
    // What is no whole number of bytes must have been stored as such.
    let value = match value.bits() - bits {
        0 => value,
        padding => poison_if(value.high(padding).ne(0), value.low(bits)),
    };
    in_memory_order(m, value, Type::of(m, position))
}

fn set_loaded(m: &Context, value: Value, extend: Extend) {
    set(m, 0, extend(value, Type::of(m, 0).bits()));
}

fn store(m: &Context, address: Value, position: usize, value: Value) {
    let bits = memory_bits(m, position);
    let value = in_memory_order(m, value.low(bits), Type::of(m, position));
    m.when(m.is_on(), || m.store(address, value.zext(bits.next_multiple_of(8))));
}

/// Stores as many bytes as the constant at `position` says.
fn fill(m: &Context, position: usize, contents: impl Fn(u32) -> Value) {
    let length = || {
        let def = &m.function[m.function.only_def(m.instruction.reg(position)?.reg.virt()?)?];
        let Operand::Symbol(number) = def.operands.get(1)? else { return None };
        let length = number.text.split_once(' ')?.1.parse::<u128>().ok()?;
        (def.name(m.target()) == "G_CONSTANT" && length <= MAX_BLOCK_BYTES).then_some(length as u32)
    };
    match length() {
        Some(0) => {}
        Some(length) => m.when(m.is_on(), || m.store(address(m, 0), contents(8 * length))),
        None => _ = m.unsupported(),
    }
}
