//! Elements of a register tuple, chosen at run time. An index outside it gives undefined bits.

use super::wave::WaveContext;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, undefined};
use crate::mir::Reg;
use crate::targets::SubIndex;

pub fn define(table: &mut Meanings) {
    table.add("SI_INDIRECT_SRC_V*", |m| {
        m.set(0, read(m.get(1), m.value(2, 32) + m.imm(3), 32));
        clobber_as_loop(m);
    });
    table.add("SI_INDIRECT_DST_V*", |m| {
        m.set(0, written(m.get(1), m.value(2, 32) + m.imm(3), m.value(4, 32)));
        clobber_as_loop(m);
    });
    table.add("{S,V}_INDIRECT_REG_WRITE_MOVREL_B32_V*", |m| {
        m.set(0, written(m.get(1), m.get("m0") + first_word(m, 3), m.value(2, 32)));
    });
    table.add("S_INDIRECT_REG_WRITE_MOVREL_B64_V*", |m| {
        m.set(0, written(m.get(1), m.get("m0") + first_word(m, 3), m.value(2, 64)));
    });
    table.add("V_INDIRECT_REG_READ_GPR_IDX_B32_V*", |m| {
        m.set(0, read(m.get(1), m.value(2, 8).zext(32) + first_word(m, 3), 32));
        m.clobber("m0");
    });
    table.add("V_INDIRECT_REG_WRITE_GPR_IDX_B32_V*", |m| {
        m.set(0, written(m.get(1), m.value(3, 8).zext(32) + first_word(m, 4), m.value(2, 32)));
        m.clobber("m0");
    });
    for (source, destination, index_bits, bits) in [
        ("S_MOVRELS_B32 V_MOVRELS_B32_e32", "S_MOVRELD_B32 V_MOVRELD_B32_e32", 32, 32),
        ("S_MOVRELS_B64", "S_MOVRELD_B64", 32, 64),
        ("V_MOV_B32_indirect_read", "V_MOV_B32_indirect_write", 8, 32),
    ] {
        let index = move |m: &Context| m.field("m0", 0, index_bits).zext(32);
        table.add(source, move |m| {
            let (tuple, first) = tuple_around(m, 1);
            m.set(0, read(m.get(tuple), index(m) + first, bits));
        });
        table.add(destination, move |m| {
            let (tuple, first) = tuple_around(m, 0);
            let def = m.instruction.reg(tuple).and_then(|it| it.tied_to).map_or(tuple, usize::from);
            m.set(def, written(m.get(tuple), index(m) + first, m.value(1, bits)));
        });
    }
    // Between these two, any vector instruction is displaced. LLVM bundles them around one move.
    table.add("S_SET_GPR_IDX_ON", |m| {
        m.require(m.instruction.is_bundled_with_previous());
        m.set("m0", m.get("m0").insert(0, m.value(0, 8)).insert(12, m.value(1, 4)));
        m.set("mode", m.get("mode"));
    });
    table.add("S_SET_GPR_IDX_OFF", |m| {
        m.require(m.instruction.is_bundled_with_previous());
        m.set("mode", m.get("mode"));
    });
}

/// The pseudo becomes a loop over the threads' indexes, which restores `$exec`.
fn clobber_as_loop(m: &Context) {
    m.set_exec(m.exec());
    m.clobber("m0");
    m.clobber("scc");
}

/// `index` counts words.
fn read(tuple: Value, index: Value, bits: u32) -> Value {
    let offsets = (0..tuple.bits().saturating_sub(bits - 1)).step_by(bits as usize);
    offsets.fold(undefined(bits), |rest, offset| {
        index.eq(i64::from(offset / 32)).select(tuple.slice(offset, bits), rest)
    })
}

fn written(tuple: Value, index: Value, value: Value) -> Value {
    let elements = tuple.lanes(value.bits()).zip((0..).step_by(value.bits() as usize / 32));
    let is_inside = index.ult(i64::from(tuple.bits() / 32));
    let element =
        |(old, word)| is_inside.select(index.eq(word).select(value, old), undefined(value.bits()));
    Value::join(elements.map(element))
}

fn word_of(m: &Context, index: Option<SubIndex>) -> i64 {
    let offset = index.and_then(|index| match index.is_whole() {
        true => Some(0),
        false => m.function.subtarget.index_bits(index).0,
    });
    m.require(offset.is_some());
    i64::from(offset.unwrap_or(0) / 32)
}

/// Of an operand that is the number of a sub-register index.
fn first_word(m: &Context, position: usize) -> i64 {
    let numbered = || m.target().sub_index_numbered(m.instruction.imm(position)?);
    word_of(m, m.instruction.sub_index(position).or_else(numbered))
}

/// The implicit use that holds the operand at `base`, and which of its words that is.
fn tuple_around(m: &Context, base: usize) -> (usize, i64) {
    let mut implicit = m.instruction.regs_with_positions().filter(|it| it.1.is_implicit());
    let found = implicit.find_map(|(position, tuple)| {
        let base = m.instruction.reg(base).filter(|_| tuple.is_use() && tuple.sub.is_whole())?;
        match (tuple.reg, base.reg) {
            (tuple, reg) if tuple == reg => Some((position, base.sub)),
            (Reg::Phys(tuple), Reg::Phys(reg)) => {
                Some((position, m.target().index_of_sub_reg(tuple, reg)?))
            }
            _ => None,
        }
    });
    (found.map_or(0, |it| it.0), word_of(m, found.map(|it| it.1)))
}
