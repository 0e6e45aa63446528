//! Making a target's instructions by name.

use crate::isa;
use crate::mir::{Function, Instruction, Operand, RegFlags, RegOperand, VReg};
use crate::targets::{Opcode, Subtarget};

/// The instruction with these explicit operands, and with the ties, early clobbers and implicit
/// operands that its opcode prescribes. Absent if the target has no such opcode.
pub fn named(
    subtarget: &Subtarget,
    name: &str,
    explicit: impl IntoIterator<Item = Operand>,
) -> Option<Instruction> {
    Some(described(subtarget, subtarget.target.opcode_named(name)?, explicit))
}

/// A new virtual register of the class with this name.
pub fn register(function: &mut Function, class: &str) -> Option<VReg> {
    Some(function.add_vreg_of(function.target().class_named(class)?))
}

pub fn described(
    subtarget: &Subtarget,
    opcode: Opcode,
    explicit: impl IntoIterator<Item = Operand>,
) -> Instruction {
    let (info, isa) = (subtarget.target.info(opcode), isa::of(subtarget.target));
    let mut instruction = Instruction::new(opcode, explicit);
    for (operand, description) in instruction.operands.iter_mut().zip(info.operands()) {
        if let Some(operand) = operand.reg_mut() {
            operand.tied_to = description.tied_to().map(|def| def as u16);
            operand.flags.set(RegFlags::EARLY_CLOBBER, description.is_early_clobber());
        }
    }
    let defs =
        info.implicit_defs().map(|reg| RegOperand::def(isa.implicit_register(subtarget, reg)));
    let uses =
        info.implicit_uses().map(|reg| RegOperand::read(isa.implicit_register(subtarget, reg)));
    let implicit = defs.chain(uses).map(|operand| Operand::Reg(operand.with(RegFlags::IMPLICIT)));
    instruction.operands.extend(implicit);
    instruction
}
