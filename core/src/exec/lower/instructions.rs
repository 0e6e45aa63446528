//! One instruction: its meaning if it has one, and what its operands add to that.

use super::control::Assembly;
use super::defs::{Others, Write, results};
use super::moves::is_move;
use super::{Lowering, as_guard};
use crate::exec::program::{Code, Effect, Event, EventKind, Input, Role};
use crate::isa::conditions::Quirk;
use crate::meaning::{Action, Arena, Context, Kind, Node, Span, Transfer, Value, constant};
use crate::mir::{Access, Block, Inst, InstFlags, Instruction, MemOperand, RegOperand};
use crate::targets::{OpcodeTrait, PhysReg};

/// Where an instruction sends control, with its values kept for a later step.
pub struct Departure {
    pub condition: Option<Span>,
    pub destination: Destination,
}

pub enum Destination {
    Block(Block),
    Computed(Span),
    Call(Option<Span>),
    TailCall(Option<Span>),
    Return(Option<Span>),
    Trap,
}

impl Lowering<'_, '_> {
    pub(super) fn instruction(&self, inst: Inst, assembly: &mut Assembly) {
        let instruction = &self.function[inst];
        let reads_counter = self.reads_counter(instruction);
        let is_opaque = instruction.flags.contains(InstFlags::OPAQUE) || reads_counter;
        let meaning = self.meanings.get(instruction.opcode).filter(|_| !is_opaque);
        let modelled = meaning.and_then(|meaning| {
            self.step(Some(inst), || {
                let context = Context::new(self.function, instruction, &self.convention, self);
                meaning(&context);
                let actions = context.into_actions();
                if actions.is_empty() && is_move(instruction) {
                    Arena::spoil(1);
                }
                self.carry_out(inst, actions)
            })
        });
        if modelled.is_none() {
            self.bundle.borrow_mut().forget_predicate(inst);
        }
        if modelled.is_none() && is_move(instruction) && !reads_counter {
            return assembly.push(self.plain_step(Some(inst), || self.move_bits(inst)));
        }
        let Some((step, departures)) =
            modelled.or_else(|| self.step(Some(inst), || self.unmodelled(inst)))
        else {
            return self.malformed.set(self.malformed.get().or(Some(inst)));
        };
        assembly.push(Code::Step(step));
        departures.into_iter().for_each(|departure| self.depart(inst, departure, assembly));
    }

    fn carry_out(&self, inst: Inst, actions: Vec<Action>) -> Vec<Departure> {
        let instruction = &self.function[inst];
        let does_nothing = actions.is_empty();
        let (mut writes, mut departures, mut stored) = (Vec::new(), Vec::new(), Vec::new());
        self.note_predicate(inst, &actions);
        self.note_switch(inst);
        for action in actions {
            match action {
                Action::Write { register, offset, value, guard, is_masked } => {
                    let (value, guard) = (self.under_switches(inst, value), as_guard(guard));
                    self.note_mode_write(&register, offset.unwrap_or(0), value, guard);
                    self.note_unlisted_write(instruction, &register);
                    writes.push(Write { register, offset, value, guard, is_masked });
                }
                Action::Count(count) => {
                    let counter = self.storage.borrow().loop_counter;
                    self.write(&[counter], count, None);
                }
                Action::Store { address, value, guard } => {
                    let (value, guard) = self.writing_back(instruction, value, guard);
                    let value = self.under_switches(inst, value);
                    stored.extend([address, value, guard]);
                    self.effect(Effect::Store { address, value, guard: as_guard(guard) });
                }
                Action::Transfer { transfer: Transfer::Trap, guard }
                    if as_guard(guard).is_some() =>
                {
                    self.effect(Effect::Trap { guard });
                }
                // A debugger goes on after it.
                Action::Transfer { transfer: Transfer::Trap, .. } if self.is_followed(inst) => {
                    let event =
                        Event::new(EventKind::SideEffect, self.signature(instruction), Vec::new());
                    self.event(Event { sees_memory: true, ..event });
                }
                Action::Transfer { transfer, guard } => {
                    departures.push(self.departure(transfer, guard))
                }
                Action::SideEffect { name, inputs, guard } => {
                    let event = Event::new(EventKind::SideEffect, name, operand_inputs(inputs));
                    let orders_memory = [OpcodeTrait::MayStore, OpcodeTrait::SideEffects]
                        .into_iter()
                        .any(|fact| self.function.is(inst, fact))
                        && !self.function.is(inst, OpcodeTrait::Return);
                    let (guard, sees_memory, changes_memory) =
                        (as_guard(guard), orders_memory, orders_memory);
                    self.event(Event { guard, sees_memory, changes_memory, ..event });
                }
            }
        }
        if does_nothing && self.function.is(inst, OpcodeTrait::SideEffects) {
            self.probe(inst);
        } else if self.is_ordered(instruction) && self.draft.borrow().event.is_none() {
            self.ordered_access(instruction, stored);
        }

        let is_call = departures.iter().any(|it| matches!(it.destination, Destination::Call(_)));
        if is_call {
            // The call's own defs come with its event.
            writes.retain(|write| write.register.reg.phys() != self.convention.stack_pointer);
            self.apply_writes(inst, &writes);
        } else if departures.iter().any(|it| matches!(it.destination, Destination::TailCall(_))) {
            // A predicated one lists as dead defs what the callee clobbers, its arguments among them.
            self.apply_writes(inst, &writes);
        } else {
            let has_event = self.draft.borrow().event.is_some();
            let opaque = |key, bits| self.opaque_result(inst, key, bits);
            let source: &dyn Fn(u64, u32) -> Value = if has_event { &results } else { &opaque };
            let others = Others { source, includes_extras: does_nothing, guard: None };
            // A pseudo that does nothing, such as one that marks a call's frame, leaves its fixed defs.
            let has_others = !does_nothing
                || has_event
                || instruction.reg(0).is_some_and(|it| it.is_def() && !it.is_implicit());
            self.define(inst, writes, has_others.then_some(others));
        }
        departures
    }

