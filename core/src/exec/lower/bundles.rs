//! Bundles, and `killed` flags.
//!
//! A bundle's members run in order, but an operand without `internal` reads what its register held
//! before the bundle. Kills take effect at the end.

use smallvec::SmallVec;

use super::control::Assembly;
use super::operands::read_spans;
use super::{Lowering, as_guard};
use crate::exec::program::{Cause, Effect};
use crate::exec::storage::width;
use crate::meaning::{Action, Span, Value, cut};
use crate::mir::{Inst, Instruction, RegFlags, RegOperand};
use crate::targets::{Opcode, OpcodeTrait};

#[derive(Default)]
pub struct Bundle {
    member: Option<Inst>,
    /// Copies from before the bundle, for the operands that an earlier member overwrites.
    copies: Vec<(Inst, RegOperand, Span)>,
    written: Vec<Span>,
    /// For each predicated member that kills a register, whether it runs.
    predicates: Vec<(Inst, Span)>,
}

impl Bundle {
    pub fn earlier_value(&self, operand: &RegOperand) -> Option<Span> {
        let is_it = |(inst, other, _): &&(Inst, RegOperand, Span)| {
            Some(*inst) == self.member && (other.reg, other.sub) == (operand.reg, operand.sub)
        };
        Some(self.copies.iter().find(is_it).filter(|_| reads_outside(operand))?.2)
    }

    pub fn has_written(&self, spans: &[Span]) -> bool {
        spans.iter().any(|span| self.written.iter().any(|other| other.overlaps(*span)))
    }

    pub fn forget_predicate(&mut self, inst: Inst) {
        self.predicates.retain(|it| it.0 != inst);
    }

    pub fn written(&self) -> &[Span] {
        &self.written
    }
}

fn reads_outside(operand: &RegOperand) -> bool {
    operand.is_use() && !operand.flags.contains(RegFlags::INTERNAL)
}

fn is_marker(instruction: &Instruction) -> bool {
    use Opcode as Op;
    [Op::BUNDLE, Op::LIFETIME_START, Op::LIFETIME_END, Op::JUMP_TABLE_DEBUG_INFO]
        .contains(&instruction.opcode)
        || instruction.has_no_slot()
        || instruction.marks_position()
}

impl Lowering<'_, '_> {
    pub(super) fn bundle(&self, head: Inst, assembly: &mut Assembly) {
        let function = self.function;
        let mut members: SmallVec<[Inst; 4]> =
            function.bundle(head).filter(|&inst| !is_marker(&function[inst])).collect();
        if function.isa().loads_before_stores(&function[head]) {
            members.sort_by_key(|&inst| function.is(inst, OpcodeTrait::MayStore));
        }
        if self.convention.has_packets {
            members
                .sort_by_key(|&inst| self.leaves(inst) || function.is(inst, OpcodeTrait::Branch));
        }
        // What is in a delay slot runs before the branch or the call takes effect.
        members.sort_by_key(|&inst| function.is(inst, OpcodeTrait::DelaySlot));
        if members.len() > 1 {
            assembly.push(self.plain_step(Some(head), || self.copy_overwritten_reads(&members)));
        }
        for (position, &inst) in members.iter().enumerate() {
            // Outside a packet, a taken branch skips the members behind it.
            if position > 0 && !self.convention.has_packets {
                self.take_pending(assembly);
            }
            self.bundle.borrow_mut().member = Some(inst);
            self.instruction(inst, assembly);
            let written = self.def_spans(inst);
            self.bundle.borrow_mut().written.extend(written);
        }
        let bundle = self.bundle.take();
        // A return or a jump out of the function kills what it passes on only if it is taken.
        members.retain(|&mut inst| {
            !function.is(inst, OpcodeTrait::Return) && !self.escapes(inst, assembly)
        });
        for inst in members {
            let is_last = |it: &&RegOperand| {
                it.is_killed() && reads_outside(it) && !self.is_handed_over(inst, it)
            };
            let killed = function[inst].uses().filter(is_last).filter_map(|it| it.reg.phys());
            let killed = killed.filter(|&reg| !self.idle_kills.contains(&(inst, reg)));
            let killed = killed.flat_map(|reg| self.storage.borrow_mut().file.spans(reg));
            let killed = self.tracked(killed.flat_map(|span| span.without(&bundle.written)));
            let predicate = bundle.predicates.iter().find(|it| it.0 == inst).map(|it| it.1);
            let kill = || match predicate {
                None => self.forget(killed.clone(), Cause::Killed(inst)),
                Some(predicate) => {
                    let (guard, cause) = (Some(read_spans(&[predicate], 1)), Cause::Killed(inst));
                    killed
                        .iter()
                        .for_each(|&span| self.effect(Effect::Forget { span, guard, cause }));
                }
            };
            if !killed.is_empty() {
                assembly.push(self.plain_step(Some(inst), kill));
            }
        }
    }

