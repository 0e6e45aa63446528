//! Finding, reading and writing the bits that an operand names.

use super::{Lowering, Virtual};
use crate::exec::program::{Cause, Effect};
use crate::exec::storage::{Location, Storage, width};
use crate::meaning::{Arena, Kind, MAX_BITS, Registers, Span, Value, constant, cut, undefined};
use crate::mir::{Reg, RegOperand, VReg};
use crate::targets::{RegClass, SubIndex};

impl Virtual {
    pub fn part(&self, storage: &mut Storage, index: SubIndex) -> Option<Location> {
        if index.is_whole() {
            return Some(self.whole.clone());
        }
        Some(storage.part(self.class?, index)?.shifted(self.whole.spans.first()?.start))
    }
}

impl Lowering<'_, '_> {
    /// Spoils the step if the register lacks the operand's part.
    pub(super) fn locate(&self, operand: &RegOperand) -> Location {
        self.try_locate(operand).unwrap_or_else(|| {
            Arena::spoil(1);
            Location::default()
        })
    }

    pub(super) fn try_locate(&self, operand: &RegOperand) -> Option<Location> {
        match operand.reg {
            Reg::None => Some(Location::default()),
            Reg::Phys(whole) => {
                let reg = self.function.target().sub_reg(whole, operand.sub)?;
                Some(self.storage.borrow_mut().physical(reg))
            }
            Reg::Virt(reg) => {
                let mut virtuals = self.virtuals.borrow_mut();
                let register = virtuals[reg].get_or_insert_with(|| self.add_virtual(reg));
                register.part(&mut self.storage.borrow_mut(), operand.sub)
            }
        }
    }

    fn add_virtual(&self, reg: VReg) -> Virtual {
        let class = self.function[reg].class.or_else(|| self.class_from_parts(reg));
        let mut storage = self.storage.borrow_mut();
        let whole = class.and_then(|class| storage.part(class, SubIndex::WHOLE));
        let whole = whole.unwrap_or_else(|| storage.generic(self.function, reg));
        let span = storage.add(width(&whole.with_above()), whole.is_per_thread);
        Virtual { class, whole: whole.shifted(span.start) }
    }

    /// For a fragment's register with no class: the narrowest one with every part that is named.
    fn class_from_parts(&self, reg: VReg) -> Option<RegClass> {
        let (function, target) = (self.function, self.function.target());
        let operands = function.references(reg).flat_map(|inst| function[inst].operands_of(reg));
        let parts: Vec<SubIndex> = operands.map(|it| it.sub).filter(|it| it.is_part()).collect();
        parts.first()?;
        let has_parts =
            |class: &RegClass| parts.iter().all(|&it| target.class_has_index(*class, it));
        target.classes().filter(has_parts).min_by_key(|&it| function.subtarget.class_bits(it))
    }

    /// The operand and the bits above it, as a move sees them.
    pub(super) fn read_operand(&self, operand: &RegOperand, offset: u32, bits: u32) -> Value {
        match operand {
            _ if self.convention.is_zero_register(operand) => constant(0, bits),
            _ if operand.is_undef() => undefined(bits),
            _ => self.read(operand, offset, bits),
        }
    }

    /// As many bits of `value` as the spans hold.
    pub(super) fn write(&self, spans: &[Span], value: Value, guard: Option<Value>) {
        let mut offset = 0;
        for span in cut(spans, 0, value.bits()) {
            for (within, value) in value.slice(offset, span.bits).chunks() {
                let to = Span { start: span.start + within, bits: value.bits() };
                self.effect(Effect::Write { to, value, guard });
            }
            offset += span.bits;
        }
    }

    /// On a target with threads, flags, masks and live-in lists speak only of the threads that are on.
    pub(super) fn forget(&self, spans: impl IntoIterator<Item = Span>, cause: Cause) {
        for span in spans {
            let guard = self.is_on(self.storage.borrow().is_per_thread(span.start));
            self.effect(Effect::Forget { span, guard, cause });
        }
    }

    /// The guard of a write to a register that each thread may have its own value in.
    pub(super) fn is_on(&self, is_per_thread: bool) -> Option<Value> {
        let wave = self.convention.wave.filter(|_| is_per_thread && self.shared.is_masked)?;
        // The mask has had its place since the registers that are reserved got theirs.
        let mask = self.storage.borrow().file.known_spans(wave.mask);
        Some(Value::node(Kind::IsOn, 1, &[read_spans(&mask, wave.size)]))
    }

    /// Of physical spans, what flags and live-in lists can make undefined.
    pub(super) fn tracked(&self, spans: impl IntoIterator<Item = Span>) -> Vec<Span> {
        let spans = spans.into_iter().filter(|_| self.function.properties.tracks_liveness);
        spans.flat_map(|span| span.without(&self.untracked)).collect()
    }
}

/// `bits` bits, undefined past the end of the spans.
pub fn read_spans(spans: &[Span], bits: u32) -> Value {
    let spans = cut(spans, 0, bits);
    let pieces = spans.iter().flat_map(|span| {
        (span.start..span.end())
            .step_by(MAX_BITS as usize)
            .map(|start| Value::node(Kind::Read(start), MAX_BITS.min(span.end() - start), &[]))
    });
    if spans.is_empty() { undefined(bits) } else { Value::join(pieces).any_ext(bits) }
}

impl Registers for Lowering<'_, '_> {
    fn bits(&self, register: &RegOperand) -> u32 {
        self.locate(register).bits()
    }

    fn read(&self, register: &RegOperand, offset: u32, bits: u32) -> Value {
        let earlier = self.bundle.borrow().earlier_value(register);
        let spans = match earlier {
            Some(span) => smallvec::smallvec![span],
            None => self.locate(register).with_above(),
        };
        read_spans(&cut(&spans, offset, bits), bits)
    }

    fn is_per_thread(&self, register: &RegOperand) -> bool {
        self.locate(register).is_per_thread
    }

    fn is_written_in_bundle(&self, register: &RegOperand) -> bool {
        self.bundle.borrow().has_written(&self.locate(register).spans)
    }

    fn loop_counter(&self) -> Value {
        let span = self.storage.borrow().loop_counter;
        read_spans(&[span], span.bits)
    }

    fn flipped_mode_bits(&self) -> Value {
        Lowering::flipped_mode_bits(self)
    }

    fn float_environment(&self) -> Value {
        let span = self.storage.borrow().environment;
        read_spans(&[span], span.bits)
    }
}
