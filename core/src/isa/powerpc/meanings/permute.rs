//! Vector instructions that only move bits: splats, merges, packs, permutes, inserts and extracts.

use super::float::{scalar, set_scalar, to_double};
use super::vector::{SIZES, set_vector, vector};
use super::{base, width};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};

/// As the manual numbers them, from the most significant.
fn elements(value: Value, bits: u32) -> Vec<Value> {
    value.lanes(bits).rev().collect()
}

fn set_elements(m: &Context, elements: impl DoubleEndedIterator<Item = Value>) {
    set_vector(m, Value::join(elements.rev()));
}

/// Two operands side by side, the first more significant.
fn pair(m: &Context, first: usize, second: usize) -> Value {
    vector(m, second).concat(vector(m, first))
}

/// The immediate, cut to its field.
fn field(m: &Context, position: usize, limit: u32) -> u32 {
    m.imm(position) as u32 % limit
}

/// The offset of `bits` bits that start at the byte which an immediate names.
fn offset_of_byte(m: &Context, position: usize, bits: u32) -> u32 {
    (128 - bits).wrapping_sub(8 * field(m, position, 16))
}

pub fn define(table: &mut Meanings) {
    table.add("V_SET0{,B,H} XXLXOR{,dp,sp}z", |m| m.set(0, constant(0, 128)));
    table.add("V_SETALLONES{,B,H} XXLEQVOnes", |m| m.set(0, constant(-1, 128)));
    table.add("XXSPLTIB", |m| m.set(0, m.value(1, 8).splat(128)));
    table.add("XXSPLTIW MTVSRWS", |m| m.set(0, m.value(1, 32).splat(128)));
    table.add("XXSPLTIDP", |m| m.set(0, to_double(m.value(1, 32)).splat(128)));
    table.add("XXSPLTI32DX", |m| {
        let (offset, word) = (32 - 32 * field(m, 2, 2), m.value(3, 32));
        set_vector(m, vector(m, 1).map_lanes(64, |it| it.insert(offset, word)));
    });
    table.add("MTVSRD MTVRD", |m| set_scalar(m, m.value(1, 64)));
    table.add("MTVSRWZ MTVRWZ", |m| set_scalar(m, m.value(1, 32).zext(64)));
    table.add("MTVSRWA MTVRWA", |m| set_scalar(m, m.value(1, 32).sext(64)));
    table.add("MTVSRDD", |m| set_vector(m, m.value(2, 64).concat(base(m, 1))));
    table.add("MFVSRD MFVRD", |m| m.set(0, scalar(m, 1)));
    table.add("MFVSRWZ MFVRWZ", |m| m.set(0, m.value(1, 32).zext(width(m))));
    table.add("MFVSRLD", |m| m.set(0, vector(m, 1).low(64)));
    for pair in SIZES.windows(2) {
        define_by_size(table, pair[0], pair[1].0);
    }
    define_permutes(table);
}

fn define_by_size(table: &mut Meanings, (size, bits): (&str, u32), wider: &str) {
    let count = 128 / bits;
    let splat = move |m: &Context, source, index| {
        let element = elements(vector(m, source), bits)[field(m, index, count) as usize];
        m.set(0, element.splat(128));
    };
    table.add(format!("VSPLT{size}{{,s}}"), move |m| splat(m, 2, 1));
    table.add(format!("XXSPLT{size}{{,s}}"), move |m| splat(m, 1, 2));
    table.add(format!("VSPLTIS{size}"), move |m| m.set(0, m.value(1, 5).sext(bits).splat(128)));
    for (half, offset) in [("H", 64), ("L", 0)] {
        table.add(format!("{{V,XX}}MRG{half}{size}"), move |m| {
            let [a, b] = [1, 2].map(|at| vector(m, at).slice(offset, 64));
            set_vector(m, a.zip_lanes(b, bits, |a, b| b.concat(a)));
        });
        table.add(format!("VUPK{half}S{size}"), move |m| {
            set_vector(m, vector(m, 1).slice(offset, 64).map_lanes(bits, |it| it.sext(2 * bits)));
        });
    }
    for (parity, offset) in [("E", bits), ("O", 0)] {
        table.add(format!("VMRG{parity}{size}"), move |m| {
            let merge = |a: Value, b: Value| b.slice(offset, bits).concat(a.slice(offset, bits));
            set_vector(m, vector(m, 1).zip_lanes(vector(m, 2), 2 * bits, merge));
        });
    }
    type Narrow = fn(Value, u32) -> Value;
    let packs: [(&str, &str, Narrow); 4] = [
        ("U", "UM", Value::low),
        ("U", "US", |it, bits| it.zext(it.bits() + 1).saturate(bits, false)),
        ("S", "US", |it, bits| it.saturate(bits, false)),
        ("S", "SS", |it, bits| it.saturate(bits, true)),
    ];
    for (from, to, narrow) in packs {
        table.add(format!("VPK{from}{wider}{to}"), move |m| {
            set_vector(m, pair(m, 1, 2).map_lanes(2 * bits, |it| narrow(it, bits)));
        });
    }
    define_elements(table, size, bits);
}

