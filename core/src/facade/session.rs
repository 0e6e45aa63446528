//! Answers the page's requests about one input after another.

use std::ops::Range;

use lanescope_protocol::explore::{Answer, Question};
use lanescope_protocol::lanes::LaneTable;
use lanescope_protocol::page::{
    Outline, PassOutcome, Problem, Remark, Request, Response, Selection, StageView, Summary, Update,
};
use lanescope_protocol::{Diagnostic, LineIndex, Settings};

use super::explore::Explorer;
use super::setup::{self, Subtargets};
use super::{Document, Keep, LaneView, Numbering, OpenError, catalog};
use crate::text::llc_flags::LlcFlags;
use crate::{passes, text};

/// The engine's side of the page. It keeps the last input that could be read.
#[derive(Default)]
pub struct Session {
    current: Option<Current>,
}

/// Give `core/data/NAME.bin` to [`crate::install_tables`], and send the request again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the tables `{0}` are not installed")]
pub struct NeedsTables(pub &'static str);

struct Current {
    input: String,
    document: Document,
    /// The MIR of each stage.
    texts: Vec<String>,
    /// The table last asked for, by stage and function, since scrolling asks for it again.
    lanes: Option<((usize, usize), LaneView)>,
    explorer: Explorer,
}

impl Session {
    pub fn handle(&mut self, request: &Request) -> Result<Response, NeedsTables> {
        let current = self.current.as_mut();
        Ok(match request {
            Request::Catalog => Response::Catalog(catalog::catalog()),
            Request::Update(update) => Response::Update(Box::new(self.update(update)?)),
            Request::Explore(question) => {
                Response::Explore(current.and_then(|current| current.explore(question)))
            }
            Request::Stage(selection) => {
                Response::Stage(current.map(|current| current.stage(selection)))
            }
            Request::Lanes(selection, rows) => {
                Response::Lanes(current.and_then(|current| current.lanes(selection, rows.clone())))
            }
        })
    }

    fn update(&mut self, update: &Update) -> Result<Summary, NeedsTables> {
        let source = text::Outline::of(&update.input);
        let declared = setup::declared(&source);
        let has_changed =
            update.previously_declared.as_ref().is_some_and(|previous| *previous != declared);
        let adopted = has_changed.then(|| following(&source, &declared, &update.settings));
        let settings = adopted.as_ref().unwrap_or(&update.settings);
        let target = match Subtargets::new(&source, settings) {
            Ok(subtargets) => catalog::target_in_use(subtargets.target, &subtargets.triple),
            Err(OpenError::NeedsTables(name)) => return Err(NeedsTables(name)),
            Err(OpenError::Unusable(_)) => None,
        };

        // A pasted test may name a pass that we lack. The stages before that one are still worth seeing.
        let mut runnable = settings.clone();
        runnable.passes = settings
            .passes
            .iter()
            .take_while(|name| passes::named(name).is_some())
            .cloned()
            .collect();
        let (diagnostics, outline) =
            match Document::open(&update.input, &runnable, Keep::EveryStage) {
                Ok(document) => {
                    let diagnostics = document
                        .diagnostics()
                        .iter()
                        .cloned()
                        .chain(setup::pipeline(settings).err())
                        .collect();
                    let current = self.current.insert(Current::new(update.input.clone(), document));
                    (diagnostics, Some(current.outline(settings.passes.len())))
                }
                Err(OpenError::Unusable(diagnostics)) => (diagnostics, None),
                Err(OpenError::NeedsTables(name)) => return Err(NeedsTables(name)),
            };
        Ok(Summary {
            declared,
            adopted,
            target,
            problems: problems(&update.input, diagnostics),
            outline,
        })
    }
}

/// The user's settings, overridden by as much as the input declares.
fn following(source: &text::Outline, declared: &Settings, chosen: &Settings) -> Settings {
    let names_target = declared.triple.is_some() || declared.march.is_some();
    let mut settings = if names_target { declared } else { chosen }.clone();
    let has_run_line =
        source.run_lines.iter().any(|run| LlcFlags::of_run_line(&run.command).is_some());
    let pipeline = if has_run_line { declared } else { chosen };
    settings.passes.clone_from(&pipeline.passes);
    settings.variants.clone_from(&pipeline.variants);
    settings
}

fn problems(input: &str, diagnostics: Vec<Diagnostic>) -> Vec<Problem> {
    let lines = LineIndex::new(input);
    let problem = |Diagnostic { severity, span, message, help }| Problem {
        severity,
        range: span.map(|span| lines.range(span)),
        message,
        help,
    };
    diagnostics.into_iter().map(problem).collect()
}

impl Current {
    fn new(input: String, document: Document) -> Self {
        let texts = document.stages().iter().map(|stage| stage.mir(Numbering::AsWritten)).collect();
        Self { input, document, texts, lanes: None, explorer: Explorer::default() }
    }

    fn outline(&self, pass_count: usize) -> Outline {
        let outcome = |pair: &[String]| {
            if pair[0] == pair[1] { PassOutcome::Unchanged } else { PassOutcome::Changed }
        };
        let finished = self.texts.windows(2).map(outcome);
        Outline {
            functions: self.document.last_stage().function_names().map(String::from).collect(),
            // The pipeline stops short only at a pass that failed.
            passes: finished.chain([PassOutcome::Failed]).take(pass_count).collect(),
        }
    }

    fn stage(&self, selection: &Selection) -> StageView {
        let (stage, function) = self.resolve(selection);
        let lines = LineIndex::new(&self.input);
        let remark = |note: Diagnostic| Remark {
            range: note.span.map(|span| lines.range(span)),
            message: note.message,
        };
        StageView {
            stage,
            text: self.texts[stage].clone(),
            previous_text: stage.checked_sub(1).map(|previous| self.texts[previous].clone()),
            remarks: self.document.stages()[stage]
                .remarks(function)
                .into_iter()
                .map(remark)
                .collect(),
        }
    }

    fn lanes(&mut self, selection: &Selection, rows: Range<usize>) -> Option<LaneTable> {
        let key @ (stage, function) = self.resolve(selection);
        let view = match self.lanes.take() {
            Some((cached, view)) if cached == key => view,
            _ => self.document.stages()[stage].lanes(function)?,
        };
        let lines = LineIndex::new(&self.input);
        let table = view.table(rows, |span| lines.range(span));
        self.lanes = Some((key, view));
        Some(table)
    }

    fn explore(&mut self, question: &Question) -> Option<Box<Answer>> {
        let key @ (stage, _) = self.resolve(&question.selection);
        self.explorer
            .answer(question, &self.document.stages()[stage], key, &self.input)
            .map(Box::new)
    }

    /// The positions of the stage and of the function.
    fn resolve(&self, selection: &Selection) -> (usize, usize) {
        let last = self.texts.len() - 1;
        let mut names = self.document.last_stage().function_names();
        let function = names.position(|name| Some(name) == selection.function.as_deref());
        (selection.stage.map_or(last, |stage| stage.min(last)), function.unwrap_or_default())
    }
}
