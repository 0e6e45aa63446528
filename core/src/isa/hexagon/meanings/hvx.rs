//! HVX: moves, combines, loads, stores, spills, and arithmetic on elements.
//!
//! A vector operand goes by its `internal` flag, since a `.cur` load gives its value to ordinary
//! instructions of its packet.

use super::hvx_permute::byte_count;
use super::memory::{OFFSET, POST_INCREMENT, Reach};
use super::predicates::RELATIONS;
use super::shift::{SHIFTS, either_way};
use super::{Binary, Unary, operand, word};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

const SIZES: [(&str, u32); 3] = [("b", 8), ("h", 16), ("w", 32)];

const LOGIC: [(&str, Binary); 5] = [
    ("and", |a, b| a & b),
    ("or", |a, b| a | b),
    ("xor", |a, b| a ^ b),
    ("and_n", |a, b| a & !b),
    ("or_n", |a, b| a | !b),
];

/// The width of an element, and the result. With `_acc`, it is added to the destination.
const PRODUCTS: [(&str, u32, Binary); 4] = [
    ("V6_vmpyih", 16, |a, b| a * b),
    ("V6_vmpyiewuh", 32, |a, b| a * b.low(16).zext(32)),
    ("V6_vmpyiowh", 32, |a, b| a * b.ashr(16)),
    ("V6_vmpyieoh", 32, |a, b| (a * b.ashr(16)) << 16),
];

const UNARY: [(&str, Unary); 3] =
    [("abs", Value::abs), ("cl0", Value::leading_zeros), ("popcount", Value::count_ones)];

/// In bits.
pub fn length(m: &Context) -> u32 {
    m.bits("v0")
}

/// A vector predicate has one bit for each byte.
fn predicate(m: &Context, position: usize) -> Value {
    m.field(position, 0, length(m) / 8)
}

fn set_predicate(m: &Context, value: Value) {
    m.set(0, value.zext(m.bits(0)));
}

/// Of operands 1 and 2. Zero is made by subtracting an undefined register from itself.
fn binary(m: &Context, cancels: bool, read: &dyn Fn(usize) -> Value) -> [Value; 2] {
    let inputs = [1, 2].map(read);
    if cancels && m.is_same_reg(1, 2) { inputs.map(|it| constant(0, it.bits())) } else { inputs }
}

pub fn define(table: &mut Meanings) {
    table.add("V6_vassign{,p,_fp}", |m| m.set(0, m.get(1)));
    table.add("V6_lo", |m| m.set(0, m.field(1, 0, length(m))));
    table.add("V6_hi", |m| m.set(0, m.field(1, length(m), length(m))));
    table.add("V6_vcombine", |m| m.set(0, m.get(2).concat(m.get(1))));
    table.add("V6_vd0 V6_vdd0 PS_vdd0 PS_qfalse", |m| m.set(0, constant(0, m.bits(0))));
    table.add("PS_qtrue", |m| set_predicate(m, constant(-1, length(m) / 8)));
    table.add("PS_{v,w}select", |m| m.set(0, operand(m, 1, 1).select(m.get(2), m.get(3))));
    for (infix, inversion) in [("", 0), ("n", 1)] {
        table.add(format!("V6_v{infix}cmov"), move |m| {
            m.when(m.value(1, 1) ^ inversion, || m.set(0, m.get(2)));
        });
        table.add(format!("V6_v{infix}ccombine"), move |m| {
            m.when(m.value(1, 1) ^ inversion, || m.set(0, m.get(3).concat(m.get(2))));
        });
    }
    table.add("V6_vinsertwr", |m| m.set(0, m.get(1).insert(0, word(m, 2))));
    table.add("V6_extractw", |m| {
        let index = byte_count(m, 2);
        m.set(0, m.get(1).element(32, index.high(index.bits() - 2)));
    });
    define_arithmetic(table);
    for (size, bits) in SIZES {
        define_by_size(table, size, bits);
    }
    define_memory(table);
}

fn define_arithmetic(table: &mut Meanings) {
    for (name, result) in LOGIC {
        let cancels = name == "xor";
        table.add(format!("V6_v{name}"), move |m| {
            let [a, b] = binary(m, cancels, &|at| m.get(at));
            m.set(0, result(a, b));
        });
        table.add(format!("V6_pred_{name}"), move |m| {
            set_predicate(m, result(predicate(m, 1), predicate(m, 2)));
        });
    }
    for (name, bits, result) in PRODUCTS {
        table.add(name, move |m| m.set(0, m.get(1).zip_lanes(m.get(2), bits, result)));
        table.add(format!("{name}_acc"), move |m| {
            let products = m.get(2).zip_lanes(m.get(3), bits, result);
            m.set(0, m.get(1).zip_lanes(products, bits, |a, b| a + b));
        });
    }
    table.add("V6_pred_scalar2", |m| {
        set_predicate(m, !(constant(-1, length(m) / 8) << byte_count(m, 1)));
    });
    table.add("V6_vnot", |m| m.set(0, !m.get(1)));
    table.add("V6_pred_not", |m| set_predicate(m, !predicate(m, 1)));
    table.add("V6_vmux", |m| {
        let bytes = m.get(2).lanes(8).zip(m.get(3).lanes(8)).zip(predicate(m, 1).lanes(1));
        m.set(0, Value::join(bytes.map(|((a, b), bit)| bit.select(a, b))));
    });
    table.add("V6_vandqrt", |m| {
        let mask = predicate(m, 1).map_lanes(1, |bit| bit.sext(8));
        m.set(0, mask & word(m, 2).splat(length(m)));
    });
    table.add("V6_vandvrt", |m| {
        set_predicate(m, (m.get(1) & word(m, 2).splat(length(m))).map_lanes(8, |byte| byte.ne(0)));
    });
    for (size, bits) in SIZES {
        table.add(format!("V6_lvsplat{size} PS_vsplat{{i,r}}{size}"), move |m| {
            m.set(0, operand(m, 1, bits).splat(length(m)));
        });
        let sums: [(&str, bool, Binary); 2] =
            [("add", false, |a, b| a + b), ("sub", true, |a, b| a - b)];
        for (name, cancels, result) in sums {
            table.add(format!("V6_v{name}{size}{{,_dv}}"), move |m| {
                let [a, b] = binary(m, cancels, &|at| m.get(at));
                m.set(0, a.zip_lanes(b, bits, result));
            });
        }
        for (name, test) in RELATIONS {
            table.add(format!("V6_v{name}{size}"), move |m| {
                let [a, b] = binary(m, true, &|at| m.get(at));
                set_predicate(m, a.zip_lanes(b, bits, |a, b| test(a, b).sext(bits / 8)));
            });
        }
    }
}

