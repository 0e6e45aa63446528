//! What the hardware asks beyond the meanings.

use crate::isa::conditions::{Conditions, Quirk, Site};
use crate::mir::{Instruction, RegOperand};

pub fn define(conditions: &mut Conditions) {
    conditions.add_quirk(Quirk::Annulling, "B{EQ,NE,GTZ,LEZ,C1F,C1T}L B{GE,LT}Z{,AL}L");
    conditions.add_quirk(Quirk::Atomic, "LL{,D,64}{,_R6}");
    conditions.add(
        "SLT{,i}{,u} B{EQ,NE} B{LT,GE,GT,LE}Z MOV{Z,N}_I_*",
        "compares a whole register, of which it names a word that may not be sign-extended.",
        |site| {
            site.function.properties.is_ssa
                && site.instruction.uses().any(|it| is_cut_out(site, it))
        },
    );
}

fn is_cut_out(&Site { function, .. }: &Site, word: &RegOperand) -> bool {
    let def = word.reg.virt().and_then(|reg| function.only_def(reg)).map(|def| &function[def]);
    word.sub.is_part() || def.and_then(Instruction::as_copy).is_some_and(|it| it.1.sub.is_part())
}
