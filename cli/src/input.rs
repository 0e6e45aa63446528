//! Files in, text and diagnostics out.

use std::io::{ErrorKind, Write};
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use lanescope_core::{Document, Keep, LlcFlags, OpenError, run_lines};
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
        let (name, text) = match path.to_str() {
            Some("-") => ("<stdin>".into(), std::io::read_to_string(std::io::stdin())),
            _ => (path.display().to_string(), std::fs::read_to_string(path)),
        };
        let text = text.map_err(|error| unusable(format!("cannot read {name}: {error}")))?;
        Ok(Self { name, text })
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
    /// passes and their variants; those that we lack are named and left out.
    pub fn settings_with_passes(&self, flags: &LlcFlags) -> Outcome<Settings> {
        let mut variants = Vec::new();
        let mut chosen = settings(flags, || {
            let mut lines = run_lines(&self.text).into_iter();
            let Some(line) = lines.find(|line| LlcFlags::of_run_line(&line.command).is_some())
            else {
                return Vec::new();
            };
            for name in &line.missing_passes {
                let message = format!("Lanescope has no pass `{name}`; it is left out");
                self.report(&[Diagnostic::warning(message).at(line.span)]);
            }
            variants = line.settings.variants;
            line.settings.passes
        })?;
        if chosen.variants.is_empty() {
            chosen.variants = variants;
        }
        Ok(chosen)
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
        let snippet = diagnostic.span.map(|span| {
            let mark = AnnotationKind::Primary.span(span.start as usize..span.end as usize);
            Snippet::source(&self.text).path(&self.name).annotation(mark)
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

/// The flags' settings. If they ask for no passes, `default_passes` gives them.
pub fn settings(
    flags: &LlcFlags,
    default_passes: impl FnOnce() -> Vec<String>,
) -> Outcome<Settings> {
    let passes = flags.pipeline().map_err(refuse)?.unwrap_or_else(default_passes);
    Ok(Settings { passes, ..flags.settings.clone() })
}

/// Writes to where `-o` says. A reader that stops early, such as `head`, is no error.
pub fn write_output(flags: &LlcFlags, text: &str) -> Outcome {
    let path = flags.output.as_deref().unwrap_or("-");
    let written = if path == "-" {
        std::io::stdout().write_all(text.as_bytes())
    } else {
        std::fs::write(path, text)
    };
    match written {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(unusable(format!("cannot write {path}: {error}")))
        }
        _ => Ok(()),
    }
}
