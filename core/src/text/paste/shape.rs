//! Telling from its look what a line of a paste is.

use crate::isa::guessing::Name;
use crate::mir::InstFlags;
use crate::targets::stems::Kind;
use crate::text::cursor::{Cursor, is_name_byte};
use crate::text::line::Line;
use crate::text::syntax::{is_legacy, starts_register};

/// The first words of the lines about a block, in a dump from before LLVM 6.
const LEGACY_HEADINGS: [&str; 3] = ["Live", "Successors", "Predecessors"];

/// The line without the slot index that a dump puts before it, and that index.
pub fn without_slot(line: Line<'_>) -> (Option<u32>, Line<'_>) {
    let line = line.trimmed();
    let digits = line.text.bytes().take_while(u8::is_ascii_digit).count();
    match line.text[digits..].strip_prefix('B') {
        Some(rest) if digits > 0 && !rest.bytes().next().is_some_and(is_name_byte) => {
            (line.text[..digits].parse().ok(), line.skip(digits + 1).trimmed())
        }
        _ => (None, line),
    }
}

/// Whether the line could stand in a function's body, in any version's syntax.
pub fn is_code(line: Line) -> bool {
    const STARTS: [&str; 9] = [
        "bb.",
        "BB#",
        "%bb.",
        "successors:",
        "liveins: $",
        "Live Ins:",
        "Successors according",
        "Predecessors according",
        "[[",
    ];
    let line = without_slot(line).1;
    let mut cursor = Cursor::new(line);
    if line.text == "}" || STARTS.iter().any(|start| cursor.sees(start)) {
        return true;
    }
    if starts_register(&cursor) {
        return line.text.contains(" = ") || line.text.split_whitespace().count() == 1;
    }
    let is_newer_flag = |word: &str| {
        word.contains('-') && word.starts_with(char::is_lowercase) && line.text.contains(['%', '$'])
    };
    while InstFlags::KEYWORDS.contains(&cursor.peek_word()) || is_newer_flag(cursor.peek_word()) {
        cursor.word();
    }
    let word = cursor.word();
    while ["killed", "renamable", "undef", "internal"].contains(&cursor.peek_word()) {
        cursor.word();
    }
    let has_odd_letter = word.bytes().skip(1).any(|byte| !byte.is_ascii_lowercase());
    let is_opcode = word.starts_with(|first: char| first.is_ascii_uppercase() || first == 't')
        && !word.contains(['.', '-'])
        && (has_odd_letter || cursor.sees("%") || cursor.sees("$") || cursor.sees("implicit"));
    let is_plain_word = |word: &str| word.bytes().all(|byte| byte.is_ascii_alphabetic());
    let goes_on_in_words = line.text.split(' ').skip(1).take(3).filter(|word| is_plain_word(word));
    is_opcode
        && !cursor.sees(":")
        && (goes_on_in_words.count() < 2 || line.text.contains(['%', '$', '&', '[']))
}

/// Whether the line is MIR and could not be LLVM IR or assembly, whose opcodes have no capitals.
pub fn is_machine_code(line: Line) -> bool {
    let word = operation(without_slot(line).1.text);
    let is_opcode = word.starts_with(char::is_alphabetic) && word.contains(char::is_uppercase);
    is_code(line)
        && (is_opcode || ["bb.", "successors:", "liveins:"].iter().any(|it| word.starts_with(it)))
}

/// The word where an instruction has its opcode.
fn operation(text: &str) -> &str {
    let operation = text.split_once(" = ").map_or(text, |(_, operation)| operation);
    let is_flag = |word: &&str| InstFlags::KEYWORDS.contains(word) || word.contains('-');
    operation.split_whitespace().find(|word| !is_flag(word)).unwrap_or_default()
}

/// A sentence that someone wrote between two instructions.
pub fn is_sentence(line: Line) -> bool {
    let is_word =
        |word: &&str| word.chars().skip(1).all(|it| it.is_lowercase() || ",.:'?!".contains(it));
    let start =
        line.text.split_whitespace().take(3).filter(|it| it.starts_with(char::is_alphabetic));
    start.filter(is_word).count() == 3 && !line.text.contains(['=', '_']) && !is_code(line)
}

