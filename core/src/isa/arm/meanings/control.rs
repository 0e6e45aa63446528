//! Branches, calls, barriers and status registers.

use super::data::set_and_clobber_flags;
use super::memory::load_word;
use super::predication::cpsr;
use super::{Predicated, r};
use crate::isa::arm_shared::flags::{self, Flags};
use crate::isa::arm_shared::jump_table_entry;
use crate::meaning::{Context, Name, Transfer, constant, undefined};

/// The calls, and the position of the callee.
const CALLS: [(&str, usize); 2] = [
    ("BL{,_pred} BLX{,_noip,_pred,_pred_noip} {,t}BX_CALL BMOVPC{RX,B}_CALL", 0),
    ("tBL tBLX{i,r,r_noip}", 2),
];

pub fn define(table: &mut Predicated) {
    table.add("{,t,t2}B{,cc} tBfar", |m| m.branch(0));
    table.add("tCBZ", |m| m.branch_if(r(m, 0).eq(0), 1));
    table.add("tCBNZ", |m| m.branch_if(r(m, 0).ne(0), 1));
    table.add("BX MOVPCRX tBRIND BR_JTr", |m| m.transfer(Transfer::Jump(r(m, 0))));
    table_branches(table);
    loops(table);

    let callee = |m: &Context, at| if m.is_reg(at) { r(m, at) } else { m.address(at) };
    for (patterns, position) in CALLS {
        table.add(patterns, move |m| m.transfer(Transfer::Call(callee(m, position))));
    }
    table.add("{,t}TAILJMP{d,dND,r,r4}", move |m| m.transfer(Transfer::TailCall(callee(m, 0))));
    table.add("TCRETURN{di,ri*}", move |m| {
        // A tail call that moves the stack pointer is not modelled.
        m.imm_within(1, 0..=0);
        m.transfer(Transfer::TailCall(callee(m, 0)));
    });
    table.add("{,t}BX_RET MOVPCLR", |m| m.transfer(Transfer::Return(None)));
    table.add("tBX_RET_vararg", |m| m.transfer(Transfer::Return(Some(r(m, 0)))));
    table.add("{,t}ADJCALLSTACKDOWN", |m| m.set("sp", m.get("sp") - m.call_frame_bytes()));
    table.add("{,t}ADJCALLSTACKUP", |m| m.set("sp", m.get("sp") + m.call_frame_bytes()));
    table.add("{,t}TRAP {,t,t2}UDF", |m| m.transfer(Transfer::Trap));

    table.add("t2IT", |_| {});
    table.add("{,t,t2}HINT", |m| _ = m.imm_within(0, 0..=0));
    for name in ["DMB", "DSB", "ISB"] {
        table.add(format!("{{,t2}}{name}"), move |m| m.side_effect(name, &[m.value(0, 4)]));
    }
    status_registers(table);
}

fn table_branches(table: &mut Predicated) {
    let jump = |m: &Context, address| m.transfer(Transfer::Jump(address));
    table.add("BR_JTm_i12", move |m| jump(m, load_word(m, 0, false)));
    table.add("BR_JTm_rs", move |m| jump(m, load_word(m, 0, true)));
    // The hardware's entries count from the table, and a run's are addresses.
    table.add("BR_JTadd", move |m| jump(m, r(m, 0) + r(m, 1) - m.address(2)));
    // In position-independent Thumb-1 code, an earlier instruction has added the table's address.
    table.add("tBR_JTr", move |m| {
        let entry = r(m, 0) - m.address(1);
        let is_entry = m.jump_table(1).fold(constant(0, 1), |any, block| any | entry.eq(block));
        jump(m, is_entry.select(entry, r(m, 0)));
    });
    // It jumps into a table of branches. The second operand repeats the index, for a later TBB.
    table.add("t2BR_JT", move |m| {
        let (offset, index) = (r(m, 0) - m.address(2), r(m, 1));
        let index = offset.eq(index << 2).select(index, offset.rotate_right(2));
        jump(m, jump_table_entry(m, 2, index));
    });
    table.add("t{,2}TB{B,H}_JT", move |m| {
        let is_its_table =
            if m.reg_name(0) == "pc" { constant(1, 1) } else { r(m, 0).eq(m.address(2)) };
        jump(m, is_its_table.select(jump_table_entry(m, 2, r(m, 1)), undefined(32)));
    });
    // Data amid the code, which nothing may run into.
    table.add("CONSTPOOL_ENTRY JUMPTABLE_{ADDRS,INSTS,TBB,TBH}", |m| m.transfer(Transfer::Trap));
}

/// Low-overhead loops, without the tail predication of DLSTP and LETP.
fn loops(table: &mut Predicated) {
    // If the loop becomes tail-predicated, it runs by the count of elements instead.
    let rounds = |m: &Context| match m.is_reg(2) {
        true => r(m, 1) ^ m.operator(Name::FEARED, &[r(m, 2)], 32),
        false => r(m, 1),
    };
    table.add("t2DoLoopStart t2WhileLoopSetup t2DLS", |m| m.set(0, r(m, 1)));
    table.add("t2DoLoopStartTP", move |m| m.set(0, rounds(m)));
    table.add("t2WLS", |m| {
        m.when(r(m, 1).ne(0), || m.set(0, r(m, 1)));
        m.branch_if(r(m, 1).eq(0), 2);
    });
    table.add("t2LEUpdate", |m| {
        let goes_on = r(m, 1).gt(1, false);
        m.set(0, r(m, 1) - goes_on.zext(32));
        m.branch_if(goes_on, 2);
    });
    table.add("t2LoopDec", |m| m.set(0, r(m, 1) - r(m, 2)));
    for (name, is_end) in [("t2WhileLoopStart", false), ("t2LoopEnd", true)] {
        table.add(name, move |m| {
            m.set("cpsr", undefined(32));
            m.branch_if(r(m, 0).eq(0) ^ i64::from(is_end), 1);
        });
    }
    for (name, destination) in [("t2WhileLoopStartLR", 2), ("t2WhileLoopStartTP", 3)] {
        table.add(name, move |m| {
            set_and_clobber_flags(m, rounds(m));
            m.branch_if(r(m, 1).eq(0), destination);
        });
    }
    table.add("t2LoopEndDec", |m| {
        set_and_clobber_flags(m, r(m, 1) - 1);
        m.branch_if((r(m, 1) - 1).ne(0), 2);
    });
}

fn status_registers(table: &mut Predicated) {
    // Only as a copy of `$cpsr`: LLVM does not keep the other bits of the status register.
    table.add("MRS t2MRS_{AR,M}", |m| {
        m.require(
            m.instruction.uses().any(|it| it.is_implicit() && m.reg_name(Some(*it)) == "cpsr"),
        );
        m.set(0, undefined(flags::OFFSET).concat(cpsr(m).packed()));
    });
    for (patterns, nzcvq) in [("MSR t2MSR_AR", 8), ("t2MSR_M", 0x800)] {
        table.add(patterns, move |m| {
            m.imm_within(0, nzcvq..=nzcvq);
            m.set_field("cpsr", flags::OFFSET, Flags::read(m, 1).packed());
        });
    }
}
