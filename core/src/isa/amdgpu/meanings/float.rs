//! Floating-point operations, by their names without `V_`, `S_`, `PK_`, `REV` and the encoding.

use super::alu::{Alu, Compute, OP_SEL, OP_SEL_HI, Type, U32, with_sign_modifiers};
use super::wave::{WaveContext, bit};
use crate::isa::generic;
use crate::meaning::{Context, Float, Operator, Value, constant};

pub const OPERATIONS: &[(&str, Compute)] = &[
    ("ADD_F{16,32,64}", |x| exact(x.m, Float::Add, &[x.a(), x.b()])),
    ("SUB_F{16,32}", |x| exact(x.m, Float::Sub, &[x.a(), x.b()])),
    ("MUL_F{16,32,64}", |x| exact(x.m, Float::Mul, &[x.a(), x.b()])),
    ("FMA{,C,AK,MK}_F{16,32,64}", |x| exact(x.m, Float::MulAdd, &[x.a(), x.b(), x.c()])),
    ("MA{D,C,DAK,DMK}_F{16,32}", |x| unfused(x.m, [x.a(), x.b(), x.c()])),
    ("FMA_MIX{_F32,_F16,LO_F16,HI_F16}", |x| mixed(x, |m, it| exact(m, Float::MulAdd, &it))),
    ("MAD_MIX{_F32,LO_F16,HI_F16}", |x| mixed(x, unfused)),
    ("FLOOR_F{16,32,64}", |x| exact(x.m, Float::Floor, &[x.a()])),
    ("CEIL_F{16,32,64}", |x| exact(x.m, Float::Ceil, &[x.a()])),
    ("TRUNC_F{16,32,64}", |x| exact(x.m, Float::Truncate, &[x.a()])),
    ("RNDNE_F{16,32,64}", |x| exact(x.m, Float::RoundTiesEven, &[x.a()])),
    ("MIN_F{16,32,64} MIN_NUM_F64", |x| of_two(x, Float::MinimumNumber)),
    ("MAX_F{16,32,64} MAX_NUM_F64", |x| of_two(x, Float::MaximumNumber)),
    ("MIN3_F{16,32}", |x| of_three(x, Float::MinimumNumber, Float::MinimumNumber)),
    ("MAX3_F{16,32}", |x| of_three(x, Float::MaximumNumber, Float::MaximumNumber)),
    ("MINMAX_F{16,32}", |x| of_three(x, Float::MinimumNumber, Float::MaximumNumber)),
    ("MAXMIN_F{16,32}", |x| of_three(x, Float::MaximumNumber, Float::MinimumNumber)),
    ("MINIMUM_F{16,32,64}", |x| of_two(x, Float::Minimum)),
    ("MAXIMUM_F{16,32,64}", |x| of_two(x, Float::Maximum)),
    ("MINIMUM3_F{16,32}", |x| of_three(x, Float::Minimum, Float::Minimum)),
    ("MAXIMUM3_F{16,32}", |x| of_three(x, Float::Maximum, Float::Maximum)),
    ("MINIMUMMAXIMUM_F{16,32}", |x| of_three(x, Float::Minimum, Float::Maximum)),
    ("MAXIMUMMINIMUM_F{16,32}", |x| of_three(x, Float::Maximum, Float::Minimum)),
    ("CVT_{F16_F32,F32_F16,F32_F64,F64_F32}", |x| convert(x.m, x.a(), x.bits())),
    ("CVT_F{32,64}_{I,U}32 CVT_F16_{I,U}16", |x| from_integer(x, x.a())),
    ("CVT_F32_UBYTE{0,1,2,3}", |x| {
        let byte = u32::from(x.signature.name.bytes().last().unwrap_or(0) & 3);
        from_integer(x, x.source(0, U32).slice(8 * byte, 8).zext(32))
    }),
    ("CVT_{I,U}32_F{32,64} CVT_{I,U}16_F16", |x| {
        let is_signed = x.signature.result.is_signed();
        let operation = if is_signed { Float::ToSigned } else { Float::ToUnsigned };
        x.m.float(operation, &[x.a()], mode(x.m, x.signature.input.bits), x.bits())
    }),
    ("PACK_B32_F16", |x| {
        x.m.require(super::initial_mode(x.m.function) >> 6 & 3 == 3);
        x.a().concat(x.b())
    }),
    (
        "{RCP,RSQ,SQRT,FRACT,FREXP_MANT}_F{16,32,64} {EXP,LOG,SIN,COS,TANH}_F{16,32} \
         {RCP,RSQ,LOG}_{CLAMP,LEGACY}_F{32,64} RCP_IFLAG_F32 EXP_LEGACY_F32 \
         FREXP_EXP_I{16_F16,32_F32,32_F64} CVT_{FLR,RPI}_I32_F32 CVT_NORM_{I,U}16_F16",
        |x| named(x, &[x.a()], x.bits()),
    ),
    ("{MIN,MAX}_LEGACY_F32", |x| named(x, &[x.a(), x.b()], 32)),
    ("CVT_PK{RTZ_F16,_RTZ_F16,_F16,_I16,_U16}_F32 CVT_PKNORM_{I,U}16_F{16,32}", |x| {
        named(x, &[x.a(), x.b()], 32)
    }),
    ("LDEXP_F{16,32,64} TRIG_PREOP_F64", |x| {
        named(x, &[x.a(), x.source(1, Type::new(b'I', x.bits().min(32)))], x.bits())
    }),
    ("DIV_FIXUP_F{16,32,64} CUBE{ID,MA,SC,TC}_F32 MULLIT_F32", |x| {
        named(x, &[x.a(), x.b(), x.c()], x.bits())
    }),
    ("DIV_SCALE_F{32,64}", |x| {
        let both = named(x, &[x.a(), x.b(), x.c()], x.bits() + 1);
        x.write_mask(x.mask_of(both.sign()));
        both.low(x.bits())
    }),
    ("DIV_FMAS_F{32,64}", |x| {
        let is_scaled = x.m.field(x.m.vcc_name(), 0, x.m.wave_size()).thread_bit();
        commuting(x, "div_fmas", &[x.a(), x.b(), x.c(), is_scaled])
    }),
    ("MED3_F{16,32}", |x| commuting(x, "med3", &[x.a(), x.b(), x.c()])),
    ("MUL_LEGACY_F32", |x| commuting(x, "mul_legacy", &[x.a(), x.b()])),
    ("MA{D,C}_LEGACY_F32", |x| commuting(x, "mad_legacy", &[x.a(), x.b(), x.c()])),
    ("FMA{,C}_LEGACY_F32", |x| commuting(x, "fma_legacy", &[x.a(), x.b(), x.c()])),
];

