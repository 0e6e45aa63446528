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
    integer::define(table);
    float::define(table);
    vector::define(table);
    memory::define(table);
    control::define(table);
}
