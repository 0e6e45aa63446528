//! What each kind of instruction does to cells.

use lanescope_protocol::check::Side;

use super::Lowering;
use super::control::is_decision;
use super::defs::Given;
use super::inputs::Sources;
use super::locations::Location;
use crate::check::cells::Cell;
use crate::check::program::{Cause, Effect, Parameter, Source, Write};
use crate::isa::branches;
use crate::isa::spills::{Direction, SlotAccess};
use crate::isa::values::{self, Meaning, MemoryUse, SlotPart, Value};
use crate::mir::{Inst, InstFlags, Instruction, MemOperand, Operand, RegFlags, RegOperand};
use crate::targets::{Opcode, OpcodeTrait, SubIndex};
use crate::text::print;

impl Lowering<'_, '_> {
    pub(super) fn bundle(&mut self, head: Inst) {
        for inst in self.function.bundle(head) {
            let instruction = &self.function[inst];
            let is_marker = matches!(
                instruction.opcode,
                Opcode::BUNDLE
                    | Opcode::LIFETIME_START
                    | Opcode::LIFETIME_END
                    | Opcode::JUMP_TABLE_DEBUG_INFO
            );
            if !is_marker && !instruction.has_no_slot() && !instruction.marks_position() {
                self.instruction(inst);
                self.kill_uses(inst);
            }
        }
    }

    fn instruction(&mut self, inst: Inst) {
        let instruction = &self.function[inst];
        let is_opaque = instruction.flags.contains(InstFlags::OPAQUE);
        let is_physical = instruction.reg(0).is_some_and(|def| def.reg.phys().is_some());
        match instruction.opcode {
            // Later versions of LLVM leave out its immediate.
            Opcode::SUBREG_TO_REG => self.claim(inst),
            _ if is_opaque => self.compute(inst),
            Opcode::COPY => self.copy(inst, instruction.reg(1)),
            Opcode::KILL if is_physical => self.keep_defs(inst),
            Opcode::KILL => self.copy(inst, instruction.reg(1)),
            Opcode::IMPLICIT_DEF if self.shared.options.implicit_def_is_value => self.invent(inst),
            Opcode::IMPLICIT_DEF | Opcode::INIT_UNDEF => self.define(inst, &[], None),
            Opcode::REG_SEQUENCE | Opcode::INSERT_SUBREG => self.assemble(inst),
            Opcode::EXTRACT_SUBREG => {
                let part = instruction.reg(1).zip(self.index_at(instruction, 2));
                let compose = |whole: &RegOperand, index| match whole.sub {
                    outer if outer.is_whole() => whole.part(index),
                    outer => whole.part(self.function.target().compose(outer, index)),
                };
                self.copy(inst, part.map(|(whole, index)| compose(whole, index)).as_ref());
            }
            _ if self
                .function
                .isa()
                .is_unconditional_branch(self.function.target(), instruction)
                || self.skipped.contains(&inst) => {}
            _ => match self.spill_access(instruction) {
                Some(access) => self.spill(inst, &access),
                None => self.compute(inst),
            },
        }
    }

    /// A `COPY`, or a PHI on one edge.
    pub(super) fn copy(&mut self, inst: Inst, source: Option<&RegOperand>) {
        let Some(def) = self.function[inst].reg(0).filter(|def| def.is_def()) else { return };
        let given = source.zip(self.locate(def)).map(|(source, to)| self.moved(inst, source, &to));
        self.define(inst, given.map(|given| (0, given)).as_slice(), None);
    }

    /// What `to` gets from `source` in an instruction that only moves bits.
    fn moved(&mut self, inst: Inst, source: &RegOperand, to: &Location) -> Given {
        let from = self.locate(source).unwrap_or_default();
        let mut sources = self.read(inst, source);
        let is_virtual = self.function[inst].regs().take(2).all(|it| it.reg.virt().is_some());
        if let Some(widths) = self.width(&from).zip(self.width(to))
            && is_virtual
            && widths.0 != widths.1
            && from.cells.len() != to.cells.len()
        {
            // Some targets do copy between widths, as between a flag and a register.
            if self.side == Side::Before {
                self.vocabulary.resizings.insert(widths);
            } else if !self.vocabulary.resizings.contains(&widths) && !self.is_widened(&from, to) {
                let mut operands = self.function[inst].regs_with_positions();
                let own = operands.find(|operand| std::ptr::eq(operand.1, source));
                let misfit = Source::Misfit(own.map_or(1, |operand| operand.0 as u32));
                sources = to.cells.iter().map(|_| misfit).collect();
            }
        }
        if !self.function[inst].is_phi() && self.is_per_thread(&from) {
            self.mask(inst, &mut sources);
        }
        Given {
            sources,
            source_above: if source.is_undef() { Default::default() } else { from.above },
        }
    }

