//! A function as the checker runs it: steps that move cells and apply operations, and forks.

use std::borrow::Cow;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::cells::Cell;
use crate::mir::{Block, Function, Inst, Operand, RegOperand, VReg};
use crate::targets::{Opcode, PhysReg};

pub struct Program<'a> {
    pub function: &'a Function,
    /// It starts at position 0.
    pub code: Vec<Code>,
    /// The first and last cell of `$exec`, where the function writes it.
    pub threads: Option<[Cell; 2]>,
    /// The first of each virtual register's cells, which lie in a row.
    pub first_cells: SecondaryMap<VReg, Option<Cell>>,
    /// An instruction that names a part which its register lacks.
    pub malformed: Option<Inst>,
}

pub enum Code {
    Step(Step),
    Enter { block: Block, is_join: bool },
    Goto(usize),
    Fork(Vec<usize>),
    Exit,
}

/// An instruction, a bundle or an edge. Everything is read before anything is written.
#[derive(Default)]
pub struct Step {
    /// One may use the results of those before it.
    pub operations: Vec<Operation>,
    /// A later write of a cell overrides an earlier one.
    pub writes: Vec<Write>,
}

#[derive(Clone, Copy)]
pub struct Write {
    pub cell: Cell,
    pub source: Source,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Def(Inst),
    Killed(Inst),
    Dead(Inst),
    Clobbered(Inst),
    /// The instruction writes another part of the register, and does not keep this one.
    NotKept(Inst),
    NotLiveIn(Block),
}

impl Cause {
    pub fn inst(self) -> Option<Inst> {
        match self {
            Self::Def(inst)
            | Self::Killed(inst)
            | Self::Dead(inst)
            | Self::Clobbered(inst)
            | Self::NotKept(inst) => Some(inst),
            Self::NotLiveIn(_) => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Undefined,
    /// Copied from the operand at this position, which has another width.
    Misfit(u32),
    /// `is_new` if it is part of a number that *before* does not have.
    Constant {
        bits: u32,
        is_new: bool,
    },
    Cell(Cell),
    /// Only the threads that are on get the cell.
    Masked(Cell, Inst),
    /// What `SUBREG_TO_REG` asserts: zero if the cell is, and otherwise undefined.
    Claimed(Cell),
    /// The same as a fact of the hardware, which the MIR does not state.
    Implied(Cell),
    ImpliedZero,
    Result {
        operation: u32,
        output: Output,
    },
}

impl Source {
    pub const ZERO: Self = Self::Constant { bits: 0, is_new: false };

    pub fn cell(self) -> Option<Cell> {
        match self {
            Self::Cell(cell)
            | Self::Masked(cell, _)
            | Self::Claimed(cell)
            | Self::Implied(cell) => Some(cell),
            _ => None,
        }
    }
}

/// One cell of what an operation gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Output {
    Explicit {
        def: u16,
        position: u16,
    },
    Implicit {
        def: u16,
        position: u16,
    },
    /// In a register that the opcode or the calling convention fixes.
    Fixed(Cell),
}

impl Output {
    /// Which cell of its def it is, counted from the lowest.
    pub fn position(self) -> Option<u16> {
        match self {
            Self::Explicit { position, .. } | Self::Implicit { position, .. } => Some(position),
            Self::Fixed(_) => None,
        }
    }
}

pub struct Operation {
    pub inst: Inst,
    pub opcode: Opcode,
    pub effect: Effect,
    /// The first is as written. The others have operands commuted.
    pub forms: SmallVec<[Form; 1]>,
    /// Implicit operands that the opcode does not ask for, such as a call's arguments.
    pub extras: Vec<Input>,
    /// The cells of every input.
    pub sources: Vec<Source>,
    pub only_carries_upward: bool,
    /// Its opcode or its operands are not LLVM 22's.
    pub is_opaque: bool,
    /// It may read the values of threads that are off.
    pub is_convergent: bool,
    /// It may commute in a way that `forms` lacks.
    pub may_commute_otherwise: bool,
    /// An event that no pass may drop: it stores, calls, returns or probes a value.
    pub is_essential: bool,
    /// It stands for a register that a fragment reads and never defines.
    pub is_input: bool,
}

impl Operation {
    pub fn signature(&self) -> Signature {
        self.forms[0].signature
    }

    pub fn argument_count(&self) -> usize {
        self.sources.len() + usize::from(self.effect == Effect::Load)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.forms[0].inputs.iter().chain(&self.extras)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// The result depends on memory that can change.
    Load,
    /// This and the following are events: they are observable, and paired with the other side's.
    Store,
    /// A volatile or atomic access, a call, a return, or any other side effect.
    Ordered,
    Branch,
}

impl Effect {
    pub fn is_event(self) -> bool {
        !matches!(self, Self::Pure | Self::Load)
    }
}

#[derive(Clone)]
pub struct Form {
    pub signature: Signature,
    pub inputs: Vec<Input>,
}

#[derive(Clone)]
pub struct Input {
    /// In [`Operation::sources`].
    pub cells: Range<usize>,
    pub operand: Option<RegOperand>,
    /// How many of the operand's lowest cells are left out.
    pub offset: usize,
    /// How many cells a physical register like the operand has.
    pub width: Option<usize>,
    pub kind: InputKind,
    pub is_immediate: bool,
}

impl Input {
    pub fn is_threads(&self) -> bool {
        matches!(self.kind, InputKind::Threads { .. })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InputKind {
    Value,
    /// A register that the opcode always reads.
    State,
    /// `$exec`. It is ignorable if it only picks the threads that get the result.
    Threads {
        is_ignorable: bool,
    },
    /// An implicit operand that only tells of the liveness of a register around another operand.
    Annotation,
    /// An argument or a result, which the calling convention puts in this register.
    Passed(PhysReg),
}

/// An operation's name with its immediates and symbols. Only operations with one signature can be equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Signature(u32);
cranelift_entity::entity_impl!(Signature, "signature");

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Parameter {
    Value,
    State(PhysReg),
    Block,
    /// A stack object or a register, by what stays the same when llc numbers them afresh.
    Named(String),
    Fixed(Operand),
}

/// What the two sides must agree on while they are lowered, *before* first.
#[derive(Default)]
pub struct Vocabulary {
    signatures: FxHashMap<(Cow<'static, str>, Vec<Parameter>), Signature>,
    /// The words of the numbers in *before*.
    pub numbers: FxHashSet<u32>,
    /// The widths between which *before* copies although they differ.
    pub resizings: FxHashSet<(usize, usize)>,
}

impl Vocabulary {
    pub fn signature(&mut self, name: Cow<'static, str>, parameters: Vec<Parameter>) -> Signature {
        let next = Signature(self.signatures.len() as u32);
        *self.signatures.entry((name, parameters)).or_insert(next)
    }
}

impl Program<'_> {
    pub fn step(&self, position: usize) -> Option<&Step> {
        if let Code::Step(step) = &self.code[position] { Some(step) } else { None }
    }

    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        (0..self.code.len()).filter_map(|at| self.step(at)).flat_map(|step| &step.operations)
    }
}
