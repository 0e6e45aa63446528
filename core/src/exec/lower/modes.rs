//! State that changes behind the operands' back.
//!
//! A call may change the floating-point mode, but `nofpexcept` arithmetic may cross it. So the mode's
//! register stays as it is, and the *environment* says what became of it. Only strict arithmetic and
//! explicit accesses of the mode see that. In a run it is zero.

use super::Lowering;
use super::operands::read_spans;
use super::unmodelled::feared;
use crate::exec::program::{ENVIRONMENT_RESULT, Input, Role};
use crate::exec::storage::Storage;
use crate::isa::conditions::Mode;
use crate::isa::meanings::Meanings;
use crate::meaning::{Kind, Span, Value, constant};
use crate::mir::{Function, Inst, Instruction, RegOperand};
use crate::targets::{OpcodeTrait, PhysReg};

pub struct Modes {
    /// The mode's register, if explicit writes of it are to undo what calls did.
    written: Option<PhysReg>,
    /// The pass adds the first writes of the mode. What it puts back is what the arithmetic assumed.
    are_writes_new: bool,
    /// Those with no model that the first function switches.
    switched: Vec<&'static Mode>,
}

impl Modes {
    pub fn new(functions: &[&Function], storage: &Storage) -> Self {
        let mode = storage
            .convention
            .float_mode
            .first()
            .map(|it| it.0)
            .filter(|&it| storage.is_written(it));
        let sets_mode = |function: &&Function| {
            let mut others = function.all_insts().filter(|&it| !function.is(it, OpcodeTrait::Call));
            mode.is_some_and(|reg| {
                others.any(|it| function[it].defs().any(|def| def.reg == reg.into()))
            })
        };
        let are_writes_new = !sets_mode(&functions[0]) && functions[1..].iter().any(sets_mode);
        Self {
            written: mode.filter(|_| !are_writes_new),
            are_writes_new,
            switched: Meanings::of(functions[0].target()).conditions.switched_in(functions[0]),
        }
    }
}

impl Lowering<'_, '_> {
    /// The environment's halves: the bits of the mode that calls have flipped, and all other history.
    fn environment(&self) -> [Span; 2] {
        let Span { start, bits } = self.storage.borrow().environment;
        [start, start + bits / 2].map(|start| Span { start, bits: bits / 2 })
    }

    pub(super) fn flipped_mode_bits(&self) -> Value {
        let [flipped, _] = self.environment();
        match self.shared.modes.are_writes_new {
            true => constant(0, flipped.bits),
            false => read_spans(&[flipped], flipped.bits),
        }
    }

    /// What calls have done to the operand's value, if it is the mode.
    pub(super) fn flipped_bits_of(&self, operand: &RegOperand) -> Option<Value> {
        let is_mode = self.convention.float_mode.iter().any(|it| operand.reg == it.0.into());
        is_mode.then(|| self.flipped_mode_bits())
    }

    /// If the call lists a def of the mode, not even `nofpexcept` arithmetic may cross it.
    pub(super) fn change_mode_as_callee(&self, call: Inst) {
        let environment = self.storage.borrow().environment;
        let change = Value::node(Kind::Result(ENVIRONMENT_RESULT), environment.bits, &[]);
        self.write(&[environment], change, None);
        for &(reg, _) in &self.convention.float_mode {
            if self.function[call].defs().any(|def| def.reg == reg.into()) {
                let mode = self.locate(&RegOperand::read(reg));
                let old = read_spans(&mode.spans, mode.bits());
                self.write(&mode.spans, old ^ feared(change).any_ext(old.bits()), None);
            }
        }
    }

    /// An explicit write of the mode undoes what calls did to those bits.
    pub(super) fn note_mode_write(
        &self,
        register: &RegOperand,
        offset: u32,
        value: Value,
        guard: Option<Value>,
    ) {
        let is_mode = self.shared.modes.written.is_some_and(|it| register.reg == it.into());
        let is_own = |span: &Span| value.data().kind == Kind::Read(span.start);
        if is_mode && !self.locate(register).spans.iter().any(is_own) {
            let undone = crate::meaning::cut(&self.environment()[..1], offset, value.bits());
            self.write(&undone, constant(0, value.bits()), guard);
        }
    }

    /// What a call or a return hands on beside the mode's register.
    pub(super) fn mode_input(&self) -> Option<Input> {
        let reg = self.shared.modes.written?;
        Some(Input::new(
            Role::Feared(reg),
            Some(RegOperand::read(reg)),
            feared(self.flipped_mode_bits()),
        ))
    }

    /// Each read of a register that changes by itself is an event.
    pub(super) fn reads_counter(&self, instruction: &Instruction) -> bool {
        self.counters_read(instruction).next().is_some()
    }

    /// For each of them, the register that it follows.
    pub(super) fn counters_read(
        &self,
        instruction: &Instruction,
    ) -> impl Iterator<Item = Option<PhysReg>> {
        let is_read = |counter| {
            let mut read =
                instruction.uses().filter(|it| !it.is_implicit()).filter_map(|it| it.reg.phys());
            read.any(|reg| self.function.target().regs_overlap(counter, reg))
        };
        self.convention.counters.iter().filter(move |it| is_read(it.0)).map(|it| it.1)
    }

    pub(super) fn note_switch(&self, inst: Inst) {
        let opcode = self.function[inst].opcode;
        if self.shared.modes.switched.iter().any(|it| it.switches.contains(opcode)) {
            let [_, history] = self.environment();
            self.write(&[history], feared(read_spans(&[history], history.bits)), None);
        }
    }

    /// For an instruction that depends on state with no model: how that came about.
    pub(super) fn switch_history(&self, inst: Inst) -> Option<Value> {
        let (opcode, [_, history]) = (self.function[inst].opcode, self.environment());
        let is_affected = self.shared.modes.switched.iter().any(|it| it.affected.contains(opcode));
        is_affected.then(|| feared(read_spans(&[history], history.bits)))
    }

    /// A result of the instruction, which a proof must not take for the same past another switch.
    pub(super) fn under_switches(&self, inst: Inst, value: Value) -> Value {
        let Some(history) = self.switch_history(inst) else { return value };
        let chunks = value.chunks().map(|(_, it)| it ^ feared(history.zext(128)).low(it.bits()));
        Value::join(chunks)
    }
}
