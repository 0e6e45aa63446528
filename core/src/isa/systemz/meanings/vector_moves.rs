//! Vector constants, moves of elements, and permutations.

use super::bits::select_range;
use super::operands::{based, count, indexed};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};

/// The suffixes that name an element, with its width.
pub const ELEMENTS: [(&str, u32); 5] = [("B", 8), ("H", 16), ("F", 32), ("G", 64), ("Q", 128)];

pub fn v(m: &Context, position: usize) -> Value {
    m.value(position, 128)
}

/// Where the element that an immediate names starts. Element 0 is the highest.
fn start(m: &Context, lane: u32, element: i64) -> u32 {
    match u32::try_from(element) {
        Ok(element) if element < 128 / lane => 128 - (element + 1) * lane,
        _ => m.unsupported().bits() - 1,
    }
}

pub fn define(table: &mut Meanings) {
    table.add("VZERO", |m| m.set(0, constant(0, 128)));
    table.add("VONE", |m| m.set(0, constant(-1, 128)));
    table.add("VGBM", |m| m.set(0, m.value(1, 16).map_lanes(1, |bit| bit.sext(8))));
    table.add("VLVGP", |m| m.set(0, m.value(2, 64).concat(m.value(1, 64))));
    table.add("VLVGP32", |m| m.set(0, Value::join([2, 1].map(|it| m.value(it, 32).any_ext(64)))));
    table.add("VLLEZLF", |m| m.set(0, constant(0, 96).concat(m.load(indexed(m, 1), 32))));
    table.add("VLLEBRZE", |m| {
        m.set(0, constant(0, 96).concat(m.load(indexed(m, 1), 32).reverse(8)))
    });
    for (size, lane) in ELEMENTS {
        define_elements(table, size, lane);
        define_memory(table, size, lane);
    }
    let bytes = |m: &Context, last: usize| {
        let last = m.value(last, 32);
        (0..16).rev().map(move |offset| (offset, !last.ult(offset)))
    };
    table.add("VLL", move |m| {
        let loaded = bytes(m, 1).map(|(offset, is_used)| {
            is_used.select(m.when(is_used, || m.load(based(m, 2) + offset, 8)), constant(0, 8))
        });
        m.set(0, Value::join(loaded));
    });
    table.add("VSTL", move |m| {
        for ((offset, is_used), byte) in bytes(m, 1).zip(v(m, 0).lanes(8)) {
            m.when(is_used, || m.store(based(m, 2) + offset, byte));
        }
    });
    define_permutations(table);
}

fn define_elements(table: &mut Meanings, size: &str, lane: u32) {
    table.add(format!("VREPI{size}"), move |m| m.set(0, m.value(1, 16).sext(lane).splat(128)));
    table.add(format!("VREP{size}"), move |m| {
        m.set(0, m.field(1, start(m, lane, m.imm(2)), lane).splat(128));
    });
    table.add(format!("VGM{size}"), move |m| {
        m.set(
            0,
            select_range(constant(0, lane), constant(-1, lane), m.imm(1), m.imm(2)).splat(128),
        );
    });
    table.add(format!("VLEI{size}"), move |m| {
        m.set(0, v(m, 1).insert(start(m, lane, m.imm(3)), m.value(2, 16).sext(lane)));
    });
    let elements = i64::from(128 / lane);
    table.add(format!("VLGV{size}"), move |m| {
        let (index, reversed) = (count(m, 2, 12), v(m, 1).reverse(lane));
        let element = reversed.element(lane, index);
        m.set(0, index.ult(elements).select(element, undefined(lane)).zext(64));
    });
    table.add(format!("VLVG{size}"), move |m| {
        let (index, new) = (count(m, 3, 12), m.value(2, lane));
        let old = v(m, 1).lanes(lane).zip((0..elements).rev());
        let inserted = Value::join(old.map(|(old, at)| index.eq(at).select(new, old)));
        m.set(0, index.ult(elements).select(inserted, undefined(128)));
    });
    for (stem, offset) in [("VMRL", 0), ("VMRH", 64)] {
        table.add(format!("{stem}{size}"), move |m| {
            m.set(0, m.field(2, offset, 64).zip_lanes(m.field(1, offset, 64), lane, Value::concat));
        });
    }
}

