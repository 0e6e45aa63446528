//! Saving and restoring several registers at once: Zcmp's pushes and pops, and the routines of `-msave-restore`.

use super::xlen;
use crate::isa::meanings::Meanings;
use crate::isa::riscv::abi;
use crate::meaning::{Context, Transfer, Value, constant, undefined};
use crate::mir::Operand;

/// Zcmp puts the first at the lowest address, and the routines at the highest.
const PUSHED: [&str; 13] =
    ["x1", "x8", "x9", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27"];

pub fn define(table: &mut Meanings) {
    table.add("CM_PUSH", |m| {
        let (names, size) = pushed(m);
        push(m, names, size);
    });
    table.add("CM_POP", pop_list);
    for (name, clears_result) in [("CM_POPRET", false), ("CM_POPRETZ", true)] {
        table.add(name, move |m| {
            pop_list(m);
            if clears_result {
                m.set("x10", constant(0, xlen(m)));
            }
            m.transfer(Transfer::Return(None));
        });
    }
    table.add("PseudoCALLReg", |m| {
        let Some((names, size)) = routine(m, 1, "save") else { return m.require(false) };
        push(m, &names, size);
        m.require(m.reg_name(0) == "x5");
        m.set(0, undefined(xlen(m)));
        m.set("x6", undefined(xlen(m)));
    });
    table.add("PseudoTAIL", |m| {
        let Some((names, size)) = routine(m, 0, "restore") else {
            return m.transfer(Transfer::TailCall(m.address(0)));
        };
        pop(m, &names, size);
        m.transfer(Transfer::Return(None));
    });
}

/// What a routine such as `__riscv_save_3` handles, lowest address first, and the size of the frame that it fills.
fn routine(m: &Context, position: usize, verb: &str) -> Option<(Vec<&'static str>, i64)> {
    let Operand::Symbol(name) = m.instruction.operands.get(position)?.unflagged() else {
        return None;
    };
    let number = name.text.strip_prefix("&__riscv_")?.strip_prefix(verb)?.strip_prefix('_')?;
    let number = number.parse::<usize>().ok().filter(|&it| it < PUSHED.len())?;
    m.require(abi::suffix(&m.function.subtarget) != "e");
    let size = frame_bytes(m, number + 1);
    let room = size as usize / (xlen(m) as usize / 8);
    Some((PUSHED.into_iter().take(room).rev().collect(), size))
}

fn frame_bytes(m: &Context, count: usize) -> i64 {
    (count * xlen(m) as usize / 8).next_multiple_of(16) as i64
}

fn push(m: &Context, names: &[&str], size: i64) {
    for (name, address) in slots(m, names, m.get("x2")) {
        m.store(address, m.get(name));
    }
    m.set("x2", m.get("x2") - size);
}

/// The registers of a list, and by how much the stack pointer moves.
fn pushed(m: &Context) -> (&'static [&'static str], i64) {
    let count = match m.imm(0) {
        list @ 4..=14 => list - 3,
        15 => 13,
        _ => {
            m.unsupported();
            0
        }
    };
    (&PUSHED[..count as usize], frame_bytes(m, count as usize) + (m.imm(1) & 48))
}

fn slots<'a>(m: &Context, names: &[&'a str], top: Value) -> Vec<(&'a str, Value)> {
    let bytes = i64::from(xlen(m) / 8);
    names.iter().rev().zip(1..).map(|(name, depth)| (*name, top - depth * bytes)).collect()
}

fn pop_list(m: &Context) {
    let (names, size) = pushed(m);
    pop(m, names, size);
}

fn pop(m: &Context, names: &[&str], size: i64) {
    let top = m.get("x2") + size;
    for (name, address) in slots(m, names, top) {
        m.set(name, m.load(address, xlen(m)));
    }
    m.set("x2", top);
}
