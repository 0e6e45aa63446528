//! What an instruction's defs leave in their registers, and around them.

use smallvec::SmallVec;

use super::operands::read_spans;
use super::unmodelled::feared;
use super::{Lowering, as_guard};
use crate::exec::program::{Cause, Effect, PER_THREAD_RESULT};
use crate::exec::storage::{Location, width};
use crate::meaning::{Kind, MAX_BITS, Span, Spans, Value, constant, cut};
use crate::mir::{Inst, RegOperand};
use crate::targets::{PhysReg, SubIndex};

/// What [`crate::meaning::Action::Write`] holds.
pub struct Write {
    pub register: RegOperand,
    pub offset: Option<u32>,
    pub value: Value,
    pub guard: Option<Value>,
    pub is_masked: bool,
}

impl Write {
    pub fn whole(register: RegOperand, value: Value) -> Self {
        Self { register, offset: None, value, guard: None, is_masked: true }
    }
}

/// Marks the key of a result that goes to a register which the opcode fixes.
pub const FIXED_RESULT: u64 = 1 << 30;

/// Marks the key of a result that goes to a spill slot.
pub const SLOT_RESULT: u64 = 1 << 29;

/// Gives a def its value, from a number that names the def on both sides of a pass, and a width.
pub type Source<'a> = &'a dyn Fn(u64, u32) -> Value;

/// What becomes of the defs that no write touches.
#[derive(Clone, Copy)]
pub struct Others<'a> {
    pub source: Source<'a>,
    /// Whether that goes for physical defs that the opcode does not describe. If not, they only
    /// tell of liveness.
    pub includes_extras: bool,
    pub guard: Option<Value>,
}

/// The results of the step's event.
pub fn results(key: u64, bits: u32) -> Value {
    Value::in_chunks(bits, |offset, bits| {
        Value::node(Kind::Result(key + u64::from(offset / MAX_BITS)), MAX_BITS, &[]).low(bits)
    })
}

impl Lowering<'_, '_> {
    pub(super) fn define(&self, inst: Inst, mut writes: Vec<Write>, others: Option<Others>) {
        // A PHI is lowered once for each of its inputs, and may have thousands.
        let instruction = &self.function[inst];
        let count = if instruction.is_phi() { 1 } else { usize::MAX };
        let defs = instruction.regs().take(count).filter(|it| it.is_def());
        let is_constant = |reg| self.function.target().is_constant_reg(reg);
        let defs = defs.filter(|def| {
            !self.convention.is_zero_register(def) && !def.reg.phys().is_some_and(is_constant)
        });
        let defs: SmallVec<[(&RegOperand, Location); 2]> =
            defs.map(|def| (def, self.locate(def))).collect();
        if let Some(others) = others {
            self.add_other_defs(inst, &defs, &mut writes, others);
        }
        let widenings = defs.iter().filter(|def| def.0.is_implicit());
        let listed: Spans = widenings.flat_map(|def| def.1.spans.clone()).collect();
        // `undef` speaks of the other lanes. A predicated def still keeps its own.
        for (def, own) in defs.iter().filter(|def| def.0.is_undef() && def.0.reg.virt().is_some()) {
            let whole = self.locate(&def.part(SubIndex::WHOLE)).with_above();
            let kept = [self.bundle.borrow().written(), &own.spans].concat();
            self.forget(whole.iter().flat_map(|span| span.without(&kept)), Cause::NotKept(inst));
        }

        let is_dead =
            |def: &&(&RegOperand, Location)| def.0.is_dead() && def.0.reg.phys().is_some();
        let live: Spans =
            defs.iter().filter(|it| !is_dead(it)).flat_map(|it| it.1.spans.clone()).collect();
        let dead = defs.iter().filter(is_dead).flat_map(|def| &def.1.spans);
        let dead = self.tracked(dead.flat_map(|span| span.without(&live)));
        for write in &writes {
            let location = self.locate(&write.register);
            if !location.spans.iter().all(|span| span.without(&dead).is_empty()) {
                self.apply(inst, write, &location, &listed);
            }
        }
        self.forget(dead, Cause::Dead(inst));
    }

    /// Writes that are not the instruction's listed defs.
    pub(super) fn apply_writes(&self, inst: Inst, writes: &[Write]) {
        writes.iter().for_each(|write| self.apply(inst, write, &self.locate(&write.register), &[]));
    }

    fn add_other_defs(
        &self,
        inst: Inst,
        defs: &[(&RegOperand, Location)],
        writes: &mut Vec<Write>,
        others: Others,
    ) {
        let (function, target) = (self.function, self.function.target());
        let opcode = function[inst].opcode;
        let mut touched: Spans =
            writes.iter().flat_map(|it| self.locate(&it.register).spans).collect();
        let mut implicit_count = 0;
        for &(def, ref location) in defs {
            let is_described = |reg: &PhysReg| {
                target.info(opcode).implicit_defs().any(|it| target.reg_contains(it, *reg))
            };
            let fixed = def.reg.phys().filter(|reg| def.is_implicit() && is_described(reg));
            let is_extra = def.is_implicit() && fixed.is_none() && def.reg.phys().is_some();
            let overlaps = |span: &Span| touched.iter().any(|other| other.overlaps(*span));
            let is_touched = location.spans.iter().any(overlaps);
            implicit_count += u64::from(def.is_implicit() && fixed.is_none() && !is_touched);
            // A def of the zero register is not among `defs`, but has its number.
            let number = match def.is_implicit() {
                true => implicit_count,
                false => {
                    1 + function[inst].defs().take_while(|&it| !std::ptr::eq(it, def)).count()
                        as u64
                }
            };
            // An opcode that moves the stack pointer says so. A pass adds that def only to keep an order.
            let is_ordering =
                def.reg.phys() == self.convention.stack_pointer && !target.is_shared_opcode(opcode);
            if is_touched
                || location.spans.is_empty()
                || (is_extra && (is_ordering || !others.includes_extras))
            {
                continue;
            }
            touched.extend(location.spans.iter().copied());
            let mut value = match fixed {
                // A run has one length of vector, also in streaming mode.
                _ if def.reg.phys().is_some_and(|it| Some(it) == self.convention.vector_length) => {
                    read_spans(&location.spans, location.bits())
                        ^ feared(self.fixed_results(location, others.source))
                }
                Some(_) => self.fixed_results(location, others.source),
                None => {
                    let thread = if location.is_per_thread { PER_THREAD_RESULT } else { 0 };
                    let key = thread | (2 * number + u64::from(def.is_implicit())) << 8;
                    (others.source)(key, location.bits())
                }
            };
            if self.clears_above(inst, location) && value.bits() >= self.member_bits(location) {
                value = value.zext(width(&location.with_above()));
            } else if self.convention.copies_whole_register {
                value = value.any_ext(width(&location.with_above()));
            }
            writes.push(Write { guard: others.guard, ..Write::whole(*def, value) });
        }
    }

