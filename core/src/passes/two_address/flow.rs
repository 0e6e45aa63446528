//! What the walk down one block knows of its registers: where each was last touched, and which
//! physical register it came from or is headed for. It only guides choices, so it may be wrong.
//!
//! In LLVM: `DistanceMap`, `SrcRegMap` and `DstRegMap`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::ties;
use crate::isa::commute;
use crate::mir::{Block, Function, Inst, Instruction, Reg, RegOperand};
use crate::targets::{Opcode, PhysReg};

/// How many links of a chain of copies and ties are followed. It keeps the pass linear.
const CHAIN_LIMIT: usize = 128;

/// How many operands of the function read each physical register.
pub struct PhysicalReads(FxHashMap<PhysReg, usize>);

impl PhysicalReads {
    pub fn count(function: &Function) -> Self {
        let mut counts = FxHashMap::default();
        let reads = function.all_insts().flat_map(|inst| function[inst].uses());
        for reg in reads.filter_map(|read| read.reg.phys()) {
            *counts.entry(reg).or_default() += 1;
        }
        Self(counts)
    }
}

/// Places in the block, counted from 1.
#[derive(Clone, Copy, Default)]
pub struct Touches {
    pub last_def: Option<usize>,
    first_read: Option<usize>,
}

impl Touches {
    pub fn is_read_since_def(self) -> bool {
        self.first_read > self.last_def
    }
}

pub struct Flow<'a> {
    pub block: Block,
    physical_reads: &'a PhysicalReads,
    entered: FxHashSet<Inst>,
    place: usize,
    touches: FxHashMap<Reg, Touches>,
    /// The register that each would best share a physical register with, earlier and later.
    sources: FxHashMap<Reg, Reg>,
    destinations: FxHashMap<Reg, Reg>,
    /// The registers that have had each physical register as their source.
    copied_from: FxHashMap<PhysReg, Vec<Reg>>,
    /// The copies that some chain already goes through.
    claimed: FxHashSet<Inst>,
}

impl<'a> Flow<'a> {
    pub fn new(block: Block, physical_reads: &'a PhysicalReads) -> Self {
        Self {
            block,
            physical_reads,
            entered: FxHashSet::default(),
            place: 0,
            touches: FxHashMap::default(),
            sources: FxHashMap::default(),
            destinations: FxHashMap::default(),
            copied_from: FxHashMap::default(),
            claimed: FxHashSet::default(),
        }
    }

    /// Call before the instruction is lowered.
    pub fn enter(&mut self, function: &Function, inst: Inst) {
        self.entered.insert(inst);
        match copied(&function[inst]).filter(|_| self.claimed.insert(inst)) {
            Some((to @ Reg::Phys(_), from @ Reg::Virt(_))) => {
                self.destinations.entry(from).or_insert(to);
            }
            Some((to @ Reg::Virt(_), from @ Reg::Phys(_))) => {
                if !self.sources.contains_key(&to) {
                    self.set_source(to, from);
                }
                self.look_ahead(function, to);
            }
            _ => {}
        }
    }

    /// Call for each instruction that the lowering left.
    pub fn pass(&mut self, function: &Function, inst: Inst) {
        self.entered.insert(inst);
        self.place += 1;
        for operand in function[inst].regs() {
            let touches = self.touches.entry(operand.reg).or_default();
            if operand.is_def() {
                touches.last_def = Some(self.place);
            } else {
                touches.first_read.get_or_insert(self.place);
            }
        }
        self.forget_overwritten_sources(function, &function[inst]);
    }

    pub fn touches(&self, reg: Reg) -> Touches {
        self.touches.get(&reg).copied().unwrap_or_default()
    }

    pub fn source(&self, reg: Reg) -> Option<PhysReg> {
        chain_end(&self.sources, reg)
    }

    pub fn destination(&self, reg: Reg) -> Option<PhysReg> {
        chain_end(&self.destinations, reg)
    }

    pub fn set_source(&mut self, reg: Reg, source: Reg) {
        self.sources.insert(reg, source);
        if let Reg::Phys(source) = source {
            self.copied_from.entry(source).or_default().push(reg);
        }
    }

    pub fn untie(&mut self, result: Reg, input: Reg) {
        self.sources.remove(&result);
        self.destinations.remove(&input);
    }

