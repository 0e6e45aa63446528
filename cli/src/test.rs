//! `lanescope test`

use std::path::PathBuf;

use lanescope_core::{LlcFlags, check_output, run_lines, run_test};
use lanescope_protocol::Diagnostic;
use lanescope_protocol::lit::{CheckOutcome, RunLine, RunResult};

use crate::input::{self, Input, unusable};
use crate::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    /// The test, or `-` for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Output from elsewhere, to match in place of our passes'
    output: Option<PathBuf>,
    /// Runs only the Nth RUN line, counted from 1
    #[arg(long, value_name = "N")]
    line: Option<usize>,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let input = Input::read(&arguments.file)?;
    let output = arguments.output.as_deref().map(Input::read).transpose()?;
    let (mut summary, mut outcomes) = (String::new(), Vec::new());
    for (number, mut line) in (1..).zip(run_lines(&input.text)) {
        if arguments.line.is_some_and(|chosen| chosen != number) {
            continue;
        }
        if let Some(obstacle) = &line.obstacle {
            summary += &format!("RUN {number}: skipped, because {obstacle}\n");
            continue;
        }
        line.settings.variants.extend_from_slice(&flags.settings.variants);
        let result = input.accept(match &output {
            Some(output) => check_output(&input.text, &line, &output.text),
            None => run_test(&input.text, &line),
        })?;
        report(&input, &result);
        summary += &format!("RUN {number}: {}", described(&result));
        summary += &(if output.is_none() { omissions(&line) } else { String::new() } + "\n");
        outcomes.push(result.has_passed());
    }
    input::write_output(flags, &summary)?;
    match outcomes.iter().min() {
        None => Err(unusable(format!("{} has no RUN line that can be run", input.name))),
        Some(false) => Err(Failure::Finding),
        Some(true) => Ok(()),
    }
}

fn report(input: &Input, result: &RunResult) {
    let failures = result.checks.iter().filter_map(|check| match &check.outcome {
        CheckOutcome::Failed(reason) => Some(Diagnostic::error(reason).at(check.span)),
        _ => None,
    });
    input.report(
        &result.errors.iter().chain(&result.warnings).cloned().chain(failures).collect::<Vec<_>>(),
    );
}

fn described(result: &RunResult) -> String {
    let passed = result.checks.iter().filter(|check| check.outcome == CheckOutcome::Passed).count();
    let verdict = if result.has_passed() { "passed" } else { "failed" };
    match result.checks.len() {
        0 => verdict.into(),
        total => format!("{verdict}, {passed} of {total} CHECK lines hold"),
    }
}

fn omissions(line: &RunLine) -> String {
    match line.missing_passes.join("`, `") {
        names if names.is_empty() => names,
        names => format!(" (without `{names}`, which Lanescope lacks)"),
    }
}
