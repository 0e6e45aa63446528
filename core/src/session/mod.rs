//! Answers the page's requests about one input after another.

mod catalog;
mod comment;
mod jobs;
mod lesson;
mod links;
mod lit;
mod review;
mod run;

use std::cell::OnceCell;
use std::ops::Range;

use lanescope_protocol::assignment::AssignmentTable;
use lanescope_protocol::check::CheckOptions;
use lanescope_protocol::choices::Declared;
use lanescope_protocol::explore::{Answer, Query, Question};
use lanescope_protocol::intervals::IntervalRow;
use lanescope_protocol::page::{
    Outline, Pane, PassOutcome, Problem, Remark, Request, Response, Selection, StageView,
    StepIndex, Summary, Update,
};
use lanescope_protocol::{Diagnostic, LineIndex, Settings};

use crate::api::setup::{self, Subtargets};
use crate::api::{Document, Keep, Log, NeedsTables, Numbering, OpenError, Reducer};
use crate::text::llc_flags::LlcFlags;
use crate::views::assignment::AssignmentView;
use crate::views::explore::{Explorer, Subject};
use crate::{passes, text};

/// The engine's side of the page. It keeps the last input that could be read.
#[derive(Default)]
pub struct Session {
    current: Option<Current>,
    log: Option<Log>,
    lessons: lesson::Lessons,
}

struct Current {
    input: String,
    settings: Settings,
    check: CheckOptions,
    is_diff: bool,
    /// What made the text that the input is compared with, if that is known.
    pass: Option<String>,
    /// The step of the log that the texts are, and the settings that all its steps are checked
    /// with, until the log has been asked for its verdict.
    log_step: Option<(StepIndex, Settings)>,
    document: Document,
    /// The MIR of each stage.
    texts: Vec<String>,
    /// Made when first asked for, so that the output does not wait for the checker.
    judgements: OnceCell<Vec<review::Judgement>>,
    reducer: Option<Reducer>,
    explorer: Explorer,
    courses: Option<run::Courses>,
    /// The one last asked for, by stage and function, with the stage that it was found in.
    assignment: Option<((usize, usize), (usize, AssignmentView))>,
}

impl Session {
    pub fn handle(&mut self, request: &Request) -> Result<Response, NeedsTables> {
        if let (Request::Review(_) | Request::Export(_), Some(current), Some(log)) =
            (request, &mut self.current, &self.log)
        {
            current.adopt_verdict_of(log)?;
        }
        let current = self.current.as_mut();
        Ok(match request {
            Request::Catalog => Response::Catalog(catalog::catalog()),
            Request::Update(update) => Response::Update(Box::new(self.update(update)?)),
            Request::Explore(question) => {
                Response::Explore(current.and_then(|current| current.explore(question)))
            }
            Request::Run(question) => {
                Response::Run(current.and_then(|current| current.run(question)).map(Box::new))
            }
            Request::Lesson(place) => Response::Lesson(Box::new(self.lessons.view(place)?)),
            Request::Stage(selection) => {
                Response::Stage(current.map(|current| current.stage(selection)))
            }
            Request::Review(selection) => Response::Review(
                current.map(|current| current.review(current.resolve_output(selection))),
            ),
            Request::Assignment(selection, rows) => Response::Assignment(
                current.and_then(|current| current.assignment(selection, rows.clone())),
            ),
            Request::Intervals(selection) => {
                Response::Intervals(current.map(|it| it.intervals(selection)).unwrap_or_default())
            }
            Request::Test(line) => {
                Response::Test(current.map(|current| current.test(*line)).unwrap_or_default())
            }
            Request::Export(export) => Response::Export(
                current.map_or(Err("there is no input".into()), |current| current.export(export)),
            ),
            Request::Log(request) => Response::Log(jobs::answer_about_log(&mut self.log, request)?),
            Request::Reduce { starts_afresh } => Response::Reduce(
                current.map_or(Err("there is no input".into()), |it| it.reduce(*starts_afresh)),
            ),
        })
    }