fn define_by_size(table: &mut Meanings, size: &str, bits: u32) {
    let pairwise = move |m: &Context, each: &dyn Fn(Value, Value) -> Value| {
        m.set(0, m.get(1).zip_lanes(m.get(2), bits, each));
    };
    for (name, result) in UNARY {
        table.add(format!("V6_v{name}{size}"), move |m| m.set(0, m.get(1).map_lanes(bits, result)));
    }
    for (sign, is_signed) in [("", true), ("u", false)] {
        table
            .add(format!("V6_vmin{sign}{size}"), move |m| pairwise(m, &|a, b| a.min(b, is_signed)));
        table
            .add(format!("V6_vmax{sign}{size}"), move |m| pairwise(m, &|a, b| a.max(b, is_signed)));
    }
    for (name, forward, backward) in SHIFTS {
        table.add(format!("V6_v{name}{size}"), move |m| {
            let amount = operand(m, 2, bits.ilog2());
            m.set(0, m.get(1).map_lanes(bits, |it| forward(it, amount)));
        });
        table.add(format!("V6_v{name}{size}v"), move |m| {
            pairwise(m, &|a, b| either_way(a, b.low(bits.ilog2() + 1), forward, backward));
        });
    }
}

const REACH: Reach = Reach { offset: 8, increment: 4, is_extendable: false };

fn define_memory(table: &mut Meanings) {
    for (suffix, mode) in [("ai", OFFSET), ("{pi,ppu}", POST_INCREMENT)] {
        for (kind, is_aligned) in [("b{,_nt}{,_cur,_new}", true), ("Ub", false)] {
            // An aligned access drops the low bits, which an aligned stack object does not have.
            let address = move |m: &Context, first: usize, def| {
                mode.require_fit(m, first, length(m) / 8, REACH);
                let bytes = if is_aligned && !m.is_aligned_object(first, (length(m) / 8).into()) {
                    length(m) / 8
                } else {
                    1
                };
                mode.take(m, first, def) & -i64::from(bytes)
            };
            table.add(format!("V6_vL32{kind}_{suffix}"), move |m| {
                m.set(0, m.load(address(m, 1 + mode.defs(), 1), length(m)));
            });
            table.add(format!("V6_vS32{kind}_{suffix}"), move |m| {
                m.store(address(m, mode.defs(), 0), m.get(mode.defs() + mode.operands));
            });
        }
    }
    for (infix, inversion) in [("", 0), ("n", 1)] {
        table.add(format!("V6_vS32b{{,_nt}}_{infix}qpred_ai"), move |m| {
            OFFSET.require_fit(m, 1, length(m) / 8, REACH);
            let address = OFFSET.take(m, 1, 0) & -i64::from(length(m) / 8);
            for ((byte, bit), at) in m.get(3).lanes(8).zip(predicate(m, 0).lanes(1)).zip(0..) {
                m.when(bit ^ inversion, || m.store(address + at, byte));
            }
        });
    }
    table.add("PS_vloadr{v,w}{,_nt}_ai", |m| m.set(0, m.load(OFFSET.take(m, 1, 1), m.bits(0))));
    table.add("PS_vstorer{v,w}{,_nt}_ai", |m| m.store(OFFSET.take(m, 0, 0), m.get(2)));
    // A predicate's slot has a byte for each bit.
    table.add("PS_vloadrq_ai", |m| {
        set_predicate(m, m.load(OFFSET.take(m, 1, 1), length(m)).map_lanes(8, |byte| byte.bit(0)));
    });
    table.add("PS_vstorerq_ai", |m| {
        m.store(OFFSET.take(m, 0, 0), predicate(m, 2).map_lanes(1, |bit| bit.zext(8)));
    });
    for (patterns, base) in [("PS_vloadr*_ai", 1), ("PS_vstorer*_ai", 0)] {
        table.require(patterns, move |m| {
            if !m.is_stack_object(base) {
                m.require_multiple(base + 1, length(m) / 8);
            }
        });
    }
}
