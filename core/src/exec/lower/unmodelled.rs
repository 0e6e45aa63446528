//! Instructions with no meaning. The worst is assumed: one depends on all of its operands, types
//! and memory operands, and may keep part of what it writes.

use super::Lowering;
use super::defs::{Others, SLOT_RESULT, Write, results};
use super::forms::Form;
use super::instructions::{Departure, Destination};
use super::operands::read_spans;
use crate::analysis::effects;
use crate::exec::program::{Effect, Event, EventKind};
use crate::isa::branches;
use crate::isa::spills::{Direction, Recognizer};
use crate::meaning::{Kind, Name, Registers, Span, Transfer, Value, constant};
use crate::mir::{Block, Inst, Instruction, Operand, Reg, SymbolKind};
use crate::targets::{Opcode, OpcodeTrait};

/// The number of the result that says whether a load faults.
const FAULT_RESULT: u64 = 1 << 27;
/// The first of those that say where control goes.
const CHOICE_RESULT: u64 = 1 << 28;

impl Lowering<'_, '_> {
    pub(super) fn unmodelled(&self, inst: Inst) -> Vec<Departure> {
        self.unmodelled.borrow_mut().push(inst);
        self.note_switch(inst);
        let (function, instruction) = (self.function, &self.function[inst]);
        let is = |fact| function.is(inst, fact);
        let always = |destination| vec![Departure { condition: None, destination }];
        match branches::destination(instruction) {
            Some(to) if function.isa().is_unconditional_branch(function.target(), instruction) => {
                return always(Destination::Block(to));
            }
            None if is(OpcodeTrait::Branch)
                && !is(OpcodeTrait::Barrier)
                && names_function(instruction) =>
            {
                return self.unmodelled_tail_call(inst);
            }
            _ if is(OpcodeTrait::Return)
                && (is(OpcodeTrait::Call) || instruction.reg_masks().next().is_some()) =>
            {
                return self.unmodelled_tail_call(inst);
            }
            _ if is(OpcodeTrait::Call) => return always(Destination::Call(None)),
            _ if self.spill(inst).is_some() => return Vec::new(),
            _ => {}
        }

        let is_plain_return =
            is(OpcodeTrait::Return) && is(OpcodeTrait::Barrier) && !is(OpcodeTrait::MayLoad);
        // WebAssembly's late branches count enclosing blocks, and name none.
        let is_blind = (is(OpcodeTrait::Branch) || is(OpcodeTrait::Barrier))
            && !is(OpcodeTrait::Return)
            && instruction.operands.iter().all(|it| it.block().is_none())
            && instruction.operands.iter().any(|it| it.imm().is_some());
        // It reads other threads, and no operand says which are on: it has to stay under its branch.
        let is_convergent = is(OpcodeTrait::Convergent)
            && self.convention.wave.is_some()
            && function.target().is_generic_opcode(instruction.opcode);
        let acts = is(OpcodeTrait::SideEffects) && !is(OpcodeTrait::Branch)
            || is_blind
            || is_convergent
            || instruction.opcode == Opcode::LOCAL_ESCAPE
            || self.reads_counter(instruction)
            || (is(OpcodeTrait::MayStore) && self.slot_of(instruction).is_none())
            || self.is_ordered(instruction);
        if is_plain_return
            && self.unnamed_successors(inst).is_empty()
            && instruction.defs().next().is_none()
            && self.has_only_results(instruction)
        {
            return always(Destination::Return(None));
        } else if acts {
            let Form { name, mut inputs, kept, .. } = self.form(inst, instruction, None);
            inputs.extend(kept);
            let touches_memory = is(OpcodeTrait::MayLoad)
                || is(OpcodeTrait::MayStore)
                || is(OpcodeTrait::SideEffects);
            let event = Event::new(EventKind::SideEffect, name, inputs);
            self.event(Event {
                sees_memory: touches_memory,
                changes_memory: touches_memory,
                is_opaque: true,
                ..event
            });
        } else if is(OpcodeTrait::MayLoad)
            && self.slot_of(instruction).is_none()
            && !effects::is_dereferenceable(instruction)
        {
            self.effect(Effect::Trap { guard: feared(self.opaque_result(inst, FAULT_RESULT, 1)) });
        }
        let opaque = |key, bits| self.opaque_result(inst, key, bits);
        let source: &dyn Fn(u64, u32) -> Value = if acts { &results } else { &opaque };
        if let Some(slot) = self.slot_of(instruction).filter(|_| is(OpcodeTrait::MayStore)) {
            self.write(&[slot], source(SLOT_RESULT, slot.bits), None);
        }
        instruction.reg_masks().for_each(|mask| self.clobber(inst, mask));
        self.define(inst, Vec::new(), Some(Others { source, includes_extras: true, guard: None }));
        self.unmodelled_departures(inst, source)
    }

    fn unmodelled_tail_call(&self, inst: Inst) -> Vec<Departure> {
        let is_certain = self.function.is(inst, OpcodeTrait::Barrier) || self.ends_function(inst);
        let condition =
            (!is_certain).then(|| self.keep(self.opaque_result(inst, CHOICE_RESULT, 1)));
        vec![Departure { condition, destination: Destination::TailCall(None) }]
    }

    /// Whether no code can follow it.
    fn ends_function(&self, inst: Inst) -> bool {
        let function = self.function;
        function.next(inst).is_none() && function[function.block_of(inst)].successors().len() == 0
    }