    fn update(&mut self, update: &Update) -> Result<Summary, NeedsTables> {
        let pasted = text::Pasted::new(&update.input);
        let source = text::Outline::of(&pasted);
        let declared = declared_by(&source);
        let settings = &update.choices.over(&declared);
        let target = match Subtargets::new(&source, settings) {
            Ok(subtargets) => Some(catalog::target_in_use(subtargets.target, &subtargets.triple)),
            Err(OpenError::NeedsTables(name)) => return Err(NeedsTables(name)),
            Err(OpenError::Unusable(_)) => None,
        };

        let guess = Vec::from_iter(setup::adopted_guess(&source, settings));
        let mut problems = problems(Pane::Input, &update.input, guess);
        let opened = Current::open(update, settings, &mut problems)?;
        let outline = opened.map(|opened| self.current.insert(opened).outline());
        Ok(Summary { declared, settings: settings.clone(), target, problems, outline })
    }
}

fn declared_by(source: &text::Outline) -> Declared {
    let mut settings = setup::declared(source);
    settings.passes = setup::known_passes(settings.passes).0;
    let has_run_line =
        source.run_lines.iter().any(|run| LlcFlags::of_run_line(&run.command).is_some());
    let is_fragment = setup::adopted_guess(source, &settings).is_some();
    Declared { settings, takes_passes: !has_run_line && !is_fragment }
}

/// Reads one pane's text, and adds what is wrong with it to `found`.
fn open(
    pane: Pane,
    text: &str,
    settings: &Settings,
    found: &mut Vec<Problem>,
) -> Result<Option<Document>, NeedsTables> {
    let (diagnostics, document) = match Document::open(text, settings, Keep::EveryStage) {
        Ok(document) => (document.diagnostics().to_vec(), Some(document)),
        Err(OpenError::Unusable(diagnostics)) => (diagnostics, None),
        Err(OpenError::NeedsTables(name)) => return Err(NeedsTables(name)),
    };
    for problem in problems(pane, text, diagnostics) {
        // What is said of the flags would come once for each pane.
        if problem.range.is_some() || found.iter().all(|it| it.message != problem.message) {
            found.push(problem);
        }
    }
    Ok(document)
}

fn problems(pane: Pane, text: &str, diagnostics: Vec<Diagnostic>) -> Vec<Problem> {
    let lines = LineIndex::new(text);
    let problem = |Diagnostic { severity, span, message, help }| Problem {
        severity,
        pane,
        range: span.map(|span| lines.range(span)),
        message,
        help,
    };
    diagnostics.into_iter().map(problem).collect()
}

impl Current {
    fn open(
        update: &Update,
        settings: &Settings,
        found: &mut Vec<Problem>,
    ) -> Result<Option<Self>, NeedsTables> {
        let input = &update.input;
        let new_side = || text::Pasted::new(input).diff_sides().map(|[_, new]| new);
        let output = update.output.clone().or_else(new_side);
        let mut runnable = settings.clone();
        if output.is_some() {
            runnable.passes.clear();
        }
        // A link may name a pass that we lack. The stages before that one are still worth seeing.
        found.extend(problems(
            Pane::Input,
            input,
            Vec::from_iter(setup::pipeline(&runnable).err()),
        ));
        let known = runnable.passes.iter().take_while(|name| passes::named(name).is_some());
        runnable.passes.truncate(known.count());

        let Some(mut document) = open(Pane::Input, input, &runnable, found)? else {
            return Ok(None);
        };
        let mut texts: Vec<String> =
            document.stages().iter().map(|stage| stage.mir(Numbering::AsWritten)).collect();
        let is_diff = output.is_some() && update.output.is_none();
        if let Some(output) = output {
            let settings = document.settings_for_output(&output, settings);
            let Some(after) = open(Pane::Output, &output, &settings, found)? else {
                return Ok(None);
            };
            document.append(after);
            texts.push(output);
        }
        Ok(Some(Self {
            input: input.clone(),
            settings: settings.clone(),
            check: update.check,
            is_diff,
            pass: update.pass.clone(),
            log_step: update.log_step.map(|at| (at, update.choices.over(&Declared::default()))),
            document,
            texts,
            judgements: OnceCell::new(),
            reducer: None,
            explorer: Explorer::default(),
            courses: None,
            assignment: None,
        }))
    }

    /// The text that takes the place of the passes' output, if one does.
    fn compared_text(&self) -> Option<&str> {
        self.document.stages().get(1)?.source.as_deref()
    }

