//! Sentences about places in the text, and badges.

use lanescope_protocol::page::{Pane, Place, Problem, Selection};
use lanescope_protocol::review::Link;
use lanescope_protocol::{Severity, TextRange};
use lanescope_state::Action;
use leptos::prelude::*;

use crate::store::Store;

/// A pass over a large function leaves more remarks than anyone reads, or a browser draws quickly.
pub const MAX_SHOWN: usize = 500;

/// Stands for every verdict while the text has an error.
pub const UNREADABLE: &str = "Nothing is checked until the text can be read.";

pub fn badge(word: &'static str) -> impl IntoView {
    view! { <span class="badge" data-kind=word>{word}</span> }
}

/// What a tab says when it has nothing to list.
pub fn empty(text: &'static str) -> AnyView {
    view! { <p class="empty">{text}</p> }.into_any()
}

pub fn message_list<T>(
    items: &[T],
    when_empty: &'static str,
    show: impl Fn(&T) -> AnyView,
) -> AnyView {
    if items.is_empty() {
        return empty(when_empty);
    }
    let shown = items.iter().take(MAX_SHOWN).map(|item| view! { <li>{show(item)}</li> });
    let rest = (items.len() > MAX_SHOWN)
        .then(|| view! { <li class="empty">"and " {items.len() - MAX_SHOWN} " more"</li> });
    view! { <ul class="messages">{shown.collect_view()} {rest}</ul> }.into_any()
}

pub fn first_error(problems: &[Problem]) -> Option<Problem> {
    problems.iter().find(|problem| problem.severity == Severity::Error).cloned()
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
            {place.map(|place| place_button(place, None))}
            {sentence(text, &[], help)}
        </div>
    }
    .into_any()
}

/// With a `function`, it shows that one too.
pub fn place_button(place: Place, function: Option<&str>) -> AnyView {
    let pane = if place.pane == Pane::Output { "output " } else { "" };
    link_button(Link {
        words: format!("{pane}line {}", place.range.start.line + 1),
        place,
        selection: Selection { stage: None, function: function.map(String::from) },
    })
}

fn link_button(Link { words, place, selection }: Link) -> AnyView {
    let store = expect_context::<Store>();
    let reveal = move |_| store.dispatch(Action::Reveal(selection.clone(), Some(place)));
    view! { <button class="place" on:click=reveal>{words}</button> }.into_any()
}

/// Any lines after the first are a drawing.
pub fn sentence(text: &str, links: &[Link], help: Option<&str>) -> impl IntoView + use<> {
    let (text, drawing) = text.split_once('\n').unwrap_or((text, ""));
    let help = help.map(|help| view! { "; " <span class="hint">{with_code(help)}</span> });
    let drawing = (!drawing.is_empty()).then(|| view! { <samp>{drawing.to_owned()}</samp> });
    view! { <p>{with_links(text, links)} {help} {drawing}</p> }
}

/// `links` are in the order of their words in the text.
pub fn with_links(mut text: &str, links: &[Link]) -> Vec<AnyView> {
    let mut parts = Vec::new();
    for link in links {
        let Some((earlier, later)) = text.split_once(link.words.as_str()) else { break };
        // A line may break on either side of a button, but should not within brackets.
        let (inner, outer) = (earlier.trim_end_matches('('), later.trim_start_matches([')', '.']));
        let [open, close] =
            [&earlier[inner.len()..], &later[..later.len() - outer.len()]].map(String::from);
        parts.extend(with_code(inner));
        parts.push(
            view! { <span class="unbroken">{open} {link_button(link.clone())} {close}</span> }
                .into_any(),
        );
        text = outer;
    }
    parts.extend(with_code(text));
    parts
}

/// Sets what is between backquotes as code.
pub fn with_code(text: &str) -> Vec<AnyView> {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(part).collect()
}
