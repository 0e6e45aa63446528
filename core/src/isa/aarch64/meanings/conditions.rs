//! What the hardware asks beyond the meanings.

use crate::isa::conditions::{Conditions, Site};

const UNORDERED: &str = "has no result, so a barrier for loads does not order it.";

pub fn define(conditions: &mut Conditions) {
    conditions.add_atomic("SWP* CAS* LD{ADD,CLR,EOR,SET,{S,U}{MAX,MIN}}* CMP_SWAP_*");
    conditions.add("SWP*", UNORDERED, has_no_result);
    // LLVM drops the results of these wherever they are dead.
    conditions.add("LD{ADD,CLR,EOR,SET,{S,U}{MAX,MIN}}*", UNORDERED, |site| {
        has_no_result(site) && has_barrier_for_loads(site)
    });
    conditions.add(
        "{ADD,SUB}Xri",
        "may leave the stack pointer misaligned, and an access through that faults.",
        |site| {
            site.reg_name(0) == "sp"
                && site.instruction.imm(3) == Some(0)
                && site.instruction.imm(2).is_some_and(|bytes| bytes % 16 != 0)
        },
    );
}

fn has_no_result(site: &Site) -> bool {
    matches!(site.reg_name(0), "wzr" | "xzr")
}

fn has_barrier_for_loads(&Site { function, .. }: &Site) -> bool {
    function.all_insts().map(|it| &function[it]).any(|it| {
        it.imm(0).is_some_and(|option| option & 3 == 1) && it.name(function.target()) == "DMB"
    })
}
