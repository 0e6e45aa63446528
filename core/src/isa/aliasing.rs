//! Whether two instructions may touch the same memory: LLVM's `MachineInstr::mayAlias`.

use crate::mir::{Function, Instruction, IrObject, MemOperand, Pointer};
use crate::targets::OpcodeTrait;

/// Whether their order matters because one may write what the other reads or writes. It says
/// nothing of volatile and atomic accesses, calls or side effects.
pub fn may_conflict(function: &Function, a: &Instruction, b: &Instruction) -> bool {
    let target = function.target();
    let stores = |instruction: &Instruction| instruction.is(target, OpcodeTrait::MayStore);
    let touches = |instruction: &Instruction| {
        stores(instruction) || instruction.is(target, OpcodeTrait::MayLoad)
    };
    (stores(a) || stores(b))
        && touches(a)
        && touches(b)
        && !function.isa().are_mem_accesses_trivially_disjoint(function, a, b)
        && !are_stated_apart(function, a, b)
}

/// By their memory operands alone.
pub fn are_stated_apart(function: &Function, a: &Instruction, b: &Instruction) -> bool {
    let is_apart_from_all =
        |first| b.memory.iter().all(|second| are_apart(function, first, second));
    !a.memory.is_empty() && !b.memory.is_empty() && a.memory.iter().all(is_apart_from_all)
}

fn are_apart(function: &Function, a: &MemOperand, b: &MemOperand) -> bool {
    let ends_before = |a: &MemOperand, b: &MemOperand| {
        // One of no known size may also reach backwards, and a scalable one is larger than it says.
        let is_scalable = a.value_type.as_ref().is_some_and(|it| it.contains("vscale"));
        let bytes = a.bytes.filter(|_| b.bytes.is_some() && !is_scalable);
        bytes.is_some_and(|bytes| i128::from(a.offset) + i128::from(bytes) <= b.offset.into())
    };
    match (&a.pointer, &b.pointer) {
        (Pointer::Unknown, _) | (_, Pointer::Unknown) => false,
        (first, second) if first == second => ends_before(a, b) || ends_before(b, a),
        (Pointer::Ir(_), Pointer::Ir(_)) => match a.object.as_ref().zip(b.object.as_ref()) {
            Some(
                (IrObject::Global(_) | IrObject::Argument(_), IrObject::Argument(_))
                | (IrObject::Argument(_), IrObject::Global(_)),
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
