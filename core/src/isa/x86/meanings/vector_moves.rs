//! Moves of whole vectors and of elements: loads, stores, broadcasts, inserts and extracts.

use super::operands::{self, aligned_address};
use super::vector::{ELEMENTS, LENGTHS, Vector, add, add_effect, pick};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// The stems, the element that a mask governs, and whether the address must be aligned.
const MOVES: [(&str, u32, bool); 6] = [
    ("MOVAPS MOVDQA{,32} MOVNT{DQ,DQA,PS,PD}", 32, true),
    ("MOVAPD MOVDQA64", 64, true),
    ("MOVDQU8", 8, false),
    ("MOVDQU16", 16, false),
    ("MOVUPS MOVDQU{,32} LDDQU", 32, false),
    ("MOVUPD MOVDQU64", 64, false),
];

/// The pseudos that give a constant, the bit that fills it, its width, and how much is written.
const CONSTANTS: [(&str, i64, u32, u32); 10] = [
    ("{,AVX512_}FsFLD0SH", 0, 16, 16),
    ("{,AVX512_}FsFLD0SS", 0, 32, 32),
    ("{,AVX512_}FsFLD0SD", 0, 64, 64),
    ("V_SET0 {,AVX512_}FsFLD0F128", 0, 128, 128),
    ("AVX_SET0 AVX512_{128,256,512}_SET0", 0, 512, 512),
    ("V_SETALLONES", -1, 128, 128),
    ("AVX512_128_SETALLONES", -1, 128, 512),
    ("AVX{1,2,512_256}_SETALLONES", -1, 256, 512),
    ("AVX512_512_SETALLONES", -1, 512, 512),
    ("MMX_SET0", 0, 64, 64),
];

/// The suffixes that name a part of a vector, with its element and its width.
const PARTS: [(&str, u32, u32); 5] = [
    ("{F,I}{128,32X4}", 32, 128),
    ("{F,I}64X2", 64, 128),
    ("{F,I}32X8", 32, 256),
    ("{F,I}64X4", 64, 256),
    ("{F,I}32X2", 32, 64),
];

pub fn define(table: &mut Meanings) {
    for (stems, lane, is_aligned) in MOVES {
        add_effect(table, stems, lane, move |v| move_vector(v, is_aligned));
    }
    for (names, fill, bits, written) in CONSTANTS {
        table.add(names, move |m| m.set(0, constant(fill, bits).zext(written)));
    }
    for (name, kept) in [("VZEROUPPER", 128), ("VZEROALL", 0)] {
        table.add(name, move |m| {
            for number in 0..m.convention.pointer_bits / 32 * 8 {
                m.set_field(format!("zmm{number}").as_str(), kept, constant(0, 512 - kept));
            }
        });
    }
    define_scalars(table);
    define_parts(table);
    define_conditional(table);
    define_gathers(table);
}

fn move_vector(v: &Vector, is_aligned: bool) {
    let (m, first) = (v.m, v.operand(0));
    if !first.is_memory {
        return v.result(v.source(0));
    }
    let elements = 0..v.bits / v.lane;
    let is_used = match v.is_masked() {
        true => Value::join(elements.clone().map(|at| v.is_selected(at))).ne(0),
        false => constant(1, 1),
    };
    let address = match is_aligned {
        true => m.when(is_used, || aligned_address(m, first.position, v.bits)),
        false => v.address(0),
    };
    if v.is_store() {
        v.store(address, v.source(1));
    } else if v.is_masked() {
        let load = |at| load_if(m, v.is_selected(at), address + i64::from(at * v.lane / 8), v.lane);
        v.result(Value::join(elements.map(load)));
    } else if v.form.leaves_top_undefined {
        m.set(0, m.load(address, v.bits).any_ext(512));
    } else {
        v.result(m.load(address, v.bits));
    }
}

fn load_if(m: &Context, condition: Value, address: Value, bits: u32) -> Value {
    m.when(condition, || m.load(address, bits))
}

/// Writes a general register, or else the memory that is the first operand.
fn extract(v: &Vector, from: impl Fn(usize) -> Value) {
    if v.is_store() { v.result(from(1)) } else { v.m.set(0, from(0).zext(64)) }
}

