//! Loads and stores of every kind of register, and spills.

use super::condition::{bit, nibble, set_nibble};
use super::float::{scalar, set_scalar, to_double, to_single};
use super::vector::{set_vector, vector};
use super::{base, gpr, pc_relative, prefixed, signed, width};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};

/// Of two operands, from this position on.
type Address = fn(&Context, usize) -> Value;

const DISPLACED: Address = |m, at| base(m, at + 1) + signed(m, at);
const INDEXED: Address = |m, at| base(m, at) + gpr(m, at + 1);
const PREFIXED: Address = |m, at| base(m, at + 1) + prefixed(m, at);

/// What comes before and after the stem, the address, and whether the base gets the address.
const FORMS: [(&str, &str, Address, bool); 6] = [
    ("", "{,8,_32}", DISPLACED, false),
    ("", "X{,8,_32}", INDEXED, false),
    ("", "U{,8}", DISPLACED, true),
    ("", "UX{,8}", INDEXED, true),
    ("P", "{,8}", PREFIXED, false),
    ("P", "{,8}pc", |m, at| base(m, at + 1) + pc_relative(m, at), false),
];

/// Sets operand 0 from what is at the address.
type Load = fn(&Context, Value);
/// What goes to memory for this operand.
type Store = fn(&Context, usize) -> Value;

const LOAD_SINGLE: Load = |m, at| set_scalar(m, to_double(m.load(at, 32)));
const LOAD_DOUBLE: Load = |m, at| set_scalar(m, m.load(at, 64));
const STORE_SINGLE: Store = |m, it| to_single(scalar(m, it));

/// Stems that come in all of [`FORMS`].
const LOADS: &[(&str, Load)] = &[
    ("LBZ", |m, at| m.set(0, m.load(at, 8).zext(width(m)))),
    ("LHZ", |m, at| m.set(0, m.load(at, 16).zext(width(m)))),
    ("LHA", |m, at| m.set(0, m.load(at, 16).sext(width(m)))),
    ("LWZ", |m, at| m.set(0, m.load(at, 32).zext(width(m)))),
    ("LWA", |m, at| m.set(0, m.load(at, 32).sext(width(m)))),
    ("LD", |m, at| m.set(0, m.load(at, 64))),
    ("LHBR", |m, at| m.set(0, m.load(at, 16).reverse(8).zext(width(m)))),
    ("LWBR", |m, at| m.set(0, m.load(at, 32).reverse(8).zext(width(m)))),
    ("LDBR", |m, at| m.set(0, m.load(at, 64).reverse(8))),
    ("{LFS,LXSSP}", LOAD_SINGLE),
    ("{LFD,LXSD}", LOAD_DOUBLE),
    ("{LF,LXS,L}IWA", |m, at| set_scalar(m, m.load(at, 32).sext(64))),
    ("{LF,LXS,L}IWZ", |m, at| set_scalar(m, m.load(at, 32).zext(64))),
    ("LXSIBZ", |m, at| set_scalar(m, m.load(at, 8).zext(64))),
    ("LXSIHZ", |m, at| set_scalar(m, m.load(at, 16).zext(64))),
    ("LXV", |m, at| set_vector(m, m.load(at, 128))),
    ("LXVD2", |m, at| set_vector(m, in_element_order(m, m.load(at, 128), 64))),
    ("LXVW4", |m, at| set_vector(m, in_element_order(m, m.load(at, 128), 32))),
    ("LXVH8", |m, at| set_vector(m, in_element_order(m, m.load(at, 128), 16))),
    ("LXVB16", |m, at| set_vector(m, in_element_order(m, m.load(at, 128), 8))),
    ("LXVDS", |m, at| set_vector(m, m.load(at, 64).splat(128))),
    ("LXVWS", |m, at| set_vector(m, m.load(at, 32).splat(128))),
    ("LXVRB", |m, at| set_vector(m, m.load(at, 8).zext(128))),
    ("LXVRH", |m, at| set_vector(m, m.load(at, 16).zext(128))),
    ("LXVRW", |m, at| set_vector(m, m.load(at, 32).zext(128))),
    ("LXVRD", |m, at| set_vector(m, m.load(at, 64).zext(128))),
];

const STORES: &[(&str, Store)] = &[
    ("{STB,STXSIB}", |m, it| m.value(it, 8)),
    ("{STH,STXSIH}", |m, it| m.value(it, 16)),
    ("{STW,STFIW,STXSIW,STIW}", |m, it| m.value(it, 32)),
    ("{STD,STFD,STXSD}", |m, it| m.value(it, 64)),
    ("STHBR", |m, it| m.value(it, 16).reverse(8)),
    ("STWBR", |m, it| m.value(it, 32).reverse(8)),
    ("STDBR", |m, it| m.value(it, 64).reverse(8)),
    ("{STFS,STXSSP}", STORE_SINGLE),
    ("STXV", vector),
    ("STXVD2", |m, it| in_element_order(m, vector(m, it), 64)),
    ("STXVW4", |m, it| in_element_order(m, vector(m, it), 32)),
    ("STXVH8", |m, it| in_element_order(m, vector(m, it), 16)),
    ("STXVB16", |m, it| in_element_order(m, vector(m, it), 8)),
    ("STXVRB", |m, it| vector(m, it).low(8)),
    ("STXVRH", |m, it| vector(m, it).low(16)),
    ("STXVRW", |m, it| vector(m, it).low(32)),
    ("STXVRD", |m, it| vector(m, it).low(64)),
];

