//! Jumps and their delay slots.

use crate::isa::conditions::Quirk;
use crate::isa::meanings::Meanings;
use crate::mir::{AsmTraits, Block, Function, Inst, Operand};
use crate::targets::{Opcode, OpcodeTrait};

/// The arms of a jump are paired by the table that fits its successors.
pub fn jump_through_other_table(function: &Function) -> Option<Inst> {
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

/// A computed `goto` has only the addresses that are taken, so its edges cannot be split.
pub fn goto_without_address(function: &Function) -> Option<Inst> {
    let is_taken = |block: Block| function[block].taken_label().is_some();
    let ends = function.blocks().filter(|&block| {
        function[block].successors().any(is_taken) && !function[block].successors().all(is_taken)
    });
    ends.filter_map(|block| function.insts_backward(block).next())
        .find(|&it| function.is(it, OpcodeTrait::IndirectBranch))
}

/// To the meanings a block goes on at a successor, but the hardware goes on at the next block.
pub fn falling_astray(function: &Function) -> impl Iterator<Item = Inst> {
    function.blocks().filter_map(|block| {
        let last = function.bundles_backward(block).find(|&it| !function[it].has_no_slot())?;
        let mut plain = function[block].successors().filter(|&it| !function[it].is_landing_pad());
        let first = plain.next()?;
        let next = function.next_block(block);
        let is_astray = !function.bundle_is(last, OpcodeTrait::Barrier)
            && !function.isa().is_unconditional_branch(function.target(), &function[last])
            && plain.chain([first]).all(|it| Some(it) != next);
        is_astray.then_some(last)
    })
}

/// The lowering knows no way from inline asm to a landing pad.
pub fn unwinding_asm(function: &Function) -> Option<Inst> {
    function.all_insts().find(|&inst| {
        function[inst].is_inline_asm()
            && function[inst].asm_traits().contains(AsmTraits::MAY_UNWIND)
            && function[function.block_of(inst)]
                .successors()
                .any(|it| function[it].is_landing_pad())
    })
}

/// To the meanings a slot runs before its branch, but a call has written the link register by then.
pub fn unfit_for_delay_slot(function: &Function) -> Option<Inst> {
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

/// Whether some branch may skip a delay slot that does something.
pub fn has_annulled_slot(function: &Function) -> bool {
    let conditions = &Meanings::of(function.target()).conditions;
    let is_annulling = |&inst: &Inst| conditions.has(function[inst].opcode, Quirk::Annulling);
    function.all_insts().filter(is_annulling).any(|branch| {
        function.bundle(branch).skip(1).any(|slot| function[slot].regs().next().is_some())
    })
}

/// Whether only a fault can lead to some landing pad, as under `-fasync-exceptions`. No proof goes there.
pub fn has_asynchronous_pad(function: &Function) -> bool {
    let jumps_past = |&from: &Block| {
        let leaves =
            |inst| function.is(inst, OpcodeTrait::Call) || function.is(inst, OpcodeTrait::Return);
        !function.insts(from).any(leaves)
            && function.insts_backward(from).next().is_some_and(|it| {
                function.is(it, OpcodeTrait::Barrier)
                    && !function.is(it, OpcodeTrait::IndirectBranch)
            })
    };
    let mut pads = function.blocks().filter(|&it| function[it].is_landing_pad());
    pads.any(|pad| {
        !function[pad].predecessors().is_empty()
            && function[pad].predecessors().iter().all(jumps_past)
    })
}
