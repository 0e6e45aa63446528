//! Questions to the engine that are asked again whenever they, or the document, change.

use lanescope_protocol::LaneOptions;
use lanescope_protocol::explore::{Account, Answer, Query, Question};
use lanescope_protocol::page::{Request, Response};
use leptos::prelude::*;

use crate::store::Store;

/// Which function a question is about.
#[derive(Clone, Copy, PartialEq)]
pub enum Subject {
    Input,
    SelectedStage,
}

pub fn request(store: Store, subject: Subject, query: Query) -> Request {
    let mut selection = store.selection.get();
    if subject == Subject::Input {
        selection.stage = Some(0);
    }
    let options = LaneOptions { quiz: store.conceals_liveness.get(), ..store.lanes.get() };
    Request::Explore(Box::new(Question { selection, options, query }))
}

pub fn answer_in(response: Option<&Response>) -> Option<Answer> {
    match response? {
        Response::Explore(answer) => answer.as_deref().cloned(),
        _ => None,
    }
}

/// The latest answer to `query`, or none while there is no query.
pub fn ask(
    subject: Subject,
    query: impl Fn() -> Option<Query> + Send + Sync + 'static,
) -> Memo<Option<Answer>> {
    let store = expect_context::<Store>();
    let response = store.watch(move || Some(request(store, subject, query()?)));
    Memo::new(move |_| answer_in(response.read().as_deref()))
}

/// What the selected cell or pair of registers asks.
pub fn ask_about_focus() -> Memo<Option<Account>> {
    let focus = expect_context::<Store>().focus;
    let answer = ask(Subject::SelectedStage, move || Query::about(&focus.read()));
    Memo::new(move |_| match answer.get() {
        Some(Answer::Account(account)) => Some(account),
        _ => None,
    })
}