    /// Whether one side is a vector register that may stand for a scalar in its low bits, as an
    /// `$xmm` does.
    fn is_widened(&self, from: &Location, to: &Location) -> bool {
        let wider = if from.cells.len() > to.cells.len() { from } else { to };
        wider.member.is_some_and(|member| self.cells.is_undivided(member))
    }

    pub(super) fn is_per_thread(&self, location: &Location) -> bool {
        self.shared.threads.is_some()
            && location.member.is_some_and(|reg| {
                self.function.isa().is_divergent_register(self.function.target(), reg)
            })
    }

    pub(super) fn mask(&self, inst: Inst, sources: &mut Sources) {
        if self.function.isa().is_whole_wave_opcode(self.function[inst].opcode) {
            return;
        }
        for source in sources {
            if let Source::Cell(cell) = *source {
                *source = Source::Masked(cell, inst);
            }
        }
    }

    /// `REG_SEQUENCE` and `INSERT_SUBREG`.
    fn assemble(&mut self, inst: Inst) {
        let instruction = &self.function[inst];
        let Some((def, whole)) = instruction.reg(0).and_then(|it| Some((it, self.locate(it)?)))
        else {
            return self.malformed = Some(inst);
        };
        let has_base = instruction.opcode == Opcode::INSERT_SUBREG;
        let base = instruction.reg(1).filter(|_| has_base);
        let Given { mut sources, source_above } =
            base.map(|base| self.moved(inst, base, &whole)).unwrap_or_default();
        sources.resize(whole.cells.len(), Source::Undefined);
        for position in
            (1 + usize::from(has_base)..instruction.explicit_operands().len()).step_by(2)
        {
            let index = self.index_at(instruction, position + 1);
            match instruction.reg(position).zip(index.and_then(|it| self.locate_part(def, it))) {
                Some((source, part)) => {
                    let given = self.moved(inst, source, &part).sources;
                    place(&mut sources, &whole, &part.cells, given);
                }
                None => self.malformed = Some(inst),
            }
        }
        self.define(inst, &[(0, Given { sources, source_above })], None);
    }

    /// `SUBREG_TO_REG`: the other bits are zero as far as the source's def really clears them.
    fn claim(&mut self, inst: Inst) {
        let instruction = &self.function[inst];
        let last = instruction.explicit_operands().len().saturating_sub(1);
        let operands = (|| {
            let (def, source) = (instruction.reg(0)?, instruction.reg(last.checked_sub(1)?)?);
            let part = self.locate_part(def, self.index_at(instruction, last)?)?;
            Some((self.locate(def)?, part, source))
        })();
        let Some((whole, part, source)) = operands else { return self.malformed = Some(inst) };
        let Given { sources: low, source_above } = self.moved(inst, source, &part);
        let mut sources: Sources = whole.cells.iter().map(|_| Source::Undefined).collect();
        place(&mut sources, &whole, &part.cells, low);
        let claimed = source_above.iter().chain(source_above.last().into_iter().cycle());
        place(&mut sources, &whole, &part.above, claimed.map(|&cell| Source::Claimed(cell)));
        let source_above = source_above.last().copied().into_iter().collect();
        self.define(inst, &[(0, Given { sources, source_above })], None);
    }

    fn index_at(&self, instruction: &Instruction, position: usize) -> Option<SubIndex> {
        let numbered = || self.function.target().sub_index_numbered(instruction.imm(position)?);
        instruction.sub_index(position).or_else(numbered)
    }

    /// An `IMPLICIT_DEF` as a value. The two sides' are paired by their order if there are as
    /// many, and otherwise by their registers.
    fn invent(&mut self, inst: Inst) {
        self.implicit_defs += 1;
        let identity = match self.function[inst].reg(0) {
            Some(def) if !self.shared.has_same_implicit_defs => {
                Parameter::Named(print::operand_text(self.function, def))
            }
            _ => Parameter::Fixed(Operand::Imm(self.implicit_defs)),
        };
        let operation = self.add_leaf(inst, "IMPLICIT_DEF", identity);
        self.define(inst, &[], Some(operation));
    }

    fn spill_access(&self, instruction: &Instruction) -> Option<SlotAccess> {
        let access = self.shared.spills.as_ref()?.access(instruction)?;
        self.function.stack[access.slot].is_spill_slot().then_some(access)
    }

