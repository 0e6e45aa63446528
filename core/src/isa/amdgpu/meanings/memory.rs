//! Loads, stores, atomics and spills. A wide access is its words, so a merged one equals its parts.
//!
//! The cache bits of `cpol` change no value that one wave can see.

use std::ops::Range;

use super::buffer::{self, ADDRESSINGS, Addressing};
use super::float;
use super::wave::{WaveContext, bit};
use crate::isa::meanings::Meanings;
use crate::meaning::{Context, Float, LOCAL_BASE, PRIVATE_BASE, Value, constant};

/// In `cpol`: the offset in a register counts elements.
const SCALE_OFFSET: i64 = 1 << 11;

/// Out of range, a load gives zero and a store does nothing.
pub struct Location {
    pub address: Value,
    pub is_in_range: Value,
}

#[derive(Clone, Copy, PartialEq)]
enum Space {
    Flat,
    Scratch,
    Local,
    Buffer(Addressing),
    Scalar,
    ScalarBuffer,
    Spill { is_masked: bool },
}

#[derive(Clone, Copy)]
struct Access {
    space: Space,
    bits: u32,
}

type Update = fn(&Context, Value, Value) -> Value;

/// The name in flat and buffer opcodes, that in LDS opcodes, and the new value from the old.
const ATOMICS: [(&str, &str, Update); 14] = [
    ("SWAP", "WRXCHG_B", |_, _, data| data),
    ("ADD", "ADD_U", |_, old, data| old + data),
    ("SUB", "SUB_U", |_, old, data| old - data),
    ("", "RSUB_U", |_, old, data| data - old),
    ("AND", "AND_B", |_, old, data| old & data),
    ("OR", "OR_B", |_, old, data| old | data),
    ("XOR", "XOR_B", |_, old, data| old ^ data),
    ("SMIN", "MIN_I", |_, old, data| old.min(data, true)),
    ("SMAX", "MAX_I", |_, old, data| old.max(data, true)),
    ("UMIN", "MIN_U", |_, old, data| old.min(data, false)),
    ("UMAX", "MAX_U", |_, old, data| old.max(data, false)),
    ("INC", "INC_U", |_, old, data| old.ult(data).select(old + 1, constant(0, old.bits()))),
    ("DEC", "DEC_U", |_, old, data| (old.eq(0) | data.ult(old)).select(data, old - 1)),
    ("", "ADD_F", |m, old, data| {
        m.float(Float::Add, &[old, data], float::mode(m, old.bits()), old.bits())
    }),
];

/// Words of a name that change only how operands are listed, or which registers they may be.
const FORMS: &str = "SADDR SVS ST RTN VBUFFER IMM SGPR exact agpr ec ci t16 gfx9";

pub fn define(table: &mut Meanings) {
    for (prefix, space) in [
        ("FLAT_", Space::Flat),
        ("GLOBAL_", Space::Flat),
        ("SCRATCH_", Space::Scratch),
        ("BUFFER_", Space::Buffer(Addressing::Nothing)),
        ("DS_", Space::Local),
        ("S_BUFFER_", Space::ScalarBuffer),
        ("S_", Space::Scalar),
    ] {
        let is_scalar = prefix.starts_with("S_");
        let pattern = format!("{prefix}{}*", if is_scalar { "{LOAD,STORE}_" } else { "" });
        table.add_each(pattern, |name| {
            // The opcodes of one GPU end in its name. Only LDS pseudos end in `gfx9`.
            let last = name.rsplit('_').next()?;
            let is_form = |word| FORMS.split(' ').any(|form| form == word);
            let is_real = last.starts_with(char::is_lowercase) && !is_form(last);
            if is_real || last == "ci" && !is_scalar || last == "gfx9" && space != Space::Local {
                return None;
            }
            let mut words = Vec::from_iter(name[prefix.len()..].split('_'));
            words.retain(|word| !is_form(word));
            let space = match space {
                Space::Buffer(_) => {
                    let last = words.pop()?;
                    Space::Buffer(ADDRESSINGS.iter().find(|it| it.0 == last)?.1)
                }
                _ => space,
            };
            let (operation, bits) = Operation::named(&words)?;
            Some(move |m: &Context| operation.run(m, Access { space, bits }))
        });
    }
    table.add_each("SI_SPILL_*_{SAVE,RESTORE}", |name| {
        let is_masked = !name.starts_with("SI_SPILL_S") && !name.contains("WWM");
        let (head, direction) = name.rsplit_once('_')?;
        let bits = head.trim_start_matches(|it: char| !it.is_ascii_digit()).parse().ok()?;
        let (access, saves) =
            (Access { space: Space::Spill { is_masked }, bits }, direction == "SAVE");
        Some(move |m: &Context| match saves {
            true => access.store(m, 0, m.value(0, bits)),
            false if is_masked => m.set(0, access.load(m, 0)),
            false => m.in_all_threads(|| m.set(0, access.load(m, 0))),
        })
    });
}

