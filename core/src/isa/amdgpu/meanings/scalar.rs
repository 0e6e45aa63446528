//! The scalar unit's integer instructions, and its writes of `$mode`.

use super::alu::{Alu, Compute, Signature, U32};
use super::integer;
use super::vector::Test;
use super::wave::{self, Carrying, WaveContext, bit, by_halves};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, undefined};

type Logic = fn(Value, Value) -> Value;

/// The second input of a `SAVEEXEC` form is `$exec`.
const LOGIC: [(&str, Logic); 10] = [
    ("AND", |a, b| a & b),
    ("OR", |a, b| a | b),
    ("XOR", |a, b| a ^ b),
    ("NAND", |a, b| !(a & b)),
    ("NOR", |a, b| !(a | b)),
    ("XNOR", |a, b| !(a ^ b)),
    ("ANDN1", |a, b| !a & b),
    ("ANDN2", |a, b| a & !b),
    ("ORN1", |a, b| !a | b),
    ("ORN2", |a, b| a | !b),
];

/// `$scc` tells whether the result is not zero.
const TESTED: &[(&str, Compute)] = &[
    ("NOT_B{32,64}", |x| !x.a()),
    ("LSHL_B{32,64}", integer::shift_left),
    ("{LSHR_B,ASHR_I}{32,64}", integer::shift_right),
    ("BFE_{I,U}{32,64}", |x| {
        integer::extract(x.a(), x.amount(1), x.source(1, U32).slice(16, 7), x.is_signed())
    }),
    ("ABS_I32", |x| x.a().abs()),
    ("ABSDIFF_I32", |x| (x.a() - x.b()).abs()),
    ("BCNT0_I32_B{32,64}", |x| (!x.a()).count_ones().low(32)),
    ("BCNT1_I32_B{32,64}", |x| x.a().count_ones().low(32)),
    ("WQM_B{32,64}", |x| x.a().map_lanes(4, |quad| quad.ne(0).sext(4))),
    ("QUADMASK_B{32,64}", |x| x.a().map_lanes(4, |quad| quad.ne(0)).zext(x.bits())),
];

/// These leave `$scc` alone, or set it in their own way.
const OTHERS: &[(&str, Compute)] = &[
    ("MOV_B{32,64}{,_term} MOV_B64_IMM_PSEUDO", |x| x.a()),
    ("INVERSE_BALLOT_U{32,64}", |x| x.a()),
    ("MOVK_I32", |x| short(x, 1)),
    ("CMOV_B{32,64}", |x| x.m.scc().select(x.a(), x.m.get(0))),
    ("CMOVK_I32", |x| x.m.scc().select(short(x, 1), x.m.get(0))),
    ("CSELECT_B{32,64}", |x| x.m.scc().select(x.a(), x.b())),
    ("ADD_U32", |x| flagged(x, wave::add(x.a(), x.b(), bit(false)))),
    ("ADDC_U32", |x| flagged(x, wave::add(x.a(), x.b(), x.m.scc()))),
    ("SUB_U32", |x| flagged(x, wave::subtract(x.a(), x.b(), bit(false)))),
    ("SUBB_U32", |x| flagged(x, wave::subtract(x.a(), x.b(), x.m.scc()))),
    ("ADD_I32", |x| overflowing(x, x.a().add_with_carry(x.b(), bit(false)))),
    ("ADDK_I32", |x| overflowing(x, x.a().add_with_carry(short(x, 2), bit(false)))),
    ("SUB_I32", |x| overflowing(x, x.a().sub_with_borrow(x.b(), bit(false)))),
    ("ADD_U64", |x| by_halves(wave::add, x.a(), x.b())),
    ("SUB_U64", |x| by_halves(wave::subtract, x.a(), x.b())),
    ("ADD_U64_PSEUDO", |x| flagged(x, (by_halves(wave::add, x.a(), x.b()), undefined(1)))),
    ("SUB_U64_PSEUDO", |x| flagged(x, (by_halves(wave::subtract, x.a(), x.b()), undefined(1)))),
    ("LSHL{1,2,3,4}_ADD_U32", |x| {
        let amount = i64::from(x.signature.name.as_bytes()["LSHL".len()] - b'0');
        let sum = |bits| (x.a().zext(bits) << amount) + x.b().zext(bits);
        flagged(x, (sum(32), sum(64).high(32).ne(0)))
    }),
    ("MUL_{I32,U64}", |x| x.a() * x.b()),
    ("MUL_{I64_I32,U64_U32}_PSEUDO", |x| x.m.value(1, 64) * x.m.value(2, 64)),
    ("MULK_I32", |x| x.a() * short(x, 2)),
    ("MUL_HI_{I,U}32", integer::multiply_high),
    ("MIN_{I,U}32", |x| flagged(x, (integer::min(x), x.a().lt(x.b(), x.is_signed())))),
    ("MAX_{I,U}32", |x| {
        // The manuals disagree about equal inputs.
        let tie = x.m.operator("max_tie", &[x.a()], 1);
        flagged(x, (integer::max(x), x.a().eq(x.b()).select(tie, x.a().gt(x.b(), x.is_signed()))))
    }),
    ("BFM_B{32,64}", integer::field_mask),
    ("BREV_B{32,64}", |x| x.a().reverse(1)),
    ("FF0_I32_B{32,64}", |x| integer::first_low_bit(!x.a())),
    ("FF1_I32_B{32,64}", |x| integer::first_low_bit(x.a())),
    ("FLBIT_I32{,_B32,_B64,_I64}", integer::first_high_bit),
    ("SEXT_I32_I{8,16}", |x| x.a().sext(32)),
    ("BITSET0_B{32,64}", |x| x.b() & !(constant(1, x.bits()) << x.amount(0))),
    ("BITSET1_B{32,64}", |x| x.b() | constant(1, x.bits()) << x.amount(0)),
    ("BITREPLICATE_B64_B32", |x| x.a().map_lanes(1, |bit| bit.sext(2))),
    ("PACK_LL_B32_B16", |x| x.a().concat(x.b())),
    ("PACK_LH_B32_B16", |x| x.a().concat(x.source(1, U32).high(16))),
    ("PACK_HL_B32_B16", |x| x.source(0, U32).high(16).concat(x.b())),
    ("PACK_HH_B32_B16", |x| x.source(0, U32).high(16).concat(x.source(1, U32).high(16))),
];

