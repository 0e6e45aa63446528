//! The `INTERVALS` that llc prints before a dump: `%3 [16r,64r:0) 0@16r  L0000000F [16r,48r:0) 0@16r`.

use lanescope_protocol::Span;

use super::outline::Outline;
use crate::targets::LaneMask;
use crate::text::line::Line;

/// A slot as llc prints it: its number, and which of `B`, `e`, `r` and `d` it is.
pub type WrittenSlot = (u32, u8);

pub type Segments = Vec<(WrittenSlot, WrittenSlot)>;

pub const SLOT_LETTERS: [char; 4] = ['B', 'e', 'r', 'd'];

pub struct WrittenIntervals {
    pub registers: Vec<WrittenInterval>,
    /// The slot number of each label and instruction, by where it starts in the input.
    pub slots: Vec<(u32, u32)>,
}

pub struct WrittenInterval {
    /// Without `%` or `%vreg`.
    pub register: String,
    pub span: Span,
    /// The main range, which has no lanes, and then the subranges.
    pub ranges: Vec<(Option<LaneMask>, Segments)>,
}

impl Outline<'_> {
    /// The virtual registers' intervals that came with a function's dump.
    pub fn written_intervals(&self, function: usize) -> Option<WrittenIntervals> {
        let listing = self.listings.get(function).filter(|listing| !listing.slots.is_empty())?;
        let mut registers: Vec<_> =
            listing.intervals.iter().filter_map(|&line| interval(line)).collect();
        registers.iter_mut().for_each(|it| it.span = self.pasted.original(it.span));
        let original = |start| self.pasted.original(Span { start, end: start }).start;
        let slots = listing.slots.iter().map(|&(start, slot)| (original(start), slot)).collect();
        (!registers.is_empty()).then_some(WrittenIntervals { registers, slots })
    }
}

fn interval(line: Line) -> Option<WrittenInterval> {
    let mut words = line.text.split_whitespace();
    let name = words.next()?.strip_prefix('%')?;
    let mut ranges = vec![(None, Vec::new())];
    for word in words {
        if let Some(lanes) = word.strip_prefix('L').and_then(|it| u64::from_str_radix(it, 16).ok())
        {
            ranges.push((Some(LaneMask(lanes)), Vec::new()));
        }
        let segments = word.split('[').skip(1).filter_map(|segment| {
            let (start, end) = segment.split(':').next()?.split_once(',')?;
            slot(start).zip(slot(end))
        });
        ranges.last_mut()?.1.extend(segments);
    }
    let register = name.strip_prefix("vreg").unwrap_or(name).into();
    Some(WrittenInterval { register, span: line.span(), ranges })
}

fn slot(text: &str) -> Option<WrittenSlot> {
    let letter = SLOT_LETTERS.iter().position(|&letter| text.ends_with(letter))?;
    Some((text[..text.len() - 1].parse().ok()?, letter as u8))
}
