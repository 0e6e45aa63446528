//! What the hardware asks beyond the meanings.

use crate::isa::conditions::{Conditions, Quirk, Site};
use crate::mir::Function;

const UNORDERED: &str = "has no result, so a barrier for loads does not order it.";
const MISALIGNS: &str =
    "may leave the stack pointer misaligned, and an access through that faults.";

pub fn define(conditions: &mut Conditions) {
    conditions.add_alignment("LD* STL* CAS* SWP*", 16, |site| {
        site.function.isa().access_strength(site.function.target(), site.instruction) != 0
    });
    // A pair or a structure needs only the alignment of its elements.
    for (patterns, bytes) in [
        ("{LD,ST}{1,2,3,4}*h{,_POST}", 2),
        ("{LD,ST}{,N}P{W,S}* {LD,ST}{1,2,3,4}*{s,W}{,_POST}", 4),
        ("{LD,ST}{,N}P{X,D}* {LD,ST}{1,2,3,4}*{d,D}{,_POST}", 8),
        ("{LD,ST}{,U}R* !{LD,ST}*_* {LD,ST}{,N}PQ*", 16),
    ] {
        conditions.add_alignment(patterns, bytes, |it| it.has_feature("strict-align"));
    }
    conditions.add_quirk(Quirk::Atomic, "SWP* CAS* LD{ADD,CLR,EOR,SET,{S,U}{MAX,MIN}}* CMP_SWAP_*");
    conditions.add_not_atomic("{LD,ST}{1,2,3,4}* {LD,ST}{,N}P{W,S,D,Q}*");
    conditions.add_mode(
        "{MRS,MSR}{,_FPSR}",
        "{S,U,SU,US}Q*",
        "The saturating instructions before or after an access of a system register have changed.",
    );
    conditions.add_mode(
        "MSRpstate{svcrImm1,Pseudo}",
        "*v{1,2,4,8,16}{i,f}* *vi{8,16,32,64}* DUPi* {LD,ST}{1,2,3,4}* AES* SHA* SM{3,4}* MOVI{D,v*} \
         *MMLA* EOR3 XAR BCAX RAX1 BF{DOT,MLAL}* *_{Z,P}* PTRUE* WHILE* INDEX_* *_XPiI {RD,ADD}{V,P}L*",
        "The vector instructions inside or outside streaming mode have changed.",
    );
    conditions.add("SWP*", UNORDERED, has_no_result);
    // LLVM drops the results of these wherever they are dead.
    conditions.add("LD{ADD,CLR,EOR,SET,{S,U}{MAX,MIN}}*", UNORDERED, |site| {
        has_no_result(site) && has_barrier_for_loads(site)
    });
    conditions.add("{ADD,SUB}Xri", MISALIGNS, |site| {
        site.instruction.imm(3) == Some(0) && misaligns_stack(site, 2, 1)
    });
    conditions.add("{LD,ST}R*{pre,post}", MISALIGNS, |site| misaligns_stack(site, 3, 1));
    conditions.add("{LD,ST}P{X,D}{pre,post}", MISALIGNS, |site| misaligns_stack(site, 4, 8));
    conditions.add("{LD,ST}P{W,S,SW}{pre,post}", MISALIGNS, |site| misaligns_stack(site, 4, 4));
}

fn misaligns_stack(site: &Site, step: usize, scale: i64) -> bool {
    site.reg_name(0) == "sp" && site.instruction.imm(step).is_some_and(|it| it % (16 / scale) != 0)
}

fn has_no_result(site: &Site) -> bool {
    matches!(site.reg_name(0), "wzr" | "xzr")
}

fn has_barrier_for_loads(site: &Site) -> bool {
    let is_barrier = |function: &Function| {
        function.all_insts().map(|it| &function[it]).any(|it| {
            it.imm(0).is_some_and(|option| option & 3 == 1) && it.name(function.target()) == "DMB"
        })
    };
    site.holds_for_function(is_barrier)
}
