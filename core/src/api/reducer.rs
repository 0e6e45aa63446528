//! Shrinks an input while its finding stays.

use lanescope_protocol::check::{CheckOptions, Comparison, Role, Verdict};
use lanescope_protocol::reduce::Progress;
use lanescope_protocol::{Diagnostic, Settings};

use super::export::{llc_command, standalone};
use super::{Document, Keep, OpenError, Stage};
use crate::mir::Function;
use crate::reduce::{Candidate, Search};
use crate::text::MirFile;
use crate::verify;

/// Runs a pass that is not ours: from MIR and the settings to MIR, or else to the gist of its error.
pub type OtherPass = Box<dyn FnMut(&str, &Settings) -> Result<String, String>>;

/// A reduction under way. Call [`Self::step`] until it is done, or stop at any time:
/// [`Self::mir`] always has the finding.
pub struct Reducer {
    judge: Judge,
    finding: Finding,
    search: Search,
    progress: Progress,
}

/// What must stay. Messages are compared without their names and numbers.
#[derive(Clone, PartialEq)]
enum Finding {
    /// With the number of the pass, and the kind of fault.
    Verdict(Verdict, usize, Signature),
    PassFails(String),
    InvalidOutput(String),
    InvalidInput(String),
}

/// What tells one fault from another, so that a reduction does not slip to another.
type Signature = Vec<String>;

struct Judge {
    settings: Settings,
    options: CheckOptions,
    other_pass: Option<OtherPass>,
    /// What the verifier says of the original, which is all that it may say of a candidate.
    tolerated: Vec<String>,
}

impl Reducer {
    /// Takes the gravest finding in any function: `wrong`, a pass's error, a verifier error after
    /// the passes, one before them, `hazard` or `unknown`. `other_pass` runs in place of our passes.
    pub fn new(
        input: &str,
        settings: &Settings,
        options: CheckOptions,
        other_pass: Option<OtherPass>,
    ) -> Result<Self, OpenError> {
        let (file, settings) = standalone(input, settings)?;
        if other_pass.is_none() {
            super::setup::pipeline(&settings)?;
        }
        let mut judge = Judge { settings, options, other_pass, tolerated: Vec::new() };
        let candidates = file.functions.iter().filter_map(|function| {
            let functions = vec![function.clone()];
            let candidate =
                Candidate::new(MirFile { ir_module: file.ir_module.clone(), functions });
            judge.tolerated = objections(function);
            let findings = judge.findings(&candidate.text(), None);
            Some((findings.into_iter().min_by_key(Finding::rank)?, candidate))
        });
        let (finding, start) =
            candidates.min_by_key(|(finding, _)| finding.rank()).ok_or_else(|| {
                Diagnostic::error("there is no finding to keep").with_help(
                    "a reduction needs `wrong`, `hazard`, `unknown`, a verifier error or a pass that fails",
                )
            })?;
        judge.tolerated = objections(&start.file.functions[0]);
        let search = Search::new(start);
        let instructions = search.size().instructions;
        let progress = Progress {
            finding: judge.describe(&finding),
            tried: 0,
            instructions,
            original_instructions: file.functions.iter().map(|it| it.all_insts().count()).sum(),
            is_done: false,
        };
        Ok(Self { judge, finding, search, progress })
    }

    /// Judges one candidate.
    pub fn step(&mut self) -> &Progress {
        let Self { judge, finding, search, progress } = self;
        progress.is_done =
            !search.step(|text| judge.findings(text, Some(finding)).contains(finding));
        progress.tried += usize::from(!progress.is_done);
        progress.instructions = search.size().instructions;
        progress
    }

    /// How far the reduction has come.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The smallest input so far, with a RUN line.
    pub fn mir(&self) -> String {
        format!("# RUN: {}\n{}", llc_command(&self.judge.settings), self.search.best().text())
    }
}

impl Finding {
    fn rank(&self) -> u8 {
        match self {
            Self::Verdict(Verdict::Wrong, ..) => 0,
            Self::PassFails(_) => 1,
            Self::InvalidOutput(_) => 2,
            Self::InvalidInput(_) => 3,
            Self::Verdict(Verdict::Hazard, ..) => 4,
            Self::Verdict(..) => 5,
        }
    }
}

