//! Products of words and of halves.

use super::integer::HALVES;
use super::{Binary, double, operand, saturated, word};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value};

const PRODUCTS: &[(&str, Binary)] = &[
    ("M2_mpy{i,ui,smi,sip}", |a, b| a * b),
    ("M2_mpy_up", |a, b| a.mul_high(b, true)),
    ("M2_mpyu_up", |a, b| a.mul_high(b, false)),
    ("M2_mpysu_up", |a, b| (a.sext(64) * b.zext(64)).high(32)),
    ("M2_mpy_up_s1", |a, b| a.mul_wide(b, true).slice(31, 32)),
    ("M2_dpmpyss_rnd_s0", |a, b| (a.mul_wide(b, true) + 0x8000_0000).high(32)),
];

const ACCUMULATIONS: [(&str, Option<Binary>); 3] =
    [("", None), ("_acc", Some(|a, b| a + b)), ("_nac", Some(|a, b| a - b))];

pub fn define(table: &mut Meanings) {
    for &(names, result) in PRODUCTS {
        table.add(names, move |m| m.set(0, result(word(m, 1), word(m, 2))));
    }
    table.add("M2_mpysin", |m| m.set(0, word(m, 1) * -m.imm_within(2, 0..256)));
    table.add("M2_mac{i,sip} M4_mpyr{i,r}_add{i,r} M4_mpyri_addr_u2", |m| {
        m.set(0, word(m, 1) + word(m, 2) * word(m, 3));
    });
    table.require("M4_mpyri_addi", |m| m.require_within(3, 0..64));
    table.require("M4_mpyri_addr_u2", |m| m.require(m.imm_within(2, 0..256) % 4 == 0));
    table.add("M2_macsin M2_mnaci", |m| m.set(0, word(m, 1) - word(m, 2) * word(m, 3)));
    for (infix, accumulate) in ACCUMULATIONS {
        let first = 1 + usize::from(accumulate.is_some());
        for (letters, is_signed) in [("ss", true), ("uu", false)] {
            table.add(format!("M2_dpmpy{letters}{infix}_s0"), move |m| {
                let product = word(m, first).mul_wide(word(m, first + 1), is_signed);
                m.set(0, accumulate.map_or(product, |with| with(double(m, 1), product)));
            });
        }
    }
    table.add_each("M2_mpy*_{l,h}{l,h}_s{0,1}", of_halves);
}

/// `M2_mpy[u][d][_acc|_nac][_sat][_rnd]_hl_s1`
fn of_halves(name: &str) -> Option<impl Fn(&Context) + use<>> {
    let kind = name.split('_').nth(1)?;
    let (is_signed, bits) = (!kind.contains('u'), if kind.ends_with('d') { 64 } else { 32 });
    let offsets = HALVES.iter().find(|it| Some(it.0) == name.rsplit('_').nth(1))?.1;
    let accumulate = ACCUMULATIONS.iter().rfind(|it| name.contains(it.0))?.1;
    let (saturates, shift) = (name.contains("_sat"), i64::from(name.ends_with('1')));
    let rounding = if name.contains("_rnd") { 0x8000 } else { 0 };
    let first = 1 + usize::from(accumulate.is_some());
    Some(move |m: &Context| {
        let half = |at: usize| word(m, first + at).slice(offsets[at], 16).extend(64, is_signed);
        let product: Value = ((half(0) * half(1)) << shift) + rounding;
        let exact = accumulate.map_or(product, |with| with(operand(m, 1, bits).sext(64), product));
        m.set(0, if saturates { saturated(m, exact, 32, true) } else { exact.low(bits) });
    })
}
