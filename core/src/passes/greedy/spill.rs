//! Spilling: the value lives in a stack slot, or is rematerialised, and is in a register only
//! around its instructions.
//!
//! In LLVM: `InlineSpiller`.

use super::runs::Run;
use super::{Allocator, Stage};
use crate::analysis::remat::is_trivially_rematerializable;
use crate::isa::spills::{self, Direction};
use crate::mir::{Inst, Instruction, Position, Reg, RegFlags, RegOperand, StackSlot, VReg};
use crate::passes::Note;
use crate::targets::{Opcode, OpcodeTrait, RegClass};

/// Where a spilled value comes from.
#[derive(Clone, Copy)]
enum Source {
    Slot(StackSlot),
    Def(Inst),
}

impl Allocator<'_, '_> {
    pub(super) fn spill(&mut self, reg: VReg, class: RegClass) -> Result<(), Note> {
        let (source, class, mut obsolete) = match self.rematerializable_def(reg) {
            Some(def) => (Source::Def(def), class, vec![def]),
            None => {
                let (slot, class) = self.slot_for(reg, class)?;
                let own =
                    self.function().references(reg).filter(|&it| self.accesses_slot_of(reg, it));
                (Source::Slot(slot), class, own.collect())
            }
        };
        obsolete.sort();
        let runs = self.runs(reg, class, &obsolete);
        self.describe_spill(reg, source);
        // Slots may change with the first insertion, so whatever asks about them comes first.
        let remats: Vec<_> = runs.iter().map(|run| self.remat_for(run, source)).collect();
        let (mut pieces, mut touched) = (Vec::new(), Vec::new());
        for (run, remat) in runs.iter().zip(remats) {
            if let Source::Slot(slot) = source
                && self.fold(reg, class, run, slot, &mut touched)
            {
                continue;
            }
            let stage = if run.accesses.len() == 1 { Stage::Done } else { Stage::Spill };
            let piece = self.add_piece(reg, class, stage);
            self.rename_run(reg, piece, run);
            match (source, remat) {
                (Source::Slot(slot), _) => self.add_slot_accesses(piece, class, run, slot),
                (_, Some(mut remat)) => {
                    remat.operands_of_mut(reg).for_each(|def| def.reg = piece.into());
                    self.editor.insert(self.place_before(run), remat);
                }
                _ => {}
            }
            pieces.push(piece);
        }
        obsolete.into_iter().for_each(|inst| self.editor.remove(inst));
        for debug in self.function().users_and_debug_users(reg).to_vec() {
            self.editor.edit(debug, |instruction| {
                instruction.operands_of_mut(reg).for_each(|it| *it = RegOperand::read(Reg::None));
            });
        }
        self.refresh(&touched);
        for piece in pieces {
            for part in self.components(piece) {
                self.editor.flag_defs(part);
                self.enqueue(part);
            }
        }
        Ok(())
    }

    /// The only def of `reg`, if running it again anywhere gives the same value.
    pub(super) fn rematerializable_def(&self, reg: VReg) -> Option<Inst> {
        let function = self.function();
        function
            .only_def(reg)
            .filter(|&def| is_trivially_rematerializable(function, &self.constants, def))
    }

    /// The slot of the original register, and the class in which `reg` can go there.
    fn slot_for(&mut self, reg: VReg, class: RegClass) -> Result<(StackSlot, RegClass), Note> {
        let Some(class) = spills::spillable_class(&self.function().subtarget, class) else {
            return Err(self.out_of_registers(
                reg,
                class,
                Some("no single instruction spills that class"),
            ));
        };
        let original = self.original(reg);
        let slot = self.states[original].slot.unwrap_or_else(|| {
            self.editor.add_stack_object(spills::slot_for(self.editor.function(), original, class))
        });
        self.states[original].slot = Some(slot);
        Ok((slot, class))
    }

    fn remat_for(&self, run: &Run, source: Source) -> Option<Instruction> {
        let Source::Def(def) = source else { return None };
        let point = self.editor.slots().before(self.function(), self.place_before(run)).dead();
        run.loads.then(|| {
            self.function()
                .isa()
                .rematerialize(self.function(), def, &|phys| !self.matrix.is_fixed_at(phys, point))
        })
    }

    fn place_before(&self, run: &Run) -> Position {
        let (function, first) = (self.function(), run.accesses[0].head);
        if function.bundle_is(first, OpcodeTrait::Terminator) {
            function.before_terminators(function.block_of(first))
        } else {
            Position::Before(first)
        }
    }

