//! Plants the kind of mistake that a register pass makes. Some of them change nothing.

use fastrand::Rng;

use crate::mir::{Function, Inst, Position, Reg, RegFlags, RegOperand};
use crate::targets::{Opcode, OpcodeTrait};

/// Returns what it did, or nothing if the instruction that it drew does not lend itself to the fault.
pub fn plant(function: &mut Function, random: &mut Rng) -> Option<&'static str> {
    let inst = random.choice(function.all_insts().collect::<Vec<_>>())?;
    let (position, &operand) =
        random.choice(function[inst].regs_with_positions().collect::<Vec<_>>())?;
    let (fault, changed) = match random.usize(0..6) {
        0 => {
            (function[inst].opcode == Opcode::COPY).then(|| function.remove(inst))?;
            return Some("a dropped copy");
        }
        1 => {
            let later = function
                .next(inst)
                .filter(|&later| is_movable(function, inst) && is_movable(function, later))?;
            function.move_to(later, Position::Before(inst));
            return Some("two instructions exchanged");
        }
        2 => (
            "an `undef` too many",
            (operand.is_use() || operand.sub.is_part()).then(|| operand.with(RegFlags::UNDEF))?,
        ),
        3 => ("another lane", other_lane(function, operand, random)?),
        _ => ("another register", other_register(function, operand, random)?),
    };
    function.edit(inst, |instruction| instruction.operands[position] = changed.into());
    Some(fault)
}

fn is_movable(function: &Function, inst: Inst) -> bool {
    let is_alone = function.bundle_head(inst) == inst && function.bundle(inst).count() == 1;
    is_alone && !function[inst].is_phi() && !function.is(inst, OpcodeTrait::Terminator)
}

/// Taken from the function's own operands, so that it stays within the program's dialect.
fn operands(function: &Function) -> impl Iterator<Item = &RegOperand> {
    function.all_insts().flat_map(|inst| function[inst].regs())
}

fn other_lane(function: &Function, operand: RegOperand, random: &mut Rng) -> Option<RegOperand> {
    let (target, class) = (function.target(), function[operand.reg.virt()?].class?);
    let size = |index| function.subtarget.index_bits(index).1;
    let indexes = operands(function)
        .map(|other| other.sub)
        .filter(|&index| index.is_part() && index != operand.sub);
    let alike = indexes.filter(|&index| {
        operand.sub.is_part()
            && size(index) == size(operand.sub)
            && target.class_has_index(class, index)
    });
    Some(operand.part(random.choice(alike.collect::<Vec<_>>())?))
}

fn other_register(
    function: &Function,
    operand: RegOperand,
    random: &mut Rng,
) -> Option<RegOperand> {
    let target = function.target();
    let is_alike = |other: &Reg| match (operand.reg, *other) {
        (Reg::Virt(a), Reg::Virt(b)) => function[a].class == function[b].class,
        (Reg::Phys(a), Reg::Phys(b)) => {
            let is_ordinary =
                |reg| !function.is_reserved(reg) && target.is_in_allocatable_class(reg);
            is_ordinary(a)
                && is_ordinary(b)
                && target.sub_regs(a).map(|part| part.0).eq(target.sub_regs(b).map(|part| part.0))
        }
        _ => false,
    };
    let others = operands(function)
        .map(|other| other.reg)
        .filter(|other| *other != operand.reg)
        .filter(is_alike);
    Some(RegOperand { reg: random.choice(others.collect::<Vec<_>>())?, ..operand })
}
