//! ARM and Thumb.

mod meanings;

use super::Isa;
use super::meanings::Meanings;
use crate::meaning::Convention;
use crate::mir::Function;

pub struct Arm;

impl Isa for Arm {
    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn convention(&self, function: &Function) -> Convention {
        meanings::convention(function)
    }
}
