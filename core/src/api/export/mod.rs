//! Files for a real llc. Where one may not work in llc 22, a `# NOTE:` line in it says why.

mod caveats;

use lanescope_protocol::{Diagnostic, Settings};

use super::{Document, Keep, Numbering, OpenError, Stage, setup};
use crate::text::MirFile;
use crate::text::llc_flags::LlcFlags;
use crate::text::print::{self, Naming, Style};
use crate::text::standalone::make_standalone;
use crate::{lit, passes};

const STYLE: Style = Style { naming: Naming::Written, simplify: true };

/// The input as a `.mir` file that llc reads, whether it was one, a dump or a fragment. Its RUN line
/// has the target and the passes. `# NOTE:` lines after that say what llc 22 lacks for it.
pub fn export_mir(input: &str, settings: &Settings) -> Result<String, OpenError> {
    let Exported { file, settings, notes } = Exported::of(input, settings)?;
    let text = print::file(&file, STYLE).text;
    Ok(format!("# RUN: {}\n{}{text}", llc_command(&settings), note_lines(&notes)))
}

/// The input as a test with generated CHECK lines: for `output` if there is one, or else for what
/// the passes make of it. llc has no variants, so they are left out. `# NOTE:` lines say what may
/// make the test fail in llc 22.
pub fn export_lit_test(
    input: &str,
    settings: &Settings,
    output: Option<&str>,
) -> Result<String, OpenError> {
    let Exported { file, settings, mut notes } = Exported::of(input, settings)?;
    let expected = match output {
        Some(output) => standalone(output, &settings)?.0,
        None => {
            let text = print::file(&file, STYLE).text;
            let document = Document::open(&text, &settings, Keep::LastStage)?;
            if document.diagnostics().iter().any(Diagnostic::is_error) {
                let errors = document.diagnostics().iter().map(|error| error.clone().at(None));
                return Err(OpenError::Unusable(errors.collect()));
            }
            document.last_stage().file.clone()
        }
    };
    notes.extend(caveats::of_expectation(&settings, output.is_some()));
    let text = lit::with_checks(&file, &expected, output.is_some(), settings.simplify_mir);
    let (command, notes) = (llc_command(&settings), note_lines(&notes));
    Ok(format!("# RUN: {command} | FileCheck %s\n{notes}\n{text}"))
}

impl Stage {
    /// [`Self::mir`] without what only Lanescope reads, and with a `# NOTE:` line for whatever
    /// llc 22 still lacks.
    pub fn mir_for_llc(&self, numbering: Numbering) -> String {
        let mut file = self.file.clone();
        make_standalone(&mut file);
        let notes = caveats::fit_for_llc(&mut file);
        let naming = if numbering == Numbering::Llc { Naming::Llc } else { Naming::Written };
        note_lines(&notes) + &print::file(&file, Style { naming, simplify: self.simplify }).text
    }
}

struct Exported {
    file: MirFile,
    settings: Settings,
    notes: Vec<String>,
}

impl Exported {
    fn of(input: &str, settings: &Settings) -> Result<Self, OpenError> {
        let (mut file, mut settings) = standalone(input, settings)?;
        let mut notes = caveats::fit_for_llc(&mut file);
        notes.extend(caveats::of_variants(&std::mem::take(&mut settings.variants)));
        Ok(Self { file, settings, notes })
    }
}

fn note_lines(notes: &[String]) -> String {
    // A name from the input must not end the comment, or be a directive to lit or FileCheck.
    let inert = |note: &String| note.replace(char::is_control, " ").replace(':', ";");
    notes.iter().map(|note| format!("# NOTE: {}\n", inert(note))).collect()
}

/// The functions, and settings that name all that the input's own RUN line or module did.
pub(crate) fn standalone(
    input: &str,
    settings: &Settings,
) -> Result<(MirFile, Settings), OpenError> {
    let settings = setup::spelled_out(input, settings);
    let unchanged = Settings { passes: Vec::new(), ..settings.clone() };
    let mut file = Document::open(input, &unchanged, Keep::LastStage)?.last_stage().file.clone();
    make_standalone(&mut file);
    Ok((file, settings))
}

pub(crate) fn llc_command(settings: &Settings) -> String {
    let current = |name: &String| passes::named(name).map_or(name.clone(), |pass| pass.name.into());
    let settings =
        Settings { passes: settings.passes.iter().map(current).collect(), ..settings.clone() };
    let is_plain = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_=+,.".contains(&byte))
    };
    let quoted = |word: String| match is_plain(&word) {
        true => word,
        false => shlex::try_quote(&word.replace(char::is_control, "")).unwrap_or_default().into(),
    };
    let flags: Vec<String> = LlcFlags::words(&settings).into_iter().map(quoted).collect();
    format!("llc {} -o - %s", flags.join(" "))
}
