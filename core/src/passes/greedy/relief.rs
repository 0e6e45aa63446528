//! The last resort: an instruction whose operands fit in no arrangement is made to ask for less.
//!
//! LLVM has no counterpart. It folds reloads into instructions, and recolours.

use super::footprint::Span;
use super::{Allocator, Stage};
use crate::mir::{Inst, Instruction, Position, RegFlags, RegOperand, VReg};
use crate::targets::{OpcodeTrait, PhysReg, RegClass, SubIndex};
use crate::text::print::register_name;

/// A copy is not cut into parts smaller than this.
const WORD_BITS: u32 = 32;

impl Allocator<'_, '_> {
    /// `reg` holds a spilled value for one instruction, and found no room. Says whether it may now.
    pub(super) fn relieve(&mut self, reg: VReg, class: RegClass) -> bool {
        let function = self.function();
        let user = function.references(reg).find(|&inst| !self.accesses_slot_of(reg, inst));
        let is_plain = |&inst: &Inst| {
            function.bundle(function.bundle_head(inst)).count() == 1
                && !function.is(inst, OpcodeTrait::Terminator)
                && function[inst].reg_masks().next().is_none()
        };
        let Some(inst) = user.filter(|it| is_plain(it) && self.reliefs_left > 0) else {
            return false;
        };
        let mut named: Vec<VReg> = function[inst].regs().filter_map(|it| it.reg.virt()).collect();
        named.sort();
        named.dedup();
        self.reliefs_left -= 1;
        if named.len() > 1 && self.halve_copy(inst).or_else(|| self.copy_out_part(inst)).is_some() {
            // Their reloads are placed afresh, each next to its reader.
            named.iter().for_each(|&reg| _ = self.matrix.release(reg));
            self.matrix.follow_renumbering(&self.editor);
            for reg in named {
                self.editor.flag_undefined_uses(reg);
                self.editor.flag_defs(reg);
                self.states[reg].stage = self.states[reg].stage.min(Stage::Spill);
                self.enqueue(reg);
            }
            return true;
        }
        self.borrow_fixed(reg, class, inst).is_some()
    }

    /// `%0.sub0_sub1 = COPY %1.sub2_sub3` becomes two copies.
    fn halve_copy(&mut self, inst: Inst) -> Option<()> {
        let (function, target) = (self.function(), self.function().target());
        let (&to, &from) =
            function[inst].as_copy().filter(|_| function[inst].operands.len() == 2)?;
        let (part, class_of) =
            (self.part_class(to)?, |it: RegOperand| function[it.reg.virt()?].class);
        let is_usable = |&index: &SubIndex| {
            let fits = |side: RegOperand| {
                let whole = target.compose(side.sub, index);
                whole.is_part()
                    && class_of(side).is_some_and(|it| target.class_has_index(it, whole))
            };
            target.class_has_index(part, index)
                && function.subtarget.index_bits(index).1 >= Some(WORD_BITS)
                && fits(to)
                && fits(from)
        };
        let indexes: Vec<SubIndex> = target.sub_indexes().filter(is_usable).collect();
        let pairs = indexes.iter().filter_map(|&low| {
            let rest = target.class_lanes(part) & !target.index_lanes(low);
            Some([low, *indexes.iter().find(|&&it| target.index_lanes(it) == rest)?])
        });
        let widest =
            |pair: &[SubIndex; 2]| pair.map(|it| target.index_lanes(it).count()).into_iter().max();
        let [first, second] = pairs.min_by_key(widest)?.map(|index| {
            [to, from].map(|it| {
                it.part(target.compose(it.sub, index)).without(RegFlags::KILLED | RegFlags::DEAD)
            })
        });
        let earlier = Instruction::copy(first[0], first[1]).made_for(&function[inst]);
        let later = Instruction::copy(second[0].without(RegFlags::UNDEF), second[1])
            .made_for(&function[inst]);
        self.editor.insert(Position::Before(inst), earlier);
        self.editor.edit(inst, |instruction| *instruction = later);
        Some(())
    }

    /// A reload fills a whole tuple. If only a part is read, that waits in a register of its own.
    fn copy_out_part(&mut self, inst: Inst) -> Option<()> {
        let instruction = &self.function()[inst];
        if instruction.as_copy().is_some_and(|copy| copy.0.sub.is_whole()) {
            return None;
        }
        let (position, source, class) =
            instruction.regs_with_positions().find_map(|(at, it)| {
                let is_input =
                    it.is_use() && it.reads() && instruction.defs().all(|def| def.reg != it.reg);
                Some((at, *it, self.part_class(*it).filter(|_| is_input)?))
            })?;
        let piece = self.add_piece(source.reg.virt()?, class, Stage::Done);
        // It is of another class, so it must not share the tuple's slot.
        self.states[piece].original = None;
        let copy = Instruction::copy(
            RegOperand::def(piece),
            RegOperand::read(source.reg).part(source.sub),
        );
        self.editor.insert(Position::Before(inst), copy.made_for(&self.function()[inst]));
        let operand = RegOperand { reg: piece.into(), sub: SubIndex::WHOLE, ..source };
        self.editor.edit(inst, |instruction| instruction.operands[position] = operand.into());
        self.enqueue(piece);
        Some(())
    }

    /// The smallest class that holds the sub-register, whichever register the tuple gets.
    fn part_class(&self, operand: RegOperand) -> Option<RegClass> {
        let (function, target) = (self.function(), self.function().target());
        let whole = function[operand.reg.virt()?].class.filter(|_| operand.sub.is_part())?;
        target.part_classes(whole, operand.sub).filter(|&it| target.is_allocatable_class(it)).last()
    }

    /// Every candidate may be waiting for a call. One such value is copied away, to be spilled meanwhile.
    fn borrow_fixed(&mut self, reg: VReg, class: RegClass, inst: Inst) -> Option<()> {
        let order = self.orders.of(self.editor.function(), class);
        let (function, slots) = (self.function(), self.editor.slots());
        let segments = &self.editor.interval(reg).main.segments;
        let span = Span { start: segments.first()?.start.base(), end: segments.last()?.end.dead() };
        let around: Vec<Inst> = slots.insts_in(span.start, span.end).collect();
        let is_idle = |phys: PhysReg| {
            let members = around.iter().flat_map(|&it| function.bundle(it));
            let mut named =
                members.flat_map(|it| function[it].regs()).filter_map(|it| it.reg.phys());
            self.matrix.is_fixed_at(phys, span.start)
                && named.all(|other| !function.target().regs_overlap(phys, other))
        };
        let phys = order.iter().copied().find(|&phys| is_idle(phys))?;
        let (first, end) = (*around.first()?, function.after(*around.last()?));
        let saved = self.add_piece(reg, class, Stage::Spill);
        self.states[saved].original = None;
        let save = Instruction::copy(RegOperand::def(saved), RegOperand::read(phys));
        let restore = Instruction::copy(RegOperand::def(phys), RegOperand::read(saved));
        self.editor.insert(Position::Before(first), save.made_for(&self.function()[inst]));
        self.editor.insert(end, restore.made_for(&self.function()[inst]));
        self.remark(reg, |function, name| {
            format!(
                "`{}` is set aside here, to make room for `{name}`",
                register_name(function, phys)
            )
        });
        self.matrix.rebuild(&self.editor);
        [reg, saved].into_iter().for_each(|it| self.enqueue(it));
        Some(())
    }
}
