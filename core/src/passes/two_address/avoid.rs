//! Ways around the copy that a tie needs: tie another input, or use an opcode without the tie.
//!
//! In LLVM: `tryInstructionTransform`.

use super::flow::{Flow, kills};
use super::ties::Tie;
use crate::isa::three_address;
use crate::mir::{Function, Inst, Instruction, Position, Reg, RegFlags, RegOperand, VReg};
use crate::passes::Context;
use crate::text::print::register_name;

/// `inst` still computes the result afterwards, perhaps with new instructions before it.
pub fn improve(
    function: &mut Function,
    context: &mut Context,
    flow: &mut Flow,
    inst: Inst,
    tie: Tie,
) {
    let Tie { result, position, .. } = tie;
    if function.bundle(inst).nth(1).is_some() {
        return;
    }
    flow.look_ahead(function, result.reg);
    let is_commuted = tie_best_input(function, context, flow, inst, tie);
    let input = function[inst].reg(position).map_or(Reg::None, |input| input.reg);
    let lives_on = !flow.dies_at(function, inst, input, true);
    let moves = flow.source(input).zip(flow.destination(result.reg));
    let moves = moves.filter(|&(from, to)| !function.target().regs_overlap(from, to));
    if (lives_on || moves.is_some()) && convert(function, inst).is_some() {
        flow.untie(result.reg, input);
        context.remark(inst, || {
            let name = |reg: Reg| register_name(function, reg);
            let reason = match moves.filter(|_| !lives_on) {
                Some((from, to)) => format!(
                    "comes from `{}` and the result goes to `{}`",
                    name(from.into()),
                    name(to.into())
                ),
                None => "is not known to die here".into(),
            };
            format!(
                "this became a three-address instruction, which saves a copy: `{}` {reason}",
                name(input)
            )
        });
    } else if lives_on && !is_commuted {
        tie_loaded_input(function, context, flow, inst, tie);
    }
}

/// Exchanges the tied input with each other input that is better to overwrite.
fn tie_best_input(
    function: &mut Function,
    context: &mut Context,
    flow: &mut Flow,
    inst: Inst,
    tie: Tie,
) -> bool {
    let mut input = tie.input.reg;
    let mut input_dies = flow.dies_at(function, inst, input, true);
    let mut is_commuted = false;
    for position in 0..function[inst].operands.len() {
        let Some(other) = function[inst].reg(position).map(|other| other.reg) else { continue };
        let Some(commuted) =
            function.isa().commute_instruction(function, &function[inst], tie.position, position)
        else {
            continue;
        };
        let other_dies = flow.dies_at(function, inst, other, false);
        let reason = match other_dies && !input_dies {
            true => Some("it dies here"),
            false => advantage(function, flow, inst, tie.result.reg, [input, other]),
        };
        let Some(reason) = reason else { continue };
        context.remark(inst, || {
            let [input, other] = [input, other].map(|reg| register_name(function, reg));
            format!("commuted this to overwrite `{other}` and not `{input}`: {reason}")
        });
        function.edit(inst, |instruction| *instruction = commuted);
        if let Some(source) = flow.source(other) {
            flow.set_source(tie.result.reg, source.into());
        }
        (input, input_dies, is_commuted) = (other, other_dies, true);
    }
    is_commuted
}

