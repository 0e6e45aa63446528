//! Stating the liveness of the physical registers: live-in lists, and `killed` and `dead` flags.
//!
//! In LLVM: `addMBBLiveIns` and `LiveIntervals::addKillFlags`.

use smallvec::SmallVec;

use crate::analysis::intervals::Liveness;
use crate::analysis::physical::LiveUnits;
use crate::mir::{Block, Function, Inst, LiveIn, RegFlags, RegOperand};
use crate::targets::{LaneMask, Opcode, PhysReg};

pub fn add_live_ins(function: &mut Function, liveness: &Liveness) {
    for virt in function.vregs() {
        let Some(reg) = function[virt].assigned else { continue };
        for (lanes, range) in liveness.interval(function, virt).lane_ranges(LaneMask::ALL) {
            for segment in &range.segments {
                for block in liveness.slots.blocks_in(segment.start, segment.end) {
                    match function[block].live_ins.last_mut().filter(|last| last.reg == reg) {
                        Some(last) => last.lanes |= lanes,
                        None => function[block].live_ins.push(LiveIn { reg, lanes }),
                    }
                }
            }
        }
    }
    for block in function.blocks().collect::<Vec<_>>() {
        let live_ins = &mut function[block].live_ins;
        live_ins.sort();
        live_ins.dedup_by(|later, earlier| {
            if later.reg == earlier.reg {
                earlier.lanes |= later.lanes;
            }
            later.reg == earlier.reg
        });
    }
}

/// A register may hold two virtual ones, or a virtual one and its physical twin, so the flags
/// follow from the physical code alone. Of the input's own physical operands, flags are only taken away.
pub fn set_last_uses(function: &mut Function, block: Block, live: &mut LiveUnits) {
    let has_flags = |inst: Inst| {
        function[inst].opcode == Opcode::KILL || function[inst].uses().next().is_some()
    };
    if !function.insts(block).any(has_flags) {
        return;
    }
    live.clear();
    live.add_live_outs(function, block);
    for head in function.bundles_backward(block).collect::<Vec<_>>() {
        let bundle: SmallVec<[Inst; 2]> = function.bundle(head).collect();
        // Only a former copy can write a register that stays live with the same value.
        if function[head].opcode == Opcode::KILL {
            toggle(function, head, RegFlags::DEAD, |_, _, operand| {
                operand.is_dead() && operand.reg.phys().is_some_and(|reg| live.overlaps(reg))
            });
        }
        live.remove_written(function, head);
        for &inst in &bundle {
            toggle(function, inst, RegFlags::KILLED, |function, position, operand| {
                let Some(reg) = operand.reg.phys().filter(|_| operand.is_use()) else {
                    return false;
                };
                if operand.is_killed() {
                    return live.overlaps(reg);
                }
                bundle.len() == 1
                    && should_kill(function, inst, position, reg)
                    && !live.overlaps(reg)
            });
        }
        live.add_read(function, head);
    }
}

/// Whether this is the operand to carry the flag: the first rewritten read, unless another has it.
fn should_kill(function: &Function, inst: Inst, position: usize, reg: PhysReg) -> bool {
    let mut uses = function[inst].regs_with_positions().filter(|(_, operand)| operand.is_use());
    let kills_it = |(_, other): (usize, &RegOperand)| {
        other.is_killed()
            && other.reg.phys().is_some_and(|other| function.target().reg_contains(other, reg))
    };
    let is_rewritten_read = |(_, operand): &(usize, &RegOperand)| {
        operand.reg == reg.into() && operand.reads() && operand.flags.contains(RegFlags::RENAMABLE)
    };
    !uses.clone().any(kills_it)
        && uses.find(is_rewritten_read).is_some_and(|(first, _)| first == position)
}

fn toggle(
    function: &mut Function,
    inst: Inst,
    flag: RegFlags,
    is_wrong: impl Fn(&Function, usize, &RegOperand) -> bool,
) {
    let mut wrong = SmallVec::<[_; 4]>::new();
    for (position, operand) in function[inst].regs_with_positions() {
        if is_wrong(function, position, operand) {
            wrong.push((position, RegOperand { flags: operand.flags ^ flag, ..*operand }));
        }
    }
    wrong.iter().for_each(|&(position, operand)| function.set_operand(inst, position, operand));
}
