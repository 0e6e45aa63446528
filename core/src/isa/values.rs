//! What instructions compute, spelled so that two forms of one computation look alike: `ADD32ri`
//! and `LEA32r` are both a sum, and `V_MAC_F32` is `V_MAD_F32`.
//!
//! An instruction with no model is an operation named after its opcode, of its explicit operands.

use std::borrow::Cow;

use super::{aarch64, amdgpu, hexagon, moves, systemz, x86};
use crate::mir::{
    Function, InstFlags, Instruction, MemOperand, Operand, Reg, RegOperand, StackSlot,
};
use crate::targets::{Arch, OpcodeTrait, Target};

/// Bits, lowest first.
#[derive(Clone, Debug)]
pub enum Value {
    Register(RegOperand),
    /// Sign-extended or cut to `bits`. Without them, to the width of what receives it.
    Constant {
        value: i64,
        bits: Option<u32>,
    },
    /// No value, but a part of the operation's name: an immediate, a symbol or `$noreg`.
    Fixed(Operand),
    /// What a spill slot holds.
    Slot(SlotPart),
    Slice {
        of: Box<Value>,
        offset: u32,
        bits: u32,
    },
    Joined(Vec<Value>),
    Computed {
        operation: Box<Operation>,
        bits: u32,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct SlotPart {
    pub slot: StackSlot,
    pub byte_offset: u32,
    pub bits: u32,
}

/// A function of which nothing is known but what these fields say.
#[derive(Clone, Debug, Default)]
pub struct Operation {
    pub name: Cow<'static, str>,
    pub inputs: Vec<Value>,
    /// The first two inputs may change places.
    pub commutes: bool,
    /// No bit of the first result depends on a higher bit of an input, as in a sum.
    pub only_carries_upward: bool,
    pub memory: MemoryUse,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MemoryUse {
    #[default]
    None,
    Load,
    /// It may load as well.
    Store,
}

#[derive(Clone, Debug, Default)]
pub struct Meaning {
    /// It gives every def that `values` leaves out, and stands for the instruction's side effects.
    pub operation: Option<Operation>,
    /// By the position of the def.
    pub values: Vec<(usize, Value)>,
    /// What is left in a spill slot.
    pub spilled: Option<(SlotPart, Value)>,
    /// Where one instruction does the work of several stores.
    pub stores: Vec<Operation>,
}

/// Implicit operands are not part of the meaning: the caller adds them to `operation`.
pub fn meaning(function: &Function, instruction: &Instruction) -> Meaning {
    let target = function.target();
    let mut plain = plain_operation(function, instruction);
    if instruction.flags.contains(InstFlags::OPAQUE) {
        return plain.into();
    }
    if target.arch == Arch::Amdgpu {
        amdgpu::values::replace_literals(function, instruction, &mut plain);
    }
    if instruction.memory.iter().any(MemOperand::is_ordered) {
        return plain.into();
    }
    if let Some(value) = function.isa().const_val_defined_in_reg(target, instruction) {
        return Meaning::giving(Value::Constant { value, bits: None }).or_else(plain);
    }
    if let Some(position) = moves::source_position(target, instruction) {
        return Meaning::giving(Value::of(&instruction.operands[position])).or_else(plain);
    }
    match target.arch {
        Arch::Amdgpu => amdgpu::values::meaning(function, instruction, plain),
        Arch::X86 => x86::values::meaning(function, instruction, plain),
        Arch::SystemZ => systemz::values::meaning(function, instruction, plain),
        Arch::AArch64 => aarch64::values::meaning(plain),
        Arch::Hexagon => hexagon::values::meaning(plain),
        _ => plain.into(),
    }
}

/// Whether an opcode of this name may be a move, an extension or the negation of a condition,
/// for all that its model says. Hexagon's passes track single bits, through its logic too.
pub fn may_move_bits(name: &str) -> bool {
    const WORDS: [&str; 16] = [
        "_not",
        "_and",
        "_or",
        "insert",
        "CRNO",
        "MOV",
        "MV",
        "EXT",
        "XT",
        "BFM",
        "ETLN",
        "READFIRSTLANE",
        "tfr",
        "xt",
        "combine",
        "assign",
    ];
    WORDS.iter().any(|word| name.contains(word))
}

/// Whether an implicit def is what another encoding of the instruction has as its last explicit one.
pub fn is_result(target: &'static Target, instruction: &Instruction, def: &RegOperand) -> bool {
    target.arch == Arch::Amdgpu
        && def.reg.phys().is_some_and(|reg| matches!(target.reg_name(reg), "vcc" | "vcc_lo"))
        && instruction.name(target).ends_with("_e32")
        && target.info(instruction.opcode).implicit_defs().any(|it| target.reg_name(it) == "vcc")
}

/// Whether an implicit use of a register around one of the instruction's operands is a real input.
pub fn reads_whole_tuple(target: &'static Target, instruction: &Instruction) -> bool {
    let is_indexed = |operand: &RegOperand| {
        target.arch == Arch::Amdgpu
            && operand.reg.phys().is_some_and(|reg| target.reg_name(reg) == "m0")
    };
    instruction.is(target, OpcodeTrait::SideEffects) || instruction.uses().any(is_indexed)
}

/// Whether the first byte of a value in memory is its most significant one.
pub fn is_big_endian(function: &Function) -> bool {
    function.target().arch == Arch::SystemZ
}

pub fn plain_operation(function: &Function, instruction: &Instruction) -> Operation {
    let target = function.target();
    let name = match target.opcode_name(instruction.opcode) {
        "" => instruction.name(target).to_owned().into(),
        known => known.into(),
    };
    let is_input = |operand: &&Operand| operand.reg().is_none_or(|reg| reg.is_use());
    let inputs = instruction.explicit_operands().iter().filter(is_input).map(Value::of).collect();
    let memory = if instruction.is(target, OpcodeTrait::MayStore) {
        MemoryUse::Store
    } else if instruction.is(target, OpcodeTrait::MayLoad) {
        MemoryUse::Load
    } else {
        MemoryUse::None
    };
    Operation { name, inputs, memory, ..Operation::default() }
}

pub(super) fn accessed_bits(instruction: &Instruction) -> Option<u32> {
    Some(8 * u32::from(u8::try_from(instruction.memory.first()?.bytes?).ok()?))
}

impl From<Operation> for Meaning {
    fn from(operation: Operation) -> Self {
        Self { operation: Some(operation), ..Self::default() }
    }
}

impl Meaning {
    /// Whether each slice and each part of a slot starts and ends at a multiple of `bits`.
    pub fn cuts_only_at(&self, bits: u32) -> bool {
        let inputs = self.operation.iter().chain(&self.stores).flat_map(|it| &it.inputs);
        let mut values = inputs.chain(self.values.iter().map(|it| &it.1));
        values.all(|value| value.cuts_only_at(bits))
            && self
                .spilled
                .iter()
                .all(|(part, value)| part.cuts_only_at(bits) && value.cuts_only_at(bits))
    }

    /// Operand 0 gets `value`.
    pub(super) fn giving(value: Value) -> Self {
        Self { values: vec![(0, value)], ..Self::default() }
    }

    pub(super) fn spilling(part: SlotPart, value: Value) -> Self {
        Self { spilled: Some((part, value)), ..Self::default() }
    }

    /// `operation` gives the other defs.
    pub(super) fn or_else(self, operation: Operation) -> Self {
        Self { operation: Some(operation), ..self }
    }
}

impl Operation {
    pub(super) fn new(name: impl Into<Cow<'static, str>>, inputs: impl Into<Vec<Value>>) -> Self {
        Self { name: name.into(), inputs: inputs.into(), ..Self::default() }
    }

    pub(super) fn load(name: impl Into<Cow<'static, str>>, inputs: impl Into<Vec<Value>>) -> Self {
        Self { memory: MemoryUse::Load, ..Self::new(name, inputs) }
    }

    pub(super) fn result(self, bits: u32) -> Value {
        Value::Computed { operation: Box::new(self), bits }
    }
}

impl Value {
    pub(super) fn of(operand: &Operand) -> Self {
        match operand {
            Operand::Reg(register) if register.reg != Reg::None => Self::Register(*register),
            Operand::Reg(_) => Self::no_register(),
            other => Self::Fixed(other.clone()),
        }
    }

    fn cuts_only_at(&self, step: u32) -> bool {
        let all = |values: &[Value]| values.iter().all(|value| value.cuts_only_at(step));
        match self {
            Self::Slot(part) => part.cuts_only_at(step),
            Self::Slice { of, offset, bits } => {
                (offset | bits).is_multiple_of(step) && of.cuts_only_at(step)
            }
            Self::Joined(parts) => all(parts),
            Self::Computed { operation, .. } => all(&operation.inputs),
            Self::Register(_) | Self::Constant { .. } | Self::Fixed(_) => true,
        }
    }

    pub(super) fn no_register() -> Self {
        Self::Fixed(RegOperand::read(Reg::None).into())
    }

    pub(super) fn number(value: i64) -> Self {
        Self::Fixed(Operand::Imm(value))
    }

    pub(super) fn constant(value: i64, bits: u32) -> Self {
        Self::Constant { value, bits: Some(bits) }
    }

    pub(super) fn immediate(&self) -> Option<i64> {
        if let Self::Fixed(operand) = self { operand.imm() } else { None }
    }

    pub(super) fn is_no_register(&self) -> bool {
        matches!(self, Self::Fixed(Operand::Reg(_)))
    }

    /// An immediate as the value that a register could hold in its place.
    pub(super) fn widened(self, bits: u32) -> Self {
        self.immediate().map_or(self, |value| Self::constant(value, bits))
    }

    pub(super) fn slice(self, offset: u32, bits: u32) -> Self {
        Self::Slice { of: Box::new(self), offset, bits }
    }
}

impl SlotPart {
    fn cuts_only_at(self, step: u32) -> bool {
        ((8 * self.byte_offset) | self.bits).is_multiple_of(step)
    }

    /// The part at `base` plus `displacement`, if `base` is a spill slot.
    pub(super) fn at(
        function: &Function,
        base: &Value,
        displacement: &Value,
        bits: u32,
    ) -> Option<Self> {
        let &Value::Fixed(Operand::Stack(slot)) = base else { return None };
        let byte_offset = u16::try_from(displacement.immediate()?).ok()?.into();
        function.stack[slot].is_spill_slot().then_some(Self { slot, byte_offset, bits })
    }
}
