//! Edits that take away what surrounds the instructions: operands, live-ins, keys and objects.

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::mir::{Block, Function, Inst, Instruction, Operand, Pointer, StackSlot};
use crate::targets::{Opcode, PhysReg};

pub enum Detail {
    /// An implicit register, or an input of a `REG_SEQUENCE`.
    Operand(Inst, Operand),
    Memory(Inst),
    LiveIn(Block, PhysReg),
    Key(String),
    Arguments,
    UnusedObjects,
}

pub fn all(function: &Function) -> Vec<Detail> {
    let mut details = vec![Detail::UnusedObjects, Detail::Arguments];
    details.extend(function.kept.iter().map(|section| Detail::Key(section.key.clone())));
    for block in function.blocks() {
        details.extend(function[block].live_ins.iter().map(|it| Detail::LiveIn(block, it.reg)));
    }
    for inst in function.all_insts() {
        let instruction = &function[inst];
        let info = function.target().info(instruction.opcode);
        let described: Vec<PhysReg> = info.implicit_defs().chain(info.implicit_uses()).collect();
        let is_required =
            |reg: PhysReg| described.iter().any(|&it| function.target().regs_overlap(it, reg));
        let optional = instruction.regs().filter(|operand| match instruction.opcode {
            Opcode::REG_SEQUENCE => operand.is_use(),
            _ => {
                operand.is_implicit()
                    && !operand.reg.phys().is_some_and(is_required)
                    && !instruction.is_inline_asm()
            }
        });
        details.extend(optional.map(|&operand| Detail::Operand(inst, operand.into())));
        details.push(Detail::Memory(inst));
    }
    details
}

pub fn drop(function: &mut Function, detail: &Detail) -> Option<()> {
    match detail {
        Detail::Operand(inst, operand) => function.edit(*inst, |it| drop_operand(it, operand))?,
        Detail::Memory(inst) => {
            _ = function.edit(*inst, |it| std::mem::take(&mut it.memory)).first()?
        }
        Detail::LiveIn(block, reg) => {
            function[*block].live_ins.retain(|live_in| live_in.reg != *reg);
            function.live_ins.retain(|argument| argument.0 != *reg);
        }
        Detail::Key(key) => Arc::make_mut(&mut function.kept).retain(|section| section.key != *key),
        Detail::Arguments => (function.live_ins, function.callee_saved) = Default::default(),
        Detail::UnusedObjects => drop_unused_objects(function),
    }
    Some(())
}

fn drop_operand(instruction: &mut Instruction, operand: &Operand) -> Option<()> {
    let position = instruction.operands.iter().position(|other| other == operand)?;
    let count = if instruction.opcode == Opcode::REG_SEQUENCE { 2 } else { 1 };
    let is_last_input = count == 2 && instruction.operands.len() <= 3;
    let moves_tie =
        instruction.regs().any(|it| it.tied_to.is_some_and(|def| usize::from(def) >= position));
    (!is_last_input && !moves_tie && position + count <= instruction.operands.len())
        .then_some(())?;
    instruction.operands.drain(position..position + count);
    Some(())
}

fn drop_unused_objects(function: &mut Function) {
    let old = std::mem::replace(&mut function.stack, PrimaryMap::new());
    let mut kept = PrimaryMap::new();
    let mut renamed: FxHashMap<StackSlot, StackSlot> = FxHashMap::default();
    let mut tables = Vec::new();
    for inst in function.all_insts().collect::<Vec<_>>() {
        let mut keep = |slot: &mut StackSlot| {
            *slot = *renamed.entry(*slot).or_insert_with(|| kept.push(old[*slot].clone()))
        };
        function.edit(inst, |instruction| {
            for operand in &mut instruction.operands {
                let operand =
                    if let Operand::Flagged(flagged) = operand { &mut flagged.1 } else { operand };
                match operand {
                    Operand::Stack(slot) => keep(slot),
                    Operand::JumpTable(number) => tables.push(*number),
                    _ => {}
                }
            }
            for memory in &mut instruction.memory {
                if let Pointer::Stack(slot) = &mut memory.pointer {
                    keep(slot);
                }
            }
        });
    }
    function.stack = kept;
    function.jump_tables.tables.retain(|table| tables.contains(&table.0));
}
