//! The parts of an input: its RUN lines, its IR module, and the text of each function.
//!
//! This goes by lines rather than through a YAML parser, so that keys we do not interpret keep
//! their text, bodies are read in place, and a mistake under one key does not hide the others.

use lanescope_protocol::{Diagnostic, Span};

use crate::isa::guessing::{GuessedTarget, NoGuess, guess_target};
use crate::text::ir::module::IrModule;
use crate::text::limits::{MAX_FUNCTIONS, MAX_RUN_LINES};
use crate::text::line::Line;
use crate::text::paste::annotations::{Annotated, without_annotation};
use crate::text::paste::listing::{self, Listing};
use crate::text::paste::pasted::Pasted;
use crate::text::paste::shape::{self, key_of};

pub struct Outline<'a> {
    pub run_lines: Vec<RunLine>,
    /// The places in the fields below are in its lines, and not yet in the input.
    pub(super) pasted: &'a Pasted<'a>,
    pub(super) ir_module: IrModule<'a>,
    pub(super) functions: Vec<FunctionText<'a>>,
    /// An input has these or `functions`, not both.
    pub(super) listings: Vec<Listing<'a>>,
    pub(super) diagnostics: Vec<Diagnostic>,
}

pub struct RunLine {
    /// What follows `RUN:`, with continuation lines joined.
    pub command: String,
    pub span: Span,
}

