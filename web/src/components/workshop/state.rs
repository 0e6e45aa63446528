//! The lesson on show, and the moves between its steps.

use lanescope_protocol::State;
use lanescope_protocol::lesson::{LessonPlace, LessonView};
use lanescope_protocol::page::{Request, Response};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::course;
use crate::permalink::Permalink;
use crate::results::Results;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Workshop {
    pub workspace: Workspace,
    results: Results,
    permalink: Permalink,
    pub view: RwSignal<Option<LessonView>>,
    /// Why the lesson that was asked for is not on show.
    pub error: RwSignal<Option<&'static str>>,
    /// The text of the lesson on show, wherever it came from.
    pub text: RwSignal<String>,
    /// Its name, if it is one of the course.
    text_name: StoredValue<String>,
    pub is_editing: RwSignal<bool>,
    /// No link holds this: the room's laptops do not want the projector's type.
    pub is_presenting: RwSignal<bool>,
    /// The workspace's place follows this once the engine has answered.
    wanted: StoredValue<LessonPlace>,
}

impl Workshop {
    pub fn connect(workspace: Workspace, results: Results, permalink: Permalink) -> Self {
        let workshop = Self {
            workspace,
            results,
            permalink,
            view: RwSignal::default(),
            error: RwSignal::default(),
            text: RwSignal::default(),
            text_name: StoredValue::default(),
            is_editing: RwSignal::default(),
            is_presenting: RwSignal::default(),
            wanted: StoredValue::default(),
        };
        Effect::new(move || {
            let place = workspace.lesson.get();
            // A link has the page's state as its author left it. A file has only the lesson.
            let needs_state = workspace.input.read_untracked().is_empty();
            let has_state =
                workshop.view.read_untracked().as_ref().is_none_or(|it| !it.state.input.is_empty());
            if place != workshop.place() || (needs_state && has_state) {
                workshop.show(place, needs_state);
            }
        });
        workshop
    }

    /// Whether a lesson's step has no output to show, which leaves more room for the tabs.
    pub fn is_about_input(self) -> bool {
        self.view.read().is_some()
            && self.workspace.settings.read().passes.is_empty()
            && self.workspace.output.read().is_none()
    }

    pub fn place(self) -> LessonPlace {
        self.wanted.get_value()
    }

    /// Puts a step's own state on the page. Back returns to the present one.
    pub fn enter(self, place: LessonPlace) {
        self.permalink.checkpoint();
        self.show(place, true);
    }

    pub fn go_to(self, step: usize) {
        self.enter(LessonPlace { step, answer: None, ..self.place() });
    }

    pub fn go_back(self) {
        if let Some(step) = self.place().step.checked_sub(1) {
            self.go_to(step);
        }
    }

    /// After a lesson's last step comes the course's next lesson.
    pub fn go_on(self) {
        let (place, count) = (self.place(), self.step_count());
        if place.step + 1 < count {
            self.go_to(place.step + 1);
        } else if let Some(next) = course::after(&place.name) {
            self.enter(next);
        }
    }

    pub fn step_count(self) -> usize {
        self.view.read().as_ref().map_or(0, |view| view.steps.len())
    }

    pub fn answer(self, answer: Vec<String>) {
        self.show(LessonPlace { answer: Some(answer), ..self.place() }, true);
    }

    pub fn rewrite(self, text: String) {
        self.text.set(text.clone());
        self.text_name.write_value().clear();
        self.show(LessonPlace { text, step: self.place().step, ..LessonPlace::default() }, true);
    }

    /// Leaves the step's MIR on the page.
    pub fn close(self) {
        self.permalink.checkpoint();
        self.workspace.lesson.set(LessonPlace::default());
        self.workspace.lanes.update(|options| options.quiz = false);
        self.show(LessonPlace::default(), false);
    }

    fn show(self, place: LessonPlace, loads_state: bool) {
        self.wanted.set_value(place.clone());
        self.error.set(None);
        if place == LessonPlace::default() && !(loads_state && self.is_editing.get_untracked()) {
            self.is_editing.set(false);
            return self.view.set(None);
        }
        spawn_local(async move {
            let text = match place.name.as_str() {
                "" => Ok(place.text.clone()),
                name if name == *self.text_name.read_value() => Ok(self.text.get_untracked()),
                name => course::text_of(name).await,
            };
            match text {
                _ if place != self.place() => {}
                Ok(text) => self.ask(place, text, loads_state),
                Err(error) => {
                    self.view.set(None);
                    self.error.set(Some(error));
                }
            }
        });
    }

    fn ask(self, place: LessonPlace, text: String, loads_state: bool) {
        let request =
            Request::Lesson(Box::new(LessonPlace { text: text.clone(), ..place.clone() }));
        self.results.ask(request, move |response| {
            let Some(Response::Lesson(view)) = response.filter(|_| place == self.place()) else {
                return;
            };
            self.text_name.set_value(place.name.clone());
            if loads_state {
                let conceals_verdict = view.state.lesson.conceals_verdict;
                let lesson = LessonPlace { step: view.step, conceals_verdict, ..place };
                self.wanted.set_value(lesson.clone());
                self.workspace.load(State { lesson, ..view.state.clone() });
            }
            if *self.text.read_untracked() != text {
                self.text.set(text);
            }
            self.view.set(Some(*view));
        });
    }
}