fn define_scalars(table: &mut Meanings) {
    for (stem, lane) in [("MOVSH", 16), ("MOVSS", 32), ("MOVSD", 64)] {
        add_effect(table, stem, lane, move |v| {
            let load = || load_if(v.m, v.is_selected(0), v.address(0), lane);
            match v.operand(0).is_memory {
                true if v.is_store() => v.result(v.narrow(1, lane)),
                true if v.form.is_scalar_load => v.m.set(0, load()),
                true => v.result(load()),
                false => v.write(v.narrow(0, 128).insert(0, v.masked(v.narrow(1, lane)))),
            }
        });
    }
    for (stems, lane) in [("MOVDI2PDI", 32), ("MOV{64toPQI,QI2PQI,ZPQILo2PQI,PQI2QI}", 64)] {
        add(table, stems, lane, move |v| v.narrow(v.is_store().into(), lane));
    }
    for (stems, lane) in [("MOV{PDI,SS}2DI", 32), ("MOV{PQI,SD}to64", 64)] {
        add_effect(table, stems, lane, move |v| extract(v, |number| v.narrow(number, lane)));
    }
    for (stem, lane) in [("MOVDI2SS", 32), ("MOV64toSD", 64)] {
        add_effect(table, stem, lane, move |v| v.m.set(0, v.narrow(0, lane)));
    }
    for (stems, half) in [("MOVLP{S,D}", 0), ("MOV{HPS,HPD,LHPS}", 1)] {
        add(table, stems, 64, move |v| match v.is_store() {
            true => pick(v.narrow(1, 128), 64, half),
            false => v.narrow(0, 128).insert(64 * half, v.narrow(1, 64)),
        });
    }
    add(table, "MOVHLPS", 64, |v| v.narrow(0, 128).insert(0, v.narrow(1, 128).high(64)));
    for (size, lane) in ELEMENTS {
        let stems = format!("PEXTR{size}{}", if lane == 32 { " EXTRACTPS" } else { "" });
        add_effect(table, stems, lane, move |v| {
            extract(v, |number| pick(v.narrow(number, 128), lane, v.immediate() % (128 / lane)));
        });
        add(table, format!("PINSR{size}"), lane, move |v| {
            v.narrow(0, 128).insert(v.immediate() * lane % 128, v.narrow(1, lane))
        });
        add(table, format!("PBROADCAST{size}{{,r}}"), lane, broadcast);
    }
    add(table, "BROADCASTSS", 32, broadcast);
    add(table, "BROADCASTSD", 64, broadcast);
    add(table, "INSERTPS", 32, |v| {
        let control = v.immediate();
        let element = match v.operand(1).is_memory {
            true => v.narrow(1, 32),
            false => pick(v.narrow(1, 128), 32, control >> 6),
        };
        let inserted = v.narrow(0, 128).insert((control >> 4 & 3) * 32, element);
        let elements = inserted.lanes(32).zip(0..);
        Value::join(
            elements.map(|(it, at)| if control >> at & 1 == 1 { constant(0, 32) } else { it }),
        )
    });
    for (stem, lane) in [("PMOVMSKB", 8), ("MOVMSKPS", 32), ("MOVMSKPD", 64)] {
        add_effect(table, stem, lane, move |v| {
            v.m.set(0, v.source(0).map_lanes(lane, Value::sign).zext(64));
        });
    }
}

fn broadcast(v: &Vector) -> Value {
    v.narrow(0, v.lane).splat(v.bits)
}

fn define_parts(table: &mut Meanings) {
    // The names of the VEX forms give no vector length.
    let length = |v: &Vector| if v.form.is_evex { v.bits } else { 256 };
    for (suffix, lane, bits) in PARTS {
        add(table, format!("BROADCAST{suffix}"), lane, move |v| v.narrow(0, bits).splat(length(v)));
        add(table, format!("INSERT{suffix}"), lane, move |v| {
            v.narrow(0, length(v)).insert(v.immediate() * bits % length(v), v.narrow(1, bits))
        });
        add(table, format!("EXTRACT{suffix}"), lane, move |v| {
            v.narrow(v.is_store().into(), length(v)).slice(v.immediate() * bits % length(v), bits)
        });
    }
}

fn define_conditional(table: &mut Meanings) {
    for (stems, lane) in [("{PMASKMOVD,MASKMOVPS}", 32), ("{PMASKMOVQ,MASKMOVPD}", 64)] {
        add_effect(table, stems, lane, move |v| {
            let (m, is_store) = (v.m, v.is_store());
            let (signs, base) = (v.source(is_store.into()), v.address((!is_store).into()));
            let places = (0..v.bits / lane)
                .map(|at| (pick(signs, lane, at).sign(), base + i64::from(at * lane / 8)));
            if is_store {
                for ((is_on, address), element) in places.zip(v.source(2).lanes(lane)) {
                    m.when(is_on, || m.store(address, element));
                }
            } else {
                v.write(Value::join(places.map(|(is_on, address)| {
                    is_on.select(load_if(m, is_on, address, lane), constant(0, lane))
                })));
            }
        });
    }
}

fn define_gathers(table: &mut Meanings) {
    for (index, index_bits) in [("D", 32), ("Q", 64)] {
        for (integer, float, lane) in [("D", "PS", 32), ("Q", "PD", 64)] {
            for (length, bits) in LENGTHS.into_iter().chain([("Y", 256), ("", 128)]) {
                let names =
                    |stem| format!("V{{P{stem}{index}{integer},{stem}{index}{float}}}{length}");
                let (count, is_evex) = (bits / lane.max(index_bits), length.starts_with('Z'));
                table.add(names("GATHER") + "rm", move |m| {
                    let position = if is_evex { 4 } else { 3 };
                    let gathered = Value::join((0..count).map(|at| {
                        let is_on = match is_evex {
                            true => m.field(3, at, 1),
                            false => m.field(8, at * lane + lane - 1, 1),
                        };
                        let address = element_address(m, position, index_bits, at);
                        is_on.select(load_if(m, is_on, address, lane), m.field(2, at * lane, lane))
                    }));
                    m.set(0, gathered.zext(512));
                    m.set(1, constant(0, if is_evex { 64 } else { 512 }));
                });
                table.add(names("SCATTER") + "mr", move |m| {
                    for at in 0..count {
                        let address = element_address(m, 1, index_bits, at);
                        m.when(m.field(6, at, 1), || m.store(address, m.field(7, at * lane, lane)));
                    }
                    m.set(0, constant(0, 64));
                });
            }
        }
    }
}

/// An address whose index is one element of a vector.
fn element_address(m: &Context, position: usize, index_bits: u32, element: u32) -> Value {
    let bits = m.convention.pointer_bits;
    let index = m.field(position + 2, element * index_bits, index_bits).sext(bits);
    let displacement = operands::value(m, position + 3, 32, bits);
    let offset = m.value(position, bits) + index * m.imm(position + 1) + displacement;
    operands::in_segment(m, position, offset)
}
