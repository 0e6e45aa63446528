//! Rewriting the reads of a register that has been given further defs.
//!
//! Take the blocks between the defs and the reads as a graph, and hang every def on one root. A
//! block then needs a PHI exactly if its immediate dominator is the root, and every other block has
//! the value of its dominator. The PHIs carry whole registers, so each read keeps its index.
//!
//! In LLVM: `MachineSSAUpdater`.

use rustc_hash::FxHashMap;

use crate::analysis::dominators::DominatorTree;
use crate::mir::{Block, Function, Inst, Instruction, Operand, Position, Reg, RegOperand, VReg};
use crate::targets::Opcode;

/// Where a value comes from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Def(VReg),
    /// Different values meet at the block's start.
    Join(Block),
    /// No def reaches the block's start.
    Nothing(Block),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Point {
    Start(Block),
    End(Block),
}

struct Update {
    reg: VReg,
    defs: FxHashMap<Block, VReg>,
    at_start: FxHashMap<Block, Source>,
    /// The registers that joins and undefined values have been given so far.
    registers: FxHashMap<Source, VReg>,
}

/// `stand_ins` hold the value of `reg` at the ends of their blocks, and are not read before that.
pub fn rewrite_reads(function: &mut Function, reg: VReg, stand_ins: &[(Block, VReg)]) {
    let home = function.only_def(reg).map(|def| function.block_of(def));
    let defs = stand_ins.iter().copied().chain(home.map(|home| (home, reg))).collect();
    let mut reads = Vec::new();
    for &user in function.users_and_debug_users(reg) {
        let block = function.block_of(user);
        for (position, &read) in function.operands_naming(user, reg).filter(|it| it.1.is_use()) {
            let point = match function[user].phi_predecessor(position) {
                Some(from) => Point::End(from),
                None if Some(block) != home => Point::Start(block),
                None => continue,
            };
            reads.push((user, position, point, read));
        }
    }
    let mut update =
        Update { reg, defs, at_start: FxHashMap::default(), registers: FxHashMap::default() };
    update.find_sources(function, reads.iter().map(|read| read.2));
    // Debug instructions come last, and take only what is there anyway.
    reads.sort_by_key(|read| function[read.0].is_debug());
    for (user, position, point, read) in reads {
        let source = update.source(point);
        let value = if function[user].is_debug() {
            update.known(source)
        } else {
            Some(update.register(function, source))
        };
        let reg = value.map_or(Reg::None, Into::into);
        function.set_operand(user, position, RegOperand { reg, ..read });
    }
}

impl Update {
    fn find_sources(&mut self, function: &Function, reads: impl Iterator<Item = Point>) {
        const ROOT: usize = 0;
        let (mut points, mut edges) = (vec![None], Vec::new());
        let mut nodes: FxHashMap<Point, usize> = FxHashMap::default();
        let mut node = |points: &mut Vec<_>, point| {
            let point = self.earliest(point);
            *nodes.entry(point).or_insert_with(|| {
                points.push(Some(point));
                points.len() - 1
            })
        };
        for read in reads {
            node(&mut points, read);
        }
        let mut this = ROOT + 1;
        while let Some(&Some(point)) = points.get(this) {
            let predecessors = match point {
                Point::Start(block) => function[block].predecessors(),
                Point::End(_) => &[],
            };
            for &from in predecessors {
                edges.push((node(&mut points, Point::End(from)), this));
            }
            edges.extend(predecessors.is_empty().then_some((ROOT, this)));
            this += 1;
        }
        let dominators = DominatorTree::new(points.len(), ROOT, &mut edges.into_iter());
        for &this in dominators.top_down() {
            let Some(Point::Start(block)) = points[this] else { continue };
            let source = match dominators.parent(this).and_then(|above| points[above]) {
                Some(above) => self.source(above),
                None if function[block].predecessors().is_empty() => Source::Nothing(block),
                None => Source::Join(block),
            };
            self.at_start.insert(block, source);
        }
    }

