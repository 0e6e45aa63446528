//! Jumps, calls, returns, hardware loops and frames.

use super::predicates::{ABOVE, EQUAL, GREATER};
use super::{Binary, Unary, old, predicated, read, with_predicates, word};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Place, Transfer, Value, undefined};
use crate::mir::{Instruction, Operand};

/// The test of a new-value jump, which of its inputs is the new one, and its result.
const NEW_VALUE_TESTS: [(&str, usize, Binary); 5] = [
    ("eq{,i,n1}", 0, EQUAL),
    ("gt{,i,n1}", 0, GREATER),
    ("gtu{,i}", 0, ABOVE),
    ("lt", 1, GREATER),
    ("ltu", 1, ABOVE),
];

/// LLVM has the names of the first two the other way round.
const ZERO_TESTS: [(&str, Unary); 4] = [
    ("z", |a| a.ne(0)),
    ("nz", |a| a.eq(0)),
    ("gtez", |a| !a.slt(0)),
    ("ltez", |a| !a.gt(0, true)),
];

/// The start address, the count, and the instructions that end the loop.
const LOOPS: [(&str, &str, [&str; 2]); 2] =
    [("sa0", "lc0", ["ENDLOOP0", "ENDLOOP01"]), ("sa1", "lc1", ["ENDLOOP1", "ENDLOOP01"])];

pub fn define(table: &mut Meanings) {
    for (sense, predicate) in with_predicates() {
        add_jump(table, format!("J2_jump{sense}{{,pt}}"), move |m| {
            let operand = |at: usize| m.instruction.operands.get(at).map(Operand::unflagged);
            predicated(m, predicate, 0, &|to| match operand(to) {
                Some(Operand::Symbol(_)) => m.transfer(Transfer::TailCall(m.address(to))),
                _ => m.branch(to),
            });
        });
        add_jump(table, format!("J2_jumpr{sense}{{,pt}}"), move |m| {
            predicated(m, predicate, 0, &|to| m.transfer(Transfer::Jump(word(m, to))));
        });
        add_jump(table, format!("PS_jmpret{sense}{{,pt}}"), move |m| {
            predicated(m, predicate, 0, &|to| {
                let is_link = m.reg_name(to) == "r31" && !m.is_written_in_bundle(to);
                m.transfer(Transfer::Return((!is_link).then(|| word(m, to))));
            });
        });
        table.add(format!("J2_call{{,r}}{sense}"), move |m| {
            predicated(m, predicate, 0, &|to| m.transfer(Transfer::Call(callee(m, to))));
        });
        let separator = if predicate.is_some() { "_" } else { "" };
        add_jump(table, format!("L4_return{separator}{sense}{{,_pt,_pnt}}"), move |m| {
            predicated(m, predicate, 1, &|frame| {
                deallocate(m, 0, word(m, frame));
                m.transfer(Transfer::Return(None));
            });
        });
    }
    table.add("PS_call{,r}_nr", |m| m.transfer(Transfer::Call(callee(m, 0))));
    add_jump(table, "PS_tailcall_{i,r}", |m| m.transfer(Transfer::TailCall(callee(m, 0))));
    table.add("PS_crash", |m| m.transfer(Transfer::Trap));
    for (sense, inversion) in [("t", 0), ("f", 1)] {
        for (name, new, test) in NEW_VALUE_TESTS {
            add_jump(table, format!("J4_cmp{name}_{sense}_jumpnv_{{t,nt}}"), move |m| {
                m.require(!m.instruction.name(m.target()).contains("n1") || m.imm(1) == -1);
                let [a, b] = [0, 1].map(|at| read(m, at, 32, at == new));
                m.branch_if(test(a, b) ^ inversion, 2);
            });
        }
        add_jump(table, format!("J4_tstbit0_{sense}_jumpnv_{{t,nt}}"), move |m| {
            m.branch_if(read(m, 0, 1, true) ^ inversion, 1);
        });
    }
    for (name, test) in ZERO_TESTS {
        add_jump(table, format!("J2_jumpr{name}{{,pt}}"), move |m| {
            m.branch_if(test(word(m, 0)), 1)
        });
    }
    define_loops(table);
    define_frames(table);
}

/// LLVM lists `$pc` as a def of each jump. Nothing reads its value.
fn add_jump(
    table: &mut Meanings,
    names: impl AsRef<str>,
    meaning: impl Fn(&Context) + Send + Sync + 'static,
) {
    table.add(names, move |m| {
        m.set("pc", undefined(32));
        meaning(m);
    });
}

fn callee(m: &Context, position: usize) -> Value {
    // Such a call goes to `__tls_get_addr`.
    if m.target_flags(position).contains("gdplt") {
        return m.value(position, 32);
    }
    if m.is_reg(position) { word(m, position) } else { m.address(position) }
}

