//! Questions about one function's lanes, and the engine's answers. Like the other messages of the
//! page, they may change freely.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::lanes::PressureSet;
use crate::page::Selection;
use crate::{CellAddress, LaneOptions, TextRange};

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
    /// The [`Meaning`] of a word, given what precedes it on its line.
    Meaning { before: String, word: String },
    /// [`Completion`]s of a word likewise.
    Completions { before: String, word: String },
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

/// Some rows of a function, with columns that are filtered, pinned and folded as the user asked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Chart {
    /// How many rows the whole function has.
    pub row_count: usize,
    pub first_row: usize,
    pub registers: Vec<ChartRegister>,
    pub rows: Vec<ChartRow>,
    /// Only for the table.
    pub pressure: Vec<ChartPressure>,
}

impl Chart {
    /// In the order in which cells count them.
    pub fn columns(&self) -> impl Iterator<Item = (&ChartRegister, &ChartColumn)> {
        self.registers.iter().flat_map(|it| it.columns.iter().map(move |column| (it, column)))
    }

    pub fn column_of(&self, cell: &CellAddress) -> Option<usize> {
        let register = self.registers.iter().position(|it| it.name == cell.register)?;
        let earlier: usize = self.registers[..register].iter().map(|it| it.columns.len()).sum();
        let columns = &self.registers[register].columns;
        Some(earlier + columns.iter().rposition(|column| column.parts.start <= cell.part)?)
    }

    pub fn cell(&self, column: usize, row: usize) -> Option<CellAddress> {
        self.columns().nth(column).map(|(register, column)| register.cell(column, row))
    }
}

