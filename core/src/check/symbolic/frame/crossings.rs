//! An access stays on its side of a write of the register that its memory hangs on: the stack
//! pointer for an `alloca`, and until the frame is lowered, any pointer of the frame for an object.

use lanescope_protocol::check::Side;
use rustc_hash::FxHashSet;

use crate::check::align::Node;
use crate::check::symbolic::{Machine, Subject};
use crate::check::terms::{Object, Term};

/// The address, which an access with no meaning lacks, and what one such register held.
pub type Anchored = (Option<Term>, Term);

impl Machine<'_, '_> {
    pub(super) fn note_anchors(&mut self, side: Side, address: Option<Term>) {
        let lowered = self.lowered;
        if !self.frame.has_alloca && lowered.frame_registers.is_empty() {
            return;
        }
        let object = address.map(|it| self.terms.object(self.terms.place(it)));
        let may_be = |wanted| object.is_none_or(|it| it == wanted);
        let is_lowered = lowered.programs[side as usize].function.is_frame_lowered();
        let mut anchors = Vec::new();
        if self.frame.placement.is_none() && may_be(Object::Unknown) {
            anchors.extend(self.dynamic_pointer(side));
        }
        for &reg in lowered.frame_registers.iter().filter(|_| !is_lowered && may_be(Object::Frame))
        {
            anchors.push(self.register(side, reg, lowered.storage.convention.stack_bits()));
        }
        self.frame.anchored[side as usize].extend(anchors.into_iter().map(|it| (address, it)));
    }

    /// At a node's end. An access may have been split or merged, and so have another address.
    pub fn require_same_anchors(&mut self, node: Node) {
        let [ours, theirs] = std::mem::take(&mut self.frame.anchored);
        let (addresses, anchors): (FxHashSet<_>, FxHashSet<_>) = ours.iter().copied().unzip();
        let has_crossed = |access: &Anchored| match addresses.contains(&access.0) {
            true => !ours.contains(access),
            false => !anchors.is_empty() && !anchors.contains(&access.1),
        };
        if theirs.iter().any(has_crossed) {
            let words = "An access that may be to the stack has crossed a write of the stack or frame pointer.";
            self.require(node, Subject::Breach(words), [None; 2], None);
        }
    }
}
