//! Text that was made from another, and knows where its pieces came from.

use std::borrow::Cow;

use lanescope_protocol::Span;

#[derive(Default)]
pub struct Mapped<'a> {
    pub text: Cow<'a, str>,
    /// Where each piece starts here, and its span in the other text. Empty if the two are the same.
    pieces: Vec<(u32, Span)>,
}

impl<'a> Mapped<'a> {
    pub fn unchanged(text: &'a str) -> Self {
        Self { text: text.into(), pieces: Vec::new() }
    }

    /// `text` is a copy of what stands at `origin`, or stands in for all of it.
    pub fn push(&mut self, text: &str, origin: Span) {
        if !text.is_empty() {
            self.pieces.push((self.text.len() as u32, origin));
            self.text.to_mut().push_str(text);
        }
    }

    pub fn has_moved(&self) -> bool {
        !self.pieces.is_empty()
    }

    pub fn original(&self, span: Span) -> Span {
        let start = self.offset(span.start, self.pieces.partition_point(|it| it.0 <= span.start));
        let end = self.offset(span.end, self.pieces.partition_point(|it| it.0 < span.end));
        Span { start, end: if span.end > span.start { end.max(start) } else { start } }
    }

    /// For an offset in the piece before the one at `next`.
    fn offset(&self, offset: u32, next: usize) -> u32 {
        let Some(&(start, origin)) = self.pieces[..next].last() else { return offset };
        let end = self.pieces.get(next).map_or(self.text.len() as u32, |piece| piece.0);
        match offset {
            _ if offset >= end => origin.end,
            _ if end - start == origin.end - origin.start => origin.start + (offset - start),
            _ => origin.start,
        }
    }
}
