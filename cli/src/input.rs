//! Files in, text and diagnostics out.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use encoding_rs::UTF_8;
use lanescope_core::{Document, Keep, LlcFlags, MAX_INPUT_BYTES, OpenError, plain_text, run_lines};
use lanescope_protocol::{Diagnostic, Settings, Severity};

use crate::{Failure, Outcome};

/// After this many, the rest are only counted.
const MAX_REPORTED: usize = 50;

#[derive(Default)]
pub struct Input {
    pub name: String,
    pub text: String,
}

impl Input {
    /// `-` is standard input.
    pub fn read(path: &Path) -> Outcome<Self> {
        Self::read_up_to(path, MAX_INPUT_BYTES)
    }

    pub fn read_up_to(path: &Path, limit: usize) -> Outcome<Self> {
        let (name, source): (_, io::Result<Box<dyn Read>>) = match path.to_str() {
            Some("-") => ("<stdin>".into(), Ok(Box::new(io::stdin()))),
            _ => (path.display().to_string(), File::open(path).map(|file| Box::new(file) as _)),
        };
        let cannot_read = |reason: String| unusable(format!("cannot read {name}: {reason}"));
        // A vector that is full doubles, so what would fill it at the limit is read apart.
        let (mut bytes, mut last) = (Vec::new(), Vec::new());
        let read = source.and_then(|mut source| {
            let count = source.by_ref().take(limit as u64 - 1).read_to_end(&mut bytes)?;
            Ok(count + if count + 1 == limit { source.take(2).read_to_end(&mut last)? } else { 0 })
        });
        if read.map_err(|error| cannot_read(error.to_string()))? > limit {
            return Err(cannot_read(format!("it is larger than {} MB", limit >> 20)));
        }
        bytes.append(&mut last);
        if path.extension().is_some_and(|extension| extension == "gz") {
            return Err(cannot_read("it is compressed with gzip; unpack it with `gunzip`".into()));
        }
        let (text, encoding, is_malformed) = UTF_8.decode(&bytes);
        if is_malformed {
            let line = text.split('\u{fffd}').next().unwrap_or_default().split('\n').count();
            return Err(cannot_read(format!("line {line} is not {}", encoding.name())));
        }
        // Diagnostics quote this text, so it must be fit for a terminal.
        Ok(Self { text: plain_text(&text).into_owned(), name })
    }

    /// Reads the MIR and runs the passes, reporting whatever comes up.
    pub fn open(&self, settings: &Settings, keep: Keep) -> Outcome<Document> {
        let document = self.accept(Document::open(&self.text, settings, keep))?;
        if self.report(document.diagnostics()) { Err(Failure::Finding) } else { Ok(document) }
    }

    /// Reports why this input could not be used, if it could not.
    pub fn accept<T>(&self, result: Result<T, OpenError>) -> Outcome<T> {
        result.map_err(|error| self.reject(error))
    }

    /// The flags' settings. If they ask for no passes, the first RUN line that calls llc gives the
    /// passes and their options; those that we lack are named and left out.
    pub fn settings_with_passes(&self, flags: &LlcFlags) -> Outcome<Settings> {
        settings_or_else(flags, || {
            let mut lines = run_lines(&self.text).into_iter();
            let Some(line) = lines.find(|line| LlcFlags::of_run_line(&line.command).is_some())
            else {
                return Settings::default();
            };
            for name in &line.missing_passes {
                let message = format!("Lanescope has no pass `{name}`; it is left out");
                self.report(&[Diagnostic::warning(message).at(line.span)]);
            }
            line.settings
        })
    }

    pub fn reject(&self, error: OpenError) -> Failure {
        let OpenError::Unusable(diagnostics) = error else { return unusable(error) };
        self.report(&diagnostics);
        Failure::Unusable
    }

