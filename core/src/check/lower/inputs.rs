//! Reading operands, and the operations that take them.

use lanescope_protocol::check::Side;
use smallvec::SmallVec;

use super::Lowering;
use crate::analysis::effects;
use crate::check::cells::{Cell, WORD_BITS};
use crate::check::program::{
    Cause, Effect, Form, Input, InputKind, Operation, Output, Parameter, Source,
};
use crate::isa::values::{self, MemoryUse, SlotPart, Value};
use crate::mir::{
    Access, Inst, InstFlags, Operand, Reg, RegFlags, RegOperand, StackSlot, SymbolKind,
};
use crate::targets::{Opcode, OpcodeTrait};
use crate::text::print;

pub type Sources = SmallVec<[Source; 8]>;

impl Lowering<'_, '_> {
    pub(super) fn read(&mut self, inst: Inst, operand: &RegOperand) -> Sources {
        let Some(location) = self.locate(operand) else {
            self.malformed = Some(inst);
            return Sources::new();
        };
        let (function, cells) = (self.function, location.cells.iter().copied());
        match operand.reg {
            _ if operand.is_undef() => cells.map(|_| Source::Undefined).collect(),
            Reg::Phys(reg) if function.isa().is_zero_register(function.target(), reg) => {
                self.constant(0, cells.len())
            }
            // A register that a fragment never defines is its input.
            Reg::Virt(reg) if function.defs_of(reg).is_empty() => {
                let name = Parameter::Named(print::register_name(function, reg));
                let operation = self.add_leaf(inst, "input", name);
                self.step.operations[operation as usize].is_input = true;
                let all: Vec<Cell> = self.cells_around(reg).collect();
                let positions = cells.filter_map(|cell| all.iter().position(|&it| it == cell));
                positions.map(|position| result(operation, position)).collect()
            }
            _ if operand.flags.contains(RegFlags::INTERNAL) => {
                cells.map(|it| self.within_bundle(it)).collect()
            }
            _ => cells.map(Source::Cell).collect(),
        }
    }

    /// The cell as the bundle's earlier instructions left it.
    pub(super) fn within_bundle(&self, cell: Cell) -> Source {
        let is_def = |cause| matches!(cause, Cause::Def(_));
        let write =
            self.step.writes.iter().rfind(|write| write.cell == cell && is_def(write.cause));
        write.map_or(Source::Cell(cell), |write| write.source)
    }

    /// `count` is how many cells a constant of no fixed width gets. Models nest only a few deep.
    pub(super) fn evaluate(&mut self, inst: Inst, value: &Value, count: usize) -> Sources {
        match value {
            Value::Register(operand) => self.read(inst, operand),
            Value::Constant { value, bits } => {
                self.constant(*value, bits.map_or(count, |bits| self.cells.needed_for(bits)))
            }
            Value::Fixed(_) => Sources::new(),
            Value::Slot(part) => self.slot_part(*part).into_iter().map(Source::Cell).collect(),
            Value::Slice { of, offset, bits } => {
                let (first, count) = (self.cells.needed_for(*offset), self.cells.needed_for(*bits));
                let mut sources = self.evaluate(inst, of, first + count);
                sources.resize(first + count, Source::Undefined);
                sources[first..].into()
            }
            Value::Joined(parts) => {
                parts.iter().flat_map(|it| self.evaluate(inst, it, 0)).collect()
            }
            Value::Computed { operation, bits } => {
                let effect =
                    if operation.memory == MemoryUse::None { Effect::Pure } else { Effect::Load };
                let operation = self.add_operation(inst, operation, effect);
                (0..self.cells.needed_for(*bits))
                    .map(|position| result(operation, position))
                    .collect()
            }
        }
    }

