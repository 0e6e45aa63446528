//! `si-load-store-opt`: merges AMDGPU loads, or stores, that reach neighbouring words.
//!
//! Between two barriers, accesses are grouped by their base and sorted by their offset, and each
//! tries to merge with the next. [`motion`] says whether the two can be brought together.
//!
//! In LLVM: `SILoadStoreOptimizer`.

mod motion;
mod shared_addresses;

use rustc_hash::FxHashMap;

use self::motion::{Meeting, Strategy};
use super::{Context, Form, Note, Pass, Variant};
use crate::analysis::effects;
use crate::isa::merging::{Base, Candidate, LoadStoreMerger, Merged};
use crate::mir::{Block, Function, Inst, Position, RegFlags};
use crate::targets::OpcodeTrait;

pub const PASS: Pass = Pass {
    name: "si-load-store-opt",
    aliases: &[],
    summary: "Merges AMDGPU loads, or stores, of neighbouring words into wider ones.",
    needs: Form::Ssa,
    variants: &[IGNORES_PHYSREGS, STOPS_AT_PHYSREG_DEF],
    run,
};

const IGNORES_PHYSREGS: Variant = Variant {
    name: "merge-ignores-physregs",
    summary: "The defect of 2017: sinks the first access and its users to the second, even past a write of a physical register that they read.",
};

const STOPS_AT_PHYSREG_DEF: Variant = Variant {
    name: "merge-stops-at-physreg-def",
    summary: "The first patch: sinks likewise, but gives up at any write of a physical register.",
};

/// A candidate, and its place among those of its group in the block.
struct Member {
    candidate: Candidate,
    place: usize,
}

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    let Some(merger) = function.isa().load_store_merger() else { return Ok(()) };
    if function.ir.has_keyword("optnone") {
        return Ok(());
    }
    let strategy = match () {
        () if context.has_variant(&STOPS_AT_PHYSREG_DEF) => Strategy::SinkUntilPhysicalDef,
        () if context.has_variant(&IGNORES_PHYSREGS) => Strategy::SinkIgnoringPhysical,
        () => Strategy::HoistLoads,
    };
    for block in function.blocks().collect::<Vec<_>>() {
        shared_addresses::share(function, context, merger, block);
        for group in groups(function, merger, block) {
            merge_group(function, context, merger, strategy, group);
        }
    }
    Ok(())
}

/// The candidates with one base and no barrier between them.
fn groups(function: &Function, merger: &dyn LoadStoreMerger, block: Block) -> Vec<Vec<Member>> {
    let mut groups: Vec<Vec<Member>> = Vec::new();
    let mut open: FxHashMap<Base, usize> = FxHashMap::default();
    for (place, inst) in function.bundles(block).enumerate() {
        if effects::has_ordered_access(function, inst)
            || function.bundle_is(inst, OpcodeTrait::SideEffects)
        {
            open = FxHashMap::default();
        } else if let Some(candidate) = merger.candidate(function, inst)
            && let Some(base) = candidate.base.clone()
        {
            let group = *open.entry(base).or_insert(groups.len());
            groups.resize_with(groups.len().max(group + 1), Vec::new);
            groups[group].push(Member { candidate, place });
        }
    }
    groups
}

/// Each round can double the widths, so there are few.
fn merge_group(
    function: &mut Function,
    context: &mut Context,
    merger: &dyn LoadStoreMerger,
    strategy: Strategy,
    mut members: Vec<Member>,
) {
    members.sort_by_key(|member| member.candidate.rank);
    let mut refusals = Vec::new();
    let mut is_changed = true;
    while std::mem::take(&mut is_changed) {
        refusals.clear();
        let mut kept: Vec<Member> = Vec::new();
        let mut follows_final = false;
        for member in members {
            let Some(previous) = kept.last().filter(|_| !follows_final) else {
                follows_final = false;
                kept.push(member);
                continue;
            };
            let pair = if previous.place < member.place {
                [previous, &member]
            } else {
                [&member, previous]
            };
            match merge_pair(function, context, merger, strategy, pair) {
                Ok(wider) => {
                    is_changed |= wider.is_some();
                    follows_final = wider.is_none();
                    kept.pop();
                    kept.extend(wider);
                }
                Err(reason) => {
                    refusals.push((pair[1].candidate.inst, reason));
                    kept.push(member);
                }
            }
        }
        members = kept;
    }
    for (inst, reason) in refusals {
        context.remark(inst, || {
            format!("did not merge this with an earlier access from the same base: {reason}")
        });
    }
}

/// Returns the merged access, if it could be merged again.
fn merge_pair(
    function: &mut Function,
    context: &mut Context,
    merger: &dyn LoadStoreMerger,
    strategy: Strategy,
    pair: [&Member; 2],
) -> Result<Option<Member>, String> {
    let [first, second] = pair.map(|member| member.candidate.inst);
    merger.offsets_can_be_combined(function, [first, second])?;
    let meeting = motion::meet(function, strategy, first, second)?;
    let code = merger
        .merge_pair(function, [first, second])
        .ok_or("no wider instruction takes their registers")?;
    let (stays, moves) = if meeting.is_at_first { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
    context.remark(moves.candidate.inst, || {
        let way = if meeting.is_at_first { "up to an earlier" } else { "down to a later" };
        format!(
            "moved this {way} access, and merged the two into `{}`",
            code.access.name(function.target())
        )
    });
    for &follower in &meeting.followers {
        context.remark(follower, || {
            "sank this below a merged load, because it needs its result".into()
        });
    }
    let access = replace(function, [first, second], &meeting, code);
    Ok(merger.candidate(function, access).map(|candidate| Member { candidate, place: stays.place }))
}

fn replace(
    function: &mut Function,
    [first, second]: [Inst; 2],
    meeting: &Meeting,
    code: Merged,
) -> Inst {
    for &(inst, reg) in &meeting.early_kills {
        function.edit(inst, |inst| {
            inst.operands_of_mut(reg).for_each(|read| read.flags.remove(RegFlags::KILLED))
        });
    }
    let place = if meeting.is_at_first { first } else { second };
    let (position, model) = (Position::Before(place), function[first].clone());
    for instruction in code.before {
        function.insert(position, instruction.made_for(&model));
    }
    let access = function.insert(position, code.access.made_for(&model));
    for copy in code.after {
        function.insert(position, copy);
    }
    for &follower in &meeting.followers {
        function.move_to(follower, position);
    }
    function.remove(first);
    function.remove(second);
    access
}
