//! AArch64's opcode families.

use crate::isa::families::{Family, Renaming, Table, families};

/// The width of a pseudo-instruction that makes any constant.
#[derive(Debug)]
pub enum Constant {
    Word,
    DoubleWord,
}

families! {
    AArch64;
    JUMPS: Family = "B";
    /// Operand 0 is the condition.
    BRANCHES_ON_CODE: Family = "Bcc CB{W,X}Pr{i,r} CB{B,H}AssertExt";
    OPPOSITE_BRANCHES: Renaming = &[("CBZ*", "CBNZ*"), ("TBZ*", "TBNZ*")];
    /// With the zero register, each is a move.
    ORS: Family = "ORR{W,X}r{r,s}";
    CONSTANTS: Table<Constant> = &[
        ("MOVi32imm", Constant::Word),
        ("MOVi64imm", Constant::DoubleWord),
    ];
    COALESCER_BARRIERS: Family = "COALESCER_BARRIER*";
    ACQUIRES: Family = "LDA{R,PR,PUR,XR,XP}* {CAS,CASP,SWP,LDADD,LDCLR,LDEOR,LDSET,LDSMAX,LDSMIN,LDUMAX,LDUMIN}A*";
    /// Unlike `LDAPR`, these do not pass an earlier release.
    WAIT_FOR_RELEASES: Family = "LDA{R,XR,XP}*";
    RELEASES: Family = "STL{R,UR,XR,XP}* {CAS,CASP,SWP,LDADD,LDCLR,LDEOR,LDSET,LDSMAX,LDSMIN,LDUMAX,LDUMIN}{L,AL}*";
}
