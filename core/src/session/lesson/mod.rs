//! Lessons. Opening one runs every step, so that its author hears of all faults at once.
//! `docs/workshops.md` defines the format.

mod answers;
mod exercise;
mod file;
mod scene;

use lanescope_protocol::State;
use lanescope_protocol::lesson::{LessonPlace, LessonProblem, LessonView, Prose};

use self::exercise::Solved;
use self::file::StepText;
use self::scene::{Premises, Scene};
use super::NeedsTables;
use crate::text::paste::plain::plain_text;

/// Keeps the lesson that was last asked about.
#[derive(Default)]
pub struct Lessons {
    text: Option<String>,
    title: String,
    steps: Vec<Step>,
    problems: Vec<LessonProblem>,
}

struct Step {
    title: String,
    prose: Vec<(Prose, String)>,
    state: State,
    solved: Option<Solved>,
}

impl Lessons {
    pub fn view(&mut self, place: &LessonPlace) -> Result<LessonView, NeedsTables> {
        if self.text.as_ref() != Some(&place.text) {
            *self = Self::open(&place.text)?;
        }
        let position = place.step.min(self.steps.len() - 1);
        let Step { prose, state, solved, .. } = &self.steps[position];
        let mut state = state.clone();
        let marking = solved.as_ref().zip(place.answer.as_ref()).and_then(|(it, to)| it.mark(to));
        if let Some(solved) = solved.as_ref().filter(|_| marking.is_none()) {
            solved.conceal(&mut state);
        }
        Ok(LessonView {
            title: self.title.clone(),
            steps: self.steps.iter().map(|step| step.title.clone()).collect(),
            step: position,
            prose: prose.clone(),
            state,
            exercise: solved.as_ref().map(|solved| solved.exercise.clone()),
            marking,
            problems: self.problems.clone(),
        })
    }

    fn open(text: &str) -> Result<Self, NeedsTables> {
        let mut problems = Vec::new();
        let (title, written) = file::read(&plain_text(text), &mut problems);
        let mut premises = Premises::default();
        let mut steps = Vec::new();
        for step in written {
            premises.follow(&step, &mut problems);
            steps.push(Step::run(step, &premises, &mut problems)?);
        }
        // Steps that share a listing find the same faults in it.
        problems.sort_by_key(|problem| problem.line);
        problems.dedup_by_key(|problem| problem.line);
        Ok(Self { text: Some(text.into()), title, steps, problems })
    }
}

impl Step {
    fn run(
        text: StepText,
        premises: &Premises,
        problems: &mut Vec<LessonProblem>,
    ) -> Result<Self, NeedsTables> {
        let mut step =
            Self { title: text.title, prose: text.prose, state: premises.state(), solved: None };
        let Some(mut scene) = Scene::open(premises, text.line, problems)? else { return Ok(step) };
        // What is selected and asked depends on what is shown, in whichever order they are written.
        for kind in file::COMMANDS {
            for command in text.commands.iter().filter(|command| command.name == kind) {
                let words: Vec<&str> = command.rest.split_whitespace().collect();
                let outcome = match kind {
                    "show" => words.iter().try_for_each(|word| scene.show(word)),
                    "select" => scene.select(&words),
                    "expect" => scene.expect(&command.rest),
                    "ask" if step.solved.is_some() => Err("a step can have only one `@ask`".into()),
                    "ask" => exercise::solve(&mut scene, &words).map(|it| step.solved = Some(it)),
                    _ => Ok(()),
                };
                problems.extend(outcome.err().map(|message| problem(command.line, message)));
            }
        }
        step.state = scene.state;
        Ok(step)
    }
}

fn problem(line: usize, message: impl Into<String>) -> LessonProblem {
    LessonProblem { line, message: message.into() }
}
