//! Running a lit test.

use lanescope_protocol::lit::{RunLine, RunResult};
use lanescope_protocol::{Diagnostic, Settings};

use super::{Document, Keep, Numbering, OpenError, setup};
use crate::lit::{self, Run};
use crate::text::Pasted;
use crate::text::llc_flags::LlcFlags;
use crate::text::{self, Outline};

/// The input's RUN lines, in order.
pub fn run_lines(input: &str) -> Vec<RunLine> {
    let mut writer = String::new();
    let describe = |text::RunLine { mut command, span }| {
        // FileCheck by itself reads the file that the llc line before it wrote.
        match command.starts_with("FileCheck") && !writer.is_empty() {
            true => command = format!("{writer} && {command}"),
            false => {
                writer = if command.contains("FileCheck") { String::new() } else { command.clone() }
            }
        }
        let mut obstacle =
            Run::parse(&command).map_or_else(Some, |run| run.needs_llc.map(String::from));
        let flags = LlcFlags::of_run_line(&command).unwrap_or_default();
        let named = flags.pipeline().unwrap_or_else(|error| {
            obstacle.get_or_insert(error.message);
            None
        });
        let (passes, missing_passes) = setup::known_passes(named.unwrap_or_default());
        RunLine {
            command,
            span,
            settings: Settings { passes, ..flags.settings },
            missing_passes,
            obstacle,
        }
    };
    Outline::of(&Pasted::new(input)).run_lines.into_iter().map(describe).collect()
}

/// Runs one RUN line and evaluates its CHECK lines.
pub fn run_test(input: &str, line: &RunLine) -> Result<RunResult, OpenError> {
    let run = parsed(line)?;
    if let Some(obstacle) = run.needs_llc {
        return Err(cannot_run(line, obstacle).into());
    }
    let document = Document::open(input, &line.settings, Keep::LastStage)?;
    let stage = document.last_stage();
    let mut errors = document.diagnostics().to_vec();
    if run.flags.verify {
        errors.extend(
            (0..stage.function_names().count()).flat_map(|function| stage.verify(function)),
        );
    }
    errors.retain(Diagnostic::is_error);
    if !errors.is_empty() {
        return Ok(RunResult { errors, ..RunResult::default() });
    }
    let output =
        if run.prints_intervals { stage.live_intervals() } else { stage.mir(Numbering::Llc) };
    check_output(input, line, &as_llc_indents(&output))
}

/// Evaluates the CHECK lines of one RUN line against output from elsewhere.
pub fn check_output(input: &str, line: &RunLine, output: &str) -> Result<RunResult, OpenError> {
    let output = output.replace("\r\n", "\n");
    let Some(options) = parsed(line)?.check else {
        return Ok(RunResult { output, ..RunResult::default() });
    };
    let checks = lit::evaluate(input, &output, &options)?;
    Ok(RunResult {
        checks,
        errors: Vec::new(),
        warnings: lit::near_misses(input, &options),
        output,
    })
}

fn parsed(line: &RunLine) -> Result<Run, Diagnostic> {
    Run::parse(&line.command).map_err(|obstacle| cannot_run(line, &obstacle))
}

fn cannot_run(line: &RunLine, obstacle: &str) -> Diagnostic {
    Diagnostic::error(format!("this RUN line cannot be run: {obstacle}")).at(line.span)
}

/// llc indents a body's empty lines too, and generated CHECK lines look for that.
fn as_llc_indents(mir: &str) -> String {
    let mut is_in_body = false;
    let lines = mir.lines().flat_map(|line| {
        is_in_body = line.starts_with("body:") || (is_in_body && line != "...");
        [if is_in_body && line.is_empty() { "  " } else { line }, "\n"]
    });
    lines.collect()
}
