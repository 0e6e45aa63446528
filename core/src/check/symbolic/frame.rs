//! The stack. Addresses in a lowered frame are offsets from one term, the frame's base.
//!
//! In the step that lowers the frame, *before*'s objects lie where *after* says that they do. The
//! rest of *after*'s frame is *private*: it holds spills, saved registers and outgoing arguments,
//! and is kept in cells like registers. A call reads its arguments there, and clobbers all that is
//! past the stack pointer.

use std::collections::BTreeMap;

use lanescope_protocol::check::Side;
use rustc_hash::FxHashMap;

use super::{Machine, Subject};
use crate::check::align::Node;
use crate::check::placement::Placement;
use crate::check::terms::{Kind, Object, Term, Terms};
use crate::check::{colouring, symbols};
use crate::exec::lower::Lowered;
use crate::exec::program::Step;
use crate::exec::seeds::digest;
use crate::meaning::{Operator, Span, Symbol, cut};
use crate::mir::{Inst, StackSlot};

pub struct Frame {
    /// Offset 0 of the frame.
    base: Term,
    /// The same as the stack pointer holds it, which on AMDGPU is a multiple.
    scaled: Term,
    /// The stack pointer of a *before* that is not lowered, plain and scaled.
    outgoing: [Term; 2],
    placement: Option<Placement>,
    shared_objects: FxHashMap<StackSlot, StackSlot>,
    /// The lowest offset that was ever safe in *after*.
    deepest: i64,
    /// For each side, by their offsets.
    cells: [BTreeMap<i64, Span>; 2],
}

/// What a call finds on the stack.
pub struct Arguments {
    /// The stack pointer's offset.
    top: i64,
    /// Of *before*: each cell that may be defined, by its distance from there.
    cells: Vec<(i64, Term)>,
}

impl Frame {
    pub fn new(lowered: &Lowered, terms: &mut Terms) -> Self {
        let convention = &lowered.storage.convention;
        let mut address = |name: &str| {
            terms.raw(Kind::Address(digest(name), Object::Own), convention.stack_bits(), &[])
        };
        let is_scaled = convention.wave.is_some_and(|wave| wave.stack_scale > 1);
        let (base, outgoing) = (address(symbols::FRAME), address("outgoing"));
        let [scaled, scaled_outgoing] = if is_scaled {
            ["scaled frame", "scaled outgoing"].map(address)
        } else {
            [base, outgoing]
        };
        let placement = Placement::of(lowered);
        Self {
            base,
            scaled,
            outgoing: [outgoing, scaled_outgoing],
            placement,
            shared_objects: colouring::shared_objects(
                [0, 1].map(|side| lowered.programs[side].function),
            ),
            deepest: i64::MAX,
            cells: Default::default(),
        }
    }

    /// A loop hardly ever changes such a value, and as a PHI it would hide which cell it points at.
    pub fn is_address(&self, terms: &Terms, term: Term) -> bool {
        let base = terms.split_constant(Operator::Add, term).0;
        [self.base, self.scaled].contains(&base) || self.outgoing.contains(&base)
    }

    /// Whether the cell, by its first bit, is one of *before*'s outgoing arguments.
    pub fn is_outgoing(&self, start: u32) -> bool {
        self.cells[0].values().any(|cell| cell.start == start)
    }

    fn own_base(&self, side: Side) -> Term {
        if side == Side::Before { self.outgoing[0] } else { self.base }
    }
}

impl Machine<'_, '_> {
    /// Before the first step.
    pub(super) fn start_frame(&mut self) {
        if self.lowered.programs[1].function.is_frame_lowered() {
            let bias = self.lowered.storage.convention.frame_bias;
            let value = self.terms.with_constant(
                Operator::Add,
                self.frame.scaled,
                -i128::from(bias) as u128,
            );
            super::SIDES.into_iter().for_each(|side| self.set_stack_pointer(side, value));
        }
    }

    /// After the first step, which remembers what a return must hand back.
    pub(super) fn enter_frame(&mut self, side: Side) {
        if side == Side::Before && self.frame.placement.is_some() {
            self.set_stack_pointer(side, self.frame.outgoing[1]);
        }
    }

    fn set_stack_pointer(&mut self, side: Side, value: Term) {
        let storage = &self.lowered.storage;
        let spans = storage.convention.stack_pointer.map(|reg| storage.file.known_spans(reg));
        let mut offset = 0;
        for span in cut(&spans.unwrap_or_default(), 0, self.terms.bits(value)) {
            let piece = self.terms.extract(value, offset, span.bits);
            self.cells.write(self.terms, side, span, piece);
            offset += span.bits;
        }
    }

    pub(super) fn address(&mut self, side: Side, symbol: &Symbol, bits: u32) -> Term {
        match (symbol, &self.frame.placement) {
            (Symbol::Stack(slot), Some(placement))
                if side == Side::Before
                    && let Some(offset) = placement.offset(*slot) =>
            {
                self.terms.with_constant(Operator::Add, self.frame.base, offset as u128)
            }
            (Symbol::Stack(slot), _)
                if side == Side::Before
                    && let Some(&shared) = self.frame.shared_objects.get(slot) =>
            {
                symbols::address(
                    self.lowered,
                    self.terms,
                    Side::After,
                    &Symbol::Stack(shared),
                    bits,
                )
            }
            _ => symbols::address(self.lowered, self.terms, side, symbol, bits),
        }
    }

