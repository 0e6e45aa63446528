//! The one place where the engine's bytes meet the editor's UTF-16 units.

use serde::{Deserialize, Serialize};

use crate::Span;

/// A place as an editor counts it. Both numbers start at 0, and a column is in UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// A [`Span`] as an editor counts it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TextRange {
    pub start: Position,
    pub end: Position,
}

/// Turns the spans of one text into ranges.
#[derive(Debug)]
pub struct LineIndex<'text> {
    text: &'text str,
    line_starts: Vec<usize>,
}

impl<'text> LineIndex<'text> {
    pub fn new(text: &'text str) -> Self {
        let later_starts = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self { text, line_starts: std::iter::once(0).chain(later_starts).collect() }
    }

    pub fn range(&self, span: Span) -> TextRange {
        TextRange { start: self.position(span.start), end: self.position(span.end) }
    }

    fn position(&self, offset: u32) -> Position {
        let offset = self.text.floor_char_boundary(offset as usize);
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let column = self.text[self.line_starts[line]..offset].encode_utf16().count();
        Position { line: line as u32, column: column as u32 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_utf16_units() {
        let text = "é\r\n🦀é %0\n";
        let start = text.find('%').unwrap() as u32;
        let range = LineIndex::new(text).range(Span { start, end: start + 2 });
        assert_eq!(range.start, Position { line: 1, column: 4 });
        assert_eq!(range.end, Position { line: 1, column: 6 });
    }

    #[test]
    fn offsets_are_clamped_to_the_text() {
        let range = LineIndex::new("🦀\n").range(Span { start: 2, end: 99 });
        assert_eq!(range.start, Position { line: 0, column: 0 });
        assert_eq!(range.end, Position { line: 1, column: 0 });
    }
}
