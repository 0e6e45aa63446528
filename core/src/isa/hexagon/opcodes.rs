//! Hexagon's opcode families.

use crate::isa::families::{Family, Renaming, families};

families! {
    Hexagon;
    JUMPS: Family = "J2_jump";
    OPPOSITE_BRANCHES: Renaming = &[("J2_jumpt*", "J2_jumpf*"), ("J4_*_t_jumpnv*", "J4_*_f_jumpnv*")];
    LOOP_ENDS: Family = "ENDLOOP*";
    MOVES: Family = "A2_tfr{,p} V6_vassign{,p}";
    CONSTANTS: Family = "A2_tfr{si,pi} CONST{32,64}";
    /// The high word, then the low one.
    CONSTANT_PAIRS: Family = "A2_combineii";
}
