//! Takes the names of ALU opcodes apart: `V_` `PK_` `SUB` `REV` `_F16` `_t16_e64`.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::alu::{Alu, Compute, OP_SEL, Signature, Type, U32};
use super::wave::{self, Carrying, WaveContext, bit, by_halves};
use super::{float, integer};
use crate::isa::families::alternatives;
use crate::isa::generic;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

/// Operations that also write a mask.
const CARRYING: &[(&str, Compute)] = &[
    ("ADD_CO_U32", |x| carrying(x, wave::add, bit(false), -1)),
    ("ADDC_U32", |x| carrying(x, wave::add, x.condition(), -1)),
    ("SUB_CO_U32", |x| carrying(x, wave::subtract, bit(false), 0)),
    ("SUBB_U32", |x| carrying(x, wave::subtract, x.condition(), 0)),
    ("ADD_U64_PSEUDO", |x| without_carry(x, wave::add)),
    ("SUB_U64_PSEUDO", |x| without_carry(x, wave::subtract)),
    ("MAD_{I64_I32,U64_U32}", |x| {
        let [a, b, c] = [x.a(), x.b(), x.c()].map(|it| it.extend(65, x.is_signed()));
        x.write_mask(x.mask_of((a * b + c).sign()));
        integer::multiply_add(x)
    }),
];

#[derive(Clone, Copy)]
struct Operation(Signature, Compute);

struct Operations {
    by_name: FxHashMap<String, Compute>,
    /// The forms of an operation have neighbouring names.
    last: Cell<(&'static str, Option<Operation>)>,
}

impl Operations {
    fn new() -> Self {
        let mut by_name = FxHashMap::default();
        for &(patterns, compute) in
            [CARRYING, integer::OPERATIONS, float::OPERATIONS].concat().iter()
        {
            let names = patterns.split_whitespace().flat_map(alternatives);
            by_name.extend(names.map(|name| (name, compute)));
        }
        Self { by_name, last: Cell::new(("", None)) }
    }

    fn get(&self, name: &'static str) -> Option<Operation> {
        if self.last.get().0 != name {
            let plain = self.by_name.get(name);
            let compute = plain.or_else(|| self.by_name.get(&name.replace("REV", "")));
            let signature = Signature { is_reversed: plain.is_none(), ..Signature::of(name) };
            self.last.set((name, compute.map(|&compute| Operation(signature, compute))));
        }
        self.last.get().1
    }
}

/// The name without its encoding. Absent for the opcodes of one GPU, which MIR does not use.
fn stem(name: &'static str) -> Option<&'static str> {
    let Some(lower) = name.bytes().position(|byte| byte.is_ascii_lowercase()) else {
        return Some(name);
    };
    let is_pseudo = ["e32", "e64", "sdwa", "dpp", "16"].iter().any(|end| name.ends_with(end));
    name.get(..lower - 1).filter(|_| is_pseudo)
}

pub fn define(table: &mut Meanings) {
    let operations = Operations::new();
    table.add_each("V_CMP_* V_CMPX_* S_CMP_*_F{16,32}", |name| {
        let mut words = stem(name)?.split('_');
        let (is_scalar, writes_exec) = (words.next()? == "S", words.next()? == "CMPX");
        let (signature, writes_mask) = (Signature::of(stem(name)?), !name.contains("nosdst"));
        let test = Test::named(words.next()?, signature.input)?;
        Some(move |m: &Context| {
            let x = Alu::new(m, signature);
            if is_scalar {
                return m.set_scc(test.apply(&x));
            }
            let mask = x.mask_of(test.apply(&x));
            if writes_mask {
                x.write_mask(mask);
            }
            if writes_exec {
                m.set_exec(mask);
            }
        })
    });
    table.add_each("V_DUAL_*_gfx1{1,2}", |name| {
        let (first, second) =
            name["V_DUAL_".len()..name.len() - "_gfx11".len()].split_once("_X_")?;
        let pair = [operations.get(stem(first)?)?, operations.get(stem(second)?)?];
        Some(move |m: &Context| {
            let second = m.at("src0Y");
            for (position, sources) in [2..second, second..m.count()].into_iter().enumerate() {
                let Operation(signature, compute) = pair[position];
                m.set(position, compute(&Alu::with_sources(m, signature, sources.collect())));
            }
        })
    });
    table.add("V_PK_MOV_B32", |m| {
        let x = Alu::new(m, Signature::of("B32"));
        m.require((0..2).all(|slot| x.modifiers(slot) & 3 == 0) && !x.clamps());
        let word = |slot| x.read(x.position(slot), 8 * (x.modifiers(slot) & OP_SEL) as u32, U32);
        m.set(0, word(0).concat(word(1)));
    });
    table.add_each("V_PK_* !V_PK_FMAC_*", |name| {
        let Operation(signature, compute) = operations.get(&stem(name)?["V_PK_".len()..])?;
        Some(move |m: &Context| {
            let halves = [0, 1].map(|half| Alu::new(m, signature).in_half(half));
            m.set(0, Value::join(halves.iter().map(|x| x.finish(compute(x)))));
        })
    });
    let scalar_floats = "S_{ADD,SUB,MUL,FMA*,MIN*,MAX*,FLOOR,CEIL,TRUNC,RNDNE}_F{16,32} S_CVT_*";
    for patterns in ["V_*", scalar_floats] {
        table.add_each(patterns, |name| {
            let name = &stem(name)?[2..];
            let Operation(signature, compute) = operations.get(name.trim_start_matches("S_"))?;
            Some(move |m: &Context| {
                let x = Alu::new(m, signature);
                x.write(0, x.finish(compute(&x)));
            })
        });
    }
}

/// With `clamp`, a carry gives `limit`.
fn carrying(x: &Alu, step: Carrying, carry: Value, limit: i64) -> Value {
    let (result, carry) = step(x.a(), x.b(), carry);
    x.write_mask(x.mask_of(carry));
    if x.clamps() { carry.select(constant(limit, 32), result) } else { result }
}

fn without_carry(x: &Alu, step: Carrying) -> Value {
    x.m.clobber(x.m.vcc_name());
    by_halves(step, x.a(), x.b())
}

#[derive(Clone, Copy)]
pub enum Test {
    Integer(fn(Value, Value, bool) -> Value),
    Float(u8),
    Class,
}

impl Test {
    pub fn named(condition: &str, of: Type) -> Option<Self> {
        Some(Self::Integer(match condition {
            "CLASS" => return Some(Self::Class),
            _ if of.is_float() => return float::outcomes(condition).map(Self::Float),
            "F" => |_, _, _| bit(false),
            "T" => |_, _, _| bit(true),
            "EQ" => |a, b, _| a.eq(b),
            "NE" | "LG" => |a, b, _| a.ne(b),
            "LT" => |a, b, is_signed| a.lt(b, is_signed),
            "GT" => |a, b, is_signed| a.gt(b, is_signed),
            "LE" => |a, b, is_signed| !a.gt(b, is_signed),
            "GE" => |a, b, is_signed| !a.lt(b, is_signed),
            _ => return None,
        }))
    }

    fn apply(self, x: &Alu) -> Value {
        match self {
            Self::Integer(test) => test(x.a(), x.b(), x.is_signed()),
            Self::Float(outcomes) => {
                generic::compare_floats(x.m, outcomes, x.a(), x.b(), float::mode(x.m, x.bits()))
            }
            Self::Class => generic::is_in_class(x.a(), x.source(1, Type::new(b'U', 16)).low(10)),
        }
    }
}
