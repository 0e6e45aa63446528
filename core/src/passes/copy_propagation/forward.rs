//! Forward propagation: reads go to a copy's source, and copies that change nothing, or that
//! nothing reads, are deleted.
//!
//! In LLVM: `ForwardCopyPropagateBlock` and `CopyTracker`.

use rustc_hash::FxHashMap;

use super::{Copy, operands, redirect_debug, widened_units};
use crate::analysis::physical::live_in_units;
use crate::isa::moves;
use crate::mir::{Block, Function, Inst, Reg, RegFlags, RegMask, RegOperand};
use crate::passes::Context;
use crate::targets::{PhysReg, RegUnit};
use crate::text::print::register_name;

/// A copy that has been passed.
struct Seen {
    copy: Copy,
    /// Whether its two sides still hold the same bits.
    holds: bool,
    is_needed: bool,
    /// Debug instructions that read its destination, each with whether the copy held there.
    debug_readers: Vec<(Inst, bool)>,
    /// From the copy up to here, nothing kills its source.
    unkilled_until: Inst,
}

struct Walk<'a, 'c> {
    function: &'a mut Function,
    context: &'a mut Context<'c>,
    seen: Vec<Seen>,
    /// The copy that last wrote each unit, by its place in `seen`.
    writers: FxHashMap<RegUnit, usize>,
    /// The copies that have read each unit since it was last written.
    readers: FxHashMap<RegUnit, Vec<usize>>,
}

pub fn propagate(function: &mut Function, context: &mut Context, block: Block) {
    let heads: Vec<Inst> = function.bundles(block).collect();
    let mut walk = Walk {
        function,
        context,
        seen: Vec::new(),
        writers: FxHashMap::default(),
        readers: FxHashMap::default(),
    };
    heads.into_iter().for_each(|head| walk.visit(head));
    walk.finish(block);
}

impl Walk<'_, '_> {
    fn visit(&mut self, head: Inst) {
        if self.copy_at(head).and_then(|copy| self.erase_if_redundant(copy)).is_some() {
            return;
        }
        let bundle: Vec<Inst> = self.function.bundle(head).collect();
        let operands = |function: &Function| -> Vec<(PhysReg, RegOperand)> {
            let all = bundle.iter().flat_map(|&inst| function[inst].regs());
            all.filter_map(|operand| Some((operand.reg.phys()?, *operand))).collect()
        };
        for (reg, _) in operands(self.function).into_iter().filter(|it| it.1.is_early_clobber()) {
            self.invalidate(reg);
        }
        for position in 0..self.function[head].operands.len() {
            self.forward(head, position);
        }
        let operands = operands(self.function);
        for &(reg, _) in operands.iter().filter(|(_, operand)| operand.is_use() && operand.reads())
        {
            self.note_read(reg, head);
        }
        let masks = bundle.iter().flat_map(|&inst| self.function[inst].reg_masks());
        masks.cloned().collect::<Vec<_>>().iter().for_each(|mask| self.pass_call(mask));
        let target = self.function.target();
        let kept: Vec<RegUnit> = widened_units(self.function, head).collect();
        for &(reg, _) in
            operands.iter().filter(|(reg, it)| it.is_def() && !target.is_constant_reg(*reg))
        {
            self.invalidate(reg);
            for unit in target.units(reg).filter(|unit| !kept.contains(unit)) {
                self.writers.remove(&unit);
            }
        }
        if let Some(copy) = self.copy_at(head) {
            self.add(copy);
        }
    }

    fn copy_at(&self, inst: Inst) -> Option<Copy> {
        Copy::at(self.function, self.context, inst)
            .filter(|copy| copy.has_separate_sides(self.function))
    }

