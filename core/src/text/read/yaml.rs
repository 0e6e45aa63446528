//! Parsing the value of one top-level key as YAML.

use lanescope_protocol::{Diagnostic, Span};
use saphyr_parser::{Event, Marker, Parser};

use super::outline::Section;
use crate::mir::Yaml;
use crate::text::limits::MAX_YAML_DEPTH;

pub fn parse(section: &Section) -> Result<Yaml, Diagnostic> {
    let mut text = String::new();
    for (number, line) in section.lines.iter().enumerate() {
        text.extend(std::iter::repeat_n(' ', padding(section, number)));
        // The parser knows only plain spaces, and counts columns in characters, so one for one is safe.
        text.extend(line.text.chars().map(|it| if it == '\t' { ' ' } else { it }));
        text.push('\n');
    }
    let mut places = Places { section, last: (0, 0, 0) };
    let mut open: Vec<Vec<Yaml>> = vec![Vec::new()];
    for event in Parser::new_from_str(&text) {
        let (event, place) = event.map_err(|error| {
            let start = places.offset(error.marker());
            Diagnostic::error(format!("`{}` is not valid YAML: {}", section.key, error.info()))
                .at(Span { start, end: start })
        })?;
        let mut span = || {
            let start = places.offset(&place.start);
            Span { start, end: places.offset(&place.end).max(start) }
        };
        let node = match event {
            Event::Scalar(text, ..) => Yaml::Scalar(text.into_owned(), span()),
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() <= MAX_YAML_DEPTH => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                return Err(Diagnostic::error(format!(
                    "YAML may nest at most {MAX_YAML_DEPTH} levels deep"
                ))
                .at(span()));
            }
            Event::SequenceEnd => Yaml::List(open.pop().unwrap_or_default()),
            Event::MappingEnd => map_of(open.pop().unwrap_or_default()),
            Event::Alias(_) => {
                return Err(Diagnostic::error("YAML aliases are not supported").at(span()));
            }
            _ => continue,
        };
        if let Some(parent) = open.last_mut() {
            parent.push(node);
        }
    }
    match open.pop().and_then(|mut roots| roots.pop()) {
        Some(Yaml::Map(mut entries)) if !entries.is_empty() => Ok(entries.swap_remove(0).1),
        _ => Ok(Yaml::default()),
    }
}

/// Turns the parser's lines and columns into offsets in the input.
struct Places<'a> {
    section: &'a Section<'a>,
    /// The line, column and byte of the last answer. Going on from there keeps long lines linear.
    last: (usize, usize, usize),
}

impl Places<'_> {
    fn offset(&mut self, marker: &Marker) -> u32 {
        let number = marker.line().clamp(1, self.section.lines.len()) - 1;
        let column = marker.col().saturating_sub(padding(self.section, number));
        let (_, passed, start) =
            Some(self.last).filter(|it| it.0 == number && it.1 <= column).unwrap_or_default();
        let rest = self.section.lines[number].skip(start);
        let within =
            rest.text.char_indices().nth(column - passed).map_or(rest.text.len(), |it| it.0);
        self.last = (number, column, start + within);
        rest.offset + within as u32
    }
}

/// llc lets a line that continues a `{ ... }` stand further out than YAML does.
fn padding(section: &Section, line: usize) -> usize {
    let continues = line > 0 && section.lines[line - 1].text.ends_with(',');
    if continues { 8 } else { 0 }
}

fn map_of(keys_and_values: Vec<Yaml>) -> Yaml {
    let mut nodes = keys_and_values.into_iter();
    let mut entries = Vec::with_capacity(nodes.len() / 2);
    while let Some((key, value)) = nodes.next().zip(nodes.next()) {
        if let Yaml::Scalar(key, _) = key {
            entries.push((key, value));
        }
    }
    Yaml::Map(entries)
}
