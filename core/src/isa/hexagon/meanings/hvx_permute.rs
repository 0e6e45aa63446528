//! HVX instructions that move elements across a vector.

use super::hvx::length;
use super::operand;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value};

fn bytes(m: &Context, position: usize) -> Vec<Value> {
    m.field(position, 0, length(m)).lanes(8).collect()
}

/// A scalar operand, modulo the number of bytes in a vector.
pub fn byte_count(m: &Context, position: usize) -> Value {
    operand(m, position, (length(m) / 8).max(8).ilog2())
}

/// Rotated towards byte 0, or away from it.
fn rotated(mut bytes: Vec<Value>, count: Value, is_left: bool) -> Vec<Value> {
    let size = bytes.len();
    for (bit, is_set) in count.lanes(1).enumerate() {
        let step = if is_left { size - (1 << bit) } else { 1 << bit };
        bytes = (0..size).map(|at| is_set.select(bytes[(at + step) % size], bytes[at])).collect();
    }
    bytes
}

/// The even elements, and the odd ones.
fn dealt(value: Value, bits: u32) -> [Value; 2] {
    [0, bits].map(|offset| value.map_lanes(2 * bits, |pair| pair.slice(offset, bits)))
}

pub fn define(table: &mut Meanings) {
    table.add("V6_vror", |m| m.set(0, Value::join(rotated(bytes(m, 1), byte_count(m, 2), false))));
    for (name, is_left) in [("V6_valignb{,i}", false), ("V6_vlalignb{,i}", true)] {
        table.add(name, move |m| {
            let count = if m.is_reg(3) { byte_count(m, 3) } else { operand(m, 3, 3) };
            let pair = Value::join(rotated([bytes(m, 2), bytes(m, 1)].concat(), count, is_left));
            m.set(0, if is_left { pair.high(length(m)) } else { pair.low(length(m)) });
        });
    }
    // Networks with a stage for each bit of a byte's number, from the lowest or from the highest.
    for (delta, transpose, is_rising) in
        [("vrdelta", "vshuffvdd", true), ("vdelta", "vdealvdd", false)]
    {
        let stages = move |m: &Context| {
            let count = (length(m) / 8).max(8).ilog2();
            (0..count).map(move |stage| if is_rising { stage } else { count - 1 - stage })
        };
        table.add(format!("V6_{delta}"), move |m| {
            let controls = bytes(m, 2);
            let stage = |bytes: Vec<Value>, bit: u32| {
                let pick =
                    |at: usize| controls[at].bit(bit).select(bytes[at ^ 1 << bit], bytes[at]);
                (0..bytes.len()).map(pick).collect()
            };
            m.set(0, Value::join(stages(m).fold(bytes(m, 1), stage)));
        });
        table.add(format!("V6_{transpose}"), move |m| {
            let (mut low, mut high, control) = (bytes(m, 2), bytes(m, 1), byte_count(m, 3));
            for bit in stages(m) {
                let swaps = control.bit(bit);
                for at in (0..high.len()).filter(|at| at >> bit & 1 == 0) {
                    let (a, b) = (high[at], low[at | 1 << bit]);
                    (high[at], low[at | 1 << bit]) = (swaps.select(b, a), swaps.select(a, b));
                }
            }
            m.set(0, Value::join(low.into_iter().chain(high)));
        });
    }
    for (size, bits) in [("b", 8), ("h", 16)] {
        table.add(format!("V6_vdeal{size}"), move |m| m.set(0, Value::join(dealt(m.get(1), bits))));
        table.add(format!("V6_vshuff{size}"), move |m| {
            let (value, half) = (m.get(1), length(m) / 2);
            m.set(0, value.low(half).zip_lanes(value.high(half), bits, Value::concat));
        });
        for (parity, which) in [("e", 0), ("o", 1)] {
            let half = move |m: &Context, position| dealt(m.get(position), bits)[which];
            table.add(format!("V6_vpack{parity}{size}"), move |m| {
                m.set(0, half(m, 2).concat(half(m, 1)))
            });
            table.add(format!("V6_vshuf{{,f}}{parity}{size}"), move |m| {
                m.set(0, half(m, 2).zip_lanes(half(m, 1), bits, Value::concat));
            });
        }
        for (unsigned, letter, is_signed) in [("", "s", true), ("u", "z", false)] {
            let extended =
                move |value: Value| value.map_lanes(bits, |it| it.extend(2 * bits, is_signed));
            table.add(format!("V6_vunpack{unsigned}{size}"), move |m| m.set(0, extended(m.get(1))));
            table.add(format!("V6_v{letter}{size}"), move |m| {
                m.set(0, extended(Value::join(dealt(m.get(1), bits))));
            });
        }
    }
}
