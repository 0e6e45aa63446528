//! Integer and pointer arithmetic.
//!
//! `exact`, `disjoint`, `nneg` and `samesign` make poison, since selection relies on them.
//! The flags about wrapping are not modelled.

use super::types::{
    Element, Type, boolean, elements, in_brackets, is_true, number, poison_if, set, set_each,
};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant, mask, undefined};
use crate::mir::InstFlags;

type Compute = fn(Element) -> Value;
/// The flag tells whether the opcode is the signed one.
type Signed = fn(Element, bool) -> Value;

const PLAIN: &[(&str, Compute)] = &[
    ("G_{FREEZE,CONSTANT_FOLD_BARRIER}", |x| x.a()),
    ("G_IMPLICIT_DEF", |x| undefined(x.bits())),
    ("G_ANYEXT", |x| x.a().any_ext(x.bits())),
    ("G_TRUNC", |x| {
        let result = x.a().any_ext(x.bits());
        let loses = |is_signed| result.extend(x.a().bits(), is_signed).ne(x.a());
        promised(x, "nsw", || loses(true), promised(x, "nuw", || loses(false), result))
    }),
    ("G_{PTRTOINT,INTTOPTR}", |x| x.a().zext(x.bits())),
    ("G_ZEXT", |x| promised(x, "nneg", || x.a().sign(), x.a().zext(x.bits()))),
    ("G_SEXT", |x| x.a().sext(x.bits())),
    ("G_SEXT_INREG", |x| x.a().low(number(x.m, 2)).sext(x.bits())),
    ("G_ASSERT_ALIGN", |x| poison_if((x.a() & x.m.imm(2).wrapping_sub(1)).ne(0), x.a())),
    ("G_TRUNC_SSAT_S", |x| x.a().saturate(x.bits(), true)),
    ("G_TRUNC_SSAT_U", |x| x.a().saturate(x.bits(), false)),
    ("G_TRUNC_USAT_U", |x| x.a().umin(constant(-1, x.bits()).zext(x.a().bits())).low(x.bits())),
    ("G_ADD", |x| x.a() + x.b()),
    ("G_PTR_ADD", |x| x.a() + x.b().sext(x.bits())),
    ("G_SUB", |x| x.a() - x.b()),
    ("G_MUL", |x| x.a() * x.b()),
    ("G_{AND,PTRMASK}", |x| x.a() & x.b()),
    ("G_OR", |x| promised(x, "disjoint", || (x.a() & x.b()).ne(0), x.a() | x.b())),
    ("G_XOR", |x| x.a() ^ x.b()),
    ("G_SHL", |x| in_range(x, x.a() << x.b())),
    ("G_FSHL", |x| funnel(x.a(), x.b(), x.c(), true)),
    ("G_FSHR", |x| funnel(x.a(), x.b(), x.c(), false)),
    ("G_ROTL", |x| rotate(x, true)),
    ("G_ROTR", |x| rotate(x, false)),
    ("G_ABS", |x| x.a().abs()),
    ("G_CTPOP", |x| x.a().count_ones().zext(x.bits())),
    ("G_CTLZ", |x| x.a().leading_zeros().zext(x.bits())),
    ("G_CTTZ", |x| x.a().trailing_zeros().zext(x.bits())),
    ("G_CTLZ_ZERO_UNDEF", |x| poison_if(x.a().eq(0), x.a().leading_zeros().zext(x.bits()))),
    ("G_CTTZ_ZERO_UNDEF", |x| poison_if(x.a().eq(0), x.a().trailing_zeros().zext(x.bits()))),
    ("G_BSWAP", |x| x.a().reverse(8)),
    ("G_BITREVERSE", |x| x.a().reverse(1)),
    ("G_SELECT", |x| is_true(x.m, x.a()).select(x.b(), x.c())),
    ("G_ICMP", |x| boolean(x.m, 0, compare(x))),
];

