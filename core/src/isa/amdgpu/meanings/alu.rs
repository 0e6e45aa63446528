//! How an operation gets its sources and delivers its result, in every encoding.
//!
//! `V_SUBREV_F32_sdwa`, `V_SUB_F32_e64`, half of a VOPD pair and `S_SUB_F32` are one operation,
//! `SUB_F32`. It asks an [`Alu`] for `a` and `b`, which come with their modifiers applied.

use std::cell::Cell;

use super::wave::{WaveContext, bit};
use super::{float, threads};
use crate::isa::ieee;
use crate::meaning::{Context, Value, constant, undefined};

pub const NEG: i64 = 1;
pub const ABS: i64 = 2;
pub const OP_SEL: i64 = 4;
/// For the high half of a packed operation. On another's first source, it selects in the result.
pub const OP_SEL_HI: i64 = 8;
const SEXT: i64 = 16;

/// As in an opcode's name: `U24` or `F16`.
#[derive(Clone, Copy, PartialEq)]
pub struct Type {
    pub letter: u8,
    pub bits: u32,
}

impl Type {
    pub const fn new(letter: u8, bits: u32) -> Self {
        Self { letter, bits }
    }

    fn parse(word: &str) -> Option<Self> {
        let letter = word.bytes().next().filter(|letter| b"BIUF".contains(letter))?;
        Some(Self { letter, bits: word[1..].parse().ok()? })
    }

    pub fn is_signed(self) -> bool {
        self.letter == b'I'
    }

    pub fn is_float(self) -> bool {
        self.letter == b'F'
    }
}

pub const U32: Type = Type::new(b'U', 32);

pub type Compute = fn(&Alu) -> Value;

/// What a name such as `MAD_U32_U24` says: the result's type comes first, and the inputs' last.
#[derive(Clone, Copy)]
pub struct Signature {
    pub name: &'static str,
    pub result: Type,
    pub input: Type,
    /// The first two sources change places.
    pub is_reversed: bool,
}

impl Signature {
    pub fn of(name: &'static str) -> Self {
        let mut types = name.split('_').filter_map(Type::parse);
        let result = types.next().unwrap_or(U32);
        Self { name, result, input: types.next_back().unwrap_or(result), is_reversed: false }
    }
}

pub struct Alu<'a> {
    pub m: &'a Context<'a>,
    pub signature: Signature,
    /// The sources' positions, in the order of `a * b + c`.
    sources: Vec<usize>,
    /// Which half of a packed operation this is.
    half: Option<u32>,
    has_clamped: Cell<bool>,
}

impl<'a> Alu<'a> {
    /// A pseudo has no names for its operands: its sources follow its result.
    pub fn new(m: &'a Context<'a>, signature: Signature) -> Self {
        let names = ["src0", "src1", "src2", "imm"];
        let mut sources = Vec::from_iter(names.iter().filter_map(|name| m.position_of(name)));
        sources.sort_unstable();
        if sources.is_empty() {
            let name = m.target().opcode_name(m.instruction.opcode);
            m.require(!name.contains("_nosdst"));
            sources.extend(1..m.count());
        }
        // Older LLVMs mark so an instruction whose operands `S_SET_GPR_IDX_ON` displaces.
        let is_m0 = |position| m.reg_name(position) == "m0";
        m.require(!(m.count()..m.instruction.operands.len()).any(is_m0));
        Self::with_sources(m, signature, sources)
    }

    pub fn with_sources(m: &'a Context<'a>, signature: Signature, sources: Vec<usize>) -> Self {
        // The encoder takes one bit of `clamp`, and no modifiers for an addend that is the result.
        let is_tied = |position| m.instruction.reg(position).is_some_and(|it| it.tied_to.is_some());
        m.require(matches!(m.option("clamp"), -1..=1));
        m.require(
            m.option("src2_modifiers") & (NEG | ABS) == 0
                || !m.position_of("src2").is_some_and(is_tied),
        );
        Self { m, signature, sources, half: None, has_clamped: false.into() }
    }

    pub fn in_half(self, half: u32) -> Self {
        Self { half: Some(half), ..self }
    }

    pub fn a(&self) -> Value {
        self.source(0, self.signature.input)
    }

    pub fn b(&self) -> Value {
        self.source(1, self.signature.input)
    }

    /// An addend has the result's type.
    pub fn c(&self) -> Value {
        self.source(2, self.signature.result)
    }

    pub fn bits(&self) -> u32 {
        self.signature.result.bits
    }

    pub fn is_signed(&self) -> bool {
        self.signature.input.is_signed()
    }

