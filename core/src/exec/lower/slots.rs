//! Spill slots. Nothing but spills and reloads touches one, so it is a register and not memory.

use super::Lowering;
use crate::exec::addresses::MAX_SCALE;
use crate::exec::program::{Effect, Step};
use crate::meaning::{Kind, Node, Operator, Span, Symbol, Value};
use crate::mir::StackSlot;

const MAX_SLOT_BYTES: u64 = 1 << 12;

impl Lowering<'_, '_> {
    /// Absent for a stack object that is memory.
    pub(super) fn slot_span(&self, slot: StackSlot) -> Option<Span> {
        let object = &self.function.stack[slot];
        if !object.is_spill_slot() || object.is_fixed || self.leaked_slots.borrow().contains(&slot)
        {
            return None;
        }

        let bytes = object.size().filter(|bytes| (1..=MAX_SLOT_BYTES).contains(bytes))?;
        let bits = 8 * bytes * if object.is_scalable() { MAX_SCALE } else { 1 };
        let add = || self.temporary(bits as u32, self.convention.wave.is_some());
        Some(*self.slots.borrow_mut().entry(slot).or_insert_with(add))
    }

    /// `bits` bits from the byte at `offset` on.
    pub(super) fn slot_part(&self, slot: StackSlot, offset: u32, bits: u32) -> Option<Span> {
        let (whole, first) = (self.slot_span(slot)?, offset.checked_mul(8)?);
        let after = whole.bits.checked_sub(first)?.checked_sub(bits)?;
        let start = whole.start + if self.convention.is_big_endian { after } else { first };
        Some(Span { start, bits })
    }

    /// Turns the step's loads and stores at spill slots into reads and writes.
    pub(super) fn use_spill_slots(&self, step: &mut Step) {
        if self.function.stack.is_empty() {
            return;
        }
        let part = |nodes: &[Node], address, bits| {
            let (slot, offset) = slot_and_offset(nodes, address)?;
            self.slot_part(slot, offset, bits)
        };
        for effect in &mut step.effects {
            if let Effect::Store { address, value, guard } = *effect
                && let Some(to) = part(&step.nodes, address, value.bits())
            {
                *effect = Effect::Write { to, value, guard };
            }
        }
        for index in 0..step.nodes.len() {
            let Node { kind: Kind::Load, bits, ref inputs } = step.nodes[index] else { continue };
            if let Some(from) = part(&step.nodes, inputs[0], bits) {
                step.nodes[index] =
                    Node { kind: Kind::Read(from.start), bits, inputs: [][..].into() };
            }
        }
    }

    pub(super) fn note_leaked_slots(&self, step: &Step) {
        for node in &step.nodes {
            if let Kind::Address(Symbol::Stack(slot)) = node.kind
                && self.slot_span(slot).is_some()
            {
                self.leaked_slots.borrow_mut().insert(slot);
            }
        }
    }
}

/// Of an address that is a stack object's, extended and with a constant added.
fn slot_and_offset(nodes: &[Node], address: Value) -> Option<(StackSlot, u32)> {
    let constant = |value: &Value| match nodes[value.index()].kind {
        Kind::Constant(value) => Some(value as u32),
        _ => None,
    };
    let Node { kind, inputs, .. } = &nodes[address.index()];
    match (kind, &inputs[..]) {
        (Kind::Address(Symbol::Stack(slot)), _) => Some((*slot, 0)),
        (Kind::Apply(Operator::Concat), [low, high @ ..])
            if high.iter().all(|it| constant(it).is_some()) =>
        {
            slot_and_offset(nodes, *low)
        }
        (Kind::Apply(Operator::Add), [a, b]) => {
            let (base, added) =
                constant(b).map(|it| (a, it)).or_else(|| Some((b, constant(a)?)))?;
            slot_and_offset(nodes, *base).map(|(slot, offset)| (slot, offset.wrapping_add(added)))
        }
        _ => None,
    }
}