impl Judge {
    /// With `wanted`, it looks only for findings of that kind.
    fn findings(&mut self, text: &str, wanted: Option<&Finding>) -> Vec<Finding> {
        let unchanged =
            Settings { passes: Vec::new(), variants: Vec::new(), ..self.settings.clone() };
        let Ok(mut document) = Document::open(text, &unchanged, Keep::EveryStage) else {
            return Vec::new();
        };
        let input = &document.stages()[0];
        if !objections(&input.file.functions[0]).iter().all(|it| self.tolerated.contains(it)) {
            return Vec::new();
        }
        let mut findings: Vec<Finding> = errors(input).map(Finding::InvalidInput).collect();
        if matches!(wanted, Some(Finding::InvalidInput(_))) {
            return findings;
        }
        let output = match self.other_pass.as_mut().map(|pass| pass(text, &self.settings)) {
            Some(Ok(output)) => Document::open(&output, &unchanged, Keep::LastStage).ok(),
            Some(Err(error)) => {
                findings.push(Finding::PassFails(gist(&error)));
                None
            }
            None => {
                let _ = document.run_passes(&self.settings, Keep::EveryStage);
                let failure = document.diagnostics().iter().find(|it| it.is_error());
                findings.extend(failure.map(|error| Finding::PassFails(gist(&error.message))));
                None
            }
        };
        let stages: Vec<&Stage> =
            document.stages().iter().chain(output.as_ref().map(Document::last_stage)).collect();
        for (number, [before, after]) in stages.array_windows().enumerate() {
            if matches!(wanted, None | Some(Finding::InvalidOutput(_))) {
                findings.extend(
                    errors(after)
                        .filter(|it| !self.tolerated.contains(it))
                        .map(Finding::InvalidOutput),
                );
            }
            if wanted
                .is_none_or(|wanted| matches!(wanted, Finding::Verdict(_, at, _) if *at == number))
            {
                let comparison = before.check_function(0, after, self.options);
                let comparison = comparison.filter(|it| it.verdict != Verdict::Proved);
                findings.extend(
                    comparison.map(|it| Finding::Verdict(it.verdict, number, signature(&it))),
                );
            }
        }
        findings
    }

    fn describe(&self, finding: &Finding) -> String {
        match finding {
            Finding::Verdict(verdict, ..) if self.other_pass.is_some() => {
                format!("`{verdict}` after llc")
            }
            Finding::Verdict(verdict, pass, _) => {
                format!("`{verdict}` after `{}`", self.settings.passes[*pass])
            }
            Finding::PassFails(error) => format!("the failure \"{error}\""),
            Finding::InvalidOutput(error) => format!("the verifier's \"{error}\" on the output"),
            Finding::InvalidInput(error) => format!("the verifier's \"{error}\""),
        }
    }
}

/// Of a `wrong`: whether a lane is lost or changed, and what lost it. Of an `unknown`: what is missing.
fn signature(comparison: &Comparison) -> Signature {
    let is_lost = comparison.marks.first().is_some_and(|it| it.label == "reads undefined");
    let causes = comparison.marks.iter().filter(|it| is_lost && it.role == Role::Writer);
    match comparison.verdict {
        Verdict::Wrong => causes.map(|it| it.label.clone()).chain([is_lost.to_string()]).collect(),
        _ => Vec::from_iter(comparison.open.first().map(|place| gist(&place.message))),
    }
}

fn errors(stage: &Stage) -> impl Iterator<Item = String> + use<> {
    stage.verify(0).into_iter().filter(Diagnostic::is_error).map(|error| gist(&error.message))
}

/// The verifier's errors, with liveness checked even if the function does not ask for that.
fn objections(function: &Function) -> Vec<String> {
    let mut function = std::borrow::Cow::Borrowed(function);
    if !function.properties.tracks_liveness {
        function.to_mut().properties.tracks_liveness = true;
    }
    let findings = verify::verify(&function).into_iter().map(|it| it.diagnostic(&function));
    findings.filter(Diagnostic::is_error).map(|error| gist(&error.message)).collect()
}

/// A message without what changes as a function shrinks: quoted names, and words with numbers.
fn gist(message: &str) -> String {
    let unquoted: Vec<&str> = message.split('`').step_by(2).collect();
    let unquoted = unquoted.join("…");
    let words =
        unquoted.split(' ').map(|word| if word.contains(char::is_numeric) { "…" } else { word });
    words.collect::<Vec<_>>().join(" ")
}
