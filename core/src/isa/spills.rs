//! Spills and reloads: making them, and recognising them.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::isa;
use crate::mir::{
    Access, Function, Instruction, MemOperand, Operand, Pointer, Reg, RegFlags, RegOperand,
    StackObject, StackSlot, VReg, Yaml,
};
use crate::targets::{Opcode, RegClass, SpillOperand, SpillTemplate, Subtarget};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Spill,
    Reload,
}

/// An instruction that only moves a register's bits to or from the start of a stack object.
#[derive(Clone, Debug)]
pub struct SlotAccess {
    pub direction: Direction,
    /// It need not be a spill slot.
    pub slot: StackSlot,
    /// The operands that are stored or loaded, lowest address first. Only a pair has two.
    pub values: SmallVec<[usize; 2]>,
    /// For all of them together.
    pub bytes: u64,
}

/// LLVM's `isStoreToStackSlot` and `isLoadFromStackSlot`, from the opcodes that a subtarget spills
/// and reloads with. Make one for each function.
pub struct Recognizer {
    /// By opcode and number of explicit operands: ARM's `VLDMDIA` loads a tuple of any length.
    forms: FxHashMap<(Opcode, usize), (Direction, SpillTemplate, u64)>,
}

impl Recognizer {
    pub fn new(subtarget: &Subtarget) -> Self {
        let target = subtarget.target;
        let mut forms = FxHashMap::default();
        for class in target.classes() {
            for direction in [Direction::Spill, Direction::Reload] {
                let Some(form) = template(subtarget, class, direction) else { continue };
                let bytes = subtarget.spill_layout(class).0;
                let twin = isa::of(target).unaligned_spill_opcode(form.opcode);
                let count = form.operands.iter().filter(|it| !is_implicit(it)).count();
                for opcode in twin.into_iter().chain([form.opcode]) {
                    forms
                        .entry((opcode, count))
                        .or_insert_with(|| (direction, form.clone(), bytes));
                }
            }
        }
        Self { forms }
    }

    pub fn access(&self, instruction: &Instruction) -> Option<SlotAccess> {
        let (direction, form, bytes) =
            self.forms.get(&(instruction.opcode, instruction.explicit_operands().len()))?;
        let (mut slot, mut values) = (None, SmallVec::new());
        for (position, wanted) in form.operands.iter().enumerate() {
            match (wanted, instruction.operands.get(position)) {
                _ if is_implicit(wanted) => {}
                (SpillOperand::Value { .. }, Some(Operand::Reg(_))) => values.push(position),
                (SpillOperand::Slot, Some(Operand::Stack(named))) => slot = Some(*named),
                (SpillOperand::Immediate(wanted), Some(Operand::Imm(found))) if wanted == found => {
                }
                (SpillOperand::Physical { reg, .. }, Some(Operand::Reg(found)))
                    if reg.is_some() == (found.reg != Reg::None) => {}
                _ => return None,
            }
        }
        let is_plain = !instruction.memory.iter().any(MemOperand::is_ordered);
        Some(SlotAccess { direction: *direction, slot: slot?, values, bytes: *bytes })
            .filter(|_| is_plain)
    }
}

fn is_implicit(operand: &SpillOperand) -> bool {
    use SpillOperand::{Physical, Value};
    matches!(operand, Value { is_implicit: true, .. } | Physical { is_implicit: true, .. })
}

/// The largest sub-class of `class` that one instruction can spill and one can reload.
pub fn spillable_class(subtarget: &Subtarget, class: RegClass) -> Option<RegClass> {
    let target = subtarget.target;
    let mut narrowed = class;
    for direction in [Direction::Spill, Direction::Reload] {
        let form = template(subtarget, class, direction)?;
        for (wanted, info) in form.operands.iter().zip(target.info(form.opcode).operands()) {
            if let SpillOperand::Value { sub, .. } = wanted
                && sub.is_whole()
                && let Some(allowed) = subtarget.operand_class(info)
            {
                narrowed = target.common_sub_class(narrowed, allowed)?;
            }
        }
    }
    Some(isa::of(target).constrain_spilled_class(target, narrowed).unwrap_or(narrowed))
}