/// The hardware goes back to the block that the set-up names, and an `ENDLOOP` here to its own. So
/// the set-up has a meaning only if an `ENDLOOP` names its block.
fn define_loops(table: &mut Meanings) {
    for (level, (start, count, ends)) in LOOPS.into_iter().enumerate() {
        let ends = ends.map(|name| table.target.opcode_named(name));
        table.add(format!("J2_loop{level}{{i,r}}{{,ext}}"), move |m| {
            let closes = |it: &Instruction| {
                ends.contains(&Some(it.opcode))
                    && it.operands.first() == m.instruction.operands.first()
            };
            m.require(m.function.all_insts().any(|inst| closes(&m.function[inst])));
            if !m.is_reg(1) {
                m.imm_within(1, 0..1024);
            }
            m.set(start, m.address(0));
            m.set(count, word(m, 1));
            if level == 0 {
                // It clears only the state of a software pipeline there.
                m.set_field("usr", 0, m.field("usr", 0, 1));
            }
        });
        add_jump(table, format!("ENDLOOP{level}"), move |m| {
            let remaining = old(m, count, 32);
            m.when(remaining.gt(1, false), || {
                m.set(count, remaining - 1);
                m.branch(0);
            });
        });
    }
}

/// The key that scrambles the saved return address is taken to be 0.
fn deallocate(m: &Context, pair: impl Place, frame: Value) {
    m.set(pair, m.load(frame, 64));
    m.set("r29", frame + 8);
}

/// The pairs that a library routine such as `__save_r16_through_r23` handles, with their addresses.
fn saved_pairs(m: &Context, verb: &str, ending: &str) -> Vec<(&'static str, Value)> {
    let last = || {
        let Operand::Symbol(name) = m.instruction.operands.first()?.unflagged() else {
            return None;
        };
        let rest =
            name.text.strip_prefix("&__")?.strip_prefix(verb)?.strip_prefix("_r16_through_r")?;
        rest.strip_suffix(ending)?.parse::<usize>().ok()
    };
    let Some(last @ 17..=27) = last() else {
        m.unsupported();
        return Vec::new();
    };
    let pairs = ["d8", "d9", "d10", "d11", "d12", "d13"].into_iter().take((last - 15) / 2);
    pairs.zip(1..).map(|(pair, depth)| (pair, old(m, "r30", 32) - 8 * depth)).collect()
}

fn define_frames(table: &mut Meanings) {
    table.add("S2_allocframe", |m| {
        let frame = word(m, 1) - 8;
        m.store(frame, old(m, "r30", 32).concat(old(m, "r31", 32)));
        m.set("r30", frame);
        m.set(0, frame - (m.imm_within(2, 0..1 << 14) & !7));
    });
    table.add("L2_deallocframe", |m| deallocate(m, 0, word(m, 1)));
    table.add("SAVE_REGISTERS_CALL_V4{,_EXT}{,_PIC}", |m| {
        for (pair, address) in saved_pairs(m, "save", "") {
            m.store(address, old(m, pair, 64));
        }
        // It is a call, although LLVM lists no such def.
        m.set("r31", undefined(32));
    });
    for (name, returns) in [("RET_JMP", true), ("BEFORE_TAILCALL", false)] {
        add_jump(table, format!("RESTORE_DEALLOC_{name}_V4{{,_EXT}}{{,_PIC}}"), move |m| {
            let ending =
                if returns { "_and_deallocframe" } else { "_and_deallocframe_before_tailcall" };
            for (pair, address) in saved_pairs(m, "restore", ending) {
                m.set(pair, m.load(address, 64));
            }
            deallocate(m, "d15", old(m, "r30", 32));
            if returns {
                m.transfer(Transfer::Return(None));
            }
        });
    }
    table.add("PS_alloca", |m| {
        // A stricter alignment also moves the stack pointer.
        m.require(m.imm(2) <= 8);
        let top = old(m, "r29", 32) - old(m, 1, 32);
        m.set("r29", top);
        m.set(0, top + i64::from(m.convention.call_area.unwrap_or(0)));
    });
    table.add("PS_aligna", |m| m.set(0, old(m, "r30", 32) & m.imm(1).wrapping_neg()));
    table.add("PS_fia", |m| m.set(0, m.value(2, 32) + m.imm(3)));
    for (name, written) in [("DOWN", &["r29", "r30"][..]), ("UP", &["r29", "r30", "r31"])] {
        table.add(format!("ADJCALLSTACK{name}"), move |m| {
            written.iter().for_each(|&reg| m.set(reg, m.get(reg)));
        });
    }
}
