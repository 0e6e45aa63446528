//! Opcodes that only move bits: merges, splits, elements and shuffles.

use super::memory::in_memory_order;
use super::types::{Type, elements, in_brackets, number, poison_if, set, set_each, whole};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, undefined};

pub fn define(table: &mut Meanings) {
    table.add("G_BITCAST", |m| {
        let bits = in_memory_order(m, whole(m, 1), Type::of(m, 1));
        set(m, 0, in_memory_order(m, bits, Type::of(m, 0)));
    });
    table.add("G_{MERGE_VALUES,BUILD_VECTOR,CONCAT_VECTORS}", |m| {
        set(m, 0, Value::join((1..m.count()).map(|position| whole(m, position))));
    });
    table.add("G_BUILD_VECTOR_TRUNC", |m| {
        let bits = Type::of(m, 0).element_bits;
        set(m, 0, Value::join((1..m.count()).map(|position| whole(m, position).low(bits))));
    });
    table.add("G_UNMERGE_VALUES", |m| {
        let last = m.count().saturating_sub(1);
        let parts = whole(m, last).lanes(Type::of(m, 0).bits());
        m.require(parts.len() == last);
        parts.enumerate().for_each(|(position, part)| set(m, position, part));
    });
    table.add("G_SPLAT_VECTOR", |m| set_each(m, 0, |x| x.a().low(x.bits())));
    // The offset of one pair counts bits, and that of the other elements.
    for (suffix, counts_elements) in [("", false), ("_SUBVECTOR", true)] {
        let offset = move |m: &Context, position| {
            number(m, position) * if counts_elements { Type::of(m, 0).element_bits } else { 1 }
        };
        table.add(format!("G_EXTRACT{suffix}"), move |m| {
            set(m, 0, whole(m, 1).slice(offset(m, 2), Type::of(m, 0).bits()));
        });
        table.add(format!("G_INSERT{suffix}"), move |m| {
            set(m, 0, whole(m, 1).insert(offset(m, 3), whole(m, 2)));
        });
    }
    table.add("G_EXTRACT_VECTOR_ELT", |m| {
        let (index, none) = (index(m, 2), undefined(Type::of(m, 1).element_bits));
        let pick = |rest, (element, at): (Value, i64)| index.eq(at).select(element, rest);
        set(
            m,
            0,
            elements(m, 1).into_iter().zip(0..).fold(none, pick).any_ext(Type::of(m, 0).bits()),
        );
    });
    table.add("G_INSERT_VECTOR_ELT", |m| {
        let (of, index) = (Type::of(m, 0), index(m, 3));
        let new = whole(m, 2).low(of.element_bits);
        let result =
            elements(m, 1).into_iter().zip(0..).map(|(old, at)| index.eq(at).select(new, old));
        set(m, 0, poison_if(!index.ult(i64::from(of.count)), Value::join(result)));
    });
    table.add("G_SHUFFLE_VECTOR", |m| {
        let sources = [elements(m, 1), elements(m, 2)].concat();
        let pick = |word: &str| match word.trim() {
            "undef" | "-1" => undefined(Type::of(m, 0).element_bits),
            number => {
                let source = number.parse().ok().and_then(|at: usize| sources.get(at).copied());
                source.unwrap_or_else(|| m.unsupported())
            }
        };
        set(m, 0, Value::join(in_brackets(m, 3).split(',').map(pick)));
    });
}

/// Wide enough for every element's number.
fn index(m: &Context, position: usize) -> Value {
    let index = whole(m, position);
    index.zext(index.bits().max(16))
}
