//! `lanescope run`

use std::path::PathBuf;

use lanescope_core::{Keep, LlcFlags, Numbering};
use lanescope_protocol::Diagnostic;

use crate::input::{self, Input};
use crate::{Outcome, verify};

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
    let settings = input.settings_with_passes(flags)?;
    let keep = if arguments.remarks || flags.verify { Keep::EveryStage } else { Keep::LastStage };
    let document = input.open(&settings, keep)?;
    for stage in document.stages() {
        for function in (0..stage.function_names().count()).filter(|_| arguments.remarks) {
            input.report(&stage.remarks(function));
        }
        if flags.verify {
            verify::report(&input, stage, Diagnostic::is_error)?;
        }
    }
    // The process ends here, which frees it all at once.
    let document = std::mem::ManuallyDrop::new(document);
    input::write_output(flags, &document.last_stage().mir(Numbering::Llc))
}
