//! What requests and answers point at: a stage and a function, or a range in one of the panes.

use serde::{Deserialize, Serialize};

use crate::TextRange;

/// As [`crate::State`] has them. One that does not exist gives the last stage or the first function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub stage: Option<usize>,
    pub function: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Input,
    Output,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub pane: Pane,
    pub range: TextRange,
}
