//! The input as lines, without what saving and pasting put around them.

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
        let mut rest = self.text.as_bytes();
        while let [b' ' | b'\t', tail @ ..] | [0xc2, 0xa0, tail @ ..] = rest {
            rest = tail;
        }
        self.text.len() - rest.len()
    }

    #[inline]
    pub fn trimmed(self) -> Self {
        self.skip(self.indent())
    }

    pub fn is_blank(self) -> bool {
        self.text.is_empty()
    }
}

/// Web pages and chat tools turn indentation into no-break spaces.
pub fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\u{a0}')
}

/// The lines, less a byte order mark, line ends, colours, quote marks and code fences.
pub fn lines(input: &str) -> Vec<Line<'_>> {
    let text = input.trim_start_matches('\u{feff}');
    let mut offset = (input.len() - text.len()) as u32;
    let line = |raw: &'_ str| {
        let start = offset;
        offset += raw.len() as u32;
        uncoloured(Line { text: input[start as usize..offset as usize].trim_end(), offset: start })
    };
    inside_fences(unquoted(text.split_inclusive('\n').map(line).collect()))
}

/// A coloured diff has a terminal's codes around each changed line.
fn uncoloured(line: Line) -> Line {
    let Some((_, text)) = line.text.strip_prefix('\x1b').and_then(|rest| rest.split_once('m'))
    else {
        return line;
    };
    let plain = ["\x1b[0m", "\x1b[m"].iter().find_map(|reset| text.strip_suffix(reset));
    line.part(plain.unwrap_or(text).trim_end())
}

/// Around a quotation, sentences are the reply to it.
fn unquoted(mut lines: Vec<Line>) -> Vec<Line> {
    let is_quoted = |line: &Line| line.text.trim_ascii_start().starts_with('>');
    if lines.iter().any(is_quoted) {
        let is_sentence = |line: &Line| {
            let mut letters = line.text.chars();
            letters.next().is_some_and(char::is_uppercase)
                && !line.text.contains(['%', '$', '_', '#'])
                && line.text.contains(char::is_lowercase)
        };
        lines.retain(|line| !is_sentence(line));
        for line in &mut lines {
            while is_quoted(line) {
                let rest = line.skip(line.text.find('>').map_or(0, |mark| mark + 1));
                *line = rest.skip(usize::from(rest.text.starts_with(' ')));
            }
        }
    }
    lines
}

/// If there are code fences, whatever is outside them is prose.
fn inside_fences(mut lines: Vec<Line>) -> Vec<Line> {
    let is_fence =
        |line: &Line| ["```", "~~~"].iter().any(|mark| line.trimmed().text.starts_with(mark));
    if lines.iter().any(is_fence) {
        let mut is_inside = false;
        lines.retain(|line| {
            is_inside ^= is_fence(line);
            is_inside && !is_fence(line)
        });
    }
    lines
}

/// Takes off the indentation that all share. A selection often starts at the first line's first
/// character, so that line may have less.
pub fn dedent(lines: Vec<Line>) -> Vec<Line> {
    let first = lines.iter().position(|line| !line.is_blank()).unwrap_or(0);
    if lines.iter().skip(first + 1).any(|line| line.text.starts_with("body:")) {
        return lines;
    }
    let rest = lines.iter().skip(first + 1).filter(|line| !line.is_blank());
    let is_top_level =
        |line: &&Line| ["name:", "body:"].iter().any(|key| line.trimmed().text.starts_with(key));
    let width =
        |line: &Line| line.text.chars().take_while(|&character| is_space(character)).count();
    let margin = match rest.clone().filter(is_top_level).map(width).min() {
        Some(margin) => margin,
        None => lines.get(first).into_iter().chain(rest).map(width).min().unwrap_or(0),
    };
    let strip = |line: Line<'_>| {
        line.text.chars().take(margin).take_while(|&c| is_space(c)).map(char::len_utf8).sum()
    };
    lines.into_iter().map(|line| line.skip(strip(line))).collect()
}

/// The lines as one text, each with its line end.
pub fn joined(lines: &[Line]) -> String {
    lines.iter().flat_map(|line| [line.text, "\n"]).collect()
}
