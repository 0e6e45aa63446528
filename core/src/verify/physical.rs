//! Reads of physical registers that are not live.
//!
//! Like LLVM's verifier, this walks each block forwards from its live-ins, and accepts a read
//! when the register or any sub-register is live.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Report;
use crate::analysis::physical::{callee_saved, live_in_units};
use crate::mir::{Block, Function, Inst, RegOperand};
use crate::targets::{PhysReg, RegUnit, Target};
use crate::text::print::{block_name, register_name};

pub fn check(function: &Function, report: &mut Report) {
    // Otherwise live-in lists and flags may be missing, and say nothing.
    if !function.properties.tracks_liveness {
        return;
    }
    // They hold the caller's values throughout.
    let pristine: Vec<PhysReg> = callee_saved(function)
        .into_iter()
        .filter(|(_, is_saved)| !is_saved)
        .map(|(reg, _)| reg)
        .collect();
    let mut live_outs: SecondaryMap<Block, FxHashSet<RegUnit>> = SecondaryMap::new();
    for block in function.blocks() {
        let mut walk = Walk { function, live: FxHashSet::default(), ended: FxHashMap::default() };
        let listed = function[block].live_ins.iter().map(|live_in| live_in.reg);
        walk.live.extend(
            listed
                .chain(pristine.iter().copied())
                .flat_map(|reg| with_parts(function.target(), reg)),
        );
        function.bundles(block).for_each(|head| walk.step(head, report));
        live_outs[block] = walk.live.iter().flat_map(|&reg| function.target().units(reg)).collect();
    }
    for block in function.blocks() {
        live_ins(function, block, &live_outs, report);
    }
}

fn with_parts(target: &Target, reg: PhysReg) -> impl Iterator<Item = PhysReg> + use<> {
    [reg].into_iter().chain(target.sub_regs(reg).map(|(_, part)| part))
}

struct Walk<'a> {
    function: &'a Function,
    live: FxHashSet<PhysReg>,
    /// Why a register stopped being live in this block.
    ended: FxHashMap<PhysReg, &'static str>,
}

impl Walk<'_> {
    fn step(&mut self, head: Inst, report: &mut Report) {
        let (function, target) = (self.function, self.function.target());
        let insts = || function.bundle(head).filter(|&inst| !function[inst].is_debug());
        let operands = || {
            insts().flat_map(|inst| {
                function[inst]
                    .regs()
                    .filter_map(move |operand| Some((inst, operand, operand.reg.phys()?)))
            })
        };
        for (inst, _, reg) in operands().filter(|(_, operand, _)| operand.reads()) {
            self.read(inst, reg, report);
        }
        for (_, _, reg) in
            operands().filter(|(_, operand, _)| operand.is_killed() && operand.reads())
        {
            self.end(reg, "an earlier use is marked `killed`");
        }
        for mask in insts().flat_map(|inst| function[inst].reg_masks()) {
            let clobbered = self.live.extract_if(|&reg| !mask.preserves(target, reg));
            self.ended.extend(clobbered.map(|reg| (reg, "a call clobbers it")));
        }
        let defs = |is_dead| {
            operands().filter(move |(_, operand, _)| {
                RegOperand::is_def(operand) && operand.is_dead() == is_dead
            })
        };
        for (_, _, reg) in defs(true) {
            self.end(reg, "its def is marked `dead`");
        }
        self.live.extend(defs(false).flat_map(|(_, _, reg)| with_parts(target, reg)));
    }

    fn end(&mut self, reg: PhysReg, reason: &'static str) {
        for part in with_parts(self.function.target(), reg) {
            self.live.remove(&part);
        }
        self.ended.insert(reg, reason);
    }

    fn read(&self, inst: Inst, reg: PhysReg, report: &mut Report) {
        let (function, target) = (self.function, self.function.target());
        // An implicit use of a wider register answers for its sub-registers.
        let is_wider = |operand: &RegOperand| {
            operand.is_implicit()
                && operand.reg.phys().is_some_and(|wider| {
                    wider != reg
                        && target.units(reg).all(|unit| target.units(wider).any(|own| own == unit))
                        && !target.reg_contains(reg, wider)
                })
        };
        if with_parts(target, reg).any(|part| self.live.contains(&part))
            || function.is_reserved(reg)
            || function[inst].uses().any(is_wider)
        {
            return;
        }
        let name = register_name(function, reg);
        let reason = self.ended.iter().filter(|(other, _)| target.regs_overlap(reg, **other)).min();
        match reason {
            Some((_, reason)) => {
                report.error(inst, format!("`{name}` is read here, but is not live: {reason}"));
            }
            None => report
                .error(
                    inst,
                    format!(
                        "`{name}` is read here, but is neither live into {} nor defined in it",
                        block_name(function, function.block_of(inst))
                    ),
                )
                .fix(format!("add `{name}` to the block's `liveins`, or mark the use `undef`")),
        }
    }
}

fn live_ins(
    function: &Function,
    block: Block,
    live_outs: &SecondaryMap<Block, FxHashSet<RegUnit>>,
    report: &mut Report,
) {
    let (target, data) = (function.target(), &function[block]);
    if data.is_landing_pad() {
        return;
    }
    for &live_in in data.live_ins.iter().filter(|live_in| !function.is_reserved(live_in.reg)) {
        let name = || register_name(function, live_in.reg);
        let is_allocatable = target.is_in_allocatable_class(live_in.reg);
        if is_allocatable
            && !function.properties.no_phis
            && Some(block) != function.entry()
            && !data.is_asm_goto_target()
        {
            report.error(block, format!("`{}` is allocatable, so while there are PHIs only the entry can have it live in", name()));
        }
        let lacks_it = |from: &&Block| {
            !live_in_units(target, live_in).any(|unit| live_outs[**from].contains(&unit))
        };
        if let Some(&from) = data.predecessors().iter().find(lacks_it) {
            let message = format!(
                "`{}` is listed as live in, but is not live out of {}",
                name(),
                block_name(function, from)
            );
            let is_checked_by_llvm = !is_allocatable && target.aliases(live_in.reg).count() == 1;
            if is_checked_by_llvm {
                report.error(block, message)
            } else {
                report.lint(block, message)
            };
        }
    }
}