    /// For a barrier that ends its block: the successors to which nothing before it leads. A funclet's
    /// return goes on to one, and so does the setup of a `setjmp`.
    fn unnamed_successors(&self, inst: Inst) -> Vec<Block> {
        let (function, block) = (self.function, self.function.block_of(inst));
        if function.next(inst).is_some() || !function.is(inst, OpcodeTrait::Barrier) {
            return Vec::new();
        }
        let earlier = function.insts_backward(block).skip(1);
        let is_named = |to: Block| {
            earlier.clone().any(|it| {
                function[it].operands.iter().any(|operand| operand.block() == Some(to))
                    && function.is(it, OpcodeTrait::Terminator)
            })
        };
        function[block].successors().filter(|&to| !is_named(to)).collect()
    }

    /// Whether a return's explicit registers are all among its variadic operands.
    fn has_only_results(&self, instruction: &Instruction) -> bool {
        let described = self.function.target().info(instruction.opcode).operands().len();
        instruction
            .operands
            .iter()
            .take(described)
            .all(|it| it.reg().is_none_or(|it| it.reg == Reg::None))
    }

    fn unmodelled_departures(
        &self,
        inst: Inst,
        source: &dyn Fn(u64, u32) -> Value,
    ) -> Vec<Departure> {
        let (function, instruction) = (self.function, &self.function[inst]);
        let is = |fact| function.is(inst, fact);
        let choice = |number: usize, bits| source(CHOICE_RESULT | (number as u64) << 8, bits);
        let always = constant(1, 1);
        let decides = is(OpcodeTrait::Terminator)
            || matches!(instruction.opcode, Opcode::INLINEASM_BR | Opcode::UNKNOWN);
        let mut blocks: Vec<_> =
            instruction.operands.iter().filter_map(Operand::block).filter(|_| decides).collect();
        let hidden = self.unnamed_successors(inst);
        if is(OpcodeTrait::Return) {
            let guard = if self.ends_function(inst) { always } else { choice(0, 1) };
            let onward = hidden.iter().zip(1..).map(|(&to, number)| {
                let guard = if number == hidden.len() { always } else { choice(number, 1) };
                self.departure(Transfer::Branch(to), guard)
            });
            return [self.departure(Transfer::Return(None), guard)]
                .into_iter()
                .chain(onward)
                .collect();
        } else if blocks.is_empty() && is(OpcodeTrait::Branch) && is(OpcodeTrait::Barrier) {
            return vec![self.departure(Transfer::Jump(choice(0, 32)), always)];
        }
        let named = blocks.clone();
        blocks.extend(hidden.into_iter().filter(|it| !named.is_empty() && !named.contains(it)));
        let is_inverted =
            blocks.len() == 1 && branches::canonical(function.target(), instruction).1;
        let taken = |number: usize| match choice(number, 1) {
            _ if is(OpcodeTrait::Barrier) && number + 1 == blocks.len() => always,
            taken if is_inverted => !taken,
            taken => taken,
        };
        blocks
            .iter()
            .enumerate()
            .map(|(number, &to)| self.departure(Transfer::Branch(to), taken(number)))
            .collect()
    }

    /// A spill or a reload that LLVM's own templates describe.
    fn spill(&self, inst: Inst) -> Option<()> {
        let instruction = &self.function[inst];
        self.slot_of(instruction)?;
        let access = self
            .spills
            .get_or_init(|| Recognizer::new(&self.function.subtarget))
            .access(instruction)?;
        let whole = self.slot_span(access.slot)?;
        let (mut writes, mut offset) = (Vec::new(), 0);
        let registers: Vec<_> =
            access.values.iter().map(|&at| instruction.reg(at)).collect::<Option<_>>()?;
        for register in &registers {
            let is_scaled = u64::from(whole.bits) > 8 * self.function.stack[access.slot].size()?;
            let least = (8 * access.bytes) as u32 / registers.len() as u32;
            let bits = if is_scaled { self.bits(register) } else { least };
            let part = self.slot_part(access.slot, offset, bits)?;
            let kept = bits.min(self.bits(register));
            match access.direction {
                Direction::Spill => {
                    let value = self.read_operand(register, 0, kept).any_ext(bits);
                    self.write(&[part], value, self.is_on(self.is_per_thread(register)));
                }
                Direction::Reload => {
                    writes.push(Write::whole(**register, read_spans(&[part], kept)))
                }
            }
            offset += bits / 8;
        }
        self.define(inst, writes, None);
        Some(())
    }

    /// The spill slot that is all the memory which the instruction touches. Inline asm may touch more.
    pub(super) fn slot_of(&self, instruction: &Instruction) -> Option<Span> {
        instruction.operands.iter().filter(|_| !instruction.is_inline_asm()).find_map(|operand| {
            match operand {
                Operand::Stack(slot) => self.slot_span(*slot),
                _ => None,
            }
        })
    }
}

pub(super) fn feared(value: Value) -> Value {
    let name = Name { text: Name::FEARED.into(), ..Name::default() };
    Value::node(Kind::Named(name), value.bits(), &[value])
}

fn names_function(instruction: &Instruction) -> bool {
    instruction.operands.iter().any(|it| {
        matches!(it.unflagged(), Operand::Symbol(symbol) if matches!(symbol.kind, SymbolKind::Global | SymbolKind::External))
    })
}
