//! The basic IEEE operations. They run exactly on 32 and 64 bits, in the default mode.

/// Each takes the floating-point mode as its last input: zero for rounding to nearest with
/// denormals kept. A NaN result is the positive quiet NaN, since payloads differ between machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Float {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    /// `a * b + c`, rounded once.
    MulAdd,
    /// In this and the next three, -0 is less than +0. Here a NaN wins over a number.
    Minimum,
    Maximum,
    /// In this and the next, a number wins over a NaN.
    MinimumNumber,
    MaximumNumber,
    /// This and the next two give one bit. Only the last is set if an input is a NaN.
    Less,
    Equal,
    Unordered,
    /// To another width.
    Convert,
    FromSigned,
    FromUnsigned,
    /// This and the next round toward zero and saturate. A NaN gives zero.
    ToSigned,
    ToUnsigned,
    /// This and the rest give a whole number as a float.
    Floor,
    Ceil,
    Truncate,
    RoundTiesEven,
    RoundTiesAway,
}

macro_rules! arithmetic {
    ($operation:expr, $a:expr, $b:expr, $c:expr) => {
        match $operation {
            Float::Add => $a + $b,
            Float::Sub => $a - $b,
            Float::Mul => $a * $b,
            Float::Div => $a / $b,
            Float::Sqrt => $a.sqrt(),
            Float::MulAdd => $a.mul_add($b, $c),
            Float::Minimum | Float::Maximum if $b.is_nan() => $b,
            Float::MinimumNumber | Float::MaximumNumber if $a.is_nan() => $b,
            _ if $a.is_nan() => $a,
            Float::Minimum | Float::MinimumNumber if !$b.is_nan() && $b.total_cmp(&$a).is_lt() => {
                $b
            }
            Float::Maximum | Float::MaximumNumber if !$b.is_nan() && $b.total_cmp(&$a).is_gt() => {
                $b
            }
            Float::Floor => $a.floor(),
            Float::Ceil => $a.ceil(),
            Float::Truncate => $a.trunc(),
            Float::RoundTiesEven => $a.round_ties_even(),
            Float::RoundTiesAway => $a.round(),
            _ => $a,
        }
    };
}

impl Float {
    pub fn commutes(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::MulAdd | Self::Equal | Self::Unordered)
            || matches!(self, Self::Minimum | Self::Maximum)
            || matches!(self, Self::MinimumNumber | Self::MaximumNumber)
    }

    pub(super) fn evaluate(self, inputs: &[(u128, u32)], bits: u32) -> Option<u128> {
        let (&(0, _), inputs) = inputs.split_last()? else { return None };
        let &(first, width) = inputs.first()?;
        let signed = super::sign_extended(first, width);
        match (self, bits) {
            (Self::FromSigned, 32) => return Some(single(signed as f32)),
            (Self::FromSigned, 64) => return Some(double(signed as f64)),
            (Self::FromUnsigned, 32) => return Some(single(first as f32)),
            (Self::FromUnsigned, 64) => return Some(double(first as f64)),
            (Self::FromSigned | Self::FromUnsigned, _) => return None,
            _ => {}
        }
        let widened = |position: usize| match inputs.get(position) {
            Some(&(value, 32)) => Some(f64::from(f32::from_bits(value as u32))),
            Some(&(value, 64)) => Some(f64::from_bits(value as u64)),
            Some(_) => None,
            None => Some(0.0),
        };
        let (a, b, c) = (widened(0)?, widened(1)?, widened(2)?);
        let greatest = (super::mask(bits) >> 1) as i128;
        Some(match (self, bits) {
            (Self::Less, _) => (a < b).into(),
            (Self::Equal, _) => (a == b).into(),
            (Self::Unordered, _) => (a.is_nan() || b.is_nan()).into(),
            (Self::ToSigned, _) => (a as i128).clamp(!greatest, greatest) as u128,
            (Self::ToUnsigned, _) => (a as u128).min(super::mask(bits)),
            (_, 32) => single(arithmetic!(self, a as f32, b as f32, c as f32)),
            (_, 64) => double(arithmetic!(self, a, b, c)),
            _ => return None,
        })
    }
}

fn single(value: f32) -> u128 {
    if value.is_nan() { 0x7fc0_0000 } else { value.to_bits().into() }
}

fn double(value: f64) -> u128 {
    if value.is_nan() { 0x7ff8 << 48 } else { value.to_bits().into() }
}
