//! Changing a function while its liveness stays true.
//!
//! An edit forgets the intervals of the registers that it touches, and they are computed again,
//! one register at a time, when they are next asked for. Only a join, in
//! [`super::joining`], merges the intervals that it has. Passes never patch an interval.
//!
//! In LLVM: `LiveRangeEdit`, and the updates of `LiveIntervals` such as `shrinkToUses`.

use rustc_hash::FxHashSet;

use super::components::{Groups, split_interval};
use super::intervals::{Computed, Lanes, Liveness};
use super::live_range::{LiveInterval, Segment};
use super::loops::Loops;
use super::physical::LiveUnits;
use super::slots::{Slot, Slots};
use crate::mir::{
    Function, Inst, Instruction, Position, RegFlags, RegOperand, StackObject, StackSlot, VReg,
    VRegData,
};

/// It cannot change the CFG.
pub struct Editor<'a> {
    pub(super) function: &'a mut Function,
    pub(super) liveness: Liveness,
    numbering: u32,
    /// Registers whose interval may still reach a reader that is gone.
    overestimated: FxHashSet<VReg>,
}

impl<'a> Editor<'a> {
    /// Does to the function what LLVM's `LiveIntervals` does: it drops `killed` from virtual
    /// registers and from those that the function is entered with, adds `dead` and `undef`, and
    /// splits a register that has a dead def into its connected components.
    pub fn new(function: &'a mut Function) -> Self {
        Self::resuming(function, None)
    }

    /// The same, with what [`Self::into_liveness`] gave for this very function.
    pub fn resuming(function: &'a mut Function, liveness: Option<Liveness>) -> Self {
        let mut entering = LiveUnits::new(function.target());
        for block in function.blocks() {
            if Some(block) == function.entry() || function[block].is_landing_pad() {
                let listed = function[block].live_ins.iter().map(|live_in| live_in.reg);
                listed.filter(|&reg| !function.is_reserved(reg)).for_each(|reg| entering.add(reg));
            }
        }
        let has_kill = |operand: &RegOperand| {
            operand.is_killed()
                && (operand.reg.virt().is_some()
                    || operand.reg.phys().is_some_and(|reg| entering.overlaps(reg)))
        };
        let killers: Vec<Inst> =
            function.all_insts().filter(|&inst| function[inst].regs().any(has_kill)).collect();
        for inst in killers {
            function.edit(inst, |instruction| {
                instruction
                    .regs_mut()
                    .filter(|operand| has_kill(operand))
                    .for_each(|operand| operand.flags.remove(RegFlags::KILLED));
            });
        }
        let mut editor = Self {
            liveness: liveness.unwrap_or_else(|| Liveness::new(function, Lanes::AsLlvm)),
            function,
            numbering: 0,
            overestimated: FxHashSet::default(),
        };
        for reg in editor.function.vregs() {
            if editor.flag_defs(reg) {
                editor.split_components(reg);
            }
        }
        editor
    }

    pub fn into_liveness(mut self) -> Liveness {
        self.overestimated.into_iter().for_each(|reg| drop(self.liveness.take(reg)));
        self.liveness
    }

    pub fn function(&self) -> &Function {
        self.function
    }

    pub fn liveness(&self) -> &Liveness {
        &self.liveness
    }

    pub fn loops(&self) -> &Loops {
        self.liveness.loops(self.function)
    }

    pub fn slots(&self) -> &Slots {
        &self.liveness.slots
    }

    pub fn interval(&self, reg: VReg) -> &LiveInterval {
        self.liveness.interval(self.function, reg)
    }

    /// What [`Self::interval`] would give if nothing had been kept from before the edits.
    #[cfg(test)]
    pub fn recomputed_interval(&self, reg: VReg) -> LiveInterval {
        self.liveness.compute(self.function, reg, |_| None).interval
    }

    pub fn add_vreg_like(&mut self, model: VReg) -> VReg {
        let reg = self.function.add_vreg_like(model);
        self.liveness.take(reg);
        reg
    }

    pub fn add_stack_object(&mut self, object: StackObject) -> StackSlot {
        self.function.stack.push(object)
    }

    /// Changes whenever all slots do.
    pub fn numbering(&self) -> u32 {
        self.numbering
    }

    pub fn edit_vreg(&mut self, reg: VReg, change: impl FnOnce(&mut VRegData)) {
        change(&mut self.function[reg]);
        self.liveness.take(reg);
    }

    /// In the rare case that no number is left for it, all slots change.
    pub fn insert(&mut self, position: Position, instruction: Instruction) -> Inst {
        let inst = self.function.insert(position, instruction);
        self.forget_registers_of(inst);
        if !self.liveness.slots.insert(self.function, inst) {
            self.liveness = Liveness::new(self.function, Lanes::AsLlvm);
            self.numbering += 1;
        }
        inst
    }

    pub fn remove(&mut self, inst: Inst) {
        self.forget_registers_of(inst);
        self.liveness.slots.remove(self.function, inst);
        self.function.remove(inst);
    }

