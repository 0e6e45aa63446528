//! Whether two registers can share storage: no def of one may destroy lanes that the other needs.
//!
//! Only defs can do harm, so each value of either side is judged against the value that the other
//! side has at that point. Values are taken in dominance order, so what one builds on is known.
//! All lane masks here are those of the joined register.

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
pub struct Leftovers {
    pub redundant: Vec<Inst>,
    pub superseded: Vec<Inst>,
}

pub fn compare(
    editor: &Editor,
    block_ranks: &SecondaryMap<Block, u32>,
    pair: &VirtualPair,
    members: [Member; 2],
) -> Result<Leftovers, Conflict> {
    let mut comparison =
        Comparison { editor, pair, sides: members.map(|member| Side::new(editor, member)) };
    let count = comparison.sides.iter().map(|side| side.values.len()).sum();
    let mut order: Vec<(u32, Slot, usize, ValueNumber)> = Vec::with_capacity(count);
    for (side, Side { interval, .. }) in comparison.sides.iter().enumerate() {
        order.extend(interval.main.values().map(|value| {
            let def = interval.main.def(value);
            (block_ranks[editor.slots().block_at(def)], def, side, value)
        }));
    }
    order.sort_unstable();
    for &(_, _, side, value) in &order {
        comparison.describe(side, value);
        let fate = comparison.judge(side, value)?;
        comparison.sides[side].values[value.index()].fate = Some(fate);
    }

    let mut leftovers = Leftovers::default();
    for (_, slot, side, number) in order {
        let value = comparison.sides[side].values[number.index()];
        match value.fate {
            Some(Fate::Redundant) => leftovers.redundant.extend(value.inst),
            Some(Fate::Clobbers(lanes)) => comparison.check_unread(side, slot, lanes)?,
            Some(Fate::Alone) if value.is_placeholder && value.is_overlaid => {
                leftovers.superseded.extend(value.inst)
            }
            _ => {}
        }
    }
    Ok(leftovers)
}

#[derive(Clone, Copy)]
enum Fate {
    /// The other side has no value that outlasts this def.
    Alone,
    /// The other side has the same bits already, or any bits will do.
    Redundant,
    /// It leaves alone the lanes that the other side needs.
    Overlays,
    /// It overwrites these lanes of the other side, which is harmless only if nothing reads them.
    Clobbers(LaneMask),
}

#[derive(Clone, Copy)]
struct Value {
    /// Absent for a PHI value.
    inst: Option<Inst>,
    written: LaneMask,
    /// The lanes whose contents matter.
    defined: LaneMask,
    /// It keeps the other lanes of the value before it.
    is_partial: bool,
    /// An `IMPLICIT_DEF` that no other block relies on.
    is_placeholder: bool,
    /// An instruction of the other side writes while it is live.
    is_overlaid: bool,
    fate: Option<Fate>,
}

struct Side<'a> {
    member: Member,
    interval: &'a LiveInterval,
    lanes: LaneMask,
    values: Vec<Value>,
}

impl<'a> Side<'a> {
    fn new(editor: &'a Editor, member: Member) -> Self {
        let interval = editor.interval(member.reg);
        let lanes = editor.function().target().index_lanes(member.place);
        let phi = Value {
            inst: None,
            written: lanes,
            defined: lanes,
            is_partial: false,
            is_placeholder: false,
            is_overlaid: false,
            fate: None,
        };
        Self { member, interval, lanes, values: vec![phi; interval.main.defs.len()] }
    }
}

struct Comparison<'a> {
    editor: &'a Editor<'a>,
    pair: &'a VirtualPair,
    sides: [Side<'a>; 2],
}

