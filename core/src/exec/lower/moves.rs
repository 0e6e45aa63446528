//! `COPY`, `PHI`, `REG_SEQUENCE` and the other opcodes that only move bits.

use super::Lowering;
use super::defs::Write;
use super::operands::read_spans;
use crate::exec::program::Cause;
use crate::exec::storage::{Location, width};
use crate::meaning::{Arena, Value, sub_register, undefined, zero_or_undefined};
use crate::mir::{Inst, Instruction, Operand, RegFlags, RegOperand};
use crate::targets::{Opcode, SubIndex};
use crate::text::print;

pub fn is_move(instruction: &Instruction) -> bool {
    use Opcode as Op;
    [
        Op::COPY,
        Op::KILL,
        Op::IMPLICIT_DEF,
        Op::INIT_UNDEF,
        Op::REG_SEQUENCE,
        Op::INSERT_SUBREG,
        Op::EXTRACT_SUBREG,
        Op::SUBREG_TO_REG,
        Op::INPUT,
    ]
    .contains(&instruction.opcode)
}

/// Of a general or floating-point register that a copy takes whole.
const WIDEST_SCALAR_BITS: u32 = 64;

impl Lowering<'_, '_> {
    pub(super) fn move_bits(&self, inst: Inst) {
        let instruction = &self.function[inst];
        let Some(def) = instruction.reg(0).filter(|def| def.is_def()) else { return };
        if self.move_bits_to(inst, def).is_none() {
            Arena::spoil(1);
        }
    }

    /// Absent if the operands are malformed.
    fn move_bits_to(&self, inst: Inst, def: &RegOperand) -> Option<()> {
        let instruction = &self.function[inst];
        match instruction.opcode {
            // A physical `KILL` does nothing, so its defs have the bits that they had.
            Opcode::KILL if def.reg.phys().is_some() => self.define(inst, Vec::new(), None),
            Opcode::COPY | Opcode::KILL => {
                self.copy(inst, def, instruction.reg(1).map(|it| (1, *it)))
            }
            Opcode::EXTRACT_SUBREG => {
                let (whole, index) = instruction.reg(1).zip(self.index_at(instruction, 2))?;
                let part = sub_register(self.function.target(), *whole, index)?;
                self.copy(inst, def, Some((1, part)));
            }
            Opcode::REG_SEQUENCE | Opcode::INSERT_SUBREG => self.assemble(inst, def)?,
            Opcode::SUBREG_TO_REG => self.claim(inst, def)?,
            Opcode::INPUT => {
                let Operand::Symbol(name) = instruction.operands.get(1)? else { return None };
                self.input(inst, def, name.text.trim_matches(['&', '"']));
            }
            Opcode::IMPLICIT_DEF if self.shared.options.implicit_def_is_value => {
                self.input(inst, def, &self.implicit_def_name(def));
            }
            _ => self.undefine(inst),
        }
        Some(())
    }

    /// A `COPY`, or a PHI on one edge. The source comes with its position.
    pub(super) fn copy(&self, inst: Inst, def: &RegOperand, source: Option<(usize, RegOperand)>) {
        let to = self.locate(def);
        let Some((position, source)) = source.filter(|_| to.bits() > 0) else {
            return self.undefine(inst);
        };
        if self.is_misfit(&source, def) {
            return self.forget(to.with_above(), Cause::Misfit(inst, position as u32));
        }
        // A copy may become a move that clears the bits above, so those are kept only on request.
        let instruction = &self.function[inst];
        let reads_above = |it: &RegOperand| {
            it.is_implicit()
                && self
                    .locate(it)
                    .spans
                    .iter()
                    .any(|span| to.above.iter().any(|above| above.overlaps(*span)))
        };
        let keeps_above = (def.sub.is_part() && !def.is_undef())
            || (!instruction.is_phi() && instruction.uses().any(reads_above));
        let value = self.moved(&source, &to);
        let flipped = self.flipped_bits_of(&source);
        let value = flipped
            .map_or(value, |it| value ^ it.low(it.bits().min(value.bits())).zext(value.bits()));
        let write = match keeps_above {
            true => Write { offset: Some(0), ..Write::whole(*def, value.low(to.bits())) },
            false => Write::whole(*def, value),
        };
        self.define(inst, vec![Write { is_masked: !instruction.is_phi(), ..write }], None);
    }

    /// What `to` and the bits above it get from `source`. Whether a copy is deleted or becomes a
    /// move that clears those bits, they are zero if the source's are.
    pub(super) fn moved(&self, source: &RegOperand, to: &Location) -> Value {
        let (isa, target) = (self.function.isa(), self.function.target());
        let (from, above) = (self.locate(source), width(&to.above));
        if self.convention.copies_whole_register {
            // That does not go for the vector register around a floating-point one.
            let bits = (to.bits() + above).min(to.bits().max(WIDEST_SCALAR_BITS));
            return self.read_operand(source, 0, bits).any_ext(to.bits() + above);
        }
        let bits = if from.spans.is_empty() { to.bits() } else { to.bits().min(from.bits()) };
        let value = self.read_operand(source, 0, bits).any_ext(to.bits());
        let is_clearable =
            to.member.is_some_and(|it| isa.zero_extended_register(target, it).is_some());
        if above == 0 || !is_clearable {
            return value;
        }
        value.concat(zero_or_undefined(self.read_operand(source, to.bits(), above)))
    }

