//! A `-print-after-all` log: its steps and their verdicts. Its text stays in the checker's worker.

use std::collections::BTreeMap;
use std::fmt;

use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckOptions, Verdict};
use lanescope_protocol::log::{LogFunction, LogStep};
use lanescope_protocol::page::StepIndex;

use crate::action::FileId;
use crate::shared::Shared;

pub struct OpenLog {
    pub file: FileId,
    pub functions: Shared<Vec<LogFunction>>,
    /// For each function, the steps that changed it, each with its verdict once it has one.
    pub changes: Vec<Vec<(usize, Option<Verdict>)>>,
    pub total: Tally,
    pub by_function: Vec<Tally>,
    pub by_pass: BTreeMap<String, Tally>,
    /// What the verdicts assume.
    pub(crate) premises: (Settings, CheckOptions),
    /// The step whose dumps are in the panes, and the verdict that it had when they were fetched.
    pub(crate) in_panes: Option<(StepIndex, Option<Verdict>)>,
}

/// How many steps have each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub proved: usize,
    pub hazard: usize,
    pub unknown: usize,
    pub wrong: usize,
    pub unchecked: usize,
}

impl Tally {
    /// The gravest first.
    pub fn counts(&self) -> [(Verdict, usize); 4] {
        [
            (Verdict::Wrong, self.wrong),
            (Verdict::Unknown, self.unknown),
            (Verdict::Hazard, self.hazard),
            (Verdict::Proved, self.proved),
        ]
    }

    pub fn checked(&self) -> usize {
        self.proved + self.hazard + self.unknown + self.wrong
    }

    fn record(&mut self, verdict: Verdict) {
        self.unchecked -= 1;
        *match verdict {
            Verdict::Proved => &mut self.proved,
            Verdict::Hazard => &mut self.hazard,
            Verdict::Unknown => &mut self.unknown,
            Verdict::Wrong => &mut self.wrong,
        } += 1;
    }
}

/// "1 wrong, 43 unknown, 103 proved"
impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let counts = self.counts().into_iter().filter(|(_, count)| *count > 0);
        let mut parts: Vec<String> =
            counts.map(|(verdict, count)| format!("{count} {verdict}")).collect();
        parts.extend((self.unchecked > 0).then(|| format!("{} to check", self.unchecked)));
        match parts.is_empty() {
            true => out.write_str("no pass changed anything, so nothing was checked"),
            false => out.write_str(&parts.join(", ")),
        }
    }
}

impl OpenLog {
    pub(crate) fn new(
        file: FileId,
        functions: Shared<Vec<LogFunction>>,
        premises: (Settings, CheckOptions),
    ) -> Self {
        let mut by_pass = BTreeMap::<String, Tally>::new();
        let mut changes = Vec::new();
        for function in functions.iter() {
            let steps = function.steps.iter().enumerate().filter(|(_, step)| step.has_changed);
            for (_, step) in steps.clone() {
                by_pass.entry(step.pass.clone()).or_default().unchecked += 1;
            }
            changes.push(steps.map(|(step, _)| (step, None)).collect::<Vec<_>>());
        }
        let tally = |unchecked| Tally { unchecked, ..Tally::default() };
        let total = tally(changes.iter().map(Vec::len).sum());
        let by_function = changes.iter().map(|steps| tally(steps.len())).collect();
        Self { file, functions, changes, total, by_function, by_pass, premises, in_panes: None }
    }

    pub fn step(&self, at: StepIndex) -> Option<&LogStep> {
        self.functions.get(at.function)?.steps.get(at.step)
    }

    pub fn verdict(&self, at: StepIndex) -> Option<Verdict> {
        self.changes.get(at.function)?.iter().find(|(step, _)| *step == at.step)?.1
    }

    /// Of `function`, or else of any.
    pub fn first_wrong(&self, function: usize) -> Option<StepIndex> {
        self.first(function, |tally| tally.wrong, Some(Verdict::Wrong))
    }

    /// `function` comes first.
    pub(crate) fn next_to_check(&self, function: usize) -> Option<StepIndex> {
        self.first(function, |tally| tally.unchecked, None)
    }

    /// A function's first wrong step, or else its first change.
    pub(crate) fn start_of(&self, function: usize) -> StepIndex {
        let first = self.changes.get(function).and_then(|steps| steps.first());
        let first = StepIndex { function, step: first.map_or(0, |(step, _)| *step) };
        self.first_wrong(function).filter(|at| at.function == function).unwrap_or(first)
    }

    pub(crate) fn awaits_verdict(&self, at: StepIndex) -> bool {
        self.step(at).is_some_and(|step| step.has_changed) && self.verdict(at).is_none()
    }

    pub(crate) fn record(&mut self, at: StepIndex, verdict: Verdict) {
        let steps = self.changes.get_mut(at.function).into_iter().flatten();
        for (_, slot) in steps.filter(|change| **change == (at.step, None)) {
            *slot = Some(verdict);
            let pass = &self.functions[at.function].steps[at.step].pass;
            let tallies = [&mut self.total, &mut self.by_function[at.function]];
            tallies.into_iter().chain(self.by_pass.get_mut(pass)).for_each(|it| it.record(verdict));
        }
    }

    fn first(
        &self,
        preferred: usize,
        count: fn(&Tally) -> usize,
        verdict: Option<Verdict>,
    ) -> Option<StepIndex> {
        let has_any = |&function: &usize| self.by_function.get(function).map_or(0, count) > 0;
        let function = std::iter::once(preferred).chain(0..self.changes.len()).find(has_any)?;
        let &(step, _) = self.changes[function].iter().find(|(_, found)| *found == verdict)?;
        Some(StepIndex { function, step })
    }
}
