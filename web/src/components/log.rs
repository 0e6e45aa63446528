//! The row of a log's steps, which takes the place of the pipeline.

use lanescope_protocol::page::StepIndex;
use lanescope_protocol::review::Kind;
use lanescope_state::{Action, OpenLog, State};
use leptos::html::Li;
use leptos::prelude::*;

use super::log_report::Report;
use super::widgets::choice::{Choice, Item};
use super::widgets::messages::badge;
use crate::store::Store;

/// A part of the open log, given the step on show.
fn of_log<T: Default + PartialEq + Send + Sync + 'static>(
    part: impl Fn(&OpenLog, StepIndex) -> Option<T> + Send + Sync + 'static,
) -> Memo<T> {
    let store = expect_context::<Store>();
    store.select(move |state| {
        state.log().zip(state.work().log).and_then(|(log, it)| part(log, it.at)).unwrap_or_default()
    })
}

#[component]
pub fn LogSteps() -> impl IntoView {
    let store = expect_context::<Store>();
    let shown = of_log(|_, at| Some(at));
    let steps = of_log(|log, StepIndex { function, .. }| {
        let steps = log.changes.get(function)?.iter();
        Some(steps.map(|&(step, _)| StepIndex { function, step }).collect::<Vec<_>>())
    });
    let chips = move || steps.get().into_iter().map(|at| view! { <StepChip at /> }).collect_view();
    let extent = of_log(|log, at| {
        let (changed, all) =
            (log.changes.get(at.function)?.len(), log.functions[at.function].steps.len());
        (changed < all).then(|| format!("{changed} of {all} passes changed this function"))
    });
    // These steps are of an earlier source.
    let is_outdated = store.select(State::lacks_llc_result);
    let neighbour = move |label: &'static str,
                          find: fn(&[StepIndex], usize) -> Option<&StepIndex>| {
        let step = move || find(&steps.read(), shown.get().step).copied();
        let go =
            move |_| step().into_iter().for_each(|at| store.dispatch(Action::SelectLogStep(at)));
        view! { <button aria-disabled=move || step().is_none().to_string() on:click=go>{label}</button> }
    };
    view! {
        <nav class="pipeline log" aria-label="Log" class:outdated=is_outdated inert=is_outdated>
            <div class="log-bar">
                <FunctionPicker />
                {neighbour("Previous", |steps, now| steps.iter().rfind(|at| at.step < now))}
                {neighbour("Next", |steps, now| steps.iter().find(|at| at.step > now))}
                <span class="hint">{extent}</span>
                <FirstWrong />
                <Report />
                <button
                    title="Close the log, and leave this step as a comparison that a link holds"
                    on:click=move |_| store.dispatch(Action::CloseLog)
                >
                    "Keep this step"
                </button>
            </div>
            <ol>{chips}</ol>
        </nav>
    }
}

#[component]
fn FunctionPicker() -> impl IntoView {
    let store = expect_context::<Store>();
    let functions = of_log(|log, _| Some(log.functions.clone()));
    let are_wrong = of_log(|log, _| {
        Some(log.summary.functions.iter().map(|it| it.1.wrong > 0).collect::<Vec<_>>())
    });
    let items = Memo::new(move |_| {
        let functions = functions.read();
        let items =
            functions.iter().zip(are_wrong.get()).enumerate().map(|(at, (function, is_wrong))| {
                Item::new(
                    at.to_string(),
                    function.name.clone() + if is_wrong { " (wrong)" } else { "" },
                )
            });
        items.collect()
    });
    let value = of_log(|_, at| Some(at.function.to_string()));
    let choose =
        move |at: String| store.dispatch(Action::SelectLogFunction(at.parse().unwrap_or_default()));
    view! { <Choice label="Function" items value on_choose=choose /> }
}

/// Of this function, or else of any.
#[component]
fn FirstWrong() -> impl IntoView {
    let store = expect_context::<Store>();
    let wrong = of_log(|log, shown| {
        let at = log.first_wrong(shown.function)?;
        let (pass, function) = (&log.step(at)?.pass, &log.functions[at.function].name);
        Some(Some((at, format!("First wrong pass: {pass}, in {function}"))))
    });
    move || {
        let (at, text) = wrong.get()?;
        let show = move |_| store.dispatch(Action::SelectLogStep(at));
        Some(view! { <button class="first-wrong" on:click=show>{text}</button> })
    }
}

#[component]
fn StepChip(at: StepIndex) -> impl IntoView {
    let store = expect_context::<Store>();
    let pass = of_log(move |log, _| Some(log.step(at)?.pass.clone()));
    let title = of_log(move |log, _| Some(log.step(at)?.title.clone()));
    let verdict = of_log(move |log, _| Some(log.verdict(at)));
    let is_shown = of_log(move |_, shown| Some(shown == at));
    let chip = NodeRef::<Li>::new();
    Effect::new(move || {
        if let Some(chip) = chip.get().filter(|_| is_shown.get()) {
            chip.scroll_into_view_with_bool(false);
        }
    });
    view! {
        <li node_ref=chip>
            <div class="chip">
                <button
                    class="stage"
                    title=title
                    aria-current=move || is_shown.get().then_some("step")
                    on:click=move |_| store.dispatch(Action::SelectLogStep(at))
                >
                    {pass}
                    " "
                    {move || badge(verdict.get().map_or("checking", |it| Kind::from(it).name()))}
                </button>
            </div>
        </li>
    }
}
