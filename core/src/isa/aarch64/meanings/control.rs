//! Branches, calls, barriers and system registers.

use super::{INTEGER_SIZES, condition, nzcv, set_nzcv, x};
use crate::isa::arm_shared::flags::{self, Flags};
use crate::isa::arm_shared::jump_table_entry;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Transfer, constant, undefined};

/// The numbers of system registers.
const NZCV: i64 = 0xda10;
const FPCR: i64 = 0xda20;

pub fn define(table: &mut Meanings) {
    table.add("B", |m| m.branch(0));
    table.add("B{,C}cc", |m| m.branch_if(condition(m, 0), 1));
    for (size, bits) in INTEGER_SIZES {
        table.add(format!("CBZ{size}"), move |m| m.branch_if(m.value(0, bits).eq(0), 1));
        table.add(format!("CBNZ{size}"), move |m| m.branch_if(m.value(0, bits).ne(0), 1));
        // The opcode decides in which word the bit is.
        let bit = move |m: &Context| {
            m.field(0, m.imm_within(1, i64::from(bits) - 32..=i64::from(bits) - 1) as u32, 1)
        };
        table.add(format!("TBZ{size}"), move |m| m.branch_if(!bit(m), 2));
        table.add(format!("TBNZ{size}"), move |m| m.branch_if(bit(m), 2));
    }
    table.add("BR", |m| m.transfer(Transfer::Jump(x(m, 0))));
    table.add("JumpTableDest{8,16,32}", |m| {
        let is_its_table = x(m, 2).eq(m.address(4));
        m.set(0, is_its_table.select(jump_table_entry(m, 4, x(m, 3)), undefined(64)));
        m.set(1, undefined(64));
    });

    table.add("BL", |m| m.transfer(Transfer::Call(m.address(0))));
    table.add("BLR{,NoIP}", |m| m.transfer(Transfer::Call(x(m, 0))));
    table.add("TCRETURN{di,ri*}", |m| {
        // A tail call that moves the stack pointer is not modelled.
        m.imm_within(1, 0..=0);
        m.transfer(Transfer::TailCall(if m.is_reg(0) { x(m, 0) } else { m.address(0) }));
    });
    table.add("RET_ReallyLR", |m| m.transfer(Transfer::Return(None)));
    // LLVM writes `RET undef $lr` for an ordinary return.
    table.add("RET", |m| m.transfer(Transfer::Return((m.reg_name(0) != "lr").then(|| x(m, 0)))));
    table.add("ADJCALLSTACKDOWN", |m| m.set("sp", m.get("sp") - m.call_frame_bytes()));
    table.add("ADJCALLSTACKUP", |m| m.set("sp", m.get("sp") + m.call_frame_bytes()));
    table.add("BRK UDF", |m| m.transfer(Transfer::Trap));

    for name in ["DMB", "DSB", "ISB", "CLREX"] {
        table.add(name, move |m| m.side_effect(name, &[m.value(0, 4)]));
    }
    table.add("HINT", |m| {
        // NOP and BTI change no value.
        m.require(matches!(m.imm(0), 0 | 32 | 34 | 36 | 38));
    });
    table.add("NOP PRFM{ui,l,roW,roX} PRFUMi G_AARCH64_PREFETCH", |_| {});

    table.add("MRS", |m| {
        match m.imm(1) {
            NZCV => m.set(0, constant(0, flags::OFFSET).concat(nzcv(m).packed()).zext(64)),
            FPCR => m.set(0, m.read_mode("fpcr", 0, 32).zext(64)),
            _ => _ = m.unsupported(),
        }
        // The opcode lists the flags as a def, but leaves them alone.
        set_nzcv(m, nzcv(m));
    });
    table.add("MSR", |m| match m.imm(0) {
        NZCV => set_nzcv(m, Flags::read(m, 1)),
        FPCR => m.set("fpcr", m.value(1, m.bits("fpcr"))),
        _ => _ = m.unsupported(),
    });
    table.add("MRS_FPCR", |m| m.set(0, m.read_mode("fpcr", 0, 32).zext(64)));
    table.add("MSR_FPCR", |m| m.set("fpcr", m.value(0, m.bits("fpcr"))));
    table.add("CFINV", |m| set_nzcv(m, Flags { c: !nzcv(m).c, ..nzcv(m) }));
}