/// The signed opcode, the unsigned one, and the result.
const SIGNED: &[(&str, &str, Signed)] = &[
    ("G_ASSERT_SEXT", "G_ASSERT_ZEXT", |x, is_signed| {
        poison_if(x.a().low(number(x.m, 2)).extend(x.bits(), is_signed).ne(x.a()), x.a())
    }),
    ("G_ASHR", "G_LSHR", |x, is_signed| {
        let result = shift_right(x.a(), x.b(), is_signed);
        promised(x, "exact", || (result << x.b()).ne(x.a()), in_range(x, result))
    }),
    ("G_SDIV", "G_UDIV", quotient),
    ("G_SREM", "G_UREM", remainder),
    ("G_SMULH", "G_UMULH", |x, is_signed| x.a().mul_high(x.b(), is_signed)),
    ("G_SMIN", "G_UMIN", |x, is_signed| x.a().min(x.b(), is_signed)),
    ("G_SMAX", "G_UMAX", |x, is_signed| x.a().max(x.b(), is_signed)),
    ("G_ABDS", "G_ABDU", |x, is_signed| x.a().max(x.b(), is_signed) - x.a().min(x.b(), is_signed)),
    ("G_SCMP", "G_UCMP", |x, is_signed| {
        x.a().gt(x.b(), is_signed).zext(x.bits()) - x.a().lt(x.b(), is_signed).zext(x.bits())
    }),
    ("G_SAVGFLOOR", "G_UAVGFLOOR", |x, is_signed| {
        wide(x, is_signed, |a, b| a + b).slice(1, x.bits())
    }),
    ("G_SAVGCEIL", "G_UAVGCEIL", |x, is_signed| {
        wide(x, is_signed, |a, b| a + b + 1).slice(1, x.bits())
    }),
    ("G_SADDSAT", "G_UADDSAT", |x, is_signed| {
        wide(x, is_signed, |a, b| a + b).saturate(x.bits(), is_signed)
    }),
    ("G_SSUBSAT", "G_USUBSAT", |x, is_signed| {
        wide(x, is_signed, |a, b| a - b).saturate(x.bits(), is_signed)
    }),
    ("G_SSHLSAT", "G_USHLSAT", |x, is_signed| {
        let (shifted, greatest) = (x.a() << x.b(), mask(x.bits() - u32::from(is_signed)) as i128);
        let limit =
            constant(greatest, x.bits()) ^ (x.a().sign() & i64::from(is_signed)).sext(x.bits());
        in_range(x, shift_right(shifted, x.b(), is_signed).eq(x.a()).select(shifted, limit))
    }),
    ("G_SBFX", "G_UBFX", |x, is_signed| {
        let spare = constant(x.bits(), 32) - x.c().zext(32);
        let field = shift_right(shift_right(x.a(), x.b(), is_signed) << spare, spare, is_signed);
        poison_if(spare.ult(x.b().zext(32)) | spare.sign(), field)
    }),
];

type Step = fn(Value, Value, Value) -> [Value; 3];
type Binary = fn(Value, Value) -> Value;

const REDUCTIONS: [(&str, Binary); 9] = [
    ("ADD", |a, b| a + b),
    ("MUL", |a, b| a * b),
    ("AND", |a, b| a & b),
    ("OR", |a, b| a | b),
    ("XOR", |a, b| a ^ b),
    ("SMIN", |a, b| a.min(b, true)),
    ("SMAX", |a, b| a.max(b, true)),
    ("UMIN", |a, b| a.min(b, false)),
    ("UMAX", |a, b| a.max(b, false)),
];

pub fn define(table: &mut Meanings) {
    for &(patterns, compute) in PLAIN {
        table.add(patterns, move |m| set_each(m, 0, compute));
    }
    table.add("G_{,F}CONSTANT", |m| {
        let value = m.value(1, Type::of(m, 0).bits());
        m.require(value.chunks().all(|(_, chunk)| chunk.as_constant().is_some()));
        set(m, 0, value);
    });
    for (letter, is_signed) in [('S', true), ('U', false)] {
        for &(signed, unsigned, compute) in SIGNED {
            let name = if is_signed { signed } else { unsigned };
            table.add(name, move |m| set_each(m, 0, |x| compute(x, is_signed)));
        }
        table.add(format!("G_{letter}DIVREM"), move |m| {
            set_each(m, 0, |x| quotient(x, is_signed));
            set_each(m, 1, |x| remainder(x, is_signed));
        });
        table.add(format!("G_{letter}MULO"), move |m| {
            set_each(m, 0, |x| x.a() * x.b());
            set_each(m, 1, |x| {
                let fitted = (x.a() * x.b()).extend(2 * x.bits(), is_signed);
                boolean(m, 1, x.a().mul_wide(x.b(), is_signed).ne(fitted))
            });
        });
        for (name, step) in
            [("ADD", Value::add_with_carry as Step), ("SUB", Value::sub_with_borrow)]
        {
            table.add(format!("G_{letter}{name}{{O,E}}"), move |m| {
                let carry = |x: Element| if m.count() > 4 { x.c().bit(0) } else { constant(0, 1) };
                let results = |x: Element| step(x.a(), x.b(), carry(x));
                set_each(m, 0, |x| results(x)[0]);
                set_each(m, 1, |x| boolean(m, 1, results(x)[if is_signed { 2 } else { 1 }]));
            });
        }
    }
    for (name, step) in REDUCTIONS {
        table.add(format!("G_VECREDUCE_{name}"), move |m| reduce(m, step));
    }
}

