//! SystemZ: spills that are folded into other instructions.

use super::{Meaning, Operation, SlotPart, Value};
use crate::mir::{Function, Instruction};

pub fn meaning(function: &Function, _instruction: &Instruction, plain: Operation) -> Meaning {
    folded_spill(function, &plain).unwrap_or_else(|| plain.into())
}

fn folded_spill(function: &Function, plain: &Operation) -> Option<Meaning> {
    match (&*plain.name, &plain.inputs[..]) {
        (name @ ("MVHI" | "MVGHI"), [base, displacement, value]) => {
            let bits = if name == "MVHI" { 32 } else { 64 };
            let part = SlotPart::at(function, base, displacement, bits)?;
            Some(Meaning::spilling(part, Value::constant(value.immediate()?, bits)))
        }
        _ => None,
    }
}