pub fn define(table: &mut Meanings) {
    for (name, logic) in LOGIC {
        add(table, &format!("{name}_B{{32,64}}{{,_term}}"), move |x| {
            set_tested(x.m, logic(x.a(), x.b()));
        });
        for (form, saves) in [("SAVEEXEC", true), ("WREXEC", false)] {
            add(table, &format!("{name}_{form}_B{{32,64}}{{,_term}}"), move |x| {
                let (m, exec) = (x.m, if x.bits() == 32 { "exec_lo" } else { "exec" });
                let mask = logic(x.a(), m.get(exec));
                m.set(0, if saves { m.get(exec) } else { mask });
                m.set(exec, mask);
                m.set_scc(mask.ne(0));
            });
        }
    }
    for &(patterns, compute) in TESTED {
        add(table, patterns, move |x| set_tested(x.m, compute(x)));
    }
    for &(patterns, compute) in OTHERS {
        add(table, patterns, move |x| x.m.set(0, compute(x)));
    }
    table.add("S_UADDO_PSEUDO", |m| with_carry_mask(m, wave::add, bit(false)));
    table.add("S_USUBO_PSEUDO", |m| with_carry_mask(m, wave::subtract, bit(false)));
    table.add("S_ADD_CO_PSEUDO", |m| with_carry_mask(m, wave::add, m.mask(4).ne(0)));
    table.add("S_SUB_CO_PSEUDO", |m| with_carry_mask(m, wave::subtract, m.mask(4).ne(0)));
    define_compares(table);
    define_mode(table);
}

/// The sources follow the result.
fn add(
    table: &mut Meanings,
    patterns: &str,
    meaning: impl Fn(&Alu) + Copy + Send + Sync + 'static,
) {
    for pattern in patterns.split(' ') {
        table.add_each(format!("S_{pattern}"), |name| {
            let signature = Signature::of(&name[2..]);
            Some(move |m: &Context| {
                meaning(&Alu::with_sources(m, signature, (1..m.count()).collect()));
            })
        });
    }
}

fn set_tested(m: &Context, result: Value) {
    m.set(0, result);
    m.set_scc(result.ne(0));
}

fn flagged(x: &Alu, (result, flag): (Value, Value)) -> Value {
    x.m.set_scc(flag);
    result
}

fn overflowing(x: &Alu, [result, _, overflow]: [Value; 3]) -> Value {
    flagged(x, (result, overflow))
}

fn short(x: &Alu, position: usize) -> Value {
    x.m.value(position, 16).extend(32, x.is_signed())
}

fn with_carry_mask(m: &Context, step: Carrying, carry: Value) {
    let (result, carry) = step(m.value(2, 32), m.value(3, 32), carry);
    m.set(0, result);
    m.set(1, carry.sext(m.wave_size()));
    m.clobber("scc");
}

fn define_compares(table: &mut Meanings) {
    table.add_each("S_CMP{,K}_{EQ,LG,LT,LE,GT,GE}_{I32,U32,U64}", |name| {
        let (signature, is_short) = (Signature::of(name), name.starts_with("S_CMPK"));
        let Test::Integer(test) = Test::named(name.split('_').nth(2)?, signature.input)? else {
            return None;
        };
        Some(move |m: &Context| {
            let x = Alu::with_sources(m, signature, vec![0, 1]);
            m.set_scc(test(x.a(), if is_short { short(&x, 1) } else { x.b() }, x.is_signed()));
        })
    });
    table.add_each("S_BITCMP{0,1}_B{32,64}", |name| {
        let (signature, wanted) = (Signature::of(name), name.starts_with("S_BITCMP1"));
        Some(move |m: &Context| {
            let x = Alu::with_sources(m, signature, vec![0, 1]);
            m.set_scc((x.a() >> x.amount(1)).bit(0) ^ bit(!wanted));
        })
    });
}

fn define_mode(table: &mut Meanings) {
    table.add("S_ROUND_MODE", |m| m.set_field("mode", 0, m.value(0, 4)));
    table.add("S_DENORM_MODE", |m| m.set_field("mode", 4, m.value(0, 4)));
    table.add("S_SETREG_{,IMM32_}B32{,_mode}", |m| {
        let (offset, bits) = mode_field(m);
        m.set_field("mode", offset, m.value(0, bits));
    });
    table.add("S_GETREG_B32", |m| {
        let (offset, bits) = mode_field(m);
        m.set(0, m.read_mode("mode", offset, bits).zext(32));
    });
}

/// The offset and width in `hwreg(HW_REG_MODE, offset, width)`. Other registers have no meaning.
fn mode_field(m: &Context) -> (u32, u32) {
    let encoded = m.imm(1) as u32;
    let (offset, bits) = (encoded >> 6 & 31, (encoded >> 11 & 31) + 1);
    m.require(encoded & 63 == 1);
    (offset, bits.min(32 - offset))
}
