//! Branches, traps, and the addresses of symbols.

use super::types::{Type, set, whole};
use crate::isa::meanings::Meanings;
use crate::meaning::{Symbol, Transfer};
use crate::mir::Operand;

pub fn define(table: &mut Meanings) {
    table.add("G_{FRAME_INDEX,GLOBAL_VALUE,CONSTANT_POOL,JUMP_TABLE,BLOCK_ADDR}", |m| {
        set(m, 0, m.address(1).zext(Type::of(m, 0).bits()));
    });
    table.add("G_BR", |m| m.branch(0));
    table.add("G_BRCOND", |m| m.branch_if(m.value(0, 1), 1));
    table.add("G_BRINDIRECT", |m| m.transfer(Transfer::Jump(whole(m, 0))));
    table.add("G_BRJT", |m| {
        let mut tables = m.function.jump_tables.tables.iter();
        let named = m.instruction.operands.get(1);
        let Some((_, blocks)) = tables.find(|table| named == Some(&Operand::JumpTable(table.0)))
        else {
            m.unsupported();
            return;
        };
        // An index past the table's end, or another table's address, leads nowhere.
        let index = whole(m, 2).zext(64);
        let nowhere = m.address(1);
        let pick = |rest, (&block, at): (_, i64)| {
            index.eq(at).select(m.symbol(Symbol::Block(block)), rest)
        };
        let destination = blocks.iter().zip(0..).fold(nowhere, pick);
        m.transfer(Transfer::Jump(whole(m, 0).eq(nowhere).select(destination, nowhere)));
    });
    table.add("G_{TRAP,UBSANTRAP}", |m| m.transfer(Transfer::Trap));
    table.add("G_DEBUGTRAP", |m| m.side_effect("G_DEBUGTRAP", &[]));
    table.add("G_INVOKE_REGION_START", |_| {});
}
