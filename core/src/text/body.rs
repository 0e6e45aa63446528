//! A function's body: labels, successors, live-ins and bundles.

use lanescope_protocol::{Diagnostic, Span};

use super::builder::Builder;
use super::cursor::{Cursor, Parsed};
use super::source::Line;
use crate::mir::{Block, Function, InstFlags, LiveIn, Operand, Position, Probability, Successor};
use crate::target::{LaneMask, OpcodeTrait};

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

fn is_label(cursor: &Cursor) -> bool {
    cursor.sees("bb.")
}

impl<'a> Builder<'a, '_> {
    /// Blocks are made first, because a branch may name a later one.
    pub fn declare_blocks(&mut self, lines: &[Line<'a>]) {
        for mut cursor in lines.iter().map(|&line| Cursor::new(line)).filter(is_label) {
            let block = self.function.add_block();
            let result = self.label(&mut cursor, block);
            self.report(result);
        }
    }

    pub fn read_body(&mut self, lines: &[Line<'a>]) {
        let mut open: Option<OpenBlock> = None;
        let mut has_missed_label = false;
        for mut cursor in
            lines.iter().map(|&line| Cursor::new(line)).filter(|cursor| !cursor.is_at_end())
        {
            if is_label(&cursor) {
                let next = open
                    .as_ref()
                    .map_or(self.function.entry(), |open| self.function.next_block(open.block));
                let next = next.map(|block| OpenBlock { block, successors: None, bundle: None });
                self.close(std::mem::replace(&mut open, next));
            } else if let Some(open) = &mut open {
                let result = self.block_line(&mut cursor, open);
                self.report(result);
            } else if !std::mem::replace(&mut has_missed_label, true) {
                self.diagnostics.push(*cursor.expected("a block label such as `bb.0:`"));
            }
        }
        self.close(open);
    }

    /// `%bb.3`, or `%bb.3.name`
    pub fn block_reference(&self, cursor: &mut Cursor) -> Parsed<Block> {
        let start = cursor.offset();
        if !cursor.eat("%bb.") {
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
        cursor.expect("bb.")?;
        let number = cursor.number()?;
        let data = &mut self.function[block];
        if cursor.eat(".") {
            data.name = cursor.balanced(|rest| rest.starts_with([':', ' ', '(']))?.into();
        }
        (data.written_number, data.origin) = (number, Some(cursor.span_from(start)));
        if self.blocks.insert(number, block).is_some() {
            return Err(Box::new(
                Diagnostic::error(format!("there is already a `bb.{number}`")).at(data.origin),
            ));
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

    fn block_line(&mut self, cursor: &mut Cursor<'a>, open: &mut OpenBlock) -> Parsed<()> {
        if cursor.sees("successors") && cursor.eat_word("successors") {
            let successors = open.successors.get_or_insert_default();
            return list(cursor, |cursor| {
                self.successor(cursor).map(|successor| successors.push(successor))
            });
        }
        if cursor.sees("liveins") && cursor.eat_word("liveins") {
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
                open.bundle.take().ok_or_else(stray)?;
                continue;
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
        let start = cursor.offset();
        if !cursor.eat("$") {
            return Err(cursor.expected("a physical register"));
        }
        let reg = self.phys_reg(cursor.undotted_word(), cursor.span_from(start))?;
        let lanes = if cursor.eat(":") { LaneMask(cursor.number()?) } else { LaneMask::ALL };
        self.function[block].live_ins.push(LiveIn { reg, lanes });
        Ok(())
    }

    fn close(&mut self, open: Option<OpenBlock>) {
        let Some(OpenBlock { block, successors, bundle }) = open else { return };
        if bundle.is_some() {
            self.diagnostics.push(Diagnostic::error("this bundle has no `}`").at(bundle));
        }
        let successors = successors.unwrap_or_else(|| {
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

/// The blocks that instructions name, and the next one unless the last instruction is a barrier.
pub fn inferred_successors(function: &Function, block: Block) -> Vec<Block> {
    let branches = function.bundles(block).filter(|&inst| !function[inst].is_phi());
    let named = branches.flat_map(|inst| function[inst].operands.iter().filter_map(Operand::block));
    let last = function.bundles_backward(block).find(|&inst| !function[inst].is_debug());
    let falls_through = last.is_none_or(|last| !function.bundle_is(last, OpcodeTrait::Barrier));
    let mut seen = rustc_hash::FxHashSet::default();
    named
        .chain(function.next_block(block).filter(|_| falls_through))
        .filter(|&block| seen.insert(block))
        .collect()
}
