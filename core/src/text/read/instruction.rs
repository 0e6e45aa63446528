//! One instruction of a body.

use lanescope_protocol::{Diagnostic, Span};

use super::builder::Builder;
use super::operand::{ends_operand, starts_newer_flag};
use crate::isa;
use crate::mir::{InstFlags, Instruction, Operand, RegFlags, RegOperand, SymbolKind};
use crate::targets::{Opcode, OpcodeTrait};
use crate::text::cursor::{Cursor, Parsed};
use crate::text::limits::MAX_OPERANDS;
use crate::text::suggest::did_you_mean;
use crate::text::syntax::{register_flag, starts_register};

/// What may follow the operands, in the order in which llc prints it.
const TRAILING: [&str; 9] = [
    "pre-instr-symbol",
    "post-instr-symbol",
    "heap-alloc-marker",
    "pcsections",
    "mmra",
    "cfi-type",
    "deactivation-symbol",
    "debug-instr-number",
    "debug-location",
];

fn trailing_keyword(cursor: &Cursor) -> Option<&'static str> {
    let first = cursor.rest().bytes().next()?;
    TRAILING.into_iter().find(|word| word.as_bytes()[0] == first && cursor.sees_word(word))
}

pub fn ends_operands(cursor: &Cursor) -> bool {
    cursor.is_at_end() || ends_operand(cursor.rest()) || trailing_keyword(cursor).is_some()
}

/// Every opcode has a capital letter, so a word with none is a flag if an opcode or a flag follows.
fn is_flag(word: &str, after: &Cursor) -> bool {
    !word.bytes().any(|byte| byte.is_ascii_uppercase())
        && after.rest().starts_with(|first: char| first.is_ascii_alphabetic())
        && register_flag(after.peek_word()).is_none()
}

