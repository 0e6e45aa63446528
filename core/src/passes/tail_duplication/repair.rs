//! Restoring SSA form after a block was duplicated.
//!
//! In LLVM: the second half of `tailDuplicateAndUpdate`.

use super::copying::Duplication;
use super::ssa_update;
use crate::mir::{Function, Inst, Operand, RegOperand, VReg};
use crate::targets::SubIndex;

/// `drops_indexes` is the defect: inputs that are added to a PHI read whole registers.
pub fn repair(function: &mut Function, duplication: &Duplication, drops_indexes: bool) {
    let tail = duplication.tail;
    let is_dead = function[tail].predecessors().is_empty() && !function[tail].is_address_taken();
    for &successor in &duplication.successors {
        for phi in function.phis(successor).collect::<Vec<_>>() {
            extend_phi(function, duplication, phi, is_dead, drops_indexes);
        }
    }
    if is_dead {
        function.remove_block(tail);
    }
    for reg in &duplication.escaping {
        ssa_update::rewrite_reads(function, *reg, &duplication.stand_ins[reg]);
    }
    for &copy in &duplication.phi_copies {
        join_if_sole_reader(function, copy);
    }
}

/// Gives a PHI after the tail an input from each receiver. One takes the place of a dead tail's.
fn extend_phi(
    function: &mut Function,
    duplication: &Duplication,
    phi: Inst,
    is_dead: bool,
    drops_indexes: bool,
) {
    let from_tail = function.phi_inputs_from(phi, duplication.tail);
    let positions: Vec<usize> = from_tail.map(|input| input.0).collect();
    let Some(&input) = positions.first().and_then(|&first| function[phi].reg(first)) else {
        return;
    };
    let inputs: Vec<_> = match input.reg.virt().and_then(|reg| duplication.stand_ins.get(&reg)) {
        Some(stand_ins) => stand_ins
            .iter()
            .map(|&(from, reg)| (RegOperand { reg: reg.into(), ..input }, from))
            .collect(),
        None => duplication.receivers.iter().map(|&from| (input, from)).collect(),
    };
    let mut inputs = inputs.into_iter();
    let mut stale = if is_dead { &positions[..] } else { &[] };
    if let [position, others @ ..] = stale
        && let Some((value, from)) = inputs.next()
    {
        function.set_operand(phi, *position, value);
        function.set_operand(phi, position + 1, Operand::Block(from));
        stale = others;
    }
    for &position in stale.iter().rev() {
        function.edit(phi, |phi| drop(phi.operands.drain(position..position + 2)));
    }
    for (value, from) in inputs {
        function.push_operand(phi, if drops_indexes { value.part(SubIndex::WHOLE) } else { value });
        function.push_operand(phi, Operand::Block(from));
    }
}

/// A copy that is the only reader of its source is not needed.
fn join_if_sole_reader(function: &mut Function, copy: Inst) -> Option<()> {
    let (to, from) = function[copy].as_copy()?;
    let is_plain = from.sub.is_whole() && !from.is_undef();
    let (to, from): (VReg, VReg) = (to.reg.virt()?, from.reg.virt()?);
    if is_plain && function.users(from).eq([copy]) && function.narrow_to_class_of(from, to) {
        function.remove(copy);
        function.replace_reads(to, from);
    }
    Some(())
}
