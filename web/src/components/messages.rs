//! Lists of sentences about places in the input: problems and remarks.

use lanescope_protocol::page::Problem;
use lanescope_protocol::{Severity, TextRange};
use leptos::prelude::*;

use super::input::Reveal;
use crate::results::Results;

/// A pass over a large function leaves more remarks than anyone reads, or a browser draws quickly.
const MAX_SHOWN: usize = 500;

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
            message("remark", remark.range, &remark.message, None)
        })
    };
    view! { <div class="result">{list}</div> }
}

/// Says why the output is missing or dimmed, whichever tab is open.
#[component]
pub fn FirstError() -> impl IntoView {
    let problems = expect_context::<Results>().problems;
    let first = move || {
        let problems = problems.read();
        problems.iter().find(|problem| problem.severity == Severity::Error).map(problem_message)
    };
    view! { <div class="first-error" role="status">{first}</div> }
}

fn message_list<T>(items: &[T], when_empty: &'static str, show: fn(&T) -> AnyView) -> AnyView {
    if items.is_empty() {
        return view! { <p class="empty">{when_empty}</p> }.into_any();
    }
    let shown = items.iter().take(MAX_SHOWN).map(|item| view! { <li>{show(item)}</li> });
    let rest = (items.len() > MAX_SHOWN)
        .then(|| view! { <li class="empty">"and " {items.len() - MAX_SHOWN} " more"</li> });
    view! { <ul class="messages">{shown.collect_view()} {rest}</ul> }.into_any()
}

fn problem_message(problem: &Problem) -> AnyView {
    let kind = match problem.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    message(kind, problem.range, &problem.message, problem.help.as_deref())
}

fn message(
    kind: &'static str,
    range: Option<TextRange>,
    text: &str,
    help: Option<&str>,
) -> AnyView {
    let reveal = expect_context::<Reveal>();
    let place = range.map(|TextRange { start, .. }| {
        view! {
            <button class="place" on:click=move |_| reveal.show(range)>
                {format!("line {}", start.line + 1)}
            </button>
        }
    });
    let help = help.map(|help| view! { "; " <span class="hint">{with_code(help)}</span> });
    view! {
        <div class="message">
            <span class="kind" data-kind=kind>{kind}</span>
            {place}
            <p>{with_code(text)} {help}</p>
        </div>
    }
    .into_any()
}

/// Sets what is between backquotes as code.
pub fn with_code(text: &str) -> Vec<AnyView> {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(part).collect()
}
