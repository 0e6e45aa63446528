//! `machine-cp`: gets rid of copies between physical registers, one block at a time.
//!
//! In LLVM: `MachineCopyPropagation`.

mod backward;
mod forward;
mod operands;

use super::rewriter::COPY_IGNORES_IMPLICIT_DEFS;
use super::{Context, Form, Note, Pass};
use crate::analysis::physical::is_unit_live_after;
use crate::isa::moves;
use crate::mir::{Function, Inst, Reg, RegMask};
use crate::targets::{Opcode, PhysReg, RegUnit};

pub const PASS: Pass = Pass {
    name: "machine-cp",
    aliases: &[],
    summary: "Reads through copies of physical registers, and deletes those that are dead or redundant.",
    needs: Form::NoVirtualRegisters,
    variants: &[COPY_IGNORES_IMPLICIT_DEFS],
    run,
};

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    for block in function.blocks().collect::<Vec<_>>() {
        backward::propagate(function, context, block);
        forward::propagate(function, context, block);
    }
    Ok(())
}

/// A `COPY`, or with `-mcp-use-is-copy-instr` a move. Its destination is operand 0.
#[derive(Clone, Copy)]
struct Copy {
    inst: Inst,
    to: PhysReg,
    from: PhysReg,
    source_position: usize,
    /// It may also zero bits around `to`, which no operand shows.
    does_more: bool,
}

impl Copy {
    fn at(function: &Function, context: &Context, inst: Inst) -> Option<Self> {
        let instruction = &function[inst];
        let is_move = instruction.opcode != Opcode::COPY;
        if (is_move && !context.settings.mcp_use_is_copy_instr) || function.bundle(inst).count() > 1
        {
            return None;
        }
        let source_position = function.isa().is_copy_instr(function.target(), instruction)?;
        let (to, from) =
            (instruction.reg(0)?.reg.phys()?, instruction.reg(source_position)?.reg.phys()?);
        let is_plain = !is_move
            || (moves::has_implicit_def(instruction)
                && context.has_variant(&COPY_IGNORES_IMPLICIT_DEFS));
        let does_more = !is_plain
            && function.isa().clears_super_register(function.target(), instruction.opcode, to);
        (is_plain || !moves::has_implicit_def(instruction)).then_some(Self {
            inst,
            to,
            from,
            source_position,
            does_more,
        })
    }

    /// Only then do the two sides hold the same bits afterwards.
    fn has_separate_sides(&self, function: &Function) -> bool {
        !function.target().regs_overlap(self.to, self.from)
    }

    /// Whether a later read relies on its implicit def of a wider register.
    fn defines_more(&self, function: &Function) -> bool {
        let target = function.target();
        let is_read = |unit| {
            let mut read = function[self.inst].uses().filter_map(|it| it.reg.phys());
            read.any(|reg| target.units(reg).any(|own| own == unit))
        };
        widened_units(function, self.inst)
            .any(|unit| !is_read(unit) && is_unit_live_after(function, self.inst, unit))
    }

    fn survives(&self, function: &Function, mask: &RegMask) -> bool {
        mask.preserves(function.target(), self.to) && mask.preserves(function.target(), self.from)
    }
}

/// What an implicit def adds around the instruction's result. Those units keep their bits.
fn widened_units(function: &Function, inst: Inst) -> impl Iterator<Item = RegUnit> {
    let (target, instruction) = (function.target(), &function[inst]);
    let defs = move |is_implicit| {
        let defs = instruction.defs().filter(move |def| def.is_implicit() == is_implicit);
        defs.filter_map(|def| def.reg.phys())
    };
    let written = move || defs(false).chain(target.info(instruction.opcode).implicit_defs());
    let widens = move |&wide: &PhysReg| defs(false).any(|reg| target.reg_contains(wide, reg));
    defs(true).filter(widens).flat_map(|wide| target.units(wide)).filter(move |&unit| {
        !target.is_artificial_reg(target.unit_root(unit))
            && written().flat_map(|reg| target.units(reg)).all(|own| own != unit)
    })
}

/// Makes a debug instruction describe `new` where it described `old`.
fn redirect_debug(function: &mut Function, debug: Inst, old: PhysReg, new: Reg) {
    function.edit(debug, |instruction| {
        instruction.operands_of_mut(old).for_each(|operand| operand.reg = new);
    });
}