    fn spill(&mut self, inst: Inst, access: &SlotAccess) {
        let bits = (8 * access.bytes) as u32 / access.values.len().max(1) as u32;
        let mut given = Vec::new();
        for (index, &position) in access.values.iter().enumerate() {
            let Some(operand) = self.function[inst].reg(position) else { continue };
            let location = self.locate(operand).unwrap_or_default();
            // A scalable register has more cells than its least size accounts for.
            let count = match location.member {
                Some(member) if !self.cells.is_undivided(member) => location.cells.len(),
                _ => self.cells.needed_for(bits),
            };
            let part = SlotPart { slot: access.slot, byte_offset: index as u32 * bits / 8, bits };
            let cells = self.slot_cells(part, count);
            let mut sources = match access.direction {
                Direction::Spill => self.read(inst, operand),
                Direction::Reload => cells.iter().copied().map(Source::Cell).collect(),
            };
            if self.is_per_thread(&location) {
                self.mask(inst, &mut sources);
            }
            match access.direction {
                Direction::Spill => self.fill(inst, &cells, &sources),
                Direction::Reload => given.push((position, sources.into())),
            }
        }
        self.define(inst, &given, None);
    }

    /// Any instruction of the target's own.
    fn compute(&mut self, inst: Inst) {
        let function = self.function;
        let canonical = is_decision(function, &function[inst])
            .then(|| branches::canonical(function.target(), &function[inst]).0);
        let instruction = canonical.as_ref().unwrap_or(&function[inst]);
        let Meaning { operation, values, spilled, stores } = self.meaning(inst, instruction);
        let mut given = Vec::new();
        for (position, value) in &values {
            let to =
                instruction.reg(*position).and_then(|def| self.locate(def)).unwrap_or_default();
            let mut sources = self.evaluate(inst, value, to.cells.len());
            if let Value::Register(source) = value
                && self.locate(source).is_some_and(|from| self.is_per_thread(&from))
            {
                self.mask(inst, &mut sources);
            }
            given.push((*position, sources.into()));
        }
        for store in &stores {
            self.add_operation(inst, store, Effect::Store);
        }
        let is_needed = instruction.defs().count() > values.len();
        let main = operation.and_then(|operation| {
            let effect = self.effect(instruction, operation.memory);
            (is_needed || effect.is_event()).then(|| self.add_instruction(inst, operation, effect))
        });
        if let Some((part, value)) = spilled {
            let cells = self.slot_part(part);
            let sources = self.evaluate(inst, &value, cells.len());
            self.fill(inst, &cells, &sources);
        }
        self.define(inst, &given, main);
    }

    /// The model of `instruction`, which is a form of `inst`, unless it leaves something out or
    /// cuts finer than the cells do.
    pub(super) fn meaning(&mut self, inst: Inst, instruction: &Instruction) -> Meaning {
        let meaning = values::meaning(self.function, instruction);
        let is_whole = meaning.values.is_empty() && meaning.operation.is_some();
        let loses_effects = meaning.operation.is_none()
            && (self.function.is(inst, OpcodeTrait::SideEffects)
                || self.function.is(inst, OpcodeTrait::Call));
        if meaning.cuts_only_at(self.cells.bits)
            && !loses_effects
            && (is_whole || !self.has_unexplained_inputs(inst))
        {
            meaning
        } else {
            values::plain_operation(self.function, instruction).into()
        }
    }

    fn effect(&self, instruction: &Instruction, memory: MemoryUse) -> Effect {
        use OpcodeTrait::{Call, Return, SideEffects};
        let acts = [Call, Return, SideEffects]
            .into_iter()
            .any(|it| instruction.is(self.function.target(), it));
        match memory {
            _ if is_decision(self.function, instruction) => Effect::Branch,
            _ if acts || instruction.memory.iter().any(MemOperand::is_ordered) => Effect::Ordered,
            MemoryUse::Store => Effect::Store,
            MemoryUse::Load => Effect::Load,
            MemoryUse::None => Effect::Pure,
        }
    }

    fn kill_uses(&mut self, inst: Inst) {
        let is_last = |it: &&RegOperand| it.is_killed() && !it.flags.contains(RegFlags::INTERNAL);
        let instruction = &self.function[inst];
        for reg in instruction.uses().filter(is_last).filter_map(|it| it.reg.phys()) {
            for &cell in self.cells.of_register(reg).iter() {
                if self.is_tracked(cell) {
                    self.kills.push(Write {
                        cell,
                        source: Source::Undefined,
                        cause: Cause::Killed(inst),
                    });
                }
            }
        }
    }
}

/// Puts `given` where the cells of `part` lie in `whole`.
fn place(
    sources: &mut Sources,
    whole: &Location,
    part: &[Cell],
    given: impl IntoIterator<Item = Source>,
) {
    for (cell, source) in
        part.iter().zip(given.into_iter().chain(std::iter::repeat(Source::Undefined)))
    {
        if let Some(position) = whole.cells.iter().position(|other| other == cell) {
            sources[position] = source;
        }
    }
}