    /// Follows `reg` through the copies and ties that end its life, later in the block.
    pub fn look_ahead(&mut self, function: &Function, mut reg: Reg) {
        let mut follows_copy = false;
        for _ in 0..CHAIN_LIMIT {
            let Some((user, next)) = self.heir(function, reg) else { return };
            follows_copy |= copied(&function[user]).is_some();
            if (follows_copy && !self.claimed.insert(user)) || self.entered.contains(&user) {
                return;
            }
            self.destinations.entry(reg).or_insert(next);
            if next.virt().is_none() {
                return;
            }
            self.sources.insert(next, reg);
            reg = next;
        }
    }

    /// Whether `inst` ends the life of `reg` and of all that it is a copy of, so that overwriting
    /// it is free. `hopes` takes a physical register's life to end wherever it is copied.
    pub fn dies_at(&self, function: &Function, mut inst: Inst, mut reg: Reg, hopes: bool) -> bool {
        for _ in 0..CHAIN_LIMIT {
            let is_killed = kills(&function[inst], reg);
            if let Reg::Phys(reg) = reg {
                return hopes || is_killed || self.physical_reads.0.get(&reg) == Some(&1);
            }
            let def = reg.virt().and_then(|reg| function.only_def(reg)).filter(|_| is_killed);
            match def.and_then(|def| Some((def, copied(&function[def])?.1))) {
                Some(earlier) => (inst, reg) = earlier,
                None => return is_killed,
            }
        }
        true
    }

    /// The instruction that kills `reg` and can keep its result in the same place, and that result.
    fn heir(&self, function: &Function, reg: Reg) -> Option<(Inst, Reg)> {
        let mut killer = None;
        for user in function.users(reg.virt()?) {
            let reads = function[user].regs_with_positions();
            let reads =
                reads.filter(|(_, read)| read.reg == reg && read.is_use() && !read.is_undef());
            let Some((position, _)) = reads.last() else { continue };
            if function.block_of(user) != self.block {
                return None;
            }
            killer = kills(&function[user], reg).then_some((user, position)).or(killer);
        }
        let (user, position) = killer?;
        let instruction = &function[user];
        let tied =
            |reg| ties::all(instruction).find(|tie| tie.input.reg == reg).map(|tie| tie.result.reg);
        let tied_once_commuted = || {
            ties::all(instruction).next()?;
            tied(instruction.reg(commute::partner(function, instruction, position)?)?.reg)
        };
        let result = copied(instruction).map(|(to, _)| to).or_else(|| tied(reg));
        Some((user, result.or_else(tied_once_commuted)?))
    }

    fn forget_overwritten_sources(&mut self, function: &Function, instruction: &Instruction) {
        let target = function.target();
        let goes_home = instruction.as_copy().is_some_and(|(to, from)| {
            to.reg.phys().zip(self.source(from.reg)).is_some_and(|(a, b)| target.regs_overlap(a, b))
        });
        let writes_physical = instruction.defs().any(|def| def.reg.phys().is_some())
            || instruction.reg_masks().next().is_some();
        if goes_home || !writes_physical {
            return;
        }
        self.copied_from.retain(|&source, copies| {
            let mut written = instruction.defs().filter_map(|def| def.reg.phys());
            let is_lost = written.any(|reg| target.regs_overlap(reg, source))
                || instruction.reg_masks().any(|mask| !mask.preserves(target, source));
            for copy in copies.iter().take_while(|_| is_lost) {
                if self.sources.get(copy) == Some(&source.into()) {
                    self.sources.remove(copy);
                }
            }
            !is_lost
        });
    }
}

pub fn kills(instruction: &Instruction, reg: Reg) -> bool {
    instruction.operands_of(reg).any(RegOperand::is_killed)
}

/// The destination and the source of an instruction that the coalescer may join.
fn copied(instruction: &Instruction) -> Option<(Reg, Reg)> {
    let source = match instruction.opcode {
        Opcode::COPY => 1,
        Opcode::INSERT_SUBREG | Opcode::SUBREG_TO_REG => 2,
        _ => return None,
    };
    Some((instruction.reg(0)?.reg, instruction.reg(source)?.reg))
}

fn chain_end(links: &FxHashMap<Reg, Reg>, start: Reg) -> Option<PhysReg> {
    let chain = std::iter::successors(Some(start), |reg| links.get(reg).copied());
    chain.take(CHAIN_LIMIT).find_map(Reg::phys)
}