fn define_memory(table: &mut Meanings, size: &str, lane: u32) {
    for (reversed, unit) in [("", lane), ("BR", 8)] {
        let load = move |m: &Context, position| m.load(indexed(m, position), lane).reverse(unit);
        table.add(format!("VL{reversed}REP{size}"), move |m| m.set(0, load(m, 1).splat(128)));
        table.add(format!("VLLE{reversed}Z{size}"), move |m| {
            m.set(0, constant(0, 128).insert(64, load(m, 1)));
        });
        table.add(format!("VLE{reversed}{size}"), move |m| {
            m.set(0, v(m, 1).insert(start(m, lane, m.imm(5)), load(m, 2)));
        });
        table.add(format!("VSTE{reversed}{size}"), move |m| {
            m.store(indexed(m, 1), m.field(0, start(m, lane, m.imm(4)), lane).reverse(unit));
        });
    }
    type Order = fn(Value, u32) -> Value;
    let orders: [(&str, Order); 2] =
        [("BR", |it, lane| it.map_lanes(lane, |it| it.reverse(8))), ("ER", Value::reverse)];
    for (letters, order) in orders {
        table.add(format!("VL{letters}{size}"), move |m| {
            m.set(0, order(m.load(indexed(m, 1), 128), lane))
        });
        table.add(format!("VST{letters}{size}"), move |m| {
            m.store(indexed(m, 1), order(v(m, 0), lane))
        });
    }
    table.add(format!("VGE{size}"), move |m| {
        let at = start(m, lane, m.imm(5));
        m.set(0, v(m, 1).insert(at, m.load(based(m, 2) + m.field(4, at, lane).zext(64), lane)));
    });
    table.add(format!("VSCE{size}"), move |m| {
        let at = start(m, lane, m.imm(4));
        m.store(based(m, 1) + m.field(3, at, lane).zext(64), m.field(0, at, lane));
    });
}

/// The two sources side by side, with the first on the left.
pub fn both(m: &Context) -> Value {
    v(m, 2).concat(v(m, 1))
}

fn define_permutations(table: &mut Meanings) {
    table.add("VPERM", |m| {
        let bytes = both(m).reverse(8);
        m.set(0, v(m, 3).map_lanes(8, |index| bytes.element(8, index.low(5))));
    });
    table.add("VPDI", |m| {
        let half =
            |position, bit: i64| m.field(position, if m.imm(3) & bit == 0 { 64 } else { 0 }, 64);
        m.set(0, half(2, 1).concat(half(1, 4)));
    });
    table.add("VSLDB", |m| m.set(0, (both(m) << (8 * (m.imm(3) & 15))).high(128)));
    table.add("VSLD", |m| m.set(0, (both(m) << (m.imm(3) & 7)).high(128)));
    table.add("VSRD", |m| m.set(0, (both(m) >> (m.imm(3) & 7)).low(128)));
    let whole_bytes = |m: &Context| constant(0, 3).concat(m.field(2, 67, 4));
    table.add("VSLB", move |m| m.set(0, v(m, 1) << whole_bytes(m)));
    table.add("VSRLB", move |m| m.set(0, v(m, 1) >> whole_bytes(m)));
    table.add("VSRAB", move |m| m.set(0, v(m, 1).ashr(whole_bytes(m))));
    // Each byte has its own count, and takes in bits of its neighbour.
    table.add("VSL", |m| {
        let padded = constant(0, 8).concat(v(m, 1));
        let byte = |at| (padded.slice(at, 16) << m.field(2, at, 3)).high(8);
        m.set(0, Value::join((0..128).step_by(8).map(byte)));
    });
    for (name, is_signed) in [("VSRL", false), ("VSRA", true)] {
        table.add(name, move |m| {
            let padded = v(m, 1).extend(136, is_signed);
            let byte = |at| (padded.slice(at, 16) >> m.field(2, at, 3)).low(8);
            m.set(0, Value::join((0..128).step_by(8).map(byte)));
        });
    }
}