    fn constant(&mut self, value: i64, count: usize) -> Sources {
        let bits = self.cells.bits;
        let at = |offset: u32| (value >> offset.min(63)) as u32;
        let mut words =
            (0..(count as u32 * bits).div_ceil(WORD_BITS)).map(|word| at(word * WORD_BITS));
        let is_new = match self.side {
            Side::Before => {
                self.vocabulary.numbers.extend(words);
                false
            }
            Side::After => words.any(|word| !self.vocabulary.numbers.contains(&word)),
        };
        let cell = |position: u32| at(position * bits) & u32::MAX >> (WORD_BITS - bits);
        (0..count as u32)
            .map(|position| Source::Constant { bits: cell(position), is_new })
            .collect()
    }

    /// A value that is known only by its name.
    pub(super) fn add_leaf(&mut self, inst: Inst, name: &'static str, identity: Parameter) -> u32 {
        let signature = self.vocabulary.signature(name.into(), vec![identity]);
        let mut operation = self.empty_operation(inst, Effect::Pure);
        operation.forms.push(Form { signature, inputs: Vec::new() });
        self.push(operation)
    }

    /// A part of what the instruction does.
    pub(super) fn add_operation(
        &mut self,
        inst: Inst,
        model: &values::Operation,
        effect: Effect,
    ) -> u32 {
        let mut operation = self.empty_operation(inst, effect);
        // Which threads run matters to an access of memory. A model's arithmetic has no other inputs.
        self.add_form(&mut operation, model, effect != Effect::Pure);
        self.push(operation)
    }

    /// The instruction as a whole, with its implicit operands and its commuted forms.
    pub(super) fn add_instruction(
        &mut self,
        inst: Inst,
        model: values::Operation,
        effect: Effect,
    ) -> u32 {
        let (function, instruction) = (self.function, &self.function[inst]);
        let mut operation = self.empty_operation(inst, effect);
        let slots = self.unmodelled_slots(&model);
        self.add_form(&mut operation, &model, true);
        if !model.commutes && slots.is_empty() {
            let pairs =
                function.isa().find_commuted_op_indices(function.target(), instruction.opcode);
            for &(first, second) in &pairs {
                let commuted =
                    function.isa().commute_instruction(function, instruction, first, second);
                if let Some(form) = commuted.and_then(|it| self.meaning(inst, &it).operation) {
                    self.add_form(&mut operation, &form, true);
                }
            }
            operation.may_commute_otherwise = function.is(inst, OpcodeTrait::Commutable)
                && (pairs.len() != 1 || operation.forms.len() == 1);
        }
        operation.may_commute_otherwise |= function.is(inst, OpcodeTrait::Compare);
        for (operand, kind) in self.implicit_inputs(inst) {
            if !matches!(kind, InputKind::State | InputKind::Threads { .. }) {
                // A callee starts once the whole packet is done, and so does the caller after a return.
                let is_passed = matches!(kind, InputKind::Passed(_));
                let operand = if is_passed { operand.with(RegFlags::INTERNAL) } else { operand };
                let input = self.input(&mut operation, &Value::Register(operand), kind);
                operation.extras.push(input);
            }
        }
        let acts =
            [OpcodeTrait::Call, OpcodeTrait::Return].into_iter().any(|it| function.is(inst, it));
        let probes = operation.extras.iter().any(|input| input.kind == InputKind::Value);
        let stores = instruction.memory.iter().any(|memory| memory.access.contains(Access::STORE));
        operation.is_essential |=
            effect.is_event() && !operation.is_opaque && (acts || probes || stores);
        // Whatever it does with a spill slot, it reads all of the slot and may write all of it.
        for part in &slots {
            let input = self.input(&mut operation, &Value::Slot(*part), InputKind::Value);
            operation.extras.push(input);
        }
        let operation = self.push(operation);
        for part in slots.into_iter().filter(|_| model.memory == MemoryUse::Store) {
            for (position, cell) in self.slot_part(part).into_iter().enumerate() {
                let output = Output::Implicit { def: u16::MAX, position: position as u16 };
                self.fill(inst, &[cell], &[Source::Result { operation, output }]);
            }
        }
        operation
    }

