//! State that changes behind the operands' back.
//!
//! A call may change the floating-point mode, but `nofpexcept` arithmetic may cross it. So the mode's
//! register stays as it is, and the *environment* says what became of it. Only strict arithmetic and
//! explicit accesses of the mode see that. In a run it is zero.

use super::Lowering;
use super::operands::read_spans;
use super::unmodelled::feared;
use crate::exec::program::{Input, Role};
use crate::isa::conditions::Mode;
use crate::isa::meanings::Meanings;
use crate::meaning::{Convention, Kind, Span, Value, constant};
use crate::mir::{Function, Inst, RegOperand};
use crate::targets::{OpcodeTrait, PhysReg};

pub struct Modes {
    /// The mode's register, if the first function writes it.
    written: Option<PhysReg>,
    /// The pass adds the first writes of the mode. What it puts back is what the arithmetic assumed.
    are_writes_new: bool,
    /// Those with no model that the first function switches.
    switched: Vec<&'static Mode>,
}

impl Modes {
    pub fn new(functions: &[&Function], convention: &Convention) -> Self {
        let written_in = |function: &Function| {
            let reg = convention.float_mode.first()?.0;
            let mut others = function.all_insts().filter(|&it| !function.is(it, OpcodeTrait::Call));
            others.any(|it| function[it].defs().any(|def| def.reg == reg.into())).then_some(reg)
        };
        let written = written_in(functions[0]);
        Self {
            written,
            are_writes_new: written.is_none()
                && functions[1..].iter().any(|it| written_in(it).is_some()),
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
