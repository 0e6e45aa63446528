//! A log's report: its verdicts by pass and by function, and the steps that a filter picks.

use lanescope_protocol::check::Verdict;
use lanescope_protocol::log::{LogSummary, StepCounts};
use lanescope_protocol::page::StepIndex;
use lanescope_protocol::review::Kind;
use lanescope_state::{Action, State, StepFilter};
use leptos::html::Div;
use leptos::prelude::*;

use super::widgets::choice::{Choice, Item};
use super::widgets::messages::{MAX_SHOWN, badge, message_list};
use crate::store::Store;

/// The button that counts the verdicts, and the report that it opens.
#[component]
pub fn Report() -> impl IntoView {
    let store = expect_context::<Store>();
    let total = store.select(|state| state.log().map(|log| log.summary.total).unwrap_or_default());
    let (is_open, popover) = (RwSignal::new(false), NodeRef::<Div>::new());
    // It outlasts the popover, which closes when a step is chosen.
    let filter = RwSignal::new(StepFilter::default());
    let opened = store.select(State::opened);
    Effect::watch(move || opened.get(), move |_, _, _| filter.set(StepFilter::default()), false);
    let toggled = move |event| {
        is_open.set(event_target::<web_sys::Element>(&event).matches(":popover-open") == Ok(true));
    };
    let show = Callback::new(move |at| {
        popover.get_untracked().and_then(|popover| popover.hide_popover().ok());
        store.dispatch(Action::SelectLogStep(at));
    });
    view! {
        <span class="log-progress">
            <progress
                aria-label="Steps checked"
                hidden=move || total.get().waiting == 0
                value=move || total.get().checked()
                max=move || total.get().changes()
            />
            <button class="menu" popovertarget="log-report" title="The verdicts by pass and by function">
                {move || format!("Steps: {}", in_words(total.get()))}
            </button>
            <div id="log-report" class="popover" popover="auto" node_ref=popover on:toggle=toggled>
                <Show when=move || is_open.get()>
                    <Tables filter />
                    <Steps filter show />
                </Show>
            </div>
        </span>
    }
}

/// "1 wrong, 43 unknown, 103 proved"
fn in_words(counts: StepCounts) -> String {
    let found = counts.by_verdict().into_iter().filter(|(_, count)| *count > 0);
    let mut parts = Vec::from_iter(found.map(|(verdict, count)| format!("{count} {verdict}")));
    parts.extend((counts.waiting > 0).then(|| format!("{} to check", counts.waiting)));
    match parts.is_empty() {
        true => "no pass changed anything, so nothing was checked".into(),
        false => parts.join(", "),
    }
}

#[component]
fn Tables(filter: RwSignal<StepFilter>) -> impl IntoView {
    let store = expect_context::<Store>();
    let rows = |part: fn(&LogSummary) -> &[(String, StepCounts)]| {
        store.select(move |state| {
            state.log().map(|log| gravest_first(part(&log.summary))).unwrap_or_default()
        })
    };
    let (passes, functions) = (rows(|it| &it.passes), rows(|it| &it.functions));
    let throughout = move || {
        let functions = functions.read();
        let proved = functions.iter().filter(|(_, counts)| counts.is_proved_throughout()).count();
        format!("Functions proved throughout: {proved} of {}", functions.len())
    };
    view! {
        <div class="tables" tabindex="0">
            {move || table("Pass", &passes.read(), Some(filter))}
            <p class="popover-title">{throughout}</p>
            {move || table("Function", &functions.read(), None)}
        </div>
    }
}

/// Those in which something changed.
fn gravest_first(rows: &[(String, StepCounts)]) -> Vec<(String, StepCounts)> {
    let gravest =
        |counts: &StepCounts| counts.by_verdict().iter().take_while(|it| it.1 == 0).count();
    let changed = rows.iter().filter(|(_, counts)| counts.changes() > 0);
    let ranks = 0..=StepCounts::default().by_verdict().len();
    ranks
        .flat_map(|rank| changed.clone().filter(move |it| gravest(&it.1) == rank))
        .cloned()
        .collect()
}