    /// The text that a stage's instructions have their origins in.
    fn source(&self, stage: usize) -> &str {
        self.document.stages()[stage].source.as_deref().unwrap_or(&self.input)
    }

    fn outline(&self) -> Outline {
        let outcome = |pair: &[String]| {
            if pair[0] == pair[1] { PassOutcome::Unchanged } else { PassOutcome::Changed }
        };
        let finished = self.texts.windows(2).map(outcome);
        let pass_count = self.compared_text().map_or(self.settings.passes.len(), |_| 0);
        Outline {
            functions: self.document.last_stage().function_names().map(String::from).collect(),
            // The pipeline stops short only at a pass that failed.
            passes: finished.chain([PassOutcome::Failed]).take(pass_count).collect(),
            is_diff: self.is_diff,
        }
    }

    /// A dump or a fragment is nearer to the input as it was written than as llc would print it.
    fn previous_text(&self, stage: usize) -> Option<&String> {
        let previous = &self.texts[stage.checked_sub(1)?];
        let is_like_printed = self.compared_text().is_none_or(|it| it.contains("\nframeInfo:"));
        if is_like_printed { Some(previous) } else { Some(&self.input).filter(|_| !self.is_diff) }
    }

    fn assignment(&mut self, selection: &Selection, rows: Range<usize>) -> Option<AssignmentTable> {
        let key @ (stage, function) = self.resolve(selection);
        let (at, view) = match self.assignment.take() {
            Some((cached, found)) if cached == key => found,
            _ => (0..=stage)
                .rev()
                .find_map(|at| Some((at, self.document.stages()[at].assignment(function)?)))?,
        };
        let lines = LineIndex::new(self.source(at));
        let table = view.table(rows, |span| lines.range(span));
        self.assignment = Some((key, (at, view)));
        Some(table)
    }

    fn intervals(&self, selection: &Selection) -> Vec<IntervalRow> {
        let (_, function) = self.resolve(&Selection { stage: Some(0), ..selection.clone() });
        self.document.stages()[0].pasted_intervals(function)
    }

    fn stage(&self, selection: &Selection) -> StageView {
        let (stage, function) = self.resolve(selection);
        let (shown, _) = self.resolve_output(selection);
        let lines = LineIndex::new(&self.input);
        let remark = |note: Diagnostic| Remark {
            range: note.span.map(|span| lines.range(span)),
            message: note.message,
        };
        StageView {
            stage,
            text: self.texts[shown].clone(),
            previous_text: self.previous_text(shown).cloned(),
            remarks: self.document.stages()[stage]
                .remarks(function)
                .into_iter()
                .map(remark)
                .collect(),
        }
    }

    fn explore(&mut self, question: &Question) -> Option<Box<Answer>> {
        let key @ (stage, _) = match question.query {
            Query::OutputLines(_) => self.resolve_output(&question.selection),
            _ => self.resolve(&question.selection),
        };
        let stage = &self.document.stages()[stage];
        let subject = Subject {
            function: stage.file.functions.get(key.1)?,
            key,
            printed: &self.texts[key.0],
            source: stage.source.as_deref().unwrap_or(&self.input),
            is_as_read: stage.source.is_some(),
        };
        let target = subject.function.target();
        let mut answer = self.explorer.answer(question, subject)?;
        if let Answer::Meaning(meaning) = &mut answer
            && let Query::Meaning { word, line: Some((pane, line)), .. } = &question.query
            && target.opcode_named(word).is_some()
        {
            meaning.formula = self.formula(&question.selection, *pane, *line);
        }
        Some(Box::new(answer))
    }

    /// In a comparison, the output pane keeps its text whichever stage is selected.
    fn resolve_output(&self, selection: &Selection) -> (usize, usize) {
        let stage = selection.stage.filter(|_| self.compared_text().is_none());
        self.resolve(&Selection { stage, ..selection.clone() })
    }

    /// The positions of the stage and of the function.
    fn resolve(&self, selection: &Selection) -> (usize, usize) {
        let last = self.texts.len() - 1;
        let stage = selection.stage.map_or(last, |stage| stage.min(last));
        let mut names = self.document.stages()[stage].function_names();
        let function = names.position(|name| Some(name) == selection.function.as_deref());
        (stage, function.unwrap_or_default())
    }
}
