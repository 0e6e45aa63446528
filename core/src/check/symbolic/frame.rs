//! The stack. Addresses in a lowered frame are offsets from one term, the frame's base.
//!
//! In the step that lowers the frame, *before*'s objects lie where *after* says that they do. The
//! rest of *after*'s frame is *private*: it holds spills, saved registers and outgoing arguments,
//! and is kept in cells like registers. A call reads its arguments there, and clobbers all that is
//! past the stack pointer.

use std::collections::BTreeMap;

use lanescope_protocol::check::Side;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Machine, Subject};
use crate::check::align::Node;
use crate::check::placement::Placement;
use crate::check::terms::{Kind, Object, Term, Terms};
use crate::check::{colouring, symbols};
use crate::exec::lower::Lowered;
use crate::exec::program::{EventKind, Program, Step};
use crate::exec::seeds::digest;
use crate::meaning::{Operator, Span, Symbol, cut, mask};
use crate::mir::{Inst, StackObject, StackSlot};
use crate::targets::{OpcodeTrait, PhysReg};

/// An address is looked for among only so many parts of a sum.
const MAX_SUMMANDS: usize = 12;

pub struct Frame {
    /// Offset 0 of the frame.
    base: Term,
    /// The same as the stack pointer holds it, which on AMDGPU is a multiple.
    scaled: Term,
    /// The stack pointer of a *before* that is not lowered, plain and scaled.
    outgoing: [Term; 2],
    scale: i64,
    placement: Option<Placement>,
    /// Then both sides keep their outgoing arguments in cells.
    has_new_pushes: bool,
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
    pub fn new(lowered: &Lowered, terms: &mut Terms, placement: Option<Placement>) -> Self {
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
        let [before, after] = [0, 1].map(|side| &lowered.programs[side]);
        Self {
            base,
            scaled,
            outgoing: [outgoing, scaled_outgoing],
            scale: convention.wave.map_or(1, |wave| wave.stack_scale as i64),
            placement,
            has_new_pushes: has_new_pushes(lowered),
            shared_objects: colouring::shared_objects([before.function, after.function]),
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

    /// If the term is the base that the side's stack pointer counts from: its units in a byte.
    pub fn scale_from(&self, term: Term, side: Side) -> Option<i64> {
        let position = self.own_bases(side).iter().position(|&it| it == term)?;
        Some([1, self.scale][position])
    }

    /// Plain and scaled.
    fn own_bases(&self, side: Side) -> [Term; 2] {
        let is_outgoing = side == Side::Before || self.has_new_pushes;
        if is_outgoing { self.outgoing } else { [self.base, self.scaled] }
    }

    fn dynamic_top(&self) -> Option<i64> {
        self.placement.as_ref()?.dynamic_top
    }

    /// Whether a call's arguments on the stack are cells, and not memory.
    fn follows_arguments(&self) -> bool {
        self.has_new_pushes || (self.placement.is_some() && self.dynamic_top().is_none())
    }
}

/// Whether *after* pushes arguments that *before* stores. A push may write more bytes than the store.
fn has_new_pushes(lowered: &Lowered) -> bool {
    let storage = &lowered.storage;
    let Some(pointer) = storage.convention.stack_pointer else { return false };
    let pushes = |program: &Program| {
        let target = program.function.target();
        let is_push = |&inst: &Inst| {
            let mut defs = target.info(program.function[inst].opcode).implicit_defs();
            program.function.is(inst, OpcodeTrait::MayStore) && defs.any(|it| it == pointer)
        };
        program.function.all_insts().filter(is_push).count()
    };
    let is_open =
        |it: &Program| !it.function.is_frame_lowered() && !it.function.has_variable_sized_objects();
    pushes(&lowered.programs[1]) > pushes(&lowered.programs[0])
        && lowered.programs.iter().all(is_open)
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
        // The objects have places only for one length of vector.
        let convention = &self.lowered.storage.convention;
        let mut objects = self.lowered.programs[1].function.stack.values();
        if self.frame.placement.is_some() && objects.any(StackObject::is_scalable) {
            for &(reg, value) in convention.initial.iter() {
                if Some(reg) == convention.vector_length {
                    let value = self.terms.constant(value.into(), convention.pointer_bits);
                    super::SIDES.into_iter().for_each(|side| self.set_register(side, reg, value));
                }
            }
        }
    }

    /// After the first step, which remembers what a return must hand back.
    pub(super) fn enter_frame(&mut self, side: Side) {
        let Frame { scaled, scale, outgoing, .. } = self.frame;
        match self.frame.dynamic_top() {
            Some(top) if side == Side::Before => {
                let offset = i128::from(top) * i128::from(scale);
                let pointer = self.terms.with_constant(Operator::Add, scaled, offset as u128);
                self.set_stack_pointer(side, pointer);
            }
            _ if self.frame.follows_arguments() && self.frame.own_bases(side) == outgoing => {
                self.set_stack_pointer(side, outgoing[1]);
            }
            _ => {}
        }
    }

    fn set_stack_pointer(&mut self, side: Side, value: Term) {
        let reg = self.lowered.storage.convention.stack_pointer;
        reg.into_iter().for_each(|reg| self.set_register(side, reg, value));
    }

    fn set_register(&mut self, side: Side, reg: PhysReg, value: Term) {
        let spans = self.lowered.storage.file.known_spans(reg);
        let mut offset = 0;
        for span in cut(&spans, 0, self.terms.bits(value)) {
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
            _ => {
                let address = symbols::address(self.lowered, self.terms, side, symbol, bits);
                if let (Symbol::Stack(slot), Some(survey)) = (symbol, &mut self.survey) {
                    survey.objects.insert(address, *slot);
                }
                address
            }
        }
    }

    /// An address in the frame whose low bits are replaced, or are all that is kept.
    pub(super) fn realigned(&mut self, term: Term) -> Option<Term> {
        let phase = self.frame.placement.as_ref()?.phase;
        let mut pieces = Some(self.terms.pieces(term)).filter(|it| it.len() <= 2)?;
        let (bits, replacement) = (self.terms.bits(pieces[0]), self.terms.as_constant(pieces[0]));
        let (whole, start) = self.terms.source(*pieces.get(usize::from(replacement.is_some()))?);
        let (base, offset) = self.terms.split_constant(Operator::Add, whole);
        let scale = self.frame.scale_from(base, Side::After)?;
        if bits > (phase.alignment * scale).ilog2() {
            return None;
        }
        let known = offset.wrapping_add((phase.residue * scale) as u128) & mask(bits);
        match replacement {
            Some(value) if start == bits && self.terms.bits(whole) == self.terms.bits(term) => {
                Some(self.terms.with_constant(Operator::Add, whole, value.wrapping_sub(known)))
            }
            None if start == 0 => {
                pieces[0] = self.terms.constant(known, bits);
                Some(self.terms.concat(&pieces))
            }
            _ => None,
        }
    }

    /// A scaled stack pointer that is shifted right is a thread's address.
    pub(super) fn unscaled(&mut self, term: Term) -> Option<Term> {
        let wave = self.lowered.storage.convention.wave.filter(|it| it.stack_scale > 1)?;
        let [high, above] = self.terms.pieces(term)[..] else { return None };
        let ((whole, shift), Frame { base, scaled, outgoing, .. }) =
            (self.terms.source(high), &self.frame);
        let (pointer, offset) = self.terms.split_constant(Operator::Add, whole);
        let is_shift = shift == wave.stack_scale.ilog2()
            && self.terms.bits(high) + shift == self.terms.bits(whole)
            && self.terms.bits(term) >= self.terms.bits(whole)
            && self.terms.as_constant(above).is_some_and(|it| it.trailing_zeros() >= shift);
        let (_, base) = [(*scaled, *base), (outgoing[1], outgoing[0])]
            .into_iter()
            .find(|it| is_shift && it.0 == pointer)?;
        let address =
            self.terms.with_constant(Operator::Add, base, (offset as i32 >> shift) as u128);
        // The constant may go on, and name an address space.
        let space = self.terms.bits(above) - shift;
        if space == 0 {
            return Some(address);
        }
        let space = self.terms.extract(above, shift, space);
        Some(self.terms.concat(&[address, space]))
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
        let root = place.base.0.and_then(|sum| self.address_in(sum));
        let Some((_, is_reduced)) = root.filter(|it| it.0 == self.frame.base && !is_in_packet)
        else {
            return;
        };
        let lowest = match self.frame.placement.as_ref().and_then(Placement::lowest_offset) {
            // What an `alloca` gave is gone once the stack pointer is at a known offset again.
            _ if is_reduced && function.has_variable_sized_objects() => i64::MIN,
            Some(object) if place.base.0 != Some(self.frame.base) => {
                object.max(place.signed_offset())
            }
            _ => place.signed_offset(),
        };
        if self.safe_depth(side).is_some_and(|depth| lowest < depth) {
            let insts = super::SIDES.map(|it| step.inst.filter(|_| it == side));
            self.require(node, Subject::BelowStack, insts, None);
        }
    }

    /// The address that a sum counts from, and whether something is subtracted from that.
    pub(super) fn address_in(&self, sum: Term) -> Option<(Term, bool)> {
        let mut pending = SmallVec::<[_; 8]>::from_iter([(sum, false)]);
        for _ in 0..MAX_SUMMANDS {
            let (term, is_reduced) = pending.pop()?;
            let inputs = &self.terms[term].inputs;
            match self.terms[term].kind {
                Kind::Address(..) => return Some((term, is_reduced)),
                Kind::Apply(Operator::Add) => {
                    pending.extend(inputs.iter().rev().map(|&it| (it, is_reduced)))
                }
                Kind::Apply(Operator::Sub) => pending.push((inputs[0], true)),
                _ => {}
            }
        }
        None
    }

    /// A lowered call does not say that its callee pops arguments, so *before* has to.
    pub(super) fn pop_as_callee(&mut self, call: Inst) {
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

    pub(super) fn load_privately(&mut self, side: Side, address: Term, bits: u32) -> Option<Term> {
        let offset = self.private_offset(side, address, bits)?;
        let value = self.read_private(side, offset, bits);
        if self.frame.has_new_pushes && self.terms[value].has_undefined {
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
    pub(super) fn store_privately(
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
    pub(super) fn stack_arguments(&mut self, side: Side, kind: EventKind) -> Option<Arguments> {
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

    pub(super) fn compare_stack_arguments(
        &mut self,
        [ours, theirs]: [&Arguments; 2],
        node: Node,
        insts: [Option<Inst>; 2],
    ) {
        let (clobbered, is_allowed) = match &self.frame.placement {
            Some(it) => (it.clobbered_by_call(theirs.top), it.allows_call(theirs.top)),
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
}
