//! Rows of a function, with a cell for each lane that is live or named in them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{CellAddress, TextRange};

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

    /// Counted over the whole function.
    pub fn row(&self, row: usize) -> Option<&ChartRow> {
        self.rows.get(row.checked_sub(self.first_row)?)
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

/// A kind of register that the function competes for, such as `GR64`, and the most that it needs at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartPressure {
    pub name: String,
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
    /// For each kind of register, how much is live after the row.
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
