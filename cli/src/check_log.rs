//! `lanescope check LOG`

use indicatif::ProgressBar;
use lanescope_core::{LlcFlags, Log, declared_settings};
use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};
use lanescope_protocol::log::{LogStep, LogSummary, StepCounts};
use rayon::prelude::*;

use crate::deny::{Denied, is_failure};
use crate::input::{self, unusable};
use crate::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Filter {
    /// Of a log, checks only the steps of these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    pass: Vec<String>,
    /// Of a log, checks only this step
    #[arg(long, value_name = "[FUNCTION:]NUMBER")]
    step: Vec<String>,
    /// Of a log, lists only the steps with these verdicts
    #[arg(long, value_name = "VERDICTS", value_delimiter = ',', value_parser = ["proved", "hazard", "unknown", "wrong"])]
    verdict: Vec<String>,
}

/// A function's position in the log, and a step's in the function.
type Position = (usize, usize);

impl Filter {
    pub fn is_empty(&self) -> bool {
        self.pass.is_empty() && self.step.is_empty() && self.verdict.is_empty()
    }

    /// In the log's order.
    fn steps(&self, log: &Log) -> Outcome<Vec<Position>> {
        let mut all = log.functions().iter().flat_map(|it| &it.steps);
        if let Some(pass) = self.pass.iter().find(|&pass| all.clone().all(|it| it.pass != *pass)) {
            return Err(unusable(format!(
                "the log has no dump after a pass `{pass}`; `-print-changed` gives none if a pass changes nothing"
            )));
        }
        let named =
            self.step.iter().map(|step| find_step(log, step)).collect::<Outcome<Vec<_>>>()?;
        let functions = log.functions().iter().enumerate();
        let positions =
            functions.flat_map(|(at, it)| (0..it.steps.len()).map(move |step| (at, step)));
        let is_wanted = |position: &Position| {
            all.next().is_some_and(|step| self.pass.is_empty() || self.pass.contains(&step.pass))
                && (named.is_empty() || named.contains(position))
        };
        Ok(positions.filter(is_wanted).collect())
    }

    /// `hazard`s are many and alike, so text only counts them unless they are asked for.
    fn lists(&self, verdict: Verdict, is_quiet: bool) -> bool {
        match self.verdict.is_empty() {
            true => !(is_quiet && verdict == Verdict::Hazard),
            false => self.verdict.contains(&verdict.to_string()),
        }
    }
}

pub fn execute(
    log: &Log,
    filter: &Filter,
    is_json: bool,
    denied: &[Denied],
    options: CheckOptions,
    flags: &LlcFlags,
) -> Outcome {
    let positions = filter.steps(log)?;
    if flags.settings.triple.is_none() && flags.settings.march.is_none() && !is_json {
        let first = log
            .sides(0, 0)
            .filter(|[before, _]| !before.contains("target triple"))
            .and_then(|[before, _]| declared_settings(&before).triple);
        first.inspect(|it| {
            eprintln!("note: the target is taken to be `{it}`; `-mtriple=` names another")
        });
    }
    let progress = ProgressBar::new(positions.len() as u64);
    let check = |&(function, step): &Position| {
        log.check(function, step, &flags.settings, options).inspect(|_| progress.inc(1))
    };
    let comparisons: Result<Vec<_>, _> = positions.par_iter().with_max_len(1).map(check).collect();
    progress.finish_and_clear();

    let is_quiet = !is_json && !denied.contains(&Denied::Hazard);
    let (mut text, mut culprits, mut has_failed) = (String::new(), Vec::new(), false);
    for (&(function, position), comparison) in positions.iter().zip(comparisons.map_err(unusable)?)
    {
        let (logged, Some(comparison)) = (&log.functions()[function], comparison) else { continue };
        let (step, number) = (&logged.steps[position], position + 1);
        if filter.lists(comparison.verdict, is_quiet) && (is_json || step.has_changed) {
            text += &if is_json { json_line } else { text_line }(number, step, &comparison);
        }
        has_failed |= step.has_changed && is_failure(&comparison, denied);
        if comparison.verdict == Verdict::Wrong {
            let line =
                format!("{}: the first wrong pass is step {number}, {}\n", logged.name, step.pass);
            culprits.push((function, line));
        }
    }
    let is_wanted = |function, step| positions.binary_search(&(function, step)).is_ok();
    let summary = log.summary_of(is_wanted, &flags.settings, options).map_err(unusable)?;
    if !is_json {
        let is_whole = filter.pass.is_empty() && filter.step.is_empty();
        text = format!("{}{text}\nSteps: {}.\n", tables(&summary, is_whole), summary.total);
        if summary.total.hazard > 0 && !filter.lists(Verdict::Hazard, is_quiet) {
            text += "`--verdict hazard` lists the hazards.\n";
        }
        culprits.dedup_by_key(|culprit| culprit.0);
        text.extend(culprits.into_iter().map(|culprit| culprit.1));
    }
    input::write_output(flags, &text)?;
    match summary.total {
        total if total.checked() == 0 && total.unread > 0 => Err(unusable(
            "nothing was checked: each step that changed something has a dump that cannot be read",
        )),
        _ if has_failed => Err(Failure::Finding),
        _ => Ok(()),
    }
}

