//! `lanescope verify`

use std::path::PathBuf;

use lanescope_core::{Keep, LlcFlags, Stage};

use crate::input::{self, Input};
use crate::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Arguments {
    /// The MIR, or `-` for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let input = Input::read(&arguments.file)?;
    let document = input.open(&input::settings(flags)?, Keep::LastStage)?;
    report(&input, document.last_stage(), |_| true)
}

/// Prints the findings that are `wanted`, and fails if one is an error.
pub fn report(
    input: &Input,
    stage: &Stage,
    wanted: impl Fn(&lanescope_protocol::Diagnostic) -> bool,
) -> Outcome {
    let mut findings: Vec<_> = (0..stage.function_names().count())
        .flat_map(|function| stage.verify(function))
        .filter(wanted)
        .collect();
    if let Some(pass) = stage.pass_name() {
        findings
            .iter_mut()
            .for_each(|finding| finding.message.insert_str(0, &format!("after `{pass}`: ")));
    }
    if input.report(&findings) { Err(Failure::Finding) } else { Ok(()) }
}
