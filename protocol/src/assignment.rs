//! The register assignment: a row for each block label and instruction of the allocator's output,
//! and a column for each physical register and spill slot that it used.

use serde::{Deserialize, Serialize};

use crate::TextRange;

/// A run of a function's rows, with columns for the places that are occupied in them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AssignmentTable {
    /// How many rows the whole function has.
    pub row_count: usize,
    pub first_row: usize,
    pub rows: Vec<Row>,
    /// Registers in the target's order, then spill slots.
    pub places: Vec<Place>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    pub is_block_label: bool,
    /// With virtual registers, as before the rewriter.
    pub text: String,
    /// Where in the input the instruction came from.
    pub origin: Option<TextRange>,
}

/// One column. A tuple is divided into its words, so that no two columns overlap.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// As MIR spells it: `$vgpr3`, `%stack.0`.
    pub name: String,
    pub is_stack_slot: bool,
    /// By their first row. One may start on the row where another ends.
    pub stays: Vec<Stay>,
}

/// Some lanes of a virtual register, in one place.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stay {
    /// `%7`
    pub register: String,
    /// The register of the input that it is, or is a piece of.
    pub original: String,
    /// The index that names the lanes, such as `sub1`. Empty for the whole register.
    pub lanes: String,
    /// The row of the def, or the label of a block that they are live into. Rows count from the
    /// function's first, and a stay may reach beyond the table's.
    pub first_row: usize,
    /// The row of the last read, or the last of a block that they are live out of.
    pub last_row: usize,
}
