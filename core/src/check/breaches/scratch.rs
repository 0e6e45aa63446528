//! AMDGPU reaches its stack through a descriptor in reserved registers, which the meanings take on
//! trust. So a pass must leave it, and what sets it up, as they are.

use rustc_hash::FxHashSet;

use super::Breach;
use crate::check::placement::lowers_frame;
use crate::exec::lower::Lowered;
use crate::exec::program::Program;
use crate::meaning::ReturnAddress;
use crate::mir::{Function, Inst, Instruction, Operand, RegOperand};
use crate::targets::{Opcode, PhysReg, RegUnit};

pub fn breach(lowered: &Lowered) -> Option<Breach> {
    let [before, after] = [0, 1].map(|side| lowered.programs[side].function);
    let (first, descriptor) = accesses(after).next()?;
    let is_kernel = matches!(lowered.storage.convention.return_address, ReturnAddress::None);
    let mut known = Vec::from_iter(accesses(before).map(|it| it.1));
    known.dedup();
    let is_placeholder =
        |&reg: &PhysReg| before.isa().is_placeholder_register(before.target(), reg);
    // The end of selection picks the registers. A kernel's prologue picks them again, and fills them.
    let is_set_up = is_kernel && lowers_frame(lowered);
    let is_picked = is_set_up || known.iter().any(is_placeholder);
    if is_picked || known.is_empty() {
        known = vec![descriptor];
    }
    if let Some((inst, _)) = accesses(after).find(|it| !known.contains(&it.1)) {
        return Some((
            Some(inst),
            "reaches the stack through another descriptor than before the pass.",
        ));
    }
    let [old, mut new] = [0, 1].map(|side| Writes::of(&lowered.programs[side], &known, is_kernel));
    new.computed.retain(|it| !(is_set_up && it.is_early));
    let is_new = |write: &&Write| !old.computed.iter().any(|it| it.is_like(write));
    if let Some(write) = new.computed.iter().find(is_new) {
        return Some((Some(write.inst), "overwrites the descriptor of the stack."));
    }
    let has_other_copies = new.handed_on > old.handed_on || new.copied_in != old.copied_in;
    (new.computed.len() != old.computed.len() || (has_other_copies && !is_picked))
        .then_some((Some(first), "reads a descriptor that is not written as before the pass."))
}

fn accesses(function: &Function) -> impl Iterator<Item = (Inst, PhysReg)> {
    let descriptor = |inst| function.isa().scratch_descriptor(function.target(), &function[inst]);
    function.all_insts().filter_map(move |inst| Some((inst, descriptor(inst)?)))
}

#[derive(Default)]
struct Writes<'a> {
    /// The units that a kernel's prologue copies, each with its source, in order.
    copied_in: Vec<(RegUnit, RegUnit)>,
    /// How many units get some other copy. Those are for a call, which observes them.
    handed_on: usize,
    computed: Vec<Write<'a>>,
}

struct Write<'a> {
    inst: Inst,
    instruction: &'a Instruction,
    /// In the entry block, before any access.
    is_early: bool,
}

impl<'a> Writes<'a> {
    fn of(program: &Program<'a>, descriptors: &[PhysReg], is_kernel: bool) -> Self {
        let function = program.function;
        let has_set_up = is_kernel && function.is_frame_lowered();
        let computing =
            program.steps().filter(|it| it.event.is_some() || it.computations().next().is_some());
        let computing: FxHashSet<Inst> = computing.filter_map(|it| it.inst).collect();
        let (target, mut writes, mut is_early) = (function.target(), Self::default(), true);
        let overlap = |def: &RegOperand| {
            def.reg.phys().filter(|&reg| descriptors.iter().any(|&it| target.regs_overlap(reg, it)))
        };
        for inst in function.all_insts() {
            let instruction = &function[inst];
            is_early &= Some(function.block_of(inst)) == function.entry()
                && function.isa().scratch_descriptor(target, instruction).is_none();
            let Some(reg) = instruction.defs().find_map(overlap) else { continue };
            let source =
                instruction.reg(1).filter(|it| !it.is_implicit() && !computing.contains(&inst));
            match source.map(|it| it.reg.phys()) {
                Some(Some(from)) if has_set_up && is_early => {
                    writes.copied_in.extend(target.units(reg).zip(target.units(from)))
                }
                Some(_) => writes.handed_on += target.units(reg).len(),
                None if [Opcode::BUNDLE, Opcode::KILL].contains(&instruction.opcode) => {}
                None => writes.computed.push(Write { inst, instruction, is_early }),
            }
        }
        writes.copied_in.retain(|(to, from)| to != from);
        writes.copied_in.sort_unstable();
        writes
    }
}

impl Write<'_> {
    fn is_like(&self, other: &Self) -> bool {
        let is_same = |(ours, theirs): (&Operand, &Operand)| match (ours.reg(), theirs.reg()) {
            (Some(ours), Some(theirs)) => ours.reg == theirs.reg,
            _ => ours == theirs,
        };
        let [ours, theirs] = [self, other].map(|it| it.instruction.explicit_operands());
        (self.instruction.opcode, self.is_early) == (other.instruction.opcode, other.is_early)
            && ours.iter().zip(theirs).all(is_same)
    }
}