    /// Removes a reader of `reg`, and leaves the interval as an upper bound until [`Self::tighten`].
    /// Computing it again for each of thousands of readers would be quadratic.
    pub fn remove_one_of_many_readers(&mut self, inst: Inst, reg: VReg) {
        let bound = self.liveness.take(reg);
        self.remove(inst);
        if let Some(bound) = bound {
            self.liveness.set(reg, bound);
            self.overestimated.insert(reg);
        }
    }

    /// Makes the interval exact. Returns whether it may have been too long.
    pub fn tighten(&mut self, reg: VReg) -> bool {
        self.overestimated.remove(&reg) && self.liveness.take(reg).is_some()
    }

    pub fn edit<T>(&mut self, inst: Inst, change: impl FnOnce(&mut Instruction) -> T) -> T {
        // `dead` and `killed` only report liveness.
        let deciding = |operand: &RegOperand| RegOperand {
            flags: operand.flags - RegFlags::DEAD - RegFlags::KILLED,
            ..*operand
        };
        let old: smallvec::SmallVec<[RegOperand; 8]> =
            self.function[inst].regs().map(deciding).collect();
        let result = self.function.edit(inst, change);
        let instruction = &self.function[inst];
        let is_reshaped = instruction.is_phi() || instruction.regs().count() != old.len();
        let changed = old
            .iter()
            .copied()
            .zip(instruction.regs().map(deciding))
            .filter(|(old, new)| old != new);
        let all = old.iter().chain(instruction.regs()).copied().filter(|_| is_reshaped);
        for reg in changed
            .flat_map(|(old, new)| [old, new])
            .chain(all)
            .filter_map(|operand| operand.reg.virt())
        {
            self.liveness.take(reg);
        }
        result
    }

    /// Marks the defs of `reg` that nothing reads `dead`, and the partial defs that have nothing to
    /// keep `undef`. Returns whether there is a dead def.
    pub fn flag_defs(&mut self, reg: VReg) -> bool {
        let LiveInterval { main, subranges } = self.liveness.interval(self.function, reg);
        let (mut has_dead_def, mut previous_end) = (false, None);
        for &Segment { start: def, end, value } in &main.segments {
            let follows_gap = previous_end.replace(end) != Some(def);
            if def != main.def(value) {
                continue;
            }
            let (is_dead, is_first) = (end == def.dead(), follows_gap && !subranges.is_empty());
            let Some(inst) =
                (is_dead || is_first).then(|| self.liveness.slots.inst_at(def)).flatten()
            else {
                continue;
            };
            has_dead_def |= is_dead;
            let flagged = |operand: RegOperand| {
                let mut flags = RegFlags::empty();
                flags.set(RegFlags::DEAD, is_dead && operand.is_def());
                flags.set(RegFlags::UNDEF, is_first && operand.is_def() && operand.sub.is_part());
                operand.with(flags)
            };
            if self.function[inst].operands_of(reg).any(|&operand| flagged(operand) != operand) {
                self.function.edit_operands(inst, reg, flagged);
            }
        }
        has_dead_def
    }

    /// Gives each unconnected group of values of `reg`, but the first, a new register. Returns those.
    pub fn split_components(&mut self, reg: VReg) -> Vec<VReg> {
        let range = &self.interval(reg).main;
        if range.defs.len() < 2 {
            return Vec::new();
        }
        let groups = Groups::of_values(self.function, self.slots(), range);
        let Some(Computed { interval, read_undefined }) =
            (groups.count > 1).then(|| self.liveness.take(reg)).flatten()
        else {
            return Vec::new();
        };
        let mut regs = vec![reg];
        regs.extend((1..groups.count).map(|_| self.function.add_vreg_like(reg)));
        for inst in self.function.references(reg).collect::<Vec<_>>() {
            let (function, slots) = (&*self.function, self.slots());
            let renames: Vec<(usize, VReg)> = function
                .operands_naming(inst, reg)
                .filter_map(|(position, operand)| {
                    let value = match read_point(function, slots, inst, position) {
                        point if operand.reads() || function[inst].is_debug() => {
                            interval.main.value_at(point)
                        }
                        _ => interval.main.value_defined_at(slots.of(inst)),
                    };
                    Some((position, regs[groups.numbers[value?.index()]]))
                })
                .collect();
            self.function.edit(inst, |instruction| rename(instruction, &renames));
        }
        for (&part, interval) in regs.iter().zip(split_interval(&interval, &groups)) {
            self.liveness.set(part, Computed { interval, read_undefined });
        }
        regs.split_off(1)
    }

    fn forget_registers_of(&mut self, inst: Inst) {
        for reg in self.function[inst].regs().filter_map(|operand| operand.reg.virt()) {
            self.liveness.take(reg);
        }
    }
}

/// A point at which the value that the operand at `position` reads is live.
pub fn read_point(function: &Function, slots: &Slots, inst: Inst, position: usize) -> Slot {
    match function[inst].phi_predecessor(position) {
        Some(from) => slots.end(from).just_before(),
        None if slots.has_slot(inst) => slots.of(inst),
        None => slots.before(function, Position::Before(inst)).dead(),
    }
}

/// Puts other registers in the operands at the given positions.
pub fn rename(instruction: &mut Instruction, renames: &[(usize, VReg)]) {
    for &(position, reg) in renames {
        if let Some(operand) = instruction.reg_mut(position) {
            operand.reg = reg.into();
        }
    }
}
