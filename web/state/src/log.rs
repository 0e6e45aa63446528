//! The steps of a `-print-after-all` log or of a run of llc, and their verdicts.

use lanescope_protocol::Settings;
use lanescope_protocol::check::{CheckOptions, Verdict};
use lanescope_protocol::log::{LogFunction, LogStep, LogSummary, StepCounts};
use lanescope_protocol::page::StepIndex;

use crate::shared::Shared;
use crate::work::Origin;

pub struct OpenLog {
    pub origin: Origin,
    pub functions: Shared<Vec<LogFunction>>,
    /// For each function, the steps that changed it, each with its verdict once it has one.
    pub changes: Vec<Vec<(usize, Option<Verdict>)>>,
    pub summary: LogSummary,
    /// What the verdicts assume.
    pub(crate) premises: (Settings, CheckOptions),
    /// The step whose dumps are in the panes, and the verdict that it had when they were fetched.
    pub(crate) in_panes: Option<(StepIndex, Option<Verdict>)>,
}

/// Picks steps, as `--pass` and `--verdict` do in the command.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StepFilter {
    pub pass: Option<String>,
    pub verdict: Option<Verdict>,
}

impl OpenLog {
    pub(crate) fn new(
        origin: Origin,
        functions: Shared<Vec<LogFunction>>,
        premises: (Settings, CheckOptions),
    ) -> Self {
        let changes_of = |function: &LogFunction| {
            let steps = function.steps.iter().enumerate();
            steps.filter(|(_, step)| step.has_changed).map(|(step, _)| (step, None)).collect()
        };
        let changes = functions.iter().map(changes_of).collect();
        let summary = LogSummary::waiting_for(&functions, |_, _| true);
        Self { origin, functions, changes, summary, premises, in_panes: None }
    }

    /// Among those that changed something, in the log's order.
    pub fn steps_under(
        &self,
        filter: &StepFilter,
    ) -> impl Iterator<Item = (StepIndex, Option<Verdict>)> {
        let all = self.changes.iter().enumerate().flat_map(|(function, steps)| {
            steps.iter().map(move |&(step, verdict)| (StepIndex { function, step }, verdict))
        });
        all.filter(|&(at, verdict)| {
            let pass = self.step(at).map(|step| &step.pass);
            (filter.verdict.is_none() || filter.verdict == verdict)
                && (filter.pass.is_none() || filter.pass.as_ref() == pass)
        })
    }

    pub fn step(&self, at: StepIndex) -> Option<&LogStep> {
        self.functions.get(at.function)?.steps.get(at.step)
    }

    pub fn verdict(&self, at: StepIndex) -> Option<Verdict> {
        self.changes.get(at.function)?.iter().find(|(step, _)| *step == at.step)?.1
    }

    /// Of `function`, or else of any.
    pub fn first_wrong(&self, function: usize) -> Option<StepIndex> {
        self.first(function, |counts| counts.wrong, Some(Verdict::Wrong))
    }

    /// `function` comes first.
    pub(crate) fn next_to_check(&self, function: usize) -> Option<StepIndex> {
        self.first(function, |counts| counts.waiting, None)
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
            self.summary.record(at.function, pass, Some(verdict));
        }
    }

    fn first(
        &self,
        preferred: usize,
        count: fn(&StepCounts) -> usize,
        verdict: Option<Verdict>,
    ) -> Option<StepIndex> {
        let has_any = |&function: &usize| {
            self.summary.functions.get(function).is_some_and(|(_, it)| count(it) > 0)
        };
        let function = std::iter::once(preferred).chain(0..self.changes.len()).find(has_any)?;
        let &(step, _) = self.changes[function].iter().find(|(_, found)| *found == verdict)?;
        Some(StepIndex { function, step })
    }
}
