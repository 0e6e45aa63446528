//! PowerPC's opcode families.

use crate::isa::families::{Family, Renaming, families};

families! {
    PowerPc;
    JUMPS: Family = "B";
    GOT_SETUPS: Family = "Move{GOT,PC}toLR";
    BRANCHES_ON_CODE: Family = "BCC";
    OPPOSITE_BRANCHES: Renaming = &[("BC", "BCn"), ("BDNZ* !BDNZL*", "BDZ*")];
    /// Of a register with itself, each is a move.
    ORS: Family = "OR{,8} VOR XXLOR{,f} CROR";
    MOVES: Family = "FMR";
    MASKED_INSERTS: Family = "RLWIMI{,_rec}";
}
