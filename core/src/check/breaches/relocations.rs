//! The meanings take the PC, the TOC and the GOT for address 0, so to them a relative relocation
//! equals an absolute one.

use std::collections::{BTreeMap, BTreeSet};

use crate::mir::{Function, Inst, Operand};
use crate::targets::{Opcode, OpcodeTrait};

/// For each operand of an opcode, the instructions with each symbol and set of target flags.
type Relocations<'a> = BTreeMap<(Opcode, usize), BTreeMap<[Option<&'a str>; 2], Vec<Inst>>>;

fn relocations(function: &Function) -> Relocations<'_> {
    let mut all = Relocations::new();
    for inst in function.all_insts().filter(|&it| !function[it].is_debug()) {
        for (position, operand) in function[inst].operands.iter().enumerate() {
            let flags =
                if let Operand::Flagged(flagged) = operand { Some(&*flagged.0) } else { None };
            // Tables and blocks may be numbered afresh. A branch's flag only says how far it goes.
            let name = match operand.unflagged() {
                Operand::Symbol(symbol) => Some(&*symbol.text),
                Operand::JumpTable(_) => None,
                Operand::Block(_) if !function.is(inst, OpcodeTrait::Branch) => None,
                _ => continue,
            };
            let place = all.entry((function[inst].opcode, position)).or_default();
            place.entry([flags, name]).or_default().push(inst);
        }
    }
    all
}

pub fn has_deactivation(function: &Function) -> bool {
    function.all_insts().any(|it| function[it].trailing("deactivation-symbol").is_some())
}

/// An instruction of *after* with a new relocation, where its opcode has lost one of another kind.
pub fn of_other_kind(functions: [&Function; 2]) -> Option<Inst> {
    let [old, new] = functions.map(relocations);
    new.iter().find_map(|(place, new)| {
        let old = old.get(place)?;
        let count = |it: Option<&Vec<Inst>>| it.map_or(0, Vec::len);
        let lost = old.iter().filter(|it| count(new.get(it.0)) < it.1.len());
        let lost: BTreeSet<_> = lost.map(|it| it.0[0]).collect();
        let mut gained = new.iter().filter(|it| count(old.get(it.0)) < it.1.len());
        gained.find(|([flags, _], _)| !lost.is_empty() && !lost.contains(flags))?.1.last().copied()
    })
}