    fn add(&mut self, copy: Copy) {
        let (target, number) = (self.function.target(), self.seen.len());
        self.writers.extend(target.units(copy.to).map(|unit| (unit, number)));
        target.units(copy.from).for_each(|unit| self.readers.entry(unit).or_default().push(number));
        self.seen.push(Seen {
            copy,
            holds: !target.is_constant_reg(copy.to),
            is_needed: self.function.is_reserved(copy.to),
            debug_readers: Vec::new(),
            unkilled_until: copy.inst,
        });
    }

    /// The copy that wrote all of `reg` and still holds, and the register with the same bits in its source.
    fn equivalent(&self, reg: PhysReg) -> Option<(usize, PhysReg)> {
        let target = self.function.target();
        let number = *self.writers.get(&target.units(reg).next()?)?;
        let Seen { copy, holds: true, .. } = self.seen[number] else { return None };
        let part = target.sub_reg(copy.from, target.index_of_sub_reg(copy.to, reg)?)?;
        (!target.is_artificial_reg(part)).then_some((number, part))
    }

    fn erase_if_redundant(&mut self, copy: Copy) -> Option<()> {
        let function = &*self.function;
        let equal = |(a, b)| self.equivalent(a).filter(|&(_, part)| part == b);
        let (number, _) =
            [(copy.from, copy.to), (copy.to, copy.from)].into_iter().find_map(equal)?;
        let earlier = self.seen[number].copy;
        let is_same_move =
            earlier.to == copy.to && function[earlier.inst].opcode == function[copy.inst].opcode;
        if function.is_reserved(copy.to)
            || function.is_reserved(copy.from)
            || function[earlier.inst].reg(0)?.is_dead()
            || copy.defines_more(function)
        {
            return None;
        }
        if copy.does_more && !is_same_move {
            self.context.remark(copy.inst, || "kept this move: its two sides are already equal, but it may also zero the bits around its destination".into());
            return None;
        }
        self.context.remark(copy.inst, || {
            let (to, from) = (register_name(function, copy.to), register_name(function, copy.from));
            format!("deleted this copy: an earlier one already made `{to}` equal to `{from}`")
        });
        let is_defined = !function[copy.inst].reg(copy.source_position)?.is_undef();
        self.clear_kills(copy.to, earlier.inst, copy.inst);
        if is_defined {
            self.function.edit(earlier.inst, |instruction| {
                instruction
                    .reg_mut(earlier.source_position)
                    .map(|source| source.flags.remove(RegFlags::UNDEF))
            });
        }
        self.function.remove(copy.inst);
        Some(())
    }

    /// Makes the operand read the source of the copy that wrote it, if it may.
    fn forward(&mut self, inst: Inst, position: usize) -> Option<()> {
        let function = &*self.function;
        let used = function[inst].reg(position).filter(|operand| operand.is_use())?.reg.phys()?;
        let (number, source) = self.equivalent(used)?;
        let copy = self.seen[number].copy;
        operands::renamable(function, inst, position)?;
        let is_steady =
            !function.is_reserved(copy.from) || function.target().is_constant_reg(copy.from);
        if !is_steady || !self.can_read(inst, position, copy, source) {
            return None;
        }
        let model = *function[copy.inst].reg(copy.source_position)?;
        self.context.remark(inst, || {
            let (source, used) = (register_name(function, source), register_name(function, used));
            format!("now reads `{source}` in place of its copy `{used}`")
        });
        self.function.edit(inst, |instruction| {
            if let Some(operand) = instruction.reg_mut(position) {
                operand.reg = source.into();
                operand.flags.remove(RegFlags::RENAMABLE);
                operand.flags.set(RegFlags::UNDEF, model.is_undef());
            }
        });
        let since = std::mem::replace(&mut self.seen[number].unkilled_until, inst);
        self.clear_kills(
            copy.from,
            if self.function.contains(since) { since } else { copy.inst },
            inst,
        );
        Some(())
    }

