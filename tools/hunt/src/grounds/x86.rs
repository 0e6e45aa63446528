use super::{Ground, bank};

pub const GROUND: Ground = Ground {
    name: "x86",
    flags: &[
        "-mtriple=x86_64-linux-gnu -mcpu=x86-64-v3",
        "-mtriple=x86_64-linux-gnu -mcpu=skylake-avx512",
        "-mtriple=x86_64-linux-gnu -mcpu=znver2",
    ],
    detour: "",
    header: "",
    banks: &[
        bank("gr64", &["rax", "rsi"], &[("sub_32bit", "gr32"), ("sub_16bit", "gr16")]),
        bank("gr32", &["ecx", "edx"], &[("sub_16bit", "gr16"), ("sub_8bit", "gr8")]),
        bank("gr16", &["r8w", "r10w"], &[]),
        bank("gr8", &["r9b", "r11b"], &[]),
        bank("vr128", &["xmm0", "xmm1", "xmm2"], &[]),
        bank("vr256", &["ymm3", "ymm4"], &[("sub_xmm", "vr128")]),
    ],
    clobbering: &["sub_32bit", "sub_xmm"],
    padded: &[],
    pointer: "rdi",
    stack_pointer: "rsp",
    conditions: &["eflags"],
    tests_only_compares: false,
    ambient: &["mxcsr"],
    // Selection leaves the short forms of sums to the encoder.
    opcodes: "* !V*Z* !*_ND !*_NF* !*_EVEX !*_REV !*{8,16,32,64}m* !*rm* !*mr* !K* !{ADD,SUB}{16,32,64}ri8",
    staples: "\
%:gr32 = MOV32ri #
%:gr64 = MOV64ri32 #
%:gr64 = MOV32ri64 <1|2147483648|4294967295>
%:gr32 = MOV32r0 implicit-def $eflags
%:gr32 = <ADD|SUB|AND|OR|XOR|IMUL>32rr %:gr32, %:gr32, implicit-def $eflags
%:gr64 = <ADD|SUB|AND|OR|XOR|IMUL>64rr %:gr64, %:gr64, implicit-def $eflags
%:gr32 = <ADD|SUB|AND|OR|XOR>32ri %:gr32, #, implicit-def $eflags
%:gr32 = <SHL|SHR|SAR>32ri %:gr32, <1|2|3|31>, implicit-def $eflags
%:gr32 = MOV<ZX|SX>32rr8 %:gr8
%:gr64 = MOVSX64rr32 %:gr32
<CMP|TEST>32rr %:gr32, %:gr32, implicit-def $eflags
<CMP|TEST>64rr %:gr64, %:gr64, implicit-def $eflags
CMP32ri %:gr32, <0|0|1|#>, implicit-def $eflags
CMP64ri32 %:gr64, <0|0|1|#>, implicit-def $eflags
%:gr8 = SETCCr <0|2|3|4|5|6|7|8|9|12|13|14|15>, implicit $eflags
%:gr32 = CMOV32rr %:gr32, %:gr32, <0|2|3|4|5|6|7|8|9|12|13|14|15>, implicit $eflags
%:gr32 = MOV32rm %p, 1, $noreg, <0|4|8>, $noreg :: (load (s32))
%:gr64 = MOV64rm %p, 1, $noreg, <0|8>, $noreg :: (load (s64))
%:vr128 = VMOVAPSrm %p, 1, $noreg, <0|16>, $noreg :: (load (s128))
%:vr128 = VMOVSSrm %p, 1, $noreg, <0|4>, $noreg :: (load (s32))
%:vr256 = VMOVUPSYrm %p, 1, $noreg, 0, $noreg :: (load (s256), align 1)
MOV32mr %p, 1, $noreg, <0|4|8>, $noreg, %:gr32 :: (store (s32))",
    branches: "JCC_1 %bb, <2|4|5|7|8|12|15>, implicit $eflags",
    jump: "JMP_1 %bb",
    exit: "RET 0",
};
