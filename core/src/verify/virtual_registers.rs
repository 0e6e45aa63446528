//! The liveness of virtual registers against their uses and flags.

use std::cell::OnceCell;

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use super::Report;
use crate::analysis::cfg::post_order;
use crate::analysis::components::Groups;
use crate::analysis::editor::read_point;
use crate::analysis::intervals::{Lanes, Liveness};
use crate::analysis::live_range::{LiveInterval, LiveRange};
use crate::mir::{Block, Function, Inst, RegOperand, VReg};
use crate::targets::{LaneLayout, Opcode};
use crate::text::print::{block_name, operand_text, register_name};

pub fn check(function: &Function, report: &mut Report) {
    if let Some((reg, inst)) =
        function.first_def_outside_ssa().filter(|_| function.properties.is_ssa)
    {
        report.error(
            inst,
            format!(
                "the function is in SSA form, but this is a second or a partial def of `{}`",
                register_name(function, reg)
            ),
        );
    }
    let mut reachable = EntitySet::new();
    reachable.extend(post_order(function));
    let checker = Checker {
        function,
        reachable,
        whole: Liveness::new(function, Lanes::Never),
        by_lane: OnceCell::new(),
    };
    for reg in function.vregs().filter(|&reg| function.is_referenced(reg)) {
        if checker.is_defined_on_every_path(reg, report) {
            checker.flags(reg, report);
            checker.lanes(reg, report);
            checker.components(reg, report);
        }
    }
}

struct Checker<'a> {
    function: &'a Function,
    reachable: EntitySet<Block>,
    whole: Liveness,
    /// Only registers that have partial defs need it.
    by_lane: OnceCell<Liveness>,
}

impl<'a> Checker<'a> {
    fn operands(&self, reg: VReg) -> impl Iterator<Item = (Inst, usize, &'a RegOperand)> {
        let function = self.function;
        let counts = move |&inst: &Inst| {
            !function[inst].has_no_slot() && self.reachable.contains(function.block_of(inst))
        };
        function.references(reg).filter(counts).flat_map(move |inst| {
            let own = function.operands_naming(inst, reg);
            own.map(move |(position, operand)| (inst, position, operand))
        })
    }

    fn by_lane(&self, reg: VReg) -> &LiveInterval {
        let liveness = self.by_lane.get_or_init(|| Liveness::new(self.function, Lanes::Always));
        liveness.interval(self.function, reg)
    }

    fn range(&self, reg: VReg) -> &LiveRange {
        &self.whole.interval(self.function, reg).main
    }

    /// Otherwise its liveness means little, and the other checks would only repeat this one.
    fn is_defined_on_every_path(&self, reg: VReg, report: &mut Report) -> bool {
        let function = self.function;
        let Some(entry) = function
            .entry()
            .filter(|&entry| self.range(reg).is_live_at(self.whole.slots.start(entry)))
        else {
            return true;
        };
        let Some((inst, operand, path_end)) = self.read_without_def(reg, entry) else {
            return true;
        };
        let (name, text) = (register_name(function, reg), operand_text(function, operand));
        if operand.is_def() {
            let message = format!(
                "this def of `{text}` keeps the other lanes of `{name}`, but on some path they have no def"
            );
            // In the entry block, LLVM adds the flag by itself.
            let finding = if path_end == entry {
                report.lint(inst, message)
            } else {
                report.liveness_error(inst, message)
            };
            finding.fix(format!("write `undef {text}`"));
            return path_end == entry;
        } else if function.defs_of(reg).is_empty() {
            report
                .liveness_error(inst, format!("`{name}` is read, but has no def"))
                .fix("define it, or mark the use `undef`");
        } else {
            let message = format!(
                "`{name}` is read here, but a path from the entry through {} gets here without a def of it",
                block_name(function, path_end)
            );
            report
                .liveness_error(inst, message)
                .fix("add an IMPLICIT_DEF on that path, if the value does not matter there");
        }
        false
    }

    /// A read that can be reached from the entry without passing a def, and the last block before it.
    fn read_without_def(&self, reg: VReg, entry: Block) -> Option<(Inst, &'a RegOperand, Block)> {
        let (function, slots) = (self.function, &self.whole.slots);
        let reads = self.operands(reg).filter(|(_, _, operand)| operand.reads());
        let mut reads: Vec<_> = reads
            .map(|(inst, position, operand)| {
                (read_point(function, slots, inst, position), inst, operand)
            })
            .collect();
        reads.sort_by_key(|read| read.0);
        let mut defs: Vec<_> =
            function.defs_of(reg).iter().map(|&def| slots.of(def).early()).collect();
        defs.sort();
        let mut seen = FxHashSet::from_iter([entry]);
        let mut pending = vec![(entry, entry)];
        while let Some((block, from)) = pending.pop() {
            let (start, end) = (slots.start(block), slots.end(block));
            let first_def = defs
                .get(defs.partition_point(|&def| def < start))
                .copied()
                .filter(|&def| def < end);
            let first_read = reads.get(reads.partition_point(|read| read.0 < start));
            if let Some(&(_, inst, operand)) =
                first_read.filter(|read| read.0 < first_def.unwrap_or(end))
            {
                let is_local = function[inst].is_phi()
                    || block == entry
                    || (operand.is_def() && from == entry);
                return Some((inst, operand, if is_local { block } else { from }));
            }
            let is_live_into = |next: &Block| {
                first_def.is_none() && self.range(reg).is_live_at(slots.start(*next))
            };
            pending.extend(
                function[block]
                    .successors()
                    .filter(is_live_into)
                    .filter(|&next| seen.insert(next))
                    .map(|next| (next, block)),
            );
        }
        None
    }

