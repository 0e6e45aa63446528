//! A function's body: labels, successors, live-ins and bundles.

use lanescope_protocol::{Diagnostic, Span};

use super::builder::Builder;
use crate::mir::{Block, InstFlags, LiveIn, Position, Probability, Successor};
use crate::targets::LaneMask;
use crate::text::cursor::{Cursor, Parsed, is_name_byte};
use crate::text::limits::{MAX_INSTRUCTIONS, admit_number};
use crate::text::line::Line;
use crate::text::syntax::inferred_successors;

/// A block's attributes in the order in which llc prints them.
const ATTRIBUTES: [&str; 12] = [
    "%ir-block.",
    "address-taken",
    "machine-block-address-taken",
    "ir-block-address-taken",
    "landing-pad",
    "inlineasm-br-indirect-target",
    "ehfunclet-entry",
    "ehscope-entry",
    "align",
    "bbsections",
    "bb_id",
    "call-frame-size",
];

/// What is known of the block that is being read.
struct OpenBlock {
    block: Block,
    /// Absent unless the block has a `successors:` line.
    successors: Option<Vec<Successor>>,
    /// The `{` of an open bundle.
    bundle: Option<Span>,
}

impl OpenBlock {
    fn new(block: Block) -> Self {
        Self { block, successors: None, bundle: None }
    }
}