    fn rename_run(&mut self, reg: VReg, piece: VReg, run: &Run) {
        let mut has_value = run.loads;
        for access in &run.accesses {
            for inst in self.function().bundle(access.head).collect::<Vec<_>>() {
                self.editor.edit(inst, |instruction| {
                    for operand in instruction.operands_of_mut(reg) {
                        operand.reg = piece.into();
                        operand.flags.remove(RegFlags::DEAD);
                        if !has_value && operand.reads() {
                            operand.flags |= RegFlags::UNDEF;
                        }
                    }
                });
            }
            has_value |= access.writes;
        }
    }

    fn add_slot_accesses(&mut self, piece: VReg, class: RegClass, run: &Run, slot: StackSlot) {
        let reload =
            run.loads.then(|| (Direction::Reload, run.accesses[0].head, self.place_before(run)));
        let store = run.stores_after.map(|def| (Direction::Spill, def, self.function().after(def)));
        for (direction, cause, position) in reload.into_iter().chain(store) {
            let function = self.function();
            if let Some(access) =
                spills::build(function, direction, RegOperand::read(piece), class, slot)
            {
                self.editor.insert(position, access.made_for(&function[cause]));
            }
        }
    }

    /// Turns a run that is only a copy into the spill or reload itself, and drops one that gives no value.
    fn fold(
        &mut self,
        reg: VReg,
        class: RegClass,
        run: &Run,
        slot: StackSlot,
        touched: &mut Vec<VReg>,
    ) -> bool {
        let (function, [access]) = (self.function(), &run.accesses[..]) else { return false };
        let (head, instruction) = (access.head, &function[access.head]);
        let bundle: Vec<Inst> = function.bundle(head).collect();
        if instruction.opcode == Opcode::IMPLICIT_DEF
            && instruction.operands.len() == 1
            && bundle.len() == 1
            && !run.loads
        {
            self.editor.remove(head);
            return true;
        }
        let Some((to, from)) = self.as_one_copy(&bundle) else { return false };
        let (direction, own, other) = match access.writes {
            true => (Direction::Spill, to, from),
            false => (Direction::Reload, from, to),
        };
        let is_whole_value = own.sub.is_whole() && other.reg != reg.into() && !from.is_undef();
        let can_fold = is_whole_value && self.is_spilled_like(other, class);
        let Some(folded) =
            can_fold.then(|| spills::build(function, direction, other, class, slot)).flatten()
        else {
            return false;
        };
        let folded = folded.made_for(instruction);
        bundle[1..].iter().for_each(|&inst| self.editor.remove(inst));
        self.editor.edit(head, |instruction| *instruction = folded);
        touched.extend(other.reg.virt());
        true
    }

    /// The destination and the source of a plain copy. A bundle that copies some lanes into their
    /// own places, and leaves the others undefined, may as well copy them all.
    fn as_one_copy(&self, bundle: &[Inst]) -> Option<(RegOperand, RegOperand)> {
        let function = self.function();
        let plain =
            |&inst: &Inst| function[inst].as_copy().filter(|_| function[inst].operands.len() == 2);
        let (&to, &from) = plain(&bundle[0])?;
        let keeps_place = |(part, source): (&RegOperand, &RegOperand)| {
            (part.reg, source.reg, part.sub) == (to.reg, from.reg, source.sub) && !source.is_undef()
        };
        if to.is_undef() && bundle.iter().all(|inst| plain(inst).is_some_and(keeps_place)) {
            return Some((RegOperand::def(to.reg), RegOperand::read(from.reg)));
        }
        (bundle.len() == 1).then_some((to, from))
    }

    /// Whether the instructions that spill and reload `class` can take `operand`.
    fn is_spilled_like(&self, operand: RegOperand, class: RegClass) -> bool {
        let function = self.function();
        let (subtarget, target) = (&function.subtarget, function.target());
        // ARM's store-multiple is one opcode for several sizes.
        let form = |class| {
            (subtarget.spill_template(class).map(|it| it.opcode), subtarget.spill_layout(class).0)
        };
        let fits = |own: RegClass| {
            if operand.sub.is_part() {
                return target.parts_lie_in(own, operand.sub, class);
            }
            target.is_sub_class(own, class)
                || (form(own) == form(class)
                    && spills::spillable_class(subtarget, own) == Some(own))
        };
        match operand.reg {
            Reg::None => false,
            Reg::Phys(phys) => target.class_contains(class, phys) && !function.is_reserved(phys),
            Reg::Virt(other) => function[other].class.is_some_and(fits),
        }
    }

    fn describe_spill(&mut self, reg: VReg, source: Source) {
        let original = self.original(reg);
        if std::mem::replace(&mut self.states[original].is_spilled, true) {
            return;
        }
        self.remark(reg, |function, name| match source {
            Source::Def(_) => format!("no register is free for `{name}`, so this instruction is rematerialised before its uses"),
            Source::Slot(slot) => format!(
                "spilled `{name}` to `%stack.{}`: no register is free for it, and those in the way cost more to spill",
                function.stack[slot].written_number
            ),
        });
    }
}
