//! Operations of LLVM IR, each with what the host makes of it.

/// The IR's text, and the result for `A`, `B` and `C`, which have as many bits as the last number.
/// In the text, `T` is their type, and `N` its name in an intrinsic.
pub type Operation = (&'static str, fn(u64, u64, u64, u32) -> u64);

pub fn signed(value: u64, bits: u32) -> i64 {
    (value as i64) << (64 - bits) >> (64 - bits)
}

pub fn ones(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

fn saturated(value: i128, bits: u32) -> u64 {
    value.clamp(-1 << (bits - 1), (1 << (bits - 1)) - 1) as u64
}

fn pair(high: u64, low: u64, bits: u32) -> u128 {
    u128::from(high) << bits | u128::from(low)
}

pub const INTEGER: &[Operation] = &[
    ("add T A, B", |a, b, _, _| a.wrapping_add(b)),
    ("sub T A, B", |a, b, _, _| a.wrapping_sub(b)),
    ("mul T A, B", |a, b, _, _| a.wrapping_mul(b)),
    ("and T A, B", |a, b, _, _| a & b),
    ("or T A, B", |a, b, _, _| a | b),
    ("xor T A, B", |a, b, _, _| a ^ b),
    ("call T @llvm.umin.N(T A, T B)", |a, b, _, _| a.min(b)),
    ("call T @llvm.umax.N(T A, T B)", |a, b, _, _| a.max(b)),
    ("call T @llvm.smin.N(T A, T B)", |a, b, _, n| signed(a, n).min(signed(b, n)) as u64),
    ("call T @llvm.smax.N(T A, T B)", |a, b, _, n| signed(a, n).max(signed(b, n)) as u64),
    ("call T @llvm.uadd.sat.N(T A, T B)", |a, b, _, n| a.saturating_add(b).min(ones(n))),
    ("call T @llvm.usub.sat.N(T A, T B)", |a, b, _, _| a.saturating_sub(b)),
    ("call T @llvm.sadd.sat.N(T A, T B)", |a, b, _, n| {
        saturated(i128::from(signed(a, n)) + i128::from(signed(b, n)), n)
    }),
    ("call T @llvm.ssub.sat.N(T A, T B)", |a, b, _, n| {
        saturated(i128::from(signed(a, n)) - i128::from(signed(b, n)), n)
    }),
    ("call T @llvm.abs.N(T A, i1 false)", |a, _, _, n| signed(a, n).unsigned_abs()),
    ("call T @llvm.ctpop.N(T A)", |a, _, _, _| a.count_ones().into()),
    ("call T @llvm.ctlz.N(T A, i1 false)", |a, _, _, n| (a.leading_zeros() + n - 64).into()),
    ("call T @llvm.cttz.N(T A, i1 false)", |a, _, _, n| a.trailing_zeros().min(n).into()),
    ("call T @llvm.bswap.N(T A)", |a, _, _, n| a.swap_bytes() >> (64 - n)),
    ("call T @llvm.bitreverse.N(T A)", |a, _, _, n| a.reverse_bits() >> (64 - n)),
    ("call T @llvm.fshl.N(T A, T B, T C)", |a, b, c, n| {
        (pair(a, b, n) << (c as u32 % n) >> n) as u64
    }),
    ("call T @llvm.fshr.N(T A, T B, T C)", |a, b, c, n| (pair(a, b, n) >> (c as u32 % n)) as u64),
];

pub const AND: Operation = INTEGER[3];

/// `B` is less than the width.
pub const SHIFTS: &[Operation] = &[
    ("shl T A, B", |a, b, _, _| a << b),
    ("lshr T A, B", |a, b, _, _| a >> b),
    ("ashr T A, B", |a, b, _, n| (signed(a, n) >> b) as u64),
];

/// `B` is a positive constant, since any other division goes through an approximate reciprocal.
pub const DIVISIONS: &[Operation] = &[
    ("udiv T A, B", |a, b, _, _| a / b),
    ("urem T A, B", |a, b, _, _| a % b),
    ("sdiv T A, B", |a, b, _, n| (signed(a, n) / b as i64) as u64),
];

pub const INTEGER_TESTS: &[Operation] = &[
    ("icmp eq T A, B", |a, b, _, _| (a == b).into()),
    ("icmp ne T A, B", |a, b, _, _| (a != b).into()),
    ("icmp ult T A, B", |a, b, _, _| (a < b).into()),
    ("icmp ule T A, B", |a, b, _, _| (a <= b).into()),
    ("icmp ugt T A, B", |a, b, _, _| (a > b).into()),
    ("icmp slt T A, B", |a, b, _, n| (signed(a, n) < signed(b, n)).into()),
    ("icmp sge T A, B", |a, b, _, n| (signed(a, n) >= signed(b, n)).into()),
    ("icmp sgt T A, B", |a, b, _, n| (signed(a, n) > signed(b, n)).into()),
];

pub fn real(value: u64, bits: u32) -> f64 {
    if bits == 32 { f32::from_bits(value as u32).into() } else { f64::from_bits(value) }
}

/// A double has room to round a sum or a product of floats twice, to the same result.
pub fn rounded(value: f64, bits: u32) -> u64 {
    if bits == 32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

pub const FLOAT: &[Operation] = &[
    ("fadd T A, B", |a, b, _, n| rounded(real(a, n) + real(b, n), n)),
    ("fsub T A, B", |a, b, _, n| rounded(real(a, n) - real(b, n), n)),
    ("fmul T A, B", |a, b, _, n| rounded(real(a, n) * real(b, n), n)),
    ("fneg T A", |a, _, _, n| rounded(-real(a, n), n)),
    ("call T @llvm.fabs.N(T A)", |a, _, _, n| rounded(real(a, n).abs(), n)),
    ("call T @llvm.floor.N(T A)", |a, _, _, n| rounded(real(a, n).floor(), n)),
    ("call T @llvm.ceil.N(T A)", |a, _, _, n| rounded(real(a, n).ceil(), n)),
    ("call T @llvm.trunc.N(T A)", |a, _, _, n| rounded(real(a, n).trunc(), n)),
    ("call T @llvm.roundeven.N(T A)", |a, _, _, n| rounded(real(a, n).round_ties_even(), n)),
    ("call T @llvm.minnum.N(T A, T B)", |a, b, _, n| rounded(real(a, n).min(real(b, n)), n)),
    ("call T @llvm.maxnum.N(T A, T B)", |a, b, _, n| rounded(real(a, n).max(real(b, n)), n)),
    ("call T @llvm.fma.N(T A, T B, T C)", |a, b, c, n| {
        let [a, b, c] = [a, b, c].map(|it| real(it, n));
        rounded(
            if n == 32 { (a as f32).mul_add(b as f32, c as f32).into() } else { a.mul_add(b, c) },
            n,
        )
    }),
];

pub const FLOAT_TESTS: &[Operation] = &[
    ("fcmp olt T A, B", |a, b, _, n| (real(a, n) < real(b, n)).into()),
    ("fcmp oge T A, B", |a, b, _, n| (real(a, n) >= real(b, n)).into()),
    ("fcmp oeq T A, B", |a, b, _, n| (real(a, n) == real(b, n)).into()),
    ("fcmp une T A, B", |a, b, _, n| (real(a, n) != real(b, n)).into()),
    ("fcmp ule T A, B", |a, b, _, n| u64::from(real(a, n) > real(b, n)) ^ 1),
];
