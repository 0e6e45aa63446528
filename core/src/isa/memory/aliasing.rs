//! Whether two instructions may touch the same memory.

use super::{Family, Transfer, describe};
use crate::mir::{Function, Instruction, IrObject, MemOperand, Pointer, Reg};
use crate::targets::{Arch, OpcodeTrait};

/// Whether their order matters because one may write what the other reads or writes. It says
/// nothing of volatile and atomic accesses, calls or side effects.
pub fn may_conflict(function: &Function, a: &Instruction, b: &Instruction) -> bool {
    let target = function.target();
    let stores = |instruction: &Instruction| instruction.is(target, OpcodeTrait::MayStore);
    let touches = |instruction: &Instruction| {
        stores(instruction) || instruction.is(target, OpcodeTrait::MayLoad)
    };
    let are_stated_apart = || {
        let is_apart_from_all =
            |first| b.memory.iter().all(|second| are_apart(function, first, second));
        !a.memory.is_empty() && !b.memory.is_empty() && a.memory.iter().all(is_apart_from_all)
    };
    (stores(a) || stores(b))
        && touches(a)
        && touches(b)
        && !are_in_different_memories(function, a, b)
        && !are_at_different_offsets(function, a, b)
        && !are_stated_apart()
}

/// By llc's rules, which take buffers and scalar loads to be apart, and depend on the order.
fn are_in_different_memories(function: &Function, a: &Instruction, b: &Instruction) -> bool {
    let target = function.target();
    let kind = |instruction: &Instruction| {
        let name = instruction.name(target);
        let kinds = ["DS_", "BUFFER_", "S_", "GLOBAL_", "SCRATCH_", "FLAT_", "IMAGE_"];
        let kind = kinds.into_iter().find(|kind| name.trim_start_matches('T').starts_with(kind));
        kind.filter(|_| target.arch == Arch::Amdgpu && !name.contains("LDS"))
    };
    match kind(a).zip(kind(b)) {
        Some(("DS_", other)) => !matches!(other, "DS_" | "FLAT_"),
        Some(("BUFFER_" | "S_", "DS_" | "SCRATCH_")) => true,
        Some(("GLOBAL_", "SCRATCH_") | ("SCRATCH_", "GLOBAL_")) => true,
        _ => false,
    }
}

fn are_at_different_offsets(function: &Function, a: &Instruction, b: &Instruction) -> bool {
    let Some((first, second)) =
        describe(&function.subtarget, a).zip(describe(&function.subtarget, b))
    else {
        return false;
    };
    let has_one_value = |reg| match reg {
        Reg::Virt(reg) => function.defs_of(reg).len() <= 1,
        other => other.phys().is_some_and(|reg| function.target().is_constant_reg(reg)),
    };
    let address = |instruction: &Instruction, transfer: &Transfer| {
        let value = |&position: &usize| match instruction.reg(position) {
            Some(read) => has_one_value(read.reg).then_some(Ok((read.reg, read.sub))),
            None => Some(Err(instruction.operands[position].clone())),
        };
        transfer.address.iter().map(value).collect::<Option<Vec<_>>>()
    };
    let addressing = |transfer: &Transfer| match transfer.family {
        Family::Image => None,
        Family::Global | Family::Flat => Some((Family::Flat, transfer.form)),
        Family::Buffer | Family::TypedBuffer => {
            Some((Family::Buffer, transfer.form.trim_end_matches("_exact")))
        }
        other => Some((other, transfer.form)),
    };
    let bytes = |instruction: &Instruction, transfer: &Transfer| match (
        &transfer.runs[..],
        &instruction.memory[..],
    ) {
        ([run], [memory]) => {
            let size =
                i64::try_from(memory.bytes?).ok()?.max(transfer.stride() * i64::from(run.words));
            Some(run.offset..run.offset.checked_add(size)?)
        }
        _ => None,
    };
    addressing(&first).is_some_and(|way| addressing(&second) == Some(way))
        && address(a, &first).is_some_and(|base| address(b, &second) == Some(base))
        && bytes(a, &first)
            .zip(bytes(b, &second))
            .is_some_and(|(a, b)| a.end <= b.start || b.end <= a.start)
}

fn are_apart(function: &Function, a: &MemOperand, b: &MemOperand) -> bool {
    let ends_before = |a: &MemOperand, b: &MemOperand| {
        a.bytes.is_some_and(|bytes| i128::from(a.offset) + i128::from(bytes) <= b.offset.into())
    };
    match (&a.pointer, &b.pointer) {
        (Pointer::Unknown, _) | (_, Pointer::Unknown) => false,
        (first, second) if first == second => ends_before(a, b) || ends_before(b, a),
        (Pointer::Ir(_), Pointer::Ir(_)) => match a.object.as_ref().zip(b.object.as_ref()) {
            Some(
                (IrObject::Global(_), IrObject::Argument)
                | (IrObject::Argument, IrObject::Global(_)),
            )
            | None => false,
            Some((first, second)) => first != second,
        },
        (Pointer::Stack(slot), Pointer::Ir(_)) | (Pointer::Ir(_), Pointer::Stack(slot)) => {
            function.stack[*slot].is_spill_slot()
        }
        (Pointer::Pseudo(name), Pointer::Ir(_)) | (Pointer::Ir(_), Pointer::Pseudo(name)) => {
            matches!(&**name, "got" | "constant-pool" | "jump-table")
        }
        _ => false,
    }
}