/// A spill slot for `reg`, numbered to follow the function's other stack objects.
pub fn slot_for(function: &Function, reg: VReg, class: RegClass) -> StackObject {
    let (size, alignment) = function.subtarget.spill_layout(class);
    let stack_id = match function.subtarget.spill_template(class).map(|form| form.stack_id) {
        Some(1) => "sgpr-spill",
        Some(2) => "scalable-vector",
        Some(4) => "scalable-predicate-vector",
        _ => "default",
    };
    let fields = [
        ("type", Yaml::scalar("spill-slot")),
        ("size", Yaml::scalar(size)),
        ("alignment", Yaml::scalar(alignment)),
        ("stack-id", Yaml::scalar(stack_id)),
    ];
    let last = function.stack.values().rfind(|object| !object.is_fixed);
    let number = last.map_or(0, |object| object.number + 1);
    // Only the input's own numbers can be out of order.
    let written = match last.filter(|object| object.holds.is_some()) {
        Some(object) => Some(object.written_number),
        None => function.stack.values().map(|object| object.written_number).max(),
    };
    StackObject {
        is_dead: false,
        number,
        written_number: written.map_or(0, |greatest| greatest.saturating_add(1)),
        fields: Yaml::Map(fields.map(|(key, value)| (key.into(), value)).into()),
        holds: Some(reg),
        ..StackObject::default()
    }
}

/// Stores or loads `value`, which is a register of `class` or a sub-register that is one.
pub fn build(
    function: &Function,
    direction: Direction,
    value: RegOperand,
    class: RegClass,
    slot: StackSlot,
) -> Option<Instruction> {
    match direction {
        Direction::Spill => function.isa().store_reg_to_stack_slot(function, value, class, slot),
        Direction::Reload => function.isa().load_reg_from_stack_slot(function, value, class, slot),
    }
}

/// What LLVM built when the extractor asked it about the class.
pub(super) fn from_template(
    function: &Function,
    direction: Direction,
    value: RegOperand,
    class: RegClass,
    slot: StackSlot,
) -> Option<Instruction> {
    let subtarget = &function.subtarget;
    let form = template(subtarget, class, direction)?;
    let is_in_pieces =
        |wanted: &SpillOperand| matches!(wanted, SpillOperand::Value { sub, .. } if sub.is_part());
    if form.operands.iter().any(is_in_pieces) && (value.reg.virt().is_none() || value.sub.is_part())
    {
        return None;
    }
    let role = |is_def: bool, is_implicit: bool| {
        let mut flags = RegFlags::empty();
        flags.set(RegFlags::DEF, is_def);
        flags.set(RegFlags::IMPLICIT, is_implicit);
        flags
    };
    let operands = form.operands.iter().map(|wanted| match *wanted {
        SpillOperand::Value { sub, is_def, is_implicit } => {
            let is_whole_in_pieces = is_def && sub.is_part();
            let sub = if sub.is_part() { sub } else { value.sub };
            let mut operand = RegOperand::read(value.reg).part(sub).with(role(is_def, is_implicit));
            operand.flags.set(RegFlags::UNDEF, value.is_undef() || is_whole_in_pieces);
            operand.into()
        }
        SpillOperand::Slot => Operand::Stack(slot),
        SpillOperand::Immediate(number) => Operand::Imm(number),
        SpillOperand::Physical { reg, is_def, is_implicit } => {
            let reg = reg.map_or(Reg::None, Reg::from);
            RegOperand::read(reg).with(role(is_def, is_implicit)).into()
        }
    });
    let mut instruction = Instruction::new(form.opcode, operands);
    let (bytes, alignment) = subtarget.spill_layout(class);
    let pointer = Pointer::Stack(slot);
    instruction.memory.push(MemOperand {
        access: if direction == Direction::Spill { Access::STORE } else { Access::LOAD },
        value_type: Some(format!("s{}", 8 * bytes)),
        base_alignment: alignment,
        address_space: function.isa().address_space_for_pseudo_source(&pointer),
        bytes: Some(bytes),
        pointer,
        ..MemOperand::default()
    });
    Some(instruction)
}

fn template(subtarget: &Subtarget, class: RegClass, direction: Direction) -> Option<SpillTemplate> {
    match direction {
        Direction::Spill => subtarget.spill_template(class),
        Direction::Reload => subtarget.reload_template(class),
    }
}
