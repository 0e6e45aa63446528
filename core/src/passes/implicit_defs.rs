//! `processimpdefs`: replaces `IMPLICIT_DEF` by `undef` flags on its readers.
//!
//! In LLVM: `ProcessImplicitDefs`.

use super::{Context, Form, Note, Pass};
use crate::mir::{Function, Inst, Instruction, Reg, RegFlags, VReg};
use crate::targets::{Opcode, PhysReg, RegUnit};
use crate::text::print::register_name;

pub const PASS: Pass = Pass {
    name: "processimpdefs",
    aliases: &["process-imp-defs"],
    summary: "Deletes IMPLICIT_DEF and marks its readers undef; a copy of nothing but undefined values goes too.",
    needs: Form::Ssa,
    variants: &[],
    run,
};

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    for block in function.blocks().collect::<Vec<_>>() {
        let mut pending: Vec<Inst> = function
            .bundles(block)
            .filter(|&inst| function[inst].opcode == Opcode::IMPLICIT_DEF)
            .collect();
        while let Some(inst) = pending.pop() {
            let reg = function[inst].reg(0).map_or(Reg::None, |def| def.reg);
            let is_replaced = match reg {
                Reg::Virt(reg) => {
                    pending.extend(mark_virtual_readers(function, reg));
                    true
                }
                Reg::Phys(reg) => mark_physical_readers(function, inst, reg),
                Reg::None => continue,
            };
            if is_replaced {
                context.remark(inst, || {
                    format!(
                        "`{}` is undefined: deleted this, and marked its readers `undef`",
                        register_name(function, reg)
                    )
                });
                function.remove(inst);
            } else {
                context.remark(inst, || {
                    format!(
                        "kept this: not every reader of `{}` can be marked `undef` from here",
                        register_name(function, reg)
                    )
                });
                function.edit(inst, |instruction| instruction.operands.truncate(1));
            }
        }
    }
    Ok(())
}

/// Returns the readers that have become `IMPLICIT_DEF` themselves.
fn mark_virtual_readers(function: &mut Function, reg: VReg) -> Vec<Inst> {
    let mut readers: Vec<Inst> = function.users(reg).collect();
    readers.retain(|&reader| {
        function.edit_operands(reader, reg, |it| {
            if it.is_use() { it.with(RegFlags::UNDEF) } else { it }
        });
        // The inputs of a PHI are mostly marked from first to last.
        let is_undefined = only_moves_bits(&function[reader])
            && !function[reader].regs().rev().any(|operand| operand.is_use() && operand.reads());
        if is_undefined {
            function.edit(reader, |instruction| instruction.opcode = Opcode::IMPLICIT_DEF);
        }
        is_undefined
    });
    readers
}

fn only_moves_bits(instruction: &Instruction) -> bool {
    instruction.is_phi()
        || matches!(
            instruction.opcode,
            Opcode::COPY | Opcode::SUBREG_TO_REG | Opcode::INSERT_SUBREG | Opcode::REG_SEQUENCE
        )
}

/// Marks the reads of `reg` while it is undefined, if that lets `def` go. It must stay for a reader in
/// another block, and for one that reads defined lanes too: `undef` there would lose them.
fn mark_physical_readers(function: &mut Function, def: Inst, reg: PhysReg) -> bool {
    let target = function.target();
    let mut undefined: Vec<RegUnit> = target.units(reg).collect();
    let mut reads = Vec::new();
    let mut is_named = false;
    let mut later = std::iter::successors(function.next(def), |&inst| function.next(inst));
    while !undefined.is_empty()
        && let Some(inst) = later.next()
    {
        let physical = || {
            function[inst]
                .regs_with_positions()
                .filter_map(|(position, operand)| Some((position, operand, operand.reg.phys()?)))
        };
        is_named |= physical().any(|(_, _, other)| target.regs_overlap(reg, other));
        for (position, _, other) in
            physical().filter(|(_, operand, _)| operand.reads() && !function[inst].is_debug())
        {
            match target.units(other).filter(|unit| undefined.contains(unit)).count() {
                0 => {}
                count if count == target.units(other).len() => reads.push((inst, position)),
                _ => return false,
            }
        }
        for mask in function[inst].reg_masks() {
            undefined.retain(|&unit| mask.preserves(target, target.unit_root(unit)));
        }
        for (_, _, other) in physical().filter(|(_, operand, _)| operand.is_def()) {
            undefined.retain(|&unit| !target.units(other).any(|written| written == unit));
        }
    }
    let successors = function[function.block_of(def)].successors();
    let is_live_out = successors
        .flat_map(|successor| &function[successor].live_ins)
        .any(|live_in| target.units(live_in.reg).any(|unit| undefined.contains(&unit)));
    if !is_named || is_live_out {
        return false;
    }
    for (inst, position) in reads {
        function.edit(inst, |instruction| {
            instruction.reg_mut(position).map(|operand| operand.flags |= RegFlags::UNDEF)
        });
    }
    true
}
