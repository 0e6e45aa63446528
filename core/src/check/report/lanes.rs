//! Names for a bit of an operand.

use lanescope_protocol::check::{MarkedLane, Side};

use super::Reporter;
use crate::meaning::{RegisterFile, Span};
use crate::mir::{Inst, Reg, RegOperand};
use crate::targets::{LaneLayout, LaneMask, PhysReg, SubIndex};
use crate::text::print;

const WORD_BITS: u32 = 32;

impl Reporter<'_> {
    /// The operand of `inst` that reads this bit of the register file, and the bit's offset in it.
    pub(super) fn operand_with(
        &self,
        side: Side,
        inst: Inst,
        bit: u32,
    ) -> Option<(RegOperand, u32)> {
        let offset = |operand: &RegOperand| {
            offset_of(&self.lowered.locate(side as usize, operand)?.spans, bit)
        };
        let instruction = &self.function(side)[inst];
        instruction.uses().chain(instruction.defs()).find_map(|it| Some((*it, offset(it)?)))
    }

    /// The smallest sub-register, down to a word, that holds the operand's bit at `offset`.
    pub(super) fn lane(&self, side: Side, operand: RegOperand, offset: u32) -> MarkedLane {
        let (function, target) = (self.function(side), self.function(side).target());
        let member = self
            .lowered
            .locate(side as usize, &operand)
            .and_then(|it| it.member)
            .or(operand.reg.phys());
        let (index, part, offset) = match member {
            Some(member) => self.smallest_part(member, offset),
            None => (SubIndex::WHOLE, None, offset),
        };
        let sub = if operand.sub.is_whole() { index } else { target.compose(operand.sub, index) };
        let named = match part.filter(|_| operand.reg.phys().is_some()) {
            Some(part) => RegOperand::read(part),
            None => operand.part(if sub.is_whole() { operand.sub } else { sub }),
        };
        let text = print::operand_text(function, &named);
        let name = match offset - offset % WORD_BITS {
            0 => format!("`{text}`"),
            first => format!("bits {first}..{} of `{text}`", first + WORD_BITS - 1),
        };
        MarkedLane { name, ..self.whole_operand(side, operand.part(sub)) }
    }

    /// Every lane that the operand names.
    pub(super) fn whole_operand(&self, side: Side, operand: RegOperand) -> MarkedLane {
        let function = self.function(side);
        let class = match operand.reg {
            Reg::Virt(reg) => function[reg].class,
            other => other.phys().and_then(|reg| function.target().minimal_class(reg)),
        };
        let layout = class.map(|class| LaneLayout::new(&function.subtarget, class));
        MarkedLane {
            register: print::register_name(function, operand.reg),
            mask: layout.map_or(LaneMask(1), |layout| layout.lanes(operand.sub)).to_string(),
            name: format!("`{}`", print::operand_text(function, &operand)),
        }
    }

    /// Of a bit that has a value at entry: "`$vgpr3`", "bits 32..63 of `$rsi`".
    pub(super) fn incoming_name(&self, bit: u32) -> Option<String> {
        let storage = &self.lowered.storage;
        if let Some((name, _)) =
            storage.inputs.iter().find(|it| it.1.overlaps(Span { start: bit, bits: 1 }))
        {
            return Some(format!("`{name}`"));
        }
        let (reg, span) = storage.file.root_at(bit)?;
        let named = storage
            .named
            .iter()
            .filter_map(|&it| Some((it, offset_of(&storage.file.known_spans(it), bit)?)));
        let (reg, offset) = named.min_by_key(|it| it.1).unwrap_or((reg, bit - span.start));
        Some(self.lane(Side::Before, RegOperand::read(reg), offset).name)
    }

    /// The sub-register's index and register, and the bit's offset in it. Of two that are as
    /// small, the one with the shorter index is the one that people name.
    fn smallest_part(&self, whole: PhysReg, offset: u32) -> (SubIndex, Option<PhysReg>, u32) {
        let subtarget = &self.function(Side::Before).subtarget;
        let (target, mut file) = (
            subtarget.target,
            RegisterFile::new(subtarget.clone(), self.lowered.storage.convention.scale),
        );
        let bit = crate::meaning::cut(&file.spans(whole), offset, 1).first().map(|span| span.start);
        let parts = target
            .sub_regs(whole)
            .filter(|it| !target.is_artificial_reg(it.1))
            .chain([(SubIndex::WHOLE, whole)]);
        // `$eax` is no lane of `$rax`, and `ssub` none of a vector: they have no sibling.
        let parts = parts.filter_map(|(index, part)| {
            let is_lane =
                index.is_whole() || (file.bits(part) >= WORD_BITS && file.wider(part).is_none());
            let found = offset_of(&file.spans(part), bit?).filter(|_| is_lane)?;
            Some((
                (file.bits(part), target.sub_index_name(index).len()),
                (index, Some(part), found),
            ))
        });
        parts.min_by_key(|it| it.0).map_or((SubIndex::WHOLE, Some(whole), offset), |it| it.1)
    }
}

fn offset_of(spans: &[Span], bit: u32) -> Option<u32> {
    let position = spans.iter().position(|span| span.overlaps(Span { start: bit, bits: 1 }))?;
    Some(crate::exec::storage::width(&spans[..position]) + bit - spans[position].start)
}
