//! One operand of an instruction.

use std::borrow::Cow;
use std::sync::Arc;

use lanescope_protocol::{Diagnostic, Span};

use super::builder::Builder;
use crate::mir::{Operand, Reg, RegFlags, RegMask, RegOperand, StackSlot, Symbol, SymbolKind};
use crate::targets::RegSet;
use crate::text::cursor::{Cursor, Parsed};
use crate::text::limits::admit_number;
use crate::text::syntax::{REGISTER_FLAGS, register_flag, starts_register};

/// Operands of the form `keyword(...)` that stay text.
const FUNCTIONAL: [&str; 9] = [
    "blockaddress",
    "intrinsic",
    "intpred",
    "floatpred",
    "shufflemask",
    "target-index",
    "liveout",
    "dbg-instr-ref",
    "lanemask",
];

const FLOAT_TYPES: [&str; 7] =
    ["half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128"];

/// A word in lower case that stands before a register, or before a register's flags.
pub fn starts_newer_flag(cursor: &Cursor) -> bool {
    let mut after = *cursor;
    cursor.rest().starts_with(|first: char| first.is_ascii_lowercase())
        && after.word().bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-')
        && starts_register(&after)
}

pub fn ends_operand(rest: &str) -> bool {
    rest.starts_with([',', '{', '}']) || rest.starts_with("::")
}

