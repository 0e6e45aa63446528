//! AMDGPU's opcode families.

use super::memory::layouts::{self, Layout};
use crate::isa::families::{Derived, Family, Renaming, Table, families};

#[derive(Debug)]
pub struct Accumulator {
    pub bits: u32,
    /// The features of which the forms with a literal need one. None means that they always exist.
    pub literal_needs: &'static [&'static str],
}

families! {
    Amdgpu;
    JUMPS: Family = "S_BRANCH";
    OPPOSITE_BRANCHES: Renaming = &[
        ("S_CBRANCH_SCC0*", "S_CBRANCH_SCC1*"),
        ("S_CBRANCH_VCCZ*", "S_CBRANCH_VCCNZ*"),
        ("S_CBRANCH_EXECZ*", "S_CBRANCH_EXECNZ*"),
    ];
    /// Moves and logic on `$exec`.
    MASK_TERMINATORS: Family = "S_*_term";
    /// They end a block and define a mask.
    MASK_BRANCHES: Family = "SI_IF SI_ELSE SI_IF_BREAK";

    /// The source may be a register, a number or an address.
    MOVES: Family = "S_MOV_B{32,64}{,_term} S_MOV_B64_IMM_PSEUDO V_MOV_B{32,64}_e{32,64} V_MOV_B64_PSEUDO
        AV_MOV_B{32,64}_IMM_PSEUDO V_ACCVGPR_{READ,WRITE}_B32_e64 V_ACCVGPR_MOV_B32 WWM_COPY";
    /// The moves that LLVM's passes treat as copies.
    COPIES: Family = "COPY WWM_COPY";
    /// They may restore the mask that a block's prologue needs.
    PROLOGUE_SPILLS: Family = "SI_SPILL_S* SI_SPILL_WWM_*";
    /// Their results depend on which threads run.
    CROSS_THREAD: Family = "V_CMP* V_READFIRSTLANE_B32";

    /// The short encodings of the multiply-adds that overwrite their addend.
    ACCUMULATORS: Table<Accumulator> = &[
        ("V_MAC_F16_e32", Accumulator { bits: 16, literal_needs: &[] }),
        ("V_MAC_{,LEGACY_}F32_e32", Accumulator { bits: 32, literal_needs: &[] }),
        ("V_FMAC_F16{,_t16,_fake16}_e32", Accumulator { bits: 16, literal_needs: &["gfx10-insts"] }),
        (
            "V_FMAC_{,LEGACY_}F32_e32",
            Accumulator { bits: 32, literal_needs: &["gfx10-insts", "gfx940-insts"] },
        ),
        ("V_FMAC_F64_e32", Accumulator { bits: 64, literal_needs: &["gfx1250-insts"] }),
    ];
    WITH_FREE_ADDEND: Renaming = &[
        ("V_MAC_*_e{32,64}", "V_MAD_*_e64"),
        ("V_FMAC_F16*_e{32,64}", "V_FMA_F16_gfx9*_e64"),
        ("V_FMAC_*_e{32,64}", "V_FMA_*_e64"),
    ];
    WITH_LITERAL_ADDEND: Renaming = &[("V_MAC_*_e32", "V_MADAK_*"), ("V_FMAC_*_e32", "V_FMAAK_*")];
    WITH_LITERAL_FACTOR: Renaming = &[("V_MAC_*_e32", "V_MADMK_*"), ("V_FMAC_*_e32", "V_FMAMK_*")];

    TRANSFERS: Derived<Layout> = (
        "DS_{READ,WRITE}* {BUFFER,TBUFFER,S,S_BUFFER,GLOBAL,FLAT}_{LOAD,STORE}_*",
        layouts::transfer,
    );
    IMAGE_LOADS: Derived<Layout> = ("IMAGE_{LOAD,SAMPLE}*", layouts::image);
    /// The steps of a 64-bit sum with a constant.
    ADD_LOW: Family = "V_ADD_CO_U32_e64";
    ADD_HIGH: Family = "V_ADDC_U32_e64";
    SCALAR_MOVE: Family = "S_MOV_B32";
}