/// With a `filter`, the rows are passes, and each count sets it.
fn table(
    subject: &'static str,
    rows: &[(String, StepCounts)],
    filter: Option<RwSignal<StepFilter>>,
) -> AnyView {
    let heading = |(verdict, _)| view! { <th scope="col">{badge(Kind::from(verdict).name())}</th> };
    let row = |(name, counts): &(String, StepCounts)| {
        let cell = |(verdict, count): (Verdict, usize)| match filter.filter(|_| count > 0) {
            Some(filter) => {
                let picked = StepFilter { pass: Some(name.clone()), verdict: Some(verdict) };
                view! { <td><button on:click=move |_| filter.set(picked.clone())>{count}</button></td> }.into_any()
            }
            None => view! { <td class:hint=count == 0>{count}</td> }.into_any(),
        };
        let remark = (filter.is_none() && counts.is_proved_throughout()).then(
            || view! { " " <span class="badge" data-kind="proved">"proved throughout"</span> },
        );
        view! { <tr><th scope="row"><code>{name.clone()}</code> {remark}</th> {counts.by_verdict().map(cell)}</tr> }
    };
    let more =
        (rows.len() > MAX_SHOWN).then(|| format!("Only the gravest {MAX_SHOWN} are listed."));
    view! {
        <table aria-label=format!("Steps by {}", subject.to_ascii_lowercase())>
            <thead><tr><th scope="col">{subject}</th> {StepCounts::default().by_verdict().map(heading)}</tr></thead>
            <tbody>{rows.iter().take(MAX_SHOWN).map(row).collect_view()}</tbody>
        </table>
        {more.map(|more| view! { <p class="hint">{more}</p> })}
    }
    .into_any()
}

#[component]
fn Steps(filter: RwSignal<StepFilter>, show: Callback<StepIndex>) -> impl IntoView {
    let store = expect_context::<Store>();
    let any = || [Item::new("", "any")].into_iter();
    let passes = store.select(move |state| {
        let rows = state.log().into_iter().flat_map(|log| &log.summary.passes);
        Vec::from_iter(
            any().chain(rows.filter(|it| it.1.changes() > 0).map(|it| Item::new(&it.0, &it.0))),
        )
    });
    let verdicts = StepCounts::default().by_verdict().map(|(verdict, _)| verdict);
    let results =
        Vec::from_iter(any().chain(verdicts.map(|it| Item::new(it.to_string(), it.to_string()))));
    let pass = Signal::derive(move || filter.get().pass.unwrap_or_default());
    let result =
        Signal::derive(move || filter.get().verdict.map(|it| it.to_string()).unwrap_or_default());
    let choose_pass = move |pass: String| filter.write().pass = (!pass.is_empty()).then_some(pass);
    let choose_result = move |word: String| {
        filter.write().verdict = verdicts.into_iter().find(|it| it.to_string() == word);
    };
    let steps = store.select(move |state| {
        let (log, filter) = (state.log()?, filter.get());
        let described = |(at, verdict): (StepIndex, _)| {
            Some((
                at,
                verdict,
                format!(
                    "{}:{} {}",
                    log.functions[at.function].name,
                    at.step + 1,
                    log.step(at)?.pass
                ),
            ))
        };
        Some(Vec::from_iter(log.steps_under(&filter).filter_map(described)))
    });
    let entry = move |(at, verdict, words): &(StepIndex, Option<Verdict>, String)| {
        let (at, word) = (*at, verdict.map_or("checking", |it| Kind::from(it).name()));
        view! { <button on:click=move |_| show.run(at)><code>{words.clone()}</code> " " {badge(word)}</button> }.into_any()
    };
    view! {
        <div class="steps" role="group" aria-label="Listed steps">
            <div class="filter">
                <Choice label="Pass" items=passes value=pass on_choose=choose_pass />
                <Choice label="Result" items=results value=result on_choose=choose_result />
            </div>
            {move || message_list(steps.read().as_deref().unwrap_or_default(), "No step is like that.", entry)}
        </div>
    }
}
