//! Reads the columns of an unpacked table file in place.

use std::cmp::Ordering;
use std::ops::Range;

use lanescope_protocol::tables::Error;

use super::table_file::{self, StoredColumn};

pub type Loaded<T> = Result<T, Error>;

pub fn damaged(column: &str) -> Error {
    Error::Damaged(format!("the column `{column}` does not fit the others"))
}

fn unreadable() -> Error {
    Error::Damaged("the file is cut short, or its columns are malformed".into())
}

pub struct Blob {
    columns: Vec<StoredColumn<'static>>,
}

impl Blob {
    /// Keeps the unpacked bytes for ever.
    pub fn unpack(file: &[u8]) -> Loaded<Self> {
        Self::open(table_file::unpack(file).ok_or_else(unreadable)?.leak())
    }

    pub fn open(unpacked: &'static [u8]) -> Loaded<Self> {
        let blob = Self { columns: table_file::columns(unpacked).ok_or_else(unreadable)? };
        // This column comes last, and is never empty.
        if blob.column("unit_lanes").len() == 0 { Err(unreadable()) } else { Ok(blob) }
    }

    /// The file leaves out a column that is empty.
    pub fn column(&self, name: &str) -> Column {
        let found = self.columns.iter().find(|column| column.name == name.as_bytes());
        found.map_or(Column::EMPTY, |it| Column {
            bytes: it.bytes,
            shift: it.width.trailing_zeros() as u8,
        })
    }

    /// A column that was stored as the steps between its values.
    pub fn sums(&self, name: &str) -> Vec<u16> {
        let mut sum = 0u16;
        let add = |step: u64| {
            sum = sum.wrapping_add(step as u16);
            sum
        };
        self.column(name).iter().map(add).collect()
    }

    pub fn lists(&self, name: &str) -> Loaded<Lists> {
        let (items, lengths) = (self.column(name), self.column(&format!("{name}.lengths")));
        let mut starts = Vec::with_capacity(lengths.len() + 1);
        let mut end = 0u32;
        starts.push(end);
        starts.extend(lengths.iter().map(|length| {
            end = end.saturating_add(length.try_into().unwrap_or(u32::MAX));
            end
        }));
        if end as usize != items.len() {
            return Err(damaged(name));
        }
        Ok(Lists { items, starts })
    }

    pub fn shared(&self, name: &str) -> Loaded<SharedLists> {
        Ok(SharedLists { numbers: self.column(name), rows: self.lists(&format!("{name}.rows"))? })
    }
}

#[derive(Clone, Copy)]
pub struct Column {
    bytes: &'static [u8],
    /// The base-2 logarithm of a value's width in bytes.
    shift: u8,
}

impl Column {
    pub const EMPTY: Self = Self { bytes: &[], shift: 0 };

    #[inline]
    pub fn len(self) -> usize {
        self.bytes.len() >> self.shift
    }

    #[inline]
    pub fn get(self, position: usize) -> u64 {
        match self.shift {
            0 => self.bytes[position].into(),
            1 => u16::from_le_bytes(self.bytes.as_chunks().0[position]).into(),
            2 => u32::from_le_bytes(self.bytes.as_chunks().0[position]).into(),
            _ => u64::from_le_bytes(self.bytes.as_chunks().0[position]),
        }
    }

    #[inline]
    pub fn try_get(self, position: usize) -> Option<u64> {
        (position < self.len()).then(|| self.get(position))
    }

    /// A value that is itself a position in a table.
    #[inline]
    pub fn index(self, position: usize) -> usize {
        self.get(position) as usize
    }

    pub fn iter(self) -> impl ExactSizeIterator<Item = u64> + Clone {
        (0..self.len()).map(move |position| self.get(position))
    }

    /// The values in groups of `N`.
    pub fn records<const N: usize>(self) -> impl ExactSizeIterator<Item = [u64; N]> + Clone {
        (0..self.len() / N)
            .map(move |record| std::array::from_fn(|field| self.get(record * N + field)))
    }

    pub fn bits(self) -> Bits {
        Bits(self.bytes)
    }
}

/// A set of small numbers, a bit each. Trailing zeros are not stored.
#[derive(Clone, Copy)]
pub struct Bits(pub &'static [u8]);

impl Bits {
    #[inline]
    pub fn contains(self, bit: usize) -> bool {
        self.0.get(bit / 8).is_some_and(|byte| byte >> (bit % 8) & 1 == 1)
    }

    pub fn iter(self) -> impl Iterator<Item = usize> + Clone {
        self.common(self)
    }

    pub fn common(self, other: Bits) -> impl Iterator<Item = usize> + Clone {
        let mut bytes = self.0.iter().zip(other.0).map(|(a, b)| a & b).enumerate();
        let (mut position, mut byte) = (0, 0u8);
        std::iter::from_fn(move || {
            if byte == 0 {
                (position, byte) = bytes.find(|it| it.1 != 0)?;
            }
            let bit = byte.trailing_zeros() as usize;
            byte &= byte - 1;
            Some(position * 8 + bit)
        })
    }
}

/// Lists of varying length, by number.
pub struct Lists {
    items: Column,
    starts: Vec<u32>,
}

impl Lists {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn get(&self, number: usize) -> Column {
        let offset = |number: usize| (self.starts[number] as usize) << self.items.shift;
        Column { bytes: &self.items.bytes[offset(number)..offset(number + 1)], ..self.items }
    }

    #[inline]
    pub fn bytes(&self, number: usize) -> &'static [u8] {
        self.get(number).bytes
    }

    pub fn text(&self, number: usize) -> &'static str {
        std::str::from_utf8(self.bytes(number)).unwrap_or_default()
    }

    pub fn texts(&self) -> impl Iterator<Item = &'static str> {
        (0..self.len()).map(|number| self.text(number))
    }

    pub fn position(&self, text: &str) -> Option<usize> {
        (0..self.len()).find(|&number| self.bytes(number) == text.as_bytes())
    }
}

/// A list for each entry, where equal lists are stored once.
pub struct SharedLists {
    numbers: Column,
    rows: Lists,
}

impl SharedLists {
    /// Each entry's row number, and the distinct rows.
    pub fn into_parts(self) -> (Column, Lists) {
        (self.numbers, self.rows)
    }

    #[inline]
    pub fn get(&self, entry: usize) -> Column {
        self.rows.get(self.numbers.index(entry))
    }
}

/// Binary search in `range`, where `compare` orders a position against what is sought.
pub fn search(range: Range<usize>, compare: impl Fn(usize) -> Ordering) -> Option<usize> {
    let end = range.end;
    Some(partition_point(range, |at| compare(at).is_lt()))
        .filter(|&at| at < end && compare(at).is_eq())
}

/// The first position of `range` that is not before what is sought.
pub fn partition_point(mut range: Range<usize>, is_before: impl Fn(usize) -> bool) -> usize {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        if is_before(middle) {
            range.start = middle + 1;
        } else {
            range.end = middle;
        }
    }
    range.start
}
