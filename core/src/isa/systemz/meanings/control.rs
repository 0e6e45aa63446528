//! Branches, calls, returns and traps, alone or fused with a comparison.

use super::condition_code::{self as cc, accepts, holds, of_comparison};
use super::operands::Source::{Based, Direct};
use super::operands::{S8, S16, U8, U16, U32, U64, indexed};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Transfer, undefined};

type Exit = fn(&Context);

/// What follows the comparison's letters in a name, and what happens if its mask accepts.
const FUSED: [(&str, Exit); 4] = [
    ("J", |m| m.branch(3)),
    ("BReturn", |m| m.transfer(Transfer::Return(None))),
    ("BCall", |m| m.transfer(Transfer::TailCall(m.value(3, 64)))),
    ("T", |m| m.trap()),
];

pub fn define(table: &mut Meanings) {
    table.add("J JG", |m| m.branch(0));
    table.add("BRC{,L}", |m| m.branch_if(holds(m, 0), 2));
    table.add("BR", |m| m.transfer(Transfer::Jump(m.value(0, 64))));
    table.add("BI", |m| m.transfer(Transfer::Jump(m.load(indexed(m, 0), 64))));
    table.add("Call{BRASL,BASR}", |m| m.transfer(Transfer::Call(m.value(0, 64))));
    table.add("Call{JG,BR}", |m| m.transfer(Transfer::TailCall(m.value(0, 64))));
    table.add("Call{BRCL,BCR}", |m| {
        m.when(holds(m, 0), || m.transfer(Transfer::TailCall(m.value(2, 64))));
    });
    table.add("Return", |m| m.transfer(Transfer::Return(None)));
    table.add("CondReturn", |m| m.when(holds(m, 0), || m.transfer(Transfer::Return(None))));
    table.add("Trap", |m| m.transfer(Transfer::Trap));
    table.add("CondTrap", |m| m.when(holds(m, 0), || m.trap()));
    table.add("Serialize", |m| m.side_effect("serialize", &[]));
    table.add("ADJCALLSTACK{DOWN,UP} PFD{,RL}", |_| {});
    for (names, bits) in [("BRCT{,H}", 32), ("BRCTG", 64)] {
        table.add(names, move |m| {
            let count = m.value(1, bits) - 1;
            m.set(0, count);
            if m.count() < m.instruction.operands.len() {
                forget_code(m);
            }
            m.branch_if(count.ne(0), 2);
        });
    }
    for (logical, is_signed, short, long) in [("", true, S8, S16), ("L", false, U8, U16)] {
        for (wide, size) in [("", U32), ("G", U64)] {
            for (suffix, exit) in FUSED {
                let immediate = if suffix == "T" { long } else { short };
                for (letters, source) in [("R", Direct(size)), ("{,F}I", Direct(immediate))] {
                    table.add(format!("C{logical}{wide}{letters}{suffix}"), move |m| {
                        let (a, b) = (m.value(0, size.0), source.read(m, 1, size.0));
                        if suffix == "J" {
                            forget_code(m);
                        }
                        m.when(accepts(m, 2, of_comparison(a, b, is_signed)), || exit(m));
                    });
                }
            }
        }
    }
    for (name, size) in [("CLT", U32), ("CLGT", U64)] {
        table.add(name, move |m| {
            let (a, b) = (m.value(0, size.0), Based(size).read(m, 1, size.0));
            m.when(accepts(m, 3, of_comparison(a, b, false)), || m.trap());
        });
    }
}

/// A branch that turns out too long is split into instructions that set the condition code.
fn forget_code(m: &Context) {
    cc::set(m, undefined(2));
}
