//! Where a target has a say in how MIR is read.

use crate::isa;
use crate::mir::{Function, Instruction, Reg};
use crate::targets::{Subtarget, Target};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameKind {
    Opcode,
    Class,
    Index,
    Mask,
}

/// What LLVM 22 calls a thing that an earlier version named `old`.
pub fn current_name(target: &Target, kind: NameKind, old: &str) -> Option<&'static str> {
    let mut renamings = isa::of(target).old_names().iter();
    renamings.find(|entry| (entry.0, entry.1) == (kind, old)).map(|entry| entry.2)
}

pub fn fix_implicit_operands(subtarget: &Subtarget, instruction: &mut Instruction) {
    if instruction.is_inline_asm() {
        return;
    }
    for operand in instruction.regs_mut().filter(|operand| operand.is_implicit()) {
        if let Reg::Phys(reg) = &mut operand.reg {
            *reg = isa::of(subtarget.target).implicit_register(subtarget, *reg);
        }
    }
}

/// Whether a word of an IR function's definition is a calling convention.
pub fn is_convention(word: &str) -> bool {
    let is_numbered = word.strip_prefix("cc").is_some_and(|it| it.parse::<u32>().is_ok());
    is_numbered
        || ["cc", "_pcs"].iter().any(|it| word.ends_with(it))
        || ["amdgpu_", "aarch64_sme_preservemost"].iter().any(|it| word.starts_with(it))
}

/// Whether the word is a calling convention with other callee-saved registers than C's.
pub fn changes_saved_registers(word: &str) -> bool {
    const LIKE_C: &str =
        "ccc fastcc arm_aapcscc arm_aapcs_vfpcc x86_stdcallcc x86_fastcallcc x86_thiscallcc";
    // Nothing calls a kernel or a shader, so it saves none.
    let is_entry = word
        .strip_prefix("amdgpu_")
        .is_some_and(|kind| !kind.starts_with("gfx") && !kind.starts_with("cs_chain"));
    is_convention(word) && !is_entry && !LIKE_C.split(' ').any(|it| it == word)
}

/// Whether the opcode returns from an interrupt.
pub fn is_interrupt_return(name: &str) -> bool {
    name.starts_with("IRET")
        || name.ends_with("SUBS_PC_LR")
        || matches!(name, "MRET" | "SRET" | "ERET" | "RETI")
}

/// Whether it has `__builtin_eh_return` or `__builtin_setjmp`, by which other code sets its frame's registers.
pub fn shares_frame_with_unwinder(function: &Function) -> bool {
    let mut names = function.all_insts().map(|it| function[it].name(function.target()));
    names.any(|name| ["EH_RETURN", "eh_return", "EH_SjLj_Setup"].iter().any(|it| name.contains(it)))
}