    fn flags(&self, reg: VReg, report: &mut Report) {
        let (function, range) = (self.function, self.range(reg));
        for (inst, _, operand) in self.operands(reg) {
            let slot = self.whole.slots.of(inst);
            let text = || operand_text(function, operand);
            let is_redefined = || range.value_defined_at(slot).is_some();
            if operand.is_killed()
                && operand.reads()
                && !function[inst].is_phi()
                && range.is_live_at(slot.dead())
                && !is_redefined()
            {
                report
                    .liveness_error(
                        inst,
                        format!(
                            "`{}` is marked `killed`, but is read again",
                            register_name(function, reg)
                        ),
                    )
                    .fix("remove `killed`");
            }
            if operand.is_dead() && self.is_read_after(reg, inst, operand) {
                report
                    .liveness_error(inst, format!("`{}` is marked `dead`, but is read", text()))
                    .fix("remove `dead`");
            }
            let clobbers = |def: &RegOperand| {
                def.is_early_clobber()
                    && function
                        .target()
                        .index_lanes(def.sub)
                        .overlaps(function.target().index_lanes(operand.sub))
            };
            if operand.is_use()
                && operand.reads()
                && operand.tied_to.is_none()
                && !function[inst].is_phi()
                && function[inst].operands_of(reg).any(|def| def.is_def() && clobbers(def))
                && !function[inst].operands_of(reg).any(|other| other.tied_to.is_some())
            {
                report.liveness_error(
                    inst,
                    format!(
                        "`{}` is read by the instruction that writes it as `early-clobber`",
                        text()
                    ),
                );
            }
        }
    }

    fn is_read_after(&self, reg: VReg, inst: Inst, def: &RegOperand) -> bool {
        let (function, after) = (self.function, self.whole.slots.of(inst).dead());
        if def.sub.is_whole() {
            return self.range(reg).is_live_at(after);
        }
        function.tracks_lanes_of(reg)
            && self.by_lane(reg).has_live_lane_at(after, function.target().index_lanes(def.sub))
    }

    fn lanes(&self, reg: VReg, report: &mut Report) {
        let function = self.function;
        let has_partial_def = function
            .defs_of(reg)
            .iter()
            .flat_map(|&def| function.operands_naming(def, reg))
            .any(|(_, def)| def.is_def() && def.sub.is_part());
        let Some(class) = function[reg].class.filter(|_| has_partial_def) else { return };
        let (interval, layout) = (self.by_lane(reg), LaneLayout::new(&function.subtarget, class));
        for (inst, position, operand) in
            self.operands(reg).filter(|(_, _, operand)| operand.is_use() && operand.reads())
        {
            let live = interval.live_lanes_at(
                read_point(function, &self.whole.slots, inst, position),
                layout.all(),
            );
            let (wanted, text) = (layout.lanes(operand.sub), || operand_text(function, operand));
            if !live.overlaps(wanted) && function.tracks_lanes_of(reg) {
                report
                    .liveness_error(
                        inst,
                        format!(
                            "`{}` is read, but none of its lanes is defined here on any path",
                            text()
                        ),
                    )
                    .fix("mark the use `undef`, if that is meant");
            } else if !live.covers(wanted)
                && !matches!(function[inst].opcode, Opcode::COPY | Opcode::KILL | Opcode::PHI)
            {
                let parts = layout
                    .parts(&[live, wanted])
                    .into_iter()
                    .filter(|(lanes, _)| lanes.overlaps(wanted & !live));
                let names: Vec<String> = parts.map(|(_, name)| name).collect();
                report.lint(
                    inst,
                    format!(
                        "this reads `{}`, of which no path defines {}",
                        text(),
                        names.join(", ")
                    ),
                );
            }
        }
    }

    /// LLVM splits a register by itself only if it has a dead def.
    fn components(&self, reg: VReg, report: &mut Report) {
        let (function, range) = (self.function, self.range(reg));
        if range.defs.len() < 2 || range.values().any(|value| range.is_dead(value)) {
            return;
        }
        let groups = Groups::of_values(function, &self.whole.slots, range);
        let written = range.values().filter_map(|value| {
            Some((
                range.def(value),
                groups.numbers[value.index()],
                self.whole.slots.inst_at(range.def(value))?,
            ))
        });
        let mut written: Vec<_> = written.collect();
        written.sort();
        if let Some(&(_, _, inst)) = written.iter().find(|def| def.1 != written[0].1) {
            let message = format!(
                "this value of `{}` has nothing to do with its first: a live interval must be connected",
                register_name(function, reg)
            );
            report.liveness_error(inst, message).fix("use another register");
        }
    }
}
