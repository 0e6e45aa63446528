//! Workshops: lessons beside the page, and presenter mode. The table has the quiz.

mod authoring;
mod exercise;
mod panel;
mod prose;
mod steps;

use lanescope_state::{Action, Standing, State, TableAction};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use web_sys::Element;

use super::widgets::menu::{Menu, MenuItem};
use crate::browser::listen;
use crate::course;
use crate::store::Store;

/// Puts the open lesson beside its children.
#[component]
pub fn Desk(children: Children) -> impl IntoView {
    let store = expect_context::<Store>();
    listen("keydown", move |event: &KeyboardEvent| {
        if press(store, event) {
            event.prevent_default();
        }
    });
    let is_open = store.select(|state| state.lesson_view().is_some());
    let is_presenting = store.select(State::is_presenting);
    let is_about_input = store.select(State::is_lesson_about_input);
    view! {
        <div
            class="desk"
            class:presenting=is_presenting
            class:without-output=is_about_input
            class:without-verdict=move || store.standing.get() == Standing::Concealed || store.conceals_liveness.get()
        >
            <Show when=move || is_open.get()><panel::Panel /></Show>
            <div class="bench">{children()}</div>
        </div>
    }
}

/// Returns whether the key means something to a workshop.
fn press(store: Store, event: &KeyboardEvent) -> bool {
    let is_presenting = store.peek(State::is_presenting);
    // A presenter's remote control sends the paging keys alone.
    let is_remote = is_presenting
        && !event.default_prevented()
        && !event_target::<Element>(event).matches("textarea, select").unwrap_or_default();
    let pages = (event.alt_key() || is_remote) && store.peek(steps::view_of).is_some();
    let switches = event.alt_key() && event.shift_key();
    match event.code().as_str() {
        _ if event.ctrl_key() || event.meta_key() => return false,
        "PageDown" if pages => steps::go_on(store),
        "PageUp" if pages => steps::go_back(store),
        "KeyP" if switches => store.dispatch(Action::Present(!is_presenting)),
        "KeyQ" if switches => store.in_table(TableAction::ToggleQuiz),
        _ => return false,
    }
    true
}

#[component]
pub fn LessonsMenu() -> impl IntoView {
    let store = expect_context::<Store>();
    let is_presenting = store.select(State::is_presenting);
    let items = Signal::derive(move || {
        let lessons = course::lessons().zip(1..);
        let lessons = lessons
            .map(|((name, title), number)| MenuItem::new(name, format!("{number}. {title}")));
        let presenting =
            if is_presenting.get() { "Leave presenter mode" } else { "Presenter mode" };
        let actions = [
            ("/quiz", "Quiz on this function"),
            ("/write", "Write a lesson"),
            ("/present", presenting),
        ];
        lessons.chain(actions.map(|(value, label)| MenuItem::new(value, label))).collect()
    });
    let choose = move |chosen: String| match chosen.as_str() {
        "/quiz" if store.lanes.get_untracked().quiz => {}
        "/quiz" => store.in_table(TableAction::ToggleQuiz),
        "/write" => store.dispatch(Action::WriteLesson),
        "/present" => store.dispatch(Action::Present(!is_presenting.get_untracked())),
        name => store.dispatch(Action::OpenLesson(course::start_of(name))),
    };
    view! { <Menu id="lessons" label="Lessons" items on_choose=choose searchable=true /> }
}
