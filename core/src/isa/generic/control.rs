//! Branches, traps, and the addresses of symbols.

use super::types::{Type, is_true, set, whole};
use crate::isa::meanings::Meanings;
use crate::meaning::Transfer;

pub fn define(table: &mut Meanings) {
    table.add("G_{FRAME_INDEX,GLOBAL_VALUE,CONSTANT_POOL,JUMP_TABLE,BLOCK_ADDR}", |m| {
        set(m, 0, m.address(1).zext(Type::of(m, 0).bits()));
    });
    table.add("G_BR", |m| m.branch(0));
    table.add("G_BRCOND", |m| m.branch_if(is_true(m, m.value(0, Type::of(m, 0).bits().max(1))), 1));
    table.add("G_BRINDIRECT", |m| m.transfer(Transfer::Jump(whole(m, 0))));
    table.add("G_BRJT", |m| {
        // An index past the table's end, or another table's address, leads nowhere.
        let index = whole(m, 2).zext(64);
        let nowhere = m.address(1);
        let pick = |rest, (block, at): (_, i64)| index.eq(at).select(block, rest);
        let destination = m.jump_table(1).zip(0..).fold(nowhere, pick);
        m.transfer(Transfer::Jump(whole(m, 0).eq(nowhere).select(destination, nowhere)));
    });
    table.add("G_{TRAP,UBSANTRAP}", |m| m.transfer(Transfer::Trap));
    table.add("G_DEBUGTRAP", |m| m.side_effect("G_DEBUGTRAP", &[]));
    table.add("G_INVOKE_REGION_START", |_| {});
}