/// How a learner's ticks compare with the table. Cells are rows and columns, in reading order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score {
    pub rows: Range<usize>,
    /// How many live cells are ticked.
    pub found: usize,
    /// Live, and not ticked.
    pub missed: Vec<(usize, usize)>,
    /// Ticked, and not live.
    pub extra: Vec<(usize, usize)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartPressure {
    /// With the peak in the mode on show.
    pub set: PressureSet,
    pub peak_by_lane: u32,
    pub peak_by_register: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartRegister {
    pub name: String,
    pub class: Option<String>,
    pub columns: Vec<ChartColumn>,
    /// The lines of its interval as LLVM prints it. Only for the table.
    pub notation: Vec<Notation>,
}

impl ChartRegister {
    /// `%3.sub1`
    pub fn name_of(&self, column: &ChartColumn) -> String {
        match &self.columns[..] {
            [only] if only.name.is_empty() || only.parts.len() > 1 => self.name.clone(),
            _ => format!("{}.{}", self.name, column.name),
        }
    }

    pub fn cell(&self, column: &ChartColumn, row: usize) -> CellAddress {
        CellAddress { register: self.name.clone(), part: column.parts.start, row }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Notation {
    pub text: String,
    /// For a subrange, what its mask names: `%3.sub1`.
    pub lanes: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartColumn {
    /// `sub1`, `sub2..sub7` for folded lanes, or empty for a whole register.
    pub name: String,
    /// The register's parts that it stands for.
    pub parts: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartRow {
    pub is_block_label: bool,
    pub slot: String,
    pub text: String,
    pub origin: Option<TextRange>,
    /// Its line in the editor that was asked about; for the table, in the stage's own text.
    pub line: Option<u32>,
    /// The cells that are not empty, in column order.
    pub cells: Vec<ChartCell>,
    pub pressure: Vec<u32>,
    /// Only for the table's block labels.
    pub boundary: Option<Boundary>,
}

/// What is live into a block and out of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boundary {
    pub live_in: Vec<String>,
    pub live_out: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartCell {
    /// Counted across the columns of all registers.
    pub column: usize,
    /// The numbers of the values that are live into the row and out of it.
    pub before: Option<u32>,
    pub after: Option<u32>,
    pub mark: Mark,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    Live,
    Def,
    DeadDef,
    ReadAndDef,
    Read,
    LastRead,
    /// A PHI reads at the end of a predecessor, so the lane need not be live at the PHI itself.
    ReadOnEdge,
    ReadUndefined,
    /// An `undef` def of other lanes leaves this one without a value.
    LeftUndefined,
    /// Values meet at the start of a block.
    Merge,
}

impl Mark {
    /// In a legend's order.
    pub const ALL: [Self; 10] = [
        Self::Def,
        Self::Live,
        Self::Read,
        Self::LastRead,
        Self::ReadAndDef,
        Self::DeadDef,
        Self::Merge,
        Self::ReadOnEdge,
        Self::LeftUndefined,
        Self::ReadUndefined,
    ];

    pub fn words(self) -> &'static str {
        match self {
            Self::Live => "live",
            Self::Def => "defined",
            Self::DeadDef => "defined, never read",
            Self::ReadAndDef => "read and redefined",
            Self::Read => "read",
            Self::LastRead => "last read",
            Self::ReadOnEdge => "read on an incoming edge",
            Self::ReadUndefined => "read, not live",
            Self::LeftUndefined => "left undefined",
            Self::Merge => "values meet",
        }
    }

    /// A cell for a legend.
    pub fn sample(self) -> ChartCell {
        let (before, after) = match self {
            Self::Def => (None, Some(0)),
            Self::Live | Self::Read => (Some(0), Some(0)),
            Self::LastRead => (Some(0), None),
            Self::ReadAndDef => (Some(0), Some(1)),
            Self::Merge => (Some(1), Some(1)),
            _ => (None, None),
        };
        ChartCell { column: 0, before, after, mark: self }
    }
}

impl ChartCell {
    /// The number of the value that begins here, which tells values apart without their colours.
    pub fn new_value(self) -> Option<u32> {
        self.after.filter(|_| matches!(self.mark, Mark::Def | Mark::ReadAndDef | Mark::Merge))
    }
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
    pub sentences: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    pub label: String,
    pub detail: String,
}

/// Shortens the names of long tuples for display: `sub1_sub2_sub3_sub4` becomes `sub1_…_sub4`.
pub fn abbreviate(text: &str) -> String {
    let is_in_name = |character: char| character.is_ascii_alphanumeric() || character == '_';
    fn stem(part: &str) -> Option<&str> {
        Some(part.trim_end_matches(|character: char| character.is_ascii_digit()))
            .filter(|stem| stem.len() < part.len())
    }
    let mut short = String::new();
    for piece in text.split_inclusive(|character| !is_in_name(character)) {
        let name = piece.trim_end_matches(|character| !is_in_name(character));
        let parts: Vec<&str> = name.split('_').collect();
        // A member of the tuple may have several parts, as `sub1_lo16` has.
        let members: Vec<usize> =
            (0..parts.len()).filter(|&at| stem(parts[at]) == stem(parts[0])).collect();
        match members[..] {
            [_, second, _, .., last] if parts.iter().all(|part| stem(part).is_some()) => {
                short += &[&parts[..second], &["…"], &parts[last..]].concat().join("_");
                short += &piece[name.len()..];
            }
            _ => short += piece,
        }
    }
    short
}

#[cfg(test)]
mod tests {
    use super::abbreviate;

    #[test]
    fn only_long_runs_are_abbreviated() {
        assert_eq!(
            abbreviate("$s0_s1_s2_s3 = COPY %0.sub1_sub2_sub3_sub4_sub5, é"),
            "$s0_…_s3 = COPY %0.sub1_…_sub5, é"
        );
        assert_eq!(abbreviate("s1_lo16_s1_hi16_s2_lo16_s2_hi16"), "s1_lo16_…_s2_hi16");
        let kept = "V_CVT_F32_F16_e32 %0.sub0_sub1_sub2";
        assert_eq!(abbreviate(kept), kept);
    }
}
