//! What the reader says of the text, and what a pass says of its decisions.

use lanescope_protocol::explore::abbreviate;
use lanescope_protocol::{Severity, Tab};
use leptos::prelude::*;

use super::widgets::messages::{first_error, in_input, message, message_list, problem_message};
use crate::store::Store;

#[component]
pub fn Problems() -> impl IntoView {
    let problems = expect_context::<Store>().problems;
    move || message_list(&problems.read(), "No problems in the input.", problem_message)
}

#[component]
pub fn Remarks() -> impl IntoView {
    let stage = expect_context::<Store>().stage;
    let list = move || {
        let stage = stage.read();
        let when_empty = match stage.stage {
            0 => "Select a pass to see what it decided, and why.",
            _ => "This pass has nothing to say about this function.",
        };
        message_list(&stage.remarks, when_empty, |remark| {
            message("remark", in_input(remark.range), &abbreviate(&remark.message), None)
        })
    };
    view! { <div class="result">{list}</div> }
}

/// Says why the output is missing or dimmed, whichever tab is open.
#[component]
pub fn FirstError() -> impl IntoView {
    let store = expect_context::<Store>();
    let first = move || first_error(&store.problems.read()).filter(|_| store.is_stale.get());
    view! { <div class="first-error" role="status">{move || first().as_ref().map(problem_message)}</div> }
}

/// What was inferred or left out in order to use the input, whichever tab is open.
#[component]
pub fn Assumptions() -> impl IntoView {
    const MAX_ASSUMPTIONS: usize = 3;
    let store = expect_context::<Store>();
    let missing_passes = move || {
        let missing = store.missing_passes().filter(|_| !store.is_comparing.get())?;
        let text =
            format!("Lanescope lacks `{}`; the RUN line's other passes run", missing.join("`, `"));
        Some(message("warning", None, &text, None))
    };
    let notes = move || {
        let problems = store.problems.read();
        let notes = problems.iter().filter(|problem| problem.severity != Severity::Error);
        let notes = notes.filter(|_| store.tab.get() != Tab::Problems);
        notes.take(MAX_ASSUMPTIONS).map(problem_message).collect_view()
    };
    view! { <div class="assumptions">{missing_passes} {notes}</div> }
}
