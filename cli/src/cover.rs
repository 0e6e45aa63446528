//! `lanescope cover`

use lanescope_core::{LlcFlags, covering_indexes};

use crate::Outcome;
use crate::input::{self, Input};

#[derive(clap::Args)]
pub struct Arguments {
    /// The register class, such as `vreg_1024`. It is AMDGPU's unless `-mtriple` or `-march` is given
    #[arg(long)]
    class: String,
    /// The lanes to cover, counted in words from 0 (`1-30`, `0,2-3`), or a lane mask (`0xFC`)
    #[arg(long)]
    lanes: String,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let mut settings = flags.settings.clone();
    if settings.march.is_none() {
        settings.triple.get_or_insert_with(|| "amdgcn".into());
    }
    let indexes = covering_indexes(&arguments.class, &arguments.lanes, &settings)
        .map_err(|error| Input::default().reject(error))?;
    input::write_output(flags, &(indexes.join("\n") + "\n"))
}
