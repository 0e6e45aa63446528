//! To the meanings poison is undefined bits, which spread less far and cannot be frozen.

use crate::mir::{Function, Inst};
use crate::targets::Opcode;

/// To the meanings a freeze is a copy. Selection makes it one, but no generic pass may, unless its
/// input is never poison.
pub fn has_other_freezes(functions: [&Function; 2]) -> bool {
    let is_generic =
        |it: &Function| it.vregs().any(|reg| it[reg].class.is_none() && it.is_referenced(reg));
    let Some(freeze) = functions[0].target().opcode_named("G_FREEZE") else { return false };
    let tally = |function: &Function| {
        let register = |inst: Inst, position| function[inst].reg(position)?.reg.virt();
        let is_argument =
            |inst: Inst| function[inst].opcode == Opcode::COPY && register(inst, 1).is_none();
        let freezes = function.all_insts().filter(|&it| function[it].opcode == freeze);
        let source = |inst: Inst| function.only_def(register(inst, 1)?);
        let needed = freezes.filter(|&it| !source(it).is_some_and(is_argument));
        needed
            .filter(|&it| register(it, 0).is_some_and(|reg| function.users(reg).next().is_some()))
            .count()
    };
    tally(functions[0]) != tally(functions[1]) && is_generic(functions[1])
}

pub fn makes_logic_of_select(functions: [&Function; 2]) -> bool {
    let counts = |names: &[&str]| {
        let opcodes =
            Vec::from_iter(names.iter().filter_map(|it| functions[0].target().opcode_named(it)));
        functions.map(|function| {
            function.all_insts().filter(|&it| opcodes.contains(&function[it].opcode)).count()
        })
    };
    let (selects, logic) = (counts(&["G_SELECT"]), counts(&["G_AND", "G_OR"]));
    selects[1] < selects[0] && logic[1] > logic[0]
}
