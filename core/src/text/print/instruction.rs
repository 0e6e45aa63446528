//! Printing instructions and operands.

use std::fmt::Write;

use super::numbers::push_number;
use crate::mir::{
    Access, AsmGroup, AsmTraits, Block, Function, Inst, InstFlags, Instruction, MemOperand,
    Operand, Pointer, Reg, RegFlags, RegMask, RegOperand, StackObject, StackSlot, VReg,
};
use crate::targets::{Opcode, OpcodeTrait};

/// Which numbers registers and blocks go by.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Naming {
    /// Those that llc would print.
    Llc,
    /// Those of the input, so that a register has one name in the input, in every stage and in messages.
    Written,
}

impl Naming {
    pub fn block_number(self, function: &Function, block: Block) -> u32 {
        if self == Self::Written { function[block].written_number } else { block.as_u32() }
    }

    pub fn reg_number(self, function: &Function, reg: VReg) -> u32 {
        function[reg].written_number.filter(|_| self == Self::Written).unwrap_or(reg.as_u32())
    }

    pub fn stack_number(self, object: &StackObject) -> u32 {
        if self == Self::Written { object.written_number } else { object.number }
    }
}

pub fn instruction_text(function: &Function, inst: Inst, naming: Naming) -> String {
    let mut text = String::new();
    InstructionPrinter { function, naming }.instruction(&mut text, &function[inst]);
    text
}

/// A register with its index and without flags, as a sentence would name it: `%3.sub1`.
pub fn operand_text(function: &Function, operand: &RegOperand) -> String {
    let mut text = String::new();
    InstructionPrinter { function, naming: Naming::Written }.register_part(&mut text, operand);
    text
}

pub fn register_name(function: &Function, reg: impl Into<Reg>) -> String {
    operand_text(function, &RegOperand::read(reg))
}

pub fn block_name(function: &Function, block: Block) -> String {
    format!("bb.{}", function[block].written_number)
}

pub(super) struct InstructionPrinter<'a> {
    pub function: &'a Function,
    pub naming: Naming,
}

