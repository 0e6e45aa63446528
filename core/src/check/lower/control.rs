//! Blocks, edges and forks.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::Lowering;
use crate::check::cells::Cell;
use crate::check::program::{Cause, Code, Source};
use crate::isa::{self, branches};
use crate::mir::{Block, Function, Inst, Instruction, Operand};
use crate::targets::{Opcode, OpcodeTrait};

/// Where a fork can lead: to a block, or on to the next instruction.
type Arm = Option<Block>;

/// The code of a function, while the places of blocks are not all known.
#[derive(Default)]
struct Assembly {
    code: Vec<Code>,
    starts: SecondaryMap<Block, usize>,
    /// The position of each fork, with its block and its arms.
    forks: Vec<(usize, Option<Block>, Vec<Arm>)>,
    /// The physical cells that may be defined when a block is left.
    defined: SecondaryMap<Block, Vec<Cell>>,
}

impl Assembly {
    fn fork(&mut self, from: Option<Block>, arms: Vec<Arm>) {
        self.forks.push((self.code.len(), from, arms));
        self.code.push(Code::Exit);
    }
}

impl Lowering<'_, '_> {
    pub(super) fn code(&mut self) -> Vec<Code> {
        let function = self.function;
        let mut assembly = Assembly::default();
        assembly.fork(None, function.entry().map(Some).into_iter().collect());
        let mut live_ins: SecondaryMap<Block, LiveCells> = SecondaryMap::new();
        for block in function.blocks() {
            live_ins[block] = self.live_cells(block);
            let start = assembly.code.len();
            assembly.starts[block] = start;
            self.block(block, &mut assembly);
            let steps = assembly.code[start..].iter();
            let writes =
                steps.flat_map(|code| if let Code::Step(it) = code { &it.writes[..] } else { &[] });
            let mut defined: Vec<Cell> = writes.map(|write| write.cell).collect();
            defined.extend(live_ins[block].listed.iter().chain(&live_ins[block].above));
            defined.retain(|&cell| self.cells.owner(cell).is_some());
            defined.sort();
            defined.dedup();
            assembly.defined[block] = defined;
        }

        let Assembly { mut code, starts, forks, defined } = assembly;
        let mut entries: SecondaryMap<Block, u32> = SecondaryMap::new();
        let named = self.cells.named().to_vec();
        for (position, from, arms) in forks {
            let mut targets = Vec::new();
            for arm in arms {
                let Some(to) = arm else {
                    targets.push(position + 1);
                    continue;
                };
                targets.push(code.len());
                self.edge(from, to, from.map_or(&named, |from| &defined[from]), &live_ins[to]);
                code.extend([Code::Step(self.finish_step()), Code::Goto(starts[to])]);
                entries[to] += 1;
                code[starts[to]] = Code::Enter { block: to, is_join: entries[to] > 1 };
            }
            code[position] = match targets[..] {
                [] => Code::Exit,
                [only] => Code::Goto(only),
                _ => Code::Fork(targets),
            };
        }
        code
    }

    fn block(&mut self, block: Block, assembly: &mut Assembly) {
        let function = self.function;
        assembly.code.push(Code::Enter { block, is_join: false });
        let pads: Vec<Block> =
            function[block].successors().filter(|&it| function[it].is_landing_pad()).collect();
        let is_call = |&head: &Inst| function.bundle_is(head, OpcodeTrait::Call);
        let invoke = pads.first().and_then(|_| function.bundles_backward(block).find(is_call));
        let first_fork = assembly.forks.len();
        // AMDGPU's `SI_IF` may be followed by copies that belong to both of its edges.
        let mut delayed: Vec<Arm> = Vec::new();
        for head in function.bundles(block).filter(|&head| !function[head].is_phi()) {
            if Some(head) == invoke {
                let live = pads.iter().flat_map(|&pad| self.live_cells(pad).listed);
                self.unwind_cells = live.collect::<Vec<_>>().into_iter().collect();
            }
            self.bundle(head);
            self.unwind_cells.clear();
            let transfers: Vec<Vec<Arm>> = function
                .bundle(head)
                .filter(|inst| !self.skipped.contains(inst))
                .filter_map(|inst| arms(function, block, inst))
                .collect();
            if !transfers.is_empty() && !delayed.is_empty() {
                assembly.fork(Some(block), std::mem::take(&mut delayed));
            }
            assembly.code.push(Code::Step(self.finish_step()));
            if Some(head) == invoke {
                assembly.fork(Some(block), pads.iter().copied().map(Some).chain([None]).collect());
            }
            for arms in transfers {
                if !arms.contains(&None) {
                    return assembly.fork(Some(block), arms);
                } else if function.bundle_is(head, OpcodeTrait::Branch)
                    || function[head].is_inline_asm()
                {
                    assembly.fork(Some(block), arms);
                } else {
                    delayed = arms;
                }
            }
        }
        if !delayed.is_empty() {
            assembly.fork(Some(block), delayed);
        }
        // A reduction may list successors that no branch names. The way to them is a free choice.
        let forks = assembly.forks[first_fork..].iter();
        let mut reached: FxHashSet<Block> =
            forks.flat_map(|fork| &fork.2).flatten().copied().collect();
        let skipped = function.insts(block).filter(|inst| self.skipped.contains(inst));
        reached.extend(skipped.filter_map(|inst| branches::destination(&function[inst])));
        let next = function.next_block(block).filter(|&next| !function[next].is_landing_pad());
        let is_left = |&to: &Block| !reached.contains(&to) || Some(to) == next;
        let mut left: Vec<Arm> = function[block].successors().filter(is_left).map(Some).collect();
        left.dedup();
        assembly.fork(Some(block), left);
    }

