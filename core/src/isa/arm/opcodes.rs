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
}
