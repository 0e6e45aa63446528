//! Reading the tokens of one line of a body.

use lanescope_protocol::{Diagnostic, Span};

use super::line::Line;

/// Boxed, because nearly every result is `Ok` and small.
pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// It always rests at the start of a token: spaces and comments are skipped after each.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    rest: Line<'a>,
    /// Where the last token ended.
    end: u32,
}

/// Nearly every byte of a body is looked up here.
const IS_NAME_BYTE: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte.is_ascii() {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'$');
        byte += 1;
    }
    table
};

#[inline]
pub fn is_name_byte(byte: u8) -> bool {
    IS_NAME_BYTE[usize::from(byte)]
}

fn is_register_byte(byte: u8) -> bool {
    byte != b'.' && is_name_byte(byte)
}

impl<'a> Cursor<'a> {
    pub fn new(line: Line<'a>) -> Self {
        let mut cursor = Self { rest: line, end: line.offset };
        cursor.advance(0);
        cursor
    }

    pub fn rest(&self) -> &'a str {
        self.rest.text
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.text.is_empty()
    }

    pub fn offset(&self) -> u32 {
        self.rest.offset
    }

    /// From `start` to the end of the last token.
    pub fn span_from(&self, start: u32) -> Span {
        Span { start, end: self.end.max(start) }
    }

    /// The text from where `earlier` stood to the end of the last token.
    pub fn text_since(&self, earlier: &Self) -> &'a str {
        &earlier.rest()[..self.end.saturating_sub(earlier.offset()) as usize]
    }

    #[inline]
    pub fn advance(&mut self, bytes: usize) -> &'a str {
        let token = &self.rest.text[..bytes];
        self.rest = self.rest.skip(bytes);
        self.end = self.rest.offset;
        if let [b' ' | b'\t' | b';' | b'/' | b'{', ..] = self.rest.text.as_bytes() {
            self.skip_spaces_and_comments();
        }
        token
    }

    fn skip_spaces_and_comments(&mut self) {
        loop {
            self.rest = self.rest.trimmed();
            let text = self.rest.text;
            let comment = match text.as_bytes() {
                [b';', ..] | [b'{', b'{', b'$', b'}', b'}'] => text.len(),
                [b'/', b'*', ..] => text.find("*/").map_or(text.len(), |end| end + 2),
                _ => return,
            };
            self.rest = self.rest.skip(comment);
        }
    }

    #[inline]
    pub fn sees(&self, mark: &str) -> bool {
        self.rest.text.starts_with(mark)
    }

    #[inline]
    pub fn eat(&mut self, mark: &str) -> bool {
        let is_there = self.sees(mark);
        if is_there {
            self.advance(mark.len());
        }
        is_there
    }

    pub fn expect(&mut self, mark: &str) -> Parsed<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.expected(&format!("`{mark}`"))) }
    }

    fn peek_while(&self, accepts: impl Fn(u8) -> bool) -> &'a str {
        let text = self.rest.text;
        &text[..text.bytes().position(|byte| !accepts(byte)).unwrap_or(text.len())]
    }

    pub fn peek_word(&self) -> &'a str {
        self.peek_while(is_name_byte)
    }

    /// Empty if there is none.
    pub fn word(&mut self) -> &'a str {
        self.advance(self.peek_word().len())
    }

    /// A word that stops at a dot, as the name of a register or an index does.
    pub fn undotted_word(&mut self) -> &'a str {
        self.advance(self.peek_while(is_register_byte).len())
    }

    #[inline]
    pub fn sees_word(&self, word: &str) -> bool {
        let after = self.rest.text.strip_prefix(word);
        after.is_some_and(|after| !after.bytes().next().is_some_and(is_name_byte))
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        self.sees_word(word) && self.eat(word)
    }

    pub fn number<T: TryFrom<i128>>(&mut self) -> Parsed<T> {
        let start = *self;
        let is_negative = self.eat("-");
        let radix = if self.eat("0x") { 16 } else { 10 };
        let digits = self.peek_while(|byte| char::from(byte).is_digit(radix));
        if digits.is_empty() {
            return Err(start.expected("a number"));
        }
        self.advance(digits.len());
        let value = i128::from_str_radix(digits, radix)
            .ok()
            .map(|value| if is_negative { -value } else { value });
        value.and_then(|value| T::try_from(value).ok()).ok_or_else(|| {
            let text = self.text_since(&start);
            Box::new(
                Diagnostic::error(format!("`{text}` is out of range here"))
                    .at(self.span_from(start.offset())),
            )
        })
    }

    /// Text that is carried along unread: up to a mark outside all quotes and brackets that `stops`.
    pub fn balanced(&mut self, stops: impl Fn(&str) -> bool) -> Parsed<&'a str> {
        let text = self.rest.text;
        let (mut depth, mut quote) = (0usize, None);
        let mut length = text.len();
        for (at, character) in text.char_indices() {
            match character {
                _ if quote.is_some() => quote = quote.filter(|open| *open != character),
                _ if depth == 0
                    && (character == ';' || text[at..].starts_with("/*") || stops(&text[at..])) =>
                {
                    length = at;
                    break;
                }
                '"' | '`' => quote = Some(character),
                '(' | '<' | '[' => depth += 1,
                ')' | '>' | ']' => depth = depth.saturating_sub(1),
                _ => {}
            }
        }
        if quote.is_some() || depth > 0 {
            let what = if quote.is_some() { "quote" } else { "bracket" };
            return Err(Box::new(
                Diagnostic::error(format!("a {what} is not closed")).at(self.rest.span()),
            ));
        }
        Ok(self.advance(text[..length].trim_end().len()))
    }

    /// What stands between `(` and its `)`.
    pub fn parenthesized(&mut self) -> Parsed<&'a str> {
        self.expect("(")?;
        let text = self.balanced(|rest| rest.starts_with(')'))?;
        self.expect(")")?;
        Ok(text)
    }

    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        let mark = self.rest.text.chars().next().map_or(0, char::len_utf8);
        let token =
            &self.rest.text[..mark + Self { rest: self.rest.skip(mark), end: 0 }.peek_word().len()];
        let (found, start) = if token.is_empty() {
            ("the end of the line".into(), self.end)
        } else {
            (format!("`{token}`"), self.offset())
        };
        let span = Span { start, end: start + token.len() as u32 };
        Box::new(Diagnostic::error(format!("expected {what}, found {found}")).at(span))
    }
}
