//! What one RUN line asks for.

use super::options::Options;
use crate::text::llc_flags::LlcFlags;
use crate::text::shell;

/// `llc FLAGS`, `llc FLAGS | FileCheck FLAGS` or `llc FLAGS -o %t && FileCheck FLAGS < %t`.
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
                let (input, words) = without_input(words);
                if input.is_some() && input != output_file(&commands[0], &flags) {
                    return Err("FileCheck reads a file other than llc's output".into());
                }
                Some(Options::parse(&words)?)
            }
            _ => return Err("it runs other programs than llc and FileCheck".into()),
        };
        Ok(Self { flags, prints_intervals: command.contains("print<live-intervals>"), check })
    }
}

/// Where llc's MIR goes, unless that is a pipe.
fn output_file(words: &[String], flags: &LlcFlags) -> Option<String> {
    let redirected =
        || words.array_windows().find(|[mark, _]| mark == ">").map(|[_, it]| it.clone());
    flags.output.clone().filter(|output| output != "-").or_else(redirected)
}

/// The file that FileCheck reads, if it names one, and its other words.
fn without_input(words: &[String]) -> (Option<String>, Vec<String>) {
    let (mut input, mut others, mut words) = (None, Vec::new(), words.iter());
    while let Some(word) = words.next() {
        match word.strip_prefix('<').or(word.trim_start_matches('-').strip_prefix("input-file")) {
            Some("") => input = words.next().cloned(),
            Some(attached) => input = Some(attached.trim_start_matches('=').into()),
            None => others.push(word.clone()),
        }
    }
    (input, others)
}
