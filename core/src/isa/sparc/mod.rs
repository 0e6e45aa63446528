//! SPARC: `SparcInstrInfo`.

use super::Isa;
use super::conditions::Quirk;
use super::guessing::{GuessedTarget, has_any};
use super::meanings::Meanings;
use crate::mir::{Function, Instruction, RegOperand};

pub struct Sparc;

impl Isa for Sparc {
    fn define_meanings(&self, table: &mut Meanings) {
        let annulling = "{,F,CP}BCONDA FBCONDA_V9 BP{FCC,ICC,XCC,R}A{,NT}";
        table.conditions.add_quirk(Quirk::Annulling, annulling);
    }

    /// An instruction that sets a register of condition codes sets all of them.
    fn may_keep_old_value(&self, function: &Function, _: &Instruction, def: &RegOperand) -> bool {
        let name = def.reg.phys().map(|reg| function.target().reg_name(reg));
        def.is_implicit() && !matches!(name, Some("icc" | "fcc0"))
    }

    fn refine_guess(&self, guess: &mut GuessedTarget, names: &[String]) {
        if has_any(names, &["i64regs", "LDXri", "STXri", "BPXCC"]) {
            guess.triple = "sparcv9";
        }
    }
}
