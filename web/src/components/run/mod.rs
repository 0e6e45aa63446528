//! The Run view: the input and the output run side by side, with values in their lanes.

mod controls;
mod player;
mod side;
mod table;

use lanescope_protocol::page::{Request, Response};
use lanescope_protocol::run::{Replay, RunQuestion, RunView};
use lanescope_state::{Action, RunAction};
use leptos::ev::KeyboardEvent;
use leptos::prelude::*;
use web_sys::Element;

use self::controls::{Inputs, Stepper};
use self::player::Player;
use self::side::SidePane;
use super::widgets::messages::{empty, message};
use crate::browser::{after_render, bring_into_view, focus};
use crate::store::Store;

const IN_USE: &str = ".run:focus-within";

#[component]
pub fn Run() -> impl IntoView {
    let store = expect_context::<Store>();
    let place = store.select(|state| state.work().run.clone());
    let first_rows = RwSignal::new([None; 2]);
    let response = store.watch(move || {
        Some(Request::Run(Box::new(RunQuestion {
            selection: store.selection.get(),
            place: place.get(),
            lanes: store.lanes.get(),
            first_rows: first_rows.get(),
        })))
    });
    let view = Memo::new(move |_| match response.read().as_deref() {
        Some(Response::Run(Some(view))) => RunView::clone(view),
        _ => RunView::default(),
    });
    let player = Player { store, place, view, first_rows };

    let on_key = move |event: KeyboardEvent| {
        let is_plain = !(event.ctrl_key() || event.meta_key() || event.alt_key());
        let is_typing = event_target::<Element>(&event).matches("input, select") == Ok(true);
        let by = match event.key().as_str() {
            _ if is_typing || !is_plain => return,
            "ArrowDown" => 1,
            "ArrowUp" => -1,
            "Home" => i64::MIN,
            "End" => i64::MAX,
            _ => return,
        };
        event.prevent_default();
        player.advance(by);
    };
    let side_count = Memo::new(move |_| view.read().sides.len());
    // On a phone the view is below the editors, and has no height until the run arrives.
    Effect::watch(
        move || side_count.get(),
        |_, _, _| after_render(|| bring_into_view(IN_USE)),
        false,
    );
    let error = Memo::new(move |_| view.read().error.clone());
    let sides = move || match (error.get(), side_count.get()) {
        (Some(error), _) => {
            view! { <div role="alert">{message("error", None, &error, None)}</div> }.into_any()
        }
        (None, 0) => empty("A function runs here, one instruction at a time."),
        (None, count) => {
            (0..count).map(|side| view! { <SidePane player side /> }).collect_view().into_any()
        }
    };
    view! {
        <div class="run" on:keydown=on_key>
            <div class="run-bar"><Stepper player /> <Inputs player /></div>
            <div class="run-sides result">{sides}</div>
        </div>
    }
}

/// Opens a finding's witness, at the instruction that reads the lane.
pub fn replay_button(replay: Box<Replay>) -> impl IntoView {
    let store = expect_context::<Store>();
    let open = move |_| {
        store.dispatch(Action::Run(RunAction::Replay(replay.clone())));
        after_render(|| {
            focus(".run .forward");
            bring_into_view(IN_USE);
        });
    };
    let title = "Step through the run on which the two differ";
    view! { <button class="run-it" title=title on:click=open>"Run it"</button> }
}