impl Comparison<'_> {
    /// The operands of a side in the bundle at `head`, each with its lanes.
    fn operands(&self, side: usize, head: Inst) -> impl Iterator<Item = (&RegOperand, LaneMask)> {
        let function = self.editor.function();
        let (target, Member { reg, place }) = (function.target(), self.sides[side].member);
        let operands = function.bundle(head).flat_map(move |inst| function[inst].operands_of(reg));
        operands.map(move |it| (it, target.index_lanes(target.compose(place, it.sub))))
    }

    fn describe(&mut self, side: usize, number: ValueNumber) {
        let (function, own) = (self.editor.function(), &self.sides[side]);
        let def = own.interval.main.def(number);
        let Some(inst) = self.editor.slots().inst_at(def) else { return };
        let (mut written, mut is_partial) = (LaneMask::NONE, false);
        for (operand, lanes) in self.operands(side, inst).filter(|(operand, _)| operand.is_def()) {
            written |= lanes;
            is_partial |= operand.reads();
        }
        let earlier = own.interval.main.value_at(def.base()).filter(|_| is_partial);
        let kept = earlier.map_or(LaneMask::NONE, |earlier| own.values[earlier.index()].defined);
        let is_placeholder =
            function[inst].opcode == Opcode::IMPLICIT_DEF && function[inst].defs().count() == 1;
        let value = &mut self.sides[side].values[number.index()];
        *value = Value {
            inst: Some(inst),
            written,
            defined: written | kept,
            is_partial: earlier.is_some(),
            is_placeholder,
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

    fn judge(&mut self, side: usize, number: ValueNumber) -> Result<Fate, Conflict> {
        let function = self.editor.function();
        let def = self.sides[side].interval.main.def(number);
        let value = self.sides[side].values[number.index()];
        let other_range = &self.sides[1 - side].interval.main;
        let incoming = other_range.segment_at(def.base()).copied();

        if let Some(twin) = other_range.value_defined_at(def) {
            let is_too_early = def < other_range.def(twin) && incoming.is_some();
            let twin = self.sides[1 - side].values[twin.index()];
            let is_shared = twin.fate.is_some() && twin.defined.overlaps(value.defined);
            return if value.inst.is_some() && (is_too_early || is_shared) {
                Err(self.conflict(side, def, value.written))
            } else {
                Ok(Fate::Alone)
            };
        }
        let Some(segment) = incoming else { return Ok(Fate::Alone) };
        self.settle_placeholder(side, value.inst, segment.value);
        // What a PHI value could destroy, the defs that flow into it destroy first.
        let Some(inst) = value.inst else { return Ok(Fate::Overlays) };
        let needed = self.sides[1 - side].values[segment.value.index()].defined;

        if value.is_placeholder {
            return Ok(Fate::Redundant);
        }
        if self.pair.makes_identity(function, inst) {
            self.sides[side].values[number.index()].defined &= !value.written | needed;
            return Ok(Fate::Redundant);
        }
        if segment.end <= def {
            return Ok(Fate::Alone);
        }
        if self.have_one_origin(side, inst, segment.value) {
            return Ok(Fate::Redundant);
        }
        self.sides[1 - side].values[segment.value.index()].is_overlaid = true;
        if !value.written.overlaps(needed) {
            return Ok(Fate::Overlays);
        }
        self.judge_overwrite(side, def, value.written, segment)
    }

    /// The other side's `IMPLICIT_DEF` defines nothing, unless it is what gives another block a value.
    fn settle_placeholder(&mut self, side: usize, writer: Option<Inst>, number: ValueNumber) {
        let (function, slots) = (self.editor.function(), self.editor.slots());
        let own_range = &self.sides[side].interval.main;
        let value = &mut self.sides[1 - side].values[number.index()];
        let Some(placeholder) = value.inst.filter(|_| value.is_placeholder) else { return };
        let block = function.block_of(placeholder);
        let is_relied_on = writer.is_some_and(|writer| {
            function.block_of(writer) != block || own_range.is_live_at(slots.start(block))
        });
        if is_relied_on || function[block].successors().any(|it| function[it].is_landing_pad()) {
            value.is_placeholder = false;
            value.defined |= value.written;
        } else {
            value.defined &= !value.written;
        }
    }

    /// The def writes lanes that the other side has defined. They may be dead by now.
    fn judge_overwrite(
        &self,
        side: usize,
        def: Slot,
        written: LaneMask,
        segment: Segment,
    ) -> Result<Fate, Conflict> {
        let (function, other) = (self.editor.function(), &self.sides[1 - side]);
        let target = function.target();
        let is_early_clobber = segment.end.base() == def.base();
        if is_early_clobber || written.covers(other.lanes) {
            return Err(self.conflict(side, def, written));
        }
        if !(function.subtarget.tracks_lanes && target.has_disjoint_parts(self.pair.class)) {
            return Ok(Fate::Clobbers(written & other.values[segment.value.index()].defined));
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
        Ok(Fate::Overlays)
    }

    /// Without subranges, only a look at the rest of the block shows that clobbered lanes are dead.
    fn check_unread(&self, side: usize, def: Slot, mut lanes: LaneMask) -> Result<(), Conflict> {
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
            lanes &= next.filter(|next| next.is_partial).map_or(LaneMask::NONE, |it| !it.written);
            if lanes.is_empty() {
                break;
            }
            from = segment.end.dead();
        }
        Ok(())
    }

    /// Whether `inst` copies in, from a third register, the value that the other side has.
    fn have_one_origin(&self, side: usize, inst: Inst, other_value: ValueNumber) -> bool {
        let (own, other) = (&self.sides[side], &self.sides[1 - side]);
        let is_full_copy = |inst| {
            CopyOperands::of(self.editor.function(), inst).is_some_and(|copy| copy.is_full())
        };
        self.pair.is_full
            && is_full_copy(inst)
            && self.origin(own.member.reg, self.editor.slots().of(inst).register())
                == self.origin(other.member.reg, other.interval.main.def(other_value))
    }

    /// Follows a value back through whole copies. An undefined source has no def.
    fn origin(&self, reg: VReg, def: Slot) -> (VReg, Option<Slot>) {
        let copied_from = |&(_, def): &(VReg, Option<Slot>)| {
            let def = def?;
            let copy = CopyOperands::of(self.editor.function(), self.editor.slots().inst_at(def)?)?;
            let source = copy.from.reg.virt().filter(|_| copy.is_full())?;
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
