//! Integer operations, by their names without `V_`, `PK_`, `REV` and the encoding.

use super::alu::{Alu, Compute, Type, U32};
use super::wave::{self, WaveContext, by_halves};
use crate::meaning::{Value, constant};

pub const OPERATIONS: &[(&str, Compute)] = &[
    ("MOV_B{16,32,64} MOV_B64_{,DPP_}PSEUDO ACCVGPR_{MOV,READ,WRITE}_B32", |x| x.a()),
    ("CNDMASK_B{16,32}", |x| {
        let of = Type::new(b'F', x.bits());
        x.condition().select(x.source(1, of), x.source(0, of))
    }),
    ("CNDMASK_B64_PSEUDO", |x| {
        x.condition()
            .select(x.b().low(32), x.a().low(32))
            .concat(x.condition().select(x.b().high(32), x.a().high(32)))
    }),
    ("NOT_B{16,32}", |x| !x.a()),
    ("AND_B{16,32}", |x| x.a() & x.b()),
    ("OR_B{16,32}", |x| x.a() | x.b()),
    ("XOR_B{16,32}", |x| x.a() ^ x.b()),
    ("XNOR_B32", |x| !(x.a() ^ x.b())),
    ("OR3_B32", |x| x.a() | x.b() | x.c()),
    ("XOR3_B32", |x| x.a() ^ x.b() ^ x.c()),
    ("AND_OR_B32", |x| x.a() & x.b() | x.c()),
    ("BITOP3_B{16,32}", truth_table),
    ("BFI_B32", |x| x.a() & x.b() | !x.a() & x.c()),
    ("LSHL_B{16,32,64}", shift_left),
    ("LSHR_B{16,32,64}", shift_right),
    ("ASHR_I{16,32,64}", shift_right),
    ("LSHL_OR_B32", |x| shift_left(x) | x.c()),
    ("LSHL_ADD_U32", |x| shift_left(x) + x.c()),
    ("LSHL_ADD_U64", |x| {
        // Only shifts by 0 to 4 exist.
        let amount = x.amount(1).low(3);
        let shifted = x.a() << amount.ult(5).select(amount, constant(0, 3));
        by_halves(wave::add, shifted, x.c())
    }),
    ("ADD_LSHL_U32", |x| (x.a() + x.b()) << x.amount(2)),
    ("ALIGNBIT_B32", |x| (x.b().concat(x.a()) >> short(x, 2).low(5)).low(32)),
    ("ALIGNBYTE_B32", |x| (x.b().concat(x.a()) >> (short(x, 2).low(2).zext(5) << 3)).low(32)),
    ("BFE_{I,U}32", |x| extract(x.a(), x.amount(1), x.amount(2), x.is_signed())),
    ("BFM_B32", field_mask),
    ("BFREV_B32", |x| x.a().reverse(1)),
    ("PERM_B32", permute),
    ("BCNT_U32_B32", |x| x.a().count_ones() + x.b()),
    ("MBCNT_LO_U32_B32", |x| (x.a() & earlier_threads().low(32)).count_ones() + x.b()),
    ("MBCNT_HI_U32_B32", |x| (x.a() & earlier_threads().high(32)).count_ones() + x.b()),
    ("FFBH_{I,U}32", first_high_bit),
    ("FFBL_B32", |x| first_low_bit(x.a())),
    ("ADD_{I,U}{16,32} ADD_NC_U16", |x| clamped(x, |a, b, _| a + b)),
    ("SUB_{I,U}{16,32} SUB_NC_U16", |x| clamped(x, |a, b, _| a - b)),
    ("ADD_U64", |x| by_halves(wave::add, x.a(), x.b())),
    ("SUB_U64", |x| by_halves(wave::subtract, x.a(), x.b())),
    ("ADD3_U32", |x| x.a() + x.b() + x.c()),
    ("XAD_U32", |x| (x.a() ^ x.b()) + x.c()),
    ("SAD_U32", |x| x.a().max(x.b(), false) - x.a().umin(x.b()) + x.c()),
    ("MUL_LO_{U16,I32,U32} MUL_U64", |x| x.a() * x.b()),
    ("MUL_{I32_I24,U32_U24}", |x| clamped(x, |a, b, _| a * b)),
    ("MUL_HI_{I32,U32,I32_I24,U32_U24}", multiply_high),
    ("MAD_{I16,U16,U32} MAD_{I32_I,U32_U}{16,24} MAD_NC_{I64_I32,U64_U32}", multiply_add),
    ("MIN_{I,U}{16,32,64}", min),
    ("MAX_{I,U}{16,32,64}", max),
    ("MIN3_{I,U}{16,32}", |x| min(x).min(x.c(), x.is_signed())),
    ("MAX3_{I,U}{16,32}", |x| max(x).max(x.c(), x.is_signed())),
    ("MINMAX_{I,U}32", |x| min(x).max(x.c(), x.is_signed())),
    ("MAXMIN_{I,U}32", |x| max(x).min(x.c(), x.is_signed())),
    ("MED3_{I,U}{16,32}", |x| min(x).max(max(x).min(x.c(), x.is_signed()), x.is_signed())),
    ("CVT_{I32_I16,U32_U16}", |x| x.a().extend(32, x.is_signed())),
    ("CVT_PK_I16_I32", |x| x.a().saturate(16, true).concat(x.b().saturate(16, true))),
    ("CVT_PK_U16_U32", |x| x.a().umin(0xffff).low(16).concat(x.b().umin(0xffff).low(16))),
    ("SAT_PK_U8_I16", |x| x.source(0, U32).map_lanes(16, |half| half.saturate(8, false))),
    ("DOT2_{I32_I16,U32_U16} DOT4_{I32_I8,U32_U8} DOT8_{I32_I4,U32_U4}", dot_product),
];