#[derive(Clone, Copy)]
enum Operation {
    /// With `half`, it fills the 16 bits from there on, and keeps the others.
    Load {
        is_signed: bool,
        half: Option<u32>,
    },
    Store {
        from: u32,
    },
    /// Two elements of LDS, whose offsets count `stride` elements.
    Pair {
        stores: bool,
        stride: i64,
    },
    Atomic(Update),
    CompareAndSwap {
        compares_first: bool,
    },
}

impl Operation {
    /// With the width of an element.
    fn named(words: &[&str]) -> Option<(Self, u32)> {
        let width = |word: &str| match word {
            "BYTE" | "UBYTE" | "SBYTE" => Some(8),
            "SHORT" | "USHORT" | "SSHORT" => Some(16),
            "DWORD" => Some(32),
            _ => match word.strip_prefix("DWORDX") {
                Some(count) => Some(32 * count.parse::<u32>().ok()?),
                None => word.strip_prefix(['B', 'I', 'U', 'F'])?.parse().ok(),
            },
        };
        let half = |rest: &[&str]| match rest {
            [] => Some(None),
            ["D16"] => Some(Some(0)),
            ["D16", "HI"] => Some(Some(16)),
            _ => None,
        };
        Some(match *words {
            ["LOAD" | "READ", size, ref rest @ ..] => {
                let is_signed = matches!(size, "SBYTE" | "SSHORT" | "I8" | "I16");
                (Self::Load { is_signed, half: half(rest)? }, width(size)?)
            }
            ["STORE" | "WRITE", size, ref rest @ ..] => {
                (Self::Store { from: half(rest)?.unwrap_or(0) }, width(size)?)
            }
            [name @ ("READ2" | "WRITE2" | "READ2ST64" | "WRITE2ST64"), size] => {
                let stride = if name.ends_with("ST64") { 64 } else { 1 };
                (Self::Pair { stores: name.starts_with('W'), stride }, width(size)?)
            }
            ["ATOMIC", name] | ["ATOMIC", name, "X2"] => {
                let operation = match name {
                    "CMPSWAP" => Self::CompareAndSwap { compares_first: false },
                    _ => Self::Atomic(ATOMICS.iter().find(|row| row.0 == name)?.2),
                };
                (operation, if words.len() == 3 { 64 } else { 32 })
            }
            [name @ ("CMPST" | "CMPSTORE"), size @ ("B32" | "B64")] => {
                (Self::CompareAndSwap { compares_first: name == "CMPST" }, width(size)?)
            }
            [name, size] => {
                let is_row =
                    |row: &&(_, &str, _)| row.1.split_once('_') == Some((name, &size[..1]));
                (Self::Atomic(ATOMICS.iter().find(is_row)?.2), width(size)?)
            }
            _ => return None,
        })
    }

    fn run(self, m: &Context, access: Access) {
        let (bits, first_of) =
            (access.bits, |names: &[&str]| names.iter().find_map(|it| m.position_of(it)));
        let data = || first_of(&["vdata_in", "vdata", "sdata"]).unwrap_or_else(|| m.at("data0"));
        let returns = m.target().info(m.instruction.opcode).def_count() > 0;
        // It is this bit that makes an atomic return a value, whatever the opcode.
        let is_atomic = matches!(self, Self::Atomic(_) | Self::CompareAndSwap { .. });
        m.require(!is_atomic || returns || m.option("cpol") & 1 == 0);
        match self {
            Self::Load { is_signed, half } => {
                // With ECC on, the other half is lost.
                m.require(half.is_none() || !m.function.subtarget.has_feature("sramecc-support"));
                let value = access.load(m, 0);
                let value = match (half, first_of(&["vdst_in", "vdata_in"])) {
                    (Some(at), Some(old)) => {
                        m.value(old, 32).insert(at, value.extend(16, is_signed))
                    }
                    _ => value.extend(bits.max(m.bits(0).min(32)), is_signed),
                };
                m.set(0, value);
            }
            Self::Store { from } => access.store(m, 0, m.field(data(), from, bits)),
            Self::Pair { stores, stride } => {
                let step = |name| immediate(m, name, 0..256) * stride * i64::from(bits / 8);
                if stores {
                    access.store(m, step("offset0"), m.value(m.at("data0"), bits));
                    access.store(m, step("offset1"), m.value(m.at("data1"), bits));
                } else {
                    m.set(
                        0,
                        access.load(m, step("offset0")).concat(access.load(m, step("offset1"))),
                    );
                }
            }
            Self::Atomic(update) => {
                let old = access.load(m, 0);
                access.store(m, 0, update(m, old, m.value(data(), bits)));
                if returns {
                    m.set(0, old);
                }
            }
            Self::CompareAndSwap { compares_first } => {
                let (old, first) = (access.load(m, 0), m.value(data(), bits));
                let second = match m.position_of("data1") {
                    Some(position) => m.value(position, bits),
                    None => m.field(data(), bits, bits),
                };
                let (new, expected) =
                    if compares_first { (second, first) } else { (first, second) };
                m.when(old.eq(expected), || access.store(m, 0, new));
                if returns {
                    m.set(0, old);
                }
            }
        }
    }
}