    fn unmodelled_slots(&self, model: &values::Operation) -> Vec<SlotPart> {
        let whole = |input: &Value| {
            let &Value::Fixed(Operand::Stack(slot)) = input else { return None };
            let object = Some(&self.function.stack[slot]).filter(|it| it.is_spill_slot())?;
            let bits = object.size().unwrap_or(0).min(1 << 10) as u32 * 8;
            Some(SlotPart { slot, byte_offset: 0, bits: bits.next_multiple_of(self.cells.bits) })
        };
        model.inputs.iter().filter_map(whole).collect()
    }

    fn empty_operation(&self, inst: Inst, effect: Effect) -> Operation {
        let instruction = &self.function[inst];
        let is_marked = !instruction.memory.is_empty()
            && instruction.memory.iter().all(|memory| memory.access.contains(Access::INVARIANT));
        let is_invariant = effect == Effect::Load
            && (is_marked || effects::is_invariant_load(self.function, inst));
        Operation {
            inst,
            opcode: instruction.opcode,
            effect: if is_invariant { Effect::Pure } else { effect },
            forms: SmallVec::new(),
            extras: Vec::new(),
            sources: Vec::new(),
            only_carries_upward: false,
            is_opaque: instruction.flags.contains(InstFlags::OPAQUE)
                || instruction.opcode == Opcode::UNKNOWN,
            is_convergent: self.function.is(inst, OpcodeTrait::Convergent),
            may_commute_otherwise: false,
            is_essential: effect == Effect::Store,
            is_input: false,
        }
    }

    fn push(&mut self, operation: Operation) -> u32 {
        self.step.operations.push(operation);
        self.step.operations.len() as u32 - 1
    }

    fn add_form(&mut self, operation: &mut Operation, model: &values::Operation, has_state: bool) {
        let mut state =
            if has_state { self.implicit_inputs(operation.inst) } else { SmallVec::new() };
        state.retain(|input| matches!(input.1, InputKind::State | InputKind::Threads { .. }));
        state.sort_by_key(|input| input.0.reg);
        let values = model.inputs.iter().filter(|input| !matches!(input, Value::Fixed(_)));
        let mut inputs = Vec::with_capacity(values.count() + state.len());
        let mut parameters = Vec::with_capacity(model.inputs.len() + state.len());
        for value in &model.inputs {
            if let Value::Fixed(operand) = value {
                parameters.extend(self.parameter(operand));
            } else {
                parameters.push(Parameter::Value);
                inputs.push(self.input(
                    operation,
                    value,
                    self.explicit_kind(operation.inst, value),
                ));
            }
        }
        for (operand, kind) in state {
            parameters.extend(operand.reg.phys().map(Parameter::State));
            inputs.push(self.input(operation, &Value::Register(operand), kind));
        }
        let can_commute =
            model.commutes && parameters.starts_with(&[Parameter::Value, Parameter::Value]);
        let mut form =
            Form { signature: self.vocabulary.signature(model.name.clone(), parameters), inputs };
        if can_commute {
            operation.forms.push(form.clone());
            form.inputs.swap(0, 1);
        }
        operation.forms.push(form);
        operation.only_carries_upward = model.only_carries_upward;
    }

    /// Some returns list their results as explicit operands.
    fn explicit_kind(&self, inst: Inst, value: &Value) -> InputKind {
        let is = |fact| self.function.is(inst, fact);
        match value {
            Value::Register(operand)
                if let Reg::Phys(reg) = operand.reg
                    && is(OpcodeTrait::Return)
                    && is(OpcodeTrait::Variadic)
                    && !is(OpcodeTrait::Call)
                    && !operand.flags.contains(RegFlags::RENAMABLE) =>
            {
                InputKind::Passed(reg)
            }
            _ => InputKind::Value,
        }
    }

