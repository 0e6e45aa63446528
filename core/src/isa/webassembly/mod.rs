//! WebAssembly: `WebAssemblyInstrInfo`.

mod opcodes;

use super::Isa;
use crate::meaning::Convention;
use crate::mir::{Function, Inst, Instruction, RegOperand};

pub struct WebAssembly;

impl Isa for WebAssembly {
    fn convention(&self, function: &Function) -> Convention {
        let zero_registers = Vec::from_iter(function.target().reg_named("value_stack"));
        Convention { zero_registers, ..Convention::assumed(&function.subtarget) }
    }

    /// `$arguments` and `$value_stack` hold nothing. They only keep instructions in order.
    fn may_keep_old_value(&self, _: &Function, _: &Instruction, _: &RegOperand) -> bool {
        false
    }

    fn is_rematerializable_impl(&self, function: &Function, inst: Inst) -> bool {
        opcodes::CONSTANTS.contains(function[inst].opcode)
    }
}
