//! What the checker says of a function before and after a pass.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Span;
use crate::exec::ExecOptions;

/// Whether a function still computes what it did, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// For every input, everything observable is the same.
    Proved,
    /// The same, but only through a fact that the MIR no longer states.
    Hazard,
    /// Neither a proof nor a difference was found.
    Unknown,
    /// There is a run on which they differ, and the interpreter has replayed it.
    Wrong,
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Proved => "proved",
            Self::Hazard => "hazard",
            Self::Unknown => "unknown",
            Self::Wrong => "wrong",
        })
    }
}

/// What the checker is to assume.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CheckOptions {
    /// Each `IMPLICIT_DEF` gives a value that must be kept, and not undefined lanes.
    pub implicit_def_is_value: bool,
    /// How many times the usual work a check may take, up to 1,000. Zero counts as one.
    pub effort: u32,
}

/// The verdict on one function, and the reasons for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    /// Its name.
    pub function: String,
    /// What was shown.
    pub verdict: Verdict,
    /// Whole sentences, with MIR between backticks.
    pub message: String,
    /// The blocks of *after* on the way to the difference, such as `bb.0`.
    pub path: Vec<String>,
    /// How many lanes, of up to 32 bits each, the observable instructions read that may be
    /// defined. A proof over none says nothing.
    pub compared_lanes: u32,
    /// The instructions that the message is about, the most important first.
    pub marks: Vec<Mark>,
    /// If the verdict is `unknown`: every place that is open.
    #[serde(default)]
    pub open: Vec<OpenPlace>,
    /// If the verdict is `wrong`: the run that shows it.
    #[serde(default)]
    pub witness: Option<Witness>,
}

/// A place that is neither proved nor shown to differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpenPlace {
    /// The function that it is in.
    pub side: Side,
    /// Its line in that side's text, counted from 1.
    pub line: Option<u32>,
    /// What is missing there, in a sentence.
    pub message: String,
}

/// A run on which the two functions differ.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Witness {
    /// The flags with which `lanescope exec` replays it on either side.
    pub arguments: Vec<String>,
    /// The same for the library.
    pub options: ExecOptions,
    /// For *before* and *after*, the number in the run of the instruction that reads the lane,
    /// counted from 1.
    pub steps: [u64; 2],
    /// The thread in which it does, on a target that has threads.
    pub thread: u32,
}

/// One of the two functions that are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The pass's input.
    Before,
    /// The pass's output.
    After,
}

/// The part that an instruction plays in a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// It reads the lane, or it has no counterpart.
    Reader,
    /// It made the value: the one expected on the side *before*, the one found on the side *after*.
    Source,
    /// It moved the value found into the lane, or left the lane undefined.
    Writer,
    /// The difference becomes observable here.
    Observer,
}

/// An instruction that a finding is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The function that it is in.
    pub side: Side,
    /// Why it is marked.
    pub role: Role,
    /// The instruction in its side's text. A pass's output is printed with the input's numbers.
    pub span: Option<Span>,
    /// The line of `span`, counted from 1.
    pub line: Option<u32>,
    /// The instruction in the input that it was read from or made for.
    pub origin: Option<Span>,
    /// A few words to show beside the instruction.
    pub label: String,
    /// The lane in question, if the finding is about one.
    pub lane: Option<MarkedLane>,
}

/// A part of a register.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MarkedLane {
    /// The whole register: `%4`, `$vgpr0_vgpr1`.
    pub register: String,
    /// The part's lane mask in hexadecimal, as the lane table numbers lanes.
    pub mask: String,
    /// The part in words: "`%4.sub1`", "bits 32..63 of `$rax`".
    pub name: String,
}