    pub(super) fn clears_above(&self, inst: Inst, def: &Location) -> bool {
        let (isa, target) = (self.function.isa(), self.function.target());
        def.member.is_some_and(|low| {
            isa.zero_extended_register(target, low).is_some()
                && isa.clears_super_register(target, self.function[inst].opcode, low)
        })
    }

    pub(super) fn member_bits(&self, location: &Location) -> u32 {
        location.member.map_or(location.bits(), |reg| self.storage.borrow_mut().file.bits(reg))
    }

    /// For a register that the opcode or the calling convention fixes: `$eax` gets the low half of
    /// what `$rax` would.
    pub(super) fn fixed_results(&self, location: &Location, source: Source) -> Value {
        let root_at = |bit| self.storage.borrow().file.root_at(bit);
        let thread = if location.is_per_thread { PER_THREAD_RESULT } else { 0 };
        let mut pieces = Vec::new();
        for span in &location.spans {
            let mut start = span.start;
            while let Some((reg, root)) = root_at(start).filter(|_| start < span.end()) {
                let end = span.end().min(root.end());
                let whole = source(thread | FIXED_RESULT | (reg.index() as u64) << 8, root.bits);
                pieces.push(whole.slice(start - root.start, end - start));
                start = end;
            }
        }
        Value::join(pieces)
    }

    fn apply(&self, inst: Inst, write: &Write, location: &Location, listed: &[Span]) {
        let Write { register, value, .. } = *write;
        let is_on = self.is_on(location.is_per_thread && write.is_masked);
        let guard = write.guard.into_iter().chain(is_on).fold(constant(1, 1), |a, b| a & b);
        let guard = as_guard(guard);
        let (offset, own) = (write.offset.unwrap_or(0), location.bits());
        let end = offset.saturating_add(value.bits());
        self.write(&cut(&location.spans, offset, u32::MAX), value, guard);

        // A partial def reads and writes its whole register, so the MIR does state those bits.
        let is_partial = register.sub.is_part() && !register.is_undef();
        let mut taken = own.saturating_sub(offset);
        for span in
            cut(&location.above, offset.saturating_sub(own), end.saturating_sub(own.max(offset)))
        {
            let implied = if is_partial { Spans::new() } else { span.without(listed) };
            let above = value.slice(taken, span.bits);
            if implied[..] != [span] {
                self.write(&[span], above, guard);
            }
            for part in implied {
                let chunks = above.slice(part.start - span.start, part.bits).chunks();
                let chunks = chunks.map(|(_, it)| Value::node(Kind::Implied, it.bits(), &[it]));
                self.write(&[part], Value::join(chunks), guard);
            }
            taken += span.bits;
        }

        if write.offset.is_none() {
            let lost = if is_partial { 0 } else { self.shadowed_bits(&register, location) };
            for span in cut(&location.with_above(), end, (own + lost).saturating_sub(end)) {
                self.effect(Effect::Forget { span, guard, cause: Cause::NotKept(inst) });
            }
            for span in self.shadowed_below(&register, location) {
                self.effect(Effect::Forget { span, guard, cause: Cause::NotKept(inst) });
            }
        }
    }

    /// The bits below a def that have no unit of their own: SystemZ's `$f0d` is the top of `$v0`.
    fn shadowed_below(&self, def: &RegOperand, location: &Location) -> Spans {
        let (target, storage) = (self.function.target(), self.storage.borrow());
        let below = |own: &Span| {
            let (reg, (root, whole)) = (def.reg.phys()?, storage.file.root_at(own.start)?);
            let is_covered = || target.units(root).all(|it| target.units(reg).any(|own| own == it));
            (own.start > whole.start && is_covered()).then(|| whole.without(&location.with_above()))
        };
        location.spans.iter().filter_map(below).flatten().collect()
    }

    /// How many bits above the def LLVM takes for overwritten with it, as the top of `$rax` is with `$eax`.
    pub(super) fn shadowed_bits(&self, def: &RegOperand, location: &Location) -> u32 {
        let (target, above) = (self.function.target(), width(&location.above));
        let Some(reg) = def.reg.phys().filter(|_| above > 0) else {
            return if def.sub.is_whole() { above } else { 0 };
        };
        let mut storage = self.storage.borrow_mut();
        let is_same = |wider: &PhysReg| target.units(*wider).len() == target.units(reg).len();
        let around = std::iter::successors(Some(reg), |&it| storage.file.wider(it).filter(is_same));
        let widest = around.last().unwrap_or(reg);
        above.min(storage.file.bits(widest) - location.bits())
    }
}
