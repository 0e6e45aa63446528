//! `virtregrewriter`: replaces each virtual register by the physical one that it was assigned.
//!
//! In LLVM: `VirtRegRewriter`.

mod bundles;
mod flags;
mod operands;

use smallvec::SmallVec;

use super::{Context, Form, Note, Pass, Variant};
use crate::analysis::intervals::{Lanes, Liveness};
use crate::analysis::physical::LiveUnits;
use crate::analysis::slots::Slot;
use crate::isa::moves;
use crate::mir::{Function, Inst, Instruction, Reg, RegOperand};
use crate::targets::Opcode;
use crate::text::print::register_name;

pub const PASS: Pass = Pass {
    name: "virtregrewriter",
    aliases: &["virt-reg-rewriter"],
    summary: "Puts the assigned physical registers into the code, and deletes identity copies.",
    needs: Form::NoPhis,
    variants: &[MOVES_AS_COPIES, COPY_IGNORES_IMPLICIT_DEFS],
    run,
};

const MOVES_AS_COPIES: Variant = Variant {
    name: "moves-as-copies",
    summary: "Defect: a move such as MOV32rr counts as a plain copy, and is deleted when both sides get one register.",
};

pub const COPY_IGNORES_IMPLICIT_DEFS: Variant = Variant {
    name: "copy-ignores-implicit-defs",
    summary: "Defect: a move counts as a plain copy even if it has an implicit def.",
};

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    require_assignment(function)?;
    let liveness =
        context.inherited.take().unwrap_or_else(|| Liveness::new(function, Lanes::AsLlvm));
    flags::add_live_ins(function, &liveness);
    function.forget_references();
    let mut live = LiveUnits::new(function.target());
    let mut heads = Vec::new();
    for block in function.blocks().collect::<Vec<_>>() {
        heads.extend(function.bundles(block));
        for head in heads.drain(..) {
            let bundle: SmallVec<[Inst; 2]> = function.bundle(head).collect();
            // The rewritten operands no longer show which implicit defs the move itself had.
            let copy = |&inst: &Inst| {
                let source = copy_source(function, context, inst)?;
                Some((inst, source, starts_lanes(function, &liveness, inst, source)))
            };
            let copies: SmallVec<[_; 2]> = bundle.iter().filter_map(copy).collect();
            bundle.iter().for_each(|&inst| operands::rewrite(function, &liveness, inst));
            if bundle.len() > 1 && bundle.iter().all(|&inst| function[inst].as_copy().is_some()) {
                bundles::sequence(function, context, bundle.to_vec())?;
            }
            for (inst, source, starts_lanes) in copies {
                handle_identity_copy(function, context, inst, source, starts_lanes);
            }
        }
        flags::set_last_uses(function, block, &mut live);
    }
    function.live_ins.iter_mut().for_each(|live_in| live_in.1 = None);
    function.vregs().for_each(|reg| function[reg].assigned = None);
    function.properties.no_vregs = true;
    Ok(())
}

fn require_assignment(function: &Function) -> Result<(), Note> {
    let target = function.target();
    for reg in function.vregs().filter(|&reg| function.is_referenced(reg)) {
        let problem = match (function[reg].assigned, function[reg].class) {
            (None, _) => {
                "has no register; run `greedy` first, or give it an `assigned-phys` key".into()
            }
            (Some(phys), Some(class)) if !target.class_contains(class, phys) => format!(
                "is assigned `{}`, which is not in its class `{}`",
                register_name(function, phys),
                target.class_name(class)
            ),
            (Some(phys), _) => {
                let mut operands =
                    function.references(reg).flat_map(|inst| function[inst].operands_of(reg));
                let Some(misfit) = operands.find(|it| target.sub_reg(phys, it.sub).is_none())
                else {
                    continue;
                };
                let (phys, index) =
                    (register_name(function, phys), target.sub_index_name(misfit.sub));
                format!("is assigned `{phys}`, which has no sub-register `{index}`")
            }
        };
        let message = format!("`{}` {problem}", register_name(function, reg));
        return Err(Note { inst: function.references(reg).next(), message });
    }
    Ok(())
}

/// The position of the source, if the instruction does nothing when that is its destination too.
fn copy_source(function: &Function, context: &Context, inst: Inst) -> Option<usize> {
    let instruction = &function[inst];
    let counts_as_copy = instruction.opcode == Opcode::COPY
        || (context.has_variant(&MOVES_AS_COPIES)
            && (!moves::has_implicit_def(instruction)
                || context.has_variant(&COPY_IGNORES_IMPLICIT_DEFS)));
    counts_as_copy.then(|| function.isa().is_copy_instr(function.target(), instruction)).flatten()
}

/// Whether lanes that have no value in the copy's source are live in its destination.
fn starts_lanes(function: &Function, liveness: &Liveness, inst: Inst, source: usize) -> bool {
    let (target, slot) = (function.target(), liveness.slots.of(inst));
    let live = |position: usize, slot: Slot| {
        let operand = function[inst].reg(position)?;
        let reg = operand.reg.virt().filter(|&reg| function.tracks_lanes_of(reg))?;
        let lanes = liveness.interval(function, reg).live_lanes_at(slot, function.lanes_of(reg));
        Some(target.lanes_inward(operand.sub, lanes & target.index_lanes(operand.sub)))
    };
    live(source, slot).zip(live(0, slot.dead())).is_some_and(|(from, to)| !from.covers(to))
}

/// A copy that also says something about liveness stays, as a `KILL`.
fn handle_identity_copy(
    function: &mut Function,
    context: &mut Context,
    inst: Inst,
    source: usize,
    starts_lanes: bool,
) {
    let instruction = &function[inst];
    let Some((&to, &from)) = instruction.reg(0).zip(instruction.reg(source)) else { return };
    if to.reg != from.reg || to.reg == Reg::None {
        return;
    }
    context.remark(inst, || {
        let (name, reg) = (instruction.name(function.target()), register_name(function, to.reg));
        format!("deleted this `{name}`: both sides are now `{reg}`")
    });
    let implicit: Vec<RegOperand> =
        instruction.regs().copied().filter(RegOperand::is_implicit).collect();
    if implicit.is_empty() && !from.is_undef() && !starts_lanes {
        return function.remove(inst);
    }
    function.edit(inst, |instruction| {
        let kill =
            Instruction::new(Opcode::KILL, [to, from].into_iter().chain(implicit).map(Into::into));
        (instruction.opcode, instruction.operands) = (kill.opcode, kill.operands);
    });
}
