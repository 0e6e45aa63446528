//! Floating point, in the default mode. The layout of IEEE numbers serves the targets too.

use super::types::{Element, boolean, elements, in_brackets, poison_if, set, set_each, whole};
use crate::isa::ieee::{negated, unrounded, with_sign};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, Value, constant, mask};

/// The opcodes, their operation, and how many inputs it takes.
const EXACT: &[(&str, Float, usize)] = &[
    ("G_FADD", Float::Add, 2),
    ("G_FSUB", Float::Sub, 2),
    ("G_FMUL", Float::Mul, 2),
    ("G_FDIV", Float::Div, 2),
    ("G_FMA", Float::MulAdd, 3),
    ("G_FSQRT", Float::Sqrt, 1),
    ("G_FFLOOR", Float::Floor, 1),
    ("G_FCEIL", Float::Ceil, 1),
    ("G_INTRINSIC_TRUNC", Float::Truncate, 1),
    ("G_INTRINSIC_ROUND", Float::RoundTiesAway, 1),
    ("G_{INTRINSIC_ROUNDEVEN,FRINT,FNEARBYINT}", Float::RoundTiesEven, 1),
    ("G_FP{EXT,TRUNC}", Float::Convert, 1),
    ("G_SITOFP", Float::FromSigned, 1),
    ("G_UITOFP", Float::FromUnsigned, 1),
    ("G_FPTOSI_SAT", Float::ToSigned, 1),
    ("G_FPTOUI_SAT", Float::ToUnsigned, 1),
    ("G_FMINIMUM", Float::Minimum, 2),
    ("G_FMAXIMUM", Float::Maximum, 2),
    ("G_FMINIMUMNUM", Float::MinimumNumber, 2),
    ("G_FMAXIMUMNUM", Float::MaximumNumber, 2),
];

const NAMED: &str = "G_F{REM,POW,POWI,EXP,EXP2,EXP10,LOG,LOG2,LOG10,LDEXP,CANONICALIZE} \
    G_F{,A}{SIN,COS,TAN} G_F{SINH,COSH,TANH,ATAN2} G_INTRINSIC_{L,LL}RINT G_{L,LL}ROUND";

/// By their outcomes, as [`compare_floats`] takes them.
const PREDICATES: [&str; 16] = [
    "false", "olt", "oeq", "ole", "ogt", "one", "oge", "ord", "uno", "ult", "ueq", "ule", "ugt",
    "une", "uge", "true",
];

pub fn define(table: &mut Meanings) {
    for &(patterns, operation, count) in EXACT {
        table.add(patterns, move |m| {
            set_each(m, 0, |x| unrounded(m, operation, &inputs(x, count), x.bits()))
        });
    }
    for (name, operation, is_signed) in
        [("G_FPTOSI", Float::ToSigned, true), ("G_FPTOUI", Float::ToUnsigned, false)]
    {
        table.add(name, move |m| set_each(m, 0, |x| to_integer(x, operation, is_signed)));
    }
    table.add_each(NAMED, |name| {
        Some(move |m: &Context| {
            set_each(m, 0, |x| m.operator(name, &inputs(x, m.count() - 1), x.bits()))
        })
    });
    // Which zero these give, and what of a signalling NaN, is the target's choice.
    table.add_each("G_F{MIN,MAX}NUM{,_IEEE} G_FMAD", |name| {
        Some(move |m: &Context| {
            set_each(m, 0, |x| m.commutative(name, &inputs(x, m.count() - 1), x.bits()))
        })
    });
    table.add("G_FNEG", |m| set_each(m, 0, |x| negated(x.a())));
    table.add("G_FABS", |m| set_each(m, 0, |x| with_sign(x.a(), constant(0, 1))));
    table.add("G_FCOPYSIGN", |m| set_each(m, 0, |x| with_sign(x.a(), x.b().sign())));
    table.add("G_IS_FPCLASS", |m| {
        set_each(m, 0, |x| boolean(m, 0, is_in_class(x.a(), m.value(2, 10))))
    });
    table.add("G_FCMP", |m| {
        let Some(outcomes) = PREDICATES.iter().position(|&it| it == in_brackets(m, 1)) else {
            m.unsupported();
            return;
        };
        set_each(m, 0, |x| {
            boolean(m, 0, compare_floats(m, outcomes as u8, x.b(), x.c(), constant(0, 1)))
        });
    });
    for (name, operation) in [("FADD", Float::Add), ("FMUL", Float::Mul)] {
        table.add(format!("G_VECREDUCE_SEQ_{name}"), move |m| {
            let step = |all: Value, next| unrounded(m, operation, &[all, next], all.bits());
            set(m, 0, elements(m, 2).into_iter().fold(whole(m, 1), step));
        });
    }
}

