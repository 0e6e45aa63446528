//! `lanescope check`

use std::path::PathBuf;

use lanescope_core::{Keep, LlcFlags, Log, MAX_LOG_BYTES, diff_sides};
use lanescope_protocol::check::{CheckOptions, Comparison, Side, Verdict};
use lanescope_protocol::{Diagnostic, Settings};

use crate::input::{self, Input, refuse};
use crate::{Failure, Outcome, check_log};

#[derive(clap::Args)]
pub struct Arguments {
    /// The MIR before the pass, or `-` for standard input. By itself, a log of dumps or a diff
    before: PathBuf,
    /// The MIR after the pass
    after: Option<PathBuf>,
    /// Prints one JSON object for each function
    #[arg(long)]
    json: bool,
    /// Takes each IMPLICIT_DEF for a value that must be kept
    #[arg(long)]
    implicit_def_is_value: bool,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let options = CheckOptions { implicit_def_is_value: arguments.implicit_def_is_value };
    let first = Input::read_up_to(&arguments.before, MAX_LOG_BYTES)?;
    let inputs = if let Some(after) = &arguments.after {
        [first, Input::read(after)?]
    } else if let Some(log) = Log::open(&first.text).map_err(refuse)? {
        return check_log::execute(&log, arguments.json, options, flags);
    } else {
        let help = "give a second file, a `-print-after-all` log, or a diff";
        let error = Diagnostic::error(format!("{} has no before and after", first.name));
        let [old, new] = diff_sides(&first.text).ok_or_else(|| refuse(error.with_help(help)))?;
        [("old", old), ("new", new)]
            .map(|(side, text)| Input { name: format!("{} ({side} side)", first.name), text })
    };
    let settings = Settings { passes: Vec::new(), ..flags.settings.clone() };
    let before = inputs[0].open(&settings, Keep::LastStage)?;
    let settings = before.settings_for_output(&inputs[1].text, &settings);
    let after = inputs[1].open(&settings, Keep::LastStage)?;
    let comparisons = before.last_stage().check(after.last_stage(), options);

    let line = if arguments.json { json_line } else { text_line };
    input::write_output(flags, &comparisons.iter().map(line).collect::<String>())?;
    let mut wrong = comparisons.iter().filter(|it| it.verdict == Verdict::Wrong).peekable();
    let outcome = wrong.peek().map_or(Ok(()), |_| Err(Failure::Finding));
    for mark in wrong.filter(|_| !arguments.json).flat_map(|comparison| &comparison.marks) {
        let side = if mark.side == Side::Before { "before" } else { "after" };
        let note = Diagnostic::note(format!("{side}: {}", mark.label)).at(mark.span);
        inputs[mark.side as usize].report(&[note]);
    }
    outcome
}

fn text_line(comparison: &Comparison) -> String {
    format!("{}: {}. {}\n", comparison.function, comparison.verdict, comparison.message)
}

fn json_line(comparison: &Comparison) -> String {
    serde_json::to_string(comparison).unwrap_or_default() + "\n"
}
