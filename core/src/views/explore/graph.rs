//! The control-flow graph, with the lanes that are live on each edge.

use lanescope_protocol::explore::{Edge, Graph, Node};
use lanescope_protocol::{LaneOptions, LineIndex};

use super::columns::{Column, Place};
use super::sheet::{Sheet, live_registers};
use crate::analysis::live_range::LiveRange;
use crate::mir::{Block, Function, RegOperand};
use crate::text::print::{self, Naming, block_name};

/// More blocks than this can be neither laid out quickly nor read.
const MAX_BLOCKS: usize = 32;
const MAX_INSTRUCTIONS: usize = 8;

pub fn graph(
    sheet: &Sheet,
    around: Option<&str>,
    options: &LaneOptions,
    source: &LineIndex,
) -> Graph {
    let function = sheet.function();
    let centre = function.blocks().find(|&block| Some(&*block_name(function, block)) == around);
    let blocks = neighbourhood(function, centre.or(function.entry()));
    let position = |block| blocks.iter().position(|&shown| shown == block);
    let node = |&block: &Block| Node {
        name: block_name(function, block),
        origin: function[block].origin.map(|span| source.range(span)),
        instructions: function
            .insts(block)
            .take(MAX_INSTRUCTIONS)
            .map(|inst| print::instruction_text(function, inst, Naming::Written))
            .collect(),
        instruction_count: sheet.block_rows[block].len() - 1,
        hidden_edges: neighbours(function, block).filter(|&next| position(next).is_none()).count(),
    };
    let edge = |from: Block, to: Block| {
        let (end, start) = (sheet.slots().end(from), sheet.slots().start(to));
        let leaves = |range: &LiveRange| range.value_before(end).is_some();
        let phi_inputs: Vec<&RegOperand> = function
            .phis(to)
            .flat_map(|phi| function[phi].phi_inputs())
            .filter(|(_, input, block)| *block == from && input.reads())
            .map(|(_, input, _)| input)
            .collect();
        let is_read =
            |place: Place| phi_inputs.iter().any(|input| place.is_named_by(function, input));
        let crosses = |range: &LiveRange| leaves(range) && range.is_live_at(start);
        let is_live = |column: &Column| column.range.is_some_and(crosses) || is_read(column.place);
        Some(Edge {
            from: position(from)?,
            to: position(to)?,
            live: live_registers(&sheet.groups_at_end(from, options), is_live),
        })
    };
    let edges =
        blocks.iter().flat_map(|&from| function[from].successors().map(move |to| (from, to)));
    Graph {
        block_count: function.blocks().count(),
        nodes: blocks.iter().map(node).collect(),
        edges: edges.filter_map(|(from, to)| edge(from, to)).collect(),
    }
}

fn neighbours(function: &Function, block: Block) -> impl Iterator<Item = Block> {
    function[block].successors().chain(function[block].predecessors().iter().copied())
}

/// All blocks, or in a large function those nearest to `centre`, in layout order.
fn neighbourhood(function: &Function, centre: Option<Block>) -> Vec<Block> {
    if function.blocks().nth(MAX_BLOCKS).is_none() {
        return function.blocks().collect();
    }
    let mut near: Vec<Block> = centre.into_iter().collect();
    let mut visited = 0;
    while let Some(&block) = near.get(visited) {
        visited += 1;
        for next in neighbours(function, block) {
            if near.len() < MAX_BLOCKS && !near.contains(&next) {
                near.push(next);
            }
        }
    }
    function.blocks().filter(|block| near.contains(block)).collect()
}
