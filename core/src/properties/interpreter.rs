//! Runs generated programs on numbers. It shares no logic with the checker, so it can judge it.
//!
//! Storage is in words, the unit of the program's dialect. A word is a number or undefined.

use std::cell::RefCell;

use lanescope_generator::Dialect;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::mir::{Block, Function, Inst, Instruction, Operand, Reg, RegOperand, StackSlot, VReg};
use crate::targets::{Opcode, OpcodeTrait, PhysReg, RegUnit, SubIndex};

type Word = Option<u64>;
type Cells = SmallVec<[Cell; 8]>;

/// What each probe saw, in order.
type Trace<'a> = Vec<(&'a str, Vec<Word>)>;

const MAX_EVENTS: usize = 400;
const RUNS: u64 = 12;

/// A run on which `after` does not show what `before` shows. An undefined word may become anything.
pub fn difference(dialect: &Dialect, before: &Function, after: &Function) -> Option<String> {
    let mut machines = [before, after].map(|function| Machine::new(dialect, function));
    (0..RUNS).find_map(|seed| {
        let [old, new] = machines.each_mut().map(|machine| machine.run(seed));
        let keeps = |old: &[Word], new: &[Word]| {
            old.len() == new.len()
                && old.iter().zip(new).all(|(old, new)| old.is_none() || old == new)
        };
        match old.iter().zip(&new).find(|(old, new)| old.0 != new.0 || !keeps(&old.1, &new.1)) {
            Some((old, new)) => Some(format!("run {seed}: {old:?} became {new:?}")),
            None => {
                (old.len() != new.len()).then(|| format!("run {seed}: another number of probes"))
            }
        }
    })
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Virtual(VReg, usize),
    /// The first unit, since RISC-V has several names for the same bits.
    Physical(RegUnit),
    Stack(StackSlot, usize),
}

struct Machine<'a> {
    function: &'a Function,
    word_indexes: Vec<SubIndex>,
    seed: u64,
    argument: PhysReg,
    known_cells: RefCell<FxHashMap<(Reg, SubIndex), Cells>>,
    cells: FxHashMap<Cell, u64>,
    trace: Trace<'a>,
}

impl<'a> Machine<'a> {
    fn new(dialect: &Dialect, function: &'a Function) -> Self {
        let target = function.target();
        let word_indexes =
            dialect.word_indexes.iter().map(|name| target.sub_index_named(name).unwrap()).collect();
        let argument = target.reg_named(&dialect.argument[1..]).unwrap();
        let (seed, known_cells, cells, trace) = Default::default();
        Self { function, word_indexes, seed, argument, known_cells, cells, trace }
    }