fn define_elements(table: &mut Meanings, size: &str, bits: u32) {
    let extract = move |m: &Context, source, index| {
        let element = vector(m, source).slice(offset_of_byte(m, index, bits), bits);
        set_vector(m, constant(0, 64).concat(element.zext(64)));
    };
    table.add(format!("VEXTRACT{{U,}}{size}"), move |m| extract(m, 2, 1));
    table.add(format!("XXEXTRACTU{size}"), move |m| extract(m, 1, 2));
    let insert = move |m: &Context, source, index| {
        set_vector(m, vector(m, 1).insert(offset_of_byte(m, index, bits), m.value(source, bits)));
    };
    table.add(format!("VINS{size} VINSERT{size} !VINSERT{{W,D}}"), move |m| insert(m, 3, 2));
    table.add(format!("XXINSERT{size}"), move |m| insert(m, 2, 3));
    // The index counts bytes from the left or the right.
    let shift = |m: &Context, position| m.value(position, 4).zext(7) << 3;
    let set_element = move |m: &Context, element: Value| {
        let is_outside = shift(m, 1).gt(i64::from(128 - bits), false);
        m.set(0, is_outside.select(undefined(64), element.zext(64)));
    };
    table.add(format!("VEXTU{size}LX"), move |m| {
        set_element(m, (vector(m, 2) << shift(m, 1)).high(bits));
    });
    table.add(format!("VEXTU{size}RX"), move |m| {
        set_element(m, (vector(m, 2) >> shift(m, 1)).low(bits));
    });
    for (side, is_left) in [("L", true), ("R", false)] {
        table.add(format!("VINS{size}{{,V}}{side}X"), move |m| {
            let placed = |value: Value| match is_left {
                true => constant(0, 128 - bits).concat(value) >> shift(m, 2),
                false => value.zext(128) << shift(m, 2),
            };
            let result = (vector(m, 1) & !placed(constant(-1, bits))) | placed(m.value(3, bits));
            let is_outside = shift(m, 2).gt(i64::from(128 - bits), false);
            set_vector(m, is_outside.select(undefined(128), result));
        });
    }
}

fn define_permutes(table: &mut Meanings) {
    // The `R` forms count from the least significant byte.
    for (names, reversal) in [("VPERM XXPERM", 31), ("VPERMR XXPERMR", 0)] {
        table.add(names, move |m| {
            let bytes = Vec::from_iter(pair(m, 1, 2).lanes(8));
            set_vector(
                m,
                vector(m, 3).map_lanes(8, |index| choose(&bytes, index.low(5) ^ reversal)),
            );
        });
    }
    // The forms that end in `s` name one register for both sources.
    for (suffix, second) in [("", 2), ("s", 1)] {
        table.add(format!("XXPERMDI{suffix}"), move |m| {
            let choice = field(m, second + 1, 4) as usize;
            let [a, b] = [1, second].map(|at| elements(vector(m, at), 64));
            set_elements(m, [a[choice >> 1], b[choice & 1]].into_iter());
        });
        table.add(format!("XXSLDWI{suffix}"), move |m| {
            set_vector(m, pair(m, 1, second).slice(128 - 32 * field(m, second + 1, 4), 128));
        });
    }
    table.add("VSLDOI", |m| set_vector(m, pair(m, 1, 2).slice(128 - 8 * field(m, 3, 16), 128)));
    table.add("VSLDBI", |m| set_vector(m, pair(m, 1, 2).slice(128 - field(m, 3, 8), 128)));
    table.add("VSRDBI", |m| set_vector(m, pair(m, 1, 2).slice(field(m, 3, 8), 128)));
    table.add("VSLO", |m| set_vector(m, vector(m, 1) << (vector(m, 2).low(7) & 0x78)));
    table.add("VSRO", |m| set_vector(m, vector(m, 1) >> (vector(m, 2).low(7) & 0x78)));
    for (name, is_left) in [("VSL", true), ("VSR", false)] {
        table.add(name, move |m| {
            let (value, amounts) = (vector(m, 1), vector(m, 2).map_lanes(8, |byte| byte.low(3)));
            let amount = amounts.low(3);
            let shifted = if is_left { value << amount } else { value >> amount };
            set_vector(m, amounts.eq(amount.splat(48)).select(shifted, undefined(128)));
        });
    }
}

/// There are as many choices as the index has values.
fn choose(choices: &[Value], index: Value) -> Value {
    match choices.split_at(choices.len() / 2) {
        ([], _) => choices[0],
        (low, high) => index.bit(low.len().ilog2()).select(choose(high, index), choose(low, index)),
    }
}
