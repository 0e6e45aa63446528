//! What all vector pseudos share: their operands, the active elements, and the policies.
//!
//! ```text
//! def = PseudoVADD_VV_M1_MASK passthru, sources..., mask, rounding mode, AVL, log2(SEW), policy
//! ```

use super::super::{x, xlen};
use super::vlen;
use crate::meaning::{Context, Name, Value, constant, undefined};
use crate::targets::OpcodeTrait;

// Bits of an opcode's target flags.
const VLMUL_SHIFT: u32 = 8;
const HAS_SEW: u64 = 1 << 12;
const HAS_AVL: u64 = 1 << 13;
const HAS_POLICY: u64 = 1 << 14;
const HAS_ROUNDING_MODE: u64 = 1 << 18;

const TAIL_AGNOSTIC: i64 = 1;
const MASK_AGNOSTIC: i64 = 2;

/// Enough for any VL.
const VL_BITS: u32 = 16;

/// SEW and LMUL, as `$vtype` encodes them.
#[derive(Clone, Copy)]
pub struct Vtype {
    vsew: u32,
    vlmul: u32,
}

impl Vtype {
    pub fn decode(bits: i64) -> Option<Self> {
        let bits = u32::from(u8::try_from(bits).ok()?);
        Some(Self { vsew: bits >> 3 & 7, vlmul: bits & 7 })
    }

    /// Whether elements of up to 32 bits are not enough to make it legal.
    pub fn needs_elen_64(self) -> bool {
        self.vsew > 2 || (self.vlmul > 4 && self.vsew + 6 > self.vlmul)
    }

    /// Absent if the combination is reserved.
    pub fn vlmax(self, vlen: u32) -> Option<u32> {
        let group = match self.vlmul {
            0..=3 => vlen << self.vlmul,
            5.. if self.vsew + 5 <= self.vlmul => vlen >> (8 - self.vlmul),
            _ => return None,
        };
        (self.vsew < 4).then(|| group >> (3 + self.vsew))
    }
}

/// The flag of a pseudo that reads each register.
pub const VECTOR_STATE: [(u64, &str); 3] =
    [(HAS_SEW, "vtype"), (HAS_AVL, "vl"), (HAS_ROUNDING_MODE << 1, "vxrm")];

/// What the second source is: the last letter of `VV`, `WX` or `VIM`.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Vector,
    Integer,
    Immediate,
    Float,
}

/// What a pseudo's name says about its operands.
#[derive(Clone, Copy)]
pub struct Form {
    pub source: Source,
    /// The first source has elements of twice SEW.
    pub is_wide: bool,
    is_masked: bool,
    /// The passthru is the first source too.
    is_tied: bool,
}

impl Form {
    /// Absent for the forms on `bfloat`.
    pub fn of(name: &str) -> Option<Self> {
        let mut words = name.split('_').skip(1);
        let letters = words.next()?.as_bytes();
        let source = match letters.get(1) {
            Some(b'X') => Source::Integer,
            Some(b'I') => Source::Immediate,
            Some(b'F') => Source::Float,
            _ => Source::Vector,
        };
        let is_wide = letters.starts_with(b"W");
        let mut form = Self { source, is_wide, is_masked: false, is_tied: false };
        for word in words {
            match word {
                "MASK" => form.is_masked = true,
                "TIED" => form.is_tied = true,
                "ALT" => return None,
                _ => {}
            }
        }
        Some(form)
    }
}

/// How closely `$vtype` and `$vl` must match the operands for the instruction to do what they say.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    /// A splat or a slide of one element, whose tail is undefined: any length but 0 will do.
    OneElement {
        may_be_wider: bool,
    },
    Everything,
    /// The opcode has its own element width, so only SEW / LMUL counts.
    Ratio,
    /// Only element 0 is of use. A wider element holds it too, if `may_be_wider`.
    FirstElement {
        may_be_wider: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Pseudo<'a> {
    pub m: &'a Context<'a>,
    pub form: Form,
    pub sew: u32,
    pub vlmax: u32,
    pub vl: Value,
    /// The position of the first source.
    pub first: usize,
    /// The position after the last source, the mask included.
    pub end: usize,
    vtype: Vtype,
    /// Absent if it is undefined.
    passthru: Option<usize>,
    policy: i64,
    demand: Demand,
}

