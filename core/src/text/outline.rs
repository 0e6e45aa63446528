//! The parts of a `.mir` file: its RUN lines, its IR module, and each function's top-level keys.
//!
//! This goes by lines rather than through a YAML parser, so that keys we do not interpret keep
//! their text, bodies are read in place, and a mistake under one key does not hide the others.

use lanescope_protocol::Diagnostic;

use super::ir_module::IrModule;
use super::source::{self, Line};

pub struct Outline<'a> {
    /// The commands after `RUN:`, with continuation lines joined.
    pub run_lines: Vec<String>,
    pub(super) ir_module: IrModule<'a>,
    pub(super) functions: Vec<FunctionText<'a>>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

/// One YAML document that describes a function.
#[derive(Default)]
pub(super) struct FunctionText<'a> {
    pub sections: Vec<Section<'a>>,
}

/// A top-level key and everything under it.
pub(super) struct Section<'a> {
    pub key: &'a str,
    /// Never empty: the first is the key's own.
    pub lines: Vec<Line<'a>>,
}

impl<'a> FunctionText<'a> {
    pub fn section(&self, key: &str) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.key == key)
    }
}

impl<'a> Section<'a> {
    /// What follows the colon on the first line.
    pub fn inline_value(&self) -> &'a str {
        let value = self.lines[0].text.split_once(':').map_or("", |(_, value)| value);
        value.split(" #").next().unwrap_or(value).trim()
    }
}

impl<'a> Outline<'a> {
    pub fn of(input: &'a str) -> Self {
        let lines = source::lines(input);
        let mut outline = Self {
            run_lines: run_lines(&lines),
            ir_module: IrModule::default(),
            functions: Vec::new(),
            diagnostics: Vec::new(),
        };
        let is_marker = |line: &Line| line.text.starts_with("---") || line.text.starts_with("...");
        for document in lines.chunk_by(|_, next| !is_marker(next)) {
            let (marker, content) = document.split_at(usize::from(is_marker(&document[0])));
            let is_block = |line: &Line| line.text.trim_start_matches(['-', ' ']).starts_with('|');
            match content.iter().position(|line| !line.is_blank() && !line.text.starts_with('#')) {
                _ if marker.first().is_some_and(is_block) => {
                    outline.ir_module = IrModule::new(content)
                }
                Some(first) if content[first].trimmed().text == "|" => {
                    outline.ir_module = IrModule::new(&content[first + 1..]);
                }
                _ => outline.add_functions(content),
            }
        }
        outline
    }

    /// The triple that the IR module states.
    pub fn triple(&self) -> Option<&'a str> {
        self.ir_module.triple()
    }

    pub fn require_functions(&self) -> Result<(), Vec<Diagnostic>> {
        if !self.functions.is_empty() {
            return Ok(());
        }
        let error = Diagnostic::error("there is no MIR function in the input")
            .with_help("a function has a `name:` and a `body: |`");
        Err(if self.diagnostics.is_empty() { vec![error] } else { self.diagnostics.clone() })
    }

    fn add_functions(&mut self, lines: &[Line<'a>]) {
        let mut function = FunctionText::default();
        let is_comment = |line: &&Line| line.trimmed().text.starts_with('#');
        let content = lines.iter().filter(|line| !line.is_blank() && !is_comment(line));
        let margin = content.clone().next().map_or(0, |line| line.indent());
        let mut is_lost = false;
        for line in content.map(|line| if line.indent() == margin { line.trimmed() } else { *line })
        {
            let continues = line.indent() > 0 || line.text.starts_with(['-', ']', '}', ';']);
            match (key_of(line), function.sections.last_mut()) {
                (_, Some(section)) if continues => section.lines.push(line),
                (Some(key), _) => {
                    if function.section(key).is_some() {
                        let error =
                            Diagnostic::error(format!("this function already has a `{key}` key"));
                        self.diagnostics.push(
                            error.at(line.span()).with_help("a line `---` starts a new function"),
                        );
                    }
                    function.sections.push(Section { key, lines: vec![line] });
                    is_lost = false;
                }
                _ if is_lost || line.trimmed().text.starts_with(';') => {}
                _ => {
                    let error = Diagnostic::error(
                        "expected a key of a MIR function, such as `name:` or `body:`",
                    );
                    self.diagnostics
                        .push(error.at(line.span()).with_help("the lines of a body are indented"));
                    is_lost = true;
                }
            }
        }
        if !function.sections.is_empty() {
            self.functions.push(function);
        }
    }
}

fn key_of(line: Line<'_>) -> Option<&str> {
    let (key, value) = line.text.split_once(':')?;
    let key = key.trim_end();
    let is_key = !key.is_empty()
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-');
    (is_key && (value.is_empty() || value.starts_with(source::is_space))).then_some(key)
}

fn run_lines(lines: &[Line]) -> Vec<String> {
    let mut commands: Vec<String> = Vec::new();
    let mut is_continued = false;
    for line in lines {
        let Some(comment) = line.trimmed().text.strip_prefix(['#', ';']) else { continue };
        let Some(command) = comment.trim_start().strip_prefix("RUN:") else { continue };
        let text = command.trim_end_matches('\\');
        match commands.last_mut() {
            Some(earlier) if is_continued => earlier.push_str(text),
            _ => commands.push(text.trim_start().into()),
        }
        is_continued = command.ends_with('\\');
    }
    commands
}
