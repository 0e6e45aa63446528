//! `lanescope run`

use std::path::PathBuf;

use lanescope_core::{Keep, LlcFlags, Numbering, declared_settings};

use crate::Outcome;
use crate::input::{self, Input};

#[derive(clap::Args)]
pub struct Arguments {
    /// The MIR, or `-` for standard input. Without `-run-pass`, its RUN line names the passes
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Explains each pass's decisions on standard error
    #[arg(long)]
    remarks: bool,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let input = Input::read(&arguments.file)?;
    let settings = input::settings(flags, || declared_settings(&input.text).passes)?;
    let document = input
        .open(&settings, if arguments.remarks { Keep::EveryStage } else { Keep::LastStage })?;
    for stage in document.stages() {
        for function in 0..stage.function_names().count() {
            input.report(&stage.remarks(function));
        }
    }
    input::write_output(flags, &document.last_stage().mir(Numbering::Llc))
}
