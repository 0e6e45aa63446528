//! Unfolding: an instruction that loads one of its inputs, as a load and the form for registers.

use super::{address, flags};
use crate::isa::build;
use crate::mir::{InstFlags, Instruction, Reg, RegFlags, RegOperand};
use crate::targets::{Opcode, OpcodeTrait, RegClass, Relation, Subtarget};

/// The class of the register that [`split_load`] needs.
pub fn loaded_class(subtarget: &Subtarget, instruction: &Instruction) -> Option<RegClass> {
    register_form(subtarget, instruction).map(|(_, _, class)| class)
}

/// The load into `loaded`, and the instruction that reads it instead of memory.
pub fn split_load(
    subtarget: &Subtarget,
    instruction: &Instruction,
    loaded: Reg,
) -> Option<[Instruction; 2]> {
    let (opcode, position, class) = register_form(subtarget, instruction)?;
    let mut operation = Instruction { opcode, ..instruction.clone() };
    let value = RegOperand::read(loaded).with(RegFlags::KILLED).into();
    let address = operation.operands.splice(position..position + address::OPERANDS, [value]);
    let operands: Vec<_> = [RegOperand::def(loaded).into()].into_iter().chain(address).collect();
    let mut load = build::named(subtarget, &load_name(subtarget, instruction, class)?, operands)?;
    load.memory = std::mem::take(&mut operation.memory);
    Some([load.made_for(instruction), operation])
}

/// Only for instructions that read a whole register's worth of memory, and write none.
fn register_form(
    subtarget: &Subtarget,
    instruction: &Instruction,
) -> Option<(Opcode, usize, RegClass)> {
    let target = subtarget.target;
    if instruction.flags.contains(InstFlags::OPAQUE)
        || !instruction.is(target, OpcodeTrait::MayLoad)
        || instruction.is(target, OpcodeTrait::MayStore)
    {
        return None;
    }
    let info = target.info(instruction.opcode);
    let position = address::position(target, instruction.opcode)?;
    let opcode = info.related(Relation::Unfolded)?;
    let other = target.info(opcode);
    let class = subtarget.operand_class(other.operand(position)?)?;
    let bytes = u64::from(subtarget.class_bits(class) / 8);
    let is_whole = match &instruction.memory[..] {
        [] => !flags::is_broadcast(info) || flags::is_broadcast(other),
        memory => memory.iter().all(|memory| memory.bytes == Some(bytes)),
    };
    let has_same_operands = other.operands().len() + address::OPERANDS == info.operands().len() + 1;
    (is_whole && has_same_operands && other.is(OpcodeTrait::Commutable))
        .then_some((opcode, position, class))
}

fn load_name(subtarget: &Subtarget, instruction: &Instruction, class: RegClass) -> Option<String> {
    let bits = subtarget.class_bits(class);
    let prefix = if subtarget.has_feature("avx") { "V" } else { "" };
    let class_name = subtarget.target.class_name(class);
    if class_name.starts_with("gr") {
        return Some(format!("MOV{bits}rm"));
    }
    if class_name.starts_with("fr32") || class_name.starts_with("fr64") {
        let size = if bits == 32 { 'S' } else { 'D' };
        let encoding = if subtarget.has_feature("avx512f") { "Z" } else { "" };
        return Some(format!("{prefix}MOVS{size}{encoding}rm_alt"));
    }
    let is_aligned = instruction.memory.first()?.alignment() >= u64::from(bits / 8);
    let alignment = if is_aligned { 'A' } else { 'U' };
    let encoding = match (bits, subtarget.has_feature("avx512vl")) {
        (128, false) => "",
        (256, false) => "Y",
        (128, true) => "Z128",
        (256, true) => "Z256",
        (512, _) => "Z",
        _ => return None,
    };
    Some(format!("{prefix}MOV{alignment}PS{encoding}rm"))
}
