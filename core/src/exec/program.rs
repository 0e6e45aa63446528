//! A function as the interpreter runs it and the checker reads it: steps over one row of bits, and forks.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::meaning::{Kind, Node, Operator, Span, Value};
use crate::mir::{Block, Function, Inst, RegOperand};
use crate::targets::PhysReg;

/// Set in the number of a [`crate::meaning::Kind::Result`] that each thread has its own of.
pub const PER_THREAD_RESULT: u64 = 1 << 63;
/// The number of the result that says how a call has changed the floating-point mode.
pub const ENVIRONMENT_RESULT: u64 = 0;
/// The number of the result that says whether a call unwinds.
pub const UNWIND_RESULT: u64 = 1;

pub struct Program<'a> {
    pub function: &'a Function,
    /// It starts at position 0.
    pub code: Vec<Code>,
    /// An instruction that names a sub-register which its register lacks.
    pub malformed: Option<Inst>,
    /// The instructions that have no meaning, or operands that their meaning refuses.
    #[cfg_attr(not(feature = "internals"), allow(dead_code))]
    pub unmodelled: Vec<Inst>,
}

pub enum Code {
    Step(Step),
    Enter {
        block: Block,
        is_join: bool,
    },
    Goto(usize),
    /// To the first arm if the bit is set.
    Branch {
        inst: Option<Inst>,
        condition: Span,
        arms: [usize; 2],
    },
    /// To the block whose address is in the register file.
    Switch {
        inst: Inst,
        address: Span,
        blocks: Vec<Block>,
        arms: Vec<usize>,
    },
    Exit,
}

/// An instruction, a part of one, or an edge. All nodes are evaluated before any effect happens.
#[derive(Default)]
pub struct Step {
    pub inst: Option<Inst>,
    pub nodes: Vec<Node>,
    /// It happens before the effects, and gives the results.
    pub event: Option<Box<Event>>,
    pub effects: Vec<Effect>,
}

/// One with a guard happens only where that bit is set.
#[derive(Clone, Copy)]
pub enum Effect {
    Write {
        to: Span,
        value: Value,
        guard: Option<Value>,
    },
    Forget {
        span: Span,
        guard: Option<Value>,
        cause: Cause,
    },
    Store {
        address: Value,
        value: Value,
        guard: Option<Value>,
    },
    /// A fault, such as a division by zero.
    Trap {
        guard: Value,
    },
}

/// Why bits become undefined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    Killed(Inst),
    Dead(Inst),
    Clobbered(Inst),
    /// The instruction writes the register, or another part of it, and gives these bits no value.
    NotKept(Inst),
    /// The operand at this position has another width than the register that it is copied to.
    Misfit(Inst, u32),
    NotLiveIn(Block),
}

/// Something that the world outside the function sees.
pub struct Event {
    pub kind: EventKind,
    pub name: Rc<str>,
    pub inputs: Vec<Input>,
    pub guard: Option<Value>,
    /// The contents of memory are part of what it reads.
    pub sees_memory: bool,
    pub changes_memory: bool,
    /// The instruction has no meaning.
    pub is_opaque: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    Call,
    TailCall,
    Return,
    Probe,
    /// A volatile or atomic access. The step's loads and stores carry it out.
    Access,
    SideEffect,
    /// Control goes to a successor that no branch names.
    Choice,
    Trap,
    /// Control runs off a block that has no successor.
    End,
}

impl EventKind {
    pub fn is_call(self) -> bool {
        matches!(self, Self::Call | Self::TailCall)
    }
}

pub struct Input {
    pub role: Role,
    pub operand: Option<RegOperand>,
    /// Lowest bits first.
    pub values: SmallVec<[Value; 1]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Known by its position among those of this role.
    Operand,
    /// An argument or a result, which the calling convention puts in this register.
    Passed(PhysReg),
    /// State that is handed on, or handed back as it was.
    Preserved(PhysReg),
    ReturnAddress,
    /// State that may matter to whatever runs next. A proof must keep it, and no run shows it.
    Feared(PhysReg),
}

impl Event {
    pub fn new(kind: EventKind, name: impl Into<Rc<str>>, inputs: Vec<Input>) -> Self {
        use EventKind::{Call, End, Return, TailCall, Trap};
        Self {
            kind,
            name: name.into(),
            inputs,
            guard: None,
            sees_memory: matches!(kind, Call | TailCall | Return | End | Trap),
            changes_memory: kind == Call,
            is_opaque: false,
        }
    }
}

impl Input {
    pub fn new(role: Role, operand: Option<RegOperand>, value: Value) -> Self {
        Self { role, operand, values: value.chunks().map(|chunk| chunk.1).collect() }
    }
}

impl Step {
    /// The nodes that do more than move bits.
    pub fn computations(&self) -> impl Iterator<Item = &Kind> {
        self.nodes.iter().map(|node| &node.kind).filter(|kind| match kind {
            Kind::Apply(operator) => !matches!(operator, Operator::Extract(_) | Operator::Concat),
            Kind::Named(_) | Kind::Load => true,
            _ => false,
        })
    }

    /// How many it loads, or stores if that is more.
    pub fn accessed_bytes(&self) -> u32 {
        let loads = self.nodes.iter().filter(|it| it.kind == Kind::Load);
        let stores = self.effects.iter().filter_map(|effect| match effect {
            Effect::Store { value, .. } => Some(&self.nodes[value.index()]),
            _ => None,
        });
        loads.map(|it| it.bits).sum::<u32>().max(stores.map(|it| it.bits).sum()) / 8
    }

    /// Every value that the event and the effects use.
    pub fn for_each_root(&mut self, mut visit: impl FnMut(&mut Value)) {
        if let Some(event) = &mut self.event {
            let inputs = event.inputs.iter_mut().flat_map(|input| &mut input.values);
            inputs.chain(&mut event.guard).for_each(&mut visit);
        }
        for effect in &mut self.effects {
            let (values, guard) = match effect {
                Effect::Write { value, guard, .. } => ([Some(value), None], guard.as_mut()),
                Effect::Forget { guard, .. } => ([None, None], guard.as_mut()),
                Effect::Store { address, value, guard } => {
                    ([Some(address), Some(value)], guard.as_mut())
                }
                Effect::Trap { guard } => ([None, None], Some(guard)),
            };
            values.into_iter().chain([guard]).flatten().for_each(&mut visit);
        }
    }
}

impl Code {
    /// Where control can go from a fork. Absent for code that is no fork.
    pub fn arms(&self) -> Option<&[usize]> {
        match self {
            Self::Branch { arms, .. } => Some(arms),
            Self::Switch { arms, .. } => Some(arms),
            Self::Exit => Some(&[]),
            Self::Step(_) | Self::Enter { .. } | Self::Goto(_) => None,
        }
    }
}

impl Program<'_> {
    pub fn step(&self, position: usize) -> Option<&Step> {
        if let Code::Step(step) = &self.code[position] { Some(step) } else { None }
    }

    /// Where control can go from a position.
    pub fn successors(&self, position: usize) -> SmallVec<[usize; 2]> {
        match &self.code[position] {
            Code::Goto(to) => smallvec::smallvec![*to],
            code => code.arms().unwrap_or(&[position + 1]).into(),
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        (0..self.code.len()).filter_map(|position| self.step(position))
    }
}
