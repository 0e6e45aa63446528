//! The stack pointer has to cover what is in use, or a signal handler may write there.

use cranelift_entity::SecondaryMap;
use lanescope_protocol::check::Side;

use crate::check::align::{Node, Product};
use crate::check::placement::Placement;
use crate::check::symbolic::{Machine, SIDES, Subject, Touch};
use crate::check::terms::{Kind, Term};
use crate::exec::program::Step;
use crate::meaning::{self, Symbol};
use crate::mir::{Inst, InstFlags, RegOperand};
use crate::targets::OpcodeTrait;

impl Machine<'_, '_> {
    /// The lowest offset in the frame that no signal handler writes. Absent if that is not known.
    fn safe_depth(&mut self, side: Side) -> Option<i64> {
        self.safe_depth_from(side, self.frame.base)
    }

    /// The same from any base that the stack pointer counts from, such as a realigned one.
    fn safe_depth_from(&mut self, side: Side, base: Term) -> Option<i64> {
        let (convention, function) =
            (&self.lowered.storage.convention, self.lowered.programs[side as usize].function);
        let red_zone = convention.red_zone.filter(|_| function.is_frame_lowered())?;
        let red_zone = if function.ir.has_keyword("noredzone") { 0 } else { red_zone };
        let pointer = self.register(side, convention.stack_pointer?, convention.stack_bits());
        let top = self.terms.place(pointer);
        (top.base.0 == Some(base)).then(|| top.signed_offset().saturating_sub(red_zone.into()))
    }

    pub fn require_above_stack(&mut self, side: Side, address: Term, step: &Step, node: Node) {
        let (function, place) =
            (self.lowered.programs[side as usize].function, self.terms.place(address));
        self.note_anchors(side, Some(address));
        // The members of a packet run at once, whatever their order.
        let convention = &self.lowered.storage.convention;
        let moves_stack =
            |inst: Inst| function[inst].defs().any(|it| it.reg.phys() == convention.stack_pointer);
        let is_beside_move = step.inst.is_some_and(|inst| {
            convention.has_packets
                && function[inst].is_bundled_with_previous()
                && function.bundle(function.bundle_head(inst)).any(moves_stack)
        });
        let insts = SIDES.map(|it| step.inst.filter(|_| it == side));
        let moved_base = place.base.0.filter(|&it| it != self.frame.base && !is_beside_move);
        let depth = moved_base.and_then(|base| self.safe_depth_from(side, base));
        if depth.is_some_and(|depth| place.signed_offset() < depth) {
            return self.require(node, Subject::BelowStack, insts, None);
        }
        let root = place.base.0.and_then(|sum| self.address_in(sum));
        let (root, is_reduced) = match root {
            _ if is_beside_move => return,
            Some(root) => root,
            // The caller cannot know an address in this frame.
            None if place
                .base
                .0
                .is_some_and(|it| matches!(self.terms[it].kind, Kind::Incoming(_))) =>
            {
                return;
            }
            None => return self.note_access_through_pointer(side),
        };
        if root == self.frame.outgoing[0] && place.base.0 != Some(root) {
            let words = "The arguments of a call are reached at an offset that varies.";
            return self.require(node, Subject::Breach(words), [None; 2], None);
        } else if root != self.frame.base {
            return;
        }
        let lowest = match self.frame.placement.as_ref().and_then(Placement::lowest_offset) {
            // What an `alloca` gave is gone once the stack pointer is at a known offset again.
            _ if is_reduced && function.has_variable_sized_objects() => i64::MIN,
            Some(object) if place.base.0 != Some(self.frame.base) => {
                object.max(place.signed_offset())
            }
            _ => place.signed_offset(),
        };
        if self.safe_depth(side).is_some_and(|depth| lowest < depth) {
            self.require(node, Subject::BelowStack, insts, None);
        }
    }

    /// A pointer from anywhere may lead to a stack object that the stack pointer does not cover.
    fn note_access_through_pointer(&mut self, side: Side) {
        let objects = self.frame.lowest_objects[side as usize];
        if objects.is_some_and(|lowest| self.safe_depth(side).is_some_and(|depth| lowest < depth)) {
            self.frame.uncovered_accesses[side as usize] += 1;
        }
    }

