//! The memory of a run, in lines of 16 bytes that the seed fills when they are first touched.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::addresses::Addresses;
use super::seeds::Seed;
use crate::meaning::{Bits, Convention, PRIVATE_BASE, mask};

pub const LINE_BYTES: u64 = 16;
const NULL_PAGE_BYTES: u64 = 4096;
/// Of an escaped stack object, calls see and renew only so much.
const MAX_ESCAPED_BYTES: u64 = 1 << 12;

/// A line that was stored to, with its bytes from the lowest address up.
#[derive(Clone, Copy)]
pub struct Change {
    pub address: u64,
    pub now: Bits,
    pub earlier: Bits,
}

struct Line {
    now: Bits,
    earlier: Bits,
}

pub struct Memory<'a> {
    addresses: &'a Addresses,
    convention: &'a Convention,
    seed: Seed,
    lines: FxHashMap<u64, Line>,
    frame_lines: FxHashMap<u64, Line>,
    /// How often the memory outside the frame has been renewed.
    pub epoch: u64,
    calls: u64,
    escaped: Vec<Range<u64>>,
}

impl<'a> Memory<'a> {
    pub fn new(addresses: &'a Addresses, convention: &'a Convention, seed: Seed) -> Self {
        let (lines, frame_lines, escaped) = Default::default();
        let (epoch, calls) = (0, 0);
        Self { addresses, convention, seed, lines, frame_lines, epoch, calls, escaped }
    }

    pub fn line_count(&self) -> usize {
        self.lines.len() + self.frame_lines.len()
    }

    /// Sets bytes that the run starts with.
    pub fn preset(&mut self, address: u64, bytes: &[u8]) {
        for (&byte, offset) in bytes.iter().zip(0..) {
            let address = address.wrapping_add(offset);
            self.write(address, 1, Bits::known(byte.into()));
            let line = self.line(address);
            line.earlier = line.now;
        }
    }

