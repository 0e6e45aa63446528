//! How blocks end: reading their branches, removing them, and writing new ones.

use super::build;
use crate::isa;
use crate::mir::{Block, Function, Inst, InstFlags, Instruction, Operand, Position};
use crate::targets::{Opcode, OpcodeTrait, Subtarget, Target};

/// When a block's first exit is taken. Each test is a conditional branch whose destination does
/// not matter. A comparison of floats can need two.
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

/// The default of [`isa::Isa::analyze_branch`].
pub(super) fn analyze_single_test(function: &Function, block: Block) -> Option<Exit> {
    // Whoever rewrites the branches may need a jump.
    function.isa().unconditional_branch(&function.subtarget, block)?;
    analyze(function, block, |_, _, _| None)
}

/// `combine` takes two conditional branches in a row, and the block that follows if both fail.
pub(super) fn analyze(
    function: &Function,
    block: Block,
    combine: fn(&Instruction, &Instruction, Option<Block>) -> Option<Condition>,
) -> Option<Exit> {
    let (target, isa) = (function.target(), function.isa());
    let is_jump = |instruction: &Instruction| isa.is_unconditional_branch(target, instruction);
    let mut branches = Vec::new();
    for instruction in terminators(function, block).map(|inst| &function[inst]) {
        let is_test =
            || is_conditional(target, instruction) && isa.is_analyzable_branch(target, instruction);
        if is_jump(instruction) || is_test() {
            branches.push(instruction);
        } else if !(branches.is_empty() && isa.is_non_branch_terminator(instruction.opcode)) {
            return None;
        }
    }
    let first_jump = branches.iter().position(|branch| is_jump(branch));
    let otherwise = first_jump.and_then(|at| destination(branches[at]));
    let (condition, taken) = match branches[..first_jump.unwrap_or(branches.len())] {
        [] => return Some(Exit::Always(otherwise)),
        [test] => (Condition::One(test.clone()), destination(test)?),
        [first, second] => {
            let rest = otherwise.or(function.next_block(block));
            (combine(first, second, rest)?, destination(second)?)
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
    match function.isa().analyze_branch(function, block) {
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

/// LLVM's `removeBranch`, for a block that `analyze_branch` understands.
pub fn remove(function: &mut Function, block: Block) {
    let is_branch = |&inst: &Inst| function.is(inst, OpcodeTrait::Branch);
    for inst in terminators(function, block).filter(is_branch).collect::<Vec<_>>() {
        function.remove(inst);
    }
}

/// `removeBranch`, then `insertBranch`: makes such a block end as `exit` says. Its edges are not touched.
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
    let (subtarget, isa) = (&*function.subtarget, function.isa());
    let jump = |to| isa.unconditional_branch(subtarget, to);
    let aimed = |test: &Instruction, to| isa.conditional_branch(subtarget, test, to);
    let (condition, taken, otherwise) = match exit {
        Exit::Always(to) => return to.and_then(jump).into_iter().collect(),
        Exit::When { condition, taken, otherwise } => (&**condition, *taken, *otherwise),
    };
    let mut branches = match condition {
        Condition::One(test) => vec![aimed(test, taken)],
        Condition::Either(first, second) => {
            vec![aimed(first, taken), aimed(second, taken)]
        }
        Condition::Both(first, second) => {
            let rest = otherwise.or(function.next_block(block));
            let escape = inverted(subtarget.target, first).zip(rest);
            let escape = escape.map(|(test, rest)| aimed(&test, rest));
            escape.into_iter().chain([aimed(second, taken)]).collect()
        }
    };
    branches.extend(otherwise.and_then(jump));
    branches
}

fn terminators(function: &Function, block: Block) -> impl Iterator<Item = Inst> {
    let first = match function.before_terminators(block) {
        Position::Before(first) => Some(first),
        Position::End(_) => None,
    };
    std::iter::successors(first, |&inst| function.next(inst))
        .filter(|&inst| !function[inst].is_debug())
}

pub fn destination(branch: &Instruction) -> Option<Block> {
    branch.operands.iter().find_map(Operand::block)
}

/// Whether the instruction either goes to a block or goes on. It may also write registers.
pub fn is_conditional(target: &'static Target, instruction: &Instruction) -> bool {
    instruction.is(target, OpcodeTrait::Branch)
        && !instruction.is(target, OpcodeTrait::Barrier)
        && !instruction.is(target, OpcodeTrait::IndirectBranch)
        && destination(instruction).is_some()
}

/// One spelling for a test and its opposite, and whether `branch` is the opposite of that.
pub fn canonical(target: &'static Target, branch: &Instruction) -> (Instruction, bool) {
    let rank = |test: &Instruction| {
        (test.opcode, test.operands.iter().filter_map(Operand::imm).collect::<Vec<_>>())
    };
    match inverted(target, branch) {
        Some(opposite) if rank(&opposite) < rank(branch) => (opposite, true),
        _ => (branch.clone(), false),
    }
}

/// The branch to the same block that is taken exactly when this one is not.
pub fn inverted(target: &'static Target, branch: &Instruction) -> Option<Instruction> {
    let is_plain = is_conditional(target, branch) && !branch.flags.contains(InstFlags::OPAQUE);
    is_plain.then(|| isa::of(target).reverse_branch_condition(target, branch))?
}

/// The default of [`isa::Isa::reverse_branch_condition`].
pub(super) fn listed_opposite(
    target: &'static Target,
    branch: &Instruction,
) -> Option<Instruction> {
    target.info(branch.opcode).opposites().find_map(|opposite| {
        let changed = match opposite.code {
            Some((at, code, _)) if branch.imm(at) != Some(code) => return None,
            Some((at, _, code)) => with_code(branch, at, code),
            None => branch.clone(),
        };
        Some(Instruction { opcode: opposite.opcode, ..changed })
    })
}

/// A new branch with the explicit operands of `test`, but to another block.
pub(super) fn with_same_test(subtarget: &Subtarget, test: &Instruction, to: Block) -> Instruction {
    build::described(subtarget, test.opcode, aimed_at(test.explicit_operands(), to))
}

pub(super) fn aimed_at(operands: &[Operand], to: Block) -> impl Iterator<Item = Operand> {
    operands.iter().map(move |it| it.block().map_or(it.clone(), |_| Operand::Block(to)))
}

/// The opposite of a branch whose condition is an immediate below `limit`, where opposites differ
/// in their lowest bit.
pub(super) fn with_paired_code(
    branch: &Instruction,
    position: usize,
    limit: i64,
) -> Option<Instruction> {
    let code = branch.imm(position).filter(|code| (0..limit).contains(code))?;
    Some(with_code(branch, position, code ^ 1))
}

pub(super) fn with_code(branch: &Instruction, position: usize, code: i64) -> Instruction {
    let mut changed = branch.clone();
    changed.operands[position] = Operand::Imm(code);
    changed
}

/// Whether the tables describe one of the target's own branches that takes a block and nothing else.
pub(super) fn is_plain_jump(target: &'static Target, opcode: Opcode) -> bool {
    use OpcodeTrait::{Barrier, Branch, Call, IndirectBranch, Return};
    let info = target.info(opcode);
    [Branch, Barrier].into_iter().all(|fact| info.is(fact))
        && ![IndirectBranch, Call, Return].into_iter().any(|fact| info.is(fact))
        && !target.is_shared_opcode(opcode)
        && info.operands().map(|operand| operand.is_register()).eq([false])
}

pub(super) fn listed_jump(subtarget: &Subtarget, to: Block) -> Option<Instruction> {
    let opcode = subtarget.jump_opcode().filter(|&it| is_plain_jump(subtarget.target, it))?;
    Some(build::described(subtarget, opcode, [Operand::Block(to)]))
}