    /// A scaled stack pointer that is shifted right is a thread's address.
    pub(super) fn unscaled(&mut self, term: Term) -> Term {
        let Some(wave) = self.lowered.storage.convention.wave.filter(|it| it.stack_scale > 1)
        else {
            return term;
        };
        let [high, above] = self.terms.pieces(term)[..] else { return term };
        let ((whole, shift), Frame { base, scaled, outgoing, .. }) =
            (self.terms.source(high), &self.frame);
        let (pointer, offset) = self.terms.split_constant(Operator::Add, whole);
        let is_shift = shift == wave.stack_scale.ilog2()
            && self.terms.bits(high) + shift == self.terms.bits(whole)
            && self.terms.bits(term) >= self.terms.bits(whole)
            && self.terms.as_constant(above).is_some_and(|it| it.trailing_zeros() >= shift);
        match [(*scaled, *base), (outgoing[1], outgoing[0])]
            .into_iter()
            .find(|it| is_shift && it.0 == pointer)
        {
            Some((_, base)) => {
                let address =
                    self.terms.with_constant(Operator::Add, base, (offset as i32 >> shift) as u128);
                // The constant may go on, and name an address space.
                let space = self.terms.bits(above) - shift;
                if space == 0 {
                    return address;
                }
                let space = self.terms.extract(above, shift, space);
                self.terms.concat(&[address, space])
            }
            None => term,
        }
    }

    /// The lowest offset that no signal handler writes. Absent if that is not known.
    fn safe_depth(&mut self, side: Side) -> Option<i64> {
        let (convention, function) =
            (&self.lowered.storage.convention, self.lowered.programs[side as usize].function);
        let red_zone = convention.red_zone.filter(|_| function.is_frame_lowered())?;
        let red_zone = if function.ir.has_keyword("noredzone") { 0 } else { red_zone };
        let pointer = self.register(side, convention.stack_pointer?, convention.stack_bits());
        let top = self.terms.place(pointer);
        (top.base.0 == Some(self.frame.base))
            .then(|| top.signed_offset().saturating_sub(red_zone.into()))
    }

    pub(super) fn require_above_stack(
        &mut self,
        side: Side,
        address: Term,
        step: &Step,
        node: Node,
    ) {
        let (function, place) =
            (self.lowered.programs[side as usize].function, self.terms.place(address));
        // The members of a packet run at once, whatever their order.
        let is_in_packet = self.lowered.storage.convention.has_packets
            && step.inst.is_some_and(|it| function[it].is_bundled_with_previous());
        if place.base.0 == Some(self.frame.base)
            && !is_in_packet
            && self.safe_depth(side).is_some_and(|depth| place.signed_offset() < depth)
        {
            let insts = super::SIDES.map(|it| step.inst.filter(|_| it == side));
            self.require(node, Subject::BelowStack, insts, None);
        }
    }

    pub(super) fn note_stack_depth(&mut self, side: Side) {
        if side == Side::After && self.frame.placement.is_some() {
            self.frame.deepest = self.frame.deepest.min(self.safe_depth(side).unwrap_or(i64::MIN));
        }
    }

    /// After the last step. It covers the objects that are only reached at varying offsets.
    pub(super) fn require_objects_above_stack(&mut self) {
        let lowest = self.frame.placement.as_ref().and_then(Placement::lowest_offset);
        if lowest.is_some_and(|lowest| lowest < self.frame.deepest) {
            let subject =
                Subject::Breach("A stack object lies below the stack pointer and its red zone.");
            self.require(Node::ENTRY, subject, [None; 2], None);
        }
    }

    /// The offset of a private access of so many bits.
    fn private_offset(&self, side: Side, address: Term, bits: u32) -> Option<i64> {
        let (placement, place) = (self.frame.placement.as_ref()?, self.terms.place(address));
        let offset = place.signed_offset();
        let is_private = side == Side::Before
            || placement.is_private(offset..offset.saturating_add((bits / 8).into()));
        (place.base.0 == Some(self.frame.own_base(side)) && is_private).then_some(offset)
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

    pub(super) fn load_privately(&mut self, side: Side, address: Term, bits: u32) -> Option<Term> {
        let offset = self.private_offset(side, address, bits)?;
        Some(self.read_private(side, offset, bits))
    }

    fn read_private(&mut self, side: Side, offset: i64, bits: u32) -> Term {
        let spans = self.private_spans(side, offset, bits);
        let pieces: Vec<Term> =
            spans.into_iter().map(|span| self.cells.read(self.terms, side, span)).collect();
        self.terms.concat(&pieces)
    }

    /// Says whether the store is private.
    pub(super) fn store_privately(
        &mut self,
        side: Side,
        address: Term,
        value: Term,
        guard: Option<Term>,
    ) -> bool {
        let Some(offset) = self.private_offset(side, address, self.terms.bits(value)) else {
            return self.only_allocates(address, value);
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

    /// Absent unless the frame is being lowered and the stack pointer is at a known offset.
    pub(super) fn stack_arguments(&mut self, side: Side) -> Option<Arguments> {
        let convention = &self.lowered.storage.convention;
        let reg = convention.stack_pointer.filter(|_| self.frame.placement.is_some())?;
        let pointer = self.register(side, reg, convention.stack_bits());
        let place = self.terms.place(pointer);
        let base = if side == Side::Before { self.frame.outgoing[1] } else { self.frame.scaled };
        let scale = convention.wave.map_or(1, |wave| wave.stack_scale as i64);
        let top = (place.base.0 == Some(base)).then(|| place.signed_offset() / scale)?;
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

    pub(super) fn compare_stack_arguments(
        &mut self,
        [ours, theirs]: [&Arguments; 2],
        node: Node,
        insts: [Option<Inst>; 2],
    ) {
        let Some(placement) = &self.frame.placement else { return };
        let (clobbered, bits) = (placement.clobbered_by_call(theirs.top), self.cells.layout.bits);
        if !placement.allows_call(theirs.top) {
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
}
