//! The flexible second operand: an immediate or a shifted register, with the carry out of it.

use super::predication::cpsr;
use super::r;

use crate::meaning::{Context, Value, constant};

/// LLVM's numbers for the kinds of shift.
pub const ASR: i64 = 1;
pub const LSL: i64 = 2;
pub const LSR: i64 = 3;
pub const ROR: i64 = 4;
pub const RRX: i64 = 5;

/// A value, and the new C flag unless that is kept.
pub type Shifted = (Value, Option<Value>);

#[derive(Clone, Copy)]
pub enum Source {
    Register,
    /// A byte that A32 rotates.
    Rotated,
    /// A byte that Thumb-2 rotates or repeats.
    Modified,
    /// A number up to the first field, times the second.
    Unsigned(i64, i64),
    /// The bottom or the top half of an address, or 16 bits.
    Halfword,
    Word,
    Zero,
    /// A register, and an immediate with the kind and the amount.
    ShiftedByImmediate,
    /// Two registers, and an immediate with the kind.
    ShiftedByRegister,
    /// A register and an amount of either sort. The opcode gives the kind.
    Shift(i64),
    ShiftOnce(i64),
}

impl Source {
    pub fn read(self, m: &Context, position: usize) -> Shifted {
        let plain = |value| (value, None);
        let first = || r(m, position);
        match self {
            Self::Register | Self::Word => plain(first()),
            Self::Zero => plain(constant(0, 32)),
            Self::Halfword => plain(halfword(m, position).zext(32)),
            // Frame lowering fits any offset.
            Self::Rotated | Self::Modified | Self::Unsigned(_, 1)
                if m.is_stack_object(position.wrapping_sub(1)) =>
            {
                plain(first())
            }
            Self::Rotated | Self::Modified => self.byte(m, m.imm(position) as u32),
            Self::Unsigned(limit, scale) => {
                plain(constant(m.imm_within(position, 0..=limit) * scale, 32))
            }
            Self::ShiftedByImmediate => {
                let encoded = m.imm(position + 1);
                by_immediate(m, first(), encoded & 7, encoded >> 3)
            }
            Self::ShiftedByRegister => by_register(m, first(), m.imm(position + 2), position + 1),
            Self::Shift(kind) if m.is_reg(position + 1) => {
                by_register(m, first(), kind, position + 1)
            }
            Self::Shift(kind) => by_immediate(m, first(), kind, m.imm(position + 1)),
            Self::ShiftOnce(kind) => by_immediate(m, first(), kind, 1),
        }
    }

    fn byte(self, m: &Context, number: u32) -> Shifted {
        let (value, bytes) = (constant(number, 32), number.to_le_bytes().map(u32::from));
        let is_thumb = matches!(self, Self::Modified);
        let repeats = [bytes[0] * 0x0001_0001, bytes[1] * 0x0100_0100, bytes[0] * 0x0101_0101];
        if number < 256 || is_thumb && repeats.contains(&number) {
            return (value, None);
        }
        let fits = match is_thumb {
            true => number >> number.trailing_zeros() < 256,
            false => (0..16).any(|half| number.rotate_left(2 * half) < 256),
        };
        if fits { (value, Some(value.sign())) } else { (m.unsupported(), None) }
    }
}

/// `arm-nonlazy` gives the symbol's address if it is local, and else that of a pointer to it.
pub fn halfword(m: &Context, position: usize) -> Value {
    let flags = m.target_flags(position);
    let (half, kind) = flags.split_once(',').unwrap_or((flags, ""));
    let whole = || match kind.trim() {
        "" => m.address(position),
        kind => m.relocation(position, kind),
    };
    match half {
        "arm-lo16" => whole().low(16),
        "arm-hi16" => whole().high(16),
        _ => m.value(position, 16),
    }
}

pub fn by_immediate(m: &Context, value: Value, kind: i64, amount: i64) -> Shifted {
    // A right shift by 32 is encoded as 0.
    let amount = if amount == 0 && matches!(kind, ASR | LSR) { 32 } else { amount };
    let (result, carry) = match (kind, amount) {
        (0 | LSL, 0) => return (value, None),
        (LSL, 1..32) => (value << amount, 32 - amount),
        (LSR, 1..=32) => (value >> amount, amount - 1),
        (ASR, 1..=32) => (value.ashr(amount), amount - 1),
        (ROR, 1..32) => (value.rotate_right(amount), amount - 1),
        (RRX, _) => (value.high(31).concat(cpsr(m).c), 0),
        _ => return (m.unsupported(), None),
    };
    (result, Some(value.bit(carry as u32)))
}

fn by_register(m: &Context, value: Value, kind: i64, position: usize) -> Shifted {
    let amount = m.value(position, 8);
    let (result, carry) = match kind {
        LSL => (value << amount, (value << (amount - 1)).sign()),
        LSR => (value >> amount, (value >> (amount - 1)).bit(0)),
        ASR => (value.ashr(amount), value.ashr(amount - 1).bit(0)),
        ROR => (value.rotate_right(amount), value.rotate_right(amount).sign()),
        _ => return (m.unsupported(), None),
    };
    (result, Some(amount.eq(0).select(cpsr(m).c, carry)))
}
