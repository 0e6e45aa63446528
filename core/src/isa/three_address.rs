//! The result of `convertToThreeAddress`.

use crate::mir::{InstFlags, Instruction, VReg};
use crate::targets::{OpcodeTrait, Target};

/// What replaces a two-address instruction.
pub struct Conversion {
    /// The last one defines the result.
    pub instructions: Vec<Instruction>,
    /// A register whose constant became a literal.
    pub folded: Option<VReg>,
}

impl From<Instruction> for Conversion {
    fn from(instruction: Instruction) -> Self {
        Self { instructions: vec![instruction], folded: None }
    }
}

/// Whether to ask the target at all.
pub fn is_convertible(target: &'static Target, instruction: &Instruction) -> bool {
    instruction.is(target, OpcodeTrait::ConvertibleToThreeAddress)
        && !instruction.flags.contains(InstFlags::OPAQUE)
}
