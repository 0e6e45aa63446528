//! Moves, sums and logic on words and register pairs, and their predicated forms.

use super::{
    Binary, PREDICATES, Unary, double, operand, predicated, saturated, with_predicates, word,
};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value};

/// The forms on words, on pairs, the stems of the predicated forms on words, and the result.
const BINARY: &[(&str, &str, &str, Binary)] = &[
    ("A2_add{,i} PS_fi", "A2_addp", "A2_padd{,i}", |a, b| a + b),
    ("A2_sub{,ri}", "A2_subp", "A2_psub", |a, b| a - b),
    ("A2_and{,ir}", "A2_andp", "A2_pand", |a, b| a & b),
    ("A2_or{,ir}", "A2_orp", "A2_por", |a, b| a | b),
    ("A2_xor", "A2_xorp", "A2_pxor", |a, b| a ^ b),
    ("A4_andn", "A4_andnp", "", |a, b| a & !b),
    ("A4_orn", "A4_ornp", "", |a, b| a | !b),
    ("A2_min", "A2_minp", "", |a, b| a.min(b, true)),
    ("A2_minu", "A2_minup", "", |a, b| a.min(b, false)),
    ("A2_max", "A2_maxp", "", |a, b| a.max(b, true)),
    ("A2_maxu", "A2_maxup", "", |a, b| a.max(b, false)),
    ("A4_rcmpeq{,i}", "", "", |a, b| a.eq(b).zext(32)),
    ("A4_rcmpneq{,i}", "", "", |a, b| a.ne(b).zext(32)),
    ("S4_parity", "S2_parityp", "", |a, b| (a & b).count_ones().low(1).zext(32)),
    ("A2_tfril", "", "", |a, b| a.insert(0, b.low(16))),
    ("A2_tfrih", "", "", |a, b| a.insert(16, b.low(16))),
];

const UNARY: &[(&str, &str, &str, Unary)] = &[
    ("A2_tfr{,si,crr,rcr} CONST32", "A2_tfrp{,i} A4_tfr{cpp,pcp} CONST64", "A2_tfr", |a| a),
    ("A2_neg", "A2_negp", "", |a| -a),
    ("A2_not", "A2_notp", "", |a| !a),
    ("A2_abs", "A2_absp", "", Value::abs),
    ("A2_sxtb", "", "A4_psxtb", |a| a.low(8).sext(32)),
    ("A2_sxth", "", "A4_psxth", |a| a.low(16).sext(32)),
    ("A2_zxtb", "", "A4_pzxtb", |a| a.low(8).zext(32)),
    ("A2_zxth", "", "A4_pzxth", |a| a.low(16).zext(32)),
    ("A2_aslh", "", "A4_paslh", |a| a << 16),
    ("A2_asrh", "", "A4_pasrh", |a| a.ashr(16)),
    ("A2_sxtw", "", "", |a| a.sext(64)),
    ("A2_swiz", "", "", |a| a.reverse(8)),
    ("S2_brev", "S2_brevp", "", |a| a.reverse(1)),
    ("S2_cl0", "S2_cl0p", "", |a| a.leading_zeros().low(32)),
    ("S2_cl1", "S2_cl1p", "", |a| (!a).leading_zeros().low(32)),
    ("S2_clb", "S2_clbp", "", |a| a.sign().select(!a, a).leading_zeros().low(32)),
    ("S2_ct0", "S2_ct0p", "", |a| a.trailing_zeros().low(32)),
    ("S2_ct1", "S2_ct1p", "", |a| (!a).trailing_zeros().low(32)),
    ("", "S5_popcountp", "", |a| a.count_ones().low(32)),
];

type Ternary = fn(Value, Value, Value) -> Value;

const TERNARY: &[(&str, Ternary)] = &[
    ("M2_acci{,i} S4_addaddi", |a, b, c| a + b + c),
    ("M2_nacci{,i}", |a, b, c| a - (b + c)),
    ("M2_subacc S4_subaddi", |a, b, c| a + (b - c)),
    ("M2_xor_xacc", |a, b, c| a ^ b ^ c),
    ("S4_or_andi{,x}", |a, b, c| a | (b & c)),
    ("S4_or_ori", |a, b, c| a | b | c),
];

/// Also on predicates.
pub const LOGIC: [(&str, Binary); 5] = [
    ("and", |a, b| a & b),
    ("or", |a, b| a | b),
    ("xor", |a, b| a ^ b),
    ("andn", |a, b| a & !b),
    ("orn", |a, b| a | !b),
];

/// The letters by which a name picks a half of each of two words.
pub const HALVES: [(&str, [u32; 2]); 4] =
    [("ll", [0, 0]), ("lh", [0, 16]), ("hl", [16, 0]), ("hh", [16, 16])];

