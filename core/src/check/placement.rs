//! Where the step that lowers the frame has put the stack objects that are memory to *before*.
//!
//! Offsets are only proposed, by *after*'s list of objects or by a survey of its code. One is used
//! if it is sound, and the proof has to bear it out.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::symbols::number;
use crate::exec::lower::Lowered;
use crate::meaning::{Kind, Symbol};
use crate::mir::{Function, MemOperand, StackObject, StackSlot};

/// A frame that is realigned by more than this many times the stack's alignment is not followed.
const MAX_PHASES: i64 = 16;

/// The frame's base is `residue` bytes past a multiple of `alignment`. Once that is known, a
/// realigned pointer is at a constant offset too.
#[derive(Clone, Copy)]
pub struct Phase {
    pub alignment: i64,
    pub residue: i64,
}

/// From the frame's base.
#[derive(Default)]
pub struct Offsets {
    /// By their numbers in *before*.
    pub objects: FxHashMap<StackSlot, i64>,
    /// Of the stack pointer as the prologue leaves it.
    pub top: Option<i64>,
}

#[derive(Clone)]
pub struct Placement {
    pub phase: Phase,
    /// Where `alloca` starts. Past it both sides have one stack pointer, and plain memory.
    pub dynamic_top: Option<i64>,
    /// An object that has no sound place is not here.
    objects: FxHashMap<StackSlot, Range<i64>>,
    /// The offsets that belong to the function, in its own frame and in its caller's.
    own: Range<i64>,
    save_area: Option<Range<i64>>,
    /// The offset of the stack pointer at entry.
    entry: i64,
    grows_up: bool,
    callee_area: i64,
    stack_alignment: i64,
}

fn overlap(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start < b.end && b.start < a.end
}

fn functions<'a>(lowered: &Lowered<'a>) -> [&'a Function; 2] {
    [0, 1].map(|side| lowered.programs[side].function)
}

pub fn lowers_frame(lowered: &Lowered) -> bool {
    functions(lowered).map(Function::is_frame_lowered) == [false, true]
}

/// Every case that a proof must cover. Empty unless the step lowers the frame.
pub fn phases(lowered: &Lowered) -> Vec<Phase> {
    if !lowers_frame(lowered) {
        return Vec::new();
    }
    let convention = &lowered.storage.convention;
    let step = i64::from(convention.entry_alignment.unwrap_or(convention.stack_alignment)).max(1);
    let strictest = strictest_alignment(lowered.programs[1].function);
    let alignment = Some(strictest.max(convention.stack_alignment.into()))
        .filter(|&it| it > step && it <= MAX_PHASES * step && it.count_ones() == 1)
        .unwrap_or(step);
    (0..alignment).step_by(step as usize).map(|residue| Phase { alignment, residue }).collect()
}

fn strictest_alignment(function: &Function) -> i64 {
    let objects = function.stack.values().filter(|it| !it.is_dead && !it.is_fixed);
    let accesses = function.all_insts().flat_map(|it| &function[it].memory);
    let arguments = accesses.filter(|it| it.is_pseudo("stack"));
    let alignments =
        objects.filter_map(StackObject::alignment).chain(arguments.map(MemOperand::alignment));
    alignments.max().and_then(|it| it.try_into().ok()).unwrap_or(1)
}

impl Offsets {
    /// Absent for a frame whose list does not count from its base, or leaves something out.
    pub fn stated(lowered: &Lowered) -> Option<Self> {
        let functions @ [before, after] = functions(lowered);
        if after.has_variable_sized_objects()
            || lowered.storage.convention.entry_alignment.is_some()
            || after.stack.values().any(|it| it.is_scalable() && !it.is_dead)
            || strictest_alignment(after) > lowered.storage.convention.stack_alignment.into()
        {
            return None;
        }
        let free = after.stack.values().filter(|it| !it.is_fixed);
        let placed: FxHashMap<u32, i64> =
            free.map(|it| (number(functions, it), it.offset().unwrap_or(0))).collect();
        let offset = |(slot, object)| Some((slot, *placed.get(&number(functions, object))?));
        Some(Self { objects: before.stack.iter().filter_map(offset).collect(), top: None })
    }
}