/// The conditions of a compare, in the order of their encodings.
const CONDITIONS: [&str; 16] = [
    "F", "LT", "EQ", "LE", "GT", "LG", "GE", "O", "U", "NGE", "NLG", "NGT", "NLE", "NEQ", "NLT",
    "TRU",
];

/// The outcomes for which a condition holds, as [`generic::compare_floats`] takes them.
pub fn outcomes(condition: &str) -> Option<u8> {
    Some(CONDITIONS.iter().position(|&listed| listed == condition)? as u8)
}

/// How floats of this width are rounded, and which of their denormals are flushed.
pub fn mode(m: &Context, bits: u32) -> Value {
    let offset = if bits == 32 { 0 } else { 2 };
    let mode = m.field("mode", offset, 2).concat(!m.field("mode", offset + 4, 2));
    // `FP16_OVFL` makes an overflow saturate.
    if bits == 16 { mode.concat(m.field("mode", 23, 1)) } else { mode }
}

fn exact(m: &Context, operation: Float, inputs: &[Value]) -> Value {
    m.float(operation, inputs, mode(m, inputs[0].bits()), inputs[0].bits())
}

/// A product and a sum, each rounded, with denormals flushed whatever the mode says.
fn unfused(m: &Context, [a, b, c]: [Value; 3]) -> Value {
    let (mode, bits) = (mode(m, a.bits()).insert(2, constant(3, 2)), a.bits());
    // Not `m.float`: LLVM flags only some forms as raising exceptions, and turns one into another.
    let apply = |operation, a, b| Value::apply(Operator::Float(operation), bits, &[a, b, mode]);
    apply(Float::Add, apply(Float::Mul, a, b), c)
}

