//! Arithmetic on values. A number on the right takes the width of the value on the left.
//!
//! Bitwise logic, `eq` and `select` take any width, and the rest at most 128 bits.

use std::ops;

use super::{Arena, Kind, MAX_BITS, Operator, Value, constant, mask};

/// A value, or a number that is to be one.
pub trait Right: Copy {
    fn at(self, bits: u32) -> Value;
}

impl Right for Value {
    fn at(self, _: u32) -> Value {
        self
    }
}

impl Right for i64 {
    fn at(self, bits: u32) -> Value {
        constant(self, bits)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operator:ident,)*) => {$(
        impl<T: Right> ops::$name<T> for Value {
            type Output = Self;
            fn $method(self, right: T) -> Self {
                self.binary(Operator::$operator, right.at(self.bits()))
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Sub,
    Mul mul Mul,
    BitAnd bitand And,
    BitOr bitor Or,
    BitXor bitxor Xor,
}

impl<T: Right> ops::Shl<T> for Value {
    type Output = Self;
    fn shl(self, amount: T) -> Self {
        self.shift(Operator::Shl, amount.at(64))
    }
}

/// A logical shift.
impl<T: Right> ops::Shr<T> for Value {
    type Output = Self;
    fn shr(self, amount: T) -> Self {
        self.shift(Operator::LShr, amount.at(64))
    }
}

impl ops::Not for Value {
    type Output = Self;
    fn not(self) -> Self {
        self ^ -1
    }
}

impl ops::Neg for Value {
    type Output = Self;
    fn neg(self) -> Self {
        constant(0, self.bits()) - self
    }
}

impl Value {
    fn binary(self, operator: Operator, right: Self) -> Self {
        let bits = self.bits();
        if bits != right.bits() {
            return Arena::spoil(bits);
        } else if bits > MAX_BITS && operator.is_bitwise() {
            let pairs = self.chunks().zip(right.chunks());
            return Self::join(pairs.map(|(a, b)| a.1.binary(operator, b.1)));
        }
        let identity = match operator {
            Operator::Add | Operator::Sub | Operator::Or | Operator::Xor => Some(0),
            Operator::Mul => Some(1),
            Operator::And => Some(mask(bits)),
            _ => None,
        };
        let is_identity = |value: Self| identity.is_some() && value.as_constant() == identity;
        match operator {
            _ if is_identity(right) => self,
            _ if operator.commutes() && is_identity(self) => right,
            Operator::Eq | Operator::ULt | Operator::SLt => {
                Self::apply(operator, 1, &[self, right])
            }
            _ => Self::apply(operator, bits, &[self, right]),
        }
    }

    /// The amount is unsigned and may have any width.
    fn shift(self, operator: Operator, amount: Self) -> Self {
        let bits = self.bits();
        let Some(known) = amount.as_constant() else {
            let amount = match amount.bits() > bits {
                true => amount.umin(i64::from(bits)).low(bits),
                false => amount.zext(bits),
            };
            return self.binary(operator, amount);
        };
        let known = known.min(bits.into()) as u32;
        match operator {
            _ if known == 0 => self,
            Operator::AShr => self.high((bits - known).max(1)).sext(bits),
            _ if known == bits => constant(0, bits),
            Operator::Shl => constant(0, known).concat(self.low(bits - known)),
            _ => self.high(bits - known).zext(bits),
        }
    }

    pub fn ashr(self, amount: impl Right) -> Self {
        self.shift(Operator::AShr, amount.at(64))
    }

    /// The amount counts modulo the width, which is a power of two.
    pub fn rotate_left(self, amount: impl Right) -> Self {
        let (bits, amount) = (self.bits(), amount.at(64).zext(self.bits().ilog2()));
        match amount.as_constant().map(|known| known as u32) {
            Some(0) => self,
            Some(known) => self.high(known).concat(self.low(bits - known)),
            None => self << amount | self >> -amount,
        }
    }

    pub fn rotate_right(self, amount: impl Right) -> Self {
        self.rotate_left(-amount.at(64).zext(self.bits().ilog2()))
    }

    pub fn div(self, right: impl Right, is_signed: bool) -> Self {
        self.binary(if is_signed { Operator::SDiv } else { Operator::UDiv }, right.at(self.bits()))
    }

    pub fn rem(self, right: impl Right, is_signed: bool) -> Self {
        self.binary(if is_signed { Operator::SRem } else { Operator::URem }, right.at(self.bits()))
    }

    /// The whole product, twice as wide.
    pub fn mul_wide(self, right: Self, is_signed: bool) -> Self {
        self.extend(2 * self.bits(), is_signed) * right.extend(2 * self.bits(), is_signed)
    }

    pub fn mul_high(self, right: Self, is_signed: bool) -> Self {
        self.mul_wide(right, is_signed).high(self.bits())
    }

    pub fn eq(self, right: impl Right) -> Self {
        let right = right.at(self.bits());
        if self.bits() != right.bits() {
            return Arena::spoil(1);
        }
        let pairs = self.chunks().zip(right.chunks());
        pairs.fold(constant(1, 1), |all, (a, b)| all & a.1.binary(Operator::Eq, b.1))
    }

    pub fn ne(self, right: impl Right) -> Self {
        !self.eq(right)
    }

    pub fn lt(self, right: impl Right, is_signed: bool) -> Self {
        self.binary(if is_signed { Operator::SLt } else { Operator::ULt }, right.at(self.bits()))
    }

    pub fn gt(self, right: impl Right, is_signed: bool) -> Self {
        right.at(self.bits()).lt(self, is_signed)
    }

    pub fn ult(self, right: impl Right) -> Self {
        self.lt(right, false)
    }

    pub fn slt(self, right: impl Right) -> Self {
        self.lt(right, true)
    }

    /// `self` is one bit.
    pub fn select(self, if_set: Self, if_clear: Self) -> Self {
        match self.as_constant() {
            _ if self.bits() != 1 || if_set.bits() != if_clear.bits() => {
                Arena::spoil(if_set.bits())
            }
            Some(0) => if_clear,
            Some(_) => if_set,
            None => Self::join(
                (if_set.chunks().zip(if_clear.chunks()))
                    .map(|(a, b)| Self::apply(Operator::Select, a.1.bits(), &[self, a.1, b.1])),
            ),
        }
    }

    pub fn min(self, right: impl Right, is_signed: bool) -> Self {
        let right = right.at(self.bits());
        self.lt(right, is_signed).select(self, right)
    }

    pub fn max(self, right: impl Right, is_signed: bool) -> Self {
        let right = right.at(self.bits());
        self.lt(right, is_signed).select(right, self)
    }

    pub fn umin(self, right: impl Right) -> Self {
        self.min(right, false)
    }

    pub fn abs(self) -> Self {
        self.sign().select(-self, self)
    }

    /// Of a signed value: the nearest that fits in `bits` bits, signed or not.
    pub fn saturate(self, bits: u32, is_signed: bool) -> Self {
        let greatest = mask(bits.saturating_sub(is_signed.into())) as i128;
        let least = if is_signed { !greatest } else { 0 };
        let bound = |value: i128| constant(value, self.bits());
        self.min(bound(greatest), true).max(bound(least), true).low(bits)
    }

    pub fn count_ones(self) -> Self {
        Self::apply(Operator::CountOnes, self.bits(), &[self])
    }

    pub fn leading_zeros(self) -> Self {
        Self::apply(Operator::LeadingZeros, self.bits(), &[self])
    }

    pub fn trailing_zeros(self) -> Self {
        Self::apply(Operator::TrailingZeros, self.bits(), &[self])
    }

    /// `self + right + carry`, its carry out, and whether it overflows as a signed sum.
    pub fn add_with_carry(self, right: Self, carry: Self) -> [Self; 3] {
        let sum = self + right + carry.zext(self.bits());
        let carry = carry.select(!self.ult(sum), sum.ult(self));
        [sum, carry, !(self.sign() ^ right.sign()) & (self.sign() ^ sum.sign())]
    }

    /// `self - right - borrow`, its borrow out, and whether it overflows as a signed difference.
    /// The overflow is written so that `sign ^ overflow` is plainly a signed comparison.
    pub fn sub_with_borrow(self, right: Self, borrow: Self) -> [Self; 3] {
        let difference = self - right - borrow.zext(self.bits());
        let is_less =
            |is_signed| borrow.select(!self.gt(right, is_signed), self.lt(right, is_signed));
        [difference, is_less(false), is_less(true) ^ difference.sign()]
    }

    /// The element of `bits` bits that `index` names, or zero if there is none.
    pub fn element(self, bits: u32, index: Self) -> Self {
        let fitting = self.lanes(bits).zip(0..=mask(index.bits().min(32)) as i64);
        fitting.fold(constant(0, bits), |rest, (lane, at)| index.eq(at).select(lane, rest))
    }

    /// Each bit is the bit of `truths` that the inputs number, with the first input highest. An
    /// input that makes no difference is not read.
    pub fn by_truth_table(truths: u32, inputs: &[Self], bits: u32) -> Self {
        let Some((&first, rest)) = inputs.split_first() else {
            return constant(-i64::from(truths), bits);
        };
        let rows = 1 << rest.len();
        let (if_clear, if_set) = (truths % (1 << rows), truths >> rows);
        let half = |truths| Self::by_truth_table(truths, rest, bits);
        match (if_clear, if_set) {
            _ if if_clear == if_set => half(if_set),
            (0, _) => first & half(if_set),
            (_, 0) => !first & half(if_clear),
            _ if if_clear ^ if_set == (1 << rows) - 1 => first ^ half(if_clear),
            _ => first & half(if_set) | !first & half(if_clear),
        }
    }

    /// Of a mask of threads: this thread's bit.
    pub fn thread_bit(self) -> Self {
        Self::node(Kind::ThreadBit, 1, &[self])
    }

    /// Of one bit: a mask of `bits` bits with that bit of every thread, whether it is on or not.
    pub fn ballot(self, bits: u32) -> Self {
        Self::node(Kind::Ballot, bits, &[self])
    }

    /// The value as the thread numbered `thread` has it, whether that is on or not.
    pub fn in_thread(self, thread: Self) -> Self {
        Self::node(Kind::FromThread, self.bits(), &[self, thread])
    }

    pub fn thread_id(bits: u32) -> Self {
        Self::node(Kind::ThreadId, 8, &[]).zext(bits)
    }
}
