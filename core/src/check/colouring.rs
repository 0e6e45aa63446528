//! Stack objects of *before* that share one object of *after*, as those may whose lifetimes never meet.

use cranelift_entity::{EntityRef, SecondaryMap};
use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::symbols::number;
use crate::analysis::cfg;
use crate::mir::{Block, Function, Inst, Instruction, Operand, StackObject, StackSlot};
use crate::targets::{Opcode, OpcodeTrait};

/// For each object of *before*, the object of *after* that it is now. Empty unless every move is sound.
pub fn shared_objects([before, after]: [&Function; 2]) -> FxHashMap<StackSlot, StackSlot> {
    let has_markers = before.all_insts().any(|inst| is_marker(&before[inst]));
    let Some(moved) = has_markers.then(|| renaming([before, after])).flatten() else {
        return FxHashMap::default();
    };
    let meetings = Lifetimes::of(before).meetings();
    let is_sound = |(&slot, &to): (&StackSlot, &StackSlot)| {
        let (old, new) = (&before.stack[slot], &after.stack[to]);
        let meets = |other: usize| moved.get(&StackSlot::new(other)) == Some(&to);
        old.is_scalable() == new.is_scalable()
            && old.size() <= new.size()
            && old.alignment() <= new.alignment()
            && !meetings[slot.index()].ones().any(meets)
    };
    let is_plain = |it: &StackObject| !it.is_fixed && it.size().is_some_and(|size| size > 0);
    let (plain, others): (FxHashMap<_, _>, FxHashMap<_, _>) = (moved.iter())
        .partition(|(from, to)| is_plain(&before.stack[**from]) && is_plain(&after.stack[**to]));
    // One that stays behind would share the address of its namesake with those that moved there.
    let is_left_alone = |slot: &StackSlot| {
        let own = (before.stack[*slot].is_fixed, number([before, after], &before.stack[*slot]));
        plain.values().all(|to| (false, number([before, after], &after.stack[*to])) != own)
    };
    let are_sound = plain.iter().all(is_sound) && others.keys().all(is_left_alone);
    if are_sound { plain } else { FxHashMap::default() }
}

/// Whether the stack object with this index may be live after the instruction.
pub fn is_live_at(function: &Function, object: usize, inst: Inst) -> bool {
    let mut is_live = true;
    Lifetimes::of(function).follow(|instruction, live| {
        is_live &= live[object] || !std::ptr::eq(instruction, &function[inst]);
    });
    is_live
}

fn is_marker(instruction: &Instruction) -> bool {
    matches!(instruction.opcode, Opcode::LIFETIME_START | Opcode::LIFETIME_END)
}

fn objects_of(instruction: &Instruction) -> impl Iterator<Item = StackSlot> {
    let operands = instruction.operands.iter().filter(|_| !instruction.is_debug());
    operands
        .filter_map(|it| if let Operand::Stack(slot) = it.unflagged() { Some(*slot) } else { None })
}

/// Absent unless the sides name their objects in the same pattern.
fn renaming(functions: [&Function; 2]) -> Option<FxHashMap<StackSlot, StackSlot>> {
    let [old, new] = functions.map(|function| {
        let instructions = function.all_insts().map(|inst| &function[inst]);
        Vec::from_iter(instructions.filter(|it| !is_marker(it)).flat_map(objects_of))
    });
    let renaming: FxHashMap<_, _> = old.iter().copied().zip(new.iter().copied()).collect();
    let is_function = old.iter().zip(&new).all(|(from, to)| renaming[from] == *to);
    (is_function && old.len() == new.len()).then_some(renaming)
}

/// An object is live from its `LIFETIME_START` to its `LIFETIME_END`, and always if it has none.
struct Lifetimes<'a> {
    function: &'a Function,
    starts: Vec<u32>,
    /// Nothing can reach these before an instruction has named them, so they start only there.
    start_at_use: FixedBitSet,
}

impl<'a> Lifetimes<'a> {
    fn of(function: &'a Function) -> Self {
        let mut starts = vec![0; function.stack.len()];
        for instruction in function.all_insts().map(|inst| &function[inst]) {
            let started =
                objects_of(instruction).filter(|_| instruction.opcode == Opcode::LIFETIME_START);
            started.for_each(|slot| starts[slot.index()] += 1);
        }
        let mut start_at_use = FixedBitSet::with_capacity(starts.len());
        let lifetimes = Self { function, start_at_use: start_at_use.clone(), starts };
        start_at_use.extend((0..lifetimes.starts.len()).filter(|&it| lifetimes.starts[it] == 1));
        lifetimes.follow(|instruction, live| {
            let outside =
                objects_of(instruction).filter(|it| !is_marker(instruction) && !live[it.index()]);
            outside.for_each(|slot| start_at_use.remove(slot.index()));
        });
        Self { start_at_use, ..lifetimes }
    }

    /// For each object, the others that may be live while it is.
    fn meetings(&self) -> Vec<FixedBitSet> {
        let count = self.starts.len();
        let mut meetings = vec![FixedBitSet::with_capacity(count); count];
        self.follow(|instruction, live| {
            for slot in objects_of(instruction)
                .map(StackSlot::index)
                .filter(|&it| live[it] || !is_marker(instruction))
            {
                for other in live.ones().filter(|&other| other != slot) {
                    meetings[slot].insert(other);
                    meetings[other].insert(slot);
                }
            }
        });
        meetings
    }

    /// Visits each instruction with the objects that may be live after it.
    fn follow(&self, mut visit: impl FnMut(&Instruction, &FixedBitSet)) {
        let (function, order) = (self.function, cfg::post_order(self.function));
        let mut unmarked = FixedBitSet::with_capacity(self.starts.len());
        unmarked.extend((0..self.starts.len()).filter(|&it| self.starts[it] == 0));
        let mut leaving: SecondaryMap<Block, FixedBitSet> = SecondaryMap::new();
        let mut unwinding = leaving.clone();
        let mut is_settled = false;
        loop {
            let mut has_grown = false;
            for &block in order.iter().rev() {
                let mut live = unmarked.clone();
                for &from in function[block].predecessors() {
                    live.union_with(&leaving[from]);
                    if function[block].is_landing_pad() {
                        live.union_with(&unwinding[from]);
                    }
                }
                for instruction in function.insts(block).map(|inst| &function[inst]) {
                    self.pass(instruction, &mut live);
                    if instruction.is(function.target(), OpcodeTrait::Call)
                        && !live.is_subset(&unwinding[block])
                    {
                        unwinding[block].union_with(&live);
                        has_grown = true;
                    }
                    if is_settled {
                        visit(instruction, &live);
                    }
                }
                has_grown |= leaving[block] != live;
                leaving[block] = live;
            }
            if std::mem::replace(&mut is_settled, !has_grown) {
                return;
            }
        }
    }

    fn pass(&self, instruction: &Instruction, live: &mut FixedBitSet) {
        for slot in objects_of(instruction).map(StackSlot::index).filter(|&it| self.starts[it] > 0)
        {
            match instruction.opcode {
                Opcode::LIFETIME_END => live.remove(slot),
                opcode if (opcode == Opcode::LIFETIME_START) != self.start_at_use[slot] => {
                    live.insert(slot)
                }
                _ => {}
            }
        }
    }
}
