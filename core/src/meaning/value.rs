//! Handles to nodes, and the operations that only move bits.
//!
//! Values live in an [`Arena`] that belongs to the thread, so that a meaning reads as arithmetic.
//! Inputs that do not fit, as in malformed MIR, spoil the arena instead of panicking.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::{Kind, MAX_BITS, Node, Operator, mask};

/// Wider than any register tuple.
const MAX_WIDE_BITS: u32 = 1 << 14;

/// Some bits, of any width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    index: u32,
    bits: u32,
}

/// The nodes of one instruction, each after its inputs.
#[derive(Default)]
pub struct Arena {
    pub nodes: Vec<Node>,
    is_spoiled: bool,
}

thread_local! {
    static ARENA: RefCell<Arena> = RefCell::default();
}

impl Arena {
    /// Runs `build` on an empty arena. Absent if it asked for something that makes no sense.
    pub fn build<T>(build: impl FnOnce() -> T) -> Option<(T, Vec<Node>)> {
        let outer = ARENA.replace(Self { nodes: Vec::with_capacity(32), is_spoiled: false });
        let result = build();
        let Self { nodes, is_spoiled } = ARENA.replace(outer);
        (!is_spoiled).then_some((result, nodes))
    }

    /// The nodes so far that are `wanted`.
    pub fn nodes_where(wanted: impl Fn(&Node) -> bool) -> Vec<Value> {
        ARENA.with_borrow(|arena| {
            let nodes = arena.nodes.iter().zip(0..).filter(|it| wanted(it.0));
            nodes.map(|(node, index)| Value { index, bits: node.bits }).collect()
        })
    }

    /// Returns a value to go on with.
    pub fn spoil(bits: u32) -> Value {
        ARENA.with_borrow_mut(|arena| arena.is_spoiled = true);
        undefined(bits.clamp(1, MAX_WIDE_BITS - 1))
    }
}

/// `value` cut or sign-extended to `bits`.
pub fn constant(value: impl Into<i128>, bits: u32) -> Value {
    let value = value.into();
    Value::in_chunks(bits, |offset, bits| {
        Value::node(Kind::Constant(value.unbounded_shr(offset) as u128 & mask(bits)), bits, &[])
    })
}

pub fn undefined(bits: u32) -> Value {
    Value::in_chunks(bits, |_, bits| Value::node(Kind::Undefined, bits, &[]))
}

impl Value {
    pub fn node(kind: Kind, bits: u32, inputs: &[Self]) -> Self {
        let is_narrow = |bits| (1..=MAX_BITS).contains(&bits);
        let is_concat = kind == Kind::Apply(Operator::Concat) && bits <= MAX_WIDE_BITS;
        if !(is_concat || is_narrow(bits)) || !inputs.iter().all(|it| is_narrow(it.bits)) {
            return Arena::spoil(bits);
        }
        ARENA.with_borrow_mut(|arena| {
            arena.nodes.push(Node { kind, bits, inputs: SmallVec::from_slice(inputs) });
            Self { index: arena.nodes.len() as u32 - 1, bits }
        })
    }

    /// Its position in the arena.
    pub fn index(self) -> usize {
        self.index as usize
    }

    /// The node at `index` of a finished list.
    pub fn at(index: usize, bits: u32) -> Self {
        Self { index: index as u32, bits }
    }

    /// The same node once the arena has been compacted.
    pub fn moved_to(self, index: usize) -> Self {
        Self { index: index as u32, ..self }
    }

    pub fn bits(self) -> u32 {
        self.bits
    }

    pub fn data(self) -> Node {
        ARENA.with_borrow(|arena| arena.nodes[self.index()].clone())
    }

    pub fn as_constant(self) -> Option<u128> {
        ARENA.with_borrow(|arena| match arena.nodes[self.index()].kind {
            Kind::Constant(value) => Some(value),
            _ => None,
        })
    }

    /// A value of any width, from what `chunk` gives for each offset and narrow width.
    pub fn in_chunks(bits: u32, mut chunk: impl FnMut(u32, u32) -> Self) -> Self {
        match bits {
            1..=MAX_BITS => chunk(0, bits),
            0 | MAX_WIDE_BITS.. => Arena::spoil(bits),
            _ => {
                let offsets = (0..bits).step_by(MAX_BITS as usize);
                Self::join(offsets.map(|offset| chunk(offset, MAX_BITS.min(bits - offset))))
            }
        }
    }

    /// Narrow values that make up this one, each with its offset.
    pub fn chunks(self) -> impl Iterator<Item = (u32, Self)> {
        let offsets = (0..self.bits).step_by(MAX_BITS as usize);
        offsets.map(move |offset| (offset, self.slice(offset, MAX_BITS.min(self.bits - offset))))
    }

    /// The values that this one is a concatenation of, or itself.
    pub fn pieces(self) -> SmallVec<[Self; 3]> {
        match self.data() {
            Node { kind: Kind::Apply(Operator::Concat), inputs, .. } => inputs,
            _ => smallvec::smallvec![self],
        }
    }