impl<'a> Builder<'a, '_> {
    /// Blocks are made first, because a branch may name a later one.
    pub fn declare_blocks(&mut self, lines: &[Line<'a>]) {
        let cursors = lines.iter().map(|&line| Cursor::new(line));
        let first = cursors.clone().find(|cursor| !cursor.is_at_end());
        let labels: Vec<Cursor> = cursors.filter(|cursor| self.is_label(cursor)).collect();
        self.function.reserve_blocks(labels.len());
        self.blocks.reserve(labels.len());
        // A body with no label at all is a fragment, whatever keys it has.
        self.is_fragment |= first.is_some() && labels.is_empty();
        let unlabelled = first.filter(|first| self.is_fragment && !self.is_label(first));
        let unlabelled = unlabelled.map(|_| self.function.add_block());
        for mut cursor in labels {
            let block = self.function.add_block();
            let result = self.label(&mut cursor, block);
            self.report(result);
        }
        if self.is_fragment {
            self.declare_missing_blocks(lines, unlabelled);
        }
    }

    pub fn read_body(&mut self, lines: &[Line<'a>]) {
        let mut open: Option<OpenBlock> = None;
        let mut has_missed_label = false;
        self.function.reserve_insts(lines.len().saturating_sub(self.function.block_limit()));
        for &line in lines {
            let mut cursor = Cursor::new(line);
            if cursor.is_at_end() {
                continue;
            }
            if self.is_label(&cursor) {
                let next = open
                    .as_ref()
                    .map_or(self.function.entry(), |open| self.function.next_block(open.block));
                self.close(std::mem::replace(&mut open, next.map(OpenBlock::new)));
                continue;
            }
            if open.is_none() && self.is_fragment {
                open = self.function.entry().map(OpenBlock::new);
            }
            if let Some(open) = &mut open {
                let result = match self.is_listing {
                    true => self.listing_line(line, open),
                    false => self.block_line(&mut cursor, open),
                };
                self.report(result);
            } else if !std::mem::replace(&mut has_missed_label, true) {
                self.diagnostics.push(*cursor.expected("a block label such as `bb.0:`"));
            }
        }
        self.close(open);
    }

    fn is_label(&self, cursor: &Cursor) -> bool {
        cursor.sees("bb.") || (self.is_listing && (cursor.sees("BB#") || cursor.sees("%bb.")))
    }

    /// `%bb.3`, or `%bb.3.name`
    pub fn block_reference(&self, cursor: &mut Cursor) -> Parsed<Block> {
        let start = cursor.offset();
        if !cursor.eat("%bb.") && !cursor.eat("BB#") {
            return Err(cursor.expected("a block such as `%bb.1`"));
        }
        let number = cursor.number()?;
        if cursor.sees(".") {
            cursor.word();
        }
        self.block(number, cursor.span_from(start))
    }

    fn label(&mut self, cursor: &mut Cursor, block: Block) -> Parsed<()> {
        let start = cursor.offset();
        let is_old = !cursor.eat("bb.") && (cursor.eat("BB#") || cursor.eat("%bb."));
        let number = admit_number("block", Some(cursor.number()?), cursor.span_from(start))?;
        let data = &mut self.function[block];
        if cursor.eat(".") {
            // A dump does not quote the name.
            let rest = cursor.rest();
            let unquoted = rest.find(" (").or(rest.rfind(':')).filter(|_| self.is_listing);
            data.name = match unquoted.map(|length| cursor.advance(length)) {
                Some(name) if name.bytes().all(is_name_byte) => name.into(),
                Some(_) => String::new(),
                None => cursor.balanced(|rest| rest.starts_with([':', ' ', '(']))?.into(),
            };
        }
        (data.written_number, data.origin) = (number, Some(cursor.span_from(start)));
        if self.blocks.insert(number, block).is_some() {
            return Err(Box::new(
                Diagnostic::error(format!("there is already a `bb.{number}`")).at(data.origin),
            ));
        }
        if is_old {
            let remarks = cursor.rest();
            let name = remarks.split_once("LLVM BB %").and_then(|(_, rest)| rest.split(',').next());
            data.name = name
                .filter(|name| name.parse::<u32>().is_err() && name.bytes().all(is_name_byte))
                .unwrap_or_default()
                .into();
            data.attributes
                .extend(remarks.contains("EH LANDING PAD").then(|| "landing-pad".into()));
            return Ok(());
        }
        if cursor.eat("(") {
            while !cursor.eat(")") {
                let attribute = cursor.balanced(|rest| rest.starts_with([',', ')']))?;
                if attribute.is_empty() {
                    return Err(cursor.expected("a block attribute or `)`"));
                }
                data.attributes.push(attribute.into());
                cursor.eat(",");
            }
            let rank = |attribute: &String| {
                ATTRIBUTES.iter().position(|known| attribute.starts_with(known))
            };
            data.attributes.sort_by_key(|attribute| rank(attribute).unwrap_or(ATTRIBUTES.len()));
            data.attributes
                .retain(|attribute| !matches!(attribute.as_str(), "align 0" | "align 1"));
        }
        cursor.expect(":")?;
        if cursor.is_at_end() { Ok(()) } else { Err(cursor.expected("the end of the line")) }
    }

    /// The lines that only dumps have, old or new.
    fn listing_line(&mut self, line: Line<'a>, open: &mut OpenBlock) -> Parsed<()> {
        let cursor = &mut Cursor::new(line);
        if cursor.sees("Predecessors according") || cursor.sees("Irreducible loop") {
            return Ok(());
        }
        if cursor.eat("Live Ins:") {
            while !cursor.is_at_end() {
                self.live_in(cursor, open.block)?;
            }
        } else if cursor.eat("Successors according to CFG:") {
            while !cursor.is_at_end() {
                let block = self.block_reference(cursor)?;
                let mut inside = *cursor;
                let weight = cursor.sees("(").then(|| cursor.parenthesized()).transpose()?;
                let weight = weight.and_then(|_| inside.eat("(").then(|| inside.number().ok())?);
                let probability = Probability(weight.unwrap_or(0));
                open.successors.get_or_insert_default().push(Successor { block, probability });
            }
        } else if self.is_legacy {
            let mut instruction = self.legacy_instruction(line)?;
            if self.function.insts(open.block).next().is_none() {
                instruction.flags.remove(InstFlags::BUNDLED);
            }
            self.function.insert(Position::End(open.block), instruction);
        } else {
            self.block_line(cursor, open)?;
            // The brace comes after the comment with the source location.
            if line.text.ends_with(" {") {
                open.bundle = open.bundle.or(Some(line.span()));
            }
        }
        Ok(())
    }

    fn block_line(&mut self, cursor: &mut Cursor<'a>, open: &mut OpenBlock) -> Parsed<()> {
        if cursor.eat_word("successors") {
            let successors = open.successors.get_or_insert_default();
            return list(cursor, |cursor| {
                self.successor(cursor).map(|successor| successors.push(successor))
            });
        }
        if cursor.eat_word("liveins") {
            return list(cursor, |cursor| self.live_in(cursor, open.block));
        }
        let opens_bundle = cursor.rest().ends_with('{');
        self.instructions(cursor, open).inspect_err(|error| {
            // One mistake on the line should not make its `}` a second one.
            if opens_bundle {
                open.bundle = open.bundle.or(error.span);
            }
        })
    }

    fn instructions(&mut self, cursor: &mut Cursor<'a>, open: &mut OpenBlock) -> Parsed<()> {
        while !cursor.is_at_end() {
            let start = cursor.offset();
            if cursor.eat("}") {
                let stray =
                    || Diagnostic::error("this `}` closes no bundle").at(cursor.span_from(start));
                if open.bundle.take().is_none() && !self.is_fragment {
                    return Err(Box::new(stray()));
                }
                continue;
            }
            *self.instruction_count += 1;
            if *self.instruction_count > MAX_INSTRUCTIONS {
                let message = format!("an input may have at most {MAX_INSTRUCTIONS} instructions");
                return Err(Box::new(Diagnostic::error(message).at(cursor.span_from(start))));
            }
            let mut instruction = self.instruction(cursor)?;
            let follows_another = self.function.insts(open.block).next().is_some();
            instruction.flags.set(InstFlags::BUNDLED, open.bundle.is_some() && follows_another);
            self.function.insert(Position::End(open.block), instruction);
            let start = cursor.offset();
            if cursor.eat("{") {
                if open.bundle.replace(cursor.span_from(start)).is_some() {
                    return Err(Box::new(Diagnostic::error("bundles cannot nest").at(open.bundle)));
                }
            } else if !cursor.is_at_end() && !cursor.sees("}") {
                return Err(cursor.expected("`,` or the end of the instruction"));
            }
        }
        Ok(())
    }

    fn successor(&self, cursor: &mut Cursor) -> Parsed<Successor> {
        let mut successor =
            Successor { block: self.block_reference(cursor)?, probability: Probability(0) };
        if cursor.eat("(") {
            successor.probability = Probability(cursor.number()?);
            cursor.expect(")")?;
        }
        Ok(successor)
    }

    fn live_in(&mut self, cursor: &mut Cursor, block: Block) -> Parsed<()> {
        let regs = self.listed_registers(cursor)?;
        let mut lanes = LaneMask::ALL;
        if cursor.eat(":") {
            // Old dumps leave the `0x` out.
            let digits = cursor.peek_word();
            let bare = u64::from_str_radix(digits, 16)
                .ok()
                .filter(|_| self.is_listing && digits.len() >= 8);
            lanes =
                LaneMask(bare.inspect(|_| _ = cursor.word()).map_or_else(|| cursor.number(), Ok)?);
        }
        let lanes = if regs.len() == 1 { lanes } else { LaneMask::ALL };
        self.function[block].live_ins.extend(regs.into_iter().map(|reg| LiveIn { reg, lanes }));
        Ok(())
    }

    fn close(&mut self, open: Option<OpenBlock>) {
        let Some(OpenBlock { block, successors, bundle }) = open else { return };
        if bundle.is_some() && !self.is_fragment {
            self.diagnostics.push(Diagnostic::error("this bundle has no `}`").at(bundle));
        }
        // A dump lists every successor.
        let stated = successors.or((self.is_listing && !self.is_fragment).then(Vec::new));
        let successors = stated.unwrap_or_else(|| {
            let blocks = inferred_successors(&self.function, block);
            blocks
                .into_iter()
                .map(|block| Successor { block, probability: Probability(0) })
                .collect()
        });
        self.function.set_successors(block, successors);
        self.function.normalize_probabilities(block);
    }
}

/// A colon, then items with commas between them up to the end of the line.
fn list(cursor: &mut Cursor, mut item: impl FnMut(&mut Cursor) -> Parsed<()>) -> Parsed<()> {
    cursor.expect(":")?;
    while !cursor.is_at_end() {
        item(cursor)?;
        if !cursor.is_at_end() {
            cursor.expect(",")?;
        }
    }
    Ok(())
}
