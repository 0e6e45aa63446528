//! Verdicts on fragments, such as a diff's hunks. The rest of the function is out of sight, and may
//! read whatever a fragment leaves in a register.

use std::collections::BTreeSet;

use lanescope_protocol::check::{Comparison, Verdict};
use rustc_hash::FxHashMap;

use crate::mir::{
    Block, Extent, Function, Inst, Instruction, LiveIn, Position, Reg, RegFlags, RegOperand, VReg,
};
use crate::targets::{LaneMask, Opcode, OpcodeTrait};
use crate::text::paste::listing::FRAGMENT_NAME;
use crate::text::print::{self, Naming, register_name};

/// What a finding calls the instruction that stands for the rest of the function.
const REST: &str = "REST_OF_FUNCTION";

/// Compares two functions as they were read. `earlier` pairs the functions that came before them, the nearest first.
pub fn compare<'a>(
    pair: [&Function; 2],
    earlier: impl Iterator<Item = [&'a Function; 2]>,
    check: impl Fn([&Function; 2]) -> Comparison,
) -> Comparison {
    let seen = check(pair);
    let unknown = |message: String| Comparison {
        verdict: Verdict::Unknown,
        message,
        witness: None,
        ..seen.clone()
    };
    if pair.iter().any(|function| function.extent == Extent::Abridged) {
        return unknown(format!(
            "Lines are left out, and may decide. Without them: {}",
            seen.message
        ));
    }
    if pair.iter().all(|function| function.extent == Extent::Whole) {
        return seen;
    }
    match seen.verdict {
        Verdict::Wrong => match renamed_input(pair, earlier) {
            Some(name) => unknown(format!(
                "An earlier hunk changes what `{name}` stands for. If it is the same on both sides: {}",
                seen.message
            )),
            None => seen,
        },
        Verdict::Unknown => seen,
        _ => match probed(pair).map(|it| it.map_or(seen.clone(), |it| check(it.each_ref()))) {
            Err(name) => {
                unknown(format!("Only one side writes `{name}`, which later code may read."))
            }
            Ok(whole) if whole.verdict > Verdict::Hazard => Comparison {
                verdict: Verdict::Unknown,
                message: format!(
                    "The sides may leave different values for later code. {}",
                    whole.message
                ),
                witness: None,
                ..whole
            },
            Ok(whole) if whole.compared_lanes == 0 => unknown(
                "Nothing was compared: no value is used here, or left for later code.".into(),
            ),
            Ok(whole) => whole,
        },
    }
}

/// Both sides with a read, at each open end, of all that either leaves in registers. `None` if they
/// leave nothing. The error names a virtual register that one side leaves and the other lacks.
fn probed(pair: [&Function; 2]) -> Result<Option<[Function; 2]>, String> {
    if pair.iter().all(|function| open_ends(function).is_empty()) {
        return Ok(None);
    }
    let names = pair.map(registers_by_name);
    let mut left: BTreeSet<[Reg; 2]> = BTreeSet::new();
    for (side, function) in pair.into_iter().enumerate() {
        let own = function.all_insts().filter(|&inst| function[inst].opcode != Opcode::INPUT);
        for reg in own.flat_map(|inst| function[inst].defs()).map(|def| def.reg) {
            let Reg::Virt(virt) = reg else {
                left.extend(reg.phys().map(|_| [reg; 2]));
                continue;
            };
            let name = register_name(function, virt);
            match names.each_ref().map(|names| names.get(&name)) {
                [Some(&before), Some(&after)] => _ = left.insert([before, after].map(Reg::Virt)),
                // Later code is the same on both sides, so it cannot name this temporary.
                _ if function.users(virt).next().is_some() && !is_input(function, virt) => {}
                _ if side == 0 && ends_dead(function, reg) => {}
                _ => return Err(name),
            }
        }
    }
    left.retain(|regs| !ends_dead(pair[0], regs[0]));
    let with_probe =
        |side: usize| with_probe(pair[side], &Vec::from_iter(left.iter().map(|it| it[side])));
    Ok((!left.is_empty()).then(|| [0, 1].map(with_probe)))
}

