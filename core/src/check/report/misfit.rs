//! A copy or a PHI whose operand no longer has the width of what it writes.

use cranelift_entity::EntityRef;
use lanescope_protocol::check::{Role, Side};

use super::Reporter;
use super::difference::SIDES;
use super::trail::Trail;
use crate::check::program::{Source, Write};
use crate::check::rules::Rules;
use crate::mir::{Inst, RegOperand};
use crate::text::print;

impl Reporter<'_, '_> {
    /// Blames the operand itself, and not what reads the result. Returns whether the trail has one.
    pub(super) fn misfit(&mut self, rules: &Rules, trail: &Trail) -> bool {
        let [before, after] =
            SIDES.map(|side| trail.writes(rules, &self.programs[side as usize], side));
        let function = self.function(Side::After);
        let Some(&Write { source: Source::Misfit(position), cause, .. }) = after.last() else {
            return false;
        };
        let operand = cause.inst().and_then(|inst| function[inst].reg(position as usize));
        let Some((inst, &operand)) = cause.inst().zip(operand) else { return false };

        let lane = self.whole_operand(Side::After, operand);
        let from = function[inst].phi_inputs().find(|input| input.0 == position as usize);
        let from = from.filter(|_| function[inst].is_phi());
        let from = from.map(|input| format!(" from {}", print::block_name(function, input.2)));
        self.say(format!(
            "{} reads {}{}, which has another width than what it writes.",
            self.name(Side::After, inst),
            lane.name,
            from.unwrap_or_default()
        ));
        let (register, label) =
            (lane.register.clone(), format!("reads {}, of another width", lane.name));
        self.mark(Side::After, Role::Reader, inst, &label, Some(lane));

        if let Some((inst, operand)) = before.iter().find_map(|it| self.moved_from(it, &register)) {
            let lane = self.whole_operand(Side::Before, operand);
            self.say(format!(
                "On this path, {} read {}.",
                self.name(Side::Before, inst),
                lane.name
            ));
            self.mark(Side::Before, Role::Reader, inst, &format!("read {}", lane.name), Some(lane));
        }
        true
    }

    /// The operand that a write of *before* took its cell from, if it is of the register so named.
    fn moved_from(&mut self, write: &Write, register: &str) -> Option<(Inst, RegOperand)> {
        let program = &self.programs[Side::Before as usize];
        let (function, inst, cell) = (program.function, write.cause.inst()?, write.source.cell()?);
        let mut named =
            function[inst].uses().filter(|it| print::register_name(function, it.reg) == register);
        let operand = named.find_map(|&operand| {
            let reg = operand.reg.virt()?;
            let position = cell.index().checked_sub(program.first_cells[reg]?.index())?;
            let part = self.cells.part(function[reg].class?, operand.sub)?;
            part.positions.contains(&position).then_some(operand)
        })?;
        Some((inst, operand))
    }
}
