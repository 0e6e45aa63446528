//! The bar that tells the verdict, whichever tab is open.

use lanescope_protocol::check::Verdict;
use lanescope_protocol::page::Selection;
use lanescope_protocol::review::{Headline, Kind};
use lanescope_state::{Action, Standing};
use leptos::prelude::*;

use super::findings::finding_message;
use super::llc::{failure_message, llc_failure};
use super::reducer::Reducer;
use super::run::replay_button;
use super::widgets::messages::{
    UNREADABLE, badge, first_error, problem_message, with_code, with_links,
};
use crate::store::Store;

#[component]
pub fn VerdictBar() -> impl IntoView {
    let store = expect_context::<Store>();
    // That of a pass which stopped with an error.
    let failure =
        Memo::new(move |_| first_error(&store.problems.read()).filter(|_| !store.is_stale.get()));
    let llc_failure = llc_failure(store);
    let has_failed = move || failure.read().is_some() || llc_failure.read().is_some();
    // A failure makes a proof of the passes before it beside the point, but not their faults.
    let headline = Memo::new(move |_| {
        let headline = store.review.read().headline.clone();
        headline.filter(|it| it.verdict != Verdict::Proved || !has_failed())
    });
    let kind = move || match headline.read().as_ref().map(|headline| headline.verdict) {
        verdict if verdict != Some(Verdict::Wrong) && has_failed() => Some("failed"),
        verdict => verdict.map(|verdict| Kind::from(verdict).name()),
    };
    let of_llc = store.select(|state| match &state.work().llc {
        _ if state.awaits_llc() => Some("Running llc…"),
        Some(llc) if !llc.is_shown => Some("Nothing is checked until llc has run on this source."),
        Some(_) if state.work().output.is_none() => Some("llc changed no function. Add a pass."),
        _ => None,
    });
    let hint = Memo::new(move |_| {
        let has_passes = !store.settings.read().passes.is_empty() || store.is_comparing.get();
        let is_past_input = store.selection.read().stage != Some(0);
        match store.standing.get() {
            _ if headline.read().is_some() || has_failed() => None,
            _ if of_llc.get().is_some() => of_llc.get(),
            Standing::Concealed => None,
            Standing::Unreadable => Some(UNREADABLE),
            Standing::Stopped => Some("Nothing is checked, as the engine has stopped."),
            Standing::Checking if has_passes && is_past_input => Some("Checking…"),
            _ if has_passes => Some("This is the input. Select a later stage to see its verdict."),
            _ => Some(
                "To check this function, add a pass, or paste your llc's output as the Output.",
            ),
        }
    });
    let invalid = Memo::new(move |_| {
        store.review.read().findings.iter().find(|finding| finding.kind == Kind::Invalid).cloned()
    });
    view! {
        <div class="verdict-bar" data-kind=kind>
            <section
                aria-label="Verdict"
                aria-live="polite"
                tabindex="0"
                class:slow=move || store.is_slow.get() && !store.review.read().stages.is_empty()
                aria-busy=move || (store.standing.get() == Standing::Checking).to_string()
            >
                {move || hint.get().map(|hint| view! { <p class="message hint">{hint}</p> })}
                {move || headline.get().map(|headline| view! { <Told headline /> })}
                {move || failure.read().as_ref().map(problem_message)}
                {move || llc_failure.get().map(failure_message)}
                {move || invalid.get().map(|finding| finding_message(&finding, store.has_several_functions()))}
            </section>
            <div class="verdict-actions edits">
                <ImplicitDefs />
                {move || headline.get().and_then(|it| it.replay).map(replay_button)}
                <Reducer />
            </div>
        </div>
    }
}

#[component]
fn Told(headline: Headline) -> impl IntoView {
    let store = expect_context::<Store>();
    let Headline {
        stage, verdict, function, other_functions, message, links, compared_lanes, ..
    } = headline;
    let logged = store.select(|state| state.work().logged_step.clone());
    let subject = {
        let function = function.clone();
        move || {
            let own = store.settings.read().passes.get(stage - 1).cloned();
            let own = own.filter(|_| !store.is_comparing.get() && verdict != Verdict::Proved);
            let pass = logged.get().map(|step| step.pass).or(own);
            let functions = match other_functions {
                0 => store.has_several_functions().then(|| format!("in `{function}`")),
                _ => Some(format!("in `{function}` and {other_functions} more")),
            };
            let parts: Vec<String> =
                pass.map(|pass| format!("after `{pass}`")).into_iter().chain(functions).collect();
            (!parts.is_empty()).then(|| view! { <b>{with_code(&parts.join(", "))} ": "</b> })
        }
    };
    // Anyone can write a link, so what it says of a log is only reported.
    let in_log = store.select(move |state| {
        let step = state.work().logged_step.as_ref().filter(|_| state.work().log.is_none())?;
        let claimed = step.verdict.filter(|claimed| *claimed != verdict)?;
        Some(format!(
            " This is of the two dumps alone. The link says that the whole log gave `{claimed}`."
        ))
    });
    // The message of one function's proof has the count already.
    let lanes = (verdict == Verdict::Hazard || (verdict == Verdict::Proved && other_functions > 0))
        .then(|| format!("Lanes compared: {compared_lanes}"));
    let is_vacuous = verdict == Verdict::Proved && compared_lanes == 0;
    let is_elsewhere = move || store.stage.read().stage != stage && !store.is_comparing.get();
    let selection = Selection { stage: Some(stage), function: Some(function) };
    let show = move |_| store.dispatch(Action::Reveal(selection.clone(), None));
    view! {
        <div class="message">
            {badge(Kind::from(verdict).name())}
            <p class:vacuous=is_vacuous>
                {subject} {with_links(&message, &links)} {move || in_log.get().map(|it| with_code(&it))}
            </p>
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
    let store = expect_context::<Store>();
    let is_value = store.select(|state| state.work().check.implicit_def_is_value);
    let input = store.select(|state| state.work().input.clone());
    let is_offered = move || is_value.get() || input.read().contains("IMPLICIT_DEF");
    view! {
        <Show when=is_offered>
            <label class="choice">
                <input
                    type="checkbox"
                    prop:checked=is_value
                    on:change:target=move |event| store.dispatch(Action::TreatImplicitDefAsValue(event.target().checked()))
                />
                "Treat IMPLICIT_DEF as a value"
            </label>
        </Show>
    }
}
