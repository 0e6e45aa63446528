//! The sentences of the coalescer's remarks.

use super::obstacle::{Conflict, Declined, Obstacle};
use super::pair::CopyOperands;
use crate::analysis::editor::Editor;
use crate::analysis::joining::Member;
use crate::mir::{Function, Inst, RegOperand};
use crate::targets::{LaneMask, Opcode};
use crate::text::print::{operand_text, register_name};

pub fn kept(
    editor: &Editor,
    copy: &CopyOperands,
    obstacle: Obstacle,
    declined: Option<Declined>,
) -> String {
    let function = editor.function();
    let text = |operand: &RegOperand| operand_text(function, operand);
    let (to, from) = (text(&copy.to), text(&copy.from));
    let reason = match obstacle {
        Obstacle::NoVirtualRegister => "neither side is a virtual register".into(),
        Obstacle::WithinOneRegister => {
            format!("`{to}` and `{from}` are different lanes of one register")
        }
        Obstacle::NoCommonClass => {
            format!("no register class lets `{to}` and `{from}` lie in one place")
        }
        Obstacle::Target(reason) => reason.into(),
        Obstacle::Physical(reg) if function.is_reserved(reg) => {
            format!(
                "the reserved `{}` cannot stand in at every def and use",
                register_name(function, reg)
            )
        }
        Obstacle::Physical(reg) => {
            format!("only the allocator may choose `{}`", register_name(function, reg))
        }
        Obstacle::ReservedInUse { virt, phys, slot } => format!(
            "`{}` has another value at {slot}, while `{}` is live",
            register_name(function, phys),
            register_name(function, virt)
        ),
        Obstacle::TooLarge(reg) => {
            format!("`{}` has too many values to try more joins", register_name(function, reg))
        }
        Obstacle::Conflict(Conflict { writer, victim, lanes, slot, is_assumed: true }) => format!(
            "{} would overwrite {} at {slot}, and without subranges a later block may read that",
            lanes_text(function, writer, lanes),
            lanes_text(function, victim, lanes)
        ),
        Obstacle::Conflict(Conflict { writer, victim, lanes, slot, .. }) => format!(
            "{} and {} are both live at {slot}, with different values",
            lanes_text(function, writer, lanes),
            lanes_text(function, victim, lanes)
        ),
    };
    let why_not_rematerialized = match declined {
        Some(Declined::OtherLanes(written)) => {
            format!("the latest def writes `{}`", text(&written))
        }
        Some(Declined::ChangedInput(input)) => {
            format!("its input `{}` may have changed", text(&input))
        }
        Some(Declined::DoesNotFit) => format!("its result does not fit `{to}` alone"),
        Some(Declined::NoCheapDef | Declined::DefIsCopy) | None => {
            return format!("kept this copy: {reason}");
        }
    };
    format!(
        "kept this copy: {reason}; `{from}` is not rematerialised, since {why_not_rematerialized}"
    )
}

/// Names the lanes of a joined register by one of its members.
fn lanes_text(function: &Function, member: Member, lanes: LaneMask) -> String {
    let (target, all) = (function.target(), function.lanes_of(member.reg));
    let own = target.lanes_inward(member.place, lanes) & all;
    let name = register_name(function, member.reg);
    let index = function[member.reg].class.and_then(|class| {
        let mut indexes = target.sub_indexes();
        indexes
            .find(|&index| target.index_lanes(index) == own && target.class_has_index(class, index))
    });
    match index {
        _ if own == all || own.is_empty() => format!("`{name}`"),
        Some(index) => format!("`{name}.{}`", target.sub_index_name(index)),
        None => format!("lanes {own:?} of `{name}`"),
    }
}

/// For `inst`, which goes away when `copy` is joined.
pub fn joined(editor: &Editor, copy: &CopyOperands, inst: Inst, members: [Member; 2]) -> String {
    let (function, [kept, absorbed]) = (editor.function(), members);
    let placed =
        |member: Member| operand_text(function, &RegOperand::read(kept.reg).part(member.place));
    let mut join =
        format!("joined `{}` into `{}`", register_name(function, absorbed.reg), placed(absorbed));
    if kept.place.is_part() {
        join +=
            &format!(", and widened `{}` to `{}`", register_name(function, kept.reg), placed(kept));
    }
    match function[inst].opcode {
        _ if inst == copy.inst => join,
        Opcode::IMPLICIT_DEF => format!("{join}, which has a def without this one"),
        _ => format!("{join}, which already has this value"),
    }
}