pub fn define(table: &mut Meanings) {
    for &(words, pairs, stem, result) in BINARY {
        add_forms(table, [words, pairs, stem], move |m, first, bits| {
            result(operand(m, first, bits), operand(m, first + 1, bits))
        });
    }
    for &(words, pairs, stem, result) in UNARY {
        add_forms(table, [words, pairs, stem], move |m, first, bits| {
            result(operand(m, first, bits))
        });
    }
    for &(names, result) in TERNARY {
        table.add(names, move |m| m.set(0, result(word(m, 1), word(m, 2), word(m, 3))));
    }
    for (outer_name, outer) in LOGIC {
        for (inner_name, inner) in LOGIC {
            table.add(format!("M4_{outer_name}_{inner_name}"), move |m| {
                m.set(0, outer(word(m, 1), inner(word(m, 2), word(m, 3))));
            });
        }
    }
    table.add("M4_xor_xacc", |m| m.set(0, double(m, 1) ^ double(m, 2) ^ double(m, 3)));
    table.add("A2_addsp{,l}", |m| m.set(0, word(m, 1).sext(64) + double(m, 2)));
    table.add("A2_addsph", |m| m.set(0, double(m, 1).high(32).sext(64) + double(m, 2)));
    table.add("C4_addipc", |m| {
        let is_relative = m.target_flags(1).contains("hexagon-pcrel");
        m.set(0, if is_relative { word(m, 1) } else { m.unsupported() });
    });
    table.add("A2_nop", |_| {});
    define_moves(table);
    define_saturating(table);
}

/// `result` takes the position of the first input, and the inputs' width.
fn add_forms(
    table: &mut Meanings,
    [words, pairs, stem]: [&str; 3],
    result: impl Fn(&Context, usize, u32) -> Value + Copy + Send + Sync + 'static,
) {
    table.add(words, move |m| m.set(0, result(m, 1, 32)));
    table.add(pairs, move |m| m.set(0, result(m, 1, 64)));
    for (suffix, predicate) in PREDICATES {
        table.add(format!("{stem}{suffix}"), move |m| {
            m.when(predicate.holds(m, 1), || m.set(0, result(m, 2, 32)));
        });
    }
}

fn define_moves(table: &mut Meanings) {
    let combine = |m: &Context, first: usize| m.set(0, word(m, first + 1).concat(word(m, first)));
    table.add("A2_combinew A4_combine{ir,ri}", move |m| combine(m, 1));
    for (name, unextended) in [("A2_combineii", 2), ("A4_combineii", 1)] {
        table.add(name, move |m| {
            m.imm_within(unextended, -128..128);
            combine(m, 1);
        });
    }
    for (suffix, predicate) in with_predicates().skip(1) {
        let (sense, new) = suffix.split_at(1);
        table.add(format!("A2_tfrp{suffix}"), move |m| {
            predicated(m, predicate, 1, &|first| m.set(0, double(m, first)));
        });
        table.add(format!("C2_cmove{new}i{sense}"), move |m| {
            predicated(m, predicate, 1, &|first| m.set(0, word(m, first)));
        });
        table.add(format!("C2_ccombinew{new}{sense}"), move |m| {
            predicated(m, predicate, 1, &|first| combine(m, first));
        });
    }
    for (names, bits) in [("C2_mux{,ii,ir,ri}", 32), ("PS_pselect", 64)] {
        table.add(names, move |m| {
            m.set(0, operand(m, 1, 1).select(operand(m, 2, bits), operand(m, 3, bits)));
        });
    }
    table.require("A2_tfrpi", |m| m.require_within(1, -128..128));
    table.require("C2_muxii", |m| _ = m.imm_within(3, -128..128));
    for (letters, [a, b]) in HALVES {
        table.add(format!("A2_combine_{letters}"), move |m| {
            m.set(0, word(m, 2).slice(b, 16).concat(word(m, 1).slice(a, 16)));
        });
    }
}

fn define_saturating(table: &mut Meanings) {
    let wide = |m: &Context, position| word(m, position).sext(64);
    let sums: [(&str, Binary); 2] = [("add", |a, b| a + b), ("sub", |a, b| a - b)];
    for (name, sum) in sums {
        table.add(format!("A2_{name}sat"), move |m| {
            m.set(0, saturated(m, sum(wide(m, 1), wide(m, 2)), 32, true));
        });
        for (letters, offsets) in HALVES {
            for (infix, saturates) in [("", false), ("_sat", true)] {
                let half =
                    move |m: &Context, at: usize| word(m, at + 1).slice(offsets[at], 16).sext(32);
                let result = move |m: &Context| match sum(half(m, 0), half(m, 1)) {
                    exact if saturates => saturated(m, exact, 16, true),
                    exact => exact.low(16),
                };
                table.add(format!("A2_{name}h_h16{infix}_{letters}"), move |m| {
                    m.set(0, result(m).zext(32) << 16);
                });
                // These names give the halves in the opposite order.
                let letters = String::from_iter(letters.chars().rev());
                table.add(format!("A2_{name}h_l16{infix}_{letters}"), move |m| {
                    m.set(0, result(m).sext(32));
                });
            }
        }
    }
    table.add("A2_addpsat", |m| {
        m.set(0, saturated(m, double(m, 1).sext(65) + double(m, 2).sext(65), 64, true));
    });
    table.add("A2_negsat", move |m| m.set(0, saturated(m, -wide(m, 1), 32, true)));
    table.add("A2_abssat", move |m| m.set(0, saturated(m, wide(m, 1).abs(), 32, true)));
    table.add("A2_sat", |m| m.set(0, saturated(m, double(m, 1), 32, true)));
    for (name, bits, is_signed) in
        [("b", 8, true), ("ub", 8, false), ("h", 16, true), ("uh", 16, false)]
    {
        table.add(format!("A2_sat{name}"), move |m| {
            m.set(0, saturated(m, word(m, 1), bits, is_signed).extend(32, is_signed));
        });
    }
}
