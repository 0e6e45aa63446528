//! Mips: `MipsSEInstrInfo` and `MipsRegisterInfo`.

mod meanings;

use super::Isa;
use super::guessing::{GuessedTarget, has_any};
use super::meanings::Meanings;
use crate::meaning::Convention;
use crate::mir::Function;
use crate::targets::{PhysReg, RegClass, Subtarget, Target};

pub struct Mips;

impl Isa for Mips {
    fn define_meanings(&self, table: &mut Meanings) {
        meanings::define(table);
    }

    /// No argument comes in `$v0`. A late pass puts `_gp_disp` there.
    fn is_placeholder_register(&self, target: &Target, reg: PhysReg) -> bool {
        matches!(target.reg_name(reg), "v0" | "v0_64")
    }

    fn convention(&self, function: &Function) -> Convention {
        let reg = |name| function.target().reg_named(name);
        Convention {
            zero_registers: ["zero", "zero_64"].into_iter().filter_map(reg).collect(),
            float_mode: Vec::from_iter(reg("fcr31").map(|reg| (reg, 0))),
            // O32 lets a callee store its four arguments there.
            callee_area: if function.subtarget.triple.is_64_bit() { 0 } else { 16 },
            extends_arguments: true,
            ..Convention::from_tables(&function.subtarget)
        }
    }

    fn is_zero_register(&self, target: &Target, reg: PhysReg) -> bool {
        matches!(target.reg_name(reg), "zero" | "zero_64")
    }

    fn stack_align(&self, subtarget: &Subtarget) -> Option<u64> {
        Some(if subtarget.triple.is_64_bit() { 16 } else { 8 })
    }

    fn base_register(&self, subtarget: &Subtarget) -> Option<PhysReg> {
        subtarget.target.reg_named("s7")
    }

    fn plain_class(&self, target: &Target) -> Option<RegClass> {
        target.class_named("gpr32")
    }

    fn refine_guess(&self, guess: &mut GuessedTarget, names: &[String]) {
        // 32-bit code names `$sp_64` and the saved registers too, in its CFI.
        let wide = ["gpr64", "$zero_64", "$a0_64", "$v0_64", "DADDiu", "PseudoReturn64"];
        if has_any(names, &wide) {
            guess.triple = "mips64el";
        }
    }
}
