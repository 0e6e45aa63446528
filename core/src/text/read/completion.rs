//! Makes a whole function of a fragment: it gets the blocks, classes and inputs that it lacks.

use lanescope_protocol::Diagnostic;
use rustc_hash::FxHashSet;

use super::builder::Builder;
use crate::mir::{
    Block, Inst, Instruction, LiveIn, Position, Probability, Reg, RegOperand, Successor, VReg,
};
use crate::targets::{LaneMask, Opcode, OpcodeTrait, PhysReg};
use crate::text::cursor::Cursor;
use crate::text::line::Line;
use crate::text::print::register_name;
use crate::text::syntax::inferred_successors;

impl<'a> Builder<'a, '_> {
    /// Adds an empty block for each that `lines` name and do not have. These come last, after one to
    /// fall through to.
    pub fn declare_missing_blocks(&mut self, lines: &[Line<'a>], unlabelled: Option<Block>) {
        let mentions = lines.iter().filter(|line| !line.text.contains("Predecessors acc"));
        let mentions = mentions.flat_map(|&line| {
            let code = line.text.split(';').next().unwrap_or_default();
            let marks = code.match_indices("%bb.").chain(code.match_indices("BB#"));
            marks
                .filter_map(move |(at, mark)| Cursor::new(line.skip(at + mark.len())).number().ok())
        });
        let mut missing: Vec<u32> = mentions.filter(|n| !self.blocks.contains_key(n)).collect();
        missing.sort();
        missing.dedup();
        // Code before the first label is likely the end of the block before that one.
        let next = unlabelled.and_then(|entry| self.function.next_block(entry));
        let previous = next.and_then(|next| self.function[next].written_number.checked_sub(1));
        let previous = previous.filter(|number| missing.contains(number));
        if let Some((number, entry)) = previous.zip(unlabelled) {
            missing.retain(|&other| other != number);
            self.blocks.insert(number, entry);
        }
        let is_free = |number: &u32| {
            !self.blocks.contains_key(number) && missing.binary_search(number).is_err()
        };
        let mut free = (0..).filter(is_free);
        let [for_entry, for_exit] = [(); 2].map(|()| free.next().unwrap_or_default());
        if let Some(entry) = unlabelled {
            self.function[entry].written_number = previous.unwrap_or(for_entry);
        }
        for number in missing.first().map(|_| for_exit).into_iter().chain(missing) {
            let block = self.function.add_block();
            self.function[block].written_number = number;
            self.blocks.insert(number, block);
            self.added_blocks.push(block);
        }
    }

    /// Whether the fragment can be taken to list its physical live-ins.
    pub fn lists_live_ins(&self) -> bool {
        let function = &self.function;
        let is_a_start =
            |entry: Block| function[entry].origin.is_some() && function[entry].written_number == 0;
        let lists_some = function.blocks().any(|block| !function[block].live_ins.is_empty());
        function.blocks().skip(1).all(|block| function.insts(block).next().is_none())
            || (function.entry().is_some_and(is_a_start) && lists_some)
    }

    pub fn complete_fragment(&mut self) {
        self.connect_phi_blocks();
        self.add_missing_branches();
        self.define_inputs();
        if self.lists_live_ins() {
            self.list_physical_inputs();
        }
    }

    /// A block that only a PHI names comes before the PHI's block.
    fn connect_phi_blocks(&mut self) {
        let function = &mut self.function;
        let phis = function.all_insts().filter(|&inst| function[inst].is_phi());
        let edges = phis.flat_map(|phi| {
            let block = function.block_of(phi);
            function[phi].phi_inputs().map(move |(_, _, from)| (from, block))
        });
        let edges: Vec<(Block, Block)> =
            edges.filter(|(from, _)| self.added_blocks.binary_search(from).is_ok()).collect();
        let Some(entry) = function.entry().filter(|_| !edges.is_empty()) else { return };
        let start = function.add_entry_block();
        let highest = function.blocks().map(|block| function[block].written_number).max();
        function[start].written_number = highest.unwrap_or_default().saturating_add(1);
        let falls_in = (function.phis(entry).next().is_none()).then_some((start, entry));
        let is_unreached = |edge: &&(Block, Block)| function[edge.0].predecessors().is_empty();
        let ways_in: Vec<_> =
            edges.iter().filter(is_unreached).map(|edge| (start, edge.0)).collect();
        let mut edges: Vec<_> = falls_in.into_iter().chain(ways_in).chain(edges).collect();
        edges.sort_by_key(|edge| edge.0);
        for group in edges.chunk_by(|one, other| one.0 == other.0) {
            let (from, mut seen) = (group[0].0, FxHashSet::default());
            let blocks = function[from].successors().chain(group.iter().map(|edge| edge.1));
            let edge = |block| Successor { block, probability: Probability(0) };
            let successors = blocks.filter(|&block| seen.insert(block)).map(edge).collect();
            function.set_successors(from, successors);
            function.normalize_probabilities(from);
        }
    }

    /// A block that was made up or cut short has successors that nothing in it leads to. It gets a
    /// branch of which nothing is known.
    fn add_missing_branches(&mut self) {
        let function = &mut self.function;
        let jump = function.target().opcode_named("G_BRINDIRECT").unwrap_or(Opcode::UNKNOWN);
        let last_written = function.blocks().filter(|&it| function[it].origin.is_some()).last();
        for block in function.blocks().collect::<Vec<_>>() {
            let reached = FxHashSet::from_iter(inferred_successors(function, block));
            let may_be_cut = function[block].origin.is_none() || Some(block) == last_written;
            let last = function.bundles_backward(block).next();
            if may_be_cut
                && last.is_none_or(|last| !function.bundle_is(last, OpcodeTrait::IndirectBranch))
                && function[block].successors().any(|successor| !reached.contains(&successor))
            {
                let nowhere = RegOperand::read(Reg::None).into();
                function.insert(Position::End(block), Instruction::new(jump, [nowhere]));
            }
        }
    }

    /// Each virtual register that is read before anything defines it gets an `INPUT`, which stands
    /// for an unknown value that depends on the register's name alone.
    fn define_inputs(&mut self) {
        let function = &mut self.function;
        let Some(entry) = function.entry() else { return };
        let mut is_defined = vec![false; function.vregs().len()];
        let mut inputs: Vec<VReg> = Vec::new();
        for inst in function.all_insts().filter(|&inst| !function[inst].is_debug()) {
            let is_in_entry = function.block_of(inst) == entry;
            let reads = function[inst].regs().filter(|operand| operand.reads());
            for reg in reads.filter_map(|operand| operand.reg.virt()) {
                let has_own_value =
                    |def: &Inst| function[*def].operands_of(reg).all(|o| !o.reads());
                let comes_later =
                    || !is_in_entry && function.defs_of(reg).iter().any(has_own_value);
                if !is_defined[reg.as_u32() as usize] && !comes_later() {
                    is_defined[reg.as_u32() as usize] = true;
                    inputs.push(reg);
                }
            }
            for reg in function[inst].defs().filter_map(|def| def.reg.virt()) {
                is_defined[reg.as_u32() as usize] = true;
            }
        }
        let names: Vec<String> = inputs.iter().map(|&reg| register_name(function, reg)).collect();
        let position = function.after_phis(entry);
        for (&reg, name) in inputs.iter().zip(&names) {
            let operands = [RegOperand::def(reg).into(), Self::quoted(name)];
            let origin = self.first_mention(reg);
            self.function.insert(
                position,
                Instruction { origin, ..Instruction::new(Opcode::INPUT, operands) },
            );
        }
        if let Some(&first) = inputs.first() {
            let names: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
            let message = format!("taken as inputs of the fragment: {}", listed(&names));
            self.diagnostics.push(Diagnostic::note(message).at(self.first_mention(first)));
        }
    }

    fn list_physical_inputs(&mut self) {
        let function = &mut self.function;
        let target = function.target();
        let Some(entry) = function.entry() else { return };
        let mut known: Vec<PhysReg> =
            function[entry].live_ins.iter().map(|live| live.reg).collect();
        let listed = known.len();
        let mut inputs = Vec::new();
        for inst in function.insts(entry) {
            let reads = function[inst].uses().filter(|operand| operand.reads());
            for reg in reads.filter_map(|operand| operand.reg.phys()) {
                let is_known = known.iter().enumerate().any(|(position, &other)| {
                    target.reg_contains(other, reg)
                        || (position < listed && target.regs_overlap(other, reg))
                });
                if !is_known && !function.is_reserved(reg) {
                    known.push(reg);
                    inputs.push(LiveIn { reg, lanes: LaneMask::ALL });
                }
            }
            for reg in function[inst].defs().filter_map(|def| def.reg.phys()) {
                if !known.contains(&reg) {
                    known.push(reg);
                }
            }
        }
        function[entry].live_ins.extend(inputs);
    }
}

pub fn listed(items: &[String]) -> String {
    const SHOWN: usize = 8;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items[..items.len() - more].join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
