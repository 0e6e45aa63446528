//! `rename-independent-subregs`: gives lanes that are never used together registers of their own.
//!
//! Values of a register's subranges belong together if one flows into another, or if one operand
//! names both. Each group that is left can be allocated without regard to the others.
//!
//! In LLVM: `RenameIndependentSubregs`.

use petgraph::unionfind::UnionFind;

use super::{Context, Form, Note, Pass};
use crate::analysis::components::{Groups, connections, split_range};
use crate::analysis::editor::{Editor, read_point, rename};
use crate::analysis::live_range::{LiveRange, SubRange};
use crate::analysis::slots::Slot;
use crate::isa::copies;
use crate::mir::{Block, Function, Inst, Instruction, RegFlags, RegOperand, VReg};
use crate::targets::{LaneMask, SubIndex};
use crate::text::print::{block_name, register_name};

pub const PASS: Pass = Pass {
    name: "rename-independent-subregs",
    aliases: &[],
    summary: "Splits a register whose lanes are never read or written together into independent registers.",
    needs: Form::NoPhis,
    variants: &[],
    run,
};

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    let mut editor = Editor::resuming(function, context.inherited.take());
    for reg in editor.function().vregs() {
        let interval = editor.interval(reg);
        if interval.subranges.len() > 1 && interval.main.defs.len() > 1 {
            let values = Values::new(interval.subranges.clone());
            let groups = values.groups(&editor, reg);
            if groups.count > 1 {
                separate(&mut editor, context, reg, &values, &groups);
            }
        }
    }
    context.left = Some(editor.into_liveness());
    Ok(())
}

/// The values of all subranges, numbered through.
struct Values {
    /// Each with the number of its first value.
    subranges: Vec<(usize, SubRange)>,
    count: usize,
}

impl Values {
    fn new(subranges: Vec<SubRange>) -> Self {
        let mut count = 0;
        let number = |subrange: SubRange| {
            count += subrange.range.defs.len();
            (count - subrange.range.defs.len(), subrange)
        };
        Self { subranges: subranges.into_iter().map(number).collect(), count }
    }

    /// The values that the operand at `position` writes or reads.
    fn named_by(
        &self,
        editor: &Editor,
        inst: Inst,
        position: usize,
        operand: &RegOperand,
    ) -> impl Iterator<Item = usize> {
        let (function, slots) = (editor.function(), editor.slots());
        let point = if operand.is_def() {
            slots.of(inst).register()
        } else {
            read_point(function, slots, inst, position)
        };
        let (lanes, counts) =
            (function.target().index_lanes(operand.sub), operand.is_def() || operand.reads());
        let named = self
            .subranges
            .iter()
            .filter(move |(_, subrange)| counts && subrange.lanes.overlaps(lanes));
        named.filter_map(move |(first, subrange)| {
            Some(first + subrange.range.value_at(point)?.index())
        })
    }

    fn groups(&self, editor: &Editor, reg: VReg) -> Groups {
        let function = editor.function();
        let mut sets = UnionFind::new(self.count);
        for (first, subrange) in &self.subranges {
            for (a, b) in connections(function, editor.slots(), &subrange.range) {
                sets.union(first + a.index(), first + b.index());
            }
        }
        for inst in function.references(reg).filter(|&inst| !function[inst].is_debug()) {
            for (position, operand) in function[inst]
                .regs_with_positions()
                .filter(|(_, operand)| operand.reg == reg.into())
            {
                self.named_by(editor, inst, position, operand).reduce(|a, b| {
                    sets.union(a, b);
                    a
                });
            }
        }
        Groups::new(sets)
    }
}

