//! `lanescope liveness`

use std::path::PathBuf;

use lanescope_core::{Keep, LivenessFormat, LlcFlags, Stage};

use crate::Outcome;
use crate::input::{self, Input};

#[derive(clap::Args)]
pub struct Arguments {
    /// The MIR, or `-` for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    #[arg(long, value_enum, default_value_t = Format::Table)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A row for each instruction and a column for each lane
    Table,
    /// The text of `llc -passes='print<live-intervals>'`
    Llvm,
    /// One object a line for each function, with its tables
    Json,
    /// The table, for a review comment
    Markdown,
    /// The table, as a picture
    Svg,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let input = Input::read(&arguments.file)?;
    let document = input.open(&input::settings(flags)?, Keep::LastStage)?;
    let stage = document.last_stage();
    let format = match arguments.format {
        Format::Llvm => return input::write_output(flags, &stage.live_intervals()),
        Format::Table => LivenessFormat::Text,
        Format::Markdown => LivenessFormat::Markdown,
        Format::Svg => LivenessFormat::Svg,
        Format::Json => LivenessFormat::Json,
    };
    input::stream_output(flags, |out| {
        input.accept(stage.write_liveness(format, &mut *out).map_err(Into::into))?;
        if format == LivenessFormat::Text {
            out(&pasted_intervals(stage));
        }
        Ok(())
    })
}

/// LLVM's own intervals, if the input has them, each with ours below it where the two differ.
fn pasted_intervals(stage: &Stage) -> String {
    let mut text = String::new();
    for (function, name) in stage.function_names().enumerate() {
        let rows = stage.pasted_intervals(function);
        if !rows.is_empty() {
            text += &format!("\nThe pasted intervals of {name}, against the recomputed ones:\n");
        }
        for row in rows {
            let lanes = row.lanes.map(|lanes| format!(" L{lanes}")).unwrap_or_default();
            let label = row.register + &lanes;
            text += &match row.difference {
                None => format!("  same     {label} {}\n", row.pasted),
                Some(difference) => format!(
                    "  differs  {label}: {difference}\n    pasted      {}\n    recomputed  {}\n",
                    row.pasted, row.recomputed
                ),
            };
        }
    }
    text
}
