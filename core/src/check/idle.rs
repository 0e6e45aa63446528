//! Branches that make no difference: both ways lead to one block, with nothing on the way.

use rustc_hash::FxHashSet;

use crate::isa::branches::{self, Condition, Exit};
use crate::mir::{Block, Function, Inst};

/// Longer chains of empty blocks are not followed.
const MAX_EMPTY_BLOCKS: usize = 16;

pub fn branches(function: &Function) -> FxHashSet<Inst> {
    function.blocks().filter_map(|block| idle_branch(function, block)).collect()
}

/// Those of *before* where the block with the same number in *after* does not fork.
pub fn dropped([before, after]: [&Function; 2]) -> FxHashSet<Inst> {
    let forks = after.blocks().filter(|&block| after[block].successors().len() > 1);
    let forks: FxHashSet<u32> = forks.map(|block| after[block].written_number).collect();
    let is_straightened = |&block: &Block| {
        before[block].successors().len() > 1 && !forks.contains(&before[block].written_number)
    };
    before.blocks().filter(is_straightened).filter_map(|block| idle_branch(before, block)).collect()
}

fn idle_branch(function: &Function, block: Block) -> Option<Inst> {
    let Exit::When { condition, taken, otherwise } =
        function.isa().analyze_branch(function, block)?
    else {
        return None;
    };
    let Condition::One(_) = *condition else { return None };
    let otherwise = otherwise.or(function.next_block(block))?;
    let [(from, to), (other_from, other_to)] =
        [taken, otherwise].map(|to| last_edge(function, block, to));
    let input = |phi: Inst, from| {
        let (_, input) = function.phi_inputs_from(phi, from).next()?;
        Some((input.reg, input.sub, input.is_undef()))
    };
    let is_idle =
        to == other_to && function.phis(to).all(|phi| input(phi, from) == input(phi, other_from));
    let is_branch = |&inst: &Inst| branches::is_conditional(function.target(), &function[inst]);
    function.insts(block).find(is_branch).filter(|_| is_idle)
}

/// The edge into the first block that does something.
fn last_edge(function: &Function, mut from: Block, mut to: Block) -> (Block, Block) {
    let does_nothing = |inst: Inst| {
        function[inst].is_debug()
            || function.isa().is_unconditional_branch(function.target(), &function[inst])
    };
    for _ in 0..MAX_EMPTY_BLOCKS {
        let is_empty = function.insts(to).all(does_nothing) && function[to].successors().len() == 1;
        match function[to].successors().next().filter(|_| is_empty) {
            Some(next) => (from, to) = (to, next),
            None => break,
        }
    }
    (from, to)
}
