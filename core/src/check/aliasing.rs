//! Which accesses of memory may change places, going by their memory operands.

use super::program::Operation;
use crate::isa::address_spaces;
use crate::mir::{Access, Function, MemOperand, Pointer};
use crate::target::OpcodeTrait;

/// Whether neither of two operations of `function` can change what the other reads or leaves in memory.
pub fn are_independent(function: &Function, operations: [&Operation; 2]) -> bool {
    let is_plain = |operation: &Operation| {
        let acts = [OpcodeTrait::Call, OpcodeTrait::Return, OpcodeTrait::SideEffects];
        let memory = &function[operation.inst].memory;
        !memory.is_empty()
            && memory.iter().all(|access| access.atomic.is_empty())
            && !acts.into_iter().any(|fact| function.is(operation.inst, fact))
    };
    let [first, second] = operations.map(|operation| &function[operation.inst].memory);
    operations.into_iter().all(is_plain)
        && first.iter().all(|one| second.iter().all(|other| are_disjoint(function, one, other)))
}

fn are_disjoint(function: &Function, one: &MemOperand, other: &MemOperand) -> bool {
    let only_reads = |access: &MemOperand| !access.access.contains(Access::STORE);
    let is_constant =
        |access: &MemOperand| only_reads(access) && access.access.contains(Access::INVARIANT);
    if (only_reads(one) && only_reads(other))
        || is_constant(one)
        || is_constant(other)
        || address_spaces::are_disjoint(function.target(), one.address_space, other.address_space)
    {
        return true;
    }
    let ends_before = |low: &MemOperand, high: &MemOperand| {
        low.bytes
            .is_some_and(|bytes| i128::from(low.offset) + i128::from(bytes) <= high.offset.into())
    };
    match (&one.pointer, &other.pointer) {
        (Pointer::Unknown, _) | (_, Pointer::Unknown) => false,
        (first, second) if first == second => ends_before(one, other) || ends_before(other, one),
        (Pointer::Stack(first), Pointer::Stack(second)) => {
            !(function.stack[*first].is_fixed && function.stack[*second].is_fixed)
        }
        (Pointer::Ir(first), Pointer::Ir(second)) => {
            first.starts_with('@') && second.starts_with('@')
        }
        _ => false,
    }
}
