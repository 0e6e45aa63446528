//! `lanescope run`

use std::path::PathBuf;

use lanescope_core::{Keep, LlcFlags, Numbering};
use lanescope_protocol::Diagnostic;

use crate::input::{self, Input};
use crate::own_llc::{self, LlcArguments, OwnLlc};
use crate::{Outcome, verify};

#[derive(clap::Args)]
pub struct Arguments {
    /// The MIR, or `-` for standard input. Without `-run-pass`, its RUN line names the passes
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Explains each pass's decisions on standard error
    #[arg(long, conflicts_with = "llc")]
    remarks: bool,
    #[command(flatten)]
    llc: LlcArguments,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    if let Some(own) = arguments.llc.open(flags)? {
        return through_llc(&own, arguments, flags);
    }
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

fn through_llc(own: &OwnLlc, arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let (source, llc_flags) = own.read(&arguments.file)?;
    let run = own.llc.run(&source.language.piped(&llc_flags), &source.bytes);
    eprint!("{}", run.log);
    match run.trouble {
        Some(trouble) => Err(own_llc::failure(&trouble)),
        None => input::write_output(flags, &run.output),
    }
}
