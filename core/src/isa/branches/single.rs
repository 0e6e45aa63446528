//! One branch instruction: where it goes, and its opposite.

use crate::isa::build;
use crate::mir::{Block, InstFlags, Instruction, Operand, Reg, RegOperand};
use crate::targets::{Arch, OpcodeTrait, Subtarget, Target};

const ARM_ALWAYS: i64 = 14;

pub fn destination(branch: &Instruction) -> Option<Block> {
    branch.operands.iter().find_map(Operand::block)
}

/// Whether the instruction goes to a block, always, and does nothing else.
pub fn is_jump(target: &'static Target, instruction: &Instruction) -> bool {
    let names: &[&str] = match target.arch {
        Arch::Amdgpu => &["S_BRANCH"],
        Arch::X86 => &["JMP_1"],
        Arch::Hexagon => &["J2_jump"],
        Arch::AArch64 | Arch::PowerPc => &["B"],
        Arch::RiscV => &["PseudoBR"],
        Arch::Arm => &["B", "tB", "t2B"],
        Arch::SystemZ => &["J", "JG"],
    };
    names.contains(&instruction.name(target))
        && instruction.imm(1).is_none_or(|predicate| predicate == ARM_ALWAYS)
        && destination(instruction).is_some()
}

pub fn jump(subtarget: &Subtarget, to: Block) -> Option<Instruction> {
    let name = match subtarget.target.arch {
        Arch::Amdgpu => "S_BRANCH",
        Arch::X86 => "JMP_1",
        Arch::Hexagon => "J2_jump",
        Arch::RiscV => "PseudoBR",
        Arch::SystemZ => "J",
        Arch::Arm if subtarget.has_feature("thumb-mode") => {
            let name = if subtarget.has_feature("thumb2") { "t2B" } else { "tB" };
            let always = [Operand::Imm(ARM_ALWAYS), RegOperand::read(Reg::None).into()];
            return build::named(subtarget, name, [Operand::Block(to)].into_iter().chain(always));
        }
        Arch::AArch64 | Arch::PowerPc | Arch::Arm => "B",
    };
    build::named(subtarget, name, [Operand::Block(to)])
}

/// Whether the instruction either goes to a block or goes on. It may also write registers.
pub fn is_conditional(target: &'static Target, instruction: &Instruction) -> bool {
    instruction.is(target, OpcodeTrait::Branch)
        && !instruction.is(target, OpcodeTrait::Barrier)
        && !instruction.is(target, OpcodeTrait::IndirectBranch)
        && destination(instruction).is_some()
}

/// Whether the instruction is a conditional branch that may be removed and written anew.
pub(super) fn is_rewritable(target: &'static Target, instruction: &Instruction) -> bool {
    let ends_loop = target.arch == Arch::Hexagon && instruction.name(target).starts_with("ENDLOOP");
    let reads_undefined = target.arch == Arch::X86 && instruction.uses().any(RegOperand::is_undef);
    is_conditional(target, instruction)
        && !reads_undefined
        && (ends_loop || inverted(target, instruction).is_some())
}

/// AMDGPU's moves and logic on `$exec` are terminators only so that they stay at the block's end.
pub(super) fn only_updates_mask(target: &'static Target, instruction: &Instruction) -> bool {
    target.arch == Arch::Amdgpu && instruction.name(target).ends_with("_term")
}

/// One spelling for a test and its opposite, and whether `branch` is the opposite of that.
pub fn canonical(target: &'static Target, branch: &Instruction) -> (Instruction, bool) {
    let rank = |test: &Instruction| {
        (test.opcode, test.operands.iter().filter_map(Operand::imm).collect::<Vec<_>>())
    };
    match inverted(target, branch) {
        Some(opposite) if rank(&opposite) < rank(branch) => (opposite, true),
        _ => (branch.clone(), false),
    }
}

/// The branch to the same block that is taken exactly when this one is not.
pub fn inverted(target: &'static Target, branch: &Instruction) -> Option<Instruction> {
    if !is_conditional(target, branch) || branch.flags.contains(InstFlags::OPAQUE) {
        return None;
    }
    let name = branch.name(target);
    let mut opposite = branch.clone();
    if let Some((position, code)) = opposite_code(target.arch, name, branch) {
        opposite.operands[position] = Operand::Imm(code);
        return Some(opposite);
    }
    let mut renamings = opposite_names(target.arch).iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    opposite.opcode = renamings.find_map(|(from, to)| {
        name.contains(from).then(|| target.opcode_named(&name.replacen(from, to, 1)))?
    })?;
    Some(opposite)
}

/// Where an immediate holds the condition: its position, and the opposite value.
fn opposite_code(arch: Arch, name: &str, branch: &Instruction) -> Option<(usize, i64)> {
    let paired = |position: usize, limit: i64| {
        let code = branch.imm(position).filter(|code| (0..limit).contains(code))?;
        Some((position, code ^ 1))
    };
    match (arch, name) {
        (Arch::X86, "JCC_1") => paired(1, 16),
        (Arch::Arm, "Bcc" | "tBcc" | "t2Bcc") => paired(1, ARM_ALWAYS),
        (Arch::AArch64, "Bcc" | "CBWPri" | "CBWPrr" | "CBXPri" | "CBXPrr")
        | (Arch::AArch64, "CBBAssertExt" | "CBHAssertExt") => paired(0, ARM_ALWAYS),
        // Bit 3 says which value of the bit is tested. Bit 0 is the hint, if bit 1 says there is one.
        (Arch::PowerPc, "BCC") => branch.imm(0).map(|code| (0, code ^ 8 ^ (code >> 1 & 1))),
        (Arch::SystemZ, "BRC" | "BRCL") => Some((1, branch.imm(0)? ^ branch.imm(1)?)),
        _ => None,
    }
}

/// Where the opcode holds the condition: the parts of names that are each other's opposite.
fn opposite_names(arch: Arch) -> &'static [(&'static str, &'static str)] {
    match arch {
        Arch::Amdgpu => &[("SCC0", "SCC1"), ("VCCZ", "VCCNZ"), ("EXECZ", "EXECNZ")],
        Arch::Hexagon => &[("J2_jumpt", "J2_jumpf"), ("_t_jumpnv", "_f_jumpnv")],
        Arch::AArch64 => &[("CBZ", "CBNZ"), ("TBZ", "TBNZ")],
        Arch::RiscV => &[("BEQ", "BNE"), ("BLT", "BGE"), ("BBC", "BBS")],
        Arch::PowerPc => &[("BCn", "BC"), ("BDNZ", "BDZ")],
        Arch::X86 | Arch::Arm | Arch::SystemZ => &[],
    }
}
