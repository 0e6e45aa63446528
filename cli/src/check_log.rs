//! `lanescope check LOG`

use lanescope_core::{LlcFlags, Log};
use lanescope_protocol::check::{CheckOptions, Comparison, Verdict};
use lanescope_protocol::log::{LogStep, LogSummary, StepCounts};

use crate::deny::{Denied, is_failure};
use crate::input::{self, unusable};
use crate::{Failure, Outcome};

pub fn execute(
    log: &Log,
    is_json: bool,
    denied: &[Denied],
    options: CheckOptions,
    flags: &LlcFlags,
) -> Outcome {
    let mut text = String::new();
    let (mut culprits, mut has_failed) = (String::new(), false);
    for (function, logged) in log.functions().iter().enumerate() {
        let mut culprit = None;
        for (position, step) in logged.steps.iter().enumerate() {
            let checked =
                log.check(function, position, &flags.settings, options).map_err(unusable)?;
            let Some(comparison) = checked else { continue };
            if is_json {
                text += &json_line(position + 1, step, &comparison);
            } else if step.has_changed {
                text += &text_line(position + 1, step, &comparison);
            }
            has_failed |= step.has_changed && is_failure(&comparison, denied);
            if comparison.verdict == Verdict::Wrong {
                culprit.get_or_insert(format!("step {}, {}", position + 1, step.pass));
            }
        }
        culprits.extend(
            culprit.map(|step| format!("{}: the first wrong pass is {step}\n", logged.name)),
        );
    }
    let summary = log.summary(&flags.settings, options).map_err(unusable)?;
    if !is_json {
        text += &(summary_text(&summary) + &culprits);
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
fn summary_text(summary: &LogSummary) -> String {
    let table = |heading: &str, rows: Vec<&(String, StepCounts)>| {
        let width = rows.iter().map(|row| row.0.chars().count().min(40)).max().unwrap_or(0);
        let lines = rows.iter().map(|(name, counts)| format!("  {name:width$}  {counts}\n"));
        if rows.is_empty() {
            String::new()
        } else {
            format!("\n{heading}:\n{}", String::from_iter(lines))
        }
    };
    let passes = summary.passes.iter().filter(|(_, counts)| counts.checked() + counts.unread > 0);
    table("By function", summary.functions.iter().collect())
        + &table("By pass", passes.collect())
        + &format!("\nSteps: {}.\n", summary.total)
}

/// The two dumps of one step, by `NAME:NUMBER`, or by `NUMBER` in the first function.
pub fn sides_of_step(log: &Log, step: &str) -> Outcome<[String; 2]> {
    let (name, number) = step.rsplit_once(':').unwrap_or((&log.functions()[0].name, step));
    let missing = || unusable(format!("the log has no step `{step}`"));
    let function = log.functions().iter().position(|it| it.name == name).ok_or_else(missing)?;
    let numbers = 1..=log.functions()[function].steps.len();
    let number = number.parse().ok().filter(|it| numbers.contains(it)).ok_or_else(missing)?;
    log.sides(function, number - 1).ok_or_else(missing)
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
