//! Instructions in which a thread reads another's registers.

use super::wave::{WaveContext, bit};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

pub fn define(table: &mut Meanings) {
    table.add("V_READFIRSTLANE_B32", |m| m.set(0, m.in_first_thread(m.value(1, 32))));
    table.add("V_READLANE_B32 SI_RESTORE_S32_FROM_VGPR", |m| {
        m.set(0, m.value(1, 32).in_thread(m.value(2, thread(m).bits())));
    });
    table.add("V_WRITELANE_B32 SI_SPILL_S32_TO_VGPR", |m| {
        let is_chosen = thread(m).eq(m.value(2, thread(m).bits()));
        m.in_all_threads(|| m.set(0, is_chosen.select(m.value(1, 32), m.value(3, 32))));
    });
    table.add("V_SWAP_B{16,32}", |m| {
        m.set(0, m.get(2));
        m.set(1, m.get(3));
    });
    table.add("DS_BPERMUTE_B32", |m| {
        let source = (m.value(1, 32) + m.imm(3)).slice(2, thread(m).bits());
        // From gfx10 on, each half of a wave of 64 keeps to itself.
        m.require(m.generation() < 10 || m.wave_size() == 32);
        m.set(0, is_on(m, source).select(m.value(2, 32).in_thread(source), constant(0, 32)));
    });
    for (name, other_row) in [("V_PERMLANE16_B32_e64", 0), ("V_PERMLANEX16_B32_e64", 16)] {
        table.add(name, move |m| {
            let word = |name| m.value(m.at(name), 32);
            let column = word("src1").concat(word("src2")).element(4, thread(m).low(4));
            let source = (thread(m) ^ other_row).insert(0, column);
            let [fetches_inactive, gives_zero] =
                ["src0_modifiers", "src1_modifiers"].map(|name| m.option(name) & 4 != 0);
            let otherwise = if gives_zero { constant(0, 32) } else { word("vdst_in") };
            let is_valid = is_on(m, source) | bit(fetches_inactive);
            m.set(0, is_valid.select(word("src0").in_thread(source), otherwise));
        });
    }
}

fn thread(m: &Context) -> Value {
    Value::thread_id(m.wave_size().ilog2())
}

fn is_on(m: &Context, thread: Value) -> Value {
    (m.exec() >> thread).bit(0)
}

/// The thread that `dpp_ctrl` names, and whether there is one and it is on.
fn dpp_thread(m: &Context) -> (Value, Value) {
    let (control, own) = (m.option("dpp_ctrl"), thread(m));
    let (count, column) = (control & 15, own.low(4));
    let in_row = |column| own.insert(0, column);
    let (source, exists) = match control {
        0..=0xff => {
            (in_row(column.insert(0, constant(control, 8).element(2, own.low(2)))), bit(true))
        }
        0x101..=0x10f => (in_row(column + count), column.ult(16 - count)),
        0x111..=0x11f => (in_row(column - count), !column.ult(count)),
        0x121..=0x12f => (in_row(column - count), bit(true)),
        0x130 => (own + 1, own.ne(-1)),
        0x134 => (own + 1, bit(true)),
        0x138 => (own - 1, own.ne(0)),
        0x13c => (own - 1, bit(true)),
        0x140 => (own ^ 15, bit(true)),
        0x141 => (own ^ 7, bit(true)),
        0x142 => ((own & 48) - 1, !own.ult(16)),
        0x143 => (constant(31, own.bits()), !own.ult(32)),
        0x150..=0x15f => (in_row(constant(count, 4)), bit(true)),
        0x160..=0x16f => (own ^ count, bit(true)),
        _ => (own, m.unsupported()),
    };
    (source, exists & is_on(m, source))
}

pub fn dpp_source(m: &Context, value: Value) -> Value {
    let (source, is_valid) = dpp_thread(m);
    is_valid.select(value.in_thread(source), constant(0, value.bits()))
}

/// Whether this thread gets the result, and not the old value.
pub fn dpp_is_enabled(m: &Context) -> Value {
    let is_listed = |name, offset| match m.option(name) & 15 {
        15 => bit(true),
        mask => (constant(mask, 4) >> Value::thread_id(6).slice(offset, 2)).bit(0),
    };
    let has_source = if m.option("bound_ctrl") != 0 { bit(true) } else { dpp_thread(m).1 };
    is_listed("row_mask", 4) & is_listed("bank_mask", 2) & has_source
}
