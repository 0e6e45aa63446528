//! What an instruction does besides writing its defs.
//!
//! In LLVM: `MachineInstr::isSafeToMove` and `wouldBeTriviallyDead`.

use crate::mir::{Access, Function, Inst, Instruction, MemOperand, Pointer};
use crate::targets::{Opcode, OpcodeTrait};

/// Whether the instruction's memory accesses may not change places with others. Without memory
/// operands, nothing is known of them.
pub fn has_ordered_access(function: &Function, inst: Inst) -> bool {
    use OpcodeTrait::{Call, MayLoad, MayStore, SideEffects};
    let memory = &function[inst].memory;
    [MayLoad, MayStore, Call, SideEffects].into_iter().any(|fact| function.bundle_is(inst, fact))
        && (memory.is_empty() || memory.iter().any(MemOperand::is_ordered))
}

/// Whether the instruction loads only memory that is always there and never changes.
pub fn is_invariant_load(function: &Function, inst: Inst) -> bool {
    let is_constant = |memory: &MemOperand| match &memory.pointer {
        _ if memory.is_ordered() || memory.access.contains(Access::STORE) => false,
        _ if memory.access.contains(Access::INVARIANT | Access::DEREFERENCEABLE) => true,
        Pointer::Stack(slot) => function.stack[*slot].is_immutable(),
        Pointer::Pseudo(source) => matches!(&**source, "got" | "constant-pool" | "jump-table"),
        _ => false,
    };
    let memory = &function[inst].memory;
    function.is(inst, OpcodeTrait::MayLoad) && !memory.is_empty() && memory.iter().all(is_constant)
}

/// Whether its memory operands say that a load cannot fault, wherever it is moved to.
pub fn is_dereferenceable(instruction: &Instruction) -> bool {
    let is_safe = |memory: &MemOperand| match &memory.pointer {
        _ if memory.access.contains(Access::DEREFERENCEABLE) => true,
        // Only the range check before it keeps the index inside the table.
        Pointer::Pseudo(source) => &**source != "jump-table",
        pointer => matches!(pointer, Pointer::Stack(_)),
    };
    !instruction.memory.is_empty() && instruction.memory.iter().all(is_safe)
}

/// Whether the bundle does nothing but compute its defs, from its operands and perhaps from memory.
pub fn only_computes(function: &Function, head: Inst) -> bool {
    use OpcodeTrait::{Call, MayLoad, MayRaiseFpException, MayStore, SideEffects, Terminator};
    let instruction = &function[head];
    let is_marker = instruction.marks_position()
        || instruction.is_debug()
        || instruction.opcode == Opcode::JUMP_TABLE_DEBUG_INFO;
    let acts = [MayStore, Call, Terminator, MayRaiseFpException, SideEffects]
        .into_iter()
        .any(|fact| function.bundle_is(head, fact));
    !(is_marker
        || acts
        || (function.bundle_is(head, MayLoad) && has_ordered_access(function, head)))
}