/// The key, if the line is `key:` or `key: value`.
pub fn key_of(line: Line<'_>) -> Option<&str> {
    let (key, value) = line.text.split_once(':')?;
    let key = key.trim_end();
    let is_key = !key.is_empty()
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-');
    (is_key && (value.is_empty() || value.starts_with([' ', '\t']))).then_some(key)
}

/// A line of a test such as `; GFX9-NEXT: S_ENDPGM 0`, as its prefix and its pattern. The pattern is
/// empty if it is not for a line that must be there.
pub fn as_check(line: Line<'_>) -> Option<(&str, Line<'_>)> {
    let line = line.trimmed();
    let comment = line.skip(line.text.len() - line.text.trim_start_matches([';', '#']).len());
    let directive = key_of(comment.trimmed())?;
    let is_upper = |byte: u8| !byte.is_ascii_lowercase();
    let (prefix, suffix) = match directive.rsplit_once('-') {
        Some(parts @ (_, "NEXT" | "LABEL" | "DAG" | "NOT" | "SAME" | "EMPTY")) => parts,
        _ => (directive, ""),
    };
    let is_marked = comment.offset > line.offset || prefix == "CHECK" || !suffix.is_empty();
    if !is_marked
        || !prefix.bytes().all(is_upper)
        || matches!(prefix, "RUN" | "NOTE" | "TODO" | "FIXME" | "REQUIRES" | "XFAIL" | "COM")
    {
        return None;
    }
    let pattern = comment.skip(comment.text.find(':')? + 1).trimmed();
    let is_wanted = !matches!(suffix, "NOT" | "SAME") && !pattern.text.starts_with("{{");
    Some((prefix, if is_wanted { pattern } else { pattern.skip(pattern.text.len()) }))
}

pub fn is_llvm_ir(line: Line) -> bool {
    let text = line.trimmed().text;
    (text.starts_with("define ") && text.contains('@')) || text.starts_with("target datalayout")
}

/// The opcode and the physical registers that a line names, and words that may be classes or indexes.
pub fn names(line: Line<'_>) -> impl Iterator<Item = Name> {
    let is_old = is_legacy(&line);
    let code = without_slot(line).1.text.split(" :: ").next().unwrap_or_default();
    let code = if is_old { code } else { code.split(';').next().unwrap_or_default() };
    let is_part =
        |character: char| character.is_ascii_alphanumeric() || "_$%@&".contains(character);
    let opcode =
        Some(operation(code)).filter(|word| word.contains(char::is_uppercase) && is_code(line));
    let opcode = opcode.map(|word| word.trim_end_matches([',', ';'])).filter(|word| {
        word.starts_with(char::is_alphabetic)
            && word.chars().all(is_part)
            && !LEGACY_HEADINGS.contains(word)
    });
    let words = code.split(move |character| !is_part(character));
    words.filter_map(move |word| {
        let (before, rest) = code.split_at(word.as_ptr().addr() - code.as_ptr().addr());
        let after = &rest[word.len()..];
        // `i32 5` is a constant with its type, although `i32` is also a class.
        let is_type = matches!(after.as_bytes(), [b' ', b'0'..=b'9' | b'-', ..]);
        match word.as_bytes() {
            _ if opcode == Some(word) => Some((Kind::Opcode, word.into())),
            [b'A'..=b'Z', ..] if before.trim_end().ends_with(['{', '}']) => {
                Some((Kind::Opcode, word.into()))
            }
            [b'%', b'A'..=b'Z', ..] if is_old && !after.starts_with('#') => {
                Some((Kind::Register, word.replacen('%', "$", 1)))
            }
            [b'$', _, ..] => Some((Kind::Register, word.into())),
            [] | [b'%' | b'@' | b'&' | b'0'..=b'9', ..] => None,
            _ => (!is_type).then(|| (Kind::Other, word.into())),
        }
    })
}
