//! How far a reduction has come.

use serde::{Deserialize, Serialize};

/// The state of a reduction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    /// What is being kept, as a phrase: "`wrong` after `register-coalescer`".
    pub finding: String,
    /// How many candidates have been judged.
    pub tried: usize,
    /// In the smallest function so far that has the finding.
    pub instructions: usize,
    /// In all the functions of the input.
    pub original_instructions: usize,
    /// No edit that the reducer knows keeps the finding.
    pub is_done: bool,
}
