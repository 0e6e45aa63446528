//! Parsing the value of one top-level key as YAML.

use lanescope_protocol::{Diagnostic, Span};
use saphyr_parser::{Event, Marker, Parser};

use super::outline::Section;
use super::source::Line;
use crate::mir::Yaml;

const MAX_DEPTH: usize = 32;

pub fn parse(section: &Section) -> Result<Yaml, Diagnostic> {
    // The parser knows only plain spaces, and counts columns in characters, so one for one is safe.
    let padded = |(number, line): (usize, &Line)| {
        format!(
            "{:1$}{2}\n",
            "",
            padding(section, number),
            line.text.replace(['\u{a0}', '\t'], " ")
        )
    };
    let text: String = section.lines.iter().enumerate().map(padded).collect();
    let offset = |marker: &Marker| {
        let number = marker.line().clamp(1, section.lines.len()) - 1;
        let (line, column) =
            (section.lines[number], marker.col().saturating_sub(padding(section, number)));
        let within = line.text.char_indices().nth(column).map_or(line.text.len(), |(at, _)| at);
        line.offset + within as u32
    };
    let mut open: Vec<Vec<Yaml>> = vec![Vec::new()];
    for event in Parser::new_from_str(&text) {
        let (event, place) = event.map_err(|error| {
            let start = offset(error.marker());
            Diagnostic::error(format!("`{}` is not valid YAML: {}", section.key, error.info()))
                .at(Span { start, end: start })
        })?;
        let span = || Span {
            start: offset(&place.start),
            end: offset(&place.end).max(offset(&place.start)),
        };
        let node = match event {
            Event::Scalar(text, ..) => Yaml::Scalar(text.into_owned(), span()),
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() <= MAX_DEPTH => {
                open.push(Vec::new());
                continue;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                return Err(Diagnostic::error(format!(
                    "YAML may nest at most {MAX_DEPTH} levels deep"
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
