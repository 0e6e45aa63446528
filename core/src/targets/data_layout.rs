//! A `target datalayout`: byte order, pointer sizes and alignments.

use super::Triple;

/// What LLVM assumes where a layout says nothing.
const DEFAULTS: &str = "p:64:64-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64";

#[derive(Clone)]
pub struct DataLayout {
    pub is_big_endian: bool,
    /// Later ones override earlier ones.
    entries: Vec<Entry>,
}

/// `i64:32` or `p3:32:32`, with the numbers after the colons in bytes.
#[derive(Clone)]
struct Entry {
    kind: char,
    /// A width in bits, or an address space.
    key: u64,
    numbers: Vec<u64>,
}

impl DataLayout {
    /// `closest` is the layout of the closest triple in the tables.
    pub(super) fn new(closest: &str, triple: &Triple) -> Self {
        Self::parse(
            &Vec::from_iter(
                std::iter::once(closest).chain(triple.layout_changes().map(|it| it as &str)),
            )
            .join("-"),
        )
    }

    pub fn parse(text: &str) -> Self {
        let entry = |part: &str| {
            let kind = part.chars().next().filter(|kind| "pifv".contains(*kind))?;
            let mut fields = part[1..].split(':');
            let key = fields.next()?.parse().unwrap_or(0);
            let numbers = fields.map_while(|bits| bits.parse::<u16>().ok());
            Some(Entry { kind, key, numbers: numbers.map(|bits| u64::from(bits / 8)).collect() })
        };
        Self {
            is_big_endian: text.rsplit('-').find(|part| matches!(*part, "e" | "E")) == Some("E"),
            entries: DEFAULTS.split('-').chain(text.split('-')).filter_map(entry).collect(),
        }
    }

    fn numbers(&self, kind: char, key: u64) -> Option<&[u64]> {
        let found = self.entries.iter().rfind(|entry| (entry.kind, entry.key) == (kind, key));
        found.map(|entry| entry.numbers.as_slice())
    }

    /// Its size and alignment.
    pub fn pointer(&self, address_space: u64) -> Option<(u64, u64)> {
        let numbers = self.numbers('p', address_space).or(self.numbers('p', 0))?;
        Some((*numbers.first()?, *numbers.get(1)?))
    }

    /// `kind` is `i`, `f` or `v`.
    pub fn alignment(&self, kind: char, bits: u64) -> u64 {
        let integers = || self.entries.iter().filter(|it| it.kind == 'i').map(|it| it.key);
        let key = match kind {
            'i' => integers().filter(|&key| key >= bits).min().or(integers().max()).unwrap_or(bits),
            _ => bits,
        };
        let stated = self.numbers(kind, key).and_then(|numbers| numbers.first().copied());
        stated.unwrap_or(bits.div_ceil(8).next_power_of_two())
    }
}
