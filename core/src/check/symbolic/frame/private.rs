//! The rest of *after*'s frame is *private*: it holds spills, saved registers and outgoing arguments,
//! and is kept in cells like registers. A call reads its arguments there, and clobbers all that is
//! past the stack pointer.

use lanescope_protocol::check::Side;

use crate::check::align::Node;
use crate::check::symbolic::{Machine, Subject};
use crate::check::terms::{Kind, Term};
use crate::exec::program::EventKind;
use crate::meaning::{Convention, Operator, Span};
use crate::mir::Inst;

/// What a call finds on the stack.
pub struct Arguments {
    /// The stack pointer's offset.
    top: i64,
    /// Of *before*: each cell that may be defined, by its distance from there.
    cells: Vec<(i64, Term)>,
}

impl Machine<'_, '_> {
    /// The offset of a private access of so many bits.
    fn private_offset(&self, side: Side, address: Term, bits: u32) -> Option<i64> {
        let place = self.terms.place(address);
        let bytes = place.signed_offset()..place.signed_offset().saturating_add((bits / 8).into());
        let is_private = match &self.frame.placement {
            Some(placement) => side == Side::Before || placement.is_private(bytes.clone()),
            None => self.frame.has_new_pushes && bytes.end <= 0,
        };
        (place.base.0 == Some(self.frame.own_bases(side)[0]) && is_private).then_some(bytes.start)
    }

    /// The parts of cells that hold so many bits from this offset on, the lowest bits first.
    fn private_spans(&mut self, side: Side, offset: i64, bits: u32) -> Vec<Span> {
        let (size, end) = (i64::from(self.cells.layout.bits / 8), offset + i64::from(bits / 8));
        let is_big_endian = self.lowered.storage.convention.is_big_endian;
        let part = |start: i64| {
            let cell =
                *self.frame.cells[side as usize].entry(start).or_insert_with(|| self.cells.add());
            let (from, to) = (offset.max(start), end.min(start + size));
            let below = if is_big_endian { start + size - to } else { from - start };
            Span { start: cell.start + 8 * below as u32, bits: 8 * (to - from) as u32 }
        };
        let mut spans: Vec<Span> =
            (offset - offset.rem_euclid(size)..end).step_by(size as usize).map(part).collect();
        if is_big_endian {
            spans.reverse();
        }
        spans
    }

    pub fn load_privately(&mut self, side: Side, address: Term, bits: u32) -> Option<Term> {
        let offset = self.private_offset(side, address, bits)?;
        let value = self.read_private(side, offset, bits);
        if (self.frame.has_new_pushes || side == Side::Before) && self.terms[value].has_undefined {
            let subject = Subject::Breach("The stack is read where no argument is known to be.");
            self.require(Node::ENTRY, subject, [None; 2], None);
        }
        Some(value)
    }

    fn read_private(&mut self, side: Side, offset: i64, bits: u32) -> Term {
        let spans = self.private_spans(side, offset, bits);
        let pieces: Vec<Term> =
            spans.into_iter().map(|span| self.cells.read(self.terms, side, span)).collect();
        self.terms.concat(&pieces)
    }

    /// Says whether the store is private.
    pub fn store_privately(
        &mut self,
        side: Side,
        address: Term,
        value: Term,
        guard: Option<Term>,
    ) -> bool {
        let Some(offset) = self.private_offset(side, address, self.terms.bits(value)) else {
            let only_allocates = self.only_allocates(address, value);
            let (offset, bits) =
                (self.terms.place(address).signed_offset(), self.terms.bits(value));
            for span in
                if only_allocates { self.private_spans(side, offset, bits) } else { Vec::new() }
            {
                self.forget(side, span);
            }
            return only_allocates;
        };
        let mut taken = 0;
        for span in self.private_spans(side, offset, self.terms.bits(value)) {
            let piece = self.terms.extract(value, taken, span.bits);
            self.write(side, span, piece, guard);
            taken += span.bits;
        }
        true
    }

