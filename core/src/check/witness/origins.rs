//! Values that are only stand-ins until some pass gives them their real form. A difference that
//! starts at one shows nothing.

use rustc_hash::FxHashSet;

use super::changes::computation;
use super::{Origin, Trail, What, Witness};
use crate::check::placement::lowers_frame;
use crate::exec::lower::Lowered;
use crate::exec::program::{Cause, Role, Step};
use crate::isa::conditions::Quirk;
use crate::isa::meanings::Meanings;
use crate::meaning::{Kind, ReturnAddress, Span, Symbol};
use crate::mir::{Function, Inst, Operand, Reg, RegOperand, VReg};
use crate::targets::{Opcode, PhysReg};

pub fn is_provisional(lowered: &Lowered, witness: &Witness, trail: &Trail) -> bool {
    let [before, after] = [0, 1].map(|side| lowered.programs[side].function);
    let made = |side: usize| {
        Some(witness.recordings[side].step(&lowered.programs[side], trail.made(side)?))
    };
    let entry =
        |side: usize| if let Origin::Entry(bit) = trail.origins[side] { Some(bit) } else { None };
    let root = entry(0).and_then(|bit| lowered.storage.file.root_at(bit)).map(|it| it.0);
    root.is_some_and(|reg| before.isa().is_placeholder_register(before.target(), reg))
        || made(1).is_some_and(|step| converts_spill(after, step))
        || (made(1).is_some() && reads_undefined(lowered, witness, trail))
        // A pass that numbers the blocks afresh moves them, in a run.
        || (0..2).all(|side| made(side).is_some_and(names_block))
        || (lowers_frame(lowered) && !is_handed_back(witness) && {
            // The prologue sets the frame pointer, and stores the return address where the ABI says.
            let is_link = |bit| matches!(lowered.storage.convention.return_address, ReturnAddress::Register(reg) if holds(lowered, reg, bit));
            entry(0).is_some_and(|bit| !is_live_in(lowered, before, bit)) || entry(1).is_some_and(is_link)
        })
}

/// Selection inserts a value into an `IMPLICIT_DEF` also where it counts on the zeros that the
/// hardware puts above that value.
pub fn is_selected_blank(lowered: &Lowered, trail: &Trail) -> bool {
    let [before, after] = [0, 1].map(|side| lowered.programs[side].function);
    let is_into_blank = |inst: Inst| {
        let base = after[inst].reg(1).and_then(|it| after.only_def(it.reg.virt()?));
        after[inst].opcode == Opcode::INSERT_SUBREG
            && base.is_some_and(|it| after[it].opcode == Opcode::IMPLICIT_DEF)
    };
    trail.readers.last().is_some_and(|it| it.values[1].0.unknown != 0)
        && before.all_insts().any(|it| before.target().is_generic_opcode(before[it].opcode))
        && after.all_insts().any(is_into_blank)
}

/// On PowerPC, an `INSERT_SUBREG` into an `IMPLICIT_DEF` brings the top half along. Its expansion need not.
pub fn is_above_insertion(lowered: &Lowered, witness: &Witness, trail: &Trail) -> bool {
    let [before, after] = [0, 1].map(|side| &lowered.programs[side]);
    let inserts = |&at: &usize| {
        let inst = witness.recordings[0].step(before, at).inst;
        inst.is_some_and(|it| before.function[it].opcode == Opcode::INSERT_SUBREG)
    };
    let Origin::Undefined(Cause::NotKept(blank)) = trail.origins[1] else { return false };
    lowered.storage.convention.copies_whole_register
        && after.function[blank].opcode == Opcode::IMPLICIT_DEF
        && trail.is_implied
        && trail.moves[0].iter().any(inserts)
}

/// Arithmetic that does not list the floating-point mode may cross a write of it.
pub fn is_unlisted_mode(lowered: &Lowered, witness: &Witness, trail: &Trail) -> bool {
    let before = &lowered.programs[0];
    trail.readers.iter().any(|reader| {
        let step = witness.recordings[0].step(before, reader.at[0]);
        let is_unlisted = |reg: PhysReg| {
            reader.bits[0].is_some_and(|bit| holds(lowered, reg, bit))
                && step.inst.is_some_and(|it| before.function[it].operands_of(reg).next().is_none())
        };
        step.event.is_none()
            && lowered.storage.convention.float_mode.iter().any(|it| is_unlisted(it.0))
    })
}

