//! Integer arithmetic, logic, shifts and comparisons on each element of a vector.

use super::bits::test_under_mask;
use super::condition_code::{self as cc, of_comparison};
use super::operands::count;
use super::vector_moves::{ELEMENTS, both, v};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// One element's result, from that element of each source.
type Element = fn(&[Value]) -> Value;

/// Each stem is followed by the letter of its element. Then come the number of sources and the result.
const ELEMENTWISE: [(&str, usize, Element); 26] = [
    ("VLC", 1, |it| -it[0]),
    ("VLP", 1, |it| it[0].abs()),
    ("VCLZ", 1, |it| it[0].leading_zeros()),
    ("VCTZ", 1, |it| it[0].trailing_zeros()),
    ("VPOPCT", 1, |it| it[0].count_ones()),
    ("VA", 2, |it| it[0] + it[1]),
    ("VS", 2, |it| it[0] - it[1]),
    ("VACC", 2, |it| carry(it[0], it[1], constant(0, 1))),
    ("VSCBI", 2, |it| (!it[0].ult(it[1])).zext(it[0].bits())),
    ("VAVG", 2, |it| average(it[0], it[1], true)),
    ("VAVGL", 2, |it| average(it[0], it[1], false)),
    ("VMN", 2, |it| it[0].min(it[1], true)),
    ("VMNL", 2, |it| it[0].min(it[1], false)),
    ("VMX", 2, |it| it[0].max(it[1], true)),
    ("VMXL", 2, |it| it[0].max(it[1], false)),
    ("VML", 2, |it| it[0] * it[1]),
    ("VMH", 2, |it| it[0].mul_high(it[1], true)),
    ("VMLH", 2, |it| it[0].mul_high(it[1], false)),
    ("VMAL", 3, |it| it[0] * it[1] + it[2]),
    ("VMAH", 3, |it| multiply_add_high(it, true)),
    ("VMALH", 3, |it| multiply_add_high(it, false)),
    ("VBLEND", 3, |it| it[2].sign().select(it[0], it[1])),
    ("VAC", 3, |it| it[0] + it[1] + it[2].bit(0).zext(it[0].bits())),
    ("VACCC", 3, |it| carry(it[0], it[1], it[2].bit(0))),
    ("VSBI", 3, |it| it[0] + !it[1] + it[2].bit(0).zext(it[0].bits())),
    ("VSBCBI", 3, |it| carry(it[0], !it[1], it[2].bit(0))),
];

const LOGIC: [(&str, usize, Element); 9] = [
    ("VN", 2, |it| it[0] & it[1]),
    ("VO", 2, |it| it[0] | it[1]),
    ("VX", 2, |it| it[0] ^ it[1]),
    ("VNC", 2, |it| it[0] & !it[1]),
    ("VOC", 2, |it| it[0] | !it[1]),
    ("VNN", 2, |it| !(it[0] & it[1])),
    ("VNO", 2, |it| !(it[0] | it[1])),
    ("VNX", 2, |it| !(it[0] ^ it[1])),
    ("VSEL", 3, |it| it[0] & it[2] | it[1] & !it[2]),
];

type Binary = fn(Value, Value) -> Value;

const SHIFTS: [(&str, Binary); 4] = [
    ("VESL", |a, b| a << b),
    ("VESRL", |a, b| a >> b),
    ("VESRA", |a, b| a.ashr(b)),
    ("VERLL", |a, b| a.rotate_left(b)),
];

const COMPARISONS: [(&str, Binary); 3] =
    [("VCEQ", |a, b| a.eq(b)), ("VCH", |a, b| a.gt(b, true)), ("VCHL", |a, b| a.gt(b, false))];

fn carry(a: Value, b: Value, carry: Value) -> Value {
    a.add_with_carry(b, carry)[1].zext(a.bits())
}

fn average(a: Value, b: Value, is_signed: bool) -> Value {
    (a.extend(a.bits() + 1, is_signed) + b.extend(a.bits() + 1, is_signed) + 1).high(a.bits())
}

fn multiply_add_high(it: &[Value], is_signed: bool) -> Value {
    let bits = it[0].bits();
    (it[0].mul_wide(it[1], is_signed) + it[2].extend(2 * bits, is_signed)).high(bits)
}

fn set_each(m: &Context, lane: u32, sources: usize, result: impl Fn(&[Value]) -> Value) {
    let element =
        |at| result(&Vec::from_iter((1..=sources).map(|it| m.field(it, at * lane, lane))));
    m.set(0, Value::join((0..128 / lane).map(element)));
}

/// `holds` has a bit for each element. The code is 0 if all are set, 3 if none is, and else 1.
pub fn set_comparison(m: &Context, holds: Value, lane: u32, sets_code: bool) {
    m.set(0, holds.map_lanes(1, |bit| bit.sext(lane)));
    if sets_code {
        cc::set(m, holds.ne(-1).concat(holds.eq(0)));
    }
}

