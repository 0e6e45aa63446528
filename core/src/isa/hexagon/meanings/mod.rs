//! What the instructions compute.

use crate::isa::meanings::Meanings;
use crate::meaning::Convention;
use crate::mir::Function;

pub fn define(_table: &mut Meanings) {}

pub fn convention(function: &Function) -> Convention {
    Convention::new(if function.subtarget.triple.is_64_bit() { 64 } else { 32 })
}
