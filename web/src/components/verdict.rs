//! The bar that tells the verdict, whichever tab is open.

use lanescope_protocol::check::Verdict;
use lanescope_protocol::review::{Headline, Kind};
use leptos::prelude::*;

use super::findings::finding_message;
use super::messages::{first_error, problem_message, with_code};
use super::reducer::Reducer;
use crate::results::{Results, is_comparing};
use crate::workspace::Workspace;

pub fn badge(word: &'static str) -> impl IntoView {
    view! { <span class="badge" data-kind=word>{word}</span> }
}

#[component]
pub fn VerdictBar() -> impl IntoView {
    let results = expect_context::<Results>();
    let headline =
        Memo::new(move |_| results.review.read().headline.clone().filter(|_| !results.stale.get()));
    let failure = Memo::new(move |_| first_error(results).filter(|_| !results.stale.get()));
    let kind = move || match failure.get() {
        Some(_) => Some("failed"),
        None => headline.read().as_ref().map(|headline| Kind::from(headline.verdict).name()),
    };
    let told = move || match (failure.get(), headline.get()) {
        (Some(failure), _) => problem_message(&failure),
        (None, Some(headline)) => view! { <Told headline /> }.into_any(),
        (None, None) if results.stale.get() => {
            hint("Nothing is checked until the text can be read.")
        }
        (None, None) => {
            hint("To check this function, add a pass, or paste your llc's output on the right.")
        }
    };
    let invalid = Memo::new(move |_| {
        let review = results.review.read();
        let invalid = review.findings.iter().find(|finding| finding.kind == Kind::Invalid);
        invalid.filter(|_| !results.stale.get()).cloned()
    });
    let first_invalid = move || invalid.get().map(|finding| finding_message(&finding, false));
    view! {
        <div class="verdict-bar" data-kind=kind>
            <section
                aria-label="Verdict"
                aria-live="polite"
                class:slow=results.slow
                aria-busy=move || (results.checking.get() && !results.stale.get()).to_string()
            >
                {told}
                {first_invalid}
            </section>
            <div class="verdict-actions edits"><ImplicitDefs /> <Reducer /></div>
        </div>
    }
}

fn hint(text: &'static str) -> AnyView {
    view! { <p class="message hint">{text}</p> }.into_any()
}

#[component]
fn Told(headline: Headline) -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let results = expect_context::<Results>();
    let Headline { stage, verdict, function, other_functions, message, compared_lanes } = headline;
    let subject = {
        let function = function.clone();
        move || {
            let pass = workspace.settings.read().passes.get(stage - 1).cloned();
            let pass =
                pass.filter(|_| !is_comparing(workspace, results) && verdict != Verdict::Proved);
            let has_several =
                results.outline.read().as_ref().is_some_and(|it| it.functions.len() > 1);
            let functions = match other_functions {
                0 => has_several.then(|| format!("in `{function}`")),
                _ => Some(format!("in `{function}` and {other_functions} more")),
            };
            let parts: Vec<String> =
                pass.map(|pass| format!("after `{pass}`")).into_iter().chain(functions).collect();
            (!parts.is_empty()).then(|| view! { <b>{with_code(&parts.join(", "))} ": "</b> })
        }
    };
    // The message of one function's proof has the count already.
    let lanes = (verdict == Verdict::Hazard || (verdict == Verdict::Proved && other_functions > 0))
        .then(|| format!("Lanes compared: {compared_lanes}"));
    let is_vacuous = verdict == Verdict::Proved && compared_lanes == 0;
    let is_elsewhere =
        move || results.stage.read().stage != stage && !is_comparing(workspace, results);
    let show = move |_| {
        workspace.stage.set(Some(stage));
        workspace.function.set(Some(function.clone()));
    };
    view! {
        <div class="message">
            {badge(Kind::from(verdict).name())}
            <p class:vacuous=is_vacuous>{subject} {with_code(&message)}</p>
            {lanes.map(|lanes| view! { <span class="lane-count">{lanes}</span> })}
            <Show when=is_elsewhere>
                <button class="place" on:click=show.clone()>"Show that stage"</button>
            </Show>
        </div>
    }
}

/// A reduction built from `IMPLICIT_DEF` has no values to lose, unless they are taken for some.
#[component]
fn ImplicitDefs() -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let is_value = workspace.implicit_def_is_value;
    let is_offered = move || is_value.get() || workspace.input.read().contains("IMPLICIT_DEF");
    view! {
        <Show when=is_offered>
            <label class="choice">
                <input type="checkbox" bind:checked=is_value />
                "Treat IMPLICIT_DEF as a value"
            </label>
        </Show>
    }
}
