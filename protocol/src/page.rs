//! What the page asks of the engine, and what it gets back.
//!
//! The page sends an [`Update`], then queries the result by stage, function and row range. Both
//! sides always come from one release, so these messages, unlike links, may change freely.

use std::mem::discriminant;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::explore::{Answer, Question};
use crate::lanes::LaneTable;
use crate::{Settings, Severity, TextRange};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Catalog,
    Update(Box<Update>),
    Stage(Selection),
    Lanes(Selection, Range<usize>),
    Explore(Box<Question>),
}

impl Request {
    /// Whether the answer to `earlier` is of no use once this one has been made.
    pub fn replaces(&self, earlier: &Self) -> bool {
        match (self, earlier) {
            (Self::Explore(new), Self::Explore(old)) => {
                discriminant(&new.query) == discriminant(&old.query)
            }
            _ => discriminant(self) == discriminant(earlier),
        }
    }
}

/// Queries are answered from the last input that could be read, and with `None` before any could.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Response {
    Catalog(Catalog),
    Update(Box<Summary>),
    Stage(Option<StageView>),
    Lanes(Option<LaneTable>),
    Explore(Option<Box<Answer>>),
}

/// What the user can choose from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Catalog {
    pub targets: Vec<TargetEntry>,
    pub passes: Vec<PassEntry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetEntry {
    pub label: String,
    pub triple: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PassEntry {
    pub name: String,
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Update {
    pub input: String,
    pub settings: Settings,
    /// The previous [`Summary::declared`]. If the input now declares something else, as it does
    /// after a test is pasted, the settings follow it. With `None` they stay as they are.
    pub previously_declared: Option<Settings>,
}

/// The outcome of an [`Update`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// What the input's own triple and RUN line ask for.
    pub declared: Settings,
    /// The settings that were used instead of the update's, if they followed the input.
    pub adopted: Option<Settings>,
    pub target: Option<TargetInUse>,
    pub problems: Vec<Problem>,
    /// Absent if the input could not be read.
    pub outline: Option<Outline>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetInUse {
    /// The triple of the catalog's entry for this target.
    pub triple: String,
    pub cpus: Vec<String>,
}

/// A diagnostic, placed for the editor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Problem {
    pub severity: Severity,
    pub range: Option<TextRange>,
    pub message: String,
    pub help: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub functions: Vec<String>,
    /// One for each pass that was started, in order.
    pub passes: Vec<PassOutcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PassOutcome {
    Changed,
    Unchanged,
    Failed,
}

/// As [`crate::State`] has them. One that does not exist gives the last stage or the first function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub stage: Option<usize>,
    pub function: Option<String>,
}

/// The MIR at one stage of the pipeline.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StageView {
    pub stage: usize,
    pub text: String,
    /// The text of the stage before, which the diff starts from.
    pub previous_text: Option<String>,
    /// What the stage's pass said about the selected function.
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remark {
    /// Where in the input the instruction came from.
    pub range: Option<TextRange>,
    pub message: String,
}
