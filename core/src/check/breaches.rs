//! Rules that a pass can break although every value that the meanings give stays the same.

use super::symbols::number;
use crate::exec::lower::{Lowered, saves_as_c_does};
use crate::exec::program::{EventKind, Program, Step};
use crate::mir::{Function, Inst, Instruction, MemOperand, Operand, Pointer};
use crate::targets::{Opcode, OpcodeTrait, PhysReg};

/// An instruction of *after* with the end of a sentence about it, or else a whole sentence.
pub type Breach = (Option<Inst>, &'static str);

pub fn find(lowered: &Lowered) -> Vec<Breach> {
    let functions = [0, 1].map(|side| lowered.programs[side].function);
    let tables = functions.map(|it| &it.jump_tables);
    let has_other_tables = tables.iter().all(|it| !it.kind.is_empty() && !it.tables.is_empty())
        && tables[0].kind != tables[1].kind;
    let whole = [
        (
            has_shrunk_object(functions),
            "A stack object is smaller or less aligned than before the pass.",
        ),
        (
            matches!(functions.map(Function::max_call_frame_size), [Some(old), Some(new)] if new < old)
                && lowered.storage.convention.call_area.is_some(),
            "The calls have less room for their arguments than before the pass.",
        ),
        (
            functions[1].is_frame_lowered() && !saves_as_c_does(functions[0]),
            "It is not known which registers this calling convention hands back.",
        ),
        (has_looser_constant(functions), "A constant is less aligned than before the pass."),
        (
            has_lost_memmove(functions),
            "A `G_MEMMOVE` became a `G_MEMCPY`, whose buffers may not overlap.",
        ),
        (has_other_tables, "The jump tables have another kind of entry than before the pass."),
        (
            has_other_freezes(functions),
            "A `G_FREEZE` that may matter was added, dropped or bypassed, and freezing has no model.",
        ),
    ];
    let mut breaches = Vec::from_iter(whole.into_iter().filter(|it| it.0).map(|it| (None, it.1)));
    let [old, new] = [0, 1].map(|side| misaligned(&lowered.programs[side]));
    let words = "needs more alignment than its memory operand states.";
    breaches.extend(new.last().filter(|_| new.len() > old.len()).map(|&inst| (Some(inst), words)));
    let mut add = |[old, new]: [Option<Inst>; 2], words| {
        breaches.extend(new.filter(|_| old.is_none()).map(|inst| (Some(inst), words)));
    };
    let blocks = functions.map(|it| it.isa().predication_blocks(it));
    add(blocks.each_ref().map(|it| it.misfit), "has another predicate than its block gives it.");
    if blocks.iter().any(|it| it.exist) {
        add(blocks.map(|it| it.stray), "has a predicate, and is in no block that gives it one.");
    }
    add(
        functions.map(jump_through_other_table),
        "jumps through a table that leads to other blocks than its own.",
    );
    add(
        functions.map(unfit_for_delay_slot),
        "is not alone in its delay slot, or names a register that the branch writes.",
    );
    breaches.extend(super::scratch::breach(lowered));
    breaches
}

/// For two instructions that are one event: the end of a sentence about *after*'s.
pub fn of_pair(lowered: &Lowered, insts: [Inst; 2], kind: EventKind) -> Option<&'static str> {
    let function = lowered.programs[0].function;
    let (target, [old, new]) =
        (function.target(), [0, 1].map(|side| &lowered.programs[side].function[insts[side]]));
    if function.isa().access_strength(target, old) & !function.isa().access_strength(target, new)
        != 0
    {
        return Some("is less atomic, or orders less, than before the pass.");
    }
    let popped = [0, 1].map(|side| {
        let function = lowered.programs[side].function;
        (kind == EventKind::Call && !function.is_frame_lowered())
            .then(|| lowered.storage.convention.popped_by_callee(function, insts[side]))
    });
    if matches!(popped, [Some(old), Some(new)] if old != new) {
        return Some("takes its callee to pop another number of bytes than before the pass.");
    }
    let link = |call: &Instruction| {
        let first = call.explicit_operands().first()?.reg().filter(|it| it.is_def())?;
        first.reg.phys().filter(|_| kind == EventKind::Call)
    };
    if link(old).zip(link(new)).is_some_and(|(old, new)| old != new) {
        return Some("leaves its return address in another register than before the pass.");
    }
    let keeps = |call: &Instruction, reg| call.reg_masks().all(|mask| mask.preserves(target, reg));
    let is_new = |&reg: &PhysReg| keeps(new, reg) && !keeps(old, reg);
    let is_tail_call = new.is(target, OpcodeTrait::Return);
    (!old.reg_masks().eq(new.reg_masks())
        && !is_tail_call
        && lowered.storage.named.iter().any(is_new))
    .then_some("takes its callee to keep a register that it did not before the pass.")
}

