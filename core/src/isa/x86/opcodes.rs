//! X86's opcode families.

use crate::isa::families::{Family, Renaming, Table, families};

/// What the last operand of a commutable instruction says about its inputs.
#[derive(Debug)]
pub enum Immediate {
    Condition,
    Shift {
        bits: i64,
    },
    /// With a bit for each element.
    Blend {
        elements: i8,
    },
    Halves,
    Lanes,
    XopPredicate,
    IntegerPredicate,
    FloatPredicate,
    Insertion,
    TruthTable,
}

#[derive(Debug, PartialEq)]
pub enum Arithmetic {
    Step(i64),
    AddImmediate,
    Add,
    SubtractImmediate,
    Shift,
    Address,
}

families! {
    X86;
    JUMPS: Family = "JMP_1";
    BRANCHES_ON_CODE: Family = "JCC_1";

    COMMUTED_IMMEDIATES: Table<Immediate> = &[
        ("CMOV{16,32,64}rr{,_ND}", Immediate::Condition),
        ("SH{L,R}D16rri8*", Immediate::Shift { bits: 16 }),
        ("SH{L,R}D32rri8*", Immediate::Shift { bits: 32 }),
        ("SH{L,R}D64rri8*", Immediate::Shift { bits: 64 }),
        ("{,V}BLENDPDrri", Immediate::Blend { elements: 0b11 }),
        ("{,V}BLENDPSrri VBLENDPDYrri VPBLENDDrri", Immediate::Blend { elements: 0b1111 }),
        ("VBLENDPSYrri VPBLENDDYrri {,V}PBLENDW{,Y}rri", Immediate::Blend { elements: -1 }),
        ("{,V}PCLMULQDQ*rri", Immediate::Halves),
        ("VPERM2{F,I}128rri", Immediate::Lanes),
        ("VPCOM{,U}{B,W,D,Q}ri", Immediate::XopPredicate),
        ("VPCMP{,U}{B,W,D,Q}Z*rri*", Immediate::IntegerPredicate),
        ("{,V}CMP{P,S}{H,S,D}*rri* VCMPBF16*rri*", Immediate::FloatPredicate),
        ("{,V}INSERTPS{,Z}rri", Immediate::Insertion),
        ("VPTERNLOG*", Immediate::TruthTable),
    ];
    OPPOSITE_SHIFTS: Renaming = &[("SHLD*rri8*", "SHRD*rri8*")];
    /// Taking the low element from the second input is taking all others from the first.
    BLEND_OF_MOVSD: Renaming = &[("MOVSDrr", "BLENDPDrri"), ("VMOVSDrr", "VBLENDPDrri")];
    BLEND_OF_MOVSS: Renaming = &[("MOVSSrr", "BLENDPSrri"), ("VMOVSSrr", "VBLENDPSrri")];
    SHUFFLE_OF_MOVSD: Renaming = &[("MOVSDrr", "SHUFPDrri")];

    /// Built with arithmetic, which is shorter than a move but clobbers the flags.
    COMPUTED_CONSTANTS: Table<i64> = &[("MOV32r0", 0), ("MOV32r1", 1), ("MOV32r_1", -1)];
    /// They become AVX instructions, or may, but have no encoding to say so.
    AVX_PSEUDOS: Family = "V_SET* AVX* V*_NOVLX VMOVSHP*";

    SUMS: Table<Arithmetic> = &[
        ("INC{8,16,32,64}r{,_NF}", Arithmetic::Step(1)),
        ("DEC{8,16,32,64}r{,_NF}", Arithmetic::Step(-1)),
        ("ADD{{8,16,32}ri,64ri32}{,_DB,_NF}", Arithmetic::AddImmediate),
        ("ADD{8,16,32,64}rr{,_DB,_NF}", Arithmetic::Add),
        ("SUB{32ri,64ri32}{,_NF}", Arithmetic::SubtractImmediate),
        ("SHL{8,16,32,64}ri{,_NF}", Arithmetic::Shift),
        ("LEA{16,32,64,64_{8,16,32}}r", Arithmetic::Address),
    ];
    DISJOINT_ADDS: Family = "ADD*_DB";
    /// The additions that can be merged with an `LEA` before them.
    WIDE_ADDS: Family = "ADD{32,64}rr";
    BLEND_OF_MASKED_MOVE: Renaming = &[
        ("VMOVDQU8Z*k", "VPBLENDMBZ*k"),
        ("VMOVDQU16Z*k", "VPBLENDMWZ*k"),
        ("VMOVDQ{U,A}32Z*k", "VPBLENDMDZ*k"),
        ("VMOVDQ{U,A}64Z*k", "VPBLENDMQZ*k"),
        ("VMOV{U,A}PSZ*k", "VBLENDMPSZ*k"),
        ("VMOV{U,A}PDZ*k", "VBLENDMPDZ*k"),
        ("VPBROADCASTDZ*k", "VPBLENDMDZ*bk"),
        ("VPBROADCASTQZ*k", "VPBLENDMQZ*bk"),
        ("VBROADCASTSSZ*k", "VBLENDMPSZ*bk"),
        ("VBROADCASTSDZ*k", "VBLENDMPDZ*bk"),
    ];
    UNALIGNED_MOVES: Renaming = &[("MOVAPS*", "MOVUPS*"), ("VMOVAPS*", "VMOVUPS*")];
    LOCKED: Family = "LOCK_{ADD,SUB,AND,OR,XOR,INC,DEC,BT}* L{CMPXCHG,XADD}* XCHG{8,16,32,64}rm OR32mi8Locked";
}
