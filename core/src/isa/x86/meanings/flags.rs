//! The bits of `$eflags`, and the conditions on them.

use crate::meaning::{Context, Value, constant, undefined};

pub const CARRY: u32 = 0;
pub const PARITY: u32 = 2;
pub const AUXILIARY: u32 = 4;
pub const ZERO: u32 = 6;
pub const SIGN: u32 = 7;
pub const OVERFLOW: u32 = 11;

pub fn flag(m: &Context, position: u32) -> Value {
    m.field("eflags", position, 1)
}

pub fn set_flag(m: &Context, position: u32, value: Value) {
    m.set_field("eflags", position, value);
}

/// What an instruction does to the flags. It keeps those that are absent.
#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub carry: Option<Value>,
    pub parity: Option<Value>,
    pub auxiliary: Option<Value>,
    pub zero: Option<Value>,
    pub sign: Option<Value>,
    pub overflow: Option<Value>,
}

impl Flags {
    fn all(value: Value) -> Self {
        let it = Some(value);
        Self { carry: it, parity: it, auxiliary: it, zero: it, sign: it, overflow: it }
    }

    pub fn undefined() -> Self {
        Self::all(undefined(1))
    }

    pub fn clear() -> Self {
        Self::all(constant(0, 1))
    }

    pub fn of_logic(result: Value) -> Self {
        Self {
            parity: Some(!result.low(8).count_ones().bit(0)),
            auxiliary: Some(undefined(1)),
            zero: Some(result.eq(0)),
            sign: Some(result.sign()),
            ..Self::clear()
        }
    }

    /// Of `a` and `b`, given their sum or difference with its carry and overflow.
    pub fn of_sum(a: Value, b: Value, [result, carry, overflow]: [Value; 3]) -> Self {
        let auxiliary = Some(a.bit(4) ^ b.bit(4) ^ result.bit(4));
        Self { auxiliary, ..Self::of_logic(result).with(carry, overflow) }
    }

    pub fn of_comparison(a: Value, b: Value) -> Self {
        Self { zero: Some(a.eq(b)), ..Self::of_sum(a, b, a.sub_with_borrow(b, constant(0, 1))) }
    }

    pub fn with(self, carry: Value, overflow: Value) -> Self {
        Self { carry: Some(carry), overflow: Some(overflow), ..self }
    }

    pub fn positions(self) -> impl Iterator<Item = (u32, Value)> {
        let values = [self.carry, self.parity, self.auxiliary, self.zero, self.sign, self.overflow];
        let flags = [CARRY, PARITY, AUXILIARY, ZERO, SIGN, OVERFLOW].into_iter().zip(values);
        flags.filter_map(|(position, value)| Some((position, value?)))
    }

    pub fn set(self, m: &Context) {
        self.positions().for_each(|(position, value)| set_flag(m, position, value));
    }
}

/// Whether the condition code at `position` holds. Each odd code inverts the one before it.
pub fn condition(m: &Context, position: usize) -> Value {
    let (code, flag) = (m.imm(position), |position| flag(m, position));
    let holds = match code >> 1 {
        0 => flag(OVERFLOW),
        1 => flag(CARRY),
        2 => flag(ZERO),
        3 => flag(CARRY) | flag(ZERO),
        4 => flag(SIGN),
        5 => flag(PARITY),
        6 => flag(SIGN) ^ flag(OVERFLOW),
        7 => flag(ZERO) | (flag(SIGN) ^ flag(OVERFLOW)),
        _ => m.unsupported(),
    };
    holds ^ (code & 1)
}