/// Pseudos: the load, the store, and their meanings.
const PSEUDOS: [(&str, &str, Address, Load, Store); 6] = [
    ("DFLOADf32", "DFSTOREf32", DISPLACED, LOAD_SINGLE, STORE_SINGLE),
    ("XFLOADf32", "XFSTOREf32", INDEXED, LOAD_SINGLE, STORE_SINGLE),
    ("DFLOADf64", "DFSTOREf64", DISPLACED, LOAD_DOUBLE, scalar),
    ("XFLOADf64", "XFSTOREf64", INDEXED, LOAD_DOUBLE, scalar),
    (
        "RESTORE_CR",
        "SPILL_CR",
        DISPLACED,
        |m, at| set_nibble(m, 0, m.load(at, 32).high(4)),
        |m, it| undefined(28).concat(nibble(m, it)),
    ),
    (
        "RESTORE_CRBIT",
        "SPILL_CRBIT",
        DISPLACED,
        |m, at| m.set(0, m.load(at, 32).sign()),
        |m, it| undefined(31).concat(bit(m, it)),
    ),
];

/// The DS and DQ forms: the position of the displacement, and what it is a multiple of.
const SCALED: [(&str, usize, u32); 3] = [
    ("LD STD LWA{,_32} {L,ST}XS{D,SP} DF{LOAD,STORE}f{32,64} SPILLTOVSR_{LD,ST}", 1, 4),
    ("LDU STDU", 2, 4),
    ("LXV STXV", 1, 16),
];

/// Element 0, the most significant, has the lowest address in either byte order.
fn in_element_order(m: &Context, value: Value, bits: u32) -> Value {
    if m.convention.is_big_endian { value } else { value.reverse(bits) }
}

/// AltiVec drops the low bits of an address.
fn aligned(m: &Context, bytes: i64) -> Value {
    let is_start = m.is_aligned_object(2, bytes as u64) && base(m, 1).as_constant() == Some(0);
    if is_start { INDEXED(m, 1) } else { INDEXED(m, 1) & -bytes }
}

pub fn define(table: &mut Meanings) {
    for (prefix, suffix, address, updates) in FORMS {
        let first = usize::from(updates);
        for &(stem, load) in LOADS {
            table.add(format!("{prefix}{stem}{suffix}"), move |m| {
                let address = address(m, first + 1);
                load(m, address);
                if updates {
                    m.set(1, address);
                }
            });
        }
        for &(stem, value) in STORES {
            table.add(format!("{prefix}{stem}{suffix}"), move |m| {
                let address = address(m, first + 1);
                m.store(address, value(m, first));
                if updates {
                    m.set(0, address);
                }
            });
        }
    }
    for (loading, storing, address, load, value) in PSEUDOS {
        table.add(loading, move |m| load(m, address(m, 1)));
        table.add(storing, move |m| m.store(address(m, 1), value(m, 0)));
    }
    table.add("SPILLTOVSR_LD", |m| LOAD_DOUBLE(m, DISPLACED(m, 1)));
    table.add("SPILLTOVSR_LDX", |m| LOAD_DOUBLE(m, INDEXED(m, 1)));
    table.add("SPILLTOVSR_ST", |m| m.store(DISPLACED(m, 1), m.value(0, 64)));
    table.add("SPILLTOVSR_STX", |m| m.store(INDEXED(m, 1), m.value(0, 64)));
    table.add("STXSIBXv", |m| m.store(INDEXED(m, 1), m.value(0, 8)));
    table.add("STXSIHXv", |m| m.store(INDEXED(m, 1), m.value(0, 16)));
    table.add("LVX{,L}", |m| set_vector(m, m.load(aligned(m, 16), 128)));
    table.add("STVX{,L}", |m| m.store(aligned(m, 16), vector(m, 0)));
    for (size, bits) in [("B", 8_u32), ("H", 16), ("W", 32)] {
        // Which element, counted from the least significant.
        let lane = move |m: &Context| {
            let index = INDEXED(m, 1).low(4).high(7 - bits.ilog2());
            if m.convention.is_big_endian { !index } else { index }
        };
        table.add(format!("LVE{size}X"), move |m| {
            let (value, lane) = (m.load(aligned(m, (bits / 8).into()), bits), lane(m));
            let element = |at| lane.eq(i64::from(at)).select(value, undefined(bits));
            set_vector(m, Value::join((0..128 / bits).map(element)));
        });
        table.add(format!("STVE{size}X"), move |m| {
            m.store(aligned(m, (bits / 8).into()), vector(m, 0).element(bits, lane(m)));
        });
    }
    for (name, is_left) in [("LVSL", true), ("LVSR", false)] {
        table.add(name, move |m| {
            let shift = INDEXED(m, 1).low(4).zext(8);
            let first = if is_left { shift } else { constant(16, 8) - shift };
            set_vector(m, Value::join((0..16).rev().map(|index| first + index)));
        });
    }
    for (names, position, bytes) in SCALED {
        table.require(names, move |m| {
            if !m.is_stack_object(position + 1) {
                m.require_multiple(position, bytes);
            }
        });
    }
}