    /// As many low bits of a source as count the bits of an input.
    pub fn amount(&self, index: usize) -> Value {
        let bits = self.signature.input.bits;
        self.source(index, Type::new(b'U', bits.min(32))).low(bits.ilog2())
    }

    /// This thread's bit of the third source, or else of `$vcc`.
    pub fn condition(&self) -> Value {
        let m = self.m;
        let vcc = || m.field(m.vcc_name(), 0, m.wave_size());
        self.sources.get(2).map_or_else(vcc, |&position| m.mask(position)).thread_bit()
    }

    /// Whether `clamp` is set. An integer operation that never asks has no meaning with it.
    pub fn clamps(&self) -> bool {
        self.has_clamped.set(true);
        let is_set = self.m.option("clamp") != 0;
        self.m.require(!is_set || self.signature.result.is_float() || self.m.generation() >= 8);
        is_set
    }

    pub fn modifiers(&self, slot: usize) -> i64 {
        self.m.option(["src0_modifiers", "src1_modifiers", "src2_modifiers"][slot])
    }

    /// Whether `a` and `b` are one value.
    pub fn has_equal_sources(&self) -> bool {
        let m = self.m;
        matches!(self.sources[..], [a, b] if m.is_same_reg(a, b))
            && self.modifiers(0) == self.modifiers(1)
            && m.option("src0_sel") == m.option("src1_sel")
            && m.position_of("dpp_ctrl").is_none()
    }

    pub fn position(&self, slot: usize) -> usize {
        self.m.require(slot < self.sources.len());
        self.sources.get(slot).copied().unwrap_or(0)
    }

    pub fn source(&self, index: usize, of: Type) -> Value {
        let slot = if self.signature.is_reversed && index < 2 { 1 - index } else { index };
        let (m, position, mut modifiers) = (self.m, self.position(slot), self.modifiers(slot));
        let selection = ["src0_sel", "src1_sel"].get(slot).and_then(|name| m.position_of(name));
        let value = if let Some(half) = self.half {
            let is_high = modifiers & OP_SEL << half != 0;
            modifiers = modifiers >> half & NEG;
            self.read(position, u32::from(is_high) * of.bits, of)
        } else if let Some(selection) = selection {
            // Before LLVM 21, an integer's sign extension had the bit of a float's negation.
            let extension = if of.is_float() { SEXT } else { SEXT | NEG };
            let (offset, bits) = sdwa_field(m, m.imm(selection));
            let field = self.read(position, offset, Type::new(b'U', bits.min(of.bits)));
            let is_signed = modifiers & extension != 0;
            modifiers &= !extension;
            field.extend(of.bits, is_signed)
        } else {
            let is_high = modifiers & OP_SEL != 0;
            m.require(!is_high || of.bits == 16 && m.bits(position) != 16);
            // The encoder keeps only the low half of such a constant.
            m.require(!is_high || m.instruction.imm(position).is_none_or(|it| it == 0));
            modifiers &= !(OP_SEL | if slot == 0 && self.bits() == 16 { OP_SEL_HI } else { 0 });
            self.read(position, u32::from(is_high) * 16, of)
        };
        m.require(modifiers & !if of.is_float() { NEG | ABS } else { 0 } == 0);
        let value = match slot == 0 && m.position_of("dpp_ctrl").is_some() {
            true => threads::dpp_source(m, value),
            false => value,
        };
        with_sign_modifiers(value, modifiers)
    }

    /// Some bits of a register, or of what the encoder makes of a constant.
    pub fn read(&self, position: usize, offset: u32, of: Type) -> Value {
        let m = self.m;
        if m.is_reg(position) {
            return m.field(position, offset, of.bits);
        }
        match m.instruction.imm(position) {
            Some(value) if of.bits == 64 && !self.fits_literal(value, of) => {
                // llc emits these where only the low half matters.
                m.require(!of.is_float() && (i32::MIN.into()..=u32::MAX.into()).contains(&value));
                let low = constant(value, 32);
                return low.concat(m.operator("literal_high", &[low], 32)).slice(offset, of.bits);
            }
            Some(_) if of.bits == 64 => {}
            Some(value) => m.require(offset < 32 || value == 0),
            None => return super::symbols::word(m, position).zext(64).slice(offset, of.bits),
        }
        m.value(position, 64).slice(offset, of.bits)
    }

