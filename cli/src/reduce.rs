//! `lanescope reduce`

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use lanescope_core::{LlcFlags, OtherPass, Reducer, declared_settings, run_lines};
use lanescope_protocol::check::CheckOptions;
use lanescope_protocol::{Diagnostic, Settings};
use wait_timeout::ChildExt;

use crate::Outcome;
use crate::input::{self, Input, unusable};

/// A candidate that llc takes longer over counts as a hang.
const LLC_LIMIT: Duration = Duration::from_secs(20);

#[derive(clap::Args)]
pub struct Arguments {
    /// The MIR, or `-` for standard input. Without `-run-pass`, its RUN line names the passes
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Runs this llc in place of Lanescope's passes
    #[arg(long, value_name = "PATH")]
    llc: Option<PathBuf>,
    /// One more flag for that llc; may be repeated
    #[arg(
        long,
        value_name = "FLAG",
        requires = "llc",
        require_equals = true,
        allow_hyphen_values = true
    )]
    llc_flag: Vec<String>,
    /// Takes each IMPLICIT_DEF for a value that must be kept
    #[arg(long)]
    implicit_def_is_value: bool,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let input = Input::read(&arguments.file)?;
    let settings = match arguments.llc {
        Some(_) => input::settings_or_else(flags, || declared_for_llc(&input))?,
        None => input.settings_with_passes(flags)?,
    };
    let llc = arguments.llc.as_deref().map(|path| llc_pass(path, arguments, flags)).transpose()?;
    let options = CheckOptions {
        implicit_def_is_value: arguments.implicit_def_is_value,
        ..CheckOptions::default()
    };
    let mut reducer = input.accept(Reducer::new(&input.text, &settings, options, llc))?;
    let mut shown = reducer.progress().instructions;
    eprintln!("keeping {}", reducer.progress().finding);
    while !reducer.step().is_done {
        let progress = reducer.progress();
        if progress.instructions * 4 <= shown * 3 && progress.instructions < shown {
            shown = progress.instructions;
            eprintln!("{shown} instructions after {} candidates", progress.tried);
            // So that an interrupted run leaves its best result.
            if flags.output.as_deref().is_some_and(|path| path != "-") {
                write_best(&reducer, arguments, flags)?;
            }
        }
    }
    let progress = reducer.progress();
    eprintln!(
        "reduced {} instructions to {} in {} candidates",
        progress.original_instructions, progress.instructions, progress.tried
    );
    write_best(&reducer, arguments, flags)
}

/// A RUN line's other flags do not reach llc, since a file from elsewhere could have `-load`.
fn declared_for_llc(input: &Input) -> Settings {
    let lines = run_lines(&input.text);
    let first = lines.iter().find_map(|line| Some((LlcFlags::of_run_line(&line.command)?, line)));
    if let Some((flags, line)) = first {
        let place = |note: Diagnostic| note.at(line.span).with_help("give it with `--llc-flag=`");
        input.report(&flags.diagnostics.into_iter().map(place).collect::<Vec<_>>());
    }
    declared_settings(&input.text)
}

/// The RUN line gets every flag that llc had.
fn write_best(reducer: &Reducer, arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let words = arguments.llc_flag.iter().map(String::as_str).chain(["-o"]);
    let words = shlex::try_join(words).map_err(unusable)?;
    input::write_output(flags, &reducer.mir().replacen(" -o - %s", &format!(" {words} - %s"), 1))
}

fn llc_pass(path: &Path, arguments: &Arguments, flags: &LlcFlags) -> Outcome<OtherPass> {
    let cannot_run = |error| unusable(format!("cannot run {}: {error}", path.display()));
    Command::new(path).arg("--version").output().map_err(cannot_run)?;
    let (path, mut extra) = (path.to_path_buf(), arguments.llc_flag.clone());
    extra.extend(flags.verify.then(|| "-verify-machineinstrs".into()));
    Ok(Box::new(move |mir: &str, settings: &Settings| {
        let mut command = Command::new(&path);
        command.args(LlcFlags::words(settings)).args(&extra).args(["-x", "mir", "-o", "-", "-"]);
        run(command.env("LLVM_DISABLE_SYMBOLIZATION", "1"), mir)
            .map_err(|error| error.to_string())?
    }))
}

/// llc's output, or the line that says why it failed. Files stand in for pipes, which could fill up.
fn run(command: &mut Command, mir: &str) -> std::io::Result<Result<String, String>> {
    let [mut input, mut output, mut errors] =
        [tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?];
    input.write_all(mir.as_bytes())?;
    input.rewind()?;
    let mut child =
        command.stdin(input).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
    let Some(status) = child.wait_timeout(LLC_LIMIT)? else {
        child.kill()?;
        child.wait()?;
        return Ok(Err("llc does not finish".into()));
    };
    if status.success() {
        output.rewind()?;
        return std::io::read_to_string(output).map(Ok);
    }
    errors.rewind()?;
    let errors = std::io::read_to_string(errors)?;
    let marks = [
        "*** Bad machine code",
        "Assertion",
        "UNREACHABLE",
        "LLVM ERROR",
        "error:",
        "Running pass",
    ];
    let reason = marks.iter().find_map(|mark| errors.lines().rfind(|line| line.contains(mark)));
    Ok(Err(reason.map_or_else(|| format!("llc ends with {status}"), |line| line.trim().into())))
}