impl<'a> Pseudo<'a> {
    pub fn new(m: &'a Context<'a>, form: Form) -> Option<Self> {
        let info = m.target().info(m.instruction.opcode);
        let (flags, defs) = (info.target_flags(), info.def_count());
        let mut end = info.operands().len();
        let mut take = |flag: u64| {
            end -= usize::from(flags & flag != 0);
            (flags & flag != 0).then_some(end)
        };
        let (policy, sew, avl) = (take(HAS_POLICY), take(HAS_SEW)?, take(HAS_AVL));
        take(HAS_ROUNDING_MODE);
        // An instruction on masks has 0 here, and runs with elements of 8 bits.
        let log2_sew = u32::try_from(m.imm(sew)).ok()?;
        let vlmul = (flags >> VLMUL_SHIFT) as u32 & 7;
        let vtype = Vtype { vsew: log2_sew.saturating_sub(3).min(4), vlmul };
        let vlmax = vtype.vlmax(vlen(m))?;
        let all = constant(vlmax, xlen(m));
        let vl = match avl {
            None => all,
            Some(avl) if m.instruction.imm(avl).is_some() => m.value(avl, xlen(m)).umin(all),
            Some(avl) if m.reg_name(avl) == "x0" => all,
            Some(avl) if m.is_reg(avl) => x(m, avl).umin(all),
            Some(_) => m.field("vl", 0, xlen(m)),
        };
        let has_passthru = info.operand(defs).is_some_and(|it| it.tied_to().is_some());
        let is_defined = m.is_reg(defs) && m.instruction.reg(defs).is_some_and(|it| !it.is_undef());
        Some(Self {
            m,
            form,
            sew: 8 << vtype.vsew,
            vlmax,
            vl: vl.low(VL_BITS),
            first: defs + usize::from(has_passthru && !form.is_tied),
            end,
            vtype,
            passthru: (has_passthru && is_defined).then_some(defs),
            policy: policy.map_or(0, |policy| m.imm(policy)),
            demand: if log2_sew == 0 { Demand::Ratio } else { Demand::Everything },
        })
    }

    pub fn demanding(&self, demand: Demand) -> Self {
        Self { demand, ..*self }
    }

    /// With a VL of 1 and nothing to keep, any other VL but 0 does as well.
    pub fn relaxed_if_single(&self, may_be_wider: bool) -> Self {
        let is_single = self.vl.as_constant() == Some(1) && self.passthru.is_none();
        if is_single { self.demanding(Demand::OneElement { may_be_wider }) } else { *self }
    }

    pub fn has_passthru(&self) -> bool {
        self.passthru.is_some()
    }

    pub fn lists(&self, register: &str) -> bool {
        let reg = self.m.target().reg_named(register);
        reg.is_some_and(|reg| self.m.instruction.operands_of(reg).any(|it| it.is_use()))
    }

    /// Element `index` of a vector operand.
    pub fn element(&self, position: usize, index: u32, bits: u32) -> Value {
        if self.m.is_reg(position) {
            self.m.field(position, index * bits, bits)
        } else {
            undefined(bits)
        }
    }

    /// Element `index` of the first source.
    pub fn a(&self, index: u32) -> Value {
        self.element(self.first, index, self.sew << u32::from(self.form.is_wide))
    }

    /// Element `index` of the second source.
    pub fn b(&self, index: u32) -> Value {
        self.source(self.first + 1, index)
    }

    /// The operand that is a vector, a scalar or an immediate, as the name says.
    pub fn source(&self, position: usize, index: u32) -> Value {
        match self.form.source {
            Source::Vector => self.element(position, index, self.sew),
            Source::Integer => x(self.m, position).sext(self.sew),
            Source::Immediate => self.m.value(position, 5).sext(self.sew),
            Source::Float => self.m.value(position, self.sew),
        }
    }

    /// The second source, where an immediate is an unsigned one of `bits` bits.
    pub fn unsigned_b(&self, index: u32, bits: u32) -> Value {
        match self.form.source {
            Source::Immediate => self.m.value(self.first + 1, bits).zext(self.sew),
            _ => self.b(index),
        }
    }

    /// A bit of `$v0`, whether it is a mask, a carry or a choice.
    pub fn v0(&self, index: u32) -> Value {
        self.element(self.end - 1, index, 1)
    }

    pub fn is_in_body(&self, index: u32) -> Value {
        constant(index, VL_BITS).ult(self.vl)
    }

    pub fn is_enabled(&self, index: u32) -> Value {
        if self.form.is_masked { self.v0(index) } else { constant(1, 1) }
    }

    pub fn is_active(&self, index: u32) -> Value {
        self.is_in_body(index) & self.is_enabled(index)
    }

    /// The elements that can be in the body.
    pub fn indexes(&self) -> std::ops::Range<u32> {
        0..self.vl.as_constant().map_or(self.vlmax, |vl| vl as u32)
    }

    /// Bits of the passthru, unless the policy has the bit `agnostic`.
    pub fn kept(&self, offset: u32, bits: u32, agnostic: i64) -> Value {
        match self.passthru {
            Some(passthru) if self.policy & agnostic == 0 => self.m.field(passthru, offset, bits),
            _ => undefined(bits),
        }
    }

