//! One memory operand of an instruction.

use lanescope_protocol::Diagnostic;

use super::builder::Builder;
use super::operand::spaced_once;
use crate::mir::{Access, MemOperand, Pointer};
use crate::text::cursor::{Cursor, Parsed};

const ORDERINGS: [&str; 6] = ["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

/// The metadata that llc prints, in its order.
const METADATA: [&str; 5] =
    ["!tbaa ", "!alias.scope ", "!noalias ", "!noalias.addrspace ", "!range "];

impl<'a> Builder<'a, '_> {
    pub fn memory_operand(&mut self, cursor: &mut Cursor<'a>) -> Parsed<MemOperand> {
        let mut memory = MemOperand::default();
        cursor.expect("(")?;
        access(cursor, &mut memory)?;
        self.value_type(cursor, &mut memory)?;
        memory.base_alignment = memory.bytes.and_then(u64::checked_next_power_of_two).unwrap_or(1);
        if ["from", "into", "on"].iter().any(|word| cursor.eat_word(word)) {
            self.pointer(cursor, &mut memory)?;
            if cursor.eat("+") || cursor.sees("-") {
                memory.offset = cursor.number()?;
            }
        }
        while cursor.eat(",") {
            let start = cursor.offset();
            if cursor.eat_word("align") || cursor.eat_word("basealign") {
                memory.base_alignment = cursor.number()?;
                if !memory.base_alignment.is_power_of_two() {
                    return Err(Box::new(
                        Diagnostic::error("an alignment must be a power of two")
                            .at(cursor.span_from(start)),
                    ));
                }
            } else if cursor.eat_word("addrspace") {
                memory.address_space = cursor.number()?;
            } else if cursor.sees("!") {
                memory.metadata.push(cursor.balanced(|rest| rest.starts_with([',', ')']))?.into());
            } else {
                return Err(cursor.expected("`align`, `basealign`, `addrspace` or metadata"));
            }
        }
        memory.metadata.sort_by_key(|item| {
            METADATA.iter().position(|kind| item.starts_with(kind)).unwrap_or(METADATA.len())
        });
        cursor.expect(")")?;
        Ok(memory)
    }

    fn value_type(&self, cursor: &mut Cursor, memory: &mut MemOperand) -> Parsed<()> {
        if cursor.sees("(") {
            let written = cursor.parenthesized()?;
            memory.bytes = self.type_bits(written).map(|bits| bits.div_ceil(8));
            memory.value_type = Some(spaced_once(written).into());
        } else if !cursor.eat_word("unknown-size") {
            // The older form gives bytes.
            let bytes: u32 = cursor
                .number()
                .map_err(|_| cursor.expected("a type such as `(s32)`, or `unknown-size`"))?;
            memory.bytes = Some(bytes.into());
            memory.value_type = Some(format!("s{}", u64::from(bytes) * 8));
        }
        Ok(())
    }

    /// `s32`, `p1`, `<4 x s16>` or `<vscale x 2 x s64>`
    fn type_bits(&self, written: &str) -> Option<u64> {
        let mut factors = written
            .trim_matches(['<', '>'])
            .split('x')
            .map(str::trim)
            .filter(|factor| *factor != "vscale");
        factors.try_fold(1u64, |product, factor| {
            let number = factor
                .trim_start_matches(|letter: char| letter.is_ascii_alphabetic())
                .parse()
                .ok()?;
            let is_pointer = factor.starts_with('p');
            product.checked_mul(if is_pointer {
                self.function.isa().pointer_size_in_bits(&self.function.subtarget, number)
            } else {
                number
            })
        })
    }

    fn pointer(&mut self, cursor: &mut Cursor, memory: &mut MemOperand) -> Parsed<()> {
        let start = *cursor;
        let skip_name = |cursor: &mut Cursor| {
            cursor.balanced(|rest| rest.starts_with([',', ')', ' ', '+'])).map(drop)
        };
        if cursor.sees("%stack.") || cursor.sees("%fixed-stack.") {
            memory.pointer = Pointer::Stack(self.stack_reference(cursor)?);
        } else if cursor.sees("%ir.") || cursor.sees("@") || cursor.sees("`") {
            skip_name(cursor)?;
            let text = cursor.text_since(&start);
            memory.address_space = match text.strip_prefix('`') {
                Some(constant) => constant_address_space(constant).unwrap_or(0),
                None => self.address_space_of(&text.replacen("%ir.", "%", 1)),
            };
            memory.object = self.object_of(text.replacen("%ir.", "%", 1).trim_matches('`'));
            memory.pointer = Pointer::Ir(text.into());
            return Ok(());
        } else if cursor.eat("<unknown>") {
            return Ok(());
        } else {
            match cursor.word() {
                "unknown-address" => return Ok(()),
                "stack" | "got" | "jump-table" | "constant-pool" => {}
                "call-entry" | "custom" => skip_name(cursor)?,
                word if word.starts_with("TargetCustom") => {}
                _ => {
                    return Err(
                        start.expected("an IR value, a stack object or a source such as `got`")
                    );
                }
            }
            memory.pointer = Pointer::Pseudo(cursor.text_since(&start).into());
        }
        memory.address_space = self.function.isa().address_space_for_pseudo_source(&memory.pointer);
        Ok(())
    }
}

fn access(cursor: &mut Cursor, memory: &mut MemOperand) -> Parsed<()> {
    loop {
        let word = cursor.peek_word();
        if let Some(bit) = Access::KEYWORDS.iter().position(|keyword| *keyword == word) {
            memory.access |= Access::from_bits_retain(1 << bit);
            cursor.word();
        } else if cursor.sees("\"") {
            memory.target_flags.push(cursor.balanced(|rest| rest.starts_with(' '))?.into());
        } else if cursor.eat_word("syncscope") {
            memory.atomic.push(format!("syncscope({})", cursor.parenthesized()?));
        } else if ORDERINGS.contains(&word) {
            memory.atomic.push(cursor.word().into());
        } else if memory.access.intersects(Access::LOAD | Access::STORE) {
            return Ok(());
        } else {
            return Err(cursor.expected("`load` or `store`"));
        }
    }
}

/// From the type at the start of `ptr addrspace(4) poison` or `i32 addrspace(1)* undef`.
fn constant_address_space(constant: &str) -> Option<u32> {
    let (before, after) = constant.split_once("addrspace(")?;
    after.split_once(')').filter(|_| !before.contains('('))?.0.parse().ok()
}
