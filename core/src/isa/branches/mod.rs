//! How blocks end: reading their branches, removing them, and writing new ones.
//!
//! [`single`] knows one branch at a time. This module puts a block's branches together.

mod single;

pub use single::{canonical, destination, inverted, is_conditional, is_jump, jump};

use super::build;
use crate::mir::{Block, Function, Inst, Instruction, Operand, Position, RegFlags};
use crate::targets::{Arch, OpcodeTrait, Subtarget, Target};

/// When a block's first exit is taken. Each test is a conditional branch whose destination does
/// not matter. X86 needs two of them to compare floats.
#[derive(Clone, Debug)]
pub enum Condition {
    One(Instruction),
    Either(Instruction, Instruction),
    Both(Instruction, Instruction),
}

#[derive(Clone, Debug)]
pub enum Exit {
    /// To the block that it names, or without a branch to the next one.
    Always(Option<Block>),
    /// Without `otherwise`, the block falls through when the condition fails.
    When { condition: Box<Condition>, taken: Block, otherwise: Option<Block> },
}

impl Condition {
    pub fn inverted(&self, target: &'static Target) -> Option<Self> {
        let not = |test| inverted(target, test);
        Some(match self {
            Self::One(test) => Self::One(not(test)?),
            Self::Either(first, second) => Self::Both(not(first)?, not(second)?),
            Self::Both(first, second) => Self::Either(not(first)?, not(second)?),
        })
    }
}

/// Absent if the block returns, jumps through a register or ends in a way that we cannot rewrite.
pub fn analyze(function: &Function, block: Block) -> Option<Exit> {
    let target = function.target();
    let mut branches = Vec::new();
    for inst in terminators(function, block) {
        let instruction = &function[inst];
        if is_jump(target, instruction) || single::is_rewritable(target, instruction) {
            branches.push(instruction);
        } else if !(branches.is_empty() && single::only_updates_mask(target, instruction)) {
            return None;
        }
    }
    let first_jump = branches.iter().position(|branch| is_jump(target, branch));
    let otherwise = first_jump.and_then(|at| destination(branches[at]));
    let (condition, taken) = match branches[..first_jump.unwrap_or(branches.len())] {
        [] => return Some(Exit::Always(otherwise)),
        [test] => (Condition::One(test.clone()), destination(test)?),
        [first, second] if target.arch == Arch::X86 => {
            let rest = otherwise.or(function.next_block(block));
            (float_comparison(target, first, second, rest)?, destination(second)?)
        }
        _ => return None,
    };
    Some(Exit::When { condition: Box::new(condition), taken, otherwise })
}

/// Whether control can run off the end of the block into the next one.
pub fn can_fall_through(function: &Function, block: Block) -> bool {
    let Some(next) = function.next_block(block) else { return false };
    if !function[block].successors().any(|successor| successor == next) {
        return false;
    }
    match analyze(function, block) {
        Some(Exit::Always(to)) => to.is_none_or(|to| to == next),
        Some(Exit::When { taken, otherwise, .. }) => {
            taken == next || otherwise.is_none_or(|to| to == next)
        }
        None => {
            let last = function.bundles_backward(block).next();
            last.is_none_or(|last| !function.bundle_is(last, OpcodeTrait::Barrier))
        }
    }
}

/// Removes the branches of a block that [`analyze`] understands.
pub fn remove(function: &mut Function, block: Block) {
    let is_branch = |&inst: &Inst| function.is(inst, OpcodeTrait::Branch);
    for inst in terminators(function, block).filter(is_branch).collect::<Vec<_>>() {
        function.remove(inst);
    }
}

/// Makes a block that [`analyze`] understands end as `exit` says. Its edges are not touched.
pub fn replace(function: &mut Function, block: Block, exit: &Exit) {
    let old = terminators(function, block).find(|&inst| function.is(inst, OpcodeTrait::Branch));
    remove(function, block);
    for branch in spell(function, block, exit) {
        let branch = match old {
            Some(old) => branch.made_for(&function[old]),
            None => branch,
        };
        function.insert(Position::End(block), branch);
    }
}

fn spell(function: &Function, block: Block, exit: &Exit) -> Vec<Instruction> {
    let subtarget = &*function.subtarget;
    let (condition, taken, otherwise) = match exit {
        Exit::Always(to) => return to.and_then(|to| jump(subtarget, to)).into_iter().collect(),
        Exit::When { condition, taken, otherwise } => (&**condition, *taken, *otherwise),
    };
    let mut branches = match condition {
        Condition::One(test) => vec![aimed(subtarget, test, taken)],
        Condition::Either(first, second) => {
            vec![aimed(subtarget, first, taken), aimed(subtarget, second, taken)]
        }
        Condition::Both(first, second) => {
            let rest = otherwise.or(function.next_block(block));
            let escape = inverted(subtarget.target, first).zip(rest);
            let escape = escape.map(|(test, rest)| aimed(subtarget, &test, rest));
            escape.into_iter().chain([aimed(subtarget, second, taken)]).collect()
        }
    };
    branches.extend(otherwise.and_then(|to| jump(subtarget, to)));
    branches
}

/// A new branch with the same test. Each target keeps other flags of the old one.
fn aimed(subtarget: &Subtarget, test: &Instruction, to: Block) -> Instruction {
    let aim = |operand: &Operand| operand.block().map_or(operand.clone(), |_| Operand::Block(to));
    let explicit = test.explicit_operands().iter().map(aim);
    let mut branch = build::described(subtarget, test.opcode, explicit);
    match subtarget.target.arch {
        Arch::Amdgpu => branch.operands = test.operands.iter().map(aim).collect(),
        Arch::Hexagon => branch.regs_mut().for_each(|reg| reg.flags.remove(RegFlags::KILLED)),
        _ => {}
    }
    branch
}

fn terminators(function: &Function, block: Block) -> impl Iterator<Item = Inst> {
    let first = match function.before_terminators(block) {
        Position::Before(first) => Some(first),
        Position::End(_) => None,
    };
    std::iter::successors(first, |&inst| function.next(inst))
        .filter(|&inst| !function[inst].is_debug())
}

/// X86's "not equal or unordered" and "equal and ordered", always with the equality first.
fn float_comparison(
    target: &'static Target,
    first: &Instruction,
    second: &Instruction,
    rest: Option<Block>,
) -> Option<Condition> {
    const EQUAL: i64 = 4;
    const NOT_EQUAL: i64 = 5;
    const PARITY: i64 = 10;
    const NO_PARITY: i64 = 11;
    let is_shared = destination(first) == destination(second);
    let escapes = destination(first) == rest;
    Some(match (first.imm(1)?, second.imm(1)?) {
        (NOT_EQUAL, PARITY) if is_shared => Condition::Either(first.clone(), second.clone()),
        (PARITY, NOT_EQUAL) if is_shared => Condition::Either(second.clone(), first.clone()),
        (NOT_EQUAL, NO_PARITY) if escapes => {
            Condition::Both(inverted(target, first)?, second.clone())
        }
        (PARITY, EQUAL) if escapes => Condition::Both(second.clone(), inverted(target, first)?),
        _ => return None,
    })
}
