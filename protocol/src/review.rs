//! What the checker and the verifier say of a pipeline, placed in the page's two panes.

use serde::{Deserialize, Serialize};

use crate::check::Verdict;
use crate::run::Replay;
use crate::selection::{Place, Selection};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    /// The input's, and then one for each pass that finished.
    pub stages: Vec<StageReview>,
    /// The worst verdict up to the selected stage. The input alone has none.
    pub headline: Option<Headline>,
    /// About the selected stage and the input, the gravest first.
    pub findings: Vec<Finding>,
    /// The blocks on the way to the selected function's finding at the selected stage, if it has one.
    pub path: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageReview {
    /// The worst of its functions'.
    pub verdict: Option<Verdict>,
    /// Whether LLVM's verifier would accept it.
    pub is_valid: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Headline {
    pub stage: usize,
    pub verdict: Verdict,
    pub function: String,
    /// How many more of the stage's functions have this verdict.
    pub other_functions: usize,
    pub message: String,
    pub links: Vec<Link>,
    /// In all of the stage's functions.
    pub compared_lanes: u32,
    pub replay: Option<Box<Replay>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    pub function: String,
    pub message: String,
    pub links: Vec<Link>,
    pub help: Option<String>,
    /// The most important first.
    pub marks: Vec<Mark>,
    pub replay: Option<Box<Replay>>,
}

/// From the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Kind {
    Wrong,
    /// LLVM's verifier would reject it.
    Invalid,
    Unknown,
    Lint,
    Hazard,
    Proved,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Wrong => "wrong",
            Self::Invalid => "invalid",
            Self::Unknown => "unknown",
            Self::Lint => "lint",
            Self::Hazard => "hazard",
            Self::Proved => "proved",
        }
    }
}

impl From<Verdict> for Kind {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Proved => Self::Proved,
            Verdict::Hazard => Self::Hazard,
            Verdict::Unknown => Self::Unknown,
            Verdict::Wrong => Self::Wrong,
        }
    }
}

/// An instruction that a finding is about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// The operand that holds the lane, or else the whole instruction.
    pub place: Place,
    pub label: String,
}

/// Words of a message that name a line, and where that line is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    /// As the message has them: "output line 16".
    pub words: String,
    pub place: Place,
    /// The stage and the function that must be on show for the line to be.
    pub selection: Selection,
}
