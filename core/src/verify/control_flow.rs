//! The order of instructions in a block, edges against branches, and PHIs against edges.

use super::Report;
use crate::isa::branches::Exit;
use crate::mir::{Block, Function, Inst, Reg};
use crate::targets::{Opcode, OpcodeTrait};
use crate::text::print::block_name;

pub fn check(function: &Function, report: &mut Report) {
    for block in function.blocks() {
        order(function, block, report);
        edges(function, block, report);
        for phi in function.phis(block) {
            phi_inputs(function, phi, report);
        }
    }
}

fn order(function: &Function, block: Block, report: &mut Report) {
    for phi in function
        .insts(block)
        .skip_while(|&inst| function[inst].is_phi())
        .filter(|&inst| function[inst].is_phi())
    {
        report.error(phi, "a PHI must come before the block's other instructions".into());
    }
    let ends_block = |&head: &Inst| function.bundle_is(head, OpcodeTrait::Terminator);
    let mut after_first = function.bundles(block).skip_while(|head| !ends_block(head));
    // GlobalISel's marker for the start of an invoke counts as a terminator, and code follows it.
    let is_marker = |first: &Inst| function[*first].opcode == Opcode::G_INVOKE_REGION_START;
    if after_first.next().is_some_and(|first| !is_marker(&first))
        && let Some(inst) = after_first.find(|head| !ends_block(head))
    {
        report.error(inst, "only terminators may follow a block's first terminator".into());
    }
}

fn edges(function: &Function, block: Block, report: &mut Report) {
    let name = |block| block_name(function, block);
    let mut successors: Vec<Block> = function[block].successors().collect();
    successors.sort();
    if let Some(pair) = successors.windows(2).find(|pair| pair[0] == pair[1]) {
        report.error(block, format!("{} is listed twice among the successors", name(pair[0])));
    }
    let next = function.next_block(block);
    let (required, optional) = match function.isa().analyze_branch(function, block) {
        None => return,
        Some(Exit::Always(Some(to))) => (vec![to], None),
        // It may end in a call that does not return.
        Some(Exit::Always(None)) => (Vec::new(), next),
        Some(Exit::When { taken, otherwise, .. }) => match otherwise.or(next) {
            Some(otherwise) => (vec![taken, otherwise], None),
            None => {
                report.error(
                    block,
                    "if its branch is not taken, this block runs off the end of the function"
                        .into(),
                );
                return;
            }
        },
    };
    for &to in required.iter().filter(|to| !successors.contains(to)) {
        let message =
            format!("{} can go on to {}, which is not among its successors", name(block), name(to));
        report.error(block, message).fix(format!("add `%{}` to `successors:`", name(to)));
    }
    let is_explained = |&to: &Block| {
        required.contains(&to)
            || optional == Some(to)
            || function[to].is_landing_pad()
            || function[to].is_asm_goto_target()
    };
    for &to in successors.iter().filter(|to| !is_explained(to)) {
        report.error(
            block,
            format!(
                "{} is listed as a successor, but nothing in {} leads there",
                name(to),
                name(block)
            ),
        );
    }
}

fn phi_inputs(function: &Function, phi: Inst, report: &mut Report) {
    let (instruction, block) = (&function[phi], function.block_of(phi));
    let is_paired = 2 * instruction.phi_inputs().count() + 1 == instruction.operands.len();
    if !is_paired
        || instruction.reg(0).is_none_or(|def| !matches!(def.reg, Reg::Virt(_)) || !def.is_def())
    {
        report.error(
            phi,
            "a PHI defines a virtual register, from pairs of a register and a block".into(),
        );
        return;
    }
    let mut sources: Vec<Block> = instruction.phi_inputs().map(|(_, _, from)| from).collect();
    sources.sort();
    for &from in sources.iter().filter(|&&from| !function[from].successors().any(|to| to == block))
    {
        report.error(
            phi,
            format!(
                "this PHI has an input from {}, which is not a predecessor",
                block_name(function, from)
            ),
        );
    }
    for &from in
        function[block].predecessors().iter().filter(|from| sources.binary_search(from).is_err())
    {
        report.error(phi, format!("this PHI has no input from {}", block_name(function, from)));
    }
}
