//! What one RUN line asks for.

use super::options::Options;
use crate::text::llc_flags::LlcFlags;
use crate::text::shell;

/// `llc FLAGS`, or `llc FLAGS | FileCheck FLAGS`.
pub struct Run {
    pub flags: LlcFlags,
    pub prints_intervals: bool,
    pub check: Option<Options>,
}

impl Run {
    /// The error says why the line cannot be run here.
    pub fn parse(command: &str) -> Result<Self, String> {
        let flags = LlcFlags::of_run_line(command).ok_or("it does not run llc")?;
        let commands = shell::commands(command).unwrap_or_default();
        let words = commands.concat();
        if words.first().is_some_and(|word| word == "not") {
            return Err("it expects llc to fail, with llc's own message".into());
        }
        if words.iter().any(|word| word.trim_start_matches('-').starts_with("debug-only")) {
            return Err("it reads llc's debug output".into());
        }
        if !flags.names_passes && flags.bounds.iter().all(|bound| bound.is_start) {
            return Err("it runs llc through to assembly".into());
        }
        let mut stages = commands.iter().map(Vec::as_slice);
        let check = match (stages.nth(1), stages.next()) {
            (None, _) => None,
            (Some([program, words @ ..]), None) if program.contains("FileCheck") => {
                Some(Options::parse(words)?)
            }
            _ => return Err("it runs other programs than llc and FileCheck".into()),
        };
        Ok(Self { flags, prints_intervals: command.contains("print<live-intervals>"), check })
    }
}
