//! The stack. Addresses in a lowered frame are offsets from one term, the frame's base.
//! In the step that lowers the frame, *before*'s objects lie where *after* has placed them.

mod crossings;
mod depth;
mod private;

use std::collections::BTreeMap;

use lanescope_protocol::check::Side;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

pub use private::Arguments;

use super::Machine;
use crate::check::placement::Placement;
use crate::check::symbols;
use crate::check::terms::{Kind, Object, Term, Terms};
use crate::exec::lower::Lowered;
use crate::exec::program::Program;
use crate::exec::seeds::digest;
use crate::meaning::{Operator, Span, Symbol, cut, mask};
use crate::mir::{Inst, StackObject};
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
    has_alloca: bool,
    /// If so: for each side, the latest stack pointer in this node.
    pointers: [Option<Term>; 2],
    /// For each side, the accesses in this node.
    anchored: [FxHashSet<crossings::Anchored>; 2],
    /// The lowest offset that was ever safe in *after*.
    deepest: i64,
    /// For each side, the offset of the lowest object whose address the program can have.
    lowest_objects: [Option<i64>; 2],
    /// For each side, how many accesses in this node ran while the stack pointer was above that.
    uncovered_accesses: [usize; 2],
    /// For each side, by their offsets.
    cells: [BTreeMap<i64, Span>; 2],
}

impl Frame {
    pub fn new(lowered: &Lowered, terms: &mut Terms, placement: Option<Placement>) -> Self {
        let convention = &lowered.storage.convention;
        let mut address = |name: &str| {
            terms.raw(Kind::Address(digest(name), Object::Frame), convention.stack_bits(), &[])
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
            has_alloca: before.function.has_variable_sized_objects(),
            pointers: [None; 2],
            anchored: Default::default(),
            deepest: i64::MAX,
            lowest_objects: [before, after].map(|it| {
                let objects = it.function.stack.values();
                let locals =
                    objects.filter(|it| !(it.is_fixed || it.is_dead || it.is_spill_slot()));
                locals.filter_map(StackObject::offset).min()
            }),
            uncovered_accesses: [0; 2],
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
    pub fn start_frame(&mut self) {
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
    pub fn enter_frame(&mut self, side: Side) {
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
            self.unlisted_writes.extend(self.cells.layout.variables_of(side, span));
            offset += span.bits;
        }
    }

    pub fn address(&mut self, side: Side, symbol: &Symbol, bits: u32) -> Term {
        match (symbol, &self.frame.placement) {
            (Symbol::Stack(slot), Some(placement))
                if side == Side::Before
                    && let Some(offset) = placement.offset(*slot) =>
            {
                self.terms.with_constant(Operator::Add, self.frame.base, offset as u128)
            }
            (Symbol::Stack(slot), _)
                if side == Side::Before
                    && let Some(&shared) = self.terms.aliasing.shared_objects.get(slot) =>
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
    pub fn realigned(&mut self, term: Term) -> Option<Term> {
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
    pub fn unscaled(&mut self, term: Term) -> Option<Term> {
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

    /// The address that a sum counts from, and whether something is subtracted from that.
    pub fn address_in(&self, sum: Term) -> Option<(Term, bool)> {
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
}
