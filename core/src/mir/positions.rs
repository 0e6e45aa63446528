//! Finding and changing single operands. A PHI can have thousands, so a wide instruction has an
//! index, and the cost does not grow with its width.

use std::collections::BTreeSet;

use super::vreg::mention;
use super::{Block, Function, Inst, Operand, RegOperand, VReg};

/// An instruction with more operands than this has an index.
const MANY_OPERANDS: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Name {
    Reg(VReg),
    Block(Block),
}

/// What each operand names, with its position.
pub(super) type OperandIndex = BTreeSet<(Name, usize)>;

fn name(operand: &Operand) -> Option<Name> {
    match operand {
        Operand::Reg(operand) => operand.reg.virt().map(Name::Reg),
        _ => operand.block().map(Name::Block),
    }
}

impl Function {
    /// The operands of `inst` that name `reg`, each with its position.
    #[inline]
    pub fn operands_naming(
        &self,
        inst: Inst,
        reg: VReg,
    ) -> impl Iterator<Item = (usize, &RegOperand)> {
        let instruction = &self[inst];
        self.positions(inst, Name::Reg(reg))
            .filter_map(|position| Some((position, instruction.reg(position)?)))
    }

    /// What a PHI reads when it is reached from `from`, each with its position.
    pub fn phi_inputs_from(
        &self,
        phi: Inst,
        from: Block,
    ) -> impl Iterator<Item = (usize, &RegOperand)> {
        let values = self.positions(phi, Name::Block(from)).filter_map(|at| at.checked_sub(1));
        values.filter_map(move |position| Some((position, self[phi].reg(position)?)))
    }

    pub fn set_operand(&mut self, inst: Inst, position: usize, operand: impl Into<Operand>) {
        let operand = operand.into();
        let (new_name, new) = (name(&operand), operand.reg().and_then(mention));
        let replaced =
            std::mem::replace(&mut self.nodes[inst].instruction.operands[position], operand);
        if let Some(index) = self.operand_indexes.get_mut(&inst) {
            name(&replaced).map(|name| index.remove(&(name, position)));
            index.extend(new_name.map(|name| (name, position)));
        }
        let old = replaced.reg().and_then(mention);
        if old != new {
            let is_alone = |&(reg, is_def): &(VReg, bool)| {
                let mut named = self.operands_naming(inst, reg);
                !named.any(|(other, operand)| other != position && operand.is_def() == is_def)
            };
            let (lost, gained) = (old.filter(is_alone), new.filter(is_alone));
            self.update_references(inst, lost.as_slice(), gained.as_slice());
        }
    }

    pub fn push_operand(&mut self, inst: Inst, operand: impl Into<Operand>) {
        let position = self[inst].operands.len();
        self.nodes[inst].instruction.operands.push(Operand::Imm(0));
        if position == MANY_OPERANDS {
            self.index_operands(inst);
        }
        self.set_operand(inst, position, operand);
    }

    /// Changes each operand of `inst` that names `reg`.
    pub fn edit_operands(
        &mut self,
        inst: Inst,
        reg: VReg,
        change: impl Fn(RegOperand) -> RegOperand,
    ) {
        let mut next = 0;
        while let Some(position) = self.position_from(inst, Name::Reg(reg), next) {
            if let Some(&old) = self[inst].reg(position) {
                self.set_operand(inst, position, change(old));
            }
            next = position + 1;
        }
    }

    /// Call when any of the operands may have changed.
    pub(super) fn index_operands(&mut self, inst: Inst) {
        let operands = &self.nodes[inst].instruction.operands;
        if operands.len() > MANY_OPERANDS {
            let entry = |(position, operand)| Some((name(operand)?, position));
            let mut index = OperandIndex::new();
            index.extend(operands.iter().enumerate().filter_map(entry));
            self.operand_indexes.insert(inst, index);
        } else if !self.operand_indexes.is_empty() {
            self.operand_indexes.remove(&inst);
        }
    }

    #[inline]
    fn positions(&self, inst: Inst, wanted: Name) -> impl Iterator<Item = usize> {
        let mut next = 0;
        std::iter::from_fn(move || {
            self.position_from(inst, wanted, next).inspect(|at| next = at + 1)
        })
    }

    #[inline]
    fn position_from(&self, inst: Inst, wanted: Name, least: usize) -> Option<usize> {
        let operands = &self[inst].operands;
        if operands.len() > MANY_OPERANDS {
            return self.indexed_position(inst, wanted, least);
        }
        let is_wanted = |operand: &Operand| match wanted {
            Name::Reg(reg) => matches!(operand, Operand::Reg(it) if it.reg == reg.into()),
            Name::Block(block) => operand.block() == Some(block),
        };
        Some(least + operands[least..].iter().position(is_wanted)?)
    }

    #[cold]
    fn indexed_position(&self, inst: Inst, wanted: Name, least: usize) -> Option<usize> {
        let &(found, position) = self.operand_indexes[&inst].range((wanted, least)..).next()?;
        (found == wanted).then_some(position)
    }
}
