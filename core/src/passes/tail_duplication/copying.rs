//! Giving a block's predecessors their own copies of it.
//!
//! In LLVM: `TailDuplicator::tailDuplicate`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::choice::only_leads_on;
use crate::isa::branches::{self, Exit};
use crate::mir::{
    Block, Function, Inst, Instruction, Operand, Position, Reg, RegFlags, RegOperand, VReg,
};
use crate::targets::{Opcode, OpcodeTrait};

/// What was done to one block, the tail.
pub struct Duplication {
    pub tail: Block,
    pub successors: Vec<Block>,
    /// The former predecessors that now lead to the tail's successors.
    pub receivers: Vec<Block>,
    /// The tail's registers that are read after it, in the order of their defs.
    pub escaping: Vec<VReg>,
    /// For each of those, the register that has its value at the end of each receiver.
    pub stand_ins: FxHashMap<VReg, Vec<(Block, VReg)>>,
    /// The copies that stand for the tail's PHIs.
    pub phi_copies: Vec<Inst>,
}

/// Each PHI of the tail: its result, and its input from each block.
type Phis = Vec<(VReg, FxHashMap<Block, RegOperand>)>;

impl Duplication {
    pub fn new(function: &Function, tail: Block) -> Self {
        let defs = function.insts(tail).flat_map(|inst| function[inst].defs());
        let escapes = |&reg: &VReg| {
            function
                .users(reg)
                .any(|user| function.block_of(user) != tail || function[user].is_phi())
        };
        let escaping: Vec<VReg> = defs.filter_map(|def| def.reg.virt()).filter(escapes).collect();
        Self {
            tail,
            successors: distinct(function[tail].successors()),
            receivers: Vec::new(),
            stand_ins: escaping.iter().map(|&reg| (reg, Vec::new())).collect(),
            escaping,
            phi_copies: Vec::new(),
        }
    }

    /// Sends branches to a tail that only jumps straight to its destination.
    pub fn bypass(&mut self, function: &mut Function) {
        let (tail, destination) = (self.tail, self.successors[0]);
        for from in distinct(function[tail].predecessors().iter().copied()) {
            let leaves_early = function[from]
                .successors()
                .any(|to| function[to].is_landing_pad() || function[to].is_asm_goto_target());
            let is_joined = function[from].successors().any(|to| to == destination);
            // A PHI could not tell two edges from one block apart.
            if leaves_early || (is_joined && function.phis(destination).next().is_some()) {
                continue;
            }
            let Some(exit) = redirected_exit(function, from, tail, destination) else { continue };
            branches::replace(function, from, &exit);
            let mut edges = function[from].edges().to_vec();
            edges.retain(|edge| !is_joined || edge.block != tail);
            edges
                .iter_mut()
                .filter(|edge| edge.block == tail)
                .for_each(|edge| edge.block = destination);
            function.set_successors(from, edges);
            if is_joined {
                function.normalize_probabilities(from);
            }
            self.receivers.push(from);
        }
    }

    pub fn copy(&mut self, function: &mut Function) {
        let tail = self.tail;
        if function[tail].is_asm_goto_target() {
            return;
        }
        let phis: Phis = function
            .phis(tail)
            .filter_map(|phi| {
                let inputs = function[phi].phi_inputs().map(|(_, input, from)| (from, *input));
                Some((function[phi].reg(0)?.reg.virt()?, inputs.collect()))
            })
            .collect();
        let previous = function.previous_block(tail);
        let predecessors = distinct(function[tail].predecessors().iter().copied());
        for &from in &predecessors {
            if Some(from) != previous && only_leads_on(function, from) {
                self.append(function, &phis, from);
            }
        }
        // The block before the tail needs no jump to it, so it takes a copy only to replace it.
        if let [from] = *function[tail].predecessors()
            && Some(from) == previous
            && only_leads_on(function, from)
            && !function[tail].is_address_taken()
        {
            self.append(function, &phis, from);
        }
        if self.receivers.is_empty() {
            return;
        }
        // llc leaves these copies too. Nothing reads them.
        for from in distinct(function[tail].predecessors().iter().copied()) {
            if function[from].edges().len() == 1 {
                self.copy_phi_inputs(function, &phis, from);
            }
        }
        self.drop_phi_inputs(function);
    }

