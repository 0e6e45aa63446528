//! What the page asks of `lanescope serve`, and what it gets back, as JSON.
//!
//! The server only runs llc. The page's own checker judges the steps.

use serde::{Deserialize, Serialize};

use crate::log::LogFunction;
use crate::page::{PassEntry, StepIndex};
use crate::reduce::Progress;

/// Where the page posts a [`Letter`].
pub const PATH: &str = "/llc";

/// How the address that the server prints hands the token to the page.
pub const TOKEN_QUERY: &str = "?token=";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    /// Tells the tabs that share a server apart.
    pub tab: u32,
    /// A run, a reduction or a stop ends the tab's work that has a lower one.
    pub serial: u32,
    pub ask: Ask,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ask {
    /// Starts no program.
    Status,
    Passes {
        llc: usize,
        triple: String,
    },
    Run(Job),
    Reduce(Job),
    Stop,
}

/// A refusal is not one of these, but an HTTP error with a sentence.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reply {
    Status(Status),
    Passes(Vec<PassEntry>),
    Ran(Box<Compilation>),
    /// With the smallest MIR, whose RUN line has the flags.
    Reduced(Progress, String),
    Stopped,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Status {
    pub names: Vec<String>,
    /// Changes when an llc is rebuilt.
    pub build: String,
    /// Of the tab's reduction.
    pub progress: Option<Progress>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// LLVM IR or MIR.
    pub source: String,
    /// As on a command line. They win over the RUN line's.
    pub flags: String,
    /// By its position in [`Status::names`].
    pub llc: usize,
    pub rival: Option<Rival>,
}

/// What runs the same passes on the same source, for comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rival {
    Llc(usize),
    Lanescope,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Compilation {
    /// With all the flags that llc got.
    pub command: String,
    /// What `-enable-subreg-liveness` said, which llc's output does not repeat.
    pub tracks_lanes: Option<bool>,
    /// What `-target-abi` said.
    pub abi: Option<String>,
    /// Where a rival's result differs, its step follows llc's.
    pub functions: Vec<LogFunction>,
    /// For each step of each function.
    pub sides: Vec<Vec<Sides>>,
    /// The step to show first.
    pub start: StepIndex,
    /// If there is no step: the MIR as llc last showed it.
    pub last_text: Option<String>,
    /// Why llc ended early.
    pub failure: Option<Failure>,
    /// What llc said of a CPU or a feature that it does not know.
    pub warning: Option<String>,
    /// A sentence on how the rival's results differ.
    pub comparison: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sides {
    pub before: String,
    pub after: String,
    /// The other party's name, and what it has in the place of `after`.
    pub rival: Option<(String, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    /// Whether llc is at fault, and not what it was given.
    pub is_finding: bool,
    /// In the source, counted from 0.
    pub line: Option<u32>,
}
