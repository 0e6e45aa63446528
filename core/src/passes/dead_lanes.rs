//! `detect-dead-lanes`: finds lanes that are never read, or never defined, through chains of copies.
//!
//! An instruction that only moves lanes is a set of *flows*, one from each input to the result.
//! Used lanes spread backwards along flows and defined lanes forwards, until nothing changes.
//!
//! In LLVM: `DetectDeadLanes` and `DeadLaneDetector`.

use cranelift_entity::SecondaryMap;

use super::{Context, Form, Note, Pass};
use crate::mir::{Function, Inst, Instruction, Reg, RegFlags, RegOperand, VReg};
use crate::targets::{LaneMask, Opcode, SubIndex, Target};
use crate::text::print::{operand_text, register_name};

pub const PASS: Pass = Pass {
    name: "detect-dead-lanes",
    aliases: &[],
    summary: "Follows lanes through copies, and marks defs dead and uses undef where no defined lane is ever read.",
    needs: Form::Ssa,
    variants: &[],
    run,
};

fn run(function: &mut Function, context: &mut Context) -> Result<(), Note> {
    // A copy between unrelated classes counts as a real use, so marking one `undef` frees more lanes.
    while function.subtarget.tracks_lanes && mark(function, context, &Solution::find(function)) {}
    Ok(())
}

/// Where an input's lanes land in the result.
#[derive(Clone, Copy)]
enum Route {
    Straight,
    Into(SubIndex),
    /// The base of an `INSERT_SUBREG`.
    Around(SubIndex),
    OutOf(SubIndex),
}

struct Flow {
    input: RegOperand,
    result: VReg,
    route: Route,
}

fn moves_lanes(instruction: &Instruction) -> bool {
    matches!(
        instruction.opcode,
        Opcode::COPY
            | Opcode::PHI
            | Opcode::INSERT_SUBREG
            | Opcode::REG_SEQUENCE
            | Opcode::EXTRACT_SUBREG
    )
}

impl Flow {
    fn at(instruction: &Instruction, position: usize) -> Option<Self> {
        let input = *instruction.reg(position).filter(|input| input.is_use())?;
        let route = match instruction.opcode {
            Opcode::COPY | Opcode::PHI => Route::Straight,
            Opcode::REG_SEQUENCE => Route::Into(instruction.sub_index(position + 1)?),
            Opcode::INSERT_SUBREG if position == 1 => Route::Around(instruction.sub_index(3)?),
            Opcode::INSERT_SUBREG => Route::Into(instruction.sub_index(3)?),
            Opcode::EXTRACT_SUBREG => Route::OutOf(instruction.sub_index(2)?),
            _ => return None,
        };
        Some(Self { input, result: instruction.reg(0)?.reg.virt()?, route })
    }

    fn all_reading(instruction: &Instruction) -> impl Iterator<Item = Self> {
        (1..instruction.operands.len())
            .filter_map(|position| Self::at(instruction, position))
            .filter(|flow| flow.input.reads())
    }

    /// From used lanes of the result to those of the input operand.
    fn backward(&self, function: &Function, used: LaneMask) -> LaneMask {
        let target = function.target();
        let is_covered =
            function[self.result].class.is_some_and(|class| target.is_covered_by_parts(class));
        match self.route {
            Route::Straight => used,
            Route::Into(index) => target.lanes_inward(index, used),
            Route::Around(index) if is_covered => used & !target.index_lanes(index),
            // Bits that are in no lane pass through too.
            Route::Around(_) => function.lanes_of(self.result),
            Route::OutOf(index) => target.lanes_outward(index, used),
        }
    }

    /// From defined lanes of the input operand to those of the result.
    fn forward(&self, function: &Function, defined: LaneMask) -> LaneMask {
        let target = function.target();
        function.lanes_of(self.result)
            & match self.route {
                Route::Straight => defined,
                Route::Into(index) => {
                    target.lanes_outward(index, defined) & target.index_lanes(index)
                }
                Route::Around(index) => defined & !target.index_lanes(index),
                Route::OutOf(index) => target.lanes_inward(index, defined),
            }
    }

    /// Whether lane masks mean the same on both sides. They do not between unrelated classes.
    fn keeps_lanes(&self, function: &Function) -> bool {
        let (Some(from), Some(to)) = (
            self.input.reg.virt().and_then(|reg| function[reg].class),
            function[self.result].class,
        ) else {
            return false;
        };
        let (from_index, to_index) = match self.route {
            Route::Into(index) => (self.input.sub, index),
            Route::OutOf(index) => {
                (function.target().compose(index, self.input.sub), SubIndex::WHOLE)
            }
            Route::Straight | Route::Around(_) => (self.input.sub, SubIndex::WHOLE),
        };
        from == to || function.subtarget.joined_class((from, from_index), (to, to_index)).is_some()
    }
}

