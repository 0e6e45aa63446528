//! The facts of MIR's syntax that more than one of `paste`, `read` and `print` go by.

use super::cursor::Cursor;
use super::line::Line;
use crate::mir::{Block, Function, Operand, RegFlags};
use crate::targets::OpcodeTrait;

/// Keys whose entries belong to one instruction each, which they name by block and offset.
pub const CALL_RECORD_KEYS: [&str; 2] = ["callSites", "calledGlobals"];

/// Things that start with `%` and are not virtual registers.
const NOT_REGISTERS: [&str; 8] = [
    "%bb.",
    "%stack.",
    "%fixed-stack.",
    "%const.",
    "%jump-table.",
    "%subreg.",
    "%ir.",
    "%ir-block.",
];

pub const REGISTER_FLAGS: [(&str, RegFlags); 10] = [
    ("implicit", RegFlags::IMPLICIT),
    ("killed", RegFlags::KILLED),
    ("renamable", RegFlags::RENAMABLE),
    ("implicit-def", RegFlags::IMPLICIT.union(RegFlags::DEF)),
    ("dead", RegFlags::DEAD),
    ("undef", RegFlags::UNDEF),
    ("def", RegFlags::DEF),
    ("internal", RegFlags::INTERNAL),
    ("early-clobber", RegFlags::EARLY_CLOBBER),
    // It follows from the opcode.
    ("debug-use", RegFlags::empty()),
];

pub fn register_flag(word: &str) -> Option<RegFlags> {
    REGISTER_FLAGS.iter().find(|flag| flag.0 == word).map(|flag| flag.1)
}

pub fn starts_register(cursor: &Cursor) -> bool {
    match cursor.rest().as_bytes() {
        [b'$', ..] | [b'%', b'0'..=b'9', ..] | [b'[', b'[', ..] => true,
        [b'%', ..] => !NOT_REGISTERS.iter().any(|prefix| cursor.sees(prefix)),
        [b'a'..=b'z', ..] => register_flag(cursor.peek_word()).is_some(),
        _ => cursor.sees_word("_"),
    }
}

/// Whether the line is in the dump syntax from before 2018.
pub fn is_legacy(line: &Line) -> bool {
    let code = || line.text.split(['"', '&', '@']).next().unwrap_or_default();
    !line.text.contains('$')
        && [":%vreg", "<def", "<imp-", "<kill", "BB#"].iter().any(|mark| code().contains(mark))
}

/// The blocks that instructions name, and the next one unless the last instruction is a barrier.
pub fn inferred_successors(function: &Function, block: Block) -> Vec<Block> {
    let branches = function.bundles(block).filter(|&inst| !function[inst].is_phi());
    let named = branches.flat_map(|inst| function[inst].operands.iter().filter_map(Operand::block));
    let last = function.bundles_backward(block).find(|&inst| !function[inst].is_debug());
    let falls_through = last.is_none_or(|last| !function.bundle_is(last, OpcodeTrait::Barrier));
    let mut blocks = Vec::new();
    named.for_each(|block| blocks.push(block));
    blocks.extend(function.next_block(block).filter(|_| falls_through));
    blocks.dedup();
    if blocks.len() > 2 {
        let mut seen = rustc_hash::FxHashSet::default();
        blocks.retain(|&block| seen.insert(block));
    }
    blocks
}
