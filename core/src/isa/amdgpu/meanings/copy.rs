//! The copies that do more than move bits.

use super::wave::WaveContext;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, undefined};

pub fn define(table: &mut Meanings) {
    table.add("COPY", |m| {
        if let Some(value) = converted(m) {
            m.set(0, value);
        }
    });
    table.add("AV_MOV_B{32,64}_IMM_PSEUDO", |m| m.set(0, m.value(1, m.bits(0))));
}

/// Absent for a plain move.
fn converted(m: &Context) -> Option<Value> {
    let [to, from] = [0, 1].map(|position| m.bits(position));
    let is_scc = |position| m.reg_name(position) == "scc";
    Some(match (is_boolean(m, 0), is_boolean(m, 1)) {
        (true, true) => return None,
        _ if is_scc(0) && is_scc(1) => return None,
        (true, _) if is_scc(1) => m.scc(),
        (true, _) if m.is_per_thread(1) || from != m.wave_size() => m.get(1).ne(0),
        (true, _) => m.mask(1).thread_bit(),
        (_, true) if m.is_per_thread(0) => m.value(1, 1).sext(to),
        (_, is_boolean) if is_scc(0) => match is_boolean || stands_for_mask(m, 1) {
            true => (m.mask(1) & m.exec()).ne(0).zext(to),
            false => uniform(m, m.get(1)).ne(0).zext(to),
        },
        (_, true) => m.mask(1),
        _ if is_scc(1) => m.scc().extend(to, stands_for_mask(m, 0)),
        // True16 code copies between halves and whole registers.
        _ if matches!((to, from), (16, 32) | (32, 16)) => uniform(m, m.value(1, 16)),
        _ if to == from && m.is_per_thread(1) && !m.is_per_thread(0) => uniform(m, m.get(1)),
        _ => return None,
    })
}

/// What a scalar register gets of a per-thread one: the value, if the threads agree on it.
fn uniform(m: &Context, value: Value) -> Value {
    if m.is_per_thread(0) || !m.is_per_thread(1) {
        return value;
    }
    value.map_lanes(value.bits().min(32), |word| {
        let first = m.in_first_thread(word);
        m.mask_of(word.ne(first)).eq(0).select(first, undefined(word.bits()))
    })
}

fn is_boolean(m: &Context, position: usize) -> bool {
    let class = m.instruction.reg(position).and_then(|it| m.function[it.reg.virt()?].class);
    class.is_some_and(|class| m.target().class_name(class).eq_ignore_ascii_case("vreg_1"))
}

/// SelectionDAG keeps `$scc` in a virtual register as a mask, until si-fix-sgpr-copies says so.
/// GlobalISel, and any copy that is left, keep it as 0 or 1.
fn stands_for_mask(m: &Context, position: usize) -> bool {
    let is_global_isel = m.function.has_property("legalized");
    let is_virtual = m.instruction.reg(position).is_some_and(|it| it.reg.virt().is_some());
    is_virtual && !is_global_isel && m.bits(position) == m.wave_size() && !m.is_per_thread(position)
}
