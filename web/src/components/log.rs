//! The row of a log's steps, which takes the place of the pipeline, and the count of their verdicts.

use lanescope_protocol::page::StepIndex;
use lanescope_protocol::review::Kind;
use lanescope_state::{Action, OpenLog, Tally};
use leptos::html::Li;
use leptos::prelude::*;

use super::widgets::choice::{Choice, Item};
use super::widgets::messages::{MAX_SHOWN, badge};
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
        Some(format!("{changed} of {all} passes changed this function"))
    });
    let neighbour = move |label: &'static str,
                          find: fn(&[StepIndex], usize) -> Option<&StepIndex>| {
        let step = move || find(&steps.read(), shown.get().step).copied();
        let go =
            move |_| step().into_iter().for_each(|at| store.dispatch(Action::SelectLogStep(at)));
        view! { <button aria-disabled=move || step().is_none().to_string() on:click=go>{label}</button> }
    };
    view! {
        <nav class="pipeline log" aria-label="Log">
            <div class="log-bar">
                <FunctionPicker />
                {neighbour("Previous", |steps, now| steps.iter().rfind(|at| at.step < now))}
                {neighbour("Next", |steps, now| steps.iter().find(|at| at.step > now))}
                <span class="hint">{extent}</span>
                <FirstWrong />
                <Counts />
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
    let are_wrong =
        of_log(|log, _| Some(log.by_function.iter().map(|it| it.wrong > 0).collect::<Vec<_>>()));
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

/// How many steps have each verdict: in all, and on a click by pass and by function.
#[component]
fn Counts() -> impl IntoView {
    let total = of_log(|log, _| Some(log.total));
    let is_open = RwSignal::new(false);
    let toggled = move |event| {
        is_open.set(event_target::<web_sys::Element>(&event).matches(":popover-open") == Ok(true));
    };
    let tables = || {
        let passes =
            of_log(|log, _| Some(gravest_first(log.by_pass.iter().map(|(pass, it)| (pass, *it)))));
        let functions = of_log(|log, _| {
            let names = log.functions.iter().map(|function| &function.name);
            Some(gravest_first(names.zip(log.by_function.iter().copied())))
        });
        (move || table("Pass", passes.get()), move || table("Function", functions.get()))
    };
    view! {
        <span class="log-progress">
            <progress
                aria-label="Steps checked"
                hidden=move || total.get().unchecked == 0
                value=move || total.get().checked()
                max=move || total.get().checked() + total.get().unchecked
            />
            <button class="menu" popovertarget="log-counts" title="Count the verdicts by pass and by function">
                {move || format!("Steps: {}", total.get())}
            </button>
            <div id="log-counts" class="popover" popover="auto" tabindex="0" on:toggle=toggled>
                <Show when=move || is_open.get()>{tables()}</Show>
            </div>
        </span>
    }
}

fn gravest_first<'a>(
    rows: impl Iterator<Item = (&'a String, Tally)> + Clone,
) -> Vec<(String, Tally)> {
    let gravest =
        |tally: &Tally| tally.counts().iter().take_while(|(_, count)| *count == 0).count();
    let ranks = 0..=Tally::default().counts().len();
    let sorted =
        ranks.flat_map(|rank| rows.clone().filter(move |(_, tally)| gravest(tally) == rank));
    sorted.take(MAX_SHOWN + 1).map(|(name, tally)| (name.clone(), tally)).collect()
}

fn table(subject: &'static str, mut rows: Vec<(String, Tally)>) -> AnyView {
    let more =
        (rows.len() > MAX_SHOWN).then(|| format!("Only the gravest {MAX_SHOWN} are listed."));
    rows.truncate(MAX_SHOWN);
    let heading = |(verdict, _)| view! { <th scope="col">{badge(Kind::from(verdict).name())}</th> };
    let row = |(name, tally): (String, Tally)| {
        let cell = |(_, count): (_, usize)| view! { <td class:hint=count == 0>{count}</td> };
        view! { <tr><th scope="row"><code>{name}</code></th> {tally.counts().map(cell)}</tr> }
    };
    view! {
        <table aria-label=format!("Steps by {}", subject.to_ascii_lowercase())>
            <thead><tr><th scope="col">{subject}</th> {Tally::default().counts().map(heading)}</tr></thead>
            <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
        </table>
        {more.map(|more| view! { <p class="hint">{more}</p> })}
    }
    .into_any()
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
