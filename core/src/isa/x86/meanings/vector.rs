//! The forms of an instruction on vector registers.
//!
//! `VPADDDZ256rmbkz` is the stem `PADDD` on 256 bits, with a source broadcast from memory, under a
//! mask that zeroes. An SSE form keeps the bits above its 128, and a VEX or EVEX form clears them.

use std::sync::Arc;

use super::operands::{self, Input, Inputs};
use crate::isa::families::alternatives;
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Name, Value, constant};

/// The suffixes that name an integer element, with its width.
pub const ELEMENTS: [(&str, u32); 4] = [("B", 8), ("W", 16), ("D", 32), ("Q", 64)];
/// The suffixes of the EVEX vector lengths.
pub const LENGTHS: [(&str, u32); 3] = [("Z128", 128), ("Z256", 256), ("Z", 512)];

#[derive(Clone, Copy)]
pub struct Form {
    bits: u32,
    /// VEX or EVEX.
    pub is_vex: bool,
    pub is_evex: bool,
    is_broadcast: bool,
    is_masked: bool,
    is_zeroing: bool,
    /// A scalar operation on whole vector registers, which LLVM marks `_Int`.
    pub is_on_vectors: bool,
    /// A scalar load into a scalar register, which LLVM marks `_alt`.
    pub is_scalar_load: bool,
    /// A `_NOVLX` pseudo, which may become a broadcast.
    pub leaves_top_undefined: bool,
}

impl Form {
    /// `rest` is what follows the stem. Forms with their own rounding mode have no meaning.
    fn parse(rest: &str, is_vex: bool) -> Option<Self> {
        let mut lengths = LENGTHS.into_iter().chain([("Y", 256), ("", 128)]);
        let (length, bits) = lengths.find(|length| rest.starts_with(length.0))?;
        let rest = &rest[length.len()..];
        let (letters, suffix) = rest.split_once('_').unwrap_or((rest, ""));
        let (is_broadcast, is_masked) = (letters.contains('b'), letters.contains('k'));
        let is_known = letters.starts_with(['r', 'm'])
            && letters.chars().all(|letter| "rmbikz0".contains(letter))
            && (!is_broadcast || letters.contains('m'))
            && (matches!(suffix, "" | "Int" | "alt" | "NOVLX") || suffix == "REV" && !is_masked);
        is_known.then(|| Self {
            bits,
            is_vex,
            is_evex: length.starts_with('Z'),
            is_broadcast,
            is_masked,
            is_zeroing: letters.contains('z'),
            is_on_vectors: suffix == "Int",
            is_scalar_load: suffix == "alt",
            leaves_top_undefined: suffix == "NOVLX",
        })
    }
}

pub struct Vector<'a> {
    pub m: &'a Context<'a>,
    /// The vector length that the name gives.
    pub bits: u32,
    /// The width of a result's element, which one bit of a mask governs.
    pub lane: u32,
    pub form: Form,
    /// The destination's old value, where a VEX or EVEX form reads it.
    old: Option<Input>,
    mask: Option<Input>,
    sources: Inputs,
}

type Shared = Arc<dyn Fn(&Vector) + Send + Sync>;

/// Gives every form of `stems`, with or without a `V` before them, this result.
pub fn add(
    table: &mut Meanings,
    stems: impl AsRef<str>,
    lane: u32,
    result: impl Fn(&Vector) -> Value + Send + Sync + 'static,
) {
    add_effect(table, stems, lane, move |v| v.result(result(v)));
}

/// The same for a meaning that does its own writing.
pub fn add_effect(
    table: &mut Meanings,
    stems: impl AsRef<str>,
    lane: u32,
    meaning: impl Fn(&Vector) + Send + Sync + 'static,
) {
    add_shared(table, stems.as_ref(), lane, &(Arc::new(meaning) as Shared));
}

fn add_shared(table: &mut Meanings, stems: &str, lane: u32, meaning: &Shared) {
    for stem in stems.split(' ').flat_map(alternatives) {
        for prefix in ["", "V"] {
            table.add_each(format!("{prefix}{stem}*"), |name| {
                let form = Form::parse(&name[prefix.len() + stem.len()..], !prefix.is_empty())?;
                let meaning = meaning.clone();
                Some(move |m: &Context| meaning(&Vector::new(m, form, lane)))
            });
        }
    }
}

impl<'a> Vector<'a> {
    fn new(m: &'a Context<'a>, form: Form, lane: u32) -> Self {
        let mut sources = operands::inputs(m);
        let first = operands::nth(m, &sources, 0);
        let old = (form.is_vex && first.is_tied).then(|| sources.remove(0));
        let at = usize::from(first.is_memory);
        let mask = (form.is_masked && at < sources.len()).then(|| sources.remove(at));
        Self { m, bits: form.bits, lane, form, old, mask, sources }
    }

    pub fn count(&self) -> usize {
        self.sources.len()
    }