    /// An access with no meaning has no address to go by.
    pub fn note_unmodelled_access(&mut self, side: Side, step: &Step) {
        let function = self.lowered.programs[side as usize].function;
        let Some(inst) = step.inst else { return };
        let is_unmodelled = step.event.as_ref().is_some_and(|it| it.is_opaque)
            || step.nodes.iter().any(|it| it.kind == meaning::Kind::Memory);
        let is = |facts: [OpcodeTrait; 2]| facts.into_iter().any(|it| function.is(inst, it));
        if is_unmodelled
            && is([OpcodeTrait::MayLoad, OpcodeTrait::MayStore])
            && !is([OpcodeTrait::Call, OpcodeTrait::Return])
            && !function[inst].flags.intersects(InstFlags::FRAME_SETUP | InstFlags::FRAME_DESTROY)
        {
            self.note_anchors(side, None);
            self.note_access_through_pointer(side);
        }
    }

    /// Where a pointer may lead into the frame. While that is lowered, it is from wherever *before*
    /// names a local object: shrink-wrapping leaves other accesses outside the frame's life.
    pub fn exposed_nodes(&self, product: &Product) -> SecondaryMap<Node, bool> {
        let mut exposed = SecondaryMap::with_default(self.frame.placement.is_none());
        let programs = &self.lowered.programs;
        let is_local = |it: &meaning::Node| match it.kind {
            meaning::Kind::Address(Symbol::Stack(slot)) => {
                let object = &programs[0].function.stack[slot];
                !object.is_fixed && !object.is_spill_slot()
            }
            _ => false,
        };
        let names_local = |&node: &Node| {
            let mut steps = product.nodes[node].steps(programs, Side::Before);
            !exposed[node] && steps.any(|step| step.nodes.iter().any(is_local))
        };
        let mut pending = Vec::from_iter(product.nodes.keys().filter(names_local));
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut exposed[node], true) {
                pending.extend(product.nodes[node].successors.iter().map(|it| it.node));
            }
        }
        exposed
    }

    /// At a node's end.
    pub fn require_covered_accesses(&mut self, node: Node, is_exposed: bool) {
        let [ours, theirs] = std::mem::take(&mut self.frame.uncovered_accesses);
        if theirs > ours && is_exposed {
            let words = "An access has moved out of the frame's life, and its pointer may lead into the frame.";
            self.require(node, Subject::Breach(words), [None; 2], None);
        }
    }

    /// After each step. Wherever an `alloca` takes the stack pointer, the stack can overflow.
    pub fn note_stack_depth(&mut self, side: Side, step: &Step, node: Node) {
        if let Some(pointer) = self.dynamic_pointer(side)
            && self.frame.pointers[side as usize].replace(pointer) != Some(pointer)
        {
            let (address, guard) = (Some(pointer), self.guard(None));
            let touch =
                Touch { inst: step.inst, address, bits: 8, guard, is_store: false, calls: None };
            self.record.touches[node][side as usize].push(touch);
        }
        if side == Side::After && self.frame.placement.is_some() {
            self.frame.deepest = self.frame.deepest.min(self.safe_depth(side).unwrap_or(i64::MIN));
        }
    }

    /// Absent unless an `alloca` may move it.
    pub(super) fn dynamic_pointer(&mut self, side: Side) -> Option<Term> {
        let convention = &self.lowered.storage.convention;
        let reg = convention.stack_pointer.filter(|_| self.frame.has_alloca)?;
        Some(self.register(side, reg, convention.stack_bits()))
    }

    /// At a node's end. Without a call, nothing else would show that an `alloca` has its room.
    pub fn require_same_room(&mut self, node: Node) {
        self.frame.pointers = [None; 2];
        if self.frame.placement.is_none()
            && let [Some(ours), Some(theirs)] = SIDES.map(|side| self.dynamic_pointer(side))
        {
            let pointer = self.lowered.storage.convention.stack_pointer.map(RegOperand::read);
            self.require(node, Subject::State(pointer), [None; 2], Some([ours, theirs]));
        }
    }

    /// After the last step. It covers the objects that are only reached at varying offsets.
    pub fn require_objects_above_stack(&mut self) {
        let lowest = self.frame.placement.as_ref().and_then(Placement::lowest_offset);
        if lowest.is_some_and(|lowest| lowest < self.frame.deepest) {
            let subject =
                Subject::Breach("A stack object lies below the stack pointer and its red zone.");
            self.require(Node::ENTRY, subject, [None; 2], None);
        }
    }
}