    pub fn tail(&self, offset: u32, bits: u32) -> Value {
        self.kept(offset, bits, TAIL_AGNOSTIC)
    }

    /// The `size` bits of the def from `start` on, where `each` gives the active elements.
    pub fn group(&self, start: u32, size: u32, each: &mut dyn FnMut(u32) -> Value) -> Value {
        let (mut parts, mut offset) = (Vec::new(), start);
        for index in self.indexes() {
            let value = each(index);
            let bits = value.bits();
            let body = self.is_enabled(index).select(value, self.kept(offset, bits, MASK_AGNOSTIC));
            // The tail of a mask is always agnostic.
            let tail = if bits == 1 { undefined(1) } else { self.tail(offset, bits) };
            parts.push(self.is_in_body(index).select(body, tail));
            offset += bits;
        }
        let is_mask = parts.first().is_some_and(|it| it.bits() == 1);
        match (start + size).checked_sub(offset) {
            Some(0) => {}
            Some(rest) => {
                parts.push(if is_mask { undefined(rest) } else { self.tail(offset, rest) })
            }
            None => return self.m.unsupported(),
        }
        Value::join(parts)
    }

    /// Writes the def, whose elements are as wide as those that `each` gives.
    pub fn write(&self, each: &mut dyn FnMut(u32) -> Value) {
        self.set(self.group(0, self.m.bits(0), each));
    }

    /// Writes element 0 unless VL is 0. All others are the tail.
    pub fn write_first(&self, value: Value) {
        let bits = value.bits();
        let first = self.is_in_body(0).select(value, self.kept(0, bits, 0));
        self.set(first.concat(self.tail(bits, self.m.bits(0).saturating_sub(bits))));
    }

    pub fn set(&self, value: Value) {
        self.m.set(0, self.checked(value));
    }

    /// The first SEW that is too wide. A float needs more of the processor than an integer does.
    fn vsew_limit(&self) -> i64 {
        let has = |feature| self.m.function.subtarget.has_feature(feature);
        let is_float = self.m.instruction.name(self.m.target()).starts_with("PseudoVFMV");
        if is_float && has("zve32f") && !has("zve64d") { 3 } else { 4 }
    }

    /// Once `vsetvli`s are in place, the hardware goes by `$vtype` and `$vl` and not by the operands.
    /// Where those disagree, nothing is known of the value. If only LMUL differs, or the tail is
    /// shorter, it may well be the same, so no witness rests on that.
    pub fn checked(&self, value: Value) -> Value {
        if !self.lists("vtype") {
            return value;
        }
        let (m, Vtype { vsew, vlmul }) = (self.m, self.vtype);
        let vtype = m.field("vtype", 0, 8);
        let vl = if self.lists("vl") { m.field("vl", 0, VL_BITS) } else { self.vl };
        let (set_vlmul, set_vsew) = (vtype.low(3), vtype.slice(3, 3));
        let (vsew, vlmul) = (i64::from(vsew), i64::from(vlmul));
        let has_tail = self.has_passthru() || m.instruction.is(m.target(), OpcodeTrait::MayStore);
        let covers = if has_tail { vl.eq(self.vl) } else { !vl.ult(self.vl) };
        let starts = |may_be_wider| {
            let fits = if may_be_wider {
                !set_vsew.ult(vsew) & set_vsew.ult(self.vsew_limit())
            } else {
                set_vsew.eq(vsew)
            };
            fits & vl.eq(0).eq(self.vl.eq(0))
        };
        let is_same = vtype.low(6).eq(vsew << 3 | vlmul);
        let (mut has_elements, is_exact) = match self.demand {
            Demand::Everything => (set_vsew.eq(vsew) & covers, is_same & vl.eq(self.vl)),
            Demand::Ratio => (covers, (set_vsew - set_vlmul).eq(vsew - vlmul) & vl.eq(self.vl)),
            Demand::OneElement { may_be_wider: false } => (starts(false), is_same),
            // A larger group would reach the next register.
            Demand::OneElement { may_be_wider: true } => {
                (starts(true), is_same | set_vlmul.eq(0) | set_vlmul.bit(2))
            }
            Demand::FirstElement { may_be_wider } => (starts(may_be_wider), constant(1, 1)),
        };
        if self.has_passthru() && self.policy & TAIL_AGNOSTIC == 0 {
            has_elements = has_elements & !vtype.bit(6);
        }
        if self.has_passthru() && self.form.is_masked && self.policy & MASK_AGNOSTIC == 0 {
            has_elements = has_elements & !vtype.bit(7);
        }
        Value::join(value.chunks().map(|(_, part)| {
            let [feared, other] = [Name::FEARED, "another vtype"]
                .map(|name| m.operator(name, &[vtype, vl, part], part.bits()));
            (has_elements & is_exact).select(part, has_elements.select(part ^ feared, other))
        }))
    }
}
