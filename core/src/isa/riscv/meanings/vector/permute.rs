//! Moves, merges, slides and gathers.

use super::super::float::set_boxed;
use super::super::{x, xlen};
use super::pseudo::{Demand, Source};
use super::{Pseudo, add};
use crate::isa::meanings::Meanings;
use crate::meaning::{Value, constant};

const FLOATS: &str = "FPR{16,32,64}";

pub fn define(table: &mut Meanings) {
    add(table, "MV_V_V", |v| v.write(&mut |i| v.a(i)));
    add(table, "MV_V_X", |v| splat(v, x(v.m, 2).sext(v.sew)));
    add(table, "MV_V_I", |v| splat(v, v.m.value(2, 5).sext(v.sew)));
    add(table, &format!("FMV_V_{FLOATS}"), |v| splat(v, v.m.value(2, v.sew)));
    add(table, "MV_S_X", |v| insert(v, x(v.m, 2).sext(v.sew)));
    add(table, &format!("FMV_S_{FLOATS}"), |v| insert(v, v.m.value(2, v.sew)));
    add(table, "MV_X_S", |v| v.m.set(0, extract(v).sext(xlen(v.m))));
    add(table, &format!("FMV_{FLOATS}_S"), |v| set_boxed(v.m, extract(v)));
    add(table, "ID_V", |v| v.write(&mut |i| constant(i, v.sew)));
    add(table, &format!("{{,F}}MERGE_V{{V,X,I,{FLOATS}}}M"), |v| {
        v.write(&mut |i| v.v0(i).select(v.b(i), v.a(i)));
    });
    add(table, &format!("{{,F}}SLIDE1UP_V{{X,{FLOATS}}}"), |v| {
        v.write(&mut |i| if i == 0 { v.b(0) } else { v.a(i - 1) });
    });
    add(table, &format!("{{,F}}SLIDE1DOWN_V{{X,{FLOATS}}}"), |v| {
        v.write(&mut |i| v.is_in_body(i + 1).select(v.a((i + 1).min(v.vlmax - 1)), v.b(0)));
    });
    add(table, "SLIDEDOWN_V{X,I}", |v| {
        let moved =
            slid(v, |elements, by| elements.get(by..).map(<[_]>::to_vec).unwrap_or_default());
        v.relaxed_if_single(false).write(&mut |i| moved[i as usize]);
    });
    add(table, "SLIDEUP_V{X,I}", slide_up);
    add(table, "RGATHER_V{X,I}", |v| {
        let element = gathered(v, offset(v));
        v.write(&mut |_| element);
    });
    add(table, "RGATHER_VV", |v| v.write(&mut |i| gathered(v, v.b(i))));
    add(table, "RGATHEREI16_VV", |v| v.write(&mut |i| gathered(v, v.element(v.first + 1, i, 16))));
    add(table, "COMPRESS_VM", compress);
}

fn splat(v: &Pseudo, value: Value) {
    v.relaxed_if_single(true).write(&mut |_| value);
}

fn insert(v: &Pseudo, value: Value) {
    v.demanding(Demand::FirstElement { may_be_wider: !v.has_passthru() }).write_first(value);
}

fn extract(v: &Pseudo) -> Value {
    v.demanding(Demand::FirstElement { may_be_wider: false }).checked(v.a(0))
}

/// A scalar that counts elements, and so is not cut to SEW.
fn offset(v: &Pseudo) -> Value {
    match v.form.source {
        Source::Immediate => v.m.value(v.first + 1, 5).zext(xlen(v.m)),
        _ => x(v.m, v.first + 1),
    }
}

fn elements(v: &Pseudo) -> Vec<Value> {
    (0..v.vlmax).map(|i| v.a(i)).collect()
}

/// The source's elements after `shift` has moved them by each set bit of the offset. Zeros fill in.
fn slid(v: &Pseudo, shift: fn(&[Value], usize) -> Vec<Value>) -> Vec<Value> {
    let (offset, zero) = (offset(v), constant(0, v.sew));
    let mut elements = elements(v);
    for bit in 0..v.vlmax.ilog2() {
        let moved = shift(&elements, 1 << bit);
        for (index, element) in elements.iter_mut().enumerate() {
            *element = offset.bit(bit).select(moved.get(index).copied().unwrap_or(zero), *element);
        }
    }
    let is_within = offset.ult(i64::from(v.vlmax));
    elements.into_iter().map(|element| is_within.select(element, zero)).collect()
}

/// The elements below the offset stay as they are, whatever the policies say.
fn slide_up(v: &Pseudo) {
    let moved = slid(v, |elements, by| [&elements[..by], elements].concat());
    let result = v.group(0, v.m.bits(0), &mut |i| moved[i as usize]);
    let offset = offset(v);
    let parts = result.lanes(v.sew).zip(0..).map(|(element, i): (_, u32)| {
        let is_below = v.is_in_body(i) & constant(i, offset.bits()).ult(offset);
        is_below.select(v.kept(i * v.sew, v.sew, 0), element)
    });
    v.relaxed_if_single(false).set(Value::join(parts));
}

/// Zero past VLMAX.
fn gathered(v: &Pseudo, index: Value) -> Value {
    let mut choices = elements(v);
    let index = index.zext(index.bits().max(16));
    for bit in 0..v.vlmax.ilog2() {
        let is_odd = index.bit(bit);
        choices = choices.chunks(2).map(|pair| is_odd.select(pair[1], pair[0])).collect();
    }
    index.ult(i64::from(v.vlmax)).select(choices[0], constant(0, v.sew))
}

fn compress(v: &Pseudo) {
    let size = v.m.bits(0) / v.sew;
    let mut result = Vec::from_iter((0..size).map(|i| v.tail(i * v.sew, v.sew)));
    let mut count = constant(0, 16);
    for from in v.indexes() {
        let (is_taken, element) = (v.is_in_body(from) & v.v0(from), v.a(from));
        for (slot, to) in result.iter_mut().zip(0..=i64::from(from)) {
            *slot = (is_taken & count.eq(to)).select(element, *slot);
        }
        count = count + is_taken.zext(16);
    }
    v.set(Value::join(result));
}
