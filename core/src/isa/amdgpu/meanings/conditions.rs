//! What the hardware asks beyond the meanings.

use crate::isa::Isa;
use crate::isa::amdgpu::Amdgpu;
use crate::isa::conditions::{Conditions, Quirk, Site};
use crate::mir::{Access, MemOperand, RegOperand};

const STALE: &str = "reads through the scalar cache, which may lack a vector store.";

pub fn define(conditions: &mut Conditions) {
    conditions.add_alignment("S_*", 4, |_| true);
    conditions
        .add_alignment("{GLOBAL,FLAT,BUFFER}_*", 4, |it| !it.has_feature("unaligned-access-mode"));
    for (patterns, bytes) in
        [("DS_*", 4), ("DS_{READ,WRITE,WRXCHG}2*_B64*", 8), ("DS_* !DS_{READ,WRITE,WRXCHG}2*", 16)]
    {
        conditions.add_alignment(patterns, bytes, |it| {
            !(it.has_feature("unaligned-ds-access") && it.has_feature("unaligned-access-mode"))
        });
    }
    conditions.add("S_{,BUFFER_}LOAD*", STALE, may_be_stale);
    conditions.add(
        "S_{,BUFFER_}STORE*",
        "stores through the scalar cache, which must be written back.",
        |_| true,
    );
    conditions.add("G_{,SEXT,ZEXT}LOAD", STALE, |site| {
        site.instruction.defs().any(|it| is_in_bank(site, it, "sgpr")) && may_be_stale(site)
    });
    conditions.add(
        "COPY G_* !G_INTRINSIC* !G_AMDGPU_{READANYLANE,COPY_SCC_VCC}",
        "gives a scalar register what each thread may have its own value of.",
        |site| {
            const PRIVATE: u32 = 5;
            let is_own =
                |it: &MemOperand| it.address_space == PRIVATE || it.access.contains(Access::STORE);
            site.instruction.defs().any(|it| is_in_bank(site, it, "sgpr"))
                && (site.instruction.uses().any(|it| is_in_bank(site, it, "vgpr"))
                    || site.instruction.memory.iter().any(is_own))
        },
    );
    conditions.add(
        "BUFFER_{LOAD,STORE}_DWORDX*",
        "is wider than a word, and the words of scratch memory are not neighbours.",
        |site| {
            Amdgpu.scratch_descriptor(site.function.target(), site.instruction).is_some()
                && !site.has_feature("max-private-element-size-8")
                && !site.has_feature("max-private-element-size-16")
        },
    );
    conditions.add_quirk(
        Quirk::Atomic,
        "{FLAT,GLOBAL,BUFFER}_ATOMIC_* \
         DS_{ADD,SUB,RSUB,AND,OR,XOR,MIN,MAX,INC,DEC,WRXCHG,CMPST,CMPSTORE}_*",
    );
    conditions.add_quirk(Quirk::Indexing, "{S,V}_MOVREL*");
    conditions.add_quirk(Quirk::Unreachable, "SI_MASKED_UNREACHABLE");
    conditions.add_quirk(Quirk::Waiting, "S_BARRIER{,_WAIT,_SIGNAL_IMM} WAVE_BARRIER");
    conditions.add_not_atomic("DS_{READ,WRITE}2*");
}

fn may_be_stale(site: &Site) -> bool {
    const FLAT_GLOBAL_OR_BUFFER: [u32; 4] = [0, 1, 7, 8];
    site.instruction.memory.iter().any(|it| {
        FLAT_GLOBAL_OR_BUFFER.contains(&it.address_space)
            && !it.access.contains(Access::INVARIANT)
            && !it.target_flags.iter().any(|flag| flag.contains("noclobber"))
    })
}

fn is_in_bank(site: &Site, operand: &RegOperand, bank: &str) -> bool {
    operand.reg.virt().is_some_and(|reg| site.function[reg].bank == Some(bank))
}
