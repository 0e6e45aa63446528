//! The flag words of inline asm, in each of their spellings:
//!
//! - MIR up to LLVM 22: `1 /* sideeffect attdialect */, 2359306 /* regdef:SReg_32 */, def %0`
//! - later MIR: `sideeffect attdialect, regdef:SReg_32, def %0`
//! - dumps: `[sideeffect] [attdialect], $0:[regdef:SReg_32], def %0`

use super::builder::Builder;
use super::instruction::ends_operands;
use crate::mir::{AsmGroup, AsmTraits, Instruction, Operand, SymbolKind};
use crate::text::cursor::{Cursor, Parsed};

const COUNT_SHIFT: u32 = 3;
const DETAIL_SHIFT: u32 = 16;
const FOLDABLE: u32 = 1 << 30;
const TIED: u32 = 1 << 31;

impl<'a> Builder<'a, '_> {
    pub fn asm_operands(
        &mut self,
        cursor: &mut Cursor<'a>,
        instruction: &mut Instruction,
    ) -> Parsed<()> {
        let operands = &mut instruction.operands;
        let code = cursor.balanced(|rest| rest.starts_with([',', ' ']))?;
        operands.push(Self::symbol(SymbolKind::External, code));
        cursor.eat(",");
        operands.extend(traits(cursor).map(|traits| Operand::Imm(traits.bits().into())));
        // The groups that were written in words, which do not say how many operands they have.
        let mut uncounted = Vec::new();
        while !ends_operands(cursor) {
            let start = *cursor;
            if let Some(flags) = self.worded_group(cursor) {
                uncounted.push(operands.len());
                operands.push(Operand::Imm(flags.into()));
            } else {
                let operand = self.operand(cursor)?;
                operands.push(self.with_commented_class(operand, &start, cursor));
            }
            if !cursor.eat(",") {
                break;
            }
        }
        for (group, &start) in uncounted.iter().enumerate() {
            let count = match uncounted.get(group + 1) {
                Some(next) => next - start - 1,
                None => last_group_length(&operands[start..]),
            };
            if let Operand::Imm(flags) = &mut operands[start] {
                *flags |= (count.min(0x1fff) as i64) << COUNT_SHIFT;
            }
        }
        Ok(())
    }

    /// `regdef:SReg_32` or `$0:[reguse tiedto:$0]`
    fn worded_group(&self, cursor: &mut Cursor<'a>) -> Option<u32> {
        let mut ahead = *cursor;
        let is_bracketed = ahead.eat("$") && ahead.number::<u32>().is_ok() && ahead.eat(":[");
        if !is_bracketed {
            ahead = *cursor;
        }
        let words = ahead.balanced(|rest| rest.starts_with([',', ']'])).ok()?;
        let flags = self.group_flags(words)?;
        ahead.eat("]");
        *cursor = ahead;
        Some(flags)
    }

    fn group_flags(&self, words: &str) -> Option<u32> {
        let mut words = words.split(' ');
        let first = words.next()?;
        let (kind, detail) = first.split_once(':').unwrap_or((first, ""));
        let mut flags = AsmGroup::KINDS.iter().position(|known| *known == kind)? as u32;
        let detail = match kind {
            "" => return None,
            "mem" => AsmGroup::MEMORY_CONSTRAINTS.iter().position(|code| *code == detail),
            _ => {
                let class = self.function.target().class_named(&detail.to_ascii_lowercase());
                class.map(|class| class.index() + 1)
            }
        };
        flags |= (detail.unwrap_or(0) as u32) << DETAIL_SHIFT;
        for word in words {
            match word.strip_prefix("tiedto:$").and_then(|group| group.parse::<u16>().ok()) {
                Some(group) => flags = flags & 0xffff | TIED | u32::from(group) << DETAIL_SHIFT,
                None if word == "foldable" => flags |= FOLDABLE,
                None => {}
            }
        }
        Some(flags)
    }

    /// Classes and constraints have other numbers in each version, so the comment is right and the
    /// number may not be.
    fn with_commented_class(&self, operand: Operand, start: &Cursor, end: &Cursor) -> Operand {
        let written = &start.rest()[..start.rest().len() - end.rest().len()];
        let comment = written.split_once("/*").map(|(_, rest)| rest.trim_matches([' ', '*', '/']));
        let stated =
            comment.filter(|text| text.contains(':')).and_then(|text| self.group_flags(text));
        match (operand.imm(), stated) {
            (Some(number), Some(flags)) if number & 7 == i64::from(flags & 7) => {
                Operand::Imm(number & 0xffff | i64::from(flags))
            }
            _ => operand,
        }
    }
}

/// `[sideeffect] [attdialect]` or `sideeffect attdialect`, with the comma after it.
fn traits(cursor: &mut Cursor) -> Option<AsmTraits> {
    let mut traits = None;
    loop {
        let mut ahead = *cursor;
        ahead.eat("[");
        let bit = match ahead.word() {
            "attdialect" => AsmTraits::empty(),
            word => match AsmTraits::KEYWORDS.iter().find(|(_, known)| *known == word) {
                Some((bit, _)) => *bit,
                None => return traits.inspect(|_| _ = cursor.eat(",")),
            },
        };
        ahead.eat("]");
        traits = Some(traits.unwrap_or(AsmTraits::empty()) | bit);
        *cursor = ahead;
    }
}

/// Metadata and implicit registers may follow the last group.
fn last_group_length(group: &[Operand]) -> usize {
    let role = |operand: &Operand| operand.reg().map(|reg| (reg.is_def(), reg.is_implicit()));
    let is_metadata =
        |operand: &Operand| matches!(operand, Operand::Symbol(s) if s.kind == SymbolKind::Metadata);
    let first = group.get(1).and_then(role);
    let belongs = |operand: &&Operand| match role(operand) {
        _ if first.is_some_and(|(is_def, _)| is_def) => role(operand) == first,
        Some((_, is_implicit)) => !is_implicit,
        None => !is_metadata(operand),
    };
    group[1..].iter().take_while(belongs).count()
}