    fn append(&mut self, function: &mut Function, phis: &Phis, to: Block) {
        // Nothing may follow a terminator that is not a branch.
        let stays_last = matches!(function.before_terminators(to), Position::Before(first) if !function.is(first, OpcodeTrait::Branch));
        if stays_last || phis.iter().any(|(_, inputs)| !inputs.contains_key(&to)) {
            return;
        }
        branches::remove(function, to);
        let mut values: FxHashMap<VReg, RegOperand> =
            phis.iter().map(|(result, inputs)| (*result, inputs[&to])).collect();
        let mut stand_ins = Vec::new();
        for inst in
            function.insts(self.tail).filter(|&inst| !function[inst].is_phi()).collect::<Vec<_>>()
        {
            let mut instruction = function[inst].clone();
            if instruction.trailing("debug-instr-number").is_some() {
                instruction
                    .annotations_mut()
                    .trailing
                    .retain(|entry| entry.0 != "debug-instr-number");
            }
            let is_debug = instruction.is_debug();
            for operand in instruction.regs_mut() {
                let Reg::Virt(reg) = operand.reg else { continue };
                if operand.is_def() {
                    let fresh = function.add_vreg_like(reg);
                    operand.reg = fresh.into();
                    values.insert(reg, RegOperand::read(fresh));
                    stand_ins.push((reg, fresh));
                } else if let Some(value) = values.get_mut(&reg) {
                    if !is_debug {
                        fit_to_class(function, value, reg, to);
                    }
                    (operand.reg, operand.sub) =
                        (value.reg, function.target().compose(value.sub, operand.sub));
                    operand.flags =
                        (operand.flags | value.flags & RegFlags::UNDEF) - RegFlags::KILLED;
                }
            }
            function.insert(Position::End(to), instruction);
        }
        stand_ins.extend(self.copy_phi_inputs(function, phis, to));
        for (reg, stand_in) in stand_ins {
            self.stand_ins.entry(reg).and_modify(|list| list.push((to, stand_in)));
        }
        function.set_successors(to, function[self.tail].edges().to_vec());
        self.receivers.push(to);
    }

    /// Returns each PHI's result with the register that stands for it at the end of `from`.
    fn copy_phi_inputs(
        &mut self,
        function: &mut Function,
        phis: &Phis,
        from: Block,
    ) -> Vec<(VReg, VReg)> {
        let position = function.before_terminators(from);
        let inputs =
            phis.iter().filter_map(|(result, inputs)| Some((*result, *inputs.get(&from)?)));
        let copy = |(result, input)| {
            let (fresh, copy) = copy_like(function, input, result, position);
            self.phi_copies.push(copy);
            (result, fresh)
        };
        inputs.map(copy).collect()
    }

    fn drop_phi_inputs(&self, function: &mut Function) {
        let receivers: FxHashSet<Block> = self.receivers.iter().copied().collect();
        let stays = |pair: &&[Operand]| {
            !pair.iter().filter_map(Operand::block).any(|from| receivers.contains(&from))
        };
        for phi in function.phis(self.tail).collect::<Vec<_>>() {
            function.edit(phi, |phi| {
                let inputs = phi.operands.split_off(phi.operands.len().min(1));
                phi.operands.extend(inputs.chunks(2).filter(stays).flatten().cloned());
                if phi.operands.len() == 1 {
                    phi.opcode = Opcode::IMPLICIT_DEF;
                }
            });
        }
    }
}

/// How `from` must end to reach `destination` wherever it reached `tail`.
fn redirected_exit(
    function: &Function,
    from: Block,
    tail: Block,
    destination: Block,
) -> Option<Exit> {
    let next = function.next_block(from);
    let redirect =
        |to: Option<Block>| to.or(next).map(|to| if to == tail { destination } else { to });
    let unless_next = |to: Block| Some(to).filter(|_| Some(to) != next);
    Some(match function.isa().analyze_branch(function, from)? {
        Exit::Always(to) => Exit::Always(unless_next(redirect(to)?)),
        // A hardware loop's start names the block too.
        Exit::When { condition, taken, .. }
            if taken == tail && condition.inverted(function.target()).is_none() =>
        {
            return None;
        }
        Exit::When { condition, taken, otherwise } => {
            match (redirect(Some(taken))?, redirect(otherwise)?) {
                (taken, otherwise) if taken == otherwise => Exit::Always(unless_next(taken)),
                (taken, otherwise) => {
                    Exit::When { condition, taken, otherwise: unless_next(otherwise) }
                }
            }
        }
    })
}

/// Makes `value` fit wherever `reg` was read: by narrowing its class, or else by a copy in `block`.
fn fit_to_class(function: &mut Function, value: &mut RegOperand, reg: VReg, block: Block) {
    let Reg::Virt(source) = value.reg else { return };
    if value.sub.is_whole() && function.narrow_to_class_of(source, reg) {
        return;
    }
    let classes = function[source].class.zip(function[reg].class).filter(|_| value.sub.is_part());
    match classes
        .and_then(|(whole, part)| function.target().matching_super_class(whole, part, value.sub))
    {
        Some(class) => function[source].class = Some(class),
        None => {
            let position = function.before_terminators(block);
            *value = RegOperand::read(copy_like(function, *value, reg, position).0);
        }
    }
}

/// Copies `source` to a new register with the class of `model`.
fn copy_like(
    function: &mut Function,
    source: RegOperand,
    model: VReg,
    position: Position,
) -> (VReg, Inst) {
    let fresh = function.add_vreg_like(model);
    let source = RegOperand { flags: source.flags & RegFlags::UNDEF, ..source };
    let mut copy = Instruction::copy(RegOperand::def(fresh), source);
    copy.origin = function.only_def(model).and_then(|def| function[def].origin);
    (fresh, function.insert(position, copy))
}

fn distinct(blocks: impl Iterator<Item = Block>) -> Vec<Block> {
    let mut seen = FxHashSet::default();
    blocks.filter(|&block| seen.insert(block)).collect()
}