/// Why the result is more likely to share a register with `other` than with `input`, if it is.
fn advantage(
    function: &Function,
    flow: &Flow,
    inst: Inst,
    result: Reg,
    [input, other]: [Reg; 2],
) -> Option<&'static str> {
    if !kills(&function[inst], other) {
        return None;
    }
    if let Some(destination) = flow.destination(result) {
        let fit = |reg| match flow.source(reg) {
            Some(source) if function.target().regs_overlap(source, destination) => 1,
            Some(_) => -1,
            None => 0,
        };
        if fit(other) != fit(input) {
            return (fit(other) > fit(input))
                .then_some("that suits the physical register which the result is copied to");
        }
    }
    let (input_touches, other_touches) = (flow.touches(input), flow.touches(other));
    if other_touches.is_read_since_def() {
        None
    } else if input_touches.is_read_since_def() {
        Some("nothing else in this block has read it")
    } else if is_copy_of(function, flow, other, result) {
        Some("it is a copy of this result from the last time around the loop")
    } else if is_copy_of(function, flow, input, result) {
        None
    } else if let Some(prefers) = function.isa().has_commute_preference(function, inst) {
        prefers.then_some("the target prefers this order")
    } else {
        let is_younger =
            input_touches.last_def.is_some() && other_touches.last_def > input_touches.last_def;
        is_younger.then_some("its life is the shorter one")
    }
}

/// Whether up to three copies in this block lead from `origin` to `reg`.
fn is_copy_of(function: &Function, flow: &Flow, reg: Reg, origin: Reg) -> bool {
    let source = |reg: &Reg| {
        let defs = function.defs_of(reg.virt()?).iter();
        let mut defs = defs.filter(|&&def| function.block_of(def) == flow.block);
        let def = *defs.next().filter(|_| defs.next().is_none())?;
        Some(function[def].as_copy()?.1.reg)
    };
    std::iter::successors(source(&reg), source).take(3).any(|reg| reg == origin)
}

fn convert(function: &mut Function, inst: Inst) -> Option<()> {
    let original = function[inst].clone();
    three_address::is_convertible(function.target(), &original).then_some(())?;
    let conversion = function.isa().convert_to_three_address(function, &original)?;
    let mut code = conversion.instructions;
    let last = code.pop()?;
    for instruction in code {
        function.insert(Position::Before(inst), instruction.made_for(&original));
    }
    if let Some(constant) = conversion.folded {
        retire_constant(function, constant, inst);
    }
    let Instruction { annotations, origin, .. } = original;
    function.edit(inst, |instruction| *instruction = Instruction { annotations, origin, ..last });
    Some(())
}

/// The move of a constant that only `reader` read, and now has as a literal, computes nothing any more.
fn retire_constant(function: &mut Function, constant: VReg, reader: Inst) {
    let is_only_read = function.users(constant).eq([reader])
        && function[reader].operands_of(constant).count() == 1;
    if let Some(def) = function.only_def(constant).filter(|_| is_only_read) {
        let dead = Instruction::implicit_def(RegOperand::def(constant).with(RegFlags::DEAD));
        function.edit(def, |instruction| *instruction = dead.made_for(instruction));
    }
}

/// Loading an input separately is cheaper than a copy, if the loaded register can be the tied one.
fn tie_loaded_input(
    function: &mut Function,
    context: &mut Context,
    flow: &mut Flow,
    inst: Inst,
    tie: Tie,
) -> Option<()> {
    let original = function[inst].clone();
    let class = function.isa().class_after_memory_unfold(&function.subtarget, &original)?;
    let loaded = function.add_vreg_of(class);
    let [load, operation] =
        function.isa().unfold_memory_operand(&function.subtarget, &original, loaded.into())?;
    let (position, _) =
        operation.regs_with_positions().find(|(_, read)| read.reg == loaded.into())?;
    let operation =
        function.isa().commute_instruction(function, &operation, tie.position, position)?;
    context.remark(inst, || {
        let input = register_name(function, tie.input.reg);
        format!("took the load out of this, to overwrite the loaded value and not `{input}`, which lives on")
    });
    let load = function.insert(Position::Before(inst), load);
    // The operation may read a register of the address after the load.
    function.edit(load, |load| {
        let is_read_later =
            |read: &&mut RegOperand| operation.operands_of(read.reg).next().is_some();
        load.regs_mut().filter(is_read_later).for_each(|read| read.flags.remove(RegFlags::KILLED));
    });
    function.edit(inst, |instruction| *instruction = operation);
    flow.untie(tie.result.reg, tie.input.reg);
    Some(())
}