    /// Lowest first.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: SmallVec<[Self; 8]> = parts.into_iter().flat_map(Self::pieces).collect();
        match parts[..] {
            [] => Arena::spoil(1),
            [only] => only,
            _ => Self::apply(Operator::Concat, parts.iter().map(|it| it.bits).sum(), &parts),
        }
    }

    /// Folds constants.
    pub fn apply(operator: Operator, bits: u32, inputs: &[Self]) -> Self {
        let known = inputs.iter().map(|it| Some((it.as_constant()?, it.bits)));
        let known: Option<SmallVec<[_; 4]>> = known.collect();
        match known.filter(|_| bits <= MAX_BITS).and_then(|it| operator.evaluate(&it, bits)) {
            Some(value) => Self::node(Kind::Constant(value), bits, &[]),
            None => Self::node(Kind::Apply(operator), bits, inputs),
        }
    }

    /// `bits` bits from `offset` on.
    pub fn slice(self, offset: u32, bits: u32) -> Self {
        if bits == 0 || offset.saturating_add(bits) > self.bits {
            return Arena::spoil(bits);
        } else if bits == self.bits {
            return self;
        }
        let Node { kind, inputs, .. } = self.data();
        match kind {
            Kind::Undefined => undefined(bits),
            Kind::Read(start) => Self::node(Kind::Read(start + offset), bits, &[]),
            Kind::Apply(Operator::Extract(start)) => inputs[0].slice(start + offset, bits),
            Kind::Apply(Operator::SignExtend) if offset + bits <= inputs[0].bits => {
                inputs[0].slice(offset, bits)
            }
            Kind::Apply(Operator::Concat) => {
                let mut end = 0;
                Self::join(inputs.iter().filter_map(|part| {
                    let start = end;
                    end += part.bits;
                    let (from, to) = (offset.max(start), (offset + bits).min(end));
                    (from < to).then(|| part.slice(from - start, to - from))
                }))
            }
            _ => Self::apply(Operator::Extract(offset), bits, &[self]),
        }
    }

    pub fn low(self, bits: u32) -> Self {
        self.slice(0, bits)
    }

    pub fn high(self, bits: u32) -> Self {
        self.slice(self.bits.wrapping_sub(bits), bits)
    }

    pub fn bit(self, position: u32) -> Self {
        self.slice(position, 1)
    }

    pub fn sign(self) -> Self {
        self.high(1)
    }

    /// With `high` above it.
    pub fn concat(self, high: Self) -> Self {
        Self::join([self, high])
    }

    /// With `field` in place of the bits from `offset` on.
    pub fn insert(self, offset: u32, field: Self) -> Self {
        let end = offset.saturating_add(field.bits);
        let below = (offset > 0).then(|| self.low(offset));
        let above = (end != self.bits).then(|| self.slice(end, self.bits.wrapping_sub(end)));
        Self::join([below, Some(field), above].into_iter().flatten())
    }

    /// Zero-extended or cut to `bits`.
    pub fn zext(self, bits: u32) -> Self {
        if bits <= self.bits { self.low(bits) } else { self.concat(constant(0, bits - self.bits)) }
    }

    /// Sign-extended or cut to `bits`.
    pub fn sext(self, bits: u32) -> Self {
        match bits {
            _ if bits <= self.bits => self.low(bits),
            ..=MAX_BITS => Self::apply(Operator::SignExtend, bits, &[self]),
            _ => self.concat(Self::in_chunks(bits - self.bits, |_, bits| self.sign().sext(bits))),
        }
    }

    pub fn extend(self, bits: u32, is_signed: bool) -> Self {
        if is_signed { self.sext(bits) } else { self.zext(bits) }
    }

    /// Extended with undefined bits, or cut.
    pub fn any_ext(self, bits: u32) -> Self {
        if bits <= self.bits { self.low(bits) } else { self.concat(undefined(bits - self.bits)) }
    }

    /// Its elements of `bits` bits, lowest first.
    pub fn lanes(self, bits: u32) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator {
        if bits == 0 || !self.bits.is_multiple_of(bits) {
            Arena::spoil(1);
        }
        (0..self.bits / bits.max(1)).map(move |lane| self.slice(lane * bits, bits))
    }

    pub fn map_lanes(self, bits: u32, each: impl FnMut(Self) -> Self) -> Self {
        Self::join(self.lanes(bits).map(each))
    }

    pub fn zip_lanes(self, other: Self, bits: u32, each: impl Fn(Self, Self) -> Self) -> Self {
        Self::join(self.lanes(bits).zip(other.lanes(bits)).map(|(a, b)| each(a, b)))
    }

    /// Repeated to fill `bits`.
    pub fn splat(self, bits: u32) -> Self {
        Self::join((0..bits.min(MAX_WIDE_BITS) / self.bits).map(|_| self))
    }

    /// With its elements of `bits` bits in the opposite order: 8 swaps bytes, 1 reverses bits.
    pub fn reverse(self, bits: u32) -> Self {
        Self::join(self.lanes(bits).rev())
    }
}

pub fn zero_or_undefined(value: Value) -> Value {
    let each = |it: Value| match it.data().kind {
        Kind::Undefined | Kind::Constant(0) => it,
        _ => Value::node(Kind::ZeroOrUndefined, it.bits(), &[it]),
    };
    Value::join(value.pieces().into_iter().map(each))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_of_no_sensible_width_has_no_meaning() {
        for bits in [0, MAX_WIDE_BITS, u32::MAX] {
            assert!(Arena::build(|| undefined(bits)).is_none());
        }
    }
}
