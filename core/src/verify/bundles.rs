//! Lints for bundles, whose insides LLVM's verifier hardly looks at.

use super::Report;
use crate::mir::{Function, Inst, Reg, RegFlags, RegOperand};
use crate::targets::Opcode;
use crate::text::print::operand_text;

pub fn check(function: &Function, report: &mut Report) {
    for head in function.blocks().flat_map(|block| function.bundles(block)) {
        if function.bundle(head).nth(1).is_none() {
            continue;
        }
        if function[head].opcode == Opcode::BUNDLE {
            header(function, head, report);
        }
        if function
            .bundle(head)
            .all(|inst| matches!(function[inst].opcode, Opcode::COPY | Opcode::BUNDLE))
        {
            overlapping_copies(function, head, report);
        }
    }
}

fn overlap(function: &Function, a: &RegOperand, b: &RegOperand) -> bool {
    let target = function.target();
    match (a.reg, b.reg) {
        (Reg::Phys(a), Reg::Phys(b)) => target.regs_overlap(a, b),
        (Reg::Virt(_), Reg::Virt(_)) => {
            a.reg == b.reg && target.index_lanes(a.sub).overlaps(target.index_lanes(b.sub))
        }
        _ => false,
    }
}

/// Passes that do not look inside a bundle trust its header to sum it up.
fn header(function: &Function, head: Inst, report: &mut Report) {
    let header = &function[head];
    let mut written: Vec<&RegOperand> = Vec::new();
    for inst in function.bundle(head).skip(1).filter(|&inst| !function[inst].is_debug()) {
        for read in function[inst].uses().filter(|read| read.reg != Reg::None && !read.is_undef()) {
            let name = operand_text(function, read);
            if read.flags.contains(RegFlags::INTERNAL) {
                if !written.iter().any(|def| overlap(function, def, read)) {
                    report.lint(inst, format!("`{name}` is `internal`, but nothing before it in the bundle writes it")).fix("remove `internal`");
                }
            } else if !header
                .uses()
                .any(|listed| !listed.is_undef() && overlap(function, listed, read))
            {
                report
                    .lint(inst, format!("this reads `{name}`, and the bundle's header does not"))
                    .fix(format!("give the header `implicit {name}`"));
            }
        }
        for def in function[inst].defs().filter(|def| def.reg != Reg::None) {
            if !header.defs().any(|listed| overlap(function, listed, def)) {
                let name = operand_text(function, def);
                report
                    .lint(inst, format!("this writes `{name}`, and the bundle's header does not"))
                    .fix(format!("give the header `implicit-def {name}`"));
            }
            written.push(def);
        }
    }
    for listed in
        header.defs().filter(|listed| !written.iter().any(|def| overlap(function, def, listed)))
    {
        report.lint(
            head,
            format!(
                "the header defines `{}`, and nothing in the bundle does",
                operand_text(function, listed)
            ),
        );
    }
}

fn overlapping_copies(function: &Function, head: Inst, report: &mut Report) {
    let copies: Vec<(Inst, &RegOperand)> = function
        .bundle(head)
        .filter_map(|inst| Some((inst, function[inst].as_copy()?.0)))
        .collect();
    for (position, &(inst, def)) in copies.iter().enumerate() {
        if let Some((_, earlier)) =
            copies[..position].iter().find(|(_, earlier)| overlap(function, earlier, def))
        {
            let (name, earlier) = (operand_text(function, def), operand_text(function, earlier));
            let message = format!(
                "`{name}` overlaps `{earlier}`, which this bundle writes too; once registers are assigned, the copies may have no safe order"
            );
            report.lint(inst, message).fix("cover the lanes with indexes that do not overlap");
        }
    }
}
