//! Branches, selects, calls and returns.

use super::{x, xlen};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Transfer, Value, undefined};

type Test = fn(Value, Value) -> Value;

/// In the order of their condition codes.
const CONDITIONS: [(&str, Test); 6] = [
    ("EQ", |a, b| a.eq(b)),
    ("NE", |a, b| a.ne(b)),
    ("LT", |a, b| a.slt(b)),
    ("GE", |a, b| !a.slt(b)),
    ("LTU", |a, b| a.ult(b)),
    ("GEU", |a, b| !a.ult(b)),
];

/// Of two registers and a condition code, from the operand `first` on.
pub fn holds(m: &Context, first: usize) -> Value {
    match CONDITIONS.get(m.imm(first + 2) as usize) {
        Some((_, test)) => test(x(m, first), x(m, first + 1)),
        None => m.unsupported(),
    }
}

pub fn define(table: &mut Meanings) {
    for (name, test) in CONDITIONS {
        table.add(format!("{{,PseudoLong}}B{name}"), move |m| {
            m.branch_if(test(x(m, 0), x(m, 1)), 2);
        });
    }
    table.add("Select_{GPR,FPR*}_Using_CC_GPR", |m| {
        m.set(0, holds(m, 1).select(m.get(4), m.get(5)));
    });
    table.add("PseudoCCMOVGPR{,NoX0}", |m| m.set(0, holds(m, 1).select(x(m, 5), x(m, 4))));
    table.add("PseudoBR", |m| m.branch(0));
    table.add("PseudoJump", |m| {
        m.set(0, undefined(xlen(m)));
        m.branch(1);
    });
    table.add("PseudoBRIND{,NonX7,X7}", |m| m.transfer(Transfer::Jump(x(m, 0) + x(m, 1))));
    // An outlined function returns so. The tables call it neither a jump nor a call.
    table.add("JALR", |m| {
        let target = x(m, 1) + x(m, 2);
        m.transfer(if m.reg_name(0) == "x0" {
            Transfer::Jump(target)
        } else {
            Transfer::Call(target)
        });
    });
    table.add("PseudoCALL", |m| m.transfer(Transfer::Call(m.address(0))));
    table.add("PseudoCALLIndirect{,NonX7,X7}", |m| m.transfer(Transfer::Call(x(m, 0))));
    table.add("PseudoTAILIndirect{,NonX7,X7}", |m| m.transfer(Transfer::TailCall(x(m, 0))));
    table.add("PseudoRET", |m| m.transfer(Transfer::Return(None)));
    table.add("{,C_}UNIMP", |m| m.transfer(Transfer::Trap));
    table.add("C_NOP", |_| {});
    table.add("ADJCALLSTACKDOWN", |m| m.set("x2", m.get("x2") - m.call_frame_bytes()));
    table.add("ADJCALLSTACKUP", |m| m.set("x2", m.get("x2") + m.call_frame_bytes()));
}
