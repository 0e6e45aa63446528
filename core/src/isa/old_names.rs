//! What LLVM 22 calls the things that earlier versions named differently.

use crate::targets::Arch;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameKind {
    Opcode,
    Class,
    Index,
    Mask,
}

/// Only renamings that kept the meaning, and for an opcode the operand list, belong here.
pub fn current_name(arch: Arch, kind: NameKind, old: &str) -> Option<&'static str> {
    use {Arch::*, NameKind::*};
    Some(match (arch, kind, old) {
        (Hexagon, Index, "subreg_loreg") => "isub_lo",
        (Hexagon, Index, "subreg_hireg") => "isub_hi",
        (Hexagon, Class, "vectorregs" | "vectorregs128b") => "hvxvr",
        (Hexagon, Class, "vecdblregs" | "vecdblregs128b") => "hvxwr",
        (Hexagon, Class, "vecpredregs" | "vecpredregs128b") => "hvxqr",
        (Hexagon, Opcode, "JMPret") => "PS_jmpret",
        (Hexagon, Opcode, "JMPrett") => "PS_jmprett",
        (Hexagon, Opcode, "JMPretf") => "PS_jmpretf",
        (Hexagon, Opcode, "TFR_FI") => "PS_fi",
        (Hexagon, Opcode, "TFR_PdTrue") => "PS_true",
        (Hexagon, Opcode, "TFR_PdFalse") => "PS_false",
        (Hexagon, Opcode, "CONST32_Int_Real") => "CONST32",
        (Hexagon, Opcode, "CONST64_Int_Real") => "CONST64",
        (X86, Opcode, "RETQ") => "RET64",
        (X86, Opcode, "RETL") => "RET32",
        (X86, Opcode, "RETIQ") => "RETI64",
        (X86, Opcode, "RETIL") => "RETI32",
        (X86, Opcode, "IRETQ") => "IRET64",
        (Amdgpu, Class, "vreg_32") => "vgpr_32",
        (Amdgpu, Class, "vgpr_lo16" | "vgpr_hi16") => "vgpr_16",
        (Amdgpu, Mask, "csr_amdgpu_highregs") => "csr_amdgpu",
        (Amdgpu, Mask, "csr_amdgpu_highregs_with_agprs") => "csr_amdgpu_gfx90ainsts",
        (Amdgpu, Mask, "csr_amdgpu_si_gfx_with_agprs") => "csr_amdgpu_si_gfx_gfx90ainsts",
        (Amdgpu, Mask, "csr_amdgpu_allvgprs") => "amdgpu_allvgprs",
        (Amdgpu, Mask, "csr_amdgpu_allagprs") => "amdgpu_allagprs",
        (Amdgpu, Mask, "csr_amdgpu_allvectorregs") => "amdgpu_allvectorregs",
        (Amdgpu, Mask, "csr_amdgpu_allallocatablesregs") => "amdgpu_allallocatablesregs",
        (Arm, Mask, "csr_aapcs_splitpush") => "csr_atpcs_splitpush",
        (Arm, Mask, "csr_aapcs_splitpush_swifterror") => "csr_atpcs_splitpush_swifterror",
        (Arm, Mask, "csr_aapcs_splitpush_swifttail") => "csr_atpcs_splitpush_swifttail",
        (SystemZ, Index, "subreg_hl32") => "subreg_l32",
        (SystemZ, Index, "subreg_hh32") => "subreg_h32",
        _ => return None,
    })
}
