//! What GlobalISel's generic opcodes compute, by their types. Poison is undefined bits.

mod control;
mod float;
mod integer;
mod memory;
mod types;
mod vector;

pub use float::{compare_floats, is_in_class, nan, one};

use crate::isa::meanings::Meanings;

pub fn define(table: &mut Meanings) {
    table.conditions.add(
        "KILL",
        "emits no code, and so moves nothing between two registers.",
        |site| {
            let [to, from] = [0, 1].map(|at| site.instruction.reg(at).and_then(|it| it.reg.virt()));
            to.is_some() && from.is_some() && to != from
        },
    );
    integer::define(table);
    float::define(table);
    vector::define(table);
    memory::define(table);
    control::define(table);
}
