use super::{Ground, bank};

pub const GROUND: Ground = Ground {
    name: "aarch64",
    flags: &[
        "-mtriple=aarch64-linux-gnu -mattr=+v8.6a,+sve2,+fullfp16,+sha3",
        "-mtriple=aarch64-linux-gnu -mcpu=neoverse-v2 -enable-subreg-liveness",
    ],
    detour: "",
    header: "",
    banks: &[
        bank("gpr64common", &["x1", "x2", "x3"], &[("sub_32", "gpr32common")]),
        bank("gpr32common", &["w4", "w5", "w6"], &[]),
        bank("fpr128", &["q0", "q1"], &[("dsub", "fpr64")]),
        bank("fpr64", &["d2", "d3"], &[]),
        bank("qq", &["q4_q5"], &[("qsub0", "fpr128"), ("qsub1", "fpr128")]),
        bank("zpr", &["z6", "z7"], &[]),
        bank("ppr", &["p0", "p1", "p2"], &[]),
    ],
    clobbering: &["sub_32", "dsub"],
    padded: &[],
    pointer: "x0",
    stack_pointer: "sp",
    conditions: &["nzcv"],
    tests_only_compares: false,
    ambient: &["fpcr", "vg"],
    opcodes: "* !LD* !ST* !GLD* !SST* !G_* !MOVPRFX*",
    staples: "\
%:gpr32 = MOVi32imm #
%:gpr64 = MOVi64imm <#|4294967295|16773120|1193046>
%:gpr32 = <ADD|SUB|AND|ORR|EOR|BIC|ORN>Wrr %:gpr32, %:gpr32
%:gpr64 = <ADD|SUB|AND|ORR|EOR|BIC|ORN>Xrr %:gpr64, %:gpr64
%:gpr32 = <ADD|SUB|AND>SWrr %:gpr32, %:gpr32, implicit-def $nzcv
%:gpr64 = <ADD|SUB|AND>SXrr %:gpr64, %:gpr64, implicit-def $nzcv
%:gpr32 = <ADD|SUB>SWri %:gpr32sp, <0|0|1|4095>, 0, implicit-def $nzcv
%:gpr64 = <ADD|SUB>SXri %:gpr64sp, <0|0|1|4095>, 0, implicit-def $nzcv
%:gpr32 = MADDWrrr %:gpr32, %:gpr32, $wzr
%:gpr64 = <S|U>BFMXri %:gpr64, <0|8|32>, <7|31|63>
%:gpr32 = <CSEL|CSINC|CSINV|CSNEG>Wr %:gpr32, <%:gpr32|$wzr>, <0|1|2|3|4|5|6|8|9|10|11|12|13>, implicit $nzcv
%:ppr = PTRUE_<B|H|S|D> <31|31|1|4>, implicit $vg
PTEST_PP<|_ANY> %:ppr, %:ppr, implicit-def $nzcv
%:gpr32 = LDRWui %p, <0|1|2> :: (load (s32))
%:gpr64 = LDR<X|SW>ui %p, <0|1|2> :: (load (s32))
STRWui %:gpr32, %p, <0|1|2> :: (store (s32))
STRXui %:gpr64, %p, <0|1> :: (store (s64))",
    branches: "\
Bcc <0|1|2|4|8|10|11|12>, %bb, implicit $nzcv
CB<Z|NZ>W %:gpr32, %bb
TB<Z|NZ>W %:gpr32, <0|31>, %bb",
    jump: "B %bb",
    exit: "RET_ReallyLR",
};
