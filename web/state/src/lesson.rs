//! The lesson beside the page: moving between its steps, and writing one.

use lanescope_protocol::State as Link;
use lanescope_protocol::lesson::{HEADING, LessonPlace, LessonView};
use lanescope_protocol::page::Request;

use crate::action::{Effect, Worker};
use crate::shared::Shared;
use crate::state::State;
use crate::work::Work;

impl State {
    /// The step on show, or why there is none.
    pub fn lesson_view(&self) -> Option<&Result<Shared<LessonView>, String>> {
        self.lesson.view.as_ref().map(|(_, view)| view)
    }

    /// The step that the page is at, or is on its way to.
    pub fn lesson_place(&self) -> &LessonPlace {
        self.lesson.entering.as_ref().unwrap_or(&self.work.lesson)
    }

    /// The file of the lesson on show, wherever it came from.
    pub fn lesson_text(&self) -> Option<&str> {
        self.text_of(&self.work.lesson)
    }

    /// Whether a lesson's step has no output to show, which leaves more room for the input.
    pub fn is_lesson_about_input(&self) -> bool {
        self.lesson.view.is_some()
            && self.settings().passes.is_empty()
            && self.work.output.is_none()
    }

    fn text_of<'a>(&'a self, place: &'a LessonPlace) -> Option<&'a str> {
        match place.name.as_str() {
            "" => Some(&place.text),
            name => Some(self.lesson.course.get(name)?.as_ref()?),
        }
    }

    fn has_lesson(&self) -> bool {
        *self.lesson_place() != LessonPlace::default() || self.work.is_editing_lesson
    }

    pub(crate) fn enter_lesson(&mut self, place: LessonPlace) {
        self.opening = None;
        self.lesson.entering = Some(place);
        self.lesson.view.take_if(|(_, view)| view.is_err());
        self.forgive(Worker::Checker);
    }

    pub(crate) fn go_to_lesson_step(&mut self, step: usize) {
        if self.has_lesson() {
            self.enter_lesson(LessonPlace { step, answer: None, ..self.lesson_place().clone() });
        }
    }

    pub(crate) fn answer_lesson(&mut self, answer: Vec<String>) {
        if self.has_lesson() {
            self.enter_lesson(LessonPlace { answer: Some(answer), ..self.work.lesson.clone() });
        }
    }

    pub(crate) fn write_lesson(&mut self) {
        let text = draft(&self.work.link());
        self.checkpoint();
        self.work.is_editing_lesson = true;
        self.work.lesson = LessonPlace { text, ..LessonPlace::default() };
        (self.work.log, self.work.llc) = (None, None);
        (self.lesson.entering, self.lesson.view) = (None, None);
        self.forgive(Worker::Checker);
    }

    pub(crate) fn rewrite_lesson(&mut self, text: String) {
        let LessonPlace { step, conceals_verdict, .. } = self.work.lesson;
        self.work.lesson = LessonPlace { text, step, conceals_verdict, ..LessonPlace::default() };
        (self.lesson.entering, self.lesson.is_rewritten) = (None, true);
    }

    pub(crate) fn close_lesson(&mut self) {
        self.checkpoint();
        (self.work.lesson, self.lesson.entering) = Default::default();
        (self.work.is_editing_lesson, self.work.lanes.quiz) = (false, false);
    }

    /// Closes the panel if there is no lesson, and fetches the text of one that has none.
    pub(crate) fn follow_lesson(&mut self) {
        if !self.has_lesson() {
            self.lesson.view = None;
        }
        let name = &self.lesson_place().name;
        if self.is_view_wanted() && !name.is_empty() && !self.lesson.course.contains_key(name) {
            let name = name.clone();
            self.lesson.course.insert(name.clone(), None);
            self.effects.push(Effect::FetchLesson(name));
        }
    }

    /// Whether the input is still to come from a lesson, as it is for a link that has only that.
    pub(crate) fn awaits_listing(&self) -> bool {
        self.work.input.is_empty() && self.is_view_wanted() && self.failure().is_none()
    }