#[derive(Default)]
struct Solution {
    used: SecondaryMap<VReg, LaneMask>,
    defined: SecondaryMap<VReg, LaneMask>,
}

impl Solution {
    fn find(function: &Function) -> Self {
        let target = function.target();
        let mut solution = Self::default();
        for reg in function.vregs() {
            solution.defined[reg] = initially_defined(function, reg);
        }
        for instruction in function
            .all_insts()
            .map(|inst| &function[inst])
            .filter(|it| !it.is_debug() && it.opcode != Opcode::KILL)
        {
            for (position, operand) in instruction
                .regs_with_positions()
                .filter(|(_, operand)| operand.is_use() && operand.reads())
            {
                let Some(reg) = operand.reg.virt() else { continue };
                if !Flow::at(instruction, position).is_some_and(|flow| flow.keeps_lanes(function)) {
                    solution.used[reg] |= target.index_lanes(operand.sub) & function.lanes_of(reg);
                }
            }
        }
        let mut pending: Vec<VReg> = function.vregs().collect();
        while let Some(reg) = pending.pop() {
            solution.spread(function, target, reg, &mut pending);
        }
        solution
    }

    fn spread(&mut self, function: &Function, target: &Target, reg: VReg, pending: &mut Vec<VReg>) {
        let mut add = |lanes: &mut LaneMask, more: LaneMask, owner: VReg| {
            if !lanes.covers(more) {
                *lanes |= more;
                pending.push(owner);
            }
        };
        for flow in
            function.only_def(reg).into_iter().flat_map(|def| Flow::all_reading(&function[def]))
        {
            let Some(input) = flow.input.reg.virt() else { continue };
            let used =
                target.lanes_outward(flow.input.sub, flow.backward(function, self.used[reg]));
            add(&mut self.used[input], used & function.lanes_of(input), input);
        }
        let flows_through = |user| {
            let reads = function.operands_naming(user, reg).filter(|(_, input)| input.reads());
            reads.filter_map(move |(position, _)| Flow::at(&function[user], position))
        };
        for flow in function.users(reg).flat_map(flows_through) {
            let defined =
                flow.forward(function, target.lanes_inward(flow.input.sub, self.defined[reg]));
            add(&mut self.defined[flow.result], defined, flow.result);
        }
    }
}

/// The lanes that are defined whatever flows in from other virtual registers.
fn initially_defined(function: &Function, reg: VReg) -> LaneMask {
    let Some(instruction) = function.only_def(reg).map(|def| &function[def]) else {
        return LaneMask::ALL;
    };
    if instruction.opcode == Opcode::IMPLICIT_DEF
        || instruction.operands_of(reg).any(RegOperand::is_dead)
    {
        return LaneMask::NONE;
    }
    if !moves_lanes(instruction) || instruction.reg(0).is_none_or(|def| def.reg != reg.into()) {
        return function.lanes_of(reg);
    }
    let opaque = Flow::all_reading(instruction)
        .filter(|flow| flow.input.reg != Reg::None && !flow.keeps_lanes(function));
    opaque.fold(LaneMask::NONE, |lanes, flow| lanes | flow.forward(function, LaneMask::ALL))
}

/// Sets the flags. Returns whether another round could find more.
fn mark(function: &mut Function, context: &mut Context, solution: &Solution) -> bool {
    let mut may_find_more = false;
    let heads: Vec<Inst> = function.blocks().flat_map(|block| function.bundles(block)).collect();
    for inst in heads {
        for position in 0..function[inst].operands.len() {
            let Some(&operand) = function[inst].reg(position) else { continue };
            let Some(reg) = operand.reg.virt() else { continue };
            let flow = Flow::at(&function[inst], position);
            let useful = solution.used[reg]
                & solution.defined[reg]
                & function.target().index_lanes(operand.sub);
            let flag = if operand.is_def() && !operand.is_dead() && solution.used[reg].is_empty() {
                context.remark(inst, || {
                    format!(
                        "no lane of `{}` is ever read: marked it `dead`",
                        register_name(function, reg)
                    )
                });
                RegFlags::DEAD
            } else if !operand.reads() {
                continue;
            } else if useful.is_empty() {
                context.remark(inst, || {
                    format!(
                        "no lane of `{}` is both defined and needed: marked it `undef`",
                        operand_text(function, &operand)
                    )
                });
                RegFlags::UNDEF
            } else if let Some(flow) =
                flow.filter(|flow| flow.backward(function, solution.used[flow.result]).is_empty())
            {
                may_find_more |= !flow.keeps_lanes(function);
                context.remark(inst, || {
                    let (input, result) = (operand_text(function, &operand), register_name(function, flow.result));
                    format!("the lanes of `{result}` that come from `{input}` are never read: marked it `undef`")
                });
                RegFlags::UNDEF
            } else {
                continue;
            };
            function.set_operand(inst, position, operand.with(flag));
        }
    }
    may_find_more
}
