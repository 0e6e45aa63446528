//! Which instructions with no meaning a pass has left alone.
//!
//! A witness may take those for arbitrary functions. It may not take any other so: the `OR` that a
//! pass made of a `COPY` is no arbitrary function, although both sides have an `OR` elsewhere.

use rustc_hash::{FxHashMap, FxHashSet};

use super::doubts::names;
use crate::exec::lower::Lowered;
use crate::exec::program::Program;
use crate::exec::run::Run;
use crate::exec::seeds::digest;
use crate::isa::branches;
use crate::mir::Inst;
use crate::targets::OpcodeTrait::{MayLoad, MayStore, SideEffects};

/// For each side, those that the pass may have added, removed, rewritten or moved past an access.
pub fn touched(programs: [&Program; 2]) -> [FxHashSet<Inst>; 2] {
    let listed = programs.map(listed);
    let mut balances: FxHashMap<u64, i64> = FxHashMap::default();
    for (entries, sign) in listed.iter().zip([1, -1]) {
        entries.iter().for_each(|entry| *balances.entry(entry.key).or_default() += sign);
    }
    let [before, after] =
        listed.each_ref().map(|it| it.iter().filter(|it| it.acts).map(|it| it.key));
    let is_reordered = !before.eq(after);
    listed.each_ref().map(|entries| {
        let is_touched = |it: &&Entry| balances[&it.key] != 0 || (it.acts && is_reordered);
        entries.iter().filter(is_touched).map(|it| it.inst).collect()
    })
}

/// Whether the runs may differ only because the target's frames are not known.
pub fn rests_on_assumed_frame(lowered: &Lowered, runs: &[Run; 2], has_other_frame: bool) -> bool {
    let damage = |side: usize| {
        let seen = runs[side].observations.iter().flat_map(|it| &it.inputs);
        seen.filter(|it| it.is_damaged).map(|it| (it.role, &it.threads))
    };
    lowered.storage.convention.is_assumed && (has_other_frame || !damage(0).eq(damage(1)))
}

struct Entry {
    inst: Inst,
    /// The same for two instructions that differ only in their registers.
    key: u64,
    /// Whether its place among the others like it matters.
    acts: bool,
}

fn listed(program: &Program) -> Vec<Entry> {
    let (function, target) = (program.function, program.function.target());
    let unmodelled: FxHashSet<Inst> = program.unmodelled.iter().copied().collect();
    let entries = program.steps().filter_map(|step| {
        let inst = step.inst.filter(|inst| unmodelled.contains(inst))?;
        let name = names(step).next()?;
        // Two branches whose opposites are not known may each have become the other.
        let is_rigid = branches::inverted(target, &function[inst]).is_none();
        let destination = branches::destination(&function[inst]).filter(|_| is_rigid);
        let destination = destination.map(|block| function[block].written_number);
        let acts = [MayLoad, MayStore, SideEffects].into_iter().any(|it| function.is(inst, it));
        Some(Entry { inst, key: digest((name, destination)), acts })
    });
    entries.collect()
}
