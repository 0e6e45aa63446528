//! Backward propagation: `$a = OP; $b = COPY killed $a` becomes `$b = OP`.
//!
//! In LLVM: `BackwardCopyPropagateBlock`.

use rustc_hash::FxHashMap;

use super::{Copy, operands, redirect_debug};
use crate::mir::{Block, Function, Inst, RegFlags, RegOperand};
use crate::passes::Context;
use crate::targets::{PhysReg, RegUnit, Target};
use crate::text::print::register_name;

/// Copies further down whose source could still be written straight into their destination.
/// No two share a unit.
struct Pending {
    target: &'static Target,
    by_unit: FxHashMap<RegUnit, Copy>,
    /// For each, the reads of its source that have been passed, as instruction and position.
    readers: FxHashMap<Inst, Vec<(Inst, usize)>>,
}

pub fn propagate(function: &mut Function, context: &mut Context, block: Block) {
    let mut pending = Pending {
        target: function.target(),
        by_unit: FxHashMap::default(),
        readers: FxHashMap::default(),
    };
    for inst in function.insts_backward(block).collect::<Vec<_>>() {
        let copy = Copy::at(function, context, inst);
        if let Some(copy) = copy.filter(|copy| ends_its_source(function, copy)) {
            pending.add(copy);
            continue;
        }
        let clobbers = function[inst].defs().filter(|def| def.is_early_clobber());
        clobbers.filter_map(|def| def.reg.phys()).for_each(|reg| pending.drop_overlapping(reg));
        for position in 0..function[inst].operands.len() {
            retarget(function, context, &mut pending, inst, position);
        }
        pending.pass(function, inst);
    }
}

fn ends_its_source(function: &Function, copy: &Copy) -> bool {
    let instruction = &function[copy.inst];
    let is_last_use = |source: &RegOperand| {
        source.is_killed() && operands::is_flagged(function, copy.inst, source)
    };
    instruction.reg(copy.source_position).is_some_and(is_last_use)
        && !instruction.regs().any(RegOperand::is_implicit)
        && !copy.does_more
        && copy.has_separate_sides(function)
        && !function.is_reserved(copy.to)
        && !function.is_reserved(copy.from)
}

/// If the operand defines the source of a pending copy, makes it define the destination instead.
fn retarget(
    function: &mut Function,
    context: &mut Context,
    pending: &mut Pending,
    inst: Inst,
    position: usize,
) -> Option<()> {
    let def = function[inst].reg(position).filter(|operand| operand.is_def())?;
    let copy = pending.reading(def.reg.phys()?)?;
    let readers = pending.readers.get(&copy.inst).into_iter().flatten().copied();
    let (debug, mut renamed): (Vec<_>, Vec<_>) =
        readers.partition(|&(reader, _)| function[reader].is_debug());
    renamed.push((inst, position));
    let can_rename = |&(inst, position): &(Inst, usize)| {
        operands::renamable(function, inst, position).is_some()
            && operands::accepts(function, inst, position, copy.to)
    };
    let collides = |(other, operand): (usize, &RegOperand)| {
        other != position
            && operand.is_def()
            && operand.reg.phys().is_some_and(|reg| function.target().regs_overlap(reg, copy.to))
    };
    if !renamed.iter().all(can_rename) || function[inst].regs_with_positions().any(collides) {
        return None;
    }
    let stays_renamable = operands::is_flagged(function, copy.inst, function[copy.inst].reg(0)?);
    for (inst, position) in renamed {
        function.edit(inst, |instruction| {
            if let Some(operand) = instruction.reg_mut(position) {
                operand.reg = copy.to.into();
                operand.flags.set(RegFlags::RENAMABLE, stays_renamable);
            }
        });
    }
    debug
        .into_iter()
        .for_each(|(debug, _)| redirect_debug(function, debug, copy.from, copy.to.into()));
    context.remark(copy.inst, || {
        let (name, to) = (function[inst].name(function.target()), register_name(function, copy.to));
        format!("deleted this copy: the `{name}` that made its source now writes `{to}` itself")
    });
    function.remove(copy.inst);
    pending.drop_overlapping(copy.to);
    Some(())
}

impl Pending {
    fn add(&mut self, copy: Copy) {
        self.drop_overlapping(copy.to);
        self.drop_overlapping(copy.from);
        let units = self.target.units(copy.to).chain(self.target.units(copy.from));
        self.by_unit.extend(units.map(|unit| (unit, copy)));
    }

    /// The copy whose source is exactly `reg`.
    fn reading(&self, reg: PhysReg) -> Option<Copy> {
        self.by_unit.get(&self.target.units(reg).next()?).copied().filter(|copy| copy.from == reg)
    }

    fn drop_overlapping(&mut self, reg: PhysReg) {
        for unit in self.target.units(reg) {
            if let Some(copy) = self.by_unit.get(&unit).copied() {
                for unit in self.target.units(copy.to).chain(self.target.units(copy.from)) {
                    self.by_unit.remove(&unit);
                }
            }
        }
    }

    /// Steps back over an instruction.
    fn pass(&mut self, function: &Function, inst: Inst) {
        let instruction = &function[inst];
        for (position, operand) in instruction.regs_with_positions() {
            let Some(reg) = operand.reg.phys() else { continue };
            match self.reading(reg) {
                Some(copy) if operand.is_use() && !operand.is_undef() => {
                    self.readers.entry(copy.inst).or_default().push((inst, position))
                }
                _ if instruction.is_debug() || (operand.is_use() && operand.is_undef()) => {}
                _ => self.drop_overlapping(reg),
            }
        }
        for mask in instruction.reg_masks() {
            self.by_unit.retain(|_, copy| copy.survives(function, mask));
        }
    }
}
