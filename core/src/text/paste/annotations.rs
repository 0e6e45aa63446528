//! What people write into a body when they show it: `...` for lines left out, and `<-- notes`.

use lanescope_protocol::Diagnostic;

use super::shape::is_machine_code;
use crate::text::line::Line;

/// After a space, each of these starts a note. None can stand there in MIR, outside quotes.
const NOTE_MARKS: [&str; 14] =
    ["<-", "<=", "<<", "//", "# ", "->", "-->", "=>", "-- ", "^", "!!", "**", "←", "→"];

/// The bytes that start a note, a quotation or a comment. Every byte of a body is looked up here.
const MAY_MATTER: [bool; 256] = {
    let (starts, mut table, mut at) = (b"<-/#=^!*\xe2(\"`;", [false; 256], 0);
    while at < starts.len() {
        table[starts[at] as usize] = true;
        at += 1;
    }
    table
};

pub struct Annotated<'a> {
    /// Blank if the line has no code.
    pub code: Line<'a>,
    /// Something was left out here.
    pub is_gap: bool,
}

/// Says in `diagnostics` what it took off.
pub fn without_annotation<'a>(line: Line<'a>, diagnostics: &mut Vec<Diagnostic>) -> Annotated<'a> {
    let starts_plainly =
        matches!(line.trimmed().text.as_bytes(), [b'%' | b'$' | b'A'..=b'Z' | b'a'..=b'z', ..]);
    let line = if starts_plainly { line } else { without_arrow(line) };
    let is_gap = !starts_plainly && is_gap(line.trimmed().text);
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

/// `--> %1 = COPY %0` points at an instruction, which stays.
fn without_arrow(line: Line) -> Line {
    if !line.trimmed().text.starts_with(['-', '=', '>', '→']) {
        return line;
    }
    let rest = line.text.trim_start_matches([' ', '\t', '-', '=', '>', '→']);
    let is_arrow = line.text[..line.text.len() - rest.len()].contains(['>', '→']);
    if is_arrow && is_machine_code(line.part(rest)) { line.part(rest) } else { line }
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
    for (at, &byte) in bytes.iter().enumerate().filter(|it| MAY_MATTER[usize::from(*it.1)]) {
        match byte {
            b'"' | b'`' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b';' => break,
            b'(' if is_aside(text, at) => return Some(at),
            b'=' if bytes.get(at + 1) == Some(&b' ') => {}
            _ if (at == 0 || bytes[at - 1].is_ascii_whitespace())
                && NOTE_MARKS.iter().any(|mark| bytes[at..].starts_with(mark.as_bytes())) =>
            {
                return Some(at);
            }
            _ => {}
        }
    }
    None
}

/// `%1 = COPY %0   (this one is lost)`: some words in brackets, well after the last operand.
fn is_aside(text: &str, bracket: usize) -> bool {
    let (code, aside) = text.split_at(bracket);
    code.ends_with("  ")
        && !code.trim_end().ends_with([':', ','])
        && aside.split(' ').take(3).filter(|word| !word.contains(['-', ','])).count() == 3
}