/// Whether *after* gives a value to a placeholder that is live at entry, or to a virtual register
/// that had no def, as the base of position-independent code has none.
pub fn fills_placeholder(lowered: &Lowered) -> bool {
    let [before, after] = [0, 1].map(|side| lowered.programs[side].function);
    let defs = |function: &Function, reg: PhysReg| {
        function
            .all_insts()
            .flat_map(|it| function[it].defs())
            .filter(|it| it.reg == reg.into())
            .count()
    };
    let live_ins = before.entry().into_iter().flat_map(|it| &before[it].live_ins).map(|it| it.reg);
    let mut live_ins = live_ins.chain(before.live_ins.iter().map(|it| it.0));
    let is_input = |reg: VReg| {
        let mut operands = before.users(reg).flat_map(|it| before[it].operands_of(reg));
        before.defs_of(reg).is_empty() && operands.any(RegOperand::reads)
    };
    let name =
        |function: &Function, reg: VReg| (function[reg].written_number, function[reg].name.clone());
    let inputs =
        FxHashSet::from_iter(before.vregs().filter(|&it| is_input(it)).map(|it| name(before, it)));
    let defines_base =
        after.vregs().any(|it| !after.defs_of(it).is_empty() && inputs.contains(&name(after, it)));
    defines_base
        || live_ins.any(|reg| {
            before.isa().is_placeholder_register(before.target(), reg)
                && defs(after, reg) > defs(before, reg)
        })
}

/// Whether the difference is in what an instruction loads whose configuration is yet to be filled in.
pub fn is_in_configuration(lowered: &Lowered, witness: &Witness) -> bool {
    let (program, recording) = (&lowered.programs[0], &witness.recordings[0]);
    let seen =
        recording.step(program, recording.moment_of(program, witness.difference.observation));
    let conditions = &Meanings::of(program.function.target()).conditions;
    seen.inst.is_some_and(|it| conditions.has(program.function[it].opcode, Quirk::Configuring))
}

/// `x ^ x` and `x << 1` have defined bits even if `x` has none. What a pass makes of them need not.
fn reads_undefined(lowered: &Lowered, witness: &Witness, trail: &Trail) -> bool {
    let (Some(at), recording) = (trail.made(0), &witness.recordings[0]) else {
        return false;
    };
    let step = recording.step(&lowered.programs[0], at);
    let values = step.nodes.iter().zip(&recording.moments[at].values);
    let mut inputs = values.filter(|it| matches!(it.0.kind, Kind::Read(_) | Kind::Load));
    let mut uses = step.inst.into_iter().flat_map(|it| lowered.programs[0].function[it].uses());
    uses.any(|it| !it.is_implicit() && it.reg != Reg::None) && inputs.all(|it| it.1.get().is_none())
}

fn holds(lowered: &Lowered, reg: PhysReg, bit: u32) -> bool {
    lowered.storage.file.known_spans(reg).iter().any(|it| it.overlaps(Span { start: bit, bits: 1 }))
}

fn is_live_in(lowered: &Lowered, function: &Function, bit: u32) -> bool {
    let mut live_ins = function.entry().into_iter().flat_map(|it| &function[it].live_ins);
    live_ins.any(|it| holds(lowered, it.reg, bit))
}

/// PowerPC holds a `float` as a `double`, and spills it as a `float`. That changes only bits that no `float` has.
fn converts_spill(function: &Function, step: &Step) -> bool {
    let is_spill_slot =
        |it: &Operand| matches!(it, Operand::Stack(slot) if function.stack[*slot].is_spill_slot());
    let reload = step.inst.map(|it| &function[it]).filter(|it| it.uses().next().is_none());
    reload.is_some_and(|it| it.operands.iter().any(is_spill_slot)) && computation(step).is_some()
}

fn names_block(step: &Step) -> bool {
    step.nodes.iter().any(|it| matches!(it.kind, Kind::Address(Symbol::Block(_))))
}

fn is_handed_back(witness: &Witness) -> bool {
    let What::Input { inputs, .. } = witness.difference.what else { return false };
    let seen = &witness.recordings[0].run.observations[witness.difference.observation];
    matches!(seen.inputs[inputs[0]].role, Role::Preserved(_) | Role::ReturnAddress)
}
