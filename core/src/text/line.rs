//! Lines that know their place in the input.

use lanescope_protocol::Span;

/// A piece of one line that knows where it stands in the input.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line<'a> {
    pub text: &'a str,
    pub offset: u32,
}

impl<'a> Line<'a> {
    pub fn span(self) -> Span {
        Span { start: self.offset, end: self.offset + self.text.len() as u32 }
    }

    #[inline]
    pub fn skip(self, bytes: usize) -> Self {
        Self { text: &self.text[bytes..], offset: self.offset + bytes as u32 }
    }

    /// `part` must be a slice of this line's text.
    pub fn part(self, part: &'a str) -> Self {
        let within = part.as_ptr().addr() - self.text.as_ptr().addr();
        Self { text: part, offset: self.offset + within as u32 }
    }

    #[inline]
    pub fn indent(self) -> usize {
        self.text.bytes().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    #[inline]
    pub fn trimmed(self) -> Self {
        self.skip(self.indent())
    }

    pub fn is_blank(self) -> bool {
        self.text.is_empty()
    }
}

/// The lines as one text, each with its line end.
pub fn joined(lines: &[Line]) -> String {
    lines.iter().flat_map(|line| [line.text, "\n"]).collect()
}
