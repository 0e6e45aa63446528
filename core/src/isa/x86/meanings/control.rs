//! Branches, calls, returns and the stack.

use super::flags::{Flags, condition};
use super::operands::{self, ADDRESS_OPERANDS, address, aligned_address};
use super::scalar::{Scalar, add, widened};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Transfer, Value, undefined};
use crate::mir::Operand;

pub fn define(table: &mut Meanings) {
    table.add("JMP_{1,2,4}", |m| m.branch(0));
    table.add("JCC_{1,2,4}", |m| m.branch_if(condition(m, 1), 0));
    table.add("JMP{32,64}{r,m}{,_NT,_REX}", |m| m.transfer(Transfer::Jump(destination(m))));
    table.add("CALL{32,64}{r,m}{,_NT} CALL{,64}pcrel32", |m| match allocates_stack(m) {
        true => {
            m.set("esp", m.get("esp") - m.get("eax"));
            ["eax", "eflags"].into_iter().for_each(|it| m.set(it, undefined(m.bits(it))));
        }
        false => m.transfer(Transfer::Call(destination(m))),
    });
    table.add("TAILJMP{d,r,m}{,64}{,_REX}", tail_call);
    table.add("TAILJMPd{,64}_CC", |m| m.when(condition(m, 1), || tail_call(m)));
    table.add("TCRETURN{di,ri,mi}{,64} TCRETURN_WIN{64ri,mi64}", pseudo_tail_call);
    table.add("TCRETURNdi{,64}cc", |m| m.when(condition(m, 2), || pseudo_tail_call(m)));
    table.add("RET{32,64}", |m| m.transfer(Transfer::Return(None)));
    table.add("RET RETI{32,64}", |m| {
        if m.imm(0) != 0 {
            m.side_effect("pop arguments", &[m.value(0, 32)]);
        }
        m.transfer(Transfer::Return(None));
    });
    table.add("TRAP UBSAN_UD1", |m| m.transfer(Transfer::Trap));
    // Like CFI, these only describe the frame.
    table.add("SEH_*", |_| {});
    table.add("NOOP ENDBR{32,64} PREFETCH{,NTA,T0,T1,T2,W,WT1}", |_| {});
    for name in ["MFENCE", "LFENCE", "SFENCE"] {
        table.add(name, move |m| m.side_effect(name, &[]));
    }
    define_stack(table);
}

/// On 32-bit Windows, the routine that probes the stack also moves its pointer.
fn allocates_stack(m: &Context) -> bool {
    let is_probe = |it: &Operand| matches!(it, Operand::Symbol(it) if matches!(&*it.text, "&_chkstk" | "&_alloca"));
    m.convention.pointer_bits == 32 && m.instruction.operands.first().is_some_and(is_probe)
}

fn destination(m: &Context) -> Value {
    let bits = m.convention.pointer_bits;
    match operands::nth(m, &operands::inputs(m), 0).is_memory {
        true => m.load(address(m, 0), bits),
        false => operands::value(m, 0, bits, bits),
    }
}

fn tail_call(m: &Context) {
    m.transfer(Transfer::TailCall(destination(m)));
}

/// One that moves the return address to make room for its arguments has no meaning.
fn pseudo_tail_call(m: &Context) {
    m.require(m.imm(operands::nth(m, &operands::inputs(m), 1).position) == 0);
    tail_call(m);
}

fn stack_pointer(m: &Context) -> &'static str {
    if m.convention.pointer_bits == 64 { "rsp" } else { "esp" }
}

/// Returns the new top of the stack.
fn move_stack(m: &Context, bytes: i64) -> Value {
    let top = m.get(stack_pointer(m)) + bytes;
    m.set(stack_pointer(m), widened(top));
    top
}

fn push(m: &Context, value: Value) {
    m.store(move_stack(m, -i64::from(value.bits() / 8)), value);
}

fn pop(m: &Context, bits: u32) -> Value {
    move_stack(m, i64::from(bits / 8));
    m.load(m.get(stack_pointer(m)), bits)
}

fn define_stack(table: &mut Meanings) {
    add(table, "PUSH{,P}", "r rmr rmm i i8 i32", |s| push(s.m, s.input(0)));
    add(table, "POP{,P}", "r rmr", |s: &Scalar| s.result(pop(s.m, s.bits)));
    table.add("PUSH2{,P}", |m| {
        m.trap_if(m.field("rsp", 0, 4).ne(0));
        push(m, m.value(1, 64).concat(m.value(0, 64)));
    });
    table.add("POP2{,P}", |m| {
        m.trap_if(m.field("rsp", 0, 4).ne(0));
        let pair = pop(m, 128);
        m.set(0, pair.low(64));
        m.set(1, pair.high(64));
    });
    for (name, frame, stack) in [("LEAVE", "ebp", "esp"), ("LEAVE64", "rbp", "rsp")] {
        table.add(name, move |m| {
            let base = m.get(frame);
            m.set(frame, widened(m.load(base, base.bits())));
            m.set(stack, widened(base + i64::from(base.bits() / 8)));
        });
    }
    let bytes = |m: &Context| m.imm(0).max(m.call_frame_bytes());
    // The last operand of the first counts the bytes that pushes will add.
    table.add("ADJCALLSTACKDOWN{32,64}", move |m| adjust(m, m.imm(2).wrapping_sub(bytes(m))));
    table.add("ADJCALLSTACKUP{32,64}", move |m| adjust(m, bytes(m)));
    table.add("VASTART_SAVE_XMM_REGS", |m| {
        m.when(m.value(0, 8).ne(0), || {
            let first = 1 + ADDRESS_OPERANDS;
            let is_saved = |&position: &usize| m.reg_name(position).starts_with("xmm");
            let saved = (first..m.instruction.operands.len()).filter(is_saved);
            let area = aligned_address(m, 1, 128) + m.imm(first);
            for (position, offset) in saved.zip((0..).step_by(16)) {
                m.store(area + offset, m.value(position, 128));
            }
        });
        Flags::undefined().set(m);
    });
}

fn adjust(m: &Context, bytes: i64) {
    move_stack(m, bytes);
    m.set("ssp", m.get("ssp"));
    Flags::undefined().set(m);
}
