//! Names for the cell of an operand.

use lanescope_protocol::check::{MarkedLane, Side};

use super::Reporter;
use crate::check::cells::{Cell, WORD_BITS};
use crate::mir::{Reg, RegOperand};
use crate::targets::{LaneLayout, LaneMask, PhysReg, SubIndex};
use crate::text::print;

impl Reporter<'_, '_> {
    /// The smallest part, down to a word, that holds the cell at `position` of the operand.
    pub(super) fn lane(&mut self, side: Side, operand: RegOperand, position: usize) -> MarkedLane {
        let (function, bits) = (self.function(side), self.cells.bits);
        let target = function.target();
        let member = match operand.reg {
            Reg::Virt(reg) => function[reg]
                .class
                .and_then(|class| self.cells.part(class, operand.sub))
                .map(|part| part.member),
            other => other.phys(),
        };
        let (index, part, position) = match member {
            Some(member) => self.smallest_part(member, position),
            None => (SubIndex::WHOLE, None, position),
        };
        let sub = if operand.sub.is_whole() { index } else { target.compose(operand.sub, index) };
        let named = match part.filter(|_| operand.reg.phys().is_some()) {
            Some(part) => RegOperand::read(part),
            None => operand.part(if sub.is_whole() { operand.sub } else { sub }),
        };
        let text = print::operand_text(function, &named);
        let first = position as u32 * bits;
        let last = (first + 1).next_multiple_of(WORD_BITS) - 1;
        let name = match first {
            0 => format!("`{text}`"),
            _ => format!("bits {first}..{last} of `{text}`"),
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

    /// "`$vgpr3`", "bits 32..63 of `$rsi`"
    pub(super) fn physical_name(&mut self, cell: Cell) -> String {
        let Some(owner) = self.cells.owner(cell) else { return "a register".into() };
        let position = self.cells.of_register(owner).iter().position(|&other| other == cell);
        self.lane(Side::Before, RegOperand::read(owner), position.unwrap_or(0)).name
    }

    /// The part's index and register, and the cell's position in it.
    fn smallest_part(
        &mut self,
        whole: PhysReg,
        position: usize,
    ) -> (SubIndex, Option<PhysReg>, usize) {
        let target = self.cells.subtarget.target;
        let cells = self.cells.of_register(whole);
        let mut best = (cells.len(), (SubIndex::WHOLE, Some(whole), position));
        for (index, part) in target.sub_regs(whole).filter(|it| !target.is_artificial_reg(it.1)) {
            if self.cells.register_bits(part) < WORD_BITS {
                continue;
            }
            let inner = self.cells.of_register(part);
            if let Some(found) = inner.iter().position(|cell| Some(cell) == cells.get(position))
                && inner.len() < best.0
            {
                best = (inner.len(), (index, Some(part), found));
            }
        }
        best.1
    }
}
