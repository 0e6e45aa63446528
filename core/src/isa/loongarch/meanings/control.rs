//! Branches, calls and returns.

use super::r;
use crate::isa::meanings::Meanings;
use crate::meaning::{Transfer, Value};

type Test = fn(Value, Value) -> Value;

const CONDITIONS: [(&str, Test); 6] = [
    ("BEQ", |a, b| a.eq(b)),
    ("BNE", |a, b| a.ne(b)),
    ("BLT", |a, b| a.slt(b)),
    ("BGE", |a, b| !a.slt(b)),
    ("BLTU", |a, b| a.ult(b)),
    ("BGEU", |a, b| !a.ult(b)),
];

pub fn define(table: &mut Meanings) {
    for (name, test) in CONDITIONS {
        table.add(name, move |m| m.branch_if(test(r(m, 0), r(m, 1)), 2));
    }
    table.add("BEQZ", |m| m.branch_if(r(m, 0).eq(0), 1));
    table.add("BNEZ", |m| m.branch_if(r(m, 0).ne(0), 1));
    table.add("BCEQZ", |m| m.branch_if(!m.value(0, 1), 1));
    table.add("BCNEZ", |m| m.branch_if(m.value(0, 1), 1));
    table.add("B PseudoBR", |m| m.branch(0));
    table.add("PseudoBRIND", |m| m.transfer(Transfer::Jump(r(m, 0) + r(m, 1))));
    table.add("BL PseudoCALL_{SMALL,MEDIUM}", |m| m.transfer(Transfer::Call(m.address(0))));
    table.add("PseudoCALLIndirect", |m| m.transfer(Transfer::Call(r(m, 0))));
    table.add("PseudoJIRL_CALL", |m| m.transfer(Transfer::Call(r(m, 0) + r(m, 1))));
    table.add("PseudoB_TAIL PseudoTAIL_{SMALL,MEDIUM}", |m| {
        m.transfer(Transfer::TailCall(m.address(0)))
    });
    table.add("PseudoTAILIndirect", |m| m.transfer(Transfer::TailCall(r(m, 0))));
    table.add("PseudoJIRL_TAIL", |m| m.transfer(Transfer::TailCall(r(m, 0) + r(m, 1))));
    table.add("PseudoRET", |m| m.transfer(Transfer::Return(None)));
    table.add("PseudoUNIMP", |m| m.transfer(Transfer::Trap));
    table.add("ADJCALLSTACK{DOWN,UP}", |_| {});
}
