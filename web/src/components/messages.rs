//! Lists of sentences about places in the input: problems and remarks.

use lanescope_protocol::explore::abbreviate;
use lanescope_protocol::page::{Pane, Place, Problem};
use lanescope_protocol::{Severity, Tab, TextRange};
use leptos::prelude::*;

use super::input::Reveal;
use crate::results::Results;
use crate::workspace::Workspace;

/// A pass over a large function leaves more remarks than anyone reads, or a browser draws quickly.
pub const MAX_SHOWN: usize = 500;

#[component]
pub fn Problems() -> impl IntoView {
    let problems = expect_context::<Results>().problems;
    move || message_list(&problems.read(), "No problems in the input.", problem_message)
}

#[component]
pub fn Remarks() -> impl IntoView {
    let stage = expect_context::<Results>().stage;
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
    let results = expect_context::<Results>();
    let first = move || first_error(results).filter(|_| results.stale.get());
    view! { <div class="first-error" role="status">{move || first().as_ref().map(problem_message)}</div> }
}

pub fn first_error(results: Results) -> Option<Problem> {
    results.problems.read().iter().find(|problem| problem.severity == Severity::Error).cloned()
}

/// What was inferred or left out in order to use the input, whichever tab is open.
#[component]
pub fn Assumptions() -> impl IntoView {
    const MAX_ASSUMPTIONS: usize = 3;
    let results = expect_context::<Results>();
    let tab = expect_context::<Workspace>().tab;
    let missing_passes = move || {
        let test = results.test.read();
        let missing = &test.run_lines.get(test.chosen)?.missing_passes;
        let text =
            format!("Lanescope lacks `{}`; the RUN line's other passes run", missing.join("`, `"));
        (!missing.is_empty()).then(|| message("warning", None, &text, None))
    };
    let notes = move || {
        let problems = results.problems.read();
        let notes = problems.iter().filter(|problem| problem.severity != Severity::Error);
        let notes = notes.filter(|_| tab.get() != Tab::Problems);
        notes.take(MAX_ASSUMPTIONS).map(problem_message).collect_view()
    };
    view! { <div class="assumptions">{missing_passes} {notes}</div> }
}

pub fn message_list<T>(
    items: &[T],
    when_empty: &'static str,
    show: impl Fn(&T) -> AnyView,
) -> AnyView {
    if items.is_empty() {
        return view! { <p class="empty">{when_empty}</p> }.into_any();
    }
    let shown = items.iter().take(MAX_SHOWN).map(|item| view! { <li>{show(item)}</li> });
    let rest = (items.len() > MAX_SHOWN)
        .then(|| view! { <li class="empty">"and " {items.len() - MAX_SHOWN} " more"</li> });
    view! { <ul class="messages">{shown.collect_view()} {rest}</ul> }.into_any()
}

pub fn problem_message(problem: &Problem) -> AnyView {
    let kind = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    let place = problem.range.map(|range| Place { pane: problem.pane, range });
    message(kind, place, &problem.message, problem.help.as_deref())
}

pub fn in_input(range: Option<TextRange>) -> Option<Place> {
    range.map(|range| Place { pane: Pane::Input, range })
}

pub fn message(
    kind: &'static str,
    place: Option<Place>,
    text: &str,
    help: Option<&str>,
) -> AnyView {
    view! {
        <div class="message">
            <span class="kind" data-kind=kind>{kind}</span>
            {place.map(place_button)}
            {sentence(text, help)}
        </div>
    }
    .into_any()
}

pub fn place_button(place: Place) -> impl IntoView {
    let reveal = expect_context::<Reveal>();
    let pane = if place.pane == Pane::Output { "output " } else { "" };
    view! {
        <button class="place" on:click=move |_| reveal.place.set(Some(place))>
            {format!("{pane}line {}", place.range.start.line + 1)}
        </button>
    }
}

/// Any lines after the first are a drawing.
pub fn sentence(text: &str, help: Option<&str>) -> impl IntoView + use<> {
    let (text, drawing) = text.split_once('\n').unwrap_or((text, ""));
    let help = help.map(|help| view! { "; " <span class="hint">{with_code(help)}</span> });
    let drawing = (!drawing.is_empty()).then(|| view! { <samp>{drawing.to_owned()}</samp> });
    view! { <p>{with_code(text)} {help} {drawing}</p> }
}

/// Sets what is between backquotes as code.
pub fn with_code(text: &str) -> Vec<AnyView> {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(part).collect()
}
