//! How lanes are shown, what is selected, and the place in a lesson.
//! These are part of a link: see [`crate::State`].

use serde::{Deserialize, Serialize};

use crate::defaults::is_default;

/// Which columns the table and the editors draw.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LaneOptions {
    /// Tracks each virtual register as a whole, as LLVM does without sub-register liveness.
    #[serde(skip_serializing_if = "is_default")]
    pub whole: bool,
    /// Keeps apart the lanes that behave alike.
    #[serde(skip_serializing_if = "is_default")]
    pub unfolded: bool,
    /// Draws no live ranges beside the editors' lines.
    #[serde(skip_serializing_if = "is_default")]
    pub plain_editors: bool,
    /// Names of registers and parts of class names. If there are any, only what matches one is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub filter: String,
    /// Registers that come first and are always shown.
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: Vec<String>,
    /// Conceals what is live, for the learner to fill in.
    #[serde(skip_serializing_if = "is_default")]
    pub quiz: bool,
}

/// What is selected in the table, the graph and the register view.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Focus {
    #[serde(skip_serializing_if = "is_default")]
    pub cell: Option<CellAddress>,
    /// With two, the page shows where they interfere.
    #[serde(skip_serializing_if = "is_default")]
    pub registers: Vec<String>,
    /// The block that the graph is drawn around: `bb.2`.
    #[serde(skip_serializing_if = "is_default")]
    pub block: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub class: Option<String>,
    /// A bit for each selected part of the class, lowest first.
    #[serde(skip_serializing_if = "is_default")]
    pub parts: u64,
}

/// One lane at one row, however the columns are folded.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CellAddress {
    pub register: String,
    /// Counted from the register's lowest.
    pub part: usize,
    /// Counted over block labels and instructions.
    pub row: usize,
}

/// A lesson, and how far the learner is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct LessonPlace {
    /// A lesson of the course, by its file name without the number and the extension.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// Any other lesson's file.
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    /// Counted from 0.
    #[serde(skip_serializing_if = "is_default")]
    pub step: usize,
    /// The choices that the learner made, or the one line that they typed.
    #[serde(skip_serializing_if = "is_default")]
    pub answer: Option<Vec<String>>,
    /// Whether the verdict is withheld, because the step asks for it.
    #[serde(skip_serializing_if = "is_default")]
    pub conceals_verdict: bool,
}
