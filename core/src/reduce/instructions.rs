//! Edits that take instructions away, and mend the registers that they defined.

use crate::analysis::slots::Slots;
use crate::mir::{Function, Inst, Operand, RegFlags, RegOperand, VReg};
use crate::text::standalone::define_as_arguments;

/// What becomes of the operands that read a register whose defs are all gone. Implicit ones just go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Orphans {
    /// Their instructions go too.
    Removed,
    /// The register is copied from a new live-in, so that it still has a value.
    Arguments,
    Undefined,
}

/// `None` if it would do nothing, or the same as with [`Orphans::Removed`].
pub fn remove(function: &mut Function, insts: &[Inst], orphans: Orphans) -> Option<()> {
    // Branches go with their edges.
    let is_free = |inst: &Inst| {
        let names_block = function[*inst].operands.iter().any(|operand| operand.block().is_some());
        function.contains(*inst) && (!names_block || function[*inst].is_phi())
    };
    let insts: Vec<Inst> = insts.iter().copied().filter(is_free).collect();
    let had_orphans = remove_all(function, &insts, orphans);
    (!insts.is_empty() && (had_orphans || orphans == Orphans::Removed)).then_some(())
}

/// Returns whether any operand was left without a def.
pub fn remove_all(function: &mut Function, insts: &[Inst], orphans: Orphans) -> bool {
    let mut doomed = insts.to_vec();
    let mut bereft: Vec<VReg> = Vec::new();
    let mut has_orphans = false;
    while !doomed.is_empty() {
        let earlier = bereft.len();
        for inst in std::mem::take(&mut doomed) {
            if function.contains(inst) {
                bereft.extend(function[inst].defs().filter_map(|def| def.reg.virt()));
                function.remove(inst);
            }
        }
        for &reg in &bereft[earlier..] {
            if !function.defs_of(reg).is_empty() {
                continue;
            }
            let users = function.users_and_debug_users(reg).to_vec();
            has_orphans |= !users.is_empty();
            if orphans == Orphans::Arguments && function.users(reg).next().is_some() {
                define_as_arguments(function, &[reg]);
                continue;
            }
            for user in users {
                let goes = function[user].is_debug() || orphans == Orphans::Removed;
                if mark_undefined(function, user, reg) && goes {
                    doomed.push(user);
                }
            }
        }
    }
    start_partial_defs_afresh(function, &bereft);
    has_orphans
}

/// Returns whether `user` still names the register.
fn mark_undefined(function: &mut Function, user: Inst, reg: VReg) -> bool {
    function.edit(user, |instruction| {
        let goes =
            |it: &RegOperand| it.reg == reg.into() && it.is_implicit() && it.tied_to.is_none();
        instruction.operands.retain(|operand| !operand.reg().is_some_and(goes));
        for operand in instruction.operands_of_mut(reg) {
            operand.flags = operand.flags.difference(RegFlags::KILLED) | RegFlags::UNDEF;
        }
        instruction.operands_of(reg).next().is_some()
    })
}

/// A partial def that has become the first must say that it keeps nothing.
fn start_partial_defs_afresh(function: &mut Function, regs: &[VReg]) {
    let reads =
        |inst: Inst, reg: VReg| function[inst].operands_of(reg).any(|it| it.is_def() && it.reads());
    let defs =
        regs.iter().flat_map(|&reg| function.defs_of(reg).iter().map(move |&def| (def, reg)));
    let mut first: Vec<(Inst, VReg)> = defs.filter(|&(def, reg)| reads(def, reg)).collect();
    if first.is_empty() {
        return;
    }
    let slots = Slots::compute(function);
    first.retain(|&(def, reg)| {
        function.defs_of(reg).iter().all(|&other| slots.of(other) >= slots.of(def))
    });
    for (def, reg) in first {
        function.edit(def, |instruction| {
            instruction
                .operands_of_mut(reg)
                .filter(|it| it.is_def())
                .for_each(|it| it.flags |= RegFlags::UNDEF);
        });
    }
}

/// `None` unless the operand is a virtual register as wide as the instruction's result.
pub fn bypass(function: &mut Function, inst: Inst, position: usize) -> Option<()> {
    function.contains(inst).then_some(())?;
    let (def, source) =
        (*function[inst].reg(0)?, *function[inst].operands.get(position).and_then(Operand::reg)?);
    let (old, new) = (def.reg.virt()?, source.reg.virt()?);
    let target = function.target();
    let bits = |reg: VReg| function[reg].class.map(|class| function.subtarget.class_bits(class));
    let fits = source.sub.is_part() || bits(old) == bits(new);
    (def.is_def() && source.is_use() && source.reads() && old != new && fits).then_some(())?;
    function.remove(inst);
    let mentions: Vec<Inst> = function.references(old).chain(function.references(new)).collect();
    for mention in mentions {
        function.edit(mention, |instruction| {
            for operand in instruction.operands_of_mut(old) {
                (operand.reg, operand.sub) = (new.into(), target.compose(source.sub, operand.sub));
            }
            instruction.operands_of_mut(new).for_each(|it| it.flags.remove(RegFlags::KILLED));
        });
    }
    Some(())
}
