//! What the engine last said about the workspace, kept up to date as the workspace changes.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use lanescope_protocol::assignment::AssignmentTable;
use lanescope_protocol::check::CheckOptions;
use lanescope_protocol::explore::{Answer, Question};
use lanescope_protocol::intervals::IntervalRow;
use lanescope_protocol::page::{
    Catalog, Export, Outline, Problem, Request, Response, StageView, Summary, TargetInUse,
    TestView, Update,
};
use lanescope_protocol::review::Review;
use leptos::prelude::*;
use web_sys::Blob;

use crate::engine::{Engine, Reply};
use crate::workspace::Workspace;

const NOTICEABLE_WAIT: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, Default)]
pub struct Results {
    pub catalog: RwSignal<Catalog>,
    pub target: RwSignal<Option<TargetInUse>>,
    pub problems: RwSignal<Vec<Problem>>,
    /// This and `stage` describe the last input that could be read.
    pub outline: RwSignal<Option<Outline>>,
    pub stage: RwSignal<StageView>,
    pub review: RwSignal<Review>,
    /// Whether `review` is about an earlier edit.
    pub checking: RwSignal<bool>,
    pub assignment: RwSignal<Option<AssignmentTable>>,
    pub intervals: RwSignal<Vec<IntervalRow>>,
    pub test: RwSignal<TestView>,
    /// Whether the last input that could be read is not the present one.
    pub stale: RwSignal<bool>,
    /// Whether the latest edit is still unanswered.
    pub busy: RwSignal<bool>,
    /// Whether an answer is late enough for the page to show that it is waiting.
    pub slow: RwSignal<bool>,
    /// Why the engine stopped, until it next succeeds.
    pub failure: RwSignal<Option<String>>,
    /// Notify this to send the same input again.
    pub retry: Trigger,
    /// Keeps `review` empty while a lesson asks the learner for the verdict.
    conceals_verdict: Signal<bool>,
    /// Counts the edits sent.
    edits: RwSignal<u64>,
    engine: StoredValue<Engine, LocalStorage>,
}

impl Results {
    pub fn connect(workspace: Workspace) -> Self {
        let conceals_verdict = Memo::new(move |_| workspace.lesson.read().conceals_verdict);
        let results = Self { conceals_verdict: conceals_verdict.into(), ..Self::default() };
        results.follow_edits(workspace, results.engine.get_value());
        results.watch_delay();
        results.query(move || Request::Stage(workspace.selection()));
        results.query(move || {
            conceals_verdict.track();
            Request::Review(workspace.selection())
        });
        results.query(move || Request::Test(workspace.run_line.get()));
        results.query(move || Request::Intervals(workspace.selection()));
        results
    }

    /// A later question of the same kind may take this one's place, and then there is no answer.
    pub fn explore(self, question: Question, on_answer: impl FnOnce(Option<Answer>) + 'static) {
        self.ask(Request::Explore(Box::new(question)), move |response| match response {
            Some(Response::Explore(answer)) => on_answer(answer.map(|answer| *answer)),
            _ => on_answer(None),
        });
    }

    /// Sends a request whose answer only the caller wants. There is none if the engine fails.
    pub fn ask(self, request: Request, on_response: impl FnOnce(Option<Response>) + 'static) {
        self.ask_about_file(request, None, on_response);
    }

    pub fn export(self, export: Export, on_text: impl FnOnce(Result<String, String>) + 'static) {
        self.ask(Request::Export(Box::new(export)), move |response| match response {
            Some(Response::Export(text)) => on_text(text),
            _ => on_text(Err("the engine stopped".into())),
        });
    }

    pub fn ask_about_file(
        self,
        request: Request,
        file: impl Into<Option<Blob>>,
        on_response: impl FnOnce(Option<Response>) + 'static,
    ) {
        self.engine.get_value().send_with_file(request, file.into(), move |reply| {
            on_response(reply.map_err(|failure| self.receive(Err(failure))).ok());
        });
    }

