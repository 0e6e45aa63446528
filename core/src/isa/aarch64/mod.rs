//! AArch64.

mod meanings;

use super::Isa;
use super::meanings::Meanings;
use crate::meaning::Convention;
use crate::mir::Function;

pub struct AArch64;

impl Isa for AArch64 {
    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn convention(&self, function: &Function) -> Convention {
        meanings::convention(function)
    }
}
