//! An input, read and run through a pipeline.

use lanescope_protocol::{Diagnostic, Settings};

use super::Stage;
use super::setup::{self, Subtargets};
use crate::analysis::intervals::Liveness;
use crate::passes::{Context, Pass};
use crate::text::Pasted;
use crate::text::{self, MirFile, Outline};

/// Why there is no [`Document`].
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum OpenError {
    /// Give `core/data/NAME.bin`, or the file that [`Settings::tables`] names, to
    /// [`crate::install_tables`] and try again. The feature `embedded-tables` has all of the former.
    #[error("the tables `{0}` are not installed")]
    NeedsTables(&'static str),
    /// The input or the settings cannot be used. At least one of these is an error.
    #[error("the input or the settings cannot be used")]
    Unusable(Vec<Diagnostic>),
}

/// Give `core/data/NAME.bin` to [`crate::install_tables`], and send the request again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the tables `{0}` are not installed")]
pub struct NeedsTables(pub &'static str);

impl From<Diagnostic> for OpenError {
    fn from(error: Diagnostic) -> Self {
        Self::Unusable(vec![error])
    }
}

/// How much of a pipeline's work a [`Document`] holds on to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Keep {
    /// The input and each pass's output, with remarks.
    EveryStage,
    /// Only the final output, which is quicker.
    LastStage,
}

/// MIR, and what a pipeline of passes makes of it.
pub struct Document {
    /// Never empty.
    stages: Vec<Stage>,
    diagnostics: Vec<Diagnostic>,
}

impl Document {
    /// Reads `input` and runs the passes in `settings`. If a pass fails, the pipeline stops there
    /// and [`Self::diagnostics`] has its error.
    pub fn open(input: &str, settings: &Settings, keep: Keep) -> Result<Self, OpenError> {
        setup::pipeline(settings)?;
        let (file, diagnostics) = read(input, settings)?;
        let first = Stage { source: Some(input.into()), ..Stage::new(None, file, settings) };
        let mut document = Self { stages: vec![first], diagnostics };
        document.run_passes(settings, keep)?;
        Ok(document)
    }

    /// Runs the passes in `settings` on the last stage, as [`Self::open`] does on the input. The
    /// error is for a pass or a variant that does not exist.
    pub fn run_passes(&mut self, settings: &Settings, keep: Keep) -> Result<(), Diagnostic> {
        let mut liveness = Vec::new();
        for pass in setup::pipeline(settings)? {
            if !self.run(pass, settings, keep, &mut liveness) {
                break;
            }
        }
        Ok(())
    }

    /// Warnings about the input, and the errors of a pass that failed.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Under [`Keep::EveryStage`], the input and then one for each pass that finished.
    pub fn stages(&self) -> &[Stage] {
        &self.stages
    }

    /// The output of the last pass that finished, or the input if there is none.
    pub fn last_stage(&self) -> &Stage {
        &self.stages[self.stages.len() - 1]
    }

    /// Takes the stages of another document for those that follow this one's.
    pub(crate) fn append(&mut self, other: Self) {
        self.stages.extend(other.stages);
    }

    /// Returns whether the pass took every function. `liveness` is what the pass before left of each.
    fn run(
        &mut self,
        pass: &'static Pass,
        settings: &Settings,
        keep: Keep,
        liveness: &mut Vec<Option<Liveness>>,
    ) -> bool {
        let last = self.stages.len() - 1;
        let file = match keep {
            Keep::EveryStage => self.stages[last].file.clone(),
            Keep::LastStage => std::mem::take(&mut self.stages[last].file),
        };
        let mut stage = Stage::new(Some(pass), file, settings);
        let earlier = self.diagnostics.len();
        let mut inherited = std::mem::take(liveness).into_iter();
        for function in &mut stage.file.functions {
            let mut context =
                Context::new(settings, keep == Keep::EveryStage, inherited.next().flatten());
            if let Err(error) = pass.run(function, &mut context) {
                let place = error.inst.and_then(|inst| function[inst].origin);
                self.diagnostics.push(
                    Diagnostic::error(format!("in `{}`: {}", function.name, error.message))
                        .at(place),
                );
            }
            stage.remarks.push(context.remarks.unwrap_or_default());
            liveness.push(context.left);
        }
        let has_finished = self.diagnostics.len() == earlier;
        if has_finished {
            self.stages.drain(..if keep == Keep::LastStage { last + 1 } else { 0 });
            self.stages.push(stage);
        }
        has_finished
    }
}

fn read(input: &str, settings: &Settings) -> Result<(MirFile, Vec<Diagnostic>), OpenError> {
    let pasted = Pasted::new(input);
    let outline = Outline::of(&pasted);
    outline.require_functions().map_err(OpenError::Unusable)?;
    let mut subtargets = Subtargets::new(&outline, settings)?;
    let mut diagnostics = Vec::new();
    let file = text::read(&outline, |ir| subtargets.for_function(ir), &mut diagnostics);
    diagnostics.append(&mut subtargets.warnings);
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    if diagnostics.iter().any(Diagnostic::is_error) {
        Err(OpenError::Unusable(diagnostics))
    } else {
        Ok((file, diagnostics))
    }
}