    /// Whether a sub-register index is missing, as in `%1:vgpr_32 = COPY %0:vreg_64`.
    fn is_misfit(&self, source: &RegOperand, def: &RegOperand) -> bool {
        let target = self.function.target();
        let (from, to) = (self.locate(source), self.locate(def));
        if source.reg.virt().and(def.reg.virt()).is_none() || from.bits() == to.bits() {
            return false;
        }
        let is_narrowing = to.bits() < from.bits();
        let (narrow, wide) = if is_narrowing { (&to, &from) } else { (&from, &to) };
        let Some((narrow_member, wide_member)) = narrow.member.zip(wide.member) else {
            return false;
        };
        let mut storage = self.storage.borrow_mut();
        let bits = storage.file.bits(narrow_member);
        let mut parts = target
            .sub_regs(wide_member)
            .map(|sub| sub.1)
            .filter(|&it| !target.is_artificial_reg(it));
        let Some(part) = parts.find(|&part| storage.file.bits(part) == bits) else { return false };
        let is_tuple = storage.file.wider(part).is_none();
        let is_alike = |class| {
            target.class_contains(class, part) && target.class_contains(class, narrow_member)
        };
        (is_tuple || (is_narrowing && !self.convention.copies_whole_register))
            && target.classes().any(is_alike)
    }

    /// `REG_SEQUENCE` and `INSERT_SUBREG`.
    fn assemble(&self, inst: Inst, def: &RegOperand) -> Option<()> {
        let (function, instruction) = (self.function, &self.function[inst]);
        let whole = self.try_locate(def).filter(|it| it.bits() > 0)?;
        let base = instruction.reg(1).filter(|_| instruction.opcode == Opcode::INSERT_SUBREG);
        let is_blank = base.is_none_or(|base| {
            let made = base.reg.virt().and_then(|reg| function.only_def(reg));
            base.is_undef() || made.is_some_and(|it| function[it].opcode == Opcode::IMPLICIT_DEF)
        });
        let value = base.map_or_else(|| undefined(whole.bits()), |base| self.moved(base, &whole));
        let mut writes = vec![Write::whole(*def, value)];
        let mut misfits = Vec::new();
        for position in
            (1 + usize::from(base.is_some())..instruction.explicit_operands().len()).step_by(2)
        {
            let part =
                sub_register(function.target(), *def, self.index_at(instruction, position + 1)?)?;
            let (source, to) = (instruction.reg(position)?, self.try_locate(&part)?);
            if self.is_misfit(source, &part) {
                misfits.push((to.spans.clone(), Cause::Misfit(inst, position as u32)));
            }
            let value = self.moved(source, &to);
            let brings_above = is_blank && self.convention.copies_whole_register;
            let value = if brings_above { value } else { value.low(to.bits()) };
            writes
                .push(Write { offset: Some(0), ..Write::whole(part.with(RegFlags::UNDEF), value) });
        }
        self.define(inst, writes, None);
        misfits.into_iter().for_each(|(spans, cause)| self.forget(spans, cause));
        Some(())
    }

    /// `SUBREG_TO_REG`: the other bits are zero as far as the source's def really clears them.
    /// Later versions of LLVM leave out its immediate.
    fn claim(&self, inst: Inst, def: &RegOperand) -> Option<()> {
        let instruction = &self.function[inst];
        let last = instruction.explicit_operands().len().checked_sub(1)?;
        let source = instruction.reg(last.checked_sub(1)?)?;
        let part = sub_register(self.function.target(), *def, self.index_at(instruction, last)?)?;
        let (whole, to) = (self.try_locate(def)?, self.try_locate(&part)?);
        let value = self.moved(source, &to);
        let writes = vec![
            Write::whole(*def, undefined(whole.bits())),
            Write { offset: Some(0), ..Write::whole(part.without(RegFlags::UNDEF), value) },
        ];
        self.define(inst, writes, None);
        Some(())
    }

    /// An `implicit-def` of a wider register keeps the lanes that the instruction also reads.
    fn undefine(&self, inst: Inst) {
        let instruction = &self.function[inst];
        let uses = instruction.uses().filter(|it| it.is_implicit());
        let kept: Vec<_> = uses.flat_map(|it| self.locate(it).spans).collect();
        self.define(inst, Vec::new(), None);
        for def in instruction.defs() {
            let location = self.locate(def);
            let spans = if def.sub.is_whole() && def.reg.virt().is_some() {
                location.with_above()
            } else {
                location.spans
            };
            let kept = if def.is_implicit() { &kept[..] } else { &[] };
            self.forget(spans.iter().flat_map(|span| span.without(kept)), Cause::NotKept(inst));
        }
    }

    fn input(&self, inst: Inst, def: &RegOperand, name: &str) {
        let to = self.locate(def);
        let from = self.storage.borrow_mut().input(name, to.bits(), to.is_per_thread);
        self.define(inst, vec![Write::whole(*def, read_spans(&[from], to.bits()))], None);
    }

    /// The two sides' are paired by their order if there are as many, and otherwise by their registers.
    fn implicit_def_name(&self, def: &RegOperand) -> String {
        self.implicit_defs.update(|count| count + 1);
        match self.shared.has_same_implicit_defs {
            true => format!("IMPLICIT_DEF {}", self.implicit_defs.get()),
            false => format!("IMPLICIT_DEF {}", print::operand_text(self.function, def)),
        }
    }

    fn index_at(&self, instruction: &Instruction, position: usize) -> Option<SubIndex> {
        let numbered = || self.function.target().sub_index_numbered(instruction.imm(position)?);
        instruction.sub_index(position).or_else(numbered)
    }
}
