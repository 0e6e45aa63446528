use super::{Ground, bank};

pub const GROUND: Ground = Ground {
    name: "arm",
    flags: &[
        "-mtriple=armv8.2a-linux-gnueabihf -mattr=+neon,+fp-armv8,+fullfp16,+dotprod,+crc",
        "-mtriple=armv7a-linux-gnueabihf -mcpu=cortex-a15",
    ],
    detour: "",
    header: "",
    banks: &[
        bank("rgpr", &["r1", "r2", "r3"], &[]),
        bank("spr", &["s0", "s1"], &[]),
        bank("dpr_vfp2", &["d1", "d2", "d3"], &[("ssub_0", "spr"), ("ssub_1", "spr")]),
        bank("qpr_vfp2", &["q2", "q3"], &[("dsub_0", "dpr_vfp2"), ("dsub_1", "dpr_vfp2")]),
    ],
    clobbering: &[],
    padded: &[],
    pointer: "r0",
    stack_pointer: "sp",
    conditions: &["cpsr"],
    // Many instructions keep some flags, though LLVM says that they define `$cpsr`.
    tests_only_compares: true,
    ambient: &["fpscr", "fpscr_rm"],
    // The long table look-ups name only the first of their registers.
    opcodes: "* !*LD* !*ST* !VTB{L,X}{3,4}",
    staples: "\
%:rgpr = MOVi32imm #
%:rgpr = MOVi <0|1|255|256>, 14, $noreg, $noreg
%:rgpr = <ADD|SUB|AND|ORR|EOR|BIC>rr %:rgpr, %:rgpr, 14, $noreg, $noreg
%:rgpr = <ADD|SUB|RSB|AND|ORR>ri %:rgpr, <0|1|255>, 14, $noreg, $noreg
%:rgpr = <ADC|SBC>rr %:rgpr, %:rgpr, 14, $noreg, $noreg, implicit-def $cpsr, implicit $cpsr
CMPrr %:rgpr, %:rgpr, 14, $noreg, implicit-def $cpsr
CMPri %:rgpr, <0|0|1|255>, 14, $noreg, implicit-def $cpsr
%:rgpr = MOVCCr %:rgpr, %:rgpr, <0|1|2|3|4|5|6|8|9|10|11|12|13>, $cpsr
%:rgpr = MOVCCi %:rgpr, <0|1>, <0|1|2|4|8|10|11|12>, $cpsr
%:rgpr = LDRi12 %p, <0|4|8>, 14, $noreg :: (load (s32))
%:dpr = VLDRD %p, <0|2>, 14, $noreg :: (load (s64))
STRi12 %:rgpr, %p, <0|4|8>, 14, $noreg :: (store (s32))",
    branches: "Bcc %bb, <0|1|2|4|8|10|11|12>, $cpsr",
    jump: "B %bb",
    exit: "BX_RET 14, $noreg",
};