fn inputs(x: Element, count: usize) -> Vec<Value> {
    (1..=count).map(|position| x.at(position)).collect()
}

/// Poison unless it fits, which a wider conversion shows.
fn to_integer(x: Element, operation: Float, is_signed: bool) -> Value {
    let result = unrounded(x.m, operation, &[x.a()], x.bits());
    if x.bits() > 64 {
        return result;
    }
    let wider = unrounded(x.m, Float::ToSigned, &[x.a()], x.bits() + 2);
    let is_nan = unrounded(x.m, Float::Unordered, &[x.a(), x.a()], 1);
    poison_if(is_nan | wider.ne(result.extend(x.bits() + 2, is_signed)), result)
}

/// The bits of `outcomes` are less, equal, greater and unordered, from the lowest on.
pub fn compare_floats(m: &Context, outcomes: u8, a: Value, b: Value, mode: Value) -> Value {
    let test = |operation, a, b| m.float(operation, &[a, b], mode, 1);
    match outcomes {
        8.. => !compare_floats(m, !outcomes & 7, a, b, mode),
        7 => !test(Float::Unordered, a, b),
        _ => [(1, Float::Less, a, b), (2, Float::Equal, a, b), (4, Float::Less, b, a)]
            .into_iter()
            .filter(|outcome| outcomes & outcome.0 != 0)
            .fold(constant(0, 1), |any, (_, operation, a, b)| any | test(operation, a, b)),
    }
}

fn fraction_bits(bits: u32) -> u32 {
    match bits {
        16 => 10,
        32 => 23,
        64 => 52,
        128 => 112,
        _ => crate::meaning::Arena::spoil(1).bits(),
    }
}

/// `classes` is a mask as `llvm.is.fpclass` takes it.
pub fn is_in_class(value: Value, classes: Value) -> Value {
    let fraction = value.low(fraction_bits(value.bits()));
    let exponent = value.slice(fraction.bits(), value.bits().saturating_sub(fraction.bits() + 1));
    let (is_least, is_greatest, is_whole) = (exponent.eq(0), exponent.eq(-1), fraction.eq(0));
    let is_nan = is_greatest & !is_whole;
    let magnitudes = [
        is_least & is_whole,
        is_least & !is_whole,
        !is_least & !is_greatest,
        is_greatest & is_whole,
    ];
    let tests = [is_nan & !fraction.sign(), is_nan & fraction.sign()]
        .into_iter()
        .chain(magnitudes.into_iter().rev().map(|it| it & value.sign()))
        .chain(magnitudes.map(|it| it & !value.sign()));
    let asked = tests.zip(classes.lanes(1)).filter(|(_, class)| class.as_constant() != Some(0));
    asked.fold(constant(0, 1), |any, (test, class)| any | test & class)
}

pub fn one(bits: u32) -> Value {
    constant((mask(bits - 2) & !mask(fraction_bits(bits))) as i128, bits)
}

/// The positive quiet NaN.
pub fn nan(bits: u32) -> Value {
    constant((mask(bits - 1) & !mask(fraction_bits(bits) - 1)) as i128, bits)
}