    /// The PHIs of `to`, and the physical cells that it does not list.
    fn edge(&mut self, from: Option<Block>, to: Block, defined: &[Cell], live: &LiveCells) {
        for &cell in defined {
            if self.is_tracked(cell) && !live.listed.contains(&cell) {
                let is_above = live.above.contains(&cell);
                let source = if is_above { Source::Implied(cell) } else { Source::Undefined };
                self.write(cell, source, Cause::NotLiveIn(to));
            }
        }
        for phi in self.function.phis(to) {
            let input = from.and_then(|from| self.function.phi_inputs_from(phi, from).next());
            self.copy(phi, input.map(|input| input.1));
        }
    }

    fn live_cells(&mut self, block: Block) -> LiveCells {
        let mut live = LiveCells::default();
        for &live_in in &self.function[block].live_ins {
            live.listed.extend(self.cells.live_cells(live_in));
            live.above.extend(self.cells.above(live_in.reg).iter());
        }
        live
    }
}

#[derive(Clone, Default)]
struct LiveCells {
    listed: FxHashSet<Cell>,
    /// The hardware keeps these zero if they were.
    above: FxHashSet<Cell>,
}

/// Where control can go after the instruction, unless it can only go on.
fn arms(function: &Function, block: Block, inst: Inst) -> Option<Vec<Arm>> {
    let (target, instruction) = (function.target(), &function[inst]);
    let is = |fact| instruction.is(target, fact);
    if isa::of(target).is_unconditional_branch(target, instruction) {
        return Some(vec![branches::destination(instruction)]);
    }
    if !is_decision(function, instruction) {
        let ends = is(OpcodeTrait::Return) && function[block].successors().len() == 0;
        return (ends && function.next(inst).is_none()).then(Vec::new);
    }
    let mut arms: Vec<Arm> =
        instruction.operands.iter().filter_map(Operand::block).map(Some).collect();
    if arms.is_empty() {
        return Some(indirect_destinations(function, block).into_iter().map(Some).collect());
    }
    if !is(OpcodeTrait::Barrier) {
        arms.push(None);
    }
    if branches::canonical(target, instruction).1 {
        arms.reverse();
    }
    Some(arms)
}

/// Whether the instruction chooses among blocks.
pub fn is_decision(function: &Function, instruction: &Instruction) -> bool {
    let is = |fact| instruction.is(function.target(), fact);
    if branches::destination(instruction).is_none() {
        return is(OpcodeTrait::Branch) && is(OpcodeTrait::Barrier) && !is(OpcodeTrait::Return);
    }
    is(OpcodeTrait::Terminator)
        || matches!(instruction.opcode, Opcode::INLINEASM_BR | Opcode::UNKNOWN)
}

/// In an order that means the same on both sides: that of the jump tables which lead to them, or
/// of the blocks of the IR whose addresses are taken.
fn indirect_destinations(function: &Function, block: Block) -> Vec<Block> {
    let successors: FxHashSet<Block> = function[block].successors().collect();
    let tables = function.jump_tables.tables.iter().map(|table| &table.1);
    let fitting = tables.filter(|table| table.iter().all(|entry| successors.contains(entry)));
    let entries: Vec<Block> = fitting.flatten().copied().collect();
    if !entries.is_empty() {
        return entries;
    }
    let mut listed: Vec<Block> = function[block].successors().collect();
    listed.sort_by_cached_key(|&to| {
        function[to].attributes.iter().find(|it| it.starts_with("ir-block"))
    });
    listed
}
