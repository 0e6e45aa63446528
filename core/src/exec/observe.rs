//! What happens at an event: the world outside sees values and memory, and may change memory.

use super::machine::{Flow, Machine};
use super::program::{Event, EventKind, Input, Role};
use super::run::{End, Observation, Seen, Wide};
use crate::isa::conditions::Quirk;
use crate::isa::meanings::Meanings;
use crate::meaning::Bits;
use crate::mir::Inst;
use crate::targets::OpcodeTrait;

impl Machine<'_> {
    pub(super) fn remember_entry(&mut self) {
        for operand in &self.interpreter.preserved {
            self.at_entry.extend(self.register(operand).map(|value| (*operand, value)));
        }
    }

    pub(super) fn observe(&mut self, event: &Event) -> Flow {
        let mut happens = event.guard.is_none();
        for thread in self.threads_of(event.guard) {
            for guard in event.guard.iter().map(|&guard| self.value(guard, thread)) {
                happens |= self.definite(guard, "a side effect that depends on")? != 0;
            }
        }
        if !happens {
            return Ok(());
        }
        *self.occurrences.entry(event.name.clone()).or_default() += 1;
        let inputs: Vec<Seen> = event.inputs.iter().map(|input| self.see(input)).collect();
        if event.kind == EventKind::Choice {
            return Ok(());
        }
        let passed = inputs.iter().filter(|it| matches!(it.role, Role::Operand | Role::Passed(_)));
        for &(value, bits) in
            passed.flat_map(|seen| &seen.threads[0].0).filter(|_| event.kind != EventKind::Access)
        {
            self.memory.note_escape(value, bits);
        }
        let changes = if event.sees_memory {
            self.memory.take_changes(event.changes_memory)
        } else {
            Vec::new()
        };
        self.run.changes += changes.len();
        if event.is_opaque
            && let Some(inst) = self.inst.filter(|inst| !self.run.opaque.contains(inst))
        {
            self.run.opaque.push(inst);
        }
        let is_opaque = inputs.iter().flat_map(|seen| &seen.threads).any(Wide::is_opaque)
            || changes.iter().any(|change| change.now.is_opaque())
            || (event.is_opaque && !self.inputs.allows_opaque);
        if is_opaque {
            return Err(End::Opaque(self.inst));
        }
        if event.changes_memory && !self.inst.is_some_and(|inst| self.is_mild(event, inst)) {
            self.memory.renew();
        }
        let (kind, name, step) = (event.kind, event.name.clone(), self.run.steps);
        let sees_memory = event.sees_memory;
        self.run.observations.push(Observation { kind, name, step, inputs, sees_memory, changes });
        Ok(())
    }

    /// LLVM moves loads past such a side effect, so it is only feared to change memory.
    fn is_mild(&self, event: &Event, inst: Inst) -> bool {
        let function = self.interpreter.program.function;
        let is_barrier = function.is(inst, OpcodeTrait::MayStore)
            && (function.is(inst, OpcodeTrait::SideEffects) || function[inst].is_inline_asm());
        (event.is_opaque && !is_barrier)
            || Meanings::of(function.target()).conditions.has(function[inst].opcode, Quirk::Waiting)
    }

    fn see(&self, input: &Input) -> Seen {
        let threads = self.threads_of(input.values.iter().copied());
        let on = if threads.len() > 1 { self.threads_on() } else { 1 };
        let value = |thread: usize| {
            let piece = |&value: &crate::meaning::Value| match on >> thread & 1 {
                0 => (Bits::undefined(value.bits()), value.bits()),
                _ => (self.value(value, thread), value.bits()),
            };
            Wide(input.values.iter().map(piece).collect())
        };
        let threads: Vec<Wide> = threads.map(value).collect();
        let is_kept = matches!(input.role, Role::Preserved(_) | Role::ReturnAddress);
        let at_entry = input.operand.and_then(|it| self.at_entry.get(&it)).filter(|_| is_kept);
        let differs = |(thread, (now, then)): (usize, (&Wide, &Wide))| {
            let words = (0..now.bits()).step_by(32).map(|at| (at, 32.min(now.bits() - at)));
            on >> thread & 1 == 1
                && words.into_iter().any(|(at, bits)| now.slice(at, bits) != then.slice(at, bits))
        };
        let is_damaged =
            at_entry.is_some_and(|then| threads.iter().zip(then).enumerate().any(differs));
        Seen { role: input.role, operand: input.operand, threads, is_damaged }
    }
}
