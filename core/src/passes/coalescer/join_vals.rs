//! Whether two registers can be joined: no def of one may destroy lanes that the other needs.
//!
//! Each value of either register gets a [`Resolution`], from the value that the other register has
//! at its def. Values are taken in dominance order, where LLVM recurses, so the values that one
//! builds on are already known. All lane masks here are those of the joined register.
//!
//! In LLVM: `JoinVals`. Its `CR_Merge` is `Keep` here, and its `CR_Impossible` is a [`Conflict`].

use std::cell::RefCell;

use cranelift_entity::SecondaryMap;

use super::obstacle::Conflict;
use super::pair::{CopyOperands, VirtualPair};
use crate::analysis::editor::Editor;
use crate::analysis::joining::Member;
use crate::analysis::live_range::{LiveInterval, Segment, ValueNumber};
use crate::analysis::slots::Slot;
use crate::mir::{Block, Inst, RegOperand, VReg};
use crate::targets::{LaneMask, Opcode};

/// How many copies back the origin of a value is looked for.
const LONGEST_COPY_CHAIN: usize = 256;

/// The instructions that a join makes unnecessary, as [`crate::analysis::joining::Join`] takes them.
#[derive(Default)]
pub struct Erased {
    pub redundant: Vec<Inst>,
    pub superseded: Vec<Inst>,
}

/// Adds to `consulted` the third registers that the answer depends on.
pub fn map_values(
    editor: &Editor,
    block_ranks: &SecondaryMap<Block, u32>,
    pair: &VirtualPair,
    members: [Member; 2],
    consulted: &RefCell<Vec<VReg>>,
) -> Result<Erased, Conflict> {
    let mut both = BothJoinVals {
        editor,
        pair,
        consulted,
        sides: members.map(|member| JoinVals::new(editor, member)),
    };
    let count = both.sides.iter().map(|side| side.values.len()).sum();
    let mut order: Vec<(u32, Slot, usize, ValueNumber)> = Vec::with_capacity(count);
    for (side, JoinVals { interval, .. }) in both.sides.iter().enumerate() {
        order.extend(interval.main.values().map(|value| {
            let def = interval.main.def(value);
            (block_ranks[editor.slots().block_at(def)], def, side, value)
        }));
    }
    order.sort_unstable();
    for &(_, _, side, value) in &order {
        both.compute_lanes(side, value);
        let resolution = both.analyze_value(side, value)?;
        both.sides[side].values[value.index()].resolution = Some(resolution);
    }

    let mut erased = Erased::default();
    for (_, slot, side, number) in order {
        let value = both.sides[side].values[number.index()];
        match value.resolution {
            // Lanes that were dead, and so free to be overwritten, would be needed again.
            Some(Resolution::Identical(other))
                if both.sides[1 - side].values[other.index()].is_overwritten =>
            {
                return Err(both.conflict(side, slot, value.write_lanes));
            }
            Some(Resolution::Erase | Resolution::Identical(_)) => {
                erased.redundant.extend(value.inst)
            }
            Some(Resolution::Unresolved(lanes)) => both.resolve_conflict(side, slot, lanes)?,
            Some(Resolution::Keep) if value.is_erasable_implicit_def && value.is_pruned => {
                erased.superseded.extend(value.inst)
            }
            _ => {}
        }
    }
    Ok(erased)
}

/// What a join does with one value: LLVM's `ConflictResolution`.
#[derive(Clone, Copy)]
enum Resolution {
    /// The other register has no value that outlasts this def.
    Keep,
    /// The other register has the same bits already, or any bits will do, so the def goes.
    Erase,
    /// The same, since it copies from a third register what this value of the other has too.
    Identical(ValueNumber),
    /// It takes the place of the other's value, and writes none of the lanes that that still needs.
    Replace,
    /// It overwrites these lanes of the other's value, which is harmless only if nothing reads them.
    Unresolved(LaneMask),
}

/// What is known of one value: LLVM's `JoinVals::Val`.
#[derive(Clone, Copy)]
struct Value {
    /// Absent for a PHI value.
    inst: Option<Inst>,
    write_lanes: LaneMask,
    /// The lanes whose contents matter.
    valid_lanes: LaneMask,
    /// It keeps the other lanes of the value before it.
    is_partial_redef: bool,
    /// An `IMPLICIT_DEF` that no other block relies on.
    is_erasable_implicit_def: bool,
    /// A def of the other register replaces it while it is live.
    is_pruned: bool,
    /// That def writes lanes that it has defined.
    is_overwritten: bool,
    resolution: Option<Resolution>,
}

/// The values of one of the two registers.
struct JoinVals<'a> {
    member: Member,
    interval: &'a LiveInterval,
    lanes: LaneMask,
    values: Vec<Value>,
}

