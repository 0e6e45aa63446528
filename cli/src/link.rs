//! `lanescope link`

use std::path::PathBuf;

use lanescope_core::{LlcFlags, Log, MAX_LOG_BYTES, declared_settings, diff_sides};
use lanescope_protocol::{Settings, State, link};

use crate::input::{self, Input, refuse, unusable};
use crate::{Outcome, check_log};

pub const DEFAULT_BASE: &str = "http://localhost:8080/";

#[derive(clap::Args)]
pub struct Arguments {
    /// The MIR, or `-` for standard input
    #[arg(required_unless_present = "decode")]
    file: Option<PathBuf>,
    /// Output from elsewhere, to compare with FILE
    after: Option<PathBuf>,
    /// Keeps one step of a log, as `check LOG` numbers them
    #[arg(long, value_name = "FUNCTION:N", conflicts_with = "after")]
    step: Option<String>,
    /// Where the playground is served
    #[arg(long, value_name = "URL", default_value = DEFAULT_BASE)]
    base: String,
    /// Prints the MIR in a permalink
    #[arg(long, value_name = "URL", conflicts_with = "file")]
    decode: Option<String>,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let Some(file) = &arguments.file else {
        let state =
            link::decode(arguments.decode.as_deref().unwrap_or_default()).map_err(unusable)?;
        return input::write_output(flags, &state.input);
    };
    let Input { name, text } = Input::read_up_to(file, MAX_LOG_BYTES)?;
    let (input, output) = panes(text, arguments)?;
    let input = Input { name, text: input };
    let settings = input.settings_with_passes(flags)?;
    let link = permalink(&arguments.base, settings, input.text, output).map_err(unusable)?;
    input::write_output(flags, &(link + "\n"))
}

pub fn permalink(
    base: &str,
    mut settings: Settings,
    input: String,
    output: Option<String>,
) -> Result<String, String> {
    // The page shows the target in its menus, so the link must name it.
    if settings.triple.is_none() && settings.march.is_none() {
        let Settings { triple, march, cpu, attributes, abi, .. } = declared_settings(&input);
        settings = Settings {
            triple,
            march,
            cpu: settings.cpu.or(cpu),
            attributes: [attributes, settings.attributes].concat(),
            abi: settings.abi.or(abi),
            ..settings
        };
    }
    let fragment = link::encode(&State { settings, input, output, ..State::default() })
        .map_err(|error| error.to_string())?;
    Ok(format!("{}{fragment}", base.split('#').next().unwrap_or_default()))
}

/// The input and, if there is one, the output from elsewhere.
fn panes(text: String, arguments: &Arguments) -> Outcome<(String, Option<String>)> {
    let [input, output] = if let Some(after) = &arguments.after {
        [text, Input::read(after)?.text]
    } else if let Some(step) = &arguments.step {
        let log = Log::open(&text).map_err(refuse)?;
        check_log::sides_of_step(&log.ok_or_else(|| unusable("`--step` needs a log"))?, step)?
    } else if let Some(sides) = diff_sides(&text) {
        sides
    } else {
        return Ok((text, None));
    };
    Ok((input, Some(output)))
}