/// Whether a stack object that both sides have is smaller, or less aligned, in *after*.
fn has_shrunk_object(functions: [&Function; 2]) -> bool {
    let objects = |side: usize| {
        functions[side].stack.values().filter(|it| !it.is_fixed && !it.is_spill_slot())
    };
    let is_less =
        |new: Option<u64>, old: Option<u64>| new.zip(old).is_some_and(|(new, old)| new < old);
    objects(0).any(|old| {
        let new = objects(1).find(|new| number(functions, new) == number(functions, old));
        new.filter(|new| !new.is_dead).is_some_and(|new| {
            is_less(new.size(), old.size()) || is_less(new.alignment(), old.alignment())
        })
    })
}

fn has_looser_constant(functions: [&Function; 2]) -> bool {
    let [old, new] = functions.map(|function| {
        let pool = function.data.constant_pool.iter().flat_map(|pool| pool.values());
        let mut alignments = rustc_hash::FxHashMap::<&str, u64>::default();
        for (text, bytes) in pool.filter_map(|it| Some((&*it.text, it.alignment?))) {
            alignments.entry(text).and_modify(|least| *least = bytes.min(*least)).or_insert(bytes);
        }
        alignments
    });
    new.iter().any(|(text, bytes)| old.get(text).is_some_and(|old| bytes < old))
}

fn misaligned(program: &Program) -> Vec<Inst> {
    let function = program.function;
    let is_misaligned = |step: &Step, inst: Inst| {
        // Of merged accesses, the first is the best aligned.
        let of_program =
            function[inst].memory.iter().filter(|it| !matches!(it.pointer, Pointer::Pseudo(_)));
        let stated = of_program.map(MemOperand::alignment).max()?;
        let limit = function.isa().strict_alignment(&function.subtarget, &function[inst]);
        Some(stated < u64::from(limit.min(step.accessed_bytes())))
    };
    let steps = program.steps();
    steps
        .filter_map(|step| step.inst.filter(|&inst| is_misaligned(step, inst) == Some(true)))
        .collect()
}

/// To the meanings both read all before they write.
fn has_lost_memmove(functions: [&Function; 2]) -> bool {
    let counts = |prefix| {
        functions.map(|function| {
            let is_named = |&it: &Inst| function[it].name(function.target()).starts_with(prefix);
            let accesses = function.all_insts().filter(|&it| !function[it].memory.is_empty());
            accesses.filter(is_named).count()
        })
    };
    matches!(counts("G_MEMMOVE"), [old, new] if new < old)
        && matches!(counts("G_MEMCPY"), [old, new] if new > old)
}

/// To the meanings a freeze is a copy. Selection makes it one, but no generic pass may, unless its
/// input is never poison.
fn has_other_freezes(functions: [&Function; 2]) -> bool {
    let is_generic =
        |it: &Function| it.vregs().any(|reg| it[reg].class.is_none() && it.is_referenced(reg));
    let Some(freeze) = functions[0].target().opcode_named("G_FREEZE") else { return false };
    let tally = |function: &Function| {
        let register = |inst: Inst, position| function[inst].reg(position)?.reg.virt();
        let is_argument =
            |inst: Inst| function[inst].opcode == Opcode::COPY && register(inst, 1).is_none();
        let freezes = function.all_insts().filter(|&it| function[it].opcode == freeze);
        let source = |inst: Inst| function.only_def(register(inst, 1)?);
        let needed = freezes.filter(|&it| !source(it).is_some_and(is_argument));
        needed
            .filter(|&it| register(it, 0).is_some_and(|reg| function.users(reg).next().is_some()))
            .count()
    };
    tally(functions[0]) != tally(functions[1]) && is_generic(functions[1])
}

/// The arms of a jump are paired by the table that fits its successors.
fn jump_through_other_table(function: &Function) -> Option<Inst> {
    let tables = &function.jump_tables.tables;
    function.blocks().filter(|_| !tables.is_empty()).find_map(|block| {
        let jump = function
            .insts_backward(block)
            .next()
            .filter(|&it| function.is(it, OpcodeTrait::IndirectBranch))?;
        let operands = function.insts(block).flat_map(|it| &function[it].operands);
        let named = operands.filter_map(|it| {
            tables.iter().find(|table| *it.unflagged() == Operand::JumpTable(table.0))
        });
        let fits = named
            .map(|table| table.1.iter().all(|&to| function[to].predecessors().contains(&block)));
        (!fits.reduce(|one, other| one || other)?).then_some(jump)
    })
}

/// To the meanings a slot runs before its branch, but a call has written the link register by then.
fn unfit_for_delay_slot(function: &Function) -> Option<Inst> {
    let target = function.target();
    let mut branches = function.all_insts().filter(|&it| function.is(it, OpcodeTrait::DelaySlot));
    branches.find_map(|branch| {
        let members = function.bundle(function.bundle_head(branch));
        let mut slot = members.filter(|&it| {
            it != branch && function[it].opcode != Opcode::BUNDLE && !function[it].has_no_slot()
        });
        let link = function.subtarget.return_address().filter(|_| {
            function.is(branch, OpcodeTrait::Call) && !function.is(branch, OpcodeTrait::Return)
        });
        let names_link = |&inst: &Inst| {
            let mut regs = function[inst].regs().filter_map(|it| it.reg.phys());
            regs.any(|reg| link.is_some_and(|link| target.regs_overlap(reg, link)))
        };
        slot.next().filter(names_link).or(slot.next())
    })
}
