//! The liveness table: a row for each block label and instruction, and a column for each lane.

use serde::{Deserialize, Serialize};

use crate::TextRange;

/// A run of a function's rows, with columns for the registers that appear or are live in them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LaneTable {
    /// How many rows the whole function has.
    pub row_count: usize,
    pub first_row: usize,
    pub registers: Vec<Register>,
    pub pressure_sets: Vec<PressureSet>,
    pub rows: Vec<Row>,
}

/// A kind of register that the function competes for, such as `GR64` or `VGPR_32`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PressureSet {
    pub name: String,
    /// What the target has, in LLVM's measure.
    pub limit: u32,
    /// The most that the function needs at once.
    pub peak: u32,
}

/// A group of adjacent columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Register {
    /// As MIR spells it: `%3`, `$vgpr0`.
    pub name: String,
    pub class: Option<String>,
    /// A name for each column. A register that cannot be divided has one, which is empty.
    pub lanes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub is_block_label: bool,
    /// The slot index, in LLVM's notation: `16B`.
    pub slot: String,
    pub text: String,
    /// Where in the input the instruction came from.
    pub origin: Option<TextRange>,
    /// The cells that are not empty, in column order.
    pub cells: Vec<Cell>,
    /// For each of [`LaneTable::pressure_sets`], how much is live after the row.
    pub pressure: Vec<u32>,
}

/// One lane at one row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// Counted across the lanes of all of [`LaneTable::registers`].
    pub column: usize,
    /// The number of the value that is live into the row.
    pub before: Option<u32>,
    /// The number of the value that is live out of the row.
    pub after: Option<u32>,
    pub read: bool,
    pub written: bool,
}
