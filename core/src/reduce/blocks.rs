//! Edits that take edges and blocks away. Each gives `None` if it does not apply.

use std::sync::Arc;

use super::instructions::{self, Orphans};
use crate::analysis::cfg::post_order;
use crate::isa::branches;
use crate::mir::{Block, Function, Inst, Instruction, Operand, Position, Probability, Successor};
use crate::targets::OpcodeTrait;

pub fn keep_edge(function: &mut Function, block: Block, kept: Option<Block>) -> Option<()> {
    let edges: Vec<Block> = function[block].successors().collect();
    let has_others = edges.len() > usize::from(kept.is_some());
    (has_others && kept.is_none_or(|kept| edges.contains(&kept))).then_some(())?;
    let jumps = jumps(function, block);
    function.set_successors(block, Vec::from_iter(kept.map(certain)));
    if let Some(kept) = kept {
        function.insert(
            Position::End(block),
            function.isa().unconditional_branch(&function.subtarget, kept)?,
        );
    }
    let mut is_reachable = vec![false; function.block_limit()];
    post_order(function).into_iter().for_each(|block| is_reachable[block.as_u32() as usize] = true);
    let lost: Vec<Block> =
        function.blocks().filter(|it| !is_reachable[it.as_u32() as usize]).collect();
    lost.iter().for_each(|&block| function.set_successors(block, Vec::new()));
    drop_stale_phi_inputs(function);
    let doomed: Vec<Inst> =
        lost.iter().flat_map(|&block| function.insts(block)).chain(jumps).collect();
    instructions::remove_all(function, &doomed, Orphans::Undefined);
    lost.into_iter().for_each(|block| function.remove_block(block));
    let entry = function.entry()?;
    for (_, destinations) in &mut function.jump_tables.tables {
        destinations
            .iter_mut()
            .filter(|it| !is_reachable[it.as_u32() as usize])
            .for_each(|it| *it = kept.unwrap_or(entry));
    }
    Arc::make_mut(&mut function.kept).retain(|section| !section.text.contains("%bb."));
    Some(())
}

/// For a block whose one successor has no other predecessor.
pub fn join_with_successor(function: &mut Function, block: Block) -> Option<()> {
    let [Successor { block: next, .. }] = *function[block].edges() else { return None };
    (next != block && function[next].predecessors() == [block]).then_some(())?;
    let fallen_into =
        function.next_block(next).filter(|_| branches::can_fall_through(function, next));
    jumps(function, block).into_iter().for_each(|jump| function.remove(jump));
    for inst in function.insts(next).collect::<Vec<_>>() {
        let mut instruction = function[inst].clone();
        if instruction.is_phi() {
            instruction = Instruction::copy(*instruction.reg(0)?, *instruction.reg(1)?);
        }
        function.insert(Position::End(block), instruction);
    }
    let edges = function[next].edges().to_vec();
    for successor in &edges {
        for phi in function.phis(successor.block).collect::<Vec<_>>() {
            function.edit(phi, |phi| {
                let from_next =
                    phi.operands.iter_mut().filter(|operand| operand.block() == Some(next));
                from_next.for_each(|operand| *operand = Operand::Block(block));
            });
        }
    }
    function.set_successors(block, edges);
    function.remove_block(next);
    if let Some(to) = fallen_into.filter(|&to| function.next_block(block) != Some(to)) {
        function.insert(
            Position::End(block),
            function.isa().unconditional_branch(&function.subtarget, to)?,
        );
    }
    Some(())
}

fn certain(block: Block) -> Successor {
    Successor { block, probability: Probability::CERTAIN }
}

fn jumps(function: &Function, block: Block) -> Vec<Inst> {
    let leaves = |&inst: &Inst| {
        function.is(inst, OpcodeTrait::Branch)
            || (function.is(inst, OpcodeTrait::Terminator)
                && function[inst].operands.iter().any(|operand| operand.block().is_some()))
    };
    function.insts(block).filter(leaves).collect()
}

fn drop_stale_phi_inputs(function: &mut Function) {
    for phi in function.all_insts().filter(|&inst| function[inst].is_phi()).collect::<Vec<_>>() {
        let predecessors = function[function.block_of(phi)].predecessors();
        let stale = function[phi].phi_inputs().filter(|input| !predecessors.contains(&input.2));
        let stale: Vec<usize> = stale.map(|input| input.0).collect();
        function.edit(phi, |phi| {
            stale.into_iter().rev().for_each(|at| drop(phi.operands.drain(at..at + 2)))
        });
    }
}