    /// An instruction that does not run kills nothing: the other arm of a converted diamond may
    /// still read the register.
    pub(super) fn note_predicate(&self, inst: Inst, actions: &[Action]) {
        let mut guards = actions.iter().map(|action| match *action {
            Action::Write { guard, .. } | Action::Store { guard, .. } => as_guard(guard),
            _ => None,
        });
        let kills = self.function[inst].uses().any(|it| it.is_killed() && it.reg.phys().is_some());
        if let Some(Some(guard)) = guards.next().filter(|_| kills && self.convention.wave.is_none())
            && guards.all(|other| other.map(Value::index) == Some(guard.index()))
        {
            let predicate = self.keep(guard);
            self.bundle.borrow_mut().predicates.push((inst, predicate));
        }
    }

    /// When LLVM expands a pseudo-instruction, its `implicit killed $z6_z7` goes to the first
    /// instruction and its `implicit-def $z6_z7` to the last. Together they keep the other lanes.
    fn is_handed_over(&self, inst: Inst, operand: &RegOperand) -> bool {
        const MAX_EXPANSION: usize = 4;
        let function = self.function;
        let later = std::iter::successors(function.next(inst), |&it| function.next(it));
        let mut defs = later.take(MAX_EXPANSION).flat_map(|it| function[it].defs());
        operand.is_implicit()
            && !self.leaves(inst)
            && defs.any(|def| def.is_implicit() && def.reg == operand.reg)
    }

    /// A tail call may be a plain jump with a register mask.
    pub(super) fn leaves(&self, inst: Inst) -> bool {
        self.function[inst].reg_masks().next().is_some()
            || self.function.is(inst, OpcodeTrait::Call)
            || self.function.is(inst, OpcodeTrait::Return)
    }

    fn def_spans(&self, inst: Inst) -> Vec<Span> {
        // `$r3 = LHZ 0, killed $x3` leaves a new top half, which the kill does not reach.
        let spans = |def: &RegOperand| {
            let location = self.try_locate(def)?;
            let above = match def.reg.phys() {
                Some(_) if self.clears_above(inst, &location) => width(&location.above),
                Some(_) => self.shadowed_bits(def, &location),
                None => 0,
            };
            Some(cut(&location.with_above(), 0, location.bits() + above))
        };
        self.function[inst].defs().filter_map(spans).flatten().collect()
    }

    fn copy_overwritten_reads(&self, members: &[Inst]) {
        let mut bundle = Bundle::default();
        for &inst in members {
            // A call or a return passes on what its bundle wrote.
            let described =
                self.function.target().info(self.function[inst].opcode).operands().len();
            let is_own = |(at, it): &(usize, &RegOperand)| {
                it.is_use() && !((it.is_implicit() || *at >= described) && self.leaves(inst))
            };
            let reads = self.function[inst].regs_with_positions().filter(is_own).map(|it| it.1);
            // In a packet the meaning decides, since LLVM flags reads of old values `internal` too.
            let may_be_old = |it: &&RegOperand| self.convention.has_packets || reads_outside(it);
            for operand in reads.filter(may_be_old) {
                let location = self.locate(operand);
                if bundle.has_written(&location.spans) {
                    let spans = location.with_above();
                    let copy = self.temporary(width(&spans), location.is_per_thread);
                    self.write(&[copy], read_spans(&spans, copy.bits), None);
                    bundle.copies.push((inst, *operand, copy));
                }
            }
            bundle.written.extend(self.def_spans(inst));
        }
        self.bundle.borrow_mut().copies = bundle.copies;
    }
}
