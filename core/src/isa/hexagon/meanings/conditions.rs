//! What the hardware asks beyond the meanings.

use crate::isa::conditions::{Conditions, Site};
use crate::mir::RegOperand;

pub fn define(conditions: &mut Conditions) {
    conditions.add_alignment("* !V6_* !PS_v*", 8, |_| true);
    conditions.add(
        "*{t,f}new* C2_c*new{,i}{t,f} !J*",
        "reads a new predicate that the packet also writes further down.",
        |site| site.instruction.uses().any(|it| is_predicate_written_later(site, it)),
    );
}

/// To the meanings a packet's members run in order, but `.new` waits for all of them.
fn is_predicate_written_later(&Site { function, inst, .. }: &Site, read: &RegOperand) -> bool {
    let mut later = function.bundle(inst).skip(1);
    read.reg.phys().is_some_and(|reg| function.target().reg_name(reg).starts_with('p'))
        && !read.is_implicit()
        && later.any(|it| function[it].defs().any(|def| def.reg == read.reg))
}