impl Placement {
    pub fn new(lowered: &Lowered, phase: Phase, offsets: &Offsets) -> Self {
        let (before, convention) = (lowered.programs[0].function, &lowered.storage.convention);
        let (grows_up, callee_area) =
            (convention.wave.is_some(), i64::from(convention.callee_area));
        let stack_alignment = convention.stack_alignment.into();
        let dynamic_top = (offsets.top).filter(|top| {
            before.has_variable_sized_objects() && (top + phase.residue) % stack_alignment == 0
        });
        let kept = callee_area + i64::from(convention.call_area.unwrap_or(0));
        let own = match grows_up {
            true => 0..dynamic_top.unwrap_or(i64::MAX),
            false => {
                let above = if convention.save_area.is_some() { 0 } else { callee_area };
                dynamic_top.map_or(i64::MIN, |top| top.saturating_add(kept))
                    ..above - convention.frame_bias
            }
        };
        let mut placement = Self {
            phase,
            dynamic_top: dynamic_top.filter(|_| own.start <= own.end),
            objects: FxHashMap::default(),
            own,
            save_area: convention.save_area.clone(),
            entry: -convention.frame_bias,
            grows_up,
            callee_area,
            stack_alignment,
        };
        placement.place_objects(lowered, offsets);
        placement
    }

    fn place_objects(&mut self, lowered: &Lowered, offsets: &Offsets) {
        let before = &lowered.programs[0];
        let nodes = before.steps().flat_map(|step| &step.nodes);
        let used: FxHashSet<StackSlot> = nodes
            .filter_map(|node| {
                if let Kind::Address(Symbol::Stack(slot)) = node.kind { Some(slot) } else { None }
            })
            .collect();
        let bytes = |object: &StackObject, offset: i64| {
            let scale = match object.is_scalable() {
                true => lowered.storage.convention.vector_scale(before.function.target()),
                false => 1,
            };
            let size = object.size()?.checked_mul(scale.into())?;
            Some(offset..offset.checked_add(size.try_into().ok()?)?)
        };
        let (fixed, free): (Vec<_>, Vec<_>) = (before.function.stack.iter())
            .filter(|it| used.contains(&it.0))
            .partition(|it| it.1.is_fixed);
        for (slot, object) in fixed {
            self.objects.extend(bytes(object, object.offset().unwrap_or(0)).map(|it| (slot, it)));
        }
        for (slot, object) in free {
            let range = offsets.objects.get(&slot).and_then(|&offset| bytes(object, offset));
            let alignment = object.alignment().unwrap_or(1).max(1) as i64;
            let is_sound = |range: &Range<i64>| {
                alignment <= self.phase.alignment
                    && range.start.wrapping_add(self.phase.residue) % alignment == 0
                    && self.is_private(range.clone())
            };
            self.objects.extend(range.filter(is_sound).map(|it| (slot, it)));
        }
    }

    pub fn offset(&self, slot: StackSlot) -> Option<i64> {
        Some(self.objects.get(&slot)?.start)
    }

    pub fn lowest_offset(&self) -> Option<i64> {
        self.objects.values().map(|it| it.start).min()
    }

    pub fn is_own(&self, bytes: Range<i64>) -> bool {
        let mut areas = self.save_area.iter().chain([&self.own]);
        areas.any(|it| it.start <= bytes.start && bytes.end <= it.end)
    }

    /// Whether the bytes are the function's own, and in no object.
    pub fn is_private(&self, bytes: Range<i64>) -> bool {
        self.is_own(bytes.clone()) && !self.objects.values().any(|it| overlap(it, &bytes))
    }

    /// With the stack pointer at the offset `top`. A callee may use all of its call's frame, as
    /// Win64's does its home area.
    pub fn clobbered_by_call(&self, top: i64, frame_bytes: i64) -> Range<i64> {
        match self.grows_up {
            true => top..i64::MAX,
            false => i64::MIN..top.saturating_add(self.callee_area.max(frame_bytes)),
        }
    }

    pub fn allows_call(&self, top: i64, frame_bytes: i64) -> bool {
        let clobbered = self.clobbered_by_call(top, frame_bytes);
        top.wrapping_add(self.phase.residue) % self.stack_alignment == 0
            && (self.grows_up || clobbered.end <= self.entry)
            && self.is_private(clobbered)
    }
}