fn separate(
    editor: &mut Editor,
    context: &mut Context,
    reg: VReg,
    values: &Values,
    groups: &Groups,
) {
    let mut regs = vec![reg];
    regs.extend((1..groups.count).map(|_| editor.add_vreg_like(reg)));
    for inst in editor.function().references(reg).collect::<Vec<_>>() {
        let instruction = &editor.function()[inst];
        let mut renames = Vec::new();
        for (position, operand) in
            instruction.regs_with_positions().filter(|(_, operand)| operand.reg == reg.into())
        {
            let Some(value) = values.named_by(editor, inst, position, operand).next() else {
                continue;
            };
            let tied = instruction
                .use_tied_to(position)
                .filter(|&tied| instruction.reg(tied).is_some_and(|it| it.reg == operand.reg));
            renames.extend(
                [position]
                    .into_iter()
                    .chain(tied)
                    .map(|position| (position, regs[groups.numbers[value]])),
            );
        }
        if let Some(&(_, new)) = renames.iter().find(|(position, new)| {
            *new != reg && instruction.reg(*position).is_some_and(RegOperand::is_def)
        }) {
            let name = |reg| register_name(editor.function(), reg);
            context.remark(inst, || {
                format!(
                    "these lanes are never used with the rest of `{}`: moved them to `{}`",
                    name(reg),
                    name(new)
                )
            });
        }
        editor.edit(inst, |instruction| rename(instruction, &renames));
    }
    let mut ranges = vec![Vec::new(); groups.count];
    let mut lanes = vec![LaneMask::NONE; groups.count];
    for (first, subrange) in &values.subranges {
        let parts = split_range(&subrange.range, groups.count, |value| {
            groups.numbers[first + value.index()]
        });
        for (group, part) in parts.into_iter().enumerate().filter(|(_, part)| !part.is_empty()) {
            ranges[group].push(part);
            lanes[group] |= subrange.lanes;
        }
    }
    // Inserting may renumber the slots, so all that depends on the old ones is done first.
    let gaps: Vec<_> = regs
        .iter()
        .zip(&ranges)
        .map(|(&part, ranges)| flag_partial_defs_and_find_gaps(editor, part, ranges))
        .collect();
    for ((&part, gaps), lanes) in regs.iter().zip(gaps).zip(lanes) {
        for (from, to) in gaps {
            let position = copies::edge_position(editor.function(), from, to, part);
            let inst = editor.insert(
                position,
                Instruction::implicit_def(def_of_lanes(editor.function(), part, lanes)),
            );
            let function = editor.function();
            context.remark(inst, || {
                format!(
                    "`{}` needs a def on every path to {}",
                    register_name(function, part),
                    block_name(function, to)
                )
            });
        }
        editor.flag_defs(part);
    }
}

/// A def of all of `reg` would make its other lanes interfere, so an index is used where one fits.
fn def_of_lanes(function: &Function, reg: VReg, lanes: LaneMask) -> RegOperand {
    let target = function.target();
    let fits = |&index: &SubIndex| {
        target.index_lanes(index) == lanes
            && function[reg].class.is_some_and(|class| target.class_has_index(class, index))
    };
    let def = RegOperand::def(reg);
    target.sub_indexes().find(fits).map_or(def, |index| def.part(index).with(RegFlags::UNDEF))
}

/// Flags the partial defs that no longer have other lanes around them. Returns the edges on which
/// no lane at all now comes to a block that the register is live into.
fn flag_partial_defs_and_find_gaps(
    editor: &mut Editor,
    reg: VReg,
    ranges: &[LiveRange],
) -> Vec<(Block, Block)> {
    let is_live_at = |slot: Slot| ranges.iter().any(|range| range.is_live_at(slot));
    for inst in editor.function().defs_of(reg).to_vec() {
        let slot = editor.slots().of(inst);
        let mut flags = RegFlags::empty();
        flags.set(RegFlags::UNDEF, !is_live_at(slot));
        flags.set(RegFlags::DEAD, !is_live_at(slot.dead()));
        editor.edit(inst, |instruction| {
            instruction
                .operands_of_mut(reg)
                .filter(|def| def.is_def() && def.sub.is_part())
                .for_each(|def| def.flags |= flags);
        });
    }
    let (function, slots) = (editor.function(), editor.slots());
    let segments = ranges.iter().flat_map(|range| &range.segments);
    let entered = segments.flat_map(|segment| slots.blocks_in(segment.start, segment.end));
    let edges =
        entered.flat_map(|to| function[to].predecessors().iter().map(move |&from| (from, to)));
    let mut filled = rustc_hash::FxHashSet::default();
    edges
        .filter(|&(from, _)| !is_live_at(slots.end(from).just_before()) && filled.insert(from))
        .collect()
}
