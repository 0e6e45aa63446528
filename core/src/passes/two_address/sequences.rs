//! `REG_SEQUENCE` and `INSERT_SUBREG` as copies to sub-registers.
//!
//! In LLVM: `eliminateRegSequence`.

use crate::mir::{Function, Inst, Instruction, Operand, Position, RegFlags, RegOperand, VReg};
use crate::passes::{Context, Note};
use crate::targets::{LaneMask, Opcode, SubIndex};
use crate::text::print::register_name;

/// Returns the first of the instructions that take its place.
pub fn lower_sequence(
    function: &mut Function,
    context: &mut Context,
    inst: Inst,
) -> Result<Inst, Note> {
    let original = function[inst].clone();
    let Some((result, mut parts)) = sequence_parts(&original) else {
        let message =
            "a REG_SEQUENCE defines a virtual register, from pairs of a register and an index";
        return Err(Note { inst: Some(inst), message: message.into() });
    };
    let part_count = parts.len();
    parts.retain(|(source, _)| !source.is_undef());
    if parts.is_empty() {
        context.remark(inst, || "every input is undefined, so this became an IMPLICIT_DEF".into());
        function.edit(inst, |instruction| {
            instruction.opcode = Opcode::IMPLICIT_DEF;
            instruction.operands.truncate(1);
        });
        return Ok(inst);
    }
    let mut copies = Vec::new();
    for (number, &(mut source, index)) in parts.iter().enumerate() {
        // Only the last read of a register may kill it.
        let is_same = |part: &&(RegOperand, SubIndex)| part.0.reg == source.reg;
        let is_last = !parts[number + 1..].iter().any(|part| is_same(&part));
        let is_killed = is_last && parts.iter().filter(is_same).any(|part| part.0.is_killed());
        source.flags.set(RegFlags::KILLED, is_killed);
        let mut part = RegOperand::def(result).part(index);
        part.flags.set(RegFlags::UNDEF, number == 0);
        let copy = Instruction::copy(part, source).made_for(&original);
        copies.push(function.insert(Position::Before(inst), copy));
    }
    function.remove(inst);
    context.remark(inst, || {
        let skipped = if parts.len() < part_count { ", but none for undefined inputs" } else { "" };
        format!(
            "this became a copy to each sub-register of `{}`{skipped}",
            register_name(function, result)
        )
    });
    if parts.len() < part_count {
        let lanes = parts.iter().map(|part| function.target().index_lanes(part.1));
        flag_undefined_reads(function, result, lanes.fold(LaneMask::NONE, |all, part| all | part));
    }
    Ok(copies[0])
}

fn sequence_parts(sequence: &Instruction) -> Option<(VReg, Vec<(RegOperand, SubIndex)>)> {
    let (result, inputs) = sequence.explicit_operands().split_first()?;
    let part = |pair: &[Operand]| Some((*pair[0].reg()?, pair.get(1)?.sub_index()?));
    Some((result.reg()?.reg.virt()?, inputs.chunks(2).map(part).collect::<Option<_>>()?))
}

/// The tie has already made operand 1 the result's register.
pub fn lower_insertion(function: &mut Function, inst: Inst) -> Result<(), Note> {
    let insertion = &function[inst];
    let (Some(&result), Some(base), Some(_), Some(index)) =
        (insertion.reg(0), insertion.reg(1), insertion.reg(2), insertion.sub_index(3))
    else {
        let message = "an INSERT_SUBREG defines a register, from two registers and an index";
        return Err(Note { inst: Some(inst), message: message.into() });
    };
    let part = result.part(index).with(base.flags & RegFlags::UNDEF);
    function.edit(inst, |instruction| {
        instruction.opcode = Opcode::COPY;
        instruction.operands.remove(3);
        instruction.operands.splice(..2, [part.into()]);
    });
    if let Some(reg) = part.reg.virt().filter(|_| part.is_undef()) {
        flag_undefined_reads(function, reg, function.target().index_lanes(index));
    }
    Ok(())
}

/// Lanes that no copy writes have no def any more, so a read of them alone must say `undef`.
fn flag_undefined_reads(function: &mut Function, reg: VReg, written: LaneMask) {
    let target = function.target();
    let has_other_defs = function.defs_of(reg).iter().any(|&def| {
        let defs = || function[def].operands_of(reg).filter(|operand| operand.is_def());
        defs().any(|def| def.sub.is_whole() || !written.covers(target.index_lanes(def.sub)))
    });
    if has_other_defs || !function.tracks_lanes_of(reg) {
        return;
    }
    for user in function.users(reg).collect::<Vec<_>>() {
        function.edit(user, |instruction| {
            for read in instruction.operands_of_mut(reg) {
                if read.is_use()
                    && read.sub.is_part()
                    && !written.overlaps(target.index_lanes(read.sub))
                {
                    read.flags = (read.flags | RegFlags::UNDEF) - RegFlags::KILLED;
                }
            }
        });
    }
}
