//! The registers and memory of one run, with values that favour the edges.

use std::ops::Range;

use fastrand::Rng;

use crate::machine::{Field, Machine};

/// Where the driver keeps the record: the code's address, the buffer, and then the slots.
pub const RECORD: u64 = 0x1000_0000;
/// All the memory that an instruction may touch.
pub const BUFFER: Range<u64> = RECORD + 128..RECORD + 768;
/// Where its first access goes. It is aligned for any.
pub const POINTER: u64 = RECORD + 384;

const FLOATS: [f64; 20] = [
    0.0,
    0.5,
    1.0,
    1.5,
    2.5,
    3.0,
    0.1,
    1e-40,
    1e-310,
    255.0,
    65536.0,
    16777217.0,
    2147483647.0,
    2147483648.0,
    4294967296.0,
    9.223372036854776e18,
    1.8446744073709552e19,
    3e38,
    f64::INFINITY,
    f64::NAN,
];

#[derive(Clone)]
pub struct State {
    /// The least significant byte is first.
    pub slots: Vec<Vec<u8>>,
    pub buffer: Vec<u8>,
}

/// Each slot's offset in the record, and the record's size.
pub fn offsets(machine: &Machine) -> (Vec<usize>, usize) {
    let mut end = (BUFFER.end - RECORD) as usize;
    let offsets = machine.slots.iter().map(|slot| {
        end = end.next_multiple_of(slot.bytes) + slot.bytes;
        end - slot.bytes
    });
    (offsets.collect(), end)
}

/// The low 8 bytes.
pub fn word(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rfold(0, |high, &byte| high << 8 | u64::from(byte))
}

pub fn set_word(bytes: &mut [u8], value: u64) {
    bytes.iter_mut().zip(value.to_le_bytes()).for_each(|(byte, new)| *byte = new);
}

impl Field {
    pub fn value(&self, slot: &[u8]) -> Vec<u8> {
        match self.mask {
            Some(mask) => (word(slot) >> self.shift & mask).to_le_bytes().into(),
            None => slot.into(),
        }
    }
}

impl State {
    pub fn random(machine: &Machine, random: &mut Rng) -> Self {
        // Operands are mostly of one kind, as real ones are, and sometimes equal.
        let kind = random.u8(..8);
        let mut slots: Vec<Vec<u8>> = Vec::new();
        let has_equal_values = random.u8(..8) == 0;
        for slot in &machine.slots {
            let masks = slot.fields.iter().map(|field| Some(field.mask? << field.shift));
            let earlier = slots.last().filter(|it| it.len() == slot.bytes && has_equal_values);
            slots.push(match (masks.sum::<Option<u64>>(), earlier) {
                (Some(mask), _) => (random.u64(..) & mask).to_le_bytes()[..slot.bytes].into(),
                (None, Some(earlier)) if random.u8(..8) > 0 => earlier.clone(),
                _ => lanes(slot.bytes, kind, random),
            });
        }
        let mut buffer = lanes((BUFFER.end - BUFFER.start) as usize, kind, random);
        if machine.is_big_endian {
            buffer.reverse();
        }
        Self { slots, buffer }
    }

    pub fn append_record(&self, machine: &Machine, code: u64, records: &mut Vec<u8>) {
        let ((offsets, size), start) = (offsets(machine), records.len());
        records.resize(start + size, 0);
        let record = &mut records[start..];
        record[(BUFFER.start - RECORD) as usize..][..self.buffer.len()]
            .copy_from_slice(&self.buffer);
        let code = code.to_le_bytes().to_vec();
        for (at, bytes) in offsets.into_iter().zip(&self.slots).chain([(0, &code)]) {
            let place = &mut record[at..at + bytes.len()];
            place.copy_from_slice(bytes);
            if machine.is_big_endian {
                place.reverse();
            }
        }
    }

    pub fn from_record(machine: &Machine, record: &[u8]) -> Self {
        let slots = offsets(machine).0.into_iter().zip(&machine.slots).map(|(at, slot)| {
            let mut bytes = record[at..at + slot.bytes].to_vec();
            if machine.is_big_endian {
                bytes.reverse();
            }
            bytes
        });
        let buffer = &record[(BUFFER.start - RECORD) as usize..(BUFFER.end - RECORD) as usize];
        Self { slots: slots.collect(), buffer: buffer.into() }
    }
}

/// Kinds 0 to 3 are integers of 1 to 8 bytes, 4 and 5 are floats, and the others have no pattern.
fn lanes(bytes: usize, usual_kind: u8, random: &mut Rng) -> Vec<u8> {
    let kind = if random.u8(..6) == 0 { random.u8(..8) } else { usual_kind };
    let width = [1, 2, 4, 8, 4, 8, 8, 8][usize::from(kind)].min(bytes);
    let mut value = vec![0; bytes];
    for lane in value.chunks_mut(width) {
        let sign = 1u64 << (8 * width - 1);
        let float = match random.u8(..3) {
            0 => random.f64() * 1000.0,
            _ => FLOATS[random.usize(..FLOATS.len())],
        };
        let float = if random.bool() { -float } else { float };
        let edges = [0, 1, u64::MAX, sign, sign - 1, random.u64(..70), random.i64(-70..0) as u64];
        let bits = match kind {
            4 => (float as f32).to_bits().into(),
            5 => float.to_bits(),
            0..4 if random.u8(..4) > 0 => edges[random.usize(..edges.len())],
            _ => random.u64(..),
        };
        set_word(lane, bits);
    }
    value
}
