//! Makes a whole function of a fragment: it gets the blocks, classes and inputs that it lacks.

use std::cmp::Reverse;

use lanescope_protocol::Diagnostic;

use super::builder::Builder;
use super::cursor::Cursor;
use super::print::register_name;
use super::source::Line;
use crate::isa;
use crate::mir::{
    Block, Function, Inst, Instruction, LiveIn, Position, Probability, Reg, RegOperand, Successor,
    VReg,
};
use crate::target::{LaneMask, Opcode, PhysReg, RegClass, SubIndex};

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
        missing.sort_unstable();
        missing.dedup();
        let is_free = |number: &u32| {
            !self.blocks.contains_key(number) && missing.binary_search(number).is_err()
        };
        let mut free = (0..).filter(is_free);
        let [for_entry, for_exit] = [(); 2].map(|()| free.next().unwrap_or_default());
        if let Some(entry) = unlabelled {
            self.function[entry].written_number = for_entry;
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
        function.blocks().nth(1).is_none()
            || function.blocks().any(|block| !function[block].live_ins.is_empty())
    }

    pub fn complete_fragment(&mut self) {
        self.connect_phi_blocks();
        self.define_inputs();
        self.list_physical_inputs();
    }

    /// Gives a class to each register in `regs`, and says which.
    pub fn assume_classes(&mut self, mut regs: Vec<VReg>) {
        let all = regs.clone();
        // A copy passes a class on, so one answer can lead to another.
        for _ in 0..4 {
            regs.retain(|&reg| {
                self.function[reg].class = implied_class(&self.function, reg);
                self.function[reg].class.is_none()
            });
        }
        for reg in regs {
            self.function[reg].class = class_by_indexes(&self.function, reg);
        }
        let function = &self.function;
        let described = all.iter().filter_map(|&reg| {
            let class = function.target().class_name(function[reg].class?);
            Some(format!("`{}:{class}`", register_name(function, reg)))
        });
        let described: Vec<String> = described.collect();
        if !described.is_empty() {
            let message = format!("classes are assumed: {}", listed(&described));
            self.diagnostics.push(Diagnostic::warning(message).at(self.first_mention(all[0])));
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
            edges.filter(|(from, _)| self.added_blocks.contains(from)).collect();
        let Some(entry) = function.entry().filter(|_| !edges.is_empty()) else { return };
        let start = function.add_entry_block();
        let highest = function.blocks().map(|block| function[block].written_number).max();
        function[start].written_number = highest.unwrap_or_default().saturating_add(1);
        let falls_in = (function.phis(entry).next().is_none()).then_some((start, entry));
        let is_unreached = |edge: &&(Block, Block)| function[edge.0].predecessors().is_empty();
        let ways_in: Vec<_> =
            edges.iter().filter(is_unreached).map(|edge| (start, edge.0)).collect();
        for (from, to) in falls_in.into_iter().chain(ways_in).chain(edges) {
            let mut successors = function[from].edges().to_vec();
            if successors.iter().all(|successor| successor.block != to) {
                successors.push(Successor { block: to, probability: Probability(0) });
                successors.iter_mut().for_each(|edge| edge.probability = Probability(0));
                function.set_successors(from, successors);
                function.normalize_probabilities(from);
            }
        }
        // Nothing is known of how they branch.
        let jump = function.target().opcode_named("G_BRINDIRECT").unwrap_or(Opcode::UNKNOWN);
        for &block in self.added_blocks.iter().chain([&start]) {
            if !function[block].edges().is_empty() {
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
                let comes_later = !is_in_entry && function.defs_of(reg).iter().any(has_own_value);
                if !comes_later && !std::mem::replace(&mut is_defined[reg.as_u32() as usize], true)
                {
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

fn listed(items: &[String]) -> String {
    const SHOWN: usize = 8;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items[..items.len() - more].join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}

/// What the instructions that name all of `reg` ask of it.
fn implied_class(function: &Function, reg: VReg) -> Option<RegClass> {
    let target = function.target();
    let (mut required, mut copied) = (None, None);
    for inst in function.references(reg) {
        let instruction = &function[inst];
        let is_whole = |operand: &RegOperand| operand.sub.is_whole();
        let own =
            instruction.regs_with_positions().filter(|(_, operand)| operand.reg == reg.into());
        for (position, _) in own.filter(|(_, operand)| is_whole(operand) && !operand.is_implicit())
        {
            let described = target.info(instruction.opcode).operand(position);
            if let Some(class) = described.and_then(|info| function.subtarget.operand_class(info)) {
                let narrowed = required.and_then(|earlier| target.common_sub_class(earlier, class));
                required = narrowed.or(required).or(Some(class));
            } else if instruction.opcode == Opcode::COPY || instruction.is_phi() {
                let mut others = instruction.regs().filter(|other| !other.is_implicit());
                copied = copied.or_else(|| others.find_map(|other| class_of(function, other)));
            } else if instruction.opcode == Opcode::REG_SEQUENCE && position > 0 {
                let part = instruction.reg(0).zip(instruction.sub_index(position + 1));
                copied = copied.or_else(|| class_of(function, &part?.0.part(part?.1)));
            }
        }
    }
    let Some(required) = required else { return copied };
    copied.filter(|&class| target.is_sub_class(class, required)).or_else(|| {
        let own = Some(required).filter(|&class| target.is_allocatable_class(class));
        own.or_else(|| roomiest(function, target.sub_classes(required)))
    })
}

fn class_of(function: &Function, operand: &RegOperand) -> Option<RegClass> {
    let target = function.target();
    let holders = |reg| target.classes().filter(move |&class| target.class_contains(class, reg));
    match operand.reg {
        Reg::Virt(reg) if operand.sub.is_whole() => function[reg].class,
        Reg::Virt(reg) => {
            let member = target.members(function[reg].class?).next()?;
            roomiest(function, holders(target.sub_reg(member, operand.sub)?))
        }
        Reg::Phys(reg) => roomiest(function, holders(reg)),
        Reg::None => None,
    }
}

/// The narrowest class that has every index that `reg` is named with.
fn class_by_indexes(function: &Function, reg: VReg) -> Option<RegClass> {
    let target = function.target();
    let mut indexes: Vec<SubIndex> = Vec::new();
    for instruction in function.references(reg).map(|inst| &function[inst]) {
        indexes.extend(instruction.operands_of(reg).map(|operand| operand.sub));
        if instruction.reg(0).is_some_and(|def| def.reg == reg.into()) {
            indexes.extend(instruction.operands.iter().filter_map(|operand| operand.sub_index()));
        }
    }
    indexes.retain(|index| index.is_part());
    indexes.sort_unstable();
    indexes.dedup();
    let fits =
        |class: &RegClass| indexes.iter().all(|&index| target.class_has_index(*class, index));
    let plain = isa::guessing::plain_class(target);
    plain.filter(fits).or_else(|| roomiest(function, target.classes().filter(fits))).or(plain)
}

/// Of the narrowest allocatable classes, one of the target's plain kind with the most members.
fn roomiest(function: &Function, classes: impl Iterator<Item = RegClass>) -> Option<RegClass> {
    let target = function.target();
    let kind = |class| target.class_name(class).bytes().next();
    let plain = isa::guessing::plain_class(target).and_then(kind);
    classes.filter(|&class| target.is_allocatable_class(class)).min_by_key(|&class| {
        let name = target.class_name(class);
        let is_mixed = name.starts_with("av_") || name.contains("_with_") || name.contains("_and_");
        let bits = function.subtarget.class_bits(class);
        (bits, is_mixed, kind(class) != plain, Reverse(target.member_count(class)), name.len())
    })
}
