//! Loads. Memory is bytes: a load names the latest store that can matter to it, takes its value
//! from a store to the same place, and has the same halves as two narrower loads.

use super::{Kind, Object, Sites, Term, Terms};
use crate::meaning::{LOCAL_BASE, Operator, PRIVATE_BASE, mask};

/// A load looks past only so many stores.
const MAX_SKIPPED_STORES: usize = 256;

/// How far the offsets in memory operands can be trusted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Offsets,
    /// In the next round of a loop, `p` and `p + 4` no longer speak of one `p`.
    Objects,
}

/// An address as a constant offset from the rest.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    /// What varies, and the constant bits above it, which name an address space.
    pub base: (Option<Term>, u128),
    pub offset: u64,
    /// The width at which offsets wrap.
    pub bits: u32,
}

impl Place {
    /// How many bytes further `other` is, if they have one base.
    pub fn distance_to(self, other: Self) -> Option<i64> {
        let distance = u128::from(other.offset.wrapping_sub(self.offset));
        (self.base == other.base).then(|| crate::meaning::sign_extended(distance, self.bits) as i64)
    }

    pub fn signed_offset(self) -> i64 {
        crate::meaning::sign_extended(self.offset.into(), self.bits) as i64
    }

    pub fn plus(self, bytes: u32) -> Self {
        Self { offset: self.offset.wrapping_add(bytes.into()) & mask(self.bits) as u64, ..self }
    }
}

impl Terms<'_> {
    pub fn place(&self, address: Term) -> Place {
        let bits = self.bits(address).min(64);
        let (base, offset) = self.split_constant(Operator::Add, address);
        if let Some(value) = self.as_constant(address) {
            return Place { base: (None, 0), offset: value as u64, bits };
        }
        // An access does not wrap round the end of a narrower address space.
        if let [low, high] = self.pieces(base)[..]
            && self.bits(low) == 32
            && i32::try_from(offset as i64).is_ok()
            && let Some(space) = self.as_constant(high)
            && [LOCAL_BASE, PRIVATE_BASE].iter().any(|&base| u128::from(base >> 32) == space)
        {
            let inner = self.place(low);
            return Place { base: (inner.base.0, space), ..inner }.plus(offset as u32);
        }
        Place { base: (Some(base), 0), offset: offset as u64, bits }
    }

    pub fn object(&self, place: Place) -> Object {
        match place.base.0.map(|base| self[self.source(base).0].kind) {
            Some(Kind::Address(_, object)) => object,
            _ => Object::Unknown,
        }
    }

    /// Whether two accesses, each of so many bits, have no byte in common.
    pub fn are_apart(&self, accesses: [(Term, u32, Sites); 2], trust: Trust) -> bool {
        let [(first, first_bits, one), (second, second_bits, other)] = accesses;
        let places = [first, second].map(|address| self.place(address));
        if let Some(distance) = places[0].distance_to(places[1]) {
            return distance >= (first_bits / 8).into() || distance <= -i64::from(second_bits / 8);
        }
        let is_own = |object| !matches!(object, Object::Shared | Object::Unknown);
        let [ours, theirs] = places.map(|place| self.object(place));
        let spaces = places.map(|place| place.base.1);
        (is_own(ours) && is_own(theirs) && places[0].base.0 != places[1].base.0)
            || (spaces[0] != spaces[1] && !spaces.contains(&0))
            || self.are_stated_apart([one, other], trust)
    }

    /// Of the instructions [`Self::sites`].
    pub fn load(&mut self, memory: Term, address: Term, bits: u32, trust: Trust) -> Term {
        let place = self.place(address);
        let memory = self.seen_by(memory, (address, bits, self.sites), trust);
        if let [_, to, value, guard] = self[memory].inputs[..]
            && self.as_constant(guard) == Some(1)
            && let Some(distance) = self.place(to).distance_to(place)
        {
            let (start, stored, loaded) = (
                8 * distance.clamp(-1 << 32, 1 << 32),
                i64::from(self.bits(value)),
                i64::from(bits),
            );
            if start >= 0 && start + loaded <= stored {
                return self.bytes_of(value, start as u32 / 8, bits / 8);
            }
            let first = if start < 0 { -start } else { stored - start };
            if (1..loaded).contains(&first) {
                let rest = self.with_constant(Operator::Add, address, first as u128 / 8);
                let mut halves = [(address, first as u32), (rest, bits - first as u32)]
                    .map(|(address, bits)| self.load(memory, address, bits, trust));
                if self.aliasing.is_big_endian {
                    halves.reverse();
                }
                return self.concat(&halves);
            }
        }
        self.raw(Kind::Load, bits, &[memory, address])
    }

    /// The latest state of memory that differs from the one before it in what the access reads.
    pub fn seen_by(&mut self, mut memory: Term, access: (Term, u32, Sites), trust: Trust) -> Term {
        let is_constant = matches!(self.object(self.place(access.0)), Object::Constant { .. });
        if is_constant || self.are_invariant(access.2) {
            return self.raw(Kind::InitialMemory, 0, &[]);
        }
        for _ in 0..MAX_SKIPPED_STORES {
            match self[memory].inputs[..] {
                [earlier, to, value, _]
                    if self
                        .are_apart([access, (to, self.bits(value), self[memory].sites)], trust) =>
                {
                    memory = earlier;
                }
                _ => break,
            }
        }
        memory
    }

    /// What a load of `count` bytes gives, `first` bytes after the place where `value` is stored.
    pub fn bytes_of(&mut self, value: Term, first: u32, count: u32) -> Term {
        let from_the_top = self.bits(value) - 8 * (first + count);
        self.extract(
            value,
            if self.aliasing.is_big_endian { from_the_top } else { 8 * first },
            8 * count,
        )
    }

    pub(super) fn part_of_load(&mut self, load: Term, offset: u32, bits: u32) -> Term {
        let [memory, address] = [0, 1].map(|position| self[load].inputs[position]);
        let first =
            if self.aliasing.is_big_endian { self.bits(load) - offset - bits } else { offset };
        let outer = std::mem::replace(&mut self.sites, self.data[load].sites);
        let address = self.with_constant(Operator::Add, address, (first / 8).into());
        let part = self.load(memory, address, bits, Trust::Objects);
        self.sites = outer;
        part
    }
}