fn convert(m: &Context, value: Value, bits: u32) -> Value {
    m.float(Float::Convert, &[value], mode(m, value.bits()).concat(mode(m, bits)), bits)
}

fn from_integer(x: &Alu, value: Value) -> Value {
    let operation = if x.is_signed() { Float::FromSigned } else { Float::FromUnsigned };
    let mode = mode(x.m, x.bits());
    // No integer is a denormal, but it can overflow 16 bits.
    let mode = if x.bits() == 16 { mode.low(2).concat(mode.high(1)) } else { mode.low(2) };
    x.m.float(operation, &[value], mode, x.bits())
}

/// Each source is a float, or either half of its register. `LO` and `HI` keep the other half.
fn mixed(x: &Alu, operation: fn(&Context, [Value; 3]) -> Value) -> Value {
    let m = x.m;
    m.require(m.position_of("dpp_ctrl").is_none());
    let result = operation(
        m,
        [0, 1, 2].map(|slot| {
            let (position, modifiers) = (x.position(slot), x.modifiers(slot));
            let (bits, offset) = match modifiers & OP_SEL_HI {
                0 => (32, 0),
                _ => (16, if modifiers & OP_SEL != 0 { 16 } else { 0 }),
            };
            // An inline constant takes the width that the instruction reads.
            m.require(bits == 32 || m.is_reg(position));
            let value = x.read(position, offset, Type::new(b'F', bits));
            let value = with_sign_modifiers(value, modifiers);
            if bits == 16 { convert(m, value, 32) } else { value }
        }),
    );
    let result = if x.bits() == 16 { convert(m, result, 16) } else { result };
    let result = if x.clamps() { clamp(m, result) } else { result };
    let offset = if x.signature.name.contains("HI") { 16 } else { 0 };
    m.require(result.bits() == 32 || m.position_of("vdst_in").is_some());
    m.position_of("vdst_in").map_or(result, |old| m.value(old, 32).insert(offset, result))
}

fn of_two(x: &Alu, operation: Float) -> Value {
    // This is how LLVM writes a clamp alone.
    match x.has_equal_sources() && x.m.option("clamp") != 0 && x.m.option("omod") == 0 {
        true => x.a(),
        false => extreme(x.m, operation, x.a(), x.b()),
    }
}

fn of_three(x: &Alu, first: Float, second: Float) -> Value {
    extreme(x.m, second, extreme(x.m, first, x.a(), x.b()), x.c())
}

/// Before gfx12, the `IEEE` bit makes a signalling NaN win over a number.
fn extreme(m: &Context, operation: Float, a: Value, b: Value) -> Value {
    let result = exact(m, operation, &[a, b]);
    if m.generation() >= 12 || matches!(operation, Float::Minimum | Float::Maximum) {
        return result;
    }
    let signals = |value| generic::is_in_class(value, constant(1, 10));
    (m.field("mode", 9, 1) & (signals(a) | signals(b))).select(generic::nan(a.bits()), result)
}

/// To the range from 0 to 1. `DX10_CLAMP`, which gfx12 always has, makes a NaN zero.
pub fn clamp(m: &Context, value: Value) -> Value {
    let (bits, mode) = (value.bits(), mode(m, value.bits()));
    let (zero, one) = (constant(0, bits), generic::one(bits));
    let is_less = |a, b| m.float(Float::Less, &[a, b], mode, 1);
    let keeps_nan = if m.generation() >= 12 { bit(false) } else { !m.field("mode", 8, 1) };
    let number = is_less(zero, value).select(is_less(value, one).select(value, one), zero);
    (keeps_nan & generic::is_in_class(value, constant(3, 10))).select(generic::nan(bits), number)
}

fn named(x: &Alu, inputs: &[Value], bits: u32) -> Value {
    x.m.operator(&x.signature.name.to_lowercase(), &[inputs, &[modes(x.m)]].concat(), bits)
}

fn commuting(x: &Alu, name: &str, inputs: &[Value]) -> Value {
    x.m.commutative(name, &[inputs, &[modes(x.m)]].concat(), x.bits())
}

/// The bits of `$mode` that any floating-point result depends on.
pub fn modes(m: &Context) -> Value {
    m.field("mode", 0, 10).concat(m.field("mode", 23, 1))
}
