//! `twoaddressinstruction`: gives each tied use the register of its def.
//!
//! `%a = ADD %b, %c` becomes `%a = COPY %b` and `%a = ADD %a, %c`. The copy is free only if the
//! coalescer can join it, so [`avoid`] first looks for an order of the inputs, or an opcode, that
//! does better. `REG_SEQUENCE` and `INSERT_SUBREG` become copies to sub-registers of their results.
//!
//! In LLVM: `TwoAddressInstructionPass`.

mod avoid;
mod flow;
mod sequences;
mod ties;

use self::flow::{Flow, PhysicalReads};
use super::{Context, Form, Note, Pass};
use crate::mir::{Function, Inst, Position};
use crate::targets::Opcode;

pub const PASS: Pass = Pass {
    name: "twoaddressinstruction",
    aliases: &["two-address-instruction"],
    summary: "Makes tied operands one register, and turns REG_SEQUENCE and INSERT_SUBREG into copies.",
    needs: Form::Any,
    variants: &[],
    run,
};

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    let physical_reads = PhysicalReads::count(function);
    for block in function.blocks().collect::<Vec<_>>() {
        let mut flow = Flow::new(block, &physical_reads);
        for inst in function.bundles(block).collect::<Vec<_>>() {
            if !function[inst].is_debug() {
                lower(function, context, &mut flow, inst)?;
            }
        }
    }
    function.properties.is_ssa = false;
    Ok(())
}

fn lower(
    function: &mut Function,
    context: &mut Context,
    flow: &mut Flow,
    inst: Inst,
) -> Result<(), Note> {
    let (previous, end) = (function.previous(inst), function.after(inst));
    if function[inst].opcode == Opcode::REG_SEQUENCE {
        let first = sequences::lower_sequence(function, context, inst)?;
        flow.enter(function, first);
        flow.pass(function, first);
        return Ok(());
    }
    flow.enter(function, inst);
    ties::satisfy_undefined(function, inst);
    if let [tie] = ties::unsatisfied(&function[inst])[..]
        && !function.ir.has_keyword("optnone")
    {
        avoid::improve(function, context, flow, inst, tie);
        ties::satisfy_undefined(function, inst);
    }
    ties::satisfy_by_copies(function, context, flow, inst);
    if function[inst].opcode == Opcode::INSERT_SUBREG {
        sequences::lower_insertion(function, inst)?;
    }
    let first = previous.map_or(function.insts(flow.block).next(), |inst| function.next(inst));
    let written = std::iter::successors(first, |&inst| function.next(inst));
    for inst in written.take_while(|&inst| Position::Before(inst) != end) {
        flow.pass(function, inst);
    }
    Ok(())
}