    /// The end of a block without a def is as its start.
    fn earliest(&self, point: Point) -> Point {
        match point {
            Point::End(block) if !self.defs.contains_key(&block) => Point::Start(block),
            _ => point,
        }
    }

    fn source(&self, point: Point) -> Source {
        match self.earliest(point) {
            Point::End(block) => Source::Def(self.defs[&block]),
            Point::Start(block) => {
                self.at_start.get(&block).copied().unwrap_or(Source::Nothing(block))
            }
        }
    }

    fn known(&self, source: Source) -> Option<VReg> {
        if let Source::Def(reg) = source { Some(reg) } else { self.registers.get(&source).copied() }
    }

    /// The register for `source`, with all the PHIs that it takes.
    fn register(&mut self, function: &mut Function, source: Source) -> VReg {
        let mut unfilled = Vec::new();
        let result = self.declare(function, source, &mut unfilled);
        while let Some(phi) = unfilled.pop() {
            let mut inputs = Vec::new();
            for from in function[function.block_of(phi)].predecessors().to_vec() {
                let input = self.declare(function, self.source(Point::End(from)), &mut unfilled);
                inputs.extend([RegOperand::read(input).into(), Operand::Block(from)]);
            }
            function.edit(phi, |phi| phi.operands.extend(inputs));
        }
        result
    }

    fn declare(
        &mut self,
        function: &mut Function,
        source: Source,
        unfilled: &mut Vec<Inst>,
    ) -> VReg {
        let (block, opcode) = match source {
            Source::Def(reg) => return reg,
            Source::Join(block) => (block, Opcode::PHI),
            Source::Nothing(block) => (block, Opcode::IMPLICIT_DEF),
        };
        if opcode == Opcode::PHI && self.known(source).is_none() {
            self.adopt_existing_phi(function, block);
        }
        if let Some(reg) = self.known(source) {
            return reg;
        }
        let fresh = function.add_vreg_like(self.reg);
        let start = function.insts(block).next().filter(|_| opcode == Opcode::PHI);
        let position = start.map_or_else(|| function.after_phis(block), Position::Before);
        let inst =
            function.insert(position, Instruction::new(opcode, [RegOperand::def(fresh).into()]));
        unfilled.extend((opcode == Opcode::PHI).then_some(inst));
        self.registers.insert(source, fresh);
        fresh
    }

    fn adopt_existing_phi(&mut self, function: &mut Function, block: Block) {
        let results = function.phis(block).filter_map(|phi| function[phi].reg(0)?.reg.virt());
        let matching = { results }.find_map(|result| self.matching_phis(function, block, result));
        for (source, reg) in matching.into_iter().flatten() {
            function.clear_kills(reg);
            function.narrow_to_class_of(reg, self.reg);
            self.registers.insert(source, reg);
        }
    }

    /// If `result` already is the join at `block`: it, and the other PHIs that it shows to be joins.
    fn matching_phis(
        &self,
        function: &Function,
        block: Block,
        result: VReg,
    ) -> Option<FxHashMap<Source, VReg>> {
        let mut assumed = FxHashMap::default();
        let mut pending = vec![(Source::Join(block), result)];
        while let Some((source, reg)) = pending.pop() {
            if let Some(known) = self.known(source).or(assumed.get(&source).copied()) {
                (known == reg).then_some(())?;
                continue;
            }
            let phi = function.only_def(reg).filter(|&def| function[def].is_phi())?;
            let classes = function[reg].class.zip(function[self.reg].class)?;
            function.target().common_sub_class(classes.0, classes.1)?;
            (source == Source::Join(function.block_of(phi))).then_some(())?;
            assumed.insert(source, reg);
            function[phi].phi_inputs().next()?;
            for (_, input, from) in function[phi].phi_inputs() {
                let reg = input.reg.virt().filter(|_| input.sub.is_whole() && !input.is_undef())?;
                pending.push((self.source(Point::End(from)), reg));
            }
        }
        Some(assumed)
    }
}
