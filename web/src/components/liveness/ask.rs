//! Questions to the engine that are asked again whenever they, or the document, change.

use lanescope_protocol::LaneOptions;
use lanescope_protocol::explore::{Account, Answer, Query, Question};
use leptos::prelude::*;

use super::quiz::Quiz;
use crate::results::Results;
use crate::workspace::Workspace;

/// Which function a question is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Input,
    SelectedStage,
}

pub fn question(workspace: Workspace, quiz: Quiz, subject: Subject, query: Query) -> Question {
    let mut selection = workspace.selection();
    if subject == Subject::Input {
        selection.stage = Some(0);
    }
    let options = LaneOptions { quiz: quiz.conceals(), ..workspace.lanes.get() };
    Question { selection, options, query }
}

/// The latest answer to `query`, or none while there is no query.
pub fn ask(
    subject: Subject,
    query: impl Fn() -> Option<Query> + Send + Sync + 'static,
) -> RwSignal<Option<Answer>> {
    let (workspace, results) = (expect_context::<Workspace>(), expect_context::<Results>());
    let quiz = expect_context::<Quiz>();
    let asked = Memo::new(move |_| query().map(|query| question(workspace, quiz, subject, query)));
    let answer = RwSignal::new(None);
    Effect::new(move || match asked.get().filter(|_| results.outline.read().is_some()) {
        Some(question) => results.explore(question, move |reply| {
            // By now the question may have been withdrawn, or its tab closed.
            if asked.try_with_untracked(Option::is_some) == Some(true) {
                answer.set(reply);
            }
        }),
        None => answer.set(None),
    });
    answer
}

/// What the selected cell or pair of registers asks.
pub fn ask_about_focus() -> Memo<Option<Account>> {
    let focus = expect_context::<Workspace>().focus;
    let answer = ask(Subject::SelectedStage, move || {
        let focus = focus.read();
        match &focus.registers[..] {
            [one, other] => Some(Query::Interference(one.clone(), other.clone())),
            _ => focus.cell.clone().map(Query::Why),
        }
    });
    Memo::new(move |_| match answer.get() {
        Some(Answer::Account(account)) => Some(account),
        _ => None,
    })
}
