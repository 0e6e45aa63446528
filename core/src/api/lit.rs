//! Running a lit test, and writing one.

use lanescope_protocol::lit::{RunLine, RunResult};
use lanescope_protocol::{Diagnostic, Settings};

use super::{Document, Keep, Numbering, OpenError, setup};
use crate::lit::{self, Run};
use crate::passes;
use crate::text::Pasted;
use crate::text::llc_flags::LlcFlags;
use crate::text::print::{self, Naming, Style};
use crate::text::standalone::make_standalone;
use crate::text::{self, MirFile, Outline};

/// The input's RUN lines, in order.
pub fn run_lines(input: &str) -> Vec<RunLine> {
    let describe = |text::RunLine { command, span }| {
        let mut obstacle = Run::parse(&command).err();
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
    Run::parse(&line.command).map_err(|obstacle| {
        Diagnostic::error(format!("this RUN line cannot be run: {obstacle}")).at(line.span)
    })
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

/// The input as a `.mir` file that llc reads, whether it was one, a dump or a fragment. Its RUN line
/// has the target and the passes.
pub fn export_mir(input: &str, settings: &Settings) -> Result<String, OpenError> {
    let (file, settings) = standalone(input, settings)?;
    let text = print::file(&file, Style { naming: Naming::Written, simplify: true }).text;
    Ok(format!("# RUN: {}\n{text}", llc_command(&settings)))
}

/// The input as a test with generated CHECK lines: for `output` if there is one, or else for what
/// the passes make of it. llc has no variants, so they are left out.
pub fn export_lit_test(
    input: &str,
    settings: &Settings,
    output: Option<&str>,
) -> Result<String, OpenError> {
    let settings = Settings { variants: Vec::new(), ..settings.clone() };
    let (file, settings) = standalone(input, &settings)?;
    let expected = match output {
        Some(output) => standalone(output, &settings)?.0,
        None => {
            let text = print::file(&file, Style { naming: Naming::Written, simplify: true }).text;
            let document = Document::open(&text, &settings, Keep::LastStage)?;
            if document.diagnostics().iter().any(Diagnostic::is_error) {
                let errors = document.diagnostics().iter().map(|error| error.clone().at(None));
                return Err(OpenError::Unusable(errors.collect()));
            }
            document.last_stage().file.clone()
        }
    };
    let text = lit::with_checks(&file, &expected, settings.simplify_mir);
    Ok(format!("# RUN: {} | FileCheck %s\n\n{text}", llc_command(&settings)))
}

/// The functions, and settings that name all that the input's own RUN line or module did.
pub(crate) fn standalone(
    input: &str,
    settings: &Settings,
) -> Result<(MirFile, Settings), OpenError> {
    let settings = setup::spelled_out(input, settings);
    let unchanged = Settings { passes: Vec::new(), ..settings.clone() };
    let mut file = Document::open(input, &unchanged, Keep::LastStage)?.last_stage().file.clone();
    make_standalone(&mut file);
    Ok((file, settings))
}

pub(crate) fn llc_command(settings: &Settings) -> String {
    let current = |name: &String| passes::named(name).map_or(name.clone(), |pass| pass.name.into());
    let settings =
        Settings { passes: settings.passes.iter().map(current).collect(), ..settings.clone() };
    let is_plain = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=+,.".contains(&byte))
    };
    let quoted = |word: String| match is_plain(&word) {
        true => word,
        false => shlex::try_quote(&word.replace(char::is_control, "")).unwrap_or_default().into(),
    };
    let flags: Vec<String> = LlcFlags::words(&settings).into_iter().map(quoted).collect();
    format!("llc {} -o - %s", flags.join(" "))
}
