//! What people write into a body when they show it: `...` for lines left out, and `<-- notes`.

use lanescope_protocol::Diagnostic;

use crate::text::line::Line;

/// After a space, each of these starts a note. None can stand there in MIR, outside quotes.
const NOTE_MARKS: [&str; 10] = ["<-", "<=", "<<", "//", "# ", "-->", "-- ", "^", "!!", "←"];

pub struct Annotated<'a> {
    /// Blank if the line has no code.
    pub code: Line<'a>,
    /// Something was left out here.
    pub is_gap: bool,
}

/// Says in `diagnostics` what it took off.
pub fn without_annotation<'a>(line: Line<'a>, diagnostics: &mut Vec<Diagnostic>) -> Annotated<'a> {
    let is_gap = is_gap(line.trimmed().text);
    let Some(start) = is_gap.then_some(0).or_else(|| start_of_note(line.text)) else {
        return Annotated { code: line, is_gap };
    };
    let message = match is_gap {
        true => "lines are left out here, so the function is read as a fragment",
        false => "this is read as a comment",
    };
    diagnostics.push(Diagnostic::note(message).at(line.skip(start).trimmed().span()));
    Annotated { code: line.part(line.text[..start].trim_end()), is_gap }
}

/// `...`, `[...]`, `<snip>`, `... 20 more lines ...`, `(12 lines omitted)`
fn is_gap(text: &str) -> bool {
    let inside = text.trim_start_matches(['[', '(', '<', ' ']);
    let is_bracketed = inside.len() < text.len();
    let says_so = || ["snip", "omit", "elid", "skip", "trunc"].iter().any(|it| inside.contains(it));
    inside.starts_with("..")
        || inside.starts_with(['…', '⋮'])
        || inside.starts_with(". . .")
        || (is_bracketed && !inside.contains(['=', '%']) && !inside.starts_with('-') && says_so())
}

fn start_of_note(text: &str) -> Option<usize> {
    let (bytes, mut is_quoted) = (text.as_bytes(), false);
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'"' | b'`' => is_quoted = !is_quoted,
            b';' if !is_quoted => break,
            b'<' | b'/' | b'#' | b'-' | b'^' | b'!' | 0xe2
                if !is_quoted
                    && (at == 0 || bytes[at - 1].is_ascii_whitespace())
                    && NOTE_MARKS.iter().any(|mark| text[at..].starts_with(mark)) =>
            {
                return Some(at);
            }
            _ => {}
        }
    }
    None
}