pub fn min(x: &Alu) -> Value {
    x.a().min(x.b(), x.is_signed())
}

pub fn max(x: &Alu) -> Value {
    x.a().max(x.b(), x.is_signed())
}

pub fn shift_left(x: &Alu) -> Value {
    x.a() << x.amount(1)
}

pub fn shift_right(x: &Alu) -> Value {
    if x.is_signed() { x.a().ashr(x.amount(1)) } else { x.a() >> x.amount(1) }
}

pub fn multiply_high(x: &Alu) -> Value {
    let [a, b] = [x.a(), x.b()].map(|it| it.extend(32, x.is_signed()));
    a.mul_high(b, x.is_signed())
}

pub fn multiply_add(x: &Alu) -> Value {
    clamped(x, |a, b, x| a * b + x.c().extend(a.bits(), x.is_signed()))
}

/// `exact` gets its inputs at the result's width, or with `clamp`, wide enough never to wrap.
fn clamped(x: &Alu, exact: fn(Value, Value, &Alu) -> Value) -> Value {
    let bits = if x.clamps() { (2 * x.signature.input.bits).max(x.bits()) + 2 } else { x.bits() };
    let result = exact(x.a().extend(bits, x.is_signed()), x.b().extend(bits, x.is_signed()), x);
    if x.clamps() { result.saturate(x.bits(), x.is_signed()) } else { result }
}

/// A source that is a 16-bit register in the true16 forms.
fn short(x: &Alu, index: usize) -> Value {
    x.source(index, Type::new(b'U', 16))
}

/// The `width` bits from `offset` on.
pub fn extract(value: Value, offset: Value, width: Value, is_signed: bool) -> Value {
    let bits = i64::from(value.bits());
    let spare = constant(bits, 8) - width.zext(8).umin(bits);
    match is_signed {
        true => (value.ashr(offset) << spare).ashr(spare),
        false => value >> offset & constant(-1, value.bits()) >> spare,
    }
}

pub fn field_mask(x: &Alu) -> Value {
    ((constant(1, x.bits()) << x.amount(0)) - 1) << x.amount(1)
}

/// Counted from the top: the first bit that is set, or that is not the sign. With none, -1.
pub fn first_high_bit(x: &Alu) -> Value {
    let value = if x.is_signed() { x.a() ^ x.a().sign().sext(x.a().bits()) } else { x.a() };
    value.eq(0).select(constant(-1, 32), value.leading_zeros().low(32))
}

pub fn first_low_bit(value: Value) -> Value {
    value.eq(0).select(constant(-1, 32), value.trailing_zeros().low(32))
}

fn earlier_threads() -> Value {
    (constant(1, 64) << Value::thread_id(8)) - 1
}

/// Each byte of `c` picks a byte of `b` or `a`, one of their halves' signs, zero, or all ones.
fn permute(x: &Alu) -> Value {
    let bytes = x.b().concat(x.a());
    let signs = bytes.map_lanes(16, |half| half.sign().sext(8));
    let choices = Value::join([bytes, signs, constant(0xff00, 16)]);
    x.c().map_lanes(8, |selector| choices.element(8, selector.umin(13)))
}

fn truth_table(x: &Alu) -> Value {
    let (table, inputs) = (x.m.option("bitop3"), [x.c(), x.b(), x.a()]);
    let row = |row: i64| {
        let literal = |at: usize| if row >> at & 1 == 1 { inputs[at] } else { !inputs[at] };
        literal(2) & literal(1) & literal(0)
    };
    (0..8).filter(|at| table >> at & 1 == 1).fold(constant(0, x.bits()), |all, at| all | row(at))
}

fn dot_product(x: &Alu) -> Value {
    x.m.require((0..3).all(|slot| x.modifiers(slot) == super::alu::OP_SEL_HI));
    let word = |slot| x.read(x.position(slot), 0, U32);
    let bits = if x.clamps() { 36 } else { 32 };
    let wide = |value: Value| value.extend(bits, x.is_signed());
    let pairs = word(0).lanes(x.signature.input.bits).zip(word(1).lanes(x.signature.input.bits));
    let sum = pairs.fold(wide(word(2)), |sum, (a, b)| sum + wide(a) * wide(b));
    if x.clamps() { sum.saturate(32, x.is_signed()) } else { sum }
}