    fn input(&mut self, operation: &mut Operation, value: &Value, kind: InputKind) -> Input {
        let first = operation.sources.len();
        operation.sources.extend(self.evaluate(operation.inst, value, 0));
        let (operand, width) = match value {
            Value::Register(operand) => {
                (Some(*operand), self.locate(operand).and_then(|it| self.width(&it)))
            }
            Value::Slice { of, .. } => match **of {
                Value::Register(operand) => (Some(operand), None),
                _ => (None, None),
            },
            _ => (None, None),
        };
        let is_constant = |value: &Value| matches!(value, Value::Constant { .. });
        let is_immediate =
            is_constant(value) || matches!(value, Value::Slice { of, .. } if is_constant(of));
        let offset = if let Value::Slice { offset, .. } = value {
            self.cells.needed_for(*offset)
        } else {
            0
        };
        Input { cells: first..operation.sources.len(), operand, offset, width, kind, is_immediate }
    }

    fn parameter(&self, operand: &Operand) -> Option<Parameter> {
        Some(match operand {
            Operand::Symbol(symbol) if symbol.kind == SymbolKind::Metadata => return None,
            Operand::Stack(slot) => Parameter::Named(self.stack_identity(*slot)),
            _ if operand.block().is_some() => Parameter::Block,
            _ => Parameter::Fixed(operand.clone()),
        })
    }

    /// llc numbers fixed objects in the opposite order each time that it prints them.
    fn stack_identity(&self, slot: StackSlot) -> String {
        let object = &self.function.stack[slot];
        if object.is_fixed {
            format!("at {}", object.fields.text("offset").unwrap_or("0"))
        } else if self.shared.is_stack_renumbered {
            object.number.to_string()
        } else {
            object.written_number.to_string()
        }
    }

    /// Whether an implicit operand may be an input that no model of the opcode accounts for.
    pub(super) fn has_unexplained_inputs(&mut self, inst: Inst) -> bool {
        self.implicit_inputs(inst).iter().any(|input| input.1 == InputKind::Value)
    }

    fn implicit_inputs(&mut self, inst: Inst) -> SmallVec<[(RegOperand, InputKind); 4]> {
        let (function, instruction) = (self.function, &self.function[inst]);
        let target = function.target();
        let passes_values =
            function.is(inst, OpcodeTrait::Call) || function.is(inst, OpcodeTrait::Return);
        let mut inputs: SmallVec<[(RegOperand, InputKind); 4]> = SmallVec::new();
        let implicit = instruction.operands[instruction.explicit_operands().len()..].iter();
        for operand in
            implicit.filter_map(Operand::reg).filter(|it| it.is_use() && it.reg != Reg::None)
        {
            let is_repeated = inputs.iter().any(|input| input.0.reg == operand.reg);
            let is_described = |reg| {
                let mut described = target.info(instruction.opcode).implicit_uses();
                described.any(|it| function.isa().implicit_register(&function.subtarget, it) == reg)
            };
            let surrounds = |other: &RegOperand| match operand.reg.phys().zip(other.reg.phys()) {
                Some((whole, part)) => target.reg_contains(whole, part),
                None => operand.reg == other.reg && other.sub.is_part(),
            };
            let is_annotation = || {
                instruction.regs().any(|other| !other.is_implicit() && surrounds(other))
                    && !values::reads_whole_tuple(target, instruction)
            };
            let kind = match operand.reg.phys() {
                Some(reg) if Some(reg) == self.shared.mask_register && is_repeated => continue,
                Some(reg) if Some(reg) == self.shared.mask_register => InputKind::Threads {
                    is_ignorable: function.isa().is_ignorable_use(function, inst, operand),
                },
                Some(reg) if !is_repeated && is_described(reg) => InputKind::State,
                Some(reg) if passes_values && !operand.flags.contains(RegFlags::RENAMABLE) => {
                    InputKind::Passed(reg)
                }
                _ if is_annotation() => InputKind::Annotation,
                _ => InputKind::Value,
            };
            inputs.push((*operand, kind));
        }
        inputs
    }
}

fn result(operation: u32, position: usize) -> Source {
    Source::Result { operation, output: Output::Explicit { def: 0, position: position as u16 } }
}