    /// Prints to standard error. Returns whether there was an error among them.
    pub fn report(&self, diagnostics: &[Diagnostic]) -> bool {
        // Warnings must not crowd out the errors.
        let mut chosen: Vec<&Diagnostic> = diagnostics.iter().collect();
        if chosen.len() > MAX_REPORTED {
            chosen.sort_by_key(|diagnostic| !diagnostic.is_error());
        }
        let mut out = anstream::stderr().lock();
        for diagnostic in chosen.iter().take(MAX_REPORTED) {
            let _ = writeln!(out, "{}", Renderer::styled().render(&[self.group(diagnostic)]));
        }
        if chosen.len() > MAX_REPORTED {
            let _ = writeln!(out, "and {} more", chosen.len() - MAX_REPORTED);
        }
        diagnostics.iter().any(Diagnostic::is_error)
    }

    fn group<'a>(&'a self, diagnostic: &'a Diagnostic) -> Group<'a> {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        // The renderer indexes all the text that it is given, so it gets only the span's lines.
        let snippet = diagnostic.span.map(|span| {
            let (start, end) = (span.start as usize, span.end as usize);
            let first = self.text[..start].rfind('\n').map_or(0, |line_end| line_end + 1);
            let last = self.text[end..].find('\n').map_or(self.text.len(), |length| end + length);
            let earlier_lines = self.text[..first].bytes().filter(|&byte| byte == b'\n').count();
            Snippet::source(self.text[first..last].trim_end_matches('\r'))
                .line_start(earlier_lines + 1)
                .path(&self.name)
                .annotation(AnnotationKind::Primary.span(start - first..end - first))
        });
        let help = diagnostic.help.as_ref().map(|help| Level::HELP.message(help));
        Group::with_title(level.primary_title(&diagnostic.message)).elements(snippet).elements(help)
    }
}

/// Reports diagnostics that are about no file.
pub fn report_plain(diagnostics: &[Diagnostic]) -> Outcome {
    if Input::default().report(diagnostics) { Err(Failure::Unusable) } else { Ok(()) }
}

pub fn unusable(message: impl ToString) -> Failure {
    refuse(Diagnostic::error(message.to_string()))
}

pub fn refuse(error: Diagnostic) -> Failure {
    Input::default().report(&[error]);
    Failure::Unusable
}

/// The flags' settings, with only the passes that they ask for.
pub fn settings(flags: &LlcFlags) -> Outcome<Settings> {
    settings_or_else(flags, Settings::default)
}

/// The flags' settings. If they ask for no passes, `declared` gives those, and any of the passes'
/// options that the flags leave out.
pub fn settings_or_else(
    flags: &LlcFlags,
    declared: impl FnOnce() -> Settings,
) -> Outcome<Settings> {
    let own = flags.settings.clone();
    if let Some(passes) = flags.pipeline().map_err(refuse)? {
        return Ok(Settings { passes, ..own });
    }
    let declared = declared();
    Ok(Settings {
        passes: declared.passes,
        variants: if own.variants.is_empty() { declared.variants } else { own.variants },
        stress_regalloc: own.stress_regalloc.or(declared.stress_regalloc),
        mcp_use_is_copy_instr: own.mcp_use_is_copy_instr || declared.mcp_use_is_copy_instr,
        ..own
    })
}

/// Writes to where `-o` says. A reader that stops early, such as `head`, is no error.
pub fn write_output(flags: &LlcFlags, text: &str) -> Outcome {
    stream_output(flags, |out| {
        out(text);
        Ok(())
    })
}

/// `produce` hands over the text piece by piece.
pub fn stream_output(
    flags: &LlcFlags,
    produce: impl FnOnce(&mut dyn FnMut(&str)) -> Outcome,
) -> Outcome {
    let path = flags.output.as_deref().unwrap_or("-");
    let open = || match path {
        "-" => Ok(Box::new(io::stdout()) as Box<dyn Write>),
        _ => File::create(path).map(|file| Box::new(file) as _),
    };
    // A refusal comes before the first piece, and must leave an existing file as it is.
    let mut writer = None;
    produce(&mut |piece| {
        let writer = writer.get_or_insert_with(|| open().map(BufWriter::new));
        if let Ok(Err(error)) = writer.as_mut().map(|it| it.write_all(piece.as_bytes())) {
            *writer = Err(error);
        }
    })?;
    let written = writer.map_or_else(|| open().map(drop), |it| it?.flush());
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(unusable(format!("cannot write {path}: {error}")))
        }
        _ => Ok(()),
    }
}
