//! Splitting a register in two around blocks and loops, with copies of its live lanes between them.
//!
//! In LLVM: `SplitKit`'s `SplitEditor`.

use std::collections::BTreeSet;

use super::choose::Candidates;
use super::footprint::{Footprint, Span};
use super::regions::{LiveBlocks, Stretch};
use super::{Allocator, COVERING_OVERLAPS, Stage};
use crate::analysis::editor::read_point;
use crate::analysis::slots::Slot;
use crate::isa::threads;
use crate::mir::{Block, Inst, InstFlags, Instruction, Position, RegFlags, RegOperand, VReg};
use crate::targets::{LaneMask, Overlap, PhysReg, RegClass, SubIndex};
use crate::text::print::{block_name, register_name};

/// How many copies a spill or a reload is worth.
const STACK_COST: f64 = 3.0;
/// Bounds blocks × units × registers tried for one split, which keeps allocation near-linear.
const EFFORT: usize = 20_000;
/// For so many of the plans with the fewest copies, a second register is sought.
const FINALISTS: usize = 4;

struct Plan {
    /// Where the value is outside the stretches.
    home: PhysReg,
    stretches: Vec<Stretch>,
    /// Where it is within them. Without a register, it will probably be spilled there.
    away: Option<PhysReg>,
    cost: f64,
}

