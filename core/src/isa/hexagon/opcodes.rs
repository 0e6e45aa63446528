//! Hexagon's opcode families.

use crate::isa::families::{Family, Renaming, families};

families! {
    Hexagon;
    JUMPS: Family = "J2_jump";
    OPPOSITE_BRANCHES: Renaming = &[("J2_jumpt*", "J2_jumpf*"), ("J4_*_t_jumpnv*", "J4_*_f_jumpnv*")];
    LOOP_ENDS: Family = "ENDLOOP*";
    MOVES: Family = "A2_tfr{,p} V6_vassign{,p}";
}
