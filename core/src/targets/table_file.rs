//! A table file after its first line: named columns of little-endian integers. `tools/extract/blob.h` writes it.
//!
//! Each column is a name (a length byte, then text), a form byte, a 32-bit count and the values.
//! The form's low four bits are a value's width in bytes, and the rest say how the column is
//! packed. Packing halves what a browser downloads; the build script unpacks embedded tables.

const PLAIN: u8 = 0;
/// Lists, with each byte less the one at its place in the list before.
const STEPS: u8 = 1;
/// ASCII texts, without their lengths. Each starts with 128 plus the number of characters to drop
/// from the text before, and goes on with those to add.
const EDITS: u8 = 2;

const MAX_COLUMNS: usize = 512;
const MAX_UNPACKED_BYTES: usize = 32 << 20;

#[derive(Clone, Copy)]
pub struct StoredColumn<'a> {
    pub name: &'a [u8],
    pub width: usize,
    pub bytes: &'a [u8],
    packing: u8,
}

impl StoredColumn<'_> {
    pub fn numbers(&self) -> impl Iterator<Item = usize> {
        let number =
            |bytes: &[u8]| bytes.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
        self.bytes.chunks(self.width).map(number)
    }
}

/// Gives `None` if the file is damaged.
pub fn columns(mut file: &[u8]) -> Option<Vec<StoredColumn<'_>>> {
    let mut columns = Vec::new();
    while let Some(&name_length) = file.split_off_first() {
        if columns.len() == MAX_COLUMNS {
            return None;
        }
        let name = file.split_off(..usize::from(name_length))?;
        let form = *file.split_off_first()?;
        let width = Some(usize::from(form & 15)).filter(|width| width.is_power_of_two())?;
        let count = u32::from_le_bytes(file.split_off(..4)?.try_into().ok()?);
        let bytes = file.split_off(..(count as usize).checked_mul(width)?)?;
        columns.push(StoredColumn { name, width, bytes, packing: form >> 4 });
    }
    Some(columns)
}

/// The same file with no column packed, or `None` if it is damaged.
pub fn unpack(file: &[u8]) -> Option<Vec<u8>> {
    let columns = columns(file)?;
    let mut unpacked = Vec::new();
    let mut write = |name: &[u8], width: usize, bytes: &[u8]| {
        let count = ((bytes.len() / width) as u32).to_le_bytes();
        for part in [&[name.len() as u8], name, &[width as u8], &count, bytes] {
            unpacked.extend_from_slice(part);
        }
    };
    let mut room = MAX_UNPACKED_BYTES;
    for column in &columns {
        let lengths_name = [column.name, b".lengths"].concat();
        match column.packing {
            PLAIN => write(column.name, column.width, column.bytes),
            STEPS => {
                let lengths = columns.iter().find(|other| other.name == lengths_name)?;
                write(column.name, column.width, &add_steps(column, lengths)?);
            }
            EDITS => {
                let (texts, lengths) = apply_edits(column.bytes, &mut room)?;
                write(column.name, 1, &texts);
                write(&lengths_name, 1, &lengths);
            }
            _ => return None,
        }
    }
    Some(unpacked)
}

fn add_steps(lists: &StoredColumn, lengths: &StoredColumn) -> Option<Vec<u8>> {
    let mut bytes = lists.bytes.to_vec();
    let (mut rest, mut previous) = (&mut bytes[..], &[][..]);
    for length in lengths.numbers() {
        let list = rest.split_off_mut(..length.checked_mul(lists.width)?)?;
        list.iter_mut().zip(previous).for_each(|(byte, base)| *byte = byte.wrapping_add(*base));
        previous = list;
    }
    Some(bytes)
}

fn apply_edits(edits: &[u8], room: &mut usize) -> Option<(Vec<u8>, Vec<u8>)> {
    let (mut texts, mut lengths, mut text) = (Vec::new(), Vec::new(), Vec::new());
    for edit in edits.chunk_by(|_, next| next.is_ascii()) {
        text.truncate(text.len().checked_sub(edit[0].checked_sub(128)?.into())?);
        text.extend_from_slice(&edit[1..]);
        *room = room.checked_sub(text.len())?;
        texts.extend_from_slice(&text);
        lengths.push(text.len().try_into().ok()?);
    }
    Some((texts, lengths))
}