impl Allocator<'_, '_> {
    /// Splits `reg` if that costs less than spilling it.
    pub(super) fn try_split(
        &mut self,
        reg: VReg,
        class: RegClass,
        footprint: &Footprint,
        candidates: &Candidates,
    ) -> bool {
        if self.rematerializable_def(reg).is_some() {
            return false;
        }
        let mut plans = self.plans(reg, class, footprint, candidates).unwrap_or_default();
        plans.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        plans.truncate(FINALISTS);
        for plan in &mut plans {
            let spans: Vec<Span> = plan.stretches.iter().map(|stretch| stretch.span).collect();
            let within = self.matrix.with_masks(footprint.within(&spans));
            plan.away = candidates.iter().find(|&phys| self.matrix.is_free(&within, phys));
            if plan.away.is_none() {
                plan.cost = plan.cost * STACK_COST
                    + self.spill_cost(reg, |at| is_within(&plan.stretches, at));
            }
        }
        let best = plans.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost));
        let best = best.filter(|plan| plan.cost < self.spill_cost(reg, |_| true));
        best.map(|plan| self.split(reg, class, &plan)).is_some()
    }

    /// For each candidate, one plan that leaves it just for the conflicts, and one that leaves it
    /// for the whole of their loops.
    fn plans(
        &self,
        reg: VReg,
        class: RegClass,
        footprint: &Footprint,
        candidates: &Candidates,
    ) -> Option<Vec<Plan>> {
        let effort = EFFORT / self.function().target().units(candidates.iter().next()?).len();
        let live = LiveBlocks::new(&self.editor, &self.editor.interval(reg).main, effort)?;
        let mut plans = Vec::new();
        for home in candidates.iter().take(effort / live.blocks.len().max(1)) {
            let conflict = |&block: &Block| self.matrix.conflict(footprint, home, live.span(block));
            let tight: Vec<Option<Span>> = live.blocks.iter().map(conflict).collect();
            let wide = self.widened_to_loops(&live, &tight);
            let choices = [Some(tight), wide].into_iter().flatten();
            for stretches in choices.filter_map(|conflicts| live.stretches(&conflicts)) {
                let copies = |stretch: &Stretch| {
                    let places = stretch.leaves.into_iter().chain(stretch.returns);
                    let count = places.filter(|&at| self.is_live_at(reg, live.point(at))).count();
                    count as f64 * self.block_frequency(stretch.block)
                };
                let cost: f64 = stretches.iter().map(copies).sum();
                if cost > 0.0 && !self.changes_threads_within(class, &stretches) {
                    plans.push(Plan { home, stretches, away: None, cost });
                }
            }
        }
        Some(plans)
    }

    fn widened_to_loops(
        &self,
        live: &LiveBlocks,
        tight: &[Option<Span>],
    ) -> Option<Vec<Option<Span>>> {
        let blocks = || live.blocks.iter().copied().zip(tight);
        let troubled = blocks().filter(|(_, conflict)| conflict.is_some());
        let mut headers: Vec<Block> =
            troubled.filter_map(|(block, _)| self.editor.loops().headers(block).next()).collect();
        headers.sort();
        let widen = |(block, conflict): (Block, &Option<Span>)| {
            let is_inside =
                self.editor.loops().headers(block).any(|it| headers.binary_search(&it).is_ok());
            if is_inside { Some(live.span(block)) } else { *conflict }
        };
        (!headers.is_empty()).then(|| blocks().map(widen).collect())
    }

    /// The copy back would then move other threads' values than the copy away did.
    fn changes_threads_within(&self, class: RegClass, stretches: &[Stretch]) -> bool {
        threads::is_per_thread_class(self.function().target(), class)
            && stretches.iter().any(|stretch| self.matrix.switches_threads_in(stretch.span))
    }

    /// A reload for each block that reads the register and a spill for each that writes it.
    fn spill_cost(&self, reg: VReg, counts: impl Fn(Slot) -> bool) -> f64 {
        let function = self.function();
        let cost = |insts: &mut dyn Iterator<Item = Inst>| {
            let counted = insts.filter(|&inst| counts(self.editor.slots().of(inst)));
            let blocks = BTreeSet::from_iter(counted.map(|inst| function.block_of(inst)));
            blocks.into_iter().map(|block| self.block_frequency(block)).sum::<f64>()
        };
        STACK_COST
            * (cost(&mut function.defs_of(reg).iter().copied()) + cost(&mut function.users(reg)))
    }

    pub(super) fn is_live_at(&self, reg: VReg, slot: Slot) -> bool {
        self.editor.interval(reg).main.is_live_at(slot)
    }

    fn split(&mut self, reg: VReg, class: RegClass, plan: &Plan) {
        let piece = self.add_piece(reg, class, Stage::Spill);
        let (function, slots) = (self.function(), self.editor.slots());
        let is_away =
            |&inst: &Inst| is_within(&plan.stretches, read_point(function, slots, inst, 0));
        let renamed: Vec<Inst> = function.references(reg).filter(is_away).collect();
        let mut copies = Vec::new();
        for stretch in &plan.stretches {
            let Span { start, end } = stretch.span;
            copies.extend(
                stretch.leaves.map(|at| (at, self.copies(reg, start, class, [piece, reg]))),
            );
            copies
                .extend(stretch.returns.map(|at| (at, self.copies(reg, end, class, [reg, piece]))));
        }
        copies.retain(|(_, bundle)| !bundle.is_empty());
        self.describe_split(reg, plan, &copies);
        for inst in renamed {
            self.editor.edit(inst, |instruction| {
                instruction.operands_of_mut(reg).for_each(|operand| operand.reg = piece.into());
            });
        }
        for (position, bundle) in copies {
            let origin = self.origin_at(position);
            for instruction in bundle {
                self.editor.insert(position, Instruction { origin, ..instruction });
            }
        }
        self.refresh(&[]);
        for (half, preferred) in [(reg, Some(plan.home)), (piece, plan.away)] {
            (self.states[half].stage, self.states[half].preferred) = (Stage::Spill, preferred);
            // Beyond an `undef` def on one path, a lane can count as live although nothing defines it.
            self.editor.flag_undefined_uses(half);
            for part in self.components(half) {
                self.editor.flag_defs(part);
                self.enqueue(part);
            }
        }
    }

    /// What moves the lanes of `reg` that are live at `slot`: one bundle, or nothing.
    fn copies(
        &self,
        reg: VReg,
        slot: Slot,
        class: RegClass,
        [to, from]: [VReg; 2],
    ) -> Vec<Instruction> {
        let (function, all) = (self.function(), self.function().lanes_of(reg));
        let lanes = self.editor.interval(reg).live_lanes_at(slot, all);
        if lanes == LaneMask::NONE {
            let is_read_later = self.is_live_at(reg, slot);
            return Vec::from_iter(
                is_read_later.then(|| Instruction::implicit_def(RegOperand::def(to))),
            );
        }
        let overlaps = self.context.has_variant(&COVERING_OVERLAPS);
        let overlap = if overlaps { Overlap::Allowed } else { Overlap::Forbidden };
        let cover = (!lanes.covers(all))
            .then(|| function.subtarget.covering_indexes(class, lanes, overlap));
        let copy = |(number, index): (usize, SubIndex)| {
            let mut def = RegOperand::def(to).part(index);
            def.flags.set(RegFlags::UNDEF, number == 0 && index.is_part());
            def.flags.set(RegFlags::INTERNAL, number > 0);
            let mut copy = Instruction::copy(def, RegOperand::read(from).part(index));
            copy.flags.set(InstFlags::BUNDLED, number > 0);
            copy
        };
        cover.flatten().unwrap_or(vec![SubIndex::WHOLE]).into_iter().enumerate().map(copy).collect()
    }

    fn describe_split(&mut self, reg: VReg, plan: &Plan, copies: &[(Position, Vec<Instruction>)]) {
        self.remark(reg, |function, name| {
            let mut blocks: Vec<String> =
                copies.iter().map(|copy| format!("`{}`", block_name(function, function.block_at(copy.0)))).collect();
            blocks.dedup();
            let away = plan.away.map_or("elsewhere".into(), |phys| format!("to `{}`", register_name(function, phys)));
            format!(
                "split `{name}`: no register is free for all of its life, so copies in {} move its live lanes {away} while `{}` is taken",
                blocks.join(", "),
                register_name(function, plan.home),
            )
        });
    }

    /// The text of the instruction that a copy at `position` makes way for.
    fn origin_at(&self, position: Position) -> Option<lanescope_protocol::Span> {
        match position {
            Position::Before(inst) => self.function()[inst].origin,
            Position::End(block) => self.function()[block].origin,
        }
    }
}

fn is_within(stretches: &[Stretch], slot: Slot) -> bool {
    let next = stretches.get(stretches.partition_point(|stretch| stretch.span.end < slot));
    next.is_some_and(|stretch| stretch.span.start < slot)
}
