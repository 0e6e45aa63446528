//! The live intervals that came with a dump, beside those that its instructions give.

use serde::{Deserialize, Serialize};

use crate::Span;

/// One range of one register, in the dump's own slot numbers: `[16r,64r)[80B,96r)`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IntervalRow {
    /// With its `%`.
    pub register: String,
    /// The lane mask in hexadecimal. The main range has none.
    pub lanes: Option<String>,
    /// The register's line under `INTERVALS`, if it has one.
    pub span: Option<Span>,
    /// The segments that llc printed.
    pub pasted: String,
    /// The segments that the instructions give.
    pub recomputed: String,
    /// Where the two differ, as a sentence.
    pub difference: Option<String>,
}