    fn run(&mut self, seed: u64) -> Trace<'a> {
        self.seed = seed;
        self.cells.clear();
        self.cells.insert(self.physical(self.argument), 1000 + seed);
        let (mut from, mut next) = (None, self.function.entry());
        // Every loop has a probe, unless a fault took it out.
        for _ in 0..100 * MAX_EVENTS {
            let Some(block) = next.filter(|_| self.trace.len() < MAX_EVENTS) else { break };
            (from, next) = (Some(block), self.block(block, from));
        }
        self.trace.truncate(MAX_EVENTS);
        std::mem::take(&mut self.trace)
    }

    /// Returns the next block.
    fn block(&mut self, block: Block, from: Option<Block>) -> Option<Block> {
        let function = self.function;
        self.keep_live_ins(block);
        self.in_parallel(function.phis(block), from);
        for head in function.bundles(block).filter(|&inst| !function[inst].is_phi()) {
            if function.is(head, OpcodeTrait::Return) {
                return None;
            }
            match function[head].operands.iter().find_map(Operand::block) {
                Some(to) if self.is_taken(&function[head]) == Some(true) => return Some(to),
                Some(_) => {}
                None => self.in_parallel(function.bundle(head), from),
            }
        }
        function.next_block(block)
    }

    fn keep_live_ins(&mut self, block: Block) {
        let target = self.function.target();
        let mut listed = FxHashSet::default();
        for live_in in &self.function[block].live_ins {
            listed.extend(
                target
                    .units_with_lanes(live_in.reg)
                    .filter(|(_, lanes)| lanes.overlaps(live_in.lanes))
                    .map(|(unit, _)| unit),
            );
        }
        self.cells
            .retain(|cell, _| !matches!(cell, Cell::Physical(unit) if !listed.contains(unit)));
    }

    /// Nothing if the condition is undefined. The run then falls through, as it might.
    fn is_taken(&self, branch: &Instruction) -> Option<bool> {
        let Some(condition) = branch.uses().find(|operand| operand.reg != Reg::None) else {
            return Some(true);
        };
        let holds = self.read(condition)[0]? & 1 == 1;
        let is_inverted = match branch.name(self.function.target()) {
            "S_CBRANCH_SCC1" | "J2_jumpt" | "BNE" | "BC" => false,
            "S_CBRANCH_SCC0" | "J2_jumpf" | "BEQ" | "BCn" => true,
            "JCC_1" | "Bcc" => branch.operands.iter().find_map(Operand::imm)? & 1 == 1,
            "BRC" => branch.imm(1)? & 8 == 0,
            other => panic!("the interpreter has no `{other}`"),
        };
        Some(holds != is_inverted)
    }

    fn in_parallel(&mut self, insts: impl Iterator<Item = Inst>, from: Option<Block>) {
        let function = self.function;
        let instructions: SmallVec<[&Instruction; 4]> =
            insts.map(|inst| &function[inst]).filter(|it| it.opcode != Opcode::BUNDLE).collect();
        let writes: Vec<(Cell, Word)> =
            instructions.iter().flat_map(|instruction| self.writes(instruction, from)).collect();
        let operands = || instructions.iter().flat_map(|instruction| instruction.regs());
        let redefined: Cells = operands()
            .filter(|operand| operand.is_def())
            .flat_map(|def| self.cells_of(def))
            .collect();
        let mut forgotten = Vec::new();
        for operand in operands() {
            match operand.reg {
                Reg::Phys(_) if operand.is_killed() => forgotten.extend(
                    self.cells_of(operand).into_iter().filter(|cell| !redefined.contains(cell)),
                ),
                Reg::Virt(reg) if operand.is_def() && operand.is_undef() => {
                    forgotten.extend(self.cells_of(&RegOperand::def(reg)))
                }
                _ => {}
            }
        }
        let dead: Cells = operands()
            .filter(|operand| operand.is_dead() && operand.reg.phys().is_some())
            .flat_map(|def| self.cells_of(def))
            .collect();
        let live: Cells = operands()
            .filter(|operand| operand.is_def() && !operand.is_dead())
            .flat_map(|def| self.cells_of(def))
            .collect();
        let undefined = |cell| (cell, None);
        for (cell, word) in forgotten
            .into_iter()
            .map(undefined)
            .chain(writes)
            .chain(dead.into_iter().filter(|cell| !live.contains(cell)).map(undefined))
        {
            match word {
                Some(number) => self.cells.insert(cell, number),
                None => self.cells.remove(&cell),
            };
        }
    }

    fn writes(&mut self, instruction: &'a Instruction, from: Option<Block>) -> Vec<(Cell, Word)> {
        if instruction.is_inline_asm() {
            return self.probe(instruction);
        }
        let explicit = || instruction.regs().filter(|operand| !operand.is_implicit());
        let results: Cells = explicit()
            .filter(|operand| operand.is_def())
            .flat_map(|def| self.cells_of(def))
            .collect();
        let slot = instruction.operands.iter().find_map(|operand| {
            if let Operand::Stack(slot) = operand { Some(*slot) } else { None }
        });
        let words = match slot {
            Some(slot) if results.is_empty() => {
                let is_value = |operand: &&RegOperand| {
                    operand.reg != Reg::None
                        && !operand.reg.phys().is_some_and(|reg| self.function.is_reserved(reg))
                };
                let words = explicit().filter(is_value).flat_map(|operand| self.read(operand));
                return words
                    .enumerate()
                    .map(|(position, word)| (Cell::Stack(slot, position), word))
                    .collect();
            }
            Some(slot) => (0..results.len())
                .map(|position| self.cells.get(&Cell::Stack(slot, position)).copied())
                .collect(),
            None if instruction.opcode == Opcode::KILL
                && instruction.reg(0).is_none_or(|def| def.reg.virt().is_none()) =>
            {
                return Vec::new();
            }
            None => self.compute(instruction, results.len(), from),
        };
        results.into_iter().zip(words.into_iter().chain(std::iter::repeat(None))).collect()
    }

    /// What it defines depends only on the run and on how many probes came before.
    fn probe(&mut self, instruction: &'a Instruction) -> Vec<(Cell, Word)> {
        let Operand::Symbol(label) = &instruction.operands[0] else {
            panic!("a probe has a label")
        };
        let shown = instruction
            .uses()
            .next()
            .filter(|_| label.text.contains("probe"))
            .map(|operand| self.read(operand));
        self.trace.push((&label.text, shown.unwrap_or_default()));
        let decision = fastrand::Rng::with_seed(self.seed << 32 | self.trace.len() as u64).u64(..);
        instruction
            .defs()
            .take(1)
            .flat_map(|def| self.cells_of(def))
            .map(|cell| (cell, Some(decision)))
            .collect()
    }

    fn compute(&self, instruction: &Instruction, width: usize, from: Option<Block>) -> Vec<Word> {
        let input =
            |position| instruction.reg(position).map_or(vec![None], |operand| self.read(operand));
        let word = |position| match instruction.reg(position) {
            Some(operand) if operand.reg == Reg::None => Some(0),
            Some(operand) => self.read(operand)[0],
            None => instruction.imm(position).map(|number| number as u64),
        };
        let combine = |a, b, operation: fn(u64, u64) -> u64| {
            vec![word(a).zip(word(b)).map(|(a, b)| operation(a, b))]
        };
        let insert = |mut whole: Vec<Word>, position| {
            let places =
                self.words_in(instruction.sub_index(position + 1).unwrap_or_default(), whole.len());
            places.into_iter().zip(input(position)).for_each(|(place, word)| whole[place] = word);
            whole
        };
        match instruction.name(self.function.target()) {
            "IMPLICIT_DEF" => Vec::new(),
            "COPY" | "KILL" => input(1),
            "PHI" => instruction
                .phi_inputs()
                .find(|input| Some(input.2) == from)
                .map_or(Vec::new(), |(position, ..)| input(position)),
            "INSERT_SUBREG" => insert(input(1), 2),
            "REG_SEQUENCE" => {
                (1..instruction.operands.len()).step_by(2).fold(vec![None; width], insert)
            }
            "V_MOV_B32_e32" | "MOV8ri" | "MOV32ri" | "A2_tfrsi" | "FMOVDi" | "LUI"
            | "VMOVv2i32" | "LI8" | "LGHI" => vec![word(1)],
            "V_ADD_U32_e32" | "ADD8rr" | "ADD32rr" | "A2_add" | "ADDv1i64" | "ADD"
            | "VADDv2i32" | "ADD8" | "AGR" => combine(1, 2, u64::wrapping_add),
            "V_SUB_U32_e32" | "SUB8rr" | "SUB32rr" | "A2_sub" | "SUBv1i64" | "SUB"
            | "VSUBv2i32" | "SGR" => combine(1, 2, u64::wrapping_sub),
            "V_SUBREV_U32_e32" | "SUBF8" => combine(2, 1, u64::wrapping_sub),
            "LEA64_32r" if instruction.imm(2) == Some(1) && instruction.imm(4) == Some(0) => {
                combine(1, 3, u64::wrapping_add)
            }
            other => panic!("the interpreter has no `{other}`"),
        }
    }

    fn read(&self, operand: &RegOperand) -> Vec<Word> {
        let word = |cell| self.cells.get(&cell).copied().filter(|_| !operand.is_undef());
        self.cells_of(operand).into_iter().map(word).collect()
    }

    fn physical(&self, word: PhysReg) -> Cell {
        Cell::Physical(self.function.target().units(word).next().unwrap())
    }

    fn cells_of(&self, operand: &RegOperand) -> Cells {
        let mut known = self.known_cells.borrow_mut();
        known
            .entry((operand.reg, operand.sub))
            .or_insert_with(|| self.find_cells(operand).into())
            .clone()
    }

    fn find_cells(&self, operand: &RegOperand) -> Vec<Cell> {
        let target = self.function.target();
        match operand.reg {
            Reg::None => Vec::new(),
            Reg::Phys(reg) => {
                let words: Vec<Cell> = self
                    .word_indexes
                    .iter()
                    .filter_map(|&index| target.sub_reg(reg, index))
                    .map(|word| self.physical(word))
                    .collect();
                // X86's `$si` has a high byte that no index names.
                let bits = |index| self.function.subtarget.index_bits(index).1;
                let unnamed = target.sub_regs(reg).filter(|&(index, part)| {
                    target.is_artificial_reg(part) && bits(index) == bits(self.word_indexes[0])
                });
                let unnamed = unnamed.map(|(_, part)| self.physical(part));
                if words.is_empty() {
                    vec![self.physical(reg)]
                } else {
                    words.into_iter().chain(unnamed).collect()
                }
            }
            Reg::Virt(reg) => {
                let class = self.function[reg].class.unwrap();
                let width = self
                    .word_indexes
                    .iter()
                    .filter(|&&index| target.sub_class_with_index(class, index).is_some())
                    .count();
                self.words_in(operand.sub, width.max(1))
                    .into_iter()
                    .map(|word| Cell::Virtual(reg, word))
                    .collect()
            }
        }
    }

    /// The words that `index` names in a tuple of `width` words.
    fn words_in(&self, index: SubIndex, width: usize) -> Vec<usize> {
        let lanes = |index| self.function.target().index_lanes(index);
        (0..width).filter(|&word| lanes(index).covers(lanes(self.word_indexes[word]))).collect()
    }
}
