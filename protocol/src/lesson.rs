//! Lessons: the place in one that a link holds, and what the engine makes of it.

use serde::{Deserialize, Serialize};

use crate::State;
use crate::explore::Account;
pub use crate::focus::LessonPlace;

/// What a lesson file starts with, before its title.
pub const HEADING: &str = "# Lesson:";

/// Whether a file is a lesson, and not MIR.
pub fn is_lesson(text: &str) -> bool {
    let start = text.trim_start_matches('\u{feff}').trim_start().get(..HEADING.len());
    start.is_some_and(|start| start.eq_ignore_ascii_case(HEADING))
}

/// One step of a lesson.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LessonView {
    pub title: String,
    /// The titles of all steps.
    pub steps: Vec<String>,
    pub step: usize,
    pub prose: Vec<(Prose, String)>,
    /// What the page should show. Until the exercise is answered, it conceals the answer.
    pub state: State,
    pub exercise: Option<Exercise>,
    pub marking: Option<Marking>,
    /// Of the whole file.
    pub problems: Vec<LessonProblem>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Prose {
    Paragraph,
    Bullet,
    Verbatim,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exercise {
    pub prompt: String,
    pub form: Form,
    pub choices: Vec<String>,
}

/// How an exercise is answered.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Form {
    OneChoice,
    AnyChoices,
    Typed,
    /// In the liveness table, as a quiz.
    Table,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marking {
    pub is_right: bool,
    pub solution: Vec<String>,
    /// Where any number of choices can be made, there is one for each choice.
    pub reasons: Vec<Account>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LessonProblem {
    /// Counted from 1.
    pub line: usize,
    pub message: String,
}
