//! `lanescope check`

use std::path::PathBuf;

use lanescope_core::{Keep, LlcFlags, Log, MAX_LOG_BYTES, diff_sides};
use lanescope_protocol::check::{CheckOptions, Comparison, Side};
use lanescope_protocol::{Diagnostic, Settings};

use crate::deny::{Denied, is_failure};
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
    /// Allows this many times the usual work for each function
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    effort: u32,
    /// Exits with 1 on these too, and not only on `wrong`
    #[arg(long, value_name = "VERDICTS", value_delimiter = ',')]
    deny: Vec<Denied>,
    #[command(flatten)]
    filter: check_log::Filter,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let options = CheckOptions {
        implicit_def_is_value: arguments.implicit_def_is_value,
        effort: arguments.effort,
    };
    let first = Input::read_up_to(&arguments.before, MAX_LOG_BYTES)?;
    let inputs = if let Some(after) = &arguments.after {
        [first, Input::read(after)?]
    } else if let Some(log) = Log::open(&first.text).map_err(refuse)? {
        let Arguments { json, deny, filter, .. } = arguments;
        return check_log::execute(&log, filter, *json, deny, options, flags);
    } else {
        let help = "give a second file, a `-print-after-all` log, or a diff";
        let error = Diagnostic::error(format!("{} has no before and after", first.name));
        let [old, new] = diff_sides(&first.text).ok_or_else(|| refuse(error.with_help(help)))?;
        [("old", old), ("new", new)]
            .map(|(side, text)| Input { name: format!("{} ({side} side)", first.name), text })
    };
    if !arguments.filter.is_empty() {
        return Err(input::unusable("`--pass`, `--step` and `--verdict` are for a log"));
    }
    let settings = Settings { passes: Vec::new(), ..flags.settings.clone() };
    let before = inputs[0].open(&settings, Keep::LastStage)?;
    let settings = before.settings_for_output(&inputs[1].text, &settings);
    let after = inputs[1].open(&settings, Keep::LastStage)?;
    let comparisons = before.last_stage().check(after.last_stage(), options);

    let line = if arguments.json { json_line } else { text_line };
    input::write_output(flags, &comparisons.iter().map(line).collect::<String>())?;
    let mut failures = comparisons.iter().filter(|it| is_failure(it, &arguments.deny)).peekable();
    let outcome = failures.peek().map_or(Ok(()), |_| Err(Failure::Finding));
    for mark in failures.filter(|_| !arguments.json).flat_map(|comparison| &comparison.marks) {
        let side = if mark.side == Side::Before { "before" } else { "after" };
        let note = Diagnostic::note(format!("{side}: {}", mark.label)).at(mark.span);
        inputs[mark.side as usize].report(&[note]);
    }
    outcome
}

fn text_line(comparison: &Comparison) -> String {
    let Comparison { function, verdict, message, .. } = comparison;
    format!("{function}: {verdict}. {message}\n{}", details(comparison))
}

/// The open places that the message leaves out, and how to replay a witness.
pub fn details(comparison: &Comparison) -> String {
    let unsaid =
        comparison.open.iter().filter(|place| !comparison.message.contains(&place.message));
    let mut lines: Vec<String> = unsaid.map(|place| format!("  {}\n", place.message)).collect();
    if let Some(witness) = &comparison.witness {
        let words =
            shlex::try_join(witness.arguments.iter().map(String::as_str)).unwrap_or_default();
        lines.push(format!("  To run it on either side, give `lanescope exec` these: {words}\n"));
    }
    lines.concat()
}

fn json_line(comparison: &Comparison) -> String {
    serde_json::to_string(comparison).unwrap_or_default() + "\n"
}
