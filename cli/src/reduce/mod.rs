//! `lanescope reduce`

mod isolate;
mod obstacle;
mod script;

use std::path::PathBuf;

use lanescope_core::{LlcFlags, Reducer};
use lanescope_protocol::check::CheckOptions;

use self::obstacle::Obstacle;
use crate::Outcome;
use crate::input::{self, Input};
use crate::llc::Llc;
use crate::llc::flags::{overridden, with_run_line};
use crate::llc::source::{Language, Source};
use crate::own_llc::LlcArguments;

#[derive(clap::Args)]
pub struct Arguments {
    /// The MIR, or `-` for standard input. Without `-run-pass`, its RUN line names the passes.
    /// With `--llc`, it may be LLVM IR
    #[arg(default_value = "-")]
    file: PathBuf,
    #[command(flatten)]
    llc: LlcArguments,
    /// Keeps a candidate if this program, given its path, exits with 0
    #[arg(long, value_name = "PROGRAM", conflicts_with = "llc")]
    test: Option<PathBuf>,
    /// Takes each IMPLICIT_DEF for a value that must be kept
    #[arg(long)]
    implicit_def_is_value: bool,
}

pub struct Reduction {
    pub reducer: Reducer,
    /// What stays, in words.
    kept: String,
    /// All of them, if the user's llc runs the passes.
    llc_flags: Option<Vec<String>>,
}

pub fn execute(arguments: &Arguments, flags: &LlcFlags) -> Outcome {
    let options = CheckOptions {
        implicit_def_is_value: arguments.implicit_def_is_value,
        ..CheckOptions::default()
    };
    let mut reduction = if let Some(own) = arguments.llc.open(flags)? {
        let (source, flags) = own.read(&arguments.file)?;
        Reduction::through_llc(own.llc, source, flags, options).map_err(Obstacle::report)?
    } else if let Some(program) = &arguments.test {
        let input = Input::read(&arguments.file)?;
        let reducer = script::reducer(program, &input, flags, arguments.llc.limits.limits())?;
        Reduction { reducer, kept: format!("what {} accepts", program.display()), llc_flags: None }
    } else {
        let input = Input::read(&arguments.file)?;
        let settings = input.settings_with_passes(flags)?;
        let reducer = input.accept(Reducer::new(&input.text, &settings, options, None))?;
        Reduction { kept: reducer.progress().finding.clone(), reducer, llc_flags: None }
    };
    let mut shown = reduction.reducer.progress().instructions;
    eprintln!("keeping {}", reduction.kept);
    while !reduction.reducer.step().is_done {
        let progress = reduction.reducer.progress();
        if progress.instructions * 4 <= shown * 3 && progress.instructions < shown {
            shown = progress.instructions;
            eprintln!("{shown} instructions after {} candidates", progress.tried);
            // So that an interrupted run leaves its best result.
            if flags.output.as_deref().is_some_and(|path| path != "-") {
                input::write_output(flags, &reduction.best())?;
            }
        }
    }
    let progress = reduction.reducer.progress();
    eprintln!(
        "reduced {} instructions to {} in {} candidates",
        progress.original_instructions, progress.instructions, progress.tried
    );
    input::write_output(flags, &reduction.best())
}

impl Reduction {
    pub fn through_llc(
        llc: Llc,
        source: Source,
        flags: Vec<String>,
        options: CheckOptions,
    ) -> Result<Self, Obstacle> {
        let (source, flags) = isolate::finding(&llc, source, flags, options)?;
        let input = Input { text: source.text().into(), name: source.name };
        let settings = LlcFlags::parse(flags.iter().cloned(), |_| false).settings;
        let piped = Language::Mir.piped(&flags);
        if let Some(trouble) = llc.run(&piped, b"").trouble {
            return Err(Obstacle::said(format!("llc refuses the flags: {}", trouble.message)));
        }
        let reading = overridden(piped.clone(), &["-run-pass=none".into()]);
        if let Some(trouble) = llc.run(&reading, input.text.as_bytes()).trouble {
            let message = format!("llc cannot read {}: {}", input.name, trouble.message);
            return Err(Obstacle::said(message));
        }
        let pass = move |mir: &str, _: &_| {
            let run = llc.run(&piped, mir.as_bytes());
            let Some(trouble) = run.trouble else { return Ok(run.output) };
            if trouble.message.starts_with("error: <stdin>:") {
                // llc could not read this candidate, so no pass has run.
                return Ok(String::new());
            }
            Err(trouble.message
                + &trouble.pass.map(|pass| format!(" in {pass}")).unwrap_or_default())
        };
        let reducer = Reducer::new(&input.text, &settings, options, Some(Box::new(pass)))
            .map_err(|error| Obstacle::Input(input, error))?;
        Ok(Self { kept: reducer.progress().finding.clone(), reducer, llc_flags: Some(flags) })
    }

    pub fn best(&self) -> String {
        let mir = self.reducer.mir();
        let Some((flags, (_, body))) = self.llc_flags.as_ref().zip(mir.split_once('\n')) else {
            return mir;
        };
        with_run_line(flags, body)
    }
}
