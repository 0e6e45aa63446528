//! Whether two accesses of one block can be brought together.
//!
//! SSA form orders the virtual registers: a value is the same wherever it is read. A physical
//! register is not, so a read of `$m0` must stay between the same two writes of it.
//!
//! In LLVM: `canSwapInstructions`.

use rustc_hash::FxHashSet;

use crate::isa::aliasing;
use crate::mir::{Function, Inst, Reg, RegOperand};
use crate::targets::OpcodeTrait;
use crate::text::print::register_name;

/// The most instructions, and of those the most stores, that an access is moved past. They keep
/// the pass linear.
const DISTANCE_LIMIT: usize = 2000;
const STORE_LIMIT: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    /// The second load moves up, and the first store moves down. Nothing else has to move.
    HoistLoads,
    /// The first access moves down, with all that needs its result.
    SinkIgnoringPhysical,
    SinkUntilPhysicalDef,
}

#[derive(Default)]
pub struct Meeting {
    pub is_at_first: bool,
    /// The instructions between the two that must follow the merged access.
    pub followers: Vec<Inst>,
    /// Reads that will no longer be the last of their register.
    pub early_kills: Vec<(Inst, Reg)>,
}

/// An error says why not.
pub fn meet(
    function: &Function,
    strategy: Strategy,
    first: Inst,
    second: Inst,
) -> Result<Meeting, String> {
    let later = std::iter::successors(function.next(first), |&inst| function.next(inst));
    let between: Vec<Inst> =
        later.take_while(|&inst| inst != second).take(DISTANCE_LIMIT + 1).collect();
    if between.len() > DISTANCE_LIMIT {
        return Err(format!("they are more than {DISTANCE_LIMIT} instructions apart"));
    }
    if between.iter().filter(|&&inst| function.is(inst, OpcodeTrait::MayStore)).count()
        > STORE_LIMIT
    {
        return Err(format!("more than {STORE_LIMIT} stores lie between them"));
    }
    if strategy == Strategy::HoistLoads && function.is(first, OpcodeTrait::MayLoad) {
        between.iter().try_for_each(|&other| can_pass(function, strategy, second, other))?;
        return Ok(Meeting { is_at_first: true, ..Meeting::default() });
    }
    let mut meeting = Meeting::default();
    let (mut written, mut read) = (FxHashSet::default(), FxHashSet::default());
    let mut moving = Vec::new();
    for inst in [first].into_iter().chain(between) {
        let instruction = &function[inst];
        if strategy == Strategy::SinkUntilPhysicalDef
            && let Some(reg) = instruction.defs().find_map(|def| def.reg.phys())
        {
            return Err(format!("`{}` is written between them", register_name(function, reg)));
        }
        if inst == first || instruction.uses().any(|operand| written.contains(&operand.reg)) {
            written.extend(instruction.defs().map(|def| def.reg));
            read.extend(instruction.uses().map(|operand| operand.reg));
            moving.push(inst);
            continue;
        }
        moving.iter().try_for_each(|&moved| can_pass(function, strategy, moved, inst))?;
        let kills =
            instruction.uses().filter(|operand| operand.is_killed() && read.contains(&operand.reg));
        meeting.early_kills.extend(kills.map(|operand| (inst, operand.reg)));
    }
    meeting.followers = moving.split_off(1);
    meeting.followers.iter().try_for_each(|&moved| can_pass(function, strategy, moved, second))?;
    let kills = function[second].uses().filter(|operand| operand.is_killed());
    meeting.early_kills.extend(
        kills.filter(|_| !meeting.followers.is_empty()).map(|operand| (second, operand.reg)),
    );
    Ok(meeting)
}

fn can_pass(
    function: &Function,
    strategy: Strategy,
    moved: Inst,
    other: Inst,
) -> Result<(), String> {
    let target = function.target();
    let (moved, other) = (&function[moved], &function[other]);
    if aliasing::may_conflict(function, moved, other) {
        return Err(format!("`{}` between them may touch the same memory", other.name(target)));
    }
    let overlap = |a: &RegOperand, b: &RegOperand| match (a.reg, b.reg) {
        (Reg::Phys(a), Reg::Phys(b)) => {
            strategy != Strategy::SinkIgnoringPhysical && target.regs_overlap(a, b)
        }
        (a, b) => a == b && a != Reg::None,
    };
    let clashes =
        |a: &&RegOperand| moved.regs().any(|b| (a.is_def() || b.is_def()) && overlap(a, b));
    match other.regs().filter(|_| !other.is_debug()).find(clashes) {
        Some(operand) => Err(format!(
            "`{}` between them {} `{}`, which `{}` needs",
            other.name(target),
            if operand.is_def() { "writes" } else { "reads" },
            register_name(function, operand.reg),
            moved.name(target)
        )),
        None => Ok(()),
    }
}
