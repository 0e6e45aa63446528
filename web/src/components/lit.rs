//! The input as a lit test: its RUN lines, its CHECK lines, and writing a new one.

use lanescope_protocol::lit::{CheckOutcome, RunLine};
use lanescope_protocol::page::{Check, Export, TestView};
use leptos::prelude::*;

use super::clipboard::Clipboard;
use super::messages::{in_input, message, message_list, problem_message, with_code};
use super::verdict::badge;
use crate::browser::is_embedded;
use crate::results::Results;
use crate::workspace::Workspace;

/// How many things fail the test.
pub fn count(results: Results) -> usize {
    let test = results.test.read();
    test.errors.len() + failures(&test).len()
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
    let test = expect_context::<Results>().test;
    let run_lines = Memo::new(move |_| test.read().run_lines.clone());
    let picker = move || run_lines.get().into_iter().enumerate().map(run_line).collect_view();
    view! {
        <div class="result">
            <div role="radiogroup" aria-label="RUN line">{picker}</div>
            {move || outcome(&test.read())}
        </div>
    }
}

fn run_line((position, line): (usize, RunLine)) -> impl IntoView {
    let workspace = expect_context::<Workspace>();
    let test = expect_context::<Results>().test;
    let RunLine { command, mut settings, obstacle, .. } = line;
    let obstacle = obstacle.map(|obstacle| format!("Cannot be run: {obstacle}."));
    let choose = move |_| {
        // The line may leave the target to the input's module.
        if settings.triple.is_none() && settings.march.is_none() {
            settings.triple = workspace.declared.get_value().and_then(|declared| declared.triple);
        }
        workspace.run_line.set(position);
        workspace.settings.set(settings.clone());
        workspace.stage.set(None);
    };
    view! {
        <label class="message">
            <input
                type="radio"
                name="run-line"
                disabled=obstacle.is_some() || is_embedded()
                prop:checked=move || test.read().chosen == position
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
        return view! { <p class="empty">{advice}</p> }.into_any();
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
pub fn Exports() -> impl IntoView {
    let results = expect_context::<Results>();
    let clipboard = Clipboard::default();
    let button = move |label: &'static str, title: &'static str, export: Export| {
        let copy =
            move |_| results.export(export.clone(), move |text| clipboard.copy_or_refuse(text));
        view! { <button class="quiet" title=title disabled=results.stale on:click=copy>{label}</button> }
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
