//! Which accesses of memory their memory operands set apart.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::colouring::shared_objects;
use super::terms::{Site, Trust};
use crate::analysis::effects;
use crate::isa::aliasing::{are_stated_apart, may_conflict};
use crate::isa::conditions::Quirk;
use crate::isa::meanings::Meanings;
use crate::mir::{Access, Function, IrObject, MemOperand, Pointer, StackSlot};
use crate::targets::OpcodeTrait::{Call, Return};

pub struct Aliasing<'a> {
    functions: [&'a Function; 2],
    has_tail_call: bool,
    /// For each stack object of *before*, the one of *after* that it is now.
    pub shared_objects: FxHashMap<StackSlot, StackSlot>,
    /// Objects that *before*'s memory operands tell apart are one in *after*.
    merges_objects: bool,
    pub is_big_endian: bool,
    /// Whether different TBAA tags are taken to be apart, and whether that has been asked for.
    pub trusts_tags: Cell<bool>,
    pub has_used_tags: Cell<bool>,
    /// A stretch of the proof has parts of two rounds of a loop, so `p` and `p + 4` may be any distance apart.
    pub spans_rounds: Cell<bool>,
}

impl<'a> Aliasing<'a> {
    pub fn new(functions: [&'a Function; 2], is_big_endian: bool) -> Self {
        let (trusts_tags, has_used_tags, spans_rounds) = Default::default();
        let is_tail_call = |it| [Call, Return].into_iter().all(|fact| functions[0].is(it, fact));
        let moved = shared_objects(functions);
        let merges_objects = FxHashSet::from_iter(moved.values()).len() < moved.len();
        let has_tail_call = functions[0].all_insts().any(is_tail_call);
        Self {
            functions,
            has_tail_call,
            merges_objects,
            is_big_endian,
            shared_objects: moved,
            trusts_tags,
            has_used_tags,
            spans_rounds,
        }
    }

    pub fn is_invariant(&self, (side, inst): Site) -> bool {
        let function = self.functions[side as usize];
        let memory = &function[inst].memory;
        !memory.iter().any(|it| self.may_be_passed_on(function, it))
            && ((!memory.is_empty() && memory.iter().all(is_constant))
                || effects::is_invariant_load(function, inst))
    }

    /// LLVM calls the slot of an argument constant even if a tail call puts its own there.
    fn may_be_passed_on(&self, function: &Function, memory: &MemOperand) -> bool {
        self.has_tail_call
            && matches!(memory.pointer, Pointer::Stack(it) if function.stack[it].is_fixed)
    }

    pub fn say_the_same(&self, sites: [Site; 2]) -> bool {
        let [first, second] = sites.map(|(side, inst)| &self.functions[side as usize][inst].memory);
        first == second
    }

    /// Whether a load of so many bytes cannot fault, wherever it is moved to. It may be wider than
    /// its memory operands say, if their alignment keeps it on one page.
    pub fn is_dereferenceable(&self, (side, inst): Site, bytes: u64) -> bool {
        let instruction = &self.functions[side as usize][inst];
        let stated: Option<u64> = instruction
            .memory
            .iter()
            .map(|it| it.bytes)
            .try_fold(0u64, |sum, it| Some(sum.saturating_add(it?)));
        let is_scalable =
            instruction.memory.iter().flat_map(|it| &it.value_type).any(|it| it.contains("vscale"));
        effects::is_dereferenceable(instruction)
            && (is_scalable
                || stated.is_none_or(|stated| bytes <= stated.max(self.alignment((side, inst)))))
    }

    /// Whether a mask may keep the instruction from the end of its operand.
    pub fn is_sparing(&self, (side, inst): Site) -> bool {
        let function = self.functions[side as usize];
        Meanings::of(function.target()).conditions.has(function[inst].opcode, Quirk::Sparing)
    }

    /// The least that the instruction's memory operands state, in bytes.
    pub fn alignment(&self, (side, inst): Site) -> u64 {
        self.functions[side as usize][inst]
            .memory
            .iter()
            .map(MemOperand::alignment)
            .min()
            .unwrap_or(1)
    }

    pub fn are_apart(&self, sites: [Site; 2], trust: Trust) -> bool {
        let function = self.functions[sites[0].0 as usize];
        let [first, second] = sites.map(|(side, inst)| &self.functions[side as usize][inst]);
        let operands = || first.memory.iter().chain(&second.memory);
        // The sides may number their stack objects differently.
        let is_comparable = sites[0].0 == sites[1].0
            || self.functions[0].stack.len() == self.functions[1].stack.len()
            || operands().all(|it| !matches!(it.pointer, Pointer::Stack(_)));
        if !is_comparable
            || self.merges_objects
            || [first, second]
                .iter()
                .all(|it| it.memory.iter().any(|it| self.may_be_passed_on(function, it)))
            || first.memory.is_empty()
            || second.memory.is_empty()
            || operands().any(|it| names_alias(function, it))
        {
            return false;
        }
        let all_pairs = |test: &dyn Fn(&MemOperand, &MemOperand) -> bool| {
            first.memory.iter().all(|one| second.memory.iter().all(|other| test(one, other)))
        };
        if all_pairs(&|one, other| are_other_objects(function, one, other))
            || (trust == Trust::Offsets
                && !self.spans_rounds.get()
                && sites[0] != sites[1]
                // A register's name means nothing on the other side.
                && match sites[0].0 == sites[1].0 {
                    true => !may_conflict(function, first, second),
                    false => are_stated_apart(function, first, second),
                })
        {
            return true;
        }
        let has_other_tags = self.trusts_tags.get() && all_pairs(&have_other_tags);
        self.has_used_tags.set(self.has_used_tags.get() || has_other_tags);
        has_other_tags
    }

    /// Whether LLVM's alias analysis, which knows more than the MIR shows, may have set them apart.
    pub fn may_be_apart(&self, sites: [Site; 2]) -> bool {
        let [first, second] = sites.map(|(side, inst)| &self.functions[side as usize][inst]);
        let is_set_apart = |it: &MemOperand| {
            it.metadata.iter().any(|it| it.starts_with("!noalias"))
                || self.functions[0].isa().is_constant_address_space(it.address_space)
        };
        // The IR has no pointer to these, nor to a single argument, unlike a structure passed by value.
        let is_unnamed = |it: &MemOperand| match it.pointer {
            Pointer::Pseudo(_) => true,
            Pointer::Stack(slot) => {
                let object = self.functions[sites[0].0 as usize].stack.get(slot);
                object.is_some_and(|object| object.is_fixed && object.size() == it.bytes)
            }
            _ => false,
        };
        let may_know = |one: &MemOperand, other: &MemOperand| {
            let are_named = matches!((&one.pointer, &other.pointer), (Pointer::Ir(a), Pointer::Ir(b)) if a != b);
            have_other_tags(one, other)
                || (matches!(one.pointer, Pointer::Ir(_)) && is_unnamed(other))
                || (matches!(other.pointer, Pointer::Ir(_)) && is_unnamed(one))
                || is_set_apart(one)
                || is_set_apart(other)
                // It follows selects, PHIs and indexes, and knows sizes. Only two arguments defeat it.
                || (are_named
                    && !matches!((&one.object, &other.object), (Some(IrObject::Argument(a)), Some(IrObject::Argument(b))) if a != b))
        };
        self.are_apart(sites, Trust::Objects)
            || (first.memory.iter()).any(|one| {
                second.memory.iter().any(|other| {
                    may_know(one, other)
                        || (one.pointer != other.pointer && self.are_apart(sites, Trust::Offsets))
                })
            })
    }
}

fn is_constant(memory: &MemOperand) -> bool {
    memory.access.contains(Access::INVARIANT) && !memory.access.contains(Access::STORE)
}

fn names_alias(function: &Function, memory: &MemOperand) -> bool {
    let Pointer::Ir(name) = &memory.pointer else { return false };
    name.strip_prefix('@').and_then(|name| function.global(name)).is_some_and(|it| it.is_alias)
}

fn have_other_tags(one: &MemOperand, other: &MemOperand) -> bool {
    let tags = [one, other].map(|it| it.metadata.iter().find(|item| item.starts_with("!tbaa ")));
    matches!(tags, [Some(first), Some(second)] if first != second)
}

/// Wherever in its object each of them is.
fn are_other_objects(function: &Function, one: &MemOperand, other: &MemOperand) -> bool {
    let are_other_objects = match (&one.pointer, &other.pointer) {
        (Pointer::Stack(first), Pointer::Stack(second)) => {
            first != second
                && !(function.stack[*first].is_fixed && function.stack[*second].is_fixed)
        }
        (Pointer::Stack(slot), Pointer::Ir(_)) | (Pointer::Ir(_), Pointer::Stack(slot)) => {
            function.stack[*slot].is_spill_slot()
        }
        (Pointer::Ir(first), Pointer::Ir(second)) => {
            first != second && first.starts_with('@') && second.starts_with('@')
        }
        _ => false,
    };
    are_other_objects
        || is_constant(one)
        || is_constant(other)
        || !function.isa().address_spaces_may_alias(one.address_space, other.address_space)
}
