//! PowerPC.

mod meanings;

use super::Isa;
use super::meanings::Meanings;
use crate::meaning::Convention;
use crate::mir::Function;

pub struct PowerPc;

impl Isa for PowerPc {
    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    fn convention(&self, function: &Function) -> Convention {
        meanings::convention(function)
    }
}
