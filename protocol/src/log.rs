//! The steps of a `-print-after-all` log.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::check::Verdict;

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
    /// Steps that changed something, and are yet to be checked.
    #[serde(default, skip_serializing_if = "crate::defaults::is_default")]
    #[doc(hidden)]
    pub waiting: usize,
}

impl LogSummary {
    /// Before any check, of the steps that `is_wanted` picks by their function and position.
    #[doc(hidden)]
    pub fn waiting_for(
        functions: &[LogFunction],
        is_wanted: impl Fn(usize, usize) -> bool,
    ) -> Self {
        let mut summary = Self::default();
        for (function, LogFunction { name, steps }) in functions.iter().enumerate() {
            summary.functions.push((name.clone(), StepCounts::default()));
            for (_, step) in steps.iter().enumerate().filter(|it| is_wanted(function, it.0)) {
                for counts in summary.counts_of(function, &step.pass) {
                    *if step.has_changed { &mut counts.waiting } else { &mut counts.unchanged } +=
                        1;
                }
            }
        }
        summary
    }

    /// Counts a step that was waiting. One that could not be read has no verdict.
    #[doc(hidden)]
    pub fn record(&mut self, function: usize, pass: &str, verdict: Option<Verdict>) {
        for counts in self.counts_of(function, pass) {
            counts.waiting -= 1;
            *match verdict {
                Some(Verdict::Proved) => &mut counts.proved,
                Some(Verdict::Hazard) => &mut counts.hazard,
                Some(Verdict::Unknown) => &mut counts.unknown,
                Some(Verdict::Wrong) => &mut counts.wrong,
                None => &mut counts.unread,
            } += 1;
        }
    }

    fn counts_of(&mut self, function: usize, pass: &str) -> [&mut StepCounts; 3] {
        let pass = self.passes.iter().position(|(name, _)| name == pass).unwrap_or_else(|| {
            self.passes.push((pass.into(), StepCounts::default()));
            self.passes.len() - 1
        });
        [&mut self.total, &mut self.functions[function].1, &mut self.passes[pass].1]
    }
}

impl StepCounts {
    /// How many steps the checker has seen.
    pub fn checked(&self) -> usize {
        self.proved + self.hazard + self.unknown + self.wrong
    }

    /// How many steps changed something.
    #[doc(hidden)]
    pub fn changes(&self) -> usize {
        self.checked() + self.unread + self.waiting
    }

    /// Whether there are changes, and each is proved.
    #[doc(hidden)]
    pub fn is_proved_throughout(&self) -> bool {
        self.proved > 0 && self.proved == self.changes()
    }

    /// The gravest first.
    #[doc(hidden)]
    pub fn by_verdict(&self) -> [(Verdict, usize); 4] {
        [
            (Verdict::Wrong, self.wrong),
            (Verdict::Unknown, self.unknown + self.unread),
            (Verdict::Hazard, self.hazard),
            (Verdict::Proved, self.proved),
        ]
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
