//! What the hardware asks beyond the meanings.

use crate::isa::conditions::{Conditions, Quirk};

const STAYS: &str = "does not switch between ARM and Thumb on this processor.";

pub fn define(conditions: &mut Conditions) {
    conditions.add_alignment("{LDRD,STRD}*", 4, |_| true);
    conditions.add_alignment("{LDRD,STRD}*", 8, |it| !it.has_feature("v6"));
    for (patterns, bytes) in [
        ("V{LD,ST}{1,2,3,4}*16*", 2),
        ("* !V* !M* V{LD,ST}{1,2,3,4}*32*", 4),
        ("V{LD,ST}{1,2,3,4}*64*", 8),
    ] {
        conditions.add_alignment(patterns, bytes, |it| it.has_feature("strict-align"));
    }
    conditions.add("MOVPC{LR,RX} BMOVPCRX_CALL", STAYS, |site| {
        site.has_feature("v4t") && !site.has_feature("v7")
    });
    conditions.add("tPOP_RET LDMIA_RET", STAYS, |site| {
        site.has_feature("v4t") && !site.has_feature("v5t")
    });
    conditions.add_quirk(Quirk::Atomic, "{,t}CMP_SWAP_* SWP{,B}");
    conditions.add_not_atomic("{,t2}{LDRD,STRD}* {,t,t2,V}{LDM,STM}*");
    conditions.add_mode(
        "{,t2}{MRS,MSR}* VMRS VMSR",
        "{,t2}{Q{,D}{ADD,SUB},{S,U}SAT*,SMLA{B,T,W}*,SM{LA,LS,UA}D*} {,MVE_}VQ*",
        "The saturating instructions before or after an access of a status register have changed.",
    );
    conditions.add_mode(
        "MVE_{DLSTP_*,WLSTP_*,LETP,LCTP}",
        "MVE_V*",
        "The vector instructions inside or outside a tail-predicated loop have changed.",
    );
}