/// One YAML document that describes a function.
#[derive(Default)]
pub(super) struct FunctionText<'a> {
    pub sections: Vec<Section<'a>>,
    /// Its body has a `...` in place of some lines.
    pub has_gaps: bool,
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
    pub fn of(pasted: &'a Pasted<'a>) -> Self {
        let (lines, diagnostics) = pasted.lines();
        let mut outline = Self {
            run_lines: Vec::new(),
            pasted,
            ir_module: IrModule::default(),
            functions: Vec::new(),
            listings: Vec::new(),
            diagnostics,
        };
        outline.run_lines = run_lines(&lines);
        if let Some(extra) = outline.run_lines.get(MAX_RUN_LINES) {
            let message = format!("an input may have at most {MAX_RUN_LINES} RUN lines");
            outline.diagnostics.push(Diagnostic::error(message).at(extra.span));
        } else if is_yaml(&lines) {
            outline.add_documents(&lines);
        } else if lines.iter().any(|&line| listing::dump_header(line).is_some()) {
            outline.add_dumps(&lines);
        } else {
            outline.listings = listing::fragments(&lines, &mut outline.diagnostics);
            let ir = lines.iter().find(|&&line| shape::is_llvm_ir(line));
            if let Some(line) = ir.filter(|_| outline.listings.is_empty()) {
                outline.diagnostics = vec![not_mir_yet(&lines).at(line.span())];
            }
        }
        outline.run_lines.iter_mut().for_each(|run| run.span = pasted.original(run.span));
        outline
    }

    /// Of several dumps of one function, the last is read.
    fn add_dumps(&mut self, lines: &[Line<'a>]) {
        self.ir_module = IrModule::in_log(listing::before_dumps(lines));
        let mut positions = rustc_hash::FxHashMap::default();
        let mut has_several = false;
        for listing in listing::dumps(lines, &mut self.diagnostics) {
            let position = *positions.entry(listing.name.clone()).or_insert(self.listings.len());
            has_several |= position < self.listings.len();
            match self.listings.get_mut(position) {
                Some(earlier) => *earlier = listing,
                None => self.listings.push(listing),
            }
        }
        if has_several {
            let note = Diagnostic::note("the input is a log; this is each function's last dump");
            self.diagnostics.push(note.with_help("a check goes through all its steps"));
        }
        for line in lines {
            if let Some(reason) = line.trimmed().text.strip_prefix("*** Bad machine code: ") {
                let message =
                    format!("LLVM's verifier said: {}", reason.trim_end_matches([' ', '*']));
                self.diagnostics.push(Diagnostic::note(message).at(line.span()));
            }
        }
    }

    fn add_documents(&mut self, lines: &[Line<'a>]) {
        let is_marker = |line: &Line| line.text.starts_with("---") || line.text.starts_with("...");
        for document in lines.chunk_by(|_, next| !is_marker(next)) {
            let (marker, content) = document.split_at(usize::from(is_marker(&document[0])));
            let is_block = |line: &Line| line.text.trim_start_matches(['-', ' ']).starts_with('|');
            match content.iter().position(|line| !line.is_blank() && !line.text.starts_with('#')) {
                _ if marker.first().is_some_and(is_block) => {
                    self.ir_module = IrModule::new(content)
                }
                Some(first) if content[first].trimmed().text == "|" => {
                    self.ir_module = IrModule::new(&content[first + 1..]);
                }
                _ => self.add_functions(content),
            }
        }
    }

    /// The triple that the IR module states.
    pub fn triple(&self) -> Option<&'a str> {
        self.ir_module.triple()
    }

    /// The ABI that the IR module states.
    pub fn abi(&self) -> Option<&'a str> {
        self.ir_module.abi()
    }

    /// The target that the names in the code point to.
    pub fn guess_target(&self) -> Result<GuessedTarget, NoGuess> {
        const ENOUGH_LINES: usize = 2000;
        const ENOUGH_NAMES: usize = 200;
        let sections = self.functions.iter().flat_map(|function| &function.sections);
        let sections = sections.filter(|section| matches!(section.key, "body" | "registers"));
        let listed = self.listings.iter().flat_map(|listing| &listing.body);
        let lines = sections.flat_map(|section| &section.lines).chain(listed).take(ENOUGH_LINES);
        let mut seen = rustc_hash::FxHashSet::default();
        let names =
            lines.flat_map(|&line| shape::names(line)).filter(|name| seen.insert(name.clone()));
        guess_target(&names.take(ENOUGH_NAMES).collect::<Vec<_>>())
    }

    pub fn require_functions(&self) -> Result<(), Vec<Diagnostic>> {
        let places = self.functions.iter().map(|function| function.sections[0].lines[0].span());
        if let Some(place) =
            places.chain(self.listings.iter().map(|it| it.place)).nth(MAX_FUNCTIONS)
        {
            let message = format!("an input may have at most {MAX_FUNCTIONS} functions");
            return Err(vec![Diagnostic::error(message).at(self.pasted.original(place))]);
        }
        if !self.functions.is_empty() || !self.listings.is_empty() {
            return Ok(());
        }
        let error = Diagnostic::error("there is no MIR function in the input")
            .with_help("paste a `.mir` file, a dump from llc, or a few instructions");
        let has_own_error = self.diagnostics.iter().any(Diagnostic::is_error);
        let own = self.diagnostics.iter().map(|it| self.pasted.placed(it.clone()));
        Err(if has_own_error { own.collect() } else { vec![error] })
    }

    fn add_functions(&mut self, lines: &[Line<'a>]) {
        let mut function = FunctionText::default();
        let (mut keys, mut is_lost, mut margin) = (rustc_hash::FxHashSet::default(), false, None);
        for &line in lines.iter().filter(|line| !line.is_blank()) {
            let indent = line.indent();
            if line.text[indent..].starts_with('#') {
                continue;
            }
            let is_at_margin = indent == *margin.get_or_insert(indent);
            let line = if is_at_margin { line.skip(indent) } else { line };
            let continues =
                (indent > 0 && !is_at_margin) || line.text.starts_with(['-', ']', '}', ';']);
            if let Some(section) = function.sections.last_mut().filter(|_| continues) {
                let Annotated { code, is_gap } = match section.key {
                    "body" => without_annotation(line, &mut self.diagnostics),
                    _ => Annotated { code: line, is_gap: false },
                };
                if !code.is_blank() {
                    section.lines.push(code);
                }
                function.has_gaps |= is_gap;
                continue;
            }
            match (key_of(line), function.sections.last()) {
                (Some(key), Some(section))
                    if section.key == key
                        && section.lines.len() == 1
                        && section.lines[0].text == line.text => {}
                (Some(key), _) => {
                    if !keys.insert(key) {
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

/// Code that comes before any key is a fragment, even if a function with keys follows it.
fn is_yaml(lines: &[Line]) -> bool {
    let has_key = |key: &str| lines.iter().any(|line| line.trimmed().text.starts_with(key));
    let is_content = |line: &&Line| {
        !line.is_blank()
            && !line.text.starts_with("...")
            && !line.trimmed().text.starts_with(['#', ';'])
    };
    !lines.iter().find(is_content).is_some_and(|&line| shape::is_code(line))
        && (has_key("body:")
            || (has_key("name:")
                && (has_key("--- |") || !lines.iter().any(|&line| shape::is_code(line)))))
}

fn not_mir_yet(lines: &[Line]) -> Diagnostic {
    let target = if IrModule::new(lines).triple().is_some() { "" } else { " -mtriple=TRIPLE" };
    Diagnostic::error("this is LLVM IR, not Machine IR").with_help(format!(
        "turn it into MIR with `llc{target} -stop-before=detect-dead-lanes -simplify-mir input.ll -o input.mir`"
    ))
}

fn run_lines(lines: &[Line]) -> Vec<RunLine> {
    let mut runs: Vec<RunLine> = Vec::new();
    let mut is_continued = false;
    for line in lines {
        let Some(comment) = line.trimmed().text.strip_prefix(['#', ';']) else { continue };
        let Some(command) = comment.trim_start().strip_prefix("RUN:") else { continue };
        let text = command.trim_end_matches('\\');
        match runs.last_mut() {
            Some(earlier) if is_continued => {
                earlier.command.push_str(text);
                earlier.span.end = line.span().end;
            }
            _ => runs.push(RunLine { command: text.trim_start().into(), span: line.span() }),
        }
        is_continued = command.ends_with('\\');
    }
    runs
}