    pub fn operand(&self, number: usize) -> Input {
        operands::nth(self.m, &self.sources, number)
    }

    pub fn is_store(&self) -> bool {
        !operands::has_result(self.m)
    }

    pub fn address(&self, number: usize) -> Value {
        operands::address(self.m, self.operand(number).position)
    }

    pub fn source(&self, number: usize) -> Value {
        self.narrow(number, self.bits)
    }

    /// The low bits of a register, or just so many bits of memory.
    pub fn narrow(&self, number: usize, bits: u32) -> Value {
        self.elements(number, bits, self.lane)
    }

    /// The same for a source whose elements are not as wide as the result's.
    pub fn elements(&self, number: usize, bits: u32, lane: u32) -> Value {
        let (m, input) = (self.m, self.operand(number));
        let must_align = || !m.function.subtarget.has_feature("sse-unaligned-mem");
        if !input.is_memory {
            m.value(input.position, bits)
        } else if self.form.is_broadcast {
            self.load(number, lane).splat(bits)
        } else if !self.form.is_vex && bits == 128 && must_align() {
            m.load(operands::aligned_address(m, input.position, bits), bits)
        } else {
            self.load(number, bits)
        }
    }

    /// Under a mask, most opcodes load only some elements, and so may not fault.
    fn load(&self, number: usize, bits: u32) -> Value {
        let (m, address) = (self.m, self.address(number));
        let Some(mask) = self.mask else { return m.load(address, bits) };
        let selected = m.field(mask.position, 0, (self.bits / self.lane).clamp(1, 64));
        let is_spared = m.operator(Name::FEARED, &[selected, constant(self.lane, 16)], 1);
        m.when(!is_spared, || m.load(address, bits))
    }

    /// The first two sources of an operation that gives the same for any two that are equal.
    pub fn cancelling_sources(&self) -> (Value, Value) {
        match operands::are_same(self.m, self.operand(0), self.operand(1)) {
            true => (constant(0, self.bits), constant(0, self.bits)),
            false => (self.source(0), self.source(1)),
        }
    }

    pub fn old(&self, bits: u32) -> Value {
        self.m.value(operands::nth(self.m, self.old.as_slice(), 0).position, bits)
    }

    /// The byte that is the last operand.
    pub fn immediate(&self) -> u32 {
        u32::from(self.m.imm(self.operand(self.count().wrapping_sub(1)).position) as u8)
    }

    /// Whether the operand is an immediate, where another form has a register.
    pub fn is_immediate(&self, number: usize) -> bool {
        let input = self.operand(number);
        !input.is_memory && self.m.instruction.imm(input.position).is_some()
    }

    pub fn is_masked(&self) -> bool {
        self.mask.is_some()
    }

    pub fn is_selected(&self, element: u32) -> Value {
        self.mask.map_or(constant(1, 1), |mask| self.m.field(mask.position, element, 1))
    }

    /// `value` where the mask is set, and elsewhere zero, the old value or else the first source.
    pub fn masked(&self, value: Value) -> Value {
        let kept = match (self.mask, self.old) {
            (None, _) => return value,
            _ if self.form.is_zeroing => constant(0, value.bits()),
            (_, Some(_)) => self.old(value.bits()),
            (_, None) => self.narrow(0, value.bits()),
        };
        let pairs = value.lanes(self.lane).zip(kept.lanes(self.lane));
        Value::join(pairs.zip(0..).map(|((new, old), at)| self.is_selected(at).select(new, old)))
    }

    /// Writes the whole register, whatever the mask says.
    pub fn write(&self, value: Value) {
        self.m.set(0, value.zext(if self.form.is_vex { 512 } else { 128 }));
    }

    pub fn store(&self, address: Value, value: Value) {
        if !self.is_masked() {
            return self.m.store(address, value);
        }
        for (element, at) in value.lanes(self.lane).zip(0..) {
            let address = address + i64::from(at * self.lane / 8);
            self.m.when(self.is_selected(at), || self.m.store(address, element));
        }
    }

    pub fn result(&self, value: Value) {
        match self.is_store() {
            true => self.store(self.address(0), value),
            false => self.write(self.masked(value)),
        }
    }

    /// Writes one bit for each element to a mask register.
    pub fn mask_result(&self, bits: Value) {
        let selected = self.mask.map_or(bits, |it| bits & self.m.value(it.position, bits.bits()));
        self.m.set(0, selected.zext(64));
    }

    /// An EVEX comparison gives a mask, and an older one elements of all ones or all zeros.
    pub fn compare(&self, a: Value, b: Value, test: impl Fn(Value, Value) -> Value) {
        match self.form.is_evex {
            true => self.mask_result(a.zip_lanes(b, self.lane, test)),
            false => self.result(a.zip_lanes(b, self.lane, |a, b| test(a, b).sext(self.lane))),
        }
    }
}

/// The element at a position that is known.
pub fn pick(vector: Value, lane: u32, position: u32) -> Value {
    vector.slice(position * lane, lane)
}
