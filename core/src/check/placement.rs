//! Where the step that lowers the frame has put the stack objects that are memory to *before*.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::exec::lower::Lowered;
use crate::meaning::{Kind, Symbol};
use crate::mir::{StackObject, StackSlot};

pub struct Placement {
    /// By their numbers in *before*. An object that has no sound place is not here.
    objects: FxHashMap<StackSlot, Range<i64>>,
    /// The offsets that belong to the function.
    own: Range<i64>,
    grows_up: bool,
    callee_area: i64,
    stack_alignment: i64,
}

fn overlap(a: &Range<i64>, b: &Range<i64>) -> bool {
    a.start < b.end && b.start < a.end
}

impl Placement {
    /// Absent for any other step.
    pub fn of(lowered: &Lowered) -> Option<Self> {
        let [before, after] = [0, 1].map(|side| lowered.programs[side].function);
        if before.is_frame_lowered() || !after.is_frame_lowered() {
            return None;
        }
        let convention = &lowered.storage.convention;
        let (grows_up, callee_area) =
            (convention.wave.is_some(), i64::from(convention.callee_area));
        let mut placement = Self {
            objects: FxHashMap::default(),
            own: if grows_up { 0..i64::MAX } else { i64::MIN..callee_area - convention.frame_bias },
            grows_up,
            callee_area,
            stack_alignment: convention.stack_alignment.into(),
        };
        let nodes = lowered.programs[0].steps().flat_map(|step| &step.nodes);
        let used: FxHashSet<StackSlot> = nodes
            .filter_map(|node| {
                if let Kind::Address(Symbol::Stack(slot)) = node.kind { Some(slot) } else { None }
            })
            .collect();
        let bytes = |object: &StackObject, offset: i64| {
            Some(offset..offset.checked_add(object.size()?.try_into().ok()?)?)
        };
        let (fixed, free): (Vec<_>, Vec<_>) =
            before.stack.iter().filter(|it| used.contains(&it.0)).partition(|it| it.1.is_fixed);
        for (slot, object) in fixed {
            placement
                .objects
                .extend(bytes(object, object.offset().unwrap_or(0)).map(|it| (slot, it)));
        }
        for (slot, object) in free {
            let number = super::symbols::number([before, after], object);
            let placed = after
                .stack
                .values()
                .find(|it| !it.is_fixed && super::symbols::number([before, after], it) == number);
            let range = placed.and_then(|it| bytes(object, it.offset().unwrap_or(0)));
            let alignment = object.alignment().unwrap_or(1).max(1) as i64;
            let is_sound = |range: &Range<i64>| {
                !object.is_scalable()
                    && alignment <= placement.stack_alignment
                    && range.start % alignment == 0
                    && placement.is_private(range.clone())
            };
            placement.objects.extend(range.filter(is_sound).map(|it| (slot, it)));
        }
        Some(placement)
    }

    pub fn offset(&self, slot: StackSlot) -> Option<i64> {
        Some(self.objects.get(&slot)?.start)
    }

    pub fn lowest_offset(&self) -> Option<i64> {
        self.objects.values().map(|it| it.start).min()
    }

    pub fn is_own(&self, bytes: Range<i64>) -> bool {
        self.own.start <= bytes.start && bytes.end <= self.own.end
    }

    /// Whether the bytes are the function's own, and in no object.
    pub fn is_private(&self, bytes: Range<i64>) -> bool {
        self.is_own(bytes.clone()) && !self.objects.values().any(|it| overlap(it, &bytes))
    }

    /// With the stack pointer at the offset `top`.
    pub fn clobbered_by_call(&self, top: i64) -> Range<i64> {
        if self.grows_up { top..i64::MAX } else { i64::MIN..top + self.callee_area }
    }

    pub fn allows_call(&self, top: i64) -> bool {
        let has_own_area =
            self.grows_up || top + self.callee_area <= self.own.end - self.callee_area;
        top % self.stack_alignment == 0
            && has_own_area
            && self.is_private(self.clobbered_by_call(top))
    }
}
