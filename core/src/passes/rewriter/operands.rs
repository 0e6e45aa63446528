//! Rewriting the operands of one instruction.

use smallvec::SmallVec;

use crate::analysis::editor::read_point;
use crate::analysis::intervals::Liveness;
use crate::mir::{Function, Inst, Operand, Reg, RegFlags, RegOperand, VReg};
use crate::targets::{Opcode, PhysReg};

/// Every interval must have been computed, since the registers' instructions change under it.
pub fn rewrite(function: &mut Function, liveness: &Liveness, inst: Inst) {
    let mut rewritten: SmallVec<[(usize, RegOperand); 4]> = SmallVec::new();
    let mut implicit: SmallVec<[RegOperand; 2]> = SmallVec::new();
    for (position, &operand) in function[inst].regs_with_positions() {
        let Some(reg) = operand.reg.virt() else { continue };
        let operand = match function[reg].assigned {
            Some(phys) if !function[inst].is_debug() => {
                in_register(function, liveness, inst, (reg, phys), operand, &mut implicit)
            }
            _ => debug_location(function, liveness, inst, reg, operand),
        };
        rewritten.push((position, operand));
    }
    if rewritten.is_empty() {
        return;
    }
    if function[inst].opcode == Opcode::DBG_PHI && rewritten[0].1.reg == Reg::None {
        return function.remove(inst);
    }
    implicit.sort_by_key(RegOperand::is_def);
    function.edit(inst, |instruction| {
        for (position, operand) in rewritten {
            instruction.operands[position] = operand.into();
        }
        for extra in implicit {
            let states = |known: &RegOperand| {
                known.reg == extra.reg && known.is_def() == extra.is_def() && !known.is_undef()
            };
            if !instruction.regs().any(states) {
                instruction.operands.push(Operand::Reg(extra));
            }
        }
    });
}

/// Where lanes are not tracked, a sub-register stands for the whole register, which `implicit` must say.
fn in_register(
    function: &Function,
    liveness: &Liveness,
    inst: Inst,
    (reg, phys): (VReg, PhysReg),
    operand: RegOperand,
    implicit: &mut SmallVec<[RegOperand; 2]>,
) -> RegOperand {
    let target = function.target();
    let mut flags = operand.flags;
    flags.set(RegFlags::RENAMABLE, !function.is_reserved(phys));
    let (interval, slot) = (liveness.interval(function, reg), liveness.slots.of(inst));
    if function.tracks_lanes_of(reg) {
        let lanes = target.index_lanes(operand.sub);
        if operand.is_use() && operand.reads() && !interval.has_live_lane_at(slot, lanes) {
            flags |= RegFlags::UNDEF;
        }
    } else if operand.sub.is_part() {
        let is_last_use =
            interval.main.segment_at(slot).is_some_and(|it| it.end <= slot.register());
        if operand.reads() && (operand.is_def() || is_last_use) {
            implicit.push(RegOperand::read(phys).with(RegFlags::IMPLICIT | RegFlags::KILLED));
        }
        if operand.is_def() {
            implicit
                .push(RegOperand::def(phys).with(RegFlags::IMPLICIT | (flags & RegFlags::DEAD)));
        }
    }
    if operand.is_def() {
        flags.remove(RegFlags::UNDEF | RegFlags::INTERNAL);
    }
    let part = target.sub_reg(phys, operand.sub).map_or(Reg::None, Reg::Phys);
    RegOperand { flags, tied_to: operand.tied_to, ..RegOperand::read(part) }
}

/// Outside the value's life, its register holds something else.
fn debug_location(
    function: &Function,
    liveness: &Liveness,
    inst: Inst,
    reg: VReg,
    operand: RegOperand,
) -> RegOperand {
    let holds_value = |_: &PhysReg| {
        let point = read_point(function, &liveness.slots, inst, 0);
        liveness.interval(function, reg).main.is_live_at(point)
    };
    let place = function[reg].assigned.filter(holds_value);
    let part = place.and_then(|phys| function.target().sub_reg(phys, operand.sub));
    RegOperand::read(part.map_or(Reg::None, Reg::Phys))
}
