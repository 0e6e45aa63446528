//! `reduce --test`: the user's program judges each candidate, as it would for `llvm-reduce`.

use std::io;
use std::path::Path;
use std::process::Command;

use lanescope_core::{LlcFlags, Reducer, declared_settings};
use lanescope_protocol::Settings;
use lanescope_protocol::check::CheckOptions;

use crate::Outcome;
use crate::input::{self, Input, unusable};
use crate::llc::flags::with_run_line;
use crate::llc::process::{self, End, Limits, Stop};

/// To the reducer, the program is a pass that fails with this message on what it accepts.
const ACCEPTED: &str = "the test accepts it";

pub fn reducer(
    program: &Path,
    input: &Input,
    flags: &LlcFlags,
    limits: Limits,
) -> Outcome<Reducer> {
    let name = program.display().to_string();
    // `--test check.sh` means the file here, if there is one, and not one on the PATH.
    let program = std::fs::canonicalize(program).unwrap_or_else(|_| program.into());
    let cannot_run = |error| unusable(format!("cannot run {name}: {error}"));
    if !accepts(&program, &input.text, &limits).map_err(cannot_run)? {
        return Err(unusable(format!("{name} does not exit with 0 on {}", input.name)));
    }
    let test = move |mir: &str, settings: &Settings| {
        let text = with_run_line(&LlcFlags::words(settings), mir);
        match accepts(&program, &text, &limits) {
            Ok(true) => Err(ACCEPTED.into()),
            _ => Ok(String::new()),
        }
    };
    let settings = input::settings_or_else(flags, || declared_settings(&input.text))?;
    input.open(
        &Settings { passes: Vec::new(), ..settings.clone() },
        lanescope_core::Keep::LastStage,
    )?;
    let reducer =
        Reducer::new(&input.text, &settings, CheckOptions::default(), Some(Box::new(test)));
    reducer.ok().filter(|reducer| reducer.progress().finding.contains(ACCEPTED)).ok_or_else(|| {
        unusable(format!(
            "{name} accepts {}, but none of its functions alone, as Lanescope prints them",
            input.name
        ))
    })
}

fn accepts(program: &Path, mir: &str, limits: &Limits) -> io::Result<bool> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("candidate.mir");
    std::fs::write(&path, mir)?;
    let mut command = Command::new(program);
    command.arg(path);
    let finished = process::run(command, b"", limits, &Stop::default())?;
    Ok(matches!(finished.end, End::Exited(status) if status.success()))
}