fn with_probe(function: &Function, regs: &[Reg]) -> Function {
    let mut probed = function.clone();
    for inst in function.all_insts() {
        probed.edit(inst, |instruction| {
            for operand in instruction.regs_mut() {
                *operand = operand.without(RegFlags::KILLED | RegFlags::DEAD);
            }
        });
    }
    // A register that one side writes had a value on the other side too, in every block.
    for block in function.blocks() {
        let physical = regs.iter().filter_map(|reg| reg.phys());
        probed[block].live_ins.extend(physical.map(|reg| LiveIn { reg, lanes: LaneMask::ALL }));
    }
    for block in open_ends(function) {
        let reads = regs.iter().map(|&reg| RegOperand::read(reg).with(RegFlags::IMPLICIT).into());
        let mut probe = Instruction::new(Opcode::UNKNOWN, reads);
        probe.annotations_mut().unknown_opcode = Some(REST.into());
        probed.insert(Position::End(block), probe);
    }
    probed
}

/// The blocks after which the function goes on out of sight.
fn open_ends(function: &Function) -> Vec<Block> {
    let ends_function = |inst| function.bundle_is(inst, OpcodeTrait::Return);
    let is_open = |&block: &Block| {
        function[block].successors().len() == 0 && !function.bundles(block).any(ends_function)
    };
    function.blocks().filter(is_open).collect()
}

/// Whether the fragment is one block, whose last mention of `reg` says that nothing reads it later.
fn ends_dead(function: &Function, reg: Reg) -> bool {
    let overlaps = |operand: &&RegOperand| match (operand.reg.phys(), reg.phys()) {
        (Some(one), Some(other)) => function.target().regs_overlap(one, other),
        _ => operand.reg == reg,
    };
    let mentions = |inst: Inst| function[inst].regs().filter(overlaps);
    let [block] = function.blocks().take(2).collect::<Vec<_>>()[..] else { return false };
    let last = function.insts_backward(block).find(|&inst| mentions(inst).next().is_some());
    last.is_some_and(|last| match mentions(last).any(RegOperand::is_def) {
        true => mentions(last).filter(|it| it.is_def()).all(|it| it.reg == reg && it.is_dead()),
        false => mentions(last).any(|it| it.reg == reg && it.is_killed()),
    })
}

fn registers_by_name(function: &Function) -> FxHashMap<String, VReg> {
    let referenced = function.vregs().filter(|&reg| function.is_referenced(reg));
    referenced.map(|reg| (register_name(function, reg), reg)).collect()
}

fn is_input(function: &Function, reg: VReg) -> bool {
    function.defs_of(reg).iter().any(|&def| function[def].opcode == Opcode::INPUT)
}

/// Inputs are matched by name, but deleting one `[[COPY]]` renames all that follow it. This is an
/// input whose def was changed by an earlier hunk that may be of the same function.
fn renamed_input<'a>(
    pair: [&Function; 2],
    earlier: impl Iterator<Item = [&'a Function; 2]>,
) -> Option<String> {
    let [before, after] = pair.map(|function| {
        let inputs = registers_by_name(function).into_iter().filter(|it| is_input(function, it.1));
        BTreeSet::from_iter(inputs.map(|(name, _)| name))
    });
    let inputs: Vec<&String> = before.union(&after).collect();
    // A fragment has a name of its own only if it shows the function's start.
    let mut later = pair[0];
    let mut same_function = earlier.take_while(|hunk| {
        !inputs.is_empty() && std::mem::replace(&mut later, hunk[0]).name.starts_with(FRAGMENT_NAME)
    });
    same_function.find_map(|hunk| {
        let names = hunk.map(registers_by_name);
        let defs = |side: usize, name: &String| -> Vec<String> {
            let defs = names[side].get(name).map_or(&[][..], |&reg| hunk[side].defs_of(reg));
            let own = defs.iter().filter(|&&def| hunk[side][def].opcode != Opcode::INPUT);
            own.map(|&def| print::instruction_text(hunk[side], def, Naming::Written)).collect()
        };
        inputs.iter().find(|name| defs(0, name) != defs(1, name)).map(|&name| name.clone())
    })
}