impl<'a> JoinVals<'a> {
    fn new(editor: &'a Editor, member: Member) -> Self {
        let interval = editor.interval(member.reg);
        let lanes = editor.function().target().index_lanes(member.place);
        let phi = Value {
            inst: None,
            write_lanes: lanes,
            valid_lanes: lanes,
            is_partial_redef: false,
            is_erasable_implicit_def: false,
            is_pruned: false,
            is_overwritten: false,
            resolution: None,
        };
        Self { member, interval, lanes, values: vec![phi; interval.main.defs.len()] }
    }
}

struct BothJoinVals<'a> {
    editor: &'a Editor<'a>,
    pair: &'a VirtualPair,
    consulted: &'a RefCell<Vec<VReg>>,
    sides: [JoinVals<'a>; 2],
}

impl BothJoinVals<'_> {
    /// The operands of a side in the bundle at `head`, each with its lanes.
    fn operands(&self, side: usize, head: Inst) -> impl Iterator<Item = (&RegOperand, LaneMask)> {
        let function = self.editor.function();
        let (target, Member { reg, place }) = (function.target(), self.sides[side].member);
        let operands = function.bundle(head).flat_map(move |inst| function[inst].operands_of(reg));
        operands.map(move |it| (it, target.index_lanes(target.compose(place, it.sub))))
    }

    fn compute_lanes(&mut self, side: usize, number: ValueNumber) {
        let (function, own) = (self.editor.function(), &self.sides[side]);
        let def = own.interval.main.def(number);
        let Some(inst) = self.editor.slots().inst_at(def) else { return };
        let (mut written, mut is_partial_redef) = (LaneMask::NONE, false);
        self.operands(side, inst).for_each(|(operand, lanes)| {
            if operand.is_def() {
                written |= lanes;
                is_partial_redef |= operand.reads();
            }
        });
        let earlier = is_partial_redef.then(|| own.interval.main.value_at(def.base())).flatten();
        let kept =
            earlier.map_or(LaneMask::NONE, |earlier| own.values[earlier.index()].valid_lanes);
        let is_erasable_implicit_def =
            function[inst].opcode == Opcode::IMPLICIT_DEF && function[inst].defs().count() == 1;
        let value = &mut self.sides[side].values[number.index()];
        *value = Value {
            inst: Some(inst),
            write_lanes: written,
            valid_lanes: written | kept,
            is_partial_redef: earlier.is_some(),
            is_erasable_implicit_def,
            ..*value
        };
    }

    fn conflict(&self, side: usize, slot: Slot, lanes: LaneMask) -> Conflict {
        let (own, other) = (&self.sides[side], &self.sides[1 - side]);
        Conflict {
            writer: own.member,
            victim: other.member,
            lanes: lanes & other.lanes,
            slot,
            is_assumed: false,
        }
    }

    fn analyze_value(&mut self, side: usize, number: ValueNumber) -> Result<Resolution, Conflict> {
        let function = self.editor.function();
        let def = self.sides[side].interval.main.def(number);
        let value = self.sides[side].values[number.index()];
        let other_range = &self.sides[1 - side].interval.main;
        let later = other_range.segments_from(def.base());
        // Mostly the other register is not live anywhere near.
        if later.first().is_none_or(|next| next.start > def.register()) {
            return Ok(Resolution::Keep);
        }
        let incoming = later.first().filter(|next| next.start <= def.base()).copied();

        if let Some(twin) = other_range.value_defined_at(def) {
            let is_too_early = def < other_range.def(twin) && incoming.is_some();
            let twin = self.sides[1 - side].values[twin.index()];
            let is_shared =
                twin.resolution.is_some() && twin.valid_lanes.overlaps(value.valid_lanes);
            return if value.inst.is_some() && (is_too_early || is_shared) {
                Err(self.conflict(side, def, value.write_lanes))
            } else {
                Ok(Resolution::Keep)
            };
        }
        let Some(segment) = incoming else { return Ok(Resolution::Keep) };
        self.settle_implicit_def(side, value.inst, segment.value);
        // What a PHI value could destroy, the defs that flow into it destroy first.
        let Some(inst) = value.inst else { return Ok(Resolution::Replace) };
        let needed = self.sides[1 - side].values[segment.value.index()].valid_lanes;

        if value.is_erasable_implicit_def {
            return Ok(Resolution::Erase);
        }
        if self.pair.makes_identity(function, inst) {
            self.sides[side].values[number.index()].valid_lanes &= !value.write_lanes | needed;
            return Ok(Resolution::Erase);
        }
        if segment.end <= def {
            return Ok(Resolution::Keep);
        }
        if self.values_identical(side, inst, segment.value) {
            return Ok(Resolution::Identical(segment.value));
        }
        self.sides[1 - side].values[segment.value.index()].is_pruned = true;
        if !value.write_lanes.overlaps(needed) {
            return Ok(Resolution::Replace);
        }
        self.sides[1 - side].values[segment.value.index()].is_overwritten = true;
        self.analyze_overwrite(side, def, value.write_lanes, segment)
    }

    /// The other side's `IMPLICIT_DEF` defines nothing, unless it is what gives another block a value.
    fn settle_implicit_def(&mut self, side: usize, writer: Option<Inst>, number: ValueNumber) {
        let (function, slots) = (self.editor.function(), self.editor.slots());
        let own_range = &self.sides[side].interval.main;
        let value = &mut self.sides[1 - side].values[number.index()];
        let Some(implicit_def) = value.inst.filter(|_| value.is_erasable_implicit_def) else {
            return;
        };
        let block = function.block_of(implicit_def);
        let is_relied_on = writer.is_some_and(|writer| {
            function.block_of(writer) != block || own_range.is_live_at(slots.start(block))
        });
        if is_relied_on || function[block].successors().any(|it| function[it].is_landing_pad()) {
            value.is_erasable_implicit_def = false;
            value.valid_lanes |= value.write_lanes;
        } else {
            value.valid_lanes &= !value.write_lanes;
        }
    }

    /// The def writes lanes that the other side has defined. They may be dead by now.
    fn analyze_overwrite(
        &self,
        side: usize,
        def: Slot,
        written: LaneMask,
        segment: Segment,
    ) -> Result<Resolution, Conflict> {
        let (function, other) = (self.editor.function(), &self.sides[1 - side]);
        let target = function.target();
        let is_early_clobber = segment.end.base() == def.base();
        if is_early_clobber || written.covers(other.lanes) {
            return Err(self.conflict(side, def, written));
        }
        if !(function.subtarget.tracks_lanes && target.has_disjoint_parts(self.pair.class)) {
            return Ok(Resolution::Unresolved(
                written & other.values[segment.value.index()].valid_lanes,
            ));
        }
        let mut live = LaneMask::NONE;
        for (lanes, range) in other.interval.lane_ranges(function.lanes_of(other.member.reg)) {
            if range.segment_at(def.base()).is_some_and(|segment| segment.end > def) {
                live |= target.lanes_outward(other.member.place, lanes);
            }
        }
        if live.overlaps(written) {
            return Err(self.conflict(side, def, live & written));
        }
        Ok(Resolution::Replace)
    }

    /// Without subranges, only a look at the rest of the block shows that clobbered lanes are dead.
    fn resolve_conflict(
        &self,
        side: usize,
        def: Slot,
        mut lanes: LaneMask,
    ) -> Result<(), Conflict> {
        let (slots, other) = (self.editor.slots(), &self.sides[1 - side]);
        let block_end = slots.end(slots.block_at(def));
        let mut from = if def == def.early() { def.base() } else { def.dead() };
        let mut segments = other.interval.main.segments_from(def).iter().peekable();
        while let Some(segment) = segments.next() {
            let reads_them = |inst: Inst| {
                let mut operands = self.operands(1 - side, inst);
                operands.any(|(it, named)| it.is_use() && it.reads() && named.overlaps(lanes))
            };
            let is_read = slots.insts_in(from, segment.end.min(block_end)).any(reads_them);
            if is_read || segment.end >= block_end {
                return Err(Conflict { is_assumed: !is_read, ..self.conflict(side, def, lanes) });
            }
            let next = segments.peek().filter(|next| next.start < block_end);
            let next = next.map(|next| other.values[next.value.index()]);
            lanes &= next
                .filter(|next| next.is_partial_redef)
                .map_or(LaneMask::NONE, |it| !it.write_lanes);
            if lanes.is_empty() {
                break;
            }
            from = segment.end.dead();
        }
        Ok(())
    }

    /// Whether `inst` copies in, from a third register, the value that the other side has.
    fn values_identical(&self, side: usize, inst: Inst, other_value: ValueNumber) -> bool {
        let (own, other) = (&self.sides[side], &self.sides[1 - side]);
        let is_full_copy = |inst| {
            CopyOperands::of(self.editor.function(), inst).is_some_and(|copy| copy.is_full())
        };
        self.pair.is_full
            && is_full_copy(inst)
            && self.follow_copy_chain(own.member.reg, self.editor.slots().of(inst).register())
                == self.follow_copy_chain(other.member.reg, other.interval.main.def(other_value))
    }

    /// Follows a value back through whole copies. An undefined source has no def.
    fn follow_copy_chain(&self, reg: VReg, def: Slot) -> (VReg, Option<Slot>) {
        let copied_from = |&(_, def): &(VReg, Option<Slot>)| {
            let def = def?;
            let copy = CopyOperands::of(self.editor.function(), self.editor.slots().inst_at(def)?)?;
            let source = copy.from.reg.virt().inspect(|&it| self.consulted.borrow_mut().push(it));
            let source = source.filter(|_| copy.is_full())?;
            let range = &self.editor.interval(source).main;
            Some((source, range.value_at(def.base()).map(|value| range.def(value))))
        };
        let start = (reg, Some(def));
        std::iter::successors(Some(start), copied_from)
            .take(LONGEST_COPY_CHAIN)
            .last()
            .unwrap_or(start)
    }
}
