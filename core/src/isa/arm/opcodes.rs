//! ARM's opcode families.

use crate::isa::families::{Family, families};

families! {
    Arm;
    JUMPS: Family = "{,t,t2}B";
    BRANCHES_ON_CODE: Family = "{,t,t2}Bcc";
    /// They commute if their condition is reversed.
    CONDITIONAL_MOVES: Family = "{,t2}MOVCCr";
    /// Of a register with itself, each is a move.
    VECTOR_ORS: Family = "VORR{d,q}";
    /// They end a block and define the counter of a hardware loop.
    LOOP_COUNTERS: Family = "t2LoopEndDec t2DoLoopStartTP t2WhileLoopStart{LR,TP}";
    ACQUIRES: Family = "{,t2}LDA{,B,H,EX*}";
    RELEASES: Family = "{,t2}STL{,B,H,EX*}";
    IT: Family = "t2IT";
    /// Operand 0 is the mask of a block of vector instructions.
    VPT: Family = "MVE_VPST MVE_VPTv*";
}
