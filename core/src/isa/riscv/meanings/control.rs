//! Branches, calls and returns.

use super::x;
use crate::isa::meanings::Meanings;
use crate::meaning::{Transfer, Value};

type Test = fn(Value, Value) -> Value;

const CONDITIONS: [(&str, Test); 6] = [
    ("EQ", |a, b| a.eq(b)),
    ("NE", |a, b| a.ne(b)),
    ("LT", |a, b| a.slt(b)),
    ("GE", |a, b| !a.slt(b)),
    ("LTU", |a, b| a.ult(b)),
    ("GEU", |a, b| !a.ult(b)),
];

pub fn define(table: &mut Meanings) {
    for (name, test) in CONDITIONS {
        table.add(format!("B{name}"), move |m| m.branch_if(test(x(m, 0), x(m, 1)), 2));
    }
    table.add("PseudoBR", |m| m.branch(0));
    table.add("PseudoBRIND", |m| m.transfer(Transfer::Jump(x(m, 0) + x(m, 1))));
    table.add("PseudoCALL", |m| m.transfer(Transfer::Call(m.address(0))));
    table.add("PseudoTAIL", |m| m.transfer(Transfer::TailCall(m.address(0))));
    table.add("PseudoRET", |m| m.transfer(Transfer::Return(None)));
    table.add("ADJCALLSTACK{DOWN,UP}", |m| m.set("x2", m.get("x2")));
}
