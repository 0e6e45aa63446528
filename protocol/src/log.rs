//! The steps of a `-print-after-all` log.

use serde::{Deserialize, Serialize};

/// A function with several dumps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogFunction {
    /// As its dumps give it.
    pub name: String,
    /// In the log's order.
    pub steps: Vec<LogStep>,
}

/// From one dump of a function to the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogStep {
    /// As `-run-pass` spells it, where the log says that; otherwise the same as `title`.
    pub pass: String,
    /// "Register Coalescer"
    pub title: String,
    /// Whether the dumps differ in more than their slot indexes.
    pub has_changed: bool,
}
