//! Workshops: lessons beside the page, and presenter mode. The table has the quiz.

mod authoring;
mod course;
mod exercise;
mod panel;
mod state;

use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use web_sys::Element;

pub use self::state::Workshop;
use super::choice::{Item, Menu};
use super::liveness::{Quiz, toggle_quiz};

/// Puts the open lesson beside its children.
#[component]
pub fn Desk(children: Children) -> impl IntoView {
    let workshop = expect_context::<Workshop>();
    let (workspace, quiz) = (workshop.workspace, expect_context::<Quiz>());
    window_event_listener(ev::keydown, move |event| {
        if untrack(|| press(workshop, &event)) {
            event.prevent_default();
        }
    });
    let is_open =
        Memo::new(move |_| workshop.view.read().is_some() || workshop.error.read().is_some());
    view! {
        <div
            class="desk"
            class:presenting=workshop.is_presenting
            class:without-output=move || workshop.is_about_input()
            class:without-verdict=move || workspace.lesson.read().conceals_verdict || quiz.conceals()
        >
            {move || is_open.get().then(|| panel::panel(workshop))}
            <div class="bench">{children()}</div>
        </div>
    }
}

/// Returns whether the key means something to a workshop.
fn press(workshop: Workshop, event: &KeyboardEvent) -> bool {
    // A presenter's remote control sends the paging keys alone.
    let is_remote = workshop.is_presenting.get()
        && !event.default_prevented()
        && !event_target::<Element>(event).matches("textarea, select").unwrap_or_default();
    let pages = (event.alt_key() || is_remote) && workshop.view.read().is_some();
    let switches = event.alt_key() && event.shift_key();
    match event.code().as_str() {
        _ if event.ctrl_key() || event.meta_key() => return false,
        "PageDown" if pages => workshop.go_on(),
        "PageUp" if pages => workshop.go_back(),
        "KeyP" if switches => workshop.is_presenting.update(|is_on| *is_on ^= true),
        "KeyQ" if switches => toggle_quiz(workshop.workspace),
        _ => return false,
    }
    true
}

#[component]
pub fn LessonsMenu() -> impl IntoView {
    let workshop = expect_context::<Workshop>();
    let items = Signal::derive(move || {
        let lessons = course::lessons().zip(1..);
        let lessons =
            lessons.map(|((name, title), number)| Item::new(name, format!("{number}. {title}")));
        let presenting = match workshop.is_presenting.get() {
            true => "Leave presenter mode",
            false => "Presenter mode",
        };
        let actions = [
            ("/quiz", "Quiz on this function"),
            ("/write", "Write a lesson"),
            ("/present", presenting),
        ];
        lessons.chain(actions.map(|(value, label)| Item::new(value, label))).collect()
    });
    let choose = move |chosen: String| match chosen.as_str() {
        "/quiz" if workshop.workspace.lanes.read_untracked().quiz => {}
        "/quiz" => toggle_quiz(workshop.workspace),
        "/write" => authoring::start(workshop),
        "/present" => workshop.is_presenting.update(|is_on| *is_on ^= true),
        name => {
            workshop.is_editing.set(false);
            workshop.enter(course::start_of(name));
        }
    };
    view! { <Menu label="Lessons" items on_choose=choose /> }
}
