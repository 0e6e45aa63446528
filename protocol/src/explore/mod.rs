//! Questions about one function's lanes, and the engine's answers. Like the other messages of the
//! page, they may change freely.

mod chart;
mod names;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::chart::*;
pub use self::names::abbreviate;
use crate::selection::{Pane, Selection};
use crate::{CellAddress, Focus, LaneOptions, TextRange};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Question {
    pub selection: Selection,
    pub options: LaneOptions,
    pub query: Query,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Query {
    /// A [`Chart`] of these rows.
    Table(Range<usize>),
    /// A [`Chart`] of what stands on these lines of the input, counted from 0.
    InputLines(Range<u32>),
    /// Likewise for the selected stage's text.
    OutputLines(Range<u32>),
    /// The [`Account`] of why a lane is live, or is not.
    Why(CellAddress),
    /// The [`Account`] of where two registers are live together.
    Interference(String, String),
    /// The [`Score`] for some rows of the table, given the cells that the learner ticked.
    Score(Range<usize>, Vec<CellAddress>),
    /// The [`Graph`] around a block, or from the entry.
    Graph(Option<String>),
    /// A [`ClassView`], with a bit for each selected part. Absent, the function's widest class.
    Class(Option<String>, u64),
    /// The [`Meaning`] of a word, given what precedes it on its line, and where that line is.
    Meaning { before: String, word: String, line: Option<(Pane, u32)> },
    /// [`Completion`]s of a word likewise.
    Completions { before: String, word: String },
}

impl Query {
    /// What the selected pair of registers asks, or else the selected cell.
    pub fn about(focus: &Focus) -> Option<Self> {
        match &focus.registers[..] {
            [one, other] => Some(Self::Interference(one.clone(), other.clone())),
            _ => focus.cell.clone().map(Self::Why),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Chart(Chart),
    Account(Account),
    Score(Score),
    Graph(Graph),
    Class(ClassView),
    Meaning(Meaning),
    Completions(Vec<Completion>),
}

/// An explanation in sentences, with the rows that it is about.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub headline: String,
    /// Whether what was asked is so: the lane is live after the row, or the registers interfere.
    pub holds: bool,
    pub steps: Vec<Step>,
    pub rows: Vec<Range<usize>>,
    /// The blocks on the way from the def to the read.
    pub path: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub sentence: String,
    pub quote: Option<Quote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Quote {
    pub slot: String,
    pub text: String,
    pub origin: Option<TextRange>,
}

/// The control-flow graph, or in a large function the part around one block.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub block_count: usize,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Node {
    /// `bb.2`
    pub name: String,
    pub origin: Option<TextRange>,
    /// The first few.
    pub instructions: Vec<String>,
    pub instruction_count: usize,
    /// How many of its edges lead to or from blocks that are left out.
    pub hidden_edges: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Edge {
    /// Positions in [`Graph::nodes`].
    pub from: usize,
    pub to: usize,
    pub live: Vec<LiveRegister>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LiveRegister {
    pub name: String,
    /// With its live lanes, unless all are: `%3.sub0,sub2..sub3`.
    pub text: String,
    /// Whether each part is live.
    pub parts: Vec<bool>,
}

/// A register class as a strip of parts. A set of parts is a `u64`, with a bit for each.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClassView {
    pub name: String,
    pub bits: u32,
    pub mask: String,
    pub member_count: usize,
    /// The member whose units are shown.
    pub example: Option<String>,
    /// The classes to choose from: the function's first.
    pub classes: Vec<String>,
    pub parts: Vec<ClassPart>,
    pub indexes: Vec<ClassIndex>,
    pub selected_mask: String,
    /// Positions in `indexes`, as LLVM chooses them now. Absent if no indexes name the selection.
    pub cover: Option<Vec<usize>>,
    /// As LLVM chose them when they could overlap.
    pub old_cover: Option<Vec<usize>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassPart {
    pub name: String,
    /// Absent for bits that LLVM gives no lane.
    pub mask: Option<String>,
    pub units: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassIndex {
    pub name: String,
    pub mask: String,
    pub bits: Option<u32>,
    pub parts: u64,
    /// Whether it names only a piece of some of those parts.
    pub is_partial: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Meaning {
    pub title: String,
    /// Of an opcode: what the instruction on that line does.
    pub formula: Option<String>,
    pub sentences: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub label: String,
    pub detail: String,
}
