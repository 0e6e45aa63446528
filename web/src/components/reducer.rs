//! The button that shrinks the input while its finding stays.

use lanescope_protocol::check::Verdict;
use lanescope_state::Action;
use leptos::prelude::*;

use super::widgets::messages::{first_error, with_code};
use crate::store::Store;

#[component]
pub fn Reducer() -> impl IntoView {
    let store = expect_context::<Store>();
    let is_running = store.select(|state| state.reduction().is_some_and(|it| it.is_running));
    let status =
        store.select(|state| state.reduction().map(|it| it.status.clone()).unwrap_or_default());
    // Only our own passes can be run again on a smaller input.
    let has_finding = move || {
        let is_found = store.review.read().stages.iter().any(|stage| {
            matches!(stage.verdict, Some(Verdict::Wrong | Verdict::Hazard)) || !stage.is_valid
        });
        (is_found || first_error(&store.problems.read()).is_some())
            && !store.is_stale.get()
            && !store.is_comparing.get()
    };
    // One button does both, and so keeps the focus.
    let press = move |_| {
        store.dispatch(if is_running.get() { Action::StopReducing } else { Action::StartReducing });
    };
    view! {
        <span class="hint" role="status">{move || with_code(&status.read())}</span>
        <Show when=move || is_running.get()><progress aria-label="Reducing" /></Show>
        <Show when=move || is_running.get() || has_finding()>
            <button title="Shrink the input while this finding stays" on:click=press>
                {move || if is_running.get() { "Cancel" } else { "Reduce" }}
            </button>
        </Show>
    }
}