impl<'a> Builder<'a, '_> {
    pub fn instruction(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Instruction> {
        let start = cursor.offset();
        let mut instruction = Instruction::new(Opcode::UNKNOWN, []);
        self.foreign = None;
        if starts_register(cursor) || (starts_newer_flag(cursor) && cursor.rest().contains(" = ")) {
            loop {
                instruction.operands.push(self.register_operand(cursor, RegFlags::DEF)?);
                if !cursor.eat(",") {
                    break;
                }
            }
            cursor.expect("=")?;
        }
        self.flags_and_opcode(cursor, &mut instruction)?;
        self.operands(cursor, &mut instruction)?;
        while let Some(keyword) = trailing_keyword(cursor) {
            cursor.word();
            let text = cursor.balanced(ends_operand)?;
            instruction.annotations_mut().trailing.push((keyword, text.into()));
            cursor.eat(",");
        }
        if cursor.eat("::") {
            instruction.memory.push(self.memory_operand(cursor)?);
            while cursor.eat(",") {
                instruction.memory.push(self.memory_operand(cursor)?);
            }
        }
        instruction.origin = Some(cursor.span_from(start));
        self.finish_instruction(instruction)
    }

    pub fn finish_instruction(&mut self, mut instruction: Instruction) -> Parsed<Instruction> {
        if let Some(stand_ins) = self.foreign.take() {
            instruction.operands.extend(stand_ins);
            instruction.flags |= InstFlags::OPAQUE;
            // What passes know of a COPY or the like does not hold for this one.
            let target = self.function.target();
            if target.is_shared_opcode(instruction.opcode) && !instruction.is_phi() {
                instruction.annotations_mut().unknown_opcode =
                    Some(target.opcode_name(instruction.opcode).into());
                instruction.opcode = Opcode::UNKNOWN;
            }
        }
        // After LLVM 22 it has no immediate.
        if instruction.opcode == Opcode::SUBREG_TO_REG
            && instruction.reg(1).is_some()
            && instruction.explicit_operands().len() == 3
        {
            instruction.operands.insert(1, Operand::Imm(0));
        }
        if instruction.operands.len() > MAX_OPERANDS {
            let message = format!("an instruction may have at most {MAX_OPERANDS} operands");
            return Err(Box::new(Diagnostic::error(message).at(instruction.origin)));
        }
        self.apply_description(&mut instruction)?;
        Ok(instruction)
    }

    pub fn flags_and_opcode(
        &mut self,
        cursor: &mut Cursor<'a>,
        instruction: &mut Instruction,
    ) -> Parsed<()> {
        loop {
            let start = cursor.offset();
            if !cursor.rest().starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            {
                return Err(cursor.expected("an opcode"));
            }
            let word = cursor.word();
            if word.as_bytes()[0].is_ascii_lowercase()
                && let Some(flag) = InstFlags::from_keyword(word)
            {
                instruction.flags |= flag;
                continue;
            }
            if is_flag(word, cursor) {
                self.warn_of_flag(word, cursor.span_from(start));
                instruction.annotations_mut().unknown_flags.push(word.into());
                continue;
            }
            instruction.opcode = self.opcode(word, cursor.span_from(start));
            if instruction.opcode == Opcode::UNKNOWN {
                instruction.annotations_mut().unknown_opcode = Some(word.into());
            }
            return Ok(());
        }
    }

    fn warn_of_flag(&mut self, flag: &str, span: Span) {
        if self.foreign_names.insert(flag.into()) {
            let message = format!("LLVM 22 has no flag `{flag}`; it is kept, and has no effect");
            let help = did_you_mean(flag, InstFlags::KEYWORDS);
            self.diagnostics.push(Diagnostic { help, ..Diagnostic::warning(message).at(span) });
        }
    }

    fn operands(&mut self, cursor: &mut Cursor<'a>, instruction: &mut Instruction) -> Parsed<()> {
        if instruction.opcode == Opcode::CFI_INSTRUCTION {
            // A directive has commas of its own.
            let ends = |rest: &str| {
                rest.strip_prefix(", ").map_or(rest.starts_with(['{', '}']), |next| {
                    TRAILING.iter().any(|keyword| next.starts_with(keyword))
                })
            };
            instruction.operands.push(Self::symbol(SymbolKind::Other, cursor.balanced(ends)?));
            cursor.eat(",");
            return Ok(());
        }
        if instruction.is_inline_asm() && cursor.sees("&") {
            return self.asm_operands(cursor, instruction);
        }
        while !ends_operands(cursor) && instruction.operands.len() <= MAX_OPERANDS {
            instruction.operands.push(self.operand(cursor)?);
            if !cursor.eat(",") {
                break;
            }
        }
        Ok(())
    }

    /// Adds what the text leaves to the opcode's description: ties, early clobbers, operand order.
    fn apply_description(&mut self, instruction: &mut Instruction) -> Parsed<()> {
        let target = self.function.target();
        let info = target.info(instruction.opcode);
        let is_implicit = |operand: &Operand| operand.reg().is_some_and(RegOperand::is_implicit);
        if !instruction.is_inline_asm() && !instruction.operands.is_sorted_by_key(is_implicit) {
            instruction.operands.sort_by_key(is_implicit);
        }
        let explicit = instruction.explicit_operands();
        let written =
            explicit.iter().filter(|operand| !matches!(operand, Operand::RegMask(_))).count();
        let described = info.operands().len();
        let is_short = explicit.len() < described;
        let is_long = written > described && !info.is(OpcodeTrait::Variadic);
        if (is_short || is_long) && !instruction.flags.contains(InstFlags::OPAQUE) {
            let name = instruction.name(target);
            let message = format!(
                "`{name}` takes {described} operands in {}, not {written}; it is taken to have side effects",
                target.llvm()
            );
            self.diagnostics.push(Diagnostic::warning(message).at(instruction.origin));
            instruction.flags |= InstFlags::OPAQUE;
        }
        for (position, described) in info.operands().enumerate() {
            let is_def = |def: &usize| instruction.reg(*def).is_some_and(RegOperand::is_def);
            let tied_to = described
                .tied_to()
                .filter(is_def)
                .filter(|_| !instruction.flags.contains(InstFlags::OPAQUE));
            let Some(operand) =
                instruction.reg_mut(position).filter(|operand| !operand.is_implicit())
            else {
                continue;
            };
            if operand.is_use() {
                operand.tied_to = operand.tied_to.or(tied_to.map(|def| def as u16));
            } else if described.is_early_clobber() {
                operand.flags |= RegFlags::EARLY_CLOBBER;
            }
        }
        if let Some(def) = instruction
            .regs()
            .filter_map(|operand| operand.tied_to)
            .find(|&def| !instruction.reg(def.into()).is_some_and(RegOperand::is_def))
        {
            let message = format!("`tied-def {def}` names an operand that is not a def");
            return Err(Box::new(Diagnostic::error(message).at(instruction.origin)));
        }
        self.name_numbered_indexes(instruction);
        isa::spelling::fix_implicit_operands(&self.function.subtarget, instruction);
        Ok(())
    }

    /// A sub-register index may be written as its number.
    fn name_numbered_indexes(&self, instruction: &mut Instruction) {
        for (position, operand) in instruction.operands.iter_mut().enumerate() {
            let is_index = match instruction.opcode {
                Opcode::EXTRACT_SUBREG => position == 2,
                Opcode::INSERT_SUBREG | Opcode::SUBREG_TO_REG => position == 3,
                Opcode::REG_SEQUENCE => position > 1 && position % 2 == 0,
                _ => return,
            };
            let number = operand.imm().filter(|_| is_index);
            if let Some(index) =
                number.and_then(|number| self.function.target().sub_index_numbered(number))
            {
                *operand = Operand::SubIndex(index);
            }
        }
    }
}
