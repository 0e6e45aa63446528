//! Guesses where a frame has its objects, when its list does not say. Both sides are run, and an
//! address that *before* uses is taken to be the one that *after* uses in the same way.

use lanescope_protocol::check::Side;
use rustc_hash::FxHashMap;

use super::Machine;
use super::cells::Slice;
use crate::check::align::Node;
use crate::check::placement::Offsets;
use crate::check::terms::Term;
use crate::exec::seeds::digest;
use crate::mir::{Inst, Pointer, StackSlot};

#[derive(Default)]
pub struct Survey {
    /// The address of each of *before*'s objects.
    pub objects: FxHashMap<Term, StackSlot>,
    /// Each use by *before*: an object, or else the stack pointer, and the offset from it.
    ours: Vec<(u64, Option<StackSlot>, i64)>,
    /// The offset from the frame's base that *after* first has in each use.
    theirs: FxHashMap<u64, i64>,
}

impl Survey {
    pub fn offsets(&self) -> Offsets {
        let mut offsets = Offsets::default();
        for (usage, slot, within) in self.ours.iter().rev() {
            let Some(offset) = self.theirs.get(usage).map(|it| it.wrapping_sub(*within)) else {
                continue;
            };
            match slot {
                Some(slot) => _ = offsets.objects.insert(*slot, offset),
                None => offsets.top = Some(offset),
            }
        }
        offsets
    }
}

impl Machine<'_, '_> {
    /// Lowering the frame leaves memory operands as they are.
    pub(super) fn survey_access(
        &mut self,
        side: Side,
        node: Node,
        inst: Option<Inst>,
        address: Term,
    ) {
        let Some(inst) = inst.filter(|_| self.survey.is_some()) else { return };
        let function = self.lowered.programs[side as usize].function;
        let Some(memory) = function[inst].memory.first() else { return };
        let usage = match &memory.pointer {
            Pointer::Stack(slot) => digest((function.stack[*slot].written_number, memory.offset)),
            Pointer::Ir(name) => digest((name, memory.offset)),
            _ => return,
        };
        self.sight(side, digest((node, usage, memory.access)), address);
    }

    /// At an event, by its number, or else at the node's end. Until the first call, the stack
    /// pointer may be ahead of a prologue.
    pub(super) fn survey_registers(&mut self, side: Side, node: Node, event: Option<(u32, bool)>) {
        if self.survey.is_none() {
            return;
        }
        let (storage, layout) = (&self.lowered.storage, self.cells.layout);
        let is_call = event.is_some_and(|it| it.1);
        let lowest = |reg| storage.file.known_spans(reg).first().copied();
        let stack = storage.convention.stack_pointer.and_then(lowest).map(|it| it.start);
        let named = storage.named.iter().copied().chain(storage.convention.stack_pointer);
        for span in named.filter_map(lowest).filter(|it| is_call || Some(it.start) != stack) {
            let first = layout.variables_of(side, span).next().map(|it| self.cells.get(it));
            if let Some(Slice(term, 0)) = first {
                self.sight(side, digest((node, event, span.start)), term);
            }
        }
    }

    fn sight(&mut self, side: Side, usage: u64, address: Term) {
        let place = self.terms.place(address);
        let Some((root, _)) = place.base.0.and_then(|sum| self.address_in(sum)) else {
            return;
        };
        let (frame, offset) = (&self.frame, place.signed_offset());
        let Some(survey) = &mut self.survey else { return };
        match (side, frame.scale_from(root, side)) {
            (Side::After, Some(scale)) => _ = survey.theirs.entry(usage).or_insert(offset / scale),
            (Side::Before, Some(scale)) => survey.ours.push((usage, None, offset / scale)),
            (Side::Before, None) if let Some(&slot) = survey.objects.get(&root) => {
                survey.ours.push((usage, Some(slot), offset))
            }
            _ => {}
        }
    }
}