impl<'a> Builder<'a, '_> {
    pub fn operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        if cursor.eat_word("target-flags") {
            let flags: Vec<&str> = cursor.parenthesized()?.split(',').map(str::trim).collect();
            return Ok(Operand::Flagged(Box::new((flags.join(", "), self.plain_operand(cursor)?))));
        }
        self.plain_operand(cursor)
    }

    fn plain_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        if starts_register(cursor) || starts_newer_flag(cursor) {
            return self.register_operand(cursor, RegFlags::empty());
        }
        let start = cursor.offset();
        let kind = match cursor.rest().as_bytes() {
            [b'0'..=b'9' | b'-', ..] => return immediate(cursor),
            _ if cursor.sees("%bb.") => return self.block_reference(cursor).map(Operand::Block),
            _ if cursor.eat("%subreg.") => {
                let index = self.sub_index(cursor.word(), cursor.span_from(start))?;
                return Ok(if index.is_part() {
                    Operand::SubIndex(index)
                } else {
                    Operand::Imm(0)
                });
            }
            _ if cursor.eat("<regmask") => {
                let mask = self.listed_mask(cursor)?;
                return cursor.expect(">").map(|()| mask);
            }
            _ if cursor.eat("%jump-table.") => return cursor.number().map(Operand::JumpTable),
            _ if cursor.sees("%const.") => SymbolKind::ConstantPool,
            [b'%', ..] => return self.stack_reference(cursor).map(Operand::Stack),
            [b'@', ..] => SymbolKind::Global,
            [b'&', ..] => SymbolKind::External,
            // A dump gives a debug label by its name.
            [b'!' | b'"', ..] | [b'<', b'0', b'x', ..] => SymbolKind::Metadata,
            [b'<' | b'.', ..] => SymbolKind::Other,
            _ => return self.keyword_operand(cursor),
        };
        Ok(Self::addressed(kind, cursor.balanced(ends_operand)?))
    }

    /// A symbol that may have an offset, which llc prints with spaces: `@g + 4`.
    pub fn addressed(kind: SymbolKind, text: &str) -> Operand {
        let has_offset = !matches!(kind, SymbolKind::Metadata | SymbolKind::Other);
        let parts = text.rsplit_once('+').filter(|_| has_offset);
        match parts
            .and_then(|(base, offset)| Some((base.trim_end(), offset.trim().parse::<u64>().ok()?)))
        {
            Some((base, 0)) => Self::symbol(kind, base),
            Some((base, offset)) => Self::symbol(kind, &format!("{base} + {offset}")),
            None => Self::symbol(kind, text),
        }
    }

    /// An operand that only holds a name: `&"name"`.
    pub fn quoted(name: &str) -> Operand {
        Self::symbol(SymbolKind::External, &format!("&\"{name}\""))
    }

    pub fn symbol(kind: SymbolKind, text: &str) -> Operand {
        Operand::Symbol(Arc::new(Symbol { kind, text: text.into() }))
    }

    /// `%stack.0`, `%stack.0.name` or `%fixed-stack.0`
    pub fn stack_reference(&mut self, cursor: &mut Cursor) -> Parsed<StackSlot> {
        let start = cursor.offset();
        let is_fixed = cursor.eat("%fixed-stack.");
        if !is_fixed && !cursor.eat("%stack.") {
            return Err(cursor.expected("an operand"));
        }
        let number = cursor.number()?;
        let name = if cursor.eat(".") { cursor.word() } else { "" };
        let slot = self.stack_slot(is_fixed, number, cursor.span_from(start))?;
        if self.is_listing && self.function.stack[slot].name.is_empty() {
            self.function.stack[slot].name = name.into();
        }
        Ok(slot)
    }

    fn keyword_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Operand> {
        let (word, start) = (cursor.peek_word(), cursor.offset());
        let target = self.function.target();
        if word.is_empty() {
            return Err(cursor.expected("an operand"));
        }
        if cursor.eat_word("CustomRegMask") {
            return self
                .custom_mask(cursor)
                .map(|set| Operand::RegMask(RegMask::Custom(Arc::new(set))));
        }
        if let Some(mask) = self.named_mask(word, Span { start, end: start + word.len() as u32 }) {
            cursor.word();
            return Ok(Operand::RegMask(RegMask::Named(mask)));
        }
        if FLOAT_TYPES.contains(&word) {
            cursor.word();
            let value = float_spelling(cursor.balanced(ends_operand)?);
            return Ok(Self::symbol(SymbolKind::Other, &format!("{word} {value}")));
        }
        let is_integer_type =
            word.strip_prefix(['i', 's', 'p', 'f']).is_some_and(|bits| bits.parse::<u32>().is_ok());
        if is_integer_type || FUNCTIONAL.contains(&word) || word == "distinct" {
            return Ok(Self::symbol(SymbolKind::Other, cursor.balanced(ends_operand)?));
        }
        cursor.word();
        let keywords =
            ["implicit", "implicit-def", "killed", "undef", "dead", "renamable", "early-clobber"];
        Err(self.unknown(
            "operand keyword or register mask",
            word,
            cursor.span_from(start),
            target.mask_names().chain(keywords),
        ))
    }

    fn custom_mask(&mut self, cursor: &mut Cursor<'a>) -> Parsed<RegSet> {
        let mut preserved = RegSet::default();
        cursor.expect("(")?;
        while !cursor.eat(")") {
            let start = cursor.offset();
            cursor.expect("$")?;
            preserved.insert(self.phys_reg(cursor.undotted_word(), cursor.span_from(start))?);
            cursor.eat(",");
        }
        Ok(preserved)
    }

    /// `killed %0.sub1:vreg_64(tied-def 0)`
    pub fn register_operand(
        &mut self,
        cursor: &mut Cursor<'a>,
        mut flags: RegFlags,
    ) -> Parsed<Operand> {
        let (start, is_leading) = (*cursor, !flags.is_empty());
        let operand_start = cursor.offset();
        while !cursor.sees("%") && !cursor.sees("$") {
            let word = cursor.peek_word();
            let start = cursor.offset();
            let flag = register_flag(word);
            if flag.is_none() && !starts_newer_flag(cursor) {
                break;
            }
            cursor.advance(word.len());
            flags |= flag.unwrap_or(RegFlags::empty());
            if flag.is_none() {
                let assumption = "the instruction is taken to have side effects";
                let known = REGISTER_FLAGS.into_iter().map(|flag| flag.0);
                self.tolerate("operand flag", word, cursor.span_from(start), known, assumption)?;
                self.foreign.get_or_insert_default().push(Self::quoted(word));
            }
        }
        let at_name = *cursor;
        let reg = match self.register_name(cursor) {
            Ok(reg) => reg,
            Err(_) if at_name.sees("$") && cursor.offset() > at_name.offset() + 1 => {
                let name = &cursor.text_since(&at_name)[1..];
                let parts = self.foreign_register(name, cursor.span_from(at_name.offset()))?;
                let flags = flags & (RegFlags::DEF | RegFlags::UNDEF) | RegFlags::IMPLICIT;
                let parts = parts.into_iter().map(|part| RegOperand::read(part).with(flags).into());
                self.foreign.get_or_insert_default().extend(parts);
                if cursor.sees("(") {
                    cursor.parenthesized()?;
                }
                let keyword = if is_leading { "def " } else { "" };
                let text = format!("{keyword}{}", cursor.text_since(&start));
                return Ok(Self::symbol(SymbolKind::Other, &text));
            }
            Err(error) => return Err(error),
        };
        let mut operand = RegOperand::read(reg).with(flags);
        if cursor.eat(".") {
            let start = cursor.offset();
            operand.sub = self.sub_index(cursor.undotted_word(), cursor.span_from(start))?;
            if operand.sub.is_whole() && operand.is_def() && !operand.is_undef() {
                let kept_lanes = RegOperand::read(reg).with(RegFlags::IMPLICIT);
                self.foreign.get_or_insert_default().push(kept_lanes.into());
            }
        }
        if let Some(reg) = operand.reg.virt().filter(|_| !cursor.sees("::") && cursor.eat(":")) {
            let start = cursor.offset();
            let result = self.constrain(reg, cursor.undotted_word(), cursor.span_from(start));
            self.report(result);
        }
        while cursor.sees("(") {
            if cursor.eat("(tied-def") {
                operand.tied_to = Some(cursor.number()?);
                cursor.expect(")")?;
            } else if let Some(reg) = operand.reg.virt() {
                let written = cursor.parenthesized()?;
                self.function[reg].generic_type.get_or_insert_with(|| spaced_once(written).into());
            } else {
                return Err(cursor.expected("`(tied-def N)`"));
            }
        }
        let objection = match operand {
            _ if operand.is_def() && operand.is_killed() => {
                "a def cannot be `killed`; an unused one is `dead`"
            }
            _ if operand.is_use() && operand.is_dead() => {
                "a use cannot be `dead`; the last one is `killed`"
            }
            _ if operand.is_def() && operand.tied_to.is_some() => "`tied-def` belongs on the use",
            _ if operand.sub.is_part() && operand.reg.virt().is_none() => {
                "only a virtual register takes a sub-register index"
            }
            _ => return Ok(operand.into()),
        };
        Err(Box::new(Diagnostic::error(objection).at(cursor.span_from(operand_start))))
    }

    pub fn register_name(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Reg> {
        let start = *cursor;
        if cursor.eat_word("_") {
            return Ok(Reg::None);
        }
        if cursor.sees("[[") {
            return self.check_variable(cursor);
        }
        let is_virtual = cursor.eat("%");
        let name = if is_virtual || cursor.eat("$") { cursor.undotted_word() } else { "" };
        let span = cursor.span_from(start.offset());
        match name {
            "" => Err(start.expected("a register")),
            _ if is_virtual && name.bytes().all(|byte| byte.is_ascii_digit()) => {
                let number = admit_number("register", name.parse().ok(), span)?;
                Ok(Reg::Virt(self.numbered_vreg(number, span)))
            }
            _ if is_virtual && self.percent_may_be_physical => {
                Ok(self.old_register(name, span, cursor.sees(":") && !self.is_legacy))
            }
            _ if is_virtual => Ok(Reg::Virt(self.vreg(name, span))),
            "noreg" => Ok(Reg::None),
            _ => self.phys_reg(name, span).map(Reg::Phys),
        }
    }

    /// `%vreg4`, `%noreg` or `%EAX`
    fn old_register(&mut self, name: &str, span: Span, has_class: bool) -> Reg {
        let number = name.strip_prefix("vreg").filter(|number| number.parse::<u32>().is_ok());
        match self.known_register(name).filter(|_| !has_class && !self.has_vreg_named(name)) {
            Some(reg) => reg.into(),
            None if name == "noreg" => Reg::None,
            None => self.vreg(number.unwrap_or(name), span).into(),
        }
    }

    /// In a generated CHECK line, `[[COPY:%[0-9]+]]` and `[[COPY]]` are the register `%COPY`.
    fn check_variable(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Reg> {
        let start = cursor.offset();
        cursor.expect("[[")?;
        let name = cursor.undotted_word();
        cursor.balanced(|rest| rest.starts_with("]]"))?;
        cursor.expect("]]")?;
        Ok(self.vreg(name, cursor.span_from(start)).into())
    }
}

/// A type as llc prints it.
pub fn spaced_once(written: &str) -> Cow<'_, str> {
    match written.contains(' ') {
        true => written.split_whitespace().collect::<Vec<_>>().join(" ").into(),
        false => written.into(),
    }
}

/// Takes any 64-bit pattern, written signed or unsigned.
fn immediate(cursor: &mut Cursor) -> Parsed<Operand> {
    let value = if cursor.sees("-") { cursor.number()? } else { cursor.number::<u64>()? as i64 };
    Ok(Operand::Imm(value))
}

/// llc prints a decimal constant with six digits and a two-digit exponent, where that is exact.
fn float_spelling(written: &str) -> String {
    let exact = |value: f64| Some(format!("{value:.6e}")).filter(|text| text.parse() == Ok(value));
    let respelled = written.parse().ok().and_then(exact).and_then(|text| {
        let (digits, exponent) = text.split_once('e')?;
        Some(format!("{digits}e{:+03}", exponent.parse::<i32>().ok()?))
    });
    respelled.unwrap_or_else(|| written.into())
}
