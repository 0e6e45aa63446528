//! The steps of a `-print-after-all` log.

use std::fmt;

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

/// What came of a log's steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogSummary {
    /// Of all steps.
    pub total: StepCounts,
    /// By name, in the log's order.
    pub functions: Vec<(String, StepCounts)>,
    /// By [`LogStep::pass`], in the order in which they first ran.
    pub passes: Vec<(String, StepCounts)>,
}

/// Each step is counted once. It prints as `3 proved, 1 unknown, 40 with no change`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StepCounts {
    /// Steps with that verdict that changed something.
    pub proved: usize,
    /// Steps with that verdict.
    pub hazard: usize,
    /// Steps with that verdict whose dumps could be read.
    pub unknown: usize,
    /// Steps with that verdict.
    pub wrong: usize,
    /// Steps with a dump that cannot be read. Their verdict is `unknown`.
    pub unread: usize,
    /// Steps that changed nothing. Their verdict is `proved`.
    pub unchanged: usize,
}

impl StepCounts {
    /// How many steps the checker has seen.
    pub fn checked(&self) -> usize {
        self.proved + self.hazard + self.unknown + self.wrong
    }
}

impl fmt::Display for StepCounts {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts = [
            (self.proved, "proved"),
            (self.hazard, "hazard"),
            (self.unknown, "unknown"),
            (self.wrong, "wrong"),
            (self.unread, "not read"),
        ];
        for (count, label) in counts.into_iter().filter(|&(count, _)| count > 0) {
            write!(out, "{count} {label}, ")?;
        }
        write!(out, "{} with no change", self.unchanged)
    }
}
