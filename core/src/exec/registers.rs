//! The registers of a run: one row of bits for each thread. What all threads share is in row 0.

use crate::meaning::{Bits, MAX_BITS, Span};

/// A read takes two whole lines, so rows end with room for that.
const PADDING_BYTES: usize = 32;

#[derive(Clone)]
pub struct Rows {
    values: Vec<u8>,
    unknown: Vec<u8>,
    row_bytes: usize,
}

impl Rows {
    /// All undefined.
    pub fn new(bits: u32, threads: usize) -> Self {
        let row_bytes = bits.div_ceil(8) as usize;
        let bytes = row_bytes * threads + PADDING_BYTES;
        Self { values: vec![0; bytes], unknown: vec![u8::MAX; bytes], row_bytes }
    }

    /// At most [`MAX_BITS`].
    #[inline]
    pub fn read(&self, row: usize, Span { start, bits }: Span) -> Bits {
        let (byte, shift) = (row * self.row_bytes + start as usize / 8, start % 8);
        match (shift, bits) {
            (0, 32) => self.bytes::<4>(byte),
            (0, 64) => self.bytes::<8>(byte),
            _ => self.read_odd(row, Span { start, bits }),
        }
    }

    fn read_odd(&self, row: usize, Span { start, bits }: Span) -> Bits {
        let (byte, shift) = (row * self.row_bytes + start as usize / 8, start % 8);
        if shift + bits > MAX_BITS {
            let rest = self.read(row, Span { start: start + 64, bits: bits - 64 });
            return self.read(row, Span { start, bits: 64 }).with_high(64, rest);
        }
        self.bytes::<16>(byte).slice(shift, bits)
    }

    #[inline]
    pub fn write(&mut self, row: usize, Span { start, bits }: Span, value: Bits) {
        let (byte, shift) = (row * self.row_bytes + start as usize / 8, start % 8);
        match (shift, bits) {
            (0, 32) => self.set_bytes::<4>(byte, value),
            (0, 64) => self.set_bytes::<8>(byte, value),
            _ => self.write_odd(row, Span { start, bits }, value),
        }
    }

    fn write_odd(&mut self, row: usize, Span { start, bits }: Span, value: Bits) {
        let (byte, shift) = (row * self.row_bytes + start as usize / 8, start % 8);
        if shift + bits > MAX_BITS {
            self.write(row, Span { start, bits: 64 }, value.slice(0, 64));
            return self.write(
                row,
                Span { start: start + 64, bits: bits - 64 },
                value.slice(64, bits - 64),
            );
        }
        self.set_bytes::<16>(byte, self.bytes::<16>(byte).with_field(shift, bits, value));
    }

    #[inline]
    fn bytes<const COUNT: usize>(&self, first: usize) -> Bits {
        let word = |bytes: &[u8]| {
            let mut word = [0; 16];
            word[..COUNT].copy_from_slice(&bytes[first..first + COUNT]);
            u128::from_le_bytes(word)
        };
        Bits { value: word(&self.values), unknown: word(&self.unknown) }
    }

    #[inline]
    fn set_bytes<const COUNT: usize>(&mut self, first: usize, Bits { value, unknown }: Bits) {
        self.values[first..first + COUNT].copy_from_slice(&value.to_le_bytes()[..COUNT]);
        self.unknown[first..first + COUNT].copy_from_slice(&unknown.to_le_bytes()[..COUNT]);
    }
}

/// The span in pieces that a [`Bits`] can hold.
pub fn narrow(span: Span) -> impl Iterator<Item = Span> {
    let starts = (span.start..span.end()).step_by(MAX_BITS as usize);
    starts.map(move |start| Span { start, bits: MAX_BITS.min(span.end() - start) })
}
