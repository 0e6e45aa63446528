use super::{Ground, bank};

pub const GROUND: Ground = Ground {
    name: "powerpc64le",
    flags: &["-mtriple=powerpc64le-linux-gnu -mcpu=pwr10"],
    // That pass crashes on a CR bit that is copied from a physical register.
    detour: "-ppc-reduce-cr-logicals=false",
    header: "",
    banks: &[
        bank("g8rc_and_g8rc_nox0", &["x4", "x5", "x6"], &[("sub_32", "gprc_and_gprc_nor0")]),
        bank("gprc_and_gprc_nor0", &["r7", "r8", "r9"], &[]),
        bank("vrrc", &["v2", "v3", "v4"], &[]),
        bank(
            "crrc",
            &["cr1", "cr5"],
            &[
                ("sub_lt", "crbitrc"),
                ("sub_gt", "crbitrc"),
                ("sub_eq", "crbitrc"),
                ("sub_un", "crbitrc"),
            ],
        ),
        bank("crbitrc", &["cr6lt", "cr7eq"], &[]),
    ],
    clobbering: &["sub_32"],
    padded: &[],
    pointer: "x3",
    stack_pointer: "x1",
    conditions: &["carry"],
    tests_only_compares: false,
    ambient: &["rm"],
    // The carry of a 32-bit sum depends on all 64 bits, so llc uses none on this target.
    // `MFCR` does not list the fields that it reads.
    opcodes: "* !L{B,H,W,D,F,V,X}* !ST* !P{L,ST}* !MFCR{,8} !{ADD,SUBF}{C,E,ME,ZE,IC}{,O}{,_rec}",
    staples: "\
%:gprc = LI <0|1|-1|31|32|64|32767|-32768>
%:g8rc = LI8 <0|1|-1|31|32|64|32767|-32768>
%:g8rc = ADDI8 %:g8rc_nox0, <1|-1|32767>
%:g8rc = <ADD8|SUBF8|AND8|OR8|XOR8|MULLD> %:g8rc, %:g8rc
%:gprc = <ADD4|SUBF|AND|OR|XOR|MULLW|SLW|SRW> %:gprc, %:gprc
%:g8rc = <ADDC8|SUBFC8> %:g8rc, %:g8rc, implicit-def $carry
%:gprc = RLWINM %:gprc, <0|1|8|31>, <0|8|16|24|31>, <0|7|23|31>
%:g8rc = RLDIC<L|R|> %:g8rc, <0|1|32|63>, <0|31|32|48>
%:g8rc = EXTSW_32_64 %:gprc
%:crrc = CMP<W|LW>I %:gprc, <0|0|1>
%:crrc = CMP<D|LD>I %:g8rc, <0|0|1>
%:crrc = CMP<D|LD> %:g8rc, %:g8rc
%:g8rc = ISEL8 %:g8rc_nox0, %:g8rc, %:crbitrc
%:gprc = LWZ <0|4|8>, %p :: (load (s32))
STW %:gprc, <0|4|8>, %p :: (store (s32))",
    branches: "\
BCC <12|4|44|36|76|68>, %:crrc, %bb
BC %:crbitrc, %bb",
    jump: "B %bb",
    exit: "BLR8 implicit $lr8, implicit $rm",
};