    /// Why an access faults, if it does.
    pub fn fault(&self, address: u64, bytes: u64, is_store: bool) -> Option<&'static str> {
        let is_wild = self.convention.wave.is_none() && !matches!(address as i64 >> 47, 0 | -1);
        if self.seed.guards_addresses() && address < NULL_PAGE_BYTES {
            Some("is in the null page")
        } else if self.seed.guards_addresses() && is_wild {
            Some("is outside the address space")
        } else if is_store && self.addresses.is_stray(address, bytes) {
            Some("is outside its stack object")
        } else {
            (is_store && self.is_constant(address)).then_some("is in constant memory")
        }
    }

    pub fn is_constant(&self, address: u64) -> bool {
        self.addresses.constant_byte(address).is_some()
    }

    pub fn is_in_frame(&self, address: u64) -> bool {
        self.addresses.frame.contains(&shared_form(address))
    }

    /// Each thread's private memory lies apart.
    pub fn address_for(&self, address: u64, thread: usize) -> u64 {
        let is_private = self.convention.wave.is_some() && address >> 32 == PRIVATE_BASE >> 32;
        if is_private { address + ((thread as u64) << 32) } else { address }
    }

    pub fn load(&mut self, address: u64, bits: u32) -> Bits {
        let (offset, bytes) = ((address % LINE_BYTES) as u32, bits / 8);
        let first = bytes.min(LINE_BYTES as u32 - offset);
        let mut value = self.line(address).now.slice(8 * offset, 8 * first);
        if first < bytes {
            let rest = self.line(address.wrapping_add(first.into())).now.slice(0, bits - 8 * first);
            value = value.with_high(8 * first, rest);
        }
        self.in_byte_order(value, bits)
    }

    pub fn store(&mut self, address: u64, bits: u32, value: Bits) {
        self.write(address, bits / 8, self.in_byte_order(value, bits));
        if bits >= self.convention.stack_bits() && !self.is_in_frame(address) {
            self.note_escape(value, bits);
        }
    }

    fn write(&mut self, address: u64, bytes: u32, value: Bits) {
        let offset = (address % LINE_BYTES) as u32;
        let first = bytes.min(LINE_BYTES as u32 - offset);
        let line = self.line(address);
        line.now = line.now.with_field(8 * offset, 8 * first, value);
        if first < bytes {
            let rest = value.slice(8 * first, 8 * (bytes - first));
            self.write(address.wrapping_add(first.into()), bytes - first, rest);
        }
    }

    fn in_byte_order(&self, value: Bits, bits: u32) -> Bits {
        let swap = |word: u128| {
            if self.convention.is_big_endian { word.swap_bytes() >> (128 - bits) } else { word }
        };
        Bits { value: swap(value.value), unknown: swap(value.unknown) }
    }

    /// The world outside has seen the value, which may be an address in the frame.
    pub fn note_escape(&mut self, value: Bits, bits: u32) {
        let word = self.convention.stack_bits();
        let base = if self.convention.wave.is_some() { PRIVATE_BASE } else { 0 };
        for part in (0..bits / word).filter_map(|at| value.slice(at * word, word).get()) {
            let address = base + part as u64;
            let object = self.addresses.objects.iter().find(|object| object.contains(&address));

            if let Some(object) =
                object.filter(|it| self.escaped.iter().all(|other| other.start != it.start))
            {
                self.escaped.push(object.start..object.end.min(object.start + MAX_ESCAPED_BYTES));
            }
        }
    }

    /// What has been stored since the last time, by address.
    pub fn take_changes(&mut self, includes_escaped: bool) -> Vec<Change> {
        let mut changes = Vec::new();
        for (&number, line) in self.lines.iter_mut().filter(|it| it.1.now != it.1.earlier) {
            changes.push(Change {
                address: number * LINE_BYTES,
                now: line.now,
                earlier: line.earlier,
            });
            line.earlier = line.now;
        }
        for (address, own) in self.escaped_lines().into_iter().filter(|_| includes_escaped) {
            let now = self.line(address).now;
            let now = Bits { value: now.value & own, unknown: now.unknown | !own };
            changes.push(Change { address, now, earlier: Bits::undefined(128) });
        }
        changes.sort_by_key(|change| change.address);
        changes
    }

    /// What a call or a fence does.
    pub fn renew(&mut self) {
        self.calls += 1;
        if self.seed.renews_memory() {
            self.lines.clear();
            self.epoch += 1;
        }
        for (address, own) in self.escaped_lines() {
            let fresh = self.seed.value((address, self.calls), 128, self.convention.pointer_bits);
            let line = self.line(address);
            line.now = Bits {
                value: line.now.value & !own | fresh & own,
                unknown: line.now.unknown & !own,
            };
        }
    }

    /// Each with a mask of the bits that belong to the object.
    fn escaped_lines(&self) -> Vec<(u64, u128)> {
        let lines = self.escaped.iter().flat_map(|object| {
            let starts = (object.start / LINE_BYTES..object.end.div_ceil(LINE_BYTES))
                .map(|it| it * LINE_BYTES);
            let below =
                |end: u64, start: u64| mask(8 * end.saturating_sub(start).min(LINE_BYTES) as u32);
            starts.map(move |start| (start, below(object.end, start) & !below(object.start, start)))
        });
        lines.collect()
    }

    fn line(&mut self, address: u64) -> &mut Line {
        let (start, is_in_frame) = (address - address % LINE_BYTES, self.is_in_frame(address));
        let Self { addresses, convention, seed, epoch, .. } = *self;
        let lines = if is_in_frame { &mut self.frame_lines } else { &mut self.lines };
        lines.entry(address / LINE_BYTES).or_insert_with(|| {
            let is_blank = is_in_frame
                && (start < addresses.arguments
                    || addresses.unplaced.contains(&shared_form(start)));
            // An argument on the stack is the same wherever the stack is.
            let has_line =
                |it: &Range<u64>| it.start / LINE_BYTES <= start / LINE_BYTES && start < it.end;
            let place = match is_in_frame {
                true if addresses.objects.iter().any(has_line) => {
                    (start.wrapping_sub(addresses.shift), 0)
                }
                true => (start, 0),
                false => (start, epoch),
            };
            let seeded = seed.value(place, 128, convention.pointer_bits);
            let mut now = match convention.is_big_endian {
                _ if is_blank => Bits::undefined(128),
                true => Bits::known(seeded.swap_bytes()),
                false => Bits::known(seeded),
            };
            if addresses.constant_byte(start).is_some() {
                for offset in 0..LINE_BYTES as u32 {
                    let byte = addresses.constant_byte(start + u64::from(offset)).flatten();
                    now = now.with_field(
                        8 * offset,
                        8,
                        byte.map_or(Bits::undefined(8), |it| Bits::known(it.into())),
                    );
                }
            }
            Line { now, earlier: now }
        })
    }
}

/// A private address without its thread.
fn shared_form(address: u64) -> u64 {
    if address >> 40 == PRIVATE_BASE >> 40 { address & !(0xff << 32) } else { address }
}
