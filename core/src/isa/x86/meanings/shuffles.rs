//! Shuffles, blends and permutations. Most work within each 128 bits of a longer vector.

use super::vector::{ELEMENTS, Vector, add, pick};
use crate::isa::meanings::Meanings;
use crate::meaning::{Value, constant};

pub fn define(table: &mut Meanings) {
    define_fixed(table);
    define_by_immediate(table);
    define_blends(table);
    define_by_vector(table);
}

fn define_fixed(table: &mut Meanings) {
    for (integer, float, lane) in
        [("BW", "", 8), ("WD", "", 16), ("DQ", "PS", 32), ("QDQ", "PD", 64)]
    {
        for (half, offset) in [("L", 0), ("H", 64)] {
            add(table, format!("PUNPCK{half}{integer} UNPCK{half}{float}"), lane, move |v| {
                v.source(0).zip_lanes(v.source(1), 128, |a, b| {
                    a.slice(offset, 64).zip_lanes(b.slice(offset, 64), lane, Value::concat)
                })
            });
        }
    }
    add(table, "MOVSLDUP", 32, |v| v.source(0).map_lanes(64, |pair| pair.low(32).splat(64)));
    add(table, "MOVSHDUP", 32, |v| v.source(0).map_lanes(64, |pair| pair.high(32).splat(64)));
    add(table, "MOVDDUP", 64, |v| match v.bits {
        128 => v.narrow(0, 64).splat(128),
        _ => v.source(0).map_lanes(128, |pair| pair.low(64).splat(128)),
    });
}

/// Four elements, each named by two bits of `control`: two from `a`, and then two from `b`.
fn four(a: Value, b: Value, control: u32) -> Value {
    let from = |at: u32| pick(if at < 2 { a } else { b }, a.bits() / 4, control >> (2 * at) & 3);
    Value::join((0..4).map(from))
}

/// Pairs of elements, each named by one bit of `control`: one from `a`, and then one from `b`.
fn pairs(a: Value, b: Value, lane: u32, control: u32) -> Value {
    let from = |at: u32| pick(if at & 1 == 0 { a } else { b }, lane, at & !1 | control >> at & 1);
    Value::join((0..a.bits() / lane).map(from))
}

fn in_fours(v: &Vector) -> Value {
    v.source(0).map_lanes(4 * v.lane, |it| four(it, it, v.immediate()))
}

fn define_by_immediate(table: &mut Meanings) {
    add(table, "PSHUFD", 32, in_fours);
    for (stem, offset) in [("PSHUFLW", 0), ("PSHUFHW", 64)] {
        add(table, stem, 16, move |v| {
            v.source(0).map_lanes(128, |it| {
                it.insert(offset, four(it.slice(offset, 64), it.slice(offset, 64), v.immediate()))
            })
        });
    }
    add(table, "SHUFPS", 32, |v| {
        v.source(0).zip_lanes(v.source(1), 128, |a, b| four(a, b, v.immediate()))
    });
    add(table, "SHUFPD", 64, |v| pairs(v.source(0), v.source(1), 64, v.immediate()));
    for (stems, lane) in [("SHUF{F,I}32X4", 32), ("SHUF{F,I}64X2", 64)] {
        add(table, stems, lane, |v| match v.bits {
            512 => four(v.source(0), v.source(1), v.immediate()),
            _ => pairs(v.source(0), v.source(1), 128, v.immediate()),
        });
    }
    add(table, "PERM2{F,I}128", 128, |v| {
        let both = v.narrow(0, 256).concat(v.narrow(1, 256));
        let half = |it: u32| if it & 8 == 0 { pick(both, 128, it & 3) } else { constant(0, 128) };
        half(v.immediate()).concat(half(v.immediate() >> 4))
    });
    let bytes = |v: &Vector| i64::from(8 * v.immediate());
    add(table, "PSLLDQ", 8, move |v| v.source(0).map_lanes(128, |it| it << bytes(v)));
    add(table, "PSRLDQ", 8, move |v| v.source(0).map_lanes(128, |it| it >> bytes(v)));
    add(table, "PALIGNR", 8, move |v| {
        v.source(0).zip_lanes(v.source(1), 128, |a, b| (b.concat(a) >> bytes(v)).low(128))
    });
    for (stem, lane) in [("ALIGND", 32), ("ALIGNQ", 64)] {
        add(table, stem, lane, move |v| {
            v.source(1).concat(v.source(0)).slice(v.immediate() * lane % v.bits, v.bits)
        });
    }
}

fn blend(v: &Vector, takes_second: impl Fn(u32) -> Value) -> Value {
    let pairs = v.source(0).lanes(v.lane).zip(v.source(1).lanes(v.lane));
    Value::join(pairs.zip(0..).map(|((a, b), at)| takes_second(at).select(b, a)))
}

fn define_blends(table: &mut Meanings) {
    for (stems, lane) in [("PBLENDW", 16), ("PBLENDD BLENDPS", 32), ("BLENDPD", 64)] {
        add(table, stems, lane, |v| blend(v, |at| constant(v.immediate() >> (at % 8), 1)));
    }
    for (stem, lane) in [("PBLENDVB", 8), ("BLENDVPS", 32), ("BLENDVPD", 64)] {
        add(table, stem, lane, move |v| {
            let signs = if v.form.is_vex { v.source(2) } else { v.m.field("xmm0", 0, 128) };
            blend(v, |at| pick(signs, lane, at).sign())
        });
    }
}

/// Each of `indexes` names an element of `table` by its low bits.
fn permute(table: Value, indexes: Value, lane: u32) -> Value {
    let index_bits = (table.bits() / lane).ilog2();
    indexes.map_lanes(lane, |index| table.element(lane, index.low(index_bits)))
}

fn define_by_vector(table: &mut Meanings) {
    add(table, "PSHUFB", 8, |v| {
        v.source(0).zip_lanes(v.source(1), 128, |bytes, indexes| {
            let picked = permute(bytes, indexes, 8);
            indexes.zip_lanes(picked, 8, |index, byte| index.sign().select(constant(0, 8), byte))
        })
    });
    add(table, "PERMILPS", 32, |v| match v.is_immediate(1) {
        true => in_fours(v),
        false => v.source(0).zip_lanes(v.source(1), 128, |a, indexes| permute(a, indexes, 32)),
    });
    add(table, "PERMILPD", 64, |v| match (v.source(0), v.is_immediate(1)) {
        (a, true) => pairs(a, a, 64, v.immediate()),
        (a, false) => a.zip_lanes(v.source(1), 128, |a, indexes| permute(a, indexes >> 1, 64)),
    });
    for ((size, lane), float) in ELEMENTS.into_iter().zip(["", "", ",PS", ",PD"]) {
        let size = format!("{{{size}{float}}}");
        add(table, format!("PERM{size}"), lane, move |v| match v.is_immediate(1) {
            true => in_fours(v),
            false => permute(v.source(1), v.source(0), lane),
        });
        add(table, format!("PERMI2{size}"), lane, move |v| {
            permute(v.source(0).concat(v.source(1)), v.old(v.bits), lane)
        });
        add(table, format!("PERMT2{size}"), lane, move |v| {
            permute(v.old(v.bits).concat(v.source(1)), v.source(0), lane)
        });
        add(table, format!("{{,P}}BLENDM{size}"), lane, |v| v.source(1));
    }
}
