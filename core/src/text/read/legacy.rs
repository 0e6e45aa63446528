//! The dump syntax from before 2018: `%vreg4<def> = COPY %D1; DoubleRegs:%vreg4`.

use lanescope_protocol::Diagnostic;

use super::builder::Builder;
use crate::mir::{
    Access, InstFlags, Instruction, MemOperand, Operand, Pointer, RegFlags, RegOperand, SymbolKind,
};
use crate::targets::Opcode;
use crate::text::cursor::{Cursor, Parsed};
use crate::text::line::Line;

impl<'a> Builder<'a, '_> {
    pub fn legacy_instruction(&mut self, line: Line<'a>) -> Parsed<Instruction> {
        let mut cursor = Cursor::new(line);
        self.foreign = None;
        let mut instruction = Instruction::new(Opcode::UNKNOWN, []);
        instruction.flags.set(InstFlags::BUNDLED, cursor.eat("*"));
        let start = cursor.offset();
        if cursor.sees("%") {
            while {
                let operand = self.legacy_register(&mut cursor)?;
                instruction.operands.push(operand.with(RegFlags::DEF).into());
                cursor.eat(",")
            } {}
            cursor.expect("=")?;
        }
        self.flags_and_opcode(&mut cursor, &mut instruction)?;
        while !cursor.is_at_end() && !cursor.eat("...") {
            instruction.operands.push(self.legacy_operand(&mut cursor)?);
            if !cursor.is_at_end() {
                cursor.expect(",")?;
            }
        }
        let span = cursor.span_from(start);
        instruction.origin = Some(span);
        self.legacy_comment(line.skip((span.end - line.offset) as usize), &mut instruction);
        self.finish_instruction(instruction)
    }

    fn legacy_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        let _ = cursor.eat("pred:") || cursor.eat("opt:");
        let start = cursor.offset();
        let operand = if cursor.sees("%") {
            self.legacy_register(cursor)?.into()
        } else if cursor.eat("<") {
            let operand = self.bracketed_operand(cursor)?;
            cursor.expect(">")?;
            operand
        } else if let Some(index) = self.known_index(cursor.peek_word(), cursor.span_from(start)) {
            cursor.word();
            Operand::SubIndex(index)
        } else {
            let text = cursor.balanced(|rest| rest.starts_with(',') || rest.starts_with("[TF="))?;
            text.parse().map_or_else(|_| Self::symbol(SymbolKind::Other, text), Operand::Imm)
        };
        if !cursor.eat("[TF=") {
            return Ok(operand);
        }
        let flags: u32 = cursor.number()?;
        cursor.expect("]")?;
        Ok(Operand::Flagged(Box::new((flags.to_string(), operand))))
    }

    fn bracketed_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        let start = cursor.offset();
        if cursor.sees("BB#") {
            return self.block_reference(cursor).map(Operand::Block);
        }
        if cursor.eat("fi#") {
            let (is_fixed, id) = self.frame_id(cursor.number::<i32>()?.into());
            return self.stack_slot(is_fixed, id, cursor.span_from(start)).map(Operand::Stack);
        }
        if cursor.eat("jt#") {
            return cursor.number().map(Operand::JumpTable);
        }
        if cursor.eat_word("regmask") {
            return self.listed_mask(cursor);
        }
        let text = cursor.balanced(|rest| rest.starts_with('>'))?;
        Ok(match text.split_at_checked(3) {
            Some(("ga:", name)) => Self::addressed(SymbolKind::Global, name),
            Some(("es:", name)) => Self::addressed(SymbolKind::External, &format!("&{name}")),
            Some(("cp#", id)) => Self::addressed(SymbolKind::ConstantPool, &format!("%const.{id}")),
            _ => Self::symbol(SymbolKind::Other, &format!("<{text}>")),
        })
    }

    /// `%vreg4:sub0<def,read-undef>`
    fn legacy_register(&mut self, cursor: &mut Cursor<'a>) -> Parsed<RegOperand> {
        let mut operand = RegOperand::read(self.register_name(cursor)?);
        if cursor.eat(":") {
            let start = cursor.offset();
            operand.sub = self.sub_index(cursor.undotted_word(), cursor.span_from(start))?;
        }
        if !cursor.eat("<") {
            return Ok(operand);
        }
        while !cursor.eat(">") {
            let start = *cursor;
            let word = cursor.word();
            operand.flags |= match word {
                "def" => RegFlags::DEF,
                "imp-def" => RegFlags::DEF | RegFlags::IMPLICIT,
                "imp-use" => RegFlags::IMPLICIT,
                "dead" => RegFlags::DEAD,
                "kill" => RegFlags::KILLED,
                "undef" | "read-undef" => RegFlags::UNDEF,
                "earlyclobber" => RegFlags::EARLY_CLOBBER,
                "internal" => RegFlags::INTERNAL,
                "debug" => RegFlags::empty(),
                _ => {
                    let tie = word.strip_prefix("tied").ok_or_else(|| start.expected("a flag"))?;
                    operand.tied_to = tie.parse().ok().filter(|_| operand.is_use());
                    RegFlags::empty()
                }
            };
            cursor.eat(",");
        }
        Ok(operand)
    }

    /// `; flags: FrameSetup mem:LD4[%p] GR32:%vreg0,%vreg1`
    fn legacy_comment(&mut self, comment: Line<'a>, instruction: &mut Instruction) {
        let mut access = Access::empty();
        for word in comment.text.split([' ', ';']).filter(|word| !word.is_empty()) {
            let span = comment.part(word).span();
            let word = word.strip_prefix("mem:").unwrap_or(word);
            if let Some((class, regs)) = word.split_once(":%vreg") {
                for number in regs.split(',').map(|reg| reg.trim_start_matches("%vreg")) {
                    let reg = self.vreg(number, span);
                    if self.constrain(reg, &class.to_ascii_lowercase(), span).is_err() {
                        let message = format!("the class `{class}` is ignored");
                        self.diagnostics.push(Diagnostic::warning(message).at(span));
                    }
                }
            } else if word == "FrameSetup" {
                instruction.flags |= InstFlags::FRAME_SETUP;
            } else if word == "Volatile" {
                access = Access::VOLATILE;
            } else if let Some(mut memory) = self.legacy_memory(word) {
                memory.access |= std::mem::take(&mut access);
                instruction.memory.push(memory);
            }
        }
    }

    /// `LD4[FixedStack0](align=8)`
    fn legacy_memory(&self, word: &str) -> Option<MemOperand> {
        let (head, place) = word.split_once('[')?;
        let digits = head.find(|character: char| character.is_ascii_digit())?;
        let bytes: u32 = head[digits..].parse().ok()?;
        let mut access = match &head[..digits] {
            "LD" => Access::LOAD,
            "ST" => Access::STORE,
            "LDST" => Access::LOAD | Access::STORE,
            _ => return None,
        };
        access.set(Access::INVARIANT, place.contains("(invariant)"));
        let index = place.strip_prefix("FixedStack").and_then(|rest| rest.split_once(']'));
        let index = index.and_then(|(index, _)| index.parse::<i32>().ok());
        let slot = index.and_then(|index| self.stack.get(&self.frame_id(index.into())));
        Some(MemOperand {
            access,
            value_type: Some(format!("s{}", u64::from(bytes) * 8)),
            bytes: Some(bytes.into()),
            base_alignment: u64::from(bytes).next_power_of_two(),
            pointer: slot.map_or(Pointer::Unknown, |&slot| Pointer::Stack(slot)),
            ..MemOperand::default()
        })
    }
}
