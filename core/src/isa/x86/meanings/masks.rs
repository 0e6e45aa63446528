//! AVX-512's mask registers. Every write clears the bits above its width.

use super::flags::Flags;
use super::operands::{ADDRESS_OPERANDS, address};
use super::vector::{ELEMENTS, LENGTHS};
use super::vector_integer::test;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

type Binary = fn(Value, Value) -> Value;

/// The stem, whether it gives the same for any register and itself, and its result.
const BINARY: [(&str, bool, Binary); 6] = [
    ("KADD", false, |a, b| a + b),
    ("KAND", false, |a, b| a & b),
    ("KOR", false, |a, b| a | b),
    ("KANDN", true, |a, b| !a & b),
    ("KXOR", true, |a, b| a ^ b),
    ("KXNOR", true, |a, b| !(a ^ b)),
];

fn set(m: &Context, value: Value) {
    m.set(0, value.zext(64));
}

pub fn define(table: &mut Meanings) {
    for (size, bits) in ELEMENTS {
        for (stem, cancels, result) in BINARY {
            table.add(format!("{stem}{size}kk"), move |m| match cancels && m.is_same_reg(1, 2) {
                true => set(m, result(constant(0, bits), constant(0, bits))),
                false => set(m, result(m.value(1, bits), m.value(2, bits))),
            });
        }
        table.add(format!("KSET0{size}"), move |m| set(m, constant(0, bits)));
        table.add(format!("KSET1{size}"), move |m| set(m, constant(-1, bits)));
        table.add(format!("KNOT{size}kk"), move |m| set(m, !m.value(1, bits)));
        table.add(format!("KSHIFTL{size}ki"), move |m| set(m, m.value(1, bits) << m.value(2, 8)));
        table.add(format!("KSHIFTR{size}ki"), move |m| set(m, m.value(1, bits) >> m.value(2, 8)));
        table.add(format!("KMOV{size}{{kk,kr,rk}}{{,_EVEX}}"), move |m| set(m, m.value(1, bits)));
        table.add(format!("KMOV{size}km{{,_EVEX}}"), move |m| set(m, m.load(address(m, 1), bits)));
        table.add(format!("KMOV{size}mk{{,_EVEX}}"), move |m| {
            m.store(address(m, 0), m.value(ADDRESS_OPERANDS, bits));
        });
        table.add(format!("KUNPCK{size}{{W,D,Q}}kk"), move |m| {
            set(m, m.value(2, bits).concat(m.value(1, bits)));
        });
        table.add(format!("KTEST{size}kk"), move |m| {
            test(m.value(0, bits), m.value(1, bits)).set(m)
        });
        table.add(format!("KORTEST{size}kk"), move |m| {
            let either = m.value(0, bits) | m.value(1, bits);
            Flags { zero: Some(either.eq(0)), carry: Some(either.eq(-1)), ..Flags::clear() }.set(m);
        });
        for (length, whole) in LENGTHS {
            table.add(format!("VPMOV{size}2M{length}kr"), move |m| {
                set(m, m.value(1, whole).map_lanes(bits, Value::sign));
            });
            let pseudo =
                if whole == 512 { format!("AVX512_512_SEXT_MASK_{bits}") } else { String::new() };
            table.add(format!("VPMOVM2{size}{length}rk {pseudo}"), move |m| {
                m.set(0, m.value(1, whole / bits).map_lanes(1, |bit| bit.sext(bits)).zext(512));
            });
        }
    }
}