    /// A push of an undefined value makes room for objects, which are undefined until they are stored to.
    fn only_allocates(&self, address: Term, value: Term) -> bool {
        let place = self.terms.place(address);
        let end = place.signed_offset().saturating_add((self.terms.bits(value) / 8).into());
        self.frame.placement.as_ref().is_some_and(|it| it.is_own(place.signed_offset()..end))
            && place.base.0 == Some(self.frame.base)
            && self.terms[value].kind == Kind::Undefined
            && self.terms[self.memory].kind == Kind::InitialMemory
    }

    /// Absent unless they are cells, and the stack pointer is at a known offset.
    pub fn stack_arguments(&mut self, side: Side, kind: EventKind) -> Option<Arguments> {
        let leaves = matches!(kind, EventKind::Return | EventKind::TailCall);
        if kind != EventKind::Call && !(leaves && self.frame.has_new_pushes) {
            return None;
        }
        let convention = &self.lowered.storage.convention;
        let reg = convention.stack_pointer.filter(|_| self.frame.follows_arguments())?;
        let pointer = self.register(side, reg, convention.stack_bits());
        let place = self.terms.place(pointer);
        let Some(scale) = place.base.0.and_then(|base| self.frame.scale_from(base, side)) else {
            let subject = Subject::Breach("At a call, the stack pointer is at no known offset.");
            self.require(Node::ENTRY, subject, [None; 2], None);
            return None;
        };
        let top = place.signed_offset() / scale;
        let mut cells = Vec::new();
        for (offset, span) in
            self.frame.cells[0].clone().into_iter().filter(|_| side == Side::Before)
        {
            let value = self.cells.read(self.terms, side, span);
            cells.extend(
                (offset >= top && self.terms[value].kind != Kind::Undefined)
                    .then_some((offset - top, value)),
            );
            self.forget(side, span);
        }
        Some(Arguments { top, cells })
    }

    pub fn compare_stack_arguments(
        &mut self,
        [ours, theirs]: [&Arguments; 2],
        node: Node,
        insts: [Option<Inst>; 2],
    ) {
        let before = self.lowered.programs[0].function;
        let bytes = insts[0].map_or(0, |call| Convention::call_frame_bytes(before, call));
        let (clobbered, is_allowed) = match &self.frame.placement {
            Some(it) => {
                (it.clobbered_by_call(theirs.top, bytes), it.allows_call(theirs.top, bytes))
            }
            None => (i64::MIN..theirs.top, ours.top == theirs.top),
        };
        let bits = self.cells.layout.bits;
        if !is_allowed {
            self.require(node, Subject::StackPointer, insts, None);
        }
        let passed = ours.cells.iter().map(|&(distance, value)| (theirs.top + distance, value));
        for (offset, value) in passed.clone() {
            let found = self.read_private(Side::After, offset, bits);
            self.require(node, Subject::StackArgument, insts, Some([value, found]));
        }
        let mut lost: Vec<Span> = self.frame.cells[1].range(clobbered).map(|it| *it.1).collect();
        lost.extend(passed.flat_map(|(offset, _)| self.private_spans(Side::After, offset, bits)));
        lost.into_iter().for_each(|span| self.forget(Side::After, span));
    }

    /// A lowered call does not say that its callee pops arguments, so *before* has to.
    pub fn pop_as_callee(&mut self, call: Inst) {
        let (convention, before) =
            (&self.lowered.storage.convention, self.lowered.programs[0].function);
        let Some(reg) = convention.stack_pointer.filter(|_| self.frame.placement.is_some()) else {
            return;
        };
        let bytes @ 1.. = convention.popped_by_callee(before, call) else { return };
        let pointer = self.register(Side::After, reg, convention.stack_bits());
        let popped = self.terms.with_constant(Operator::Add, pointer, bytes as u128);
        self.set_register(Side::After, reg, popped);
    }
}
