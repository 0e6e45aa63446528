//! Taking a bundle of copies apart. They read in parallel, so each must come before those that
//! overwrite its source.
//!
//! In LLVM: `expandCopyBundle`.

use crate::mir::{Function, Inst};
use crate::passes::{Context, Note};
use crate::targets::{PhysReg, Target};

pub fn sequence(
    function: &mut Function,
    context: &mut Context,
    mut copies: Vec<Inst>,
) -> Result<(), Note> {
    let (head, end) = (copies[0], function.after(copies[0]));
    let mut order = Vec::new();
    while !copies.is_empty() {
        let is_safe = |&copy: &Inst| reader_of(function, &copies, copy).is_none();
        let Some(safe) = copies.iter().position(is_safe) else {
            return Err(cycle(function, &copies));
        };
        order.push(copies.remove(safe));
    }
    if !order.is_sorted() {
        context.remark(head, || "reordered the copies of this bundle, so that none overwrites the source of a later one".into());
    }
    order.into_iter().for_each(|copy| function.move_to(copy, end));
    Ok(())
}

/// Another of `copies` whose source `copy` overwrites.
fn reader_of(function: &Function, copies: &[Inst], copy: Inst) -> Option<Inst> {
    let (to, _) = sides(function, copy).filter(|(to, from)| to != from)?;
    let is_overwritten = |(_, source)| function.target().regs_overlap(to, source);
    copies
        .iter()
        .copied()
        .find(|&other| other != copy && sides(function, other).is_some_and(is_overwritten))
}

fn sides(function: &Function, copy: Inst) -> Option<(PhysReg, PhysReg)> {
    let (to, from) = function[copy].as_copy()?;
    to.reg.phys().zip(from.reg.phys())
}

/// Each of `copies` overwrites the source of another, so following them leads round.
fn cycle(function: &Function, copies: &[Inst]) -> Note {
    let target = function.target();
    let next = |&copy: &Inst| reader_of(function, copies, copy);
    let walk = std::iter::successors(Some(copies[0]), next);
    let mut ring: Vec<Inst> = walk.skip(copies.len()).take(copies.len()).collect();
    ring.truncate(
        ring.iter().skip(1).position(|&copy| copy == ring[0]).map_or(ring.len(), |at| at + 1),
    );
    let steps: Vec<(PhysReg, PhysReg)> =
        ring.iter().filter_map(|&copy| sides(function, copy)).collect();
    let mut message = String::from(
        "cycle in copy bundle: each of these copies overwrites the source of the next",
    );
    for (number, &(to, from)) in steps.iter().enumerate() {
        let (_, lost) = steps[(number + 1) % steps.len()];
        let is_last = number + 1 == steps.len();
        message += &format!(
            "\n{} {} = COPY {}\n{} overwrites {}",
            if number == 0 { "+->" } else { "|  " },
            short_name(target, to),
            short_name(target, from),
            if is_last { "+------" } else { "|      " },
            shared_part(target, to, lost),
        );
    }
    Note { inst: Some(copies[0]), message }
}

/// `$vgpr1..vgpr16` for a long tuple.
fn short_name(target: &Target, reg: PhysReg) -> String {
    let name = target.reg_name(reg);
    match name.split('_').collect::<Vec<_>>()[..] {
        [first, _, .., _, last] => format!("${first}..{last}"),
        _ => format!("${name}"),
    }
}

/// The largest register that lies in both.
fn shared_part(target: &Target, a: PhysReg, b: PhysReg) -> String {
    let parts = target.sub_regs(a).map(|(_, part)| part).chain([a]);
    let shared = parts.filter(|&part| target.reg_contains(b, part));
    short_name(target, shared.max_by_key(|&part| target.units(part).len()).unwrap_or(b))
}
