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
    let has_llc_finding = store.select(|state| {
        let work = state.work().llc.as_ref().filter(|it| it.may_run && it.is_shown);
        let total = state.log().map(|log| log.summary.total).unwrap_or_default();
        work.is_some_and(|it| {
            it.failure.as_ref().is_some_and(|it| it.is_finding) || total.wrong + total.hazard > 0
        })
    });
    let has_source = store.select(|state| state.work().llc.is_some());
    // Pasted output cannot be made again from a smaller input.
    let has_finding = move || {
        if has_source.get() {
            return has_llc_finding.get();
        }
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