    fn follow_edits(self, workspace: Workspace, engine: Engine) {
        let edits = self.edits;
        Effect::new(move || {
            self.retry.track();
            let update = Update {
                input: workspace.input.get(),
                output: workspace.output.get(),
                check: CheckOptions {
                    implicit_def_is_value: workspace.implicit_def_is_value.get(),
                },
                settings: workspace.settings.get(),
                previously_declared: workspace.declared.get_value(),
            };
            *edits.write() += 1;
            let (edit, load) = (edits.get_untracked(), workspace.loads.get_value());
            self.busy.set(true);
            self.checking.set(true);
            if self.catalog.read_untracked().targets.is_empty() {
                engine.send(Request::Catalog, move |reply| self.receive(reply));
            }
            engine.send(Request::Update(Box::new(update)), move |reply| {
                self.busy.set(edit != edits.get_untracked());
                if load == workspace.loads.get_value() {
                    follow_declared_settings(workspace, &reply);
                    self.receive(reply);
                }
            });
        });
    }

    fn watch_delay(self) {
        let is_waiting =
            Memo::new(move |_| self.busy.get() || (self.checking.get() && !self.stale.get()));
        Effect::new(move |timer: Option<Option<TimeoutHandle>>| {
            timer.flatten().inspect(TimeoutHandle::clear);
            self.slow.set(false);
            let show = move || self.slow.set(true);
            is_waiting.get().then(|| set_timeout_with_handle(show, NOTICEABLE_WAIT).ok())?
        });
    }

    /// Keeps one of this type's signals up to date.
    pub fn query(self, request: impl Fn() -> Request + 'static) {
        self.follow(Box::new(move || Some(request())), Rc::new(move |it| self.receive(Ok(it))));
    }

    /// Asks again whenever the request changes, and along with each edit.
    pub fn follow(
        self,
        request: Box<dyn Fn() -> Option<Request>>,
        on_response: Rc<dyn Fn(Response)>,
    ) {
        let answered = Rc::new(Cell::new(None));
        Effect::new(move || {
            self.edits.track();
            let Some(request) = request() else { return answered.set(None) };
            let (answered, on_response) = (answered.clone(), on_response.clone());
            self.ask(request.clone(), move |response| {
                // After an edit that cannot be read, the same question has the same answer.
                let is_repeated = answered.replace(Some(request.clone())) == Some(request);
                if let Some(response) = response
                    && !(is_repeated && self.stale.get_untracked())
                {
                    on_response(response);
                }
            });
        });
    }

    fn receive(self, reply: Reply) {
        match reply {
            Ok(Response::Catalog(catalog)) => self.catalog.set(catalog),
            Ok(Response::Update(summary)) => self.show(*summary),
            Ok(Response::Stage(Some(stage))) => self.stage.set(stage),
            Ok(Response::Review(review)) => {
                let review = review.filter(|_| !self.conceals_verdict.get_untracked());
                self.review.set(review.unwrap_or_default());
                self.checking.set(self.busy.get_untracked());
            }
            Ok(Response::Assignment(table)) => self.assignment.set(table),
            Ok(Response::Intervals(rows)) => self.intervals.set(rows),
            Ok(Response::Test(test)) => self.test.set(test),
            Ok(Response::Export(_) | Response::Log(_) | Response::Reduce(_)) => {}
            Ok(Response::Stage(None) | Response::Explore(_) | Response::Lesson(_)) => {}
            Err(failure) => {
                self.failure.set(Some(failure));
                self.stale.set(true);
            }
        }
    }

    fn show(self, summary: Summary) {
        self.failure.set(None);
        self.problems.set(summary.problems);
        self.stale.set(summary.outline.is_none());
        if *self.target.read_untracked() != summary.target {
            self.target.set(summary.target);
        }
        if summary.outline.is_some() {
            self.outline.set(summary.outline);
        }
    }
}

fn follow_declared_settings(workspace: Workspace, reply: &Reply) {
    let Ok(Response::Update(summary)) = reply else {
        // Nothing is known about this input, but the next one pasted should still be followed.
        workspace.declared.write_value().get_or_insert_default();
        return;
    };
    workspace.declared.set_value(Some(summary.declared.clone()));
    if let Some(settings) = &summary.adopted {
        workspace.settings.set(settings.clone());
        workspace.stage.set(None);
        workspace.run_line.set(0);
    }
}

/// Whether the output pane holds the user's own text, or the new side of their diff.
pub fn is_comparing(workspace: Workspace, results: Results) -> bool {
    workspace.output.read().is_some()
        || results.outline.read().as_ref().is_some_and(|it| it.is_diff)
}
