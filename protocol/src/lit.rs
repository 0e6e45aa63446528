//! A lit test's RUN lines, and what came of them.

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, Settings, Span};

/// One RUN line, with its continuation lines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunLine {
    /// What follows `RUN:`.
    pub command: String,
    /// Its place in the test.
    pub span: Span,
    /// What its llc flags say, with only the passes that Lanescope has.
    pub settings: Settings,
    /// The passes that are left out.
    pub missing_passes: Vec<String>,
    /// Why the line cannot be run here, if it cannot: "it runs llc through to assembly".
    pub obstacle: Option<String>,
}

/// What came of one RUN line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunResult {
    /// One for each CHECK line with the RUN line's prefixes.
    pub checks: Vec<CheckResult>,
    /// Errors that fail the run outside any CHECK line: a pass's own, or the verifier's.
    pub errors: Vec<Diagnostic>,
    /// Lines that look like misspelled CHECK lines. They do not fail the run.
    #[serde(default)]
    pub warnings: Vec<Diagnostic>,
    /// What the CHECK lines were matched against.
    pub output: String,
}

impl RunResult {
    /// Whether there was no error, and every CHECK line passed.
    pub fn has_passed(&self) -> bool {
        self.errors.is_empty()
            && self.checks.iter().all(|check| check.outcome == CheckOutcome::Passed)
    }
}

/// What came of one CHECK line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    /// The directive in the test. `-implicit-check-not` has none.
    pub span: Option<Span>,
    /// Whether it passed.
    pub outcome: CheckOutcome,
    /// The line of the output, counted from 1, where it matched or where the search began.
    pub output_line: Option<u32>,
}

/// Whether a CHECK line holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CheckOutcome {
    /// It holds.
    Passed,
    /// With the reason.
    Failed(String),
    /// An earlier directive under the same label failed.
    NotReached,
}

/// Whether a text is LLVM IR by itself, and not a `.mir` file or a log that holds some.
pub fn is_ir(text: &str) -> bool {
    let has = |start| text.lines().any(|line| line.starts_with(start));
    has("define ") && !has("---") && !text.contains("# Machine code for")
}
