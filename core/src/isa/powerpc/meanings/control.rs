//! Branches, calls, returns, and the link and count registers.

use super::condition::{bit, holds};
use super::{gpr, width};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Transfer, Value, constant};
use crate::mir::Instruction;

type Condition = fn(&Context) -> Value;

/// What starts and ends the name, the block operand, and when the branch is taken. `BCCTR` is
/// `BC` to `CTR`, and `BCCCTR` is `BCC` to `CTR`.
const CONDITIONS: [(&str, &str, usize, Condition); 6] = [
    ("B", "", 0, |_| constant(1, 1)),
    ("BC", "", 1, |m| bit(m, 0)),
    ("BC", "n", 1, |m| !bit(m, 0)),
    ("BCC", "", 2, |m| holds(m, 0, 1)),
    ("BDNZ", "{,m,p}", 0, |m| count_down(m, constant(1, width(m))).ne(0)),
    ("BDZ", "{,m,p}", 0, |m| count_down(m, constant(1, width(m))).eq(0)),
];

/// The special-purpose register that `MFSPR` and `MTSPR` know as `XER`.
const XER: i64 = 1;

fn counter(m: &Context) -> &'static str {
    if width(m) == 64 { "ctr8" } else { "ctr" }
}

fn link(m: &Context) -> &'static str {
    if width(m) == 64 { "lr8" } else { "lr" }
}

fn special(m: &Context, name: &str) -> Value {
    m.field(name, 0, width(m))
}

fn count_down(m: &Context, step: Value) -> Value {
    let count = special(m, counter(m)) - step;
    m.set(counter(m), count);
    count
}

pub fn define(table: &mut Meanings) {
    for (name, end, block, condition) in CONDITIONS {
        table.add(format!("{name}{{,8}}{end}"), move |m| m.branch_if(condition(m), block));
        table.add(format!("{name}LR{{,8}}{end}"), move |m| {
            m.when(condition(m), || m.transfer(Transfer::Return(None)));
        });
        table.add(format!("{name}CTR{{,8}}{end}"), move |m| {
            m.when(condition(m), || m.transfer(Transfer::Jump(special(m, counter(m)))));
        });
    }
    table.add("BL{,8}{,_NOP,_NOTOC}{,_RM}", |m| m.transfer(Transfer::Call(m.address(0))));
    table.add("BCTRL{,8}{,_RM}", |m| m.transfer(Transfer::Call(special(m, counter(m)))));
    table.add("BCTRL{8_LD,_LWZ}into_toc{,_RM}", |m| {
        // The slot is the caller's own, whatever the stack pointer is.
        m.side_effect(format!("reload the TOC from {}(${})", m.imm(0), m.reg_name(1)), &[]);
        m.transfer(Transfer::Call(special(m, counter(m))));
    });
    // The second operand is what the epilogue adds to the stack pointer.
    let tail_call = |m: &Context, callee| {
        m.require(m.imm(1) == 0);
        // It emits no code, so the epilogue's branch has to stay before it.
        let is_branch = |it: &Instruction| it.name(m.target()).starts_with("TAILB");
        m.require(!m.function.is_frame_lowered() || m.earlier().next().is_some_and(is_branch));
        m.transfer(Transfer::TailCall(callee));
    };
    table.add("TCRETURNdi{,8}", move |m| tail_call(m, m.address(0)));
    table.add("TCRETURNri{,8}", move |m| tail_call(m, gpr(m, 0)));
    table.add("TAILB{,8}", |m| tail_branch(m, m.address(0)));
    table.add("TAILBCTR{,8}", |m| tail_branch(m, special(m, counter(m))));
    table.add("MTCTR{,8}", |m| m.set(counter(m), gpr(m, 0)));
    table.add("MTCTR{,8}loop", |m| set_loop_counter(m, gpr(m, 0)));
    table.add("MFCTR{,8}", |m| m.set(0, special(m, counter(m))));
    table.add("MTLR{,8}", |m| m.set(link(m), gpr(m, 0)));
    table.add("MFLR{,8}", |m| m.set(0, special(m, link(m))));
    table.add("DecreaseCTR{,8}loop", |m| {
        m.require(m.imm(1) == 1);
        let count = m.loop_counter(width(m)) - 1;
        set_loop_counter(m, count);
        m.set(0, count.ne(0));
    });
    table.add("MFSPR{,8}", |m| {
        m.set(
            0,
            if m.imm(1) == XER { m.field("carry", 0, 32).zext(width(m)) } else { m.unsupported() },
        );
    });
    table.add("MTSPR{,8}", |m| {
        m.set("carry", if m.imm(0) == XER { m.value(1, 32) } else { m.unsupported() });
    });
    table.add("ADJCALLSTACK{DOWN,UP}", |m| m.set_field("r1", 0, m.get("r1")));
    table.add("NOP{,_GT_PWR6,_GT_PWR7} UNENCODED_NOP", |_| {});
    table.add("TRAP", |m| m.transfer(Transfer::Trap));
    table.add("SYNC", |m| m.side_effect("sync", &[m.value(0, 2)]));
    table.add("ISYNC", |m| m.side_effect("isync", &[]));
}

/// An epilogue puts the branch before the `TCRETURN`, which stays and alone lists the arguments.
/// So the call is left to that one, if it names the same callee.
fn tail_branch(m: &Context, callee: Value) {
    let is_repeated =
        m.next().is_some_and(|next| match m.instruction.explicit_operands().first() {
            Some(symbol) => next.operands.first() == Some(symbol),
            None => next.reg(0).and_then(|it| it.reg.phys()) == m.target().reg_named(counter(m)),
        });
    if !is_repeated {
        m.transfer(Transfer::TailCall(callee));
    }
}

/// Until `ppc-ctrloops` has run, a loop's count survives calls, which CTR does not.
fn set_loop_counter(m: &Context, count: Value) {
    m.set(counter(m), count);
    m.set_loop_counter(count);
}