/// Where `H` would spell another instruction, a halfword is `HW`.
fn name(stem: &str, size: &str) -> String {
    let is_ambiguous = size == "H" && matches!(stem, "VML" | "VMAL" | "VUPL");
    format!("{stem}{size}{}", if is_ambiguous { "W" } else { "" })
}

pub fn define(table: &mut Meanings) {
    for (name, sources, result) in LOGIC {
        table.add(name, move |m| set_each(m, 128, sources, result));
    }
    table.add("VEVAL", |m| {
        let truths = (m.imm(4) as u8).reverse_bits();
        m.set(0, Value::by_truth_table(truths.into(), &[v(m, 1), v(m, 2), v(m, 3)], 128));
    });
    table.add("VPOPCT", |m| match m.imm(2) {
        size @ 0..4 => set_each(m, 8 << size, 1, |it| it[0].count_ones()),
        _ => _ = m.unsupported(),
    });
    table.add("VTM", |m| cc::set(m, test_under_mask(v(m, 0), v(m, 1))));
    for (size, lane) in ELEMENTS {
        for (stem, sources, result) in ELEMENTWISE {
            table.add(name(stem, size), move |m| set_each(m, lane, sources, result));
        }
        for (stem, shift) in SHIFTS {
            table.add(name(stem, size), move |m| {
                set_each(m, lane, 1, |it| shift(it[0], count(m, 2, lane.ilog2())));
            });
            table.add(format!("{stem}V{size}"), move |m| {
                set_each(m, lane, 2, |it| shift(it[0], it[1].low(lane.ilog2())));
            });
        }
        table.add(name("VERIM", size), move |m| {
            set_each(m, lane, 3, |it| it[1].rotate_left(m.imm(4)) & it[2] | it[0] & !it[2]);
        });
        for (stem, test) in COMPARISONS {
            for (suffix, sets_code) in [("", false), ("S", true)] {
                table.add(name(stem, size) + suffix, move |m| {
                    set_comparison(m, v(m, 1).zip_lanes(v(m, 2), lane, test), lane, sets_code);
                });
            }
        }
        for (stem, is_signed) in [("VEC", true), ("VECL", false)] {
            table.add(name(stem, size), move |m| {
                let [a, b] = [0, 1].map(|it| m.field(it, if lane == 128 { 0 } else { 64 }, lane));
                cc::set(m, of_comparison(a, b, is_signed));
            });
        }
        if lane < 128 {
            define_widths(table, size, lane);
        }
    }
    let sums = [
        ("B", 8, 32),
        ("H", 16, 32),
        ("GH", 16, 64),
        ("GF", 32, 64),
        ("QF", 32, 128),
        ("QG", 64, 128),
    ];
    for (suffix, narrow, wide) in sums {
        table.add(format!("VSUM{suffix}"), move |m| {
            set_each(m, wide, 2, |it| {
                it[0]
                    .lanes(narrow)
                    .fold(it[1].low(narrow).zext(wide), |sum, it| sum + it.zext(wide))
            });
        });
    }
}

fn define_widths(table: &mut Meanings, size: &str, lane: u32) {
    let (half, wide) = (lane / 2, 2 * lane);
    for (stem, offset, is_signed) in
        [("VUPH", 64, true), ("VUPLH", 64, false), ("VUPL", 0, true), ("VUPLL", 0, false)]
    {
        table.add(name(stem, size), move |m| {
            m.set(0, m.field(1, offset, 64).map_lanes(lane, |it| it.extend(wide, is_signed)));
        });
    }
    table.add(name("VSEG", size), move |m| set_each(m, 64, 1, |it| it[0].low(lane).sext(64)));
    table.add(name("VPK", size), move |m| m.set(0, both(m).map_lanes(lane, |it| it.low(half))));
    table.add(name("VPKS", size), move |m| {
        m.set(0, both(m).map_lanes(lane, |it| it.saturate(half, true)));
    });
    table.add(name("VPKLS", size), move |m| {
        m.set(0, both(m).map_lanes(lane, |it| it.umin((1 << half) - 1).low(half)));
    });
    for (logical, is_signed) in [("", true), ("L", false)] {
        for (parity, offset) in [("E", lane), ("O", 0)] {
            let product = move |it: &[Value]| {
                it[0].slice(offset, lane).mul_wide(it[1].slice(offset, lane), is_signed)
            };
            table.add(format!("VM{logical}{parity}{size}"), move |m| set_each(m, wide, 2, product));
            table.add(format!("VMA{logical}{parity}{size}"), move |m| {
                set_each(m, wide, 3, |it| product(it) + it[2]);
            });
        }
    }
}
