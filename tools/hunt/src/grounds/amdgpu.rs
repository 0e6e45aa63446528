use super::{Ground, bank};

pub const GROUND: Ground = Ground {
    name: "amdgpu",
    flags: &["-mtriple=amdgcn -mcpu=gfx900", "-mtriple=amdgcn -mcpu=gfx90a", "-mtriple=amdgcn -mcpu=gfx1030 -mattr=+wavefrontsize64"],
    // That pass crashes on an opcode that the GPU has no encoding for.
    detour: "-stop-before=branch-relaxation",
    header: "machineFunctionInfo: { scratchRSrcReg: '$sgpr0_sgpr1_sgpr2_sgpr3', \
        frameOffsetReg: '$sgpr33', stackPtrOffsetReg: '$sgpr32' }\n",
    banks: &[
        bank("vreg_64_align2", &["vgpr6_vgpr7", "vgpr8_vgpr9"], &[("sub0", "vgpr_32"), ("sub1", "vgpr_32")]),
        bank("vgpr_32", &["vgpr0", "vgpr1", "vgpr2", "vgpr3"], &[]),
        bank("sgpr_32", &["sgpr4", "sgpr5", "sgpr6"], &[]),
        bank("sgpr_64", &["sgpr8_sgpr9", "sgpr10_sgpr11"], &[("sub0", "sgpr_32"), ("sub1", "sgpr_32")]),
    ],
    clobbering: &[],
    padded: &[],
    pointer: "vgpr4_vgpr5",
    stack_pointer: "sgpr32",
    conditions: &["scc", "vcc"],
    tests_only_compares: false,
    ambient: &["exec", "mode"],
    // These GPUs have no DPP in the long encoding, though llc's verifier lets it pass.
    opcodes: "V_*_{e32,e64,dpp,sdwa} V_PK_*{16,32} S_*_{B,I,U}{32,64} \
        !V_CMPX* !V_*_e64_dpp !*t16* !*fake16* !*EXEC* !*MOVREL* !S_*{PC,REG,IDX,SLEEP,RTN}* !*LANE* !V_*{MFMA,WMMA}*",
    staples: "\
%:vgpr_32 = V_MOV_B32_e32 #, implicit $exec
%:sgpr_32 = S_MOV_B32 #
%:sgpr_64 = S_MOV_B64 <0|-1|1|64|-16>
%:vgpr_32 = COPY %:sgpr_32
%:vgpr_32 = V_MOV_B32_dpp %:vgpr_32, %:vgpr_32, <177|257|273|321>, <15|15|5>, 15, <0|1>, implicit $exec
%:vgpr_32 = V_<LSHRREV_B32|LSHLREV_B32|ASHRREV_I32>_e64 <8|16|24>, %:vgpr_32, implicit $exec
%:vgpr_32 = V_AND_B32_e32 <255|65535|-65536>, %:vgpr_32, implicit $exec
%:vgpr_32 = V_BFE_<U|I>32_e64 %:vgpr_32, <0|8|16>, <8|16>, implicit $exec
%:vgpr_32 = V_<OR_B32|XOR_B32|AND_B32>_e64 %:vgpr_32, %:vgpr_32, implicit $exec
%:sgpr_64 = V_CMP_<EQ|NE|LT|GE>_<U|I>32_e64 %:vgpr_32, %:vgpr_32, implicit $exec
%:vgpr_32 = V_CNDMASK_B32_e64 0, %:vgpr_32, 0, %:vgpr_32, %:sgpr_64, implicit $exec
V_CMP_<EQ|LT>_U32_e32 %:vgpr_32, %:vgpr_32, implicit-def $vcc, implicit $exec
S_CMP_<EQ|LG|GT|GE>_<U|I>32 %:sgpr_32, <0|0|1|%:sgpr_32>, implicit-def $scc
S_CMP_<EQ|LG>_U64 %:sgpr_64, 0, implicit-def $scc
%:sgpr_32 = S_<AND|OR|XOR|LSHL>_B32 %:sgpr_32, <1|4|%:sgpr_32>, implicit-def $scc
%:sgpr_32 = S_CSELECT_B32 <0|1|%:sgpr_32>, <0|-1|%:sgpr_32>, implicit $scc
%:vgpr_32 = GLOBAL_LOAD_DWORD %p, <0|4|8>, 0, implicit $exec :: (load (s32), addrspace 1)
GLOBAL_STORE_DWORD %p, %:vgpr_32, <0|4|8>, 0, implicit $exec :: (store (s32), addrspace 1)",
    branches: "S_CBRANCH_SCC<0|1> %bb, implicit $scc",
    jump: "S_BRANCH %bb",
    exit: "SI_RETURN",
};