    /// A literal has 32 bits: the high half of a double, or an integer that is extended as its type says.
    fn fits_literal(&self, value: i64, of: Type) -> bool {
        const INVERSE_TWO_PI: i64 = 0x3fc4_5f30_6dc9_c882;
        let is_float = [0.5, 1.0, 2.0, 4.0].contains(&f64::from_bits(value as u64).abs());
        let fits = match of.is_float() {
            true => value as u32 == 0,
            false if of.is_signed() => i32::try_from(value).is_ok(),
            false => u32::try_from(value).is_ok(),
        };
        (fits || is_float || value == INVERSE_TWO_PI || (-16..=64).contains(&value))
            || self.signature.name.ends_with("PSEUDO")
            || self.m.function.subtarget.has_feature("64-bit-literals")
    }

    /// Applies `omod` and `clamp`.
    pub fn finish(&self, mut value: Value) -> Value {
        let (m, scale) = (self.m, self.m.option("omod"));
        let is_float = self.signature.result.is_float() && value.bits() == self.bits();
        if scale != 0 {
            m.require(is_float);
            value = m.operator("omod", &[value, constant(scale, 2), float::modes(m)], value.bits());
        }
        if !self.has_clamped.get() && m.option("clamp") != 0 {
            m.require(is_float);
            value = float::clamp(m, value);
        }
        value
    }

    /// Writes the register at `position`, in the part and the threads that the encoding names.
    pub fn write(&self, position: usize, value: Value) {
        let m = self.m;
        if value.bits() == 16 && self.half.is_none() && self.modifiers(0) & OP_SEL_HI != 0 {
            m.require(m.bits(position) == 32 && m.position_of("dpp_ctrl").is_none());
            // Only a tie says that the low half is kept.
            let old = m.instruction.use_tied_to(position).map(|old| m.field(old, 0, 16));
            return m.set(position, old.unwrap_or_else(|| undefined(16)).concat(value));
        }
        let mut value = match value.bits() == 16 && m.bits(position) == 32 {
            true if self.zeroes_high_half() => value.zext(32),
            true => value.any_ext(32),
            false => value,
        };
        if let Some(selection) = m.position_of("dst_sel") {
            value = sdwa_result(m, value, sdwa_field(m, m.imm(selection)));
        }
        if m.position_of("dpp_ctrl").is_some() {
            // Some GPUs permute the other source of a reversed opcode.
            m.require(!self.signature.is_reversed);
            let old = m.position_of("old").unwrap_or_else(|| m.at("src2"));
            value = threads::dpp_is_enabled(m).select(value, m.value(old, value.bits()));
        }
        m.set(position, value);
    }

    /// Where a 16-bit operation keeps the high half instead, the MIR does not say so.
    fn zeroes_high_half(&self) -> bool {
        let m = self.m;
        let is_legacy = self.sources.len() < 3 && m.position_of("op_sel").is_none();
        !m.is_per_thread(0) || m.generation() < 9 || m.generation() == 9 && is_legacy
    }

    /// The mask of a compare or a carry.
    pub fn mask_of(&self, mut condition: Value) -> Value {
        let m = self.m;
        if m.position_of("dpp_ctrl").is_some() {
            let otherwise = m.operator("dpp_disabled", &[condition], 1);
            condition = threads::dpp_is_enabled(m).select(condition, otherwise);
        }
        m.mask_of(condition)
    }

    /// To `sdst`, or else to `$vcc`.
    pub fn write_mask(&self, mask: Value) {
        match self.m.position_of("sdst") {
            Some(position) => self.m.set(position, mask),
            None => self.m.set(self.m.vcc_name(), mask),
        }
    }
}

pub fn with_sign_modifiers(value: Value, modifiers: i64) -> Value {
    let value = if modifiers & ABS != 0 { ieee::with_sign(value, bit(false)) } else { value };
    if modifiers & NEG != 0 { ieee::negated(value) } else { value }
}

/// The offset and width of `BYTE_0` to `BYTE_3`, `WORD_0`, `WORD_1` or `DWORD`.
fn sdwa_field(m: &Context, selection: i64) -> (u32, u32) {
    m.require((0..=6).contains(&selection));
    match selection {
        0..=3 => (8 * selection as u32, 8),
        4 | 5 => (16 * (selection as u32 - 4), 16),
        _ => (0, 32),
    }
}

fn sdwa_result(m: &Context, value: Value, (offset, bits): (u32, u32)) -> Value {
    let field = value.low(bits);
    match (m.option("dst_unused"), m.instruction.use_tied_to(0)) {
        _ if bits == 32 => value,
        (unused @ (0 | 1), _) => field.extend(32, unused == 1) << i64::from(offset),
        (2, Some(old)) => m.value(old, 32).insert(offset, field),
        _ => m.unsupported(),
    }
}
