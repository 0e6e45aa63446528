use super::{Ground, bank};

pub const GROUND: Ground = Ground {
    name: "hexagon",
    flags: &["-mtriple=hexagon-linux-musl -mcpu=hexagonv67"],
    detour: "",
    header: "",
    banks: &[
        bank("intregs", &["r1", "r2", "r3"], &[]),
        bank("doubleregs", &["d2", "d3", "d4"], &[("isub_lo", "intregs"), ("isub_hi", "intregs")]),
        bank("predregs", &["p0", "p1"], &[]),
    ],
    clobbering: &[],
    padded: &["predregs"],
    pointer: "r0",
    stack_pointer: "r29",
    conditions: &[],
    tests_only_compares: false,
    ambient: &["usr"],
    // A predicated instruction keeps the old value, which SSA cannot say.
    opcodes: "{A,C,M,S,F}* !*store* !*new* !A{2,4}_p* !A2_tfr{,p}{t,f} !C2_c{move,combine}* !S2_p*",
    staples: "\
%:intregs = A2_tfrsi #
%:doubleregs = A2_tfrpi <0|1|-1|127>
%:doubleregs = A2_combinew %:intregs, %:intregs
%:intregs = A2_<add|sub|and|or|xor> %:intregs, %:intregs
%:intregs = A2_<zxtb|zxth|sxtb|sxth> %:intregs
%:intregs = A2_<addi|andir|orir> %:intregs, #
%:intregs = S2_<asl|asr|lsr>_i_r %:intregs, <1|8|16|31>
%:doubleregs = S2_<asl|asr|lsr>_i_p %:doubleregs, <1|16|32|48>
%:predregs = C2_cmp<eq|gt|gtu> %:intregs, %:intregs
%:predregs = C2_cmp<eq|gt|gtu>i %:intregs, <0|1|255>
%:intregs = C2_mux %:predregs, %:intregs, %:intregs
%:intregs = L2_loadri_io %p, <0|4|8> :: (load (s32))
S2_storeri_io %p, <0|4|8>, %:intregs :: (store (s32))",
    branches: "J2_jump<t|f> %:predregs, %bb, implicit-def $pc",
    jump: "J2_jump %bb, implicit-def $pc",
    exit: "PS_jmpret $r31, implicit-def dead $pc",
};