    fn can_read(&self, inst: Inst, position: usize, copy: Copy, source: PhysReg) -> bool {
        let (function, target) = (&*self.function, self.function.target());
        let reader = Copy::at(function, self.context, inst);
        let written = || function[inst].defs().filter_map(|def| def.reg.phys());
        let half_overwrites = written().any(|reg| target.regs_overlap(reg, copy.from))
            && !written().any(|reg| reg == copy.from);
        match (function.required_class(inst, position), reader) {
            (_, Some(_)) if half_overwrites => false,
            (Some(class), _) => {
                [copy.from, source].iter().all(|&reg| target.class_contains(class, reg))
            }
            (None, Some(reader)) => {
                source == copy.from && moves::is_no_dearer(function, source, reader.to, copy.to)
            }
            (None, None) => false,
        }
    }

    /// From `first` to `last`, both included.
    fn clear_kills(&mut self, reg: PhysReg, first: Inst, last: Inst) {
        let target = self.function.target();
        let kills = |operand: &RegOperand| {
            operand.is_killed()
                && operand.reg.phys().is_some_and(|other| target.regs_overlap(other, reg))
        };
        let mut next = Some(first);
        while let Some(inst) = next {
            if self.function[inst].regs().any(kills) {
                self.function.edit(inst, |instruction| {
                    instruction
                        .regs_mut()
                        .filter(|it| kills(it))
                        .for_each(|it| it.flags.remove(RegFlags::KILLED));
                });
            }
            next = self.function.next(inst).filter(|_| inst != last);
        }
    }

    fn note_read(&mut self, reg: PhysReg, reader: Inst) {
        for unit in self.function.target().units(reg) {
            let Some(seen) = self.writers.get(&unit).map(|&number| &mut self.seen[number]) else {
                continue;
            };
            if self.function[reader].is_debug() {
                seen.debug_readers.push((reader, seen.holds));
            } else {
                seen.is_needed = true;
            }
        }
    }

    /// The copies that have `reg` on either side no longer hold.
    fn invalidate(&mut self, reg: PhysReg) {
        let target = self.function.target();
        for unit in target.units(reg) {
            let readers = self.readers.remove(&unit).into_iter().flatten();
            readers.for_each(|number| self.seen[number].holds = false);
            let Some(&number) = self.writers.get(&unit) else { continue };
            // As in llc, later copies that start within the same destination go with it.
            for unit in target.units(self.seen[number].copy.to) {
                let Some(&later) = self.writers.get(&unit) else { continue };
                let starts_here = target.units(self.seen[later].copy.to).next() == Some(unit);
                self.seen[later].holds &= later != number && !starts_here;
            }
        }
    }

    fn pass_call(&mut self, mask: &RegMask) {
        let target = self.function.target();
        self.writers.retain(|&unit, &mut number| {
            let seen = &mut self.seen[number];
            seen.holds &= seen.copy.survives(self.function, mask);
            mask.preserves(target, seen.copy.to) || mask.preserves(target, target.unit_root(unit))
        });
    }

    fn finish(mut self, block: Block) {
        let target = self.function.target();
        let knows_live_outs =
            self.function.properties.tracks_liveness || self.function[block].edges().is_empty();
        let listed = self.function[block]
            .successors()
            .flat_map(|successor| &self.function[successor].live_ins);
        let live_out = listed.flat_map(|&live_in| live_in_units(target, live_in));
        for unit in live_out.chain(self.writers.keys().copied().filter(|_| !knows_live_outs)) {
            if let Some(&number) = self.writers.get(&unit) {
                self.seen[number].is_needed = true;
            }
        }
        for Seen { copy, debug_readers, .. } in self.seen.into_iter().filter(|seen| !seen.is_needed)
        {
            if copy.defines_more(self.function) {
                continue;
            }
            self.context.remark(copy.inst, || {
                format!(
                    "deleted this copy: nothing reads `{}`",
                    register_name(self.function, copy.to)
                )
            });
            for (debug, holds) in debug_readers {
                redirect_debug(
                    self.function,
                    debug,
                    copy.to,
                    if holds { copy.from.into() } else { Reg::None },
                );
            }
            self.function.remove(copy.inst);
        }
    }
}
