//! RISC-V's opcode families.

use crate::isa::families::{Family, Renaming, Table, families};

/// When an instruction only moves a register.
#[derive(Debug)]
pub enum Move {
    PlusZero,
    EitherIsZero,
    SecondIsZero,
    OwnSign,
}

families! {
    RiscV;
    JUMPS: Family = "PseudoBR";
    OPPOSITE_BRANCHES: Renaming = &[
        ("BEQ*", "BNE*"),
        ("BLT*", "BGE*"),
        ("C*_BEQ*", "C*_BNE*"),
        ("NDS_BEQ*", "NDS_BNE*"),
        ("QC_*BEQ*", "QC_*BNE*"),
        ("QC_*BLT*", "QC_*BGE*"),
        ("NDS_BBC", "NDS_BBS"),
    ];
    MOVES: Table<Move> = &[
        ("ADDI", Move::PlusZero),
        ("ADD OR XOR", Move::EitherIsZero),
        ("SUB", Move::SecondIsZero),
        ("FSGNJ_{H,S,D}", Move::OwnSign),
    ];
    /// With the zero register or the immediate 0, each is as cheap as a move.
    IMMEDIATE_OPERATIONS: Family = "ADDI ORI XORI";
    CONDITIONAL_MOVES: Family = "PseudoCCMOV*";
    /// From the form that overwrites the addend to the one that overwrites a factor.
    MULTIPLY_ADDS: Renaming = &[
        ("PseudoVMACC_* !PseudoVMACC_*_MASK", "PseudoVMADD_*"),
        ("PseudoVNMSAC_* !PseudoVNMSAC_*_MASK", "PseudoVNMSUB_*"),
        ("PseudoVF*MACC_* !PseudoVF*_MASK", "PseudoVF*MADD_*"),
        ("PseudoVF*MSAC_* !PseudoVF*_MASK", "PseudoVF*MSUB_*"),
    ];
    UNTIED: Renaming = &[
        ("PseudoVW*_TIED !PseudoVW*_MASK_TIED", "PseudoVW*"),
        ("PseudoVFW*_TIED !PseudoVFW*_MASK_TIED", "PseudoVFW*"),
    ];
    ACQUIRES: Family = "*_AQ *_AQRL";
    ATOMIC_LOOPS: Family = "Pseudo{,Masked}{Atomic,CmpXchg}*";
    RELEASES: Family = "*_RL *_AQRL";
}