impl InstructionPrinter<'_> {
    pub fn instruction(&self, out: &mut String, instruction: &Instruction) {
        let is_leading_def = |operand: &&Operand| {
            operand.reg().is_some_and(|reg| reg.is_def() && !reg.is_implicit())
        };
        let def_count = instruction.operands.iter().take_while(is_leading_def).count();
        let mut context = Context {
            instruction,
            def_count,
            shows_ties: self.has_unusual_ties(instruction),
            typed: 0,
        };
        for position in 0..def_count {
            self.operand_at(out, &mut context, position);
            out.push_str(if position + 1 == def_count { " = " } else { ", " });
        }
        let flags = instruction.flags.bits();
        for (bit, keyword) in
            InstFlags::KEYWORDS.iter().enumerate().take_while(|it| flags >> it.0 != 0)
        {
            if flags >> bit & 1 == 1 {
                out.extend([keyword, " "]);
            }
        }
        for flag in instruction.annotations.iter().flat_map(|it| &it.unknown_flags) {
            out.extend([flag, " "]);
        }
        out.push_str(instruction.name(self.function.target()));
        let mut separator = " ";
        for position in def_count..instruction.operands.len() {
            out.push_str(std::mem::replace(&mut separator, ", "));
            self.operand_at(out, &mut context, position);
        }
        for (keyword, text) in
            instruction.annotations.iter().flat_map(|annotations| &annotations.trailing)
        {
            out.extend([std::mem::replace(&mut separator, ", "), keyword, " ", text]);
        }
        for (position, memory) in instruction.memory.iter().enumerate() {
            out.push_str(if position == 0 { " :: " } else { ", " });
            self.memory(out, memory);
        }
    }

    pub fn register(&self, out: &mut String, reg: Reg) {
        match reg {
            Reg::None => out.push_str("$noreg"),
            Reg::Phys(reg) => out.extend(["$", self.function.target().reg_name(reg)]),
            Reg::Virt(reg) => {
                out.push('%');
                match &self.function[reg].name {
                    Some(name) => out.push_str(name),
                    None => push_number(out, self.naming.reg_number(self.function, reg)),
                }
            }
        }
    }

    pub fn class_or_bank(&self, reg: VReg) -> &'static str {
        let data = &self.function[reg];
        data.class
            .map(|class| self.function.target().class_name(class))
            .or(data.bank)
            .unwrap_or("_")
    }

    fn register_part(&self, out: &mut String, operand: &RegOperand) {
        self.register(out, operand.reg);
        if operand.sub.is_part() {
            out.extend([".", self.function.target().sub_index_name(operand.sub)]);
        }
    }

    /// Ties are printed only where the opcode's description does not imply them.
    fn has_unusual_ties(&self, instruction: &Instruction) -> bool {
        let info = self.function.target().info(instruction.opcode);
        let described = |position| info.operand(position).and_then(|operand| operand.tied_to());
        instruction.opcode == Opcode::STATEPOINT
            || instruction.regs_with_positions().any(|(position, operand)| {
                operand.is_use() && operand.tied_to.map(usize::from) != described(position)
            })
    }

    fn operand_at(&self, out: &mut String, context: &mut Context, position: usize) {
        let instruction = context.instruction;
        match &instruction.operands[position] {
            Operand::Reg(operand) => self.register_operand(out, context, position, operand),
            Operand::Imm(value) => {
                push_number(out, *value);
                if let Some(comment) = self.comment(instruction, position) {
                    out.extend([" /* ", &comment, " */"]);
                }
            }
            other => self.plain_operand(out, other),
        }
    }

    fn plain_operand(&self, out: &mut String, operand: &Operand) {
        let target = self.function.target();
        match operand {
            Operand::Reg(operand) => self.register_part(out, operand),
            Operand::Imm(value) => push_number(out, *value),
            Operand::Block(block) => {
                out.push_str("%bb.");
                push_number(out, self.naming.block_number(self.function, *block));
            }
            Operand::Stack(slot) => self.stack_slot(out, *slot),
            Operand::SubIndex(index) => out.extend(["%subreg.", target.sub_index_name(*index)]),
            Operand::JumpTable(number) => out.extend(["%jump-table.", &number.to_string()]),
            Operand::RegMask(RegMask::Named(mask)) => out.push_str(target.mask_name(*mask)),
            Operand::RegMask(RegMask::Custom(preserved)) => {
                let names: Vec<String> =
                    preserved.iter().map(|reg| format!("${}", target.reg_name(reg))).collect();
                out.extend(["CustomRegMask(", &names.join(","), ")"]);
            }
            Operand::Symbol(symbol) => out.push_str(&symbol.text),
            Operand::Flagged(flagged) => {
                out.extend(["target-flags(", &flagged.0, ") "]);
                self.plain_operand(out, &flagged.1);
            }
        }
    }

    fn register_operand(
        &self,
        out: &mut String,
        context: &mut Context,
        position: usize,
        operand: &RegOperand,
    ) {
        let target = self.function.target();
        let is_leading = position < context.def_count;
        out.push_str(match (operand.is_implicit(), operand.is_def()) {
            (true, true) => "implicit-def ",
            (true, false) => "implicit ",
            (false, true) if !is_leading => "def ",
            _ => "",
        });
        let keywords = [
            (RegFlags::INTERNAL, "internal "),
            (RegFlags::DEAD, "dead "),
            (RegFlags::KILLED, "killed "),
            (RegFlags::UNDEF, "undef "),
            (RegFlags::EARLY_CLOBBER, "early-clobber "),
        ];
        out.extend(
            keywords.iter().filter(|(flag, _)| operand.flags.contains(*flag)).map(|entry| entry.1),
        );
        let pinned = if operand.is_def() {
            OpcodeTrait::ExtraDefConstraints
        } else {
            OpcodeTrait::ExtraSourceConstraints
        };
        if operand.flags.contains(RegFlags::RENAMABLE)
            && operand.reg.phys().is_some()
            && !context.instruction.is(target, pinned)
        {
            out.push_str("renamable ");
        }
        self.register_part(out, operand);
        if let Some(reg) =
            operand.reg.virt().filter(|&reg| is_leading || self.function.defs_of(reg).is_empty())
        {
            out.extend([":", self.class_or_bank(reg)]);
        }
        if let Some(def) = operand.tied_to.filter(|_| context.shows_ties) {
            let _ = write!(out, "(tied-def {def})");
        }
        if let Some(generic_type) =
            operand.reg.virt().and_then(|reg| self.function[reg].generic_type.as_ref())
        {
            // Operands that the opcode gives one type show it once.
            let info = target.info(context.instruction.opcode);
            let described = info
                .operand(position)
                .filter(|_| !info.is(OpcodeTrait::Variadic) && !operand.is_implicit());
            let bit = described
                .and_then(|operand| operand.generic_type_index())
                .map_or(0, |index| 1 << index);
            if context.typed & bit == 0 {
                out.extend(["(", generic_type, ")"]);
            }
            context.typed |= bit;
        }
    }

    fn stack_slot(&self, out: &mut String, slot: StackSlot) {
        let object = &self.function.stack[slot];
        let _ = write!(
            out,
            "%{}stack.{}",
            if object.is_fixed { "fixed-" } else { "" },
            self.naming.stack_number(object)
        );
        if !object.name.is_empty() {
            out.extend([".", &object.name]);
        }
    }

    fn comment(&self, instruction: &Instruction, position: usize) -> Option<String> {
        if !instruction.is_inline_asm() {
            let target = self.function.target();
            return self.function.isa().create_mir_operand_comment(target, instruction, position);
        }
        if position == 1 {
            return Some(asm_traits_comment(instruction.asm_traits()));
        }
        let (_, group) = instruction.asm_groups().find(|(start, _)| *start == position)?;
        Some(self.asm_group_comment(group))
    }

    fn asm_group_comment(&self, group: AsmGroup) -> String {
        let target = self.function.target();
        let mut comment = group.kind().to_string();
        let class = group.class_number().and_then(|number| target.class_numbered(number));
        let constraint = group
            .memory_constraint()
            .and_then(|number| AsmGroup::MEMORY_CONSTRAINTS.get(number).copied());
        if let Some(detail) = class.map(|class| target.class_display_name(class)).or(constraint) {
            comment.extend([":", detail]);
        }
        if let Some(def) = group.tied_group() {
            let _ = write!(comment, " tiedto:${def}");
        }
        if group.is_foldable() {
            comment.push_str(" foldable");
        }
        comment
    }

    fn memory(&self, out: &mut String, memory: &MemOperand) {
        let keywords = Access::KEYWORDS
            .into_iter()
            .enumerate()
            .filter(|(bit, _)| memory.access.bits() >> bit & 1 == 1);
        let (direction, qualities): (Vec<_>, Vec<_>) =
            keywords.map(|entry| entry.1).partition(|word| matches!(*word, "load" | "store"));
        let words = qualities
            .into_iter()
            .chain(memory.target_flags.iter().map(String::as_str))
            .chain(direction);
        out.push('(');
        out.extend(
            words.chain(memory.atomic.iter().map(String::as_str)).flat_map(|word| [word, " "]),
        );
        match &memory.value_type {
            Some(value_type) => out.extend(["(", value_type, ")"]),
            None => out.push_str("unknown-size"),
        }
        if memory.pointer != Pointer::Unknown || memory.offset != 0 {
            out.push_str(
                match (memory.access.contains(Access::LOAD), memory.access.contains(Access::STORE))
                {
                    (true, true) => " on ",
                    (true, false) => " from ",
                    (false, _) => " into ",
                },
            );
            match &memory.pointer {
                Pointer::Unknown => out.push_str("unknown-address"),
                Pointer::Stack(slot) => self.stack_slot(out, *slot),
                Pointer::Ir(text) | Pointer::Pseudo(text) => out.push_str(text),
            }
        }
        if memory.offset != 0 {
            let _ = write!(
                out,
                " {} {}",
                if memory.offset < 0 { '-' } else { '+' },
                memory.offset.unsigned_abs()
            );
        }
        if memory.bytes.is_none_or(|bytes| bytes != 0 && bytes != memory.alignment()) {
            let _ = write!(out, ", align {}", memory.alignment());
        }
        if memory.alignment() != memory.base_alignment {
            let _ = write!(out, ", basealign {}", memory.base_alignment);
        }
        out.extend(memory.metadata.iter().flat_map(|item| [", ", item]));
        if memory.address_space != 0 {
            let _ = write!(out, ", addrspace {}", memory.address_space);
        }
        out.push(')');
    }
}

/// What the operands of one instruction share.
struct Context<'a> {
    instruction: &'a Instruction,
    def_count: usize,
    shows_ties: bool,
    /// A bit for each generic type index that has been printed.
    typed: u8,
}

fn asm_traits_comment(traits: AsmTraits) -> String {
    let words = AsmTraits::KEYWORDS.iter().filter(|(bit, _)| traits.contains(*bit));
    let default = (!traits.contains(AsmTraits::INTEL_DIALECT)).then_some("attdialect");
    words.map(|entry| entry.1).chain(default).collect::<Vec<_>>().join(" ")
}