impl Access {
    fn load(self, m: &Context, step: i64) -> Value {
        Value::join(self.words().map(|(offset, bits)| {
            let Location { address, is_in_range } = self.locate(m, step + i64::from(offset / 8));
            let value = m.when(self.takes_part(m) & is_in_range, || m.load(address, bits));
            is_in_range.select(value, constant(0, bits))
        }))
    }

    fn store(self, m: &Context, step: i64, value: Value) {
        for (offset, bits) in self.words() {
            let Location { address, is_in_range } = self.locate(m, step + i64::from(offset / 8));
            m.when(self.takes_part(m) & is_in_range, || {
                m.store(address, value.slice(offset, bits))
            });
        }
    }

    fn words(self) -> impl Iterator<Item = (u32, u32)> {
        (0..self.bits).step_by(32).map(move |offset| (offset, self.bits.min(32)))
    }

    fn takes_part(self, m: &Context) -> Value {
        match self.space {
            Space::Scalar | Space::ScalarBuffer | Space::Spill { is_masked: false } => bit(true),
            _ => m.is_on(),
        }
    }

    /// Of the bytes that lie `step` past what the operands name.
    fn locate(self, m: &Context, step: i64) -> Location {
        let operand =
            |name, bits| m.position_of(name).map_or(constant(0, bits), |at| m.value(at, bits));
        let scale = if m.option("cpol") & SCALE_OFFSET != 0 { i64::from(self.bits / 8) } else { 1 };
        let anywhere = |address| Location { address, is_in_range: bit(true) };
        match self.space {
            Space::Flat if m.position_of("saddr").is_some() => {
                let is_signed = m.function.subtarget.has_feature("gfx1250-insts");
                let offset = operand("vaddr", 32).extend(64, is_signed) * scale;
                anywhere(operand("saddr", 64) + offset + (flat_offset(m) + step))
            }
            Space::Flat => anywhere(operand("vaddr", 64) + (flat_offset(m) + step)),
            Space::Scratch => private(
                operand("saddr", 32) + operand("vaddr", 32) * scale + (flat_offset(m) + step),
            ),
            Space::Spill { .. } => private(m.value(1, 32) + (m.option("offset") + step)),
            Space::Local => {
                m.require(m.option("gds") == 0);
                let address = operand("addr", 32) + (immediate(m, "offset", 0..1 << 16) + step);
                // Before gfx9, `$m0` is the size of LDS.
                let is_below_limit = || m.get("m0").eq(-1) | address.ult(m.get("m0"));
                let is_in_range = match m.generation() {
                    // No offset brings a negative base back into range.
                    ..7 if m.option("offset") + step != 0 => {
                        is_below_limit() & !operand("addr", 32).high(1)
                    }
                    ..9 => is_below_limit(),
                    _ => bit(true),
                };
                Location { address: address.concat(constant(LOCAL_BASE >> 32, 32)), is_in_range }
            }
            Space::Buffer(addressing) => buffer::locate(m, addressing, step),
            Space::Scalar => {
                let offset = operand("soffset", 32).zext(64) * scale;
                anywhere(operand("sbase", 64) + offset + (scalar_offset(m) + step))
            }
            Space::ScalarBuffer => {
                let offset = operand("soffset", 32) + (scalar_offset(m) + step);
                buffer::through(m, operand("sbase", 128), None, None, [constant(0, 32), offset])
            }
        }
    }
}

pub fn private(address: Value) -> Location {
    Location { address: address.concat(constant(PRIVATE_BASE >> 32, 32)), is_in_range: bit(true) }
}

/// An offset that its field cannot hold has no meaning.
pub fn immediate(m: &Context, name: &str, range: Range<i64>) -> i64 {
    m.position_of(name).map_or(0, |position| m.imm_within(position, range))
}

fn flat_offset(m: &Context) -> i64 {
    let is_segment = !m.instruction.name(m.target()).starts_with("FLAT");
    let (limit, is_signed) = match m.generation() {
        ..9 => (1, false),
        _ if !is_segment && m.function.subtarget.has_feature("flat-segment-offset-bug") => {
            (1, false)
        }
        9 | 11 => (1 << 12, is_segment),
        10 => (1 << 11, is_segment),
        _ => (1 << 23, true),
    };
    immediate(m, "offset", if is_signed { -limit..limit } else { 0..limit })
}

/// Before gfx8, it counts words. A negative one needs a register that makes up for it, and has no meaning.
fn scalar_offset(m: &Context) -> i64 {
    match m.generation() {
        ..8 if m.instruction.name(m.target()).ends_with("_ci") => {
            4 * immediate(m, "offset", 0..1 << 32)
        }
        ..8 => 4 * immediate(m, "offset", 0..1 << 8),
        8..12 => immediate(m, "offset", 0..1 << 20),
        _ => immediate(m, "offset", 0..1 << 23),
    }
}
