//! The meanings take the PC, the TOC and the GOT for address 0, so to them a relative relocation
//! equals an absolute one.

use std::collections::{BTreeMap, BTreeSet};

use crate::mir::{Function, Inst, Operand};
use crate::targets::Opcode;

/// For each operand of an opcode, the symbols that it has with each set of target flags.
type Relocations<'a> = BTreeMap<(Opcode, usize), BTreeMap<(&'a str, &'a str), Inst>>;

fn relocations(function: &Function) -> Relocations<'_> {
    let mut all = Relocations::new();
    for inst in function.all_insts().filter(|&it| !function[it].is_debug()) {
        for (position, operand) in function[inst].operands.iter().enumerate() {
            let flags = if let Operand::Flagged(flagged) = operand { &flagged.0 } else { "" };
            if let Operand::Symbol(symbol) = operand.unflagged() {
                let place = all.entry((function[inst].opcode, position)).or_default();
                place.insert((flags, &symbol.text), inst);
            }
        }
    }
    all
}

/// An instruction of *after* with a new relocation, where its opcode has lost one of another kind.
pub fn of_other_kind(functions: [&Function; 2]) -> Option<Inst> {
    let [old, new] = functions.map(relocations);
    new.iter().find_map(|(place, new)| {
        let old = old.get(place)?;
        let lost: BTreeSet<&str> =
            old.keys().filter(|it| !new.contains_key(*it)).map(|it| it.0).collect();
        let mut gained = new.iter().filter(|it| !old.contains_key(it.0));
        gained.find(|((flags, _), _)| !lost.is_empty() && !lost.contains(flags)).map(|it| *it.1)
    })
}