fn reduce(m: &Context, step: Binary) {
    let result = elements(m, 1).into_iter().reduce(step).unwrap_or_else(|| m.unsupported());
    set(m, 0, result.any_ext(Type::of(m, 0).bits()));
}

/// With the flag, the result is poison where its promise is broken.
fn promised(x: Element, flag: &str, is_broken: impl Fn() -> Value, result: Value) -> Value {
    let has_flag =
        InstFlags::from_keyword(flag).is_some_and(|it| x.m.instruction.flags.contains(it));
    if has_flag { poison_if(is_broken(), result) } else { result }
}

fn in_range(x: Element, shifted: Value) -> Value {
    poison_if(!x.b().zext(x.b().bits().max(16)).ult(i64::from(x.bits())), shifted)
}

fn shift_right(value: Value, amount: Value, is_signed: bool) -> Value {
    if is_signed { value.ashr(amount) } else { value >> amount }
}

fn funnel(high: Value, low: Value, amount: Value, is_left: bool) -> Value {
    let bits = high.bits();
    let amount = match bits.is_power_of_two() && bits > 1 {
        true => amount.zext(bits.ilog2()).zext(16),
        false => amount.zext(amount.bits().max(16)).rem(i64::from(bits), false).low(16),
    };
    let rest = constant(bits, 16) - amount;
    if is_left { high << amount | low >> rest } else { high << rest | low >> amount }
}

fn rotate(x: Element, is_left: bool) -> Value {
    match x.bits().is_power_of_two() && x.bits() > 1 {
        true if is_left => x.a().rotate_left(x.b()),
        true => x.a().rotate_right(x.b()),
        false => funnel(x.a(), x.a(), x.b(), is_left),
    }
}

/// With room for the carry and a sign.
fn wide(x: Element, is_signed: bool, compute: Binary) -> Value {
    compute(x.a().extend(x.bits() + 2, is_signed), x.b().extend(x.bits() + 2, is_signed))
}

fn quotient(x: Element, is_signed: bool) -> Value {
    let is_inexact = remainder(x, is_signed).ne(0);
    promised(x, "exact", || is_inexact, x.a().div(x.b(), is_signed))
}

/// Division by zero and overflow are undefined behaviour, so a run ends there.
fn remainder(x: Element, is_signed: bool) -> Value {
    let least = constant(1, x.bits()) << i64::from(x.bits() - 1);
    let overflows = if is_signed { x.a().eq(least) & x.b().eq(-1) } else { constant(0, 1) };
    x.m.trap_if(x.m.is_on() & (x.b().eq(0) | overflows));
    x.a().rem(x.b(), is_signed)
}

fn compare(x: Element) -> Value {
    let (predicate, a, b) = (in_brackets(x.m, 1), x.b(), x.c());
    let is_signed = predicate.starts_with('s');
    let result = match predicate.trim_start_matches(['s', 'u']) {
        "eq" => a.eq(b),
        "ne" => a.ne(b),
        "lt" => a.lt(b, is_signed),
        "gt" => a.gt(b, is_signed),
        "le" => !a.gt(b, is_signed),
        "ge" => !a.lt(b, is_signed),
        _ => x.m.unsupported(),
    };
    promised(x, "samesign", || a.sign() ^ b.sign(), result)
}
