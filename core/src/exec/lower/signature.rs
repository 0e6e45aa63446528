//! The text by which two instructions with no meaning count as the same operation.

use std::fmt::Write as _;

use super::Lowering;
use crate::mir::{InstFlags, Instruction, Operand, Reg, SymbolKind};
use crate::targets::{OpcodeTrait, PhysReg, Relation, SpillOperand, SpillTemplate};

impl Lowering<'_, '_> {
    /// The opcode with its immediates, types and orderings.
    pub(super) fn signature(&self, instruction: &Instruction) -> String {
        let target = self.function.target();
        // A tie is no part of what an opcode computes.
        let untied = target.info(instruction.opcode).related(Relation::ThreeAddress);
        let mut text =
            untied.map_or(instruction.name(target), |it| target.opcode_name(it)).to_owned();
        let is_call = instruction.is(self.function.target(), OpcodeTrait::Call);
        let is_generic = target.is_generic_opcode(instruction.opcode);
        let acts = instruction.is(target, OpcodeTrait::SideEffects) && !is_call;
        let flag_words: Vec<usize> = instruction.asm_groups().map(|group| group.0).collect();
        // The clobbers of inline asm are implicit, and its text may name them.
        let grouped =
            instruction.asm_groups().last().map_or(0, |(at, it)| at + 1 + it.operand_count());
        let count = instruction.explicit_operands().len().max(grouped);
        for (position, operand) in instruction.operands.iter().take(count).enumerate() {
            _ = match operand {
                // The register class in a flag word is no part of what the asm does. A tie is.
                Operand::Imm(value) if flag_words.contains(&position) => {
                    write!(text, " {}", if value >> 31 & 1 == 1 { *value } else { value & 0xffff })
                }
                Operand::Imm(value) => write!(text, " {value}"),
                Operand::Reg(it) if it.reg == Reg::None => write!(text, " $noreg"),
                Operand::Reg(it) => match it.reg {
                    Reg::Virt(reg)
                        if let Some(name) = &self.function[reg].generic_type
                            && (is_generic || target.is_shared_opcode(instruction.opcode)) =>
                    {
                        write!(text, " {name}")
                    }
                    // The text of inline asm may name a register that a constraint fixes.
                    Reg::Phys(reg)
                        if instruction.is_inline_asm()
                            && self.is_fixed_by_asm(instruction, position) =>
                    {
                        write!(text, " ${}", self.function.target().reg_name(reg))
                    }
                    // To such an opcode, the zero register may mean "all" and not 0.
                    Reg::Phys(reg)
                        if self.is_system_register(reg)
                            || (acts && it.is_use() && self.convention.is_zero_register(it)) =>
                    {
                        write!(text, " ${}", target.reg_name(reg))
                    }
                    // The text gets the register's name, which tells its width.
                    _ if instruction.is_inline_asm() => {
                        write!(text, " _{}", self.member_bits(&self.locate(it)))
                    }
                    _ => write!(text, " _"),
                },
                Operand::Symbol(it)
                    if (it.kind != SymbolKind::Metadata || is_generic)
                        && (!is_address(operand) || is_call) =>
                {
                    write!(text, " {}", it.text)
                }
                Operand::Flagged(it) if is_call || it.1.imm().is_some() => write!(text, " {it:?}"),
                Operand::SubIndex(index) => write!(text, " {}", index.index()),
                _ => Ok(()),
            };
        }
        for mask in instruction.reg_masks().filter(|_| !is_call) {
            _ = write!(text, " {mask:?}");
        }
        for memory in &instruction.memory {
            text.extend(memory.atomic.iter().flat_map(|word| [" ", word]));
            text.extend(memory.value_type.iter().filter(|_| is_generic).flat_map(|it| [" ", it]));
        }
        if instruction.flags.contains(InstFlags::OPAQUE) {
            text.push('?');
        }
        text
    }

    /// Whether no allocator chose it: no spill takes it, and no virtual register could get it.
    pub(super) fn is_system_register(&self, reg: PhysReg) -> bool {
        let (subtarget, target) = (&self.function.subtarget, self.function.target());
        let takes_it = |spill: SpillTemplate| {
            let mut operands = spill.operands.iter().zip(target.info(spill.opcode).operands());
            let value = operands.find(|it| matches!(it.0, SpillOperand::Value { .. }));
            match value.map(|it| (it.0, subtarget.operand_class(it.1))) {
                Some((SpillOperand::Value { sub, .. }, Some(class))) if sub.is_whole() => {
                    target.class_contains(class, reg)
                }
                _ => true,
            }
        };
        let is_plain = |class| {
            target.class_contains(class, reg)
                && (subtarget.spill_template(class).is_some_and(takes_it)
                    || self.shared.virtual_classes.contains(&class))
        };
        !target.classes().any(is_plain)
    }

    fn is_fixed_by_asm(&self, instruction: &Instruction, position: usize) -> bool {
        let group = instruction.asm_groups().take_while(|group| group.0 < position).last();
        group.is_some_and(|(_, it)| {
            it.class_number().is_none()
                && it.tied_group().is_none()
                && it.memory_constraint().is_none()
        })
    }
}

/// Whether the operand counts by what it points at, and not by its spelling.
pub(super) fn is_address(operand: &Operand) -> bool {
    match operand.unflagged() {
        Operand::Stack(_) | Operand::JumpTable(_) => true,
        Operand::Symbol(it) => {
            matches!(it.kind, SymbolKind::Global | SymbolKind::ConstantPool)
                || matches!(operand, Operand::Flagged(_))
        }
        _ => false,
    }
}
