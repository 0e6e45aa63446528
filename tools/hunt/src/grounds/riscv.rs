use super::{Ground, bank};

pub const GROUND: Ground = Ground {
    name: "riscv64",
    flags: &[
        "-mtriple=riscv64-linux-gnu -mattr=+m,+f,+d,+c,+zfh,+zba,+zbb,+zbc,+zbs,+zbkb,+zbkx",
        "-mtriple=riscv64-linux-gnu -mcpu=sifive-u74 -mattr=+zfh,+zba,+zbb,+zbc,+zbs,+zbkb,+zbkx",
    ],
    detour: "",
    header: "",
    banks: &[
        bank("gpr", &["x11", "x12", "x13", "x14", "x15"], &[]),
        bank("fpr64", &["f10_d", "f11_d"], &[]),
        bank("fpr32", &["f12_f", "f13_f"], &[]),
    ],
    clobbering: &[],
    padded: &[],
    pointer: "x10",
    stack_pointer: "x2",
    conditions: &[],
    tests_only_compares: false,
    ambient: &["frm"],
    opcodes: "* !PseudoV* !C_* !G_*",
    staples: "\
%:gpr = ADDI <$x0|%:gpr>, <0|1|-1|2047|-2048>
%:gpr = LUI <1|524288|1048575>
%:gpr = ADDIW %:gpr, <0|0|1>
%:gpr = <ADD|SUB|AND|OR|XOR|MUL|ADDW|SUBW|MULW|SLT|SLTU|SH1ADD|SH3ADD|ADD_UW> %:gpr, %:gpr
%:gpr = <SLLI|SRLI|SRAI> %:gpr, <1|3|31|32|33|63>
%:gpr = <SLLIW|SRLIW|SRAIW> %:gpr, <1|16|31>
%:gpr = <ANDI|ORI|XORI|SLTIU> %:gpr, <1|-1|255|-2048>
%:gpr = <LW|LWU> %p, <0|4|8> :: (load (s32))
SW %:gpr, %p, <0|4|8> :: (store (s32))
SD %:gpr, %p, <0|8> :: (store (s64))",
    branches: "B<EQ|NE|LT|GE|LTU|GEU> %:gpr, <%:gpr|$x0>, %bb",
    jump: "PseudoBR %bb",
    exit: "PseudoRET",
};
