//! The input as a lit test: its RUN lines, its CHECK lines, and writing a new one.

use lanescope_protocol::lit::{CheckOutcome, RunLine};
use lanescope_protocol::page::{Check, Export, TestView};
use lanescope_state::Action;
use leptos::prelude::*;

use super::widgets::clipboard::Clipboard;
use super::widgets::messages::{
    MAX_SHOWN, UNREADABLE, badge, empty, in_input, message, message_list, problem_message,
    with_code,
};
use crate::browser::is_embedded;
use crate::store::Store;

/// How many things fail the test, or look like mistakes in it.
pub fn count(store: Store) -> usize {
    let test = store.test.read();
    test.errors.len() + test.warnings.len() + failures(&test).len()
}

fn failures(test: &TestView) -> Vec<(&Check, &str)> {
    let failures = test.checks.iter().filter_map(|check| match &check.outcome {
        CheckOutcome::Failed(reason) => Some((check, reason.as_str())),
        _ => None,
    });
    failures.collect()
}

#[component]
pub fn Tests() -> impl IntoView {
    let Store { test, is_stale, .. } = expect_context::<Store>();
    let run_lines = Memo::new(move |_| test.read().run_lines.clone());
    let picker = move || run_lines.get().into_iter().enumerate().map(run_line).collect_view();
    view! {
        <div>
            <div role="radiogroup" aria-label="RUN line">{picker}</div>
            {move || test.read().warnings.iter().take(MAX_SHOWN).map(problem_message).collect_view()}
            {move || if is_stale.get() { empty(UNREADABLE) } else { outcome(&test.read()) }}
        </div>
    }
}

fn run_line((position, line): (usize, RunLine)) -> impl IntoView {
    let store = expect_context::<Store>();
    let RunLine { command, obstacle, .. } = line;
    let obstacle = obstacle.map(|obstacle| format!("Cannot be run: {obstacle}."));
    let choose = move |_| store.dispatch(Action::ChooseRunLine(position));
    view! {
        <label class="message">
            <input
                type="radio"
                name="run-line"
                disabled=obstacle.is_some() || is_embedded()
                prop:checked=move || store.test.read().chosen == position
                on:change=choose
            />
            <code>{command}</code>
            <span class="hint">{obstacle.as_deref().map(with_code)}</span>
        </label>
    }
}

fn outcome(test: &TestView) -> AnyView {
    if !test.errors.is_empty() {
        return message_list(&test.errors, "", problem_message);
    }
    if test.checks.is_empty() {
        let advice =
            "No CHECK lines to evaluate. “Copy as lit test”, above the input, writes them.";
        return empty(advice);
    }
    let passed = test.checks.iter().filter(|check| check.outcome == CheckOutcome::Passed).count();
    let failures = failures(test);
    let show =
        |(check, reason): &(&Check, &str)| message("failed", in_input(check.range), reason, None);
    view! {
        <p class="message">
            {badge(if passed == test.checks.len() { "passed" } else { "failed" })}
            {format!("{passed} of {} CHECK lines pass.", test.checks.len())}
        </p>
        {(!failures.is_empty()).then(|| message_list(&failures, "", show))}
    }
    .into_any()
}

#[component]
pub fn Exports(clipboard: Clipboard) -> impl IntoView {
    let store = expect_context::<Store>();
    let button = move |label: &'static str, title: &'static str, export: Export| {
        let copy = move |_| store.export(export.clone(), move |text| clipboard.copy_file(text));
        view! { <button class="quiet" title=title disabled=store.is_stale on:click=copy>{label}</button> }
    };
    (
        clipboard.status(),
        button(
            "Copy as .mir",
            "A file that llc reads, even from a dump or a fragment",
            Export::Mir,
        ),
        button(
            "Copy as lit test",
            "With a RUN line, and CHECK lines for the output. llc has no variants, so they are left out",
            Export::LitTest,
        ),
    )
}
