//! `lanescope export`

use std::path::PathBuf;

use lanescope_core::{Keep, LlcFlags, export_lit_test, export_mir};
use lanescope_protocol::{Diagnostic, Settings};

use crate::Outcome;
use crate::input::{self, Input};

#[derive(clap::Args)]
pub struct Arguments {
    /// MIR, a dump or a fragment, or `-` for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Output from elsewhere, for the CHECK lines to expect
    #[arg(requires = "lit")]
    after: Option<PathBuf>,
    /// Adds generated CHECK lines for the passes' output
    #[arg(long)]
    lit: bool,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let input = Input::read(&arguments.file)?;
    let settings = input.settings_with_passes(flags)?;
    let after = arguments.after.as_deref().map(Input::read).transpose()?;
    // Each text reports its own mistakes and assumptions.
    let unchanged = Settings { passes: Vec::new(), ..settings.clone() };
    let before = input.open(&unchanged, Keep::LastStage)?;
    if let Some(after) = &after {
        after.open(&before.settings_for_output(&after.text, &unchanged), Keep::LastStage)?;
    }
    let text = match arguments.lit {
        true => export_lit_test(&input.text, &settings, after.as_ref().map(|after| &*after.text)),
        false => export_mir(&input.text, &settings),
    };
    let text = input.accept(text)?;
    let notes = text.lines().skip(1).map_while(|line| line.strip_prefix("# NOTE: "));
    input.report(&Vec::from_iter(notes.map(Diagnostic::warning)));
    input::write_output(flags, &text)
}