    fn is_view_wanted(&self) -> bool {
        match (&self.lesson.entering, &self.lesson.view) {
            (None, Some((place, _))) => *place != self.work.lesson,
            _ => self.has_lesson(),
        }
    }

    pub(crate) fn lesson_request(&self) -> Option<Request> {
        let place = Some(self.lesson_place()).filter(|_| self.is_view_wanted())?;
        let text = self.text_of(place)?.to_owned();
        Some(Request::Lesson(Box::new(LessonPlace { text, ..place.clone() })))
    }

    pub(crate) fn receive_lesson_text(&mut self, name: String, text: Result<String, String>) {
        match text {
            Ok(text) => drop(self.lesson.course.insert(name, Some(text.into()))),
            Err(reason) => {
                self.lesson.course.remove(&name);
                if self.lesson.entering.take_if(|place| place.name == name).is_some() {
                    self.notice = Some(reason);
                } else if self.work.lesson.name == name {
                    self.lesson.view = Some((self.work.lesson.clone(), Err(reason)));
                }
            }
        }
    }

    pub(crate) fn receive_lesson(&mut self, view: LessonView) {
        let lesson = LessonPlace {
            step: view.step,
            conceals_verdict: view.state.lesson.conceals_verdict,
            ..self.lesson_place().clone()
        };
        let earlier = self.lesson.view.take().and_then(|(_, view)| view.ok());
        let is_rewritten = std::mem::take(&mut self.lesson.is_rewritten);
        // A link has the page as its author left it, unless it has only the lesson.
        if self.lesson.entering.is_some() || (self.work.input.is_empty() && !is_rewritten) {
            let is_same_file =
                (&lesson.name, &lesson.text) == (&self.work.lesson.name, &self.work.lesson.text);
            let is_editing_lesson = self.work.is_editing_lesson && is_same_file;
            self.open(Work { lesson, is_editing_lesson, ..view.state.clone().into() });
        } else if let Some(earlier) = earlier.filter(|_| is_rewritten) {
            self.work.lesson = lesson;
            self.follow_rewrite(&earlier.state, &view.state);
        }
        self.lesson.view = Some((self.work.lesson.clone(), Ok(view.into())));
    }

    /// Changes on the page only what the author has just changed in the step.
    fn follow_rewrite(&mut self, old: &Link, new: &Link) {
        fn follow<T: Clone + PartialEq>(own: &mut T, old: &T, new: &T) {
            if old != new {
                own.clone_from(new);
            }
        }
        let (old, new) = (Work::from(old.clone()), Work::from(new.clone()));
        let loses_input = old.input != new.input && self.work.input != old.input;
        if loses_input || (old.output != new.output && self.work.output != old.output) {
            self.checkpoint();
        }
        let work = &mut self.work;
        follow(&mut work.input, &old.input, &new.input);
        follow(&mut work.output, &old.output, &new.output);
        follow(&mut work.choices, &old.choices, &new.choices);
        follow(&mut work.selection, &old.selection, &new.selection);
        follow(&mut work.tab, &old.tab, &new.tab);
        follow(&mut work.diff, &old.diff, &new.diff);
        follow(&mut work.lanes, &old.lanes, &new.lanes);
        follow(&mut work.focus, &old.focus, &new.focus);
    }
}

/// A lesson about what is on the page.
fn draft(Link { settings, input, output, .. }: &Link) -> String {
    let flags = settings.llc_flags().join(" ");
    let output = output.as_ref().map(|text| format!("```output\n{}\n```\n", text.trim_end()));
    format!(
        "{HEADING} My lesson\n\n## Look\n\nSay what to look at. Use `code` and **strong** words.\n\n\
         ```mir\n{}\n```\n{}@run {flags}\n\n## Try it\n\nA step keeps the MIR of the one before.\n\n@ask table\n",
        input.trim_end(),
        output.unwrap_or_default(),
    )
}
