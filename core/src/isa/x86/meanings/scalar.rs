//! The forms of an instruction on general registers.
//!
//! `ADD32mi8_NF_ND` is the stem `ADD`, 32 bits, the form `mi8`, no flags and a new destination.

use super::flags::{self, Flags};
use super::operands::{self, Input, Inputs};
use crate::isa::families::alternatives;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Value, constant};

#[derive(Clone, Copy)]
struct Form {
    bits: u32,
    immediate_bits: u32,
    has_new_destination: bool,
    keeps_flags: bool,
}

impl Form {
    /// `rest` is what follows the stem, and `forms` lists the operand letters that may stand in it.
    fn parse(rest: &str, forms: &str) -> Option<Self> {
        let mut parts = rest.split('_');
        let first = parts.next()?;
        let (bits, letters) =
            first.split_at(first.find(char::is_alphabetic).unwrap_or(first.len()));
        let bits = bits.parse().ok()?;
        let immediate_bits = letters.split_once('i').and_then(|it| it.1.parse().ok());
        let is_known = |part| matches!(part, "ND" | "NF" | "EVEX" | "REV" | "NOREX" | "alt");
        (forms.split(' ').any(|it| it == letters) && parts.all(is_known)).then(|| Self {
            bits,
            immediate_bits: immediate_bits.unwrap_or(bits),
            has_new_destination: rest.contains("_ND"),
            keeps_flags: rest.contains("_NF"),
        })
    }
}

pub struct Scalar<'a> {
    pub m: &'a Context<'a>,
    pub bits: u32,
    form: Form,
    inputs: Inputs,
}

/// Gives a meaning to `stems` at every width, in the `forms` that are listed between spaces.
pub fn add(
    table: &mut Meanings,
    stems: &str,
    forms: &str,
    meaning: impl Fn(&Scalar) + Copy + Send + Sync + 'static,
) {
    add_shared(table, stems, forms, &(std::sync::Arc::new(meaning) as Shared));
}

type Shared = std::sync::Arc<dyn Fn(&Scalar) + Send + Sync>;

fn add_shared(table: &mut Meanings, stems: &str, forms: &str, meaning: &Shared) {
    for stem in alternatives(stems) {
        table.add_each(format!("{stem}*"), |name| {
            let (form, meaning) = (Form::parse(&name[stem.len()..], forms)?, meaning.clone());
            let bits = form.bits;
            Some(move |m: &Context| meaning(&Scalar { m, bits, form, inputs: operands::inputs(m) }))
        });
    }
}

/// A write of 32 bits clears the 32 above them. Narrower ones keep the rest of the register.
pub fn widened(value: Value) -> Value {
    if value.bits() == 32 { value.zext(64) } else { value }
}

/// The names of the accumulator, and of the register that holds the high half of a product.
pub fn accumulators(bits: u32) -> (&'static str, &'static str) {
    match bits {
        8 => ("al", "ah"),
        16 => ("ax", "dx"),
        32 => ("eax", "edx"),
        _ => ("rax", "rdx"),
    }
}

impl Scalar<'_> {
    pub fn count(&self) -> usize {
        self.inputs.len()
    }

    pub fn operand(&self, number: usize) -> Input {
        operands::nth(self.m, &self.inputs, number)
    }

    pub fn input(&self, number: usize) -> Value {
        self.narrow_input(number, self.bits)
    }

    pub fn narrow_input(&self, number: usize, bits: u32) -> Value {
        match self.operand(number) {
            Input { is_memory: true, .. } => self.m.load(self.address(number), bits),
            input => operands::value(self.m, input.position, self.form.immediate_bits, bits),
        }
    }

    /// The first two inputs of an operation that gives the same for any two that are equal.
    pub fn cancelling_inputs(&self) -> (Value, Value) {
        match operands::are_same(self.m, self.operand(0), self.operand(1)) {
            true => (constant(0, self.bits), constant(0, self.bits)),
            false => (self.input(0), self.input(1)),
        }
    }

    pub fn address(&self, number: usize) -> Value {
        operands::address(self.m, self.operand(number).position)
    }

    pub fn condition(&self) -> Value {
        flags::condition(self.m, self.operand(self.count().wrapping_sub(1)).position)
    }

    /// Writes the destination register, or else the memory that is the first input.
    pub fn result(&self, value: Value) {
        match operands::has_result(self.m) {
            true if self.form.has_new_destination => self.m.set(0, value.zext(64)),
            true => self.m.set(0, widened(value)),
            false => self.m.store(self.address(0), value),
        }
    }

    pub fn flags(&self, flags: Flags) {
        if !self.form.keeps_flags {
            flags.set(self.m);
        }
    }

    pub fn finish(&self, result: Value, flags: Flags) {
        self.result(result);
        self.flags(flags);
    }
}
