//! Which accesses of memory may change places.

use super::program::Operation;
use crate::isa::aliasing::may_conflict;
use crate::mir::{Access, Function, MemOperand, Pointer};
use crate::targets::OpcodeTrait;

/// Whether neither of two operations of `function` can change what the other reads or leaves in memory.
pub fn are_independent(function: &Function, operations: [&Operation; 2]) -> bool {
    let [first, second] = operations.map(|operation| &function[operation.inst]);
    are_in_other_objects(function, operations)
        || (operations.iter().all(|operation| is_plain(function, operation))
            && (!may_conflict(function, first, second) || !may_conflict(function, second, first)))
}

/// The same, wherever in its object each of them is.
pub fn are_in_other_objects(function: &Function, operations: [&Operation; 2]) -> bool {
    let [first, second] = operations.map(|operation| &function[operation.inst].memory);
    operations.iter().all(|operation| is_plain(function, operation))
        && first.iter().all(|one| second.iter().all(|other| are_apart(function, one, other)))
}

fn is_plain(function: &Function, operation: &Operation) -> bool {
    let acts = [OpcodeTrait::Call, OpcodeTrait::Return, OpcodeTrait::SideEffects];
    let memory = &function[operation.inst].memory;
    !memory.is_empty()
        && memory.iter().all(|access| access.atomic.is_empty())
        && !acts.into_iter().any(|fact| function.is(operation.inst, fact))
}

/// What LLVM's passes learn from alias analysis, as far as the MIR shows it.
fn are_apart(function: &Function, one: &MemOperand, other: &MemOperand) -> bool {
    let is_constant = |memory: &MemOperand| {
        memory.access.contains(Access::INVARIANT) && !memory.access.contains(Access::STORE)
    };
    let are_other_objects = match (&one.pointer, &other.pointer) {
        (Pointer::Stack(first), Pointer::Stack(second)) => {
            first != second
                && !(function.stack[*first].is_fixed && function.stack[*second].is_fixed)
        }
        (Pointer::Ir(first), Pointer::Ir(second)) => {
            first != second && first.starts_with('@') && second.starts_with('@')
        }
        _ => false,
    };
    are_other_objects
        || is_constant(one)
        || is_constant(other)
        || !function.isa().address_spaces_may_alias(one.address_space, other.address_space)
}
