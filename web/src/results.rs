//! What the engine last said about the workspace, kept up to date as the workspace changes.

use lanescope_protocol::explore::{Answer, Question};
use lanescope_protocol::page::{
    Catalog, Outline, Problem, Request, Response, StageView, Summary, TargetInUse, Update,
};
use leptos::prelude::*;

use crate::engine::{Engine, Reply};
use crate::workspace::Workspace;

#[derive(Clone, Copy, Default)]
pub struct Results {
    pub catalog: RwSignal<Catalog>,
    pub target: RwSignal<Option<TargetInUse>>,
    pub problems: RwSignal<Vec<Problem>>,
    /// This and `stage` describe the last input that could be read.
    pub outline: RwSignal<Option<Outline>>,
    pub stage: RwSignal<StageView>,
    /// Whether the last input that could be read is not the present one.
    pub stale: RwSignal<bool>,
    /// Whether the latest edit is still unanswered.
    pub busy: RwSignal<bool>,
    /// Why the engine stopped, until it next succeeds.
    pub failure: RwSignal<Option<String>>,
    /// Notify this to send the same input again.
    pub retry: Trigger,
    engine: StoredValue<Engine, LocalStorage>,
}

impl Results {
    pub fn connect(workspace: Workspace) -> Self {
        let results = Self::default();
        let engine = results.engine.get_value();
        results.follow_edits(workspace, engine.clone());
        results.query(engine, move || Request::Stage(workspace.selection()));
        results
    }

    /// A later question of the same kind may take this one's place, and then there is no answer.
    pub fn explore(self, question: Question, on_answer: impl FnOnce(Option<Answer>) + 'static) {
        self.engine.get_value().send(
            Request::Explore(Box::new(question)),
            move |reply| match reply {
                Ok(Response::Explore(answer)) => on_answer(answer.map(|answer| *answer)),
                other => {
                    self.receive(other);
                    on_answer(None);
                }
            },
        );
    }

    fn follow_edits(self, workspace: Workspace, engine: Engine) {
        let edits = StoredValue::new(0_u64);
        Effect::new(move || {
            self.retry.track();
            let update = Update {
                input: workspace.input.get(),
                settings: workspace.settings.get(),
                previously_declared: workspace.declared.get_value(),
            };
            edits.update_value(|edits| *edits += 1);
            let (edit, load) = (edits.get_value(), workspace.loads.get_value());
            self.busy.set(true);
            if self.catalog.read_untracked().targets.is_empty() {
                engine.send(Request::Catalog, move |reply| self.receive(reply));
            }
            engine.send(Request::Update(Box::new(update)), move |reply| {
                self.busy.set(edit != edits.get_value());
                if load == workspace.loads.get_value() {
                    follow_declared_settings(workspace, &reply);
                    self.receive(reply);
                }
            });
        });
    }

    /// Asks again whenever the request changes, or there is a new result to ask about.
    fn query(self, engine: Engine, request: impl Fn() -> Request + 'static) {
        Effect::new(move || {
            if self.outline.read().is_some() {
                engine.send(request(), move |reply| self.receive(reply));
            }
        });
    }

    fn receive(self, reply: Reply) {
        match reply {
            Ok(Response::Catalog(catalog)) => self.catalog.set(catalog),
            Ok(Response::Update(summary)) => self.show(*summary),
            Ok(Response::Stage(Some(stage))) => self.stage.set(stage),
            Ok(Response::Stage(None) | Response::Lanes(_) | Response::Explore(_)) => {}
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
    }
}