    fn note_unlisted_write(&self, instruction: &Instruction, register: &RegOperand) {
        let is_listed = instruction.defs().any(|it| it.reg == register.reg);
        let is_new = |&reg: &PhysReg| {
            !is_listed
                && Some(reg) != self.convention.stack_pointer
                && !self.storage.borrow().is_written(reg)
        };
        self.unlisted_writes.borrow_mut().extend(register.reg.phys().filter(is_new));
    }

    /// Whether control has somewhere to go after it.
    fn is_followed(&self, inst: Inst) -> bool {
        let function = self.function;
        let mut later = std::iter::successors(function.next(inst), |&it| function.next(it));
        !function.is(inst, OpcodeTrait::Barrier)
            && (later.any(|it| !function[it].has_no_slot())
                || function[function.block_of(inst)].successors().next().is_some())
    }

    pub(super) fn departure(&self, transfer: Transfer, guard: Value) -> Departure {
        let destination = match transfer {
            Transfer::Branch(block) => Destination::Block(block),
            Transfer::Jump(address) => Destination::Computed(self.keep(address)),
            Transfer::Call(address) => Destination::Call(Some(self.keep(address))),
            Transfer::TailCall(address) => Destination::TailCall(Some(self.keep(address))),
            Transfer::Return(address) => Destination::Return(address.map(|it| self.keep(it))),
            Transfer::Trap => Destination::Trap,
        };
        Departure { condition: as_guard(guard).map(|guard| self.keep(guard)), destination }
    }

    /// `S_NOP 0, implicit %3` shows a value, and `S_NOP 0, implicit-def %3` makes one.
    fn probe(&self, inst: Inst) {
        let instruction = &self.function[inst];
        let inputs: Vec<Input> = self
            .extra_uses(inst)
            .into_iter()
            .map(|it| self.register_input(Role::Operand, &it))
            .collect();
        let described = self.function.target().info(instruction.opcode).implicit_defs().len();
        if !inputs.is_empty() || instruction.defs().count() > described {
            self.event(Event::new(EventKind::Probe, self.signature(instruction), inputs));
        }
    }

    pub(super) fn is_ordered(&self, instruction: &Instruction) -> bool {
        instruction.memory.iter().any(MemOperand::is_ordered)
            || self.is_strong(instruction)
            || self.meanings.conditions.has(instruction.opcode, Quirk::Atomic)
    }

    fn is_strong(&self, instruction: &Instruction) -> bool {
        self.function.isa().access_strength(self.function.target(), instruction) != 0
    }

    /// An atomic exchange that fails stores the old value again, whether or not its meaning says so.
    fn writing_back(
        &self,
        instruction: &Instruction,
        value: Value,
        guard: Value,
    ) -> (Value, Value) {
        if as_guard(guard).is_none()
            || !self.is_ordered(instruction)
            || instruction.memory.len() > 1
        {
            return (value, guard);
        }
        match Arena::nodes_where(|node| node.kind == Kind::Load)[..] {
            [old] if old.bits() == value.bits() && as_guard(old.data().inputs[1]).is_none() => {
                (guard.select(value, old), constant(1, 1))
            }
            _ => (value, guard),
        }
    }

    fn ordered_access(&self, instruction: &Instruction, stored: Vec<Value>) {
        let loads = Arena::nodes_where(|node| node.kind == Kind::Load);
        let loads: Vec<Node> = loads.into_iter().map(Value::data).collect();
        let mut words: Vec<&str> = Vec::new();
        for memory in &instruction.memory {
            words.extend(memory.access.contains(Access::VOLATILE).then_some("volatile"));
            words.extend(memory.atomic.iter().map(String::as_str));
        }
        words.dedup();
        let is_ordering =
            |word: &&str| matches!(*word, "acquire" | "release" | "acq_rel" | "seq_cst");
        let is_fence = words.iter().any(is_ordering)
            || instruction.memory.is_empty()
            || (words.is_empty() && self.is_strong(instruction));
        let mut name = words.join(" ");
        name.extend(loads.iter().map(|load| format!(" load{}", load.bits)));
        name.extend(stored.chunks(3).map(|store| format!(" store{}", store[1].bits())));
        // A predicated access that does not happen is no event.
        let guards =
            loads.first().map(|load| load.inputs[1]).into_iter().chain(stored.get(2).copied());
        let guards: Option<Vec<Value>> = guards.map(as_guard).collect();
        let guard = guards.and_then(|it| it.into_iter().reduce(|load, store| load | store));
        let inputs = loads.iter().flat_map(|load| load.inputs.iter().copied()).chain(stored);
        let event = Event::new(EventKind::Access, name, operand_inputs(inputs));
        self.event(Event { guard, sees_memory: is_fence, changes_memory: is_fence, ..event });
    }
}

pub fn operand_inputs(values: impl IntoIterator<Item = Value>) -> Vec<Input> {
    values.into_iter().map(|value| Input::new(Role::Operand, None, value)).collect()
}
