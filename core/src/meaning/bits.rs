//! Bits of which some may be undefined, and how far operators spread that.
//!
//! A bit of a result is defined if it is the same whatever the undefined input bits are, as far as
//! a simple rule can tell: `x & 0` is 0, and the low half of a sum ignores the high halves.

use super::Operator;

/// Under an `unknown` bit, `value` has 0 if the bit is undefined, and 1 if it is opaque: it has
/// a value, which comes from an operator that cannot be run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bits {
    pub value: u128,
    pub unknown: u128,
}

/// The low `bits` bits.
#[inline]
pub fn mask(bits: u32) -> u128 {
    !u128::MAX.unbounded_shl(bits)
}

#[inline]
pub fn sign_extended(value: u128, bits: u32) -> i128 {
    (value << (128 - bits)) as i128 >> (128 - bits)
}

impl Bits {
    pub fn known(value: u128) -> Self {
        Self { value, unknown: 0 }
    }

    pub fn undefined(bits: u32) -> Self {
        Self { value: 0, unknown: mask(bits) }
    }

    pub fn opaque(bits: u32) -> Self {
        Self { value: mask(bits), unknown: mask(bits) }
    }

    pub fn get(self) -> Option<u128> {
        (self.unknown == 0).then_some(self.value)
    }

    pub fn is_opaque(self) -> bool {
        self.value & self.unknown != 0
    }

    pub fn ones(self) -> u128 {
        self.value & !self.unknown
    }

    fn zeros(self) -> u128 {
        !self.value & !self.unknown
    }

    #[inline]
    pub fn slice(self, offset: u32, bits: u32) -> Self {
        Self {
            value: self.value >> offset & mask(bits),
            unknown: self.unknown >> offset & mask(bits),
        }
    }

    /// With `high` above the low `bits` bits.
    pub fn with_high(self, bits: u32, high: Self) -> Self {
        Self {
            value: self.value | high.value << bits,
            unknown: self.unknown | high.unknown << bits,
        }
    }

    /// With the low `bits` bits of `field` from `offset` on.
    #[inline]
    pub fn with_field(self, offset: u32, bits: u32, field: Self) -> Self {
        let place = mask(bits) << offset;
        let put = |word: u128, field: u128| word & !place | field << offset & place;
        Self { value: put(self.value, field.value), unknown: put(self.unknown, field.unknown) }
    }

    /// `set` if this one bit is set, and `clear` if it is clear.
    #[inline]
    pub fn select(self, set: Self, clear: Self, bits: u32) -> Self {
        match self.get() {
            Some(0) => clear,
            Some(_) => set,
            None => Self::apply(Operator::Select, &[(self, 1), (set, bits), (clear, bits)], bits)
                .unwrap_or(set),
        }
    }

    /// `operator` of inputs that each come with their width. Absent if it cannot be run.
    pub fn apply(operator: Operator, inputs: &[(Self, u32)], bits: u32) -> Option<Self> {
        use Operator as Op;
        if let (Op::Concat, [lower @ .., top]) = (operator, inputs) {
            return Some(lower.iter().rfold(top.0, |high, &(low, bits)| low.with_high(bits, high)));
        }
        let on = |pick: &dyn Fn(usize, Self) -> u128| {
            let mut picked = smallvec::SmallVec::<[_; 8]>::new();
            inputs.iter().enumerate().for_each(|(at, it)| picked.push((pick(at, it.0), it.1)));
            operator.evaluate(&picked, bits)
        };
        let value = || on(&|_, it| it.value);
        let any = inputs.iter().fold(0, |any, it| any | it.0.unknown);
        if any == 0 {
            return value().map(Self::known);
        }
        let (a, b) = (inputs[0].0, inputs.get(1).map_or(Self::default(), |it| it.0));
        let moved = |unknown| Some(Self { value: value()?, unknown });
        let (value, unknown) = match operator {
            Op::Extract(_) | Op::SignExtend => return moved(on(&|_, it| it.unknown)?),
            Op::Shl | Op::LShr | Op::AShr if b.unknown == 0 => {
                return moved(on(&|at, it| if at == 0 { it.unknown } else { it.value })?);
            }
            Op::Select if a.unknown == 0 => return Some(inputs[2 - a.value as usize].0),
            Op::Select => (b.value, b.unknown | inputs[2].0.unknown | b.value ^ inputs[2].0.value),
            Op::And => (a.ones() & b.ones(), any & !a.zeros() & !b.zeros()),
            Op::Or => (a.ones() | b.ones(), any & !a.ones() & !b.ones()),
            Op::Xor => (a.value ^ b.value, any),
            Op::Mul if [a, b].contains(&Self::known(0)) => (0, 0),
            Op::Add | Op::Sub | Op::Mul => (value()?, u128::MAX << any.trailing_zeros()),
            Op::TrailingZeros if a.ones().trailing_zeros() < any.trailing_zeros() => (value()?, 0),
            Op::LeadingZeros if a.ones().leading_zeros() < any.leading_zeros() => (value()?, 0),
            Op::Eq if (a.value ^ b.value) & !any != 0 => (0, 0),
            Op::ULt | Op::SLt if (a.value ^ b.value) & !any > any => (value()?, 0),
            _ => (0, u128::MAX),
        };
        let unknown = unknown & mask(bits);
        let is_opaque = inputs.iter().any(|it| it.0.is_opaque());
        Some(Self { value: value & !unknown | if is_opaque { unknown } else { 0 }, unknown })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_of_zeros_stops_at_a_defined_one() {
        let count = |operator, value, unknown| {
            Bits::apply(operator, &[(Bits { value, unknown }, 8)], 8).unwrap().get()
        };
        assert_eq!(count(Operator::TrailingZeros, 0x04, 0xf0), Some(2));
        assert_eq!(count(Operator::TrailingZeros, 0x04, 0x01), None);
        assert_eq!(count(Operator::LeadingZeros, 0x20, 0x0f), Some(2));
        assert_eq!(count(Operator::LeadingZeros, 0x20, 0x80), None);
    }

    #[test]
    fn a_bit_that_is_called_defined_does_not_depend_on_the_undefined_ones() {
        use Operator::*;
        let mut random = fastrand::Rng::with_seed(1);
        let mut defined = 0;
        for operator in [Add, Sub, Mul, UDiv, And, Or, Xor, Shl, LShr, AShr, Eq, ULt, SLt] {
            let bits = if matches!(operator, Eq | ULt | SLt) { 1 } else { 4 };
            for _ in 0..2000 {
                let inputs = [0; 2].map(|_| {
                    let unknown = random.u128(..16) & random.u128(..16);
                    (Bits { value: random.u128(..16) & !unknown, unknown }, 4)
                });
                let result = Bits::apply(operator, &inputs, bits).unwrap();
                let filled = inputs.map(|(it, _)| (it.value | random.u128(..16) & it.unknown, 4));
                let real = operator.evaluate(&filled, bits).unwrap();
                assert_eq!(real & !result.unknown, result.value, "{operator:?} {inputs:?}");
                defined += (!result.unknown & mask(bits)).count_ones();
            }
        }
        assert!(defined > 30_000, "{defined}");
    }
}
