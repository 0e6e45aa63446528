//! What the hardware asks beyond the meanings.

use crate::isa::conditions::{Conditions, Site};
use crate::mir::{Inst, RegFlags, RegOperand};
use crate::targets::OpcodeTrait;

pub fn define(conditions: &mut Conditions) {
    conditions.add_alignment("* !V6_* !PS_v*", 8, |_| true);
    conditions.add(
        "*{t,f}new* C2_c*new{,i}{t,f} !J*",
        "reads a new predicate that the packet also writes further down.",
        |site| site.instruction.uses().any(|it| is_predicate_written_later(site, it)),
    );
    conditions.add(
        "V6_*",
        "gets another value of a vector than its `internal` flag says.",
        |site| site.instruction.uses().any(|it| is_misflagged_vector(site, it)),
    );
    conditions.add(
        "A2_tfrrcr A4_tfrpcp COPY",
        "sets up part of a hardware loop by itself.",
        |site| matches!(site.reg_name(0), "sa0" | "sa1" | "lc0" | "lc1" | "c1_0" | "c3_2"),
    );
    conditions.add(
        "* !BUNDLE",
        "reads a control register before its packet has written it.",
        |site| {
            let is_new =
                |it: &&RegOperand| it.is_implicit() && it.flags.contains(RegFlags::INTERNAL);
            let mut regs = site.instruction.uses().filter(is_new).filter_map(|it| it.reg.phys());
            regs.any(|it| {
                matches!(site.function.target().reg_name(it), "usr" | "cs" | "cs0" | "cs1" | "gp")
            })
        },
    );
    conditions.add(
        "J2_call{,r}{t,f}",
        "shares its packet with a jump, which a taken call cancels.",
        |site| site.function.bundle_is(site.function.bundle_head(site.inst), OpcodeTrait::Branch),
    );
    conditions.add("PS_fia", "counts from a register that is not the aligned base.", |site| {
        let base = site.instruction.reg(1).and_then(|it| site.function.only_def(it.reg.virt()?));
        base.is_some_and(|it| site.function[it].name(site.function.target()) != "PS_aligna")
    });
}

/// To the meanings a packet's members run in order, but `.new` waits for all of them.
fn is_predicate_written_later(&Site { function, inst, .. }: &Site, read: &RegOperand) -> bool {
    let mut later = function.bundle(inst).skip(1);
    read.reg.phys().is_some_and(|reg| function.target().reg_name(reg).starts_with('p'))
        && !read.is_implicit()
        && later.any(|it| function[it].defs().any(|def| def.reg == read.reg))
}

/// Only a `.new` store, or the reader of a `.cur` or `.tmp` result, gets what the packet writes.
/// No predicate is read so, the halves of a pair may differ, and to the meanings a later write comes too late.
fn is_misflagged_vector(&Site { function, inst, .. }: &Site, read: &RegOperand) -> bool {
    let target = function.target();
    let is_vector = |reg: &_| target.reg_name(*reg).starts_with(['v', 'w']) && !read.is_implicit();
    let is_internal = read.flags.contains(RegFlags::INTERNAL);
    let is_predicate = |reg| target.reg_name(reg).starts_with(['p', 'q']) && !read.is_implicit();
    let Some(reg) = read.reg.phys().filter(is_vector) else {
        return is_internal && read.reg.phys().is_some_and(is_predicate);
    };
    let has = |inst: Inst, word| function[inst].name(target).contains(word);
    let passes_on = |writer: Inst| {
        let mut written = function[writer].defs().filter_map(|def| def.reg.phys());
        writer != inst
            && has(writer, "V6_")
            && written.any(|it| target.regs_overlap(it, reg))
            && (has(inst, "_new") || has(writer, "_cur") || has(writer, "_tmp"))
    };
    function.bundle(function.bundle_head(inst)).any(passes_on) != is_internal
        || function.bundle(inst).any(passes_on)
        || (is_internal && target.reg_name(reg).starts_with('w'))
}
