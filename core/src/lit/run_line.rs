//! What one RUN line asks for.

use super::options::Options;
use crate::text::llc_flags::LlcFlags;
use crate::text::shell;

/// `llc FLAGS`, `llc FLAGS | FileCheck FLAGS` or `llc FLAGS -o %t && FileCheck FLAGS < %t`.
pub struct Run {
    pub flags: LlcFlags,
    pub prints_intervals: bool,
    pub check: Option<Options>,
    /// Why our passes cannot stand in for llc, though a real llc's output can be checked.
    pub needs_llc: Option<&'static str>,
}

impl Run {
    /// The error says why the line cannot be run here.
    pub fn parse(command: &str) -> Result<Self, String> {
        let flags = LlcFlags::of_run_line(command).ok_or("it does not run llc")?;
        let commands = shell::commands(command).unwrap_or_default();
        let words = commands.concat();
        let needs_llc = if words.first().is_some_and(|word| word == "not") {
            Some("it expects llc to fail, with llc's own message")
        } else if words.iter().any(|word| word.trim_start_matches('-').starts_with("debug-only")) {
            Some("it reads llc's debug output")
        } else if !flags.names_passes && flags.bounds.iter().all(|bound| bound.is_start) {
            Some("it runs llc through to assembly")
        } else {
            None
        };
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
        Ok(Self {
            flags,
            prints_intervals: command.contains("print<live-intervals>"),
            check,
            needs_llc,
        })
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
