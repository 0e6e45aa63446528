//! SystemZ's opcode families.

use crate::isa::families::{Family, Table, families};

families! {
    SystemZ;
    JUMPS: Family = "J JG";
    BRANCHES_ON_MASK: Family = "BRC{,L}";
    /// They commute if their mask is complemented.
    CONDITIONAL_MOVES: Family = "{LOC,SEL}{R,GR,FHR,RMux}";
    /// The register's width, then the lowest bit and the number of bits that the immediate covers.
    AND_IMMEDIATES: Table<(u32, u32, u32)> = &[
        ("NILMux", (32, 0, 16)),
        ("NIHMux", (32, 16, 16)),
        ("NIFMux", (32, 0, 32)),
        ("NILL64", (64, 0, 16)),
        ("NILH64", (64, 16, 16)),
        ("NIHL64", (64, 32, 16)),
        ("NIHH64", (64, 48, 16)),
        ("NILF64", (64, 0, 32)),
        ("NIHF64", (64, 32, 32)),
    ];
}
