//! `lanescope exec`

use std::path::PathBuf;

use lanescope_core::{Keep, LlcFlags};
use lanescope_protocol::exec::{self, ExecOptions};

use crate::input::{self, Input};
use crate::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    /// The MIR, or `-` for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
    /// The function to run; by default the first
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// Gives a register its value at entry, as in '$edi=-3' or '$x0=0x2a'; may be repeated
    #[arg(long, value_name = "REG=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,
    /// Gives the other live-ins, memory and the results of calls
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Lists each instruction that runs, with the values that it writes
    #[arg(long)]
    trace: bool,
    /// Takes what cannot be run for an arbitrary function of its inputs
    #[arg(long)]
    opaque: bool,
    /// Sends the Nth conditional branch of the run the other way; N:K goes K entries further in a jump table
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    force_branch: Vec<String>,
    /// Gives each IMPLICIT_DEF a value from the seed
    #[arg(long)]
    implicit_def_is_value: bool,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (register, value) =
        text.split_once('=').ok_or("write it as REG=VALUE, such as '$edi=5'")?;
    Ok((register.trim().into(), value.trim().into()))
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let input = Input::read(&arguments.file)?;
    let document = input.open(&input::settings(flags)?, Keep::LastStage)?;
    let stage = document.last_stage();
    let function = match &arguments.function {
        None => 0,
        Some(wanted) => stage
            .function_names()
            .position(|name| name == wanted)
            .ok_or_else(|| input::unusable(format!("{} has no function `{wanted}`", input.name)))?,
    };
    let options = ExecOptions {
        set: arguments.set.clone(),
        seed: arguments.seed,
        opaque: arguments.opaque,
        force_branch: arguments.force_branch.clone(),
        implicit_def_is_value: arguments.implicit_def_is_value,
        trace: arguments.trace,
        ..ExecOptions::default()
    };
    let outcome = stage.exec(function, &options).map_err(|error| {
        input.report(&[error.0]);
        Failure::Unusable
    })?;
    let json = || serde_json::to_string(&outcome).unwrap_or_default() + "\n";
    input::write_output(flags, &if arguments.json { json() } else { text(&outcome) })
}

fn text(outcome: &exec::Outcome) -> String {
    let assigned = |(register, value): (&String, &String)| format!("{register} = {value}");
    let mut lines = Vec::new();
    for (step, number) in outcome.trace.iter().zip(1..) {
        let defs: Vec<String> = step.defs.iter().map(|def| assigned((&def.0, &def.1))).collect();
        let separator = if defs.is_empty() { "" } else { "  ; " };
        lines.push(format!("{number:>6}  {}{separator}{}", step.instruction, defs.join(", ")));
    }
    for event in &outcome.events {
        let words = [&event.kind, &event.name, &event.values.join(", ")];
        lines
            .push(Vec::from_iter(words.into_iter().filter(|it| !it.is_empty()).cloned()).join(" "));
    }
    lines.extend(outcome.returned.iter().map(|it| format!("returned {}", assigned(it))));
    lines.push(format!("{}: {} instructions ran\n", outcome.function, outcome.steps));
    lines.join("\n")
}
