//! Which instructions with no meaning a pass has left alone.
//!
//! A witness may take those for arbitrary functions. It may not take any other so: the `OR` that a
//! pass made of a `COPY` is no arbitrary function, although both sides have an `OR` elsewhere.

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::names;
use crate::exec::program::{Program, Step};
use crate::exec::seeds::digest;
use crate::isa::branches;
use crate::meaning::{Kind, Name, Node, Operator};
use crate::mir::{Function, Inst, RegFlags};
use crate::targets::OpcodeTrait::{Commutable, MayLoad, MayStore, SideEffects};
use crate::targets::PhysReg;

/// For each side, those that the pass may have added, removed, rewritten or moved past an access.
pub fn touched(programs: [&Program; 2]) -> [FxHashSet<Inst>; 2] {
    let listed = programs.map(listed);
    let mut balances: FxHashMap<u64, i64> = FxHashMap::default();
    for (entries, sign) in listed.iter().zip([1, -1]) {
        entries.iter().for_each(|entry| *balances.entry(entry.key).or_default() += sign);
    }
    let [before, after] = listed
        .each_ref()
        .map(|it| it.iter().filter(|it| it.acts && !it.has_meaning).map(|it| it.key));
    let is_reordered = !before.eq(after);
    // A pass may move a negation through an operator, which no arbitrary function allows.
    let negations =
        programs.map(|it| (it.steps().flat_map(negations).count(), negated_results(it)));
    listed.each_ref().map(|entries| {
        let is_touched = |it: &&Entry| match (it.has_meaning, balances[&it.key]) {
            // Accesses that are merged share the operators of their address.
            (true, 1..) if it.acts => false,
            (true, 0) => it.hides_commuting || negations[0] != negations[1],
            (false, 0) => it.acts && is_reordered,
            _ => true,
        };
        entries.iter().filter(is_touched).map(|it| it.inst).collect()
    })
}

struct Entry {
    inst: Inst,
    /// The same for two instructions that differ only in their registers.
    key: u64,
    /// It touches memory or has side effects. With no meaning, its place among the others like it then matters.
    acts: bool,
    /// It has one, but may not run exactly, as some floating-point work.
    has_meaning: bool,
    /// LLVM may exchange its inputs, and its meaning does not say that the result stays.
    hides_commuting: bool,
}

fn listed(program: &Program) -> Vec<Entry> {
    let (function, target) = (program.function, program.function.target());
    let unmodelled: FxHashSet<Inst> = program.unmodelled.iter().copied().collect();
    let entries = program.steps().filter_map(|step| {
        let (inst, name) = (step.inst?, names(step).next()?);
        let has_meaning = !unmodelled.contains(&inst);
        // Two branches whose opposites are not known may each have become the other.
        let is_rigid = branches::inverted(target, &function[inst]).is_none();
        let destination = branches::destination(&function[inst]).filter(|_| is_rigid);
        let destination = destination.map(|block| function[block].written_number);
        let acts = [MayLoad, MayStore, SideEffects].into_iter().any(|it| function.is(inst, it));
        let key = match has_meaning {
            true => digest((name, Vec::from_iter(negations(step)), has_fixed_mode(step))),
            false => digest((name, destination, state_reads(function, inst))),
        };
        let hides_commuting =
            has_meaning && function.is(inst, Commutable) && step.nodes.iter().any(is_ordered);
        Some(Entry { inst, key, acts, has_meaning, hides_commuting })
    });
    entries.collect()
}

fn is_ordered(node: &Node) -> bool {
    matches!(&node.kind, Kind::Named(name) if name.commuting == 0 && &*name.text != Name::FEARED)
}

/// Each flip of a sign or another single bit, outside an access, by how many reads come before it.
fn negations(step: &Step) -> impl Iterator<Item = usize> {
    let mut reads = 0;
    step.nodes.iter().filter_map(move |node| {
        reads += usize::from(matches!(node.kind, Kind::Read(_)));
        let is_flip = node.bits == 1 && node.kind == Kind::Apply(Operator::Xor);
        (is_flip && step.accessed_bytes() == 0).then_some(reads)
    })
}

/// How many negations are of a result that may not be exact.
fn negated_results(program: &Program) -> usize {
    let function = program.function;
    let inexact = program.steps().filter(|it| names(it).next().is_some());
    let inexact = FxHashSet::from_iter(inexact.filter_map(|it| it.inst));
    let negating = program.steps().filter(|it| negations(it).next().is_some());
    let inputs = negating.filter_map(|it| it.inst).flat_map(|it| function[it].uses());
    let defs = inputs.filter_map(|it| function.only_def(it.reg.virt()?));
    defs.filter(|it| inexact.contains(it)).count()
}

/// A generic operation runs exactly, where the one that is selected for it follows the mode.
fn has_fixed_mode(step: &Step) -> bool {
    let floats = step.nodes.iter().filter(|it| matches!(it.kind, Kind::Apply(Operator::Float(_))));
    let mut modes = floats.filter_map(|it| it.inputs.last());
    modes.all(|it| matches!(step.nodes[it.index()].kind, Kind::Constant(_)))
}

/// How many fixed or tied registers it reads beside its explicit operands. A pass may add one only to keep that alive.
fn state_reads(function: &Function, inst: Inst) -> usize {
    let physical = |is_implicit: bool| {
        let operands = function[inst].regs().filter(move |it| it.is_implicit() == is_implicit);
        operands
            .filter(move |it| {
                !is_implicit || (it.is_use() && !it.flags.contains(RegFlags::RENAMABLE))
            })
            .filter_map(|it| it.reg.phys())
    };
    let is_apart =
        |&reg: &PhysReg| !physical(false).any(|it| function.target().regs_overlap(it, reg));
    let tied = function[inst].uses().filter(|it| it.is_implicit() && it.tied_to.is_some());
    physical(true).filter(is_apart).count() + tied.count()
}
