//! `lanescope test`

use std::path::PathBuf;

use lanescope_core::{LlcFlags, OpenError, check_output, run_lines, run_test};
use lanescope_protocol::Diagnostic;
use lanescope_protocol::lit::{CheckOutcome, RunLine, RunResult};

use crate::input::{self, Input, unusable};
use crate::llc::flags::{name_of, value_of};
use crate::llc::source::Source;
use crate::own_llc::{LlcArguments, OwnLlc};
use crate::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    /// The test, or `-` for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Output from elsewhere, to match in place of our passes'
    #[arg(conflicts_with = "llc")]
    output: Option<PathBuf>,
    /// Runs only the Nth RUN line, counted from 1
    #[arg(long, value_name = "N")]
    line: Option<usize>,
    #[command(flatten)]
    llc: LlcArguments,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let input = Input::read(&arguments.file)?;
    let output = arguments.output.as_deref().map(Input::read).transpose()?;
    let own = arguments.llc.open(flags)?;
    let (mut summary, mut outcomes) = (String::new(), Vec::new());
    let lines = run_lines(&input.text);
    if let Some(chosen) = arguments.line.filter(|chosen| !(1..=lines.len()).contains(chosen)) {
        return Err(unusable(format!("{} has no RUN line {chosen}", input.name)));
    }
    for (number, mut line) in (1..).zip(lines) {
        if arguments.line.is_some_and(|chosen| chosen != number) {
            continue;
        }
        line.settings.variants.extend_from_slice(&flags.settings.variants);
        line.settings.tables.clone_from(&flags.settings.tables);
        let result = match (&own, &line.obstacle, &output) {
            (Some(own), ..) => through_llc(own, &input, &line),
            (_, Some(obstacle), _) => Err(obstacle.clone()),
            (.., Some(output)) => {
                Ok(input.accept(check_output(&input.text, &line, &output.text))?)
            }
            _ => Ok(input.accept(run_test(&input.text, &line))?),
        };
        let result = match result {
            Ok(result) => result,
            Err(obstacle) => {
                summary += &format!("RUN {number}: skipped, because {obstacle}\n");
                continue;
            }
        };
        report(&input, &result);
        summary += &format!("RUN {number}: {}", described(&result));
        summary +=
            &(if output.is_none() && own.is_none() { omissions(&line) } else { String::new() }
                + "\n");
        outcomes.push(result.has_passed());
    }
    input::write_output(flags, &summary)?;
    match outcomes.iter().min() {
        None => Err(unusable(format!("{} has no RUN line that can be run", input.name))),
        Some(false) => Err(Failure::Finding),
        Some(true) => Ok(()),
    }
}

/// The error says why the line cannot be run.
fn through_llc(own: &OwnLlc, input: &Input, line: &RunLine) -> Result<RunResult, String> {
    let table = own.llc.flag_table();
    let written = LlcFlags::of_run_line(&line.command).ok_or("it does not run llc")?.written;
    let mut flags = table.join(&written);
    let drops_output =
        flags.iter().any(|it| name_of(it) == "o" && value_of(it) == Some("/dev/null"));
    flags.retain(|flag| !matches!(name_of(flag), "o" | "x"));
    flags.iter().try_for_each(|flag| table.admit(flag))?;

    let source = Source::new(input.name.clone(), input.text.clone().into_bytes());
    let run =
        own.llc.run(&source.language.piped(&source.complete(flags, &own.typed)), &source.bytes);
    // llc buffers its standard output, so its errors come first.
    let joins_errors = line.command.contains("2>&1") || line.command.contains("|&");
    let streams = [(joins_errors, &*run.log), (!drops_output, &*run.output)];
    let output: String = streams.into_iter().filter(|it| it.0).map(|it| it.1).collect();
    let failed = |message: String| {
        Ok(RunResult {
            errors: vec![Diagnostic::error(message).at(line.span)],
            ..RunResult::default()
        })
    };
    let expects_crash = line.command.starts_with("not --crash ");
    match (check_output(&input.text, line, &output), run.trouble) {
        (Err(OpenError::Unusable(errors)), _) if line.obstacle.is_none() => {
            Ok(RunResult { errors, ..RunResult::default() })
        }
        (Err(error), _) => Err(line.obstacle.clone().unwrap_or(error.to_string())),
        (_, Some(trouble))
            if !line.command.starts_with("not ") || trouble.kind.is_finding() != expects_crash =>
        {
            failed(format!("llc: {}", trouble.message))
        }
        (_, None) if line.command.starts_with("not ") => {
            failed("llc is expected to fail, and does not".into())
        }
        (Ok(result), _) => Ok(result),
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
