//! The exact operators, on bits that are all defined.

use super::{Float, mask, sign_extended};

/// Both inputs of a binary operator have one width. No operator faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// The bits from this one on.
    Extract(u32),
    /// Of any number of inputs, lowest first.
    Concat,
    SignExtend,
    Add,
    Sub,
    Mul,
    /// Division by zero gives all ones, and its remainder is the dividend.
    UDiv,
    SDiv,
    URem,
    SRem,
    And,
    Or,
    Xor,
    /// A shift by the width or more shifts everything out.
    Shl,
    LShr,
    AShr,
    /// This and the next two give one bit.
    Eq,
    ULt,
    SLt,
    /// Of one bit, the value if it is set, and the value if it is not.
    Select,
    CountOnes,
    /// Of zero, this and the next give the width.
    LeadingZeros,
    TrailingZeros,
    Float(Float),
}

impl Operator {
    /// Whether the first two inputs may change places.
    pub fn commutes(self) -> bool {
        use Operator::{Add, And, Eq, Mul, Or, Xor};
        matches!(self, Add | Mul | And | Or | Xor | Eq)
            || matches!(self, Self::Float(float) if float.commutes())
    }

    /// Whether no bit of the result depends on a higher bit of an input.
    pub fn only_carries_upward(self) -> bool {
        matches!(self, Self::Add | Self::Sub | Self::Mul) || self.is_bitwise()
    }

    pub fn is_bitwise(self) -> bool {
        matches!(self, Self::And | Self::Or | Self::Xor)
    }

    /// The result in `bits` bits. Each input comes with its width. Absent for floating-point work
    /// that is not run exactly.
    #[inline(always)]
    pub fn evaluate(self, inputs: &[(u128, u32)], bits: u32) -> Option<u128> {
        let (a, width) = *inputs.first()?;
        let b = inputs.get(1).map_or(0, |input| input.0);
        let signed = |value| sign_extended(value, width);
        let amount = || b.min(128) as u32;
        let value = match self {
            Self::Extract(offset) => a >> offset,
            Self::Concat => {
                inputs.iter().rfold(0, |high: u128, &(low, bits)| high.unbounded_shl(bits) | low)
            }
            Self::SignExtend => signed(a) as u128,
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UDiv | Self::SDiv if b == 0 => u128::MAX,
            Self::URem | Self::SRem if b == 0 => a,
            Self::UDiv => a / b,
            Self::URem => a % b,
            Self::SDiv => signed(a).wrapping_div(signed(b)) as u128,
            Self::SRem => signed(a).wrapping_rem(signed(b)) as u128,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.unbounded_shl(amount()),
            Self::LShr => a.unbounded_shr(amount()),
            Self::AShr => signed(a).unbounded_shr(amount()) as u128,
            Self::Eq => (a == b).into(),
            Self::ULt => (a < b).into(),
            Self::SLt => (signed(a) < signed(b)).into(),
            Self::Select if a != 0 => b,
            Self::Select => inputs.get(2)?.0,
            Self::CountOnes => a.count_ones().into(),
            Self::LeadingZeros => (a.leading_zeros() - (128 - width)).into(),
            Self::TrailingZeros => a.trailing_zeros().min(width).into(),
            Self::Float(float) => float.evaluate(inputs, bits)?,
        };
        Some(value & mask(bits))
    }
}
