//! Questions to the engine that are asked again whenever they, or the document, change.

use std::rc::Rc;

use lanescope_protocol::LaneOptions;
use lanescope_protocol::explore::{Account, Answer, Query, Question};
use lanescope_protocol::page::{Request, Response};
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
    let request = move || {
        let request = asked.get().map(|question| Request::Explore(Box::new(question)));
        if request.is_none() && answer.read_untracked().is_some() {
            answer.set(None);
        }
        request
    };
    let on_response = move |response| {
        // By now the question may have been withdrawn, or its tab closed.
        if let Response::Explore(reply) = response
            && asked.try_with_untracked(Option::is_some) == Some(true)
        {
            answer.set(reply.map(|reply| *reply));
        }
    };
    results.follow(Box::new(request), Rc::new(on_response));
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
