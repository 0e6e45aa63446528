//! The types of generic registers, and operations that go element by element.

use crate::meaning::{Context, Value, undefined};
use crate::mir::Operand;

/// `s32`, `p0` or `<4 x s16>`.
#[derive(Clone, Copy)]
pub struct Type {
    /// 1 for a scalar.
    pub count: u32,
    pub element_bits: u32,
    pub address_space: u32,
}

impl Type {
    pub fn of(m: &Context, position: usize) -> Self {
        let reg = m.instruction.reg(position).and_then(|it| it.reg.virt());
        let text = reg.and_then(|reg| m.function[reg].generic_type.as_deref());
        text.and_then(|text| Self::parse(m, text)).unwrap_or_else(|| {
            m.unsupported();
            Self { count: 1, element_bits: 8, address_space: 0 }
        })
    }

    /// Absent for a scalable vector, and for a type whose layout in a register is not modelled.
    pub fn parse(m: &Context, text: &str) -> Option<Self> {
        let (count, element) =
            text.trim_matches(['<', '>']).split_once(" x ").unwrap_or(("1", text));
        let (count, number) = (count.parse().ok()?, element.get(1..)?.parse().ok()?);
        let (element_bits, address_space) = match element.starts_with('p') {
            true => (pointer_bits(m, number), number),
            false => (number, 0),
        };
        let is_sane = (1..=1024).contains(&count) && (1..=4096).contains(&element_bits);
        let sane = is_sane.then_some(Self { count, element_bits, address_space });
        sane.filter(|it| !(m.convention.swaps_vector_halves && it.bits() == 128))
    }

    pub fn bits(self) -> u32 {
        self.count * self.element_bits
    }
}

/// Under `arm64_32` and the like, GlobalISel has pointers of two sizes that print alike.
fn pointer_bits(m: &Context, address_space: u32) -> u32 {
    let bits =
        m.function.isa().pointer_size_in_bits(&m.function.subtarget, address_space.into()) as u32;
    m.require(m.convention.wave.is_some() || bits == m.convention.pointer_bits);
    bits
}

pub fn whole(m: &Context, position: usize) -> Value {
    m.value(position, Type::of(m, position).bits())
}

pub fn elements(m: &Context, position: usize) -> Vec<Value> {
    whole(m, position).lanes(Type::of(m, position).element_bits).collect()
}

/// One element of an operation. A scalar operand counts for every element.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub m: &'a Context<'a>,
    index: u32,
    /// The position of the first source.
    first: usize,
}

impl Element<'_> {
    pub fn a(self) -> Value {
        self.at(self.first)
    }

    pub fn b(self) -> Value {
        self.at(self.first + 1)
    }

    pub fn c(self) -> Value {
        self.at(self.first + 2)
    }

    pub fn at(self, position: usize) -> Value {
        let Type { count, element_bits, .. } = Type::of(self.m, position);
        self.m.require(count == 1 || count == Type::of(self.m, 0).count);
        self.m.field(position, self.index.min(count - 1) * element_bits, element_bits)
    }

    /// Of the first result's elements.
    pub fn bits(self) -> u32 {
        Type::of(self.m, 0).element_bits
    }
}

/// Sets the result at `position`.
pub fn set_each<'a>(m: &'a Context<'a>, position: usize, each: impl Fn(Element<'a>) -> Value) {
    let (of, first) = (Type::of(m, position), m.target().info(m.instruction.opcode).def_count());
    set(m, position, Value::join((0..of.count).map(|index| each(Element { m, index, first }))));
}

pub fn set(m: &Context, position: usize, value: Value) {
    m.require(value.bits() == Type::of(m, position).bits());
    m.set(position, value);
}

/// A truth value in the result at `position`: 1 in a scalar, and all ones in a vector.
pub fn boolean(m: &Context, position: usize, bit: Value) -> Value {
    let of = Type::of(m, position);
    bit.extend(of.element_bits, of.count > 1)
}

/// Whether a branch or a select takes the value for true.
pub fn is_true(m: &Context, value: Value) -> Value {
    if m.convention.tests_whole_condition { value.ne(0) } else { value.bit(0) }
}

pub fn poison_if(condition: Value, value: Value) -> Value {
    condition.select(undefined(value.bits()), value)
}

/// The `slt` of `intpred(slt)`.
pub fn in_brackets<'a>(m: &Context<'a>, position: usize) -> &'a str {
    let Some(Operand::Symbol(symbol)) = m.instruction.operands.get(position) else { return "" };
    symbol.text.split(['(', ')']).nth(1).unwrap_or("")
}

/// An immediate that counts bits or elements.
pub fn number(m: &Context, position: usize) -> u32 {
    u16::try_from(m.imm(position)).map_or_else(|_| m.unsupported().bits(), u32::from)
}
