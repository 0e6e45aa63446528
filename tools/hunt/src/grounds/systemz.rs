use super::{Ground, bank};

pub const GROUND: Ground = Ground {
    name: "systemz",
    flags: &["-mtriple=s390x-linux-gnu -mcpu=z15"],
    detour: "",
    header: "",
    banks: &[
        bank("addr64bit", &["r3d", "r4d"], &[("subreg_l32", "gr32bit")]),
        bank("gr32bit", &["r5l", "r1l", "r0l"], &[]),
        bank("vr128bit", &["v0", "v1", "v2"], &[("subreg_h64", "vr64bit")]),
        bank("vr64bit", &["f4d", "f6d"], &[]),
    ],
    clobbering: &["subreg_h64"],
    padded: &[],
    pointer: "r2d",
    stack_pointer: "r15d",
    conditions: &["cc"],
    // A test states which condition codes can occur.
    tests_only_compares: true,
    ambient: &["fpc"],
    // A select needs a mask of the valid conditions, which only the staples have.
    opcodes: "* !*Asm* !ST* !Insn* !{LOC,SEL}*",
    staples: "\
%:gr32bit = LHIMux <0|1|-1|32767>
%:gr64bit = LGHI <0|1|-1|32767>
%:gr32bit = <AR|SR|NR|OR|XR|ALR|SLR>K %:gr32bit, %:gr32bit, implicit-def $cc
%:gr64bit = <AGR|SGR|NGR|OGR|ALGR|SLGR>K %:gr64bit, %:gr64bit, implicit-def $cc
%:gr32bit = AHIMuxK %:gr32bit, <1|-1|32767>, implicit-def $cc
%:gr32bit = NIFMux %:gr32bit, <1|255|65280|4294901760>, implicit-def $cc
%:gr64bit = <LGFR|LLGFR> %:gr32bit
<CR|CLR> %:gr32bit, %:gr32bit, implicit-def $cc
<CHIMux|CLFIMux> %:gr32bit, <0|0|1>, implicit-def $cc
<CGHI|CLGFI> %:gr64bit, <0|0|1>, implicit-def $cc
%:gr32bit = SELRMux %:gr32bit, %:gr32bit, 14, <8|6|4|2|10|12>, implicit $cc
%:gr64bit = LOCGR %:gr64bit, %:gr64bit, 14, <8|6|4|2|10|12>, implicit $cc
%:gr32bit = LMux %p, <0|4|8>, $noreg :: (load (s32))
STMux %:gr32bit, %p, <0|4|8>, $noreg :: (store (s32))",
    branches: "BRC 14, <8|6|4|2|10|12>, %bb, implicit $cc",
    jump: "J %bb",
    exit: "Return",
};
