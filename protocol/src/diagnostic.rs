//! Messages about a place in the user's text.

use serde::{Deserialize, Serialize};

/// A range of bytes in the input text, `start` included and `end` excluded.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

/// How serious a [`Diagnostic`] is, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Something that was assumed or left out.
    Note,
    /// Likely a mistake, but the work goes on.
    Warning,
    /// The work cannot go on, or the MIR is not valid.
    Error,
}

/// Something the user should know about their input or flags.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// Absent when the cause is not in the text, such as an unknown CPU in the flags.
    pub span: Option<Span>,
    /// A phrase, with MIR between backticks.
    pub message: String,
    /// What to do about it: "did you mean `vreg_128`?"
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error with no place and no help.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message.into())
    }

    /// A warning with no place and no help.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message.into())
    }

    /// A note with no place and no help.
    pub fn note(message: impl Into<String>) -> Self {
        Self::new(Severity::Note, message.into())
    }

    /// Sets the place.
    #[must_use]
    pub fn at(self, span: impl Into<Option<Span>>) -> Self {
        Self { span: span.into(), ..self }
    }

    /// Sets the help.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Whether its severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    fn new(severity: Severity, message: String) -> Self {
        Self { severity, span: None, message, help: None }
    }
}
