//! `--llc`, as `run`, `test` and `reduce` take it.

use std::path::{Path, PathBuf};

use lanescope_core::LlcFlags;
use lanescope_protocol::Diagnostic;

use crate::input::{self, Input, unusable};
use crate::llc::source::Source;
use crate::llc::{LimitArguments, Llc, Trouble};
use crate::{Failure, Outcome};

#[derive(clap::Args)]
pub struct LlcArguments {
    /// Runs this llc in place of Lanescope's passes. It gets every flag that is not Lanescope's
    #[arg(long, value_name = "PATH")]
    llc: Option<PathBuf>,
    /// One more flag for that llc, even if Lanescope has one of that name; may be repeated
    #[arg(
        long,
        value_name = "FLAG",
        requires = "llc",
        require_equals = true,
        allow_hyphen_values = true
    )]
    llc_flag: Vec<String>,
    #[command(flatten)]
    pub limits: LimitArguments,
}

pub struct OwnLlc {
    pub llc: Llc,
    /// The flags on our command line that are for it.
    pub typed: Vec<String>,
}

impl LlcArguments {
    pub fn open(&self, flags: &LlcFlags) -> Outcome<Option<OwnLlc>> {
        let Some(path) = &self.llc else { return Ok(None) };
        let llc = Llc::open(path, self.limits.limits(), flags.settings.tables.clone())
            .map_err(unusable)?;
        let typed = [typed_flags(&llc, flags)?, self.llc_flag.clone()].concat();
        Ok(Some(OwnLlc { llc, typed }))
    }
}

impl OwnLlc {
    /// The file, and the flags for it: its first RUN line's, under those that were typed.
    pub fn read(&self, path: &Path) -> Outcome<(Source, Vec<String>)> {
        let source = Source::read(path)
            .map_err(|error| unusable(format!("cannot read {}: {error}", path.display())))?;
        let (table, mut flags) = (self.llc.flag_table(), Vec::new());
        if let Some((line, written)) = source.runs(table).into_iter().next() {
            let input = Input { name: source.name.clone(), text: source.text().into() };
            for flag in written {
                let Err(reason) = table.admit(&flag) else {
                    flags.push(flag);
                    continue;
                };
                let note = Diagnostic::note(format!("{reason}, so it is left out")).at(line.span);
                input.report(&[note.with_help("to pass it, give it on the command line")]);
            }
        }
        let flags = source.complete(flags, &self.typed);
        Ok((source, flags))
    }
}

pub fn typed_flags(llc: &Llc, flags: &LlcFlags) -> Outcome<Vec<String>> {
    if !flags.settings.variants.is_empty() {
        return Err(unusable("`--variant` is for Lanescope's passes, and llc has none"));
    }
    let mut typed = llc.flag_table().join(&flags.written);
    typed.retain(|flag| crate::llc::flags::name_of(flag) != "o");
    Ok(typed)
}

/// Reports it. A crash is a finding, and a refusal means that the input cannot be used.
pub fn failure(trouble: &Trouble) -> Failure {
    let failure = input::unusable(format!("llc: {}", trouble.message));
    if trouble.kind.is_finding() { Failure::Finding } else { failure }
}
