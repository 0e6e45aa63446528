//! Branches, calls and returns. What is in a delay slot is bundled with them, and runs first.
//!
//! The "likely" branches, which may skip their delay slots, have no meanings.

use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Transfer, Value, undefined};

type Test = fn(Value) -> Value;

const SIGN_TESTS: [(&str, Test); 4] = [
    ("BLTZ", Value::sign),
    ("BGEZ", |a| !a.sign()),
    ("BGTZ", |a| a.gt(0, true)),
    ("BLEZ", |a| !a.gt(0, true)),
];

pub fn define(table: &mut Meanings) {
    table.add("BEQ{,64}", |m| branch_if(m, m.get(0).eq(m.get(1)), 2));
    table.add("BNE{,64}", |m| branch_if(m, m.get(0).ne(m.get(1)), 2));
    for (name, test) in SIGN_TESTS {
        table.add(format!("{name}{{,64}}"), move |m| branch_if(m, test(m.get(0)), 1));
    }
    table.add("BC1T", |m| branch_if(m, m.value(0, 1), 1));
    table.add("BC1F", |m| branch_if(m, !m.value(0, 1), 1));
    table.add("B J", |m| {
        clobber_at(m);
        m.branch(0);
    });
    table.add("PseudoIndirectBranch{,64}", |m| m.transfer(Transfer::Jump(pointer(m))));
    table.add("JAL", |m| m.transfer(Transfer::Call(m.address(0))));
    table.add("JALR{,64}Pseudo", |m| m.transfer(Transfer::Call(pointer(m))));
    table.add("TAILCALL", |m| m.transfer(Transfer::TailCall(m.address(0))));
    table.add("TAILCALLREG{,64}", |m| m.transfer(Transfer::TailCall(pointer(m))));
    table.add("RetRA", |m| m.transfer(Transfer::Return(None)));
    table.add("PseudoReturn{,64}", |m| {
        let is_link = matches!(m.reg_name(0), "ra" | "ra_64");
        m.transfer(Transfer::Return((!is_link).then(|| m.get(0))));
    });
    table.add("TEQ", |m| {
        // After a 64-bit division it names the low word of the divisor, and compares all of it.
        match m.function.subtarget.triple.is_64_bit() {
            true => _ = m.unsupported(),
            false => m.when(m.get(0).eq(m.get(1)), || m.trap()),
        }
    });
    table.add("TRAP", |m| m.transfer(Transfer::Trap));
    table.add("ADJCALLSTACK{DOWN,UP}", |_| {});
}

fn pointer(m: &Context) -> Value {
    m.value(0, m.convention.pointer_bits)
}

fn branch_if(m: &Context, condition: Value, position: usize) {
    clobber_at(m);
    m.branch_if(condition, position);
}

/// A branch that does not reach becomes a sequence that needs `$at`.
fn clobber_at(m: &Context) {
    if m.instruction.defs().next().is_some() {
        m.set("at", undefined(32));
    }
}
