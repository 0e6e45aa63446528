//! The liveness of physical registers, by register unit.
//!
//! In LLVM: `LiveRegUnits` and `LiveIntervals::getRegUnit`.

use std::cell::{LazyCell, OnceCell};
use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::intervals::Liveness;
use super::live_range::LiveRange;
use super::reaching::Events;
use crate::mir::{
    Access, Block, Function, Inst, Instruction, LiveIn, Operand, RegOperand, StackSlot,
};
use crate::targets::{OpcodeTrait, PhysReg, RegUnit, Target};

/// The units of a live-in register that its lane mask lists.
pub fn live_in_units(target: &Target, live_in: LiveIn) -> impl Iterator<Item = RegUnit> + use<> {
    target
        .units_with_lanes(live_in.reg)
        .filter(move |(_, lanes)| lanes.overlaps(live_in.lanes))
        .map(|(unit, _)| unit)
}

/// The live range of every unit that the function names. A reserved register is always live, so
/// its range shows only its defs.
pub fn unit_ranges(function: &Function, liveness: &Liveness) -> BTreeMap<RegUnit, LiveRange> {
    let (target, slots) = (function.target(), &liveness.slots);
    let mut events: BTreeMap<RegUnit, Events> = BTreeMap::new();
    for block in function.blocks() {
        // Elsewhere a live-in comes from a def, which the reads find by themselves.
        if Some(block) == function.entry() || function[block].is_landing_pad() {
            for unit in
                function[block].live_ins.iter().flat_map(|&live_in| live_in_units(target, live_in))
            {
                events.entry(unit).or_default().defs.push(slots.start(block));
            }
        }
        for inst in function.insts(block).filter(|&inst| slots.has_slot(inst)) {
            for operand in function[inst].regs() {
                let Some(reg) = operand.reg.phys() else { continue };
                let slot = slots.of(inst).for_operand(function[inst].acts_early(operand));
                if operand.is_def() {
                    target
                        .units(reg)
                        .for_each(|unit| events.entry(unit).or_default().defs.push(slot));
                } else if operand.reads() && !function.is_reserved(reg) {
                    target
                        .units(reg)
                        .for_each(|unit| events.entry(unit).or_default().reads.push((block, slot)));
                }
            }
        }
    }
    events.into_iter().map(|(unit, events)| (unit, liveness.live_range(function, events))).collect()
}

/// The registers that the caller expects back, each with whether the function saves it. Before
/// the frame is laid out, that is not known, and there are none.
pub fn callee_saved(function: &Function) -> Vec<(PhysReg, bool)> {
    let saved = function
        .stack
        .values()
        .filter_map(|object| object.fields.text("callee-saved-register")?.strip_prefix('$'));
    let saved: Vec<PhysReg> = saved.filter_map(|name| function.target().reg_named(name)).collect();
    if saved.is_empty() {
        return Vec::new();
    }
    let all = function
        .callee_saved
        .clone()
        .unwrap_or_else(|| function.subtarget.callee_saved().collect());
    all.into_iter().map(|reg| (reg, saved.contains(&reg))).collect()
}

/// From the spills into each slot that our allocator made to the reloads from it.
pub fn spill_slot_ranges(function: &Function, liveness: &Liveness) -> Vec<(StackSlot, LiveRange)> {
    let mut events: BTreeMap<StackSlot, Events> = BTreeMap::new();
    for inst in function.all_insts().filter(|&inst| liveness.slots.has_slot(inst)) {
        for operand in &function[inst].operands {
            let &Operand::Stack(slot) = operand else { continue };
            if function.stack[slot].holds.is_none() {
                continue;
            }
            let (events, point) =
                (events.entry(slot).or_default(), liveness.slots.of(inst).register());
            if function[inst].memory.iter().any(|memory| memory.access.contains(Access::STORE)) {
                events.defs.push(point);
            } else {
                events.reads.push((function.block_of(inst), point));
            }
        }
    }
    events.into_iter().map(|(slot, events)| (slot, liveness.live_range(function, events))).collect()
}