/// Passes that changed nothing are left out.
fn tables(summary: &LogSummary, is_whole_log: bool) -> String {
    let table = |heading: &str, rows: Vec<&(String, StepCounts)>, says_throughout: bool| {
        let width = rows.iter().map(|row| row.0.chars().count().min(40)).max().unwrap_or(0);
        let lines = rows.iter().map(|(name, counts)| {
            let is_proved = counts.is_proved_throughout();
            let remark = if says_throughout && is_proved { "; proved throughout" } else { "" };
            format!("  {name:width$}  {counts}{remark}\n")
        });
        if rows.is_empty() {
            String::new()
        } else {
            format!("{heading}:\n{}\n", String::from_iter(lines))
        }
    };
    let passes = summary.passes.iter().filter(|(_, counts)| counts.changes() > 0);
    let functions = summary.functions.iter().filter(|row| row.1 != StepCounts::default());
    table("By pass", passes.collect(), false)
        + &table("By function", functions.collect(), is_whole_log)
}

/// By `NAME:NUMBER`, or by `NUMBER` in the first function.
fn find_step(log: &Log, step: &str) -> Outcome<Position> {
    let (name, number) = step.rsplit_once(':').unwrap_or((&log.functions()[0].name, step));
    let missing = || unusable(format!("the log has no step `{step}`"));
    let function = log.functions().iter().position(|it| it.name == name).ok_or_else(missing)?;
    let numbers = 1..=log.functions()[function].steps.len();
    let number: usize =
        number.parse().ok().filter(|it| numbers.contains(it)).ok_or_else(missing)?;
    Ok((function, number - 1))
}

/// The two dumps of one step.
pub fn sides_of_step(log: &Log, step: &str) -> Outcome<[String; 2]> {
    let (function, position) = find_step(log, step)?;
    log.sides(function, position).ok_or_else(|| unusable(format!("the log has no step `{step}`")))
}

fn text_line(number: usize, step: &LogStep, comparison: &Comparison) -> String {
    let Comparison { function, verdict, message, .. } = comparison;
    let reason = if *verdict == Verdict::Proved { String::new() } else { format!(". {message}") };
    format!(
        "{function}:{number} {}: {verdict}{reason}\n{}",
        step.pass,
        crate::check::details(comparison)
    )
}

fn json_line(number: usize, step: &LogStep, comparison: &Comparison) -> String {
    let mut object = serde_json::json!(comparison);
    object["step"] = number.into();
    object["pass"] = step.pass.as_str().into();
    object["changed"] = step.has_changed.into();
    format!("{object}\n")
}
