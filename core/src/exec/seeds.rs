//! The values that a seed gives to what the function cannot know: arguments, memory and results.
//!
//! Each depends only on the seed and on a name for the place, so both sides of a pass get the same.
//! Plain random numbers would make every loop endless and every comparison false, so a seed mixes
//! them with small numbers, edge values and pointers that often overlap.

use std::hash::{Hash, Hasher};

use crate::meaning::mask;

/// Where pointers point.
const HEAP: u64 = 0x1000_0000;

#[derive(Clone, Copy)]
pub struct Seed(pub u64);

impl Seed {
    /// Whether a null or wild address faults. With other seeds, all of memory is there.
    pub fn guards_addresses(self) -> bool {
        self.0.is_multiple_of(4)
    }

    /// Whether calls and fences change the memory outside the frame.
    pub fn renews_memory(self) -> bool {
        self.0 % 8 < 4
    }

    pub fn random(self, place: impl Hash) -> u64 {
        mix(self.0 ^ digest(place))
    }

    /// `bits` bits, made of words of `word_bits`.
    pub fn value(self, place: impl Hash, bits: u32, word_bits: u32) -> u128 {
        let place = self.random(place);
        let word = |number: u32| {
            let random = mix(place ^ u64::from(number));
            let halves = || self.word(mix(random), 32) | self.word(mix(!random), 32) << 32;
            let is_split = word_bits == 64 && bits > 64 && random >> 62 == 0;
            u128::from(if is_split { halves() } else { self.word(random, word_bits) })
        };
        let words =
            (0..bits.div_ceil(word_bits)).map(|number| word(number) << (number * word_bits));
        words.fold(0, |all, word| all | word) & mask(bits)
    }

    fn word(self, random: u64, bits: u32) -> u64 {
        let rest = mix(random);
        // In sixteenths, up to which a word is small, an edge value, a near pointer and a far one.
        let shares = match self.0 / 8 % 8 {
            0 if self.guards_addresses() => [1, 1, 4, 16],
            0..=2 => [1, 2, 2, 3],
            3 => [8, 10, 12, 14],
            4 => [14, 15, 16, 16],
            5 => [4, 5, 13, 15],
            6 => [3, 10, 10, 11],
            _ => [6, 6, 7, 16],
        };
        let top = 1u64 << (bits - 1);
        let edges = [
            0,
            0,
            1,
            u64::MAX,
            top,
            top - 1,
            0x7fff_ffff,
            0x8000_0000,
            0xffff_ffff,
            0xff,
            0x80,
            0xffff,
        ];
        let word = match shares.iter().position(|&share| random % 16 < share) {
            Some(0) => (rest >> 8) % [2, 5, 17, 70][rest as usize % 4],
            Some(1) => edges[rest as usize % edges.len()],
            Some(2) => HEAP + rest % 3 * 16,
            Some(_) => HEAP + rest % (1 << 15) * 4096,
            None if rest.is_multiple_of(4) => rest >> 32,
            None => mix(rest),
        };
        word & mask(bits) as u64
    }
}

/// The same on every machine, unlike the hashers that read a `usize` at a time.
pub fn digest(value: impl Hash) -> u64 {
    struct Portable(u64);
    impl Hasher for Portable {
        fn finish(&self) -> u64 {
            self.0
        }

        fn write(&mut self, bytes: &[u8]) {
            for chunk in bytes.chunks(8) {
                self.write_u64(chunk.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)));
            }
        }

        fn write_u64(&mut self, word: u64) {
            self.0 = mix(self.0 ^ word);
        }

        fn write_usize(&mut self, word: usize) {
            self.write_u64(word as u64);
        }
    }
    let mut hasher = Portable(0);
    value.hash(&mut hasher);
    hasher.finish()
}

/// SplitMix64's step.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