/// Whether anything may read the value that `unit` has after `inst`. A reserved unit is always live.
pub fn is_unit_live_after(function: &Function, inst: Inst, unit: RegUnit) -> bool {
    let (target, root) = (function.target(), function.target().unit_root(unit));
    let names_unit = |operand: &RegOperand| {
        operand.reg.phys().is_some_and(|reg| target.units(reg).any(|own| own == unit))
    };
    let later = std::iter::successors(function.next(inst), |&inst| function.next(inst));
    let mut later = later.map(|inst| &function[inst]).filter(|later| !later.is_debug());
    let is_read_next = |later: &Instruction| {
        let is_read = later.uses().any(|operand| operand.reads() && names_unit(operand));
        let is_clobbered = || later.reg_masks().any(|mask| !mask.preserves(target, root));
        (is_read || later.defs().any(names_unit) || is_clobbered()).then_some(is_read)
    };
    (function.is_reserved(root) && !target.is_artificial_reg(root))
        || later.find_map(is_read_next).unwrap_or_else(|| {
            let mut live = LiveUnits::new(target);
            live.add_live_outs(function, function.block_of(inst));
            live.overlaps(root)
        })
}

/// The units that are live at one point of one function, for walking backwards through a block.
#[derive(Clone)]
pub struct LiveUnits {
    target: &'static Target,
    units: FixedBitSet,
    /// Finding them takes a look at every stack object, which is too slow for every block.
    callee_saved: OnceCell<Vec<(PhysReg, bool)>>,
}

impl LiveUnits {
    pub fn new(target: &'static Target) -> Self {
        let units = FixedBitSet::with_capacity(target.unit_count());
        Self { target, units, callee_saved: OnceCell::new() }
    }

    pub fn clear(&mut self) {
        self.units.clear();
    }

    pub fn overlaps(&self, reg: PhysReg) -> bool {
        self.target.units(reg).any(|unit| self.units.contains(unit.index()))
    }

    pub fn add(&mut self, reg: PhysReg) {
        self.target.units(reg).for_each(|unit| self.units.insert(unit.index()));
    }

    /// Adds what the block's successors list, and what the caller expects once the frame is laid out.
    pub fn add_live_outs(&mut self, function: &Function, block: Block) {
        let listed =
            function[block].successors().flat_map(|successor| &function[successor].live_ins);
        for &live_in in listed {
            live_in_units(self.target, live_in).for_each(|unit| self.units.insert(unit.index()));
        }
        let last = || function.bundles_backward(block).next();
        let returns =
            LazyCell::new(|| last().is_some_and(|it| function.bundle_is(it, OpcodeTrait::Return)));
        for &(reg, is_saved) in self.callee_saved.get_or_init(|| callee_saved(function)) {
            if !is_saved || *returns {
                self.target.units(reg).for_each(|unit| self.units.insert(unit.index()));
            }
        }
    }

    /// From the point after a bundle to the point before it.
    pub fn step_backward(&mut self, function: &Function, head: Inst) {
        self.remove_written(function, head);
        self.add_read(function, head);
    }

    /// The first half of a step: what is left lives through the bundle.
    pub fn remove_written(&mut self, function: &Function, head: Inst) {
        let target = self.target;
        for instruction in function.bundle(head).map(|inst| &function[inst]) {
            for unit in instruction
                .defs()
                .filter_map(|def| def.reg.phys())
                .flat_map(|reg| target.units(reg))
            {
                self.units.remove(unit.index());
            }
            for mask in instruction.reg_masks() {
                let is_clobbered =
                    |unit: &usize| !mask.preserves(target, target.unit_root(RegUnit(*unit as u16)));
                let clobbered: Vec<usize> = self.units.ones().filter(is_clobbered).collect();
                clobbered.into_iter().for_each(|unit| self.units.remove(unit));
            }
        }
    }

    pub fn add_read(&mut self, function: &Function, head: Inst) {
        let reads = function
            .bundle(head)
            .map(|inst| &function[inst])
            .filter(|instruction| !instruction.is_debug())
            .flat_map(|instruction| instruction.uses())
            .filter(|operand| operand.reads());
        reads.filter_map(|operand| operand.reg.phys()).for_each(|reg| self.add(reg));
    }
}
