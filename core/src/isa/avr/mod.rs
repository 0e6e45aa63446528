//! AVR: `AVRRegisterInfo`.

use super::Isa;
use super::coalescing::{Proposal, WidenedWeights};
use crate::mir::Function;

pub struct Avr;

impl Isa for Avr {
    fn should_coalesce(
        &self,
        function: &Function,
        join: &Proposal,
        _: &mut WidenedWeights,
    ) -> Result<(), &'static str> {
        match function.target().class_name(join.class) {
            "ptrdispregs" => {
                Err("only Y and Z can hold the joined register, and Y may be the frame pointer")
            }
            _ => Ok(()),
        }
    }
}
